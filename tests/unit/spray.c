#include "blend/spray.h"

#include "support.h"

enum {
    SIDE = 21,
    VERTICES = SIDE * SIDE,
    MIDDLE = VERTICES / 2
};

static double falloff(fw_vec3 p, fw_vec3 centre, double radius) {
    double u = fmax(0, 1 - fw_distance(p, centre) / radius);
    return 3 * u * u - 2 * u * u * u;
}

/* A grid around the origin, with its cells `stretch` times as long in x. */
static fw_mesh *sheet(fw_context *ctx, fw_arena *arena, double stretch) {
    fw_mesh *mesh = grid_mesh(ctx, arena, SIDE);
    for (size_t v = 0; v < VERTICES; v++)
        mesh->positions[v] =
            fw_vec(stretch * (mesh->positions[v].x - (SIDE - 1) / 2.0), mesh->positions[v].y - (SIDE - 1) / 2.0, 0);
    return mesh;
}

static double *spray(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_stroke *strokes, size_t count) {
    double *weights = FW_NEW(ctx, arena, double, mesh->vertex_count);
    fw_surface *surface = fw_surface_build(ctx, arena, mesh);
    const fw_growths *growths = surface ? fw_find_growths(ctx, arena, surface, mesh) : NULL;
    return weights && growths && fw_spray(ctx, surface, growths, strokes, count, weights) ? weights : NULL;
}

static fw_mirror across(int axis) {
    return (fw_mirror){.normal = fw_vec(axis == 0, axis == 1, axis == 2)};
}

static const struct {
    double x, y, radius, stretch;
    int mirror_axis;
    bool has_faces;
} PUFFS[] = {{0, 0, 7, 1, -1, true},     {0.3, -1.4, 6, 1, -1, true}, {6, 1, 3, 1, 0, true},
             {0, 2, 5, 1, 0, true},      {1.5, 0.2, 8, 1, 0, true},   {0.4, 2.5, 8, 1, 1, true},
             {1.5, 0.2, 5, 1, 0, false}, {0.3, 0.4, 6, 1, -1, false}};

TEST_EACH(a_puff_on_a_plane_is_round_and_the_stronger_mirror_image_counts, FW_LENGTH(PUFFS)) {
    fw_mesh *mesh = sheet(ctx, arena, PUFFS[row].stretch);
    if (!PUFFS[row].has_faces)
        mesh->face_count = mesh->corner_count = 0;
    fw_location centre = {.position = fw_vec(PUFFS[row].x, PUFFS[row].y, 0)};
    fw_stroke stroke = {&centre, 1, PUFFS[row].radius, 1, FW_SPRAY_ADD, across(PUFFS[row].mirror_axis), 0};
    fw_vec3 image = centre.position;
    if (PUFFS[row].mirror_axis >= 0)
        image.axis[PUFFS[row].mirror_axis] *= -1;
    double *weights = spray(ctx, arena, mesh, &stroke, 1);
    EXPECT_OK(weights);
    for (size_t v = 0; v < VERTICES; v++) {
        fw_vec3 p = mesh->positions[v];
        /* Fronts that cross triangles are not exact. */
        EXPECT_NEAR(weights[v], fmax(falloff(p, centre.position, stroke.radius), falloff(p, image, stroke.radius)),
                    0.03);
    }
}

TEST(puffs_add_up_erasing_stops_at_zero_and_smoothing_spreads) {
    fw_mesh *mesh = sheet(ctx, arena, 1);
    fw_location here[3] = {0};
    fw_stroke strokes[] = {{here, 3, 0.5, 0.5, FW_SPRAY_ADD, across(-1), 0},
                           {here, 1, 0.5, 0.25, FW_SPRAY_ERASE, across(-1), 0},
                           {here, 1, 0.5, 0.2, FW_SPRAY_SMOOTH, across(-1), 0},
                           {here, 3, 0.5, 1, FW_SPRAY_ERASE, across(-1), 0}};
    const double expected[] = {1.5, 1.25, 1, 0};
    for (size_t i = 0; i < 4; i++)
        EXPECT_NEAR(spray(ctx, arena, mesh, strokes, i + 1)[MIDDLE], expected[i], 1e-12);
    strokes[1] = (fw_stroke){here, 1, 1e9, 1, FW_SPRAY_SMOOTH, across(-1), 0};
    EXPECT_NEAR(spray(ctx, arena, mesh, strokes, 2)[MIDDLE + 1], 1.5 / 6, 1e-12);
}

TEST(paint_does_not_jump_a_gap) {
    const fw_mesh *mesh =
        mesh_from_obj(ctx, arena, "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 .01\nv 1 0 .01\nv 0 1 .01\nf 1 2 3\nf 4 5 6\n");
    double *weights = spray(
        ctx, arena, mesh, &(fw_stroke){&(fw_location){.is_anchored = false}, 1, 2, 1, FW_SPRAY_ADD, across(-1), 0}, 1);
    for (size_t v = 0; v < 6; v++)
        EXPECT_NEAR(weights[v], ((double[]){1, 0.5, 0.5, 0, 0, 0})[v], 1e-12);
}

TEST(each_allocation_may_fail) {
    fw_mesh *mesh = sheet(ctx, arena, 1);
    fw_stroke stroke = {&(fw_location){.is_anchored = false}, 1, 8, 1, FW_SPRAY_ADD, across(0), 0};
    EXPECT_SURVIVES_NO_MEMORY(spray(ctx, arena, mesh, &stroke, 1));
}
