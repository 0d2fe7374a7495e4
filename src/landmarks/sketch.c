#include "landmarks/sketch.h"

#include "numeric/gaussian_process.h"

/* The groove between closed lips is looked for within this share of the mouth's width from the guess. It lies this deep
 * at least, under the skin this far above and below, and each lip's points this far from it. */
#define GROOVE_REACH 0.1
#define GROOVE_DEPTH 0.006
#define GROOVE_WIDTH 0.03
#define LIP_MARGIN 0.008
/* A rise of this much within one step is the edge of a lip. */
#define LIP_STEP 0.012
/* A depth is known to about this, and a larger miss counts for this share of one to the side. */
#define DEPTH_TOLERANCE 0.1
#define DEPTH_WEIGHT 0.4
/* The chin is looked for this far from the guess. A profile that recedes for this long has reached the neck. */
#define CHIN_REACH 0.2
#define LONGEST_DIP 0.1
/* The slope of a person's profile at the chin, in depth for height. */
#define CHIN_SLANT 1.1
/* How loosely the bend follows a pin, as fw_constraint has it. A rim and a guess differ in depth, too. */
#define USER_VARIANCE 1e-4
#define RIM_VARIANCE 0.02
#define STEP 0.004

enum {
    RINGS = 40,
    RING_SAMPLES = 16
};

static bool is_on_head(const void *anatomy, uint32_t node) {
    return ((const fw_anatomy *)anatomy)->on_head[node] > 0;
}

fw_front_view fw_view_of_skin(const fw_anatomy *anatomy) {
    return (fw_front_view){&anatomy->face.frame, anatomy->pieces->skin->bvh, is_on_head, anatomy};
}

static double cost_off_head(const void *anatomy, const fw_match *match) {
    return is_on_head(anatomy, match->anchor.vertices[0]) ? 0 : pow(((const fw_anatomy *)anatomy)->size, 2);
}

fw_anchor fw_nearest_skin(const fw_anatomy *anatomy, fw_vec3 place) {
    fw_query query = {fw_from_face(&anatomy->face.frame, place), INFINITY, cost_off_head, anatomy};
    return fw_bvh_search(anatomy->pieces->skin->bvh, &query).anchor;
}

fw_anchor fw_slide(const fw_anatomy *anatomy, fw_anchor from, fw_vec3 place) {
    const fw_surface *skin = anatomy->pieces->skin;
    fw_vec3 target = fw_from_face(&anatomy->face.frame, place);
    fw_anchor best = from;
    double least = fw_distance2(fw_anchor_sample(&from, skin->positions), target);
    for (size_t k = 0; k < 3; k++) {
        for (size_t i = skin->corners.starts[from.vertices[k]]; i < skin->corners.starts[from.vertices[k] + 1]; i++) {
            const uint32_t *v = skin->triangles + skin->corners.items[i] / 3 * 3;
            fw_anchor next = {{v[0], v[1], v[2]}, {0}};
            double distance2 = fw_closest_on_triangle(target, skin->positions[v[0]], skin->positions[v[1]],
                                                      skin->positions[v[2]], next.weights);
            best = distance2 < least ? next : best;
            least = fw_min(least, distance2);
        }
    }
    return best;
}

double fw_find_groove(const fw_front_view *view, double x, double y, double reach) {
    double best = y;
    double deepest = GROOVE_DEPTH;
    for (long step = -lround(reach / STEP); step <= lround(reach / STEP); step++) {
        double height = y + STEP * (double)step;
        double depth =
            (fw_look_at(view, x, height + GROOVE_WIDTH).z + fw_look_at(view, x, height - GROOVE_WIDTH).z) / 2 -
            fw_look_at(view, x, height).z;
        if (isfinite(depth) && depth > deepest) {
            deepest = depth;
            best = height;
        }
    }
    return best;
}

/* A point of a lip, up or down from the groove. Lips that are parted a little begin where the skin steps forward. */
static fw_vec3 find_lip(const fw_front_view *view, fw_vec3 groove, double way) {
    double edge = 0;
    double last = fw_look_at(view, groove.x, groove.y).z;
    for (long step = 1; step <= lround(GROOVE_WIDTH / STEP); step++) {
        double z = fw_look_at(view, groove.x, groove.y + way * STEP * (double)step).z;
        edge = z > last + LIP_STEP ? STEP * (double)step : edge;
        last = z;
    }
    double y = groove.y + way * fw_max(LIP_MARGIN, edge + STEP / 2);
    return fw_vec(groove.x, y, fw_max(fw_look_at(view, groove.x, y).z, groove.z));
}

