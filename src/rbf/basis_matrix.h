/* How much each weight moves each point: a matrix that is made a tile at a time, and its product with many sets of
 * weights. A kernel takes part in animation by supplying one. */
#ifndef FW_RBF_BASIS_MATRIX_H
#define FW_RBF_BASIS_MATRIX_H

#include "base/arena.h"
#include "base/vec3.h"

enum {
    FW_TILE_POINTS = 192,
    FW_BLOCK_FRAMES = 16,
    FW_BLOCK_WIDTH = 3 * FW_BLOCK_FRAMES
};

/* One weight in each frame of a block. BLAS may round a column by its place in the matrix, so frames always go
 * through it in whole blocks, counted from the start of the take. */
typedef struct fw_weight_row {
    fw_vec3 frames[FW_BLOCK_FRAMES];
} fw_weight_row;

/* A number for each point of a tile. */
typedef double fw_tile_row[FW_TILE_POINTS];

typedef struct fw_span {
    size_t first, count;
} fw_span;

typedef struct fw_basis_matrix {
    size_t point_count, weight_count;
    const fw_vec3 *points;
    /* Sets rows[j][i] for weight weights.first + j and point points.first + i. Called from any thread. */
    void (*fill)(const struct fw_basis_matrix *table, fw_span points, fw_span weights, fw_tile_row *rows);
    const void *source;
    fw_tile_row *kept; /* by tile, then weight; NULL while tiles are made anew for each product */
} fw_basis_matrix;

static inline size_t fw_basis_matrix_tile_count(const fw_basis_matrix *table) {
    return fw_divide_up(table->point_count, FW_TILE_POINTS);
}

static inline fw_span fw_basis_matrix_tile(const fw_basis_matrix *table, size_t tile) {
    return (fw_span){tile * FW_TILE_POINTS, fw_min_size(FW_TILE_POINTS, table->point_count - tile * FW_TILE_POINTS)};
}

/* Keeps the tiles if they fit in `memory` bytes, which changes no result, and finds the largest entry's size. */
bool fw_basis_matrix_prepare(fw_context *ctx, fw_arena *arena, fw_basis_matrix *table, size_t memory, double *largest);

/* motion[3 f + axis][i] is the motion of the tile's point i in frame frames.first + f of the block. */
void fw_basis_matrix_multiply(const fw_basis_matrix *table, size_t tile, const fw_weight_row *block, fw_span frames,
                              fw_tile_row *motion);

#endif
