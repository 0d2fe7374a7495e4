/* The radial basis functions h(r), and their sums over landmarks, which is where the time goes. */
#ifndef FW_NUMERIC_KERNEL_H
#define FW_NUMERIC_KERNEL_H

#include "base/vec3.h"

/* The kernels that are functions of r: X(enumerator, name, help). kernel_loop.h has their formulas. */
#define FW_RADIAL_KERNELS(X)                                                                                           \
    X(FW_KERNEL_GAUSSIAN, "gaussian", "`exp(−r²/c²)`")                                                                 \
    X(FW_KERNEL_LAYERED, "layered", "`Σ 2⁻ᵏ exp(−(2ᵏr/c)²)` over k = 0 … `layers` − 1")                                \
    X(FW_KERNEL_LINEAR, "linear", "`−r`; it has no width")                                                             \
    X(FW_KERNEL_THIN_PLATE, "thin_plate", "`r² log r`; it has no width")                                               \
    X(FW_KERNEL_CUBIC, "cubic", "`r³`; it has no width")                                                               \
    X(FW_KERNEL_MULTIQUADRIC, "multiquadric", "`−√(1 + r²/c²)`")                                                       \
    X(FW_KERNEL_INVERSE_MULTIQUADRIC, "inverse_multiquadric", "`1/√(1 + r²/c²)`")                                      \
    X(FW_KERNEL_WENDLAND, "wendland", "`(1 − r/c)⁴ (1 + 4r/c)` up to `c`, and 0 beyond")

/* `surface` is no function of r: see surface_basis.h. */
#define FW_KERNELS(X)                                                                                                  \
    X(FW_KERNEL_AUTO, "auto",                                                                                          \
      "`surface` for landmarks that lie on the skin of a mesh, else `layered`. A later release may choose otherwise, " \
      "so name a kernel to pin a result")                                                                              \
    FW_RADIAL_KERNELS(X)                                                                                               \
    X(FW_KERNEL_SURFACE, "surface",                                                                                    \
      "Like `(r/c) K₁(r/c)`, with r along the mesh. Lashes follow the skin; teeth and eyeballs stay rigid")

#define FW_KERNEL_ENUMERATOR(enumerator, name, help) enumerator,
typedef enum fw_kernel {
    FW_KERNELS(FW_KERNEL_ENUMERATOR)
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

extern const char *const FW_KERNEL_HELP[];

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
