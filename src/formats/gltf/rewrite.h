/* The steps that bring a glTF document up to date with its mesh. */
#ifndef FW_FORMATS_GLTF_REWRITE_H
#define FW_FORMATS_GLTF_REWRITE_H

#include "formats/gltf/editor.h"
#include "formats/gltf/scene.h"

typedef struct fw_gltf_job {
    fw_gltf_editor *editor;
    fw_gltf_decoder decoder;
    const fw_gltf_scene *scene;
    const fw_mesh_output *output;
    cJSON **nodes;         /* in the edited document */
    cJSON **meshes;        /* for each instance, a mesh of its own if anything changes it, else NULL */
    bool *takes_shapes;    /* for each instance */
    size_t *target_counts; /* for each instance, with the added shapes */
} fw_gltf_job;

/* Moves the vertices, and has normals, tangents and morph targets follow them. */
bool fw_gltf_move(fw_gltf_job *job);

void fw_gltf_drop_normals(fw_gltf_job *job);

/* Adds the output's shapes as morph targets, and its animation of them. */
bool fw_gltf_add_shapes(fw_gltf_job *job);

/* Gives animations of weights a column for each target that was added. */
bool fw_gltf_widen_animations(fw_gltf_job *job);

/* `slots` has, for each instance that takes shapes, the target that each added shape became. */
bool fw_gltf_add_animation(fw_gltf_job *job, uint32_t *const *slots);

/* The number of a shape's vertices that come before this one. */
size_t fw_gltf_shape_rank(const fw_shape *shape, size_t vertex);

/* A motion in the world as the block's accessors have it. A node that is scaled to nothing cannot show one. */
fw_vec3 fw_gltf_to_local(fw_context *ctx, const fw_gltf_block *block, size_t vertex, fw_vec3 motion);

#endif
