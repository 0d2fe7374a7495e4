#include "numeric/linear_algebra.h"

#include <math.h>
#include <pthread.h>

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_errno.h>

enum {
    MAX_ORDER = 4
};

static void turn_off_error_handler(void) {
    gsl_set_error_handler_off();
}

void fw_prepare_gsl(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, turn_off_error_handler);
}

void fw_symmetric_eigen(const double *matrix, size_t order, double *values, double *vectors) {
    double copy[MAX_ORDER * MAX_ORDER];
    double work[4][MAX_ORDER];
    /* Scaled to 1, since GSL's iteration does not end on numbers whose squares overflow or vanish. */
    double largest = 0;
    for (size_t i = 0; i < order * order; i++)
        largest = fw_max(largest, fabs(matrix[i]));
    for (size_t i = 0; i < order * order; i++) {
        double entry = matrix[i] / largest;
        copy[i] = fabs(entry) > 1e-30 ? entry : 0;
    }
    gsl_eigen_symmv_workspace workspace = {order, work[0], work[1], work[2], work[3]};
    gsl_matrix_view input = gsl_matrix_view_array(copy, order, order);
    gsl_matrix_view columns = gsl_matrix_view_array(vectors, order, order);
    gsl_vector_view spectrum = gsl_vector_view_array(values, order);
    fw_prepare_gsl();
    gsl_eigen_symmv(&input.matrix, &spectrum.vector, &columns.matrix, &workspace);
    gsl_eigen_symmv_sort(&spectrum.vector, &columns.matrix, GSL_EIGEN_SORT_VAL_DESC);
    gsl_matrix_transpose(&columns.matrix);
    gsl_vector_scale(&spectrum.vector, largest);
}
