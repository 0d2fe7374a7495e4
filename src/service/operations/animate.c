#include "ops/animate.h"

#include "service/fields/locations.h"
#include "service/fields/request.h"
#include "service/fields/take.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"
#include "service/replies/report.h"

static bool decode_weights_over_time(fw_call *call, fw_animate_request *request) {
    fw_context *ctx = call->op.ctx;
    const char *const *for_markers =
        FW_WORDS("rest", "align", "kernel", "c", "layers", "polynomial", "smoothing", "weights");
    for (; *for_markers; for_markers++)
        if (fw_json_member(&call->fields, *for_markers).node)
            return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "landmarks is missing, and %s is only for a take of markers",
                           *for_markers);

    fw_json frames = fw_json_member(&call->fields, "frames");
    if (!frames.node)
        return fw_json_expected(ctx, &frames, "a take of shape weights, or with landmarks one of markers");
    double fps = request->fps > 0 ? request->fps : FW_DEFAULT_FPS;
    fw_shape_take *take = FW_NEW(ctx, call->op.arena, fw_shape_take, 1);
    if (!take)
        return false;
    if (fw_is_part_reference(&frames)) {
        const fw_part *part = fw_referenced_part(call, &frames);
        if (!part)
            return false;
        if (!fw_read_shape_take(ctx, call->op.arena, part->content, fps, take))
            return fw_fail_within(ctx, "part %s", part->name);
    } else if (!fw_decode_shape_take(ctx, call->op.arena, &frames, fps, take)) {
        return false;
    }
    request->shape_take = take;
    request->take_fps = take->fps;
    return true;
}

static bool decode_take(fw_call *call, fw_animate_request *request) {
    fw_json value = fw_json_member(&call->fields, "landmarks");
    if (!value.node)
        return decode_weights_over_time(call, request);
    fw_location_list landmarks;
    fw_paired_take take;
    if (!fw_decode_locations(call, &value, &(fw_list_rules){.mesh = request->warp.mesh->mesh}, &landmarks) ||
        !fw_decode_take(call, &landmarks, &take))
        return false;
    request->markers = take.markers;
    request->rest = take.settings.rest;
    request->rest_frame = take.settings.rest_frame;
    request->take_fps = take.fps;
    return fw_as_landmarks(call, &landmarks, &request->warp.landmarks);
}

static bool reply_with_point_cache(fw_call *call, const fw_animate_request *request) {
    if (!fw_op_animate_points(&call->op, request, &call->reply->stream))
        return false;
    call->reply->media_type = request->output.format.info->media_type;
    fw_summarize_report(call);
    return true;
}

static bool run(fw_call *call) {
    fw_animate_request request = {0};
    if (!fw_decode_request(call, &request) || !decode_take(call, &request) || !fw_end_decoding(call))
        return false;
    if (request.output.format.container == FW_CONTAINER_POINT_CACHE)
        return reply_with_point_cache(call, &request);
    fw_edit edit;
    return fw_op_animate(&call->op, &request, &edit) && fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_ANIMATE = {
    FW_ANIMATE_FIELDS, run, .summary = "Deform for many frames, into a point cache or an animated mesh",
    .example = "head.obj --landmarks head.landmarks.json --frames take.trc --rest 0 -o take.pc2"};
