#include "formats/gltf/vrm.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/vrm_presets.h"
#include "mesh/shape_names.h"

static const char *const PRESETS_0[] = {"neutral", "a",        "i",        "u",         "e",       "o",
                                        "blink",   "joy",      "angry",    "sorrow",    "fun",     "lookup",
                                        "blink_l", "lookdown", "lookleft", "lookright", "blink_r", NULL};
static const char *const PRESETS_1[] = {
    "happy", "angry",     "sad",        "relaxed", "surprised", "aa",       "ih",        "ou",      "ee", "oh",
    "blink", "blinkLeft", "blinkRight", "lookUp",  "lookDown",  "lookLeft", "lookRight", "neutral", NULL};

/* The first item whose member `key`, or without a key whose own name, is `name` in any letter case. */
static cJSON *find_named(const cJSON *container, const char *key, const char *name) {
    cJSON *item = NULL;
    cJSON_ArrayForEach (item, container) {
        const char *own = key ? cJSON_GetStringValue(fw_gltf_get(item, key)) : item->string;
        if (own && cJSON_IsObject(item) && fw_equals_ignoring_case(fw_bytes_of(own), name))
            return item;
    }
    return NULL;
}

static cJSON *expression_0(fw_gltf_editor *editor, cJSON *extension, const char *name) {
    cJSON *groups = fw_gltf_array(editor, fw_gltf_object(editor, extension, "blendShapeMaster"), "blendShapeGroups");
    int preset = fw_find_word(PRESETS_0, fw_bytes_of(name));
    cJSON *group = preset >= 0 ? find_named(groups, "presetName", name) : NULL;
    group = group ? group : find_named(groups, "name", name);
    if (group)
        return group;

    /* Some importers need every member. */
    group = fw_gltf_object(editor, groups, NULL);
    fw_gltf_put(editor, group, "name", cJSON_CreateString(name));
    fw_gltf_put(editor, group, "presetName", cJSON_CreateString(preset >= 0 ? PRESETS_0[preset] : "unknown"));
    fw_gltf_array(editor, group, "binds");
    fw_gltf_array(editor, group, "materialValues");
    fw_gltf_put(editor, group, "isBinary", cJSON_CreateFalse());
    return group;
}

static cJSON *expression_1(fw_gltf_editor *editor, cJSON *extension, const char *name) {
    cJSON *expressions = fw_gltf_object(editor, extension, "expressions");
    cJSON *found = find_named(fw_gltf_get(expressions, "preset"), NULL, name);
    found = found ? found : find_named(fw_gltf_get(expressions, "custom"), NULL, name);
    if (found)
        return found;

    /* A custom expression must not have a preset's name. The shape's name outlives the editor, as a key must. */
    int preset = fw_find_word(PRESETS_1, fw_bytes_of(name));
    return fw_gltf_object(editor, fw_gltf_object(editor, expressions, preset >= 0 ? "preset" : "custom"),
                          preset >= 0 ? PRESETS_1[preset] : name);
}

typedef struct vrm_version {
    const char *extension;
    cJSON *(*expression)(fw_gltf_editor *editor, cJSON *extension, const char *name); /* finds it, or adds it */
    const char *binds;
    bool binds_nodes; /* else meshes */
    double full_weight;
} vrm_version;

static const vrm_version VERSIONS[] = {
    {"VRM", expression_0, "binds", false, 100},
    {"VRMC_vrm", expression_1, "morphTargetBinds", true, 1},
};

static cJSON *extension_of(const cJSON *root, const vrm_version *version) {
    cJSON *extension = fw_gltf_get(fw_gltf_get(root, "extensions"), version->extension);
    return cJSON_IsObject(extension) ? extension : NULL;
}

bool fw_gltf_is_vrm(const fw_mesh *mesh) {
    const fw_gltf_scene *scene = mesh->file->layout;
    return extension_of(scene->document->root.node, &VERSIONS[0]) ||
           extension_of(scene->document->root.node, &VERSIONS[1]);
}

