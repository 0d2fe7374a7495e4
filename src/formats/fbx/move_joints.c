/* Joints go after their vertices, and their clusters make up for it, so that at rest a skin does to control points what
 * it did before. */
#include "formats/fbx/curves.h"
#include "formats/fbx/job.h"
#include "mesh/joints.h"
#include "mesh/rounding.h"

/* Joints whose matrices agree to this share of their size are in the bind pose, but for an exporter's rounding. */
#define POSE_TOLERANCE 1e-4

typedef struct mover {
    fw_fbx_tree *tree;
    fw_fbx_document *document;
    const fw_moved_joints *joints;
    const fw_fbx_model *before;
    fw_fbx_model *after;
    /* For a skin that rests in another pose than it was bound in: the character's motion as a whole, in the bind pose,
     * and its inverse at rest. Without them each limb would make that motion in a direction of its own in the bind
     * pose, and tear the mesh apart there. */
    bool is_posed;
    fw_affine whole_when_bound, whole_inverse;
} mover;

static fw_affine product(fw_affine outer, fw_affine inner) {
    return fw_affine_compose(&outer, &inner);
}

/* The turn goes into the pre-rotation, which takes every key of the rotation along. */
static void turn_root(const mover *self, fw_fbx_model *model) {
    fw_mat3 identity = fw_mat3_identity(), parent = fw_fbx_parent_axes(model), inverse;
    if (fw_mat3_equal(&self->joints->turn, &identity) || !fw_mat3_invert(&parent, &inverse))
        return;

    /* Under a parent that scales unevenly this is no rotation, so take the nearest. */
    fw_fbx_transform *transform = &model->transform;
    fw_mat3 turn = fw_mat3_multiply(&self->joints->turn, &parent), old = fw_fbx_rotation_of(transform->pre_rotation);
    turn = fw_mat3_multiply(&inverse, &turn);
    turn = fw_nearest_rotation(&turn);
    turn = fw_mat3_multiply(&turn, &old);
    transform->pre_rotation = fw_fbx_angles_of(&turn);
    fw_fbx_record *record = model->object->record;
    fw_fbx_put_vector(self->tree, record, "PreRotation", "Vector3D", "", transform->pre_rotation);

    /* Switching it on must not bring to life what the file had switched off with it. */
    if (transform->is_rotation_active != 0 && transform->is_only_for_limits == 0)
        return;
    fw_fbx_put_integer(self->tree, record, "RotationActive", "bool", 1);
    fw_fbx_put_integer(self->tree, record, "RotationSpaceForLimitOnly", "bool", 0);
    fw_fbx_put_integer(self->tree, record, "RotationOrder", "enum", 0);
    fw_fbx_put_vector(self->tree, record, "PostRotation", "Vector3D", "", (fw_vec3){0});
}

/* Puts a joint in its place, once its parent is. Any other model goes along with its parent. */
static bool move_model(const mover *self, size_t rank) {
    const fw_fbx_model *old = &self->before[rank];
    fw_fbx_model *model = &self->after[rank];
    if (model->is_joint && (!model->parent || model->parent->joint == FW_NONE))
        turn_root(self, model);
    fw_fbx_place_model(model);
    fw_mat3 parent = fw_fbx_parent_axes(model), old_parent = fw_fbx_parent_axes(old), inverse;
    if (!model->is_joint || !fw_mat3_invert(&parent, &inverse))
        return true;

    /* One that its parent has brought there already keeps its numbers. */
    fw_vec3 wanted = self->joints->positions[model->joint], gap = fw_sub(wanted, model->world.shift);
    fw_vec3 *translation = &model->transform.translation;
    if (fw_length(gap) > fw_float_rounding(wanted) / 64) {
        *translation = fw_add(*translation, fw_mat3_apply(&inverse, gap));
        fw_fbx_put_vector(self->tree, model->object->record, "Lcl Translation", "Lcl Translation", "A", *translation);
        fw_fbx_place_model(model);
    }

    /* Keys keep their offsets from the rest pose. Those grow with the character, so a giant's stride is a giant's. */
    fw_affine change = {.linear = fw_mat3_multiply(&self->joints->stretch, &old_parent)};
    change.linear = fw_mat3_multiply(&inverse, &change.linear);
    bool stretches = fw_mat3_distance_from_identity(&change.linear) > 1e-6;
    change.linear = stretches ? change.linear : fw_mat3_identity();
    change.shift = fw_sub(*translation, fw_mat3_apply(&change.linear, old->transform.translation));
    return (!stretches && fw_is_zero(change.shift)) ||
           fw_fbx_move_translation_keys(self->document, model, old->transform.translation, &change);
}

static bool is_near(const fw_affine *a, const fw_affine *b, double size) {
    bool is_close = fw_distance(a->shift, b->shift) <= POSE_TOLERANCE * size;
    for (size_t k = 0; k < 3; k++)
        is_close &= fw_distance(a->linear.rows[k], b->linear.rows[k]) <= POSE_TOLERANCE * fw_length(a->linear.rows[k]);
    return is_close;
}

