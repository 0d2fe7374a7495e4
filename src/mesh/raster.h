/* Drawing triangles into a depth buffer, without perspective and from both of their sides. */
#ifndef FW_MESH_RASTER_H
#define FW_MESH_RASTER_H

#include "mesh/paint.h"

/* A drawing fails once its triangles have covered the picture this many times. */
#define FW_MAX_OVERDRAW 1000

/* In a view, x points right, y up and z at the viewer, and the picture reaches from −1 to 1. */
typedef struct fw_camera {
    fw_mat3 axes; /* x, y and z, as rows */
    fw_vec3 centre;
    double radius;
    double front; /* nothing is drawn at a larger z; may be INFINITY */
} fw_camera;

static inline fw_vec3 fw_to_view(const fw_camera *camera, fw_vec3 position) {
    return fw_scale(fw_mat3_apply(&camera->axes, fw_sub(position, camera->centre)), 1 / camera->radius);
}

static inline fw_vec3 fw_from_view(const fw_camera *camera, fw_vec3 place) {
    return fw_add_scaled(camera->centre, fw_mat3_apply_transposed(&camera->axes, place), camera->radius);
}

/* What is drawn. It borrows everything. */
typedef struct fw_figure {
    size_t vertex_count, triangle_count;
    const fw_vec3 *positions;
    const uint32_t *triangles;
    const fw_vec3 *normals;           /* one a vertex, pointing in or out; only shading needs them */
    const fw_painted_triangle *paint; /* one a triangle; NULL for clay */

} fw_figure;

typedef struct fw_fragment {
    uint32_t triangle; /* FW_NONE for the background */
    float weights[3];  /* barycentric */
} fw_fragment;

typedef struct fw_raster {
    size_t side;
    fw_fragment *fragments; /* row by row, from the top */
    float *depths;          /* z in the view; −INFINITY for the background */
    size_t effort;          /* the triangles and pixels that all drawings have gone through */
} fw_raster;

fw_raster *fw_raster_create(fw_context *ctx, fw_arena *arena, size_t side);

/* Replaces the raster's content. */
bool fw_draw(fw_context *ctx, const fw_figure *figure, const fw_camera *camera, fw_raster *raster);

/* The pixel at a place in the view, or the nearest to it. */
static inline size_t fw_pixel_at(const fw_raster *raster, double x, double y) {
    double side = (double)raster->side;
    return (size_t)fw_clamp((1 - y) * side / 2, 0, side - 1) * raster->side +
           (size_t)fw_clamp((1 + x) * side / 2, 0, side - 1);
}

#endif
