#include "numeric/cholesky.h"

#include <gsl/gsl_cblas.h>
#include <suitesparse/cholmod.h>

/* CHOLMOD orders the unknowns and finds the factor's pattern. Its own factorization could not be stopped, and would
 * hold the factor twice, so the numbers are worked out here: by the right-looking supernodal method (Davis,
 * Rajamanickam and Sid-Lakhdar 2016, A survey of direct methods for sparse linear systems). */

enum {
    MAX_WIDTH = 96,        /* of a panel: enough for BLAS to run at full speed, and a step of milliseconds */
    MIN_BLAS_WIDTH = 3,    /* below it, the call costs more than it saves */
    CHECK_INTERVAL = 1024, /* narrow panels between looks at the clock */
    ENTRIES_PER_CHECK = 1 << 18
};

/* What CHOLMOD allocates for itself. */
#define ANALYSIS_BYTES_PER_ENTRY 32
#define ANALYSIS_BYTES_PER_UNKNOWN 200

/* Neighbouring columns of L that have the same rows: a supernode, or a slice of a wide one. */
typedef struct panel {
    uint32_t width, height;
    const uint32_t *rows; /* the first `width` are its own columns */
    double *values;       /* by columns; those above the diagonal mean nothing */
} panel;

/* L of L Lᵀ, in the order of elimination. Once it is complete, rows have the matrix's own numbers, so a solve needs no
 * permuted copy. */
struct fw_cholesky {
    panel *panels;
    size_t panel_count;
    uint32_t *rows;
    size_t row_count;
    double *values;
};

/* How the matrix's unknowns map to the factor. */
typedef struct layout {
    uint32_t *unknown_at, *place_of; /* the order of elimination, and its inverse */
    uint32_t *panel_at;              /* for each place */
    size_t greatest_height;
} layout;

typedef struct analysis {
    cholmod_common common;
    cholmod_triplet *triplets;
    cholmod_sparse *matrix;
    cholmod_factor *pattern;
} analysis;

static void release_analysis(analysis *self) {
    cholmod_l_free_factor(&self->pattern, &self->common);
    cholmod_l_free_sparse(&self->matrix, &self->common);
    cholmod_l_free_triplet(&self->triplets, &self->common);
    cholmod_l_finish(&self->common);
}

