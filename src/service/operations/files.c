/* convert and info, which only read and write a file. */
#include "base/text.h"
#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/description.h"
#include "service/replies/edit.h"

typedef struct file_request {
    const fw_input_mesh *mesh;
    fw_output output;
} file_request;

static const fw_field MESH_FIELDS[] = {
    {FW_FIELD(file_request, mesh, MESH), .is_required = true, .example = "head.obj", .help = "The mesh."},
    {0},
};

static const fw_field CONVERT_FIELDS[] = {
    {FW_ROWS(MESH_FIELDS)},
    {FW_GROUP(file_request, output, FW_MESH_OUTPUT_FIELDS)},
    {0},
};

static bool convert(fw_call *call) {
    file_request request = {0};
    return fw_decode_request(call, &request) && fw_end_decoding(call) &&
           fw_reply_with_edit(call, &(fw_edit){.mesh = request.mesh->mesh}, &request.output);
}

/* A description is about one file, so its warnings need not say which. */
static void drop_labels(fw_context *ctx) {
    static const char LABEL[] = "part mesh: ";
    for (size_t i = 0; i < ctx->warning_count; i++) {
        char *detail = ctx->warnings[i].detail;
        if (fw_starts_with(fw_bytes_of(detail), LABEL))
            memmove(detail, detail + strlen(LABEL), strlen(detail) - strlen(LABEL) + 1);
    }
}

static bool describe(fw_call *call) {
    fw_json value = fw_json_member(&call->fields, "mesh");
    if (!fw_is_part_reference(&value))
        return fw_json_expected(call->ctx, &value, "a mesh file");
    const fw_part *part = fw_referenced_part(call, &value);
    file_request request = {0};
    if (!part || !fw_decode_request(call, &request) || !fw_end_decoding(call))
        return false;
    drop_labels(call->ctx);
    fw_digest id = fw_digest_of(part->content);
    return fw_reply_with_description(call, request.mesh->mesh, &id);
}

const fw_operation FW_CONVERT = {CONVERT_FIELDS, convert, .summary = "Write a mesh in another format",
                                 .example = "head.obj -o head.glb"};
const fw_operation FW_DESCRIBE = {
    MESH_FIELDS, describe, .summary = "Describe a mesh as JSON: its id, counts, bounds, groups, shapes and skeleton",
    .example = "head.obj"};
