/* An animation as morph targets and their weights over time. The warp is linear in the landmarks' displacements, so a
 * mix of the modes' warps is the warp of their mix. */
#include <stdio.h>

#include "base/text.h"
#include "mocap/mode_targets.h"
#include "ops/animation.h"

enum {
    NAME_SIZE = 40
};

typedef struct block_job {
    const fw_animation *animation;
    const fw_weight_row *block;
    size_t count;
    fw_vec3 *deltas; /* for each mode of the block, one a vertex */
} block_job;

static void evaluate_tile(void *argument, size_t tile, size_t end) {
    (void)end;
    const block_job *self = argument;
    const fw_warp_request *warp = &self->animation->warp;
    const fw_basis_matrix *table = &self->animation->table;
    fw_span vertices = fw_basis_matrix_tile(table, tile);
    fw_tile_row motion[FW_BLOCK_WIDTH];
    fw_basis_matrix_multiply(table, tile, self->block, (fw_span){0, self->count}, motion);
    for (size_t k = 0; k < self->count; k++)
        for (size_t i = 0, v = vertices.first; i < vertices.count; i++, v++)
            self->deltas[k * table->point_count + v] =
                fw_scale(fw_vec(motion[3 * k][i], motion[3 * k + 1][i], motion[3 * k + 2][i]),
                         warp->strength * fw_weight_at(&warp->weights, v));
}

static fw_vec3 *surface_deltas(fw_context *ctx, fw_arena *arena, const fw_animation *animation,
                               const fw_weight_row *blocks, const fw_motion_modes *modes) {
    const fw_warp_request *warp = &animation->warp;
    size_t count = warp->mesh->mesh->vertex_count;
    fw_vec3 *deltas =
        fw_fit_mode_targets(ctx, arena, animation->rbf, warp->mesh->mesh, blocks, modes, animation->range.count);
    for (size_t i = 0; deltas && i < modes->count * count; i++)
        deltas[i] = fw_scale(deltas[i], warp->strength * fw_weight_at(&warp->weights, i % count));
    return deltas;
}

/* The number in "take1": the next one after those that the mesh has, so that earlier takes keep their targets. */
static size_t next_take_number(const fw_mesh *mesh) {
    double last = 0;
    for (size_t i = 0; i < mesh->shape_count; i++) {
        fw_bytes rest = fw_bytes_of(mesh->shapes[i].name);
        fw_bytes word = fw_next_piece(&rest, '_');
        double number = 0;
        if (fw_starts_with(word, "take") && fw_parse_whole_double(fw_bytes_from(word, strlen("take")), &number) &&
            number < UINT32_MAX)
            last = fw_max(last, number);
    }
    return (size_t)last + 1;
}

static fw_shape *make_shapes(fw_op *op, fw_animation *animation, const fw_motion_modes *modes, const char *name) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    const fw_basis_matrix *table = &animation->table;
    const fw_weight_row *blocks =
        fw_solve_animation(op, animation, modes->moves, modes->count, (fw_span){0, modes->count});
    if (!blocks)
        return NULL;

    fw_op_stage(op, "evaluate");
    fw_shape *shapes = FW_NEW(ctx, op->arena, fw_shape, modes->count);
    char *names = FW_NEW(ctx, op->arena, char, (modes->count * NAME_SIZE));
    bool is_fitted = animation->rbf->surface;
    size_t held = is_fitted ? modes->count : fw_min_size(modes->count, FW_BLOCK_FRAMES);
    fw_vec3 *deltas = is_fitted ? surface_deltas(ctx, &scratch, animation, blocks, modes)
                                : FW_NEW_UNSET(ctx, &scratch, fw_vec3, held * table->point_count);
    if (!shapes || !names || !deltas)
        return NULL;
    for (size_t k = 0; k < modes->count; k++) {
        block_job job = {animation, blocks + k / FW_BLOCK_FRAMES * table->weight_count,
                         fw_min_size(FW_BLOCK_FRAMES, modes->count - k), deltas};
        if (!is_fitted && k % FW_BLOCK_FRAMES == 0 &&
            !fw_parallel_for(ctx, fw_basis_matrix_tile_count(table), 1, evaluate_tile, &job))
            return NULL;
        snprintf(names + k * NAME_SIZE, NAME_SIZE, "%.20s_%02u", name, (unsigned)k);
        if (!fw_shape_from_deltas(ctx, op->arena, names + k * NAME_SIZE, deltas + k % held * table->point_count,
                                  table->point_count, &shapes[k]))
            return NULL;
    }
    return shapes;
}

bool fw_animation_as_shapes(fw_op *op, fw_animation *animation, fw_edit *edit) {
    const fw_mesh *mesh = animation->warp.mesh->mesh;
    size_t count = animation->warp.landmarks.count;
    fw_span range = animation->range;
    fw_motion_modes modes;
    if (!fw_motion_pca(op->ctx, op->arena, animation->moves + range.first * count, range.count, count, &modes))
        return false;
    fw_note_count(&op->findings, "shape_count", modes.count);
    fw_note_number(&op->findings, "shape_error", modes.error);
    if (!modes.is_exact)
        fw_warn(op->ctx, "approximate_animation",
                "%zu morph targets, which is the limit, miss a landmark by up to %.3g; a point cache is exact",
                modes.count, modes.error);

    char *name = FW_NEW(op->ctx, op->arena, char, NAME_SIZE / 2);
    fw_shape_animation *weights = FW_NEW(op->ctx, op->arena, fw_shape_animation, 1);
    if (!name || !weights)
        return false;
    snprintf(name, NAME_SIZE / 2, "take%u", (unsigned)next_take_number(mesh));
    *weights = (fw_shape_animation){name, range.count, (double)range.first / animation->fps, animation->fps,
                                    .weights = modes.weights};
    *edit = (fw_edit){.mesh = mesh,
                      .shapes = make_shapes(op, animation, &modes, name),
                      .shape_count = modes.count,
                      .animation = weights};
    return edit->shapes;
}
