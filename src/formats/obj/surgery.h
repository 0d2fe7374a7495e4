/* A surgery in the text of an OBJ. */
#ifndef FW_FORMATS_OBJ_SURGERY_H
#define FW_FORMATS_OBJ_SURGERY_H

#include "formats/codec.h"
#include "mesh/surgery.h"

/* Appends the changed file. New vertices count on from all the old ones. The parts name their materials, and no
 * library defines those. */
bool fw_obj_operate(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, fw_buffer *out);

#endif
