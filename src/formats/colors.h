/* How a mesh looks: the base colours, textures and vertex colours of its file, in any format. */
#ifndef FW_FORMATS_COLORS_H
#define FW_FORMATS_COLORS_H

#include "mesh/paint.h"

/* Textures are decoded up to this many pixels in all, and kept at this side at most. */
#define FW_MAX_TEXTURE_PIXELS ((size_t)2 * 8192 * 8192)
#define FW_TEXTURE_SIDE 1024

/* Paints the given triangles, which are in rising order, and decodes only the textures that they use. One that is no
 * PNG, JPEG or TGA, is damaged or is over a limit leaves its material's plain colour. *paint is NULL if the triangles
 * have no texture and are all of one colour, since clay then shows more. */
bool fw_read_colors(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const uint32_t *triangles, size_t count,
                    const fw_painted_triangle **paint);

#endif