void fw_follow_groove(const fw_anatomy *anatomy, fw_sketch *guess) {
    fw_front_view view = fw_view_of_skin(anatomy);
    fw_vec3 *lips = guess->places + FW_INNER_LIP_POINTS;
    double width = fw_clamp(lips[4].x - lips[0].x, 0, 1);
    if (lips[2].y - lips[6].y > 2 * GROOVE_REACH * width)
        return;
    for (size_t k = 0; k <= 4; k++) {
        fw_vec3 *upper = &lips[k];
        fw_vec3 *lower = &lips[(8 - k) % 8];
        fw_vec3 middle = fw_scale(fw_add(*upper, *lower), 0.5);
        middle.y = fw_find_groove(&view, middle.x, middle.y, GROOVE_REACH * width);
        *upper = *lower = middle;
        if (upper != lower) {
            *upper = find_lip(&view, middle, 1);
            *lower = find_lip(&view, middle, -1);
        }
    }
}

double fw_farthest_on_profile(const fw_anatomy *anatomy, double top, double bottom, double down) {
    fw_front_view view = fw_view_of_skin(anatomy);
    double best = top;
    double most = -INFINITY;
    for (size_t step = 0; top - STEP * (double)step > fw_max(bottom, best - LONGEST_DIP); step++) {
        double y = top - STEP * (double)step;
        double reach = fw_look_at(&view, 0, y).z - down * y;
        best = reach > most ? y : best;
        most = fw_max(most, reach);
    }
    return best;
}

void fw_follow_chin(const fw_anatomy *anatomy, fw_sketch *guess) {
    fw_front_view view = fw_view_of_skin(anatomy);
    fw_vec3 read = guess->places[FW_CHIN];
    double y = fw_farthest_on_profile(anatomy, read.y + CHIN_REACH, read.y - CHIN_REACH, CHIN_SLANT);
    fw_vec3 shift = fw_vec(0, y - read.y, fw_look_at(&view, 0, y).z - read.z);
    if (!(fabs(shift.y) < CHIN_REACH - 2 * STEP && fabs(shift.z) < 2 * CHIN_REACH))
        return;
    for (size_t i = FW_JAW_POINTS; i < FW_BROW_POINTS; i++)
        guess->places[i] =
            fw_add_scaled(guess->places[i], shift, fw_smoothstep(1 - fabs((double)i - FW_CHIN) / FW_CHIN));
}

/* The jaw, a brow, the nose, an eye or the mouth, by its first point. */
static size_t feature_of(size_t point) {
    static const size_t FIRSTS[] = {FW_OUTER_LIP_POINTS, FW_EYE_POINTS + FW_POINTS_PER_EYE,   FW_EYE_POINTS,
                                    FW_NOSE_POINTS,      FW_BROW_POINTS + FW_POINTS_PER_BROW, FW_BROW_POINTS};
    for (size_t f = 0; f < FW_LENGTH(FIRSTS); f++)
        if (point >= FIRSTS[f])
            return FIRSTS[f];
    return FW_JAW_POINTS;
}

static fw_vec3 mirror(fw_vec3 place) {
    return fw_vec(-place.x, place.y, place.z);
}

