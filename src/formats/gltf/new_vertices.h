/* What the new vertices of a cut and those of a part both need: a place, joints, and triangles. */
#ifndef FW_FORMATS_GLTF_NEW_VERTICES_H
#define FW_FORMATS_GLTF_NEW_VERTICES_H

#include "formats/gltf/editor.h"
#include "formats/gltf/scene.h"
#include "mesh/surgery.h"

#define FW_GLTF_MAX_INFLUENCE_SETS 16

typedef struct fw_gltf_surgeon {
    fw_gltf_editor *editor;
    fw_gltf_decoder decoder;
    const fw_mesh *mesh;
    const fw_surgery *surgery;
} fw_gltf_surgeon;

/* Where a new vertex is in the space of a block whose own are at `points`, if the joints of `bound` carry it. */
fw_vec3 fw_gltf_local_position(const fw_gltf_surgeon *surgeon, const fw_gltf_block *block, const fw_vec3 *points,
                               fw_mix bound, const fw_new_vertex *vertex);

/* For each set, JOINTS_n and then WEIGHTS_n, with four numbers a vertex. */
typedef struct fw_gltf_influences {
    size_t set_count, vertex_count;
    uint32_t accessors[FW_GLTF_MAX_INFLUENCE_SETS][2];
    double *values[FW_GLTF_MAX_INFLUENCE_SETS][2];
} fw_gltf_influences;

void fw_gltf_name_influences(size_t set, size_t k, char name[static 32]);

bool fw_gltf_read_influences(fw_gltf_surgeon *surgeon, fw_arena *arena, const fw_gltf_block *block,
                             const cJSON *attributes, fw_gltf_influences *influences);

/* With all values 0. */
bool fw_gltf_start_influences(fw_context *ctx, fw_arena *arena, size_t set_count, size_t vertex_count,
                              fw_gltf_influences *influences);

/* Gives a vertex the heaviest joints of two others, as many as it has room for. */
void fw_gltf_mix_influences(const fw_gltf_influences *from, fw_mix mix, fw_gltf_influences *to, size_t vertex);

/* Adds the accessors. */
bool fw_gltf_store_influences(fw_gltf_editor *editor, fw_gltf_influences *influences);

/* Appends the vertices of a fan over a face. */
void fw_gltf_list_triangles(const fw_surgery *surgery, const fw_new_face *face, fw_buffer *indices);

/* Gives a primitive such indices. They are wound as in the world, where the block may be mirrored. */
bool fw_gltf_put_triangles(fw_gltf_editor *editor, const fw_gltf_block *block, fw_buffer *indices, cJSON *primitive);

#endif
