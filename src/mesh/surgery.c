#include "mesh/surgery.h"

#include <assert.h>

#include "base/classes.h"
#include "mesh/shape_part.h"

/* Close enough to sRGB for colours that were chosen by eye. */
#define GAMMA 2.2

static fw_vec3 delta_at(const fw_shape *shape, uint32_t vertex) {
    size_t rank = fw_shape_rank(shape, vertex);
    return rank < shape->count && shape->vertices[rank] == vertex ? shape->deltas[rank] : (fw_vec3){0};
}

fw_vec3 fw_mix_deltas(const fw_shape *shape, fw_mix mix) {
    return fw_lerp(delta_at(shape, mix.from), delta_at(shape, mix.to), mix.share);
}

uint32_t *fw_number_mixes(fw_context *ctx, fw_arena *arena, fw_mix *mixes, size_t count, size_t known, size_t *added) {
    uint32_t *indices = fw_first_equal_keys(ctx, arena, mixes, sizeof *mixes, count);
    *added = 0;
    for (size_t i = 0; indices && i < count; i++) {
        fw_mix mix = mixes[i];
        if (indices[i] != i) {
            indices[i] = indices[indices[i]];
        } else if (mix.from == mix.to || mix.from == FW_NONE || mix.to == FW_NONE) {
            indices[i] = mix.from;
        } else {
            indices[i] = (uint32_t)(known + *added);
            mixes[(*added)++] = mix;
        }
    }
    return indices;
}

typedef uint32_t corner_lookup(const fw_mesh *mesh, size_t corner);

/* Leaves the mixes that need a new value in `mixes`. */
static uint32_t *number_values(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery,
                               corner_lookup *value_at, size_t known, fw_mix *mixes, size_t *added) {
    for (size_t c = 0; c < surgery->corner_count; c++) {
        fw_mix like = surgery->corners[c].like;
        mixes[c] =
            like.from == FW_NONE ? like : (fw_mix){value_at(mesh, like.from), value_at(mesh, like.to), like.share};
    }
    return fw_number_mixes(ctx, arena, mixes, surgery->corner_count, known, added);
}

bool fw_shade_new_corners(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery,
                          fw_new_shading *shading) {
    FW_SCOPED_ARENA(scratch);
    size_t count = surgery->corner_count;
    fw_mix *mixes = FW_NEW_UNSET(ctx, &scratch, fw_mix, count);
    *shading = (fw_new_shading){.uvs = FW_NEW(ctx, arena, fw_uv, count + 1),
                                .normals = FW_NEW(ctx, arena, fw_vec3, count + surgery->vertex_count)};
    if (!mixes || !shading->uvs || !shading->normals)
        return false;

    /* The pieces of old faces. */
    shading->uv_indices =
        number_values(ctx, arena, mesh, surgery, fw_mesh_corner_uv, mesh->uv_count, mixes, &shading->uv_count);
    if (!shading->uv_indices)
        return false;
    for (size_t i = 0; i < shading->uv_count; i++)
        fw_mix_rows((const double *)mesh->uvs, 2, mixes[i], (double *)&shading->uvs[i]);
    shading->normal_indices = number_values(ctx, arena, mesh, surgery, fw_mesh_corner_normal, mesh->normal_count, mixes,
                                            &shading->normal_count);
    if (!shading->normal_indices)
        return false;
    for (size_t i = 0; i < shading->normal_count; i++)
        shading->normals[i] = fw_normalize(fw_mix_vectors(mesh->normals, mixes[i]));

    /* The parts. */
    size_t first = surgery->parts->first_vertex;
    for (size_t c = surgery->faces[surgery->parts->first_face].first_corner; c < count; c++) {
        size_t own = surgery->corners[c].vertex - mesh->vertex_count - first;
        if (mesh->uv_count > 0)
            shading->uv_indices[c] = (uint32_t)(mesh->uv_count + shading->uv_count);
        if (mesh->normal_count > 0)
            shading->normal_indices[c] = (uint32_t)(mesh->normal_count + shading->normal_count + own);
    }
    shading->uv_count += mesh->uv_count > 0;
    for (size_t v = first; mesh->normal_count > 0 && v < surgery->vertex_count; v++)
        shading->normals[shading->normal_count++] = surgery->vertices[v].normal;
    return true;
}

