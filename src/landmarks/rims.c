#include "landmarks/rims.h"

/* Two opinions of a point differ if they are farther apart than this, as seen from the front. */
#define DISAGREEMENT 0.12
/* The fold at an eye's corner is within this of the rims' height, and of their depth. */
#define FOLD_REACH 0.03
#define FOLD_DEPTH 0.1

/* How far each landmark is from its opening's right corner to its left, over the top and back underneath. */
static const double AROUND_EYES[2][FW_POINTS_PER_EYE] = {{0, 0.24, 0.67, 1, 0.68, 0.25},
                                                         {0, 0.33, 0.76, 1, 0.75, 0.32}};
static const double AROUND_MOUTH[] = {0, 0.28, 0.5, 0.72, 1, 0.73, 0.5, 0.27};

/* How far a person's eye goes on, at least and at most, from where its rims end. The caruncle fills the inner corner.
 */
static const double BEYOND_INNER_END[] = {0.018, 0.04};
static const double BEYOND_OUTER_END[] = {0.008, 0.014};

static double distance_across(fw_vec3 a, fw_vec3 b) {
    return hypot(a.x - b.x, a.y - b.y);
}

/* The point of a rim at some x, or its end. */
static fw_anchor on_rim(const fw_anatomy *anatomy, const fw_anchor *rim, double x) {
    double right = fw_place_of_anchor(anatomy, &rim[0]).x;
    double left = fw_place_of_anchor(anatomy, &rim[FW_RIM_POINTS - 1]).x;
    double step = fw_clamp((x - right) / (left - right), 0, 1) * (FW_RIM_POINTS - 1);
    size_t before = fw_min_size((size_t)step, FW_RIM_POINTS - 2);
    fw_vec3 from = fw_place_of_anchor(anatomy, &rim[before]);
    fw_vec3 to = fw_place_of_anchor(anatomy, &rim[before + 1]);
    return fw_slide(anatomy, rim[lround(step)], fw_add_scaled(from, fw_sub(to, from), step - (double)before));
}

/* Spreads points around an opening. With the guess at a person's eye, its corners go into the fold beyond the rims. */
static void go_around(const fw_anatomy *anatomy, const fw_opening *opening, const double *around, size_t count,
                      const fw_vec3 *guess, fw_anchor *anchors) {
    double ends[2];
    for (size_t end = 0; end < 2; end++) {
        size_t k = end * count / 2;
        const fw_anchor *upper = &opening->upper[end * (FW_RIM_POINTS - 1)];
        const fw_anchor *lower = &opening->lower[end * (FW_RIM_POINTS - 1)];
        fw_vec3 corner = fw_scale(fw_add(fw_place_of_anchor(anatomy, upper), fw_place_of_anchor(anatomy, lower)), 0.5);
        anchors[k] = fw_slide(anatomy, *upper, corner);
        ends[end] = corner.x;
        if (!guess)
            continue;
        double outward = end ? 1 : -1;
        const double *range = outward * corner.x < 0 ? BEYOND_INNER_END : BEYOND_OUTER_END;
        double x = corner.x + outward * fw_clamp(outward * (guess[k].x - corner.x), range[0], range[1]);
        fw_front_view view = fw_view_of_skin(anatomy);
        fw_sight fold = fw_look_at(&view, x, fw_find_groove(&view, x, (guess[k].y + corner.y) / 2, FOLD_REACH));
        if (fabs(fold.z - corner.z) < FOLD_DEPTH) {
            anchors[k] = fold.anchor;
            ends[end] = x;
        }
    }
    for (size_t k = 0; k < count; k++)
        if (k % (count / 2) != 0)
            anchors[k] = on_rim(anatomy, k < count / 2 ? opening->upper : opening->lower,
                                ends[0] + around[k] * (ends[1] - ends[0]));
}

/* The outer lips' twin of an inner lip's corner or middle, which the user is likelier to give. */
static size_t outer_twin(size_t point) {
    bool has_twin = point >= FW_INNER_LIP_POINTS && point % 2 == 0;
    return has_twin ? FW_OUTER_LIP_POINTS + (point - FW_INNER_LIP_POINTS) / 2 * 3 : point;
}

static void pin_opening(const fw_anatomy *anatomy, const fw_opening *opening, size_t first, const double *around,
                        size_t count, fw_sketch *guess, fw_sketch *sketch) {
    if (!opening->is_found)
        return;
    fw_anchor anchors[FW_LENGTH(AROUND_MOUTH)];
    double misses[FW_LENGTH(AROUND_MOUTH)];
    double mean_miss = 0;
    bool is_confirmed = false;

    go_around(anatomy, opening, around, count, guess && first < FW_OUTER_LIP_POINTS ? guess->places + first : NULL,
              anchors);
    for (size_t k = 0; k < count; k++) {
        size_t i = first + k;

        fw_vec3 place = fw_place_of_anchor(anatomy, &anchors[k]);
        misses[k] = guess ? distance_across(place, guess->places[i]) : 0;
        mean_miss += misses[k] / (double)count;

        size_t own = sketch->pins[i] == FW_PINNED_BY_USER ? i : outer_twin(i);
        double allowed = own == i || k % 4 == 0 ? DISAGREEMENT : 2 * DISAGREEMENT;
        if (sketch->pins[own] == FW_PINNED_BY_USER && distance_across(place, sketch->places[own]) > allowed)
            return;
        is_confirmed |= sketch->pins[own] == FW_PINNED_BY_USER;
    }

    for (size_t k = 0; k < count; k++) {
        size_t i = first + k;
        if (guess && mean_miss > DISAGREEMENT && !is_confirmed) {
            guess->doubts[i] = FW_DOUBT_GUESSED;
        } else if (sketch->pins[i] == FW_UNPINNED) {
            sketch->pins[i] = FW_PINNED_TO_RIM;
            sketch->anchors[i] = anchors[k];
            sketch->places[i] = fw_place_of_anchor(anatomy, &anchors[k]);
            sketch->doubts[i] = fw_max(FW_DOUBT_ON_RIM, is_confirmed ? 0 : misses[k] / 2);
        }
    }
}

void fw_pin_to_rims(const fw_anatomy *anatomy, fw_sketch *guess, fw_sketch *sketch) {
    for (size_t side = 0; side < 2; side++)
        pin_opening(anatomy, &anatomy->eyes[side], FW_EYE_POINTS + side * FW_POINTS_PER_EYE, AROUND_EYES[side],
                    FW_POINTS_PER_EYE, guess, sketch);
    pin_opening(anatomy, &anatomy->lips, FW_INNER_LIP_POINTS, AROUND_MOUTH, FW_LENGTH(AROUND_MOUTH), guess, sketch);
}
