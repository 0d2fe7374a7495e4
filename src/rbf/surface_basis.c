#include "rbf/surface_basis.h"

#include <gsl/gsl_blas.h>

#include "anatomy/analysis.h"
#include "base/tasks.h"
#include "mesh/coarse.h"
#include "mesh/motion.h"

/* Past this, each sum costs two sparse solves instead of one product. */
#define MAX_KEPT_BYTES (64 * FW_MIB)
/* Motions below this share of the largest are lost in a float. */
#define TAIL_SHARE 1e-7

enum {
    NODES_PER_TASK = 1024
};

/* Corners in rising order, each once; those without weight come last, as copies of the first. */
static fw_anchor canonical_anchor(fw_anchor given) {
    fw_anchor sorted = {0};
    for (size_t k = 0; k < 3; k++) {
        uint32_t least = FW_NONE;
        for (size_t i = 0; i < 3; i++)
            least = given.weights[i] != 0 && given.vertices[i] < least ? given.vertices[i] : least;
        sorted.vertices[k] = least == FW_NONE ? sorted.vertices[0] : least;
        for (size_t i = 0; i < 3; i++) {
            if (given.vertices[i] == least) {
                sorted.weights[k] += given.weights[i];
                given.weights[i] = 0;
            }
        }
    }
    return sorted;
}

bool fw_snap_landmarks(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_location *landmarks,
                       size_t count, fw_snapped_landmarks *snapped) {
    const fw_surface *surface = fw_coarse_surface(ctx, arena, mesh, landmarks, count);
    if (!surface)
        return false;
    if (surface->triangle_count == 0)
        return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                       "the surface kernel needs faces, and the mesh has none with three different corners; use the "
                       "layered kernel for a point cloud");
    const fw_anatomy *anatomy = fw_find_anatomy(ctx, arena, surface, landmarks, count);
    *snapped = (fw_snapped_landmarks){anatomy, anatomy ? FW_NEW(ctx, arena, fw_anchor, count) : NULL, 0};
    if (!anatomy || !snapped->anchors)
        return false;
    for (size_t i = 0; i < count; i++) {
        fw_anchor anchor = canonical_anchor(fw_surface_anchor(anatomy->pieces->skin, &landmarks[i]));
        /* By member, so that the padding stays zero. */
        memcpy(snapped->anchors[i].vertices, anchor.vertices, sizeof anchor.vertices);
        memcpy(snapped->anchors[i].weights, anchor.weights, sizeof anchor.weights);
        snapped->longest_snap = fw_max(
            snapped->longest_snap, fw_distance(landmarks[i].position, fw_anchor_sample(&anchor, surface->positions)));
    }
    return true;
}

static bool lies_within(const fw_anchor *inner, const fw_anchor *outer) {
    for (size_t k = 0; k < 3; k++) {
        uint32_t node = inner->vertices[k];
        if (node != outer->vertices[0] && node != outer->vertices[1] && node != outer->vertices[2])
            return false;
    }
    return true;
}

uint32_t fw_first_crowded_anchor(const fw_anchor *anchors, size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        size_t room = anchors[i].weights[2] != 0 ? 3 : 2;
        size_t held = 0;
        for (size_t j = 0; anchors[i].weights[1] != 0 && j < count; j++)
            held += lies_within(&anchors[j], &anchors[i]);
        if (held > room)
            return i;
    }
    return FW_NONE;
}

/* Attaches the pieces that are neither skin nor under a landmark, and returns the surface of the others. */
static const fw_surface *attach_loose_pieces(fw_context *ctx, fw_arena *arena, fw_arena *scratch,
                                             const fw_anatomy *anatomy, fw_surface_basis *basis) {
    const fw_surface *surface = basis->surface;
    const fw_pieces *pieces = anatomy->pieces;
    bool *is_held = FW_NEW(ctx, scratch, bool, pieces->count);
    bool *is_free = FW_NEW(ctx, scratch, bool, surface->node_count);
    bool *is_attached = FW_NEW(ctx, scratch, bool, surface->node_count);
    basis->nodes = FW_NEW_UNSET(ctx, arena, uint32_t, surface->node_count);
    if (!is_held || !is_free || !is_attached || !basis->nodes)
        return NULL;

    /* A piece of the skin is held only by a landmark in its lining. */
    bool is_all_on_skin = true;
    for (size_t corner = 0; corner < 3 * basis->count; corner++) {
        uint32_t node = basis->anchors[corner / 3].vertices[corner % 3];
        is_held[pieces->piece_of_node[node]] |= fw_is_attachable(anatomy, node);
        is_all_on_skin &= fw_kind_of_node(pieces, node) == FW_PIECE_SKIN;
    }
    for (uint32_t n = 0; n < surface->node_count; n++) {
        is_attached[n] = fw_is_attachable(anatomy, n) && !is_held[pieces->piece_of_node[n]];
        is_free[n] = !is_attached[n] || fw_kind_of_node(pieces, n) == FW_PIECE_SKIN;
        if (is_free[n])
            basis->nodes[basis->node_count++] = n;
    }
    if (memchr(is_attached, true, surface->node_count)) {
        basis->attachments = fw_attach_pieces(ctx, arena, anatomy, is_attached);
        if (!basis->attachments)
            return NULL;
    }
    return is_all_on_skin ? pieces->skin : fw_surface_select(ctx, scratch, surface, is_free, surface->positions);
}

