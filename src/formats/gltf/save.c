#include <nettle/base64.h>
#include <stdlib.h>

#include "base/text.h"
#include "formats/gltf/compression.h"
#include "formats/gltf/references.h"
#include "formats/json/writer.h"

static const char *image_type(fw_bytes image) {
    static const char *const SIGNATURES[][2] = {{"\x89PNG", "image/png"},
                                                {"\xff\xd8", "image/jpeg"},
                                                {"RIFF", "image/webp"},
                                                {"\xabKTX", "image/ktx2"},
                                                {"DDS ", "image/vnd-ms.dds"}};
    for (size_t i = 0; i < FW_LENGTH(SIGNATURES); i++)
        if (fw_starts_with(image, SIGNATURES[i][0]))
            return SIGNATURES[i][1];
    return "application/octet-stream";
}

static void embed_images(fw_gltf_editor *editor) {
    cJSON *image = cJSON_GetArrayItem(fw_gltf_get(editor->root, "images"), 0);
    for (const fw_bytes *content = editor->source->images; image; image = image->next, content++) {
        const char *uri = cJSON_GetStringValue(fw_gltf_get(image, "uri"));
        if (uri)
            fw_warn(editor->ctx, "external_image",
                    "the result still refers to \"%.120s\"; send it as a part to embed it", uri);
        if (content->size == 0)
            continue;
        if (!fw_gltf_get(image, "mimeType"))
            fw_gltf_put(editor, image, "mimeType", cJSON_CreateString(image_type(*content)));
        char *room = fw_gltf_add_view(editor, image, content->size, FW_GLTF_FOR_OTHER);
        if (room)
            memcpy(room, content->data, content->size);
    }
}

/* The move of an array's new items into the places of old ones that fell out of use. */
typedef struct renumbering {
    const char *array;
    size_t old_count, count, final_count;
    bool *was_used, *is_used;
    uint32_t *place;  /* of each item */
    cJSON **items;    /* as they were */
    uint32_t *holder; /* the item in each place; FW_NONE for an old one that is out of use and not replaced */
} renumbering;

typedef struct usage {
    bool *is_used;
    size_t count;
} usage;

static bool mark_used(const fw_json *reference, void *argument) {
    const usage *marks = argument;
    if (cJSON_IsNumber(reference->node) && (size_t)reference->node->valueint < marks->count)
        marks->is_used[reference->node->valueint] = true;
    return true;
}

/* Extensions name their references to views as the core does. */
static void mark_views(const cJSON *value, usage *marks) {
    if (value->string && strcmp(value->string, "bufferView") == 0)
        mark_used(&(fw_json){.node = value}, marks);
    for (const cJSON *child = value->child; child; child = child->next)
        mark_views(child, marks);
}

static bool *find_used(fw_gltf_editor *editor, const cJSON *root, const renumbering *plan) {
    usage marks = {FW_NEW(editor->ctx, &editor->arena, bool, plan->count), plan->count};
    if (marks.is_used && strcmp(plan->array, "bufferViews") == 0)
        mark_views(root, &marks);
    else if (marks.is_used)
        fw_gltf_visit_references(&(fw_json){.node = root}, plan->array, mark_used, &marks);
    return marks.is_used;
}

static bool repoint(const fw_json *reference, void *argument) {
    const renumbering *plan = argument;
    cJSON_SetNumberHelper((cJSON *)reference->node, plan->place[reference->node->valueint]);
    return true;
}

static void choose_places(renumbering *plan, const uint32_t *replaced) {
    for (uint32_t i = 0; i < plan->old_count; i++) {
        plan->place[i] = i;
        plan->holder[i] = plan->was_used[i] && !plan->is_used[i] ? FW_NONE : i;
    }
    for (uint32_t i = (uint32_t)plan->old_count; replaced && i < plan->count; i++) {
        uint32_t wanted = replaced[i - plan->old_count];
        if (wanted != FW_NONE && plan->holder[wanted] == FW_NONE) {
            plan->place[i] = wanted;
            plan->holder[wanted] = i;
        }
    }
    uint32_t vacant = 0;
    for (uint32_t i = (uint32_t)plan->old_count; i < plan->count; i++) {
        if (plan->place[i] != FW_NONE)
            continue;
        while (plan->holder[vacant] != FW_NONE)
            vacant++;
        plan->place[i] = vacant;
        plan->holder[vacant] = i;
    }
    plan->final_count = fw_max_size(plan->old_count, plan->count > plan->old_count ? vacant + 1 : 0);
}

