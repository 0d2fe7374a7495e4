#include "mesh/surface.h"

#include "base/buffer.h"
#include "mesh/seams.h"
#include "mesh/winding.h"

/* Nodes that part by less than this share of the largest motion were not meant to. */
#define CRACK_SHARE 0.02

static bool number_nodes(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_surface *surface) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *copies = fw_join_seams(ctx, &scratch, mesh, surface->triangles);
    surface->node_of_vertex = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->vertex_count);
    if (!copies || !surface->node_of_vertex)
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t first = fw_sets_find(copies, v);
        surface->node_of_vertex[v] = first == v ? (uint32_t)surface->node_count++ : surface->node_of_vertex[first];
    }
    surface->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, surface->node_count);
    surface->vertex_of_node = FW_NEW_UNSET(ctx, arena, uint32_t, surface->node_count);
    if (!surface->positions || !surface->vertex_of_node)
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        surface->positions[surface->node_of_vertex[v]] = mesh->positions[v];
        surface->vertex_of_node[surface->node_of_vertex[v]] = v;
    }
    return true;
}

static void renumber_triangles(fw_surface *surface, size_t count) {
    for (size_t t = 0; t < count; t++) {
        uint32_t *kept = surface->triangles + 3 * surface->triangle_count;
        for (size_t k = 0; k < 3; k++)
            kept[k] = surface->node_of_vertex[surface->triangles[3 * t + k]];
        surface->triangle_count += kept[0] != kept[1] && kept[1] != kept[2] && kept[2] != kept[0];
    }
}

static bool list_corners(fw_context *ctx, fw_arena *arena, fw_surface *surface) {
    return fw_lists_by_key(ctx, arena, surface->triangles, 3 * surface->triangle_count, surface->node_count,
                           &surface->corners);
}

static void measure_nodes(const fw_surface *surface) {
    fw_vec3 *normals = memset(surface->normals, 0, surface->node_count * sizeof *normals);
    memset(surface->areas, 0, surface->node_count * sizeof *surface->areas);
    for (size_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *v = surface->triangles + 3 * t;
        fw_vec3 normal = fw_area_normal(surface->positions[v[0]], surface->positions[v[1]], surface->positions[v[2]]);
        double share = fw_length(normal) / 6;
        for (size_t k = 0; k < 3; k++) {
            normals[v[k]] = fw_add(normals[v[k]], normal);
            surface->areas[v[k]] += share;
        }
    }
    for (size_t n = 0; n < surface->node_count; n++)
        normals[n] = fw_normalize(normals[n]);
}

static bool measure(fw_context *ctx, fw_arena *arena, fw_surface *surface) {
    surface->normals = FW_NEW_UNSET(ctx, arena, fw_vec3, surface->node_count);
    surface->areas = FW_NEW_UNSET(ctx, arena, double, surface->node_count);
    if (!surface->normals || !surface->areas)
        return false;
    measure_nodes(surface);
    surface->bvh = fw_bvh_build(ctx, arena, surface->positions, surface->triangles, surface->triangle_count);
    return surface->bvh;
}

void fw_surface_refit(const fw_surface *surface) {
    measure_nodes(surface);
    fw_bvh_refit(surface->bvh);
}

fw_surface *fw_surface_join(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_surface *surface = FW_NEW(ctx, arena, fw_surface, 1);
    if (!surface)
        return NULL;
    surface->vertex_count = mesh->vertex_count;
    surface->triangles = fw_mesh_triangles(ctx, arena, mesh);
    if (!surface->triangles || !number_nodes(ctx, arena, mesh, surface))
        return NULL;
    renumber_triangles(surface, fw_mesh_triangle_count(mesh));
    return surface;
}

bool fw_surface_complete(fw_context *ctx, fw_arena *arena, fw_surface *surface) {
    surface->first_in_place = fw_first_equal_points(ctx, arena, surface->positions, surface->node_count);
    return surface->first_in_place &&
           fw_wind_alike(ctx, surface->triangles, surface->triangle_count, surface->node_count) &&
           list_corners(ctx, arena, surface) && measure(ctx, arena, surface);
}

fw_surface *fw_surface_build(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_surface *surface = fw_surface_join(ctx, arena, mesh);
    return surface && fw_surface_complete(ctx, arena, surface) ? surface : NULL;
}

typedef struct interpolation {
    const fw_surface *surface;
    const fw_vec3 *of_nodes;
    fw_vec3 *of_vertices;
} interpolation;

static void interpolate_range(void *argument, size_t begin, size_t end) {
    const interpolation *self = argument;
    const fw_surface *surface = self->surface;
    for (size_t v = begin; v < end; v++) {
        const fw_surface_point *point = surface->point_of_vertex ? &surface->point_of_vertex[v] : NULL;
        if (!point || point->triangle == FW_NONE) {
            self->of_vertices[v] = self->of_nodes[surface->node_of_vertex[v]];
            continue;
        }
        const uint32_t *nodes = surface->triangles + 3 * (size_t)point->triangle;
        fw_vec3 first = self->of_nodes[nodes[0]];
        fw_vec3 value = fw_add_scaled(first, fw_sub(self->of_nodes[nodes[1]], first), point->weights[0]);
        self->of_vertices[v] = fw_add_scaled(value, fw_sub(self->of_nodes[nodes[2]], first), point->weights[1]);
    }
}

