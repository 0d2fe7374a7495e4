/* Pictures of a figure: as clay with darkened creases, or in its own colours. */
#ifndef FW_MESH_SHADING_H
#define FW_MESH_SHADING_H

#include "mesh/raster.h"

/* A picture's pixel is the mean of this many of the raster's, each way. */
#define FW_SUPERSAMPLING 2

/* Unit normals that are smooth across seams, however the triangles are wound. `first_in_place` gives for each vertex
 * the first with its position. */
void fw_shading_normals(const fw_figure *figure, const uint32_t *first_in_place, fw_vec3 *normals);

/* A figure of clay from a mesh of triangles, which it borrows. */
bool fw_figure_of(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_figure *figure);

/* Draws the figure into the raster, and shades that into `picture`: RGB from 0 to 1, row by row from the top. */
bool fw_photograph(fw_context *ctx, const fw_figure *figure, const fw_camera *camera, fw_raster *raster,
                   float *picture);

#endif
