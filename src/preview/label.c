#include "preview/label.h"

#include <assert.h>

#include <unistr.h>

#include "preview/glyphs.h"

enum {
    MARGIN = 3,
    WIDEST = 16,
    ELLIPSIS = 0x2026,
    REPLACEMENT = 0xFFFD
};

static const fw_glyph *glyph_of(ucs4_t code) {
    return &FW_GLYPHS[code < FW_GLYPH_COUNT && FW_GLYPHS[code].width > 0 ? code : REPLACEMENT];
}

/* Takes a character off the text. A stray byte counts as one. */
static const fw_glyph *next_glyph(fw_bytes *text) {
    ucs4_t code;
    *text = fw_bytes_from(*text, (size_t)u8_mbtouc(&code, (const uint8_t *)text->data, text->size));
    return glyph_of(code);
}

/* In the font's pixels. */
typedef struct pen {
    size_t x, line;
    size_t width; /* of a line */
} pen;

static pen pen_for(size_t width, size_t zoom) {
    assert(width / zoom >= 2 * MARGIN + WIDEST);
    return (pen){0, 0, width / zoom - 2 * MARGIN};
}

/* Returns where the glyph begins. */
static size_t advance(pen *self, const fw_glyph *glyph) {
    if (self->x + glyph->width > self->width)
        *self = (pen){0, self->line + 1, self->width};
    self->x += glyph->width;
    return self->x - glyph->width;
}

static size_t last_line(pen self, fw_bytes text) {
    while (text.size > 0)
        advance(&self, next_glyph(&text));
    return self.line;
}

size_t fw_label_height(size_t lines, size_t zoom) {
    return zoom * (lines * FW_GLYPH_HEIGHT + 2 * MARGIN);
}

size_t fw_count_label_lines(const char *text, size_t width, size_t zoom) {
    return last_line(pen_for(width, zoom), fw_bytes_of(text)) + 1;
}

static void draw_glyph(const fw_canvas *box, size_t zoom, pen *self, const fw_glyph *glyph) {
    size_t left = zoom * (MARGIN + advance(self, glyph));
    size_t top = zoom * (MARGIN + self->line * FW_GLYPH_HEIGHT);
    for (size_t y = 0; y < zoom * FW_GLYPH_HEIGHT && top + y < box->height; y++)
        for (size_t x = 0; x < zoom * glyph->width; x++)
            if (glyph->rows[y / zoom][x / zoom / 8] << x / zoom % 8 & 0x80)
                memset(box->pixels + (top + y) * box->stride + 3 * (left + x), 255, 3);
}

void fw_draw_label(const fw_canvas *box, const char *text, size_t zoom) {
    size_t lines = (box->height / zoom - 2 * MARGIN) / FW_GLYPH_HEIGHT;
    pen self = pen_for(box->width, zoom);
    fw_bytes rest = fw_bytes_of(text);
    if (last_line(self, rest) >= lines) {
        while (2 * (self.line * self.width + self.x + WIDEST) <= lines * self.width)
            draw_glyph(box, zoom, &self, next_glyph(&rest));
        draw_glyph(box, zoom, &self, glyph_of(ELLIPSIS));

        /* No character has more bytes than pixels across, so the end that fits is within this many. */
        rest = fw_bytes_from(rest, rest.size - fw_min_size(rest.size, lines * self.width));
        while (rest.size > 0 && last_line(self, rest) >= lines)
            next_glyph(&rest);
    }
    while (rest.size > 0)
        draw_glyph(box, zoom, &self, next_glyph(&rest));
}
