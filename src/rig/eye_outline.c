/* The fit is that of a deformable template (Yuille, Hallinan and Cohen 1992), by coordinate descent. */
#include "rig/eye_outline.h"

/* The spacing of the picture of the eye, and of the search. */
#define STEP 0.005
/* What the outline's mean score must gain for a number of it to move by the whole reach. */
#define STRAYING_COST 0.03
/* The mean score of a rim that is surely a groove. */
#define CLEAR_GROOVE 0.5

enum {
    COLUMNS = 112,
    ROWS = 72,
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

void fw_widen_outline(fw_eye_outline *outline, double margin) {
    for (size_t k = 0; k < 2; k++) {
        outline->corners[k].x += k ? margin : -margin;
        outline->rises[0][k] -= margin / 4;
        outline->rises[1][k] += margin;
    }
}

typedef struct picture {
    fw_vec3 origin;
    float depths[COLUMNS][ROWS];
} picture;

/* From 0 on level or rounded skin to 1 in a groove with steep sides, whichever way that runs. */
static double score_at(const picture *self, double x, double y) {
    long i = lround((x - self->origin.x) / STEP), j = lround((y - self->origin.y) / STEP);
    if (i < GROOVE_WIDTH || j < GROOVE_WIDTH || i >= COLUMNS - GROOVE_WIDTH || j >= ROWS - GROOVE_WIDTH)
        return 0;
    const float(*z)[ROWS] = self->depths;
    float across = z[i - GROOVE_WIDTH][j] + z[i + GROOVE_WIDTH][j], along = z[i][j - GROOVE_WIDTH] + z[i][j + GROOVE_WIDTH];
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

static double score_of_rim(const picture *self, const fw_eye_outline *outline, bool is_upper) {
    double score = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        double x = outline->corners[0].x + (outline->corners[1].x - outline->corners[0].x) * (double)i / (SAMPLES - 1);
        score += score_at(self, x, fw_rim_height(outline, is_upper, x)) / SAMPLES;
    }
    return score;
}

/* By the length of groove that it follows, so that it does not stop short of the corners. */
static double score_of(const picture *self, const fw_eye_outline *start, const int steps[NUMBERS]) {
    fw_eye_outline outline = shifted(*start, steps);
    double width = outline.corners[1].x - outline.corners[0].x;
    if (!(width > 0))
        return -INFINITY;
    double score = (score_of_rim(self, &outline, false) + score_of_rim(self, &outline, true)) / 2 *
                   sqrt(width / (start->corners[1].x - start->corners[0].x));
    for (size_t n = 0; n < NUMBERS; n++)
        score -= STRAYING_COST * steps[n] * steps[n] / (REACH * REACH);
    return score;
}

bool fw_fit_outline(const fw_front_view *skin, fw_eye_outline *outline) {
    picture self = {fw_sub(fw_scale(fw_add(outline->corners[0], outline->corners[1]), 0.5),
                           fw_vec(STEP * COLUMNS / 2, STEP * ROWS / 2, 0)),
                    {{0}}};
    for (size_t i = 0; i < COLUMNS; i++)
        for (size_t j = 0; j < ROWS; j++)
            self.depths[i][j] = (float)fw_look_at(skin, self.origin.x + STEP * (double)i, self.origin.y + STEP * (double)j).z;

    int steps[NUMBERS] = {0};
    double best = score_of(&self, outline, steps);
    for (size_t turn = 0; turn < (size_t)SWEEPS * NUMBERS; turn++) {
        int *number = &steps[NUMBERS - 1 - turn % NUMBERS], kept = *number;
        for (*number = -REACH; *number <= REACH; ++*number) {
            double score = score_of(&self, outline, steps);
            kept = score > best ? *number : kept;
            best = fw_max(best, score);
        }
        *number = kept;
    }
    *outline = shifted(*outline, steps);
    double lower = score_of_rim(&self, outline, false);
    return lower < CLEAR_GROOVE || score_of_rim(&self, outline, true) > lower / 2;
}
