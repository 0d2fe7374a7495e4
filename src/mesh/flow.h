/* The affine motion that a set of moving points agrees on. */
#ifndef FW_MESH_FLOW_H
#define FW_MESH_FLOW_H

#include "numeric/matrix.h"

typedef struct fw_flow_sample {
    fw_vec3 point, motion;
    double weight;
} fw_flow_sample;

/* It holds motions and not places, so that no motion is exactly none. */
typedef struct fw_flow {
    fw_vec3 centre, motion;
    fw_mat3 gradient;
    fw_mat3 precision; /* the inverse of the samples' covariance */
    double misfit;     /* the root mean square of what it leaves unexplained */
} fw_flow;

static inline fw_vec3 fw_flow_motion(const fw_flow *flow, fw_vec3 point) {
    return fw_add(flow->motion, fw_mat3_apply(&flow->gradient, fw_sub(point, flow->centre)));
}

/* What it does to directions. */
static inline fw_mat3 fw_flow_stretch(const fw_flow *flow) {
    fw_mat3 stretch = flow->gradient;
    for (size_t k = 0; k < 3; k++)
        stretch.rows[k].axis[k] += 1;
    return stretch;
}

/* The fit with the least sum of distances, which a minority of the samples does not sway. It is exact where they all
 * move affinely, and else nothing if most are still. Samples tell nothing along an axis where their variance is under
 * `flatness` times the largest; there it is `prior`, turned and scaled to suit them. */
fw_flow fw_fit_flow(const fw_flow_sample *samples, size_t count, const fw_flow *prior, double flatness);

/* How far off the flow may be at a point: its misfit, magnified by how far outside the samples the point lies. */
double fw_flow_doubt(const fw_flow *flow, fw_vec3 point);

#endif
