#include "numeric/lu.h"

#include <math.h>

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_permute_vector.h>

#include "numeric/linear_algebra.h"

enum {
    /* Up to this order GSL takes the matrix whole. */
    MAX_WHOLE_ORDER = 256,
    /* GSL's unblocked steps are quick on a panel that is narrow, and packed so that it stays in the cache. */
    PANEL_WIDTH = 8,
    /* The side of the part of a product that one task computes. */
    TILE = 640,
    /* dtrsm first copies the factors, which takes longer than so many passes over them. */
    MAX_SINGLE_SOLVES = 3
};

/* Toledo, "Locality of reference in LU decomposition with partial pivoting" (1997). GSL recurses in the same way, but
 * on one thread and with no way to stop. Here it gets the panels, and the products between them are tasks. */
typedef struct elimination {
    fw_lu *lu;
    double *panel;
    size_t *panel_rows;
    size_t first, middle, end; /* the columns up to `middle` are factorized, and those up to `end` come next */
} elimination;

static gsl_matrix block_of(const fw_lu *lu, size_t row, size_t row_end, size_t column, size_t column_end) {
    return (gsl_matrix){row_end - row, column_end - column, lu->order, lu->factors + row * lu->order + column, NULL, 0};
}

static void swap_rows(fw_lu *lu, size_t a, size_t b) {
    gsl_vector_view first = gsl_vector_view_array(lu->factors + a * lu->order, lu->order);
    gsl_vector_view second = gsl_vector_view_array(lu->factors + b * lu->order, lu->order);
    gsl_blas_dswap(&first.vector, &second.vector);
    gsl_permutation_swap(&(gsl_permutation){lu->order, lu->permutation}, a, b);
}

static void factorize_panel(const elimination *self, size_t first, size_t end) {
    gsl_matrix place = block_of(self->lu, first, self->lu->order, first, end);
    gsl_matrix_view panel = gsl_matrix_view_array(self->panel, place.size1, place.size2);
    size_t *source = self->panel_rows;
    int sign = 0;
    gsl_matrix_memcpy(&panel.matrix, &place);
    gsl_linalg_LU_decomp(&panel.matrix, &(gsl_permutation){place.size1, source}, &sign);
    /* Each cycle of the panel's permutation is a chain of swaps. */
    for (size_t start = 0; start < place.size1; start++) {
        size_t row = start;
        for (size_t next = source[row]; next != start && next != row; row = next, next = source[row]) {
            swap_rows(self->lu, first + row, first + next);
            source[row] = row;
        }
        source[row] = row;
    }
    gsl_matrix_memcpy(&place, &panel.matrix);
}

static void solve_upper_tile(void *argument, size_t begin, size_t end) {
    const elimination *self = argument;
    gsl_matrix lower = block_of(self->lu, self->first, self->middle, self->first, self->middle);
    gsl_matrix upper = block_of(self->lu, self->first, self->middle, self->middle + begin, self->middle + end);
    gsl_blas_dtrsm(CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 1, &lower, &upper);
}

static void update_tile(void *argument, size_t index, size_t after) {
    (void)after;
    const elimination *self = argument;
    size_t across = fw_divide_up(self->end - self->middle, TILE);
    size_t row = self->middle + index / across * TILE;
    size_t column = self->middle + index % across * TILE;
    size_t row_end = fw_min_size(row + TILE, self->lu->order);
    size_t column_end = fw_min_size(column + TILE, self->end);
    gsl_matrix lower = block_of(self->lu, row, row_end, self->first, self->middle);
    gsl_matrix upper = block_of(self->lu, self->first, self->middle, column, column_end);
    gsl_matrix rest = block_of(self->lu, row, row_end, column, column_end);
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, -1, &lower, &upper, 1, &rest);
}