/* The sheet with only its own nodes, so that a head of hair costs the solver nothing. */
static bool compact_sheet(fw_context *ctx, fw_arena *arena, fw_arena *scratch, const fw_surface *sheet,
                          fw_surface_basis *basis, fw_surface *compact) {
    uint32_t *places = basis->place_of_node = fw_arena_unset_indices(ctx, arena, sheet->node_count);
    *compact = (fw_surface){.node_count = basis->node_count,
                            .positions = FW_NEW_UNSET(ctx, scratch, fw_vec3, basis->node_count),
                            .areas = FW_NEW_UNSET(ctx, scratch, double, basis->node_count),
                            .triangle_count = sheet->triangle_count,
                            .triangles = FW_NEW_UNSET(ctx, scratch, uint32_t, 3 * sheet->triangle_count)};
    if (!places || !compact->positions || !compact->areas || !compact->triangles)
        return false;
    for (uint32_t i = 0; i < basis->node_count; i++) {
        places[basis->nodes[i]] = i;
        compact->positions[i] = sheet->positions[basis->nodes[i]];
        compact->areas[i] = sheet->areas[basis->nodes[i]];
    }
    for (size_t corner = 0; corner < 3 * sheet->triangle_count; corner++)
        compact->triangles[corner] = places[sheet->triangles[corner]];
    return true;
}

static uint32_t place_of_corner(const fw_surface_basis *basis, size_t anchor, size_t corner) {
    return basis->place_of_node[basis->anchors[anchor].vertices[corner]];
}

/* On a piece that is smaller than 4πc², a function would rise far above 1 and spoil the condition, so it is scaled. */
static bool weigh_nodes(fw_context *ctx, fw_arena *arena, const fw_pieces *pieces, fw_surface_basis *basis) {
    const double *pulls = basis->laplacian.pulls;
    const uint32_t *places = basis->place_of_node;
    basis->masses = FW_NEW_UNSET(ctx, arena, double, basis->node_count);
    for (size_t p = 0; basis->masses && p < pieces->count; p++) {
        const uint32_t *nodes = fw_piece_nodes(pieces, p);
        size_t size = places[nodes[0]] == FW_NONE ? 0 : fw_piece_size(pieces, p);
        double total = 0;
        for (size_t i = 0; i < size; i++)
            total += pulls[places[nodes[i]]];
        for (size_t i = 0; i < size; i++)
            basis->masses[places[nodes[i]]] = pulls[places[nodes[i]]] * fw_min(total, 4 * M_PI);
    }
    return basis->masses;
}

static bool tabulate_block(fw_context *ctx, void *argument, size_t block) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface_basis *basis = argument;
    size_t first = block * FW_CHOLESKY_BLOCK;
    size_t width = fw_min_size(FW_CHOLESKY_BLOCK, basis->count - first);
    typedef double block_row[FW_CHOLESKY_BLOCK];
    block_row *rows = FW_NEW(ctx, &scratch, block_row, basis->node_count);
    if (!rows)
        return false;
    for (size_t j = 0; j < width; j++)
        for (size_t k = 0; k < 3; k++)
            rows[place_of_corner(basis, first + j, k)][j] += basis->anchors[first + j].weights[k];
    fw_cholesky_solve_block(basis->laplacian.factor, (double *)rows);
    for (size_t n = 0; n < basis->node_count; n++)
        for (size_t j = 0; j < FW_CHOLESKY_BLOCK; j++)
            rows[n][j] *= basis->masses[n];
    fw_cholesky_solve_block(basis->laplacian.factor, (double *)rows);
    for (size_t i = 0; i < basis->count; i++)
        for (size_t j = 0; j < width; j++)
            for (size_t k = 0; k < 3; k++)
                basis->at_anchors[i * basis->count + first + j] +=
                    basis->anchors[i].weights[k] * rows[place_of_corner(basis, i, k)][j];
    for (size_t i = 0; basis->at_nodes && i < basis->node_count; i++)
        memcpy(basis->at_nodes + i * basis->count + first, rows[i], width * sizeof(double));
    return true;
}

/* Landmarks are met even where that puts them inside an eyeball. */
static bool find_free_lids(fw_context *ctx, fw_arena *arena, const fw_pieces *pieces, fw_surface_basis *basis) {
    FW_SCOPED_ARENA(scratch);
    bool *is_held = FW_NEW(ctx, &scratch, bool, basis->surface->node_count);
    for (size_t i = 0; is_held && i < 3 * basis->count; i++)
        is_held[basis->anchors[i / 3].vertices[i % 3]] = true;
    basis->lids = is_held ? fw_find_lids(ctx, arena, basis->surface, pieces, is_held) : NULL;
    return basis->lids;
}

