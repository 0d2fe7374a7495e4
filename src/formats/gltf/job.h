/* The steps that bring a glTF document up to date with its mesh. */
#ifndef FW_FORMATS_GLTF_JOB_H
#define FW_FORMATS_GLTF_JOB_H

#include "formats/gltf/editor.h"
#include "formats/gltf/scene.h"
#include "mesh/shape_part.h"

typedef struct fw_gltf_job {
    fw_gltf_editor *editor;
    fw_gltf_decoder decoder;
    const fw_gltf_scene *source; /* as it was read */
    fw_gltf_scene *scene;        /* as it is being written: the same instances, with their new nodes and blocks */
    const fw_vec3 *resting;      /* where the old accessors put the vertices in that scene */
    const fw_mesh_output *output;
    size_t node_count;
    cJSON **nodes;         /* in the edited document */
    cJSON **meshes;        /* for each instance, a mesh of its own if anything changes it, else NULL */
    bool *takes_shapes;    /* for each instance */
    size_t *target_counts; /* for each instance, with the added shapes */
} fw_gltf_job;

/* Moves the joints after the vertices, with their skins and animations, and updates `scene` and `resting`. */
bool fw_gltf_move_joints(fw_gltf_job *job);

/* Moves the vertices, has normals and tangents follow them, and writes the mesh's own shapes into its morph targets. */
bool fw_gltf_move(fw_gltf_job *job);

void fw_gltf_drop_normals(fw_gltf_job *job);

/* Adds the output's shapes as morph targets, and its animation of them. */
bool fw_gltf_add_shapes(fw_gltf_job *job);

/* Gives animations of weights a column for each target that was added. */
bool fw_gltf_widen_animations(fw_gltf_job *job);

/* Has the channels that drive the weights of one of the "nodes" or "meshes" drive another's: as well, or instead. */
bool fw_gltf_pass_weight_channels(fw_gltf_job *job, const char *array, size_t from, size_t to, bool as_well);

/* Calls `edit` on every channel of every animation, until it returns false. */
typedef struct fw_gltf_samplers fw_gltf_samplers;
typedef bool fw_gltf_channel_edit(fw_gltf_job *job, fw_gltf_samplers *samplers, cJSON *channel, const void *argument);
bool fw_gltf_edit_channels(fw_gltf_job *job, fw_gltf_channel_edit *edit, const void *argument);

/* For such an edit, once: the channel's sampler, which is copied first if others use it. */
cJSON *fw_gltf_own_sampler(fw_gltf_editor *editor, fw_gltf_samplers *samplers, cJSON *channel);

/* For such an edit: the array that the channel is in. */
cJSON *fw_gltf_channels_of(const fw_gltf_samplers *samplers);

/* `slots` has, for each instance that takes shapes, the target that each added shape became. */
bool fw_gltf_add_animation(fw_gltf_job *job, uint32_t *const *slots);

/* True if a block's directions take another way to the world than they did. */
bool fw_gltf_is_turned(const fw_gltf_block *before, const fw_gltf_block *after);

/* A motion in the world as the block's accessors have it. A node that is scaled to nothing cannot show one. */
fw_vec3 fw_gltf_to_local(fw_context *ctx, const fw_gltf_block *block, size_t vertex, fw_vec3 motion);

#endif
