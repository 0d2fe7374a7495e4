#include "formats/gltf/nodes.h"

#include <stdlib.h>

#include "base/text.h"
#include "formats/gltf/references.h"

/* Shepperd's method: the column of 4 q qᵀ with the largest diagonal entry is the surest multiple of q. */
void fw_gltf_quaternion_of(const fw_mat3 *rotation, double quaternion[4]) {
    fw_vec3 x = rotation->rows[0], y = rotation->rows[1], z = rotation->rows[2];
    const double products[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, z.y - y.z},
                                   {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, x.z - z.x},
                                   {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, y.x - x.y},
                                   {z.y - y.z, x.z - z.x, y.x - x.y, 1 + x.x + y.y + z.z}};
    size_t best = 0;
    for (size_t k = 1; k < 4; k++)
        best = products[k][k] > products[best][best] ? k : best;
    for (size_t k = 0; k < 4; k++)
        quaternion[k] = products[best][k] / (2 * sqrt(products[best][best]));
}

fw_affine fw_gltf_transform(fw_vec3 translation, const double rotation[4], fw_vec3 scale) {
    fw_affine transform = {.shift = translation};
    fw_vec3 axis = fw_vec(rotation[0], rotation[1], rotation[2]);
    double norm = fw_length2(axis) + rotation[3] * rotation[3];
    for (size_t k = 0; k < 3; k++) {
        fw_vec3 column = fw_scale(fw_mat3_identity().rows[k], scale.axis[k]);
        fw_vec3 twist = fw_scale(fw_cross(axis, column), norm > 0 ? 2 / norm : 0);
        column = fw_add(fw_add_scaled(column, twist, rotation[3]), fw_cross(axis, twist));
        for (size_t row = 0; row < 3; row++)
            transform.linear.rows[row].axis[k] = column.axis[row];
    }
    return transform;
}

uint32_t fw_gltf_channel_item(const cJSON *channel, const char *array, size_t count, const char **property) {
    const cJSON *target = fw_gltf_get(channel, "target");
    *property = cJSON_GetStringValue(fw_gltf_get(target, "path"));
    if (*property && strcmp(*property, "pointer") != 0)
        return strcmp(array, "nodes") == 0 ? fw_gltf_index(target, "node") : FW_NONE;

    /* A pointer reads "/nodes/3/weights". */
    const char *pointer = cJSON_GetStringValue(
        fw_gltf_get(fw_gltf_get(fw_gltf_get(target, "extensions"), "KHR_animation_pointer"), "pointer"));
    size_t length = strlen(array);
    if (!pointer || pointer[0] != '/' || strncmp(pointer + 1, array, length) != 0 || pointer[length + 1] != '/')
        return FW_NONE;
    char *end = NULL;
    size_t item = strtoul(pointer + length + 2, &end, 10);
    *property = end + 1;
    return *end == '/' && item < count ? (uint32_t)item : FW_NONE;
}

static bool get_numbers(fw_context *ctx, const fw_json *node, const char *key, size_t count, double *numbers) {
    fw_json member = fw_json_member(node, key);
    return !member.node || fw_json_numbers(ctx, &member, count, numbers);
}

static bool read_transform(fw_context *ctx, const fw_json *node, fw_affine *transform) {
    double matrix[16] = {0}, rotation[4] = {0, 0, 0, 1};
    fw_vec3 scale = fw_vec(1, 1, 1), shift = {0};
    if (!get_numbers(ctx, node, "matrix", 16, matrix) || !get_numbers(ctx, node, "rotation", 4, rotation) ||
        !get_numbers(ctx, node, "scale", 3, scale.axis) || !get_numbers(ctx, node, "translation", 3, shift.axis))
        return false;
    *transform = fw_json_member(node, "matrix").node ? fw_affine_from_columns(matrix)
                                                     : fw_gltf_transform(shift, rotation, scale);
    return true;
}

static bool find_parents(fw_context *ctx, const fw_gltf_list *list, fw_gltf_node *nodes) {
    for (size_t n = 0; n < list->count; n++)
        nodes[n].parent = nodes[n].joint = FW_NONE;
    for (uint32_t n = 0; n < list->count; n++) {
        fw_json children = fw_json_member(&list->items[n], "children");
        FW_JSON_EACH (child, &children) {
            if (nodes[child.node->valueint].parent != FW_NONE)
                return fw_fail(ctx, FW_ERROR_INVALID_FILE, "nodes[%d] has two parents, or is in a cycle",
                               child.node->valueint);
            nodes[child.node->valueint].parent = n;
        }
    }
    return true;
}

static bool sort_nodes(fw_context *ctx, fw_gltf_tree *tree) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *chain = FW_NEW(ctx, &scratch, uint32_t, tree->count);
    bool *is_done = FW_NEW(ctx, &scratch, bool, tree->count);
    if (!chain || !is_done)
        return false;
    uint32_t *next = tree->order;
    for (uint32_t start = 0; start < tree->count; start++) {
        size_t length = 0;
        for (uint32_t n = start; n != FW_NONE && !is_done[n]; n = tree->nodes[n].parent) {
            if (length == tree->count)
                return fw_fail(ctx, FW_ERROR_INVALID_FILE, "nodes[%u] is its own ancestor: the nodes form a cycle", n);
            chain[length++] = n;
        }
        while (length > 0) {
            *next = chain[--length];
            is_done[*next++] = true;
        }
    }
    return true;
}

