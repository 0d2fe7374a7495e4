/* A smooth fan is the corners that have one position and one normal, to within rounding, and so are shaded together. */
#ifndef FW_MESH_SMOOTH_FANS_H
#define FW_MESH_SMOOTH_FANS_H

#include "mesh/mesh.h"

/* For each corner, the first corner of its fan. */
uint32_t *fw_find_smooth_fans(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh);

/* Replaces each corner's first corner by a number from 0 up, and returns how many there are. */
size_t fw_number_fans(uint32_t *fans, size_t corner_count);

#endif
