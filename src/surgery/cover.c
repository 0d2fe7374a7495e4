#include "surgery/cover.h"

#include "mesh/excerpt.h"
#include "mesh/surface.h"

/* The ball that holds a mouth's inside, and the cheeks and chin around it. */
#define CENTRE fw_vec(0, 0, -0.4)
#define RADIUS 0.75

enum {
    /* Edges of about 3 mm on a person. */
    ENOUGH_TRIANGLES = 6000
};

bool fw_find_cover(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame, uint32_t lip,
                   size_t skipped, size_t skipped_end, fw_cover *cover) {
    FW_SCOPED_ARENA(scratch);
    fw_excerpt part;
    if (!fw_excerpt_mesh(ctx, &scratch, mesh, fw_from_face(frame, CENTRE), RADIUS * frame->span, ENOUGH_TRIANGLES,
                         &part))
        return false;
    const fw_mesh *coarse = part.mesh;
    const uint32_t *first = fw_first_equal_points(ctx, &scratch, coarse->positions, coarse->vertex_count);
    uint32_t *sets = fw_sets_create(ctx, &scratch, coarse->vertex_count);
    uint32_t *samples = fw_arena_unset_indices(ctx, arena, coarse->vertex_count);
    uint32_t *triangles = FW_NEW_UNSET(ctx, arena, uint32_t, coarse->corner_count);
    fw_vec3 *places = FW_NEW_UNSET(ctx, arena, fw_vec3, coarse->vertex_count);
    if (!first || !sets || !samples || !triangles || !places)
        return false;

    /* A cluster of vertices moves as the one nearest to its middle. */
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t own = part.vertex_of[v];
        if (own == FW_NONE || (v >= skipped && v < skipped_end))
            continue;
        if (samples[own] == FW_NONE || fw_distance2(mesh->positions[v], coarse->positions[own]) <
                                           fw_distance2(mesh->positions[samples[own]], coarse->positions[own]))
            samples[own] = v;
    }
    for (size_t v = 0; v < coarse->vertex_count; v++)
        places[v] = fw_to_face(frame, samples[v] == FW_NONE ? coarse->positions[v] : mesh->positions[samples[v]]);

    for (size_t c = 0; c < coarse->corner_count; c++)
        fw_sets_join(sets, first[coarse->corners[c]], first[coarse->corners[c - c % 3]]);
    uint32_t skin = part.vertex_of[lip] == FW_NONE ? FW_NONE : fw_sets_find(sets, first[part.vertex_of[lip]]);
    size_t count = 0;
    for (const uint32_t *t = coarse->corners; t < coarse->corners + coarse->corner_count; t += 3)
        if (fw_sets_find(sets, first[t[0]]) == skin && samples[t[0]] != FW_NONE && samples[t[1]] != FW_NONE &&
            samples[t[2]] != FW_NONE)
            memcpy(triangles + 3 * count++, t, 3 * sizeof *t);
    *cover = (fw_cover){coarse->vertex_count, count, places, samples, triangles, false};
    return true;
}

bool fw_pose_cover(fw_context *ctx, fw_arena *arena, const fw_cover *cover, const fw_face_frame *frame,
                   const fw_vec3 *deltas, fw_room *room) {
    fw_vec3 *places = FW_NEW_UNSET(ctx, arena, fw_vec3, cover->vertex_count);
    for (size_t v = 0; places && v < cover->vertex_count; v++)
        places[v] = deltas && cover->samples[v] != FW_NONE
                        ? fw_add(cover->places[v], fw_motion_in(frame, deltas[cover->samples[v]]))
                        : cover->places[v];
    room->is_lined = cover->is_lined;
    room->bvh = places ? fw_bvh_build(ctx, arena, places, cover->triangles, cover->triangle_count) : NULL;
    return room->bvh != NULL;
}

double fw_room_beyond(const fw_room *room, fw_vec3 place) {
    fw_vec3 direction = fw_normalize(fw_sub(place, room->hub));
    double reach = fw_distance(place, room->hub);
    if (!room->is_lined)
        return fw_bvh_cast(room->bvh, room->hub, direction).distance - reach;

    /* From outside. The back of a face is the lining's, where the skin has ended. */
    fw_ray_hit hit = fw_bvh_cast(room->bvh, fw_add_scaled(room->hub, direction, RADIUS), fw_scale(direction, -1));
    return hit.side == FW_HIT_FRONT && hit.distance < RADIUS ? RADIUS - hit.distance - reach : INFINITY;
}

fw_vec3 fw_keep_within(const fw_room *room, fw_vec3 place, double margin) {
    double lack = fw_min(margin - fw_room_beyond(room, place), 0.9 * fw_distance(place, room->hub));
    return lack > 0 ? fw_add_scaled(place, fw_normalize(fw_sub(room->hub, place)), lack) : place;
}
