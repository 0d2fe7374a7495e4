/* Brings a morph target up to date with its shape, and its normals and tangents with that and the new base. */
#include "formats/gltf/move.h"

/* A smaller change of a unit vector's delta is rounding. */
#define SMALLEST_CHANGE 1e-6

/* A shape's deltas in a block, read in rising order. */
typedef struct cursor {
    fw_shape rest;
    size_t first; /* the number that the shape has for the block's first vertex */
} cursor;

static cursor cursor_in(const fw_shape *shape, const fw_gltf_block *block) {
    return (cursor){shape ? fw_shape_part(shape, block->first, block->count) : (fw_shape){0}, block->first};
}

static size_t next_vertex(const cursor *at) {
    return at->rest.count > 0 ? at->rest.vertices[0] - at->first : SIZE_MAX;
}

static fw_vec3 take(cursor *at, size_t v) {
    if (next_vertex(at) != v)
        return (fw_vec3){0};
    at->rest.count--;
    at->rest.vertices++;
    return *at->rest.deltas++;
}

/* Deltas in the making. */
typedef struct delta_list {
    size_t count;
    uint32_t *vertices;
    fw_vec3 *deltas;
    bool has_changed;
} delta_list;

static bool start_list(fw_context *ctx, fw_arena *arena, size_t room, delta_list *list) {
    *list = (delta_list){.vertices = FW_NEW_UNSET(ctx, arena, uint32_t, room),
                         .deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, room)};
    return list->vertices && list->deltas;
}

static void append(delta_list *list, size_t v, fw_vec3 delta) {
    list->vertices[list->count] = (uint32_t)v;
    list->deltas[list->count] = delta;
    list->count += !fw_is_zero(delta);
}

static void append_direction(delta_list *list, size_t v, fw_vec3 old, fw_vec3 delta) {
    bool has_changed = fw_distance(old, delta) > SMALLEST_CHANGE;
    list->has_changed |= has_changed;
    append(list, v, has_changed ? delta : old);
}

static uint32_t add_list(const fw_gltf_mover *self, const delta_list *list, uint32_t replaces) {
    return fw_gltf_add_deltas(self->job->editor, &(fw_shape){NULL, list->count, list->vertices, list->deltas},
                              self->after->count, replaces);
}

static bool move_positions(const fw_gltf_mover *self, const cJSON *target, size_t shape, uint32_t *made) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = self->job->editor->ctx;
    const fw_gltf_block *block = self->after;
    const fw_mesh_output *output = self->job->output;
    fw_shape part = fw_shape_part(&output->own_shapes[shape], block->first, block->count);
    if (!fw_output_changes_shape(output, shape, block->first, block->count) && (!self->is_turned || part.count == 0))
        return true;

    delta_list list;
    if (!start_list(ctx, &scratch, part.count, &list))
        return false;
    for (size_t i = 0; i < part.count; i++) {
        size_t v = part.vertices[i] - block->first;
        append(&list, v, fw_gltf_to_local(ctx, block, v, part.deltas[i]));
    }
    *made = add_list(self, &list, fw_gltf_index(target, "POSITION"));
    return true;
}

static fw_vec3 local_normal(const fw_gltf_block *block, size_t v, fw_vec3 world) {
    return fw_normalize(fw_mat3_apply_transposed(fw_gltf_to_world(block, v), world));
}

/* The normal with the target fully on. It is as far from what geometry gives as it was, so edited ones keep their look.
 */
static fw_vec3 shaped_normal(const fw_gltf_mover *self, size_t v, const fw_mat3 *stretch, fw_vec3 delta,
                             fw_vec3 old_shading, fw_vec3 new_shading) {
    const fw_mesh_output *output = self->job->output;
    size_t vertex = self->after->first + v;
    fw_vec3 base = fw_gltf_old_base(self, FW_GLTF_NORMAL, v), given = fw_add(base, delta);
    fw_vec3 before = fw_add(fw_normalize(base),
                            fw_sub(local_normal(self->before, v, fw_add(output->mesh->normals[vertex], old_shading)),
                                   local_normal(self->before, v, output->mesh->normals[vertex])));
    fw_vec3 after = fw_add(fw_normalize(fw_gltf_new_base(self, FW_GLTF_NORMAL, v)),
                           fw_sub(local_normal(self->after, v, fw_add(output->normals[vertex], new_shading)),
                                  local_normal(self->after, v, output->normals[vertex])));
    fw_vec3 normal = fw_rotate_between(fw_mat3_carry_normal(stretch, given), fw_mat3_carry_normal(stretch, before),
                                       fw_normalize(after));
    return fw_scale(normal, fw_length(given));
}

