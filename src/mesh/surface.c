#include "mesh/surface.h"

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
    if (!surface->positions)
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        surface->positions[surface->node_of_vertex[v]] = mesh->positions[v];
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

/* Works out all that follows from the positions and triangles. */
static bool complete(fw_context *ctx, fw_arena *arena, fw_surface *surface) {
    fw_vec3 *normals = surface->normals = FW_NEW(ctx, arena, fw_vec3, surface->node_count);
    surface->areas = FW_NEW(ctx, arena, double, surface->node_count);
    if (!normals || !surface->areas)
        return false;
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
    surface->bvh = fw_bvh_build(ctx, arena, surface->positions, surface->triangles, surface->triangle_count);
    return surface->bvh && fw_lists_by_key(ctx, arena, surface->triangles, 3 * surface->triangle_count,
                                           surface->node_count, &surface->corners);
}

static bool find_touching_nodes(fw_context *ctx, fw_arena *arena, fw_surface *surface) {
    surface->first_in_place = fw_first_equal_points(ctx, arena, surface->positions, surface->node_count);
    return surface->first_in_place;
}

fw_surface *fw_surface_build(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_surface *surface = FW_NEW(ctx, arena, fw_surface, 1);
    if (!surface)
        return NULL;
    surface->vertex_count = mesh->vertex_count;
    surface->triangles = fw_mesh_triangles(ctx, arena, mesh);
    if (!surface->triangles || !number_nodes(ctx, arena, mesh, surface))
        return NULL;
    renumber_triangles(surface, fw_mesh_triangle_count(mesh));
    bool ok = fw_wind_alike(ctx, surface->triangles, surface->triangle_count, surface->node_count) &&
              complete(ctx, arena, surface) && find_touching_nodes(ctx, arena, surface);
    return ok ? surface : NULL;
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
    return complete(ctx, arena, selection) ? selection : NULL;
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

fw_anchor fw_surface_anchor(const fw_surface *surface, const fw_location *location) {
    if (!location->is_anchored)
        return fw_bvh_closest(surface->bvh, location->position).anchor;
    fw_anchor anchor = location->anchor;
    for (size_t k = 0; k < 3; k++)
        anchor.vertices[k] = surface->node_of_vertex[anchor.vertices[k]];
    return anchor;
}
