/* The output fields that the operations share, and replying with a mesh and its report. */
#ifndef FW_SERVICE_OUTPUT_H
#define FW_SERVICE_OUTPUT_H

#include "formats/mesh_file.h"
#include "service/call.h"

#define FW_FORMAT_FIELDS                                                                                               \
    {"format", FW_FIELD_TEXT}, {"precision", FW_FIELD_NUMBER}, {"units", FW_FIELD_TEXT}, {                             \
        "normals", FW_FIELD_TEXT                                                                                       \
    }
#define FW_OUTPUT_FIELDS                                                                                               \
    FW_FORMAT_FIELDS, {                                                                                                \
        "as_shape", FW_FIELD_TEXT                                                                                      \
    }

#define FW_MAX_SHAPE_NAME 255

typedef struct fw_output {
    fw_write_options options;
    const char *as_shape; /* may be NULL */
} fw_output;

/* Reads precision, normals and units. */
bool fw_decode_write_options(fw_call *call, fw_write_options *options);

bool fw_decode_output(fw_call *call, const fw_mesh *mesh, fw_output *output);

/* Replies with the mesh moved, or with the motion as a new shape, and ends the report. Overwrites `displacements`. */
bool fw_reply_with_motion(fw_call *call, const fw_mesh *mesh, fw_vec3 *displacements, const fw_output *output);

/* Writes the mesh, and ends the report: in a JSON reply in full, and always as a summary. */
bool fw_reply_with_mesh(fw_call *call, const fw_mesh *mesh, const fw_write_options *options);

#endif
