/* The library's operations that give a result, and its lists of shapes. */
#include "facewarp/facewarp.h"
#include "fixtures.h"
#include "library_support.h"

enum {
    SIDE = 6,
    COUNT = SIDE * SIDE
};

static void free_result(void *result) {
    fw_result_free(result);
}

static void free_warp(void *warp) {
    fw_warp_free(warp);
}

#define KEEP(handle, release) WORKS((handle) && fw_arena_defer(ctx, arena, release, handle))

/* A dome over the unit square, raised by `lift`. */
static fw_model *dome(fw_context *ctx, fw_arena *arena, fw_session *session, double lift) {
    double points[3 * COUNT];
    uint32_t corners[6 * COUNT];
    size_t triangles = 0;
    for (uint32_t v = 0; v < COUNT; v++) {
        uint32_t row = v / SIDE;
        double x = (v % SIDE) / (SIDE - 1.0), y = row / (SIDE - 1.0);
        memcpy(points + 3 * (size_t)v, (double[]){x, y, lift + x * (1 - x) + y * (1 - y)}, sizeof(double[3]));
        if (v % SIDE + 1 < SIDE && row + 1 < SIDE) {
            memcpy(corners + 3 * triangles, (uint32_t[]){v, v + 1, v + SIDE, v + 1, v + SIDE + 1, v + SIDE},
                   sizeof(uint32_t[6]));
            triangles += 2;
        }
    }
    fw_model *model = fw_model_create(session, points, COUNT, corners, NULL, triangles);
    KEEP(model, free_model);
    return model;
}

static const double *everywhere(fw_context *ctx, fw_arena *arena, double height) {
    fw_vec3 *deltas = FW_NEW(ctx, arena, fw_vec3, COUNT);
    for (size_t v = 0; v < COUNT; v++)
        deltas[v].z = height;
    return (const double *)deltas;
}

static fw_model *read_back(fw_context *ctx, fw_arena *arena, fw_session *session, void *file, const size_t *size) {
    WORKS(file);
    fw_model *model = fw_model_read(session, file, *size);
    fw_file_free(file);
    KEEP(model, free_model);
    return model;
}

static void expect_shape(fw_context *ctx, fw_session *session, const fw_model *model, size_t index, const char *name,
                         double height) {
    fw_vec3 deltas[COUNT];
    ck_assert_str_eq(fw_model_shape_name(model, index), name);
    WORKS(fw_model_shape_deltas(session, model, index, (double *)deltas));
    for (size_t v = 0; v < COUNT; v++)
        EXPECT_NEAR_VEC(deltas[v], fw_vec(0, 0, height), 1e-6);
}

TEST(many_shapes_are_written_listed_and_backed_up) {
    fw_session *session = open_session(ctx, arena, 1);
    fw_model_shape shapes[] = {{"up", everywhere(ctx, arena, 1)}, {"down", everywhere(ctx, arena, -2)}};
    fw_model_write_options options = fw_model_write_defaults();
    options.shapes = shapes;
    options.shape_count = 2;
    size_t size = 0;
    const fw_model *model = dome(ctx, arena, session, 0);
    model = read_back(ctx, arena, session, fw_model_write(session, model, NULL, &options, &size), &size);
    EXPECT(fw_model_shape_count(model) == 2 && !fw_model_shape_name(model, 2));

    shapes[0].deltas = everywhere(ctx, arena, 3);
    options.shape_count = 1;
    model = read_back(ctx, arena, session, fw_model_write(session, model, NULL, &options, &size), &size);
    expect_shape(ctx, session, model, 0, "up", 3);
    expect_shape(ctx, session, model, 1, "down", -2);
    expect_shape(ctx, session, model, 2, "up.original", 1);
    REFUSED(fw_model_shape_deltas(session, model, 3, (double[3 * COUNT]){0}), OUT_OF_RANGE, "3 shapes");

    options.format = "zip";
    char *zip = fw_model_write(session, model, NULL, &options, &size);
    WORKS(zip);
    EXPECT(memcmp(zip, "PK", 2) == 0 && memmem(zip, size, "up.obj", 6));
    fw_file_free(zip);
    options.format = "ply";
    REFUSED(fw_model_write(session, model, NULL, &options, &size), INVALID_FIELD, "cannot hold shapes");
    shapes[1].name = "up";
    options.shape_count = 2;
    REFUSED(fw_model_write(session, model, NULL, &options, &size), DUPLICATE_FIELD, "shapes[1]");
}

static void note_stage(void *stages, const char *stage) {
    fw_buffer_printf(stages, "%s ", stage);
}

