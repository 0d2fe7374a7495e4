#include "numeric/pose.h"

#include "support.h"

/* Rodrigues' formula. */
static fw_vec3 rotate(fw_vec3 v, fw_vec3 axis, double angle) {
    fw_vec3 along = fw_scale(axis, fw_dot(axis, v));
    return fw_add_scaled(fw_add_scaled(along, fw_sub(v, along), cos(angle)), fw_cross(axis, v), sin(angle));
}

static const struct {
    double angle, scale, size;
    size_t count;
} POSES[] = {{0, 1, 1, 20}, {0.7, 2.5, 1, 20}, {M_PI, 1, 1, 20}, {-2, 0.01, 1, 3}, {1, 3, 1e-20, 9}, {1, 3, 1e25, 9}};

TEST_EACH(recovers_a_known_pose_and_skips_pairs_without_weight, FW_LENGTH(POSES)) {
    size_t count = POSES[row].count;
    double size = POSES[row].size, weights[21] = {0};
    fw_vec3 *from = random_points(ctx, arena, count + 1, size), to[21];
    fw_vec3 axis = fw_normalize(random_point(1)), shift = random_point(9 * size);
    for (size_t i = 0; i < count; i++) {
        to[i] = fw_add_scaled(shift, rotate(from[i], axis, POSES[row].angle), POSES[row].scale);
        weights[i] = random_between(0.1, 2);
    }
    to[count] = fw_vec(NAN, NAN, NAN);
    fw_pose pose = fw_procrustes(from, to, weights, count + 1, true),
            rigid = fw_procrustes(from, to, NULL, count, false);
    for (size_t i = 0; i < count; i++) {
        EXPECT_NEAR_VEC(fw_pose_point(&pose, from[i]), to[i], 1e-10 * size);
        EXPECT_NEAR_VEC(fw_pose_direction(&rigid, from[i]), rotate(from[i], axis, POSES[row].angle), 1e-10 * size);
    }
}

TEST(a_mirror_image_still_gets_a_rotation) {
    fw_vec3 *from = random_points(ctx, arena, 9, 1), to[9];
    for (size_t i = 0; i < 9; i++)
        to[i] = fw_vec(-from[i].x, from[i].y, from[i].z);
    fw_mat3 m = fw_procrustes(from, to, NULL, 9, false).rotation;
    EXPECT_NEAR(fw_dot(m.rows[0], fw_cross(m.rows[1], m.rows[2])), 1, 1e-12);
}

TEST(points_on_a_line_get_the_smallest_turn) {
    for (int i = 0; i < 200; i++) {
        fw_vec3 from[2] = {{{0}}, fw_normalize(random_point(1))}, to[2] = {{{0}}, fw_normalize(random_point(1))};
        fw_vec3 axis = fw_normalize(fw_cross(from[1], to[1])), v = random_point(1);
        fw_vec3 expected = rotate(v, axis, acos(fw_dot(from[1], to[1])));
        fw_pose pose = fw_procrustes(from, to, NULL, 2, false);
        EXPECT_NEAR_VEC(fw_pose_direction(&pose, v), expected, 1e-9);
        EXPECT_NEAR_VEC(fw_rotate_between(v, from[1], to[1]), expected, 1e-9);
    }
}

TEST(one_pair_is_a_shift) {
    fw_vec3 from = fw_vec(1, 2, 3), to = fw_vec(2, 2, 2);
    fw_pose pose = fw_procrustes(&from, &to, NULL, 1, true);
    EXPECT_NEAR_VEC(fw_pose_point(&pose, fw_vec(5, 5, 5)), fw_vec(6, 5, 4), 0);
}
