#include "attachments/worn.h"

#include <gsl/gsl_statistics_double.h>

/* An expression's tail on the scalp, ears and chest is below this share of its largest motion; from twice that on, they
 * are being reshaped. */
#define TAIL_SHARE 0.13
/* The largest motion counts as at least the first of these, since hair need not follow a millimetre, and as at most the
 * second, since a jaw drops no farther. In eye spans. */
#define SHORTEST_EXPRESSION 0.1
#define LONGEST_EXPRESSION 0.4

double fw_reshaping(const fw_anatomy *anatomy, const fw_vec3 *motions) {
    if (!fw_has_face(anatomy))
        return 1;

    /* The longest motion of the skin, and of the part that no muscle of the face moves. */
    const fw_surface *skin = anatomy->pieces->skin;
    double largest = 0;
    double elsewhere = 0;
    for (size_t n = 0; n < skin->node_count; n++) {
        if (fw_is_zero(motions[n]) || !fw_surface_has_node(skin, n) || anatomy->mouth[n].role != FW_MOUTH_OUTSIDE)
            continue;
        double length = fw_length(motions[n]);
        largest = fw_max(largest, length);
        if (length > elsewhere && fw_expressiveness(fw_place_of_node(anatomy, n)) == 0)
            elsewhere = length;
    }
    if (largest == 0)
        return 0;

    /* No expression moves three quarters of the upper face at once, either. */
    const fw_bone *face = &anatomy->upper_face;
    double lengths[FW_BONE_SAMPLES];
    for (size_t i = 0; i < face->count; i++)
        lengths[i] = fw_length(motions[face->nodes[i]]);
    double quartile = face->count ? gsl_stats_select(lengths, 1, face->count, face->count / 4) : 0;
    double share = fw_max(elsewhere, quartile / 1.5) /
                   fw_clamp(largest, SHORTEST_EXPRESSION * anatomy->size, LONGEST_EXPRESSION * anatomy->size);
    return fw_ramp(share, TAIL_SHARE, 2 * TAIL_SHARE);
}

double fw_share_of_worn(const fw_anatomy *anatomy, fw_piece_kind kind, fw_vec3 position, double distance_from_skin) {
    if (kind == FW_PIECE_HEADWEAR)
        return 1;
    /* Trousers would swing from the neck on a long lever, and a collar must not go with the chin. */
    double share = 1 - fw_ramp(distance_from_skin / anatomy->size, 0.5, 1);
    return share > 0 && fw_has_face(anatomy)
               ? share * (1 - fw_expressiveness(fw_to_face(&anatomy->face.frame, position)))
               : share;
}
