#include "formats/gltf/editor.h"

#include <stdlib.h>

#include "base/binary.h"

enum {
    /* The JSON that a sparse accessor takes beyond a dense one. */
    SPARSE_OVERHEAD = 160,
    /* With meshopt, a sparse accessor takes this much more JSON and a byte for each index, and a dense one takes a byte
     * for this many vertices that stay. */
    PACKED_SPARSE_OVERHEAD = 400,
    PACKED_ZEROS_PER_BYTE = 5,
    /* The bits that rounding leaves to the largest delta, and adds to those that a quantized attribute had. */
    DELTA_BITS = 13,
    SPARE_BITS = 5,
    /* New JSON is charged in steps of at least this size. */
    CREDIT_STEP = 4096
};

void fw_gltf_editor_release(fw_gltf_editor *editor) {
    cJSON_Delete(editor->root);
    fw_buffer_release(&editor->data);
    fw_buffer_release(&editor->views);
    fw_buffer_release(&editor->replaced);
    fw_arena_release(&editor->arena);
}

static size_t memory_of(const cJSON *value) {
    size_t size = 2 * sizeof *value + (value->valuestring ? strlen(value->valuestring) : 0) +
                  (value->string ? strlen(value->string) : 0);
    for (const cJSON *child = value->child; child; child = child->next)
        size += memory_of(child);
    return size;
}

cJSON *fw_gltf_copy(fw_gltf_editor *editor, const cJSON *value) {
    editor->has_failed =
        editor->has_failed || !value || !fw_arena_account(editor->ctx, &editor->arena, memory_of(value));
    return editor->has_failed ? NULL : cJSON_Duplicate(value, true);
}

static void fail_for_memory(fw_gltf_editor *editor) {
    if (!editor->has_failed)
        fw_set_memory_error(editor->ctx, sizeof(cJSON));
    editor->has_failed = true;
}

bool fw_gltf_edit(fw_context *ctx, const fw_gltf_document *source, fw_gltf_editor *editor) {
    fw_buffer empty = {.budget = ctx->budget};
    *editor = (fw_gltf_editor){.ctx = ctx, .source = source, .data = empty, .views = empty, .replaced = empty};
    editor->root = fw_gltf_copy(editor, source->root.node);
    if (!editor->root)
        fail_for_memory(editor);
    return !editor->has_failed;
}

/* For the value alone: its children were charged when they were put or copied. */
static bool charge(fw_gltf_editor *editor, const cJSON *value) {
    bool owns_text = value->valuestring && !(value->type & cJSON_IsReference);
    size_t size = 2 * sizeof *value + (owns_text ? strlen(value->valuestring) : 0);
    if (size > editor->credit) {
        editor->has_failed = editor->has_failed || !fw_arena_account(editor->ctx, &editor->arena, size + CREDIT_STEP);
        if (editor->has_failed)
            return false;
        editor->credit += size + CREDIT_STEP;
    }
    editor->credit -= size;
    return true;
}

cJSON *fw_gltf_put(fw_gltf_editor *editor, cJSON *parent, const char *key, cJSON *value) {
    bool is_put = parent && value && charge(editor, value);
    if (is_put && !key)
        is_put = cJSON_AddItemToArray(parent, value);
    else if (is_put)
        is_put = fw_gltf_get(parent, key) ? cJSON_ReplaceItemInObjectCaseSensitive(parent, key, value)
                                          : cJSON_AddItemToObjectCS(parent, key, value);
    if (is_put)
        return value;
    cJSON_Delete(value);
    fail_for_memory(editor);
    return NULL;
}

void fw_gltf_put_number(fw_gltf_editor *editor, cJSON *parent, const char *key, double value) {
    fw_gltf_put(editor, parent, key, cJSON_CreateNumber(value));
}

cJSON *fw_gltf_array(fw_gltf_editor *editor, cJSON *parent, const char *key) {
    cJSON *member = fw_gltf_get(parent, key);
    return cJSON_IsArray(member) ? member : fw_gltf_put(editor, parent, key, cJSON_CreateArray());
}

cJSON *fw_gltf_object(fw_gltf_editor *editor, cJSON *parent, const char *key) {
    cJSON *member = key ? fw_gltf_get(parent, key) : NULL;
    return cJSON_IsObject(member) ? member : fw_gltf_put(editor, parent, key, cJSON_CreateObject());
}

cJSON **fw_gltf_items(fw_gltf_editor *editor, const cJSON *array, size_t extra) {
    cJSON **items = FW_NEW(editor->ctx, &editor->arena, cJSON *, (size_t)cJSON_GetArraySize(array) + extra);
    editor->has_failed |= !items;
    size_t count = 0;
    for (cJSON *item = items && array ? array->child : NULL; item; item = item->next)
        items[count++] = item;
    return items;
}

