#include "formats/gltf/compression.h"

#include "formats/gltf/draco.h"
#include "formats/gltf/references.h"

/* The JSON that a compressed view takes beyond a plain one. */
#define MESHOPT_OVERHEAD 150

static const struct {
    const char *name, *path;
} COMPRESSIONS[] = {{FW_GLTF_DRACO, "meshes.*.primitives.*.extensions." FW_GLTF_DRACO},
                    {FW_GLTF_MESHOPT, "bufferViews.*.extensions." FW_GLTF_MESHOPT},
                    {FW_GLTF_MESHOPT_KHR, "bufferViews.*.extensions." FW_GLTF_MESHOPT_KHR}};

void fw_gltf_strip_compression(cJSON *owner) {
    cJSON *extensions = fw_gltf_get(owner, "extensions");
    if (!cJSON_IsObject(extensions) || !extensions->child)
        return;
    for (size_t i = 0; i < FW_LENGTH(COMPRESSIONS); i++)
        while (fw_gltf_get(extensions, COMPRESSIONS[i].name))
            cJSON_DeleteItemFromObjectCaseSensitive(extensions, COMPRESSIONS[i].name);
    if (!extensions->child)
        cJSON_Delete(cJSON_DetachItemViaPointer(owner, extensions));
}

bool fw_gltf_drop_compression(fw_gltf_editor *editor) {
    const fw_gltf_document *source = editor->source;
    fw_gltf_document *plain = FW_NEW(editor->ctx, &editor->arena, fw_gltf_document, 1);
    fw_gltf_view *views = FW_NEW(editor->ctx, &editor->arena, fw_gltf_view, source->view_count);
    if (!plain || !views)
        return false;

    /* Each view was unpacked by itself, so it counts as a buffer of its own. */
    for (uint32_t i = 0; i < source->view_count; i++) {
        const fw_gltf_view *view = &source->views[i];
        views[i] =
            view->packed ? (fw_gltf_view){view->bytes, FW_GLTF_FROM_DRACO - 1 - i, .stride = view->stride} : *view;
    }
    *plain = *source;
    plain->views = views;
    plain->meshopt = NULL;
    editor->source = plain;
    editor->drops_compression = true;
    return true;
}

typedef struct draco_uses {
    bool drops_all;
    const fw_gltf_document *source;
    size_t *plain; /* for each accessor, the references to it that no stream serves */
} draco_uses;

static bool count_use(const fw_json *reference, void *argument) {
    const draco_uses *uses = argument;
    if ((size_t)reference->node->valueint < uses->source->accessors.count)
        uses->plain[reference->node->valueint]++;
    return true;
}

/* A primitive stays compressed as a whole or not at all, since some engines take every attribute from the stream. */
static bool settle_primitive(const fw_json *primitive, void *argument) {
    const draco_uses *uses = argument;
    if (uses->drops_all || !fw_gltf_matches_draco(uses->source, primitive->node)) {
        fw_gltf_strip_compression((cJSON *)primitive->node);
        return true;
    }
    const cJSON *ids =
        fw_gltf_get(fw_gltf_get(fw_gltf_get(primitive->node, "extensions"), FW_GLTF_DRACO), "attributes");
    uses->plain[fw_gltf_index(primitive->node, "indices")]--;
    for (const cJSON *id = ids->child; id; id = id->next)
        uses->plain[fw_gltf_index(fw_gltf_get(primitive->node, "attributes"), id->string)]--;
    return true;
}

static void settle_draco(fw_gltf_editor *editor) {
    const fw_gltf_document *source = editor->source;
    fw_json root = {.node = editor->root};
    draco_uses uses = {editor->drops_compression, source,
                       FW_NEW(editor->ctx, &editor->arena, size_t, source->accessors.count)};
    editor->has_failed |= !uses.plain;
    if (editor->has_failed)
        return;
    fw_gltf_visit_references(&root, "accessors", count_use, &uses);
    fw_gltf_visit(&root, "meshes.*.primitives.*", settle_primitive, &uses);

    /* Unpacked data is written only where something needs it plain. */
    cJSON *accessor = cJSON_GetArrayItem(fw_gltf_get(editor->root, "accessors"), 0);
    for (size_t i = 0; i < source->accessors.count; i++, accessor = accessor->next) {
        uint32_t view = fw_gltf_index(accessor, "bufferView");
        if (uses.plain[i] == 0 && view < source->view_count && source->views[view].buffer == FW_GLTF_FROM_DRACO)
            cJSON_DeleteItemFromObjectCaseSensitive(accessor, "bufferView");
    }
}

