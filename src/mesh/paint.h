/* The colours of some triangles, ready to be drawn. All are sRGB. */
#ifndef FW_MESH_PAINT_H
#define FW_MESH_PAINT_H

#include "mesh/mesh.h"

typedef struct fw_image {
    size_t width, height;
    uint8_t *pixels; /* RGBA, from the top row down; NULL if there is no image */
} fw_image;

typedef struct fw_swatch {
    fw_color color;
    fw_image texture;
    bool is_clamped; /* else the texture repeats */
    float cutoff;    /* what is less opaque than this is not drawn */
} fw_swatch;

typedef struct fw_painted_triangle {
    const fw_swatch *swatch;
    float uvs[3][2];      /* v runs down from the top of the texture */
    uint8_t colors[3][4]; /* of its vertices */
} fw_painted_triangle;

/* The colour at these barycentric weights. */
fw_color fw_paint_at(const fw_painted_triangle *triangle, const float weights[3]);

#endif
