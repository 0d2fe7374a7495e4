#include <stdio.h>

#include "base/buffer.h"
#include "formats/gltf/scene.h"

/* JOINTS_n and WEIGHTS_n, four of each a vertex. */
typedef struct influence_set {
    uint32_t accessor; /* of the joints */
    const double *joints, *weights;
} influence_set;

/* Where the results go. A file that is placed again wants only the positions. */
typedef struct placing {
    fw_gltf_decoder *decoder;
    fw_arena *arena;
    const fw_gltf_scene *scene;
    fw_vec3 *positions;
    uint32_t *influence_ends; /* for each vertex; may be NULL */
    fw_buffer *influences;
} placing;

static bool read_skin(fw_gltf_decoder *decoder, fw_arena *arena, const fw_json *json, const fw_gltf_tree *tree,
                      fw_gltf_skin *skin) {
    FW_SCOPED_ARENA(scratch);
    fw_json joints = fw_json_member(json, "joints");
    uint32_t accessor = fw_gltf_index(json->node, "inverseBindMatrices");
    skin->count = fw_json_length(&joints);
    skin->nodes = FW_NEW(decoder->ctx, arena, uint32_t, skin->count);
    skin->binds = FW_NEW(decoder->ctx, arena, fw_affine, skin->count);
    skin->matrices = FW_NEW(decoder->ctx, arena, fw_affine, skin->count);
    if (!skin->nodes || !skin->binds || !skin->matrices)
        return false;

    const double *binds = NULL;
    if (accessor != FW_NONE) {
        size_t count = 0;
        if (fw_gltf_count(decoder, accessor, &count))
            binds = fw_gltf_decode(decoder, &scratch, accessor, fw_max_size(count, skin->count), 16);
        if (!binds)
            return false;
    }
    FW_JSON_EACH (joint, &joints) {
        size_t j = joint.index;
        skin->nodes[j] = (uint32_t)joint.node->valueint;
        skin->binds[j] = binds ? fw_affine_from_columns(binds + 16 * j) : fw_affine_identity();
        skin->matrices[j] = fw_affine_compose(&tree->nodes[skin->nodes[j]].world, &skin->binds[j]);
    }
    return true;
}

static const influence_set *decode_sets(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_block *block,
                                        size_t *count) {
    size_t most = (size_t)cJSON_GetArraySize(fw_gltf_get(block->primitive, "attributes"));
    influence_set *sets = FW_NEW(decoder->ctx, arena, influence_set, most);
    for (*count = 0; sets && *count < most; ++*count) {
        uint32_t accessors[2];
        for (size_t k = 0; k < 2; k++) {
            char name[32];
            snprintf(name, sizeof name, "%s_%zu", k ? "WEIGHTS" : "JOINTS", *count);
            accessors[k] = fw_gltf_attribute(block->primitive, name);
        }
        if (accessors[0] == FW_NONE || accessors[1] == FW_NONE)
            break;
        const double *joints = fw_gltf_decode(decoder, arena, accessors[0], block->count, 4);
        const double *weights = joints ? fw_gltf_decode(decoder, arena, accessors[1], block->count, 4) : NULL;
        if (!weights)
            return NULL;
        sets[*count] = (influence_set){accessors[0], joints, weights};
    }
    return sets;
}

static void add_influence(const placing *self, uint32_t node, double weight) {
    uint32_t joint = self->influence_ends && node != FW_NONE ? self->scene->tree.nodes[node].joint : FW_NONE;
    if (joint != FW_NONE)
        fw_buffer_append(self->influences, &(fw_influence){joint, (float)weight}, sizeof(fw_influence));
}

static void end_influences(const placing *self, size_t vertex) {
    if (self->influence_ends)
        self->influence_ends[vertex] = (uint32_t)(self->influences->size / sizeof(fw_influence));
}

/* The weighted mean of the matrices of a vertex's joints. */
static bool blend_joints(const placing *self, const fw_gltf_skin *skin, const influence_set *sets, size_t set_count,
                         size_t v, fw_affine *blend) {
    double total = 0;
    for (size_t i = 0; i < 4 * set_count; i++)
        total += fw_max(sets[i / 4].weights[4 * v + i % 4], 0);
    *blend = total > 0 ? (fw_affine){0} : fw_affine_identity();

    for (size_t i = 0; i < 4 * set_count; i++) {
        double joint = sets[i / 4].joints[4 * v + i % 4], weight = sets[i / 4].weights[4 * v + i % 4];
        if (weight <= 0)
            continue;
        if (joint < 0 || joint >= (double)skin->count)
            return fw_fail(self->decoder->ctx, FW_ERROR_INVALID_FILE,
                           "accessors[%u] cites joint %.0f, but the skin has %zu", sets[i / 4].accessor, joint,
                           skin->count);
        const fw_affine *matrix = &skin->matrices[(size_t)joint];
        for (size_t k = 0; k < 3; k++)
            blend->linear.rows[k] = fw_add_scaled(blend->linear.rows[k], matrix->linear.rows[k], weight / total);
        blend->shift = fw_add_scaled(blend->shift, matrix->shift, weight / total);
        add_influence(self, skin->nodes[(size_t)joint], weight / total);
    }
    return true;
}