/* Where it pays, the compressed bytes take the place of the plain ones. */
static void compress_view(fw_gltf_editor *editor, fw_gltf_new_view *view, cJSON *json) {
    FW_SCOPED_ARENA(scratch);
    fw_meshopt_coding coding = view->coding;
    char *data = editor->data.data + view->offset;
    fw_bytes packed = {0};
    if (coding.element_size == 0 || view->size <= MESHOPT_OVERHEAD)
        return;
    editor->has_failed |= !fw_meshopt_encode(editor->ctx, &scratch, (fw_bytes){data, view->size}, coding, &packed);
    if (editor->has_failed || packed.size + MESHOPT_OVERHEAD >= view->size)
        return;

    size_t count = view->size / coding.element_size;
    cJSON *extension = fw_gltf_object(editor, fw_gltf_object(editor, json, "extensions"), editor->source->meshopt);
    fw_gltf_put_number(editor, json, "byteLength", (double)view->size);
    fw_gltf_put_number(editor, extension, "count", (double)count);
    fw_gltf_put_number(editor, extension, "byteStride", (double)coding.element_size);
    fw_gltf_put(editor, extension, "mode", cJSON_CreateString(coding.is_indices ? "INDICES" : "ATTRIBUTES"));
    if (coding.is_on_grid)
        fw_gltf_put(editor, extension, "filter", cJSON_CreateString("EXPONENTIAL"));
    memcpy(data, packed.data, packed.size);
    view->size = packed.size;
}

void fw_gltf_settle_compression(fw_gltf_editor *editor) {
    const fw_gltf_document *source = editor->source;
    settle_draco(editor);

    /* A view that was read from its plain copy is written from it too. */
    cJSON *json = cJSON_GetArrayItem(fw_gltf_get(editor->root, "bufferViews"), 0);
    for (size_t i = 0; json && !editor->has_failed; i++, json = json->next) {
        if (i < source->view_count && !source->views[i].packed)
            fw_gltf_strip_compression(json);
        else if (i >= source->view_count && source->meshopt)
            compress_view(editor, (fw_gltf_new_view *)editor->views.data + (i - source->view_count), json);
    }
}

static bool stop(const fw_json *found, void *unused) {
    (void)found, (void)unused;
    return false;
}

/* Puts a name in one of the root's lists, or takes it out. Returns whether it was there. */
static bool set_listed(fw_gltf_editor *editor, const char *key, const char *name, bool is_wanted) {
    cJSON *list = fw_gltf_get(editor->root, key);
    cJSON *entry = fw_gltf_find_name(list, name);
    bool was_listed = entry != NULL;
    if (is_wanted && !was_listed)
        fw_gltf_put(editor, fw_gltf_array(editor, editor->root, key), NULL, cJSON_CreateString(name));
    if (!is_wanted && was_listed) {
        cJSON_Delete(cJSON_DetachItemViaPointer(list, entry));
        if (!list->child)
            cJSON_Delete(cJSON_DetachItemViaPointer(editor->root, list));
    }
    return was_listed;
}

void fw_gltf_declare_compression(fw_gltf_editor *editor) {
    for (size_t i = 0; i < FW_LENGTH(COMPRESSIONS); i++) {
        const char *name = COMPRESSIONS[i].name;
        bool is_left = !fw_gltf_visit(&(fw_json){.node = editor->root}, COMPRESSIONS[i].path, stop, NULL);
        set_listed(editor, "extensionsRequired", name, is_left);
        if (set_listed(editor, "extensionsUsed", name, is_left) && !is_left && !editor->drops_compression)
            fw_warn(editor->ctx, "dropped_data", "the geometry is written without %s", name);
    }
}
