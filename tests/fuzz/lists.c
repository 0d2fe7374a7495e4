/* Landmark files, takes, weight tables and JSON meshes. Every reader that could get the input does. */
#include "base/text.h"
#include "formats/lists/landmarks.h"
#include "formats/lists/shape_take.h"
#include "formats/lists/take.h"
#include "formats/lists/weight_table.h"
#include "fuzz.h"
#include "mesh/shape_names.h"

enum {
    WEIGHT_COUNT = 4
};

static bool read_landmark_file(const fw_landmark_file *file, fw_bytes input) {
    if (fw_starts_with(fw_trim(fw_skip_byte_order_mark(input)), "<"))
        return fw_read_picked_points(file, input);
    if (!fw_json_is_container(input))
        return fw_read_landmark_table(file, input);
    fw_json root = {.node = fw_json_parse(file->ctx, file->arena, input)};
    return root.node && (fw_is_slicer_markups(&root) ? fw_read_slicer_markups : fw_read_wrap_points)(file, &root);
}

static bool try_landmarks(fw_context *ctx, fw_arena *arena, fw_bytes input, bool is_goals_only) {
    FW_SCOPED_BUFFER(found, ctx);
    fw_landmark_file file = {ctx, arena, ctx->limits.landmarks, NULL, is_goals_only, &found, is_goals_only};
    if (!fuzz_outcome(ctx, read_landmark_file(&file, input)))
        return false;
    size_t count = found.size / sizeof(fw_listed_landmark);
    REQUIRE(count <= file.limit);
    for (size_t i = 0; i < count; i++) {
        const fw_listed_landmark *landmark = (const fw_listed_landmark *)(const void *)found.data + i;
        REQUIRE(!landmark->name || fuzz_is_utf8(landmark->name));
        REQUIRE(landmark->kind == FW_LANDMARK_UNPLACED ||
                (fw_is_in_range(landmark->point) && fw_is_in_range(landmark->goal)));
    }
    return count > 0;
}

static bool try_take(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    fw_take take;
    if (!fuzz_outcome(ctx, fw_read_take(ctx, arena, input, &take)))
        return false;
    REQUIRE(take.frame_count > 0 && take.marker_count > 0 && take.fps >= 0 && isfinite(take.fps));
    for (size_t m = 0; take.names && m < take.marker_count; m++)
        REQUIRE(!take.names[m] || fuzz_is_utf8(take.names[m]));
    for (size_t i = 0; i < take.frame_count * take.marker_count; i++)
        REQUIRE(isnan(take.positions[i].x) || fw_is_in_range(take.positions[i]));
    return true;
}

static bool try_shape_take(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    fw_shape_take take;
    if (!fuzz_outcome(ctx, fw_read_shape_take(ctx, arena, input, 30, &take)))
        return false;
    REQUIRE(take.row_count > 0 && take.column_count > 0 && take.fps > 0 && isfinite(take.fps) && take.times[0] == 0);
    for (size_t row = 1; row < take.row_count; row++)
        REQUIRE(take.times[row] > take.times[row - 1] && isfinite(take.times[row]));
    for (size_t i = 0; i < take.row_count * take.column_count; i++)
        REQUIRE(isfinite(take.weights[i]));
    for (size_t k = 0; k < take.column_count; k++)
        REQUIRE(fuzz_is_utf8(take.names[k]));
    return fuzz_outcome(ctx, fw_match_shape_names(ctx, arena, take.names, take.column_count, FW_STANDARD_SHAPE_NAMES,
                                                  FW_STANDARD_SHAPE_COUNT));
}

static bool try_weights(fw_context *ctx, fw_bytes input) {
    double weights[WEIGHT_COUNT] = {NAN, NAN, NAN, NAN};
    if (!fuzz_outcome(ctx, fw_read_weight_table(ctx, input, WEIGHT_COUNT, weights)))
        return false;
    for (size_t v = 0; v < WEIGHT_COUNT; v++)
        REQUIRE(isfinite(weights[v]));
    return true;
}

bool fuzz_lists(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    if (fw_detect_format(input) == FW_FORMAT_JSON && fuzz_mesh(ctx, arena, input))
        return true;
    bool is_accepted = try_landmarks(ctx, arena, input, false);
    is_accepted |= try_shape_take(ctx, arena, input);
    if (fw_json_is_container(input))
        return is_accepted;
    is_accepted |= try_landmarks(ctx, arena, input, true);
    is_accepted |= try_take(ctx, arena, input);
    is_accepted |= try_weights(ctx, input);
    return is_accepted;
}
