#include "formats/gltf/move.h"

#include "formats/gltf/references.h"
#include "mesh/shape_normals.h"

/* Validators allow a normal's length to be this far from 1. */
#define UNIT_TOLERANCE 1e-4
/* A direction that turns less has only been to the world and back. */
#define SMALLEST_TURN 1e-7

const char *const FW_GLTF_ROLE_NAMES[FW_GLTF_ROLE_COUNT] = {"POSITION", "NORMAL", "TANGENT"};

/* What a block's attributes, or one of its targets, last became, so that primitives that shared them still do. */
typedef struct successor {
    bool is_known;
    uint32_t from[FW_GLTF_ROLE_COUNT], made[FW_GLTF_ROLE_COUNT];
} successor;

static size_t width_of(fw_gltf_role role) {
    return role == FW_GLTF_TANGENT ? 4 : 3;
}

static bool load_one_base(fw_gltf_mover *self, fw_gltf_role role) {
    uint32_t accessor = fw_gltf_attribute(self->primitive, FW_GLTF_ROLE_NAMES[role]);
    if (accessor != FW_NONE && !self->bases[role])
        self->bases[role] =
            fw_gltf_decode(&self->job->decoder, &self->scratch, accessor, self->before->count, width_of(role));
    return accessor == FW_NONE || self->bases[role];
}

bool fw_gltf_load_base(fw_gltf_mover *self, fw_gltf_role role) {
    return load_one_base(self, role) && (role != FW_GLTF_TANGENT || load_one_base(self, FW_GLTF_NORMAL));
}

fw_vec3 fw_gltf_old_base(const fw_gltf_mover *self, fw_gltf_role role, size_t v) {
    const double *value = self->bases[role] + v * width_of(role);
    return fw_vec(value[0], value[1], value[2]);
}

fw_mat3 fw_gltf_local_stretch(const fw_gltf_mover *self, size_t v) {
    const fw_mat3 *world = fw_stretch_at(self->stretch, self->before->first + v);
    fw_mat3 local = *fw_gltf_to_world(self->before, v), inverse;
    if ((!world && !self->is_turned) || !fw_mat3_invert(fw_gltf_to_world(self->after, v), &inverse))
        return fw_mat3_identity();
    if (world)
        local = fw_mat3_multiply(world, &local);
    return fw_mat3_multiply(&inverse, &local);
}

static fw_vec3 moved_normal(const fw_gltf_mover *self, size_t v, fw_vec3 normal) {
    const fw_mesh_output *output = self->job->output;
    fw_vec3 before = output->mesh->normals[self->before->first + v], after = output->normals[self->before->first + v];
    if (fw_equal(before, after) && !self->is_turned)
        return normal;
    fw_vec3 turned =
        fw_rotate_between(fw_mat3_carry_normal(fw_gltf_to_world(self->before, v), normal), before, fw_normalize(after));
    return fw_normalize(fw_mat3_apply_transposed(fw_gltf_to_world(self->after, v), turned));
}

static fw_vec3 moved_tangent(const fw_gltf_mover *self, size_t v, fw_vec3 tangent) {
    fw_mat3 stretch = fw_gltf_local_stretch(self, v);
    if (fw_mat3_distance_from_identity(&stretch) < SMALLEST_TURN)
        return tangent;
    fw_vec3 normal = {0};
    if (self->bases[FW_GLTF_NORMAL])
        normal = fw_normalize(moved_normal(self, v, fw_gltf_old_base(self, FW_GLTF_NORMAL, v)));
    tangent = fw_mat3_apply(&stretch, tangent);
    return fw_normalize(fw_add_scaled(tangent, normal, -fw_dot(tangent, normal)));
}

fw_vec3 fw_gltf_new_base(const fw_gltf_mover *self, fw_gltf_role role, size_t v) {
    fw_vec3 value = fw_gltf_old_base(self, role, v);
    if (role == FW_GLTF_POSITION) {
        size_t vertex = self->after->first + v;
        fw_vec3 motion = fw_sub(self->job->output->positions[vertex], self->job->resting[vertex]);
        return fw_is_zero(motion) ? value
                                  : fw_add(value, fw_gltf_to_local(self->job->editor->ctx, self->after, v, motion));
    }
    fw_vec3 result = (role == FW_GLTF_NORMAL ? moved_normal : moved_tangent)(self, v, value);
    return fw_length2(result) > 0 && fw_distance(result, fw_normalize(value)) > SMALLEST_TURN &&
                   !fw_equal(result, value)
               ? result
               : value;
}

