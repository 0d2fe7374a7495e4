/* The radial basis functions h(r), and their sums over landmarks, which is where the time goes. */
#ifndef FW_NUMERIC_KERNEL_H
#define FW_NUMERIC_KERNEL_H

#include "base/vec3.h"

typedef enum fw_kernel {
    FW_KERNEL_AUTO,
    FW_KERNEL_GAUSSIAN,
    FW_KERNEL_LAYERED,
    FW_KERNEL_LINEAR,
    FW_KERNEL_THIN_PLATE,
    FW_KERNEL_CUBIC,
    FW_KERNEL_MULTIQUADRIC,
    FW_KERNEL_INVERSE_MULTIQUADRIC,
    FW_KERNEL_WENDLAND,
    FW_KERNEL_SURFACE /* no function of r: see surface_basis.h */
} fw_kernel;

typedef enum fw_vector_path {
    FW_VECTOR_AUTO,
    FW_VECTOR_PORTABLE,
    FW_VECTOR_AVX2,
    FW_VECTOR_AVX512
} fw_vector_path;

/* As the API spells them, in the enums' order; NULL-terminated. */
extern const char *const FW_KERNEL_NAMES[];
extern const char *const FW_VECTOR_PATH_NAMES[];

bool fw_vector_path_is_supported(fw_vector_path path);

/* FW_VECTOR_AUTO becomes the widest path that this processor has. */
fw_vector_path fw_vector_path_resolve(fw_vector_path path);

/* One function around each centre, in normalised coordinates: (x − origin) / unit, where the kernel's width is 1. */
typedef struct fw_basis {
    fw_kernel kernel;
    size_t layers;
    double log_offset; /* thin_plate is r² (log r + log_offset) */
    fw_vec3 origin;
    double unit;
    const fw_vec3 *centres; /* from fw_basis_normalize */
    size_t count;
    fw_vector_path path; /* resolved */
} fw_basis;

/* Gaussians get a further factor of √(log₂ e). That turns exp(−r²) into a power of two, which is quicker to take. */
static inline fw_vec3 fw_basis_normalize(const fw_basis *basis, fw_vec3 p) {
    bool is_gaussian = basis->kernel == FW_KERNEL_GAUSSIAN || basis->kernel == FW_KERNEL_LAYERED;
    return fw_scale(fw_sub(p, basis->origin), (is_gaussian ? 1.2011224087864498 : 1) / basis->unit);
}

/* sums[i] = Σⱼ weights[j] · h(points[i], centre j). A sum does not depend on the other points. */
void fw_basis_sum(const fw_basis *basis, const fw_vec3 *weights, const fw_vec3 *points, size_t count, fw_vec3 *sums);

/* values[j · stride + i] = h(points[i], centre j) */
void fw_basis_tabulate(const fw_basis *basis, const fw_vec3 *points, size_t count, double *values, size_t stride);

#endif
