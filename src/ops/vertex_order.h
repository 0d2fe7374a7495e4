/* Telling whether two meshes with one vertex count number their vertices alike. */
#ifndef FW_OPS_VERTEX_ORDER_H
#define FW_OPS_VERTEX_ORDER_H

#include "mesh/mesh.h"

typedef enum fw_order_match {
    FW_ORDER_SAME, /* however polygons are cut into triangles */
    FW_ORDER_SAME_BUT_OTHER_FACES,
    FW_ORDER_OTHER
} fw_order_match;

/* Goes by the edges. If one mesh is only points, it goes by what they make of the other's edges. */
bool fw_compare_vertex_order(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, fw_order_match *match);

#endif
