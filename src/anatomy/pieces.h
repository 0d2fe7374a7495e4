/* The connected pieces of a character, and which of them is the skin. Only geometry decides, never a name. */
#ifndef FW_ANATOMY_PIECES_H
#define FW_ANATOMY_PIECES_H

#include "mesh/surface.h"

typedef enum fw_piece_kind {
    FW_PIECE_SKIN,
    FW_PIECE_COVERING, /* grows from the face: lashes, brows, a beard; also a vertex that no face uses */
    FW_PIECE_SOLID,    /* eyeballs, teeth, gums, the tongue */
    FW_PIECE_HEADWEAR, /* rests on the skull: hair, glasses, a hat */
    FW_PIECE_APART     /* clothes, the rest of the body, props */
} fw_piece_kind;

typedef struct fw_pieces {
    size_t count;
    uint32_t *piece_of_node;
    fw_lists nodes;
    double *areas;
    fw_vec3 *centres; /* of area */
    fw_box *boxes;
    bool *is_ball;   /* round, as an eyeball is */
    fw_vec3 *pivots; /* the centre of the sphere that fits it best */

    fw_piece_kind *kinds;
    fw_surface *skin; /* the skin's triangles alone */
    bool is_inverted; /* the skin's normals point into the head */
} fw_pieces;

/* Numbers and measures the pieces. */
fw_pieces *fw_split_into_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface);

/* The skin is the largest piece that has any of the landmarks near it, and the others of its kind: those that are a
 * tenth as large, hold a tenth of the landmarks and are no balls. `face`, if not FW_NONE, is the piece around the eyes,
 * and is the skin unless the landmarks are elsewhere. All other pieces become coverings. The surface must have a
 * triangle, and is borrowed. */
bool fw_choose_skin(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                    size_t landmark_count, uint32_t face, fw_pieces *pieces);

/* The unit normal of a node of the skin that points out of the head. */
static inline fw_vec3 fw_outward_normal(const fw_pieces *pieces, size_t node) {
    return fw_scale(pieces->skin->normals[node], pieces->is_inverted ? -1 : 1);
}

static inline fw_piece_kind fw_kind_of_node(const fw_pieces *pieces, size_t node) {
    return pieces->kinds[pieces->piece_of_node[node]];
}

/* For a ray that is to meet one piece only. */
typedef struct fw_piece_filter {
    const fw_pieces *pieces;
    size_t piece;
} fw_piece_filter;

static inline bool fw_is_of_piece(const void *argument, uint32_t node) {
    const fw_piece_filter *filter = argument;
    return filter->pieces->piece_of_node[node] == filter->piece;
}

/* One flag a node. */
bool *fw_nodes_of_kind(fw_context *ctx, fw_arena *arena, const fw_pieces *pieces, fw_piece_kind kind);

static inline size_t fw_piece_size(const fw_pieces *pieces, size_t piece) {
    return pieces->nodes.starts[piece + 1] - pieces->nodes.starts[piece];
}

static inline const uint32_t *fw_piece_nodes(const fw_pieces *pieces, size_t piece) {
    return pieces->nodes.items + pieces->nodes.starts[piece];
}

#endif