static bool renumber(fw_gltf_editor *editor, const char *key, size_t old_count, const uint32_t *replaced,
                     renumbering *plan) {
    cJSON *array = fw_gltf_get(editor->root, key);
    *plan = (renumbering){.array = key, .old_count = old_count, .count = (size_t)cJSON_GetArraySize(array)};
    plan->was_used = find_used(editor, editor->source->root.node, plan);
    plan->is_used = find_used(editor, editor->root, plan);
    plan->place = fw_arena_unset_indices(editor->ctx, &editor->arena, plan->count);
    plan->holder = fw_arena_unset_indices(editor->ctx, &editor->arena, plan->count);
    plan->items = fw_gltf_items(editor, array, 0);
    if (!plan->was_used || !plan->is_used || !plan->place || !plan->holder || !plan->items)
        return false;
    choose_places(plan, replaced);
    fw_gltf_visit_references(&(fw_json){.node = editor->root}, key, repoint, plan);
    for (size_t i = 0; i < plan->count; i++)
        cJSON_DetachItemViaPointer(array, plan->items[i]);
    for (size_t i = 0; i < plan->final_count; i++) {
        cJSON_AddItemToArray(array, plan->items[plan->holder[i] == FW_NONE ? i : plan->holder[i]]);
        if (plan->holder[i] != FW_NONE && plan->holder[i] != i && i < old_count)
            cJSON_Delete(plan->items[i]);
    }
    return true;
}

static bool renumber_accessors(fw_gltf_editor *editor) {
    static const char *const DATA[] = {"bufferView", "byteOffset", "sparse", "min", "max"};
    renumbering plan;
    if (!renumber(editor, "accessors", editor->source->accessors.count, (const uint32_t *)editor->replaced.data, &plan))
        return false;
    for (size_t i = 0; i < plan.final_count; i++)
        for (size_t k = 0; plan.holder[i] == FW_NONE && k < FW_LENGTH(DATA); k++)
            cJSON_DeleteItemFromObjectCaseSensitive(plan.items[i], DATA[k]);
    return true;
}

typedef struct packed_view {
    fw_gltf_view from;
    cJSON *json;
} packed_view;

