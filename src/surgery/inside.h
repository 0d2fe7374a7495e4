/* Moving what a surgery has added to a mouth, once a shape has moved the skin. The plan knows what each vertex is, so
 * nothing has to be told from geometry again. */
#ifndef FW_SURGERY_INSIDE_H
#define FW_SURGERY_INSIDE_H

#include "surgery/plan.h"

/* It never changes, so threads can share it. */
typedef struct fw_inside {
    const fw_mouth_plan *plan;
    const fw_mesh *mesh;    /* after the surgery */
    const uint32_t *places; /* as fw_operate sets them */
    uint32_t first;         /* of the parts' vertices, which follow each other */
    fw_cover cover;
} fw_inside;

/* Borrows its arguments. `old_count` is that of the vertices before the surgery. */
bool fw_rig_inside(fw_context *ctx, fw_arena *arena, const fw_mouth_plan *plan, const fw_mesh *mesh,
                   const uint32_t *places, size_t old_count, fw_inside *inside);

/* Replaces the deltas of the parts in one of Apple's shapes. Sets *pierced to a vertex of the teeth or gums that is
 * outside the skin, or FW_NONE. */
bool fw_move_inside(fw_context *ctx, const fw_inside *inside, const char *shape, fw_vec3 *deltas, uint32_t *pierced);

#endif