/* Leaves `made` as it is if nothing changes. */
static bool move_attribute(fw_gltf_mover *self, fw_gltf_role role, uint32_t accessor, uint32_t *made) {
    FW_SCOPED_ARENA(scratch);
    size_t count = self->before->count, width = width_of(role);
    double *values = FW_NEW_UNSET(self->job->editor->ctx, &scratch, double, count *width);
    if (!values || !fw_gltf_load_base(self, role))
        return false;
    memcpy(values, self->bases[role], count * width * sizeof *values);

    bool has_changed = false;
    for (size_t v = 0; v < count; v++) {
        fw_vec3 after = fw_gltf_new_base(self, role, v);
        has_changed |= !fw_equal(fw_gltf_old_base(self, role, v), after);
        /* Quantized directions are further from unit length than floats may be. */
        if (role != FW_GLTF_POSITION && fabs(fw_length2(after) - 1) > UNIT_TOLERANCE)
            after = fw_length2(after) > 0 ? fw_normalize(after)
                                          : fw_vec(role == FW_GLTF_TANGENT, 0, role == FW_GLTF_NORMAL);
        memcpy(values + v * width, after.axis, sizeof after);
    }
    if (has_changed)
        *made = fw_gltf_add_floats(self->job->editor, values, count, width, FW_GLTF_FOR_VERTICES, accessor);
    return true;
}

static void put_made(const fw_gltf_mover *self, const successor *next, cJSON *set) {
    for (size_t role = 0; role < FW_GLTF_ROLE_COUNT; role++)
        if (next->made[role] != FW_NONE)
            fw_gltf_put_number(self->job->editor, set, FW_GLTF_ROLE_NAMES[role], next->made[role]);
}

static bool move_attributes(fw_gltf_mover *self, successor *next, cJSON *attributes) {
    bool updates_normals = self->job->output->normals_mode == FW_NORMALS_UPDATE;
    for (fw_gltf_role role = 0; role < FW_GLTF_ROLE_COUNT; role++) {
        uint32_t accessor = fw_gltf_attribute(self->primitive, FW_GLTF_ROLE_NAMES[role]);
        if (next->is_known && next->from[role] == accessor)
            continue;
        next->from[role] = accessor;
        next->made[role] = FW_NONE;
        if (accessor != FW_NONE && (role == FW_GLTF_POSITION || updates_normals) &&
            !move_attribute(self, role, accessor, &next->made[role]))
            return false;
    }
    next->is_known = true;
    put_made(self, next, attributes);
    return true;
}

static bool move_target(fw_gltf_mover *self, const cJSON *source, size_t shape, successor *next, cJSON *target) {
    for (size_t role = 0; role < FW_GLTF_ROLE_COUNT; role++) {
        uint32_t accessor = fw_gltf_index(source, FW_GLTF_ROLE_NAMES[role]);
        next->is_known &= next->from[role] == accessor;
        next->from[role] = accessor;
    }
    if (!next->is_known && !fw_gltf_move_target(self, source, shape, next->made))
        return false;
    next->is_known = true;
    put_made(self, next, target);
    return true;
}

/* `successors` are those of the primitive's block: for its attributes, then for each target. */
static bool move_primitive(fw_gltf_mover *self, const fw_gltf_instance *instance, successor *successors,
                           cJSON *primitive) {
    bool ok = move_attributes(self, successors, fw_gltf_get(primitive, "attributes"));
    const cJSON *source = cJSON_GetArrayItem(fw_gltf_get(self->primitive, "targets"), 0);
    cJSON *target = cJSON_GetArrayItem(fw_gltf_get(primitive, "targets"), 0);
    for (size_t t = 0; ok && source && target; t++, source = source->next, target = target->next)
        ok = fw_output_replaces_shape(self->job->output, instance->target_names[t]) ||
             move_target(self, source, instance->target_shapes[t], &successors[1 + t], target);
    fw_arena_release(&self->scratch);
    memset(self->bases, 0, sizeof self->bases);
    return ok && !self->job->editor->has_failed;
}

