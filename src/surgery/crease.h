/* Finding the line between sealed lips. */
#ifndef FW_SURGERY_CREASE_H
#define FW_SURGERY_CREASE_H

#include "surgery/site.h"

#define FW_CREASE_COLUMNS 41

/* As it is seen from the front: its heights at even steps from the right corner to the left. */
typedef struct fw_crease {
    double right, left;
    double heights[FW_CREASE_COLUMNS];
    bool is_clear; /* else neither the skin's form nor its paint shows one, and this is the landmarks' line */
} fw_crease;

bool fw_find_crease(fw_context *ctx, const fw_site *site, fw_crease *crease);

/* For each node of the skin, a number that is positive on the upper lip and negative on the lower. It passes through 0
 * along the crease, or along the bottom of a fold that the crease hides, and is about the distance from there. */
double *fw_tell_lips_apart(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_crease *crease);

#endif
