#include "formats/gltf/draco.h"

#include "base/text.h"
#include "formats/gltf/accessor.h"
#include "formats/gltf/draco_decoder.h"
#include "formats/gltf/references.h"

enum {
    MAX_ATTRIBUTES = 64,
    /* The memory of the JSON that an unpacked accessor may add. */
    JSON_PER_ACCESSOR = 4096
};

typedef struct unpacker {
    fw_context *ctx;
    fw_arena *arena;
    fw_gltf_document *document;
    size_t file_view_count, accessor_count; /* the latter with those that were added */
    size_t points, triangles;               /* of all streams so far */

    /* Of one primitive. */
    fw_arena scratch;
    uint32_t stream;
    fw_draco_mesh *mesh;
    float *weights[MAX_ATTRIBUTES];
    size_t weight_sets;
} unpacker;

static cJSON *extension_of(const cJSON *primitive) {
    return fw_gltf_get(fw_gltf_get(primitive, "extensions"), FW_GLTF_DRACO);
}

static uint32_t view_of(const fw_gltf_document *document, uint32_t accessor) {
    return accessor < document->accessors.count ? fw_gltf_index(document->accessors.items[accessor].node, "bufferView")
                                                : FW_NONE;
}

/* True if the accessor holds this attribute of a stream, or with FW_NONE its corners. */
static bool is_from(const fw_gltf_document *document, uint32_t accessor, uint32_t stream, uint32_t id) {
    uint32_t index = view_of(document, accessor);
    const fw_gltf_view *view = index == FW_NONE ? NULL : &document->views[index];
    return view && view->buffer == FW_GLTF_FROM_DRACO && view->draco_stream == stream && view->draco_id == id;
}

bool fw_gltf_matches_draco(const fw_gltf_document *document, const cJSON *primitive) {
    const cJSON *extension = extension_of(primitive), *ids = fw_gltf_get(extension, "attributes");
    uint32_t stream = fw_gltf_index(extension, "bufferView");
    if (!cJSON_IsObject(ids) || !is_from(document, fw_gltf_index(primitive, "indices"), stream, FW_NONE))
        return false;
    for (const cJSON *id = ids->child; id; id = id->next) {
        uint32_t accessor = fw_gltf_index(fw_gltf_get(primitive, "attributes"), id->string);
        if (!is_from(document, accessor, stream, (uint32_t)id->valueint))
            return false;
    }
    return true;
}

static bool is_plain(const fw_gltf_document *document, uint32_t accessor) {
    uint32_t view = view_of(document, accessor);
    return accessor == FW_NONE || (view != FW_NONE && document->views[view].buffer != FW_GLTF_FROM_DRACO);
}

static bool has_plain_copy(const fw_gltf_document *document, const cJSON *primitive) {
    const cJSON *attributes = fw_gltf_get(primitive, "attributes");
    for (const cJSON *attribute = attributes ? attributes->child : NULL; attribute; attribute = attribute->next)
        if (!is_plain(document, (uint32_t)attribute->valueint))
            return false;
    return is_plain(document, fw_gltf_index(primitive, "indices"));
}

/* Replaces a member, or with no key appends an item. Takes the value, which may be NULL, and returns it. */
static cJSON *put(unpacker *self, cJSON *parent, const char *key, cJSON *value) {
    if (key)
        cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
    if (parent && (key ? cJSON_AddItemToObjectCS(parent, key, value) : cJSON_AddItemToArray(parent, value)))
        return value;
    cJSON_Delete(value);
    fw_set_memory_error(self->ctx, sizeof *value);
    return NULL;
}

static bool put_number(unpacker *self, cJSON *parent, const char *key, size_t value) {
    return put(self, parent, key, cJSON_CreateNumber((double)value));
}

/* The accessor that a member of `owner` names. If there is none, or it has data already, a new one takes its place:
 * two streams number their points differently. */
static cJSON *claim_accessor(unpacker *self, cJSON *owner, const char *key) {
    const fw_gltf_document *document = self->document;
    uint32_t index = fw_gltf_index(owner, key);
    cJSON *named = index < document->accessors.count ? (cJSON *)document->accessors.items[index].node : NULL;
    if (!fw_arena_account(self->ctx, self->arena, JSON_PER_ACCESSOR))
        return NULL;
    if (named && view_of(document, index) == FW_NONE)
        return named;

    cJSON *made = put(self, fw_gltf_get(document->root.node, "accessors"), NULL, cJSON_CreateObject());
    if (!made || (cJSON_IsTrue(fw_gltf_get(named, "normalized")) && !put(self, made, "normalized", cJSON_CreateTrue())))
        return NULL;
    if (index == FW_NONE)
        return put_number(self, owner, "indices", self->accessor_count++) ? made : NULL;
    cJSON_SetNumberHelper(fw_gltf_get(owner, key), (double)self->accessor_count++);
    return made;
}

typedef struct layout {
    size_t component, width, count, stride;
} layout;

