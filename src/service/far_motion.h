/* A face moves a little. When most of it goes far, the files usually differ in their pose or units. */
#ifndef FW_SERVICE_FAR_MOTION_H
#define FW_SERVICE_FAR_MOTION_H

#include "mesh/mesh.h"

/* `moves` has one displacement a landmark. */
void fw_warn_of_far_targets(fw_context *ctx, const fw_vec3 *moves, size_t count, const fw_mesh *mesh);

/* The two have one vertex count. `name` is for the warning. */
void fw_warn_of_far_expression(fw_context *ctx, const char *name, const fw_mesh *expression, const fw_mesh *neutral);

#endif
