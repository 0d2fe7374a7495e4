#include "formats/gltf/references.h"
#include "formats/gltf/rewrite.h"
#include "mesh/stretch.h"

/* Validators allow a normal's length to be this far from 1. */
#define UNIT_TOLERANCE 1e-4

typedef enum role {
    POSITION,
    NORMAL,
    TANGENT,
    ROLE_COUNT
} role;

static const char *const ROLE_NAMES[ROLE_COUNT] = {"POSITION", "NORMAL", "TANGENT"};

/* What an accessor last became, so that primitives that shared it still do. */
typedef struct successor {
    const fw_gltf_block *block;
    uint32_t accessor;
} successor;

/* One accessor can serve in several roles, and moves differently in each. */
typedef struct successors {
    successor as_attribute[ROLE_COUNT], as_target[ROLE_COUNT];
} successors;

typedef struct mover {
    fw_gltf_job *job;
    const fw_stretch *stretch; /* NULL if no tangent or morph target needs it */
    successors *successors;
    const fw_gltf_block *block;
    const cJSON *primitive; /* as the source has it */
    fw_arena scratch;       /* for one primitive */
    double *bases[ROLE_COUNT];
} mover;

static size_t width_of(role kind) {
    return kind == TANGENT ? 4 : 3;
}

static const double *base_of(mover *self, role kind) {
    if (!self->bases[kind])
        self->bases[kind] =
            fw_gltf_decode(&self->job->decoder, &self->scratch, fw_gltf_attribute(self->primitive, ROLE_NAMES[kind]),
                           self->block->count, width_of(kind));
    return self->bases[kind];
}

static fw_vec3 vector_at(const double *values, size_t index, size_t width) {
    return fw_vec(values[index * width], values[index * width + 1], values[index * width + 2]);
}

/* The stretch around a vertex in the block's own space. False if there is none. */
static bool local_stretch(const mover *self, size_t v, fw_mat3 *local) {
    const fw_mat3 *world = fw_stretch_at(self->stretch, self->block->first + v);
    const fw_mat3 *to_world = fw_gltf_to_world(self->block, v);
    fw_mat3 inverse;
    if (!world || !fw_mat3_invert(to_world, &inverse))
        return false;
    *local = fw_mat3_multiply(world, to_world);
    *local = fw_mat3_multiply(&inverse, local);
    return true;
}

static fw_vec3 moved_normal(const mover *self, size_t v, fw_vec3 normal) {
    const fw_mesh_output *output = self->job->output;
    fw_vec3 before = output->mesh->normals[self->block->first + v], after = output->normals[self->block->first + v];
    if (fw_equal(before, after))
        return normal;
    const fw_mat3 *to_world = fw_gltf_to_world(self->block, v);
    fw_vec3 turned = fw_rotate_between(fw_mat3_carry_normal(to_world, normal), before, fw_normalize(after));
    return fw_normalize(fw_mat3_apply_transposed(to_world, turned));
}

static fw_vec3 moved_value(const mover *self, role kind, size_t v, fw_vec3 value) {
    const fw_mesh_output *output = self->job->output;
    size_t vertex = self->block->first + v;
    if (kind == POSITION) {
        fw_vec3 motion = fw_sub(output->positions[vertex], output->mesh->positions[vertex]);
        return fw_is_zero(motion) ? value
                                  : fw_add(value, fw_gltf_to_local(self->job->editor->ctx, self->block, v, motion));
    }
    fw_vec3 result = value;
    fw_mat3 stretch;
    if (kind == NORMAL) {
        result = moved_normal(self, v, value);
    } else if (local_stretch(self, v, &stretch)) {
        fw_vec3 normal =
            self->bases[NORMAL] ? moved_normal(self, v, vector_at(self->bases[NORMAL], v, 3)) : (fw_vec3){0};
        normal = fw_normalize(normal);
        result = fw_mat3_apply(&stretch, value);
        result = fw_normalize(fw_add_scaled(result, normal, -fw_dot(result, normal)));
    }
    return fw_length2(result) > 0 ? result : value;
}

static bool move_attribute(mover *self, role kind, uint32_t *accessor) {
    FW_SCOPED_ARENA(scratch);
    size_t count = self->block->count, width = width_of(kind);
    const double *base = base_of(self, kind);
    double *values = base ? FW_NEW_UNSET(self->job->editor->ctx, &scratch, double, count *width) : NULL;
    if (!values ||
        (kind == TANGENT && fw_gltf_attribute(self->primitive, "NORMAL") != FW_NONE && !base_of(self, NORMAL)))
        return false;
    memcpy(values, base, count * width * sizeof *values);
    bool has_changed = false;
    for (size_t v = 0; v < count; v++) {
        fw_vec3 before = vector_at(base, v, width), after = moved_value(self, kind, v, before);
        has_changed |= !fw_equal(before, after);
        /* Quantized directions are further from unit length than floats may be. */
        if (kind != POSITION && fabs(fw_length2(after) - 1) > UNIT_TOLERANCE)
            after = fw_length2(after) > 0 ? fw_normalize(after) : fw_vec(kind == TANGENT, 0, kind == NORMAL);
        memcpy(values + v * width, after.axis, sizeof after);
    }
    if (has_changed)
        *accessor = fw_gltf_add_floats(self->job->editor, values, count, width, FW_GLTF_FOR_VERTICES, *accessor);
    return true;
}

