/* Where a mesh's face is, for operations that also take meshes with none. */
#ifndef FW_OPS_FACE_H
#define FW_OPS_FACE_H

#include "anatomy/frame.h"
#include "ops/op.h"

/* Sets *face to NULL if there is none and no landmarks are given. Notes which it was. */
bool fw_op_find_face(fw_op *op, const fw_input_mesh *input, const fw_landmark_list *given, const fw_face_frame **face);

#endif
