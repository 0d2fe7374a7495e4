/* A polygon mesh as glTF needs it: in primitives of triangles, each with its own vertices, which have one UV and one
 * normal each. */
#ifndef FW_FORMATS_GLTF_SPLIT_H
#define FW_FORMATS_GLTF_SPLIT_H

#include "formats/codec.h"

typedef struct fw_split_vertex {
    uint32_t primitive;
    uint32_t source; /* the mesh's vertex */
    float uv[2], normal[3];
} fw_split_vertex;

/* Its vertices are in the mesh's order, and then come the copies that seams need. */
typedef struct fw_split_primitive {
    size_t first_vertex, vertex_count;
    size_t first_index, index_count;
} fw_split_primitive;

typedef struct fw_split_mesh {
    size_t vertex_count, primitive_count;
    fw_split_vertex *vertices;
    fw_split_primitive *primitives;
    uint32_t *indices;           /* each counts from its primitive's first vertex */
    uint32_t *primitives_before; /* for each face, and the end: how many primitives start with an earlier one */
    bool has_normals;
} fw_split_mesh;

/* A primitive's faces are all in the same groups. Vertices on no face go to the first. Faces without normals get
 * smooth ones, unless normals are dropped. */
bool fw_gltf_split(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output, fw_split_mesh *split);

#endif
