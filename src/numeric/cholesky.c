#include "numeric/cholesky.h"

#include <suitesparse/cholmod.h>

/* OpenMP's own. Only GCC has the header. */
int omp_get_max_active_levels(void);
void omp_set_max_active_levels(int levels);

/* L of L Lᵀ, by columns in the order of elimination. Each begins with its diagonal. Rows keep the matrix's own
 * numbers, so a solve needs no permuted copy. */
struct fw_cholesky {
    size_t order;
    size_t *starts;
    uint32_t *rows;
    double *values;
};

typedef struct workspace {
    cholmod_common common;
    cholmod_triplet *triplets;
    cholmod_sparse *matrix;
    cholmod_factor *factor;
} workspace;

static void release_workspace(workspace *self) {
    cholmod_l_free_factor(&self->factor, &self->common);
    cholmod_l_free_sparse(&self->matrix, &self->common);
    cholmod_l_free_triplet(&self->triplets, &self->common);
    cholmod_l_finish(&self->common);
}

static bool check_status(fw_context *ctx, const workspace *self) {
    if (self->common.status == CHOLMOD_OK)
        return true;
    if (self->common.status == CHOLMOD_OUT_OF_MEMORY)
        return fw_fail(ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory to factorize the surface");
    return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                   "the surface cannot be factorized: its triangles are too small beside the width c");
}

static bool analyse(fw_context *ctx, workspace *self, const fw_entry *entries, size_t count, size_t order) {
    self->triplets = cholmod_l_allocate_triplet(order, order, count, 1, CHOLMOD_REAL, &self->common);
    if (!self->triplets)
        return check_status(ctx, self);
    for (size_t k = 0; k < count; k++) {
        ((SuiteSparse_long *)self->triplets->i)[k] = entries[k].row;
        ((SuiteSparse_long *)self->triplets->j)[k] = entries[k].column;
        ((double *)self->triplets->x)[k] = entries[k].value;
    }
    self->triplets->nnz = count;
    self->matrix = cholmod_l_triplet_to_sparse(self->triplets, 0, &self->common);
    if (self->matrix)
        self->factor = cholmod_l_analyze(self->matrix, &self->common);
    return check_status(ctx, self);
}

/* CHOLMOD would start four threads for each of ours, and they would spin on the workers' cores. */
static void factorize_on_this_thread(workspace *self) {
    int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    cholmod_l_factorize(self->matrix, self->factor, &self->common);
    omp_set_max_active_levels(levels);
}

static fw_cholesky *copy_factor(fw_context *ctx, fw_arena *arena, const cholmod_factor *factor) {
    const SuiteSparse_long *starts = factor->p;
    const SuiteSparse_long *rows = factor->i;
    const SuiteSparse_long *permutation = factor->Perm;
    size_t count = (size_t)starts[factor->n];
    fw_cholesky *copy = FW_NEW(ctx, arena, fw_cholesky, 1);
    if (!copy)
        return NULL;
    *copy = (fw_cholesky){factor->n, FW_NEW_UNSET(ctx, arena, size_t, factor->n + 1),
                          FW_NEW_UNSET(ctx, arena, uint32_t, count), FW_NEW_UNSET(ctx, arena, double, count)};
    if (!copy->starts || !copy->rows || !copy->values)
        return NULL;
    for (size_t j = 0; j <= factor->n; j++)
        copy->starts[j] = (size_t)starts[j];
    for (size_t k = 0; k < count; k++)
        copy->rows[k] = (uint32_t)permutation[rows[k]];
    memcpy(copy->values, factor->x, count * sizeof *copy->values);
    return copy;
}

fw_cholesky *fw_cholesky_factorize(fw_context *ctx, fw_arena *arena, const fw_entry *entries, size_t entry_count,
                                   size_t order) {
    FW_SCOPED_ARENA(scratch);
    __attribute__((cleanup(release_workspace))) workspace self = {0};
    cholmod_common *common = &self.common;
    cholmod_l_start(common);
    common->print = 0;
    /* METIS, the default's second try, is not safe between threads. */
    common->nmethods = 1;
    common->method[0].ordering = CHOLMOD_AMD;
    /* Plain columns of L Lᵀ, without the zeros that pad supernodes. */
    common->final_asis = false;
    common->final_super = false;
    common->final_ll = common->final_pack = common->final_monotonic = common->final_resymbol = true;
    if (!fw_arena_account(ctx, &scratch, 4 * entry_count * sizeof *entries) ||
        !analyse(ctx, &self, entries, entry_count, order))
        return NULL;
    /* A sheet needs about n^1.5 operations. A tangle of triangles can need n³, and CHOLMOD cannot be interrupted. */
    if (common->fl > 1e10 + 1000 * pow((double)order, 1.5)) {
        fw_set_error(ctx, FW_ERROR_UNSOLVABLE, "the triangles are too tangled to be treated as a surface");
        return NULL;
    }
    if (!fw_arena_account(ctx, &scratch, (size_t)common->lnz * 3 * sizeof(double)))
        return NULL;
    factorize_on_this_thread(&self);
    return check_status(ctx, &self) && fw_check_running(ctx) ? copy_factor(ctx, arena, self.factor) : NULL;
}

/* Inlined with a constant width, the loops over a row become vector instructions. */
FW_INLINE void substitute(const fw_cholesky *factor, double *rows, size_t width) {
    double pivot[FW_CHOLESKY_BLOCK];
    for (size_t j = 0; j < factor->order; j++) {
        size_t first = factor->starts[j];
        double *own = rows + width * factor->rows[first];
        bool is_zero = true;
        for (size_t c = 0; c < width; c++) {
            pivot[c] = own[c] /= factor->values[first];
            is_zero &= pivot[c] == 0;
        }
        for (size_t k = first + 1; !is_zero && k < factor->starts[j + 1]; k++) {
            double *row = rows + width * factor->rows[k];
            double value = factor->values[k];
#pragma GCC unroll 8
            for (size_t c = 0; c < width; c++)
                row[c] -= value * pivot[c];
        }
    }
    for (size_t j = factor->order; j-- > 0;) {
        size_t first = factor->starts[j];
        double *own = rows + width * factor->rows[first];
        memcpy(pivot, own, width * sizeof *own);
        for (size_t k = first + 1; k < factor->starts[j + 1]; k++) {
            const double *row = rows + width * factor->rows[k];
#pragma GCC unroll 8
            for (size_t c = 0; c < width; c++)
                pivot[c] -= factor->values[k] * row[c];
        }
        for (size_t c = 0; c < width; c++)
            own[c] = pivot[c] / factor->values[first];
    }
}

void fw_cholesky_solve(const fw_cholesky *factor, fw_vec3 *rows) {
    substitute(factor, (double *)rows, 3);
}

void fw_cholesky_solve_block(const fw_cholesky *factor, double *rows) {
    substitute(factor, rows, FW_CHOLESKY_BLOCK);
}
