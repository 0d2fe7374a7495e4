#include "formats/gltf/write_skin.h"

#include "formats/gltf/nodes.h"
#include "mesh/rest_pose.h"

/* A vertex keeps this many joints at most. Most engines read the first four, so the heaviest come first. */
#define MAX_INFLUENCES 16

static const char *const JOINTS[] = {"JOINTS_0", "JOINTS_1", "JOINTS_2", "JOINTS_3"};
static const char *const WEIGHTS[] = {"WEIGHTS_0", "WEIGHTS_1", "WEIGHTS_2", "WEIGHTS_3"};

/* A skin must have one root, and every vertex a joint. If the mesh lacks either, one more joint comes after its own. */
static bool needs_root(const fw_mesh *mesh) {
    bool is_needed = false;
    for (size_t j = 1; j < mesh->joint_count; j++)
        is_needed |= mesh->joints[j].parent == FW_NONE;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        is_needed |= mesh->influence_starts[v] == mesh->influence_starts[v + 1];
    return is_needed;
}

static cJSON *add_joint(fw_gltf_editor *editor, const char *name, const fw_affine *local) {
    cJSON *node = fw_gltf_object(editor, fw_gltf_get(editor->root, "nodes"), NULL);
    double rotation[4];
    fw_gltf_quaternion_of(&local->linear, rotation);
    for (size_t k = 0; k < 4; k++)
        rotation[k] = fw_clamp(rotation[k], -1, 1);
    if (name[0])
        fw_gltf_put(editor, node, "name", cJSON_CreateString(name));
    fw_gltf_put(editor, node, "translation", cJSON_CreateDoubleArray(local->shift.axis, 3));
    fw_gltf_put(editor, node, "rotation", cJSON_CreateDoubleArray(rotation, 4));
    return node;
}

bool fw_gltf_add_skeleton(fw_gltf_editor *editor, const fw_mesh_output *output, const fw_mat3 *to_gltf) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = editor->ctx;
    const fw_mesh *mesh = output->mesh;
    size_t own = mesh->joint_count, count = own + needs_root(mesh);
    fw_affine *rests = fw_check_limit(ctx, count, "joints of a glTF skin", UINT16_MAX, NULL)
                           ? fw_rigid_rest_pose(ctx, &scratch, mesh, output->positions)
                           : NULL;
    cJSON **nodes = rests ? FW_NEW(ctx, &scratch, cJSON *, count) : NULL;
    double *binds = nodes ? FW_NEW(ctx, &scratch, double, 16 * count) : NULL;
    if (!binds)
        return false;

    /* Joint j is node 1 + j. */
    cJSON *skin = fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "skins"), NULL);
    for (size_t j = 0; j < count; j++) {
        fw_affine local = fw_affine_identity(), bind = local;
        if (j < own) {
            fw_mat3 axes = fw_mat3_multiply(to_gltf, &rests[j].linear);
            rests[j] = (fw_affine){fw_nearest_rotation(&axes), fw_mat3_apply(to_gltf, rests[j].shift)};
            local = fw_rest_in_parent(mesh, rests, j);
            fw_affine_invert(&rests[j], &bind);
        }
        nodes[j] = add_joint(editor, j < own ? mesh->joints[j].name : "root", &local);
        fw_affine_to_columns(&bind, binds + 16 * j);
        fw_gltf_put_number(editor, fw_gltf_array(editor, skin, "joints"), NULL, (double)(1 + j));
    }
    cJSON *roots = fw_gltf_get(cJSON_GetArrayItem(fw_gltf_get(editor->root, "scenes"), 0), "nodes");
    for (size_t j = 0; j < count; j++) {
        size_t parent = j < own ? fw_min_size(mesh->joints[j].parent, own) : count;
        fw_gltf_put_number(editor, parent < count ? fw_gltf_array(editor, nodes[parent], "children") : roots, NULL,
                           (double)(1 + j));
    }

    fw_gltf_put_number(editor, skin, "inverseBindMatrices",
                       fw_gltf_add_floats(editor, binds, count, 16, FW_GLTF_FOR_OTHER, FW_NONE));
    fw_gltf_put_number(editor, cJSON_GetArrayItem(fw_gltf_get(editor->root, "nodes"), 0), "skin", 0);
    return !editor->has_failed;
}

/* Each joint once, the heaviest first, by insertion. Returns how many. */
static size_t heaviest_of(const fw_mesh *mesh, uint32_t vertex, fw_influence kept[static MAX_INFLUENCES + 1]) {
    size_t count = 0;
    for (size_t i = mesh->influence_starts[vertex]; i < mesh->influence_starts[vertex + 1]; i++) {
        fw_influence next = mesh->influences[i];
        size_t at = 0;
        while (at < count && kept[at].joint != next.joint)
            at++;
        next.weight += at < count ? kept[at].weight : 0;
        count = fw_min_size(count + (at == count), MAX_INFLUENCES);
        for (; at > 0 && kept[at - 1].weight < next.weight; at--)
            kept[at] = kept[at - 1];
        kept[at] = next;
    }
    if (count == 0)
        kept[count++] = (fw_influence){(uint32_t)mesh->joint_count, 1};
    return count;
}

bool fw_gltf_add_influences(fw_gltf_editor *editor, const fw_mesh *mesh, const fw_split_vertex *vertices, size_t count,
                            cJSON *attributes) {
    FW_SCOPED_ARENA(scratch);
    uint16_t *joints = FW_NEW_UNSET(editor->ctx, &scratch, uint16_t, 4 * count);
    double *weights = FW_NEW_UNSET(editor->ctx, &scratch, double, 4 * count);
    if (!joints || !weights)
        return false;

    for (size_t set = 0, most = 1; 4 * set < most; set++) {
        for (size_t v = 0; v < count; v++) {
            fw_influence kept[MAX_INFLUENCES + 1] = {0};
            size_t size = heaviest_of(mesh, vertices[v].source, kept);
            double total = 0;
            for (size_t k = 0; k < size; k++)
                total += (double)kept[k].weight;
            for (size_t k = 0; k < 4; k++) {
                joints[4 * v + k] = (uint16_t)kept[4 * set + k].joint;
                weights[4 * v + k] = (double)kept[4 * set + k].weight / total;
            }
            most = fw_max_size(most, size);
        }
        fw_gltf_put_number(editor, attributes, JOINTS[set], fw_gltf_add_joints(editor, joints, count));
        fw_gltf_put_number(editor, attributes, WEIGHTS[set],
                           fw_gltf_add_floats(editor, weights, count, 4, FW_GLTF_FOR_VERTICES, FW_NONE));
    }
    return !editor->has_failed;
}
