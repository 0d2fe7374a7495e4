#include "preview/preview.h"

#include "fixtures.h"
#include "formats/image.h"
#include "preview/label.h"

enum {
    SIZE = 96,
    LABEL = 22, /* one line */
    GUTTER = 2
};

static fw_image sheet_of(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_preview_options options) {
    FW_SCOPED_BUFFER(png, ctx);
    fw_image image;
    EXPECT_OK(fw_preview(ctx, mesh, &options, &png) && fw_read_image(ctx, arena, fw_buffer_bytes(&png), 8192, &image));
    EXPECT(image.pixels);
    return image;
}

/* Clay is redder than the grey behind it. */
static bool is_clay(const fw_image *image, size_t x, size_t y) {
    const uint8_t *pixel = image->pixels + 4 * (y * image->width + x);
    return pixel[0] > pixel[2];
}

TEST(each_shape_has_a_tile_after_the_neutral_and_stays_in_view) {
    const fw_mesh *square = grid_mesh(ctx, arena, 2);
    const uint32_t all[] = {0, 1, 2, 3};
    const fw_vec3 right[] = {fw_vec(1, 0, 0), fw_vec(1, 0, 0), fw_vec(1, 0, 0), fw_vec(1, 0, 0)};
    const fw_vec3 up[] = {fw_vec(0, 1, 0), fw_vec(0, 1, 0), fw_vec(0, 1, 0), fw_vec(0, 1, 0)};
    const fw_shape shapes[] = {{"right", 4, all, right}, {"up", 4, all, up}};
    fw_image image = sheet_of(ctx, arena, square, (fw_preview_options){shapes, 2, NULL, SIZE});
    EXPECT(image.width == 2 * SIZE + GUTTER && image.height == 2 * (SIZE + LABEL));

    static const size_t QUARTERS[] = {2, 3, 0, 4}; /* that the square is in; the last tile is empty */
    for (size_t tile = 0; tile < 4; tile++)
        for (size_t quarter = 0; quarter < 4; quarter++)
            EXPECT(is_clay(&image, tile % 2 * (SIZE + GUTTER) + (1 + quarter % 2 * 2) * SIZE / 4,
                           tile / 2 * (SIZE + LABEL) + (1 + quarter / 2 * 2) * SIZE / 4) ==
                   (quarter == QUARTERS[tile]));
}

TEST(a_face_looks_the_same_in_any_pose) {
    fw_mesh *mesh = fixture_mesh(ctx, arena, "character.glb");
    fw_face_frame frame = {fw_vec(0, mesh->bounds.max.y - 0.12, 0.08), fw_vec(1, 0, 0), fw_vec(0, 1, 0),
                           fw_vec(0, 0, 1), 0.09};
    fw_image upright = sheet_of(ctx, arena, mesh, (fw_preview_options){.face = &frame, .size = SIZE});

    for (fw_vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        *p = fw_vec(64 * p->y, 64 * p->z, 64 * p->x);
    frame = (fw_face_frame){fw_vec(64 * frame.origin.y, 64 * 0.08, 0), fw_vec(0, 0, 1), fw_vec(1, 0, 0),
                            fw_vec(0, 1, 0), 64 * 0.09};
    fw_image lying = sheet_of(ctx, arena, mesh, (fw_preview_options){.face = &frame, .size = SIZE});
    EXPECT(is_clay(&upright, SIZE / 2, SIZE / 2));
    for (size_t i = 0; i < 4 * SIZE * SIZE; i++)
        EXPECT_NEAR(lying.pixels[i], upright.pixels[i], 2);
}

static const uint8_t *label_of(fw_context *ctx, fw_arena *arena, const char *text) {
    fw_canvas box = {FW_NEW(ctx, arena, uint8_t, 3 * SIZE * LABEL), SIZE, LABEL, 3 * SIZE};
    fw_draw_label(&box, text, 1);
    return box.pixels;
}

static bool look_alike(fw_context *ctx, fw_arena *arena, const char *a, const char *b) {
    return memcmp(label_of(ctx, arena, a), label_of(ctx, arena, b), 3 * SIZE * LABEL) == 0;
}

TEST(labels_show_any_script_and_keep_both_ends) {
    /* The kanji for "one" is a single level stroke, about as wide as two letters. */
    const uint8_t *one = label_of(ctx, arena, "一");
    size_t longest = 0;
    for (size_t y = 0; y < LABEL; y++) {
        size_t lit = 0;
        for (size_t x = 0; x < SIZE; x++)
            lit += one[3 * (y * SIZE + x)] > 0;
        EXPECT(lit < 4 || longest < 4);
        longest = fw_max_size(longest, lit);
    }
    EXPECT(longest >= 13 && longest <= 16);

    EXPECT(look_alike(ctx, arena, "mouthLowerDownLeft", "mout…wnLeft"));
    EXPECT(look_alike(ctx, arena, "a\xff😀", "a\uFFFD\uFFFD"));
    EXPECT(!look_alike(ctx, arena, "%s%n<b>", "%s%n<i>"));
    EXPECT(fw_count_label_lines("まばたきまばたき", SIZE, 1) == 2);
}

TEST(limits_are_refused_and_so_is_each_allocation) {
    const fw_mesh *square = grid_mesh(ctx, arena, 2);
    const fw_shape shape = {"still", 0, NULL, NULL};
    FW_SCOPED_BUFFER(png, ctx);
    EXPECT_ERROR(fw_preview(ctx, square, &(fw_preview_options){.size = 1025}, &png), FW_ERROR_OUT_OF_RANGE,
                 "64 to 1024");
    EXPECT_ERROR(fw_preview(ctx, square, &(fw_preview_options){&shape, 76, NULL, 1024}, &png), FW_ERROR_LIMIT_EXCEEDED,
                 "75 shapes");
    EXPECT_ERROR(fw_preview(ctx, mesh_from_obj(ctx, arena, "v 0 0 0\n"), &(fw_preview_options){0}, &png),
                 FW_ERROR_UNSOLVABLE, "only points");
    EXPECT_SURVIVES_NO_MEMORY((fw_buffer_release(&png), png = (fw_buffer){.budget = ctx->budget},
                               fw_preview(ctx, square, &(fw_preview_options){&shape, 1, NULL, 64}, &png)));
}
