#include "formats/lists/shape_take.h"

#include "base/buffer.h"
#include "mocap/shape_playback.h"
#include "support.h"

#define CATEGORIES(jaw, blink)                                                                                         \
    "[{\"index\": 1, \"score\": " jaw ", \"categoryName\": \"jawOpen\", \"displayName\": \"\"},"                       \
    " {\"index\": 2, \"score\": " blink ", \"categoryName\": \"eyeBlinkLeft\"}]"
#define RESULT(jaw, blink)                                                                                             \
    "{\"faceLandmarks\": [[{\"x\": 0}]], \"faceBlendshapes\": [{\"categories\": " CATEGORIES(                          \
        jaw, blink) ", \"headIndex\": -1}]}"

/* Each is four frames at 30 a second, of which the third is lost. A file that states no rate is given 30. */
static const char *const SAME_TAKE[] = {
    "Timecode,BlendShapeCount,JawOpen,EyeBlinkLeft,HeadYaw\n10:00:00:56.250,3,0,1,9\n10:00:00:58.250,3,0.25,1,9\n"
    "10:00:01:02.250,3,0.75,0,9\n",
    "Timecode,BlendShapeCount,JawOpen,EyeBlinkLeft\n23:59:59:28,2,0,1\n23:59:59:29,2,0.5,1\n23:59:59:29,2,0.25,1\n"
    "00:00:00:00,0\n00:00:00:01,2,0.75,0\n",
    ",timeCode,blendShapes.JawOpen,blendShapes.EyeBlinkLeft\n0,0.0,0,1\n1,0.03333333,0.25,1\n2,0.1,0.75,0\n",
    "Take 1;;\r\n;;\r\nTime (ms);eyeBlink_L;jawOpen;note\r\nms;-;-\r\n0;1;0;hello\r\n33;1;0,25;\r\n100;0;0,75;bye\r\n",
    "jawOpen,eyeBlinkLeft\n0,1\n0.25,1\nNaN,\n0.75,0\n",
    "# frame jawOpen eyeBlinkLeft\n5 0 1\n6 0.25 1\n8 0.75 0\n",
    "fps,60\nframe,jawOpen (%),eyeBlinkLeft\n0,0,100%\n2,25,100%\n6,75,0%\n",
    "frame\tjawOpen\teyeBlinkLeft\n0\t0\t100\n1\t25\t100\n3\t75\t0\n",
    "{\"exportFps\": 30, \"trackPath\": \"a.wav\", \"numPoses\": 2, \"numFrames\": 4, \"facsNames\": [\"jawOpen\","
    " \"eyeBlinkLeft\"], \"weightMat\": [[0, 1], [0.25, 1], [0.5, 0.5], [0.75, 0]], \"joints\": [\"jaw\"],"
    " \"rotations\": [[[0, 0, 0, 1]]]}",
    "[" RESULT("0", "1") "," RESULT("0.25", "1") ", {\"faceBlendshapes\": []}," RESULT("0.75", "0") "]",
    "{\"frames\": [{\"timestamp_ms\": 1000, \"faces\": 1, \"face_blendshapes\": [" CATEGORIES(
        "0", "1") "]},"
                  " {\"timestamp_ms\": 1033, \"face_blendshapes\": [" CATEGORIES(
                      "0.25", "1") "]},"
                                   " {\"timestamp_ms\": 1100, \"face_blendshapes\": [" CATEGORIES(
                                       "0.75", "0") "," CATEGORIES("1", "1") "]}]}",
    "[{\"time\": 2, \"jawOpen\": 0, \"eyeBlinkLeft\": 1}, {\"eyeBlinkLeft\": 1, \"jawOpen\": 0.25}, null,"
    " {\"time\": 2.1, \"blendshapes\": {\"jawOpen\": 0.75, \"eyeBlinkLeft\": 0}}]",
    "{\"names\": [\"jawOpen\", \"eyeBlinkLeft\"], \"metadata\": {\"fps\": 60}, \"frames\": [{\"frame\": 0, \"weights\":"
    " [0, 1]}, {\"frame\": 2, \"weights\": [0.25, 1]}, {\"frame\": 6, \"weights\": [0.75, 0]}]}",
    "{\"time\": [0, 0.0333, 0.1], \"jawOpen\": [0, 0.25, 0.75], \"eyeBlinkLeft\": [1, 1, 0]}",
};

static const fw_mesh *rigged_square(fw_context *ctx, fw_arena *arena) {
    static const uint32_t CORNERS[] = {0, 3};
    static const fw_vec3 DELTAS[] = {{.axis = {0, 0, 4}}, {.axis = {0, 2, 0}}};
    static fw_shape shapes[] = {
        {"AK_25_JawOpen", 2, CORNERS, DELTAS}, {"grin", 1, CORNERS, DELTAS}, {"eyeBlink_L", 1, CORNERS, DELTAS + 1}};
    fw_mesh *mesh = grid_mesh(ctx, arena, 2);
    mesh->shapes = shapes;
    mesh->shape_count = FW_LENGTH(shapes);
    return mesh;
}

static bool play(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const char *text, fw_shape_playback *playback) {
    fw_shape_take take;
    return fw_read_shape_take(ctx, arena, fw_bytes_of(text), 30, &take) &&
           fw_start_playback(ctx, arena, mesh, &take, playback);
}

