/* Some exporters mirror half a head without turning its faces over. */
#ifndef FW_MESH_WINDING_H
#define FW_MESH_WINDING_H

#include "base/context.h"

/* Turns triangles over, in place, so that each connected sheet is wound as most of it was. */
bool fw_wind_alike(fw_context *ctx, uint32_t *triangles, size_t triangle_count, size_t vertex_count);

#endif
