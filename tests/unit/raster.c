#include "fixtures.h"
#include "formats/colors.h"
#include "formats/image.h"
#include "formats/mesh_file.h"
#include "mesh/excerpt.h"
#include "mesh/shading.h"

enum {
    SIDE = 32
};

static fw_camera camera_at(fw_vec3 centre, double radius) {
    return (fw_camera){fw_mat3_identity(), centre, radius, INFINITY};
}

/* The z at which a triangle crosses the line through (x, y), by Cramer's rule; or −INFINITY. */
static double depth_at(const fw_vec3 *p, double x, double y) {
    fw_vec3 normal = fw_area_normal(p[0], p[1], p[2]);
    for (size_t k = 0; k < 3; k++)
        if (fw_area_normal(p[k], p[(k + 1) % 3], fw_vec(x, y, 0)).z * normal.z < 0)
            return -INFINITY;
    return p[0].z - (normal.x * (x - p[0].x) + normal.y * (y - p[0].y)) / normal.z;
}

TEST_EACH(each_pixel_has_the_nearest_triangle_behind_the_front, 4) {
    uint32_t triangles[60];
    for (uint32_t i = 0; i < 60; i++)
        triangles[i] = i;
    fw_figure figure = {60, 20, random_points(ctx, arena, 60, 1.5), triangles, NULL, NULL};
    fw_camera camera = camera_at(fw_vec(0, 0, 0), 1);
    camera.front = 0.5;
    fw_raster *raster = fw_raster_create(ctx, arena, SIDE);
    EXPECT_OK(fw_draw(ctx, &figure, &camera, raster));

    for (size_t down = 0; down < SIDE; down++) {
        for (size_t across = 0; across < SIDE; across++) {
            fw_vec3 expected =
                fw_vec((double)(2 * across + 1) / SIDE - 1, 1 - (double)(2 * down + 1) / SIDE, -INFINITY);
            uint32_t nearest = FW_NONE;
            for (uint32_t t = 0; t < 20; t++) {
                double z = depth_at(figure.positions + 3 * t, expected.x, expected.y);
                nearest = z > expected.z && z <= 0.5 ? t : nearest;
                expected.z = nearest == t ? z : expected.z;
            }
            const fw_fragment *fragment = &raster->fragments[down * SIDE + across];
            EXPECT(fragment->triangle == nearest);
            if (nearest == FW_NONE)
                continue;
            fw_vec3 point = {0};
            for (size_t k = 0; k < 3; k++)
                point = fw_add_scaled(point, figure.positions[3 * nearest + k], fragment->weights[k]);
            EXPECT_NEAR_VEC(point, expected, 1e-5);
            EXPECT_NEAR(raster->depths[down * SIDE + across], expected.z, 1e-5);
        }
    }
}

static fw_figure figure_of(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_excerpt all;
    fw_figure figure;
    EXPECT_OK(fw_excerpt_mesh(ctx, arena, mesh, fw_vec(0, 0, 0), INFINITY, SIZE_MAX, &all) &&
              fw_figure_of(ctx, arena, all.mesh, &figure) &&
              fw_read_colors(ctx, arena, mesh, all.sources, figure.triangle_count, &figure.paint));
    return figure;
}

static const float *photograph(fw_context *ctx, fw_arena *arena, const fw_figure *figure, fw_camera camera) {
    float *picture = FW_NEW(ctx, arena, float, 3 * SIDE * SIDE);
    EXPECT_OK(fw_photograph(ctx, figure, &camera, fw_raster_create(ctx, arena, FW_SUPERSAMPLING * SIDE), picture));
    return picture;
}

TEST(edges_through_the_middles_of_pixels_leave_no_gap) {
    fw_figure figure = figure_of(ctx, arena, grid_mesh(ctx, arena, 40));
    fw_camera camera = camera_at(fw_vec(19.5, 19.5, 0), SIDE / 2.0);
    fw_raster *raster = fw_raster_create(ctx, arena, SIDE);
    EXPECT_OK(fw_draw(ctx, &figure, &camera, raster));
    for (size_t pixel = 0; pixel < SIDE * SIDE; pixel++)
        EXPECT(raster->depths[pixel] == 0);
}

TEST(a_deep_pile_of_triangles_is_refused) {
    uint32_t *triangles = FW_NEW(ctx, arena, uint32_t, 3 * 1100);
    for (uint32_t i = 0; i < 3 * 1100; i++)
        triangles[i] = i % 3;
    fw_vec3 corners[] = {fw_vec(-9, -9, 0), fw_vec(9, -9, 0), fw_vec(0, 9, 0)};
    fw_figure figure = {3, 1100, corners, triangles, NULL, NULL};
    fw_camera camera = camera_at(fw_vec(0, 0, 0), 1);
    EXPECT_ERROR(fw_draw(ctx, &figure, &camera, fw_raster_create(ctx, arena, SIDE)), FW_ERROR_LIMIT_EXCEEDED, "1000");
}

