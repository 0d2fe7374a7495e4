/* Where an FBX file's control points stand: in the one mesh that operations see, and in the world. */
#ifndef FW_FORMATS_FBX_SCENE_H
#define FW_FORMATS_FBX_SCENE_H

#include "formats/fbx/arrays.h"
#include "formats/fbx/models.h"
#include "mesh/mesh.h"

/* The limit on the objects that deform meshes, counted again for each model that shows them. */
#define FW_FBX_MAX_DEFORMERS 2000000

typedef struct fw_fbx_channel {
    const fw_fbx_link *link;     /* from the channel to its blend shape */
    const fw_fbx_object *target; /* its shape at full weight; any others are in-betweens. May be NULL */
    const char *name;            /* no other channel of the instance has it */
    uint32_t shape;              /* which of the mesh's shapes it is a part of */
} fw_fbx_channel;

/* A geometry as one model shows it. */
typedef struct fw_fbx_instance {
    const fw_fbx_model *model;
    const fw_fbx_link *link;              /* from the geometry to the model */
    const fw_fbx_object *geometry, *skin; /* the skin may be NULL */
    size_t first_vertex, vertex_count;
    fw_vec3 *points;     /* as the file has them */
    fw_affine *to_world; /* one, or one a vertex if it has a skin */
    size_t channel_count;
    fw_fbx_channel *channels;
} fw_fbx_instance;

typedef struct fw_fbx_scene {
    fw_fbx_document document;
    fw_fbx_models models;
    size_t instance_count, vertex_count, shape_count;
    fw_fbx_instance *instances;
} fw_fbx_scene;

#define FW_FBX_EACH_INSTANCE(instance, scene)                                                                          \
    for (fw_fbx_instance * (instance) = (scene)->instances; (instance) < (scene)->instances + (scene)->instance_count; \
         (instance)++)

/* Reads the tree as it is now. Skins are in the pose that their joints' own transforms give. Shapes are in the order
 * in which their first channels are connected. */
fw_fbx_scene *fw_fbx_survey(fw_fbx_tree *tree);

static inline const fw_affine *fw_fbx_to_world(const fw_fbx_instance *instance, size_t vertex) {
    return &instance->to_world[instance->skin ? vertex : 0];
}

/* A motion in the world as the control points have it. A model that is scaled to nothing cannot show one. */
fw_vec3 fw_fbx_to_local(fw_context *ctx, const fw_fbx_instance *instance, size_t vertex, fw_vec3 motion);

/* What one joint carries. */
typedef struct fw_fbx_cluster {
    const fw_fbx_model *joint; /* NULL if it names none; it then carries nothing */
    size_t count;
    const double *vertices, *weights; /* all are the instance's, and none is negative */
} fw_fbx_cluster;

bool fw_fbx_read_cluster(const fw_fbx_scene *scene, fw_arena *arena, const fw_fbx_instance *instance,
                         const fw_fbx_object *object, fw_fbx_cluster *cluster);

#endif
