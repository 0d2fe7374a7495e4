#include "wrap/stillness.h"

/* In the unit of a fit, 6 cm: how far skin draws its neighbours along. */
#define REACH 0.7
/* Skin that has left the surface has slid this many times as far. */
#define SLIDE_PER_GAP 2
/* The variance of a pin is this times the square of the motion around it, and at least the second number. */
#define LOOSENESS 600
#define LEAST_VARIANCE 0.003
/* In eye spans above the eyes. The forehead's muscle pulls from the scalp, so its motion fades toward that. */
#define BROWS 0.0
#define HAIRLINE 0.8
#define SAMPLE_RADIUS 2.5

enum {
    SAMPLES = 500
};

typedef struct sign {
    fw_vec3 place;
    double motion;
} sign;

bool fw_pin_still_skin(fw_context *ctx, const fw_described_surface *skin, const fw_described_surface *reference,
                       fw_pins *pins) {
    FW_SCOPED_ARENA(scratch);
    const fw_vec3 *positions = skin->surface->positions;
    size_t count = SAMPLES;
    const uint32_t *nodes = fw_farthest_point_sample(ctx, &scratch, skin, fw_foci_of(pins), SAMPLE_RADIUS, &count);
    if (!nodes)
        return false;

    /* The signs of motion are gaps between the surfaces, and landmarks that have moved by more than they may be off. */
    sign signs[SAMPLES + FW_MAX_PINS];
    for (size_t i = 0; i < count; i++) {
        fw_match match = fw_bvh_closest(reference->surface->bvh, positions[nodes[i]]);
        bool is_missing = fw_anchor_is_on_border(reference->surface, &match.anchor);
        signs[i] = (sign){positions[nodes[i]], is_missing ? 0 : SLIDE_PER_GAP * sqrt(match.cost)};
    }
    for (size_t i = 0; i < pins->count; i++) {
        fw_vec3 place = fw_anchor_sample(&pins->anchors[i], positions);
        signs[count + i] =
            (sign){place, fw_distance(place, pins->goals[i]) * sqrt(FW_PIN_VARIANCE / pins->variances[i])};
    }

    pins->still_count = fw_min_size(count, FW_MAX_STILL_PINS);
    for (size_t i = 0; i < pins->still_count; i++) {
        double motion = 0;
        for (const sign *near = signs; near < signs + count + pins->count; near++)
            motion =
                fw_max(motion, near->motion * exp(-fw_distance2(near->place, positions[nodes[i]]) / (REACH * REACH)));
        motion *= fw_ramp(fw_place_of_node(skin->head->anatomy, nodes[i]).y, HAIRLINE, BROWS);
        pins->still_nodes[i] = nodes[i];
        pins->still_variances[i] = LEAST_VARIANCE + LOOSENESS * motion * motion;
    }
    return true;
}
