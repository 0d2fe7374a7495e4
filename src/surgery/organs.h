/* The template's teeth, gums and tongue, fitted behind a pair of lips. */
#ifndef FW_SURGERY_ORGANS_H
#define FW_SURGERY_ORGANS_H

#include "numeric/pose.h"
#include "rig/template.h"
#include "surgery/cover.h"
#include "surgery/lip_edge.h"

/* Old vertices that stand for the skull and the lower jaw. */
typedef struct fw_donors {
    uint32_t carrier;    /* its joint is the head's */
    uint32_t nose, chin; /* the mesh's own shapes move the two jaws as they move these */
} fw_donors;

static inline fw_new_vertex fw_vertex_on_jaws(const fw_donors *donors, fw_vec3 position, double jaw_share) {
    return (fw_new_vertex){
        .position = position, .like = {donors->nose, donors->chin, jaw_share}, .bound = fw_unmixed(donors->carrier)};
}

#define FW_LOWER_LIP_BORDER (FW_OUTER_LIP_POINTS + 9)

typedef struct fw_organ_vertex {
    uint32_t source; /* the template's */
    bool is_lower, is_tongue;
} fw_organ_vertex;

typedef struct fw_organs {
    fw_template template;
    fw_vec3 origin;       /* of the template: where its lips meet */
    double template_span; /* its eye span */

    /* The fit, in the mouth's coordinates. */
    fw_vec3 centre; /* where the template's lips meet */
    double scale;
    double gap;     /* between the rows, which lips that are parted have */
    double setback; /* how much farther behind the lips the teeth are than the template's */

    size_t count; /* of the vertices that were added */
    fw_organ_vertex *vertices;
} fw_organs;

/* The largest and most forward that fit behind the skin. Sets the room's hub. */
bool fw_fit_organs(fw_context *ctx, fw_arena *arena, fw_vec3 upper_lip, fw_vec3 lower_lip, fw_room *room,
                   fw_organs *organs);

/* Adds three parts. */
bool fw_add_organs(fw_context *ctx, fw_arena *arena, const fw_face_frame *frame, const fw_donors *donors,
                   fw_organs *organs, fw_draft *draft);

/* How the organs move in one of Apple's shapes, in the mouth's coordinates. */
typedef struct fw_organ_motions {
    fw_pose jaw;
    fw_vec3 *motions; /* for each vertex that was added */
} fw_organ_motions;

/* As the template's do, but that the jaw goes as far as FW_LOWER_LIP_BORDER does by the motion `lip`. */
bool fw_move_organs(fw_context *ctx, fw_arena *arena, const fw_organs *organs, const char *shape, fw_vec3 lip,
                    fw_organ_motions *moved);

#endif