/* Gives the accessor a new view, and returns its bytes. Some exporters state the count from before the encoding. */
static char *add_view(unpacker *self, cJSON *accessor, layout shape, uint32_t id) {
    fw_gltf_document *document = self->document;
    size_t size = shape.count * shape.stride, offset = document->unpacked_size;
    char *data = accessor ? fw_gltf_allocate_unpacked(self->ctx, self->arena, document, size) : NULL;
    cJSON *view = data ? put(self, fw_gltf_get(document->root.node, "bufferViews"), NULL, cJSON_CreateObject()) : NULL;
    if (!view)
        return NULL;
    document->views[document->view_count] = (fw_gltf_view){.bytes = {data, size},
                                                           .buffer = FW_GLTF_FROM_DRACO,
                                                           .offset = offset,
                                                           .stride = shape.stride,
                                                           .draco_stream = self->stream,
                                                           .draco_id = id};
    static const char *const OUTDATED[] = {"byteOffset", "min", "max", "sparse"};
    for (size_t i = 0; i < FW_LENGTH(OUTDATED); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(accessor, OUTDATED[i]);
    bool ok = put_number(self, view, "target", id == FW_NONE ? FW_GLTF_FOR_INDICES : FW_GLTF_FOR_VERTICES) &&
              (id == FW_NONE || put_number(self, view, "byteStride", shape.stride)) &&
              put_number(self, accessor, "bufferView", document->view_count++) &&
              put_number(self, accessor, "componentType", shape.component) &&
              put_number(self, accessor, "count", shape.count) &&
              put(self, accessor, "type", cJSON_CreateString(fw_gltf_type_name(shape.width)));
    return ok ? data : NULL;
}

static bool unpack_corners(unpacker *self, cJSON *primitive) {
    layout shape = {fw_draco_point_count(self->mesh) < UINT16_MAX ? FW_GLTF_UNSIGNED_SHORT : FW_GLTF_UNSIGNED_INT, 1,
                    3 * fw_draco_triangle_count(self->mesh), 0};
    shape.stride = fw_gltf_component_size(shape.component);
    cJSON_DeleteItemFromObjectCaseSensitive(primitive, "mode"); /* a stream holds no strips */
    char *data = add_view(self, claim_accessor(self, primitive, "indices"), shape, FW_NONE);
    return data && (fw_draco_read_corners(self->mesh, shape.stride, data) ||
                    fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "a triangle of the Draco data names no vertex"));
}

static bool put_bounds(unpacker *self, cJSON *accessor, const char *data, layout shape) {
    fw_box box = fw_box_empty();
    for (size_t v = 0; v < shape.count; v++) {
        fw_vec3 point;
        for (size_t k = 0; k < 3; k++)
            point.axis[k] = fw_gltf_stored_number(data + v * shape.stride, shape.component, k);
        fw_box_include(&box, point);
    }
    return put(self, accessor, "min", cJSON_CreateDoubleArray(box.min.axis, 3)) &&
           put(self, accessor, "max", cJSON_CreateDoubleArray(box.max.axis, 3));
}

/* Draco's rounding takes directions off unit length and colours out of range, which plain glTF does not allow. */
static void mend_floats(unpacker *self, fw_bytes name, float *values, layout shape) {
    if (fw_starts_with(name, "WEIGHTS_") && shape.width == 4)
        self->weights[self->weight_sets++] = values;
    for (size_t i = 0; fw_starts_with(name, "COLOR_") && i < shape.count * shape.width; i++)
        values[i] = fminf(fmaxf(values[i], 0), 1);
    if (shape.width < 3 || !(fw_starts_with(name, "NORMAL") || fw_starts_with(name, "TANGENT")))
        return;
    for (float *row = values; row < values + shape.count * shape.width; row += shape.width) {
        fw_vec3 unit = fw_normalize(fw_vec(row[0], row[1], row[2]));
        for (size_t k = 0; k < shape.width; k++)
            row[k] = k < 3 ? (float)unit.axis[k] : copysignf(1, row[k]);
    }
}

/* Nor do rounded weights add up to 1. */
static void mend_weights(const unpacker *self) {
    for (size_t v = 0; v < fw_draco_point_count(self->mesh); v++) {
        double sum = 0;
        for (size_t i = 0; i < 4 * self->weight_sets; i++)
            sum += self->weights[i / 4][4 * v + i % 4];
        for (size_t i = 0; sum > 0 && i < 4 * self->weight_sets; i++) {
            float *weight = &self->weights[i / 4][4 * v + i % 4];
            *weight = (float)(fw_clamp(*weight / sum, 0, 1));
        }
    }
}

