/* GSL, made safe to call. */
#ifndef FW_NUMERIC_LINEAR_ALGEBRA_H
#define FW_NUMERIC_LINEAR_ALGEBRA_H

#include "base/util.h"

/* Call before any GSL function: its default error handler aborts. */
void fw_prepare_gsl(void);

/* Eigenvalues, largest first, and unit eigenvectors, as rows, of a symmetric matrix of order 4 at most. */
void fw_symmetric_eigen(const double *matrix, size_t order, double *values, double *vectors);

#endif
