/* A change to a mesh's topology that any format can make: some faces give way to others, and new parts are added. Old
 * vertices stay as they are, and each new one takes its attributes from two of them. */
#ifndef FW_MESH_SURGERY_H
#define FW_MESH_SURGERY_H

#include "mesh/mesh.h"

/* (1 − share) of one vertex, corner or value, and `share` of another. */
typedef struct fw_mix {
    uint32_t from, to;
    double share;
} fw_mix;

static inline fw_mix fw_unmixed(uint32_t index) {
    return (fw_mix){index, index, 0};
}

static inline uint32_t fw_larger_part(fw_mix mix) {
    return mix.share > 0.5 ? mix.to : mix.from;
}

static inline fw_vec3 fw_lerp(fw_vec3 from, fw_vec3 to, double share) {
    return fw_add_scaled(from, fw_sub(to, from), share);
}

static inline fw_vec3 fw_mix_vectors(const fw_vec3 *vectors, fw_mix mix) {
    return fw_lerp(vectors[mix.from], vectors[mix.to], mix.share);
}

/* From rows of `width` numbers. */
static inline void fw_mix_rows(const double *rows, size_t width, fw_mix mix, double *mixed) {
    for (size_t k = 0; k < width; k++)
        mixed[k] = rows[mix.from * width + k] + mix.share * (rows[mix.to * width + k] - rows[mix.from * width + k]);
}

fw_vec3 fw_mix_deltas(const fw_shape *shape, fw_mix mix);

typedef struct fw_new_vertex {
    fw_vec3 position;
    fw_vec3 normal; /* only in a part */
    fw_mix like;    /* the old vertices whose shapes and attributes it takes */
    fw_mix bound;   /* those whose joints carry it */
} fw_new_vertex;

typedef struct fw_new_corner {
    uint32_t vertex; /* new ones count on from the mesh's own */
    fw_mix like;     /* two corners of the old face; FW_NONE in a part */
} fw_new_corner;

typedef struct fw_new_face {
    uint32_t old; /* the face that it is a piece of; FW_NONE in a part */
    uint32_t first_corner, corner_count;
} fw_new_face;

/* A run of new faces with a run of new vertices, and a plain material of the same name. */
typedef struct fw_new_part {
    const char *name;
    double color[3], roughness; /* the colour is linear */
    size_t first_vertex, vertex_count, first_face, face_count;
} fw_new_part;

/* In each list the parts come last, in their order. The pieces before them are in the order of their old faces.
 * After the last face and the last part comes an empty one, which begins where the other lists end. */
typedef struct fw_surgery {
    size_t vertex_count, corner_count, face_count, part_count;
    const fw_new_vertex *vertices;
    const fw_new_corner *corners;
    const fw_new_face *faces;
    const fw_new_part *parts;
    uint32_t host; /* an old vertex, whose object takes the parts; FW_NONE if there are none */
} fw_surgery;

/* Gives each mix of a list of `known` values an index: that of the value if it is unmixed, and else one from `known`
 * on, the same for equal mixes. Those come to the front of `mixes`, and *added counts them. FW_NONE stays so. */
uint32_t *fw_number_mixes(fw_context *ctx, fw_arena *arena, fw_mix *mixes, size_t count, size_t known, size_t *added);

/* The UVs and normals of the new corners, which count on from the mesh's own. */
typedef struct fw_new_shading {
    size_t uv_count, normal_count;
    fw_uv *uvs;
    fw_vec3 *normals;
    uint32_t *uv_indices, *normal_indices; /* one a new corner, or FW_NONE */
} fw_new_shading;

/* A part has UVs, all at the origin, and normals only if the mesh has some. */
bool fw_shade_new_corners(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery,
                          fw_new_shading *shading);

/* For a mesh that has colours: that of a new vertex. In a part it is the square root of the part's. */
fw_color fw_color_of_new_vertex(const fw_mesh *mesh, const fw_surgery *surgery, size_t index);

/* The changed mesh, with the new vertices at its end and no file. It borrows from `mesh`, which must have no joints. */
fw_mesh *fw_apply_surgery(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery);

#endif
