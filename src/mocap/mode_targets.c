#include "mocap/mode_targets.h"

#include <gsl/gsl_blas.h>

#include "base/tasks.h"

/* Beside a frame, each mode on its own counts this much. That settles what the sampled frames leave open. */
#define MODE_IMPORTANCE 0.01

enum {
    LEAST_FRAMES = 64,
    FRAMES_PER_MODE = 3,
    SAMPLES_AT_ONCE = 8
};

/* The samples are mixes of the modes: each mode alone, then frames from all over the take. */
typedef struct fitting {
    const fw_rbf *rbf;
    const fw_mesh *mesh;
    const fw_weight_row *blocks;
    size_t mode_count, sample_count;
    double *mixes;  /* samples × modes */
    double *shares; /* modes × samples: how much of each sample's warp a target takes */
    size_t first;   /* of the samples at hand */
    fw_vec3 *warps; /* for each of those, one motion a vertex */
} fitting;

static void choose_samples(const fitting *self, const fw_motion_modes *modes, size_t frame_count) {
    size_t count = self->mode_count;
    for (size_t k = 0; k < count; k++)
        self->mixes[k * count + k] = 1;
    for (size_t s = count; s < self->sample_count; s++) {
        size_t frame = (s - count) * frame_count / (self->sample_count - count);
        memcpy(self->mixes + s * count, modes->weights + frame * count, count * sizeof *self->mixes);
    }
}

/* Weighted least squares, by the normal equations. */
static bool find_shares(fw_context *ctx, const fitting *self) {
    FW_SCOPED_ARENA(scratch);
    size_t count = self->mode_count;
    double *normal = FW_NEW(ctx, &scratch, double, (count * count));
    double *right = FW_NEW(ctx, &scratch, double, (count * self->sample_count));
    if (!normal || !right)
        return false;
    for (size_t s = 0; s < self->sample_count; s++) {
        const double *mix = self->mixes + s * count;
        for (size_t k = 0; k < count; k++) {
            double weighted = right[k * self->sample_count + s] = (s < count ? MODE_IMPORTANCE : 1) * mix[k];
            for (size_t j = 0; j < count; j++)
                normal[k * count + j] += weighted * mix[j];
        }
    }
    fw_lu lu;
    if (!fw_lu_factorize(ctx, &scratch, normal, count, &lu))
        return false;
    fw_lu_solve(&lu, right, self->sample_count, self->shares);
    return true;
}

static bool warp_sample(fw_context *ctx, void *argument, size_t index) {
    FW_SCOPED_ARENA(scratch);
    const fitting *self = argument;
    size_t order = self->rbf->lu.order;
    const double *mix = self->mixes + (self->first + index) * self->mode_count;
    fw_vec3 *weights = FW_NEW(ctx, &scratch, fw_vec3, order);
    if (!weights)
        return false;
    for (size_t k = 0; k < self->mode_count; k++)
        for (size_t j = 0; j < order; j++)
            weights[j] = fw_add_scaled(
                weights[j], self->blocks[k / FW_BLOCK_FRAMES * order + j].frames[k % FW_BLOCK_FRAMES], mix[k]);
    size_t count = self->mesh->vertex_count;
    return fw_rbf_evaluate(ctx, self->rbf, weights, self->mesh->positions, count, self->warps + index * count);
}

fw_vec3 *fw_fit_mode_targets(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_mesh *mesh,
                             const fw_weight_row *blocks, const fw_motion_modes *modes, size_t frame_count) {
    FW_SCOPED_ARENA(scratch);
    size_t frames = fw_min_size(frame_count, fw_max_size(LEAST_FRAMES, FRAMES_PER_MODE * modes->count));
    size_t samples = modes->count + (rbf->surface->attachments ? frames : 0);
    fitting self = {
        .rbf = rbf,
        .mesh = mesh,
        .blocks = blocks,
        .mode_count = modes->count,
        .sample_count = samples,
        .mixes = FW_NEW(ctx, &scratch, double, (samples * modes->count)),
        .shares = FW_NEW(ctx, &scratch, double, (samples * modes->count)),
        .warps = FW_NEW_UNSET(ctx, &scratch, fw_vec3, fw_min_size(samples, SAMPLES_AT_ONCE) * mesh->vertex_count)};
    fw_vec3 *targets = FW_NEW(ctx, arena, fw_vec3, modes->count * mesh->vertex_count);
    if (!self.mixes || !self.shares || !self.warps || !targets)
        return NULL;
    choose_samples(&self, modes, frame_count);
    if (!find_shares(ctx, &self))
        return NULL;
    gsl_matrix_view sums = gsl_matrix_view_array((double *)targets, modes->count, 3 * mesh->vertex_count);
    for (; self.first < samples; self.first += SAMPLES_AT_ONCE) {
        size_t count = fw_min_size(SAMPLES_AT_ONCE, samples - self.first);
        if (!fw_run_tasks(ctx, count, warp_sample, &self))
            return NULL;
        gsl_matrix_view shares = gsl_matrix_view_array_with_tda(self.shares + self.first, modes->count, count, samples);
        gsl_matrix_view warps = gsl_matrix_view_array((double *)self.warps, count, 3 * mesh->vertex_count);
        gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, &shares.matrix, &warps.matrix, 1, &sums.matrix);
    }
    return targets;
}
