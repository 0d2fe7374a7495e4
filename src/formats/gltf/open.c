#include "formats/gltf/open.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>

#include "base/binary.h"
#include "base/text.h"
#include "formats/gltf/draco.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/references.h"

#define MAX_MEMBERS 256

/* Names and families of extensions that leave the data of vertices where core glTF puts it. */
static const char *const HARMLESS_EXTENSIONS[] = {
    "KHR_mesh_quantization",  "KHR_materials_", "KHR_texture_",         "EXT_texture_",
    "MSFT_texture_",          "KHR_lights_",    "EXT_lights_",          "KHR_node_visibility",
    "KHR_animation_pointer",  "KHR_xmp",        "KHR_techniques_webgl", "VRM",
    "EXT_mesh_gpu_instancing"};

bool fw_is_glb(fw_bytes bytes) {
    return fw_starts_with(bytes, "glTF");
}

bool fw_is_gltf_text(fw_bytes bytes) {
    static const char *const KEYS[] = {"vertices", "asset", "accessors", "bufferViews", "meshes", NULL};
    return fw_json_first_key_among(bytes, KEYS) > 0;
}

static bool split_glb(fw_context *ctx, fw_bytes bytes, fw_bytes *json, fw_bytes *binary) {
    if (bytes.size < 20)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the GLB is cut off within its header");
    uint32_t version = fw_load_u32(bytes.data + 4);
    size_t length = fw_load_u32(bytes.data + 8);
    if (version != 2)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "the GLB has version %u; only glTF 2 is read", version);
    if (length > bytes.size)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the GLB is cut off: it has %zu of its %zu bytes", bytes.size,
                       length);
    for (size_t at = 12; at + 8 <= length;) {
        fw_bytes chunk = {bytes.data + at + 8, fw_load_u32(bytes.data + at)};
        uint32_t type = fw_load_u32(bytes.data + at + 4);
        if (chunk.size > length - at - 8)
            return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the GLB's chunk at byte %zu runs past its end", at);
        if (type == FW_GLB_JSON_CHUNK && !json->data)
            *json = fw_trim(chunk);
        else if (type == FW_GLB_BINARY_CHUNK && !binary->data)
            *binary = chunk;
        at += 8 + chunk.size;
    }
    return json->data || fw_fail(ctx, FW_ERROR_INVALID_FILE, "the GLB has no JSON chunk");
}

static bool check_version(fw_context *ctx, const fw_json *root) {
    fw_json asset = fw_json_member(root, "asset");
    fw_json member = fw_json_member(&asset, "version");
    const char *version = NULL;
    return fw_json_string(ctx, &member, &version) &&
           (fw_starts_with(fw_bytes_of(version), "2") ||
            fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "the file is glTF %.20s; only glTF 2 is read", version));
}

/* A member is found by a search, once for each use of its object, so a wide object would cost quadratic time. */
static bool check_widths(fw_context *ctx, const fw_json *value) {
    if (value->key && (strcmp(value->key, "extras") == 0 || strcmp(value->key, "extensions") == 0))
        return true;
    size_t count = 0;
    for (const cJSON *child = value->node->child; child; child = child->next)
        if (!check_widths(ctx, &(fw_json){child, value, child->string, count++}))
            return false;
    return !cJSON_IsObject(value->node) || fw_check_limit(ctx, count, "members of an object", MAX_MEMBERS, NULL) ||
           fw_fail_within(ctx, "%s", value->parent ? fw_json_path_of(value).text : "the glTF");
}

static bool check_required_extension(const fw_json *value, void *ctx) {
    const char *name = NULL;
    if (!fw_json_string(ctx, value, &name))
        return false;
    if (fw_find_word((const char *const[]){FW_GLTF_DRACO, FW_GLTF_MESHOPT, FW_GLTF_MESHOPT_KHR, NULL},
                     fw_bytes_of(name)) >= 0)
        return true;
    for (size_t i = 0; i < FW_LENGTH(HARMLESS_EXTENSIONS); i++)
        if (fw_starts_with(fw_bytes_of(name), HARMLESS_EXTENSIONS[i]))
            return true;
    return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT,
                   "the file requires the extension %.80s, which cannot be decoded; export it without", name);
}

/* Old UniVRM wrote -1 for an attribute that a primitive or a morph target lacks. */
static bool drop_absent_attributes(const fw_json *set, void *unused) {
    (void)unused;
    for (cJSON *attribute = set->node->child, *next = NULL; attribute; attribute = next) {
        next = attribute->next;
        if (cJSON_GetNumberValue(attribute) == -1)
            cJSON_Delete(cJSON_DetachItemViaPointer((cJSON *)set->node, attribute));
    }
    return true;
}