static char *add_view(fw_gltf_editor *editor, cJSON *owner, size_t size, fw_gltf_use use, fw_meshopt_coding coding) {
    size_t index = editor->source->view_count + editor->views.size / sizeof(fw_gltf_new_view);
    fw_gltf_new_view view = {editor->data.size, size, coding};
    fw_buffer_append(&editor->views, &view, sizeof view);
    cJSON *json = fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "bufferViews"), NULL);
    if (use != FW_GLTF_FOR_OTHER)
        fw_gltf_put_number(editor, json, "target", use);
    fw_gltf_put_number(editor, owner, "bufferView", (double)index);
    char *room = fw_buffer_extend(&editor->data, size);
    editor->has_failed = editor->has_failed || !fw_buffer_check(editor->ctx, &editor->data) ||
                         !fw_buffer_check(editor->ctx, &editor->views);
    return editor->has_failed ? NULL : room;
}

char *fw_gltf_add_view(fw_gltf_editor *editor, cJSON *owner, size_t size, fw_gltf_use use) {
    return add_view(editor, owner, size, use, (fw_meshopt_coding){0});
}

static cJSON *add_accessor(fw_gltf_editor *editor, size_t component, size_t count, size_t width, uint32_t replaces,
                           uint32_t *index) {
    *index = (uint32_t)(editor->source->accessors.count + editor->replaced.size / sizeof replaces);
    fw_buffer_append(&editor->replaced, &replaces, sizeof replaces);
    editor->has_failed = editor->has_failed || !fw_buffer_check(editor->ctx, &editor->replaced);
    cJSON *json =
        editor->has_failed ? NULL : fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "accessors"), NULL);
    fw_gltf_put_number(editor, json, "componentType", (double)component);
    fw_gltf_put_number(editor, json, "count", (double)count);
    fw_gltf_put(editor, json, "type", cJSON_CreateString(fw_gltf_type_name(width)));
    static const char *const KEPT[] = {"name", "extras", "extensions"};
    for (size_t i = 0; replaces != FW_NONE && i < FW_LENGTH(KEPT); i++) {
        const cJSON *kept = fw_gltf_get(editor->source->accessors.items[replaces].node, KEPT[i]);
        if (kept)
            fw_gltf_put(editor, json, KEPT[i], fw_gltf_copy(editor, kept));
    }
    return json;
}

static void put_bounds(fw_gltf_editor *editor, cJSON *accessor, const double *values, size_t count, size_t width,
                       bool includes_zero) {
    cJSON *min = fw_gltf_array(editor, accessor, "min"), *max = fw_gltf_array(editor, accessor, "max");
    for (size_t k = 0; k < width; k++) {
        double low = includes_zero ? 0 : INFINITY, high = includes_zero ? 0 : -INFINITY;
        bool is_in_range = true;
        for (size_t i = 0; i < count; i++) {
            low = fw_min(low, values[i * width + k]);
            high = fw_max(high, values[i * width + k]);
            is_in_range &= fabs(values[i * width + k]) <= FW_MAX_COORDINATE;
        }
        if (!is_in_range && !editor->has_failed)
            fw_set_error(editor->ctx, FW_ERROR_UNSOLVABLE,
                         "the result has a number beyond 1e30 in its node's own space");
        editor->has_failed |= !is_in_range;
        if (editor->has_failed)
            return;
        fw_gltf_put_number(editor, min, NULL, (float)low);
        fw_gltf_put_number(editor, max, NULL, (float)high);
    }
}

static void put_floats(fw_gltf_editor *editor, cJSON *owner, const double *values, size_t count, fw_gltf_use use,
                       fw_meshopt_coding coding) {
    char *out = add_view(editor, owner, count * sizeof(float), use, coding);
    for (size_t i = 0; out && i < count; i++)
        memcpy(out + i * sizeof(float), &(float){(float)values[i]}, sizeof(float));
}

/* A copy on a grid that has about 2^bits steps across the widest component, taken from 0 if `includes_zero`. Returns
 * the values themselves if they are too many steps from 0, or on failure. */
static const double *round_to_grid(fw_gltf_editor *editor, fw_arena *arena, const double *values, size_t count,
                                   int bits, bool includes_zero, fw_meshopt_coding *coding) {
    size_t width = coding->element_size / sizeof(float);
    double extent = 0, reach = 0;
    for (size_t i = 0; i < count * width; i++) {
        extent = fw_max(extent, fabs(values[i] - (includes_zero ? 0 : values[i % width])));
        reach = fw_max(reach, fabs(values[i]));
    }
    int exponent = 0;
    frexp(extent, &exponent);
    exponent -= bits;
    if (!(extent > 0 && reach < ldexp(1, exponent + 22)) || abs(exponent) > 100)
        return values;

    double *rounded = FW_NEW_UNSET(editor->ctx, arena, double, count *width);
    editor->has_failed |= !rounded;
    if (!rounded)
        return values;
    double step = ldexp(1, exponent);
    for (size_t i = 0; i < count * width; i++)
        rounded[i] = step * rint(values[i] / step);
    coding->is_on_grid = true;
    coding->exponent = exponent;
    return rounded;
}

