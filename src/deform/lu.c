#include "deform/lu.h"

#include <math.h>

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_permute_vector.h>

#include "base/linear_algebra.h"

static double one_norm(const double *matrix, size_t order, double *column_sums) {
    double norm = 0;
    for (size_t row = 0; row < order; row++)
        for (size_t column = 0; column < order; column++)
            column_sums[column] += fabs(matrix[row * order + column]);
    for (size_t column = 0; column < order; column++)
        norm = isfinite(column_sums[column]) ? fw_max(norm, column_sums[column]) : INFINITY;
    return norm;
}

static int apply_inverse(CBLAS_TRANSPOSE_t transpose, gsl_vector *x, void *argument) {
    const fw_lu *lu = argument;
    gsl_matrix_const_view factors = gsl_matrix_const_view_array(lu->factors, lu->order, lu->order);
    gsl_permutation permutation = {lu->order, lu->permutation};
    if (transpose == CblasNoTrans)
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
    double norm = one_norm(matrix, order, work);
    if (!isfinite(norm))
        return true;

    gsl_matrix_view factors = gsl_matrix_view_array(matrix, order, order);
    gsl_vector_view work_vector = gsl_vector_view_array(work, 3 * order);
    gsl_permutation permutation = {order, lu->permutation};
    int sign = 0;
    double inverse_norm = 0;
    fw_prepare_gsl();
    if (gsl_linalg_LU_decomp(&factors.matrix, &permutation, &sign) != GSL_SUCCESS || !has_usable_pivots(lu))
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
    gsl_blas_dtrsm(CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 1, &factors.matrix, &x.matrix);
    gsl_blas_dtrsm(CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 1, &factors.matrix, &x.matrix);
}
