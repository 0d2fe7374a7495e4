#include "ops/transfer_findings.h"

#include "base/text.h"

/* In face radii: about 5 mm and 1 mm on a person. */
#define DOUBTFUL_LANDMARK 0.08
#define POOR_FIT 0.02

#define ENOUGH_LANDMARKS 12

bool fw_review_fit(fw_op *op, const fw_correspondence *map, const fw_pairing *pairing) {
    fw_context *ctx = op->ctx;
    const fw_landmark_list *landmarks = &pairing->lists[FW_TARGET];
    double unit = 1 / map->target.to_frame.scale;
    fw_note_number(&op->findings, "fit_error", map->fit_error * unit);
    if (fw_has_face(map->target.anatomy))
        fw_note_number(&op->findings, "fit_error_in_eye_spans", map->fit_error * unit / map->target.anatomy->size);
    if (map->fit_error > POOR_FIT)
        fw_warn(ctx, "poor_fit", "the fitted source lies about %.2g from the mesh; check the landmarks, or add some",
                map->fit_error * unit);
    if (landmarks->count > 0 && landmarks->count < ENOUGH_LANDMARKS)
        fw_warn(ctx, "few_landmarks", "%zu landmark pairs are few; 15 or more, spread over the face, are reliable",
                landmarks->count);

    char names[200] = "";
    double worst = 0;
    size_t listed = 0;
    uint32_t *doubtful = FW_NEW(ctx, op->arena, uint32_t, landmarks->count);
    if (!doubtful)
        return false;
    for (uint32_t i = 0; i < landmarks->count; i++) {
        /* A found point has a doubt of its own, and on a jaw line it may rightly lie anywhere. */
        bool is_found = false;
        for (size_t side = 0; side < 2; side++)
            is_found |= pairing->meshes[side].uncertainties && pairing->meshes[side].uncertainties[i] > 0;
        if (is_found || map->landmark_errors[i] < DOUBTFUL_LANDMARK)
            continue;
        worst = fw_max(worst, map->landmark_errors[i] * unit);
        fw_list_append(names, sizeof names, fw_cite_landmark(landmarks, i).text);
        doubtful[listed++] = landmarks->numbers ? landmarks->numbers[i] : i;
    }
    fw_note_indices(&op->findings, "doubtful_landmarks", doubtful, listed);
    if (worst > 0)
        fw_warn(ctx, "doubtful_landmark", "the surfaces and the other landmarks put these up to %.2g elsewhere: %s",
                worst, names);
    return true;
}

static const struct {
    const char *code, *text;
} TROUBLES[FW_TROUBLE_COUNT] = {
    [FW_TROUBLE_SEALED] = {"sealed_opening",
                           "the mesh has skin across an opening, such as a sealed mouth, which stretches"},
    [FW_TROUBLE_SHUT] = {"already_closed",
                         "the mesh has an eye or a mouth that is closed already, and so barely moves"},
    [FW_TROUBLE_OPEN_LID] = {"open_lid", "a lid does not close"},
    [FW_TROUBLE_EYEBALL] = {"eyeball_through_skin", "an eyeball comes through its lid"},
    [FW_TROUBLE_TEETH] = {"teeth_through_skin", "teeth come through the skin"},
    [FW_TROUBLE_FOLDED] = {"folded_shape", "the mesh folds over far more than the source does"},
};

static void warn_of_troubles(fw_context *ctx, const fw_flaw *flaws, size_t count) {
    for (size_t kind = 0; kind < FW_TROUBLE_COUNT; kind++) {
        char names[180] = "";
        uint32_t first = FW_NONE;
        for (const fw_flaw *flaw = flaws; flaw < flaws + count; flaw++) {
            if (flaw->code != TROUBLES[kind].code)
                continue;
            first = first == FW_NONE ? flaw->vertex : first;
            fw_list_append(names, sizeof names, flaw->shape);
        }
        if (first != FW_NONE)
            fw_warn(ctx, TROUBLES[kind].code, "near vertex %u %s in: %s", first, TROUBLES[kind].text, names);
    }
}

bool fw_review_clones(fw_op *op, const fw_shape *shapes, const fw_shape_verdict *verdicts, size_t count) {
    fw_flaw *flaws = FW_NEW(op->ctx, op->arena, fw_flaw, (count * FW_TROUBLE_COUNT));
    const char **doubtful = FW_NEW(op->ctx, op->arena, const char *, count);
    if (!flaws || !doubtful)
        return false;
    size_t flaw_count = 0;
    size_t doubtful_count = 0;
    size_t flipped = 0;
    for (size_t i = 0; i < count; i++) {
        if (verdicts[i].is_left_out)
            continue;
        size_t before = flaw_count;
        for (size_t kind = 0; kind < FW_TROUBLE_COUNT; kind++)
            if (verdicts[i].findings.vertices[kind] != FW_NONE)
                flaws[flaw_count++] =
                    (fw_flaw){TROUBLES[kind].code, shapes[i].name, verdicts[i].findings.vertices[kind]};
        if (flaw_count > before)
            doubtful[doubtful_count++] = shapes[i].name;
        flipped = fw_max_size(flipped, verdicts[i].flipped_triangles);
    }

    warn_of_troubles(op->ctx, flaws, flaw_count);
    fw_note_names(&op->findings, "doubtful_shapes", doubtful, doubtful_count);
    fw_note_flaws(&op->findings, "flaws", flaws, flaw_count);
    fw_note_count(&op->findings, "flipped_triangles", flipped);
    return true;
}
