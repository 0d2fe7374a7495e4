#include "rbf/basis_matrix.h"

#include <gsl/gsl_blas.h>

enum {
    WEIGHTS_AT_ONCE = 128 /* with a tile's points, they stay in the second-level cache */
};

static fw_span weights_from(const fw_basis_matrix *table, size_t first) {
    return (fw_span){first, fw_min_size(WEIGHTS_AT_ONCE, table->weight_count - first)};
}

typedef struct survey {
    const fw_basis_matrix *table;
    double *largest; /* one a tile */
} survey;

static void survey_tile(void *argument, size_t tile, size_t end) {
    (void)end;
    const survey *self = argument;
    const fw_basis_matrix *table = self->table;
    fw_span points = fw_basis_matrix_tile(table, tile);
    fw_tile_row fresh[WEIGHTS_AT_ONCE];
    fw_tile_row largest = {0};
    for (size_t first = 0; first < table->weight_count; first += WEIGHTS_AT_ONCE) {
        fw_span weights = weights_from(table, first);
        fw_tile_row *rows = table->kept ? table->kept + tile * table->weight_count + first : fresh;
        table->fill(table, points, weights, rows);
        for (size_t j = 0; j < weights.count; j++)
            for (size_t i = 0; i < points.count; i++)
                largest[i] = fw_max(fw_min(fabs(rows[j][i]), INFINITY), largest[i]); /* NaN counts as infinite */
    }
    for (size_t i = 0; i < points.count; i++)
        self->largest[tile] = fw_max(self->largest[tile], largest[i]);
}

bool fw_basis_matrix_prepare(fw_context *ctx, fw_arena *arena, fw_basis_matrix *table, size_t memory, double *largest) {
    FW_SCOPED_ARENA(scratch);
    size_t tile_count = fw_basis_matrix_tile_count(table);
    size_t row_count = tile_count * table->weight_count;
    if (row_count * sizeof(fw_tile_row) <= memory) {
        table->kept = FW_NEW_UNSET(ctx, arena, fw_tile_row, row_count);
        if (!table->kept)
            return false;
    }
    survey self = {table, FW_NEW(ctx, &scratch, double, tile_count)};
    if (!self.largest || !fw_parallel_for(ctx, tile_count, 1, survey_tile, &self))
        return false;
    *largest = 0;
    for (size_t tile = 0; tile < tile_count; tile++)
        *largest = fw_max(*largest, self.largest[tile]);
    return true;
}

void fw_basis_matrix_multiply(const fw_basis_matrix *table, size_t tile, const fw_weight_row *block, fw_span frames,
                              fw_tile_row *motion) {
    fw_span points = fw_basis_matrix_tile(table, tile);
    size_t width = 3 * frames.count;
    fw_tile_row fresh[WEIGHTS_AT_ONCE];
    gsl_matrix_view product = gsl_matrix_view_array_with_tda((double *)motion, width, points.count, FW_TILE_POINTS);
    for (size_t first = 0; first < table->weight_count; first += WEIGHTS_AT_ONCE) {
        fw_span weights = weights_from(table, first);
        fw_tile_row *rows = table->kept ? table->kept + tile * table->weight_count + first : fresh;
        if (!table->kept)
            table->fill(table, points, weights, rows);
        gsl_matrix_const_view left = gsl_matrix_const_view_array_with_tda(
            (const double *)&block[first].frames[frames.first], weights.count, width, FW_BLOCK_WIDTH);
        gsl_matrix_const_view right =
            gsl_matrix_const_view_array_with_tda((const double *)rows, weights.count, points.count, FW_TILE_POINTS);
        gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, &left.matrix, &right.matrix, first > 0, &product.matrix);
    }
}