static bool place_block(const placing *self, const fw_gltf_instance *instance, fw_gltf_block *block) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_decoder *decoder = self->decoder;
    block->is_skinned = instance->skin != FW_NONE && fw_gltf_attribute(block->primitive, "JOINTS_0") != FW_NONE;
    size_t set_count = 0;
    const fw_vec3 *points = fw_gltf_decode_vectors(decoder, &scratch, block->accessor, block->count);
    const influence_set *sets = points && block->is_skinned ? decode_sets(decoder, &scratch, block, &set_count) : NULL;
    if (!points || (block->is_skinned && !sets))
        return false;
    fw_mat3 *to_world = FW_NEW_UNSET(decoder->ctx, self->arena, fw_mat3, block->is_skinned ? block->count + 1 : 1);
    if (!to_world)
        return false;

    /* Without a skin, one transform serves all vertices. */
    fw_affine transform =
        instance->node == FW_NONE ? fw_affine_identity() : self->scene->tree.nodes[instance->node].world;
    if (instance->copy)
        transform = fw_affine_compose(&transform, &instance->copy->transform);
    *to_world = transform.linear;
    block->to_world = to_world;

    for (size_t v = 0; v < block->count; v++) {
        if (!block->is_skinned)
            add_influence(self, instance->node, 1);
        else if (blend_joints(self, &self->scene->skins[instance->skin], sets, set_count, v, &transform))
            to_world[v] = transform.linear;
        else
            return false;
        end_influences(self, block->first + v);
        self->positions[block->first + v] = fw_affine_apply(&transform, points[v]);
        if (!fw_is_in_range(self->positions[block->first + v]))
            return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "its node puts vertex %zu of accessors[%u] beyond 1e30",
                           v, block->accessor);
    }
    return true;
}

/* The distance between the values that a quantized accessor can hold; 0 for floats. */
static double step_of(const cJSON *accessor) {
    uint32_t type = fw_gltf_index(accessor, "componentType");
    if (type == FW_GLTF_FLOAT)
        return 0;
    if (!cJSON_IsTrue(fw_gltf_get(accessor, "normalized")))
        return 1;
    return 1.0 / (type == FW_GLTF_BYTE            ? INT8_MAX
                  : type == FW_GLTF_UNSIGNED_BYTE ? UINT8_MAX
                  : type == FW_GLTF_SHORT         ? INT16_MAX
                                                  : UINT16_MAX);
}

static bool note_grid_steps(const placing *self, const fw_gltf_block *block, fw_mesh *mesh) {
    double step = step_of(self->scene->document->accessors.items[block->accessor].node);
    if (step == 0)
        return true;
    if (!mesh->grid_steps)
        mesh->grid_steps = FW_NEW(self->decoder->ctx, self->arena, float, mesh->vertex_count);
    for (size_t v = 0; mesh->grid_steps && v < block->count; v++) {
        const fw_vec3 *rows = fw_gltf_to_world(block, v)->rows;
        double scale = sqrt(fw_max(fw_length2(rows[0]), fw_max(fw_length2(rows[1]), fw_length2(rows[2]))));
        mesh->grid_steps[block->first + v] = (float)fw_min(step * scale, FW_MAX_COORDINATE);
    }
    return mesh->grid_steps != NULL;
}

bool fw_gltf_place(fw_gltf_decoder *decoder, fw_arena *arena, fw_gltf_scene *scene, fw_mesh *mesh) {
    fw_context *ctx = decoder->ctx;
    const fw_gltf_document *document = scene->document;
    scene->skins = FW_NEW(ctx, arena, fw_gltf_skin, document->skins.count);
    if (!scene->skins || !fw_gltf_read_joints(ctx, arena, document, &scene->tree, mesh))
        return false;
    for (size_t s = 0; s < document->skins.count; s++)
        if (!read_skin(decoder, arena, &document->skins.items[s], &scene->tree, &scene->skins[s]))
            return false;

    /* Blocks come in the order of their vertices, so each vertex's influences follow those of the last. */
    FW_SCOPED_BUFFER(influences, ctx);
    placing self = {decoder, arena, scene, mesh->positions, NULL, &influences};
    if (mesh->joint_count > 0) {
        mesh->influence_starts = FW_NEW(ctx, arena, uint32_t, mesh->vertex_count + 1);
        if (!mesh->influence_starts)
            return false;
        self.influence_ends = mesh->influence_starts + 1;
    }
    for (const fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++)
        for (fw_gltf_block *block = instance->blocks; block < instance->blocks + instance->block_count; block++)
            if (!place_block(&self, instance, block) || !note_grid_steps(&self, block, mesh))
                return false;
    if (mesh->joint_count == 0)
        return true;
    mesh->influences = fw_buffer_keep(ctx, &influences, arena);
    return mesh->influences != NULL;
}

bool fw_gltf_place_again(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_scene *scene,
                         fw_gltf_instance *instance, fw_vec3 *positions) {
    fw_gltf_block *blocks = FW_NEW(decoder->ctx, arena, fw_gltf_block, instance->block_count);
    fw_gltf_primitive *primitives = FW_NEW(decoder->ctx, arena, fw_gltf_primitive, instance->primitive_count);
    if (!blocks || !primitives)
        return false;
    memcpy(blocks, instance->blocks, instance->block_count * sizeof *blocks);
    for (size_t p = 0; p < instance->primitive_count; p++) {
        primitives[p] = instance->primitives[p];
        if (primitives[p].block)
            primitives[p].block = blocks + (primitives[p].block - instance->blocks);
    }
    instance->blocks = blocks;
    instance->primitives = primitives;

    placing self = {.decoder = decoder, .arena = arena, .scene = scene};
    self.positions = positions;
    for (size_t b = 0; b < instance->block_count; b++)
        if (!place_block(&self, instance, &blocks[b]))
            return false;
    return true;
}
