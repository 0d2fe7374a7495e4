#include "anatomy/loose_pieces.h"

/* A piece is inside the head if this share of the rays from it meet the skin, or this share meet its back. */
#define ENCLOSED_SHARE 0.85
#define BEHIND_SHARE 0.35
/* A point touches the skin within this distance, and a card of a beard may float this far over the others. */
#define TOUCH 0.05
#define FLOATING 0.2
/* Lashes, a brow and the cards of a beard are smaller than this, and glasses larger. */
#define SMALL_PIECE 0.75

enum {
    RAYS_PER_PIECE = 96,
    RAYS_BEFORE_GIVING_UP = 24,
    SAMPLES_PER_PIECE = 96
};

typedef struct piece_view {
    const fw_anatomy *anatomy;
    const fw_surface *surface;
    const uint32_t *nodes;
    size_t size;
    fw_box box; /* in the face's coordinates if there is a face */
} piece_view;

static bool is_inside_head(const piece_view *piece) {
    const fw_pieces *pieces = piece->anatomy->pieces;
    size_t hits[3] = {0};
    fw_hit behind = pieces->is_inverted ? FW_HIT_FRONT : FW_HIT_BACK;
    for (size_t i = 0; i < RAYS_PER_PIECE; i++) {
        /* The strides are prime to the count, so that place and direction are unrelated and early rays go all ways. */
        uint32_t node = piece->nodes[i * 37 % RAYS_PER_PIECE * piece->size / RAYS_PER_PIECE];
        fw_vec3 direction = fw_spiral_direction(i * 59 % RAYS_PER_PIECE, RAYS_PER_PIECE);
        hits[fw_bvh_cast(pieces->skin->bvh, piece->surface->positions[node], direction).side]++;
        if (i + 1 == RAYS_BEFORE_GIVING_UP && hits[behind] == 0 && 3 * hits[FW_HIT_NOTHING] > RAYS_BEFORE_GIVING_UP)
            return false;
    }
    return (double)hits[FW_HIT_NOTHING] < (1 - ENCLOSED_SHARE) * RAYS_PER_PIECE ||
           (double)hits[behind] > BEHIND_SHARE * RAYS_PER_PIECE;
}

/* How a piece lies on the skin, from some of its nodes. */
typedef struct contact {
    size_t samples;
    size_t touching, touching_face; /* within TOUCH of the skin */
    size_t floating, floating_face; /* within FLOATING */
    size_t far;                     /* beyond the face's size */
    double farthest;                /* in the mesh's units */
    fw_vec3 tip;                    /* the point that is so far */
} contact;

/* Glasses rest on the bridge of the nose, and nothing grows there. */
static bool is_facial(const fw_anatomy *anatomy, fw_vec3 place) {
    double lips = anatomy->mouth_centre.y;
    bool is_bridge = fabs(place.x) < 0.13 && place.y > 0.4 * lips && place.y < 0.12;
    return place.y < 0.55 && place.y > 2.25 * lips && place.z > (place.y < 0.5 * lips ? -0.85 : -0.45) && !is_bridge;
}

static contact measure_contact(const piece_view *piece) {
    const fw_anatomy *anatomy = piece->anatomy;
    contact found = {0};
    for (size_t i = 0; i < piece->size; i += fw_divide_up(piece->size, SAMPLES_PER_PIECE)) {
        fw_match nearest = fw_bvh_closest(anatomy->pieces->skin->bvh, piece->surface->positions[piece->nodes[i]]);
        double distance = sqrt(nearest.cost) / anatomy->size;
        bool is_on_face = fw_has_face(anatomy) && is_facial(anatomy, fw_place_of_anchor(anatomy, &nearest.anchor));
        found.samples++;
        found.touching += distance < TOUCH;
        found.touching_face += distance < TOUCH && is_on_face;
        found.floating += distance < FLOATING;
        found.floating_face += distance < FLOATING && is_on_face;
        found.far += distance > 1;
        if (sqrt(nearest.cost) >= found.farthest)
            found.tip = piece->surface->positions[piece->nodes[i]];
        found.farthest = fw_max(found.farthest, sqrt(nearest.cost));
    }
    return found;
}

