/* Where a glTF file's vertices stand: in the one mesh that operations see, and in the world. */
#ifndef FW_FORMATS_GLTF_SCENE_H
#define FW_FORMATS_GLTF_SCENE_H

#include "formats/gltf/nodes.h"

/* The limit on primitives and their attributes, targets and group names, counted again for each node that shows them.
 */
#define FW_GLTF_MAX_PIECES 2000000

typedef enum fw_gltf_mode {
    FW_GLTF_POINTS = 0,
    FW_GLTF_TRIANGLES = 4,
    FW_GLTF_TRIANGLE_STRIP = 5,
    FW_GLTF_TRIANGLE_FAN = 6
} fw_gltf_mode;

/* The vertices of one POSITION accessor at one node, however many primitives use them. */
typedef struct fw_gltf_block {
    uint32_t accessor;
    const cJSON *primitive; /* the first that uses it */
    size_t first, count;
    bool is_skinned;
    const fw_mat3 *to_world; /* for directions: one, or one a vertex if it is skinned */
} fw_gltf_block;

typedef struct fw_gltf_primitive {
    const fw_json *json;
    fw_gltf_block *block; /* NULL if it has no POSITION */
    size_t mode, index_count;
    size_t first_face, face_count;
} fw_gltf_primitive;

/* One of the places where EXT_mesh_gpu_instancing shows a node's mesh, in the node's space. */
typedef struct fw_gltf_mesh_copy {
    fw_vec3 translation, scale;
    double rotation[4];
    fw_affine transform;
} fw_gltf_mesh_copy;

typedef struct fw_gltf_skin {
    size_t count;
    uint32_t *nodes;
    fw_affine *binds;    /* the inverse bind matrices */
    fw_affine *matrices; /* from the mesh's space to the world, at rest */
} fw_gltf_skin;

/* A mesh as one node shows it, in one place. */
typedef struct fw_gltf_instance {
    uint32_t node; /* FW_NONE in a file whose nodes show no mesh */
    uint32_t mesh;
    uint32_t skin;                 /* may be FW_NONE */
    const fw_gltf_mesh_copy *copy; /* NULL without GPU instancing */
    size_t first_vertex, vertex_count;
    size_t primitive_count, block_count, target_count;
    fw_gltf_primitive *primitives;
    fw_gltf_block *blocks;
    const char **target_names; /* all different */
    uint32_t *target_shapes;   /* for each target, which of the mesh's shapes it is a part of */
} fw_gltf_instance;

typedef struct fw_gltf_scene {
    const fw_gltf_document *document;
    size_t instance_count, vertex_count, face_count, piece_count;
    fw_gltf_instance *instances;
    fw_gltf_tree tree;
    fw_gltf_skin *skins;
} fw_gltf_scene;

/* Lays out and counts everything, without decoding any vertex. */
fw_gltf_scene *fw_gltf_survey(fw_gltf_decoder *decoder, fw_arena *arena);

/* Fills in the positions, in world space and with skins at rest, each block's way there, and the skeleton. */
bool fw_gltf_place(fw_gltf_decoder *decoder, fw_arena *arena, fw_gltf_scene *scene, fw_mesh *mesh);

/* Where an instance's vertices stand in a copy of its scene with other nodes or skins. It gets blocks of its own. */
bool fw_gltf_place_again(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_scene *scene,
                         fw_gltf_instance *instance, fw_vec3 *positions);

/* Gives the mesh one shape for each name that morph targets have. */
bool fw_gltf_read_shapes(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_scene *scene, fw_mesh *mesh);

static inline uint32_t fw_gltf_attribute(const cJSON *primitive, const char *name) {
    return fw_gltf_index(fw_gltf_get(primitive, "attributes"), name);
}

static inline const fw_mat3 *fw_gltf_to_world(const fw_gltf_block *block, size_t vertex) {
    return &block->to_world[block->is_skinned ? vertex : 0];
}

#endif
