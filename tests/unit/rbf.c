#include "rbf/rbf.h"

#include "runtime/pool.h"
#include "support.h"

enum {
    COUNT = 37,
    KERNEL_COUNT = FW_KERNEL_WENDLAND + 1
};

/* The interpolant's values at `points`, or NULL. */
static fw_vec3 *warp(fw_context *ctx, fw_arena *arena, fw_rbf_settings settings, const fw_vec3 *landmarks,
                     const fw_vec3 *moves, size_t count, const fw_vec3 *points, size_t point_count) {
    fw_vec3 *values = FW_NEW(ctx, arena, fw_vec3, point_count);
    fw_rbf *rbf = fw_rbf_factorize(ctx, arena, landmarks, count, &settings, 1, FW_VECTOR_AUTO);
    fw_rbf_solution solution;
    bool ok = values && rbf && fw_rbf_solve(ctx, arena, rbf, moves, &solution) &&
              fw_rbf_evaluate(ctx, rbf, solution.weights, points, point_count, values);
    return ok ? values : NULL;
}

TEST_EACH(meets_landmarks_in_space_on_a_plane_on_a_line_and_alone, KERNEL_COUNT) {
    const fw_vec3 axes[3] = {fw_vec(1, 2, 2), fw_vec(2, 1, -2), fw_vec(2, -2, 1)};
    for (size_t dimensions = 0; dimensions <= 3; dimensions++) {
        size_t count = dimensions ? COUNT : 1;
        fw_vec3 landmarks[COUNT], *moves = random_points(ctx, arena, count, 1);
        for (size_t i = 0; i < count; i++) {
            landmarks[i] = fw_add_scaled(fw_vec(1000, -500, 70), axes[0], (double)i + random_between(0, 0.3));
            for (size_t k = 1; k < dimensions; k++)
                landmarks[i] = fw_add_scaled(landmarks[i], axes[k], random_between(-9, 9));
        }
        fw_vec3 *met = warp(ctx, arena, (fw_rbf_settings){.kernel = row}, landmarks, moves, count, landmarks, count);
        EXPECT_OK(met);
        for (size_t i = 0; i < count; i++)
            EXPECT_NEAR_VEC(met[i], moves[i], 1e-8);
    }
}

TEST_EACH(defaults_do_not_depend_on_the_unit, KERNEL_COUNT) {
    fw_vec3 *points = random_points(ctx, arena, 2 * COUNT, 1), *moves = random_points(ctx, arena, COUNT, 1);
    fw_vec3 scaled[2 * COUNT];
    fw_rbf_settings settings = {.kernel = row};
    fw_vec3 *expected = warp(ctx, arena, settings, points, moves, COUNT, points + COUNT, COUNT);
    for (int power = -12; power <= 12; power += 8) {
        for (size_t i = 0; i < 2 * COUNT; i++)
            scaled[i] = fw_scale(points[i], pow(10, power));
        fw_vec3 *values = warp(ctx, arena, settings, scaled, moves, COUNT, scaled + COUNT, COUNT);
        EXPECT_OK(expected && values);
        for (size_t i = 0; i < COUNT; i++)
            EXPECT_NEAR_VEC(values[i], expected[i], 1e-8);
    }
}

static fw_vec3 affine(fw_vec3 p) {
    return fw_vec(2 * p.y - p.z + 1, 0.5 * p.x, p.x + p.z - 3);
}

TEST_EACH(an_affine_polynomial_reproduces_affine_motion, KERNEL_COUNT) {
    fw_vec3 *landmarks = random_points(ctx, arena, COUNT, 1), moves[COUNT], far = fw_vec(3, -4, 5);
    for (size_t i = 0; i < COUNT; i++)
        moves[i] = affine(landmarks[i]);
    fw_rbf_settings settings = {.kernel = row, .polynomial = FW_POLYNOMIAL_AFFINE};
    fw_vec3 *value = warp(ctx, arena, settings, landmarks, moves, COUNT, &far, 1);
    EXPECT_OK(value);
    EXPECT_NEAR_VEC(*value, affine(far), 1e-8);
}