TEST(a_transfer_tells_its_stages_and_its_result_outlives_all_else) {
    FW_SCOPED_BUFFER(stages, ctx);
    fw_session_options settings = fw_session_defaults();
    settings.cache_size = FW_GIB;
    fw_session *session = fw_session_create(&settings, NULL);
    fw_session_set_progress(session, note_stage, &stages);
    fw_result *result = NULL;
    {
        FW_SCOPED_ARENA(models);
        const fw_model *head = dome(ctx, &models, session, 0);
        fw_transfer_options options = fw_transfer_defaults();
        REFUSED(fw_model_transfer(session, head, head, NULL), MISSING_FIELD, "shapes");
        options.shapes = &(fw_model_shape){"up", everywhere(ctx, &models, 0.25)};
        options.shape_count = 1;
        fw_result_free(fw_model_transfer(session, head, head, &options));
        result = fw_model_transfer(session, head, head, &options);
        WORKS(result);
        EXPECT(fw_cache_usage_of(session->cache).hits == 1);
        options.landmarks = (fw_model_places){.count = 1, .vertices = (uint32_t[]){0}};
        REFUSED(fw_model_transfer(session, head, head, &options), MISSING_FIELD, "source_landmarks");
        options.source_landmarks = (fw_model_places){.count = 2, .points = (double[6]){0}};
        REFUSED(fw_model_transfer(session, head, head, &options), COUNT_MISMATCH, "2 items");
        options.adapt = 2;
        REFUSED(fw_model_transfer(session, head, head, &options), INVALID_FIELD, "adapt is 2");
    }
    fw_session_free(session);
    fw_buffer_putc(&stages, '\0');
    ck_assert_str_eq(stages.data, "correspond transfer correspond transfer ");

    session = open_session(ctx, arena, 1);
    KEEP(result, free_result);
    fw_vec3 deltas[COUNT];
    double value = -1;
    size_t size = 0;
    WORKS(fw_result_shape_deltas(session, result, 0, (double *)deltas));
    EXPECT_NEAR_VEC(deltas[7], fw_vec(0, 0, 0.25), 1e-6);
    EXPECT(fw_result_shape_count(result) == 1 && strcmp(fw_result_shape_name(result, 0), "up") == 0);
    EXPECT(fw_result_finding(result, "adapt", 0, &value) && value == 1);
    EXPECT(!fw_result_finding(result, "doubtful_shapes", 0, &value) && !fw_result_finding(result, "gap", 0, &value));
    expect_shape(ctx, session, read_back(ctx, arena, session, fw_result_write(session, result, NULL, &size), &size), 0,
                 "up", 0.25);
}

static bool refit_and_write(fw_session *session, const fw_model *const models[3], fw_vec3 *moved) {
    size_t size = 0;
    fw_model_write_options options = fw_model_write_defaults();
    options.as_shape = "lifted";
    fw_result *result = fw_model_refit(session, models[0], models[1], models[2], NULL);
    void *file = result ? fw_result_write(session, result, &options, &size) : NULL;
    bool is_done = file && fw_result_vertex_count(result) == COUNT && memmem(file, size, "lifted", 6);
    if (is_done)
        memcpy(moved, fw_result_positions(result), COUNT * sizeof *moved);
    fw_file_free(file);
    fw_result_free(result);
    return is_done;
}

TEST(a_refit_follows_the_body_and_every_failed_allocation_is_clean) {
    fw_session *session = open_session(ctx, arena, 1);
    const fw_model *const models[] = {dome(ctx, arena, session, 0.01), dome(ctx, arena, session, 0),
                                      dome(ctx, arena, session, 0.5)};
    fw_vec3 moved[COUNT];
    EXPECT_SURVIVES_NO_MEMORY(relay(ctx, session, refit_and_write(session, models, moved)));
    for (size_t v = 0; v < COUNT; v++)
        EXPECT_NEAR(moved[v].z, fw_model_positions(models[0])[3 * v + 2] + 0.5, 1e-9);
    fw_refit_options options = fw_refit_defaults();
    options.rigid = (const char *const[]){"teeth", NULL};
    REFUSED(fw_model_refit(session, models[0], models[1], models[2], &options), UNKNOWN_NAME, "rigid[0]");
    REFUSED(fw_model_refit(session, models[0], models[1], NULL, NULL), MISSING_FIELD, "after");
}

