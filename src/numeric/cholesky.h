/* Sparse Cholesky factorization. The factor lies in an arena, so that caches can hold it and threads share it. */
#ifndef FW_NUMERIC_CHOLESKY_H
#define FW_NUMERIC_CHOLESKY_H

#include "base/arena.h"
#include "base/vec3.h"

/* An entry of a symmetric matrix, from either triangle. Entries in one place add up. */
typedef struct fw_entry {
    uint32_t row, column;
    double value;
} fw_entry;

typedef struct fw_cholesky fw_cholesky;

/* Fails unless the matrix is positive definite. */
fw_cholesky *fw_cholesky_factorize(fw_context *ctx, fw_arena *arena, const fw_entry *entries, size_t entry_count,
                                   size_t order);

/* Solving for this many columns takes little longer than for one. */
#define FW_CHOLESKY_BLOCK 8

/* These replace a right-hand side by the solution. A block has FW_CHOLESKY_BLOCK numbers in each row. */
void fw_cholesky_solve(const fw_cholesky *factor, fw_vec3 *rows);
void fw_cholesky_solve_block(const fw_cholesky *factor, double *rows);

#endif