static bool unpack_attribute(unpacker *self, cJSON *attributes, const fw_json *member) {
    fw_context *ctx = self->ctx;
    const fw_gltf_document *document = self->document;
    uint32_t index = fw_gltf_index(attributes, member->key);
    if (index == FW_NONE)
        return true;
    if (index >= document->accessors.count)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the Draco attribute %.80s is listed twice", member->key);

    /* The accessor says how the numbers are stored. */
    size_t id = 0;
    layout shape = {.width = fw_gltf_width(document, index), .count = fw_draco_point_count(self->mesh)};
    if (!fw_json_integer(ctx, member, 0, INT32_MAX, &id) ||
        !fw_gltf_component(ctx, &document->accessors.items[index], FW_GLTF_FLOAT, &shape.component))
        return false;
    if (shape.width == 0)
        return fw_json_expected(ctx, &document->accessors.items[index], "a scalar or a vector");
    shape.stride = 4 * fw_divide_up(shape.width * fw_gltf_component_size(shape.component), 4);

    cJSON *accessor = claim_accessor(self, attributes, member->key);
    char *data = add_view(self, accessor, shape, (uint32_t)id);
    if (!data)
        return false;
    if (!fw_draco_read_attribute(self->mesh, (uint32_t)id, shape.component, shape.width, shape.stride, data))
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the Draco data has no attribute %zu that fits %.80s, accessors[%u]",
                       id, member->key, index);
    if (shape.component == FW_GLTF_FLOAT)
        mend_floats(self, fw_bytes_of(member->key), (void *)data, shape);
    return strcmp(member->key, "POSITION") != 0 || shape.width != 3 || put_bounds(self, accessor, data, shape);
}

static bool admit(void *argument, size_t points, size_t triangles, size_t memory) {
    unpacker *self = argument;
    self->points += points;
    self->triangles += triangles;
    return fw_mesh_check_size(self->ctx, self->points, 3 * self->triangles) && fw_check_running(self->ctx) &&
           fw_arena_account(self->ctx, &self->scratch, memory);
}

static bool decode_stream(unpacker *self) {
    fw_context *ctx = self->ctx;
    fw_bytes bytes = self->document->views[self->stream].bytes;
    switch (fw_draco_decode(bytes.data, bytes.size, admit, self, &self->mesh)) {
    case FW_DRACO_OK:
        return fw_arena_defer(ctx, &self->scratch, fw_draco_release, self->mesh) &&
               (fw_draco_triangle_count(self->mesh) > 0 ||
                fw_fail(ctx, FW_ERROR_INVALID_FILE, "the Draco data in bufferViews[%u] is empty", self->stream));
    case FW_DRACO_DAMAGED:
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the Draco data in bufferViews[%u] is damaged", self->stream);
    case FW_DRACO_UNSUPPORTED:
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT,
                       "the Draco data in bufferViews[%u] is not a triangle mesh of bitstream 2.2 or older; export the "
                       "file without " FW_GLTF_DRACO,
                       self->stream);
    case FW_DRACO_NO_MEMORY:
        fw_set_memory_error(ctx, bytes.size);
        return false;
    default:
        return false;
    }
}

static bool unpack_primitive(const fw_json *primitive, void *argument) {
    unpacker *self = argument;
    fw_context *ctx = self->ctx;
    fw_json extensions = fw_json_member(primitive, "extensions");
    fw_json extension = fw_json_member(&extensions, FW_GLTF_DRACO);
    if (!extension.node || has_plain_copy(self->document, primitive->node) ||
        fw_gltf_matches_draco(self->document, primitive->node))
        return true;

    fw_json stream = fw_json_member(&extension, "bufferView"), ids = fw_json_member(&extension, "attributes");
    cJSON *attributes = fw_gltf_get(primitive->node, "attributes");
    if (!cJSON_IsObject(ids.node) || !fw_gltf_get(ids.node, "POSITION"))
        return fw_json_expected(ctx, &ids, "an object with a POSITION");
    self->weight_sets = 0;
    bool ok = fw_json_index(ctx, &stream, self->file_view_count, "bufferViews", &self->stream) &&
              fw_check_limit(ctx, (size_t)cJSON_GetArraySize(ids.node), "Draco attributes", MAX_ATTRIBUTES, NULL) &&
              decode_stream(self) && unpack_corners(self, (cJSON *)primitive->node);
    for (const cJSON *id = ids.node->child; ok && id; id = id->next)
        ok = unpack_attribute(self, attributes, &(fw_json){id, &ids, id->string, 0});
    if (ok)
        mend_weights(self);
    fw_arena_release(&self->scratch);
    return ok;
}

static bool count_views(const fw_json *primitive, void *count) {
    const cJSON *extension = extension_of(primitive->node);
    if (extension)
        *(size_t *)count += 1 + (size_t)cJSON_GetArraySize(fw_gltf_get(extension, "attributes"));
    return true;
}

bool fw_gltf_unpack_draco(fw_context *ctx, fw_arena *arena, fw_gltf_document *document) {
    size_t added = 0;
    fw_gltf_visit(&document->root, "meshes.*.primitives.*", count_views, &added);
    if (added == 0)
        return true;
    fw_gltf_view *views = FW_NEW(ctx, arena, fw_gltf_view, document->view_count + added);
    if (!views)
        return false;
    document->views = memcpy(views, document->views, document->view_count * sizeof *views);
    unpacker self = {ctx, arena, document, .file_view_count = document->view_count,
                     .accessor_count = document->accessors.count};
    return fw_gltf_visit(&document->root, "meshes.*.primitives.*", unpack_primitive, &self) &&
           fw_gltf_list_of(ctx, arena, &document->root, "accessors", &document->accessors);
}
