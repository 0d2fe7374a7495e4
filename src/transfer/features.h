/* The eyes and the mouth in a transfer. They are too unlike between heads to be matched point by point, so the source's
 * motion is read as a pose, of its jaws, tongue, eyeballs and lids, and the target's are given that. */
#ifndef FW_TRANSFER_FEATURES_H
#define FW_TRANSFER_FEATURES_H

#include "transfer/correspondence.h"
#include "transfer/trouble.h"

typedef struct fw_features fw_features;

/* Both heads must have a face. There is one match a node of the target. Borrows the correspondence. */
fw_features *fw_rig_features(fw_context *ctx, fw_arena *arena, const fw_correspondence *map, const fw_match *matches);

/* Completes the target's motions. Each array has one motion a node, in its own mesh's units. The gazes are as in
 * fw_transfer_settings. */
bool fw_pose_features(fw_context *ctx, const fw_features *features, const fw_vec3 *source_motions, double adapt,
                      const fw_vec3 gazes[2], fw_vec3 *motions);

/* Sets a node for each trouble that the eyes or the teeth have. */
void fw_review_features(const fw_features *features, const fw_vec3 *source_motions, const fw_vec3 *motions,
                        uint32_t troubles[FW_TROUBLE_COUNT]);

#endif
