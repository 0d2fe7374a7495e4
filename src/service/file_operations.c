#include "service/file_operations.h"

#include "base/text.h"
#include "service/description.h"
#include "service/mesh_field.h"
#include "service/output.h"
#include "service/parts.h"

static bool convert(fw_call *call) {
    const fw_input_mesh *input = fw_decode_mesh_member(call, &call->fields, "mesh");
    fw_output output;
    return input && fw_decode_output(call, input->mesh, &output) && fw_end_decoding(call) &&
           fw_reply_with_mesh(call, input->mesh, &output.options);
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
    const fw_input_mesh *input = part ? fw_decode_mesh(call, &value) : NULL;
    if (!input || !fw_end_decoding(call))
        return false;
    drop_labels(call->ctx);
    fw_digest id = fw_digest_of(part->content);
    return fw_reply_with_description(call, input->mesh, &id);
}

static const fw_field CONVERT_FIELDS[] = {{"mesh", FW_FIELD_MESH}, FW_FORMAT_FIELDS, {0}};
static const fw_field DESCRIBE_FIELDS[] = {{"mesh", FW_FIELD_MESH}, {0}};

const fw_operation FW_CONVERT = {CONVERT_FIELDS, convert};
const fw_operation FW_DESCRIBE = {DESCRIBE_FIELDS, describe};
