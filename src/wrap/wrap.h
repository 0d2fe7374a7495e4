/* Laying one mesh onto the surface of another. */
#ifndef FW_WRAP_WRAP_H
#define FW_WRAP_WRAP_H

#include "registration/head.h"

typedef struct fw_wrap_settings {
    double stiffness;   /* 1 follows folds a few millimetres wide */
    bool is_expression; /* both show one person, so teeth and eyeballs keep their size and go with the bones */
    bool keeps_scale;   /* the reference has the mesh's unit */
} fw_wrap_settings;

typedef struct fw_wrapping {
    fw_vec3 *positions;        /* one a vertex of the mesh, where the reference lies */
    double median_gap, gap_95; /* between the surfaces over the face, in the reference's units */
    double eye_span;           /* of the reference; 0 if it has no face */
    fw_pose to_mesh;           /* from the reference to the mesh, by their skulls */
} fw_wrapping;

/* The mesh is meshes[FW_SOURCE], whose weights say how far each vertex is drawn, and the reference the other. With no
 * landmarks, they are taken to overlap. */
bool fw_wrap(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2], size_t landmark_count,
             const fw_wrap_settings *settings, fw_wrapping *wrapping);

#endif
