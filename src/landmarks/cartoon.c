#include "landmarks/cartoon.h"

#include "landmarks/markings.h"
#include "landmarks/own_rig.h"

/* The tip of the nose is between these heights, and stands out this far from the profile above and below it. */
#define HIGHEST_NOSE (-0.15)
#define LOWEST_NOSE (-0.6)
#define LEAST_NOSE 0.01
/* A cartoon's profile recedes from the nose on, so its chin is where that is steeper than a person's. The chin's height
 * is usually, and at most, these multiples of that just under the mouth; anything lower is the chest. */
#define CHIN_SLANT 1.65
#define USUAL_JAW 1.3
#define LONGEST_JAW 2
/* The jaw's outline ends at this depth, before the ears. */
#define EAR_DEPTH (-0.7)
/* With nothing to go by, the mouth is this share of the way from the nose to the chin, and this wide each way. */
#define MOUTH_SHARE 0.42
#define MOUTH_REACH 0.12
/* This far above and below a point of the lips there is outer skin. */
#define AROUND_LIPS 0.07

typedef struct drawing {
    const fw_anatomy *anatomy;
    fw_front_view skin;
    const fw_sketch *known;
    const fw_markings *markings;     /* NULL if the eyes and the mouth are all pinned */
    fw_vec3 mean[FW_LANDMARK_COUNT]; /* the mean face, in a face's coordinates */
    fw_vec3 *places;
    double *doubts;
} drawing;

static void put(const drawing *self, size_t point, double x, double y, double doubt) {
    /* Through an opening there is no depth to be had, so that of the skin beside it counts. */
    double z = fw_look_at(&self->skin, x, y).z;
    if (!(z > 2 * EAR_DEPTH)) {
        fw_anchor nearest = fw_nearest_skin(self->anatomy, fw_vec(x, y, 0));
        z = fw_place_of_anchor(self->anatomy, &nearest).z;
    }
    self->places[point] = fw_vec(x, y, z);
    self->doubts[point] = doubt;
}

static bool is_pinned(const drawing *self, size_t point) {
    return self->known->pins[point] != FW_UNPINNED;
}

/* Where the user or a rim has spoken, that stands. */
static void take_pins(const drawing *self, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        if (is_pinned(self, i)) {
            self->places[i] = self->known->places[i];
            self->doubts[i] = FW_DOUBT_MEASURED;
        }
}

static fw_box box_of_pins(const drawing *self, size_t first, size_t end) {
    fw_box box = fw_box_empty();
    for (size_t i = first; i < end; i++)
        if (is_pinned(self, i))
            fw_box_include(&box, self->known->places[i]);
    return box;
}

static void draw_eye(const drawing *self, size_t side) {
    static const double ACROSS[] = {0, 0.31, 0.69, 1, 0.68, 0.32};
    static const double UP[] = {0.5, 0.95, 0.95, 0.5, 0.05, 0.05};
    size_t first = FW_EYE_POINTS + side * FW_POINTS_PER_EYE;
    fw_box box;
    if (!self->markings || !fw_find_painted_eye(self->markings, side, &box))
        box = (fw_box){fw_vec(fw_eye_x(side) - 0.15, -0.07, 0), fw_vec(fw_eye_x(side) + 0.15, 0.07, 0)};
    for (size_t k = 0; k < FW_POINTS_PER_EYE; k++)
        put(self, first + k, box.min.x + ACROSS[k] * (box.max.x - box.min.x),
            box.min.y + UP[k] * (box.max.y - box.min.y), FW_DOUBT_GUESSED);

    /* Clicks bend the whole eye later, but rims replace it. */
    if (self->known->pins[first + 1] == FW_PINNED_TO_RIM)
        take_pins(self, first, first + FW_POINTS_PER_EYE);
}

/* The highest wide, flat piece that lies on the skin over an eye, clear of the lid. FW_NONE without one. */
static uint32_t find_brow_card(const drawing *self, size_t side, double lid, fw_box *box) {
    const fw_pieces *pieces = self->anatomy->pieces;
    uint32_t best = FW_NONE;
    double highest = lid + 0.06;
    for (uint32_t p = 0; p < pieces->count; p++) {
        fw_vec3 centre = fw_to_face(self->skin.frame, pieces->centres[p]);
        if (pieces->kinds[p] != FW_PIECE_COVERING || fabs(centre.x - fw_eye_x(side)) > 0.2 || centre.y < highest)
            continue;
        fw_box own = fw_box_empty();
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++)
            fw_box_include(&own, fw_place_of_node(self->anatomy, fw_piece_nodes(pieces, p)[i]));
        fw_vec3 size = fw_sub(own.max, own.min);
        if (size.x > 0.2 && size.x > 1.5 * size.y && own.min.x * own.max.x > 0) {
            best = p;
            highest = centre.y;
            *box = own;
        }
    }
    return best;
}

