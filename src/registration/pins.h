/* Landmark pairs as a registration uses them. */
#ifndef FW_REGISTRATION_PINS_H
#define FW_REGISTRATION_PINS_H

#include "registration/descriptors.h"

/* A click is good to a millimetre or two. On the scale of fw_constraint. */
#define FW_PIN_VARIANCE 0.01

/* More pins than this add time and no accuracy. */
#define FW_MAX_PINS 200

/* Points on the rims of both lids of each eye, and of both lips. */
#define FW_RIM_COLUMNS 5
#define FW_MAX_RIM_PINS (3 * 2 * FW_RIM_COLUMNS)

#define FW_MAX_STILL_PINS 100

typedef struct fw_pins {
    size_t count;
    fw_anchor anchors[FW_MAX_PINS]; /* on the source's skin, in nodes */
    fw_vec3 goals[FW_MAX_PINS];
    double variances[FW_MAX_PINS];
    uint32_t target_nodes[FW_MAX_PINS]; /* the skin's nearest to each goal */

    /* Rims that both heads have pin only the height, since a point may lie anywhere along one. */
    size_t rim_count;
    fw_anchor rim_anchors[FW_MAX_RIM_PINS];
    fw_vec3 rim_goals[FW_MAX_RIM_PINS];
    fw_vec3 up;

    /* Nodes that are to stay where they start, as firmly as each variance says. */
    size_t still_count;
    uint32_t still_nodes[FW_MAX_STILL_PINS];
    double still_variances[FW_MAX_STILL_PINS];
} fw_pins;

static inline fw_foci fw_foci_of(const fw_pins *pins) {
    return (fw_foci){pins->goals, pins->count};
}

/* A landmark in nodes. One that is on lashes or an eyeball goes to the nearest skin. */
fw_anchor fw_anchor_on_skin(const fw_head *head, const fw_location *landmark);

/* Takes pairs that are spread over the face, whatever their order, less those that the others contradict. */
bool fw_choose_pins(fw_context *ctx, const fw_head *source, const fw_head *target, const fw_marked_mesh meshes[2],
                    size_t landmark_count, fw_pins *pins);

#endif