/* A tear line lies under the lid, but it is a film on the skin and no body. */
static bool is_film(const piece_view *piece, const contact *lie, double diagonal) {
    for (size_t i = 0; lie->farthest < 0.06 * diagonal && i < piece->size; i++)
        if (fw_surface_is_border(piece->surface, piece->nodes[i]))
            return true;
    return false;
}

/* The normals of a tube or a box cancel out, and those of a card do not. */
static bool is_body(const piece_view *piece) {
    fw_vec3 sum = {0};
    double area = 0;
    for (size_t i = 0; i < piece->size; i++) {
        sum = fw_add_scaled(sum, piece->surface->normals[piece->nodes[i]], piece->surface->areas[piece->nodes[i]]);
        area += piece->surface->areas[piece->nodes[i]];
    }
    return fw_length(sum) < 0.5 * area;
}

/* A beard has more of itself on the other side of the face, and the microphone of a headset has nothing there. */
static bool is_one_sided(const piece_view *piece, const contact *lie) {
    const fw_face_frame *frame = &piece->anatomy->face.frame;
    fw_vec3 place = fw_to_face(frame, lie->tip);
    fw_vec3 image = fw_from_face(frame, fw_vec(-place.x, place.y, place.z));
    double gap = sqrt(fw_bvh_closest(piece->surface->bvh, image).cost);
    return lie->farthest > TOUCH * frame->span &&
           gap > (lie->touching == 0 && is_body(piece) ? 0.05 : 0.8) * lie->farthest;
}

static bool grows_from_face(const piece_view *piece, const contact *lie) {
    double lips = piece->anatomy->mouth_centre.y;
    /* A fringe hangs from the scalp and a collar goes round the neck, wherever they touch. */
    if (piece->box.max.y > 0.7 || piece->box.min.z < -1.25)
        return false;
    bool is_rooted = 10 * lie->touching_face > 6 * lie->touching;
    if (is_rooted && 2 * lie->touching > lie->samples)
        return true;

    /* What stands off the skin is a beard if it begins below the eyes, and lashes if it is small. */
    if (piece->box.max.y < 0.2 * lips)
        return piece->box.max.y > 1.85 * lips && !is_one_sided(piece, lie) &&
               ((is_rooted && 20 * lie->touching > lie->samples) ||
                (10 * lie->floating_face > 6 * lie->floating && 5 * lie->floating > lie->samples));
    return is_rooted && fw_box_diagonal(piece->box) < SMALL_PIECE && 10 * lie->touching > lie->samples;
}

static bool boxes_overlap(fw_box a, fw_box b) {
    for (size_t k = 0; k < 3; k++)
        if (a.min.axis[k] > b.max.axis[k] || b.min.axis[k] > a.max.axis[k])
            return false;
    return true;
}

