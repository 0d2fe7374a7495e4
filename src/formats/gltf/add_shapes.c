#include "formats/gltf/job.h"
#include "formats/gltf/vrm.h"
#include "mesh/shape_normals.h"

/* The accessors of one added shape on one block. */
typedef struct target {
    uint32_t position, normal;
} target;

/* Adds a shape's part of a block. With `normals`, its deltas are changes to those. All parts that move nothing share
 * the accessor *still, which is FW_NONE until one needs it. */
static uint32_t add_part(fw_gltf_editor *editor, const fw_gltf_block *block, const fw_shape *shape,
                         const fw_vec3 *normals, uint32_t *still) {
    FW_SCOPED_ARENA(scratch);
    size_t begin = fw_shape_rank(shape, block->first);
    size_t count = fw_shape_rank(shape, block->first + block->count) - begin;
    if (count == 0 && *still == FW_NONE)
        *still = fw_gltf_add_deltas(editor, &(fw_shape){0}, block->count, FW_NONE);
    if (count == 0)
        return *still;
    fw_mat3 identity = fw_mat3_identity();
    bool is_world = !block->is_skinned;
    for (size_t k = 0; k < 3; k++)
        is_world &= fw_equal(block->to_world->rows[k], identity.rows[k]);
    if (is_world && block->first == 0)
        return fw_gltf_add_deltas(editor, &(fw_shape){NULL, count, shape->vertices, shape->deltas}, block->count,
                                  FW_NONE);
    uint32_t *vertices = FW_NEW_UNSET(editor->ctx, &scratch, uint32_t, count);
    fw_vec3 *deltas = FW_NEW_UNSET(editor->ctx, &scratch, fw_vec3, count);
    editor->has_failed |= !vertices || !deltas;
    if (!vertices || !deltas)
        return 0;
    for (size_t i = 0; i < count; i++) {
        size_t vertex = shape->vertices[begin + i];
        vertices[i] = (uint32_t)(vertex - block->first);
        deltas[i] = shape->deltas[begin + i];
        const fw_mat3 *to_world = fw_gltf_to_world(block, vertices[i]);
        if (!is_world && normals)
            deltas[i] = fw_sub(fw_normalize(fw_mat3_apply_transposed(to_world, fw_add(normals[vertex], deltas[i]))),
                               fw_normalize(fw_mat3_apply_transposed(to_world, normals[vertex])));
        else if (!is_world)
            deltas[i] = fw_gltf_to_local(editor->ctx, block, vertices[i], deltas[i]);
    }
    return fw_gltf_add_deltas(editor, &(fw_shape){NULL, count, vertices, deltas}, block->count, FW_NONE);
}

/* A shape takes the place of a target with its name, or a new one at the end. */
static uint32_t *choose_slots(fw_gltf_job *job, size_t index) {
    const fw_gltf_instance *instance = &job->scene->instances[index];
    const fw_mesh_output *output = job->output;
    uint32_t *slots = FW_NEW(job->editor->ctx, &job->editor->arena, uint32_t, output->added_shape_count);
    size_t count = instance->target_count;
    for (size_t s = 0; slots && s < output->added_shape_count; s++) {
        size_t t = 0;
        while (t < instance->target_count && strcmp(instance->target_names[t], output->added_shapes[s].name) != 0)
            t++;
        slots[s] = (uint32_t)(t < instance->target_count ? t : count++);
    }
    job->target_counts[index] = count;
    return slots;
}

static void resize_array(fw_gltf_editor *editor, cJSON *array, size_t count) {
    size_t size = (size_t)cJSON_GetArraySize(array);
    for (; size > count; size--)
        cJSON_Delete(cJSON_DetachItemViaPointer(array, array->child->prev));
    for (; size < count; size++)
        fw_gltf_put_number(editor, array, NULL, 0);
}

static void put_names(fw_gltf_job *job, const fw_gltf_instance *instance, const uint32_t *slots, cJSON *owner) {
    fw_gltf_editor *editor = job->editor;
    cJSON *names = fw_gltf_array(editor, fw_gltf_object(editor, owner, "extras"), "targetNames");
    size_t named = fw_min_size((size_t)cJSON_GetArraySize(names), instance->target_count);
    resize_array(editor, names, named);
    for (size_t t = named; t < instance->target_count; t++)
        fw_gltf_put(editor, names, NULL, cJSON_CreateString(instance->target_names[t]));
    for (size_t s = 0; s < job->output->added_shape_count; s++)
        if (slots[s] >= instance->target_count)
            fw_gltf_put(editor, names, NULL, cJSON_CreateString(job->output->added_shapes[s].name));
}

/* The instance's target that an added shape is a plain copy of, or FW_NONE. */
static uint32_t copied_target(const fw_gltf_job *job, const fw_gltf_instance *instance, const fw_shape *added) {
    uint32_t own = fw_output_copied_shape(job->output, added);
    for (uint32_t t = 0; own != FW_NONE && t < instance->target_count; t++)
        if (instance->target_shapes[t] == own)
            return t;
    return FW_NONE;
}

/* A copy cites the same accessors, so it keeps the artist's normals and tangents. */
static void copy_target(fw_gltf_editor *editor, const cJSON *from, cJSON *to) {
    static const char *const ATTRIBUTES[] = {"POSITION", "NORMAL", "TANGENT"};
    for (size_t i = 0; i < FW_LENGTH(ATTRIBUTES); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(to, ATTRIBUTES[i]);
        if (fw_gltf_index(from, ATTRIBUTES[i]) != FW_NONE)
            fw_gltf_put_number(editor, to, ATTRIBUTES[i], fw_gltf_index(from, ATTRIBUTES[i]));
    }
}

