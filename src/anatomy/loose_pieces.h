/* Telling what each piece beside the skin is: an eyeball or teeth, something that grows from the face, or worn. */
#ifndef FW_ANATOMY_LOOSE_PIECES_H
#define FW_ANATOMY_LOOSE_PIECES_H

#include "anatomy/anatomy.h"

/* Sets the kinds of all pieces but the skin. With a face, it needs `mouth_centre`. */
bool fw_sort_loose_pieces(fw_context *ctx, fw_anatomy *anatomy);

/* The kind that a piece of another mesh would have on this character. It is never the skin. */
fw_piece_kind fw_judge_piece(const fw_anatomy *anatomy, const fw_surface *surface, const fw_pieces *pieces,
                             size_t piece);

/* True for a piece of another mesh that lies on both cheeks, as a mask or a second skin does. */
bool fw_covers_face(const fw_anatomy *anatomy, const fw_surface *surface, const fw_pieces *pieces, size_t piece);

/* True for a place that is nearer to an eye than to the mouth. */
static inline bool fw_is_at_eyes(const fw_anatomy *anatomy, fw_vec3 place) {
    return place.y > 0.4 * anatomy->mouth_centre.y && fabs(place.x) > 0.12;
}

#endif
