/* A contact sheet: a mesh at rest and in each of some shapes, labelled, so that a rig can be checked by eye. */
#ifndef FW_PREVIEW_PREVIEW_H
#define FW_PREVIEW_PREVIEW_H

#include "anatomy/frame.h"
#include "base/buffer.h"

/* The side of each picture, in pixels. */
#define FW_MIN_PREVIEW_SIZE 64
#define FW_DEFAULT_PREVIEW_SIZE 256
#define FW_MAX_PREVIEW_SIZE 1024

#define FW_MAX_PREVIEW_SHAPES 1000
#define FW_MAX_PREVIEW_PIXELS 80000000 /* in all the pictures */

typedef struct fw_preview_options {
    const fw_shape *shapes; /* of the mesh's vertices; they need not be its own */
    size_t shape_count;
    const fw_face_frame *face; /* NULL shows the whole mesh, with y up, from +z */
    size_t size;               /* 0 for the default */
} fw_preview_options;

/* Refuses what fw_preview would, before any work is done. */
bool fw_check_preview(fw_context *ctx, const fw_mesh *mesh, const fw_preview_options *options);

/* Appends a PNG. The pictures run in rows, the neutral first, on a grid that is about square. */
bool fw_preview(fw_context *ctx, const fw_mesh *mesh, const fw_preview_options *options, fw_buffer *out);

#endif
