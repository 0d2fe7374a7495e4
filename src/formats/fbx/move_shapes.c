/* A channel's target becomes the mesh's own shape. An in-between stretches with the surface, and takes its share of
 * whatever else has happened to the target. */
#include "formats/fbx/move.h"
#include "formats/fbx/shapes.h"
#include "mesh/shape_part.h"

/* A delta that changes by less than this share has only been to the world and back. */
#define SMALLEST_CHANGE 1e-7

/* One of a channel's Shape objects. */
typedef struct step {
    const fw_fbx_object *object;
    double share; /* of the target's weight */
    fw_fbx_target old;
} step;

/* A shape's deltas, read in rising order. */
typedef struct cursor {
    fw_shape rest;
    size_t first; /* the number that the shape has for the instance's first vertex */
} cursor;

static size_t next_vertex(const cursor *at) {
    return at->rest.count > 0 ? at->rest.vertices[0] - at->first : SIZE_MAX;
}

static fw_vec3 take(cursor *at, size_t vertex) {
    if (next_vertex(at) != vertex)
        return (fw_vec3){0};
    at->rest.count--;
    at->rest.vertices++;
    return *at->rest.deltas++;
}

/* What a shape adds to a normal turns as the surface does. */
static fw_vec3 turned_normal(const fw_fbx_mover *self, size_t vertex, fw_vec3 old) {
    fw_mat3 columns, inverse, identity = fw_mat3_identity();
    if (fw_is_zero(old) || self->job->output->normals_mode == FW_NORMALS_KEEP ||
        !fw_mat3_invert(&fw_fbx_to_world(self->after, vertex)->linear, &inverse))
        return old;
    for (size_t k = 0; k < 3; k++)
        columns.rows[k] = fw_mat3_apply(&inverse, fw_fbx_stretched(self, vertex, identity.rows[k]));
    fw_mat3 turn = fw_best_rotation(&columns);
    return fw_mat3_apply(&turn, old);
}

static bool differ(fw_vec3 a, fw_vec3 b) {
    return fw_distance(a, b) > SMALLEST_CHANGE * fw_length(a);
}

/* Blender has a weight for each index of a channel's only shape, and refuses a file where they do not match. */
static bool move_weights(const fw_fbx_mover *self, fw_fbx_record *channel, const fw_fbx_array *weights,
                         const step *only, const fw_shape *moved) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = self->job->tree;
    fw_fbx_array indices;
    double *of_vertex = FW_NEW(tree->ctx, &scratch, double, self->after->vertex_count);
    if (!of_vertex || !fw_fbx_read_array(tree, &scratch, only->object->record, "Indexes", 1, &indices))
        return false;
    for (size_t i = 0; i < moved->count; i++)
        of_vertex[moved->vertices[i]] = 100;
    for (size_t i = 0; i < fw_min_size(indices.count, weights->count); i++)
        of_vertex[(size_t)indices.numbers[i]] = weights->numbers[i];
    for (size_t i = 0; i < moved->count; i++)
        of_vertex[i] = of_vertex[moved->vertices[i]];
    fw_fbx_put_array(tree, channel, "FullWeights", 'd', of_vertex, fw_max_size(moved->count, 1));
    return true;
}

/* Walks through the vertices that the step, the old target or the new one has. Leaves `moved` empty if none changes. */
static bool move_step(const fw_fbx_mover *self, fw_arena *arena, const step *given, const fw_shape *target,
                      const fw_shape *wanted, fw_fbx_target *moved) {
    fw_context *ctx = self->job->tree->ctx;
    const fw_shape *old = &given->old.deltas;
    size_t room = old->count + target->count + wanted->count, count = 0;
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, room);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, 2 * room);
    if (!vertices || !deltas)
        return false;

    fw_vec3 *normals = deltas + room;
    bool has_normals = given->old.normals, has_changed = false;
    cursor own = {*old, 0}, full = {*target, 0}, goal = {*wanted, self->after->first_vertex};
    cursor own_normals = {{NULL, has_normals ? old->count : 0, old->vertices, given->old.normals}, 0};
    for (size_t v;
         (v = fw_min_size(next_vertex(&own), fw_min_size(next_vertex(&full), next_vertex(&goal)))) != SIZE_MAX;) {
        bool was_listed = next_vertex(&own) == v;
        fw_vec3 delta = take(&own, v), normal = take(&own_normals, v), old_full = take(&full, v),
                new_full = take(&goal, v);
        fw_vec3 rest = fw_sub(new_full, fw_fbx_stretched(self, v, old_full));
        fw_vec3 world = fw_fbx_stretched(self, v, delta);
        if (fw_length(rest) > SMALLEST_CHANGE * fw_length(new_full))
            world = fw_add_scaled(world, rest, given->share);

        vertices[count] = (uint32_t)v;
        deltas[count] = fw_mat3_determinant(&fw_fbx_to_world(self->after, v)->linear) == 0
                            ? delta
                            : fw_fbx_to_local(ctx, self->after, v, world);
        normals[count] = turned_normal(self, v, normal);
        has_changed |= differ(delta, deltas[count]) || differ(normal, normals[count]);
        count += was_listed || !fw_is_zero(deltas[count]);
    }
    *moved = has_changed ? (fw_fbx_target){{NULL, count, vertices, deltas}, normals} : (fw_fbx_target){0};
    return true;
}

static bool move_channel(const fw_fbx_mover *self, const fw_fbx_channel *channel, const fw_shape *wanted) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = self->job->tree;
    const fw_fbx_object *object = channel->link->child;
    fw_fbx_target target;
    fw_fbx_array weights;
    if (!fw_fbx_read_target(tree, &scratch, self->after, channel->target, &target) ||
        !fw_fbx_read_array(tree, &scratch, object->record, "FullWeights", 1, &weights))
        return false;

    /* Without weights, the steps are taken to be even. */
    size_t count = 0, target_index = 0, index = 0;
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE) {
        target_index = link->child == channel->target ? count : target_index;
        count++;
    }
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE) {
        FW_SCOPED_ARENA(arrays);
        double share = weights.count == count ? weights.numbers[index] / weights.numbers[target_index] : (double)NAN;
        index++;
        step next = {link->child, isfinite(share) ? share : (double)index / (double)(target_index + 1), target};
        fw_fbx_target moved;
        if ((next.object != channel->target &&
             !fw_fbx_read_target(tree, &arrays, self->after, next.object, &next.old)) ||
            !move_step(self, &arrays, &next, &target.deltas, wanted, &moved))
            return false;
        if (!moved.deltas.vertices)
            continue;
        if (count == 1 && weights.count > 1 && !move_weights(self, object->record, &weights, &next, &moved.deltas))
            return false;
        fw_fbx_put_target(tree, next.object->record, &moved);
    }
    return true;
}

bool fw_fbx_move_shapes(const fw_fbx_mover *self) {
    const fw_mesh_output *output = self->job->output;
    const fw_fbx_instance *instance = self->after;
    for (size_t c = 0; c < instance->channel_count; c++) {
        const fw_shape *shape = &output->own_shapes[self->before->channels[c].shape];
        fw_shape wanted = fw_shape_part(shape, instance->first_vertex, instance->vertex_count);
        if (!fw_output_replaces_shape(output, shape->name) && !move_channel(self, &instance->channels[c], &wanted))
            return false;
    }
    return true;
}
