#include "ops/animate.h"

#include "formats/lists/clock.h"
#include "ops/animate_shapes.h"
#include "ops/animation.h"

#define MIN_FPS 0.001
#define MAX_FPS 100000

const fw_field FW_ANIMATE_FIELDS[] = {
    {FW_GROUP(fw_animate_request, warp, FW_WARP_FIELDS)},
    {"landmarks", .is_optional = true,
     .help = "Where the markers sit on `mesh`: vertex numbers, points, or a landmark file. Without them, `frames` is a "
             "take of shape weights."},
    {"align", .initial = "none",
     .help = "Removes each frame's head motion, as shown by the steadiest markers, and for `similarity` its "
             "change of size."},
    {"frames", FW_FIELD_DATA, .is_required = true, .schema = "Frames", .example = "take.trc",
     .help = "Each frame's marker positions, as JSON, CSV or TRC. Markers pair with landmarks by name if the take has "
             "every landmark's name, and otherwise by order. Missing markers and frames get filled in. Without "
             "`landmarks`: weights for the shapes of `mesh`, by name, as Live Link Face's CSV, a table with a column "
             "for each shape, or MediaPipe's or Audio2Face's JSON."},
    {"rest", FW_FIELD_DATA, .schema = "Rest", .example = "0",
     .help = "The markers' neutral pose: a frame, counted from 0, or a list of points. Motions are measured from it "
             "and brought to the mesh's pose and scale. Without it, frames are positions in the mesh's space."},
    {FW_FIELD(fw_animate_request, fps, NUMBER), .low = MIN_FPS, .high = MAX_FPS, .example = "60",
     .help = "Frames a second, for the formats that hold times. By default the take's rate, or else 30. Shape weights "
             "that have times are resampled, and keep their speed."},
    {FW_FIELD(fw_animate_request, first, INTEGER), .high = UINT32_MAX, .initial = "0", .example = "100",
     .help = "The first frame to give, counted from 0. Send the whole take with each range."},
    {FW_FIELD(fw_animate_request, count, INTEGER), .low = 1, .high = UINT32_MAX, .example = "50",
     .help = "How many frames to give. By default, all that remain."},
    {FW_GROUP(fw_animate_request, output, FW_ANIMATION_OUTPUT_FIELDS)},
    {0},
};

static bool choose_range(fw_context *ctx, const fw_animate_request *request, size_t frame_count, fw_span *range) {
    size_t last = request->first + fw_max_size(request->count, 1) - 1;
    if (last >= frame_count)
        return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "%s frame %zu, but there are %zu frames, numbered from 0",
                       last > request->first ? "first and count reach" : "first is", last, frame_count);
    *range = (fw_span){request->first, request->count > 0 ? request->count : frame_count - request->first};
    return true;
}

static double choose_fps(const fw_animate_request *request) {
    if (request->fps > 0)
        return request->fps;
    return request->take_fps >= MIN_FPS && request->take_fps <= MAX_FPS ? request->take_fps : FW_DEFAULT_FPS;
}

/* Always from the whole take, so that a range has the same frames as the whole. */
static bool turn_markers_into_moves(fw_op *op, const fw_animate_request *request) {
    FW_SCOPED_ARENA(scratch);
    fw_op_stage(op, "markers");
    const fw_vec3 *landmarks = fw_landmark_positions(op->ctx, &scratch, &request->warp.landmarks);
    fw_marker_settings settings = {.rest = request->rest,
                                   .rest_frame = request->rest_frame,
                                   .removes_head_motion = request->warp.align > FW_ALIGN_NONE,
                                   .with_scale = request->warp.align == FW_ALIGN_SIMILARITY};
    return landmarks && fw_markers_to_moves(op->ctx, &request->markers, landmarks, &settings);
}

static void note_frames(fw_op *op, fw_span range, double fps) {
    fw_note_count(&op->findings, "first", range.first);
    fw_note_count(&op->findings, "count", range.count);
    fw_note_number(&op->findings, "fps", fps);
}

static bool prepare(fw_op *op, const fw_animate_request *request, fw_animation *animation) {
    *animation = (fw_animation){.warp = request->warp,
                                .moves = request->markers.positions,
                                .frame_count = request->markers.frame_count,
                                .fps = choose_fps(request)};
    if (!choose_range(op->ctx, request, animation->frame_count, &animation->range) ||
        !turn_markers_into_moves(op, request))
        return false;
    animation->rbf = fw_op_factorize(op, &request->warp);
    note_frames(op, animation->range, animation->fps);
    return animation->rbf;
}

static bool prepare_clip(fw_op *op, const fw_animate_request *request, fw_shape_clip *clip) {
    fw_op_stage(op, "play");
    *clip = (fw_shape_clip){.fps = choose_fps(request), .strength = request->warp.strength};
    if (!fw_start_playback(op->ctx, op->arena, request->warp.mesh->mesh, request->shape_take, &clip->playback))
        return false;
    size_t frame_count = (size_t)fw_min(fw_playback_frame_count(&clip->playback, clip->fps), UINT32_MAX);
    fw_span range;
    if (!fw_check_limit(op->ctx, frame_count, "frames", FW_MAX_TAKE_FRAMES, NULL) ||
        !choose_range(op->ctx, request, frame_count, &range))
        return false;
    clip->first = range.first;
    clip->count = range.count;

    note_frames(op, range, clip->fps);
    fw_note_names(&op->findings, "idle_columns", clip->playback.idle_columns, clip->playback.idle_count);
    if (request->shape_take->filled_count > 0)
        fw_warn(op->ctx, "missing_markers", "%zu missing weights were filled in from the frames around them",
                request->shape_take->filled_count);
    return true;
}

bool fw_op_animate(fw_op *op, const fw_animate_request *request, fw_edit *edit) {
    fw_shape_clip clip;
    if (request->shape_take)
        return prepare_clip(op, request, &clip) && fw_clip_as_animation(op, &clip, edit);
    fw_animation animation;
    return prepare(op, request, &animation) && fw_animation_as_shapes(op, &animation, edit);
}

bool fw_op_animate_points(fw_op *op, const fw_animate_request *request, fw_stream *stream) {
    fw_shape_clip clip;
    if (request->shape_take)
        return prepare_clip(op, request, &clip) &&
               fw_clip_as_point_cache(op, &clip, request->output.format.cache, stream);
    fw_animation animation;
    return prepare(op, request, &animation) &&
           fw_animation_as_point_cache(op, &animation, request->output.format.cache, stream);
}
