/* GSL's LU decomposition, with the checks that it leaves to its caller. */
#ifndef FW_NUMERIC_LU_H
#define FW_NUMERIC_LU_H

#include "base/arena.h"

typedef struct fw_lu {
    size_t order;
    double *factors;
    size_t *permutation;
    double condition; /* an estimate, by row sums; INFINITY if the matrix is singular, and then do not solve */
} fw_lu;

/* Overwrites the row-major matrix with its factors, and borrows it. */
bool fw_lu_factorize(fw_context *ctx, fw_arena *arena, double *matrix, size_t order, fw_lu *lu);

/* Solves for each column of `right`, which has `order` rows of `columns` numbers, as `solution` does. */
void fw_lu_solve(const fw_lu *lu, const double *right, size_t columns, double *solution);

#endif
