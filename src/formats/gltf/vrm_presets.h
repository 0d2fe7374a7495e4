/* What a VRM's preset expressions are mixed from, in terms of the standard shapes. */
#ifndef FW_FORMATS_GLTF_VRM_PRESETS_H
#define FW_FORMATS_GLTF_VRM_PRESETS_H

#include <stdbool.h>

typedef struct fw_vrm_ingredient {
    const char *shape; /* one with no side stands for its Left and Right too */
    double weight;
} fw_vrm_ingredient;

typedef struct fw_vrm_preset {
    const char *names[2];        /* in VRM 0.x, which may lack it, and in 1.0 */
    fw_vrm_ingredient shapes[7]; /* up to the first with no shape */
    bool is_gaze;                /* of use only where the eyes are not turned by joints */
} fw_vrm_preset;

/* It ends with a row of zeros. A later row for a preset serves a rig that lacks an earlier one's shapes. */
extern const fw_vrm_preset FW_VRM_PRESETS[];

#endif
