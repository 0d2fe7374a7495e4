/* deform: move landmarks, and every other vertex follows. */
#include "formats/json/writer.h"
#include "mesh/motion.h"
#include "numeric/pose.h"
#include "service/far_motion.h"
#include "service/output.h"
#include "service/parts.h"
#include "service/warp_fields.h"

static void set_goals(fw_location_list *landmarks, const fw_location_list *goals, fw_goal_kind kind) {
    for (size_t i = 0; i < landmarks->count; i++) {
        landmarks->labels[i].goal_kind = kind;
        landmarks->labels[i].goal = goals->locations[i].position;
    }
}

/* With a reference of the same topology and no targets, each landmark goes to its own place on the reference. */
static bool take_goals_from_reference(fw_context *ctx, fw_warp_request *warp, const fw_mesh *reference) {
    fw_location_list *landmarks = &warp->landmarks;
    for (size_t i = 0; i < landmarks->count; i++) {
        if (!landmarks->locations[i].is_anchored || reference->vertex_count != warp->input->mesh->vertex_count)
            return fw_fail(ctx, FW_ERROR_MISSING_FIELD,
                           "targets is missing; it must say where the landmarks are on the reference");
        landmarks->labels[i].goal_kind = FW_GOAL_TARGET;
        landmarks->labels[i].goal = fw_anchor_sample(&landmarks->locations[i].anchor, reference->positions);
    }
    return true;
}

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

/* Gives every landmark its goal, from whichever field holds them. */
static bool decode_goals(fw_call *call, fw_warp_request *warp) {
    fw_json targets = fw_json_member(&call->fields, "targets");
    fw_json displacements = fw_json_member(&call->fields, "displacements");
    fw_json reference = fw_json_member(&call->fields, "reference");
    if (displacements.node && (targets.node || reference.node))
        return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "displacements cannot be given together with %s",
                       targets.node ? "targets" : "reference");
    const fw_json *list = displacements.node ? &displacements : targets.node ? &targets : NULL;
    if (!check_goals_given_once(call, &warp->landmarks, list ? list->key : reference.node ? "reference" : NULL))
        return false;
    const fw_input_mesh *shown_on = reference.node ? fw_decode_mesh(call, &reference) : warp->input;
    if (!shown_on)
        return false;
    if (!list)
        return !reference.node || take_goals_from_reference(call->ctx, warp, shown_on->mesh);
    fw_location_list goals;
    if (!fw_decode_locations(call, list, &(fw_list_rules){.mesh = targets.node ? shown_on->mesh : NULL}, &goals))
        return false;
    if (reference.node)
        fw_warn_of_far_locations(call, &goals, shown_on->mesh);
    if (!fw_pair_locations(call, &warp->landmarks, &goals))
        return false;
    set_goals(&warp->landmarks, &goals, targets.node ? FW_GOAL_TARGET : FW_GOAL_DISPLACEMENT);
    return true;
}

static fw_vec3 *landmark_displacements(fw_call *call, const fw_warp_request *warp) {
    size_t count = warp->landmarks.count;
    const fw_vec3 *positions = fw_list_positions(call, &warp->landmarks);
    fw_vec3 *targets = FW_NEW_UNSET(call->ctx, call->arena, fw_vec3, count);
    fw_vec3 *moves = FW_NEW_UNSET(call->ctx, call->arena, fw_vec3, count);
    if (!positions || !targets || !moves)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const fw_label *label = &warp->landmarks.labels[i];
        targets[i] = label->goal_kind == FW_GOAL_TARGET ? label->goal : fw_add(positions[i], label->goal);
        moves[i] = label->goal_kind == FW_GOAL_TARGET ? fw_sub(label->goal, positions[i]) : label->goal;
    }
    if (warp->align == FW_ALIGN_NONE)
        return moves;
    fw_pose pose = fw_procrustes(targets, positions, NULL, count, warp->align == FW_ALIGN_SIMILARITY);
    for (size_t i = 0; i < count; i++)
        moves[i] = fw_sub(fw_pose_point(&pose, targets[i]), positions[i]);
    return moves;
}

static bool run(fw_call *call) {
    fw_context *ctx = call->ctx;
    fw_warp_request warp;
    fw_output output;
    if (!fw_decode_warp(call, true, &warp) || !decode_goals(call, &warp) ||
        !fw_decode_output(call, warp.input->mesh, &output) || !fw_end_decoding(call))
        return false;
    const fw_mesh *mesh = warp.input->mesh;
    const fw_vec3 *moves = landmark_displacements(call, &warp);
    const fw_rbf *rbf = moves ? fw_factorize_warp(call, &warp) : NULL;
    fw_rbf_solution solution;
    if (!rbf)
        return false;
    if (!fw_rbf_solve(ctx, call->arena, rbf, moves, &solution))
        return fw_fail_citing_landmarks(ctx, &warp.landmarks, rbf, moves);
    fw_json_put_number(&call->report, "residual", solution.residual);
    fw_call_end_stage(call, "solve");

    fw_vec3 *field = FW_NEW_UNSET(ctx, call->arena, fw_vec3, mesh->vertex_count);
    if (!field || !fw_rbf_evaluate(ctx, rbf, solution.weights, mesh->positions, mesh->vertex_count, field))
        return false;
    fw_warn_of_far_targets(ctx, moves, warp.landmarks.count, mesh);
    fw_review_field(ctx, &warp, rbf, moves, field);
    fw_scale_motions(field, warp.strength * (warp.weights.values ? 1 : warp.weights.uniform), warp.weights.values,
                     mesh->vertex_count);
    fw_call_end_stage(call, "evaluate");
    return fw_reply_with_motion(call, mesh, field, &output);
}

static const fw_field FIELDS[] = {
    FW_WARP_FIELDS,
    {"targets", FW_FIELD_DATA},
    {"displacements", FW_FIELD_DATA},
    {"reference", FW_FIELD_MESH},
    FW_OUTPUT_FIELDS,
    {0},
};

const fw_operation FW_DEFORM = {FIELDS, run};