fw_color fw_color_of_new_vertex(const fw_mesh *mesh, const fw_surgery *surgery, size_t index) {
    fw_mix like = surgery->vertices[index].like;
    fw_color color = mesh->colors[like.from];
    for (size_t k = 0; k < 4; k++)
        color.rgba[k] += (float)like.share * (mesh->colors[like.to].rgba[k] - color.rgba[k]);
    for (const fw_new_part *part = surgery->parts; part < surgery->parts + surgery->part_count; part++)
        for (size_t k = 0; index >= part->first_vertex && k < 4; k++)
            color.rgba[k] = k < 3 ? (float)pow(part->color[k], 0.5 / GAMMA) : 1;
    return color;
}

typedef struct rebuild {
    fw_context *ctx;
    fw_arena *arena;
    const fw_mesh *old;
    const fw_surgery *surgery;
    fw_mesh *mesh;
    fw_new_shading shading;
} rebuild;

/* A copy of an array, with room for more. */
static void *lengthen(const rebuild *self, const void *items, size_t count, size_t extra, size_t size) {
    void *copy = fw_arena_allocate(self->ctx, self->arena, count + extra, size, false);
    return copy && count > 0 ? memcpy(copy, items, count * size) : copy;
}

static bool add_vertices(const rebuild *self) {
    const fw_mesh *old = self->old;
    fw_mesh *mesh = self->mesh;
    size_t added = self->surgery->vertex_count;
    if (old->colors && !(mesh->colors = lengthen(self, old->colors, old->vertex_count, added, sizeof(fw_color))))
        return false;
    memcpy(mesh->positions, old->positions, old->vertex_count * sizeof *old->positions);
    for (size_t i = 0; i < added; i++) {
        mesh->positions[old->vertex_count + i] = self->surgery->vertices[i].position;
        if (old->colors)
            mesh->colors[old->vertex_count + i] = fw_color_of_new_vertex(old, self->surgery, i);
    }
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    return true;
}

static bool add_shading(const rebuild *self) {
    const fw_mesh *old = self->old;
    const fw_new_shading *added = &self->shading;
    fw_mesh *mesh = self->mesh;
    mesh->uv_count = old->uv_count + added->uv_count;
    mesh->normal_count = old->normal_count + added->normal_count;
    if (old->uv_count > 0) {
        mesh->uvs = lengthen(self, old->uvs, old->uv_count, added->uv_count, sizeof(fw_uv));
        mesh->uv_indices = FW_NEW_UNSET(self->ctx, self->arena, uint32_t, mesh->corner_count);
        if (!mesh->uvs || !mesh->uv_indices)
            return false;
        memcpy(mesh->uvs + old->uv_count, added->uvs, added->uv_count * sizeof(fw_uv));
    }
    if (old->normal_count > 0) {
        mesh->normals = lengthen(self, old->normals, old->normal_count, added->normal_count, sizeof(fw_vec3));
        mesh->normal_indices = FW_NEW_UNSET(self->ctx, self->arena, uint32_t, mesh->corner_count);
        if (!mesh->normals || !mesh->normal_indices)
            return false;
        memcpy(mesh->normals + old->normal_count, added->normals, added->normal_count * sizeof(fw_vec3));
    }
    return true;
}

static void append_corner(fw_mesh *mesh, uint32_t vertex, uint32_t uv, uint32_t normal) {
    if (mesh->uv_indices)
        mesh->uv_indices[mesh->corner_count] = uv;
    if (mesh->normal_indices)
        mesh->normal_indices[mesh->corner_count] = normal;
    mesh->corners[mesh->corner_count++] = vertex;
}

