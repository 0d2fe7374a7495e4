/* VRM fixes points to joints: where the eyes look from, and the spheres and capsules that hair collides with. */
#include "formats/gltf/move_joints.h"
#include "formats/gltf/references.h"

typedef struct vrm_mover {
    fw_gltf_job *job;
    const fw_moved_joints *joints;
    uint32_t node; /* that the offsets at hand are fixed to */
} vrm_mover;

/* Notes the node that a member names. False unless it is a joint. */
static bool fix_to(vrm_mover *self, const cJSON *value) {
    self->node = fw_gltf_cited_node(&self->job->source->tree, value);
    return self->node != FW_NONE && self->job->source->tree.nodes[self->node].is_joint;
}

/* Moves an offset in the node's space, and returns by how much lengths grow there. VRM 1.0 writes an array, and 0.x an
 * object whose z is reversed. One that is absent is 0, and stays on the joint. */
static double move_offset(const vrm_mover *self, const cJSON *owner, const char *key) {
    static const char *const AXES[] = {"x", "y", "z"};
    cJSON *json = fw_gltf_get(owner, key);
    fw_vec3 offset = {0}, signs = fw_vec(1, 1, cJSON_IsObject(json) ? -1 : 1);
    bool is_given = true;
    for (int k = 0; k < 3; k++) {
        const cJSON *part = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, k) : fw_gltf_get(json, AXES[k]);
        is_given &= fabs(cJSON_GetNumberValue(part)) <= FW_MAX_COORDINATE;
        offset.axis[k] = signs.axis[k] * cJSON_GetNumberValue(part);
    }

    const fw_gltf_node *before = &self->job->source->tree.nodes[self->node];
    const fw_affine *after = &self->job->scene->tree.nodes[self->node].world;
    double scale = 1;
    fw_vec3 point = is_given ? fw_affine_apply(&before->world, offset) : before->world.shift;
    fw_vec3 moved = fw_follow_attachment(self->joints, before->joint, point, &scale);
    fw_affine inverse;
    if (!is_given || !fw_affine_invert(after, &inverse) ||
        (fw_equal(moved, point) && fw_affine_equal(after, &before->world)))
        return scale;

    offset = fw_affine_apply(&inverse, moved);
    if (cJSON_IsArray(json))
        fw_gltf_put(self->job->editor, (cJSON *)owner, key, cJSON_CreateDoubleArray(offset.axis, 3));
    else
        for (size_t k = 0; k < 3; k++)
            fw_gltf_put_number(self->job->editor, json, AXES[k], signs.axis[k] * offset.axis[k]);
    return scale;
}

static void scale_length(const vrm_mover *self, const cJSON *owner, const char *key, double scale) {
    double length = cJSON_GetNumberValue(fw_gltf_get(owner, key));
    if (scale != 1 && isfinite(length * scale))
        fw_gltf_put_number(self->job->editor, (cJSON *)owner, key, length * scale);
}

static bool keeps_going(const vrm_mover *self) {
    return !self->job->editor->has_failed && fw_check_running(self->job->editor->ctx);
}

static bool move_shape(const fw_json *shape, void *argument) {
    const vrm_mover *self = argument;
    scale_length(self, shape->node, "radius", move_offset(self, shape->node, "offset"));
    if (fw_gltf_get(shape->node, "tail"))
        move_offset(self, shape->node, "tail");
    return keeps_going(self);
}

/* A collider of VRM 1.0, or a group of them in 0.x. */
static bool move_colliders(const fw_json *owner, void *self) {
    return !fix_to(self, fw_gltf_get(owner->node, "node")) ||
           (fw_gltf_visit(owner, "colliders.*", move_shape, self) &&
            fw_gltf_visit(owner, "shape.*", move_shape, self) &&
            fw_gltf_visit(owner, "extensions.VRMC_springBone_extended_collider.shape.*", move_shape, self));
}

/* A joint of a spring in VRM 1.0, or a group of chains in 0.x. */
static bool move_spring(const fw_json *spring, void *self) {
    const cJSON *node = fw_gltf_get(spring->node, "node");
    if (fix_to(self, node ? node : cJSON_GetArrayItem(fw_gltf_get(spring->node, "bones"), 0)))
        scale_length(self, spring->node, "hitRadius", move_offset(self, NULL, "offset"));
    return keeps_going(self);
}

bool fw_gltf_move_vrm_offsets(fw_gltf_job *job, const fw_moved_joints *joints) {
    vrm_mover self = {job, joints, FW_NONE};
    fw_json extensions = {.node = fw_gltf_get(job->editor->root, "extensions")};

    /* Where the eyes look from. */
    const cJSON *first_person = fw_gltf_get(fw_gltf_get(extensions.node, "VRM"), "firstPerson");
    if (fix_to(&self, fw_gltf_get(first_person, "firstPersonBone")))
        move_offset(&self, first_person, "firstPersonBoneOffset");
    const cJSON *vrm = fw_gltf_get(extensions.node, "VRMC_vrm");
    const cJSON *head = fw_gltf_get(fw_gltf_get(fw_gltf_get(vrm, "humanoid"), "humanBones"), "head");
    if (fix_to(&self, fw_gltf_get(head, "node")))
        move_offset(&self, fw_gltf_get(vrm, "lookAt"), "offsetFromHeadBone");

    return fw_gltf_visit(&extensions, "VRM.secondaryAnimation.colliderGroups.*", move_colliders, &self) &&
           fw_gltf_visit(&extensions, "VRM.secondaryAnimation.boneGroups.*", move_spring, &self) &&
           fw_gltf_visit(&extensions, "VRMC_springBone.colliders.*", move_colliders, &self) &&
           fw_gltf_visit(&extensions, "VRMC_springBone.springs.*.joints.*", move_spring, &self) && keeps_going(&self);
}
