/* What a shape does to a run of vertices, such as those of one object. */
#ifndef FW_MESH_SHAPE_PART_H
#define FW_MESH_SHAPE_PART_H

#include "mesh/mesh.h"

/* The number of a shape's vertices that come before this one. */
size_t fw_shape_rank(const fw_shape *shape, size_t vertex);

/* The vertices keep their numbers. */
fw_shape fw_shape_part(const fw_shape *shape, size_t first, size_t count);

#endif