static int compare_views(const void *a, const void *b) {
    const fw_gltf_view *left = &((const packed_view *)a)->from, *right = &((const packed_view *)b)->from;
    if (left->buffer != right->buffer)
        return left->buffer < right->buffer ? -1 : 1;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

/* Bytes of the one buffer that is written. */
typedef struct span {
    fw_bytes bytes;
    size_t offset;
    size_t origin; /* in the editor's data, or SIZE_MAX if they are the source's */
} span;

typedef struct packing {
    span *spans;
    size_t count, size;
    size_t unpacked_size; /* of the second buffer, which has no data and which compressed views stand in */
} packing;

/* Views that overlap still do, and old ones keep their alignment. */
static void pack(fw_gltf_editor *editor, packed_view *views, size_t count, packing *packed) {
    qsort(views, count, sizeof *views, compare_views);
    const fw_gltf_view *first = NULL;
    for (const packed_view *view = views; view < views + count; view++) {
        const fw_gltf_view *from = &view->from;
        if (!first || from->buffer != first->buffer ||
            from->offset >= first->offset + packed->spans[packed->count - 1].bytes.size) {
            size_t phase = from->buffer == FW_NONE ? 0 : from->offset % 4;
            packed->spans[packed->count++] = (span){from->bytes, packed->size + (4 + phase - packed->size % 4) % 4,
                                                    from->buffer == FW_NONE ? from->offset : SIZE_MAX};
            first = from;
        }
        span *last = &packed->spans[packed->count - 1];
        last->bytes.size = fw_max_size(last->bytes.size, from->offset - first->offset + from->bytes.size);
        packed->size = last->offset + last->bytes.size;
        fw_gltf_put_number(editor, view->json, "buffer", 0);
        fw_gltf_put_number(editor, view->json, "byteOffset", (double)(last->offset + from->offset - first->offset));
        fw_gltf_put_number(editor, view->json, "byteLength", (double)from->bytes.size);
    }
    packed->size = fw_max_size(4, 4 * fw_divide_up(packed->size, 4));
}

/* Returns the object that says where the view's bytes lie in the file. */
static cJSON *place_unpacked(fw_gltf_editor *editor, cJSON *view, packing *packed) {
    cJSON *extension = fw_gltf_meshopt_of(view);
    if (!extension)
        return view;
    fw_gltf_put_number(editor, view, "buffer", 1);
    fw_gltf_put_number(editor, view, "byteOffset", (double)packed->unpacked_size);
    double size = cJSON_GetNumberValue(fw_gltf_get(view, "byteLength"));
    packed->unpacked_size += 4 * fw_max_size(1, fw_divide_up((size_t)size, 4));
    return extension;
}

static bool pack_views(fw_gltf_editor *editor, packing *packed) {
    renumbering plan;
    if (!renumber(editor, "bufferViews", editor->source->view_count, NULL, &plan))
        return false;
    for (; plan.final_count > 1 && plan.holder[plan.final_count - 1] == FW_NONE; plan.final_count--)
        cJSON_Delete(
            cJSON_DetachItemViaPointer(fw_gltf_get(editor->root, "bufferViews"), plan.items[plan.final_count - 1]));

    packed_view *views = FW_NEW(editor->ctx, &editor->arena, packed_view, plan.final_count);
    packed->spans = FW_NEW(editor->ctx, &editor->arena, span, plan.final_count);
    if (!views || !packed->spans)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < plan.final_count; i++) {
        uint32_t item = plan.holder[i];
        if (item == FW_NONE) { /* it stays, as small as can be, so that later indices do */
            fw_gltf_strip_compression(plan.items[i]);
            cJSON_DeleteItemFromObjectCaseSensitive(plan.items[i], "byteStride");
            cJSON_DeleteItemFromObjectCaseSensitive(plan.items[i], "byteOffset");
            fw_gltf_put_number(editor, plan.items[i], "buffer", 0);
            fw_gltf_put_number(editor, plan.items[i], "byteLength", 4);
        } else if (item < plan.old_count) {
            const fw_gltf_view *old = &editor->source->views[item];
            views[count++] =
                (packed_view){old->packed ? *old->packed : *old, place_unpacked(editor, plan.items[item], packed)};
        } else {
            const fw_gltf_new_view *made = (const fw_gltf_new_view *)editor->views.data + (item - plan.old_count);
            fw_gltf_view view = {{editor->data.data + made->offset, made->size}, FW_NONE, .offset = made->offset};
            views[count++] = (packed_view){view, place_unpacked(editor, plan.items[item], packed)};
        }
    }
    pack(editor, views, count, packed);
    return !editor->has_failed &&
           fw_check_limit(editor->ctx, packed->unpacked_size, "bytes of unpacked data", UINT32_MAX, NULL);
}

/* New data may be most of a large file, so it is not copied: the file is laid out in the editor's own buffer, which
 * then takes the place of `out`. */
static bool append_spans(fw_gltf_editor *editor, const packing *packed, fw_buffer *out) {
    fw_buffer *file = &editor->data;
    size_t size = out->size + packed->size;
    fw_buffer_reserve(file, size - fw_min_size(size, file->size));
    if (!fw_buffer_check(editor->ctx, out) || !fw_buffer_check(editor->ctx, file))
        return false;

    /* What goes toward the start moves in rising order, and the rest in falling, so that nothing is overwritten. */
    char *room = file->data + out->size;
    const span *end = packed->spans + packed->count;
    for (const span *next = packed->spans; next < end; next++)
        if (next->origin != SIZE_MAX && next->origin > out->size + next->offset)
            memmove(room + next->offset, file->data + next->origin, next->bytes.size);
    for (const span *past = end; past > packed->spans; past--)
        if (past[-1].origin < out->size + past[-1].offset)
            memmove(room + past[-1].offset, file->data + past[-1].origin, past[-1].bytes.size);

    size_t filled = 0;
    for (const span *next = packed->spans; next < end; next++) {
        memset(room + filled, 0, next->offset - filled);
        if (next->origin == SIZE_MAX)
            memcpy(room + next->offset, next->bytes.data, next->bytes.size);
        filled = next->offset + next->bytes.size;
    }
    memset(room + filled, 0, packed->size - filled);
    memcpy(file->data, fw_buffer_bytes(out).data, out->size);
    file->size = size;

    fw_buffer head = *out;
    *out = *file;
    *file = head;
    return true;
}

