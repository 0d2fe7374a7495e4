#include "formats/fbx/skin.h"

#include <stdio.h>

#include "base/classes.h"
#include "mesh/rest_pose.h"

static bool read_joints(const fw_fbx_scene *scene, fw_arena *arena, fw_mesh *mesh) {
    const fw_fbx_tree *tree = scene->document.tree;
    mesh->joint_count = scene->models.joint_count;
    mesh->joints = FW_NEW(tree->ctx, arena, fw_joint, mesh->joint_count);
    for (const fw_fbx_model *model = scene->models.items;
         mesh->joints && model < scene->models.items + scene->models.count; model++) {
        if (!model->is_joint)
            continue;
        const fw_vec3 *rows = model->world.linear.rows;
        if (!fw_is_in_range(model->world.shift) || !fw_is_in_range(rows[0]) || !fw_is_in_range(rows[1]) ||
            !fw_is_in_range(rows[2])) {
            fw_set_error(tree->ctx, FW_ERROR_INVALID_FILE, "its transform has a number beyond 1e30");
            return fw_fbx_fail_in(tree, model->object);
        }
        mesh->joints[model->joint] = (fw_joint){fw_fbx_name(tree, arena, model->object),
                                                model->parent ? model->parent->joint : FW_NONE, model->world};
        if (!mesh->joints[model->joint].name)
            return false;
    }
    return mesh->joints != NULL;
}

/* Appends each vertex's influences, which come cluster by cluster, and notes where they end. */
static bool read_influences(const fw_fbx_scene *scene, const fw_fbx_instance *instance, fw_buffer *influences,
                            uint32_t *ends) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = scene->document.tree->ctx;
    FW_SCOPED_BUFFER(vertices, ctx);
    FW_SCOPED_BUFFER(unsorted, ctx);
    FW_FBX_EACH_LINK (link, instance->skin, FW_FBX_CLUSTER) {
        FW_SCOPED_ARENA(arrays);
        fw_fbx_cluster cluster;
        if (!fw_fbx_read_cluster(scene, &arrays, instance, link->child, &cluster))
            return false;
        for (size_t i = 0; i < cluster.count; i++) {
            fw_buffer_append(&vertices, &(uint32_t){cluster.weights[i] > 0 ? (uint32_t)cluster.vertices[i] : FW_NONE},
                             sizeof(uint32_t));
            fw_buffer_append(&unsorted, &(fw_influence){cluster.joint->joint, (float)cluster.weights[i]},
                             sizeof(fw_influence));
        }
    }
    fw_lists of_vertex;
    const fw_influence *given = (const fw_influence *)unsorted.data;
    if (!fw_buffer_check(ctx, &vertices) || !fw_buffer_check(ctx, &unsorted) ||
        !fw_check_limit(ctx, (influences->size + unsorted.size) / sizeof *given, "skin weights", INT32_MAX, NULL) ||
        !fw_lists_by_key(ctx, &scratch, (const uint32_t *)vertices.data, vertices.size / sizeof(uint32_t),
                         instance->vertex_count, &of_vertex))
        return false;

    for (size_t v = 0; v < instance->vertex_count; v++) {
        double total = 0;
        for (size_t k = of_vertex.starts[v]; k < of_vertex.starts[v + 1]; k++)
            total += (double)given[of_vertex.items[k]].weight;
        for (size_t k = of_vertex.starts[v]; k < of_vertex.starts[v + 1]; k++) {
            fw_influence influence = given[of_vertex.items[k]];
            influence.weight = (float)((double)influence.weight / total);
            if (influence.weight > 0)
                fw_buffer_append(influences, &influence, sizeof influence);
        }
        if (total == 0 && instance->model->joint != FW_NONE)
            fw_buffer_append(influences, &(fw_influence){instance->model->joint, 1}, sizeof(fw_influence));
        ends[v] = (uint32_t)(influences->size / sizeof(fw_influence));
    }
    return true;
}

