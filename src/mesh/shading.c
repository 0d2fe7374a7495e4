#include "mesh/shading.h"

#include <assert.h>
#include <float.h>

#include "base/classes.h"

/* One lamp, a little above the camera. */
#define LAMP fw_vec(0, 0.35, 0.937)
#define BACKGROUND 0.35F
/* The background counts as this far behind the nearest point, in radii of the view. */
#define DEPTH_RANGE 1.5F
/* A crease is black where it lies this many of its widths below its surroundings. */
#define CREASE_DEPTH 2.5F
/* A fainter one is only the edge between two facets. */
#define FAINT_CREASE 0.06F

static const fw_color CLAY = {{0.93F, 0.76F, 0.66F, 1}};

/* Of the picture's side: the slit of a mouth, and the socket of an eye. */
static const float CREASE_WIDTHS[] = {0.006F, 0.02F};

/* The shares of the light that the lamp gives and that a crease can take. Paint has most of its shading in it. */
typedef struct lighting {
    float lamp, crease;
} lighting;

static const lighting ON_CLAY = {0.75F, 0.9F};
static const lighting ON_PAINT = {0.45F, 0.45F};

void fw_shading_normals(const fw_figure *figure, const uint32_t *first_in_place, fw_vec3 *normals) {
    memset(normals, 0, figure->vertex_count * sizeof *normals);
    for (const uint32_t *v = figure->triangles; v < figure->triangles + 3 * figure->triangle_count; v += 3) {
        fw_vec3 facet = fw_area_normal(figure->positions[v[0]], figure->positions[v[1]], figure->positions[v[2]]);
        for (size_t k = 0; k < 3; k++) {
            fw_vec3 *sum = &normals[first_in_place[v[k]]];
            *sum = fw_add_scaled(*sum, facet, fw_dot(*sum, facet) < 0 ? -1 : 1);
        }
    }
    for (size_t v = 0; v < figure->vertex_count; v++)
        normals[v] = fw_normalize(normals[first_in_place[v]]);
}

bool fw_figure_of(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_figure *figure) {
    assert(mesh->corner_count == 3 * mesh->face_count);
    FW_SCOPED_ARENA(scratch);
    const uint32_t *first = fw_first_equal_points(ctx, &scratch, mesh->positions, mesh->vertex_count);
    fw_vec3 *normals = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count);
    if (!first || !normals)
        return false;
    *figure = (fw_figure){mesh->vertex_count, mesh->face_count, mesh->positions, mesh->corners, normals, NULL};
    fw_shading_normals(figure, first, normals);
    return true;
}

/* A Gaussian blur down the columns, which it writes as rows, so that twice over it blurs both ways. */
static void blur_and_transpose(const float *input, size_t side, float sigma, float *restrict row, float *output) {
    long reach = lroundf(2.5F * sigma);
    for (size_t y = 0; y < side; y++) {
        float total = 0;
        memset(row, 0, side * sizeof *row);
        for (long offset = -reach; offset <= reach; offset++) {
            const float *other = input + side * (size_t)fw_clamp((double)y + (double)offset, 0, (double)side - 1);
            float weight = expf((float)(offset * offset) / (-2 * sigma * sigma));
            total += weight;
            for (size_t x = 0; x < side; x++)
                row[x] += weight * other[x];
        }
        for (size_t x = 0; x < side; x++)
            output[x * side + y] = row[x] * (1 / total);
    }
}

static size_t subpixel(const fw_raster *raster, size_t x, size_t y, size_t i) {
    return (FW_SUPERSAMPLING * y + i / FW_SUPERSAMPLING) * raster->side + FW_SUPERSAMPLING * x + i % FW_SUPERSAMPLING;
}

enum {
    SUBPIXELS = FW_SUPERSAMPLING * FW_SUPERSAMPLING
};