bool fw_surface_to_vertices(fw_context *ctx, const fw_surface *surface, const fw_vec3 *of_nodes, fw_vec3 *of_vertices) {
    return fw_parallel_for(ctx, surface->vertex_count, 65536, interpolate_range,
                           &(interpolation){surface, of_nodes, of_vertices});
}

fw_vec3 *fw_surface_to_nodes(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_vec3 *of_vertices) {
    fw_vec3 *of_nodes = FW_NEW_UNSET(ctx, arena, fw_vec3, surface->node_count);
    for (size_t n = 0; of_nodes && n < surface->node_count; n++)
        of_nodes[n] = of_vertices[surface->vertex_of_node[n]];
    return of_nodes;
}

fw_surface *fw_surface_select(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const bool *is_kept,
                              fw_vec3 *positions) {
    fw_surface *selection = FW_NEW(ctx, arena, fw_surface, 1);
    uint32_t *triangles = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * surface->triangle_count);
    if (!selection || !triangles)
        return NULL;
    *selection = *surface;
    selection->positions = positions;
    selection->triangles = triangles;
    selection->triangle_count = 0;
    for (size_t t = 0; t < surface->triangle_count; t++)
        if (!is_kept || is_kept[surface->triangles[3 * t]])
            memcpy(triangles + 3 * selection->triangle_count++, surface->triangles + 3 * t, 3 * sizeof *triangles);
    return list_corners(ctx, arena, selection) && measure(ctx, arena, selection) ? selection : NULL;
}

bool fw_surface_cut(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const bool *is_wanted,
                    fw_patch *patch) {
    FW_SCOPED_BUFFER(triangles, ctx);
    *patch = (fw_patch){.place_of_node = fw_arena_unset_indices(ctx, arena, surface->node_count)};
    uint32_t *places = patch->place_of_node;
    fw_surface *own = &patch->surface;
    if (!places)
        return false;
    for (const uint32_t *t = surface->triangles; t < surface->triangles + 3 * surface->triangle_count; t += 3) {
        if (is_wanted[t[0]] || is_wanted[t[1]] || is_wanted[t[2]]) {
            fw_buffer_append(&triangles, t, 3 * sizeof *t);
            places[t[0]] = places[t[1]] = places[t[2]] = 0;
        }
    }
    for (size_t n = 0; n < surface->node_count; n++)
        if (is_wanted[n] || places[n] != FW_NONE)
            places[n] = (uint32_t)own->node_count++;

    own->triangle_count = triangles.size / (3 * sizeof *own->triangles);
    own->triangles = fw_buffer_keep(ctx, &triangles, arena);
    own->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, own->node_count);
    patch->nodes = FW_NEW_UNSET(ctx, arena, uint32_t, own->node_count);
    if (!own->triangles || !own->positions || !patch->nodes)
        return false;
    for (uint32_t n = 0; n < surface->node_count; n++) {
        if (places[n] != FW_NONE) {
            patch->nodes[places[n]] = n;
            own->positions[places[n]] = surface->positions[n];
        }
    }
    for (size_t corner = 0; corner < 3 * own->triangle_count; corner++)
        own->triangles[corner] = places[own->triangles[corner]];
    return list_corners(ctx, arena, own) && measure(ctx, arena, own);
}

void fw_surface_close_cracks(const fw_surface *surface, fw_vec3 *motions) {
    double largest2 = 0;
    for (size_t n = 0; n < surface->node_count; n++)
        largest2 = fw_max(largest2, fw_length2(motions[n]));
    for (size_t n = 0; n < surface->node_count; n++)
        if (fw_distance2(motions[n], motions[surface->first_in_place[n]]) < CRACK_SHARE * CRACK_SHARE * largest2)
            motions[n] = motions[surface->first_in_place[n]];
}

bool fw_surface_is_border(const fw_surface *surface, size_t node) {
    /* In a closed fan each neighbour comes up twice, and cancels. */
    uint32_t unpaired = 0;
    for (size_t i = surface->corners.starts[node]; i < surface->corners.starts[node + 1]; i++)
        unpaired ^= fw_surface_next_node(surface, surface->corners.items[i], 1) ^
                    fw_surface_next_node(surface, surface->corners.items[i], 2);
    return unpaired != 0;
}

bool fw_anchor_is_on_border(const fw_surface *surface, const fw_anchor *anchor) {
    bool is_within_triangle = true;
    for (size_t k = 0; k < 3; k++) {
        if (anchor->weights[k] > 0 && !fw_surface_is_border(surface, anchor->vertices[k]))
            return false;
        is_within_triangle = is_within_triangle && anchor->weights[k] > 0;
    }
    return !is_within_triangle;
}

fw_anchor fw_surface_anchor(const fw_surface *surface, const fw_location *location) {
    if (!location->is_anchored)
        return fw_bvh_closest(surface->bvh, location->position).anchor;
    fw_anchor anchor = location->anchor;
    for (size_t k = 0; k < 3; k++)
        anchor.vertices[k] = surface->node_of_vertex[anchor.vertices[k]];
    return anchor;
}
