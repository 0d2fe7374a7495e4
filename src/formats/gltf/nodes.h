/* A glTF file's tree of nodes. */
#ifndef FW_FORMATS_GLTF_NODES_H
#define FW_FORMATS_GLTF_NODES_H

#include "formats/gltf/accessor.h"
#include "numeric/affine.h"

typedef struct fw_gltf_node {
    uint32_t parent; /* FW_NONE for a root */
    uint32_t joint;  /* among the mesh's: the one that it is, or else the nearest above it; or FW_NONE */
    bool is_joint;
    bool is_elsewhere; /* only scenes other than the file's own show it */
    fw_affine local, world;
} fw_gltf_node;

typedef struct fw_gltf_tree {
    size_t count;
    fw_gltf_node *nodes;
    uint32_t *order; /* parents before their children */
} fw_gltf_tree;

/* Reads all but the joints. */
bool fw_gltf_read_tree(fw_context *ctx, fw_arena *arena, const fw_gltf_document *document, fw_gltf_tree *tree);

/* Decides which nodes are joints, and gives the mesh those. */
bool fw_gltf_read_joints(fw_context *ctx, fw_arena *arena, const fw_gltf_document *document, fw_gltf_tree *tree,
                         fw_mesh *mesh);

/* The rotation is a quaternion x, y, z, w of any length. */
fw_affine fw_gltf_transform(fw_vec3 translation, const double rotation[4], fw_vec3 scale);

void fw_gltf_quaternion_of(const fw_mat3 *rotation, double quaternion[4]);

/* Which of the `count` "nodes" or "meshes" an animation's channel drives, by its target or by a pointer; or FW_NONE.
 * Sets the property's name. */
uint32_t fw_gltf_channel_item(const cJSON *channel, const char *array, size_t count, const char **property);

static inline fw_affine fw_gltf_parent_world(const fw_gltf_tree *tree, uint32_t node) {
    return tree->nodes[node].parent == FW_NONE ? fw_affine_identity() : tree->nodes[tree->nodes[node].parent].world;
}

/* The node that a value in an extension names, or FW_NONE if it names none. */
static inline uint32_t fw_gltf_cited_node(const fw_gltf_tree *tree, const cJSON *value) {
    double index = cJSON_GetNumberValue(value);
    return index >= 0 && index < (double)tree->count ? (uint32_t)index : FW_NONE;
}

#endif
