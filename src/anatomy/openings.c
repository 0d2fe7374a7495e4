#include "anatomy/openings.h"

#include "mesh/geodesic.h"

/* The spacing of samples down a column, and of the columns. */
#define STEP 0.007
#define COLUMN_STEP 0.012
/* A lid's edge is a wall that rises at least this far, this steeply, from what is behind it. */
#define WALL_HEIGHT 0.03
#define WALL_SLOPE 1.8
/* An eye is open if it is this tall somewhere, and this wide. */
#define LEAST_HEIGHT 0.025
#define LEAST_WIDTH 0.1
/* The lips part where the way from one to the other along the skin is this much longer than through the air: in the
 * middle of the mouth, and at its corners. */
#define LEAST_DETOUR 0.08
#define CORNER_DETOUR 0.015
/* A person's. */
#define MOUTH_WIDTH 0.55

enum {
    MAX_COLUMNS = 40, /* to each side */
    LID_STEPS = 50,
    MAX_LIP_SAMPLES = 160,
    LIP_WINDOW = 10
};

typedef struct column {
    double x, top, bottom; /* the heights of the rims */
    fw_anchor upper, lower;
} column;

/* Finds the rims at `x`, given those of a column close by. */
typedef bool column_finder(const void *argument, double x, const column *beside, column *found);

/* Follows an opening to both of its corners, then measures it at even steps between them. */
static fw_opening trace_opening(column_finder *find, const void *argument, const column *start, double least_width) {
    column columns[2 * MAX_COLUMNS + 1] = {0};
    size_t first = MAX_COLUMNS;
    size_t last = MAX_COLUMNS;
    columns[MAX_COLUMNS] = *start;
    while (first > 0 && find(argument, columns[first].x - COLUMN_STEP, &columns[first], &columns[first - 1]))
        first--;
    while (last < 2 * MAX_COLUMNS && find(argument, columns[last].x + COLUMN_STEP, &columns[last], &columns[last + 1]))
        last++;

    double width = columns[last].x - columns[first].x;
    fw_opening opening = {.is_found = width >= least_width};
    for (size_t i = 0; opening.is_found && i < FW_RIM_POINTS; i++) {
        double offset = width * (double)i / (FW_RIM_POINTS - 1);
        const column *nearest = &columns[first + (size_t)lround(offset / COLUMN_STEP)];
        column exact;
        if (!find(argument, columns[first].x + offset, nearest, &exact))
            exact = *nearest;
        opening.upper[i] = exact.upper;
        opening.lower[i] = exact.lower;
    }
    return opening;
}

typedef struct eye_view {
    const fw_anatomy *anatomy;
    fw_front_view view; /* of the skin and the eyeballs */
    bool has_ball;
} eye_view;

static bool is_skin_or_solid(const void *pieces, uint32_t node) {
    return fw_kind_of_node(pieces, node) == FW_PIECE_SKIN || fw_kind_of_node(pieces, node) == FW_PIECE_SOLID;
}

/* Through a hole one sees nothing, or the back of the skull. */
static bool shows_outside(const fw_anatomy *anatomy, const fw_sight *sight) {
    return sight->side == (anatomy->pieces->is_inverted ? FW_HIT_BACK : FW_HIT_FRONT) &&
           fw_kind_of_node(anatomy->pieces, sight->anchor.vertices[0]) == FW_PIECE_SKIN;
}

/* Narrows the step in which the lid begins. */
static fw_sight find_edge(const eye_view *self, double x, double open_y, double *lid_y, fw_sight lid) {
    for (size_t round = 0; round < 3; round++) {
        double y = (open_y + *lid_y) / 2;
        fw_sight sight = fw_look_at(&self->view, x, y);
        if (shows_outside(self->anatomy, &sight) && sight.z > lid.z - WALL_HEIGHT) {
            lid = sight;
            *lid_y = y;
        } else {
            open_y = y;
        }
    }
    return lid;
}