static bool put_targets(fw_gltf_job *job, size_t index, const uint32_t *slots, const fw_shape *normal_shapes,
                        const fw_gltf_block *block, target *made, cJSON *primitive) {
    fw_gltf_editor *editor = job->editor;
    const fw_mesh_output *output = job->output;
    cJSON *list = fw_gltf_array(editor, primitive, "targets");
    size_t old_count = (size_t)cJSON_GetArraySize(list);
    for (size_t t = old_count; t < job->target_counts[index]; t++) {
        cJSON *json = fw_gltf_object(editor, list, NULL);
        /* Some exporters leave targets off the primitives that they do not move, but none may be empty. */
        if (t < job->scene->instances[index].target_count)
            fw_gltf_put_number(editor, json, "POSITION",
                               fw_gltf_add_deltas(editor, &(fw_shape){0}, block->count, FW_NONE));
    }
    cJSON **targets = fw_gltf_items(editor, list, 0);
    uint32_t still = FW_NONE;
    bool has_normals = normal_shapes && fw_gltf_attribute(primitive, "NORMAL") != FW_NONE;

    /* Copies come first, while their targets are as they were. */
    for (size_t s = 0; !editor->has_failed && s < output->added_shape_count; s++) {
        uint32_t copied = copied_target(job, &job->scene->instances[index], &output->added_shapes[s]);
        if (copied != FW_NONE)
            copy_target(editor, targets[copied], targets[slots[s]]);
    }
    for (size_t s = 0; !editor->has_failed && s < output->added_shape_count; s++) {
        cJSON *json = targets[slots[s]];
        if (copied_target(job, &job->scene->instances[index], &output->added_shapes[s]) != FW_NONE && json->child)
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(json, "NORMAL");
        cJSON_DeleteItemFromObjectCaseSensitive(json, "TANGENT");
        if (made[s].position == FW_NONE)
            made[s].position = add_part(editor, block, &output->added_shapes[s], NULL, &still);
        fw_gltf_put_number(editor, json, "POSITION", made[s].position);
        if (has_normals && made[s].normal == FW_NONE)
            made[s].normal = add_part(editor, block, &normal_shapes[s], output->normals, &still);
        if (has_normals)
            fw_gltf_put_number(editor, json, "NORMAL", made[s].normal);
    }
    if (fw_gltf_get(fw_gltf_get(primitive, "extras"), "targetNames"))
        put_names(job, &job->scene->instances[index], slots, primitive);
    return !editor->has_failed && fw_check_running(editor->ctx);
}

static bool add_to_instance(fw_gltf_job *job, size_t index, const uint32_t *slots, const fw_shape *normal_shapes) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = job->editor;
    const fw_gltf_instance *instance = &job->scene->instances[index];
    size_t shape_count = job->output->added_shape_count;
    target *made = (target *)fw_arena_unset_indices(editor->ctx, &scratch, 2 * instance->block_count * shape_count);
    if (!made)
        return false;
    cJSON *mesh = job->meshes[index];
    const fw_gltf_primitive *source = instance->primitives;
    for (cJSON *primitive = cJSON_GetArrayItem(fw_gltf_get(mesh, "primitives"), 0); primitive;
         primitive = primitive->next, source++) {
        if (!source->block)
            return fw_fail(editor->ctx, FW_ERROR_INVALID_FILE,
                           "%s has no POSITION, so its mesh cannot take a morph target; remove that primitive",
                           fw_json_path_of(source->json).text);
        size_t block = (size_t)(source->block - instance->blocks);
        if (!put_targets(job, index, slots, normal_shapes, source->block, made + block * shape_count, primitive))
            return false;
    }
    put_names(job, instance, slots, mesh);
    resize_array(editor, fw_gltf_array(editor, mesh, "weights"), job->target_counts[index]);
    if (instance->node != FW_NONE && fw_gltf_get(job->nodes[instance->node], "weights"))
        resize_array(editor, fw_gltf_array(editor, job->nodes[instance->node], "weights"), job->target_counts[index]);
    return !editor->has_failed;
}

bool fw_gltf_add_shapes(fw_gltf_job *job) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = job->editor->ctx;
    const fw_mesh_output *output = job->output;
    const fw_gltf_scene *scene = job->scene;
    uint32_t **slots = FW_NEW(ctx, &scratch, uint32_t *, scene->instance_count);
    if (!slots)
        return false;
    size_t pieces = scene->piece_count;
    for (size_t i = 0; i < scene->instance_count; i++) {
        if (!job->takes_shapes[i])
            continue;
        slots[i] = choose_slots(job, i);
        pieces += scene->instances[i].primitive_count * job->target_counts[i];
        if (!slots[i] ||
            !fw_check_limit(ctx, pieces, "primitives, attributes and morph targets", FW_GLTF_MAX_PIECES, NULL))
            return false;
    }
    const fw_shape *normal_shapes = NULL;
    if (output->normals && output->normals_mode == FW_NORMALS_UPDATE) {
        fw_mesh base = *output->mesh;
        base.positions = (fw_vec3 *)output->positions;
        base.normals = (fw_vec3 *)output->normals;
        normal_shapes = fw_shape_normals(ctx, &scratch, &base, output->added_shapes, output->added_shape_count);
        if (!normal_shapes)
            return false;
    }
    for (size_t i = 0; i < scene->instance_count; i++)
        if (slots[i] && !add_to_instance(job, i, slots[i], normal_shapes))
            return false;
    /* A take's targets get no expressions, which would hold them at 0 while it plays. */
    return fw_gltf_widen_animations(job) &&
           (output->animation ? fw_gltf_add_animation(job, slots) : fw_vrm_add_expressions(job, slots));
}
