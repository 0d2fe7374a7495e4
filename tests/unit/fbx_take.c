#include "base/text.h"
#include "fixtures.h"
#include "formats/mesh_file.h"

/* The file as text without its white space. */
static char *written(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_shape_animation *take,
                     const fw_mesh **result) {
    FW_SCOPED_BUFFER(out, ctx);
    if (!fw_write_mesh(ctx, mesh, &(fw_write_options){.format = FW_FORMAT_FBX, .animation = take}, &out))
        return NULL;
    const char *file = fw_buffer_keep(ctx, &out, arena);
    *result = file ? fw_read_mesh(ctx, arena, fw_bytes_of(file)) : NULL;
    char *text = *result ? fw_arena_copy(ctx, arena, fw_bytes_of(file)) : NULL, *end = text;
    for (const char *c = text; c && *c; c++)
        if (!fw_is_space(*c))
            *end++ = *c;
    if (end)
        *end = '\0';
    return text;
}

static size_t occurrences(const char *text, const char *word) {
    size_t count = 0;
    for (text = strstr(text, word); text; text = strstr(text + 1, word))
        count++;
    return count;
}

static const fw_shape_animation TAKE = {
    .name = "talk",
    .frame_count = 4,
    .fps = 60,
    .times = (const double[]){0, 0.5, 1, 2},
    .weights = (const double[]){9, 0.25, 9, 0.25, 9, 0.25, 9, 1},
    .shape_names = (const char *const[]){"absent", "wide"},
    .shape_count = 2,
};

TEST(a_take_drives_the_files_own_shapes_at_its_times) {
    const fw_mesh *mesh = fixture_mesh(ctx, arena, "tests/fuzz/corpus/fbx/twins_text.fbx"), *result = NULL;
    const char *text = NULL;
    EXPECT_SURVIVES_NO_MEMORY(text = written(ctx, arena, mesh, &TAKE, &result));
    EXPECT(strstr(text, "KeyTime:*3{a:0,46186158000,92372316000}KeyValueFloat:*3{a:25,25,100}"));
    EXPECT(strstr(text, "\"TimeMode\",\"enum\",\"\",\"\",3") && strstr(text, "LocalTime:0,92372316000"));

    /* Both instances share the curve, and a second take of that name takes its place. */
    text = written(ctx, arena, result, &TAKE, &result);
    EXPECT_OK(text && occurrences(text, "KeyTime") == 1 && occurrences(text, "AnimStack::talk") == 1);
    EXPECT(occurrences(text, "Take:\"talk\"") == 1 && strstr(text, "\"AnimationCurve\"{Count:1}"));
}

TEST(another_takes_motion_keeps_the_files_rate) {
    const fw_mesh *mesh = fixture_mesh(ctx, arena, "tests/fuzz/corpus/fbx/puppet_text.fbx");
    const char *text = written(ctx, arena, mesh, &TAKE, &mesh);
    EXPECT_OK(text && !strstr(text, "TimeMode") && strstr(text, "AnimStack::walk"));
}

TEST(times_must_rise) {
    const fw_mesh *mesh = fixture_mesh(ctx, arena, "tests/fuzz/corpus/fbx/twins_text.fbx");
    fw_shape_animation take = TAKE;
    take.times = (const double[]){0, 1, 1, 2};
    EXPECT_ERROR(written(ctx, arena, mesh, &take, &mesh), FW_ERROR_INVALID_FIELD, "frame 2");
}
