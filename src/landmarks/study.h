/* A close look at a place that may be a face: its anatomy, and what the networks make of it once it is bared. */
#ifndef FW_LANDMARKS_STUDY_H
#define FW_LANDMARKS_STUDY_H

#include "anatomy/anatomy.h"
#include "landmarks/reading.h"
#include "mesh/excerpt.h"

/* Meshes are coarsened to about this many triangles, for the search and again around the face. */
#define FW_ENOUGH_TRIANGLES 80000

/* In eye spans. A person's nose stands out farther from the cheeks, and an anime character's less. */
#define FW_FLAT_NOSE 0.2

/* Where a face may be. */
typedef struct fw_lead {
    fw_vec3 eyes[2]; /* right first */
    fw_vec3 forward;
} fw_lead;

/* The mesh, and what all looks at it share. */
typedef struct fw_subject {
    const fw_mesh *mesh;
    fw_excerpt whole;
    fw_surface *surface; /* of that */
    fw_reader reader;
} fw_subject;

typedef struct fw_study {
    fw_excerpt head;     /* the anatomy's surface is of this */
    fw_anatomy *anatomy; /* NULL if there is no skin at the lead */
    fw_reading reading;  /* only if it is of a person */
    double detection;    /* the detector's logit; only for a face that is not human */
    bool is_symmetric;
} fw_study;

/* From the network's FW_FACE_POINTS. */
fw_lead fw_lead_from_points(const fw_vec3 *points);

bool fw_study_face(fw_context *ctx, fw_arena *arena, fw_subject *subject, const fw_lead *lead, fw_study *study);

/* The skin, eyeballs and teeth in clay; or those and what grows from the face, in their colours if they have any. */
bool fw_bare_figure(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_study *study, bool is_painted,
                    fw_figure *figure);

/* A view from the front, whose centre and radius are in the face's coordinates. */
fw_camera fw_front_camera(const fw_face_frame *frame, fw_vec3 centre, double radius);

static inline bool fw_has_open_eyes(const fw_anatomy *anatomy) {
    return anatomy->eyes[FW_RIGHT].is_found && anatomy->eyes[FW_LEFT].is_found;
}

#endif
