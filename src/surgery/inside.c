#include "surgery/inside.h"

#include "anatomy/bones.h"

/* Between the teeth and the skin, in any shape. */
#define LEAST_ROOM 0.004
#define RETREAT_STEP 0.008

enum {
    MOST_RETREATS = 12
};

bool fw_rig_inside(fw_context *ctx, fw_arena *arena, const fw_mouth_plan *plan, const fw_mesh *mesh,
                   const uint32_t *places, size_t old_count, fw_inside *inside) {
    size_t first_part = plan->surgery.parts->first_vertex;
    *inside = (fw_inside){.plan = plan, .mesh = mesh, .places = places, .first = places[old_count + first_part]};
    if (!fw_find_cover(ctx, arena, mesh, &plan->frame, places[plan->lip], inside->first,
                       inside->first + plan->surgery.vertex_count - first_part, &inside->cover))
        return false;
    inside->cover.is_lined = plan->edge.count == 0;
    return true;
}

static bool moves_cover(const fw_cover *cover, const fw_vec3 *deltas) {
    for (size_t i = 0; i < 3 * cover->triangle_count; i++)
        if (!fw_is_zero(deltas[cover->samples[cover->triangles[i]]]))
            return true;
    return false;
}

static fw_vec3 to_delta(const fw_face_frame *frame, fw_vec3 motion) {
    return fw_scale(fw_face_direction(frame, motion), frame->span);
}

static bool move_lining(fw_context *ctx, const fw_inside *self, const fw_pose *jaw, const fw_room *room,
                        fw_vec3 *deltas) {
    FW_SCOPED_ARENA(scratch);
    const fw_mouth_plan *plan = self->plan;
    fw_vec3 *lip_motions = FW_NEW_UNSET(ctx, &scratch, fw_vec3, plan->edge.count);
    if (!lip_motions)
        return false;
    fw_vec3 *own = deltas + self->first;
    const fw_surgery *surgery = &plan->surgery;
    for (size_t i = surgery->parts->first_vertex;
         plan->edge.count == 0 && i < surgery->vertex_count - plan->organs.count; i++)
        *own++ = deltas[self->places[surgery->vertices[i].like.from]]; /* on a pouch */
    for (size_t i = 0; i < plan->edge.count; i++, own++) {
        *own = deltas[self->places[plan->edge.vertices[i]]];
        lip_motions[i] = fw_motion_in(&plan->frame, *own);
    }
    for (const fw_lining_knot *knot = plan->lining.knots; knot < plan->lining.knots + plan->lining.knot_count; knot++)
        *own++ = to_delta(&plan->frame, fw_sub(fw_pose_knot(knot, &plan->edge, lip_motions, jaw, room), knot->place));
    return true;
}

/* The vertex of a row's teeth or gums that has the least room, if that is under `margin`; else FW_NONE. */
static uint32_t find_exposed(const fw_organs *organs, const fw_vec3 *places, bool is_lower, const fw_room *room,
                             double margin) {
    uint32_t worst = FW_NONE;
    for (uint32_t i = 0; i < organs->count; i++) {
        const fw_organ_vertex *own = &organs->vertices[i];
        double beyond = own->is_lower == is_lower && !own->is_tongue ? fw_room_beyond(room, places[i]) : INFINITY;
        worst = beyond < margin ? i : worst;
        margin = fw_min(margin, beyond);
    }
    return worst;
}

/* Where the skin comes closer than the teeth allow, as lips do that roll in, the row gives way as a whole. Returns a
 * vertex that is still outside, or FW_NONE. */
static uint32_t make_way(const fw_organs *organs, bool is_lower, const fw_room *room, fw_vec3 *places,
                         fw_vec3 *motions) {
    for (size_t step = 0; step < MOST_RETREATS; step++) {
        uint32_t worst = find_exposed(organs, places, is_lower, room, LEAST_ROOM);
        if (worst == FW_NONE)
            return FW_NONE;
        fw_vec3 retreat = fw_scale(fw_normalize(fw_sub(room->hub, places[worst])), RETREAT_STEP);
        for (size_t i = 0; i < organs->count; i++) {
            if (organs->vertices[i].is_lower == is_lower) {
                places[i] = fw_add(places[i], retreat);
                motions[i] = fw_add(motions[i], retreat);
            }
        }
    }
    return find_exposed(organs, places, is_lower, room, 0);
}

static bool move_organs(fw_context *ctx, const fw_inside *self, const fw_room *room, fw_vec3 *motions, fw_vec3 *deltas,
                        uint32_t *pierced) {
    FW_SCOPED_ARENA(scratch);
    const fw_mouth_plan *plan = self->plan;
    const fw_organs *organs = &plan->organs;
    size_t first = self->first + plan->surgery.vertex_count - plan->surgery.parts->first_vertex - organs->count;
    fw_vec3 *places = FW_NEW_UNSET(ctx, &scratch, fw_vec3, organs->count);
    if (!places)
        return false;
    for (size_t i = 0; i < organs->count; i++)
        places[i] = fw_add(fw_to_face(&plan->frame, self->mesh->positions[first + i]), motions[i]);
    for (size_t row = 0; row < 2; row++) {
        uint32_t outside = make_way(organs, row, room, places, motions);
        *pierced = outside == FW_NONE ? *pierced : (uint32_t)first + outside;
    }
    for (size_t i = 0; i < organs->count; i++)
        deltas[first + i] = to_delta(&plan->frame, motions[i]);
    return true;
}

bool fw_move_inside(fw_context *ctx, const fw_inside *inside, const char *shape, fw_vec3 *deltas, uint32_t *pierced) {
    FW_SCOPED_ARENA(scratch);
    const fw_mouth_plan *plan = inside->plan;
    const fw_face_frame *frame = &plan->frame;
    size_t count = plan->surgery.vertex_count - plan->surgery.parts->first_vertex;
    memset(deltas + inside->first, 0, count * sizeof *deltas);
    *pierced = FW_NONE;
    if (!moves_cover(&inside->cover, deltas))
        return true;

    if (plan->lips.vertex_count > 0 &&
        !fw_even_out_lips(ctx, &plan->lips, &plan->edge, inside->places, frame->span, deltas))
        return false;

    fw_organ_motions moved;
    fw_room room;
    if (!fw_move_organs(ctx, &scratch, &plan->organs, shape,
                        fw_motion_in(frame, deltas[inside->places[plan->lower_lip]]), &moved) ||
        !fw_pose_cover(ctx, &scratch, &inside->cover, frame, deltas, &room))
        return false;
    room.hub = fw_add_scaled(plan->hub, fw_pose_motion(&moved.jaw, plan->hub), 0.5);
    return move_organs(ctx, inside, &room, moved.motions, deltas, pierced) &&
           move_lining(ctx, inside, &moved.jaw, &room, deltas);
}
