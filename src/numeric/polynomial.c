#include "numeric/polynomial.h"

#include "numeric/linear_algebra.h"
#include "numeric/pose.h"

/* Landmarks that are this flat lie in a plane but for their rounding, which a slope across it would magnify. */
#define FLATNESS 1e-5

const char *const FW_POLYNOMIAL_NAMES[] = {"none", "constant", "affine", NULL};

fw_terms fw_terms_for(fw_polynomial polynomial, const fw_vec3 *landmarks, size_t count) {
    fw_terms terms = {.count = polynomial != FW_POLYNOMIAL_NONE, .origin = fw_centroid(landmarks, count)};
    if (polynomial != FW_POLYNOMIAL_AFFINE)
        return terms;
    fw_mat3 covariance = {0};
    for (size_t i = 0; i < count; i++) {
        fw_vec3 offset = fw_sub(landmarks[i], terms.origin);
        fw_mat3_add_outer(&covariance, fw_scale(offset, 1 / (double)count), offset);
    }
    double variances[3];
    fw_vec3 directions[3];
    fw_symmetric_eigen((const double *)covariance.rows, 3, variances, (double *)directions);
    for (size_t k = 0; k < 3 && variances[k] > FLATNESS * FLATNESS * variances[0]; k++, terms.count++)
        terms.axes[k] = fw_scale(directions[k], 1 / sqrt(variances[k]));
    return terms;
}

void fw_terms_add(const fw_terms *terms, const fw_vec3 *coefficients, const fw_vec3 *points, size_t count,
                  fw_vec3 *sums) {
    for (size_t term = 0; term < terms->count; term++)
        for (size_t i = 0; i < count; i++)
            sums[i] = fw_add_scaled(sums[i], coefficients[term], fw_term_at(terms, term, points[i]));
}
