#include "formats/lists/shape_take.h"

#include "formats/lists/shape_rows.h"

/* Keys at uneven times would be stepped over at their own mean rate, so they are played at no less than this. */
#define LEAST_FPS_OF_KEYS 30

/* A column with no weight in any row is left out. Works in place, since a row only gets shorter. */
static bool drop_empty_columns(fw_context *ctx, fw_shape_rows *rows) {
    FW_SCOPED_ARENA(scratch);
    size_t width = rows->column_count;
    bool *is_used = FW_NEW(ctx, &scratch, bool, width);
    if (!is_used)
        return false;
    for (size_t i = 0; i < rows->row_count * width; i++)
        is_used[i % width] |= !isnan(rows->weights[i]);
    for (size_t i = 0, kept = 0; i < rows->row_count * width; i++)
        if (is_used[i % width])
            rows->weights[kept++] = rows->weights[i];
    rows->column_count = 0;
    for (size_t k = 0; k < width; k++)
        if (is_used[k])
            rows->names[rows->column_count++] = rows->names[k];
    return rows->column_count > 0 || fw_fail(ctx, FW_ERROR_INVALID_FILE, "no frame has the weight of a shape");
}

/* Rows with one time become one, in which the later counts. */
static void merge_repeats(const fw_shape_rows *rows, double unstated_fps, fw_shape_take *take) {
    size_t width = take->column_count;
    for (size_t row = 0; row < rows->row_count; row++) {
        const fw_stamp *stamp = &rows->stamps[row];
        double time = isnan(stamp->seconds) ? stamp->frame / unstated_fps : stamp->seconds;
        bool is_new = row == 0 || time > take->times[take->row_count - 1];
        if (is_new)
            take->times[take->row_count++] = time;
        for (size_t k = 0; k < width; k++)
            if (is_new || !isnan(rows->weights[row * width + k]))
                take->weights[(take->row_count - 1) * width + k] = rows->weights[row * width + k];
    }
}

/* A straight line bridges each gap. At either end of the take, the nearest weight holds. */
static void fill_in_column(fw_shape_take *take, size_t column) {
    double *weights = take->weights + column;
    const double *times = take->times;
    size_t width = take->column_count;
    for (size_t begin = 0, end = 0; begin < take->row_count; begin = ++end) {
        while (end < take->row_count && isnan(weights[end * width]))
            end++;
        size_t before = begin > 0 ? begin - 1 : end;
        size_t after = end < take->row_count ? end : before;
        for (size_t row = begin; row < end; row++) {
            double share = after == before ? 0 : (times[row] - times[before]) / (times[after] - times[before]);
            weights[row * width] = (1 - share) * weights[before * width] + share * weights[after * width];
        }
        take->filled_count += end - begin;
    }
}

static bool finish(fw_context *ctx, fw_arena *arena, fw_shape_rows *rows, double unstated_fps, fw_shape_take *take) {
    fw_timing timing;
    if (!drop_empty_columns(ctx, rows) || !fw_settle_stamps(ctx, &rows->clock, rows->stamps, rows->row_count, &timing))
        return false;
    *take = (fw_shape_take){.column_count = rows->column_count,
                            .names = rows->names,
                            .times = FW_NEW_UNSET(ctx, arena, double, rows->row_count),
                            .weights = rows->weights,
                            .fps = timing.fps > 0 ? timing.fps : unstated_fps};
    if (!take->times)
        return false;
    take->fps = timing.is_off_frames ? fw_max(take->fps, LEAST_FPS_OF_KEYS) : take->fps;
    merge_repeats(rows, unstated_fps, take);
    for (size_t k = 0; k < take->column_count; k++)
        fill_in_column(take, k);
    return true;
}

bool fw_decode_shape_take(fw_context *ctx, fw_arena *arena, const fw_json *value, double unstated_fps,
                          fw_shape_take *take) {
    fw_shape_rows rows = {.clock = FW_NO_CLOCK};
    return fw_read_shape_json(ctx, arena, value, &rows) && finish(ctx, arena, &rows, unstated_fps, take);
}

bool fw_read_shape_take(fw_context *ctx, fw_arena *arena, fw_bytes text, double unstated_fps, fw_shape_take *take) {
    if (fw_json_is_container(text)) {
        FW_SCOPED_ARENA(scratch);
        fw_json root = {.node = fw_json_parse(ctx, &scratch, text)};
        return root.node && fw_decode_shape_take(ctx, arena, &root, unstated_fps, take);
    }
    fw_shape_rows rows = {.clock = FW_NO_CLOCK};
    return fw_read_shape_table(ctx, arena, text, &rows) && finish(ctx, arena, &rows, unstated_fps, take);
}
