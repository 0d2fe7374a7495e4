#include <pthread.h>

#include "facewarp/facewarp.h"
#include "library_support.h"

static const double SQUARE[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
static const uint32_t CORNERS[] = {0, 1, 2, 3};
static const uint32_t QUAD[] = {0, 4};
static const double UP[] = {0, 0, 1};

#define WITH_A_SQUARE                                                                                                  \
    fw_session *session = open_session(ctx, arena, 1);                                                                 \
    fw_model *square = fw_model_create(session, SQUARE, 4, CORNERS, QUAD, 1);                                          \
    WORKS(square &&fw_arena_defer(ctx, arena, free_model, square))

TEST(a_gaussian_warp_follows_the_formula_and_outlives_its_model) {
    fw_session *session = open_session(ctx, arena, 1);
    fw_model *model = fw_model_create(session, SQUARE, 4, NULL, NULL, 0);
    fw_warp_options options = fw_warp_defaults();
    options.kernel = "Gaussian";
    options.c = 2;
    fw_warp *warp = fw_warp_at_points(session, model, SQUARE, 1, &options);
    WORKS(warp);
    fw_model_free(model);
    double weights[] = {1, 1, -2, 0}, moved[12];
    fw_warp_apply_options apply = fw_warp_apply_defaults();
    apply.strength = 3;
    apply.weights = weights;
    WORKS(fw_warp_apply(session, warp, UP, &apply, moved));
    const double expected[] = {0, 0, 3, 1, 0, 3 * exp(-0.25), 1, 1, -6 * exp(-0.5), 0, 1, 0};
    for (size_t i = 0; i < 12; i++)
        EXPECT_NEAR(moved[i], expected[i], 1e-12);
    fw_warp_free(warp);
}

TEST(an_obj_takes_its_materials_and_unit_to_gltf) {
    fw_session *session = open_session(ctx, arena, 1);
    const char obj[] = "mtllib a.mtl\nv 0 0 0\nv 50 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n";
    char mtl[] = "newmtl red\nKd 1 0 0\n";
    fw_model *model = fw_model_read_with(session, obj, strlen(obj), &(fw_model_file){"x/A.mtl", mtl, strlen(mtl)}, 1);
    WORKS(model && fw_arena_defer(ctx, arena, free_model, model));
    memset(mtl, 'x', sizeof mtl);
    fw_model_write_options options = fw_model_write_defaults();
    options.format = "gltf";
    options.units = "cm";
    size_t size = 0;
    char *file = fw_model_write(session, model, NULL, &options, &size);
    WORKS(file);
    EXPECT(strstr(file, "\"baseColorFactor\":[1,0,0,1]") && strstr(file, "\"max\":[0.5,"));
    fw_file_free(file);
    options.format = "vrm";
    REFUSED(fw_model_write(session, model, NULL, &options, &size), INVALID_FIELD, "is a VRM");
}

TEST(a_file_keeps_its_text_and_borrows_nothing) {
    fw_session *session = open_session(ctx, arena, 1);
    char text[] = "# mine\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 3 1 2\n";
    fw_model *model = fw_model_read(session, text, strlen(text));
    WORKS(model);
    memset(text, 'x', sizeof text);
    EXPECT(fw_model_vertex_count(model) == 3 && fw_model_face_count(model) == 1 && fw_model_positions(model)[3] == 1);
    EXPECT(fw_model_face_starts(model)[1] == 3 && fw_model_corners(model)[0] == 2);
    size_t size = 0;
    char *file = fw_model_write(session, model, SQUARE, NULL, &size);
    WORKS(file);
    ck_assert_str_eq(file, "# mine\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf 3 1 2\n");
    EXPECT(size == strlen(file));
    fw_file_free(file);
    fw_model_free(model);
}

TEST(triangles_need_no_face_starts) {
    fw_session *session = open_session(ctx, arena, 1);
    fw_model *model = fw_model_create(session, SQUARE, 4, (uint32_t[]){0, 1, 2, 0, 2, 3}, NULL, 2);
    WORKS(model);
    EXPECT(memcmp(fw_model_face_starts(model), (uint32_t[]){0, 3, 6}, 3 * sizeof(uint32_t)) == 0);
    fw_model_free(model);
}

/* Every call in turn: lifts vertex 0 by 1, saves that as a shape, and averages it with the same lift at strength 3. */
static bool blend_a_saved_shape(fw_session *session, double *blended) {
    double lifted[12];
    size_t size = 0;
    fw_model_write_options write = fw_model_write_defaults();
    write.format = "json";
    write.as_shape = "lift";
    fw_blend_source sources[] = {fw_blend_source_defaults(), fw_blend_source_defaults()};
    sources[0].shape = "lift";
    sources[1].positions = lifted;
    sources[1].strength = 3;
    fw_model *square = fw_model_create(session, SQUARE, 4, CORNERS, QUAD, 1);
    fw_warp *warp = square ? fw_warp_at_vertices(session, square, CORNERS, 4, NULL) : NULL;
    bool applied = warp && fw_warp_apply(session, warp, (double[12]){0, 0, 1}, NULL, lifted);
    void *file = applied ? fw_model_write(session, square, lifted, &write, &size) : NULL;
    fw_model *saved = file ? fw_model_read(session, file, size) : NULL;
    bool done = saved && fw_blend(session, saved, sources, 2, NULL, blended);
    fw_model_free(saved);
    fw_file_free(file);
    fw_warp_free(warp);
    fw_model_free(square);
    return done;
}

TEST(a_saved_shape_blends_and_every_failed_allocation_is_clean) {
    fw_session *session = open_session(ctx, arena, 1);
    double blended[12];
    EXPECT_SURVIVES_NO_MEMORY(relay(ctx, session, blend_a_saved_shape(session, blended)));
    for (size_t i = 0; i < 12; i++)
        EXPECT_NEAR(blended[i], i == 2 ? 2 : SQUARE[i], 1e-6);
}

TEST(sources_add_from_their_own_neutral_under_weights) {
    WITH_A_SQUARE;
    fw_blend_source smile = fw_blend_source_defaults();
    smile.positions = (double[12]){5, 5, 7, 0, 0, 1};
    smile.neutral = (double[12]){5, 5, 5};
    smile.weights = (double[]){0.5, 0, 1, 1};
    fw_blend_options options = fw_blend_defaults();
    options.combine = "add";
    double moved[12];
    WORKS(fw_blend(session, square, (fw_blend_source[]){smile, smile}, 2, &options, moved));
    for (size_t i = 0; i < 12; i++)
        EXPECT_NEAR(moved[i], i == 2 ? 2 : SQUARE[i], 0);
}

TEST(warnings_and_errors_last_for_one_call) {
    WITH_A_SQUARE;
    size_t size = 0;
    const double folded[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0.6, 0.4, 0};
    fw_file_free(fw_model_write(session, square, folded, NULL, &size));
    EXPECT(fw_session_warning(session, 0) && !fw_session_warning(session, 1));
    ck_assert_str_eq(fw_session_warning(session, 0)->code, "flipped_triangles");
    REFUSED(fw_model_read(session, "", 0), INVALID_FILE, "empty");
    EXPECT(!fw_session_warning(session, 0));
    fw_file_free(fw_model_write(session, square, NULL, NULL, &size));
    EXPECT(fw_session_error(session)->code == FW_OK);
}

TEST(bad_models_are_refused_by_name) {
    WITH_A_SQUARE;
    size_t size = 0;
    REFUSED(fw_model_read(session, NULL, 9), MISSING_FIELD, "bytes");
    REFUSED(fw_model_create(session, NULL, 4, NULL, NULL, 0), MISSING_FIELD, "positions");
    REFUSED(fw_model_create(session, SQUARE, 0, NULL, NULL, 0), INVALID_FIELD, "no vertices");
    REFUSED(fw_model_create(session, SQUARE, SIZE_MAX, NULL, NULL, 0), LIMIT_EXCEEDED, "vertices");
    REFUSED(fw_model_create(session, SQUARE, 4, CORNERS, NULL, SIZE_MAX), LIMIT_EXCEEDED, "faces");
    REFUSED(fw_model_create(session, SQUARE, 4, NULL, QUAD, 1), MISSING_FIELD, "corners");
    REFUSED(fw_model_create(session, SQUARE, 3, CORNERS, QUAD, 1), OUT_OF_RANGE, "corners[3]");
    REFUSED(fw_model_create(session, SQUARE, 4, CORNERS, (uint32_t[]){1, 4}, 1), INVALID_FIELD, "face_starts[0]");
    REFUSED(fw_model_create(session, SQUARE, 4, CORNERS, (uint32_t[]){0, 4, 3}, 2), INVALID_FIELD, "face 1");
    REFUSED(fw_model_create(session, (double[]){0, NAN, 0}, 1, NULL, NULL, 0), INVALID_FIELD, "point 0");
    REFUSED(fw_model_write(session, square, (double[12]){[11] = INFINITY}, NULL, &size), INVALID_FIELD, "point 3");
    REFUSED(fw_model_write(session, square, NULL, NULL, NULL), MISSING_FIELD, "size");
    fw_model_write_options options = fw_model_write_defaults();
    options.format = "usd";
    REFUSED(fw_model_write(session, square, NULL, &options, &size), UNKNOWN_FORMAT, "obj, ");
    EXPECT(!fw_model_read(NULL, "v 0 0 0", 7) && fw_session_error(NULL)->code == FW_ERROR_MISSING_FIELD);
    EXPECT(fw_model_vertex_count(NULL) == 0 && !fw_model_positions(NULL));
}

TEST(bad_deformations_are_refused_by_name) {
    WITH_A_SQUARE;
    double moved[12];
    fw_warp_options options = fw_warp_defaults();
    options.c = NAN;
    REFUSED(fw_warp_at_points(session, square, SQUARE, 1, &options), INVALID_FIELD, "c is nan");
    options.kernel = "gauss";
    REFUSED(fw_warp_at_points(session, square, SQUARE, 1, &options), INVALID_FIELD, "thin_plate");
    REFUSED(fw_warp_at_points(session, NULL, SQUARE, 1, NULL), MISSING_FIELD, "model");
    REFUSED(fw_warp_at_points(session, square, SQUARE, 0, NULL), INVALID_FIELD, "no landmarks");
    REFUSED(fw_warp_at_vertices(session, square, QUAD, 2, NULL), OUT_OF_RANGE, "landmarks[1]");
    fw_warp *warp = fw_warp_at_vertices(session, square, (uint32_t[]){2, 2}, 2, NULL);
    REFUSED(fw_warp_apply(session, warp, SQUARE, NULL, moved), CONFLICTING_LANDMARKS, "0 and 1");
    REFUSED(fw_warp_apply(session, warp, NULL, NULL, moved), MISSING_FIELD, "displacements");
    REFUSED(fw_warp_apply(session, warp, SQUARE, NULL, NULL), MISSING_FIELD, "positions");
    fw_warp_apply_options apply = fw_warp_apply_defaults();
    apply.strength = 1e30;
    REFUSED(fw_warp_apply(session, warp, (double[]){9, 0, 0, 9, 0, 0}, &apply, moved), UNSOLVABLE, "1e30");
    apply.weights = (double[]){0, 0, NAN, 0};
    REFUSED(fw_warp_apply(session, warp, SQUARE, &apply, moved), INVALID_FIELD, "weights[2]");
    fw_warp_free(warp);
    fw_blend_source source = fw_blend_source_defaults();
    REFUSED(fw_blend(session, square, &source, 0, NULL, moved), INVALID_FIELD, "no sources");
    REFUSED(fw_blend(session, square, &source, 1, NULL, moved), MISSING_FIELD, "sources[0]");
    source.shape = "smile";
    REFUSED(fw_blend(session, square, &source, 1, NULL, moved), UNKNOWN_NAME, "smile");
}

TEST(shorter_structs_get_defaults_and_unknown_sizes_are_refused) {
    WITH_A_SQUARE;
    struct {
        size_t size;
        const double *positions;
    } older[] = {{sizeof older[0], (double[12]){0, 0, 2}}, {sizeof older[0], (double[12]){0, 0, 4}}};
    double moved[12];
    WORKS(fw_blend(session, square, (const fw_blend_source *)older, 2, NULL, moved));
    EXPECT_NEAR(moved[2], 3, 0);
    REFUSED(fw_warp_at_points(session, square, SQUARE, 1, &(fw_warp_options){0}), INVALID_FIELD, "defaults");
    EXPECT_ERROR(fw_session_create(&(fw_session_options){.size = 64}, &ctx->error), FW_ERROR_INVALID_FIELD, "newer");
}

typedef struct caller {
    fw_session *session;
    const fw_warp *warp;
    const double *displacements;
    double *positions;
    pthread_t thread;
} caller;

static void *apply_warp(void *argument) {
    caller *self = argument;
    return fw_warp_apply(self->session, self->warp, self->displacements, NULL, self->positions) ? self : NULL;
}

TEST(threads_share_a_warp_and_agree_whatever_their_workers) {
    const size_t vertices = 20000, landmarks = 50, threads[] = {1, 4, 0};
    fw_session *session = open_session(ctx, arena, 2);
    const double *points = (double *)random_points(ctx, arena, vertices, 1);
    const double *moves = (double *)random_points(ctx, arena, landmarks, 0.1);
    fw_model *cloud = fw_model_create(session, points, vertices, NULL, NULL, 0);
    fw_warp *warp = fw_warp_at_points(session, cloud, points, landmarks, NULL);
    WORKS(warp);
    caller callers[FW_LENGTH(threads)];
    for (size_t i = 0; i < FW_LENGTH(callers); i++) {
        callers[i] =
            (caller){open_session(ctx, arena, threads[i]), warp, moves, FW_NEW(ctx, arena, double, 3 * vertices), 0};
        EXPECT(pthread_create(&callers[i].thread, NULL, apply_warp, &callers[i]) == 0);
    }
    for (size_t i = 0; i < FW_LENGTH(callers); i++) {
        void *result = NULL;
        EXPECT(pthread_join(callers[i].thread, &result) == 0 && result);
        for (size_t k = 0; k < 3 * vertices; k++)
            EXPECT(callers[i].positions[k] == callers[0].positions[k]);
    }
    for (size_t k = 0; k < 3 * landmarks; k++)
        EXPECT_NEAR(callers[0].positions[k], points[k] + moves[k], 1e-9);
    fw_warp_free(warp);
    fw_model_free(cloud);
}
