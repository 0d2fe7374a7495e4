#include "transfer/transfer.h"

#include "support.h"
#include "transfer/search.h"

enum {
    SIDE = 6,
    VERTICES = SIDE * SIDE
};
static const uint32_t MARKS[] = {0, 5, 14, 21, 30, 35};

/* A third of a turn about (1, 1, 1), at three times the size. */
static fw_vec3 turn(fw_vec3 v) {
    return fw_scale(fw_vec(v.z, v.x, v.y), 3);
}

/* A dome, and a turned copy of it. */
static void make_domes(fw_context *ctx, fw_arena *arena, fw_marked_mesh meshes[2]) {
    for (size_t side = 0; side < 2; side++) {
        fw_mesh *mesh = grid_mesh(ctx, arena, SIDE);
        fw_vec3 *points = FW_NEW(ctx, arena, fw_vec3, VERTICES);
        for (size_t v = 0; v < VERTICES; v++) {
            fw_vec3 point = mesh->positions[v];
            point.z = -0.2 * fw_distance2(point, fw_vec(2, 3, 0));
            points[v] = side == FW_SOURCE ? point : fw_add(turn(point), fw_vec(10, 20, 30));
        }
        mesh->positions = points;
        fw_location *landmarks = FW_NEW(ctx, arena, fw_location, FW_LENGTH(MARKS));
        for (size_t i = 0; i < FW_LENGTH(MARKS); i++)
            landmarks[i].position = points[MARKS[i]];
        meshes[side] = (fw_marked_mesh){.mesh = mesh, .landmarks = landmarks, .name = "a dome"};
    }
}

static bool clone_motion(fw_context *ctx, const fw_marked_mesh meshes[2], const fw_vec3 *given, double adapt,
                         fw_vec3 *deltas) {
    FW_SCOPED_ARENA(scratch);
    fw_transfer_findings findings;
    const fw_correspondence *map = fw_find_correspondence(ctx, &scratch, meshes, FW_LENGTH(MARKS));
    return map && fw_transfer_shape(ctx, map, given, &(fw_transfer_settings){.adapt = adapt}, deltas, &findings);
}

TEST_EACH(a_similar_copy_gets_the_similar_motion, 3) {
    fw_marked_mesh meshes[2];
    fw_vec3 deltas[VERTICES];
    make_domes(ctx, arena, meshes);
    const fw_vec3 *given = random_points(ctx, arena, VERTICES, 0.05);
    EXPECT_OK(clone_motion(ctx, meshes, given, row / 2.0, deltas));
    for (size_t v = 0; v < VERTICES; v++)
        EXPECT_NEAR_VEC(deltas[v], turn(given[v]), 1e-3);
}

TEST(survives_no_memory) {
    fw_marked_mesh meshes[2];
    fw_vec3 deltas[VERTICES];
    make_domes(ctx, arena, meshes);
    const fw_vec3 *given = random_points(ctx, arena, VERTICES, 0.05);
    EXPECT_SURVIVES_NO_MEMORY(clone_motion(ctx, meshes, given, 1, deltas));
}
