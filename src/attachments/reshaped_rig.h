/* Keeping a character's own shapes working when it is reshaped. */
#ifndef FW_ATTACHMENTS_RESHAPED_RIG_H
#define FW_ATTACHMENTS_RESHAPED_RIG_H

#include "mesh/mesh.h"

/* As fw_follow_shapes, and each shape that closed an eye closes the new eye as far. */
fw_shape *fw_reshape_rig(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved);

#endif
