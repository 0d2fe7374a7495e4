/* The polynomial p(x) that is added to the radial functions. */
#ifndef FW_NUMERIC_POLYNOMIAL_H
#define FW_NUMERIC_POLYNOMIAL_H

#include "base/vec3.h"

typedef enum fw_polynomial {
    FW_POLYNOMIAL_DEFAULT, /* the kernel's own */
    FW_POLYNOMIAL_NONE,
    FW_POLYNOMIAL_CONSTANT,
    FW_POLYNOMIAL_AFFINE
} fw_polynomial;

/* From FW_POLYNOMIAL_NONE on; NULL-terminated. */
extern const char *const FW_POLYNOMIAL_NAMES[];

/* A constant, then one term for each direction that the landmarks span. */
typedef struct fw_terms {
    size_t count;
    fw_vec3 origin;
    fw_vec3 axes[3];
} fw_terms;

fw_terms fw_terms_for(fw_polynomial polynomial, const fw_vec3 *landmarks, size_t count);

static inline double fw_term_at(const fw_terms *terms, size_t term, fw_vec3 p) {
    return term == 0 ? 1 : fw_dot(fw_sub(p, terms->origin), terms->axes[term - 1]);
}

/* Adds p(points[i]) to sums[i]. There is one coefficient a term. */
void fw_terms_add(const fw_terms *terms, const fw_vec3 *coefficients, const fw_vec3 *points, size_t count,
                  fw_vec3 *sums);

#endif
