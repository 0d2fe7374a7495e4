/* Principal components by subspace iteration, so that the time is linear in frames and in landmarks: Halko, Martinsson
 * and Tropp, "Finding structure with randomness" (2011). */
#include "mocap/motion_modes.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>

#include "numeric/linear_algebra.h"

enum {
    MAX_COMPONENTS = FW_MAX_MODES - 1, /* one mode is kept for the offset that makes weights positive */
    SUBSPACE = 2 * FW_MAX_MODES,
    ITERATIONS = 3,
    FRAMES_PER_CHECK = 1024
};

/* take ≈ scores · axes, with orthonormal rows in `axes`. */
typedef struct factors {
    gsl_matrix take, scores, axes;
} factors;

static bool allocate_matrix(fw_context *ctx, fw_arena *arena, size_t rows, size_t columns, gsl_matrix *matrix) {
    *matrix = (gsl_matrix){rows, columns, columns, FW_NEW(ctx, arena, double, (rows * columns)), NULL, 0};
    return matrix->data;
}

/* A row that the earlier ones span becomes zero. */
static void orthonormalize_rows(gsl_matrix *matrix) {
    for (size_t k = 0; k < matrix->size1; k++) {
        gsl_vector_view row = gsl_matrix_row(matrix, k);
        double before = gsl_blas_dnrm2(&row.vector);
        for (size_t pass = 0; pass < 2 * k; pass++) { /* twice over, against cancellation */
            gsl_vector_view earlier = gsl_matrix_row(matrix, pass % k);
            double overlap = 0;
            gsl_blas_ddot(&earlier.vector, &row.vector, &overlap);
            gsl_blas_daxpy(-overlap, &earlier.vector, &row.vector);
        }
        double after = gsl_blas_dnrm2(&row.vector);
        gsl_vector_scale(&row.vector, after > 1e-12 * before && isnormal(after) ? 1 / after : 0);
    }
}

static bool find_subspace(fw_context *ctx, factors *self) {
    uint64_t state = 1;
    for (size_t i = 0; i < self->scores.size1 * self->scores.size2; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U; /* Knuth's generator */
        self->scores.data[i] = (double)(state >> 32) / UINT32_MAX - 0.5;
    }
    for (size_t i = 0; i < ITERATIONS; i++) {
        gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, &self->scores, &self->take, 0, &self->axes);
        orthonormalize_rows(&self->axes);
        gsl_blas_dgemm(CblasNoTrans, CblasTrans, 1, &self->take, &self->axes, 0, &self->scores);
        if (!fw_check_running(ctx))
            return false;
    }
    return true;
}

/* Turns the axes within their subspace so that each carries as much of the remaining motion as it can. */
static bool turn_to_principal_axes(fw_context *ctx, fw_arena *arena, factors *self) {
    size_t rank = self->axes.size1;
    gsl_matrix gram;
    gsl_matrix turn;
    gsl_matrix axes;
    if (!allocate_matrix(ctx, arena, rank, rank, &gram) || !allocate_matrix(ctx, arena, rank, rank, &turn) ||
        !allocate_matrix(ctx, arena, rank, self->axes.size2, &axes))
        return false;
    gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, &self->scores, &self->scores, 0, &gram);
    /* Scaled to 1, since GSL's iteration does not end on numbers whose squares overflow or vanish. */
    double largest = gsl_matrix_max(&gram);
    for (double *entry = gram.data; entry < gram.data + rank * rank; entry++)
        *entry = fabs(*entry / largest) > 1e-30 ? *entry / largest : 0;
    double work[5][SUBSPACE];
    gsl_eigen_symmv_workspace workspace = {rank, work[0], work[1], work[2], work[3]};
    gsl_vector_view values = gsl_vector_view_array(work[4], rank);
    gsl_eigen_symmv(&gram, &values.vector, &turn, &workspace);
    gsl_eigen_symmv_sort(&values.vector, &turn, GSL_EIGEN_SORT_VAL_DESC);
    gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, &turn, &self->axes, 0, &axes);
    self->axes = axes;
    gsl_blas_dgemm(CblasNoTrans, CblasTrans, 1, &self->take, &self->axes, 0, &self->scores);
    return true;
}