/* The skins are posed if their joints take different ways from where they were bound to where they rest. */
static bool find_pose(mover *self, double size) {
    fw_affine first = fw_affine_identity(), inverse;
    bool has_first = false;
    FW_FBX_EACH_OBJECT (cluster, self->document, FW_FBX_CLUSTER) {
        const fw_fbx_object *joint = fw_fbx_first_child(cluster, FW_FBX_MODEL);
        fw_affine bound;
        if (!fw_fbx_read_matrix(self->tree, cluster->record, "TransformLink", &bound))
            return false;
        if (!joint || !fw_affine_invert(&bound, &inverse))
            continue;
        fw_affine way = product(self->before[joint->rank].world, inverse);
        first = has_first ? first : way;
        has_first = true;
        self->is_posed |= !is_near(&first, &way, size);
    }

    fw_affine identity = fw_affine_identity();
    self->is_posed = self->is_posed && !fw_affine_equal(&self->joints->whole, &identity) &&
                     fw_affine_invert(&self->joints->whole, &self->whole_inverse) && fw_affine_invert(&first, &inverse);
    if (self->is_posed)
        self->whole_when_bound = product(inverse, product(self->joints->whole, first));
    return true;
}

/* Moves a model's matrix in the bind pose as the model has moved at rest. False if it stays. */
static bool rebind(const mover *self, const fw_fbx_object *model, fw_affine *bound) {
    if (!model || model->kind != FW_FBX_MODEL)
        return false;
    const fw_fbx_model *before = &self->before[model->rank], *after = &self->after[model->rank];
    fw_affine inverse;
    bool has_moved = !fw_affine_equal(&before->world, &after->world) || (self->is_posed && after->is_joint);
    if (!has_moved || !fw_affine_invert(&before->world, &inverse))
        return false;
    *bound = product(*bound, inverse);
    if (self->is_posed)
        *bound = product(self->whole_when_bound, product(*bound, self->whole_inverse));
    *bound = product(*bound, after->world);
    return true;
}

/* TransformLink is where the joint was bound, and its product with Transform is where the mesh was. */
static bool move_cluster(const mover *self, const fw_fbx_object *cluster) {
    const fw_fbx_object *geometry = fw_fbx_first_parent(fw_fbx_first_parent(cluster, FW_FBX_SKIN), FW_FBX_MESH);
    fw_affine joint, transform, inverse;
    if (!fw_fbx_read_matrix(self->tree, cluster->record, "TransformLink", &joint) ||
        !fw_fbx_read_matrix(self->tree, cluster->record, "Transform", &transform))
        return false;
    fw_affine mesh = product(joint, transform);
    bool has_moved = rebind(self, fw_fbx_first_child(cluster, FW_FBX_MODEL), &joint);
    has_moved |= rebind(self, fw_fbx_first_parent(geometry, FW_FBX_MODEL), &mesh);
    if (!has_moved || !fw_affine_invert(&joint, &inverse))
        return true;
    transform = product(inverse, mesh);
    fw_fbx_put_matrix(self->tree, cluster->record, "Transform", &transform);
    fw_fbx_put_matrix(self->tree, cluster->record, "TransformLink", &joint);
    return true;
}

static bool move_pose(const mover *self, const fw_fbx_object *pose) {
    FW_FBX_EACH (node, pose->record) {
        fw_affine bound;
        if (!fw_fbx_read_matrix(self->tree, node, "Matrix", &bound))
            return false;
        if (rebind(self, fw_fbx_find(self->document, fw_fbx_integer(fw_fbx_child(node, "Node"), 0)), &bound))
            fw_fbx_put_matrix(self->tree, node, "Matrix", &bound);
    }
    return true;
}

bool fw_fbx_move_joints(fw_fbx_job *job) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = job->tree->ctx;
    const fw_mesh *mesh = job->output->mesh;
    const fw_fbx_models *models = &job->scene->models;
    mover self = {
        .tree = job->tree,
        .document = &job->scene->document,
        .joints = fw_follow_joints(ctx, &scratch, mesh, job->output->positions),
        .before = models->items,
        .after = FW_NEW(ctx, &scratch, fw_fbx_model, models->count),
    };
    if (!self.joints || !self.after || !find_pose(&self, fw_box_diagonal(mesh->bounds)))
        return false;

    for (size_t i = 0; i < models->count; i++) {
        size_t rank = models->order[i];
        self.after[rank] = self.before[rank];
        if (self.before[rank].parent)
            self.after[rank].parent = self.after + (self.before[rank].parent - self.before);
        if (!move_model(&self, rank))
            return false;
    }
    FW_FBX_EACH_OBJECT (cluster, self.document, FW_FBX_CLUSTER)
        if (!move_cluster(&self, cluster))
            return false;
    FW_FBX_EACH_OBJECT (pose, self.document, FW_FBX_POSE)
        if (fw_fbx_equals(fw_fbx_string(pose->record, 2), "BindPose") && !move_pose(&self, pose))
            return false;
    job->scene = fw_fbx_survey(job->tree);
    return job->scene != NULL;
}
