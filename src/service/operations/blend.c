#include "ops/blend.h"

#include "service/fields/mesh.h"
#include "service/fields/request.h"
#include "service/fields/shapes.h"
#include "service/fields/weights.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

static bool decode_source(fw_call *call, const fw_json *object, const fw_input_mesh *base, fw_blend_input *source) {
    fw_context *ctx = call->ctx;
    fw_json neutral = fw_json_member(object, "neutral");
    *source = (fw_blend_input){.strength = 1};
    if (!fw_json_check_object(ctx, object, FW_WORDS("mesh", "shape", "neutral", "strength", "weights")) ||
        !fw_json_get_number(ctx, object, "strength", -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &source->strength) ||
        !fw_decode_expression(call, object, base, &source->expression))
        return false;
    source->neutral = neutral.node ? fw_decode_mesh(call, &neutral) : base;
    return source->neutral;
}

static bool decode_motion(fw_call *call, const fw_json *object, const fw_input_mesh *base, fw_shape *motion) {
    FW_SCOPED_ARENA(scratch);
    fw_blend_input source;
    if (!decode_source(call, object, base, &source))
        return false;
    const fw_input_mesh *posed = fw_pose_source(call->ctx, &scratch, base, &source);
    fw_json value = fw_json_member(object, "weights");
    fw_weights weights;
    return posed && fw_decode_weights(call, &scratch, &value, base->mesh, posed, &weights) &&
           fw_op_source_motion(&call->op, &source, posed, &weights, motion);
}

static bool decode_sources(fw_call *call, fw_blend_request *request) {
    fw_json sources = fw_json_member(&call->fields, "sources");
    if (!fw_resolve_json(call, &sources))
        return false;
    size_t count = fw_json_length(&sources);
    if (!(count > 0 || fw_json_expected(call->ctx, &sources, "an array of one or more sources")) ||
        !fw_check_limit(call->ctx, count, "sources", FW_MAX_SOURCES, NULL))
        return false;

    fw_shape *motions = FW_NEW(call->ctx, call->arena, fw_shape, count);
    FW_JSON_EACH (item, &sources)
        if (!motions || !decode_motion(call, &item, request->mesh, &motions[item.index]))
            return false;
    request->motions = motions;
    request->source_count = count;
    return true;
}

static bool run(fw_call *call) {
    fw_blend_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && decode_sources(call, &request) && fw_end_decoding(call) &&
           fw_op_blend(&call->op, &request, &edit) && fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_BLEND = {FW_BLEND_FIELDS, run, .summary = "Mix expressions of one topology",
                               .example = "head.obj --sources smile.obj --sources blink.obj -o both.obj"};
