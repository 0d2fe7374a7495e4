#include "blend/blend.h"

#include "support.h"

/* How far three sources move one vertex, and where it ends up. */
static const struct {
    fw_combine combine;
    double fade, moves[3], expected;
} CASES[] = {
    {FW_COMBINE_ADD, 0.25, {4, -1, 0.5}, 3.5},
    {FW_COMBINE_AVERAGE, 0.25, {0, 0, 0}, 0},
    {FW_COMBINE_AVERAGE, 0.25, {0, 3, 0}, 3},
    {FW_COMBINE_AVERAGE, 0.25, {4, 1, 0}, 2.5},
    {FW_COMBINE_AVERAGE, 0.25, {4, -4, 3}, 1},
    {FW_COMBINE_AVERAGE, 0.25, {4, 0.5, 0}, 4.5 / 1.5},
    {FW_COMBINE_AVERAGE, 1, {1, 0, -4}, -3 / (1 + 3 / 16. - 2 / 64.)},
    {FW_COMBINE_AVERAGE, 0.25, {4, 1e-12, 0}, 4},
    {FW_COMBINE_AVERAGE, 0, {4, 1e-12, 0}, 2},
    {FW_COMBINE_AVERAGE, 0, {4, 0, 0}, 4},
};

TEST_EACH(follows_the_formulas, FW_LENGTH(CASES)) {
    fw_vec3 direction = fw_vec(1, -2, 2), result[2] = {direction, direction};
    fw_shape sources[3];
    for (size_t j = 0; j < 3; j++) {
        fw_vec3 deltas[2] = {fw_vec(0, 0, 0), fw_scale(direction, CASES[row].moves[j])};
        EXPECT_OK(fw_shape_from_deltas(ctx, arena, "", deltas, 2, &sources[j]));
    }
    EXPECT_OK(fw_blend_sources(ctx, sources, 3, CASES[row].combine, CASES[row].fade, 2, result));
    EXPECT(fw_is_zero(result[0]));
    EXPECT_NEAR_VEC(result[1], fw_scale(direction, CASES[row].expected), 1e-10);
}

TEST(a_listed_vertex_that_stays_put_is_not_a_mover) {
    fw_vec3 moved = fw_vec(0, 4, 0), still = {0}, result;
    uint32_t vertex = 0;
    fw_shape sources[] = {{"", 1, &vertex, &moved}, {"", 1, &vertex, &still}};
    EXPECT_OK(fw_blend_sources(ctx, sources, 2, FW_COMBINE_AVERAGE, 0, 1, &result));
    EXPECT_NEAR_VEC(result, moved, 0);
}
