/* The fit is that of a deformable template (Yuille, Hallinan and Cohen 1992), by coordinate descent. */
#include "rig/eye_outline.h"

#include <gsl/gsl_statistics_double.h>

/* The spacing of the picture of the eye, and of the search. */
#define STEP 0.005
/* What the outline's mean score must gain for a number of it to move by the whole reach. */
#define STRAYING_COST 0.03
/* The mean score of a rim that is surely a groove. */
#define CLEAR_GROOVE 0.5
/* A person's eye. */
#define USUAL_WIDTH 0.3
#define USUAL_AREA 0.02
/* The shares by which a colour's light or warmth differs from the skin's. */
#define LIKE_SKIN 0.35
#define UNLIKE_SKIN 0.55
/* The outline takes in a place that is more unlike the skin than this. Better some skin than some of the eye left. */
#define WORTH_COVERING 0.25

enum {
    SIDE = 112,
    GROOVE_WIDTH = 3,
    REACH = 10, /* in steps */
    SAMPLES = 24,
    SWEEPS = 3,
    NUMBERS = 8
};

fw_eye_outline fw_outline_through(const fw_vec3 points[FW_POINTS_PER_EYE]) {
    fw_eye_outline outline = {{points[0], points[3]}, {{0}}};
    for (size_t i = 0; i < 4; i++) {
        size_t rim = i / 2, k = i % 2;
        fw_vec3 point = points[rim ? 1 + k : 5 - k];
        double t = fw_clamp(fw_share_across(&outline, point.x), 0.2, 0.8);
        outline.rises[rim][k] = (point.y - points[0].y - t * (points[3].y - points[0].y)) * 2 / (9 * t * (1 - t));
    }
    return outline;
}

double fw_rim_height(const fw_eye_outline *outline, bool is_upper, double x) {
    const double *rises = outline->rises[is_upper];
    double t = fw_share_across(outline, x);
    return outline->corners[0].y + t * (outline->corners[1].y - outline->corners[0].y) +
           4.5 * t * (1 - t) * (rises[0] + (rises[1] - rises[0]) * (3 * t - 1));
}

fw_eye_outline fw_widen_outline(fw_eye_outline outline, double margin, double lower_margin) {
    for (size_t k = 0; k < 2; k++) {
        outline.corners[k].x += k ? 2 * margin : -2 * margin;
        outline.rises[0][k] -= lower_margin;
        outline.rises[1][k] += margin;
    }
    return outline;
}

/* Of depths, or of how unlike the skin the paint is, from 0 to 1. Rows run upward. */
typedef struct picture {
    fw_vec3 origin;
    float values[SIDE][SIDE];
} picture;

static size_t pixel_of(double offset) {
    return (size_t)fw_clamp(offset / STEP, 0, SIDE - 1);
}

static double x_of_sample(const fw_eye_outline *outline, size_t i) {
    return outline->corners[0].x + (outline->corners[1].x - outline->corners[0].x) * (double)i / (SAMPLES - 1);
}

/* From 0 on level or rounded skin to 1 in a groove with steep sides, whichever way that runs. */
static double groove_at(const picture *self, double x, double y) {
    size_t i = pixel_of(x - self->origin.x), j = pixel_of(y - self->origin.y);
    if (fw_min_size(i, j) < GROOVE_WIDTH || fw_max_size(i, j) >= SIDE - GROOVE_WIDTH)
        return 0;
    const float(*z)[SIDE] = self->values;
    float across = z[i - GROOVE_WIDTH][j] + z[i + GROOVE_WIDTH][j],
          along = z[i][j - GROOVE_WIDTH] + z[i][j + GROOVE_WIDTH];
    double rise = (double)(fmaxf(along, (along + across) / 2) / 2 - z[i][j]);
    return rise > 0 && isfinite(rise) ? tanh(rise / (0.4 * STEP * GROOVE_WIDTH)) : 0;
}