/* From 0 to 1 for each pixel, by unsharp masking of the depths (Luft, Colditz and Deussen 2006). */
static float *find_creases(fw_context *ctx, fw_arena *arena, const fw_raster *raster, size_t side) {
    float *creases = FW_NEW(ctx, arena, float, side *(4 * side + 1));
    if (!creases)
        return NULL;
    float *depths = creases + side * side;
    float *half_blurred = depths + side * side;
    float *blurred = half_blurred + side * side;
    float *row = blurred + side * side;

    float nearest = -FLT_MAX;
    for (size_t i = 0; i < raster->side * raster->side; i++)
        nearest = raster->depths[i] > nearest ? raster->depths[i] : nearest;
    for (size_t y = 0; y < side; y++) {
        for (size_t x = 0; x < side; x++) {
            for (size_t i = 0; i < SUBPIXELS; i++) {
                float depth = raster->depths[subpixel(raster, x, y, i)] - nearest;
                depths[y * side + x] += (depth > -DEPTH_RANGE ? depth : -DEPTH_RANGE) / SUBPIXELS;
            }
        }
    }

    for (size_t w = 0; w < FW_LENGTH(CREASE_WIDTHS); w++) {
        blur_and_transpose(depths, side, CREASE_WIDTHS[w] * (float)side, row, half_blurred);
        blur_and_transpose(half_blurred, side, CREASE_WIDTHS[w] * (float)side, row, blurred);
        for (size_t i = 0; i < side * side; i++) {
            float share = (blurred[i] - depths[i]) / (CREASE_DEPTH * CREASE_WIDTHS[w]);
            creases[i] += (share < 0 ? 0 : share < 1 ? share : 1) / 2;
        }
    }
    return creases;
}

/* The normals at a triangle's corners, turned to the side that is seen. Neighbouring pixels mostly share them. */
typedef struct facet {
    uint32_t triangle;
    fw_vec3 normals[3];
} facet;

static facet facet_of(const fw_figure *figure, const fw_camera *camera, uint32_t triangle) {
    const uint32_t *v = figure->triangles + 3 * (size_t)triangle;
    fw_vec3 flat = fw_area_normal(figure->positions[v[0]], figure->positions[v[1]], figure->positions[v[2]]);
    double facing = fw_dot(flat, camera->axes.rows[2]);
    facet result = {.triangle = triangle};
    for (size_t k = 0; k < 3; k++)
        result.normals[k] = fw_scale(figure->normals[v[k]], fw_dot(figure->normals[v[k]], flat) * facing < 0 ? -1 : 1);
    return result;
}

/* Lambert's cosine, with Phong's interpolation of the normals. */
static float cosine_at(const facet *corners, const fw_fragment *fragment, fw_vec3 lamp) {
    fw_vec3 normal = {0};
    for (size_t k = 0; k < 3; k++)
        normal = fw_add_scaled(normal, corners->normals[k], fragment->weights[k]);
    float along = (float)fw_dot(normal, lamp);
    return along > 0 ? along / sqrtf((float)fw_length2(normal) + FLT_MIN) : 0;
}

bool fw_photograph(fw_context *ctx, const fw_figure *figure, const fw_camera *camera, fw_raster *raster,
                   float *picture) {
    assert(raster->side % FW_SUPERSAMPLING == 0);
    FW_SCOPED_ARENA(scratch);
    size_t side = raster->side / FW_SUPERSAMPLING;
    const float *creases = fw_draw(ctx, figure, camera, raster) ? find_creases(ctx, &scratch, raster, side) : NULL;
    if (!creases)
        return false;

    fw_vec3 lamp = fw_mat3_apply_transposed(&camera->axes, LAMP);
    lighting light = figure->paint ? ON_PAINT : ON_CLAY;
    facet last = {.triangle = FW_NONE};
    for (size_t y = 0; y < side; y++) {
        for (size_t x = 0; x < side; x++, picture += 3) {
            float crease = creases[y * side + x];
            float openness = 1 - light.crease * crease / sqrtf(crease + FAINT_CREASE);
            float sum[3] = {0};
            for (size_t i = 0; i < SUBPIXELS; i++) {
                const fw_fragment *fragment = &raster->fragments[subpixel(raster, x, y, i)];
                fw_color color = {{1, 1, 1, 1}};
                float level = BACKGROUND;
                if (fragment->triangle != FW_NONE) {
                    if (fragment->triangle != last.triangle)
                        last = facet_of(figure, camera, fragment->triangle);
                    color = figure->paint ? fw_paint_at(&figure->paint[last.triangle], fragment->weights) : CLAY;
                    level = openness * (1 - light.lamp + light.lamp * cosine_at(&last, fragment, lamp));
                }
                for (size_t c = 0; c < 3; c++)
                    sum[c] += level * color.rgba[c];
            }
            for (size_t c = 0; c < 3; c++)
                picture[c] = sum[c] / SUBPIXELS;
        }
    }
    return true;
}