static fw_vec3 carry_direction(const fw_mat3 *stretch, role kind, fw_vec3 direction) {
    fw_vec3 unit =
        kind == NORMAL ? fw_mat3_carry_normal(stretch, direction) : fw_normalize(fw_mat3_apply(stretch, direction));
    return fw_scale(unit, fw_length(direction));
}

static bool move_target(mover *self, role kind, uint32_t *accessor) {
    FW_SCOPED_ARENA(scratch);
    if (fw_gltf_attribute(self->primitive, ROLE_NAMES[kind]) == FW_NONE)
        return true;
    fw_shape target;
    const double *base = base_of(self, kind);
    if (!base || !fw_gltf_decode_deltas(&self->job->decoder, &scratch, *accessor, self->block->count, &target))
        return false;
    fw_vec3 *deltas = (fw_vec3 *)target.deltas;
    bool has_changed = false;
    for (size_t i = 0; i < target.count; i++) {
        fw_mat3 stretch;
        if (!local_stretch(self, target.vertices[i], &stretch))
            continue;
        has_changed = true;
        fw_vec3 rest = vector_at(base, target.vertices[i], width_of(kind));
        deltas[i] = kind == POSITION ? fw_mat3_apply(&stretch, deltas[i])
                                     : fw_sub(carry_direction(&stretch, kind, fw_add(rest, deltas[i])),
                                              carry_direction(&stretch, kind, rest));
    }
    if (has_changed)
        *accessor = fw_gltf_add_deltas(self->job->editor, &target, self->block->count, *accessor);
    return true;
}

/* `set` is a primitive's attributes, or one of its morph targets. */
static bool move_set(mover *self, cJSON *set, bool is_target) {
    role end = self->job->output->normals_mode == FW_NORMALS_UPDATE ? ROLE_COUNT : NORMAL;
    for (role kind = POSITION; kind < end; kind++) {
        uint32_t accessor = fw_gltf_index(set, ROLE_NAMES[kind]);
        if (accessor >= self->job->scene->document->accessors.count)
            continue;
        successors *all = &self->successors[accessor];
        successor *next = is_target ? &all->as_target[kind] : &all->as_attribute[kind];
        if (next->block != self->block) {
            *next = (successor){self->block, accessor};
            if (!(is_target ? move_target : move_attribute)(self, kind, &next->accessor))
                return false;
        }
        fw_gltf_put_number(self->job->editor, set, ROLE_NAMES[kind], next->accessor);
    }
    return !self->job->editor->has_failed;
}

static bool move_primitive(mover *self, const fw_gltf_primitive *source, cJSON *primitive) {
    self->block = source->block;
    self->primitive = source->json->node;
    memset(self->bases, 0, sizeof self->bases);
    bool ok = move_set(self, fw_gltf_get(primitive, "attributes"), false);
    for (cJSON *target = cJSON_GetArrayItem(fw_gltf_get(primitive, "targets"), 0); ok && target; target = target->next)
        ok = move_set(self, target, true);
    fw_arena_release(&self->scratch);
    return ok;
}

static bool is_absent(const fw_json *value, void *unused) {
    (void)unused;
    return !value->node;
}

bool fw_gltf_move(fw_gltf_job *job) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = job->editor->ctx;
    const fw_gltf_scene *scene = job->scene;
    const fw_json *root = &scene->document->root;
    mover self = {.job = job, .successors = FW_NEW(ctx, &scratch, successors, scene->document->accessors.count)};
    if (!self.successors)
        return false;
    if (!fw_gltf_visit(root, "meshes.*.primitives.*.targets", is_absent, NULL) ||
        !fw_gltf_visit(root, "meshes.*.primitives.*.attributes.TANGENT", is_absent, NULL)) {
        self.stretch = fw_measure_stretch(ctx, &scratch, job->output->mesh, job->output->positions);
        if (!self.stretch)
            return false;
    }
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_gltf_primitive *source = scene->instances[i].primitives;
        for (cJSON *primitive = cJSON_GetArrayItem(fw_gltf_get(job->meshes[i], "primitives"), 0); primitive;
             primitive = primitive->next, source++)
            if (source->block && !move_primitive(&self, source, primitive))
                return false;
    }
    return true;
}

static bool drop_directions(const fw_json *set, void *unused) {
    (void)unused;
    for (role kind = NORMAL; kind < ROLE_COUNT; kind++)
        cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)set->node, ROLE_NAMES[kind]);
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
