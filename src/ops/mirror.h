/* A mesh's plane of symmetry and its shapes' mirror images, worked out when they are first needed. */
#ifndef FW_OPS_MIRROR_H
#define FW_OPS_MIRROR_H

#include "blend/sides.h"
#include "ops/op.h"

/* Set the first three members, and leave the others zero. */
typedef struct fw_mirror {
    fw_op *op;
    const fw_input_mesh *input;
    const fw_landmark_list *landmarks; /* may be empty */

    const fw_face_frame *face; /* NULL if the mesh has none */
    fw_face_frame frame;
} fw_mirror;

/* The face's frame, or with no face one in the middle of the mesh with its left at +x. */
const fw_face_frame *fw_mirror_frame(fw_mirror *mirror);

/* Replaces the deltas of each shape by their mirror image. */
bool fw_mirror_shapes(fw_mirror *mirror, fw_shape *shapes, size_t count);

#endif
