/* Drops, reorders and renames morph targets, and renumbers all that cites them. */
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/job.h"
#include "formats/gltf/references.h"
#include "formats/gltf/vrm.h"

/* What becomes of one mesh's targets. */
typedef struct plan {
    const fw_gltf_instance *instance; /* NULL if the mesh stays as it is */
    size_t old_count, count;
    uint32_t *sources; /* for each new target, the old one */
    uint32_t *places;  /* for each old target, the first new one or FW_NONE */
    uint32_t *copies;  /* for each new target, the next of the same source or FW_NONE */
    const char **names;
} plan;

typedef struct arranger {
    fw_gltf_job job;
    plan *plans; /* one a mesh */
} arranger;

/* `target_of` has FW_NONE for each of the mesh's shapes, and is left so. */
static bool make_plan(fw_gltf_editor *editor, const fw_gltf_instance *instance, uint32_t *target_of,
                      const fw_kept_shape *kept, size_t kept_count, plan *made) {
    fw_context *ctx = editor->ctx;
    size_t old_count = instance->target_count;
    for (uint32_t t = 0; t < old_count; t++)
        if (instance->target_shapes[t] != FW_NONE)
            target_of[instance->target_shapes[t]] = t;
    size_t count = 0;
    for (size_t k = 0; k < kept_count; k++)
        count += target_of[kept[k].index] != FW_NONE;
    *made = (plan){instance,
                   old_count,
                   count,
                   FW_NEW(ctx, &editor->arena, uint32_t, count),
                   fw_arena_unset_indices(ctx, &editor->arena, old_count),
                   FW_NEW(ctx, &editor->arena, uint32_t, count),
                   FW_NEW(ctx, &editor->arena, const char *, count)};
    if (!made->sources || !made->places || !made->copies || !made->names)
        return false;

    /* From the last, so that each links to the copy after it. */
    for (size_t k = kept_count; k-- > 0;) {
        uint32_t t = target_of[kept[k].index];
        if (t == FW_NONE)
            continue;
        made->sources[--count] = t;
        made->names[count] = kept[k].name;
        made->copies[count] = made->places[t];
        made->places[t] = (uint32_t)count;
    }
    for (size_t t = 0; t < old_count; t++)
        if (instance->target_shapes[t] != FW_NONE)
            target_of[instance->target_shapes[t]] = FW_NONE;
    return fw_check_running(ctx);
}

/* Puts a copy of an item at the head of its array, where a walk through that has been already. */
static cJSON *repeat_item(fw_gltf_editor *editor, cJSON *array, const cJSON *item) {
    cJSON *copy = fw_gltf_put(editor, array, NULL, fw_gltf_copy(editor, item));
    if (copy)
        cJSON_InsertItemInArray(array, 0, cJSON_DetachItemViaPointer(array, copy));
    return copy;
}

static const plan *plan_of_mesh(const arranger *self, uint32_t mesh) {
    return mesh < self->job.source->document->meshes.count && self->plans[mesh].instance ? &self->plans[mesh] : NULL;
}

static const plan *plan_of_node(const arranger *self, uint32_t node) {
    return node < self->job.node_count ? plan_of_mesh(self, fw_gltf_index(self->job.nodes[node], "mesh")) : NULL;
}

/* glTF allows no empty array. */
static cJSON *renew_array(fw_gltf_editor *editor, cJSON *owner, const char *key, const plan *how) {
    if (how->count > 0)
        return fw_gltf_put(editor, owner, key, cJSON_CreateArray());
    cJSON_DeleteItemFromObjectCaseSensitive(owner, key);
    return NULL;
}

static void arrange_weights(fw_gltf_editor *editor, cJSON *owner, const plan *how) {
    fw_json old = {.node = fw_gltf_get(owner, "weights")};
    double *weights = old.node ? FW_NEW(editor->ctx, &editor->arena, double, how->old_count) : NULL;
    editor->has_failed |= old.node && !weights;
    if (!weights)
        return;
    FW_JSON_EACH (weight, &old)
        if (weight.index < how->old_count)
            weights[weight.index] = weight.node->valuedouble;
    cJSON *array = renew_array(editor, owner, "weights", how);
    for (size_t k = 0; k < how->count; k++)
        fw_gltf_put_number(editor, array, NULL, weights[how->sources[k]]);
}

static void arrange_names(fw_gltf_editor *editor, cJSON *extras, const plan *how) {
    cJSON *array = renew_array(editor, extras, "targetNames", how);
    for (size_t k = 0; k < how->count; k++)
        fw_gltf_put(editor, array, NULL, cJSON_CreateString(how->names[k]));
}

