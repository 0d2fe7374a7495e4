/* Distances along a surface, out to a radius. The cost of a search grows with the nodes that it reaches. */
#ifndef FW_MESH_GEODESIC_H
#define FW_MESH_GEODESIC_H

#include "base/buffer.h"
#include "mesh/surface.h"

typedef struct fw_geodesic {
    const fw_surface *surface;
    double *distances; /* one a node; INFINITY where the last search did not reach */
    uint32_t *reached; /* the nodes that it did */
    size_t reached_count;
    bool crosses_slivers; /* set it to reach across slivers whose own corners are out of reach, at some cost a source */
    bool *is_settled;
    fw_buffer front;
} fw_geodesic;

fw_geodesic *fw_geodesic_create(fw_context *ctx, fw_arena *arena, const fw_surface *surface);

/* Measures from the nearest of some anchors, given in nodes. It takes no context, so that searches can run in
 * parallel; fw_buffer_check on `front` tells afterwards whether memory ran out. */
void fw_geodesic_search(fw_geodesic *search, const fw_anchor *sources, size_t source_count, double radius);

#endif