bool fw_vrm_expression_is_empty(const cJSON *expression) {
    const char *const effects[] = {"binds", "morphTargetBinds", "materialValues", "materialColorBinds",
                                   "textureTransformBinds"};
    for (size_t i = 0; i < FW_LENGTH(effects); i++)
        if (cJSON_GetArrayItem(fw_gltf_get(expression, effects[i]), 0))
            return false;
    return true;
}

/* The node or mesh by which a bind names an instance, or FW_NONE. A shared mesh has been copied by now. */
static uint32_t owner_of(const fw_gltf_job *job, const vrm_version *version, const fw_gltf_instance *instance) {
    if (version->binds_nodes)
        return instance->node;
    return instance->node == FW_NONE ? instance->mesh : fw_gltf_index(job->nodes[instance->node], "mesh");
}

typedef struct binder {
    fw_gltf_job *job;
    const vrm_version *version;
    cJSON *extension;
    uint32_t *const *slots;
    size_t owner_count;
    uint32_t *unbound; /* for each node or mesh, the target that one shape is on it, until that is bound */
} binder;

static const char *owner_key(const binder *self) {
    return self->version->binds_nodes ? "node" : "mesh";
}

/* The shape that the written file has under a name, or NULL. Notes its targets. */
static const fw_shape *find_targets(const binder *self, const char *name) {
    const fw_mesh_output *output = self->job->output;
    const fw_gltf_scene *scene = self->job->scene;
    size_t added = 0, own = 0;
    while (added < output->added_shape_count && strcmp(output->added_shapes[added].name, name) != 0)
        added++;
    bool is_added = added < output->added_shape_count;
    while (!is_added && own < output->mesh->shape_count && strcmp(output->own_shapes[own].name, name) != 0)
        own++;
    if (!is_added && own == output->mesh->shape_count)
        return NULL;

    memset(self->unbound, 0xFF, self->owner_count * sizeof *self->unbound);
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_instance *instance = &scene->instances[i];
        uint32_t owner = owner_of(self->job, self->version, instance);
        if (owner < self->owner_count && is_added && self->slots[i])
            self->unbound[owner] = self->slots[i][added];
        for (uint32_t t = 0; owner < self->owner_count && !is_added && t < instance->target_count; t++)
            if (instance->target_shapes[t] == own)
                self->unbound[owner] = t;
    }
    return is_added ? &output->added_shapes[added] : &output->own_shapes[own];
}

/* Binds the targets that were noted, wherever the shape moves a vertex. */
static void bind_targets(const binder *self, const fw_shape *shape, double weight, cJSON *expression) {
    fw_gltf_editor *editor = self->job->editor;
    const fw_gltf_scene *scene = self->job->scene;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_instance *instance = &scene->instances[i];
        uint32_t owner = owner_of(self->job, self->version, instance);
        if (owner >= self->owner_count || self->unbound[owner] == FW_NONE ||
            fw_shape_part(shape, instance->first_vertex, instance->vertex_count).count == 0)
            continue;
        cJSON *added = fw_gltf_object(editor, fw_gltf_array(editor, expression, self->version->binds), NULL);
        fw_gltf_put_number(editor, added, owner_key(self), owner);
        fw_gltf_put_number(editor, added, "index", self->unbound[owner]);
        fw_gltf_put_number(editor, added, "weight", weight);
        self->unbound[owner] = FW_NONE;
    }
}

/* An expression that drives the shape already is completed at its weight. One that does other things is kept, and then
 * this returns false. */
static bool express(const binder *self, const fw_shape *shape) {
    const vrm_version *version = self->version;
    cJSON *expression = version->expression(self->job->editor, self->extension, shape->name);
    double weight = version->full_weight;
    bool is_for_shape = fw_vrm_expression_is_empty(expression);
    const cJSON *binds = fw_gltf_get(expression, version->binds), *bind = NULL;
    cJSON_ArrayForEach (bind, binds) {
        uint32_t owner = fw_gltf_index(bind, owner_key(self));
        if (owner >= self->owner_count || self->unbound[owner] == FW_NONE ||
            self->unbound[owner] != fw_gltf_index(bind, "index"))
            continue;
        double own_weight = cJSON_GetNumberValue(fw_gltf_get(bind, "weight"));
        weight = own_weight >= 0 && own_weight <= version->full_weight ? own_weight : weight;
        self->unbound[owner] = FW_NONE;
        is_for_shape = true;
    }
    if (is_for_shape)
        bind_targets(self, shape, weight, expression);
    return is_for_shape;
}

