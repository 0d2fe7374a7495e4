#include "formats/gltf/vrm.h"

#include "base/text.h"
#include "formats/gltf/gltf.h"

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

static bool is_empty(const cJSON *expression, const vrm_version *version) {
    const char *const effects[] = {version->binds, "materialValues", "materialColorBinds", "textureTransformBinds"};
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

static bool bind_shape(fw_gltf_job *job, const vrm_version *version, uint32_t *const *slots, size_t s,
                       cJSON *expression) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = job->editor;
    const fw_gltf_scene *scene = job->scene;
    const fw_shape *shape = &job->output->added_shapes[s];
    const char *owner_key = version->binds_nodes ? "node" : "mesh";

    /* Note which target the shape is on each node or mesh. */
    size_t owner_count = scene->document->nodes.count + scene->document->meshes.count + scene->instance_count;
    uint32_t *unbound = fw_arena_unset_indices(editor->ctx, &scratch, owner_count);
    if (!unbound)
        return false;
    for (size_t i = 0; i < scene->instance_count; i++) {
        uint32_t owner = owner_of(job, version, &scene->instances[i]);
        if (slots[i] && owner < owner_count)
            unbound[owner] = slots[i][s];
    }

    /* An expression that drives the shape already is completed at its weight. One that does other things is kept. */
    double weight = version->full_weight;
    bool is_for_shape = is_empty(expression, version);
    const cJSON *binds = fw_gltf_get(expression, version->binds), *bind = NULL;
    cJSON_ArrayForEach (bind, binds) {
        uint32_t owner = fw_gltf_index(bind, owner_key);
        if (owner >= owner_count || unbound[owner] == FW_NONE || unbound[owner] != fw_gltf_index(bind, "index"))
            continue;
        double own_weight = cJSON_GetNumberValue(fw_gltf_get(bind, "weight"));
        weight = own_weight >= 0 && own_weight <= version->full_weight ? own_weight : weight;
        unbound[owner] = FW_NONE;
        is_for_shape = true;
    }
    if (!is_for_shape) {
        fw_warn(editor->ctx, "expression_kept",
                "the VRM has an expression \"%.80s\" of its own, so none drives the new shape; give that another name",
                shape->name);
        return true;
    }

    /* Bind it wherever it moves a vertex. */
    for (const fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        uint32_t owner = owner_of(job, version, instance);
        if (owner >= owner_count || unbound[owner] == FW_NONE ||
            fw_shape_rank(shape, instance->first_vertex) ==
                fw_shape_rank(shape, instance->first_vertex + instance->vertex_count))
            continue;
        cJSON *added = fw_gltf_object(editor, fw_gltf_array(editor, expression, version->binds), NULL);
        fw_gltf_put_number(editor, added, owner_key, owner);
        fw_gltf_put_number(editor, added, "index", unbound[owner]);
        fw_gltf_put_number(editor, added, "weight", weight);
        unbound[owner] = FW_NONE;
    }
    return !editor->has_failed;
}

bool fw_vrm_add_expressions(fw_gltf_job *job, uint32_t *const *slots) {
    fw_gltf_editor *editor = job->editor;
    for (const vrm_version *version = VERSIONS; version < VERSIONS + FW_LENGTH(VERSIONS); version++) {
        cJSON *extension = extension_of(editor->root, version);
        for (size_t s = 0; extension && s < job->output->added_shape_count; s++) {
            /* No tracker drives a backup. */
            if (fw_gltf_is_copy(job->output, &job->output->added_shapes[s], &(size_t){0}))
                continue;
            cJSON *expression = version->expression(editor, extension, job->output->added_shapes[s].name);
            if (!expression || !bind_shape(job, version, slots, s, expression) || !fw_check_running(editor->ctx))
                return false;
        }
    }
    return true;
}