fw_surface_basis *fw_surface_basis_create(fw_context *ctx, fw_arena *arena, const fw_snapped_landmarks *snapped,
                                          const fw_anchor *anchors, size_t count, double c) {
    FW_SCOPED_ARENA(scratch);
    fw_surface_basis *basis = FW_NEW(ctx, arena, fw_surface_basis, 1);
    if (!basis)
        return NULL;
    *basis = (fw_surface_basis){.surface = snapped->anatomy->surface, .anchors = anchors, .count = count};
    const fw_surface *sheet = attach_loose_pieces(ctx, arena, &scratch, snapped->anatomy, basis);
    fw_surface compact;
    if (!sheet || !compact_sheet(ctx, arena, &scratch, sheet, basis, &compact) ||
        !fw_laplacian_create_even(ctx, arena, &compact, c, &basis->laplacian) ||
        !weigh_nodes(ctx, arena, snapped->anatomy->pieces, basis) ||
        !find_free_lids(ctx, arena, snapped->anatomy->pieces, basis))
        return NULL;
    if (basis->node_count * count * sizeof(double) <= MAX_KEPT_BYTES) {
        basis->at_nodes = FW_NEW_UNSET(ctx, arena, double, (basis->node_count * count));
        if (!basis->at_nodes)
            return NULL;
    }
    basis->at_anchors = FW_NEW(ctx, arena, double, (count * count));
    return basis->at_anchors && fw_run_tasks(ctx, fw_divide_up(count, FW_CHOLESKY_BLOCK), tabulate_block, basis) ? basis
                                                                                                                 : NULL;
}

typedef struct product {
    const fw_surface_basis *basis;
    const fw_vec3 *weights;
    fw_vec3 *motions;
} product;

static void multiply_rows(void *argument, size_t begin, size_t end) {
    const product *self = argument;
    const fw_surface_basis *basis = self->basis;
    fw_vec3 sums[NODES_PER_TASK];
    gsl_matrix_const_view rows =
        gsl_matrix_const_view_array(basis->at_nodes + begin * basis->count, end - begin, basis->count);
    gsl_matrix_const_view weights = gsl_matrix_const_view_array((const double *)self->weights, basis->count, 3);
    gsl_matrix_view result = gsl_matrix_view_array((double *)sums, end - begin, 3);
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, &rows.matrix, &weights.matrix, 0, &result.matrix);
    for (size_t i = begin; i < end; i++)
        self->motions[basis->nodes[i]] = sums[i - begin];
}

static bool spread_weights(fw_context *ctx, const fw_surface_basis *basis, const fw_vec3 *weights, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *rows = FW_NEW(ctx, &scratch, fw_vec3, basis->node_count);
    if (!rows)
        return false;
    for (size_t j = 0; j < basis->count; j++) {
        for (size_t k = 0; k < 3; k++) {
            fw_vec3 *row = &rows[place_of_corner(basis, j, k)];
            *row = fw_add_scaled(*row, weights[j], basis->anchors[j].weights[k]);
        }
    }
    fw_cholesky_solve(basis->laplacian.factor, rows);
    for (size_t n = 0; n < basis->node_count; n++)
        rows[n] = fw_scale(rows[n], basis->masses[n]);
    fw_cholesky_solve(basis->laplacian.factor, rows);
    for (size_t n = 0; n < basis->node_count; n++)
        motions[basis->nodes[n]] = rows[n];
    return true;
}

/* The functions never quite reach zero, and would give the feet a morph target for each smile. */
static void drop_tails(const fw_surface *surface, fw_vec3 *motions) {
    double least = TAIL_SHARE * fw_longest_motion(motions, NULL, surface->node_count);
    for (size_t n = 0; n < surface->node_count; n++)
        if (fw_length2(motions[n]) < least * least)
            motions[n] = fw_vec(0, 0, 0);
}

bool fw_surface_basis_sum(fw_context *ctx, const fw_surface_basis *basis, const fw_vec3 *weights, fw_vec3 *sums) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = basis->surface;
    fw_vec3 *motions = FW_NEW(ctx, &scratch, fw_vec3, surface->node_count);
    if (!motions)
        return false;
    if (basis->at_nodes ? !fw_parallel_for(ctx, basis->node_count, NODES_PER_TASK, multiply_rows,
                                           &(product){basis, weights, motions})
                        : !spread_weights(ctx, basis, weights, motions))
        return false;
    drop_tails(surface, motions);
    if (basis->attachments && !fw_move_attachments(ctx, basis->attachments, motions))
        return false;
    fw_clear_eyeballs(basis->lids, 1, motions);
    return fw_surface_to_vertices(ctx, surface, motions, sums);
}
