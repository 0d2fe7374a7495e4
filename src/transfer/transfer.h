/* Cloning one expression through a correspondence. */
#ifndef FW_TRANSFER_TRANSFER_H
#define FW_TRANSFER_TRANSFER_H

#include "transfer/correspondence.h"
#include "transfer/trouble.h"

/* For each trouble, a vertex where it shows, or FW_NONE. */
typedef struct fw_transfer_findings {
    uint32_t vertices[FW_TROUBLE_COUNT];
} fw_transfer_findings;

typedef struct fw_transfer_settings {
    double adapt; /* at 0 a motion is only turned and scaled; at 1 it is fitted to the target's proportions */
    /* For each eye, where it is to look unless the source's turns: radians to the character's left in x, and up in y.
     */
    fw_vec3 gazes[2];
} fw_transfer_settings;

/* From one delta for each vertex of the source to one for each vertex of the target, each in its own units. */
bool fw_transfer_shape(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *source_deltas,
                       const fw_transfer_settings *settings, fw_vec3 *deltas, fw_transfer_findings *findings);

#endif
