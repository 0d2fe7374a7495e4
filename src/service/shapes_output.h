/* Replying with a mesh and many new shapes: as its morph targets, or as a zip of one OBJ each. */
#ifndef FW_SERVICE_SHAPES_OUTPUT_H
#define FW_SERVICE_SHAPES_OUTPUT_H

#include "service/output.h"

/* FW_FORMAT_OBJ stands for the zip. */
bool fw_decode_shapes_output(fw_call *call, fw_write_options *options);

/* The options hold the shapes. Ends the report. */
bool fw_reply_with_shapes(fw_call *call, const fw_mesh *mesh, const fw_write_options *options);

#endif
