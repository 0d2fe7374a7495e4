#include "ops/animation.h"

#include <float.h>

#include "base/tasks.h"

/* A larger table is made anew, tile by tile, for each group of frames. */
#define MAX_KEPT_TABLE (64 * FW_MIB)

/* A generous bound on how much farther than the skin a loose piece moves. */
#define MAX_LEVERAGE 1e3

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
    for (size_t v = 0; v < warp->mesh->mesh->vertex_count; v++)
        largest = fw_max(largest, fabs(warp->strength * fw_weight_at(&warp->weights, v)));
    return largest;
}

static bool evaluate_frame(fw_context *ctx, const fw_animation *animation, const fw_weight_row *block, size_t frame,
                           fw_vec3 *field) {
    FW_SCOPED_ARENA(scratch);
    const fw_basis_matrix *table = &animation->table;
    fw_vec3 *weights = FW_NEW_UNSET(ctx, &scratch, fw_vec3, table->weight_count);
    for (size_t j = 0; weights && j < table->weight_count; j++)
        weights[j] = block[j].frames[frame];
    return weights && fw_rbf_evaluate(ctx, animation->rbf, weights, table->points, table->point_count, field);
}

bool fw_reserve_frames(fw_op *op, fw_animation *animation, size_t count) {
    if (!animation->rbf->surface)
        return true;
    animation->fields = FW_NEW_UNSET(op->ctx, op->arena, fw_vec3, count * animation->table.point_count);
    return animation->fields;
}

typedef struct frame_job {
    const fw_animation *animation;
    const fw_weight_row *block;
    size_t first;
} frame_job;

static bool prepare_frame(fw_context *ctx, void *argument, size_t index) {
    const frame_job *self = argument;
    const fw_animation *animation = self->animation;
    return evaluate_frame(ctx, animation, self->block, self->first + index,
                          animation->fields + index * animation->table.point_count);
}

bool fw_prepare_frames(fw_context *ctx, fw_animation *animation, const fw_weight_row *block, fw_span frames) {
    return !animation->rbf->surface ||
           fw_run_tasks(ctx, frames.count, prepare_frame, &(frame_job){animation, block, frames.first});
}

void fw_animation_tile(const fw_animation *animation, size_t tile, const fw_weight_row *block, fw_span frames,
                       fw_tile_row *motion) {
    const fw_basis_matrix *table = &animation->table;
    if (!animation->rbf->surface) {
        fw_basis_matrix_multiply(table, tile, block, frames, motion);
        return;
    }
    fw_span vertices = fw_basis_matrix_tile(table, tile);
    for (size_t row = 0; row < 3 * frames.count; row++)
        for (size_t i = 0; i < vertices.count; i++)
            motion[row][i] = animation->fields[row / 3 * table->point_count + vertices.first + i].axis[row % 3];
}

/* Also finds a bound on how far a unit weight moves a vertex. */
static bool prepare_table(fw_op *op, fw_animation *animation, double *largest) {
    const fw_rbf *rbf = animation->rbf;
    const fw_mesh *mesh = animation->warp.mesh->mesh;
    animation->table = fw_rbf_basis_matrix(rbf, mesh->positions, mesh->vertex_count);
    if (!rbf->surface)
        return fw_basis_matrix_prepare(op->ctx, op->arena, &animation->table, MAX_KEPT_TABLE, largest);
    *largest = MAX_LEVERAGE; /* the surface's functions are about 1 at most */
    for (size_t term = 0; term < rbf->terms.count; term++)
        for (size_t v = 0; v < mesh->vertex_count; v++)
            *largest = fw_max(*largest, fabs(fw_term_at(&rbf->terms, term, mesh->positions[v])));
    return true;
}

/* Warnings must be known before the first frame is sent, so the frame with the largest move speaks for the rest. */
static bool review_frames(fw_op *op, const fw_animation *animation, const fw_vec3 *moves, fw_span range,
                          const fw_weight_row *blocks) {
    FW_SCOPED_ARENA(scratch);
    size_t count = animation->warp.landmarks.count;
    size_t largest = range.first * count;
    for (size_t i = largest; i < (range.first + range.count) * count; i++)
        largest = fw_length2(moves[i]) > fw_length2(moves[largest]) ? i : largest;
    size_t frame = largest / count;
    size_t block = frame / FW_BLOCK_FRAMES - range.first / FW_BLOCK_FRAMES;
    fw_vec3 *field = FW_NEW_UNSET(op->ctx, &scratch, fw_vec3, animation->table.point_count);
    if (!field || !evaluate_frame(op->ctx, animation, blocks + block * animation->table.weight_count,
                                  frame % FW_BLOCK_FRAMES, field))
        return false;
    fw_review_field(op->ctx, &animation->warp, animation->rbf, moves + frame * count, field);
    return true;
}

const fw_weight_row *fw_solve_animation(fw_op *op, fw_animation *animation, const fw_vec3 *moves, size_t frame_count,
                                        fw_span range) {
    fw_context *ctx = op->ctx;
    fw_op_stage(op, "solve");
    fw_rbf_frames solution;
    if (!fw_rbf_solve_frames(ctx, op->arena, animation->rbf, moves, frame_count, range, &solution)) {
        const fw_landmark_list *landmarks = &animation->warp.landmarks;
        fw_fail_citing_landmarks(ctx, landmarks, animation->rbf, moves + solution.conflict_frame * landmarks->count);
        if (ctx->error.code == FW_ERROR_CONFLICTING_LANDMARKS && moves == animation->moves)
            fw_prefix_error(ctx, "frame %zu", solution.conflict_frame);
        return NULL;
    }
    fw_note_number(&op->findings, "residual", solution.residual);

    fw_op_stage(op, "tabulate");
    double largest_entry = 0;
    if (!prepare_table(op, animation, &largest_entry))
        return NULL;
    size_t block_count = fw_divide_up(range.first % FW_BLOCK_FRAMES + range.count, FW_BLOCK_FRAMES);
    double farthest = largest_gain(&animation->warp) * largest_entry *
                      largest_weight_sum(solution.blocks, block_count, animation->table.weight_count);
    if (farthest < FLT_MAX / 2)
        return review_frames(op, animation, moves, range, solution.blocks) ? solution.blocks : NULL;
    fw_set_error(ctx, FW_ERROR_UNSOLVABLE, "vertices could move beyond a float's range; use less strength or weight");
    return NULL;
}
