#include "mesh/normals.h"

#include "support.h"

/* Two unit squares side by side. The right one has its own copies of the edge between them. */
#define SQUARES "v -1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
#define UP "vn 0 0 1\n"

/* Lifts the right square's far edge until the square stands upright. */
static fw_vec3 *fold(fw_context *ctx, fw_arena *arena, const char *obj) {
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, obj);
    fw_vec3 moved[8];
    for (size_t v = 0; v < 8; v++)
        moved[v] = mesh->positions[v].x == 1 ? fw_vec(0, mesh->positions[v].y, 1) : mesh->positions[v];
    return fw_follow_normals(ctx, arena, mesh, moved);
}

TEST(a_seam_stays_smooth) {
    fw_vec3 *normals =
        fold(ctx, arena, SQUARES UP UP UP UP UP UP UP UP "f 1//1 2//2 3//3 4//4\nf 5//5 6//6 7//7 8//8\n");
    EXPECT_NEAR_VEC(normals[0], fw_vec(0, 0, 1), 0);
    EXPECT_NEAR_VEC(normals[1], fw_vec(-M_SQRT1_2, 0, M_SQRT1_2), 1e-12);
    EXPECT_NEAR_VEC(normals[4], normals[1], 0);
    EXPECT_NEAR_VEC(normals[5], fw_vec(-1, 0, 0), 1e-12);
    EXPECT(ctx->warning_count == 0);
}

TEST(a_hard_edge_stays_hard_and_an_edited_normal_keeps_its_tilt) {
    fw_vec3 *normals = fold(ctx, arena, SQUARES UP "vn .6 0 .8\nf 1//1 2//1 3//1 4//1\nf 2//2 6//2 7//2 3//2\n");
    EXPECT_NEAR_VEC(normals[0], fw_vec(0, 0, 1), 0);
    EXPECT_NEAR_VEC(normals[1], fw_vec(-0.8, 0, 0.6), 1e-12);
}

TEST(a_normal_that_cannot_part_gets_a_warning) {
    EXPECT_OK(fold(ctx, arena, SQUARES UP "f 1//1 2//1 3//1 4//1\nf 5//1 6//1 7//1 8//1\n"));
    EXPECT(ctx->warning_count == 1 && strcmp(ctx->warnings[0].code, "shared_normals") == 0);
}

TEST_EACH(normals_follow_a_rigid_turn_about_any_axis, 3) {
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, "v 0 0 0\nv 3 0 0\nv 1 1 0\nvn .48 .36 .8\nf 1//1 2//1 3//1\n");
    fw_vec3 turned[4] = {mesh->positions[0], mesh->positions[1], mesh->positions[2], mesh->normals[0]};
    for (size_t i = 0; i < 4; i++) {
        double *a = &turned[i].axis[row], *b = &turned[i].axis[(row + 1) % 3], old_a = *a;
        *a = old_a * cos(2) - *b * sin(2);
        *b = old_a * sin(2) + *b * cos(2);
    }
    EXPECT_NEAR_VEC(*fw_follow_normals(ctx, arena, mesh, turned), turned[3], 1e-12);
}
