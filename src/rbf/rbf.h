/* Interpolating landmarks' displacements: f(x) = Σ wⱼ h(x, cⱼ) + p(x).
 * fw_rbf_factorize does all that depends on the landmarks alone. Its result never changes, so threads and caches can
 * share it, and each set of displacements then costs a solve and a sum. */
#ifndef FW_RBF_RBF_H
#define FW_RBF_RBF_H

#include "numeric/kernel.h"
#include "numeric/lu.h"
#include "numeric/polynomial.h"
#include "rbf/basis_matrix.h"
#include "rbf/surface_basis.h"

#define FW_MAX_LAYERS 24

/* All zero gives the defaults. */
typedef struct fw_rbf_settings {
    fw_kernel kernel;
    fw_polynomial polynomial;
    double c;
    size_t layers;
    double smoothing;
} fw_rbf_settings;

typedef struct fw_rbf {
    fw_rbf_settings settings; /* with the defaults worked out; c and layers are 0 where the kernel has none */
    size_t landmark_count;
    uint32_t *centre_of_landmark;    /* landmarks in one place share a centre */
    uint32_t *landmark_of_centre;    /* the first of them */
    fw_vec3 *centres;                /* in the mesh's coordinates */
    uint32_t *neighbours;            /* each centre's nearest, or itself if it is alone */
    fw_basis basis;                  /* for the surface kernel, only its count is set */
    const fw_surface_basis *surface; /* NULL for any other kernel */
    fw_terms terms;
    double diagonal; /* the smoothing, in normalised coordinates */
    fw_lu lu;        /* of order centres + terms */
} fw_rbf;

bool fw_kernel_has_width(fw_kernel kernel);

/* For the kernels of straight-line distance. `lone_radius` stands for the landmarks' spread when they are all in one
 * place. */
fw_rbf *fw_rbf_factorize(fw_context *ctx, fw_arena *arena, const fw_vec3 *landmarks, size_t count,
                         const fw_rbf_settings *settings, double lone_radius, fw_vector_path path);

typedef struct fw_landmark_set {
    const fw_location *locations;
    size_t count;
    const uint32_t *numbers; /* what messages call them; NULL for their indices */
} fw_landmark_set;

static inline uint32_t fw_cited_number(const uint32_t *numbers, uint32_t landmark) {
    return numbers ? numbers[landmark] : landmark;
}

/* For the surface kernel. It borrows the landmarks' anatomy. */
fw_rbf *fw_rbf_factorize_on_surface(fw_context *ctx, fw_arena *arena, const fw_snapped_landmarks *snapped,
                                    const fw_landmark_set *landmarks, const fw_rbf_settings *settings);

/* values[j · stride + i] = h(points[i], centre j) for some of the centres. With the surface kernel, the points must be
 * among the centres. */
void fw_rbf_tabulate(const fw_rbf *rbf, fw_span centres, const fw_vec3 *points, size_t count, double *values,
                     size_t stride);

/* Fails, naming the remedies. */
bool fw_refuse_as_ill_conditioned(fw_context *ctx, const fw_rbf *rbf);

typedef struct fw_rbf_solution {
    fw_vec3 *weights; /* one a centre, then one a term */
    double residual;  /* the farthest that the system misses a landmark by, in the mesh's units */
} fw_rbf_solution;

/* Takes one displacement a landmark. Fails if landmarks in one place disagree, or cannot be met. */
bool fw_rbf_solve(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_vec3 *displacements,
                  fw_rbf_solution *solution);

/* values[i] = f(points[i]), in parallel. For the surface kernel, the points must be the mesh's vertices. */
bool fw_rbf_evaluate(fw_context *ctx, const fw_rbf *rbf, const fw_vec3 *weights, const fw_vec3 *points, size_t count,
                     fw_vec3 *values);

/* f at these points, as a table. It borrows both. The surface kernel has none, since its loose pieces do not follow
 * linearly. */
fw_basis_matrix fw_rbf_basis_matrix(const fw_rbf *rbf, const fw_vec3 *points, size_t count);

typedef struct fw_rbf_frames {
    fw_weight_row *blocks; /* lu.order rows for each block, from the one that holds the first frame asked for */
    double residual;
    size_t conflict_frame; /* where landmarks in one place disagree, if that is the error */
} fw_rbf_frames;

/* As fw_rbf_solve, for a range of the `frame_count` sets of displacements. A frame's weights do not depend on the
 * range. */
bool fw_rbf_solve_frames(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_vec3 *displacements,
                         size_t frame_count, fw_span range, fw_rbf_frames *solution);

#endif