bool fw_fbx_read_skeleton(const fw_fbx_scene *scene, fw_arena *arena, fw_mesh *mesh) {
    fw_context *ctx = scene->document.tree->ctx;
    FW_SCOPED_BUFFER(influences, ctx);
    if (scene->models.joint_count == 0)
        return true;
    mesh->influence_starts = FW_NEW(ctx, arena, uint32_t, mesh->vertex_count + 1);
    if (!mesh->influence_starts || !read_joints(scene, arena, mesh))
        return false;
    FW_FBX_EACH_INSTANCE (instance, scene)
        if (!read_influences(scene, instance, &influences, mesh->influence_starts + instance->first_vertex + 1))
            return false;
    mesh->influences = fw_buffer_keep(ctx, &influences, arena);
    return mesh->influences != NULL;
}

fw_fbx_object fw_fbx_add_model(fw_fbx_document *document, const char *name, const char *subtype, int64_t parent) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object model = fw_fbx_add_object(document, "Model", "Model", name, subtype);
    fw_fbx_add(tree, model.record, "Version", "I", 232);
    fw_fbx_put_integer(tree, model.record, "RotationActive", "bool", 1);
    fw_fbx_put_integer(tree, model.record, "InheritType", "enum", FW_FBX_SCALE_AS_MATRIX);
    fw_fbx_put_integer(tree, model.record, "DefaultAttributeIndex", "int", 0);
    fw_fbx_add(tree, model.record, "Shading", "C", 'T');
    fw_fbx_add(tree, model.record, "Culling", "S", "CullingOff");
    fw_fbx_connect(tree, model.id, parent, NULL);
    return model;
}

static void add_to_pose(fw_fbx_tree *tree, fw_fbx_record *pose, int64_t model, const fw_affine *matrix) {
    fw_fbx_record *count = fw_fbx_ensure(tree, pose, "NbPoseNodes"), *node = fw_fbx_add(tree, pose, "PoseNode", "");
    fw_fbx_set(tree, count, 0, "I", (int)fw_fbx_integer(count, 0) + 1);
    fw_fbx_add(tree, node, "Node", "L", model);
    fw_fbx_put_matrix(tree, node, "Matrix", matrix);
}

bool fw_fbx_add_skeleton(fw_fbx_document *document, const fw_mesh *mesh, const fw_vec3 *positions,
                         fw_fbx_skeleton *skeleton) {
    fw_fbx_tree *tree = document->tree;
    skeleton->ids = fw_fbx_allocate(tree, mesh->joint_count * sizeof(int64_t));
    skeleton->rests = skeleton->ids ? fw_rigid_rest_pose(tree->ctx, tree->arena, mesh, positions) : NULL;
    if (!skeleton->rests)
        return false;
    skeleton->pose = fw_fbx_add_object(document, "Pose", "Pose", "BindPose", "BindPose").record;
    fw_fbx_add(tree, skeleton->pose, "Type", "S", "BindPose");
    fw_fbx_add(tree, skeleton->pose, "Version", "I", 100);

    for (size_t j = 0; j < mesh->joint_count; j++) {
        const fw_joint *joint = &mesh->joints[j];
        char unnamed[32];
        snprintf(unnamed, sizeof unnamed, "joint%zu", j);
        fw_fbx_object limb = fw_fbx_add_model(document, joint->name[0] ? joint->name : unnamed, "LimbNode",
                                              joint->parent == FW_NONE ? 0 : skeleton->ids[joint->parent]);
        fw_affine local = fw_rest_in_parent(mesh, skeleton->rests, j);
        fw_fbx_put_vector(tree, limb.record, "Lcl Translation", "Lcl Translation", "A", local.shift);
        fw_fbx_put_vector(tree, limb.record, "Lcl Rotation", "Lcl Rotation", "A", fw_fbx_angles_of(&local.linear));

        fw_fbx_object attribute = fw_fbx_add_object(document, "NodeAttribute", "NodeAttribute", "", "LimbNode");
        fw_fbx_add(tree, attribute.record, "TypeFlags", "S", "Skeleton");
        fw_fbx_connect(tree, attribute.id, limb.id, NULL);
        add_to_pose(tree, skeleton->pose, limb.id, &skeleton->rests[j]);
        skeleton->ids[j] = limb.id;
    }
    return !tree->has_failed;
}