/* A node in no scene, such as a level of detail, belongs with the file's own. If that shows no mesh, all scenes do. */
static bool mark_other_scenes(fw_context *ctx, const fw_gltf_document *document, fw_gltf_tree *tree) {
    enum {
        IN_OWN = 1,
        IN_OTHER = 2
    };
    FW_SCOPED_ARENA(scratch);
    unsigned *shown = FW_NEW(ctx, &scratch, unsigned, tree->count);
    if (!shown)
        return false;

    /* Mark the roots. */
    uint32_t own = fw_gltf_index(document->root.node, "scene");
    fw_json scenes = fw_json_member(&document->root, "scenes");
    FW_JSON_EACH (scene, &scenes) {
        fw_json roots = fw_json_member(&scene, "nodes");
        FW_JSON_EACH (root, &roots)
            shown[root.node->valueint] |= scene.index == (own == FW_NONE ? 0 : own) ? IN_OWN : IN_OTHER;
    }

    /* Hand the marks down. */
    bool shows_mesh = false;
    for (const uint32_t *n = tree->order; n < tree->order + tree->count; n++) {
        if (tree->nodes[*n].parent != FW_NONE)
            shown[*n] |= shown[tree->nodes[*n].parent];
        shows_mesh |= (shown[*n] & IN_OWN) && fw_gltf_index(document->nodes.items[*n].node, "mesh") != FW_NONE;
    }
    for (size_t n = 0; n < tree->count; n++)
        tree->nodes[n].is_elsewhere = shows_mesh && shown[n] == IN_OTHER;
    return true;
}

bool fw_gltf_read_tree(fw_context *ctx, fw_arena *arena, const fw_gltf_document *document, fw_gltf_tree *tree) {
    size_t count = document->nodes.count;
    *tree = (fw_gltf_tree){count, FW_NEW(ctx, arena, fw_gltf_node, count), FW_NEW(ctx, arena, uint32_t, count)};
    if (!tree->nodes || !tree->order || !find_parents(ctx, &document->nodes, tree->nodes) || !sort_nodes(ctx, tree))
        return false;
    for (size_t i = 0; i < count; i++) {
        fw_gltf_node *node = &tree->nodes[tree->order[i]];
        if (!read_transform(ctx, &document->nodes.items[tree->order[i]], &node->local))
            return false;
        node->world =
            node->parent == FW_NONE ? node->local : fw_affine_compose(&tree->nodes[node->parent].world, &node->local);
    }
    return mark_other_scenes(ctx, document, tree);
}

static bool mark_joint(const fw_json *value, void *argument) {
    fw_gltf_tree *tree = argument;
    uint32_t node = fw_gltf_cited_node(tree, value->node);
    if (node != FW_NONE)
        tree->nodes[node].is_joint = true;
    return true;
}

/* A mesh that hangs on a joint and turns about a pivot of its own is as good as a joint. */
static bool mark_pivot(const fw_json *channel, void *argument) {
    fw_gltf_tree *tree = argument;
    const char *property = NULL;
    uint32_t node = fw_gltf_channel_item(channel->node, "nodes", tree->count, &property);
    if (node != FW_NONE && tree->nodes[node].joint != FW_NONE && !fw_starts_with(fw_bytes_of(property), "weights"))
        tree->nodes[node].is_joint = true;
    return true;
}

/* Numbers the joints, which all nodes below one are too (end bones, chains, sockets) unless they only show a mesh. */
static uint32_t number_joints(const fw_gltf_document *document, fw_gltf_tree *tree) {
    uint32_t count = 0;
    for (size_t i = 0; i < tree->count; i++) {
        fw_gltf_node *node = &tree->nodes[tree->order[i]];
        const cJSON *json = document->nodes.items[tree->order[i]].node;
        uint32_t above = node->parent == FW_NONE ? FW_NONE : tree->nodes[node->parent].joint;
        node->is_joint |= above != FW_NONE && (!fw_gltf_get(json, "mesh") || fw_gltf_get(json, "children"));
        node->is_joint &= !node->is_elsewhere;
        node->joint = node->is_joint ? count++ : above;
    }
    return count;
}

bool fw_gltf_read_joints(fw_context *ctx, fw_arena *arena, const fw_gltf_document *document, fw_gltf_tree *tree,
                         fw_mesh *mesh) {
    static const char *const CITATIONS[] = {"skins.*.joints.*", "extensions.VRM.humanoid.humanBones.*.node",
                                            "extensions.VRMC_vrm.humanoid.humanBones.*.node"};
    for (size_t i = 0; i < FW_LENGTH(CITATIONS); i++)
        fw_gltf_visit(&document->root, CITATIONS[i], mark_joint, tree);
    number_joints(document, tree);
    fw_gltf_visit(&document->root, "animations.*.channels.*", mark_pivot, tree);
    mesh->joint_count = number_joints(document, tree);

    /* Describe each. */
    mesh->joints = FW_NEW(ctx, arena, fw_joint, mesh->joint_count);
    for (size_t n = 0; mesh->joints && n < tree->count; n++) {
        const fw_gltf_node *node = &tree->nodes[n];
        if (!node->is_joint)
            continue;
        const char *name = cJSON_GetStringValue(fw_gltf_get(document->nodes.items[n].node, "name"));
        mesh->joints[node->joint] = (fw_joint){
            name ? name : "", node->parent == FW_NONE ? FW_NONE : tree->nodes[node->parent].joint, node->world};
    }
    return mesh->joints != NULL;
}
