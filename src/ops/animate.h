/* animate: deform for many frames, on one factorization. */
#ifndef FW_OPS_ANIMATE_H
#define FW_OPS_ANIMATE_H

#include "formats/lists/shape_take.h"
#include "mocap/markers.h"
#include "ops/output.h"
#include "ops/stream.h"
#include "ops/warp.h"

#define FW_DEFAULT_FPS 30

typedef struct fw_animate_request {
    fw_warp_request warp;
    const fw_shape_take *shape_take; /* in place of landmarks and markers; may be NULL */
    fw_markers markers;              /* one a landmark, each seen at least once. They are overwritten */
    const fw_vec3 *rest;             /* one a marker; may be NULL */
    uint32_t rest_frame;             /* FW_NONE for none */
    double take_fps;                 /* the rate that the take states, or 0 */
    double fps;                      /* 0 for the take's */
    size_t first, count;             /* a count of 0 is all the rest */
    fw_output output;
} fw_animate_request;

extern const fw_field FW_ANIMATE_FIELDS[];

/* The take as weights over time: of new morph targets, or for a take of shapes of the mesh's own. */
bool fw_op_animate(fw_op *op, const fw_animate_request *request, fw_edit *edit);

/* The take as a point cache in the output's format. The stream borrows the operation's arenas, the mesh and weights. */
bool fw_op_animate_points(fw_op *op, const fw_animate_request *request, fw_stream *stream);

#endif