/* No tracker drives a backup. */
static bool is_backup(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, FW_BACKUP_SUFFIX) == 0;
}

static bool express_added_shapes(const binder *self) {
    fw_context *ctx = self->job->editor->ctx;
    const fw_mesh_output *output = self->job->output;
    for (size_t s = 0; s < output->added_shape_count; s++) {
        const char *name = output->added_shapes[s].name;
        if (!is_backup(name) && !express(self, find_targets(self, name)))
            fw_warn(
                ctx, "expression_kept",
                "the VRM has an expression \"%.80s\" of its own, so none drives the new shape; give that another name",
                name);
        if (!fw_check_running(ctx))
            return false;
    }
    return true;
}

static void express_standard_shapes(const binder *self) {
    for (size_t i = 0; i < FW_STANDARD_SHAPE_COUNT; i++) {
        const fw_shape *shape = find_targets(self, FW_STANDARD_SHAPE_NAMES[i]);
        if (shape)
            express(self, shape);
    }
}

static bool looks_by_expressions(const cJSON *extension) {
    const char *old = cJSON_GetStringValue(fw_gltf_get(fw_gltf_get(extension, "firstPerson"), "lookAtTypeName"));
    const char *type = cJSON_GetStringValue(fw_gltf_get(fw_gltf_get(extension, "lookAt"), "type"));
    return (old && strcmp(old, "BlendShape") == 0) || (type && strcmp(type, "expression") == 0);
}

/* A preset that the artist has made stays as it is. */
static void fill_preset(const binder *self, const fw_vrm_preset *preset) {
    static const char *const SIDES[] = {"", "Left", "Right"};
    const char *name = preset->names[self->version - VERSIONS];
    cJSON *expression = NULL;
    for (const fw_vrm_ingredient *part = preset->shapes; name && part->shape; part++) {
        for (size_t side = 0; side < FW_LENGTH(SIDES); side++) {
            char shape_name[40];
            snprintf(shape_name, sizeof shape_name, "%s%s", part->shape, SIDES[side]);
            const fw_shape *shape = find_targets(self, shape_name);
            if (!shape)
                continue;
            if (!expression) {
                expression = self->version->expression(self->job->editor, self->extension, name);
                if (!fw_vrm_expression_is_empty(expression))
                    return;
            }
            bind_targets(self, shape, round(100 * part->weight) * self->version->full_weight / 100, expression);
        }
    }
}

bool fw_vrm_add_expressions(fw_gltf_job *job, uint32_t *const *slots) {
    fw_gltf_editor *editor = job->editor;
    const fw_gltf_scene *scene = job->scene;
    size_t owner_count = scene->document->nodes.count + scene->document->meshes.count + scene->instance_count;
    for (const vrm_version *version = VERSIONS; version < VERSIONS + FW_LENGTH(VERSIONS); version++) {
        binder self = {job, version, extension_of(editor->root, version), slots, owner_count, NULL};
        if (!self.extension)
            continue;
        self.unbound = FW_NEW_UNSET(editor->ctx, &editor->arena, uint32_t, owner_count);
        if (!self.unbound || !express_added_shapes(&self))
            return false;
        if (!job->output->fills_expressions)
            continue;
        express_standard_shapes(&self);
        for (const fw_vrm_preset *preset = FW_VRM_PRESETS; preset->names[1]; preset++)
            if (!preset->is_gaze || looks_by_expressions(self.extension))
                fill_preset(&self, preset);
    }
    return !editor->has_failed;
}
