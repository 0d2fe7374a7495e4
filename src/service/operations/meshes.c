/* The stored meshes: store, list, fetch and delete. */
#include "formats/json/writer.h"
#include "service/fields/mesh.h"
#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/description.h"
#include "service/replies/edit.h"

typedef struct page_request {
    size_t limit;
    const char *after;
} page_request;

static const fw_field STORE_FIELDS[] = {{"mesh", FW_FIELD_MESH, .is_required = true}, {0}};
static const fw_field LIST_FIELDS[] = {
    {FW_FIELD(page_request, limit, INTEGER), .low = 1, .high = 1000, .initial = "100"},
    {FW_FIELD(page_request, after, TEXT)},
    {0},
};
static const fw_field NO_FIELDS[] = {{0}};

static bool store_mesh(fw_call *call) {
    fw_json value = fw_json_member(&call->fields, "mesh");
    if (!fw_is_part_reference(&value))
        return fw_json_expected(call->ctx, &value, "a file: the request's body, or a part named mesh");
    const fw_part *part = fw_referenced_part(call, &value);
    if (!part)
        return false;
    fw_digest id = fw_digest_of(part->content);
    const fw_input_mesh *input = fw_load_mesh(call, &id, &part->content);
    if (!input || !fw_end_decoding(call) || !fw_op_passes(&call->op))
        return false;
    fw_op_stage(&call->op, "store");
    if (!fw_store_put(call->ctx, call->service->store, &id, part->content, &call->reply->is_created))
        return false;
    call->reply->mesh_id = fw_digest_format(&id);
    return fw_reply_with_description(call, input->mesh, &id);
}

static bool list_meshes(fw_call *call) {
    fw_context *ctx = call->ctx;
    page_request request = {0};
    fw_digest after;
    if (!fw_decode_request(call, &request))
        return false;
    if (request.after && !fw_digest_parse(fw_bytes_of(request.after), &after))
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "after must be a mesh's id, such as the last page's \"next\"");
    size_t limit = request.limit;
    size_t count = limit + 1; /* one more tells whether a page follows */
    fw_store_item *items = FW_NEW(ctx, call->arena, fw_store_item, count);
    if (!items || !fw_store_list(ctx, call->service->store, request.after ? &after : NULL, items, &count))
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
    fw_output_format stored = fw_mesh_format(fw_detect_format(file));
    fw_output output = {.format = stored};
    if (!fw_decode_request(call, &output))
        return false;
    reply->media_type = stored.info->media_type;
    bool is_unchanged = output.normals != FW_NORMALS_DROP && output.precision == 0 && !output.sparse;
    if (is_unchanged && output.format.info == stored.info)
        return true;

    /* Only reading it tells a VRM from a GLB. */
    const fw_input_mesh *input = fw_load_mesh(call, &id, &file);
    if (input && is_unchanged && output.format.mesh == input->mesh->file->format)
        return true;
    fw_buffer_release(&reply->body);
    return input && fw_reply_with_edit(call, &(fw_edit){.mesh = input->mesh}, &output);
}

static bool delete_mesh(fw_call *call) {
    fw_digest id;
    if (!addressed_id(call, &id) || !fw_store_remove(call->ctx, call->service->store, &id))
        return false;
    fw_cache_forget(call->service->meshes, &id);
    return true;
}

const fw_operation FW_STORE_MESH = {STORE_FIELDS, .run = store_mesh};
const fw_operation FW_LIST_MESHES = {LIST_FIELDS, .run = list_meshes, .never_warns = true};
const fw_operation FW_GET_MESH = {FW_MESH_OUTPUT_FIELDS, .run = get_mesh};
const fw_operation FW_DELETE_MESH = {NO_FIELDS, .run = delete_mesh, .never_warns = true};