/* Landmarks at 0 and 6, and a point at 2: two equations, solved by Cramer's rule. */
TEST_EACH(smoothing_is_added_to_the_diagonal_in_the_users_units, 4) {
    const struct {
        fw_kernel kernel;
        double at_0, at_2, at_4, at_6;
    } h = (__typeof__(h)[]){{FW_KERNEL_GAUSSIAN, 1, exp(-4 / 25.), exp(-16 / 25.), exp(-36 / 25.)},
                            {FW_KERNEL_LINEAR, 0, -2, -4, -6},
                            {FW_KERNEL_CUBIC, 0, 8, 64, 216},
                            {FW_KERNEL_THIN_PLATE, 0, 4 * log(2), 16 * log(4), 36 * log(6)}}[row];
    fw_vec3 landmarks[] = {fw_vec(0, 0, 0), fw_vec(6, 0, 0)}, moves[] = {fw_vec(0, 1, 0), fw_vec(0, 0, 0)};
    fw_vec3 point = fw_vec(2, 0, 0);
    fw_rbf_settings settings = {.kernel = h.kernel, .polynomial = FW_POLYNOMIAL_NONE, .c = 5, .smoothing = 0.5};
    fw_vec3 *value = warp(ctx, arena, settings, landmarks, moves, 2, &point, 1);
    EXPECT_OK(value);
    double diagonal = h.at_0 + 0.5;
    EXPECT_NEAR(value->y, (diagonal * h.at_2 - h.at_6 * h.at_4) / (diagonal * diagonal - h.at_6 * h.at_6), 1e-12);
}

TEST(a_repeated_landmark_counts_once_unless_its_targets_differ) {
    fw_vec3 landmarks[] = {fw_vec(0, 0, 0), fw_vec(1, 0, 0), fw_vec(-0.0, 0, 0), fw_vec(0, 1, 0)};
    fw_vec3 moves[] = {fw_vec(0, 0, 1), fw_vec(0, 0, 2), fw_vec(0, 0, 1), fw_vec(0, 0, 3)};
    fw_vec3 *met = warp(ctx, arena, (fw_rbf_settings){0}, landmarks, moves, 4, landmarks, 4);
    EXPECT_OK(met);
    for (size_t i = 0; i < 4; i++)
        EXPECT_NEAR_VEC(met[i], moves[i], 1e-12);
    moves[2].z = 2;
    EXPECT_ERROR(warp(ctx, arena, (fw_rbf_settings){0}, landmarks, moves, 4, NULL, 0), FW_ERROR_CONFLICTING_LANDMARKS,
                 "landmarks 0 and 2");
}

TEST(hopeless_and_oversized_systems_are_refused) {
    fw_vec3 *landmarks = random_points(ctx, arena, COUNT, 1), *moves = random_points(ctx, arena, COUNT, 1);
    for (int power = 3; power < 300; power += 30)
        EXPECT_ERROR(warp(ctx, arena, (fw_rbf_settings){.kernel = FW_KERNEL_GAUSSIAN, .c = pow(10, power)}, landmarks,
                          moves, COUNT, NULL, 0),
                     FW_ERROR_ILL_CONDITIONED, "a smaller c");
    ctx->limits.landmarks = COUNT - 1;
    EXPECT_ERROR(warp(ctx, arena, (fw_rbf_settings){0}, landmarks, moves, COUNT, NULL, 0), FW_ERROR_LIMIT_EXCEEDED,
                 "--max-landmarks");
}

TEST(the_bytes_do_not_depend_on_the_worker_count) {
    fw_vec3 *points = random_points(ctx, arena, 9001, 1), *moves = random_points(ctx, arena, 150, 1);
    fw_vec3 *alone = warp(ctx, arena, (fw_rbf_settings){0}, points, moves, 150, points, 9001);
    for (size_t workers = 1; workers <= 8; workers++) {
        FW_SCOPED_ARENA(scratch);
        ctx->executor = fw_pool_executor(fw_pool_create(ctx, &scratch, workers, 0));
        fw_vec3 *shared = warp(ctx, &scratch, (fw_rbf_settings){0}, points, moves, 150, points, 9001);
        EXPECT_OK(alone && shared);
        ck_assert_mem_eq(alone, shared, 9001 * sizeof *alone);
    }
}

TEST(each_allocation_may_fail) {
    fw_vec3 *points = random_points(ctx, arena, COUNT, 1);
    EXPECT_SURVIVES_NO_MEMORY(warp(ctx, arena, (fw_rbf_settings){0}, points, points, COUNT, points, COUNT));
}
