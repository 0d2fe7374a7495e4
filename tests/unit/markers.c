#include "mocap/markers.h"

#include "rbf/rbf.h"
#include "support.h"

enum {
    FRAMES = 20,
    MARKERS = 6,
    POSITIONS = FRAMES * MARKERS
};

/* A head that only slides along, with a marker hidden at rest, leaves no motion to solve for. */
static bool solve_sliding_head(fw_context *ctx, const fw_vec3 *landmarks) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 positions[POSITIONS];
    for (size_t f = 0; f < FRAMES; f++)
        for (size_t i = 0; i < MARKERS; i++)
            positions[f * MARKERS + i] = fw_add(landmarks[i], fw_vec((double)f, 0, 0));
    positions[2].x = NAN;
    fw_marker_settings settings = {.rest_frame = 0, .removes_head_motion = true};
    if (!fw_markers_to_moves(ctx, &(fw_markers){FRAMES, MARKERS, positions}, landmarks, &settings))
        return false;
    for (size_t i = 0; i < POSITIONS; i++)
        EXPECT_NEAR(fw_length(positions[i]), 0, 1e-9);
    const fw_rbf *rbf = fw_rbf_factorize(ctx, &scratch, landmarks, MARKERS, &(fw_rbf_settings){0}, 0, FW_VECTOR_AUTO);
    fw_rbf_frames solution;
    if (!rbf || !fw_rbf_solve_frames(ctx, &scratch, rbf, positions, FRAMES, (fw_span){3, 15}, &solution))
        return false;
    fw_basis_matrix table = fw_rbf_basis_matrix(rbf, landmarks, MARKERS);
    double largest = 0;
    return fw_basis_matrix_prepare(ctx, &scratch, &table, FW_MIB, &largest);
}

TEST(survives_no_memory) {
    const fw_vec3 *landmarks = random_points(ctx, arena, MARKERS, 1);
    EXPECT_SURVIVES_NO_MEMORY(solve_sliding_head(ctx, landmarks));
}
