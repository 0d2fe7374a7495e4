/* Moves control points, and the normals, tangents and binormals at their corners. */
#include "formats/fbx/layers.h"
#include "formats/fbx/move.h"
#include "mesh/rounding.h"

/* A direction that turns less has only been to the world and back. */
#define SMALLEST_TURN 1e-7

static const fw_fbx_layer_kind *const DIRECTIONS[] = {&FW_FBX_NORMALS, &FW_FBX_TANGENTS, &FW_FBX_BINORMALS};

fw_vec3 fw_fbx_moved_point(const fw_fbx_job *job, const fw_fbx_instance *instance, size_t vertex) {
    fw_vec3 point = instance->points[vertex], wanted = job->output->positions[instance->first_vertex + vertex];
    fw_vec3 motion = fw_sub(wanted, fw_affine_apply(fw_fbx_to_world(instance, vertex), point));

    /* One that its joints took to just the right place keeps its numbers. */
    if (fw_length(motion) <= fw_float_rounding(wanted) / 64)
        return point;
    return fw_add(point, fw_fbx_to_local(job->tree->ctx, instance, vertex, motion));
}

static bool move_points(const fw_fbx_mover *self) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = self->job->tree;
    const fw_fbx_instance *instance = self->after;
    fw_fbx_record *geometry = instance->geometry->record;
    fw_vec3 *points = FW_NEW_UNSET(tree->ctx, &scratch, fw_vec3, instance->vertex_count);
    bool has_changed = false;
    for (size_t v = 0; points && v < instance->vertex_count; v++) {
        points[v] = fw_fbx_moved_point(self->job, instance, v);
        has_changed |= !fw_equal(points[v], instance->points[v]);
    }
    if (!has_changed)
        return points != NULL;

    fw_fbx_put_array(tree, geometry, "Vertices", 'd', (const double *)points, 3 * instance->vertex_count);
    if (fw_fbx_property(geometry, "BBoxMin")) {
        fw_box box = fw_box_around(points, instance->vertex_count);
        fw_fbx_put_vector(tree, geometry, "BBoxMin", "Vector3D", "", box.min);
        fw_fbx_put_vector(tree, geometry, "BBoxMax", "Vector3D", "", box.max);
    }
    return true;
}

/* `index` is the mesh's normal at the direction's corner, or FW_NONE. */
static fw_vec3 moved_direction(const fw_fbx_mover *self, bool is_normal, size_t vertex, uint32_t index, fw_vec3 old) {
    const fw_mesh_output *output = self->job->output;
    const fw_mat3 *before = &fw_fbx_to_world(self->before, vertex)->linear,
                  *after = &fw_fbx_to_world(self->after, vertex)->linear;
    fw_vec3 result = {0};
    fw_mat3 inverse;
    if (is_normal) {
        fw_vec3 world = fw_mat3_carry_normal(before, old);
        if (index != FW_NONE && !fw_equal(output->mesh->normals[index], output->normals[index]))
            world = fw_rotate_between(world, output->mesh->normals[index], fw_normalize(output->normals[index]));
        result = fw_mat3_apply_transposed(after, world);
    } else if (fw_mat3_invert(after, &inverse)) {
        /* A tangent goes with the surface, and stays as far from the normal's plane as it was. */
        fw_vec3 world = fw_fbx_stretched(self, vertex, old);
        if (index != FW_NONE) {
            double height = fw_dot(fw_mat3_apply(before, old), output->mesh->normals[index]);
            fw_vec3 normal = fw_normalize(output->normals[index]);
            world = fw_add_scaled(world, normal, height - fw_dot(world, normal));
        }
        result = fw_mat3_apply(&inverse, world);
    }
    result = fw_normalize(result);
    return fw_length2(result) > 0.5 && fw_distance(result, fw_normalize(old)) > SMALLEST_TURN ? result : old;
}

/* Has a layer list a direction for each corner. Their fourth numbers go along. */
static bool put_by_corner(fw_fbx_tree *tree, fw_fbx_record *element, const fw_fbx_layer_kind *kind,
                          const fw_fbx_layer *layer, const fw_vec3 *moved, size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_array old;
    double *fourths = FW_NEW(tree->ctx, &scratch, double, count);
    if (!fourths || !fw_fbx_read_array(tree, &scratch, element, kind->fourths, 1, &old))
        return false;
    for (size_t c = 0; c < count; c++)
        fourths[c] = layer->slots[c] < old.count ? old.numbers[layer->slots[c]] : 1;

    fw_fbx_set(tree, fw_fbx_ensure(tree, element, "MappingInformationType"), 0, "S", "ByPolygonVertex");
    fw_fbx_set(tree, fw_fbx_ensure(tree, element, "ReferenceInformationType"), 0, "S", "Direct");
    fw_fbx_remove(fw_fbx_child(element, kind->indices));
    fw_fbx_put_array(tree, element, kind->values, 'd', (const double *)moved, 3 * count);
    if (old.count > 0)
        fw_fbx_put_array(tree, element, kind->fourths, 'd', fourths, count);
    return true;
}

