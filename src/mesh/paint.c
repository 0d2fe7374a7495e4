#include "mesh/paint.h"

/* The two texels on either side of a coordinate. Returns the share of the second. */
static float find_texels(float coordinate, size_t count, bool is_clamped, size_t texels[2]) {
    float within = is_clamped ? (float)fw_clamp(coordinate, 0, 1) : coordinate - floorf(coordinate);
    float place = within * (float)count + 0.5F;
    size_t after = (size_t)place;
    texels[0] = after > 0 ? after - 1 : is_clamped ? 0 : count - 1;
    texels[1] = after < count ? after : is_clamped ? count - 1 : 0;
    return place - (float)after;
}

fw_color fw_paint_at(const fw_painted_triangle *triangle, const float weights[3]) {
    const fw_swatch *swatch = triangle->swatch;
    fw_color color = swatch->color;
    for (size_t c = 0; c < 4; c++) {
        float tint = 0;
        for (size_t k = 0; k < 3; k++)
            tint += weights[k] * (float)triangle->colors[k][c];
        color.rgba[c] *= tint * (1.0F / 255);
    }
    if (!swatch->texture.pixels)
        return color;

    float uv[2] = {0, 0};
    for (size_t k = 0; k < 6; k++)
        uv[k % 2] += weights[k / 2] * triangle->uvs[k / 2][k % 2];
    size_t columns[2];
    size_t rows[2];
    float across = find_texels(uv[0], swatch->texture.width, swatch->is_clamped, columns);
    float down = find_texels(uv[1], swatch->texture.height, swatch->is_clamped, rows);

    float sum[4] = {0};
    for (size_t i = 0; i < 4; i++) {
        const uint8_t *texel = swatch->texture.pixels + 4 * (rows[i / 2] * swatch->texture.width + columns[i % 2]);
        float share = (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down);
        for (size_t c = 0; c < 4; c++)
            sum[c] += share * (float)texel[c];
    }
    for (size_t c = 0; c < 4; c++)
        color.rgba[c] *= sum[c] * (1.0F / 255);
    return color;
}