/* The recursion, unrolled: each panel completes a run of columns, which updates as many to its right. */
static bool eliminate(fw_context *ctx, fw_lu *lu) {
    FW_SCOPED_ARENA(scratch);
    size_t order = lu->order;
    size_t width = order <= MAX_WHOLE_ORDER ? order : PANEL_WIDTH;
    elimination self = {.lu = lu,
                        .panel = FW_NEW_UNSET(ctx, &scratch, double, (order * width)),
                        .panel_rows = FW_NEW_UNSET(ctx, &scratch, size_t, order)};
    if (!self.panel || !self.panel_rows)
        return false;
    gsl_permutation_init(&(gsl_permutation){order, lu->permutation});
    for (size_t panels = 1; self.middle < order; panels++) {
        size_t run = width * (panels & -panels);
        self.middle = fw_min_size(panels * width, order);
        self.first = panels * width - run;
        self.end = fw_min_size(self.middle + run, order);
        factorize_panel(&self, (panels - 1) * width, self.middle);
        size_t tiles = fw_divide_up(self.end - self.middle, TILE) * fw_divide_up(order - self.middle, TILE);
        if (!fw_parallel_for(ctx, self.end - self.middle, TILE, solve_upper_tile, &self) ||
            !fw_parallel_for(ctx, tiles, 1, update_tile, &self))
            return false;
    }
    return true;
}

static double largest_row_sum(const double *matrix, size_t order) {
    double norm = 0;
    for (size_t row = 0; row < order; row++) {
        gsl_vector_const_view entries = gsl_vector_const_view_array(matrix + row * order, order);
        double sum = gsl_blas_dasum(&entries.vector);
        norm = isfinite(sum) ? fw_max(norm, sum) : INFINITY;
    }
    return norm;
}

/* Of the transpose, whose 1-norm is the largest row sum. */
static int apply_inverse(CBLAS_TRANSPOSE_t transpose, gsl_vector *x, void *argument) {
    const fw_lu *lu = argument;
    gsl_matrix_const_view factors = gsl_matrix_const_view_array(lu->factors, lu->order, lu->order);
    gsl_permutation permutation = {lu->order, lu->permutation};
    if (transpose == CblasTrans)
        return gsl_linalg_LU_svx(&factors.matrix, &permutation, x);
    gsl_blas_dtrsv(CblasUpper, CblasTrans, CblasNonUnit, &factors.matrix, x);
    gsl_blas_dtrsv(CblasLower, CblasTrans, CblasUnit, &factors.matrix, x);
    return gsl_permute_vector_inverse(&permutation, x);
}

/* GSL reports success on singular and NaN matrices. */
static bool has_usable_pivots(const fw_lu *lu) {
    for (size_t i = 0; i < lu->order; i++)
        if (!isnormal(lu->factors[i * lu->order + i]))
            return false;
    return true;
}

bool fw_lu_factorize(fw_context *ctx, fw_arena *arena, double *matrix, size_t order, fw_lu *lu) {
    FW_SCOPED_ARENA(scratch);
    *lu = (fw_lu){order, matrix, FW_NEW(ctx, arena, size_t, order), INFINITY};
    double *work = FW_NEW(ctx, &scratch, double, 3 * order);
    if (!lu->permutation || !work)
        return false;
    double norm = largest_row_sum(matrix, order);
    if (!isfinite(norm))
        return true;

    gsl_vector_view work_vector = gsl_vector_view_array(work, 3 * order);
    double inverse_norm = 0;
    fw_prepare_gsl();
    if (!eliminate(ctx, lu))
        return false;
    if (!has_usable_pivots(lu))
        return true;
    if (order == 1) /* GSL's estimate divides by order − 1 */
        lu->condition = 1;
    else if (gsl_linalg_invnorm1(order, apply_inverse, lu, &inverse_norm, &work_vector.vector) == GSL_SUCCESS &&
             isfinite(inverse_norm))
        lu->condition = norm * inverse_norm;
    return fw_check_running(ctx);
}

void fw_lu_solve(const fw_lu *lu, const double *right, size_t columns, double *solution) {
    for (size_t row = 0; row < lu->order; row++)
        memcpy(solution + row * columns, right + lu->permutation[row] * columns, columns * sizeof *right);
    gsl_matrix_const_view factors = gsl_matrix_const_view_array(lu->factors, lu->order, lu->order);
    gsl_matrix_view x = gsl_matrix_view_array(solution, lu->order, columns);
    if (columns > MAX_SINGLE_SOLVES) {
        gsl_blas_dtrsm(CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 1, &factors.matrix, &x.matrix);
        gsl_blas_dtrsm(CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 1, &factors.matrix, &x.matrix);
        return;
    }
    for (size_t k = 0; k < columns; k++) {
        gsl_vector_view column = gsl_matrix_column(&x.matrix, k);
        gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasUnit, &factors.matrix, &column.vector);
        gsl_blas_dtrsv(CblasUpper, CblasNoTrans, CblasNonUnit, &factors.matrix, &column.vector);
    }
}
