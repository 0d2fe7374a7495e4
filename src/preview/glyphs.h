/* GNU Unifont's bitmaps for Unicode's basic plane, under the GPL, version 2 or later. The build makes this table from
 * Debian's package. */
#ifndef FW_PREVIEW_GLYPHS_H
#define FW_PREVIEW_GLYPHS_H

#include "base/util.h"

#define FW_GLYPH_HEIGHT 16
#define FW_GLYPH_COUNT 0x10000

typedef struct fw_glyph {
    uint8_t width;                    /* 8 or 16; 0 if there is no such character */
    uint8_t rows[FW_GLYPH_HEIGHT][2]; /* from the top, with the leftmost pixel in the highest bit */
} fw_glyph;

extern const fw_glyph FW_GLYPHS[FW_GLYPH_COUNT];

#endif
