/* General 3 × 3 matrices, which may scale, shear and mirror. */
#ifndef FW_NUMERIC_MATRIX_H
#define FW_NUMERIC_MATRIX_H

#include "numeric/pose.h"

static inline fw_vec3 fw_mat3_apply_transposed(const fw_mat3 *m, fw_vec3 v) {
    return fw_add_scaled(fw_add_scaled(fw_scale(m->rows[0], v.x), m->rows[1], v.y), m->rows[2], v.z);
}

static inline fw_mat3 fw_mat3_multiply(const fw_mat3 *a, const fw_mat3 *b) {
    return (fw_mat3){{fw_mat3_apply_transposed(b, a->rows[0]), fw_mat3_apply_transposed(b, a->rows[1]),
                      fw_mat3_apply_transposed(b, a->rows[2])}};
}

static inline double fw_mat3_determinant(const fw_mat3 *m) {
    return fw_dot(m->rows[0], fw_cross(m->rows[1], m->rows[2]));
}

static inline fw_mat3 fw_mat3_cofactors(const fw_mat3 *m) {
    return (fw_mat3){
        {fw_cross(m->rows[1], m->rows[2]), fw_cross(m->rows[2], m->rows[0]), fw_cross(m->rows[0], m->rows[1])}};
}

/* False if the matrix is singular, or as good as. */
static inline bool fw_mat3_invert(const fw_mat3 *m, fw_mat3 *inverse) {
    double determinant = fw_mat3_determinant(m);
    if (!(determinant * determinant > 1e-24 * fw_length2(m->rows[0]) * fw_length2(m->rows[1]) * fw_length2(m->rows[2])))
        return false;
    fw_mat3 c = fw_mat3_cofactors(m);
    for (size_t k = 0; k < 3; k++)
        inverse->rows[k] = fw_scale(fw_vec(c.rows[0].axis[k], c.rows[1].axis[k], c.rows[2].axis[k]), 1 / determinant);
    return true;
}

/* The unit normal that a surface has after the matrix has moved it. */
static inline fw_vec3 fw_mat3_carry_normal(const fw_mat3 *m, fw_vec3 normal) {
    fw_mat3 c = fw_mat3_cofactors(m);
    return fw_normalize(fw_scale(fw_mat3_apply(&c, normal), fw_dot(m->rows[0], c.rows[0]) < 0 ? -1 : 1));
}

#endif