TEST(winding_does_not_change_a_picture) {
    fw_mesh *mesh = subdivide(ctx, arena, fixture_mesh(ctx, arena, "api/examples/meshes/head.obj"));
    fw_figure figure = figure_of(ctx, arena, mesh);
    fw_camera camera = camera_at(fw_vec(0, 0, 0), fw_box_diagonal(mesh->bounds) / 3);
    const float *before = photograph(ctx, arena, &figure, camera);

    for (size_t f = 0; f < mesh->face_count; f += 1 + random_bits() % 3) {
        uint32_t kept = mesh->corners[3 * f];
        mesh->corners[3 * f] = mesh->corners[3 * f + 1];
        mesh->corners[3 * f + 1] = kept;
    }
    figure = figure_of(ctx, arena, mesh);
    const float *after = photograph(ctx, arena, &figure, camera);
    for (size_t i = 0; i < 3 * SIDE * SIDE; i++)
        EXPECT_NEAR(after[i], before[i], 0.02);
}

static bool find_companion(void *self, fw_bytes name, fw_bytes *content) {
    static const char LIBRARY[] = "newmtl flag\nKd 1 1 1\nd 0.99\nmap_Kd flag.png\n";
    *content = fw_is_companion_named("flag.mtl", name, true) ? fw_bytes_of(LIBRARY) : *(fw_bytes *)self;
    return true;
}

TEST_EACH(a_texture_lies_the_right_way_up_in_obj_and_glb, 4) {
    static const char FLAG[] = "mtllib flag.mtl\nusemtl flag\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                               "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    fw_bytes image = read_fixture(ctx, arena, row % 2 ? "quarters.jpg" : "quarters.png");
    const fw_mesh *mesh =
        fw_with_materials(ctx, arena, mesh_from_obj(ctx, arena, FLAG), &(fw_companions){find_companion, &image});
    FW_SCOPED_BUFFER(glb, ctx);
    EXPECT_OK(mesh && fw_write_mesh(ctx, mesh, &(fw_write_options){.format = FW_FORMAT_GLB}, &glb));
    fw_figure figure = figure_of(ctx, arena, row / 2 ? fw_read_mesh(ctx, arena, fw_buffer_bytes(&glb)) : mesh);
    const float *picture = photograph(ctx, arena, &figure, camera_at(fw_vec(0, 0, 0), 1));

    /* The PNG's last quarter is clear, and shows the grey background. */
    for (size_t quarter = 0; quarter < 4; quarter++) {
        const float *pixel = picture + 3 * ((8 + 16 * (quarter / 2)) * SIDE + 8 + 16 * (quarter % 2));
        for (size_t c = 0; c < 3; c++)
            EXPECT_NEAR(pixel[c], quarter < 3 ? c == quarter : row % 2 ? 1 : 0.35, 0.05);
    }
}

TEST(images_are_shrunk_and_bad_ones_left_out) {
    fw_bytes png = read_fixture(ctx, arena, "quarters.png");
    fw_image image;
    EXPECT_SURVIVES_NO_MEMORY(fw_read_image(ctx, arena, png, 2, &image));
    EXPECT(image.width == 2 && image.height == 2);
    EXPECT(memcmp(image.pixels, "\xff\0\0\xff\0\xff\0\xff\0\0\xff\xff\xff\xff\xff\0", 16) == 0);

    const fw_bytes bad[] = {{png.data, png.size / 2},
                            fw_bytes_of("RIFF....WEBPVP8 "),
                            read_fixture(ctx, arena, "too_wide.png"),
                            read_fixture(ctx, arena, "overlong.png")};
    for (size_t i = 0; i < FW_LENGTH(bad); i++) {
        EXPECT_OK(fw_read_image(ctx, arena, bad[i], 2, &image));
        EXPECT(!image.pixels);
    }
}

TEST(an_excerpt_is_coarser_but_keeps_close_sheets_apart) {
    /* A sheet of loose triangles, folded to lie on itself. */
    fw_mesh *sheet = subdivide(ctx, arena, grid_mesh(ctx, arena, 101));
    for (fw_vec3 *p = sheet->positions; p < sheet->positions + sheet->vertex_count; p++)
        *p = fw_vec(fabs(p->x - 50), p->y, 0.001 * p->x);
    fw_excerpt coarse;
    EXPECT_OK(fw_excerpt_mesh(ctx, arena, sheet, fw_vec(0, 0, 0), INFINITY, 3000, &coarse));
    EXPECT(coarse.mesh->face_count > 1500 && coarse.mesh->face_count < 4500);
    for (size_t v = 0; v < sheet->vertex_count; v++) {
        fw_vec3 moved = fw_sub(coarse.mesh->positions[coarse.vertex_of[v]], sheet->positions[v]);
        EXPECT(fw_length(moved) < 5 && fabs(moved.z) < 0.006);
    }
}

TEST(an_excerpt_names_the_triangles_that_it_took) {
    const fw_mesh *grid = grid_mesh(ctx, arena, 20);
    fw_excerpt part;
    EXPECT_SURVIVES_NO_MEMORY(fw_excerpt_mesh(ctx, arena, grid, fw_vec(5, 5, 0), 1.5, SIZE_MAX, &part));
    EXPECT(part.mesh->face_count == 2 * 4 * 4);
    for (size_t corner = 0; corner < part.mesh->corner_count; corner++) {
        uint32_t vertices[3];
        fw_mesh_triangle(grid, part.sources[corner / 3], vertices);
        EXPECT(fw_equal(part.mesh->positions[part.mesh->corners[corner]], grid->positions[vertices[corner % 3]]));
    }
}
