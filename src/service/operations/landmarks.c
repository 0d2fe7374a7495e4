#include "ops/landmarks.h"

#include "formats/json/writer.h"
#include "service/fields/locations.h"
#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/report.h"

/* A file for `deform` may say where its points go. A list that is only read keeps that. */
static void attach_motions(fw_location_list *given, fw_marks *marks) {
    for (size_t i = 0; !marks->found && i < given->count; i++) {
        fw_label *label = &given->labels[i];
        if (label->goal_kind == FW_GOAL_TARGET)
            label->goal = fw_sub(label->goal, given->locations[i].position);
        marks->items[i].displacement = label->goal_kind == FW_GOAL_NONE ? NULL : &label->goal;
    }
}

static void put_frame(const fw_face_frame *frame, fw_buffer *out) {
    fw_json_open(out, "frame", '{');
    fw_json_put_numbers(out, "origin", frame->origin.axis, 3, FW_EXACT_STYLE);
    fw_json_put_numbers(out, "left", frame->left.axis, 3, FW_EXACT_STYLE);
    fw_json_put_numbers(out, "up", frame->up.axis, 3, FW_EXACT_STYLE);
    fw_json_put_numbers(out, "forward", frame->forward.axis, 3, FW_EXACT_STYLE);
    fw_json_put_number(out, "eye_span", frame->span);
    fw_buffer_putc(out, '}');
}

static void reply(fw_call *call, const fw_landmarks_request *request, const fw_marks *marks) {
    fw_buffer *body = &call->reply->body;
    bool is_object = request->format == FW_LANDMARKS_JSON;
    if (is_object)
        fw_buffer_putc(body, '{');
    fw_put_landmarks(body, request->format, request->mesh->mesh, marks->items, marks->count);
    if (is_object) {
        if (marks->found)
            put_frame(&marks->found->frame, body);
        fw_put_report(call, body);
        fw_buffer_puts(body, "}\n");
    }
    call->reply->media_type = fw_landmark_media_type(request->format);
    fw_summarize_report(call);
}

static bool run(fw_call *call) {
    fw_landmarks_request request = {0};
    if (!fw_decode_request(call, &request))
        return false;
    fw_json value = fw_json_member(&call->fields, "landmarks");
    fw_list_rules rules = {.mesh = request.mesh->mesh, .allows_goals = true};
    fw_location_list given = {0};
    if (value.node &&
        !(fw_decode_locations(call, &value, &rules, &given) && fw_as_landmarks(call, &given, &request.landmarks)))
        return false;

    fw_marks marks;
    if (!fw_end_decoding(call) || !fw_op_landmarks(&call->op, &request, &marks))
        return false;
    attach_motions(&given, &marks);
    fw_op_stage(&call->op, "encode");
    reply(call, &request, &marks);
    return fw_buffer_check(call->ctx, &call->reply->body);
}

const fw_operation FW_LANDMARKS = {FW_LANDMARKS_FIELDS, run, .summary = "Find the 68 landmarks of a face",
                                   .example = "head.obj -o head.pp"};
