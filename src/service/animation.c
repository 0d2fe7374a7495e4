#include "service/animation.h"

#include <float.h>

#include "formats/json_writer.h"

/* A larger table is made anew, tile by tile, for each group of frames. */
#define MAX_KEPT_TABLE (64 * FW_MIB)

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

const fw_weight_row *fw_solve_animation(fw_call *call, fw_animation *animation, const fw_vec3 *moves,
                                        size_t frame_count, fw_span range) {
    fw_context *ctx = call->ctx;
    fw_rbf_frames solution;
    if (!fw_rbf_solve_frames(ctx, call->arena, animation->rbf, moves, frame_count, range, &solution))
        return NULL;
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
        return solution.blocks;
    fw_set_error(ctx, FW_ERROR_UNSOLVABLE, "vertices could move beyond a float's range; use less strength or weight");
    return NULL;
}
