/* PNG, JPEG and TGA images, by way of stb. */
#ifndef FW_FORMATS_IMAGE_H
#define FW_FORMATS_IMAGE_H

#include "base/buffer.h"
#include "mesh/paint.h"

#define FW_MAX_IMAGE_SIDE 8192

bool fw_is_png_or_jpeg(fw_bytes bytes);

/* From the header alone. It is 0 for another format, or a side over the limit. */
size_t fw_count_image_pixels(fw_bytes bytes);

/* Decodes an image and shrinks it, by a whole factor, to at most `side` each way. One that is damaged, or that
 * fw_count_image_pixels refuses, is left without pixels. Only lack of memory is a failure. */
bool fw_read_image(fw_context *ctx, fw_arena *arena, fw_bytes bytes, size_t side, fw_image *image);

/* Appends a PNG of RGB or RGBA pixels. */
bool fw_write_png(fw_context *ctx, const uint8_t *pixels, size_t width, size_t height, bool has_alpha, fw_buffer *out);

/* Replaces an image whose pixels can be counted by a PNG of the same. */
bool fw_convert_to_png(fw_context *ctx, fw_arena *arena, fw_bytes *bytes);

#endif
