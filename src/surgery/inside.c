#include "surgery/inside.h"

#include "anatomy/bones.h"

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
    for (size_t i = 0; i < plan->edge.count; i++, own++) {
        *own = deltas[self->places[plan->edge.vertices[i]]];
        lip_motions[i] = fw_motion_in(&plan->frame, *own);
    }
    for (const fw_lining_knot *knot = plan->lining.knots; knot < plan->lining.knots + plan->lining.knot_count; knot++)
        *own++ = to_delta(&plan->frame, fw_sub(fw_pose_knot(knot, &plan->edge, lip_motions, jaw, room), knot->place));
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
                        fw_motion_in(frame, deltas[inside->places[plan->donors.chin]]), &moved) ||
        !fw_pose_cover(ctx, &scratch, &inside->cover, frame, deltas, &room))
        return false;
    room.hub = fw_add_scaled(plan->hub, fw_pose_motion(&moved.jaw, plan->hub), 0.5);

    for (uint32_t i = 0, v = inside->first + (uint32_t)(count - plan->organs.count); i < plan->organs.count; i++, v++) {
        deltas[v] = to_delta(frame, moved.motions[i]);
        fw_vec3 place = fw_add(fw_to_face(frame, inside->mesh->positions[v]), moved.motions[i]);
        if (!plan->organs.is_tongue[i] && fw_room_beyond(&room, place) < 0)
            *pierced = v;
    }
    return move_lining(ctx, inside, &moved.jaw, &room, deltas);
}
