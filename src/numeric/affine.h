/* Affine maps of space. */
#ifndef FW_NUMERIC_AFFINE_H
#define FW_NUMERIC_AFFINE_H

#include "numeric/matrix.h"

typedef struct fw_affine {
    fw_mat3 linear;
    fw_vec3 shift;
} fw_affine;

static inline fw_affine fw_affine_identity(void) {
    return (fw_affine){.linear = fw_mat3_identity()};
}

static inline fw_vec3 fw_affine_apply(const fw_affine *m, fw_vec3 p) {
    return fw_add(fw_mat3_apply(&m->linear, p), m->shift);
}

static inline fw_affine fw_affine_compose(const fw_affine *outer, const fw_affine *inner) {
    return (fw_affine){fw_mat3_multiply(&outer->linear, &inner->linear), fw_affine_apply(outer, inner->shift)};
}

/* False if the map is singular, or as good as. */
static inline bool fw_affine_invert(const fw_affine *m, fw_affine *inverse) {
    if (!fw_mat3_invert(&m->linear, &inverse->linear))
        return false;
    inverse->shift = fw_scale(fw_mat3_apply(&inverse->linear, m->shift), -1);
    return true;
}

static inline bool fw_mat3_equal(const fw_mat3 *a, const fw_mat3 *b) {
    return fw_equal(a->rows[0], b->rows[0]) && fw_equal(a->rows[1], b->rows[1]) && fw_equal(a->rows[2], b->rows[2]);
}

/* The largest distance between a row and the identity's. */
static inline double fw_mat3_distance_from_identity(const fw_mat3 *m) {
    double largest = 0;
    for (size_t k = 0; k < 3; k++)
        largest = fw_max(largest, fw_distance(m->rows[k], fw_mat3_identity().rows[k]));
    return largest;
}

/* The rotation of a polar decomposition. */
static inline fw_mat3 fw_nearest_rotation(const fw_mat3 *m) {
    fw_mat3 transposed = {0};
    for (size_t k = 0; k < 3; k++)
        fw_mat3_add_outer(&transposed, m->rows[k], fw_mat3_identity().rows[k]);
    return fw_best_rotation(&transposed);
}

static inline bool fw_affine_equal(const fw_affine *a, const fw_affine *b) {
    return fw_mat3_equal(&a->linear, &b->linear) && fw_equal(a->shift, b->shift);
}

/* From the 16 numbers of a 4 × 4 matrix, column by column. */
static inline fw_affine fw_affine_from_columns(const double *m) {
    return (fw_affine){{{fw_vec(m[0], m[4], m[8]), fw_vec(m[1], m[5], m[9]), fw_vec(m[2], m[6], m[10])}},
                       fw_vec(m[12], m[13], m[14])};
}

static inline void fw_affine_to_columns(const fw_affine *m, double *columns) {
    for (size_t column = 0; column < 4; column++) {
        for (size_t row = 0; row < 3; row++)
            columns[4 * column + row] = column < 3 ? m->linear.rows[row].axis[column] : m->shift.axis[row];
        columns[4 * column + 3] = column == 3;
    }
}

#endif
