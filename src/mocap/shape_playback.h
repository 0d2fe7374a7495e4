/* A take of shape weights, played on a mesh's own shapes. */
#ifndef FW_MOCAP_SHAPE_PLAYBACK_H
#define FW_MOCAP_SHAPE_PLAYBACK_H

#include "formats/lists/shape_take.h"
#include "mesh/mesh.h"

/* It borrows the mesh and the take's arrays. */
typedef struct fw_shape_playback {
    const fw_mesh *mesh;
    fw_shape_take take;
    const uint32_t *column_of; /* for each of the mesh's shapes: the column that drives it, or FW_NONE */
    double unit;               /* what the take writes for a shape in full: 1, or 100 */
    const char **idle_columns; /* the names of those that drive nothing */
    size_t idle_count;
} fw_shape_playback;

/* Pairs columns with shapes by name. Fails if no column drives a shape. */
bool fw_start_playback(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_shape_take *take,
                       fw_shape_playback *playback);

/* How many frames at this rate reach the take's end. It is a double, since it may be past any limit. */
double fw_playback_frame_count(const fw_shape_playback *playback, double fps);

/* One weight for each of the mesh's shapes, on a straight line between the take's rows; 0 for one that is not driven.
 */
void fw_playback_weights(const fw_shape_playback *playback, double seconds, double *weights);

/* The mesh's vertices under such weights. */
void fw_playback_positions(const fw_shape_playback *playback, const double *weights, fw_vec3 *positions);

#endif
