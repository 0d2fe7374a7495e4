#include "ops/wrap.h"

#include "ops/cost.h"
#include "ops/pairing.h"
#include "wrap/wrap.h"

/* In eye spans: a median gap of about half a millimetre on a person. */
#define POOR_FIT 0.006

const fw_field FW_WRAP_FIELDS[] = {
    {FW_FIELD(fw_wrap_request, mesh, MESH), .is_required = true, .example = "head.obj",
     .help = "What is laid onto `reference`. It keeps its topology, UVs and all else."},
    {FW_FIELD(fw_wrap_request, reference, MESH), .is_required = true, .example = "other_head.obj",
     .help = "The surface to reach, such as a scan, in any pose and unit."},
    {FW_FIELD(fw_wrap_request, landmarks, LANDMARKS),
     .example = "head.landmarks.json --targets other_head.landmarks.json",
     .help = "Places on `mesh`. As in `transfer`, they are found if they are left out."},
    {FW_FIELD(fw_wrap_request, targets, LANDMARKS), .on = "reference", .partner = "landmarks",
     .help = "The same places on `reference`."},
    {FW_FIELD(fw_wrap_request, align, CHOICE), .choices = FW_ALIGN_NAMES, .first_choice = FW_ALIGN_NONE,
     .example = "similarity",
     .help = "With `none` the result lies where `reference` does. Else it stays where `mesh` is, held by the part of "
             "the head that is still, and with `similarity` also keeps its size. The default is `rigid` with "
             "`as_shape`, and else `none`."},
    {FW_FIELD(fw_wrap_request, stiffness, NUMBER), .low = 0.1, .high = 100, .initial = "1", .example = "5",
     .help =
         "How smooth the fit is. At 1 it follows folds of a millimetre or two; more passes over noise and stubble."},
    {FW_FIELD(fw_wrap_request, weights, WEIGHTS), .example = "'{\"half\": \"+x\", \"width\": 2}'",
     .help = "From 0 to 1, how far each vertex is drawn to the surface. At 0 it only follows its neighbours."},
    {FW_GROUP(fw_wrap_request, output, FW_MOTION_OUTPUT_FIELDS)},
    {0},
};

static const double *weights_of(fw_context *ctx, fw_arena *arena, const fw_wrap_request *request) {
    size_t count = request->mesh->mesh->vertex_count;
    double *values = FW_NEW_UNSET(ctx, arena, double, count);
    for (size_t v = 0; values && v < count; v++)
        values[v] = fw_clamp(fw_weight_at(&request->weights, v), 0, 1);
    return values;
}

static void note_gaps(fw_op *op, const fw_wrapping *wrapping) {
    fw_note_number(&op->findings, "median_gap", wrapping->median_gap);
    fw_note_number(&op->findings, "gap_95", wrapping->gap_95);
    if (wrapping->eye_span == 0)
        return;
    fw_note_number(&op->findings, "median_gap_in_eye_spans", wrapping->median_gap / wrapping->eye_span);
    fw_note_number(&op->findings, "gap_95_in_eye_spans", wrapping->gap_95 / wrapping->eye_span);
}

bool fw_op_wrap(fw_op *op, const fw_wrap_request *request, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    const fw_mesh *mesh = request->mesh->mesh;
    fw_pairing pairing = {.inputs = {request->mesh, request->reference},
                          .lists = {request->landmarks, request->targets},
                          .fields = {"landmarks", "targets"}};
    if (!fw_expect_wrap(ctx, mesh, request->reference->mesh, &request->output) || !fw_op_pair_heads(op, &pairing) ||
        !(pairing.meshes[FW_SOURCE].weights = weights_of(ctx, &scratch, request)))
        return false;

    fw_op_stage(op, "wrap");
    fw_align align = request->align != FW_ALIGN_DEFAULT ? request->align
                     : request->output.as_shape         ? FW_ALIGN_RIGID
                                                        : FW_ALIGN_NONE;
    fw_wrap_settings settings = {request->stiffness, request->output.as_shape && align == FW_ALIGN_RIGID,
                                 align == FW_ALIGN_RIGID};
    fw_wrapping wrapping;
    if (!fw_wrap(ctx, op->arena, pairing.meshes, pairing.lists[0].count, &settings, &wrapping))
        return fw_fail_for_lack_of_landmarks(ctx, &pairing);
    fw_as_setting(fw_note_text(&op->findings, "align", fw_align_name(align)));
    fw_as_setting(fw_note_number(&op->findings, "stiffness", request->stiffness));
    note_gaps(op, &wrapping);
    if (wrapping.median_gap > POOR_FIT * request->stiffness * wrapping.eye_span && wrapping.eye_span > 0 &&
        !request->weights.values && request->weights.uniform >= 1)
        fw_warn(ctx, "poor_fit", "half of the face lies over %.2g from the reference; check the landmarks, or add some",
                wrapping.median_gap);

    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fw_vec3 place = wrapping.positions[v];
        wrapping.positions[v] =
            fw_sub(align == FW_ALIGN_NONE ? place : fw_pose_point(&wrapping.to_mesh, place), mesh->positions[v]);
    }
    if (!fw_edit_from_motions(op, mesh, wrapping.positions, request->output.as_shape, edit))
        return false;

    /* In another pose, every triangle may seem to have turned over. */
    edit->pose = align == FW_ALIGN_NONE ? NULL : edit->pose;
    return true;
}
