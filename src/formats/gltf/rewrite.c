/* Brings a glTF document up to date with its mesh, step by step. */
#include "formats/gltf/compression.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/instancing.h"
#include "formats/gltf/references.h"
#include "formats/gltf/vrm.h"

static bool takes_shapes(const fw_mesh_output *output, const fw_gltf_instance *instance) {
    for (const fw_shape *shape = output->added_shapes; shape < output->added_shapes + output->added_shape_count;
         shape++) {
        if (fw_shape_rank(shape, instance->first_vertex) <
            fw_shape_rank(shape, instance->first_vertex + instance->vertex_count))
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

static bool instance_changes(const fw_gltf_job *job, size_t index) {
    const fw_mesh_output *output = job->output;
    const fw_gltf_instance *instance = &job->scene->instances[index];
    bool changes = job->takes_shapes[index];
    for (size_t v = instance->first_vertex; !changes && v < instance->first_vertex + instance->vertex_count; v++)
        changes = !fw_equal(output->positions[v], job->resting[v]);
    for (size_t b = 0; !changes && b < instance->block_count; b++)
        changes = fw_gltf_is_turned(&job->source->instances[index].blocks[b], &instance->blocks[b]);
    for (size_t t = 0; !changes && t < instance->target_count; t++)
        changes =
            instance->target_shapes[t] != FW_NONE &&
            fw_output_changes_shape(output, instance->target_shapes[t], instance->first_vertex, instance->vertex_count);

    /* Normals turn at a seam when the mesh on its other side moves. */
    for (size_t v = instance->first_vertex; !changes && output->normals && output->normals != output->mesh->normals &&
                                            v < instance->first_vertex + instance->vertex_count;
         v++)
        changes = !fw_equal(output->normals[v], output->mesh->normals[v]);
    return changes;
}

/* Who has which version of one of the file's meshes. */
typedef struct mesh_use {
    bool is_taken;  /* the original has gone to someone */
    uint32_t still; /* the version that stays as it is; FW_NONE while nobody needs one */
} mesh_use;

/* Appends a copy of an instance's mesh, with what cites that. Returns it, or NULL. */
static cJSON *copy_mesh(fw_gltf_job *job, const cJSON *mesh, size_t original, size_t copy) {
    fw_gltf_editor *editor = job->editor;
    cJSON *json = fw_gltf_put(editor, fw_gltf_get(editor->root, "meshes"), NULL, fw_gltf_copy(editor, mesh));
    bool ok = fw_gltf_pass_weight_channels(job, "meshes", original, copy, true) &&
              bind_copy((mesh_copy){editor, original, copy});
    return ok ? json : NULL;
}

/* Gives each instance that changes a node and a mesh of its own; the others still share theirs. The original mesh goes
 * to other scenes if they show it, and else to its first instance. */
static bool separate_meshes(fw_gltf_job *job) {
    fw_gltf_editor *editor = job->editor;
    const fw_gltf_scene *scene = job->scene;
    uint32_t count = (uint32_t)scene->document->meshes.count;
    cJSON **originals = fw_gltf_items(editor, fw_gltf_get(editor->root, "meshes"), 0);
    bool *changes = FW_NEW(editor->ctx, &editor->arena, bool, scene->instance_count);
    mesh_use *uses = FW_NEW(editor->ctx, &editor->arena, mesh_use, count);
    if (!originals || !changes || !uses)
        return false;

    /* Find what changes, and what other scenes hold on to. */
    for (size_t m = 0; m < count; m++)
        uses[m].still = FW_NONE;
    for (size_t n = 0; n < scene->tree.count; n++) {
        uint32_t mesh = fw_gltf_index(job->nodes[n], "mesh");
        if (mesh != FW_NONE && scene->tree.nodes[n].is_elsewhere)
            uses[mesh] = (mesh_use){true, mesh};
    }
    for (size_t i = 0; i < scene->instance_count; i++)
        changes[i] = instance_changes(job, i);
    if (!fw_gltf_expand_copies(job, changes))
        return false;

    /* Hand out the meshes. */
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_instance *instance = &scene->instances[i];
        mesh_use *use = &uses[instance->mesh];
        uint32_t index = !use->is_taken ? instance->mesh : changes[i] || use->still == FW_NONE ? count : use->still;
        cJSON *mesh = originals[instance->mesh];
        if (index == count)
            mesh = copy_mesh(job, mesh, instance->mesh, count++);
        if (!mesh)
            return false;
        if (index != instance->mesh)
            fw_gltf_put_number(editor, job->nodes[instance->node], "mesh", index);
        job->meshes[i] = changes[i] ? mesh : NULL;
        *use = (mesh_use){true, changes[i] ? use->still : index};
    }
    return !editor->has_failed;
}

static bool outgrows_targets(const void *argument, const fw_shape *shape, size_t index) {
    const fw_gltf_scene *scene = argument;
    for (const fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        bool lacks_target = fw_shape_part(shape, instance->first_vertex, instance->vertex_count).count > 0;
        for (size_t t = 0; lacks_target && t < instance->target_count; t++)
            lacks_target = instance->target_shapes[t] != index;
        if (lacks_target)
            return true;
    }
    return false;
}

static bool start_job(fw_gltf_editor *editor, const fw_mesh_output *output, fw_gltf_job *job) {
    fw_context *ctx = editor->ctx;
    const fw_gltf_scene *source = output->mesh->file->layout;
    size_t count = source->instance_count;
    *job = (fw_gltf_job){
        .editor = editor,
        .decoder = {ctx, source->document, 0},
        .source = source,
        .scene = FW_NEW(ctx, &editor->arena, fw_gltf_scene, 1),
        .resting = output->mesh->positions,
        .output = output,
        .node_count = source->tree.count,
        .nodes = fw_gltf_items(editor, fw_gltf_get(editor->root, "nodes"), count),
        .meshes = FW_NEW(ctx, &editor->arena, cJSON *, count),
        .takes_shapes = FW_NEW(ctx, &editor->arena, bool, count),
        .target_counts = FW_NEW(ctx, &editor->arena, size_t, count),
    };
    fw_gltf_instance *instances = FW_NEW_UNSET(ctx, &editor->arena, fw_gltf_instance, count);
    if (!job->scene || !job->nodes || !job->meshes || !job->takes_shapes || !job->target_counts || !instances)
        return false;
    *job->scene = *source;
    job->scene->instances = memcpy(instances, source->instances, count * sizeof *instances);
    return true;
}

bool fw_gltf_rewrite(fw_context *ctx, const fw_mesh_output *wanted, fw_buffer *out) {
    const fw_mesh *mesh = wanted->mesh;
    const fw_gltf_scene *source = mesh->file->layout;
    FW_SCOPED_GLTF_EDITOR(editor);
    fw_mesh_output output = *wanted;
    fw_gltf_job job;
    if (!fw_gltf_edit(ctx, source->document, &editor) ||
        (output.drops_compression && !fw_gltf_drop_compression(&editor)) ||
        !fw_add_outgrown_shapes(ctx, &editor.arena, &output, outgrows_targets, source) ||
        !start_job(&editor, &output, &job))
        return false;

    if (output.normals_mode == FW_NORMALS_DROP)
        fw_gltf_drop_normals(&job);
    if (output.added_shape_count > 0)
        choose_takers(&job);

    /* Joints go first, since they decide the space that the vertices are written in. */
    bool moves = output.positions != mesh->positions;
    return (!moves || mesh->joint_count == 0 || fw_gltf_move_joints(&job)) && separate_meshes(&job) &&
           ((!moves && output.own_shapes == mesh->shapes) || fw_gltf_move(&job)) &&
           (output.added_shape_count > 0 || output.animation ? fw_gltf_add_shapes(&job)
                                                             : fw_vrm_add_expressions(&job, NULL)) &&
           fw_gltf_save(&editor, output.format, out);
}
