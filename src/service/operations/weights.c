/* weights: any form of weights as one number a vertex. Decoding them is all the work. */
#include "formats/json/writer.h"
#include "ops/output.h"
#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/report.h"

#define DEFAULT_DECIMALS 12

typedef struct weights_request {
    const fw_input_mesh *mesh;
    fw_weights weights;
    fw_output output;
} weights_request;

static const fw_field FIELDS[] = {
    {FW_FIELD(weights_request, mesh, MESH), .is_required = true, .example = "head.obj",
     .help = "The mesh whose vertices are weighted."},
    {FW_FIELD(weights_request, weights, WEIGHTS), .is_required = true, .example = "'{\"half\": \"+x\", \"width\": 2}'",
     .help = "A number, a list, groups, a half or strokes."},
    {FW_GROUP(weights_request, output, FW_PRECISION_FIELDS)},
    {0},
};

static bool run(fw_call *call) {
    fw_context *ctx = call->ctx;
    weights_request request = {0};
    if (!fw_decode_request(call, &request) || !fw_end_decoding(call))
        return false;

    fw_op_stage(&call->op, "encode");
    size_t count = request.mesh->mesh->vertex_count;
    double *values = FW_NEW_UNSET(ctx, call->arena, double, count);
    if (!values)
        return false;
    for (size_t v = 0; v < count; v++)
        values[v] = fw_weight_at(&request.weights, v);

    fw_buffer *body = &call->reply->body;
    int precision = (int)request.output.precision;
    fw_number_style style =
        precision ? (fw_number_style){.significant = precision} : (fw_number_style){.decimals = DEFAULT_DECIMALS};
    call->reply->media_type = "application/json";
    fw_buffer_putc(body, '{');
    bool ok = fw_json_put_rows(ctx, body, "weights", values, count, 1, style);
    fw_put_warnings(ctx, body);
    fw_buffer_puts(body, "}\n");
    return ok;
}

const fw_operation FW_WEIGHTS = {FIELDS, run, .summary = "Turn any form of weights into one number a vertex, as JSON",
                                 .example = "head.obj --weights '{\"half\": \"+x\", \"width\": 2}' -o left.json"};