static bool write_glb(fw_gltf_editor *editor, const packing *packed, fw_buffer *out) {
    FW_SCOPED_BUFFER(json, editor->ctx);
    fw_json_put_tree(&json, NULL, editor->root);
    fw_buffer_append(&json, "   ", (4 - json.size % 4) % 4);
    size_t size = 28 + json.size + packed->size;
    if (!fw_buffer_check(editor->ctx, &json) || !fw_check_limit(editor->ctx, size, "bytes of GLB", UINT32_MAX, NULL))
        return false;
    uint32_t header[] = {FW_GLB_MAGIC, 2, (uint32_t)size, (uint32_t)json.size, FW_GLB_JSON_CHUNK};
    uint32_t chunk[] = {(uint32_t)packed->size, FW_GLB_BINARY_CHUNK};
    fw_buffer_append(out, header, sizeof header);
    fw_buffer_append(out, json.data, json.size);
    fw_buffer_append(out, chunk, sizeof chunk);
    return append_spans(editor, packed, out);
}

static bool write_text(fw_gltf_editor *editor, const packing *packed, fw_buffer *out) {
    FW_SCOPED_BUFFER(binary, editor->ctx);
    cJSON *buffers = fw_gltf_get(editor->root, "buffers");
    if (!append_spans(editor, packed, &binary))
        return false;
    fw_json_open(out, NULL, '{');
    for (const cJSON *member = editor->root->child; member; member = member->next)
        if (member != buffers)
            fw_json_put_tree(out, member->string, member);
    fw_json_open(out, "buffers", '[');
    fw_json_open(out, NULL, '{');
    for (const cJSON *member = buffers->child->child; member; member = member->next)
        fw_json_put_tree(out, member->string, member);
    fw_json_put_raw(out, "uri", fw_bytes_of("\"data:application/octet-stream;base64,"));
    char *room = fw_buffer_extend(out, BASE64_ENCODE_RAW_LENGTH(binary.size));
    if (room)
        base64_encode_raw(room, binary.size, (const uint8_t *)binary.data);
    fw_buffer_puts(out, "\"}");
    if (buffers->child->next)
        fw_json_put_tree(out, NULL, buffers->child->next);
    fw_buffer_puts(out, "]}\n");
    return fw_buffer_check(editor->ctx, out);
}

bool fw_gltf_save(fw_gltf_editor *editor, fw_format format, fw_buffer *out) {
    packing packed = {0};
    embed_images(editor);
    fw_gltf_settle_compression(editor);
    if (editor->has_failed || !renumber_accessors(editor) || !pack_views(editor, &packed))
        return false;
    cJSON *buffers = fw_gltf_array(editor, editor->root, "buffers");
    while (cJSON_GetArrayItem(buffers, 1))
        cJSON_DeleteItemFromArray(buffers, 1);
    cJSON *buffer = buffers && buffers->child ? buffers->child : fw_gltf_object(editor, buffers, NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(buffer, "uri");
    fw_gltf_put_number(editor, buffer, "byteLength", (double)packed.size);
    fw_gltf_strip_compression(buffer);
    if (packed.unpacked_size > 0) {
        cJSON *fallback = fw_gltf_object(editor, buffers, NULL);
        fw_gltf_put_number(editor, fallback, "byteLength", (double)packed.unpacked_size);
        cJSON *marks = fw_gltf_object(editor, fw_gltf_object(editor, fallback, "extensions"), editor->source->meshopt);
        fw_gltf_put(editor, marks, "fallback", cJSON_CreateTrue());
    }
    fw_gltf_declare_compression(editor);
    if (editor->has_failed)
        return false;
    return format == FW_FORMAT_GLTF ? write_text(editor, &packed, out) : write_glb(editor, &packed, out);
}
