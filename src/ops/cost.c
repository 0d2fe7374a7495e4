#include "ops/cost.h"

/* One core's pace, roughly. These only tell large work from small. */
#define KERNELS_PER_SECOND 1e9
#define OPERATIONS_PER_SECOND 2e10
#define DELTAS_PER_SECOND 4e6

/* What the layered kernel comes to by default. */
#define USUAL_LAYERS 6

bool fw_expect_warp(fw_context *ctx, const fw_mesh *mesh, size_t landmarks, const fw_rbf_settings *settings) {
    double count = (double)landmarks;
    size_t layers = settings->layers > 0 ? settings->layers : settings->kernel == FW_KERNEL_LAYERED ? USUAL_LAYERS : 1;
    double seconds = count * ((double)mesh->vertex_count + count) * (double)layers / KERNELS_PER_SECOND +
                     count * count * count / OPERATIONS_PER_SECOND;

    /* Landmarks that coincide are merged, so the matrix is not certain. It is asked for at once, anyway. */
    return fw_expect(ctx, (fw_cost){0, landmarks * landmarks * sizeof(double), seconds});
}

bool fw_expect_transfer(fw_context *ctx, const fw_mesh *source, const fw_mesh *mesh, size_t shapes) {
    size_t vertices = source->vertex_count + mesh->vertex_count;
    return fw_expect(ctx, (fw_cost){0, 800 * vertices, (double)(shapes * vertices) / DELTAS_PER_SECOND});
}

bool fw_expect_wrap(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *reference) {
    return fw_expect(ctx, (fw_cost){0, 300 * (mesh->vertex_count + reference->vertex_count), 0});
}
