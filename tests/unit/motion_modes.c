#include "mocap/motion_modes.h"

#include "support.h"

static const struct {
    size_t frames, landmarks, rank, modes;
} TAKES[] = {
    {1, 1, 0, 1}, {1, 5, 1, 2}, {40, 1, 3, 4}, {200, 60, 7, 8}, {150, 60, 63, 64}, {150, 60, 150, FW_MAX_MODES},
};

static fw_vec3 *random_take(fw_context *ctx, fw_arena *arena, size_t frames, size_t count, size_t rank) {
    fw_vec3 *moves = FW_NEW(ctx, arena, fw_vec3, (frames * count));
    for (size_t k = 0; k < rank; k++) {
        const fw_vec3 *pattern = random_points(ctx, arena, count, 1);
        for (size_t f = 0; f < frames; f++) {
            double weight = random_between(-1, 1);
            for (size_t i = 0; i < count; i++)
                moves[f * count + i] = fw_add_scaled(moves[f * count + i], pattern[i], weight);
        }
    }
    return moves;
}

TEST_EACH(modes_are_as_few_as_the_rank_and_state_their_error, FW_LENGTH(TAKES)) {
    size_t frames = TAKES[row].frames, count = TAKES[row].landmarks;
    const fw_vec3 *moves = random_take(ctx, arena, frames, count, TAKES[row].rank);
    fw_motion_modes modes;
    EXPECT_OK(fw_motion_pca(ctx, arena, moves, frames, count, &modes));
    EXPECT(modes.count == TAKES[row].modes);
    double error = 0;
    for (size_t f = 0; f < frames; f++) {
        for (size_t i = 0; i < count; i++) {
            fw_vec3 mix = {0};
            for (size_t k = 0; k < modes.count; k++) {
                double weight = modes.weights[f * modes.count + k];
                EXPECT(weight >= 0 && weight <= 1);
                mix = fw_add_scaled(mix, modes.moves[k * count + i], weight);
            }
            error = fw_max(error, fw_distance(mix, moves[f * count + i]));
        }
    }
    EXPECT_NEAR(modes.error, error, 1e-9);
    EXPECT(modes.is_exact == (TAKES[row].rank < FW_MAX_MODES) && modes.is_exact == (error < 1e-9));
}

TEST(survives_no_memory) {
    const fw_vec3 *moves = random_take(ctx, arena, 10, 4, 2);
    fw_motion_modes modes;
    EXPECT_SURVIVES_NO_MEMORY(fw_motion_pca(ctx, arena, moves, 10, 4, &modes));
}