static bool check_step(fw_context *ctx, const analysis *self) {
    return self->common.status == CHOLMOD_OK
               ? fw_check_running(ctx)
               : fw_fail(ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory to factorize the surface");
}

static bool analyse(fw_context *ctx, analysis *self, const fw_entry *entries, size_t count, size_t order) {
    FW_SCOPED_ARENA(scratch);
    cholmod_common *common = &self->common;
    SuiteSparse_long *ordering = FW_NEW_UNSET(ctx, &scratch, SuiteSparse_long, order);
    if (!ordering)
        return false;
    self->triplets = cholmod_l_allocate_triplet(order, order, count, 1, CHOLMOD_PATTERN, common);
    if (!check_step(ctx, self))
        return false;
    for (size_t k = 0; k < count; k++) {
        ((SuiteSparse_long *)self->triplets->i)[k] = entries[k].row;
        ((SuiteSparse_long *)self->triplets->j)[k] = entries[k].column;
    }
    self->triplets->nnz = count;
    self->matrix = cholmod_l_triplet_to_sparse(self->triplets, 0, common);
    if (!check_step(ctx, self))
        return false;
    cholmod_l_free_triplet(&self->triplets, common);

    /* Minimum degree, since METIS is not safe between threads. */
    cholmod_l_amd(self->matrix, NULL, 0, ordering, common);
    if (!check_step(ctx, self))
        return false;

    /* A sheet needs about n^1.5 operations. A tangle of triangles can need n³. */
    if (common->fl > 1e10 + 1000 * pow((double)order, 1.5))
        return fw_fail(ctx, FW_ERROR_UNSOLVABLE, "the triangles are too tangled to be treated as a surface");

    /* Supernodes are not padded with zeros, which every solve would pay for. */
    common->nmethods = 1;
    common->method[0].ordering = CHOLMOD_GIVEN;
    common->supernodal = CHOLMOD_SUPERNODAL;
    memset(common->nrelax, 0, sizeof common->nrelax);
    memset(common->zrelax, 0, sizeof common->zrelax);
    self->pattern = cholmod_l_analyze_p(self->matrix, ordering, NULL, 0, common);
    return check_step(ctx, self);
}

/* Cuts the supernodes into panels, and returns the number of their values. Without `map` it only counts. */
static size_t cut_panels(const cholmod_factor *pattern, fw_cholesky *factor, layout *map) {
    const SuiteSparse_long *columns = pattern->super;
    const SuiteSparse_long *starts = pattern->pi;
    size_t size = 0;
    factor->panel_count = 0;
    for (size_t s = 0; s < pattern->nsuper; s++) {
        for (SuiteSparse_long first = columns[s]; first < columns[s + 1]; first += MAX_WIDTH) {
            SuiteSparse_long start = starts[s] + first - columns[s];
            size_t width = fw_min_size((size_t)(columns[s + 1] - first), MAX_WIDTH);
            size_t height = (size_t)(starts[s + 1] - start);
            if (map) {
                factor->panels[factor->panel_count] =
                    (panel){(uint32_t)width, (uint32_t)height, factor->rows + start, factor->values + size};
                for (size_t j = 0; j < width; j++)
                    map->panel_at[(size_t)first + j] = (uint32_t)factor->panel_count;
                map->greatest_height = fw_max_size(map->greatest_height, height);
            }
            factor->panel_count++;
            size += width * height;
        }
    }
    return size;
}

/* A factor of zeros with the right pattern. The map goes in `scratch`. */
static bool lay_out(fw_context *ctx, fw_arena *arena, fw_arena *scratch, const cholmod_factor *pattern,
                    fw_cholesky *factor, layout *map) {
    size_t order = pattern->n;
    factor->row_count = (size_t)((const SuiteSparse_long *)pattern->pi)[pattern->nsuper];
    factor->values = FW_NEW(ctx, arena, double, cut_panels(pattern, factor, NULL));
    factor->panels = FW_NEW_UNSET(ctx, arena, panel, factor->panel_count);
    factor->rows = FW_NEW_UNSET(ctx, arena, uint32_t, factor->row_count);
    *map = (layout){FW_NEW_UNSET(ctx, scratch, uint32_t, order), FW_NEW_UNSET(ctx, scratch, uint32_t, order),
                    FW_NEW_UNSET(ctx, scratch, uint32_t, order), 0};
    if (!factor->values || !factor->panels || !factor->rows || !map->unknown_at || !map->place_of || !map->panel_at)
        return false;
    cut_panels(pattern, factor, map);
    for (size_t k = 0; k < factor->row_count; k++)
        factor->rows[k] = (uint32_t)((const SuiteSparse_long *)pattern->s)[k];
    for (uint32_t place = 0; place < order; place++) {
        map->unknown_at[place] = (uint32_t)((const SuiteSparse_long *)pattern->Perm)[place];
        map->place_of[map->unknown_at[place]] = place;
    }
    return true;
}

/* Where a panel has this row, which is not before `low`. It is mostly near, so the search gallops. */
static size_t find_row(const panel *self, size_t low, uint32_t row) {
    while (self->rows[low] < row) {
        size_t step = 1;
        while (low + 2 * step < self->height && self->rows[low + 2 * step] <= row)
            step *= 2;
        low += step;
    }
    return low;
}

static bool add_entries(fw_context *ctx, fw_cholesky *factor, const layout *map, const fw_entry *entries,
                        size_t count) {
    for (size_t k = 0; k < count; k++) {
        if (k % ENTRIES_PER_CHECK == 0 && !fw_check_running(ctx))
            return false;
        uint32_t a = map->place_of[entries[k].row];
        uint32_t b = map->place_of[entries[k].column];
        const panel *home = &factor->panels[map->panel_at[a < b ? a : b]];
        size_t column = (a < b ? a : b) - home->rows[0];
        home->values[column * home->height + find_row(home, column, a < b ? b : a)] += entries[k].value;
    }
    return true;
}

/* Takes from `out` the first `width` columns of the panel, from row `first` to `end`, each times its value in that row.
 */
static void subtract_columns(const panel *self, size_t width, size_t first, size_t end, double *restrict out) {
    for (size_t j = 0; j < width; j++) {
        const double *column = self->values + j * self->height + first;
        for (size_t i = 0; i < end - first; i++)
            out[i] -= column[0] * column[i];
    }
}

/* The dense factorization of a panel that has had all its updates. False if the matrix is not positive definite. */
static bool factorize_panel(const panel *self) {
    size_t end = self->width < MIN_BLAS_WIDTH ? self->height : self->width;
    for (size_t j = 0; j < self->width; j++) {
        double *column = self->values + j * self->height;
        subtract_columns(self, j, j, end, column + j);
        if (!(column[j] > 0))
            return false;
        column[j] = sqrt(column[j]);
        for (size_t i = j + 1; i < end; i++)
            column[i] /= column[j];
    }
    if (end < self->height)
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)(self->height - end),
                    (int)end, 1, self->values, (int)self->height, self->values + end, (int)self->height);
    return true;
}