/* errors[k] is the farthest miss with k components, for k up to `most`. */
static bool measure_errors(fw_context *ctx, fw_arena *arena, const factors *self, size_t most, double *errors) {
    size_t count = self->take.size2 / 3;
    const fw_vec3 *axes = (const fw_vec3 *)self->axes.data;
    fw_vec3 *left = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!left)
        return false;
    for (size_t f = 0; f < self->take.size1; f++) {
        if (f % FRAMES_PER_CHECK == 0 && !fw_check_running(ctx))
            return false;
        memcpy(left, gsl_matrix_const_ptr(&self->take, f, 0), count * sizeof *left);
        for (size_t k = 0; k <= most; k++) {
            double score = k < most ? gsl_matrix_get(&self->scores, f, k) : 0;
            for (size_t i = 0; i < count; i++) {
                errors[k] = fw_max(errors[k], fw_length2(left[i]));
                left[i] = k < most ? fw_add_scaled(left[i], axes[k * count + i], -score) : left[i];
            }
        }
    }
    for (size_t k = 0; k <= most; k++)
        errors[k] = sqrt(errors[k]);
    return true;
}

/* Each component runs from its lowest score to its highest, and a last mode, always on, holds the lowest ones. */
static bool make_modes(fw_context *ctx, fw_arena *arena, const factors *self, size_t components,
                       fw_motion_modes *modes) {
    size_t frame_count = self->take.size1;
    size_t count = self->take.size2 / 3;
    const fw_vec3 *axes = (const fw_vec3 *)self->axes.data;
    modes->count = components + 1;
    modes->moves = FW_NEW(ctx, arena, fw_vec3, (modes->count * count));
    modes->weights = FW_NEW(ctx, arena, double, (frame_count * modes->count));
    if (!modes->moves || !modes->weights)
        return false;
    fw_vec3 *offset = modes->moves + components * count;
    for (size_t k = 0; k < components; k++) {
        gsl_vector_const_view scores = gsl_matrix_const_column(&self->scores, k);
        double low = gsl_vector_min(&scores.vector);
        double span = gsl_vector_max(&scores.vector) - low;
        for (size_t i = 0; i < count; i++) {
            modes->moves[k * count + i] = fw_scale(axes[k * count + i], span);
            offset[i] = fw_add_scaled(offset[i], axes[k * count + i], low);
        }
        for (size_t f = 0; span > 0 && f < frame_count; f++)
            modes->weights[f * modes->count + k] = (gsl_vector_get(&scores.vector, f) - low) / span;
    }
    for (size_t f = 0; f < frame_count; f++)
        modes->weights[f * modes->count + components] = 1;
    return true;
}

bool fw_motion_pca(fw_context *ctx, fw_arena *arena, const fw_vec3 *moves, size_t frame_count, size_t count,
                   fw_motion_modes *modes) {
    FW_SCOPED_ARENA(scratch);
    size_t rank = fw_min_size(SUBSPACE, fw_min_size(frame_count, 3 * count));
    size_t most = fw_min_size(rank, MAX_COMPONENTS);
    double errors[MAX_COMPONENTS + 1] = {0};
    fw_prepare_gsl();
    factors self = {.take = gsl_matrix_const_view_array((const double *)moves, frame_count, 3 * count).matrix};
    if (!allocate_matrix(ctx, &scratch, frame_count, rank, &self.scores) ||
        !allocate_matrix(ctx, &scratch, rank, 3 * count, &self.axes) || !find_subspace(ctx, &self) ||
        !turn_to_principal_axes(ctx, &scratch, &self) || !measure_errors(ctx, &scratch, &self, most, errors))
        return false;
    double tolerance = FW_MODE_TOLERANCE * errors[0];
    size_t components = 0;
    while (components < most && errors[components] > tolerance)
        components++;
    *modes = (fw_motion_modes){.error = errors[components], .is_exact = errors[components] <= tolerance};
    return make_modes(ctx, arena, &self, components, modes);
}