/* The same for a tangent, which keeps its angle to the normal. */
static fw_vec3 shaped_tangent(const fw_mat3 *stretch, fw_vec3 given, fw_vec3 old_normal, fw_vec3 normal) {
    fw_vec3 tangent = fw_normalize(fw_mat3_apply(stretch, given));
    if (!fw_is_zero(old_normal) && !fw_is_zero(normal))
        tangent = fw_rotate_between(tangent, fw_mat3_carry_normal(stretch, old_normal), fw_normalize(normal));
    return fw_scale(tangent, fw_length(given));
}

/* Reads a target's deltas of an attribute. `accessor` is FW_NONE unless both it and the primitive have that. */
static bool load_deltas(fw_gltf_mover *self, fw_arena *arena, const cJSON *target, fw_gltf_role role,
                        uint32_t *accessor, cursor *deltas) {
    const char *name = FW_GLTF_ROLE_NAMES[role];
    *deltas = (cursor){0};
    *accessor = fw_gltf_attribute(self->primitive, name) == FW_NONE ? FW_NONE : fw_gltf_index(target, name);
    return *accessor == FW_NONE ||
           (fw_gltf_load_base(self, role) &&
            fw_gltf_decode_deltas(&self->job->decoder, arena, *accessor, self->before->count, &deltas->rest));
}

static bool move_directions(fw_gltf_mover *self, const cJSON *target, size_t shape, uint32_t *made) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = self->job->editor->ctx;
    uint32_t normal_accessor = FW_NONE, tangent_accessor = FW_NONE;
    cursor normals, tangents;
    if (!load_deltas(self, &scratch, target, FW_GLTF_NORMAL, &normal_accessor, &normals) ||
        !load_deltas(self, &scratch, target, FW_GLTF_TANGENT, &tangent_accessor, &tangents))
        return false;
    bool has_normals = normal_accessor != FW_NONE;
    cursor old_shading = cursor_in(has_normals ? &self->old_shading[shape] : NULL, self->before);
    cursor new_shading = cursor_in(has_normals ? &self->new_shading[shape] : NULL, self->before);
    size_t room = normals.rest.count + tangents.rest.count + old_shading.rest.count + new_shading.rest.count;
    delta_list new_normals, new_tangents;
    if (!start_list(ctx, &scratch, room, &new_normals) || !start_list(ctx, &scratch, room, &new_tangents))
        return false;

    /* Visit the vertices that any of the four lists has. */
    for (;;) {
        size_t v = fw_min_size(fw_min_size(next_vertex(&normals), next_vertex(&tangents)),
                               fw_min_size(next_vertex(&old_shading), next_vertex(&new_shading)));
        if (v == SIZE_MAX)
            break;
        fw_mat3 stretch = fw_gltf_local_stretch(self, v);
        fw_vec3 normal_delta = take(&normals, v), tangent_delta = take(&tangents, v), old_normal = {0}, normal = {0};
        if (self->bases[FW_GLTF_NORMAL]) {
            old_normal = fw_add(fw_gltf_old_base(self, FW_GLTF_NORMAL, v), normal_delta);
            normal = shaped_normal(self, v, &stretch, normal_delta, take(&old_shading, v), take(&new_shading, v));
        }
        if (has_normals)
            append_direction(&new_normals, v, normal_delta, fw_sub(normal, fw_gltf_new_base(self, FW_GLTF_NORMAL, v)));
        if (tangent_accessor != FW_NONE) {
            fw_vec3 given = fw_add(fw_gltf_old_base(self, FW_GLTF_TANGENT, v), tangent_delta);
            append_direction(&new_tangents, v, tangent_delta,
                             fw_sub(shaped_tangent(&stretch, given, old_normal, normal),
                                    fw_gltf_new_base(self, FW_GLTF_TANGENT, v)));
        }
    }

    if (new_normals.has_changed)
        made[FW_GLTF_NORMAL] = add_list(self, &new_normals, normal_accessor);
    if (new_tangents.has_changed)
        made[FW_GLTF_TANGENT] = add_list(self, &new_tangents, tangent_accessor);
    return true;
}

bool fw_gltf_move_target(fw_gltf_mover *self, const cJSON *target, size_t shape, uint32_t made[FW_GLTF_ROLE_COUNT]) {
    for (size_t role = 0; role < FW_GLTF_ROLE_COUNT; role++)
        made[role] = FW_NONE;
    return move_positions(self, target, shape, &made[FW_GLTF_POSITION]) &&
           (self->job->output->normals_mode != FW_NORMALS_UPDATE || move_directions(self, target, shape, made)) &&
           !self->job->editor->has_failed && fw_check_running(self->job->editor->ctx);
}