TEST(alignment_takes_a_shift_out_and_strict_refuses_it_without) {
    fw_session *session = open_session(ctx, arena, 1);
    const fw_model *model = dome(ctx, arena, session, 0);
    fw_warp *warp = fw_warp_at_points(session, model, fw_model_positions(model), COUNT, NULL);
    KEEP(warp, free_warp);
    double moved[3 * COUNT];
    fw_session_set_strict(session, true);
    REFUSED(fw_warp_apply(session, warp, everywhere(ctx, arena, 5), NULL, moved), STRICT, "far_targets");

    fw_session_set_strict(session, false);
    fw_warp_apply_options options = fw_warp_apply_defaults();
    options.align = "rigid";
    WORKS(fw_warp_apply(session, warp, everywhere(ctx, arena, 5), &options, moved));
    for (size_t i = 0; i < FW_LENGTH(moved); i++)
        EXPECT_NEAR(moved[i], fw_model_positions(model)[i], 1e-9);
}

static bool collect(void *file, const void *bytes, size_t size) {
    if (file)
        fw_buffer_append(file, bytes, size);
    return file;
}

static fw_model *shaped_dome(fw_context *ctx, fw_arena *arena, fw_session *session) {
    fw_model_write_options options = fw_model_write_defaults();
    options.shapes = (fw_model_shape[]){{"jawOpen", everywhere(ctx, arena, 1)}, {"down", everywhere(ctx, arena, -2)}};
    options.shape_count = 2;
    size_t size = 0;
    void *file = fw_model_write(session, dome(ctx, arena, session, 0), NULL, &options, &size);
    return read_back(ctx, arena, session, file, &size);
}

TEST(a_refit_without_after_carries_every_shape) {
    fw_session *session = open_session(ctx, arena, 1);
    fw_result *result =
        fw_model_refit(session, dome(ctx, arena, session, 0.01), shaped_dome(ctx, arena, session), NULL, NULL);
    KEEP(result, free_result);
    size_t size = 0;
    const fw_model *model = read_back(ctx, arena, session, fw_result_write(session, result, NULL, &size), &size);
    expect_shape(ctx, session, model, 0, "jawOpen", 1);
    expect_shape(ctx, session, model, 1, "down", -2);
}

TEST(shapes_are_edited_and_previewed) {
    fw_session *session = open_session(ctx, arena, 1);
    char name[] = "image";
    fw_shapes_options options = fw_shapes_defaults();
    options.add = &(fw_model_shape){"eyeBlink_L", everywhere(ctx, arena, 3)};
    options.add_count = 1;
    options.drop = (const char *const[]){"jaw*", NULL};
    options.mirror = (const char *const[]){name, "down", NULL};
    options.rename = (const char *const[]){"down", "sink", "arkit", NULL};
    fw_result *result = fw_model_shapes(session, shaped_dome(ctx, arena, session), &options);
    KEEP(result, free_result);
    name[0] = '?';
    size_t size = 0;
    const fw_model *model = read_back(ctx, arena, session, fw_result_write(session, result, NULL, &size), &size);
    EXPECT(fw_result_shape_count(result) == 3 && fw_model_shape_count(model) == 3);
    expect_shape(ctx, session, model, 0, "sink", -2);
    expect_shape(ctx, session, model, 1, "eyeBlinkLeft", 3);
    expect_shape(ctx, session, model, 2, "image", -2);

    /* A PNG's width is at byte 16, most significant first: here two pictures and the gap between them. */
    fw_sheet_options sheet = fw_sheet_defaults();
    sheet.shapes = (const char *const[]){"s*", NULL};
    sheet.picture_size = 64;
    uint8_t *files[] = {fw_model_preview(session, model, &sheet, &size), fw_result_preview(session, result, &size)};
    WORKS(files[0] && files[1]);
    EXPECT(256 * files[0][18] + files[0][19] == 130 && 256 * files[1][18] + files[1][19] == 514);
    fw_file_free(files[0]);
    fw_file_free(files[1]);
}

TEST(a_rig_keeps_the_models_own_shapes_by_default) {
    fw_session *session = open_session(ctx, arena, 1);
    fw_bytes head = read_fixture(ctx, arena, "api/examples/meshes/head.obj");
    fw_model *model = fw_model_read(session, head.data, head.size);
    KEEP(model, free_model);
    fw_model_write_options options = fw_model_write_defaults();
    options.as_shape = "jawOpen";
    size_t size = 0;
    model = read_back(ctx, arena, session, fw_model_write(session, model, fw_model_positions(model), &options, &size),
                      &size);

    fw_result *result = fw_model_rig(session, model, NULL);
    KEEP(result, free_result);
    model = read_back(ctx, arena, session, fw_result_write(session, result, NULL, &size), &size);
    EXPECT(fw_model_shape_count(model) == 67 && model->mesh->shapes[0].count == 0);
}