uint32_t fw_gltf_add_floats(fw_gltf_editor *editor, const double *values, size_t count, size_t width, fw_gltf_use use,
                            uint32_t replaces) {
    FW_SCOPED_ARENA(scratch);
    fw_meshopt_coding coding = {.element_size = width * sizeof(float)};
    if (editor->source->meshopt && use == FW_GLTF_FOR_VERTICES && replaces != FW_NONE) {
        size_t size =
            fw_gltf_component_size(fw_gltf_index(editor->source->accessors.items[replaces].node, "componentType"));
        if (size < sizeof(float))
            values = round_to_grid(editor, &scratch, values, count, 8 * (int)size + SPARE_BITS, false, &coding);
    }

    uint32_t index = 0;
    cJSON *accessor = add_accessor(editor, FW_GLTF_FLOAT, count, width, replaces, &index);
    put_bounds(editor, accessor, values, count, width, false);
    put_floats(editor, accessor, values, count * width, use, coding);
    return index;
}

/* The largest value of a type is not an index: it restarts a strip. */
static size_t index_size(size_t largest) {
    return largest < UINT16_MAX ? 2 : 4;
}

static size_t index_component(size_t size) {
    return size == 2 ? FW_GLTF_UNSIGNED_SHORT : FW_GLTF_UNSIGNED_INT;
}

static void put_indices(fw_gltf_editor *editor, cJSON *owner, const uint32_t *indices, size_t count, size_t size,
                        fw_gltf_use use) {
    char *out =
        add_view(editor, owner, count * size, use, (fw_meshopt_coding){.element_size = size, .is_indices = true});
    if (out && size == sizeof *indices)
        memcpy(out, indices, count * size);
    for (size_t i = 0; out && size == 2 && i < count; i++)
        memcpy(out + 2 * i, &indices[i], 2);
}

uint32_t fw_gltf_add_indices(fw_gltf_editor *editor, const uint32_t *indices, size_t count) {
    size_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fw_max_size(largest, indices[i]);
    uint32_t index = 0;
    cJSON *accessor = add_accessor(editor, index_component(index_size(largest)), count, 1, FW_NONE, &index);
    put_indices(editor, accessor, indices, count, index_size(largest), FW_GLTF_FOR_INDICES);
    return index;
}

uint32_t fw_gltf_add_joints(fw_gltf_editor *editor, const uint16_t *joints, size_t count) {
    uint32_t index = 0;
    cJSON *accessor = add_accessor(editor, FW_GLTF_UNSIGNED_SHORT, count, 4, FW_NONE, &index);
    char *out = fw_gltf_add_view(editor, accessor, 4 * count * sizeof *joints, FW_GLTF_FOR_VERTICES);
    if (out)
        memcpy(out, joints, 4 * count * sizeof *joints);
    return index;
}

uint32_t fw_gltf_add_deltas(fw_gltf_editor *editor, const fw_shape *deltas, size_t count, uint32_t replaces) {
    /* Some engines fail on an accessor with no data at all. */
    const uint32_t first = 0;
    const fw_vec3 zero = {0};
    const fw_shape still = {NULL, 1, &first, &zero};
    if (deltas->count == 0)
        deltas = &still;
    const size_t vector_size = 3 * sizeof(float), size = index_size(count - 1);

    FW_SCOPED_ARENA(scratch);
    fw_meshopt_coding coding = {.element_size = vector_size};
    const double *values = (const double *)deltas->deltas;
    bool is_sparse = deltas->count * (vector_size + size) + SPARSE_OVERHEAD < count * vector_size;
    if (editor->source->meshopt) {
        values = round_to_grid(editor, &scratch, values, deltas->count, DELTA_BITS, true, &coding);
        is_sparse = deltas->count + PACKED_SPARSE_OVERHEAD < (count - deltas->count) / PACKED_ZEROS_PER_BYTE ||
                    deltas == &still;
    }

    uint32_t index = 0;
    cJSON *accessor = add_accessor(editor, FW_GLTF_FLOAT, count, 3, replaces, &index);
    put_bounds(editor, accessor, values, deltas->count, 3, deltas->count < count);
    if (is_sparse) {
        cJSON *sparse = fw_gltf_object(editor, accessor, "sparse");
        fw_gltf_put_number(editor, sparse, "count", (double)deltas->count);
        cJSON *indices = fw_gltf_object(editor, sparse, "indices");
        fw_gltf_put_number(editor, indices, "componentType", (double)index_component(size));
        put_indices(editor, indices, deltas->vertices, deltas->count, size, FW_GLTF_FOR_OTHER);
        put_floats(editor, fw_gltf_object(editor, sparse, "values"), values, 3 * deltas->count, FW_GLTF_FOR_OTHER,
                   coding);
        return index;
    }
    char *out = add_view(editor, accessor, count * vector_size, FW_GLTF_FOR_VERTICES, coding);
    if (out)
        memset(out, 0, count * vector_size);
    for (size_t i = 0; out && i < deltas->count; i++)
        fw_store_vec3(out + deltas->vertices[i] * vector_size, ((const fw_vec3 *)values)[i]);
    return index;
}
