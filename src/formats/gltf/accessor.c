#include "formats/gltf/accessor.h"

#include "base/binary.h"

enum {
    /* An accessor without a view costs the file nothing, so it may not be much larger than the file. */
    FREE_ELEMENTS = 65536,
    ELEMENTS_PER_VERTEX = 16
};

static const char *const TYPE_NAMES[] = {[1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};

typedef struct elements {
    const char *data; /* NULL: all zero */
    size_t count, width, stride, component;
    bool is_normalized;
} elements;

typedef struct accessor_layout {
    elements dense, sparse_indices, sparse_values;
} accessor_layout;

const char *fw_gltf_type_name(size_t width) {
    return TYPE_NAMES[width];
}

size_t fw_gltf_width(const fw_gltf_document *document, uint32_t accessor) {
    const char *type = cJSON_GetStringValue(fw_gltf_get(document->accessors.items[accessor].node, "type"));
    for (size_t width = 1; type && width < FW_LENGTH(TYPE_NAMES); width++)
        if (TYPE_NAMES[width] && strcmp(TYPE_NAMES[width], type) == 0)
            return width;
    return 0;
}

size_t fw_gltf_component_size(size_t component) {
    return component <= FW_GLTF_UNSIGNED_BYTE ? 1 : component <= FW_GLTF_UNSIGNED_SHORT ? 2 : 4;
}

bool fw_gltf_component(fw_context *ctx, const fw_json *owner, size_t last, size_t *component) {
    fw_json member = fw_json_member(owner, "componentType");
    return fw_json_integer(ctx, &member, FW_GLTF_BYTE, last, component) &&
           (*component != FW_GLTF_UNSIGNED_INT - 1 || fw_json_expected(ctx, &member, "a component type of glTF"));
}

static bool locate(const fw_gltf_decoder *decoder, const fw_json *owner, elements *run) {
    uint32_t index = fw_gltf_index(owner->node, "bufferView");
    if (index == FW_NONE)
        return fw_json_expected(decoder->ctx, owner, "an object with a bufferView");
    const fw_gltf_view *view = &decoder->document->views[index];
    size_t offset = 0, size = run->width * fw_gltf_component_size(run->component);
    if (!fw_json_get_integer(decoder->ctx, owner, "byteOffset", 0, UINT32_MAX, &offset))
        return false;
    run->stride = view->stride ? view->stride : size;
    if (run->stride < size || offset + (run->count - 1) * run->stride + size > view->bytes.size)
        return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "the %zu elements of %s do not fit in bufferViews[%u]",
                       run->count, fw_json_path_of(owner).text, index);
    run->data = view->bytes.data + offset;
    return true;
}

static bool describe(const fw_gltf_decoder *decoder, uint32_t accessor, accessor_layout *layout) {
    fw_context *ctx = decoder->ctx;
    const fw_json *json = &decoder->document->accessors.items[accessor];
    fw_json count = fw_json_member(json, "count"), type = fw_json_member(json, "type");
    *layout = (accessor_layout){.dense = {.width = fw_gltf_width(decoder->document, accessor),
                                          .is_normalized = cJSON_IsTrue(fw_gltf_get(json->node, "normalized"))}};
    elements *dense = &layout->dense;
    if (dense->width == 0)
        return fw_json_expected(ctx, &type, "SCALAR, VEC2, VEC3, VEC4 or MAT4");
    if (!fw_json_integer(ctx, &count, 1, UINT32_MAX, &dense->count) ||
        !fw_gltf_component(ctx, json, FW_GLTF_FLOAT, &dense->component))
        return false;
    layout->sparse_values = *dense;
    if (fw_gltf_index(json->node, "bufferView") != FW_NONE
            ? !locate(decoder, json, dense)
            : !fw_check_limit(ctx, dense->count, "elements in an accessor without data",
                              FREE_ELEMENTS + ELEMENTS_PER_VERTEX * decoder->document->data_size +
                                  decoder->document->unpacked_size,
                              NULL))
        return false;
    fw_json sparse = fw_json_member(json, "sparse");
    if (!sparse.node)
        return true;
    fw_json sparse_count = fw_json_member(&sparse, "count");
    fw_json indices = fw_json_member(&sparse, "indices"), values = fw_json_member(&sparse, "values");
    if (!fw_json_integer(ctx, &sparse_count, 1, dense->count, &layout->sparse_values.count))
        return false;
    layout->sparse_indices = (elements){.count = layout->sparse_values.count, .width = 1};
    return fw_gltf_component(ctx, &indices, FW_GLTF_UNSIGNED_INT, &layout->sparse_indices.component) &&
           locate(decoder, &indices, &layout->sparse_indices) && locate(decoder, &values, &layout->sparse_values);
}

bool fw_gltf_count(fw_gltf_decoder *decoder, uint32_t accessor, size_t *count) {
    accessor_layout layout;
    if (!describe(decoder, accessor, &layout))
        return false;
    *count = layout.dense.count;
    return true;
}

