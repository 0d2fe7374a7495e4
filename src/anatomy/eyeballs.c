#include "anatomy/eyeballs.h"

#include "anatomy/loose_pieces.h"

/* The middle of a cap of 65 degrees lies this share of its width from its ball's; that of a hemisphere, a quarter. */
#define SHALLOW_CAP 0.4

uint32_t fw_eye_of_piece(const fw_anatomy *anatomy, size_t piece) {
    if (!fw_has_face(anatomy) || anatomy->pieces->kinds[piece] != FW_PIECE_SOLID)
        return FW_NONE;
    fw_vec3 centre = fw_to_face(&anatomy->face.frame, anatomy->pieces->centres[piece]);
    return !fw_is_at_eyes(anatomy, centre) ? FW_NONE : centre.x > 0 ? FW_LEFT : FW_RIGHT;
}

static bool has_loose_iris(const fw_anatomy *anatomy, size_t side) {
    for (size_t p = 0; p < anatomy->pieces->count; p++) {
        if (fw_eye_of_piece(anatomy, p) != side)
            continue;
        fw_box box = fw_box_in_face(anatomy, p);
        double share = (box.max.x - box.min.x) / fw_opening_width(anatomy, &anatomy->eyes[side]);
        if (share > 0.35 && share < 0.9)
            return true;
    }
    return false;
}

bool fw_is_white_of_eye(const fw_anatomy *anatomy, size_t piece) {
    const fw_pieces *pieces = anatomy->pieces;
    uint32_t side = fw_eye_of_piece(anatomy, piece);
    if (side == FW_NONE || !anatomy->eyes[side].is_found)
        return false;

    /* It spans the opening, with no hole for the iris. */
    fw_box box = fw_box_in_face(anatomy, piece);
    fw_front_view view = {&anatomy->face.frame, anatomy->surface->bvh, fw_is_of_piece,
                          &(fw_piece_filter){pieces, piece}};
    fw_sight middle = fw_look_at(&view, (box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2);
    if (box.max.x - box.min.x < 0.9 * fw_opening_width(anatomy, &anatomy->eyes[side]) || middle.side == FW_HIT_NOTHING)
        return false;

    /* It is hollow toward the viewer, or so shallow a cap that a turn would uncover the socket. */
    double depth_of_pivot = fw_distance(pieces->centres[piece], pieces->pivots[piece]) / anatomy->size;
    return middle.z < fw_to_face(&anatomy->face.frame, pieces->centres[piece]).z ||
           (depth_of_pivot > SHALLOW_CAP * (box.max.x - box.min.x) && has_loose_iris(anatomy, side));
}

/* The largest ball, or else the largest card, stands for the whole eye. */
fw_eyeball fw_find_eyeball(const fw_anatomy *self, size_t side, double *weights) {
    const fw_pieces *pieces = self->pieces;
    size_t best = FW_NONE;
    for (size_t p = 0; p < pieces->count; p++)
        if (fw_eye_of_piece(self, p) == side && !fw_is_white_of_eye(self, p) &&
            (best == FW_NONE || pieces->is_ball[p] > pieces->is_ball[best] ||
             (pieces->is_ball[p] == pieces->is_ball[best] && pieces->areas[p] > pieces->areas[best])))
            best = p;
    if (best == FW_NONE)
        return (fw_eyeball){0};
    for (size_t n = 0; n < self->surface->node_count; n++)
        weights[n] = pieces->piece_of_node[n] == best ? self->surface->areas[n] : 0;

    /* A cap turns as a ball does, if it bulges forward and fills the opening. A cartoon's may be far flatter. */
    fw_vec3 bulge = fw_sub(fw_to_face(&self->face.frame, pieces->centres[best]),
                           fw_to_face(&self->face.frame, pieces->pivots[best]));
    bool is_round =
        pieces->is_ball[best]
            ? bulge.z > -0.02
            : bulge.z > 0 && bulge.z < (self->mouth_scale < FW_SMALL_MOUTH ? 0.7 : 0.2) && self->eyes[side].is_found &&
                  fw_box_diagonal(pieces->boxes[best]) > 1.2 * fw_opening_width(self, &self->eyes[side]) * self->size;
    return (fw_eyeball){fw_bone_sample(weights, self->surface->node_count), is_round,
                        is_round ? pieces->pivots[best] : pieces->centres[best]};
}
