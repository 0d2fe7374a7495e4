/* A new model with a geometry, from a part of a mesh. */
#ifndef FW_FORMATS_FBX_GEOMETRY_H
#define FW_FORMATS_FBX_GEOMETRY_H

#include "formats/codec.h"
#include "formats/fbx/skin.h"
#include "formats/material.h"

/* A run of faces, and a run of vertices that has all of theirs. */
typedef struct fw_fbx_part {
    const char *name;
    size_t first_face, face_count, first_vertex, vertex_count;
} fw_fbx_part;

/* What all parts of a mesh share. */
typedef struct fw_fbx_builder {
    fw_fbx_document *document;
    const fw_mesh_output *output;
    fw_fbx_skeleton skeleton;       /* if the mesh has joints */
    const fw_vec3 *normals;         /* one a corner, or NULL */
    const uint32_t *face_materials; /* one a face, or NULL */
    const int64_t *material_ids;
    uint32_t *numbers; /* room for one for each UV and one more, and for each material; all FW_NONE between parts */
} fw_fbx_builder;

bool fw_fbx_add_part(const fw_fbx_builder *builder, const fw_fbx_part *part);

#endif