TEST_EACH(plays_every_layout, FW_LENGTH(SAME_TAKE)) {
    const fw_mesh *mesh = rigged_square(ctx, arena);
    fw_shape_playback playback;
    EXPECT_SURVIVES_NO_MEMORY(play(ctx, arena, mesh, SAME_TAKE[row], &playback));
    EXPECT(fw_playback_frame_count(&playback, 30) == 4 &&
           playback.take.fps == (strstr(SAME_TAKE[row], "60") ? 60 : 30));
    EXPECT(playback.idle_count == (row == 0) && (row > 0 || strcmp(playback.idle_columns[0], "HeadYaw") == 0));
    for (size_t f = 0; f < 4; f++) {
        double weights[3];
        fw_playback_weights(&playback, (double)f / 30, weights);
        EXPECT_NEAR(weights[0], 0.25 * (double)f, 0.005);
        EXPECT_NEAR(weights[1], 0, 0);
        EXPECT_NEAR(weights[2], ((double[]){1, 1, 0.5, 0})[f], 0.005);
    }
}

TEST(adds_up_the_shapes_and_holds_the_ends) {
    fw_shape_playback playback;
    double weights[3];
    fw_vec3 positions[4];
    EXPECT_OK(play(ctx, arena, rigged_square(ctx, arena), "jawOpen,eyeBlinkLeft\n,0.5\n0.25,\n", &playback));
    EXPECT(playback.take.filled_count == 2);
    fw_playback_weights(&playback, 9, weights);
    fw_playback_positions(&playback, weights, positions);
    EXPECT_NEAR_VEC(positions[0], fw_vec(0, 1, 1), 1e-12);
    EXPECT_NEAR_VEC(positions[1], fw_vec(1, 0, 0), 0);
    EXPECT_NEAR_VEC(positions[3], fw_vec(1, 1.5, 0), 1e-12);
}

TEST(keeps_the_times_of_uneven_keys) {
    fw_shape_take take;
    EXPECT_OK(fw_read_shape_take(ctx, arena, fw_bytes_of("time,a\n1,0\n1.5,0\n2,0\n2.1,1\n2.5,0\n"), 24, &take));
    EXPECT(take.row_count == 5 && take.fps == 30 && take.weights[3] == 1);
    EXPECT_NEAR(take.times[3], 1.1, 1e-12);
}

TEST(a_lone_result_is_one_frame) {
    fw_shape_take take;
    EXPECT_OK(fw_read_shape_take(ctx, arena, fw_bytes_of(RESULT("0.25", "1")), 24, &take));
    EXPECT(take.row_count == 1 && take.column_count == 2 && take.fps == 24 && take.weights[0] == 0.25);
}

static const struct {
    const char *text;
    fw_error_code code;
    const char *words;
} REFUSED[] = {
    {"0,1\n1,0\n", FW_ERROR_INVALID_FILE, "needs a header"},
    {"time,jawOpen\n", FW_ERROR_INVALID_FILE, "needs a header"},
    {"time,jawOpen\n0,0,5\n", FW_ERROR_INVALID_FILE, "line 2 has more cells"},
    {"time,jawOpen\n0,0,5\n1,1\n", FW_ERROR_INVALID_FILE, "line 2"},
    {"time,jawOpen\n0,1\n1,0,5\n", FW_ERROR_INVALID_FILE, "line 3: there are 3 cells"},
    {"time,jawOpen\n0,#REF!\n1,1\n", FW_ERROR_INVALID_FILE, "line 2: column 2 holds \"#REF!\""},
    {"time,jawOpen,jawOpen\n0,1,1\n", FW_ERROR_INVALID_FILE, "two columns"},
    {"time,jawOpen\n5,1\n6,1\n0,1\n", FW_ERROR_INVALID_FILE, "line 4: the time goes back"},
    {"time,jawOpen\n0,\n", FW_ERROR_INVALID_FILE, "no frame has the weight"},
    {"time,jawOpen\n0,1\n0.01,1\n0.02,1\n86400,1\n", FW_ERROR_LIMIT_EXCEEDED, "1000000"},
    {"time,chin_x\n0,1\n", FW_ERROR_UNSOLVABLE, "(chin_x) names one of the mesh's shapes (AK_25_JawOpen"},
    {"[]", FW_ERROR_INVALID_FILE, "no frame has the weight"},
    {"[[[0, 1, 2]]]", FW_ERROR_INVALID_FIELD, "give landmarks"},
    {"{\"facsNames\": [\"a\"], \"weightMat\": [[0], [0, 1]]}", FW_ERROR_COUNT_MISMATCH, "weightMat[1] has 2"},
    {"{\"facsNames\": [\"a\"], \"weightMat\": [[\"x\"]]}", FW_ERROR_INVALID_FIELD, "weightMat[0][0] must be a number"},
    {"{\"time\": [0, 1], \"jawOpen\": [0]}", FW_ERROR_COUNT_MISMATCH, "jawOpen has 1 items"},
};

TEST_EACH(names_the_cause, FW_LENGTH(REFUSED)) {
    fw_shape_playback playback;
    const fw_mesh *mesh = rigged_square(ctx, arena);
    EXPECT_ERROR(play(ctx, arena, mesh, REFUSED[row].text, &playback), REFUSED[row].code, REFUSED[row].words);
}

TEST(refuses_a_sparse_take_that_would_fill_memory) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_shape_take take;
    for (int i = 0; i < 5000; i++)
        fw_buffer_printf(&text, "%c{\"s%d\": 1}", i == 0 ? '[' : ',', i);
    fw_buffer_putc(&text, ']');
    EXPECT_ERROR(fw_read_shape_take(ctx, arena, fw_buffer_bytes(&text), 30, &take), FW_ERROR_LIMIT_EXCEEDED,
                 "20000000");
}