static bool percent_decode(fw_context *ctx, fw_arena *arena, fw_bytes text, fw_bytes *decoded) {
    char *out = FW_NEW_UNSET(ctx, arena, char, text.size);
    if (!out)
        return false;
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *at = text.data + i;
        bool is_escape = *at == '%' && i + 2 < text.size && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
        out[size++] = (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        i += is_escape ? 2 : 0;
    }
    *decoded = (fw_bytes){out, size};
    return true;
}

static bool decode_data_uri(fw_context *ctx, fw_arena *arena, const fw_json *uri, fw_bytes *content) {
    fw_bytes text = fw_bytes_of(uri->node->valuestring);
    fw_bytes header = fw_next_piece(&text, ',');
    if (!fw_contains(header, ";base64"))
        return percent_decode(ctx, arena, text, content);
    size_t size = BASE64_DECODE_LENGTH(text.size);
    uint8_t *data = FW_NEW_UNSET(ctx, arena, uint8_t, size);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!data)
        return false;
    if (!base64_decode_update(&decoder, &size, data, text.size, text.data))
        return fw_json_expected(ctx, uri, "valid base64");
    *content = (fw_bytes){(const char *)data, size};
    return true;
}

/* Leaves *content as it is if the owner has no URI, or the file that it names was not sent. */
static bool resolve_uri(fw_context *ctx, fw_arena *arena, const fw_json *owner, const fw_companions *companions,
                        fw_bytes *content) {
    fw_json uri = fw_json_member(owner, "uri");
    const char *text = NULL;
    if (!uri.node)
        return true;
    if (!fw_json_string(ctx, &uri, &text))
        return false;
    if (strncmp(text, "data:", strlen("data:")) == 0)
        return decode_data_uri(ctx, arena, &uri, content);
    FW_SCOPED_ARENA(scratch);
    fw_bytes name;
    if (!percent_decode(ctx, &scratch, fw_bytes_of(text), &name))
        return false;
    if (companions && !companions->find(companions->self, name, content))
        companions->find(companions->self, fw_bytes_of(text), content);
    return true;
}

static bool explain_missing_buffer(fw_context *ctx, const fw_json *buffer) {
    const char *uri = cJSON_GetStringValue(fw_gltf_get(buffer->node, "uri"));
    const cJSON *extensions = fw_gltf_get(buffer->node, "extensions");
    if (uri)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE,
                       "buffers[%zu] is in the file \"%.120s\"; send that as another part of the operation's request, "
                       "or export a GLB (a stored mesh must be self-contained)",
                       buffer->index, uri);
    if (cJSON_IsObject(extensions) && extensions->child)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "buffers[%zu] needs the extension %.80s, which cannot be decoded",
                       buffer->index, extensions->child->string);
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "buffers[%zu] has no uri and no GLB chunk", buffer->index);
}

/* A view and its meshopt extension state their bytes alike. */
static bool read_range(fw_context *ctx, const fw_json *json, const fw_gltf_list *buffers, fw_gltf_view *range) {
    fw_json buffer = fw_json_member(json, "buffer");
    fw_json length = fw_json_member(json, "byteLength");
    return fw_json_index(ctx, &buffer, buffers->count, "buffers", &range->buffer) &&
           fw_json_integer(ctx, &length, 0, UINT32_MAX, &range->bytes.size) &&
           fw_json_get_integer(ctx, json, "byteOffset", 0, UINT32_MAX, &range->offset);
}

static bool find_range(fw_context *ctx, const fw_json *json, const fw_gltf_list *buffers, const fw_bytes *contents,
                       fw_gltf_view *range) {
    fw_bytes content = contents[range->buffer];
    if (!content.data)
        return explain_missing_buffer(ctx, &buffers->items[range->buffer]);
    if (range->offset + range->bytes.size > content.size)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "%s ends at byte %zu, but buffers[%u] has %zu",
                       fw_json_path_of(json).text, range->offset + range->bytes.size, range->buffer, content.size);
    range->bytes.data = content.data + range->offset;
    return true;
}

