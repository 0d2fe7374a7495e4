#include "formats/gltf/move_joints.h"

#include "mesh/rounding.h"

void fw_gltf_turn_rotation(const double turn[4], double rotation[4]) {
    fw_vec3 a = fw_vec(turn[0], turn[1], turn[2]), b = fw_vec(rotation[0], rotation[1], rotation[2]);
    fw_vec3 axis = fw_add_scaled(fw_add_scaled(fw_cross(a, b), b, turn[3]), a, rotation[3]);
    rotation[3] = turn[3] * rotation[3] - fw_dot(a, b);
    memcpy(rotation, axis.axis, sizeof axis);
}

bool fw_gltf_local_turn(const fw_gltf_job *job, const fw_moved_joints *joints, uint32_t node, double turn[4]) {
    const fw_gltf_tree *tree = &job->source->tree;
    fw_mat3 identity = fw_mat3_identity(), parent = fw_gltf_parent_world(tree, node).linear, inverse;
    if (!tree->nodes[node].is_joint || job->output->mesh->joints[tree->nodes[node].joint].parent != FW_NONE ||
        fw_mat3_equal(&joints->turn, &identity) || !fw_mat3_invert(&parent, &inverse))
        return false;

    /* Under a parent that scales unevenly this is no rotation, so take the nearest. */
    fw_mat3 local = fw_mat3_multiply(&joints->turn, &parent);
    local = fw_mat3_multiply(&inverse, &local);
    local = fw_nearest_rotation(&local);
    fw_gltf_quaternion_of(&local, turn);
    return true;
}

static void write_transform(fw_gltf_job *job, uint32_t node, const double *turn) {
    cJSON *json = job->nodes[node];
    const fw_affine *local = &job->scene->tree.nodes[node].local;
    if (cJSON_IsArray(fw_gltf_get(json, "matrix"))) {
        double columns[16];
        fw_affine_to_columns(local, columns);
        fw_gltf_put(job->editor, json, "matrix", cJSON_CreateDoubleArray(columns, 16));
        return;
    }

    if (!fw_equal(local->shift, job->source->tree.nodes[node].local.shift))
        fw_gltf_put(job->editor, json, "translation", cJSON_CreateDoubleArray(local->shift.axis, 3));
    if (!turn)
        return;
    double rotation[4] = {0, 0, 0, 1};
    fw_json given = {.node = fw_gltf_get(json, "rotation")};
    FW_JSON_EACH (part, &given)
        rotation[part.index] = part.node->valuedouble;
    fw_gltf_turn_rotation(turn, rotation);
    for (size_t k = 0; k < 4; k++)
        rotation[k] = fw_clamp(rotation[k], -1, 1);
    fw_gltf_put(job->editor, json, "rotation", cJSON_CreateDoubleArray(rotation, 4));
}

/* Puts a joint in its place, once its parent is. Any other node goes along with its parent. */
static void move_node(fw_gltf_job *job, const fw_moved_joints *joints, uint32_t index) {
    fw_gltf_node *node = &job->scene->tree.nodes[index];
    const fw_gltf_node *old = &job->source->tree.nodes[index];
    fw_affine parent = fw_gltf_parent_world(&job->scene->tree, index);
    double turn[4];
    bool turns = fw_gltf_local_turn(job, joints, index, turn);
    if (turns) {
        fw_mat3 rotation = fw_gltf_transform((fw_vec3){0}, turn, fw_vec(1, 1, 1)).linear;
        node->local.linear = fw_mat3_multiply(&rotation, &node->local.linear);
    }
    node->world = node->parent == FW_NONE ? node->local : fw_affine_compose(&parent, &node->local);
    if (!node->is_joint)
        return;

    /* One that its parent has brought there already keeps its numbers. */
    fw_vec3 wanted = joints->positions[node->joint], gap = fw_sub(wanted, node->world.shift);
    fw_mat3 inverse;
    if (fw_mat3_invert(&parent.linear, &inverse)) {
        if (fw_length(gap) > fw_float_rounding(wanted) / 64)
            node->local.shift = fw_add(node->local.shift, fw_mat3_apply(&inverse, gap));
        node->world.shift = wanted;
    }
    if (!fw_affine_equal(&node->local, &old->local))
        write_transform(job, index, turns ? turn : NULL);
}

/* Works out anew where the accessors put the vertices, wherever a node or skin has taken them along. */
static bool place_instances(fw_gltf_job *job, const bool *skin_has_moved) {
    fw_gltf_scene *scene = job->scene;
    const fw_mesh *mesh = job->output->mesh;
    fw_vec3 *resting = FW_NEW_UNSET(job->editor->ctx, &job->editor->arena, fw_vec3, mesh->vertex_count);
    if (!resting)
        return false;
    job->resting = memcpy(resting, mesh->positions, mesh->vertex_count * sizeof *resting);

    for (fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        uint32_t node = instance->node;
        bool node_has_moved =
            node != FW_NONE && !fw_affine_equal(&scene->tree.nodes[node].world, &job->source->tree.nodes[node].world);
        bool has_moved = false;
        for (size_t b = 0; b < instance->block_count; b++)
            has_moved |= instance->blocks[b].is_skinned ? skin_has_moved[instance->skin] : node_has_moved;
        if (!has_moved)
            continue;
        if (!fw_gltf_place_again(&job->decoder, &job->editor->arena, scene, instance, resting))
            return false;

        /* A mesh that was taken to just the right place keeps its accessors. */
        for (size_t v = instance->first_vertex; v < instance->first_vertex + instance->vertex_count; v++)
            if (fw_distance(resting[v], job->output->positions[v]) <= fw_float_rounding(resting[v]) / 8)
                resting[v] = job->output->positions[v];
    }
    return true;
}

bool fw_gltf_move_joints(fw_gltf_job *job) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = job->editor->ctx;
    fw_gltf_tree *tree = &job->scene->tree;
    const fw_moved_joints *joints = fw_follow_joints(ctx, &scratch, job->output->mesh, job->output->positions);
    bool *skin_has_moved = FW_NEW(ctx, &scratch, bool, job->scene->document->skins.count);
    fw_gltf_node *nodes = FW_NEW_UNSET(ctx, &job->editor->arena, fw_gltf_node, tree->count);
    if (!joints || !skin_has_moved || !nodes)
        return false;

    tree->nodes = memcpy(nodes, tree->nodes, tree->count * sizeof *nodes);
    for (size_t i = 0; i < tree->count; i++)
        move_node(job, joints, tree->order[i]);
    return !job->editor->has_failed && fw_gltf_move_skins(job, joints, skin_has_moved) &&
           fw_gltf_move_channels(job, joints) && fw_gltf_move_vrm_offsets(job, joints) &&
           place_instances(job, skin_has_moved);
}