static void add_cluster(fw_fbx_document *document, const fw_fbx_skeleton *skeleton, size_t joint,
                        const fw_fbx_cluster *cluster, int64_t skin) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object object = fw_fbx_add_object(document, "Deformer", "SubDeformer", "", "Cluster");
    fw_affine inverse = fw_affine_identity();
    fw_affine_invert(&skeleton->rests[joint], &inverse);
    fw_fbx_add(tree, object.record, "Version", "I", 100);
    fw_fbx_add(tree, object.record, "UserData", "SS", "", "");
    fw_fbx_put_array(tree, object.record, "Indexes", 'i', cluster->vertices, cluster->count);
    fw_fbx_put_array(tree, object.record, "Weights", 'd', cluster->weights, cluster->count);
    fw_fbx_put_matrix(tree, object.record, "Transform", &inverse);
    fw_fbx_put_matrix(tree, object.record, "TransformLink", &skeleton->rests[joint]);
    fw_fbx_connect(tree, object.id, skin, NULL);
    fw_fbx_connect(tree, skeleton->ids[joint], object.id, NULL);
}

bool fw_fbx_add_skin(fw_fbx_document *document, const fw_mesh *mesh, const fw_fbx_skeleton *skeleton,
                     size_t first_vertex, size_t vertex_count, int64_t model, int64_t geometry) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = document->tree;
    const uint32_t *starts = mesh->influence_starts + first_vertex;
    const fw_influence *influences = mesh->influences + starts[0];
    size_t count = starts[vertex_count] - starts[0];
    if (count == 0)
        return true;
    uint32_t *joints = FW_NEW(tree->ctx, &scratch, uint32_t, 2 * count);
    double *vertices = FW_NEW(tree->ctx, &scratch, double, 2 * count);
    if (!joints || !vertices)
        return false;

    /* Sort the influences by joint. */
    uint32_t *owners = joints + count;
    for (uint32_t v = 0; v < vertex_count; v++) {
        for (size_t i = starts[v] - starts[0]; i < starts[v + 1] - starts[0]; i++) {
            joints[i] = influences[i].joint;
            owners[i] = v;
        }
    }
    fw_lists carried;
    if (!fw_lists_by_key(tree->ctx, &scratch, joints, count, mesh->joint_count, &carried))
        return false;

    fw_fbx_object skin = fw_fbx_add_object(document, "Deformer", "Deformer", "", "Skin");
    fw_affine identity = fw_affine_identity();
    fw_fbx_add(tree, skin.record, "Version", "I", 101);
    fw_fbx_add(tree, skin.record, "Link_DeformAcuracy", "D", 50.0);
    fw_fbx_add(tree, skin.record, "SkinningType", "S", "Linear");
    fw_fbx_connect(tree, skin.id, geometry, NULL);
    add_to_pose(tree, skeleton->pose, model, &identity);

    /* A vertex may have a joint twice, and a cluster must list it once. */
    double *weights = vertices + count;
    for (size_t j = 0; j < mesh->joint_count; j++) {
        size_t size = 0;
        for (size_t k = carried.starts[j]; k < carried.starts[j + 1]; k++) {
            uint32_t i = carried.items[k];
            if (size == 0 || vertices[size - 1] != owners[i]) {
                vertices[size] = owners[i];
                weights[size++] = 0;
            }
            weights[size - 1] += (double)influences[i].weight;
        }
        if (size > 0)
            add_cluster(document, skeleton, j, &(fw_fbx_cluster){NULL, size, vertices, weights}, skin.id);
    }
    return !tree->has_failed;
}
