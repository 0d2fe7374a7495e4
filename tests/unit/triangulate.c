#include "mesh/triangulate.h"

#include "support.h"

static fw_mesh *polygon(fw_context *ctx, fw_arena *arena, uint32_t count) {
    fw_mesh *mesh = fw_mesh_allocate(ctx, arena, count, 1, count);
    for (uint32_t i = 0; i < count; i++)
        mesh->corners[i] = i;
    return mesh;
}

/* Triangles that overlap or stick out have more area than their polygon. */
static double covered_area(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    const uint32_t *triangles = fw_triangulate(ctx, arena, mesh, mesh->positions);
    EXPECT_OK(triangles);
    double area = 0;
    for (const uint32_t *t = triangles; t < triangles + 3 * fw_mesh_triangle_count(mesh); t += 3) {
        EXPECT(t[0] != t[1] && t[1] != t[2] && t[0] != t[2]);
        fw_vec3 p[3];
        for (size_t k = 0; k < 3; k++) {
            EXPECT(t[k] < mesh->corner_count);
            p[k] = mesh->positions[mesh->corners[t[k]]];
        }
        area += fw_length(fw_area_normal(p[0], p[1], p[2])) / 2;
    }
    return area;
}

TEST(convex_faces_are_fans_of_corners) {
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 3 2 1\nf 4 3 2 1\n");
    const uint32_t expected[] = {0, 1, 2, 3, 4, 5, 3, 5, 6};
    ck_assert_mem_eq(fw_triangulate(ctx, arena, mesh, mesh->positions), expected, sizeof expected);
    EXPECT_SURVIVES_NO_MEMORY(fw_triangulate(ctx, arena, mesh, mesh->positions));
}

/* Each corner is two digits. */
static const struct {
    const char *corners;
    double area;
} SHAPES[] = {
    {"00 21 40 24", 6},                         /* a dart */
    {"00 30 33 23 21 11 13 03", 7},             /* a U */
    {"00 10 20 30 30 33 23 22 21 11 13 03", 7}, /* with straight and repeated corners */
    {"00 40 44 04 00 11 13 33 31 11", 12},      /* a hole and its bridge */
    {"00 20 21 51 21 22 11 02", 3},             /* a spike */
    {"00 11 22 33", 0},
    {"11 11 11 11 11", 0},
};

TEST_EACH(covers_a_shape_from_any_corner_and_either_side, FW_LENGTH(SHAPES)) {
    uint32_t count = (uint32_t)(strlen(SHAPES[row].corners) + 1) / 3;
    fw_mesh *mesh = polygon(ctx, arena, count);
    for (size_t variant = 0; variant < 6 * (size_t)count; variant++) {
        for (size_t i = 0; i < count; i++) {
            const char *digits = SHAPES[row].corners + 3 * ((i + variant / 6) % count);
            fw_vec3 *p = &mesh->positions[variant % 2 ? i : count - 1 - i];
            *p = fw_vec(0, 0, 0);
            p->axis[variant % 3] = digits[0] - '0';
            p->axis[(variant + 1) % 3] = digits[1] - '0';
        }
        EXPECT_NEAR(covered_area(ctx, arena, mesh), SHAPES[row].area, 1e-12);
    }
}

TEST_EACH(covers_random_stars, 12) {
    uint32_t count = 4U << row;
    fw_mesh *mesh = polygon(ctx, arena, count);
    double step = 2 * M_PI / count;
    for (uint32_t i = 0; i < count; i++)
        mesh->positions[i] = fw_scale(fw_vec(cos(i * step), sin(i * step), 0), random_between(0.2, 1));
    double area = 0;
    for (uint32_t i = 0; i < count; i++)
        area += fw_length(mesh->positions[i]) * fw_length(mesh->positions[(i + 1) % count]) * sin(step) / 2;
    EXPECT_NEAR(covered_area(ctx, arena, mesh), area, 1e-9);
}

TEST(gives_up_on_a_tangle_of_a_million_corners) {
    fw_mesh *mesh = polygon(ctx, arena, 1000000);
    mesh->positions = random_points(ctx, arena, mesh->vertex_count, 1);
    EXPECT(covered_area(ctx, arena, mesh) > 0);
    ck_assert_str_eq(ctx->warnings[0].code, "intricate_polygon");
}