static bool load_view(fw_context *ctx, fw_arena *arena, fw_gltf_document *document, const fw_json *json,
                      const fw_gltf_list *buffers, const fw_bytes *contents) {
    fw_gltf_view *view = &document->views[json->index];
    if (!read_range(ctx, json, buffers, view) || !fw_json_get_integer(ctx, json, "byteStride", 0, 252, &view->stride))
        return false;

    /* A plain copy, where there is one, serves. */
    const cJSON *meshopt = fw_gltf_meshopt_of(json->node);
    if (!meshopt || contents[view->buffer].data)
        return find_range(ctx, json, buffers, contents, view);

    fw_json extensions = fw_json_member(json, "extensions");
    fw_json extension = fw_json_member(&extensions, meshopt->string);
    fw_gltf_view *packed = FW_NEW(ctx, arena, fw_gltf_view, 1);
    view->packed = packed;
    document->meshopt = strcmp(meshopt->string, FW_GLTF_MESHOPT) == 0 ? FW_GLTF_MESHOPT : FW_GLTF_MESHOPT_KHR;
    return packed && read_range(ctx, &extension, buffers, packed) &&
           find_range(ctx, &extension, buffers, contents, packed) &&
           fw_gltf_unpack_meshopt(ctx, arena, document, &extension, view);
}

/* Content that is loaded leaves the tree, which every write copies. */
static fw_bytes *load_contents(fw_context *ctx, fw_arena *arena, const fw_gltf_list *owners,
                               const fw_companions *companions) {
    fw_bytes *contents = FW_NEW(ctx, arena, fw_bytes, owners->count + 1);
    for (size_t i = 0; contents && i < owners->count; i++) {
        if (!fw_check_running(ctx) || !resolve_uri(ctx, arena, &owners->items[i], companions, &contents[i]))
            return NULL;
        if (contents[i].data)
            cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)owners->items[i].node, "uri");
    }
    return contents;
}

static bool load_data(fw_context *ctx, fw_arena *arena, fw_gltf_document *document, fw_bytes binary,
                      const fw_companions *companions) {
    fw_gltf_list buffers, views, images;
    if (!fw_gltf_list_of(ctx, arena, &document->root, "buffers", &buffers) ||
        !fw_gltf_list_of(ctx, arena, &document->root, "bufferViews", &views) ||
        !fw_gltf_list_of(ctx, arena, &document->root, "images", &images))
        return false;
    fw_bytes *contents = load_contents(ctx, arena, &buffers, companions);
    document->images = contents ? load_contents(ctx, arena, &images, companions) : NULL;
    document->views = document->images ? FW_NEW(ctx, arena, fw_gltf_view, views.count) : NULL;
    if (!document->views)
        return false;
    if (buffers.count > 0 && !contents[0].data && !fw_gltf_get(buffers.items[0].node, "uri"))
        contents[0] = binary;
    for (size_t i = 0; i < buffers.count; i++)
        document->data_size += contents[i].size;
    document->view_count = views.count;
    document->image_count = images.count;
    for (size_t i = 0; i < views.count; i++)
        if (!load_view(ctx, arena, document, &views.items[i], &buffers, contents))
            return false;
    return true;
}

const fw_gltf_document *fw_gltf_open(fw_context *ctx, fw_arena *arena, fw_bytes bytes,
                                     const fw_companions *companions) {
    fw_bytes json = {0}, binary = {0};
    if (!fw_is_glb(bytes))
        json = bytes;
    else if (!split_glb(ctx, bytes, &json, &binary))
        return NULL;
    fw_gltf_document *document = FW_NEW(ctx, arena, fw_gltf_document, 1);
    if (!document)
        return NULL;
    const fw_json *root = &document->root;
    document->root.node = fw_json_parse_document(ctx, arena, json);
    bool ok = root->node && check_version(ctx, root) && check_widths(ctx, root) &&
              fw_gltf_visit(root, "extensionsRequired.*", check_required_extension, ctx) &&
              fw_gltf_visit(root, "meshes.*.primitives.*.attributes", drop_absent_attributes, NULL) &&
              fw_gltf_visit(root, "meshes.*.primitives.*.targets.*", drop_absent_attributes, NULL) &&
              fw_gltf_list_of(ctx, arena, root, "accessors", &document->accessors) &&
              fw_gltf_list_of(ctx, arena, root, "meshes", &document->meshes) &&
              fw_gltf_list_of(ctx, arena, root, "nodes", &document->nodes) &&
              fw_gltf_list_of(ctx, arena, root, "skins", &document->skins) &&
              fw_gltf_list_of(ctx, arena, root, "materials", &document->materials) &&
              fw_gltf_check_references(ctx, root) && load_data(ctx, arena, document, binary, companions) &&
              fw_gltf_unpack_draco(ctx, arena, document);
    return ok ? document : NULL;
}