bool fw_bend_to_pins(fw_context *ctx, const fw_sketch *guess, bool is_symmetric, fw_sketch *sketch) {
    FW_SCOPED_ARENA(scratch);
    fw_sketch goal = *sketch;
    bool has_pin[FW_LANDMARK_COUNT] = {0};
    bool has_users[FW_LANDMARK_COUNT] = {0};
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        size_t twin = fw_mirrored_landmark(i);
        if (is_symmetric && sketch->pins[i] == FW_UNPINNED && sketch->pins[twin] == FW_PINNED_BY_USER) {
            goal.pins[i] = FW_PINNED_BY_USER;
            goal.places[i] = mirror(sketch->places[twin]);
        }
        has_pin[feature_of(i)] |= goal.pins[i] != FW_UNPINNED;
        has_users[feature_of(i)] |= goal.pins[i] == FW_PINNED_BY_USER;
    }

    /* A feature goes with its own pins. One that has none holds its place, as firmly as it is known. */
    fw_constraint constraints[3 * FW_LANDMARK_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        bool is_pinned = goal.pins[i] != FW_UNPINNED;
        fw_vec3 motion = is_pinned ? fw_sub(goal.places[i], guess->places[i]) : fw_vec(0, 0, 0);
        double variance = goal.pins[i] == FW_PINNED_BY_USER ? USER_VARIANCE
                          : is_pinned                       ? RIM_VARIANCE
                                                            : pow(2 * guess->doubts[i], 2);
        for (size_t k = 0; k < 3 && (is_pinned || !has_pin[feature_of(i)]); k++)
            constraints[count++] =
                (fw_constraint){guess->places[i], fw_mat3_identity().rows[k], motion.axis[k], variance};
    }
    fw_gaussian_process bend;
    fw_vec3 motions[FW_LANDMARK_COUNT];
    if (!fw_gaussian_process_fit(ctx, &scratch, constraints, count, &bend))
        return false;
    fw_gaussian_process_evaluate(&bend, guess->places, FW_LANDMARK_COUNT, motions);

    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        if (sketch->pins[i] != FW_UNPINNED)
            continue;
        sketch->places[i] = fw_add(guess->places[i], motions[i]);
        sketch->doubts[i] = has_users[feature_of(i)] ? fw_min(guess->doubts[i], FW_DOUBT_MEASURED) : guess->doubts[i];
    }
    return true;
}

void fw_make_symmetric(const fw_anatomy *anatomy, fw_sketch *sketch) {
    const fw_sketch before = *sketch;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        size_t twin = fw_mirrored_landmark(i);
        fw_vec3 image = mirror(before.places[twin]);
        if (before.pins[i] == FW_PINNED_BY_USER || before.pins[i] > before.pins[twin])
            continue;

        /* The better known of the two has its way. */
        fw_vec3 place = before.pins[i] < before.pins[twin] ? image : fw_scale(fw_add(before.places[i], image), 0.5);
        if (before.pins[i] == FW_PINNED_TO_RIM) {
            sketch->anchors[i] = fw_slide(anatomy, before.anchors[i], place);
            place = fw_place_of_anchor(anatomy, &sketch->anchors[i]);
        }
        sketch->places[i] = place;
    }
}

/* Straight back, a point may fall through an eye or past the jaw. So rings around it are searched too, until they are
 * farther out than the best miss so far. */
static double find_visible_skin(const fw_front_view *view, fw_vec3 place, fw_anchor *anchor) {
    double least = INFINITY;
    for (size_t ring = 0; ring < RINGS && 2 * STEP * (double)ring < least; ring++) {
        for (size_t i = 0; i < (ring > 0 ? RING_SAMPLES : 1); i++) {
            double radius = 2 * STEP * (double)ring;
            double angle = 2 * M_PI * (double)i / RING_SAMPLES;
            fw_sight sight = fw_look_at(view, place.x + radius * sin(angle), place.y + radius * cos(angle));
            double miss = hypot(radius, DEPTH_WEIGHT * fw_max(0, fabs(sight.z - place.z) - DEPTH_TOLERANCE));
            *anchor = miss < least ? sight.anchor : *anchor;
            least = fw_min(least, miss);
        }
    }
    return least;
}

void fw_lay_on_skin(const fw_anatomy *anatomy, fw_sketch *sketch) {
    fw_front_view view = fw_view_of_skin(anatomy);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        if (sketch->pins[i] != FW_UNPINNED)
            continue;
        sketch->anchors[i] = fw_nearest_skin(anatomy, sketch->places[i]);

        /* The jaw's sides are seen edge on, so there depth is as telling as the rest. */
        double miss = i < FW_BROW_POINTS
                          ? fw_distance(fw_place_of_anchor(anatomy, &sketch->anchors[i]), sketch->places[i]) / 2
                          : find_visible_skin(&view, sketch->places[i], &sketch->anchors[i]);
        sketch->places[i] = fw_place_of_anchor(anatomy, &sketch->anchors[i]);
        sketch->doubts[i] = fw_min(hypot(sketch->doubts[i], miss), 1);
    }
}
