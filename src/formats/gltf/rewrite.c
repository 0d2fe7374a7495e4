#include "formats/gltf/rewrite.h"

#include "formats/gltf/gltf.h"
#include "formats/gltf/references.h"

size_t fw_gltf_shape_rank(const fw_shape *shape, size_t vertex) {
    size_t low = 0;
    for (size_t high = shape->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (shape->vertices[middle] < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

fw_vec3 fw_gltf_to_local(fw_context *ctx, const fw_gltf_block *block, size_t vertex, fw_vec3 motion) {
    fw_mat3 inverse;
    if (fw_mat3_invert(fw_gltf_to_world(block, vertex), &inverse))
        return fw_mat3_apply(&inverse, motion);
    fw_warn(ctx, "collapsed_node", "vertices under a node or joint with a scale of 0 were not moved");
    return (fw_vec3){0};
}

static bool takes_shapes(const fw_mesh_output *output, const fw_gltf_instance *instance) {
    for (const fw_shape *shape = output->added_shapes; shape < output->added_shapes + output->added_shape_count;
         shape++) {
        if (fw_gltf_shape_rank(shape, instance->first_vertex) <
            fw_gltf_shape_rank(shape, instance->first_vertex + instance->vertex_count))
            return true;
        for (size_t t = 0; t < instance->target_count; t++)
            if (strcmp(instance->target_names[t], shape->name) == 0)
                return true;
    }
    return false;
}

static void choose_takers(fw_gltf_job *job) {
    const fw_gltf_scene *scene = job->scene;
    size_t largest = 0;
    bool is_taken = false;
    for (size_t i = 0; i < scene->instance_count; i++) {
        job->takes_shapes[i] = takes_shapes(job->output, &scene->instances[i]);
        is_taken |= job->takes_shapes[i];
        if (scene->instances[i].vertex_count > scene->instances[largest].vertex_count)
            largest = i;
    }
    /* Shapes that move nothing still keep their names. */
    job->takes_shapes[largest] |= !is_taken;
}

typedef struct mesh_copy {
    fw_gltf_editor *editor;
    size_t original, copy;
} mesh_copy;

static bool repeat_for_copy(const fw_json *list, void *argument) {
    const mesh_copy *made = argument;
    for (const cJSON *entry = cJSON_GetArrayItem(list->node, 0); entry; entry = entry->next) {
        const cJSON *mesh = fw_gltf_get(entry, "mesh");
        if (!cJSON_IsArray(list->node) || !cJSON_IsNumber(mesh) || mesh->valuedouble != (double)made->original)
            continue;
        cJSON *repeat = fw_gltf_put(made->editor, (cJSON *)list->node, NULL, fw_gltf_copy(made->editor, entry));
        fw_gltf_put_number(made->editor, repeat, "mesh", (double)made->copy);
        if (made->editor->has_failed)
            return false;
    }
    return fw_check_running(made->editor->ctx);
}

/* VRM 0.x binds expressions and first-person flags to meshes, not nodes, so a copy needs its own. */
static bool bind_copy(mesh_copy made) {
    fw_json root = {.node = made.editor->root};
    return fw_gltf_visit(&root, "extensions.VRM.blendShapeMaster.blendShapeGroups.*.binds", repeat_for_copy, &made) &&
           fw_gltf_visit(&root, "extensions.VRM.firstPerson.meshAnnotations", repeat_for_copy, &made);
}

/* Where nodes share a mesh that changes, the first keeps it, or those in other scenes, and the rest get copies. */
static bool separate_meshes(fw_gltf_job *job) {
    fw_gltf_editor *editor = job->editor;
    const fw_gltf_scene *scene = job->scene;
    const fw_mesh_output *output = job->output;
    cJSON *list = fw_gltf_get(editor->root, "meshes");
    size_t count = scene->document->meshes.count;
    cJSON **originals = fw_gltf_items(editor, list, 0);
    bool *changes = FW_NEW(editor->ctx, &editor->arena, bool, count);
    bool *is_taken = FW_NEW(editor->ctx, &editor->arena, bool, count);
    if (!originals || !changes || !is_taken)
        return false;
    for (size_t n = 0; n < scene->tree.count; n++) {
        uint32_t mesh = fw_gltf_index(job->nodes[n], "mesh");
        if (mesh != FW_NONE && scene->tree.nodes[n].is_elsewhere)
            is_taken[mesh] = true;
    }
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_instance *instance = &scene->instances[i];
        changes[instance->mesh] |= job->takes_shapes[i];
        for (size_t v = instance->first_vertex; v < instance->first_vertex + instance->vertex_count; v++)
            changes[instance->mesh] |= !fw_equal(output->positions[v], output->mesh->positions[v]);
    }
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_instance *instance = &scene->instances[i];
        if (!changes[instance->mesh])
            continue;
        job->meshes[i] = originals[instance->mesh];
        if (is_taken[instance->mesh]) {
            job->meshes[i] = fw_gltf_put(editor, list, NULL, fw_gltf_copy(editor, originals[instance->mesh]));
            fw_gltf_put_number(editor, job->nodes[instance->node], "mesh", (double)count);
            if (!bind_copy((mesh_copy){editor, instance->mesh, count++}))
                return false;
        }
        is_taken[instance->mesh] = true;
    }
    return !editor->has_failed;
}

bool fw_gltf_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    const fw_gltf_scene *scene = output->mesh->file->layout;
    FW_SCOPED_GLTF_EDITOR(editor);
    if (!fw_gltf_edit(ctx, scene->document, &editor))
        return false;
    fw_gltf_job job = {
        .editor = &editor,
        .decoder = {ctx, scene->document, 0},
        .scene = scene,
        .output = output,
        .nodes = fw_gltf_items(&editor, fw_gltf_get(editor.root, "nodes"), 0),
        .meshes = FW_NEW(ctx, &editor.arena, cJSON *, scene->instance_count),
        .takes_shapes = FW_NEW(ctx, &editor.arena, bool, scene->instance_count),
        .target_counts = FW_NEW(ctx, &editor.arena, size_t, scene->instance_count),
    };
    if (!job.nodes || !job.meshes || !job.takes_shapes || !job.target_counts)
        return false;
    if (output->normals_mode == FW_NORMALS_DROP)
        fw_gltf_drop_normals(&job);
    if (output->added_shape_count > 0)
        choose_takers(&job);
    return separate_meshes(&job) && (output->positions == output->mesh->positions || fw_gltf_move(&job)) &&
           (output->added_shape_count == 0 || fw_gltf_add_shapes(&job)) && fw_gltf_save(&editor, output->format, out);
}