static fw_piece_kind judge_by_face(piece_view *piece, fw_vec3 centre, bool is_ball, bool has_area) {
    const fw_anatomy *anatomy = piece->anatomy;
    for (size_t i = 0; i < piece->size; i++)
        fw_box_include(&piece->box, fw_to_face(&anatomy->face.frame, piece->surface->positions[piece->nodes[i]]));
    double diagonal = fw_box_diagonal(piece->box);

    /* Only what is at the face costs any rays. */
    if (boxes_overlap(piece->box, (fw_box){fw_vec(-1, -2, -0.9), fw_vec(1, 0.55, 0.8)})) {
        contact lie = measure_contact(piece);
        fw_vec3 at_eye = fw_vec(fabs(centre.x) - FW_EYE_DISTANCE / 2, centre.y, 0.5 * centre.z);
        fw_vec3 at_mouth = fw_sub(centre, anatomy->mouth_centre);
        bool is_in_eye = fw_length(at_eye) < 0.25 && diagonal < 1.2;
        bool is_in_mouth = !fw_is_at_eyes(anatomy, centre) && fabs(at_mouth.x) < 0.5 && fabs(at_mouth.y) < 0.45 &&
                           at_mouth.z < 0.03 && at_mouth.z > -1 && diagonal < 2;
        /* A neck that is stuck into the head lies lower than anything so far back in a mouth. */
        is_in_mouth = is_in_mouth && (at_mouth.y > -0.25 || piece->box.max.z > anatomy->mouth_centre.z - 0.35);
        if (has_area && is_in_eye &&
            (is_ball || (is_inside_head(piece) && !is_film(piece, &lie, diagonal * anatomy->size))))
            return FW_PIECE_SOLID;
        /* Strips of teeth lie close behind the lips, so here a film is a solid too. */
        if (has_area && is_in_mouth && is_inside_head(piece))
            return FW_PIECE_SOLID;
        if (grows_from_face(piece, &lie) || (!has_area && lie.floating > 0))
            return FW_PIECE_COVERING;
    }
    bool is_at_skull = boxes_overlap(piece->box, (fw_box){fw_vec(-1.6, -0.7, -2.8), fw_vec(1.6, 2.6, 1)});
    return is_at_skull && centre.y > -4 && fabs(centre.x) < 2.5 ? FW_PIECE_HEADWEAR : FW_PIECE_APART;
}

fw_piece_kind fw_judge_piece(const fw_anatomy *anatomy, const fw_surface *surface, const fw_pieces *pieces,
                             size_t piece) {
    piece_view view = {anatomy, surface, fw_piece_nodes(pieces, piece), fw_piece_size(pieces, piece), fw_box_empty()};
    bool has_area = pieces->areas[piece] > 0;
    if (fw_has_face(anatomy))
        return judge_by_face(&view, fw_to_face(&anatomy->face.frame, pieces->centres[piece]), pieces->is_ball[piece],
                             has_area);

    /* With no face, hair cannot be told from a beard, so all that is near goes with the skin. */
    contact lie = measure_contact(&view);
    if (has_area && !pieces->is_ball[piece] && is_inside_head(&view) &&
        !is_film(&view, &lie, fw_box_diagonal(pieces->boxes[piece])))
        return FW_PIECE_SOLID;
    if (2 * lie.far > lie.samples)
        return FW_PIECE_APART;
    return pieces->is_ball[piece] ? FW_PIECE_SOLID : FW_PIECE_COVERING;
}

bool fw_covers_face(const fw_anatomy *anatomy, const fw_surface *surface, const fw_pieces *pieces, size_t piece) {
    fw_front_view skin = {.frame = &anatomy->face.frame, .bvh = anatomy->pieces->skin->bvh};
    fw_front_view own = {&anatomy->face.frame, surface->bvh, fw_is_of_piece, &(fw_piece_filter){pieces, piece}};
    double y = 0.7 * anatomy->mouth_centre.y;
    bool covers = pieces->areas[piece] > 0.5 * anatomy->size * anatomy->size;
    for (size_t side = 0; side < 2 && covers; side++)
        covers = fabs(fw_look_at(&own, fw_eye_x(side), y).z - fw_look_at(&skin, fw_eye_x(side), y).z) < TOUCH;
    return covers;
}

static void judge_range(void *argument, size_t begin, size_t end) {
    const fw_anatomy *anatomy = argument;
    fw_pieces *pieces = anatomy->pieces;
    for (size_t p = begin; p < end; p++) {
        if (pieces->kinds[p] != FW_PIECE_SKIN)
            pieces->kinds[p] = fw_judge_piece(anatomy, anatomy->surface, pieces, p);
        pieces->is_ball[p] = pieces->is_ball[p] && pieces->kinds[p] == FW_PIECE_SOLID;
    }
}

bool fw_sort_loose_pieces(fw_context *ctx, fw_anatomy *anatomy) {
    return fw_parallel_for(ctx, anatomy->pieces->count, 8, judge_range, anatomy);
}
