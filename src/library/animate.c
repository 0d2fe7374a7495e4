#include "facewarp/animate.h"

#include "base/text.h"
#include "formats/lists/clock.h"
#include "formats/lists/shape_rows.h"
#include "formats/lists/take.h"
#include "library/arguments.h"
#include "library/request.h"
#include "ops/animate.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_animate_options, align),
    FW_MEMBER(fw_animate_options, fps),
    FW_MEMBER(fw_animate_options, first),
    FW_MEMBER(fw_animate_options, count),
    FW_MEMBER(fw_animate_options, strength),
    FW_MEMBER(fw_animate_options, weights),
    {0},
};

static bool check_marker(fw_context *ctx, const fw_markers *markers, size_t marker) {
    bool is_ever_seen = false;
    for (size_t frame = 0; frame < markers->frame_count; frame++) {
        fw_vec3 position = fw_markers_in(markers, frame)[marker];
        if (fw_is_seen(position) && !fw_is_in_range(position))
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "marker %zu of frame %zu is not finite, or is beyond 1e30",
                           marker, frame);
        is_ever_seen |= fw_is_seen(position);
    }
    return is_ever_seen || fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                                   "marker %zu is missing from every frame; leave its landmark out", marker);
}

/* A copy, since the operation works in place. */
static bool take_frames(fw_library_call *call, const double *frames, size_t frame_count, size_t count,
                        fw_markers *markers) {
    fw_context *ctx = call->op.ctx;
    if (!fw_argument_count(ctx, frame_count, "frames", FW_MAX_TAKE_FRAMES) ||
        !fw_argument_given(ctx, frames, "frames") ||
        !fw_check_limit(ctx, frame_count * count, "marker positions", FW_MAX_TAKE_POSITIONS, NULL))
        return false;
    *markers = (fw_markers){frame_count, count, FW_NEW_UNSET(ctx, &call->held, fw_vec3, frame_count * count)};
    if (!markers->positions)
        return false;
    memcpy(markers->positions, frames, frame_count * count * sizeof *markers->positions);
    for (size_t marker = 0; marker < count; marker++)
        if (!check_marker(ctx, markers, marker))
            return false;
    return true;
}

static bool take_rest(fw_context *ctx, const fw_animate_options *options, fw_animate_request *request) {
    request->rest = (const fw_vec3 *)options->rest;
    request->rest_frame = options->rest_frame == FW_NO_FRAME ? FW_NONE : (uint32_t)options->rest_frame;
    if (options->rest_frame == FW_NO_FRAME)
        return !options->rest || fw_argument_points(ctx, options->rest, request->markers.count, "rest");
    if (options->rest)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "rest and rest_frame are both given");
    return options->rest_frame < request->markers.frame_count ||
           fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "rest_frame is %zu, but there are %zu frames, numbered from 0",
                   options->rest_frame, request->markers.frame_count);
}

static bool take_request(fw_library_call *call, const fw_warp *warp, const double *frames, size_t frame_count,
                         const fw_animate_options *options, fw_animate_request *request) {
    fw_context *ctx = call->op.ctx;
    fw_animate_options chosen = fw_animate_defaults();
    if (!fw_argument_given(ctx, warp, "warp") || !fw_argument_options(ctx, options, &chosen, sizeof chosen))
        return false;
    *request = (fw_animate_request){.warp = warp->request};
    return fw_take_options(call, FW_ANIMATE_FIELDS, request, &chosen, MEMBERS) &&
           take_frames(call, frames, frame_count, warp->request.landmarks.count, &request->markers) &&
           take_rest(ctx, &chosen, request);
}

fw_result *fw_warp_animate(fw_session *session, const fw_warp *warp, const double *frames, size_t frame_count,
                           const fw_animate_options *options) {
    FW_SCOPED_CALL(call);
    fw_animate_request request;
    fw_edit edit;
    bool ok = fw_session_begin_call(session, &call) &&
              take_request(&call, warp, frames, frame_count, options, &request) &&
              fw_op_animate(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, warp->model, &edit) : NULL;
}

static bool choose_point_cache(fw_context *ctx, const char *name, fw_output_format *format) {
    fw_format_list formats = fw_formats_for(FW_RESULT_ANIMATION);
    char list[64] = "";
    for (const fw_output_format *item = formats.items; item < formats.items + formats.count; item++) {
        if (item->container != FW_CONTAINER_POINT_CACHE)
            continue;
        if (fw_equals_ignoring_case(fw_bytes_of(name), item->info->name)) {
            *format = *item;
            return true;
        }
        fw_list_append(list, sizeof list, item->info->name);
    }
    return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "format is \"%.60s\", but must be one of %s", name, list);
}

