/* The crease is the best path through a picture of the lips, by dynamic programming as in seam carving (Avidan and
 * Shamir 2007). */
#include "surgery/crease.h"

#include "formats/colors.h"
#include "mesh/laplacian.h"
#include "mesh/raster.h"

#define ROW_STEP 0.002
/* What a path pays for each row squared that it strays from the landmarks' line, and that it changes by. */
#define STRAYING_COST 1e-4
#define BENDING_COST 0.01
/* The mean score of a path that is a crease. A person's lips give 0.3 or more, and bare skin under 0.05. */
#define LEAST_SCORE 0.1
/* Skin this far from the line is on its side of it, whether it is hidden or not. */
#define FOLD_REACH 0.07
/* What hidden skin counts for, as a height, if it faces straight down. */
#define FOLD_HEIGHT 0.02
#define SMOOTHING_LENGTH 0.005

enum {
    REACH = 32, /* rows to each side of the landmarks' line */
    ROWS = 2 * REACH + 1,
    MARGIN = 16,
    SAMPLES = ROWS + 2 * MARGIN,
    MOST_BEND = 6,
    GROOVE_SCALES = 3,
    PICTURE_SIDE = 384
};

/* In rows: the slit itself, the turn of the lips into it, and their bulge. */
static const int GROOVE_WIDTHS[GROOVE_SCALES] = {3, 7, MARGIN};

/* Some measure of each column from below upward, which is low in a crease; NAN where there is no skin. */
typedef struct relief {
    double values[FW_CREASE_COLUMNS][SAMPLES];
} relief;

static double x_of_column(const fw_crease *crease, size_t column) {
    return crease->right + (crease->left - crease->right) * (double)column / (FW_CREASE_COLUMNS - 1);
}

static double y_of_sample(const fw_crease *crease, size_t column, size_t sample) {
    return crease->heights[column] + ROW_STEP * ((double)sample - REACH - MARGIN);
}

static void follow_landmarks(const fw_site *site, fw_crease *crease) {
    *crease = (fw_crease){.right = site->line[0].x, .left = site->line[FW_LIP_LINE_POINTS - 1].x};
    for (size_t column = 0, k = 0; column < FW_CREASE_COLUMNS; column++) {
        double x = x_of_column(crease, column);
        while (k + 2 < FW_LIP_LINE_POINTS && x > site->line[k + 1].x)
            k++;
        fw_vec3 a = site->line[k], b = site->line[k + 1];
        crease->heights[column] = a.y + (b.y - a.y) * fw_clamp((x - a.x) / fw_max(b.x - a.x, 1e-6), 0, 1);
    }
}

static void measure_depths(const fw_site *site, const fw_crease *guess, relief *out) {
    for (size_t column = 0; column < FW_CREASE_COLUMNS; column++) {
        for (size_t i = 0; i < SAMPLES; i++) {
            double distance = fw_look_at_site(site, x_of_column(guess, column), y_of_sample(guess, column, i)).distance;
            out->values[column][i] = isfinite(distance) ? -distance : NAN;
        }
    }
}

/* Black against white counts as a groove of this depth. */
#define DEPTH_OF_BLACK 0.04

/* Leaves the relief as it is if the skin has no paint. */
static bool measure_paint(fw_context *ctx, const fw_site *site, const fw_crease *guess, relief *out) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = site->mesh;
    size_t count = 0;
    uint32_t *sources = FW_NEW_UNSET(ctx, &scratch, uint32_t, site->skin.triangle_count);
    uint32_t *triangles = FW_NEW_UNSET(ctx, &scratch, uint32_t, 3 * site->skin.triangle_count);
    for (size_t t = 0, nth = 0; sources && triangles && t < site->skin.triangle_count; t++, count++) {
        nth = t > 0 && site->faces[t - 1] == site->faces[t] ? nth + 1 : 0;
        sources[t] = (uint32_t)(mesh->face_starts[site->faces[t]] - 2 * (size_t)site->faces[t] + nth);
        fw_mesh_triangle(mesh, sources[t], triangles + 3 * t);
    }
    fw_figure figure = {mesh->vertex_count, count, mesh->positions, triangles, NULL, NULL};
    if (!sources || !triangles || !fw_read_colors(ctx, &scratch, mesh, sources, count, &figure.paint))
        return false;
    if (!figure.paint)
        return true;

    const fw_face_frame *frame = &site->frame;
    double radius = fw_max(-guess->right, guess->left) + 0.1;
    fw_camera camera = {{{frame->left, frame->up, frame->forward}}, frame->origin, radius * frame->span, INFINITY};
    fw_raster *raster = fw_raster_create(ctx, &scratch, PICTURE_SIDE);
    if (!raster || !fw_draw(ctx, &figure, &camera, raster))
        return false;
    for (size_t column = 0; column < FW_CREASE_COLUMNS; column++) {
        for (size_t i = 0; i < SAMPLES; i++) {
            const fw_fragment *seen = &raster->fragments[fw_pixel_at(raster, x_of_column(guess, column) / radius,
                                                                     y_of_sample(guess, column, i) / radius)];
            if (seen->triangle == FW_NONE)
                continue;
            fw_color color = fw_paint_at(&figure.paint[seen->triangle], seen->weights);
            out->values[column][i] += DEPTH_OF_BLACK * (double)(color.rgba[0] + color.rgba[1] + color.rgba[2]) / 3;
        }
    }
    return true;
}

