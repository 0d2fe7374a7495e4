/* The connected pieces of a head, and what each of them is. Only geometry decides, never a name. */
#ifndef FW_MESH_PIECES_H
#define FW_MESH_PIECES_H

#include "mesh/surface.h"

typedef enum fw_piece_kind {
    FW_PIECE_SKIN,
    FW_PIECE_COVERING, /* lies on the skin: lashes, brows, hair; also a vertex that no face uses */
    FW_PIECE_SOLID     /* a ball, or inside the head: eyeballs, teeth, gums, the tongue */
} fw_piece_kind;

typedef struct fw_pieces {
    size_t count;
    uint32_t *piece_of_node;
    fw_lists nodes;
    fw_piece_kind *kinds;
    bool *is_ball; /* a solid that is round, as an eyeball is */
    double *areas;
    fw_surface *skin; /* the skin's triangles alone */
    bool is_inverted; /* the skin's normals point into the head */
} fw_pieces;

/* The skin is the largest piece that has any of the landmarks near it, and the others of its kind: those that are a
 * tenth as large, hold a tenth of the landmarks and are no balls. There may be no landmarks. The surface must have a
 * triangle, and is borrowed. */
fw_pieces *fw_find_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                          size_t landmark_count);

static inline fw_piece_kind fw_kind_of_node(const fw_pieces *pieces, size_t node) {
    return pieces->kinds[pieces->piece_of_node[node]];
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
