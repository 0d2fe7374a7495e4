/* weights: any form of weights as one number a vertex. */
#include "formats/json/writer.h"
#include "service/parts.h"
#include "service/report.h"
#include "service/weights_field.h"

static bool run(fw_call *call) {
    fw_context *ctx = call->ctx;
    fw_json value = fw_json_member(&call->fields, "weights");
    const fw_input_mesh *input = fw_decode_mesh_member(call, &call->fields, "mesh");
    size_t precision = 0;
    fw_weights weights;
    if (!input || !(value.node || fw_json_expected(ctx, &value, "weights in any of their forms")) ||
        !fw_json_get_integer(ctx, &call->fields, "precision", 1, 17, &precision) ||
        !fw_decode_weights(call, call->arena, &value, input->mesh, input, &weights) || !fw_end_decoding(call))
        return false;
    size_t count = input->mesh->vertex_count;
    double *values = FW_NEW_UNSET(ctx, call->arena, double, count);
    if (!values)
        return false;
    for (size_t v = 0; v < count; v++)
        values[v] = fw_weight_at(&weights, v);

    fw_buffer *body = &call->reply->body;
    fw_number_style style =
        precision ? (fw_number_style){.significant = (int)precision} : (fw_number_style){.decimals = 12};
    call->reply->media_type = "application/json";
    fw_buffer_putc(body, '{');
    bool ok = fw_json_put_rows(ctx, body, "weights", values, count, 1, style);
    fw_put_warnings(ctx, body);
    fw_buffer_puts(body, "}\n");
    fw_call_end_stage(call, "encode");
    return ok;
}

static const fw_field FIELDS[] = {
    {"mesh", FW_FIELD_MESH}, {"weights", FW_FIELD_DATA}, {"precision", FW_FIELD_NUMBER}, {0}};

const fw_operation FW_WEIGHTS = {FIELDS, run};
