#include "ops/deform.h"

#include "mesh/motion.h"
#include "numeric/pose.h"
#include "ops/checks.h"
#include "registration/skull_alignment.h"

const fw_field FW_DEFORM_FIELDS[] = {
    {FW_GROUP(fw_deform_request, warp, FW_WARP_FIELDS)},
    {"landmarks", .schema = "Landmarks", .example = "smile.landmarks.json",
     .help = "Places on `mesh`: vertex numbers, points, or a landmark file. Each may hold its own `target` or "
             "`displacement`. One that is repeated counts once, and must have the same motion each time."},
    {"targets", FW_FIELD_DATA, .schema = "Locations", .example = "smile.csv",
     .help = "Where each landmark goes: places on `reference`, or else on `mesh`. Paired with `landmarks` by name if "
             "the names match one to one, otherwise by order."},
    {"displacements", FW_FIELD_DATA, .schema = "Displacements", .example = "'[[0, 0.5, 0], [0, 0, 0]]'",
     .help = "How far each landmark moves, in place of `targets` and paired as they are."},
    {FW_FIELD(fw_deform_request, reference, MESH), .example = "actor_smile.obj",
     .help = "A mesh of any topology that shows the expression. `targets` may be left out if it has as many vertices "
             "as `mesh` and the landmarks are vertices or points of triangles."},
    {FW_GROUP(fw_deform_request, parts, FW_PART_FIELDS)},
    {FW_GROUP(fw_deform_request, output, FW_MOTION_OUTPUT_FIELDS)},
    {0},
};

static bool find_target(fw_context *ctx, const fw_deform_request *request, size_t i, fw_vec3 *target) {
    const fw_location *landmark = &request->warp.landmarks.locations[i];
    const fw_input_mesh *reference = request->reference;
    if (request->displacements)
        *target = fw_add(landmark->position, request->displacements[i]);
    else if (request->targets.count > 0)
        *target = request->targets.locations[i].position;
    else if (reference && landmark->is_anchored &&
             reference->mesh->vertex_count == request->warp.mesh->mesh->vertex_count)
        *target = fw_anchor_sample(&landmark->anchor, reference->mesh->positions);
    else
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD,
                       "targets is missing; it must say where the landmarks are on the reference");
    return true;
}

static bool shows_skull(const fw_deform_request *request) {
    return request->reference && request->reference->mesh->face_count > 0 && request->warp.mesh->mesh->face_count > 0;
}

/* One displacement a landmark, after any alignment. */
static const fw_vec3 *find_moves(fw_context *ctx, fw_arena *arena, const fw_deform_request *request,
                                 const fw_warp_request *warp) {
    if (request->displacements && warp->align == FW_ALIGN_NONE)
        return request->displacements;

    size_t count = warp->landmarks.count;
    const fw_vec3 *positions = fw_landmark_positions(ctx, arena, &warp->landmarks);
    fw_vec3 *targets = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    fw_vec3 *moves = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!positions || !targets || !moves)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!find_target(ctx, request, i, &targets[i]))
            return NULL;
    if (!request->displacements && request->targets.count == 0 &&
        !fw_check_topology(ctx, request->reference, warp->mesh))
        return NULL;

    /* Take the pose out of the targets, which leaves the expression. */
    if (warp->align != FW_ALIGN_NONE) {
        bool with_scale = warp->align == FW_ALIGN_SIMILARITY;
        fw_pose pose = fw_procrustes(targets, positions, NULL, count, with_scale);
        if (shows_skull(request) && !fw_align_skulls(ctx, warp->mesh->mesh, request->reference->mesh, positions,
                                                     targets, count, with_scale, &pose))
            return NULL;
        for (size_t i = 0; i < count; i++)
            targets[i] = fw_pose_point(&pose, targets[i]);
    }
    for (size_t i = 0; i < count; i++)
        moves[i] = fw_sub(targets[i], positions[i]);
    return moves;
}

bool fw_op_deform(fw_op *op, const fw_deform_request *request, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    fw_warp_request settled = request->warp;
    if (settled.align == FW_ALIGN_DEFAULT)
        settled.align = shows_skull(request) ? FW_ALIGN_RIGID : FW_ALIGN_NONE;
    const fw_warp_request *warp = &settled;
    const fw_mesh *mesh = warp->mesh->mesh;
    if (request->reference)
        fw_warn_of_far_landmarks(ctx, &request->targets, request->reference->mesh);
    const fw_vec3 *moves = find_moves(ctx, &scratch, request, warp);
    const fw_rbf *rbf = moves ? fw_op_factorize(op, warp) : NULL;
    if (!rbf)
        return false;

    fw_op_stage(op, "solve");
    fw_rbf_solution solution;
    if (!fw_rbf_solve(ctx, &scratch, rbf, moves, &solution))
        return fw_fail_citing_landmarks(ctx, &warp->landmarks, rbf, moves);
    fw_note_number(&op->findings, "residual", solution.residual);

    fw_op_stage(op, "evaluate");
    fw_vec3 *field = FW_NEW_UNSET(ctx, op->arena, fw_vec3, mesh->vertex_count);
    if (!field || !fw_rbf_evaluate(ctx, rbf, solution.weights, mesh->positions, mesh->vertex_count, field))
        return false;
    fw_warn_of_far_targets(ctx, moves, warp->landmarks.count, mesh);
    fw_review_field(ctx, warp, rbf, moves, field);
    const fw_ruled_parts *parts = NULL;
    if (!fw_rule_parts(ctx, &scratch, mesh, &request->parts, &parts) || (parts && !fw_move_parts(ctx, parts, field)))
        return false;
    fw_scale_motions(field, warp->strength * fw_common_weight(&warp->weights), warp->weights.values,
                     mesh->vertex_count);
    return fw_edit_from_motions(op, mesh, field, request->output.as_shape, edit);
}
