#include "formats/fbx/shapes.h"

#include <stdlib.h>

typedef struct entry {
    uint32_t vertex, index;
} entry;

static int compare_entries(const void *a, const void *b) {
    const entry *left = a, *right = b;
    if (left->vertex != right->vertex)
        return left->vertex < right->vertex ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static const entry *sort_indices(fw_context *ctx, fw_arena *arena, const fw_fbx_array *indices, size_t vertex_count) {
    entry *entries = FW_NEW_UNSET(ctx, arena, entry, indices->count);
    bool is_sorted = true;
    for (uint32_t i = 0; entries && i < indices->count; i++) {
        entries[i] = (entry){fw_fbx_index(indices->numbers[i], vertex_count), i};
        is_sorted &= i == 0 || entries[i - 1].vertex <= entries[i].vertex;
        if (entries[i].vertex == FW_NONE) {
            fw_set_error(ctx, FW_ERROR_INVALID_FILE, "it cites control point %g, but there are %zu",
                         indices->numbers[i], vertex_count);
            return NULL;
        }
    }
    if (!is_sorted)
        qsort(entries, indices->count, sizeof *entries, compare_entries);
    return entries;
}

static bool decode_target(fw_fbx_tree *tree, fw_arena *arena, size_t vertex_count, const fw_fbx_record *record,
                          fw_fbx_target *target) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = tree->ctx;
    fw_fbx_array indices, given, given_normals;
    if (!fw_fbx_read_array(tree, &scratch, record, "Indexes", 1, &indices) ||
        !fw_fbx_read_array(tree, &scratch, record, "Vertices", 3, &given) ||
        !fw_fbx_read_array(tree, &scratch, record, "Normals", 3, &given_normals))
        return false;
    if (given.count != indices.count)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "it has %zu Indexes and %zu Vertices", indices.count, given.count);
    bool has_normals = false;
    for (size_t i = 0; !has_normals && given_normals.count == given.count && i < given.count; i++)
        has_normals = !fw_is_zero(given_normals.vectors[i]);

    const entry *entries = sort_indices(ctx, &scratch, &indices, vertex_count);
    uint32_t *vertices = entries ? FW_NEW_UNSET(ctx, arena, uint32_t, given.count) : NULL;
    fw_vec3 *deltas = vertices ? FW_NEW(ctx, arena, fw_vec3, (has_normals ? 2 : 1) * given.count) : NULL;
    if (!deltas)
        return false;

    /* The deltas of a vertex that is listed twice add up. */
    fw_vec3 *normals = has_normals ? deltas + given.count : NULL;
    size_t count = 0;
    for (const entry *next = entries; next < entries + given.count; next++) {
        if (count == 0 || vertices[count - 1] != next->vertex)
            vertices[count++] = next->vertex;
        deltas[count - 1] = fw_add(deltas[count - 1], given.vectors[next->index]);
        if (normals && fw_is_in_range(given_normals.vectors[next->index]))
            normals[count - 1] = given_normals.vectors[next->index];
    }
    *target = (fw_fbx_target){{NULL, count, vertices, deltas}, normals};
    return true;
}

bool fw_fbx_read_target(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_instance *instance,
                        const fw_fbx_object *object, fw_fbx_target *target) {
    *target = (fw_fbx_target){0};
    return !object || decode_target(tree, arena, instance->vertex_count, object->record, target) ||
           fw_fbx_fail_in(tree, object);
}

void fw_fbx_put_target(fw_fbx_tree *tree, fw_fbx_record *record, const fw_fbx_target *target) {
    FW_SCOPED_ARENA(scratch);
    /* Importers drop a shape without indices, so Maya gives it one that moves nothing. */
    const fw_shape *shape = &target->deltas;
    size_t count = fw_max_size(shape->count, 1);
    double *indices = tree->has_failed ? NULL : FW_NEW(tree->ctx, &scratch, double, 7 * count);
    tree->has_failed = !indices;
    if (!indices)
        return;

    /* Importers keep floats, and doubles that are floats deflate to half their size. */
    double *deltas = indices + count, *normals = deltas + 3 * count;
    for (size_t i = 0; i < shape->count; i++) {
        indices[i] = shape->vertices[i];
        for (size_t k = 0; k < 3; k++) {
            double delta = shape->deltas[i].axis[k];
            deltas[3 * i + k] = fabs(delta) <= FW_MAX_COORDINATE ? (double)(float)delta : delta;
            normals[3 * i + k] = target->normals ? target->normals[i].axis[k] : 0;
        }
    }
    fw_fbx_put_array(tree, record, "Indexes", 'i', indices, count);
    fw_fbx_put_array(tree, record, "Vertices", 'd', deltas, 3 * count);
    fw_fbx_put_array(tree, record, "Normals", 'd', normals, 3 * count);
}

/* Appends a channel's deltas, in the world, to a shape that has room for them. */
static bool add_channel(fw_fbx_tree *tree, const fw_fbx_instance *instance, const fw_fbx_channel *channel,
                        fw_shape *shape) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_target target;
    if (!fw_fbx_read_target(tree, &scratch, instance, channel->target, &target))
        return false;
    for (size_t i = 0; i < target.deltas.count; i++) {
        uint32_t vertex = target.deltas.vertices[i];
        fw_vec3 delta = fw_mat3_apply(&fw_fbx_to_world(instance, vertex)->linear, target.deltas.deltas[i]);
        if (!fw_is_in_range(delta))
            return fw_fail(tree->ctx, FW_ERROR_INVALID_FILE,
                           "the FBX's shape \"%.80s\" has a delta that is no number, or beyond 1e30", channel->name);
        ((uint32_t *)shape->vertices)[shape->count] = (uint32_t)instance->first_vertex + vertex;
        ((fw_vec3 *)shape->deltas)[shape->count] = delta;
        shape->count += !fw_is_zero(delta);
    }
    return true;
}

bool fw_fbx_read_shapes(const fw_fbx_scene *scene, fw_arena *arena, fw_mesh *mesh) {
    fw_fbx_tree *tree = scene->document.tree;
    mesh->shape_count = scene->shape_count;
    mesh->shapes = FW_NEW(tree->ctx, arena, fw_shape, scene->shape_count);
    if (!mesh->shapes)
        return false;

    /* Make room for all that the channels claim to have. */
    FW_FBX_EACH_INSTANCE (instance, scene) {
        for (const fw_fbx_channel *channel = instance->channels; channel < instance->channels + instance->channel_count;
             channel++) {
            size_t count = channel->target ? fw_fbx_array_size(fw_fbx_child(channel->target->record, "Indexes")) : 0;
            mesh->shapes[channel->shape].name = channel->name;
            mesh->shapes[channel->shape].count += fw_min_size(count, instance->vertex_count);
        }
    }
    for (fw_shape *shape = mesh->shapes; shape < mesh->shapes + mesh->shape_count; shape++) {
        *shape = (fw_shape){fw_arena_copy(tree->ctx, arena, fw_bytes_of(shape->name ? shape->name : "")), 0,
                            FW_NEW_UNSET(tree->ctx, arena, uint32_t, shape->count),
                            FW_NEW_UNSET(tree->ctx, arena, fw_vec3, shape->count)};
        if (!shape->name || !shape->vertices || !shape->deltas)
            return false;
    }

    FW_FBX_EACH_INSTANCE (instance, scene)
        for (size_t c = 0; c < instance->channel_count; c++)
            if (!add_channel(tree, instance, &instance->channels[c], &mesh->shapes[instance->channels[c].shape]))
                return false;
    return true;
}
