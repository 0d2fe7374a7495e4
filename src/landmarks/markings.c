#include "landmarks/markings.h"

#include <stdlib.h>

/* The picture reaches one eye span each way from this height. */
#define CENTRE_Y (-0.4)
/* A line is this much darker than the skin around it, and ends where it has faded to this share. */
#define LEAST_CONTRAST 0.03
#define FADED 0.3
/* Paint differs from the skin if its hue is this far off, or it has under this share of its brightness. */
#define OTHER_HUE 0.05
#define DARK_SHARE 0.5

enum {
    SIDE = 256,
    LINE_REACH = 4, /* in pixels, from a line to the skin around it */
    MOST_MOUTH = 56,
    MOST_EYE = 36
};

struct fw_markings {
    float picture[3 * SIDE * SIDE];
};

const fw_markings *fw_picture_markings(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_study *study) {
    FW_SCOPED_ARENA(scratch);
    fw_markings *self = FW_NEW_UNSET(ctx, arena, fw_markings, 1);
    fw_raster *raster = fw_raster_create(ctx, &scratch, FW_SUPERSAMPLING * SIDE);
    fw_camera camera = fw_front_camera(&study->anatomy->face.frame, fw_vec(0, CENTRE_Y, 0), 1);
    fw_figure figure;
    bool is_drawn = self && raster && fw_bare_figure(ctx, &scratch, mesh, study, true, &figure) &&
                    fw_photograph(ctx, &figure, &camera, raster, self->picture);
    return is_drawn ? self : NULL;
}

static long column_at(double x) {
    return (long)fw_clamp((1 + x) * SIDE / 2, 0, SIDE - 1);
}

static long row_at(double y) {
    return column_at(CENTRE_Y - y);
}

static fw_vec3 place_at(long column, long row) {
    return fw_vec((double)(2 * column + 1) / SIDE - 1, CENTRE_Y + 1 - (double)(2 * row + 1) / SIDE, 0);
}

static fw_vec3 color_at(const fw_markings *self, long column, long row) {
    const float *pixel = self->picture + 3 * ((long)fw_clamp((double)row, 0, SIDE - 1) * SIDE + column);
    return fw_vec(pixel[0], pixel[1], pixel[2]);
}

static double brightness(fw_vec3 color) {
    return (color.x + color.y + color.z) / 3;
}

static bool is_paint(fw_vec3 color, fw_vec3 skin) {
    return brightness(color) < DARK_SHARE * brightness(skin) ||
           fw_distance(fw_normalize(color), fw_normalize(skin)) > OTHER_HUE;
}

/* Widens a range of rows or columns for as long as the next one has enough paint within the other range. */
static void widen(const fw_markings *self, fw_vec3 skin, long ranges[2][2], size_t axis, const long centre[2]) {
    const long *other = ranges[!axis];
    for (size_t end = 0; end < 2; end++) {
        for (long next = ranges[axis][end]; labs(next - centre[axis]) <= MOST_EYE; next += end ? 1 : -1) {
            long painted = 0;
            for (long i = other[0]; i <= other[1]; i++)
                painted += is_paint(color_at(self, axis ? i : next, axis ? next : i), skin);
            if (3 * painted <= other[1] - other[0])
                break;
            ranges[axis][end] = next;
        }
    }
}

bool fw_find_painted_eye(const fw_markings *self, size_t side, fw_box *box) {
    /* Between the eyes and the nose there is seldom a blush. */
    fw_vec3 skin = color_at(self, column_at(fw_eye_x(side) / 4), row_at(-0.12));
    const long centre[2] = {column_at(fw_eye_x(side)), row_at(0)};
    long ranges[2][2] = {{centre[0] - 3, centre[0] + 3}, {centre[1] - 3, centre[1] + 3}};
    for (size_t round = 0; round < 4; round++)
        widen(self, skin, ranges, round % 2, centre);
    *box = (fw_box){place_at(ranges[0][0], ranges[1][1]), place_at(ranges[0][1], ranges[1][0])};
    long width = ranges[0][1] - ranges[0][0];
    return width > 10 && width < 2 * MOST_EYE;
}

/* How much darker a row is than those above and below it, at the same distance on both sides of the middle. */
static double contrast_at(const fw_markings *self, long offset, long row) {
    double sum = 0;
    for (size_t side = 0; side < 2; side++) {
        long column = side ? SIDE / 2 + offset : SIDE / 2 - 1 - offset;
        double around = fw_min(brightness(color_at(self, column, row - LINE_REACH)),
                               brightness(color_at(self, column, row + LINE_REACH)));
        sum += around - brightness(color_at(self, column, row));
    }
    return sum / 2;
}

/* Follows a line outward, a pixel up or down at a time. Returns the sum of its contrasts. */
static double follow_line(const fw_markings *self, long row, fw_vec3 *end) {
    double sum = 0;
    double most = LEAST_CONTRAST;
    for (long offset = 0, from = row; offset < MOST_MOUTH; offset++, from = row) {
        for (long next = from - 1; next <= from + 1 && offset > 0; next += 2)
            row = contrast_at(self, offset, next) > contrast_at(self, offset, row) ? next : row;
        double contrast = contrast_at(self, offset, row);
        most = fw_max(most, contrast);
        if (contrast < FADED * most && offset > LINE_REACH)
            break;
        sum += contrast;
        *end = place_at(SIDE / 2 + offset, row);
    }
    return sum;
}

bool fw_find_mouth_line(const fw_markings *self, double top, double bottom, fw_vec3 *middle, fw_vec3 *end) {
    double least = 2 * LINE_REACH * LEAST_CONTRAST;
    double most = least;
    for (long row = row_at(top); row <= row_at(bottom); row++) {
        fw_vec3 own_end = {0};
        double sum = follow_line(self, row, &own_end);
        if (sum > most) {
            most = sum;
            *middle = fw_vec(0, place_at(0, row).y, 0);
            *end = own_end;
        }
    }
    return most > least;
}