static bool drain(fw_context *ctx, const fw_stream *stream, fw_writer *write, void *user) {
    FW_SCOPED_BUFFER(piece, ctx);
    for (size_t written = 0; written < stream->size; written += piece.size) {
        piece.size = 0;
        if (!stream->next(ctx, stream->state, &piece) || !fw_buffer_check(ctx, &piece))
            return false;
        if (!write(user, piece.data, piece.size))
            return fw_fail(ctx, FW_ERROR_IO, "the writer failed after %zu bytes", written);
    }
    return true;
}

static bool write_points(fw_library_call *call, fw_animate_request *request, const char *format, fw_writer *write,
                         void *user) {
    fw_context *ctx = call->op.ctx;
    fw_stream stream;
    return (write || fw_fail(ctx, FW_ERROR_MISSING_FIELD, "write is NULL")) &&
           (!format || choose_point_cache(ctx, format, &request->output.format)) &&
           fw_op_animate_points(&call->op, request, &stream) && fw_op_passes(&call->op) &&
           drain(ctx, &stream, write, user);
}

bool fw_warp_write_point_cache(fw_session *session, const fw_warp *warp, const double *frames, size_t frame_count,
                               const fw_animate_options *options, const char *format, fw_writer *write, void *user) {
    FW_SCOPED_CALL(call);
    fw_animate_request request;
    return fw_session_begin_call(session, &call) && take_request(&call, warp, frames, frame_count, options, &request) &&
           write_points(&call, &request, format, write, user);
}

/* The report cites the columns' names, so the result keeps those. */
static bool take_table(fw_library_call *call, const fw_model_take *given, double fps, fw_shape_take *take) {
    fw_context *ctx = call->op.ctx;
    size_t rows = given->frame_count;
    size_t columns = 0;
    while (given->names && given->names[columns])
        columns++;
    if (!fw_argument_count(ctx, columns, "names", FW_MAX_SHAPE_TAKE_COLUMNS) ||
        !fw_argument_count(ctx, rows, "frames", FW_MAX_TAKE_FRAMES) ||
        !fw_check_limit(ctx, rows * columns, "weights (frames times names)", FW_MAX_SHAPE_TAKE_WEIGHTS, NULL) ||
        !fw_argument_given(ctx, given->weights, "weights") || !fw_argument_weights(ctx, given->weights, rows * columns))
        return false;
    *take = (fw_shape_take){.row_count = rows,
                            .column_count = columns,
                            .names = FW_NEW(ctx, &call->arena, const char *, columns),
                            .times = FW_NEW_UNSET(ctx, &call->held, double, rows),
                            .weights = (double *)given->weights,
                            .fps = fps};
    if (!take->names || !take->times)
        return false;
    for (size_t row = 0; row < rows; row++)
        take->times[row] = (double)row / fps;
    for (size_t column = 0; column < columns; column++)
        if (!(take->names[column] = fw_copy_name(ctx, &call->arena, fw_bytes_of(given->names[column]))))
            return false;
    return true;
}

static bool take_playing(fw_library_call *call, const fw_model *model, const fw_model_take *given,
                         const fw_play_options *options, fw_animate_request *request) {
    static const fw_member PLAY_MEMBERS[] = {FW_MEMBER(fw_play_options, fps),
                                             FW_MEMBER(fw_play_options, first),
                                             FW_MEMBER(fw_play_options, count),
                                             FW_MEMBER(fw_play_options, strength),
                                             {0}};
    fw_context *ctx = call->op.ctx;
    fw_play_options chosen = fw_play_defaults();
    fw_shape_take *take = FW_NEW(ctx, &call->held, fw_shape_take, 1);
    *request = (fw_animate_request){.shape_take = take};
    if (!take || !fw_argument_given(ctx, given, "take") || !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_take_model(call, model, "model", &request->warp.mesh) ||
        !fw_take_options(call, FW_ANIMATE_FIELDS, request, &chosen, PLAY_MEMBERS))
        return false;
    if (given->file && given->names)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "take has both a file and a table");

    double fps = request->fps > 0 ? request->fps : FW_DEFAULT_FPS;
    if (!(given->file ? fw_read_shape_take(ctx, &call->arena, (fw_bytes){given->file, given->file_size}, fps, take)
                      : take_table(call, given, fps, take)))
        return fw_fail_within(ctx, "take");
    request->take_fps = take->fps;
    return true;
}

fw_result *fw_model_play(fw_session *session, const fw_model *model, const fw_model_take *take,
                         const fw_play_options *options) {
    FW_SCOPED_CALL(call);
    fw_animate_request request;
    fw_edit edit;
    bool ok = fw_session_begin_call(session, &call) && take_playing(&call, model, take, options, &request) &&
              fw_op_animate(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, model, &edit) : NULL;
}

bool fw_model_write_point_cache(fw_session *session, const fw_model *model, const fw_model_take *take,
                                const fw_play_options *options, const char *format, fw_writer *write, void *user) {
    FW_SCOPED_CALL(call);
    fw_animate_request request;
    return fw_session_begin_call(session, &call) && take_playing(&call, model, take, options, &request) &&
           write_points(&call, &request, format, write, user);
}