/* Some exporters leave targets off the primitives that they do not move. */
static void arrange_targets(fw_gltf_editor *editor, const fw_gltf_primitive *source, cJSON *primitive,
                            const plan *how) {
    const cJSON *old = fw_gltf_get(source->json->node, "targets");
    cJSON **targets = fw_gltf_items(editor, old, how->old_count),
          *array = renew_array(editor, primitive, "targets", how);
    for (size_t k = 0; targets && k < how->count; k++) {
        const cJSON *target = targets[how->sources[k]];
        cJSON *json = target ? fw_gltf_put(editor, array, NULL, fw_gltf_copy(editor, target))
                             : fw_gltf_object(editor, array, NULL);
        if (!target && source->block)
            fw_gltf_put_number(editor, json, "POSITION",
                               fw_gltf_add_deltas(editor, &(fw_shape){0}, source->block->count, FW_NONE));
    }
    if (fw_gltf_get(fw_gltf_get(primitive, "extras"), "targetNames"))
        arrange_names(editor, fw_gltf_get(primitive, "extras"), how);
}

static void arrange_mesh(fw_gltf_editor *editor, cJSON *mesh, const plan *how) {
    const fw_gltf_primitive *source = how->instance->primitives;
    for (cJSON *primitive = cJSON_GetArrayItem(fw_gltf_get(mesh, "primitives"), 0); primitive;
         primitive = primitive->next)
        arrange_targets(editor, source++, primitive, how);
    arrange_weights(editor, mesh, how);
    arrange_names(editor, fw_gltf_object(editor, mesh, "extras"), how);
}

static bool arrange_keys(fw_gltf_job *job, cJSON *sampler, const plan *how) {
    FW_SCOPED_ARENA(scratch);
    uint32_t accessor = fw_gltf_index(sampler, "output");
    size_t count = 0;
    if (accessor >= job->source->document->accessors.count)
        return true;
    const double *old = fw_gltf_count(&job->decoder, accessor, &count)
                            ? fw_gltf_decode(&job->decoder, &scratch, accessor, count, 1)
                            : NULL;
    double *keys = old ? FW_NEW(job->editor->ctx, &scratch, double, count / how->old_count * how->count) : NULL;
    if (!keys)
        return false;
    if (count == 0 || count % how->old_count != 0)
        return fw_fail(job->editor->ctx, FW_ERROR_INVALID_FILE,
                       "accessors[%u] has %zu weights, which do not fit %zu morph targets", accessor, count,
                       how->old_count);

    count = count / how->old_count * how->count;
    for (size_t i = 0; i < count; i++)
        keys[i] = old[i / how->count * how->old_count + how->sources[i % how->count]];
    fw_gltf_put_number(job->editor, sampler, "output",
                       fw_gltf_add_floats(job->editor, keys, count, 1, FW_GLTF_FOR_OTHER, accessor));
    return !job->editor->has_failed;
}

/* A channel that has nothing left to drive loses its sampler, and is swept away later. */
static bool arrange_channel(fw_gltf_job *job, fw_gltf_samplers *samplers, cJSON *channel, const void *argument) {
    const arranger *self = argument;
    const char *property = NULL, *array = "nodes";
    uint32_t item = fw_gltf_channel_item(channel, array, job->node_count, &property);
    const plan *how = plan_of_node(self, item);
    if (item == FW_NONE) {
        array = "meshes";
        item = fw_gltf_channel_item(channel, array, job->source->document->meshes.count, &property);
        how = plan_of_mesh(self, item);
    }
    if (!how || !fw_starts_with(fw_bytes_of(property), "weights"))
        return true;
    if (strcmp(property, "weights") == 0 && how->count > 0)
        return arrange_keys(job, fw_gltf_own_sampler(job->editor, samplers, channel), how);

    /* A pointer may drive a single weight. */
    fw_bytes rest = fw_bytes_of(property);
    double index = -1;
    fw_next_piece(&rest, '/');
    bool is_single = fw_parse_whole_double(rest, &index) && index >= 0 && index < (double)how->old_count;
    if (!is_single || how->places[(size_t)index] == FW_NONE) {
        cJSON_DeleteItemFromObjectCaseSensitive(channel, "sampler");
        return true;
    }
    for (uint32_t k = how->places[(size_t)index]; k != FW_NONE; k = how->copies[k]) {
        char pointer[64];
        snprintf(pointer, sizeof pointer, "/%s/%u/weights/%u", array, item, k);
        cJSON *driver =
            how->copies[k] == FW_NONE ? channel : repeat_item(job->editor, fw_gltf_channels_of(samplers), channel);
        cJSON *extension =
            fw_gltf_get(fw_gltf_get(fw_gltf_get(driver, "target"), "extensions"), "KHR_animation_pointer");
        if (cJSON_IsObject(extension))
            fw_gltf_put(job->editor, extension, "pointer", cJSON_CreateString(pointer));
    }
    return true;
}

/* Removes the items of an owner's array that lack a member, and the array if that leaves it empty. */
static void sweep(cJSON *owner, const char *key, const char *member) {
    cJSON *array = fw_gltf_get(owner, key);
    for (cJSON *item = cJSON_GetArrayItem(array, 0), *next = NULL; item; item = next) {
        next = item->next;
        if (!fw_gltf_get(item, member))
            cJSON_Delete(cJSON_DetachItemViaPointer(array, item));
    }
    if (array && !array->child)
        cJSON_Delete(cJSON_DetachItemViaPointer(owner, array));
}