static void draw_brow(const drawing *self, size_t side) {
    const fw_pieces *pieces = self->anatomy->pieces;
    const fw_vec3 *eye = self->places + FW_EYE_POINTS + side * FW_POINTS_PER_EYE;
    double lid = fw_max(eye[1].y, eye[2].y);
    fw_box box = {fw_vec(eye[0].x - 0.04, 0, 0), fw_vec(eye[3].x + 0.04, 0, 0)};
    uint32_t card = find_brow_card(self, side, lid, &box);
    for (size_t k = 0; k < FW_POINTS_PER_BROW; k++) {
        size_t point = FW_BROW_POINTS + side * FW_POINTS_PER_BROW + k;
        double x = box.min.x + (0.06 + 0.22 * (double)k) * (box.max.x - box.min.x);

        /* The middle of the card is the mean height of its nodes close by. */
        double sum = 0;
        double total = 0;
        for (size_t i = 0; card != FW_NONE && i < fw_piece_size(pieces, card); i++) {
            fw_vec3 place = fw_place_of_node(self->anatomy, fw_piece_nodes(pieces, card)[i]);
            double weight = pow(pow(place.x - x, 2) + 1e-3, -2);
            sum += weight * place.y;
            total += weight;
        }
        double usual = lid + 0.17 + self->mean[point].y - self->mean[FW_BROW_POINTS + 2].y;
        put(self, point, x, total > 0 ? sum / total : usual, total > 0 ? FW_DOUBT_READ : 1.5 * FW_DOUBT_MEASURED);
    }
}

static void draw_profile(const drawing *self) {
    fw_box lips = box_of_pins(self, FW_OUTER_LIP_POINTS, FW_LANDMARK_COUNT);
    bool has_lips = isfinite(lips.min.y);
    double lowest = has_lips ? 0.8 * lips.max.y : LOWEST_NOSE;
    double tip = fw_farthest_on_profile(self->anatomy, HIGHEST_NOSE, lowest, 0);
    double behind = fw_max(fw_look_at(&self->skin, 0, tip + 0.08).z, fw_look_at(&self->skin, 0, tip - 0.08).z);
    bool has_nose = fw_look_at(&self->skin, 0, tip).z > behind + LEAST_NOSE;

    double under_mouth = has_lips ? lips.min.y - 0.05 : has_nose ? 1.6 * tip : LOWEST_NOSE;
    double chin = fw_farthest_on_profile(self->anatomy, under_mouth, 3 * under_mouth, CHIN_SLANT);
    bool has_chin = chin > LONGEST_JAW * under_mouth;
    put(self, FW_CHIN, 0, has_chin ? chin : USUAL_JAW * under_mouth, has_chin ? FW_DOUBT_MEASURED : FW_DOUBT_GUESSED);
    take_pins(self, FW_CHIN, FW_CHIN + 1);
    tip = has_nose ? tip : has_lips ? 0.6 * lips.max.y : 0.35 * self->places[FW_CHIN].y;
    put(self, FW_NOSE_TIP, 0, tip, has_nose ? FW_DOUBT_MEASURED : FW_DOUBT_GUESSED);
    take_pins(self, FW_NOSE_TIP, FW_NOSE_TIP + 1);
}

/* The mouth's middle and its left corner, from pins, paint, the character's own shapes, or proportions. */
static double locate_mouth(const drawing *self, const fw_mesh *mesh, fw_vec3 *middle, fw_vec3 *corner) {
    double nose = self->places[FW_NOSE_TIP].y;
    double drop = nose - self->places[FW_CHIN].y;
    fw_box pins = box_of_pins(self, FW_OUTER_LIP_POINTS, FW_LANDMARK_COUNT);
    double hint =
        isfinite(pins.min.y) ? (pins.min.y + pins.max.y) / 2 : fw_mouth_height_from_rig(mesh, self->skin.frame);
    bool has_hint = isfinite(pins.min.y) || (hint < nose && hint > nose - drop);
    *middle = fw_vec(0, has_hint ? hint : nose - MOUTH_SHARE * drop, 0);
    *corner = fw_vec(MOUTH_REACH, middle->y, 0);

    double reach = fw_max(-pins.min.x, pins.max.x);
    if (reach > 0.03) {
        corner->x = reach;
        return FW_DOUBT_MEASURED;
    }
    double slack = has_hint ? 0.1 : 0.27 * drop;
    bool is_seen =
        self->markings && fw_find_mouth_line(self->markings, middle->y + slack, middle->y - slack, middle, corner);
    return is_seen && has_hint ? FW_DOUBT_MEASURED : FW_DOUBT_GUESSED;
}

