#include "ops/animate_shapes.h"

#include <stdio.h>

#include "base/binary.h"
#include "base/digest.h"
#include "formats/lists/shape_rows.h"

#define SMALLEST_PIECE FW_MIB
#define NAME_SIZE sizeof "take_01234567"

static void weights_in_frame(const fw_shape_clip *clip, size_t frame, double *weights) {
    fw_playback_weights(&clip->playback, (double)frame / clip->fps, weights);
    for (size_t s = 0; s < clip->playback.mesh->shape_count; s++)
        weights[s] *= clip->strength;
}

bool fw_clip_as_animation(fw_op *op, const fw_shape_clip *clip, fw_edit *edit) {
    const fw_mesh *mesh = clip->playback.mesh;
    const uint32_t *column_of = clip->playback.column_of;
    fw_shape_animation *animation = FW_NEW(op->ctx, op->arena, fw_shape_animation, 1);
    const char **names = FW_NEW(op->ctx, op->arena, const char *, mesh->shape_count);
    double *all = FW_NEW(op->ctx, op->arena, double, mesh->shape_count);
    char *name = FW_NEW(op->ctx, op->arena, char, NAME_SIZE);
    if (!animation || !names || !all || !name)
        return false;

    /* Shapes that no column drives are left out, so that they keep their resting weights. */
    size_t driven = 0;
    for (size_t s = 0; s < mesh->shape_count; s++)
        if (column_of[s] != FW_NONE)
            names[driven++] = mesh->shapes[s].name;
    size_t size = clip->count * driven;
    if (!fw_check_limit(op->ctx, size, "weights (frames times shapes)", FW_MAX_SHAPE_TAKE_WEIGHTS, NULL))
        return false;
    double *weights = FW_NEW_UNSET(op->ctx, op->arena, double, size);
    if (!weights)
        return false;
    for (size_t f = 0, next = 0; f < clip->count; f++) {
        weights_in_frame(clip, clip->first + f, all);
        for (size_t s = 0; s < mesh->shape_count; s++)
            if (column_of[s] != FW_NONE)
                weights[next++] = all[s];
        if (!fw_check_running(op->ctx))
            return false;
    }

    /* An animation replaces one of its name. Named by its content, it replaces only itself. */
    fw_digest digest = fw_digest_of((fw_bytes){(const char *)weights, size * sizeof *weights});
    snprintf(name, NAME_SIZE, "take_%.8s", fw_digest_format(&digest).hex);
    *animation = (fw_shape_animation){.name = name,
                                      .frame_count = clip->count,
                                      .start = (double)clip->first / clip->fps,
                                      .fps = clip->fps,
                                      .weights = weights,
                                      .shape_names = names,
                                      .shape_count = driven};
    *edit = (fw_edit){.mesh = mesh, .animation = animation};
    return true;
}

typedef struct player {
    fw_shape_clip clip;
    fw_point_cache cache;
    size_t frame; /* where the next piece starts */
    double *weights;
    fw_vec3 *positions;
} player;

static bool next_piece(fw_context *ctx, void *state, fw_buffer *piece) {
    player *self = state;
    size_t count = self->cache.point_count;
    if (self->frame == self->clip.first)
        fw_point_cache_put_header(&self->cache, piece);
    do {
        char *out = fw_buffer_extend(piece, count * FW_CACHED_POINT_SIZE);
        if (!fw_buffer_check(ctx, piece) || !fw_check_running(ctx))
            return false;
        weights_in_frame(&self->clip, self->frame++, self->weights);
        fw_playback_positions(&self->clip.playback, self->weights, self->positions);
        for (size_t v = 0; v < count; v++)
            fw_store_vec3(out + v * FW_CACHED_POINT_SIZE, self->positions[v]);
        fw_point_cache_order_bytes(&self->cache, out, count);
    } while (piece->size < SMALLEST_PIECE && self->frame < self->clip.first + self->clip.count);
    return true;
}

bool fw_clip_as_point_cache(fw_op *op, const fw_shape_clip *clip, fw_point_cache_format format, fw_stream *stream) {
    const fw_mesh *mesh = clip->playback.mesh;
    player *self = FW_NEW(op->ctx, op->arena, player, 1);
    if (!self)
        return false;
    *self = (player){.clip = *clip,
                     .cache = {format, mesh->vertex_count, clip->first, clip->count, clip->fps},
                     .frame = clip->first,
                     .weights = FW_NEW(op->ctx, op->arena, double, mesh->shape_count),
                     .positions = FW_NEW_UNSET(op->ctx, op->arena, fw_vec3, mesh->vertex_count)};
    if (!self->weights || !self->positions)
        return false;
    *stream = (fw_stream){fw_point_cache_size(&self->cache), next_piece, self,
                          SMALLEST_PIECE + mesh->vertex_count * FW_CACHED_POINT_SIZE};
    return true;
}
