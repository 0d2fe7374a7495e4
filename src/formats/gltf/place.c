#include <stdio.h>

#include "formats/gltf/scene.h"

typedef struct affine {
    fw_mat3 linear;
    fw_vec3 shift;
} affine;

typedef struct skin_pose {
    size_t count;
    affine *matrices; /* from the mesh's space to the world, for each joint */
    uint32_t *nodes;
} skin_pose;

static affine identity(void) {
    return (affine){.linear = fw_mat3_identity()};
}

static fw_vec3 apply(const affine *m, fw_vec3 p) {
    return fw_add(fw_mat3_apply(&m->linear, p), m->shift);
}

static affine compose(const affine *outer, const affine *inner) {
    return (affine){fw_mat3_multiply(&outer->linear, &inner->linear), apply(outer, inner->shift)};
}

static affine from_columns(const double *m) {
    return (affine){{{fw_vec(m[0], m[4], m[8]), fw_vec(m[1], m[5], m[9]), fw_vec(m[2], m[6], m[10])}},
                    fw_vec(m[12], m[13], m[14])};
}

static bool get_numbers(fw_context *ctx, const fw_json *node, const char *key, size_t count, double *numbers) {
    fw_json member = fw_json_member(node, key);
    return !member.node || fw_json_numbers(ctx, &member, count, numbers);
}

static bool read_transform(fw_context *ctx, const fw_json *node, affine *transform) {
    double matrix[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}, q[4] = {0, 0, 0, 1};
    fw_vec3 scale = fw_vec(1, 1, 1), shift = {0};
    if (!get_numbers(ctx, node, "matrix", 16, matrix) || !get_numbers(ctx, node, "rotation", 4, q) ||
        !get_numbers(ctx, node, "scale", 3, scale.axis) || !get_numbers(ctx, node, "translation", 3, shift.axis))
        return false;
    if (!fw_json_member(node, "matrix").node) {
        fw_vec3 axis = fw_vec(q[0], q[1], q[2]);
        double norm = fw_length2(axis) + q[3] * q[3];
        for (size_t k = 0; k < 3; k++) {
            fw_vec3 column = fw_scale(fw_mat3_identity().rows[k], scale.axis[k]);
            fw_vec3 twist = fw_scale(fw_cross(axis, column), norm > 0 ? 2 / norm : 0);
            column = fw_add(fw_add_scaled(column, twist, q[3]), fw_cross(axis, twist));
            memcpy(matrix + 4 * k, column.axis, sizeof column);
        }
        memcpy(matrix + 12, shift.axis, sizeof shift);
    }
    *transform = from_columns(matrix);
    return true;
}

static uint32_t *find_parents(fw_context *ctx, fw_arena *arena, const fw_gltf_list *nodes) {
    uint32_t *parents = fw_arena_unset_indices(ctx, arena, nodes->count);
    for (uint32_t n = 0; parents && n < nodes->count; n++) {
        fw_json children = fw_json_member(&nodes->items[n], "children");
        FW_JSON_EACH (child, &children) {
            if (parents[child.node->valueint] != FW_NONE) {
                fw_set_error(ctx, FW_ERROR_INVALID_FILE, "nodes[%d] has two parents, or is in a cycle",
                             child.node->valueint);
                return NULL;
            }
            parents[child.node->valueint] = n;
        }
    }
    return parents;
}

static affine *world_transforms(fw_context *ctx, fw_arena *arena, const fw_gltf_list *nodes) {
    const uint32_t *parents = find_parents(ctx, arena, nodes);
    affine *world = parents ? FW_NEW(ctx, arena, affine, nodes->count) : NULL;
    uint32_t *chain = world ? FW_NEW(ctx, arena, uint32_t, nodes->count) : NULL;
    bool *is_done = chain ? FW_NEW(ctx, arena, bool, nodes->count) : NULL;
    if (!is_done)
        return NULL;
    for (uint32_t start = 0; start < nodes->count; start++) {
        size_t length = 0;
        for (uint32_t n = start; n != FW_NONE && !is_done[n]; n = parents[n]) {
            if (length == nodes->count) {
                fw_set_error(ctx, FW_ERROR_INVALID_FILE, "nodes[%u] is its own ancestor: the nodes form a cycle", n);
                return NULL;
            }
            chain[length++] = n;
        }
        while (length > 0) {
            uint32_t n = chain[--length];
            if (!read_transform(ctx, &nodes->items[n], &world[n]))
                return NULL;
            if (parents[n] != FW_NONE)
                world[n] = compose(&world[parents[n]], &world[n]);
            is_done[n] = true;
        }
    }
    return world;
}

static bool pose_skin(fw_gltf_decoder *decoder, fw_arena *arena, const fw_json *skin, const affine *world,
                      skin_pose *pose) {
    fw_json joints = fw_json_member(skin, "joints");
    uint32_t accessor = fw_gltf_index(skin->node, "inverseBindMatrices");
    pose->count = fw_json_length(&joints);
    pose->matrices = FW_NEW(decoder->ctx, arena, affine, pose->count);
    pose->nodes = FW_NEW(decoder->ctx, arena, uint32_t, pose->count);
    if (!pose->matrices || !pose->nodes)
        return false;
    const double *binds = NULL;
    if (accessor != FW_NONE) {
        size_t count = 0;
        if (fw_gltf_count(decoder, accessor, &count))
            binds = fw_gltf_decode(decoder, arena, accessor, fw_max_size(count, pose->count), 16);
        if (!binds)
            return false;
    }
    FW_JSON_EACH (joint, &joints) {
        affine bind = binds ? from_columns(binds + 16 * joint.index) : identity();
        pose->nodes[joint.index] = (uint32_t)joint.node->valueint;
        pose->matrices[joint.index] = compose(&world[joint.node->valueint], &bind);
    }
    return true;
}

