/* The fields that say how a result is written, and writing it. */
#ifndef FW_OPS_OUTPUT_H
#define FW_OPS_OUTPUT_H

#include "ops/existing.h"
#include "ops/field.h"

typedef enum fw_compression {
    FW_COMPRESSION_KEEP,
    FW_COMPRESSION_DROP
} fw_compression;

typedef struct fw_output {
    fw_output_format format;
    size_t precision;
    bool sparse;
    fw_normals normals;
    fw_compression compression;
    fw_unit units;
    const char *as_shape; /* may be NULL */
    fw_existing existing;
} fw_output;

/* Tables for an fw_output, by what the operation gives. */
extern const fw_field FW_MESH_OUTPUT_FIELDS[];      /* the mesh as it is */
extern const fw_field FW_MOTION_OUTPUT_FIELDS[];    /* the mesh moved, or that motion as a shape */
extern const fw_field FW_SHAPES_OUTPUT_FIELDS[];    /* the mesh with many new shapes */
extern const fw_field FW_ANIMATION_OUTPUT_FIELDS[]; /* frames */
extern const fw_field FW_PRECISION_FIELDS[];        /* numbers alone */

/* Lets a request be refused before its work is done. */
bool fw_check_output(fw_context *ctx, const fw_output *output);

/* The same for one that makes shapes. `maker` is what the message blames for that. */
bool fw_check_holds_shapes(fw_context *ctx, const fw_output *output, const char *maker);

/* Appends the file. Its format must have been chosen, and must not be a point cache. */
bool fw_write_edit(fw_op *op, const fw_edit *wanted, const fw_output *output, fw_buffer *out);

#endif
