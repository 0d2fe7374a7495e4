#include "mesh/bvh.h"

#include "support.h"

enum {
    TRIANGLES = 300
};

/* A point of a convex set is the closest to p if no corner lies beyond it, seen toward p. */
TEST(the_closest_point_of_a_triangle_has_no_corner_beyond_it) {
    for (int i = 0; i < 5000; i++) {
        fw_vec3 p = random_point(2), corners[3] = {random_point(1), random_point(1), random_point(1)};
        if (i % 5 == 0)
            corners[2] = fw_add_scaled(corners[0], fw_sub(corners[1], corners[0]), i % 3);
        if (i % 7 == 0)
            corners[1] = corners[0];
        fw_anchor anchor = {.vertices = {0, 1, 2}};
        double distance2 = fw_closest_on_triangle(p, corners[0], corners[1], corners[2], anchor.weights);
        fw_vec3 closest = fw_anchor_sample(&anchor, corners);
        EXPECT_NEAR(distance2, fw_distance2(p, closest), 1e-12);
        EXPECT_NEAR(anchor.weights[0] + anchor.weights[1] + anchor.weights[2], 1, 1e-12);
        for (size_t k = 0; k < 3; k++)
            EXPECT(anchor.weights[k] > -1e-12 && fw_dot(fw_sub(p, closest), fw_sub(corners[k], closest)) < 1e-9);
    }
}

static double odd_ones_cost_more(UNUSED const void *argument, const fw_match *candidate) {
    return candidate->triangle % 2 * 0.1;
}

/* Rows: scattered, all in one place, and ever closer to the origin, which makes the deepest tree. */
TEST_EACH(agrees_with_brute_force, 3) {
    fw_vec3 positions[3 * TRIANGLES], centre = {0};
    uint32_t triangles[3 * TRIANGLES];
    for (uint32_t v = 0; v < 3 * TRIANGLES; v++) {
        if (v % 3 == 0 && row != 1)
            centre = row == 0 ? random_point(1) : fw_vec(pow(0.7, floor((double)v / 3)), 0, 0);
        positions[v] = fw_add(centre, random_point(row == 0 ? 0.1 : 0));
        triangles[v] = v;
    }
    fw_bvh *bvh = fw_bvh_build(ctx, arena, positions, triangles, TRIANGLES);
    for (int i = 0; i < 200; i++) {
        fw_query query = {random_point(1.5), i % 3 ? INFINITY : 0.05, i % 2 ? odd_ones_cost_more : NULL, NULL};
        double best = query.max_cost, weights[3];
        for (size_t t = 0; t < TRIANGLES; t++) {
            const fw_vec3 *p = positions + 3 * t;
            best = fmin(best, fw_closest_on_triangle(query.point, p[0], p[1], p[2], weights) + (i % 2 && t % 2) * 0.1);
        }
        fw_match match = fw_bvh_search(bvh, &query);
        EXPECT_NEAR(match.cost, best, 1e-12);
        EXPECT((match.triangle == FW_NONE) == (best == query.max_cost));
    }
}

/* A tilted, ruffled disc. Each query is compared with a tree for each triangle, which is too small for turned boxes. */
TEST(a_fan_agrees_with_its_single_triangles) {
    fw_vec3 positions[TRIANGLES + 1] = {0};
    uint32_t triangles[TRIANGLES][3];
    const fw_bvh *singles[TRIANGLES];
    for (uint32_t t = 0; t < TRIANGLES; t++) {
        double angle = 2 * M_PI * t / TRIANGLES;
        positions[t] = fw_vec(cos(angle), sin(angle), 0.7 * cos(angle) + 0.3 * sin(5 * angle));
        memcpy(triangles[t], (uint32_t[]){TRIANGLES, t, (t + 1) % TRIANGLES}, sizeof triangles[t]);
    }
    for (size_t t = 0; t < TRIANGLES; t++)
        singles[t] = fw_bvh_build(ctx, arena, positions, triangles[t], 1);
    const fw_bvh *fan = fw_bvh_build(ctx, arena, positions, triangles[0], TRIANGLES);
    for (int i = 0; i < 200; i++) {
        fw_vec3 point = random_point(1), direction = fw_sub(random_point(0.5), point);
        double cost = INFINITY, distance = INFINITY;
        for (size_t t = 0; t < TRIANGLES; t++) {
            cost = fmin(cost, fw_bvh_closest(singles[t], point).cost);
            distance = fmin(distance, fw_bvh_cast(singles[t], point, direction).distance);
        }
        EXPECT_NEAR(fw_bvh_closest(fan, point).cost, cost, 1e-15);
        EXPECT(fw_bvh_cast(fan, point, direction).distance == distance);
    }
}

TEST(an_empty_tree_matches_nothing) {
    EXPECT(fw_bvh_closest(fw_bvh_build(ctx, arena, NULL, NULL, 0), fw_vec(0, 0, 0)).triangle == FW_NONE);
}
