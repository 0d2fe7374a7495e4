/* A polygon mesh as its file has it: the same vertices in the same order. It never changes once it is read. */
#ifndef FW_MESH_MESH_H
#define FW_MESH_MESH_H

#include "base/arena.h"
#include "base/digest.h"
#include "numeric/affine.h"

/* A mesh may have this many face corners, UVs or normals for each vertex that the limit allows. */
#define FW_CORNERS_PER_VERTEX 8

typedef enum fw_group_kind {
    FW_GROUP_PLAIN,
    FW_GROUP_OBJECT,
    FW_GROUP_MATERIAL
} fw_group_kind;

/* A run of faces with a name. Several runs may share the name, and runs may overlap. */
typedef struct fw_group {
    const char *name;
    fw_group_kind kind;
    size_t first_face, face_count;
} fw_group;

/* A morph target. It lists only the vertices that it moves, in rising order. */
typedef struct fw_shape {
    const char *name;
    size_t count;
    const uint32_t *vertices;
    const fw_vec3 *deltas;
} fw_shape;

typedef struct fw_uv {
    double u, v; /* v rises from the bottom of the image, as in OBJ */
} fw_uv;

typedef struct fw_color {
    float rgba[4]; /* sRGB, 0 to 1 */
} fw_color;

/* A node of the skeleton. It need not carry any vertex. */
typedef struct fw_joint {
    const char *name; /* may be empty, and need not be unique */
    uint32_t parent;  /* an earlier joint, or FW_NONE */
    fw_affine rest;   /* from its own space to that of the positions; the shift is where it stands */
} fw_joint;

typedef struct fw_influence {
    uint32_t joint;
    float weight;
} fw_influence;

typedef struct fw_mesh {
    size_t vertex_count;
    fw_vec3 *positions;
    fw_color *colors;  /* one a vertex, or NULL */
    float *grid_steps; /* for each vertex, the step that its file quantized it to; NULL if none is quantized */
    fw_box bounds;

    /* Face f has the vertices corners[face_starts[f]] up to corners[face_starts[f + 1]]: three or more. */
    size_t face_count, corner_count;
    uint32_t *face_starts;
    uint32_t *corners;

    /* The indices parallel `corners`, with FW_NONE for a corner that has none. NULL: there is one a vertex. */
    size_t uv_count, normal_count;
    fw_uv *uvs;
    fw_vec3 *normals;
    uint32_t *uv_indices;
    uint32_t *normal_indices;

    size_t group_count, shape_count;
    fw_group *groups;
    fw_shape *shapes;

    /* Vertex v is carried by influences[influence_starts[v]] up to influences[influence_starts[v + 1]]: none, or some
     * with positive weights that sum to 1. Both are NULL if there are no joints. The positions are the skin at rest. */
    size_t joint_count;
    fw_joint *joints;
    uint32_t *influence_starts;
    fw_influence *influences;

    const struct fw_mesh_file *file; /* what it was read from, for the formats to write back; may be NULL */
} fw_mesh;

static inline uint32_t fw_mesh_corner_uv(const fw_mesh *mesh, size_t corner) {
    if (mesh->uv_indices)
        return mesh->uv_indices[corner];
    return mesh->uv_count ? mesh->corners[corner] : FW_NONE;
}

static inline uint32_t fw_mesh_corner_normal(const fw_mesh *mesh, size_t corner) {
    if (mesh->normal_indices)
        return mesh->normal_indices[corner];
    return mesh->normal_count ? mesh->corners[corner] : FW_NONE;
}

/* Triangles count polygons as fans from their first corner. */
static inline size_t fw_mesh_triangle_count(const fw_mesh *mesh) {
    return mesh->corner_count - 2 * mesh->face_count;
}

void fw_mesh_triangle(const fw_mesh *mesh, size_t triangle, uint32_t vertices[3]);

/* All triangles, three vertices each. */
uint32_t *fw_mesh_triangles(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh);

/* Normal to a face with its vertices at `positions`, and twice as long as its area. */
fw_vec3 fw_mesh_face_normal(const fw_mesh *mesh, const fw_vec3 *positions, size_t face);

/* Readers call this before they allocate. `corners` also stands for the count of UVs and of normals. */
bool fw_mesh_check_size(fw_context *ctx, size_t vertices, size_t corners);

/* Checks the size, then allocates positions and faces, unset but for the ends of face_starts. */
fw_mesh *fw_mesh_allocate(fw_context *ctx, fw_arena *arena, size_t vertices, size_t faces, size_t corners);

/* True if both have the same triangles, however polygons are cut and wherever faces stand in the list. */
bool fw_mesh_same_connectivity(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, bool *same);

/* Stands for the positions and faces. */
fw_digest fw_mesh_digest(const fw_mesh *mesh);

/* Each group name once, in order of first use. */
const char **fw_mesh_group_names(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, size_t *count);

/* Sets is_member for the vertices of a group. Fails, listing the names, if there is no such group. */
bool fw_mesh_mark_group(fw_context *ctx, const fw_mesh *mesh, const char *name, bool *is_member);

/* Fails, listing the names, if there is no such shape. */
const fw_shape *fw_mesh_find_shape(fw_context *ctx, const fw_mesh *mesh, const char *name);

/* Keeps the deltas, one a vertex, that are not zero. The name is borrowed. */
bool fw_shape_from_deltas(fw_context *ctx, fw_arena *arena, const char *name, const fw_vec3 *deltas, size_t count,
                          fw_shape *shape);

/* Adds a shape's deltas to points, one a vertex. */
void fw_shape_add_to(const fw_shape *shape, fw_vec3 *points);

#endif