static bool move_layer(const fw_fbx_mover *self, const fw_fbx_polygons *polygons, size_t first_corner,
                       fw_fbx_record *element, const fw_fbx_layer_kind *kind) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = self->job->tree;
    fw_fbx_layer layer;
    if (!fw_fbx_read_layer(tree, &scratch, polygons, element, kind, &layer))
        return false;
    fw_vec3 *moved = FW_NEW(tree->ctx, &scratch, fw_vec3, polygons->corner_count), *values = layer.values.vectors;
    bool *is_set = FW_NEW(tree->ctx, &scratch, bool, layer.values.count);
    if (!moved || !is_set)
        return false;

    bool has_changed = false;
    for (size_t c = 0; c < polygons->corner_count; c++) {
        if (!fw_check_running_at(tree->ctx, c))
            return false;
        if (layer.slots[c] == FW_NONE)
            continue;
        uint32_t place = polygons->places[c];
        uint32_t index =
            place == FW_NONE ? FW_NONE : fw_mesh_corner_normal(self->job->output->mesh, first_corner + place);
        moved[c] = moved_direction(self, kind == &FW_FBX_NORMALS, polygons->vertices[c], index, values[layer.slots[c]]);
        has_changed |= !fw_equal(moved[c], values[layer.slots[c]]);
    }
    if (!has_changed)
        return true;

    /* The layer keeps its layout unless corners that shared a direction now differ. */
    for (size_t c = 0; c < polygons->corner_count; c++) {
        uint32_t slot = layer.slots[c];
        if (slot == FW_NONE)
            continue;
        if (is_set[slot] && fw_distance(values[slot], moved[c]) > SMALLEST_TURN)
            return put_by_corner(tree, element, kind, &layer, moved, polygons->corner_count);
        values[slot] = moved[c];
        is_set[slot] = true;
    }
    fw_fbx_put_array(tree, element, kind->values, 'd', layer.values.numbers, 3 * layer.values.count);
    return true;
}

static bool move_directions(const fw_fbx_mover *self, const fw_fbx_polygons *polygons, size_t first_corner) {
    FW_FBX_EACH (element, self->after->geometry->record)
        for (size_t k = 0; k < FW_LENGTH(DIRECTIONS); k++)
            if (fw_fbx_equals(element->name, DIRECTIONS[k]->element) &&
                !move_layer(self, polygons, first_corner, element, DIRECTIONS[k]))
                return false;
    return true;
}

bool fw_fbx_move(fw_fbx_job *job) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh_output *output = job->output;
    bool moves = output->positions != output->mesh->positions;
    fw_fbx_mover self = {.job = job};
    self.stretch = moves ? fw_measure_stretch(job->tree->ctx, &scratch, output->mesh, output->positions) : NULL;
    if (moves && !self.stretch)
        return false;

    for (size_t i = 0, first_corner = 0; i < job->scene->instance_count; i++) {
        FW_SCOPED_ARENA(arrays);
        self.before = &job->source->instances[i];
        self.after = &job->scene->instances[i];
        fw_fbx_polygons polygons;
        bool turns = moves && output->normals_mode == FW_NORMALS_UPDATE;
        if (!fw_fbx_read_polygons(job->tree, &arrays, self.before, &polygons) ||
            (job->changes[i] && !(move_points(&self) && (!turns || move_directions(&self, &polygons, first_corner)) &&
                                  fw_fbx_move_shapes(&self))))
            return fw_fbx_fail_in(job->tree, self.after->model->object);
        first_corner += polygons.face_corner_count;
    }
    return !job->tree->has_failed;
}

static bool is_direction(fw_bytes element) {
    for (size_t k = 0; k < FW_LENGTH(DIRECTIONS); k++)
        if (fw_fbx_equals(element, DIRECTIONS[k]->element))
            return true;
    return false;
}

void fw_fbx_drop_normals(fw_fbx_job *job) {
    FW_FBX_EACH_OBJECT (geometry, &job->scene->document, FW_FBX_MESH) {
        FW_FBX_EACH (element, geometry->record) {
            if (is_direction(element->name))
                fw_fbx_remove(element);
            FW_FBX_EACH (entry, element)
                if (fw_fbx_equals(element->name, "Layer") &&
                    is_direction(fw_fbx_string(fw_fbx_child(entry, "Type"), 0)))
                    fw_fbx_remove(entry);
        }
    }
}
