#include "ops/deform.h"

#include "service/fields/locations.h"
#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

/* `field` is the one that gives the goals of all landmarks, or NULL if each must have its own. */
static bool check_goals_given_once(fw_call *call, const fw_location_list *landmarks, const char *field) {
    for (size_t i = 0; i < landmarks->count; i++) {
        bool has_own = landmarks->labels[i].goal_kind != FW_GOAL_NONE;
        if (has_own && field)
            return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD,
                           "%s has its own target or displacement, and %s is given too",
                           fw_cite_location(landmarks, i).text, field);
        if (!has_own && !field)
            return fw_fail(call->ctx, FW_ERROR_MISSING_FIELD,
                           "%s has no target or displacement, and there is no list of targets or displacements",
                           fw_cite_location(landmarks, i).text);
    }
    return true;
}

static const fw_vec3 *own_displacements(fw_call *call, const fw_location_list *landmarks) {
    fw_vec3 *moves = FW_NEW_UNSET(call->ctx, call->arena, fw_vec3, landmarks->count);
    for (size_t i = 0; moves && i < landmarks->count; i++) {
        const fw_label *label = &landmarks->labels[i];
        moves[i] =
            label->goal_kind == FW_GOAL_TARGET ? fw_sub(label->goal, landmarks->locations[i].position) : label->goal;
    }
    return moves;
}

/* Says where the landmarks go, from whichever field holds that. Landmarks whose goals are not placed drop out. */
static bool decode_goals(fw_call *call, fw_location_list *landmarks, fw_deform_request *request) {
    fw_json targets = fw_json_member(&call->fields, "targets");
    fw_json displacements = fw_json_member(&call->fields, "displacements");
    const fw_input_mesh *reference = request->reference;
    if (displacements.node && (targets.node || reference))
        return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "displacements cannot be given together with %s",
                       targets.node ? "targets" : "reference");
    const fw_json *list = displacements.node ? &displacements : targets.node ? &targets : NULL;
    if (!check_goals_given_once(call, landmarks, list ? list->key : reference ? "reference" : NULL))
        return false;
    if (!list)
        return reference || (request->displacements = own_displacements(call, landmarks));

    const fw_mesh *shown_on = (reference ? reference : request->warp.mesh)->mesh;
    fw_location_list goals;
    if (!fw_decode_locations(call, list, &(fw_list_rules){.mesh = targets.node ? shown_on : NULL}, &goals) ||
        !fw_pair_locations(call, landmarks, &goals))
        return false;
    if (targets.node)
        return fw_as_landmarks(call, &goals, &request->targets);
    request->displacements = fw_landmark_positions(
        call->ctx, call->arena, &(fw_landmark_list){.count = goals.count, .locations = goals.locations});
    return request->displacements;
}

static bool decode_landmarks(fw_call *call, fw_deform_request *request) {
    fw_json value = fw_json_member(&call->fields, "landmarks");
    fw_list_rules rules = {.mesh = request->warp.mesh->mesh, .allows_goals = true};
    fw_location_list landmarks;
    return fw_decode_locations(call, &value, &rules, &landmarks) && decode_goals(call, &landmarks, request) &&
           fw_as_landmarks(call, &landmarks, &request->warp.landmarks);
}

static bool run(fw_call *call) {
    fw_deform_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && decode_landmarks(call, &request) && fw_end_decoding(call) &&
           fw_op_deform(&call->op, &request, &edit) && fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_DEFORM = {FW_DEFORM_FIELDS, run, .summary = "Move landmarks; every other vertex follows",
                                .example = "head.obj --landmarks smile.landmarks.json -o smile.obj"};
