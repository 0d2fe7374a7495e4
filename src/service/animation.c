#include "service/animation.h"

#include <float.h>

#include "formats/json_writer.h"

/* A larger table is made anew, tile by tile, for each group of frames. */
#define MAX_KEPT_TABLE (64 * FW_MIB)

/* As for a single deformation. */
#define OVERSHOOT_FACTOR 3

/* The largest sum of the sizes of one frame's weights along one axis. */
static double largest_weight_sum(const fw_weight_row *blocks, size_t block_count, size_t order) {
    double largest = 0;
    for (size_t block = 0; block < block_count; block++) {
        double sums[FW_BLOCK_WIDTH] = {0};
        for (const fw_weight_row *row = blocks + block * order; row < blocks + (block + 1) * order; row++)
            for (size_t k = 0; k < FW_BLOCK_WIDTH; k++)
                sums[k] += fabs(row->frames[k / 3].axis[k % 3]);
        for (size_t k = 0; k < FW_BLOCK_WIDTH; k++)
            largest = fw_max(largest, sums[k]);
    }
    return largest;
}

static double largest_gain(const fw_warp_request *warp) {
    double largest = 0;
    for (size_t v = 0; v < warp->input->mesh->vertex_count; v++)
        largest = fw_max(largest, fabs(warp->strength * fw_weight_at(&warp->weights, v)));
    return largest;
}

typedef struct probe {
    const fw_animation *animation;
    const fw_weight_row *block;
    size_t frame;      /* in the block */
    double *farthest2; /* one a tile */
} probe;

static void probe_tile(void *argument, size_t tile, size_t end) {
    (void)end;
    const probe *self = argument;
    fw_span vertices = fw_table_tile(&self->animation->table, tile);
    fw_tile_row motion[3];
    fw_table_multiply(&self->animation->table, tile, self->block, (fw_span){self->frame, 1}, motion);
    for (size_t i = 0; i < vertices.count; i++)
        if (fw_weight_at(&self->animation->warp.weights, vertices.first + i) != 0)
            self->farthest2[tile] =
                fw_max(self->farthest2[tile], fw_length2(fw_vec(motion[0][i], motion[1][i], motion[2][i])));
}

/* Warnings must be known before the first frame is sent, so the frame with the largest move speaks for the rest. */
static bool check_overshoot(fw_call *call, const fw_animation *animation, const fw_vec3 *moves, fw_span range,
                            const fw_weight_row *blocks) {
    size_t count = animation->warp.landmarks.count;
    size_t largest = range.first * count;
    for (size_t i = largest; i < (range.first + range.count) * count; i++)
        largest = fw_length2(moves[i]) > fw_length2(moves[largest]) ? i : largest;
    size_t frame = largest / count;
    size_t block = frame / FW_BLOCK_FRAMES - range.first / FW_BLOCK_FRAMES;
    size_t tile_count = fw_table_tile_count(&animation->table);
    probe self = {animation, blocks + block * animation->table.weight_count, frame % FW_BLOCK_FRAMES,
                  FW_NEW(call->ctx, call->arena, double, tile_count)};
    if (!self.farthest2 || !fw_parallel_for(call->ctx, tile_count, 1, probe_tile, &self))
        return false;
    double found = 0;
    for (size_t tile = 0; tile < tile_count; tile++)
        found = fw_max(found, sqrt(self.farthest2[tile]));
    if (found > OVERSHOOT_FACTOR * fw_length(moves[largest]))
        fw_warn(call->ctx, "overshoot",
                "some vertices move %.1f times as far as any landmark; try another kernel, a smaller c or smoothing",
                found / fw_length(moves[largest]));
    return true;
}

const fw_weight_row *fw_solve_animation(fw_call *call, fw_animation *animation, const fw_vec3 *moves,
                                        size_t frame_count, fw_span range) {
    fw_context *ctx = call->ctx;
    fw_rbf_frames solution;
    if (!fw_rbf_solve_frames(ctx, call->arena, animation->rbf, moves, frame_count, range, &solution)) {
        const fw_location_list *landmarks = &animation->warp.landmarks;
        fw_fail_citing_landmarks(ctx, landmarks, animation->rbf, moves + solution.conflict_frame * landmarks->count);
        if (ctx->error.code == FW_ERROR_CONFLICTING_LANDMARKS && moves == animation->moves)
            fw_prefix_error(ctx, "frame %zu", solution.conflict_frame);
        return NULL;
    }
    fw_json_put_number(&call->report, "residual", solution.residual);
    fw_call_end_stage(call, "solve");
    double largest_entry = 0;
    if (!fw_table_prepare(ctx, call->arena, &animation->table, MAX_KEPT_TABLE, &largest_entry))
        return NULL;
    fw_call_end_stage(call, "tabulate");
    size_t block_count = fw_divide_up(range.first % FW_BLOCK_FRAMES + range.count, FW_BLOCK_FRAMES);
    double farthest = largest_gain(&animation->warp) * largest_entry *
                      largest_weight_sum(solution.blocks, block_count, animation->table.weight_count);
    if (farthest < FLT_MAX / 2)
        return check_overshoot(call, animation, moves, range, solution.blocks) ? solution.blocks : NULL;
    fw_set_error(ctx, FW_ERROR_UNSOLVABLE, "vertices could move beyond a float's range; use less strength or weight");
    return NULL;
}
