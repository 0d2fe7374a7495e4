/* Finding the 68 landmarks of a face on a head, a bust or a body, in any pose and unit. */
#ifndef FW_LANDMARKS_LANDMARKS_H
#define FW_LANDMARKS_LANDMARKS_H

#include "anatomy/frame.h"
#include "landmarks/given.h"

/* A point with more doubt than this should be checked by eye. */
#define FW_DOUBTFUL 0.1

typedef struct fw_landmark {
    fw_location location; /* a given one as it was given; a found one is anchored as below */
    uint32_t triangle;    /* as fw_mesh_triangle counts them; for a given point, the nearest */
    double barycentric[3];
    double doubt; /* roughly how far off it may be, in eye spans, judging by how it was found; 0 if it was given */
} fw_landmark;

typedef struct fw_landmarks {
    fw_landmark points[FW_LANDMARK_COUNT];
    fw_face_frame frame; /* its span is the distance between the outer eye corners */
} fw_landmarks;

/* Given points, which may be NULL, are kept and guide the others. Three that are well apart stand in for a search.
 * It reads the mesh's textures, joints and shapes too, so a cache must key it by the file. It fails with
 * FW_ERROR_NO_FACE if it finds none. */
bool fw_find_landmarks(fw_context *ctx, const fw_mesh *mesh, const fw_given_landmarks *given, fw_landmarks *found);

/* Warns "doubtful_landmarks", naming the points, if there are any. `role` is the mesh's field, such as "source". */
void fw_warn_of_doubts(fw_context *ctx, const fw_landmarks *found, const char *role);

#endif