/* From −1 on a ridge to 1 in a groove with steep sides. */
static double score_at(const relief *picture, size_t column, size_t row) {
    const double *value = &picture->values[column][MARGIN + row];
    double sum = 0;
    for (size_t i = 0; i < GROOVE_SCALES; i++) {
        int width = GROOVE_WIDTHS[i];
        double rise = (value[width] + value[-width]) / 2 - *value;
        sum += isnan(rise) ? 0 : tanh(rise / (ROW_STEP * width));
    }
    return sum / GROOVE_SCALES;
}

/* Sets a row for each column, and returns the path's mean score. */
static double find_path(const relief *picture, size_t rows[FW_CREASE_COLUMNS]) {
    double totals[FW_CREASE_COLUMNS][ROWS];
    uint8_t before[FW_CREASE_COLUMNS][ROWS] = {{0}};
    for (size_t column = 0; column < FW_CREASE_COLUMNS; column++) {
        for (int row = 0; row < ROWS; row++) {
            double best = column == 0 ? 0 : -INFINITY;
            for (int last = row - MOST_BEND; column > 0 && last <= row + MOST_BEND; last++) {
                double total = last < 0 || last >= ROWS
                                   ? -INFINITY
                                   : totals[column - 1][last] - BENDING_COST * (row - last) * (row - last);
                before[column][row] = total > best ? (uint8_t)last : before[column][row];
                best = fw_max(best, total);
            }
            totals[column][row] =
                best + score_at(picture, column, (size_t)row) - STRAYING_COST * (row - REACH) * (row - REACH);
        }
    }

    size_t row = 0;
    for (size_t other = 1; other < ROWS; other++)
        row = totals[FW_CREASE_COLUMNS - 1][other] > totals[FW_CREASE_COLUMNS - 1][row] ? other : row;
    double sum = 0;
    for (size_t column = FW_CREASE_COLUMNS; column-- > 0; row = before[column][row]) {
        rows[column] = row;
        sum += score_at(picture, column, row);
    }
    return sum / FW_CREASE_COLUMNS;
}

static void smooth_heights(fw_crease *crease) {
    double last = crease->heights[0];
    for (size_t column = 1; column + 1 < FW_CREASE_COLUMNS; column++) {
        double own = crease->heights[column];
        crease->heights[column] = (last + 2 * own + crease->heights[column + 1]) / 4;
        last = own;
    }
}

bool fw_find_crease(fw_context *ctx, const fw_site *site, fw_crease *crease) {
    FW_SCOPED_ARENA(scratch);
    relief *picture = FW_NEW_UNSET(ctx, &scratch, relief, 1);
    if (!picture)
        return false;
    size_t rows[FW_CREASE_COLUMNS];
    follow_landmarks(site, crease);
    measure_depths(site, crease, picture);
    double score = find_path(picture, rows);

    /* Textures are dear to decode, so they are asked only where the form says little. */
    if (score < 2 * LEAST_SCORE) {
        if (!measure_paint(ctx, site, crease, picture))
            return false;
        score = find_path(picture, rows);
    }
    crease->is_clear = score > LEAST_SCORE;
    for (size_t column = 0; crease->is_clear && column < FW_CREASE_COLUMNS; column++)
        crease->heights[column] = y_of_sample(crease, column, MARGIN + rows[column]);
    smooth_heights(crease);
    return true;
}

static double height_over(const fw_crease *crease, fw_vec3 place) {
    double step = fw_clamp((place.x - crease->right) / (crease->left - crease->right), 0, 1) * (FW_CREASE_COLUMNS - 1);
    size_t column = fw_min_size((size_t)step, FW_CREASE_COLUMNS - 2);
    const double *heights = crease->heights + column;
    return place.y - heights[0] - (step - (double)column) * (heights[1] - heights[0]);
}

double *fw_tell_lips_apart(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_crease *crease) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = &site->skin;
    double *sides = FW_NEW_UNSET(ctx, arena, double, skin->node_count);
    bool *is_near = FW_NEW_UNSET(ctx, &scratch, bool, skin->node_count);
    for (size_t n = 0; sides && is_near && n < skin->node_count; n++) {
        sides[n] = height_over(crease, skin->positions[n]);
        is_near[n] = fabs(sides[n]) < FOLD_REACH && fw_surface_has_node(skin, n);
    }
    fw_patch band;
    if (!sides || !is_near || !fw_surface_cut(ctx, &scratch, skin, is_near, &band))
        return NULL;
    size_t count = band.surface.node_count;
    double *pulls = FW_NEW_UNSET(ctx, &scratch, double, count);
    fw_vec3 *values = FW_NEW(ctx, &scratch, fw_vec3, count);
    if (!pulls || !values)
        return NULL;

    /* Within a fold, heights say nothing. There the upper lip is what faces down. */
    for (size_t i = 0; i < count; i++) {
        uint32_t node = band.nodes[i];
        fw_vec3 place = skin->positions[node];
        bool is_hidden = is_near[node] && 1 - fw_look_at_site(site, place.x, place.y).distance > place.z + ROW_STEP;
        values[i].x = is_hidden ? -FOLD_HEIGHT * skin->normals[node].y : sides[node];
        pulls[i] = skin->areas[node] / (SMOOTHING_LENGTH * SMOOTHING_LENGTH) + 1e-9;
    }
    fw_screened_laplacian laplacian;
    if (count == 0 || !fw_laplacian_create(ctx, &scratch, &band.surface, pulls, &laplacian))
        return count == 0 ? sides : NULL;
    fw_laplacian_smooth(&laplacian, values);
    for (size_t i = 0; i < count; i++)
        sides[band.nodes[i]] = values[i].x;
    return sides;
}