/* The numbers move the corners across and up, and then raise and tilt each rim. */
static fw_eye_outline shifted(fw_eye_outline outline, const int steps[NUMBERS]) {
    for (size_t k = 0; k < 2; k++) {
        outline.corners[k].x += STEP * steps[k];
        outline.corners[k].y += STEP * steps[2 + k] / 2;
        for (size_t rim = 0; rim < 2; rim++)
            outline.rises[rim][k] += STEP * (steps[4 + 2 * rim] + (k ? 0.25 : -0.25) * steps[5 + 2 * rim]);
    }
    return outline;
}

static double groove_along(const picture *self, const fw_eye_outline *outline, bool is_upper) {
    double sum = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        sum += groove_at(self, x_of_sample(outline, i), fw_rim_height(outline, is_upper, x_of_sample(outline, i)));
    return sum / SAMPLES;
}

/* Each is about 1 for an outline that fits, and is as large as a person's eye. */
typedef double scorer(const picture *self, const fw_eye_outline *outline);

/* Length counts, so that it does not stop short of the corners. */
static double score_grooves(const picture *self, const fw_eye_outline *outline) {
    return (groove_along(self, outline, false) + groove_along(self, outline, true)) / 2 *
           sqrt((outline->corners[1].x - outline->corners[0].x) / USUAL_WIDTH);
}

static double score_paint(const picture *self, const fw_eye_outline *outline) {
    double sum = 0;
    for (size_t i = pixel_of(outline->corners[0].x - self->origin.x);
         i < pixel_of(outline->corners[1].x - self->origin.x); i++) {
        double x = self->origin.x + STEP * ((double)i + 0.5);
        size_t end = pixel_of(fw_rim_height(outline, true, x) - self->origin.y);
        for (size_t j = pixel_of(fw_rim_height(outline, false, x) - self->origin.y); j < end; j++)
            sum += (double)self->values[i][j] - WORTH_COVERING;
    }
    return sum * STEP * STEP / USUAL_AREA;
}

static void descend(const picture *self, scorer *score_of, fw_eye_outline *outline) {
    int steps[NUMBERS] = {0};
    double best = score_of(self, outline);
    for (size_t turn = 0; turn < (size_t)SWEEPS * NUMBERS; turn++) {
        int *number = &steps[NUMBERS - 1 - turn % NUMBERS], kept = *number;
        for (*number = -REACH; *number <= REACH; ++*number) {
            fw_eye_outline tried = shifted(*outline, steps);
            double score = tried.corners[1].x - tried.corners[0].x > STEP ? score_of(self, &tried) : -INFINITY;
            for (size_t n = 0; n < NUMBERS; n++)
                score -= STRAYING_COST * steps[n] * steps[n] / (REACH * REACH);
            kept = score > best ? *number : kept;
            best = fw_max(best, score);
        }
        *number = kept;
    }
    *outline = shifted(*outline, steps);
}

static fw_vec3 color_at(const fw_figure *figure, const fw_raster *raster, size_t i, size_t j) {
    const fw_fragment *seen = &raster->fragments[(SIDE - 1 - j) * SIDE + i];
    fw_color color =
        seen->triangle == FW_NONE ? (fw_color){{0}} : fw_paint_at(&figure->paint[seen->triangle], seen->weights);
    return fw_vec(color.rgba[0], color.rgba[1], color.rgba[2]);
}

/* Lashes and pupils are darker than skin, and the white is less warm. Shadows on a lid are darker, but warmer. */
static double unlikeness(fw_vec3 color, fw_vec3 skin) {
    double light = color.x + color.y + color.z + 0.05, usual_light = skin.x + skin.y + skin.z + 0.05;
    double warmth = (color.x - color.z) / light, usual_warmth = (skin.x - skin.z) / usual_light;
    double pallor = (usual_warmth - warmth) / (fabs(usual_warmth) + 0.03) * (usual_warmth < 0 ? -1 : 1);
    return fw_ramp(fw_max(fabs(1 - light / usual_light), pallor), LIKE_SKIN, UNLIKE_SKIN);
}