typedef struct pull {
    affine sum;
    double weight, strongest;
} pull;

static bool add_pulls(fw_gltf_decoder *decoder, const skin_pose *pose, const uint32_t accessors[2], size_t count,
                      pull *pulls, uint32_t *strongest) {
    FW_SCOPED_ARENA(scratch);
    const double *joints = fw_gltf_decode(decoder, &scratch, accessors[0], count, 4);
    const double *weights = joints ? fw_gltf_decode(decoder, &scratch, accessors[1], count, 4) : NULL;
    for (size_t i = 0; weights && i < 4 * count; i++) {
        if (weights[i] <= 0)
            continue;
        if (joints[i] < 0 || joints[i] >= (double)pose->count)
            return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "accessors[%u] cites joint %.0f, but the skin has %zu",
                           accessors[0], joints[i], pose->count);
        const affine *matrix = &pose->matrices[(size_t)joints[i]];
        pull *on = &pulls[i / 4];
        for (size_t k = 0; k < 3; k++)
            on->sum.linear.rows[k] = fw_add_scaled(on->sum.linear.rows[k], matrix->linear.rows[k], weights[i]);
        on->sum.shift = fw_add_scaled(on->sum.shift, matrix->shift, weights[i]);
        on->weight += weights[i];
        if (weights[i] > on->strongest) {
            on->strongest = weights[i];
            strongest[i / 4] = pose->nodes[(size_t)joints[i]];
        }
    }
    return weights != NULL;
}

static bool skin_block(fw_gltf_decoder *decoder, fw_arena *arena, const skin_pose *pose, fw_gltf_block *block,
                       fw_vec3 *points) {
    FW_SCOPED_ARENA(scratch);
    pull *pulls = FW_NEW(decoder->ctx, &scratch, pull, block->count);
    fw_mat3 *to_world = FW_NEW_UNSET(decoder->ctx, arena, fw_mat3, block->count);
    uint32_t *joints = fw_arena_unset_indices(decoder->ctx, arena, block->count);
    if (!pulls || !to_world || !joints)
        return false;
    for (unsigned set = 0;; set++) {
        uint32_t accessors[2];
        for (size_t k = 0; k < 2; k++) {
            char name[24];
            snprintf(name, sizeof name, "%s_%u", k ? "WEIGHTS" : "JOINTS", set);
            accessors[k] = fw_gltf_attribute(block->primitive, name);
        }
        if (accessors[0] == FW_NONE || accessors[1] == FW_NONE)
            break;
        if (!add_pulls(decoder, pose, accessors, block->count, pulls, joints))
            return false;
    }
    for (size_t v = 0; v < block->count; v++) {
        pull on = pulls[v].weight > 0 ? pulls[v] : (pull){identity(), 1, 0};
        points[v] = fw_scale(apply(&on.sum, points[v]), 1 / on.weight);
        for (size_t k = 0; k < 3; k++)
            to_world[v].rows[k] = fw_scale(on.sum.linear.rows[k], 1 / on.weight);
    }
    block->is_skinned = true;
    block->to_world = to_world;
    block->joints = joints;
    return true;
}

static bool place_block(fw_gltf_decoder *decoder, fw_arena *arena, const affine *transform, const skin_pose *pose,
                        fw_gltf_block *block, fw_vec3 *positions) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *points = fw_gltf_decode_vectors(decoder, &scratch, block->accessor, block->count);
    if (!points)
        return false;
    if (pose && fw_gltf_attribute(block->primitive, "JOINTS_0") != FW_NONE) {
        if (!skin_block(decoder, arena, pose, block, points))
            return false;
    } else {
        fw_mat3 *to_world = FW_NEW(decoder->ctx, arena, fw_mat3, 1);
        if (!to_world)
            return false;
        *to_world = transform->linear;
        block->to_world = to_world;
        for (size_t v = 0; v < block->count; v++)
            points[v] = apply(transform, points[v]);
    }
    for (size_t v = 0; v < block->count; v++) {
        if (!fw_is_in_range(points[v]))
            return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "its node puts vertex %zu of accessors[%u] beyond 1e30",
                           v, block->accessor);
        positions[block->first + v] = points[v];
    }
    return true;
}

bool fw_gltf_place(fw_gltf_decoder *decoder, fw_arena *arena, fw_gltf_scene *scene, fw_vec3 *positions) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_document *document = scene->document;
    const affine *world = world_transforms(decoder->ctx, &scratch, &document->nodes);
    skin_pose *poses = world ? FW_NEW(decoder->ctx, &scratch, skin_pose, document->skins.count) : NULL;
    if (!poses)
        return false;
    for (size_t s = 0; s < document->skins.count; s++)
        if (!pose_skin(decoder, &scratch, &document->skins.items[s], world, &poses[s]))
            return false;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_instance *instance = &scene->instances[i];
        bool has_node = instance->node != FW_NONE;
        affine transform = has_node ? world[instance->node] : identity();
        uint32_t skin = has_node ? fw_gltf_index(document->nodes.items[instance->node].node, "skin") : FW_NONE;
        for (size_t b = 0; b < instance->block_count; b++)
            if (!place_block(decoder, arena, &transform, skin == FW_NONE ? NULL : &poses[skin], &instance->blocks[b],
                             positions))
                return false;
    }
    return true;
}