/* The mean mouth, closed, at this one's size and curve. */
static void draw_mouth(const drawing *self, const fw_mesh *mesh) {
    fw_vec3 middle;
    fw_vec3 corner;
    double doubt = locate_mouth(self, mesh, &middle, &corner);
    double mean_reach = -self->mean[FW_INNER_LIP_POINTS].x;
    double line = (self->mean[FW_UPPER_LIP].y + self->mean[FW_LOWER_LIP].y) / 2;
    double room = (self->places[FW_NOSE_TIP].y - middle.y) / (self->mean[FW_NOSE_TIP].y - line);
    double thickness = fw_clamp(fw_min(corner.x / mean_reach, room), 0.2, 1) * 0.8;
    for (size_t i = FW_OUTER_LIP_POINTS; i < FW_LANDMARK_COUNT; i++) {
        double across = self->mean[i].x / mean_reach;
        double rise = thickness * (self->mean[i].y - line) * (i < FW_INNER_LIP_POINTS ? 1 : 0.5);
        put(self, i, across * corner.x, middle.y + across * across * (corner.y - middle.y) + rise, doubt);
    }

    /* The lining that is seen between parted lips gives no depth for them, so the skin around the mouth does. */
    for (fw_vec3 *place = self->places + FW_OUTER_LIP_POINTS; place < self->places + FW_LANDMARK_COUNT; place++)
        place->z = fw_max(place->z, fw_min(fw_look_at(&self->skin, place->x, place->y + AROUND_LIPS).z,
                                           fw_look_at(&self->skin, place->x, place->y - AROUND_LIPS).z));
}

static void draw_nose(const drawing *self) {
    fw_vec3 tip = self->places[FW_NOSE_TIP];
    for (size_t k = 0; k < 3; k++)
        put(self, FW_NOSE_POINTS + k, 0, 0.04 + (tip.y - 0.04) * (double)k / 3, self->doubts[FW_NOSE_TIP]);
    double base = tip.y + 0.4 * (self->places[FW_UPPER_LIP].y - tip.y);
    double width = fw_min(1, self->places[FW_OUTER_LIP_POINTS].x / self->mean[FW_OUTER_LIP_POINTS].x);
    for (size_t i = FW_NOSE_TIP + 1; i < FW_EYE_POINTS; i++)
        put(self, i, width * self->mean[i].x, base + width * (self->mean[i].y - self->mean[FW_NOSE_BASE].y),
            self->doubts[FW_NOSE_TIP]);
}

/* Comes in from outside, along the line to each point of the mean jaw, until it meets skin as far forward as that. */
static void draw_jaw(const drawing *self) {
    fw_vec3 chin = self->places[FW_CHIN];
    const fw_vec3 *mean = self->mean;
    for (size_t i = FW_JAW_POINTS; i < FW_BROW_POINTS; i++) {
        if (i == FW_CHIN)
            continue;
        double back = (mean[FW_CHIN].z - mean[i].z) / (mean[FW_CHIN].z - mean[FW_JAW_POINTS].z);
        double depth = chin.z - 0.02 + back * fw_min(EAR_DEPTH - chin.z, -0.2);
        fw_vec3 centre = fw_vec(0, 0.35 * chin.y * (1 - back), 0);
        fw_vec3 way = fw_sub(fw_vec(mean[i].x, mean[i].y * chin.y / mean[FW_CHIN].y, 0), centre);
        put(self, i, way.x, centre.y + way.y, FW_DOUBT_GUESSED);
        for (int percent = 160; percent > 40; percent--) {
            fw_vec3 place = fw_add_scaled(centre, way, percent / 100.0);
            if (place.y > chin.y && fw_look_at(&self->skin, place.x, place.y).z > depth) {
                put(self, i, place.x, place.y, percent < 160 ? self->doubts[FW_CHIN] : FW_DOUBT_GUESSED);
                break;
            }
        }
    }
}

bool fw_guess_cartoon(fw_context *ctx, const fw_mesh *mesh, const fw_study *study, const fw_sketch *known,
                      fw_sketch *guess) {
    FW_SCOPED_ARENA(scratch);
    drawing self = {study->anatomy, fw_view_of_skin(study->anatomy), known, .places = guess->places,
                    .doubts = guess->doubts};
    fw_pick_landmarks(FW_MEAN_FACE, self.mean);
    fw_lead mean = fw_lead_from_points(FW_MEAN_FACE);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        self.mean[i] =
            fw_scale(fw_sub(self.mean[i], fw_centroid(mean.eyes, 2)), FW_EYE_DISTANCE / (2 * mean.eyes[FW_LEFT].x));

    bool has_all_rims = is_pinned(&self, FW_EYE_POINTS + 1) && is_pinned(&self, FW_LEFT_EYE_CORNER - 1) &&
                        is_pinned(&self, FW_INNER_LIP_POINTS + 1);
    if (!has_all_rims && !(self.markings = fw_picture_markings(ctx, &scratch, mesh, study)))
        return false;

    for (size_t side = 0; side < 2; side++) {
        draw_eye(&self, side);
        draw_brow(&self, side);
    }
    draw_profile(&self);
    draw_mouth(&self, mesh);
    draw_nose(&self);
    draw_jaw(&self);
    return true;
}