FW_INLINE double number_at(const elements *run, size_t element, size_t k) {
    const char *at = run->data + element * run->stride;
    switch (run->component) {
    case FW_GLTF_FLOAT:
        return fw_load_float(at + 4 * k);
    case FW_GLTF_UNSIGNED_INT:
        return fw_load_u32(at + 4 * k);
    case FW_GLTF_UNSIGNED_SHORT:
        return run->is_normalized ? fw_load_u16(at + 2 * k) / 65535.0 : fw_load_u16(at + 2 * k);
    case FW_GLTF_SHORT:
        return run->is_normalized ? fw_max((int16_t)fw_load_u16(at + 2 * k) / 32767.0, -1)
                                  : (int16_t)fw_load_u16(at + 2 * k);
    case FW_GLTF_UNSIGNED_BYTE:
        return run->is_normalized ? (uint8_t)at[k] / 255.0 : (uint8_t)at[k];
    default:
        return run->is_normalized ? fw_max((int8_t)at[k] / 127.0, -1) : (int8_t)at[k];
    }
}

double fw_gltf_stored_number(const char *element, size_t component, size_t k) {
    return number_at(&(elements){.data = element, .component = component}, 0, k);
}

static bool spend(fw_gltf_decoder *decoder, size_t count) {
    fw_context *ctx = decoder->ctx;
    decoder->decoded += count;
    return fw_check_limit(ctx, decoder->decoded, "accessor elements", ELEMENTS_PER_VERTEX * ctx->limits.vertices,
                          "max-vertices") &&
           fw_check_running(ctx);
}

static double *unpack(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor, const elements *run) {
    double *values = spend(decoder, run->count)
                         ? fw_arena_allocate(decoder->ctx, arena, run->count * run->width, sizeof(double), !run->data)
                         : NULL;
    for (size_t i = 0; values && run->data && i < run->count; i++) {
        for (size_t k = 0; k < run->width; k++) {
            double value = values[i * run->width + k] = number_at(run, i, k);
            if (!(fabs(value) <= FW_MAX_COORDINATE)) {
                fw_set_error(decoder->ctx, FW_ERROR_INVALID_FILE,
                             "element %zu of accessors[%u] is not a number, or is beyond 1e30", i, accessor);
                return NULL;
            }
        }
    }
    return values;
}

static bool describe_as(fw_gltf_decoder *decoder, uint32_t accessor, size_t count, size_t width,
                        accessor_layout *layout) {
    if (!describe(decoder, accessor, layout))
        return false;
    if (layout->dense.count != count || layout->dense.width != width)
        return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "accessors[%u] holds %zu %s, where %zu %s are needed",
                       accessor, layout->dense.count, TYPE_NAMES[layout->dense.width], count, TYPE_NAMES[width]);
    return true;
}

static uint32_t *unpack_sparse_indices(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor,
                                       const accessor_layout *layout) {
    uint32_t *indices = FW_NEW_UNSET(decoder->ctx, arena, uint32_t, layout->sparse_indices.count);
    for (size_t i = 0; indices && i < layout->sparse_indices.count; i++) {
        double index = number_at(&layout->sparse_indices, i, 0);
        if (index < 0 || index >= (double)layout->dense.count || (i > 0 && index <= indices[i - 1])) {
            fw_set_error(decoder->ctx, FW_ERROR_INVALID_FILE,
                         "the sparse indices of accessors[%u] must rise and stay below %zu, but one is %.0f", accessor,
                         layout->dense.count, index);
            return NULL;
        }
        indices[i] = (uint32_t)index;
    }
    return indices;
}

double *fw_gltf_decode(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor, size_t count, size_t width) {
    accessor_layout layout;
    if (!describe_as(decoder, accessor, count, width, &layout))
        return NULL;
    double *values = unpack(decoder, arena, accessor, &layout.dense);
    if (!values || !layout.sparse_indices.data)
        return values;
    FW_SCOPED_ARENA(scratch);
    const uint32_t *indices = unpack_sparse_indices(decoder, &scratch, accessor, &layout);
    const double *changes = indices ? unpack(decoder, &scratch, accessor, &layout.sparse_values) : NULL;
    for (size_t i = 0; changes && i < layout.sparse_indices.count; i++)
        memcpy(values + indices[i] * width, changes + i * width, width * sizeof *values);
    return changes ? values : NULL;
}

bool fw_gltf_decode_deltas(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor, size_t count,
                           fw_shape *deltas) {
    accessor_layout layout;
    *deltas = (fw_shape){0};
    if (!describe_as(decoder, accessor, count, 3, &layout))
        return false;
    if (layout.dense.data) {
        FW_SCOPED_ARENA(scratch);
        const fw_vec3 *all = fw_gltf_decode_vectors(decoder, &scratch, accessor, count);
        return all && fw_shape_from_deltas(decoder->ctx, arena, NULL, all, count, deltas);
    }
    if (!layout.sparse_indices.data)
        return true;
    uint32_t *indices = unpack_sparse_indices(decoder, arena, accessor, &layout);
    fw_vec3 *values = indices ? (fw_vec3 *)unpack(decoder, arena, accessor, &layout.sparse_values) : NULL;
    *deltas = (fw_shape){.vertices = indices, .deltas = values};
    for (size_t i = 0; values && i < layout.sparse_indices.count; i++) {
        indices[deltas->count] = indices[i];
        values[deltas->count] = values[i];
        deltas->count += !fw_is_zero(values[i]);
    }
    return values != NULL;
}
