/* Names as pixels. */
#ifndef FW_PREVIEW_LABEL_H
#define FW_PREVIEW_LABEL_H

#include "base/util.h"

/* A box within a picture of RGB bytes. */
typedef struct fw_canvas {
    uint8_t *pixels; /* of its top left corner */
    size_t width, height;
    size_t stride; /* in bytes, from one row to the next */
} fw_canvas;

/* The height of a box that holds these many lines, with each pixel of the font drawn `zoom` times as large. */
size_t fw_label_height(size_t lines, size_t zoom);

/* How many lines UTF-8 text takes in a box of this width. */
size_t fw_count_label_lines(const char *text, size_t width, size_t zoom);

/* Writes in white, character by character from left to right. Text that is too long loses its middle to an ellipsis,
 * since names mostly differ at their ends. */
void fw_draw_label(const fw_canvas *box, const char *text, size_t zoom);

#endif
