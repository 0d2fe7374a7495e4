#include "formats/fbx/models.h"

#include "base/classes.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

/* For each RotationOrder, the axes in the order in which they are turned about. */
static const uint8_t ORDERS[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

static fw_mat3 rotation_in_order(fw_vec3 degrees, const uint8_t order[3]) {
    fw_mat3 rotation = fw_mat3_identity();
    for (size_t k = 0; k < 3; k++) {
        size_t a = (order[k] + 1U) % 3, b = (order[k] + 2U) % 3;
        double angle = RADIANS_PER_DEGREE * degrees.axis[order[k]], sine = sin(angle), cosine = cos(angle);
        fw_vec3 row = rotation.rows[a];
        rotation.rows[a] = fw_add_scaled(fw_scale(row, cosine), rotation.rows[b], -sine);
        rotation.rows[b] = fw_add_scaled(fw_scale(row, sine), rotation.rows[b], cosine);
    }
    return rotation;
}

fw_mat3 fw_fbx_rotation_of(fw_vec3 degrees) {
    return rotation_in_order(degrees, ORDERS[0]);
}

/* Day, "Extracting Euler angles from a rotation matrix" (2012): the last angle makes up for the first one's error, so
 * gimbal lock needs no special case. */
fw_vec3 fw_fbx_angles_of(const fw_mat3 *rotation) {
    const fw_vec3 *rows = rotation->rows;
    double x = atan2(rows[2].y, rows[2].z), y = atan2(-rows[2].x, hypot(rows[0].x, rows[1].x));
    double z = atan2(sin(x) * rows[0].z - cos(x) * rows[0].y, cos(x) * rows[1].y - sin(x) * rows[1].z);
    return fw_scale(fw_vec(x, y, z), 1 / RADIANS_PER_DEGREE);
}

static fw_vec3 by_axis(fw_vec3 a, fw_vec3 b) {
    return fw_vec(a.x * b.x, a.y * b.y, a.z * b.z);
}

static fw_mat3 after_scale(const fw_mat3 *m, fw_vec3 scale) {
    return (fw_mat3){{by_axis(m->rows[0], scale), by_axis(m->rows[1], scale), by_axis(m->rows[2], scale)}};
}

static fw_mat3 whole_rotation(const fw_fbx_transform *t) {
    size_t order = t->order >= 0 && t->order <= 5 ? (size_t)t->order : 0;
    fw_mat3 pre = fw_fbx_rotation_of(t->pre_rotation), own = rotation_in_order(t->rotation, ORDERS[order]);
    fw_mat3 post = rotation_in_order(fw_scale(t->post_rotation, -1), ORDERS[5]);
    own = fw_mat3_multiply(&own, &post);
    return fw_mat3_multiply(&pre, &own);
}

void fw_fbx_place_model(fw_fbx_model *model) {
    const fw_fbx_transform *t = &model->transform;
    const fw_fbx_model *parent = model->parent;
    fw_mat3 rotation = whole_rotation(t);

    /* Follow the origin through the pivots. */
    fw_vec3 origin = fw_add(fw_sub(t->scale_pivot, by_axis(t->scale_pivot, t->scale)), t->scale_offset);
    origin = fw_add(fw_mat3_apply(&rotation, fw_sub(origin, t->rotation_pivot)), t->rotation_pivot);
    origin = fw_add(origin, fw_add(t->rotation_offset, t->translation));
    model->world.shift = parent ? fw_affine_apply(&parent->world, origin) : origin;

    /* Unless it comes as a matrix, the parent's scale passes the rotation by. */
    fw_mat3 above = fw_fbx_parent_axes(model);
    model->inherited_scale = fw_vec(1, 1, 1);
    if (parent && (t->inheritance == FW_FBX_SCALE_BY_AXIS || t->inheritance == FW_FBX_SCALE_SKIPS_PARENT)) {
        above = parent->unscaled;
        model->inherited_scale = t->inheritance == FW_FBX_SCALE_BY_AXIS ? parent->scale : parent->inherited_scale;
    }
    model->unscaled = fw_mat3_multiply(&above, &rotation);
    model->scale = by_axis(t->scale, model->inherited_scale);
    model->world.linear = after_scale(&model->unscaled, model->scale);
}

fw_affine fw_fbx_geometric_transform(const fw_fbx_model *model) {
    fw_mat3 rotation = fw_fbx_rotation_of(model->transform.geometric_rotation);
    return (fw_affine){after_scale(&rotation, model->transform.geometric_scale),
                       model->transform.geometric_translation};
}

static fw_fbx_transform read_transform(const fw_fbx_record *owner, const fw_fbx_transform *absent) {
    return (fw_fbx_transform){
        .translation = fw_fbx_vector_property(owner, "Lcl Translation", absent->translation),
        .rotation = fw_fbx_vector_property(owner, "Lcl Rotation", absent->rotation),
        .scale = fw_fbx_vector_property(owner, "Lcl Scaling", absent->scale),
        .rotation_offset = fw_fbx_vector_property(owner, "RotationOffset", absent->rotation_offset),
        .rotation_pivot = fw_fbx_vector_property(owner, "RotationPivot", absent->rotation_pivot),
        .pre_rotation = fw_fbx_vector_property(owner, "PreRotation", absent->pre_rotation),
        .post_rotation = fw_fbx_vector_property(owner, "PostRotation", absent->post_rotation),
        .scale_offset = fw_fbx_vector_property(owner, "ScalingOffset", absent->scale_offset),
        .scale_pivot = fw_fbx_vector_property(owner, "ScalingPivot", absent->scale_pivot),
        .geometric_translation = fw_fbx_vector_property(owner, "GeometricTranslation", absent->geometric_translation),
        .geometric_rotation = fw_fbx_vector_property(owner, "GeometricRotation", absent->geometric_rotation),
        .geometric_scale = fw_fbx_vector_property(owner, "GeometricScaling", absent->geometric_scale),
        .order = fw_fbx_number_property(owner, "RotationOrder", absent->order),
        .inheritance = fw_fbx_number_property(owner, "InheritType", absent->inheritance),
        .is_rotation_active = fw_fbx_number_property(owner, "RotationActive", absent->is_rotation_active),
        .is_only_for_limits = fw_fbx_number_property(owner, "RotationSpaceForLimitOnly", absent->is_only_for_limits),
    };
}

static bool is_joint(const fw_fbx_object *object) {
    fw_bytes subtype = fw_fbx_string(object->record, 2);
    return fw_fbx_equals(subtype, "LimbNode") || fw_fbx_equals(subtype, "Limb") || fw_fbx_equals(subtype, "Root") ||
           fw_fbx_first_parent(object, FW_FBX_CLUSTER);
}

/* Breadth first from the roots. `parents` has the count of models for a root. */
static bool sort_models(fw_context *ctx, const uint32_t *parents, fw_fbx_models *models) {
    FW_SCOPED_ARENA(scratch);
    fw_lists children;
    if (!fw_lists_by_key(ctx, &scratch, parents, models->count, models->count + 1, &children))
        return false;
    size_t count = 0;
    for (size_t done = 0; done <= count; done++) {
        size_t parent = done == 0 ? models->count : models->order[done - 1];
        for (size_t k = children.starts[parent]; k < children.starts[parent + 1]; k++)
            models->order[count++] = children.items[k];
    }
    return count == models->count || fw_fail(ctx, FW_ERROR_INVALID_FILE, "a model of the FBX is its own ancestor");
}

bool fw_fbx_read_models(const fw_fbx_document *document, fw_fbx_models *models) {
    FW_SCOPED_ARENA(scratch);
    const fw_fbx_tree *tree = document->tree;
    size_t count = document->counts[FW_FBX_MODEL];
    *models = (fw_fbx_models){count, 0, FW_NEW(tree->ctx, tree->arena, fw_fbx_model, count),
                              FW_NEW(tree->ctx, tree->arena, uint32_t, count)};
    uint32_t *parents = FW_NEW(tree->ctx, &scratch, uint32_t, count);
    if (!models->items || !models->order || !parents)
        return false;

    fw_fbx_transform usual = {.scale = fw_vec(1, 1, 1),
                              .geometric_scale = fw_vec(1, 1, 1),
                              .inheritance = FW_FBX_SCALE_AS_MATRIX,
                              .is_rotation_active = 1};
    usual = read_transform(fw_fbx_template(tree, "Model"), &usual);
    FW_FBX_EACH_OBJECT (object, document, FW_FBX_MODEL) {
        const fw_fbx_object *parent = fw_fbx_first_parent(object, FW_FBX_MODEL);
        fw_fbx_transform transform = read_transform(object->record, &usual);
        if (transform.is_rotation_active == 0 || transform.is_only_for_limits != 0) {
            transform.pre_rotation = transform.post_rotation = (fw_vec3){0};
            transform.order = 0;
        }
        parents[object->rank] = parent ? parent->rank : (uint32_t)count;
        models->items[object->rank] = (fw_fbx_model){.object = object,
                                                     .parent = parent ? &models->items[parent->rank] : NULL,
                                                     .transform = transform,
                                                     .is_joint = is_joint(object)};
    }
    if (!sort_models(tree->ctx, parents, models))
        return false;

    for (size_t i = 0; i < count; i++) {
        fw_fbx_model *model = &models->items[models->order[i]];
        fw_fbx_place_model(model);
        model->joint = model->is_joint ? (uint32_t)models->joint_count++
                       : model->parent ? model->parent->joint
                                       : FW_NONE;
    }
    return true;
}
