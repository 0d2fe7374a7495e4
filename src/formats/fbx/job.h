/* The steps that bring an FBX file's tree up to date with its mesh. */
#ifndef FW_FORMATS_FBX_JOB_H
#define FW_FORMATS_FBX_JOB_H

#include "formats/codec.h"
#include "formats/fbx/scene.h"

typedef struct fw_fbx_job {
    fw_fbx_tree *tree;
    const fw_mesh_output *output;
    const fw_fbx_scene *source; /* as it was read */
    /* As it is being written: the same instances with the same channels. A step that changes their objects or places
     * surveys it again. */
    fw_fbx_scene *scene;
    bool *changes, *takes_shapes; /* for each instance */
} fw_fbx_job;

/* Moves the joints after the vertices, with their clusters, bind poses and animations. */
bool fw_fbx_move_joints(fw_fbx_job *job);

/* Gives each instance that changes a geometry and deformers of its own. */
bool fw_fbx_separate(fw_fbx_job *job);

/* Where a control point has to be for its vertex to stand where the output has it. */
fw_vec3 fw_fbx_moved_point(const fw_fbx_job *job, const fw_fbx_instance *instance, size_t vertex);

/* Moves the control points, has normals and tangents follow them, and writes the mesh's own shapes. */
bool fw_fbx_move(fw_fbx_job *job);

void fw_fbx_drop_normals(fw_fbx_job *job);

#endif