TEST(a_take_of_weights_plays_from_a_file_or_a_table) {
    static const char CSV[] = "time,JawOpen,down\n0,0,0\n0.2,1,0.25\n";
    const fw_model_take takes[] = {
        {.file = CSV, .file_size = sizeof CSV - 1},
        {NULL, 0, (const char *const[]){"JawOpen", "down", NULL}, (const double[]){0, 0, 0.5, 0.125, 1, 0.25}, 3}};
    fw_session *session = open_session(ctx, arena, 1);
    const fw_model *model = shaped_dome(ctx, arena, session);
    fw_play_options options = fw_play_defaults();
    options.fps = 10;
    for (size_t i = 0; i < FW_LENGTH(takes); i++) {
        FW_SCOPED_BUFFER(cache, ctx);
        WORKS(fw_model_write_point_cache(session, model, &takes[i], &options, "f32", collect, &cache));
        float frames[3][COUNT][3];
        EXPECT(cache.size == sizeof frames);
        memcpy(frames, cache.data, sizeof frames);
        for (size_t f = 0; f < 3; f++)
            EXPECT_NEAR(frames[f][7][2], fw_model_positions(model)[3 * 7 + 2] + 0.25 * (double)f, 1e-6);

        size_t size = 0;
        fw_result *result = fw_model_play(session, model, &takes[i], &options);
        KEEP(result, free_result);
        void *file = fw_result_write(session, result, NULL, &size);
        EXPECT(file && memmem(file, size, "\"path\":\"weights\"", 16));
        fw_file_free(file);
    }
    REFUSED(fw_model_play(session, model, &(fw_model_take){0}, NULL), INVALID_FIELD, "no names");
}

TEST(a_take_becomes_a_point_cache_or_an_animation) {
    FW_SCOPED_BUFFER(cache, ctx);
    fw_session *session = open_session(ctx, arena, 1);
    const fw_model *model = dome(ctx, arena, session, 0);
    fw_warp_options rigid = fw_warp_defaults();
    rigid.kernel = "linear";
    fw_warp *warp = fw_warp_at_vertices(session, model, (uint32_t[]){0}, 1, &rigid);
    KEEP(warp, free_warp);

    /* The middle frame is missing, and gets filled in. */
    const double frames[] = {0, 0, 0, NAN, NAN, NAN, 0, 0, 0.2};
    WORKS(fw_warp_write_point_cache(session, warp, frames, 3, NULL, "f32", collect, &cache));
    EXPECT(cache.size == 3 * sizeof(float[COUNT][3]));
    for (size_t frame = 0; frame < 3; frame++)
        EXPECT_NEAR(((float *)cache.data)[3 * (frame * COUNT + 7) + 2],
                    fw_model_positions(model)[3 * 7 + 2] + 0.1 * (double)frame, 1e-6);
    REFUSED(fw_warp_write_point_cache(session, warp, frames, 3, NULL, NULL, collect, NULL), IO, "writer");
    REFUSED(fw_warp_write_point_cache(session, warp, frames, 3, NULL, "glb", collect, &cache), UNKNOWN_FORMAT,
            "pc2, mdd");

    fw_result *result = fw_warp_animate(session, warp, frames, 3, NULL);
    KEEP(result, free_result);
    size_t size = 0;
    void *file = fw_result_write(session, result, NULL, &size);
    EXPECT(file && memmem(file, size, "\"animations\"", 12));
    fw_vec3 deltas[COUNT];
    WORKS(fw_model_shape_deltas(session, read_back(ctx, arena, session, file, &size), 0, (double *)deltas));
    EXPECT_NEAR(fabs(deltas[7].z), 0.2, 1e-6);
    fw_model_write_options json = fw_model_write_defaults();
    json.format = "json";
    REFUSED(fw_result_write(session, result, &json, &size), INVALID_FIELD, "animation");

    fw_animate_options options = fw_animate_defaults();
    options.rest_frame = 3;
    REFUSED(fw_warp_animate(session, warp, frames, 3, &options), OUT_OF_RANGE, "rest_frame");
    REFUSED(fw_warp_animate(session, warp, frames + 3, 1, NULL), INVALID_FIELD, "every frame");
    REFUSED(fw_warp_animate(session, warp, (double[]){0, INFINITY, 0}, 1, NULL), INVALID_FIELD, "frame 0");
}
