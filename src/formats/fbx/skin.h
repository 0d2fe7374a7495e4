/* Between a mesh's joints and influences, and FBX's limbs and clusters. */
#ifndef FW_FORMATS_FBX_SKIN_H
#define FW_FORMATS_FBX_SKIN_H

#include "formats/fbx/scene.h"

/* A vertex that no cluster has goes with the nearest joint above its model. */
bool fw_fbx_read_skeleton(const fw_fbx_scene *scene, fw_arena *arena, fw_mesh *mesh);

/* A new file's limbs. */
typedef struct fw_fbx_skeleton {
    int64_t *ids;
    const fw_affine *rests;
    fw_fbx_record *pose;
} fw_fbx_skeleton;

/* Adds a limb for each joint, and their bind pose. `positions` are where the vertices are to be. */
bool fw_fbx_add_skeleton(fw_fbx_document *document, const fw_mesh *mesh, const fw_vec3 *positions,
                         fw_fbx_skeleton *skeleton);

/* Binds the geometry of a run of the mesh's vertices, if joints carry any of them. Its model stands at the origin. */
bool fw_fbx_add_skin(fw_fbx_document *document, const fw_mesh *mesh, const fw_fbx_skeleton *skeleton,
                     size_t first_vertex, size_t vertex_count, int64_t model, int64_t geometry);

/* Adds a model at its parent's origin, with the properties that Maya gives every one. */
fw_fbx_object fw_fbx_add_model(fw_fbx_document *document, const char *name, const char *subtype, int64_t parent);

#endif