/* Updates the later panel whose columns are this one's rows from `first` on, and returns how many those are. */
static size_t update_panel(const panel *self, size_t first, const panel *target, double *product, uint32_t *places) {
    size_t height = self->height - first;
    const uint32_t *rows = self->rows + first;
    size_t width = 0;
    while (width < height && rows[width] < target->rows[0] + target->width)
        width++;
    for (size_t i = 0, place = 0; i < height; i++)
        places[i] = (uint32_t)(place = find_row(target, place, rows[i]));

    const double *values = self->values + first;
    if (self->width >= MIN_BLAS_WIDTH)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)height, (int)width, (int)self->width, -1, values,
                    (int)self->height, values, (int)self->height, 0, product, (int)height);
    for (size_t j = 0; j < width; j++) {
        double *change = product + j * height;
        if (self->width < MIN_BLAS_WIDTH) {
            memset(change + j, 0, (height - j) * sizeof *change);
            subtract_columns(self, self->width, first + j, self->height, change + j);
        }
        double *column = target->values + (size_t)places[j] * target->height;
        for (size_t i = j; i < height; i++)
            column[places[i]] += change[i];
    }
    return width;
}

static bool eliminate(fw_context *ctx, fw_cholesky *factor, const layout *map) {
    FW_SCOPED_ARENA(scratch);
    double *product = FW_NEW_UNSET(ctx, &scratch, double, (map->greatest_height * MAX_WIDTH));
    uint32_t *places = FW_NEW_UNSET(ctx, &scratch, uint32_t, map->greatest_height);
    if (!product || !places)
        return false;
    for (size_t p = 0; p < factor->panel_count; p++) {
        const panel *self = &factor->panels[p];
        if ((self->height > MAX_WIDTH || p % CHECK_INTERVAL == 0) && !fw_check_running(ctx))
            return false;
        if (!factorize_panel(self))
            return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                           "the surface cannot be factorized: its triangles are too small beside the width c");
        for (size_t row = self->width; row < self->height;)
            row += update_panel(self, row, &factor->panels[map->panel_at[self->rows[row]]], product, places);
    }
    return true;
}

static bool find_pattern(fw_context *ctx, fw_arena *arena, fw_arena *scratch, const fw_entry *entries, size_t count,
                         size_t order, fw_cholesky *factor, layout *map) {
    FW_SCOPED_ARENA(account);
    __attribute__((cleanup(release_analysis))) analysis self = {0};
    cholmod_l_start(&self.common);
    self.common.print = 0;
    return fw_arena_account(ctx, &account, count * ANALYSIS_BYTES_PER_ENTRY + order * ANALYSIS_BYTES_PER_UNKNOWN) &&
           analyse(ctx, &self, entries, count, order) && lay_out(ctx, arena, scratch, self.pattern, factor, map);
}

fw_cholesky *fw_cholesky_factorize(fw_context *ctx, fw_arena *arena, const fw_entry *entries, size_t entry_count,
                                   size_t order) {
    FW_SCOPED_ARENA(scratch);
    layout map;
    fw_cholesky *factor = FW_NEW(ctx, arena, fw_cholesky, 1);
    if (!factor || order == 0)
        return factor;
    if (!find_pattern(ctx, arena, &scratch, entries, entry_count, order, factor, &map) ||
        !add_entries(ctx, factor, &map, entries, entry_count) || !eliminate(ctx, factor, &map))
        return NULL;
    for (size_t k = 0; k < factor->row_count; k++)
        factor->rows[k] = map.unknown_at[factor->rows[k]];
    return factor;
}

/* Inlined with a constant width, the loops over a row become vector instructions. */
FW_INLINE void substitute(const fw_cholesky *factor, double *rows, size_t width) {
    double pivot[FW_CHOLESKY_BLOCK];
    for (size_t p = 0; p < factor->panel_count; p++) {
        panel self = factor->panels[p];
        for (size_t j = 0; j < self.width; j++) {
            const double *column = self.values + j * self.height;
            double *own = rows + width * self.rows[j];
            bool is_zero = true;
            for (size_t c = 0; c < width; c++) {
                pivot[c] = own[c] /= column[j];
                is_zero &= pivot[c] == 0;
            }
            for (size_t k = j + 1; !is_zero && k < self.height; k++) {
                double *row = rows + width * self.rows[k];
                double value = column[k];
#pragma GCC unroll 8
                for (size_t c = 0; c < width; c++)
                    row[c] -= value * pivot[c];
            }
        }
    }
    for (size_t p = factor->panel_count; p-- > 0;) {
        panel self = factor->panels[p];
        for (size_t j = self.width; j-- > 0;) {
            const double *column = self.values + j * self.height;
            double *own = rows + width * self.rows[j];
            memcpy(pivot, own, width * sizeof *own);
            for (size_t k = j + 1; k < self.height; k++) {
                const double *row = rows + width * self.rows[k];
#pragma GCC unroll 8
                for (size_t c = 0; c < width; c++)
                    pivot[c] -= column[k] * row[c];
            }
            for (size_t c = 0; c < width; c++)
                own[c] = pivot[c] / column[j];
        }
    }
}

void fw_cholesky_solve(const fw_cholesky *factor, fw_vec3 *rows) {
    substitute(factor, (double *)rows, 3);
}

void fw_cholesky_solve_block(const fw_cholesky *factor, double *rows) {
    substitute(factor, rows, FW_CHOLESKY_BLOCK);
}