/* Sets where each old face begins among the new, and the parts after the last. */
static void list_faces(const rebuild *self, uint32_t *first_of_old) {
    const fw_mesh *old = self->old;
    const fw_new_face *next = self->surgery->faces, *end = next + self->surgery->face_count;
    fw_mesh *mesh = self->mesh;
    mesh->face_count = mesh->corner_count = 0;
    for (size_t f = 0; f <= old->face_count; f++) {
        first_of_old[f] = (uint32_t)mesh->face_count;
        if (f < old->face_count && next->old != f) {
            for (size_t c = old->face_starts[f]; c < old->face_starts[f + 1]; c++)
                append_corner(mesh, old->corners[c], fw_mesh_corner_uv(old, c), fw_mesh_corner_normal(old, c));
            mesh->face_starts[++mesh->face_count] = (uint32_t)mesh->corner_count;
        }
        for (; next < end && (next->old == f || f == old->face_count); next++) {
            for (size_t c = next->first_corner; c < next->first_corner + next->corner_count; c++)
                append_corner(mesh, self->surgery->corners[c].vertex, self->shading.uv_indices[c],
                              self->shading.normal_indices[c]);
            mesh->face_starts[++mesh->face_count] = (uint32_t)mesh->corner_count;
        }
    }
}

static bool list_groups(const rebuild *self, const uint32_t *first_of_old) {
    const fw_mesh *old = self->old;
    const fw_surgery *surgery = self->surgery;
    fw_mesh *mesh = self->mesh;
    mesh->groups = lengthen(self, old->groups, old->group_count, surgery->part_count, sizeof(fw_group));
    if (!mesh->groups)
        return false;
    for (fw_group *group = mesh->groups; group < mesh->groups + old->group_count; group++) {
        size_t end = group->first_face + group->face_count;
        bool is_all = group->face_count == old->face_count && group->kind != FW_GROUP_MATERIAL;
        group->first_face = first_of_old[group->first_face];
        group->face_count = is_all ? mesh->face_count : first_of_old[end] - group->first_face;
    }
    mesh->group_count = old->group_count;
    for (const fw_new_part *part = surgery->parts; part < surgery->parts + surgery->part_count; part++)
        mesh->groups[mesh->group_count++] = (fw_group){
            part->name, FW_GROUP_MATERIAL, mesh->face_count - surgery->face_count + part->first_face, part->face_count};
    return true;
}

static bool extend_shapes(const rebuild *self) {
    const fw_mesh *old = self->old;
    size_t added = self->surgery->vertex_count;
    self->mesh->shape_count = old->shape_count;
    self->mesh->shapes = FW_NEW(self->ctx, self->arena, fw_shape, old->shape_count);
    for (size_t s = 0; self->mesh->shapes && s < old->shape_count; s++) {
        const fw_shape *shape = &old->shapes[s];
        size_t count = shape->count;
        uint32_t *vertices = lengthen(self, shape->vertices, count, added, sizeof *vertices);
        fw_vec3 *deltas = lengthen(self, shape->deltas, count, added, sizeof *deltas);
        if (!vertices || !deltas)
            return false;
        for (size_t i = 0; i < added; i++) {
            vertices[count] = (uint32_t)(old->vertex_count + i);
            deltas[count] = fw_mix_deltas(shape, self->surgery->vertices[i].like);
            count += !fw_is_zero(deltas[count]);
        }
        self->mesh->shapes[s] = (fw_shape){shape->name, count, vertices, deltas};
    }
    return self->mesh->shapes != NULL;
}

fw_mesh *fw_apply_surgery(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery) {
    assert(mesh->joint_count == 0);
    FW_SCOPED_ARENA(scratch);
    rebuild self = {.ctx = ctx, .arena = arena, .old = mesh, .surgery = surgery};
    self.mesh = fw_mesh_allocate(ctx, arena, mesh->vertex_count + surgery->vertex_count,
                                 mesh->face_count + surgery->face_count, mesh->corner_count + surgery->corner_count);
    uint32_t *first_of_old = self.mesh ? FW_NEW_UNSET(ctx, &scratch, uint32_t, mesh->face_count + 1) : NULL;
    if (!first_of_old || !fw_shade_new_corners(ctx, &scratch, mesh, surgery, &self.shading) || !add_vertices(&self) ||
        !add_shading(&self))
        return NULL;
    list_faces(&self, first_of_old);
    return list_groups(&self, first_of_old) && extend_shapes(&self) ? self.mesh : NULL;
}