static bool sweep_channels(const fw_json *animation, void *unused) {
    (void)unused;
    sweep((cJSON *)animation->node, "channels", "sampler");
    return true;
}

/* VRM 0.x binds by mesh, and 1.0 by node. Only 0.x allows an empty list, and some of its importers need one. Returns
 * true if the expression has lost all that it did. */
static bool arrange_binds(const arranger *self, cJSON *expression) {
    fw_gltf_editor *editor = self->job.editor;
    bool is_by_mesh = fw_gltf_get(expression, "binds");
    bool was_empty = fw_vrm_expression_is_empty(expression);
    const char *key = is_by_mesh ? "binds" : "morphTargetBinds";
    cJSON *binds = fw_gltf_get(expression, key);
    for (cJSON *bind = cJSON_IsArray(binds) ? binds->child : NULL; bind; bind = bind->next) {
        const plan *how = is_by_mesh ? plan_of_mesh(self, fw_gltf_index(bind, "mesh"))
                                     : plan_of_node(self, fw_gltf_index(bind, "node"));
        uint32_t index = fw_gltf_index(bind, "index");
        uint32_t k = how && index < how->old_count ? how->places[index] : FW_NONE;
        if (how && k == FW_NONE)
            cJSON_DeleteItemFromObjectCaseSensitive(bind, "index");
        for (; k != FW_NONE; k = how->copies[k])
            fw_gltf_put_number(editor, how->copies[k] == FW_NONE ? bind : repeat_item(editor, binds, bind), "index", k);
    }
    sweep(expression, key, "index");
    if (is_by_mesh)
        fw_gltf_array(editor, expression, key);
    return !was_empty && fw_vrm_expression_is_empty(expression);
}

/* An expression goes with its last shape. A preset stays, since programs look for it. */
static bool arrange_expressions(const fw_json *list, void *argument) {
    const arranger *self = argument;
    cJSON *owner = (cJSON *)list->node;
    for (cJSON *expression = owner->child, *next = NULL; expression; expression = next) {
        next = expression->next;
        const char *preset = cJSON_GetStringValue(fw_gltf_get(expression, "presetName"));
        bool is_preset =
            cJSON_IsArray(owner) ? preset && strcmp(preset, "unknown") != 0 : strcmp(owner->string, "custom") != 0;
        if (arrange_binds(self, expression) && !is_preset)
            cJSON_Delete(cJSON_DetachItemViaPointer(owner, expression));
    }
    return !self->job.editor->has_failed;
}

bool fw_gltf_arrange(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                     fw_buffer *out) {
    FW_SCOPED_GLTF_EDITOR(editor);
    const fw_gltf_scene *scene = mesh->file->layout;
    if (!fw_gltf_edit(ctx, scene->document, &editor))
        return false;
    arranger self = {{.editor = &editor,
                      .decoder = {ctx, scene->document, 0},
                      .source = scene,
                      .node_count = scene->tree.count,
                      .nodes = fw_gltf_items(&editor, fw_gltf_get(editor.root, "nodes"), 0)},
                     FW_NEW(ctx, &editor.arena, plan, scene->document->meshes.count)};
    cJSON **meshes = fw_gltf_items(&editor, fw_gltf_get(editor.root, "meshes"), 0);
    uint32_t *target_of = fw_arena_unset_indices(ctx, &editor.arena, mesh->shape_count);
    if (!self.job.nodes || !self.plans || !meshes || !target_of)
        return false;

    /* Instances that share a mesh have the same shapes, so they go on sharing it. */
    for (const fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        if (instance->target_count == 0 || self.plans[instance->mesh].instance)
            continue;
        if (!make_plan(&editor, instance, target_of, kept, count, &self.plans[instance->mesh]))
            return false;
        arrange_mesh(&editor, meshes[instance->mesh], &self.plans[instance->mesh]);
    }
    for (uint32_t node = 0; node < self.job.node_count; node++)
        if (plan_of_node(&self, node))
            arrange_weights(&editor, self.job.nodes[node], plan_of_node(&self, node));

    fw_json root = {.node = editor.root};
    if (editor.has_failed || !fw_gltf_edit_channels(&self.job, arrange_channel, &self) ||
        !fw_gltf_visit(&root, "extensions.VRM.blendShapeMaster.blendShapeGroups", arrange_expressions, &self) ||
        !fw_gltf_visit(&root, "extensions.VRMC_vrm.expressions.preset", arrange_expressions, &self) ||
        !fw_gltf_visit(&root, "extensions.VRMC_vrm.expressions.custom", arrange_expressions, &self))
        return false;
    fw_gltf_visit(&root, "animations.*", sweep_channels, NULL);
    sweep(editor.root, "animations", "channels");
    return fw_gltf_save(&editor, format, out);
}
