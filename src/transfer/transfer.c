#include "transfer/transfer.h"

#include "mesh/motion.h"
#include "transfer/contacts.h"
#include "transfer/features.h"
#include "transfer/seals.h"
#include "transfer/solids.h"

/* Mending moves a node whose match is still only by more than this share of the shape's largest motion. */
#define STILLNESS 0.02
/* A trace is below this share of its shape's largest motion, and this many eye spans: 0.03 mm on a person. */
#define TRACE_SHARE 0.005
#define TRACE_LENGTH 3e-4

static void mend(const fw_correspondence *map, const fw_vec3 *matched, fw_vec3 *mended) {
    double largest2 = 0;
    for (size_t n = 0; n < map->node_count; n++) {
        mended[n] = matched[n];
        largest2 = fw_max(largest2, fw_length2(matched[n]));
    }
    if (largest2 == 0)
        return;
    fw_laplacian_smooth(&map->inpainting, mended);
    for (size_t n = 0; n < map->node_count; n++) {
        if (map->uncertainties[n] == 0)
            mended[n] = matched[n];
        else if (fw_is_zero(matched[n]))
            mended[n] = fw_scale(mended[n], fw_smoothstep(sqrt(fw_length2(mended[n]) / largest2) / STILLNESS - 1));
    }
}

static bool adapt_motions(fw_context *ctx, const fw_correspondence *map, double adapt, fw_vec3 *motions,
                          uint32_t *shut_node) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *adapted = FW_NEW_UNSET(ctx, &scratch, fw_vec3, map->node_count);
    if (!adapted)
        return false;
    for (size_t n = 0; n < map->node_count; n++)
        adapted[n] = fw_is_zero(motions[n]) ? motions[n] : fw_in_proportion(&map->proportions, n, motions[n]);
    if (!fw_close_contacts(ctx, map, motions, adapted, shut_node))
        return false;
    for (size_t n = 0; n < map->node_count; n++)
        motions[n] = fw_add_scaled(motions[n], fw_sub(adapted[n], motions[n]), adapt);
    return true;
}

/* Scanned shapes and smoothing leave a trace of motion all over a head, which would be most of the file. */
static void drop_traces(const fw_correspondence *map, fw_vec3 *motions) {
    double trace = fw_min(TRACE_SHARE * fw_longest_motion(motions, NULL, map->node_count),
                          TRACE_LENGTH * map->target.anatomy->size);
    for (size_t n = 0; trace > 0 && n < map->node_count; n++)
        if (fw_length2(motions[n]) < 4 * trace * trace)
            motions[n] = fw_scale(motions[n], fw_ramp(fw_length(motions[n]), trace, 2 * trace));
}

bool fw_transfer_shape(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *source_deltas,
                       const fw_transfer_settings *settings, fw_vec3 *deltas, fw_transfer_findings *findings) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *troubles = findings->vertices; /* nodes, until the end */
    for (size_t k = 0; k < FW_TROUBLE_COUNT; k++)
        troubles[k] = FW_NONE;
    if (map->worn_on)
        return fw_refit_follow(ctx, map->worn_on, source_deltas, deltas);
    const fw_surface *surface = map->target.surface;
    const fw_vec3 *source_motions = fw_surface_to_nodes(ctx, &scratch, map->source.surface, source_deltas);
    fw_vec3 *matched = FW_NEW_UNSET(ctx, &scratch, fw_vec3, map->node_count);
    fw_vec3 *motions = FW_NEW_UNSET(ctx, &scratch, fw_vec3, map->node_count);
    if (!source_motions || !matched || !motions)
        return false;

    /* Each node takes its match's motion, in the frame of the transfer and in the target's proportions. */
    for (size_t n = 0; n < map->node_count; n++)
        matched[n] = fw_pose_direction(&map->source_to_frame, fw_anchor_sample(&map->anchors[n], source_motions));
    mend(map, matched, motions);
    double adapt = map->is_coincident ? 0 : settings->adapt;
    if (!map->is_coincident && !adapt_motions(ctx, map, adapt, motions, &troubles[FW_TROUBLE_SHUT]))
        return false;
    if (!map->features && !fw_stiffen_solids(ctx, map, matched, adapt, motions))
        return false;

    /* Back in the target's units, its own anatomy has the last word. */
    for (size_t n = 0; n < map->node_count; n++)
        motions[n] = fw_scale(motions[n], 1 / map->target.to_frame.scale);
    if (map->features && !fw_pose_features(ctx, map->features, source_motions, adapt, settings->gazes, motions))
        return false;
    if (!map->features && !fw_move_attachments(ctx, map->orphans, motions))
        return false;
    if (!map->features)
        fw_clear_eyeballs(map->lids, adapt, motions);
    if (!map->is_coincident)
        drop_traces(map, motions);
    fw_surface_close_cracks(surface, motions);

    troubles[FW_TROUBLE_SEALED] = fw_find_seal(map, matched);
    if (map->features)
        fw_review_features(map->features, source_motions, motions, troubles);
    for (size_t k = 0; k < FW_TROUBLE_COUNT; k++)
        troubles[k] = troubles[k] == FW_NONE ? FW_NONE : surface->vertex_of_node[troubles[k]];
    return fw_surface_to_vertices(ctx, surface, motions, deltas);
}
