/* An FBX file's tree of models. By the FBX SDK's manual ("Computing transformation matrices"), a model's transform is
 *   T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹,
 * and its geometry, but not its children, first goes through a geometric transform. */
#ifndef FW_FORMATS_FBX_MODELS_H
#define FW_FORMATS_FBX_MODELS_H

#include "formats/fbx/document.h"
#include "numeric/affine.h"

/* How a parent's scale reaches a model. */
typedef enum fw_fbx_inheritance {
    FW_FBX_SCALE_BY_AXIS, /* along the model's own axes */
    FW_FBX_SCALE_AS_MATRIX,
    FW_FBX_SCALE_SKIPS_PARENT /* Maya's segment scale compensation */
} fw_fbx_inheritance;

/* Angles are in degrees. */
typedef struct fw_fbx_transform {
    fw_vec3 translation, rotation, scale;
    fw_vec3 rotation_offset, rotation_pivot, pre_rotation, post_rotation, scale_offset, scale_pivot;
    fw_vec3 geometric_translation, geometric_rotation, geometric_scale;
    double order, inheritance;
    double is_rotation_active, is_only_for_limits; /* these decide if the order, Rpre and Rpost count */
} fw_fbx_transform;

typedef struct fw_fbx_model {
    const fw_fbx_object *object;
    const struct fw_fbx_model *parent; /* may be NULL */
    fw_fbx_transform transform;
    bool is_joint;
    uint32_t joint; /* among the mesh's: the one that it is, or else the nearest above it; or FW_NONE */

    /* world.linear is `unscaled` times the diagonal matrix of `scale`, of which `inherited_scale` came from above. */
    fw_affine world;
    fw_mat3 unscaled;
    fw_vec3 scale, inherited_scale;
} fw_fbx_model;

typedef struct fw_fbx_models {
    size_t count, joint_count;
    fw_fbx_model *items; /* by their objects' rank */
    uint32_t *order;     /* parents before their children */
} fw_fbx_models;

bool fw_fbx_read_models(const fw_fbx_document *document, fw_fbx_models *models);

/* Works out where a model stands from its transform and its parent. */
void fw_fbx_place_model(fw_fbx_model *model);

fw_affine fw_fbx_geometric_transform(const fw_fbx_model *model);

static inline fw_mat3 fw_fbx_parent_axes(const fw_fbx_model *model) {
    return model->parent ? model->parent->world.linear : fw_mat3_identity();
}

/* Between a rotation and its Euler angles about x, then y, then z. */
fw_mat3 fw_fbx_rotation_of(fw_vec3 degrees);
fw_vec3 fw_fbx_angles_of(const fw_mat3 *rotation);

#endif
