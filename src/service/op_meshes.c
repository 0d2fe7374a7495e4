/* The stored meshes: store, list, fetch and delete. */
#include "formats/json/writer.h"
#include "service/description.h"
#include "service/mesh_field.h"
#include "service/output.h"
#include "service/parts.h"

enum {
    DEFAULT_PAGE_SIZE = 100,
    MAX_PAGE_SIZE = 1000
};

static bool store_mesh(fw_call *call) {
    fw_json value = fw_json_member(&call->fields, "mesh");
    if (!fw_is_part_reference(&value))
        return fw_json_expected(call->ctx, &value, "a file: the request's body, or a part named mesh");
    const fw_part *part = fw_referenced_part(call, &value);
    if (!part)
        return false;
    fw_digest id = fw_digest_of(part->content);
    const fw_input_mesh *input = fw_load_mesh(call, &id, &part->content);
    if (!input || !fw_end_decoding(call) ||
        !fw_store_put(call->ctx, call->service->store, &id, part->content, &call->reply->is_created))
        return false;
    fw_call_end_stage(call, "store");
    call->reply->mesh_id = fw_digest_format(&id);
    return fw_reply_with_description(call, input->mesh, &id);
}

static bool list_meshes(fw_call *call) {
    fw_context *ctx = call->ctx;
    size_t limit = DEFAULT_PAGE_SIZE;
    const char *after_text = NULL;
    fw_digest after;
    if (!fw_json_get_integer(ctx, &call->fields, "limit", 1, MAX_PAGE_SIZE, &limit) ||
        !fw_json_get_string(ctx, &call->fields, "after", &after_text))
        return false;
    if (after_text && !fw_digest_parse(fw_bytes_of(after_text), &after))
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "after must be a mesh's id, such as the last page's \"next\"");
    size_t count = limit + 1; /* one more tells whether a page follows */
    fw_store_item *items = FW_NEW(ctx, call->arena, fw_store_item, count);
    if (!items || !fw_store_list(ctx, call->service->store, after_text ? &after : NULL, items, &count))
        return false;

    fw_buffer *body = &call->reply->body;
    call->reply->media_type = "application/json";
    fw_buffer_putc(body, '{');
    fw_json_open(body, "meshes", '[');
    for (size_t i = 0; i < fw_min_size(count, limit); i++) {
        fw_json_open(body, NULL, '{');
        fw_json_put_string(body, "id", fw_digest_format(&items[i].id).hex);
        fw_json_put_count(body, "size", items[i].size);
        fw_buffer_putc(body, '}');
    }
    fw_buffer_putc(body, ']');
    if (count > limit)
        fw_json_put_string(body, "next", fw_digest_format(&items[limit - 1].id).hex);
    else
        fw_json_put_raw(body, "next", fw_bytes_of("null"));
    fw_buffer_puts(body, "}\n");
    return true;
}

static bool addressed_id(fw_call *call, fw_digest *id) {
    return fw_digest_parse(fw_bytes_of(call->request->mesh_id), id) ||
           fw_fail(call->ctx, FW_ERROR_NOT_FOUND, "there is no stored mesh \"%.80s\"; an id is 64 hex digits",
                   call->request->mesh_id);
}

static bool get_mesh(fw_call *call) {
    fw_reply *reply = call->reply;
    fw_digest id;
    if (!addressed_id(call, &id))
        return false;
    if (!fw_store_get(call->ctx, call->service->store, &id, &reply->body)) {
        /* Once the file is known to be damaged, operations should ask for an upload too. */
        if (call->ctx->error.code == FW_ERROR_NOT_FOUND)
            fw_cache_forget(call->service->meshes, &id);
        return false;
    }
    /* The file itself is served unparsed, so it can be had whatever today's limits are. */
    fw_bytes file = fw_buffer_bytes(&reply->body);
    fw_mesh_file stored = {.format = fw_detect_format(file)};
    fw_output output;
    if (!fw_decode_output(call, &(fw_mesh){.file = &stored}, &output))
        return false;
    reply->media_type = fw_format_info_of(stored.format)->media_type;
    bool is_unchanged = output.options.normals != FW_NORMALS_DROP && output.options.precision == 0;
    if (is_unchanged && output.options.format == stored.format)
        return true;

    /* Only reading it tells a VRM from a GLB. */
    const fw_input_mesh *input = fw_load_mesh(call, &id, &file);
    if (input && is_unchanged && output.options.format == input->mesh->file->format)
        return true;
    fw_buffer_release(&reply->body);
    return input && fw_reply_with_mesh(call, input->mesh, &output.options);
}

static bool delete_mesh(fw_call *call) {
    fw_digest id;
    if (!addressed_id(call, &id) || !fw_store_remove(call->ctx, call->service->store, &id))
        return false;
    fw_cache_forget(call->service->meshes, &id);
    return true;
}

static const fw_field STORE_FIELDS[] = {{"mesh", FW_FIELD_MESH}, {0}};
static const fw_field LIST_FIELDS[] = {{"limit", FW_FIELD_NUMBER}, {"after", FW_FIELD_TEXT}, {0}};
static const fw_field GET_FIELDS[] = {FW_FORMAT_FIELDS, {0}};
static const fw_field NO_FIELDS[] = {{0}};

const fw_operation FW_STORE_MESH = {STORE_FIELDS, store_mesh};
const fw_operation FW_LIST_MESHES = {LIST_FIELDS, list_meshes};
const fw_operation FW_GET_MESH = {GET_FIELDS, get_mesh};
const fw_operation FW_DELETE_MESH = {NO_FIELDS, delete_mesh};