/* A lid's margin is seen edge on. Its front edge is what leads when the lid turns over the eyeball. */
static fw_anchor find_front_edge(const eye_view *self, double x, double y, double step, fw_sight edge) {
    for (size_t i = 1; i <= 4; i++) {
        fw_sight next = fw_look_at(&self->view, x, y + step * (double)i / 3);
        if (!shows_outside(self->anatomy, &next) || next.z - edge.z < WALL_SLOPE * STEP / 3)
            break;
        edge = next;
    }
    return edge.anchor;
}

/* Walks up or down from within an eye to its lid: skin that comes in front of the eyeball, or the top of a wall. Skin
 * that lies behind an iris is the white of a cartoon's eye. */
static bool walk_to_lid(const eye_view *self, double x, double step, double *y, fw_anchor *rim) {
    fw_sight last = fw_look_at(&self->view, x, *y);
    double wall = 0;
    for (size_t i = 0; i < LID_STEPS; i++) {
        fw_sight next = fw_look_at(&self->view, x, *y + step);
        bool is_skin = shows_outside(self->anatomy, &next);
        bool was_skin = shows_outside(self->anatomy, &last);
        bool is_steep = is_skin && was_skin && next.z - last.z > WALL_SLOPE * STEP;
        if (!is_steep && wall > WALL_HEIGHT) {
            *rim = last.anchor;
            return true;
        }
        *y += step;
        if (is_skin && !was_skin && (self->has_ball || next.z > last.z - 2 * STEP)) {
            fw_sight edge = find_edge(self, x, *y - step, y, next);
            *rim = find_front_edge(self, x, *y, step, edge);
            return true;
        }
        wall = is_steep ? wall + next.z - last.z : 0;
        last = next;
    }
    return false;
}

static bool find_lids_from(const eye_view *self, double x, double y, column *found) {
    fw_sight start = fw_look_at(&self->view, x, y);
    bool is_on_skin = shows_outside(self->anatomy, &start);
    *found = (column){.x = x, .top = y, .bottom = y};
    if ((is_on_skin && self->has_ball) || !walk_to_lid(self, x, STEP, &found->top, &found->upper) ||
        !walk_to_lid(self, x, -STEP, &found->bottom, &found->lower))
        return false;
    double lids =
        fw_min(fw_place_of_anchor(self->anatomy, &found->upper).z, fw_place_of_anchor(self->anatomy, &found->lower).z);
    return !is_on_skin || start.z < lids - WALL_HEIGHT / 2;
}

static bool find_lids(const void *argument, double x, const column *beside, column *found) {
    static const double HEIGHTS[] = {0.5, 0.2, 0.8}; /* a corner need not be at the middle of the eye's height */
    for (size_t i = 0; i < FW_LENGTH(HEIGHTS); i++)
        if (find_lids_from(argument, x, beside->bottom + HEIGHTS[i] * (beside->top - beside->bottom), found) &&
            found->top < beside->top + 0.06 && found->bottom > beside->bottom - 0.06)
            return true;
    return false;
}

static bool has_ball_at(const fw_anatomy *anatomy, double x) {
    const fw_pieces *pieces = anatomy->pieces;
    for (size_t p = 0; p < pieces->count; p++) {
        fw_vec3 centre = fw_to_face(&anatomy->face.frame, pieces->centres[p]);
        if (pieces->is_ball[p] && hypot(centre.x - x, centre.y) < 0.2)
            return true;
    }
    return false;
}

