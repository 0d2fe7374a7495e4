#include "ops/transfer_findings.h"

#include "base/text.h"

/* In face radii: about 5 mm and 1 mm on a person. */
#define DOUBTFUL_LANDMARK 0.08
#define POOR_FIT 0.02

#define ENOUGH_LANDMARKS 12

bool fw_review_fit(fw_op *op, const fw_correspondence *map, const fw_landmark_list *landmarks) {
    fw_context *ctx = op->ctx;
    double unit = 1 / map->target.to_frame.scale;
    fw_note_number(&op->findings, "fit_error", map->fit_error * unit);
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
        if (map->landmark_errors[i] < DOUBTFUL_LANDMARK)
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

static uint32_t trouble_spot(const fw_shape_verdict *verdict, size_t kind) {
    return (uint32_t[]){verdict->findings.sealed, verdict->findings.shut, verdict->folded}[kind];
}

bool fw_review_clones(fw_op *op, const fw_shape *shapes, const fw_shape_verdict *verdicts, size_t count) {
    static const char *const TROUBLES[][2] = {
        {"sealed_opening", "the mesh has skin across an opening, such as a sealed mouth, which stretches"},
        {"already_closed", "the mesh has an eye or a mouth that is closed already, and so barely moves"},
        {"folded_shape", "the mesh folds over far more than the source does"},
    };
    for (size_t kind = 0; kind < FW_LENGTH(TROUBLES); kind++) {
        char names[180] = "";
        uint32_t first = FW_NONE;
        for (size_t i = 0; i < count; i++) {
            if (trouble_spot(&verdicts[i], kind) == FW_NONE)
                continue;
            first = first == FW_NONE ? trouble_spot(&verdicts[i], kind) : first;
            fw_list_append(names, sizeof names, shapes[i].name);
        }
        if (first != FW_NONE)
            fw_warn(op->ctx, TROUBLES[kind][0], "near vertex %u %s in: %s", first, TROUBLES[kind][1], names);
    }

    size_t flipped = 0;
    size_t listed = 0;
    uint32_t *doubtful = FW_NEW(op->ctx, op->arena, uint32_t, count);
    if (!doubtful)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        bool is_doubtful = false;
        for (size_t kind = 0; kind < FW_LENGTH(TROUBLES); kind++)
            is_doubtful = is_doubtful || trouble_spot(&verdicts[i], kind) != FW_NONE;
        if (is_doubtful)
            doubtful[listed++] = i;
        flipped = fw_max_size(flipped, verdicts[i].flipped_triangles);
    }
    fw_note_indices(&op->findings, "doubtful_shapes", doubtful, listed);
    fw_note_count(&op->findings, "flipped_triangles", flipped);
    return true;
}
