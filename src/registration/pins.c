#include "registration/pins.h"

#include "numeric/gaussian_process.h"

/* In eye spans: what FW_PIN_VARIANCE stands for. */
#define CLICK_UNCERTAINTY 0.01

fw_anchor fw_anchor_on_skin(const fw_head *head, const fw_location *landmark) {
    fw_anchor anchor = fw_surface_anchor(head->surface, landmark);
    if (fw_kind_of_node(head->pieces, anchor.vertices[0]) == FW_PIECE_SKIN)
        return anchor;
    return fw_bvh_closest(head->pieces->skin->bvh, landmark->position).anchor;
}

/* Farthest-point order, from the landmark that is farthest from the face's centre. */
static bool spread_out(fw_context *ctx, const fw_location *landmarks, size_t count, fw_vec3 centre, size_t *chosen) {
    FW_SCOPED_ARENA(scratch);
    double *gaps = FW_NEW_UNSET(ctx, &scratch, double, count);
    for (size_t k = 0; gaps && k < fw_min_size(count, FW_MAX_PINS); k++) {
        fw_vec3 last = k ? landmarks[chosen[k - 1]].position : centre;
        chosen[k] = 0;
        for (size_t i = 0; i < count; i++) {
            gaps[i] = fw_min(k ? gaps[i] : INFINITY, fw_distance2(landmarks[i].position, last));
            chosen[k] = gaps[i] > gaps[chosen[k]] ? i : chosen[k];
        }
        gaps[chosen[k]] = -1;
    }
    return gaps;
}

static void pin_rims(const fw_opening *from, const fw_opening *to, const fw_head *target, fw_pins *pins) {
    for (size_t i = 0; from->is_found && to->is_found && i < 2 * (size_t)FW_RIM_COLUMNS; i++) {
        size_t column = (i / 2 + 1) * FW_RIM_POINTS / (FW_RIM_COLUMNS + 1);
        pins->rim_anchors[pins->rim_count] = (i % 2 ? from->lower : from->upper)[column];
        pins->rim_goals[pins->rim_count++] =
            fw_anchor_sample(&(i % 2 ? to->lower : to->upper)[column], target->positions);
    }
}

bool fw_choose_pins(fw_context *ctx, const fw_head *source, const fw_head *target, const fw_marked_mesh meshes[2],
                    size_t landmark_count, fw_pins *pins) {
    size_t chosen[FW_MAX_PINS];
    if (!spread_out(ctx, meshes[FW_TARGET].landmarks, landmark_count, target->to_frame.from_centre, chosen))
        return false;
    size_t count = fw_min_size(landmark_count, FW_MAX_PINS);
    fw_vec3 sites[FW_MAX_PINS];
    fw_vec3 motions[FW_MAX_PINS];
    for (size_t k = 0; k < count; k++) {
        const fw_location *from = &meshes[FW_SOURCE].landmarks[chosen[k]];
        const fw_location *to = &meshes[FW_TARGET].landmarks[chosen[k]];
        fw_anchor on_target = fw_anchor_on_skin(target, to);
        pins->anchors[k] = fw_anchor_on_skin(source, from);
        pins->target_nodes[k] = fw_heaviest_vertex(&on_target);
        sites[k] = fw_anchor_sample(&pins->anchors[k], source->positions);
        /* A pair off the skin, such as the pupils, pins the nearest skin with the same offset. */
        motions[k] =
            fw_sub(fw_pose_point(&target->to_frame, to->position), fw_pose_point(&source->to_frame, from->position));
        pins->goals[k] = fw_add(sites[k], motions[k]);
        pins->variances[k] = FW_PIN_VARIANCE;
        for (size_t side = 0; side < 2; side++)
            if (meshes[side].uncertainties)
                pins->variances[k] +=
                    FW_PIN_VARIANCE * pow(meshes[side].uncertainties[chosen[k]] / CLICK_UNCERTAINTY, 2);
    }
    bool is_stray[FW_MAX_PINS];
    if (!fw_gaussian_process_find_strays(ctx, sites, motions, count, FW_PIN_VARIANCE, is_stray))
        return false;
    pins->count = 0;
    for (size_t k = 0; k < count; k++) {
        pins->anchors[pins->count] = pins->anchors[k];
        pins->goals[pins->count] = pins->goals[k];
        pins->variances[pins->count] = pins->variances[k];
        pins->target_nodes[pins->count] = pins->target_nodes[k];
        pins->count += !is_stray[k];
    }

    const fw_anatomy *from = source->anatomy;
    const fw_anatomy *to = target->anatomy;
    pins->rim_count = 0;
    pins->up = to->face.frame.up;
    for (size_t side = 0; side < 2; side++)
        pin_rims(&from->eyes[side], &to->eyes[side], target, pins);
    pin_rims(&from->lips, &to->lips, target, pins);
    return true;
}