/* A cartoon's iris and highlights are cards that float in the opening. They are its eyeball, and no lashes. */
static bool claim_irises(const fw_anatomy *anatomy, const fw_opening *eye, bool has_ball) {
    bool claims = false;
    fw_pieces *pieces = anatomy->pieces;
    double right = fw_place_of_anchor(anatomy, &eye->upper[0]).x;
    double left = fw_place_of_anchor(anatomy, &eye->upper[FW_RIM_POINTS - 1]).x;
    for (size_t p = 0; p < pieces->count; p++) {
        fw_vec3 centre = fw_to_face(&anatomy->face.frame, pieces->centres[p]);
        double across = (centre.x - right) / (left - right);
        if (pieces->kinds[p] != FW_PIECE_COVERING || !(across > 0.1 && across < 0.9))
            continue;
        size_t index = (size_t)lround(across * (FW_RIM_POINTS - 1));
        fw_vec3 top = fw_place_of_anchor(anatomy, &eye->upper[index]);
        fw_vec3 bottom = fw_place_of_anchor(anatomy, &eye->lower[index]);
        fw_front_view own = {&anatomy->face.frame, anatomy->surface->bvh, fw_is_of_piece,
                             &(fw_piece_filter){pieces, p}};

        /* On a ball, a film from corner to corner is the lids' shadow, and goes with them. */
        bool is_film = has_ball && fw_box_diagonal(pieces->boxes[p]) > (left - right) * anatomy->size &&
                       top.y - bottom.y < 0.5 * (left - right);
        bool is_highlight = has_ball && fw_box_diagonal(pieces->boxes[p]) < 0.4 * (left - right) * anatomy->size &&
                            fabs(2 * centre.y - top.y - bottom.y) < 0.7 * (top.y - bottom.y);
        if (!is_film && centre.y < top.y - 0.1 * (top.y - bottom.y) && centre.y > bottom.y &&
            centre.z < fw_max(top.z, bottom.z) + (is_highlight ? 0.06 : 0.01) &&
            fw_look_at(&own, centre.x, centre.y).side != FW_HIT_NOTHING) {
            pieces->kinds[p] = FW_PIECE_SOLID;
            claims = true;
        }
    }
    return claims;
}

static fw_opening trace_eye(const eye_view *self, double x) {
    /* The eye may be a little above or below where the frame has it. */
    fw_opening eye = {0};
    for (int i = 0; i < 15 && !eye.is_found; i++) {
        column start;
        int steps = i % 2 ? -(i + 1) / 2 : i / 2;
        if (find_lids_from(self, x, 0.02 * steps, &start) && start.top - start.bottom > LEAST_HEIGHT)
            eye = trace_opening(find_lids, self, &start, LEAST_WIDTH);
    }
    return eye;
}

void fw_find_lid_rims(fw_anatomy *anatomy) {
    for (size_t side = 0; side < 2; side++) {
        double x = fw_eye_x(side);
        eye_view self = {anatomy,
                         {&anatomy->face.frame, anatomy->surface->bvh, is_skin_or_solid, anatomy->pieces},
                         has_ball_at(anatomy, x)};
        anatomy->eyes[side] = trace_eye(&self, x);

        /* Until the irises are known, the inner edge of a socket may pass for a lid. */
        if (anatomy->eyes[side].is_found && claim_irises(anatomy, &anatomy->eyes[side], self.has_ball)) {
            fw_opening again = trace_eye(&self, x);
            anatomy->eyes[side] = again.is_found ? again : anatomy->eyes[side];
        }
    }
}

typedef struct lip_view {
    const fw_anatomy *anatomy;
    fw_front_view view;
    const double *distances; /* along the skin from the nose, in the mesh's units */
} lip_view;

typedef struct lip_sample {
    fw_sight sight;
    double distance; /* NAN where it is not known */
    double recess;   /* how far it lies behind the skin close by */
} lip_sample;

static void sample_column(const lip_view *self, double x, double top, size_t count, lip_sample *samples) {
    for (size_t i = 0; i < count; i++) {
        fw_sight sight = fw_look_at(&self->view, x, top - STEP * (double)i);
        double distance = shows_outside(self->anatomy, &sight) ? 0 : NAN;
        for (size_t k = 0; k < 3; k++)
            distance += sight.anchor.weights[k] * self->distances[sight.anchor.vertices[k]] / self->anatomy->size;
        samples[i] = (lip_sample){sight, isfinite(distance) ? distance : NAN, 0};
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = i > LIP_WINDOW ? i - LIP_WINDOW : 0; j < fw_min_size(count, i + LIP_WINDOW); j++)
            samples[i].recess = fw_max(samples[i].recess, samples[j].sight.z - samples[i].sight.z);
}

