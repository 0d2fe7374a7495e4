/* VRM 0.x and 1.0: a GLB with an extension that makes it an avatar. */
#ifndef FW_FORMATS_GLTF_VRM_H
#define FW_FORMATS_GLTF_VRM_H

#include "formats/gltf/job.h"

/* Face trackers drive a VRM's expressions and never its morph targets, so this gives each added shape one.
 * `slots` is as for fw_gltf_add_animation, and NULL if no shape is added. A glTF that is no VRM stays as it is. */
bool fw_vrm_add_expressions(fw_gltf_job *job, uint32_t *const *slots);

/* True if it drives nothing, in either version. */
bool fw_vrm_expression_is_empty(const cJSON *expression);

#endif
