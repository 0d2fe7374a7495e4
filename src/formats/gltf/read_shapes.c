#include <stdlib.h>

#include "base/classes.h"
#include "formats/gltf/scene.h"

/* One morph target of one primitive. */
typedef struct piece {
    const fw_gltf_block *block;
    uint32_t accessor; /* FW_NONE if it adds only its name */
    uint32_t *shape;   /* where its instance notes the shape that it goes into */
} piece;

typedef struct entry {
    uint32_t vertex;
    fw_vec3 delta;
} entry;

static size_t list_pieces(const fw_gltf_instance *instance, piece *pieces, const char **names) {
    size_t count = 0;
    for (size_t p = 0; p < instance->primitive_count; p++) {
        const fw_gltf_primitive *primitive = &instance->primitives[p];
        if (!primitive->block)
            continue;
        bool is_first = primitive->block->primitive == primitive->json->node;
        const cJSON *shared =
            is_first ? NULL : cJSON_GetArrayItem(fw_gltf_get(primitive->block->primitive, "targets"), 0);
        fw_json targets = fw_json_member(primitive->json, "targets");
        FW_JSON_EACH (target, &targets) {
            uint32_t accessor = fw_gltf_index(target.node, "POSITION");
            names[count] = instance->target_names[target.index];
            pieces[count++] =
                (piece){primitive->block, accessor == fw_gltf_index(shared, "POSITION") ? FW_NONE : accessor,
                        &instance->target_shapes[target.index]};
            shared = shared ? shared->next : NULL;
        }
    }
    return count;
}

static bool append_piece(fw_gltf_decoder *decoder, const piece *from, fw_buffer *entries) {
    FW_SCOPED_ARENA(scratch);
    fw_shape local;
    if (!fw_gltf_decode_deltas(decoder, &scratch, from->accessor, from->block->count, &local))
        return false;
    entry *out = fw_buffer_extend(entries, local.count * sizeof *out);
    for (size_t i = 0; out && i < local.count; i++) {
        out[i] = (entry){(uint32_t)from->block->first + local.vertices[i],
                         fw_mat3_apply(fw_gltf_to_world(from->block, local.vertices[i]), local.deltas[i])};
        if (!fw_is_in_range(out[i].delta))
            return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "its node scales accessors[%u] beyond 1e30",
                           from->accessor);
    }
    return fw_buffer_check(decoder->ctx, entries);
}

static int compare_entries(const void *a, const void *b) {
    uint32_t left = ((const entry *)a)->vertex, right = ((const entry *)b)->vertex;
    return (left > right) - (left < right);
}

/* Primitives that share vertices may each bring a target for them, so entries can repeat. */
static bool keep_entries(fw_context *ctx, fw_arena *arena, entry *entries, size_t count, fw_shape *shape) {
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!vertices || !deltas)
        return false;
    size_t rising = 1;
    while (rising < count && entries[rising - 1].vertex < entries[rising].vertex)
        rising++;
    if (rising < count)
        qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || entries[i].vertex != entries[i - 1].vertex) {
            vertices[shape->count] = entries[i].vertex;
            deltas[shape->count++] = entries[i].delta;
        }
    }
    shape->vertices = vertices;
    shape->deltas = deltas;
    return true;
}

bool fw_gltf_read_shapes(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_scene *scene, fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = decoder->ctx;
    piece *pieces = FW_NEW(ctx, &scratch, piece, scene->piece_count);
    const char **names = FW_NEW(ctx, &scratch, const char *, scene->piece_count);
    if (!pieces || !names)
        return false;
    size_t count = 0, shape_count = 0;
    for (size_t i = 0; i < scene->instance_count; i++)
        count += list_pieces(&scene->instances[i], pieces + count, names + count);
    const uint32_t *first = fw_first_equal_names(ctx, &scratch, names, count);
    fw_lists named;
    if (!first || !fw_lists_by_key(ctx, &scratch, first, count, count, &named))
        return false;
    for (size_t i = 0; i < count; i++)
        shape_count += first[i] == i;
    mesh->shapes = FW_NEW(ctx, arena, fw_shape, shape_count);
    FW_SCOPED_BUFFER(entries, ctx);
    for (size_t i = 0; mesh->shapes && i < count; i++) {
        if (first[i] != i)
            continue;
        entries.size = 0;
        for (size_t k = named.starts[i]; k < named.starts[i + 1]; k++) {
            const piece *next = &pieces[named.items[k]];
            *next->shape = (uint32_t)mesh->shape_count;
            if (next->accessor != FW_NONE && !append_piece(decoder, next, &entries))
                return false;
        }
        fw_shape *shape = &mesh->shapes[mesh->shape_count++];
        shape->name = names[i];
        if (!keep_entries(ctx, arena, (entry *)entries.data, entries.size / sizeof(entry), shape))
            return false;
    }
    return mesh->shapes != NULL;
}