/* The skin's colour is the median of that around the eye. */
static bool picture_paint(fw_context *ctx, const fw_eye_view *view, const fw_eye_outline *outline, picture *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_face_frame *frame = view->relief.frame;
    double radius = STEP * SIDE / 2;
    fw_camera camera = {{{frame->left, frame->up, frame->forward}},
                        fw_from_face(frame, fw_add(self->origin, fw_vec(radius, radius, 0))),
                        radius * frame->span,
                        1};
    fw_raster *raster = fw_raster_create(ctx, &scratch, SIDE);
    if (!raster || !fw_draw(ctx, view->painted, &camera, raster))
        return false;

    fw_eye_outline around = fw_widen_outline(*outline, STEP * REACH, STEP * REACH);
    fw_vec3 colors[2 * SAMPLES], skin;
    for (size_t i = 0; i < FW_LENGTH(colors); i++) {
        double x = x_of_sample(&around, i / 2);
        colors[i] = color_at(view->painted, raster, pixel_of(x - self->origin.x),
                             pixel_of(fw_rim_height(&around, i % 2, x) - self->origin.y));
    }
    for (size_t k = 0; k < 3; k++)
        skin.axis[k] = gsl_stats_median((double *)colors + k, 3, FW_LENGTH(colors));
    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++)
            self->values[i][j] = (float)unlikeness(color_at(view->painted, raster, i, j), skin);
    return true;
}

/* The mean over the middle of the eye, where that has a brow above it. */
static double measure_bare_lid(const picture *self, const fw_eye_outline *outline) {
    double sum = 0, count = 0;
    for (size_t i = SAMPLES / 4; i < SAMPLES - SAMPLES / 4; i++) {
        double x = x_of_sample(outline, i);
        const float *column = self->values[pixel_of(x - self->origin.x)];
        size_t rim = pixel_of(fw_rim_height(outline, true, x) - self->origin.y), j = rim;
        while (j < SIDE && column[j] > 0.5F)
            j++;
        while (j < SIDE && column[j] <= 0.5F)
            j++;
        sum += j < SIDE ? STEP * (double)(j - rim) : 0;
        count += j < SIDE;
    }
    return count > 0 ? sum / count : INFINITY;
}

bool fw_fit_outline(fw_context *ctx, const fw_eye_view *view, fw_eye_outline *outline, fw_eye_findings *found) {
    FW_SCOPED_ARENA(scratch);
    picture *self = FW_NEW_UNSET(ctx, &scratch, picture, 1);
    if (!self)
        return false;
    self->origin =
        fw_scale(fw_sub(fw_add(outline->corners[0], outline->corners[1]), fw_vec(STEP * SIDE, STEP * SIDE, 0)), 0.5);
    *found = (fw_eye_findings){false, INFINITY};
    if (view->painted && !picture_paint(ctx, view, outline, self))
        return false;
    if (view->painted && score_paint(self, outline) > 0) {
        descend(self, score_paint, outline);
        found->bare_lid = measure_bare_lid(self, outline);
        return true;
    }

    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++)
            self->values[i][j] = (float)fw_look_at(&view->relief, self->origin.x + STEP * ((double)i + 0.5),
                                                   self->origin.y + STEP * ((double)j + 0.5))
                                     .z;
    fw_eye_outline fitted = *outline;
    descend(self, score_grooves, &fitted);
    double lower = groove_along(self, &fitted, false), upper = groove_along(self, &fitted, true);
    found->is_shut = lower > CLEAR_GROOVE && upper < lower / 2;
    if (!found->is_shut && fw_eye_height(&fitted) > fw_eye_height(outline) / 2)
        *outline = fitted;
    return true;
}