/* The two samples between which the distance from the nose jumps most, since the way leads round a corner of the mouth.
 * Deep ones count for less, or the tongue would be taken for a lip. Returns the detour. */
static double find_slit(const lip_view *self, double x, double top, double bottom, column *found) {
    lip_sample samples[MAX_LIP_SAMPLES];
    size_t count = fw_min_size(MAX_LIP_SAMPLES, (size_t)((top - bottom) / STEP));
    sample_column(self, x, top, count, samples);
    double best = -INFINITY;
    double best_detour = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            const lip_sample *a = &samples[i];
            const lip_sample *b = &samples[j];
            double chord = hypot(STEP * (double)(j - i), a->sight.z - b->sight.z);
            double detour = b->distance - a->distance - chord;
            double score = detour - 0.5 * chord - 3 * (fw_max(0, a->recess - 0.1) + fw_max(0, b->recess - 0.1));
            if (!(score > best))
                continue;
            best = score;
            best_detour = detour;
            *found = (column){x, top - STEP * (double)i, top - STEP * (double)j, a->sight.anchor, b->sight.anchor};
        }
    }
    return best_detour;
}

static bool find_lips(const void *argument, double x, const column *beside, column *found) {
    return find_slit(argument, x, beside->top + 0.045, beside->bottom - 0.05, found) > CORNER_DETOUR;
}

bool fw_find_lips(fw_context *ctx, fw_anatomy *anatomy) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = anatomy->pieces->skin;
    fw_geodesic *search = fw_geodesic_create(ctx, &scratch, skin);
    if (!search)
        return false;
    lip_view self = {anatomy, {.frame = &anatomy->face.frame, .bvh = skin->bvh}, search->distances};

    /* Where the lips would be if they are sealed, and where to look for them. */
    const fw_face_hint *hint = anatomy->hint;
    anatomy->mouth_centre = hint ? fw_to_face(&anatomy->face.frame, hint->lips) : fw_vec(0, -0.75, 0.1);
    double width = hint ? fw_distance(hint->mouth_corners[0], hint->mouth_corners[1]) / anatomy->size : MOUTH_WIDTH;
    double top = hint ? anatomy->mouth_centre.y + 0.15 : -0.3;
    double bottom = hint ? anatomy->mouth_centre.y - 0.25 : -1.3;
    fw_sight nose = fw_look_at(&self.view, 0, fw_max(-0.25, top));
    if (nose.side != FW_HIT_NOTHING)
        fw_geodesic_search(search, &nose.anchor, 1, 1.7 * anatomy->size);
    if (!fw_buffer_check(ctx, &search->front))
        return false;

    column middle = {0};
    if (nose.side != FW_HIT_NOTHING && find_slit(&self, 0, top, bottom, &middle) > fw_min(LEAST_DETOUR, 0.2 * width))
        anatomy->lips = trace_opening(find_lips, &self, &middle, fw_min(LEAST_WIDTH, 0.3 * width));
    if (anatomy->lips.is_found) {
        anatomy->mouth_centre = fw_scale(
            fw_add(fw_place_of_anchor(anatomy, &middle.upper), fw_place_of_anchor(anatomy, &middle.lower)), 0.5);
        width = fw_place_of_anchor(anatomy, &anatomy->lips.upper[FW_RIM_POINTS - 1]).x -
                fw_place_of_anchor(anatomy, &anatomy->lips.upper[0]).x;
    }

    /* A cartoon's mouth is smaller inside too, though by less than its slit is. */
    double scale = sqrt(width / MOUTH_WIDTH * fabs(anatomy->mouth_centre.y) / 0.75);
    anatomy->mouth_scale = fw_clamp(scale / 0.8, 0.4, 1);
    return true;
}