static bool move_instance(fw_gltf_mover *self, size_t index) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_instance *instance = &self->job->source->instances[index];
    size_t stride = 1 + instance->target_count;
    successor *successors = FW_NEW(self->job->editor->ctx, &scratch, successor, instance->block_count * stride);
    if (!successors)
        return false;
    const fw_gltf_primitive *source = instance->primitives;
    for (cJSON *primitive = cJSON_GetArrayItem(fw_gltf_get(self->job->meshes[index], "primitives"), 0); primitive;
         primitive = primitive->next, source++) {
        if (!source->block)
            continue;
        size_t block = (size_t)(source->block - instance->blocks);
        self->before = source->block;
        self->after = &self->job->scene->instances[index].blocks[block];
        self->is_turned = fw_gltf_is_turned(self->before, self->after);
        self->primitive = source->json->node;
        if (!move_primitive(self, instance, successors + block * stride, primitive))
            return false;
    }
    return true;
}

static bool is_absent(const fw_json *value, void *unused) {
    (void)unused;
    return !value->node;
}

/* Measures what tangents and the targets' normals go by, if the file has any. */
static bool measure_turns(fw_gltf_mover *self, fw_arena *arena) {
    fw_context *ctx = self->job->editor->ctx;
    const fw_mesh_output *output = self->job->output;
    const fw_mesh *mesh = output->mesh;
    const fw_json *root = &self->job->source->document->root;
    bool shades = output->normals && !fw_gltf_visit(root, "meshes.*.primitives.*.targets.*.NORMAL", is_absent, NULL);
    if (!shades && fw_gltf_visit(root, "meshes.*.primitives.*.attributes.TANGENT", is_absent, NULL))
        return true;
    self->stretch = fw_measure_stretch(ctx, arena, mesh, output->positions);
    if (!self->stretch || !shades)
        return self->stretch != NULL;

    fw_mesh moved = *mesh;
    moved.positions = (fw_vec3 *)output->positions;
    moved.normals = (fw_vec3 *)output->normals;
    self->old_shading = fw_shape_normals(ctx, arena, mesh, mesh->shapes, mesh->shape_count);
    self->new_shading =
        self->old_shading ? fw_shape_normals(ctx, arena, &moved, output->own_shapes, mesh->shape_count) : NULL;
    return self->new_shading != NULL;
}

bool fw_gltf_move(fw_gltf_job *job) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_mover self = {.job = job};
    if (job->output->normals_mode == FW_NORMALS_UPDATE && !measure_turns(&self, &scratch))
        return false;
    for (size_t i = 0; i < job->scene->instance_count; i++)
        if (job->meshes[i] && !move_instance(&self, i))
            return false;
    return true;
}

static bool drop_directions(const fw_json *set, void *unused) {
    (void)unused;
    for (size_t role = FW_GLTF_NORMAL; role < FW_GLTF_ROLE_COUNT; role++)
        cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)set->node, FW_GLTF_ROLE_NAMES[role]);
    return true;
}

/* A target may not be empty, so one that moved only directions is left moving no position. */
static bool drop_target_directions(const fw_json *target, void *argument) {
    fw_gltf_job *job = argument;
    drop_directions(target, NULL);
    uint32_t position = fw_gltf_attribute(target->parent->parent->node, "POSITION");
    size_t count = 0;
    if (!target->node->child && position != FW_NONE && fw_gltf_count(&job->decoder, position, &count))
        fw_gltf_put_number(job->editor, (cJSON *)target->node, "POSITION",
                           fw_gltf_add_deltas(job->editor, &(fw_shape){0}, count, FW_NONE));
    return true;
}

void fw_gltf_drop_normals(fw_gltf_job *job) {
    fw_json root = {.node = job->editor->root};
    fw_gltf_visit(&root, "meshes.*.primitives.*.attributes", drop_directions, NULL);
    fw_gltf_visit(&root, "meshes.*.primitives.*.targets.*", drop_target_directions, job);
}
