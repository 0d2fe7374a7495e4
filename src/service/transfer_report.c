#include "service/transfer_report.h"

#include "base/text.h"
#include "formats/json/writer.h"

/* In face radii: about 5 mm and 1 mm on a person. */
#define DOUBTFUL_LANDMARK 0.08
#define POOR_FIT 0.02

enum {
    ENOUGH_LANDMARKS = 12,
    MAX_LISTED = 32 /* the report also travels in a header */
};

void fw_report_fit(fw_call *call, const fw_correspondence *map, const fw_location_list *landmarks) {
    fw_context *ctx = call->ctx;
    double unit = 1 / map->target.to_frame.scale;
    fw_json_put_number(&call->report, "fit_error", map->fit_error * unit);
    if (map->fit_error > POOR_FIT)
        fw_warn(ctx, "poor_fit", "the fitted source lies about %.2g from the mesh; check the landmarks, or add some",
                map->fit_error * unit);
    if (landmarks->count > 0 && landmarks->count < ENOUGH_LANDMARKS)
        fw_warn(ctx, "few_landmarks", "%zu landmark pairs are few; 15 or more, spread over the face, are reliable",
                landmarks->count);
    char names[200] = "";
    double worst = 0;
    fw_json_open(&call->report, "doubtful_landmarks", '[');
    for (size_t i = 0, listed = 0; i < landmarks->count; i++) {
        if (map->landmark_errors[i] < DOUBTFUL_LANDMARK)
            continue;
        worst = fw_max(worst, map->landmark_errors[i] * unit);
        fw_list_append(names, sizeof names, fw_cite_location(landmarks, i).text);
        if (listed++ < MAX_LISTED)
            fw_json_put_count(&call->report, NULL, fw_given_index(landmarks, i));
    }
    fw_buffer_putc(&call->report, ']');
    if (worst > 0)
        fw_warn(ctx, "doubtful_landmark", "the surfaces and the other landmarks put these up to %.2g elsewhere: %s",
                worst, names);
}

static uint32_t trouble_spot(const fw_shape_verdict *verdict, size_t kind) {
    return (uint32_t[]){verdict->findings.sealed, verdict->findings.shut, verdict->folded}[kind];
}

void fw_report_shapes(fw_call *call, const fw_shape *shapes, const fw_shape_verdict *verdicts, size_t count) {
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
            fw_warn(call->ctx, TROUBLES[kind][0], "near vertex %u %s in: %s", first, TROUBLES[kind][1], names);
    }
    size_t flipped = 0;
    fw_json_open(&call->report, "doubtful_shapes", '[');
    for (size_t i = 0, listed = 0; i < count; i++) {
        bool is_doubtful = false;
        for (size_t kind = 0; kind < FW_LENGTH(TROUBLES); kind++)
            is_doubtful = is_doubtful || trouble_spot(&verdicts[i], kind) != FW_NONE;
        if (is_doubtful && listed++ < MAX_LISTED)
            fw_json_put_count(&call->report, NULL, i);
        flipped = fw_max_size(flipped, verdicts[i].flipped_triangles);
    }
    fw_buffer_putc(&call->report, ']');
    fw_json_put_count(&call->report, "flipped_triangles", flipped);
}
