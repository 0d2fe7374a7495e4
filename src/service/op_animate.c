/* animate: deform for many frames, on one factorization. */
#include "formats/json/writer.h"
#include "service/animation.h"
#include "service/format_field.h"
#include "service/output.h"
#include "service/parts.h"
#include "service/take_field.h"

#define DEFAULT_FPS 30
#define MIN_FPS 0.001
#define MAX_FPS 100000

/* In the list of formats, after the point caches. */
#define GLB_CHOICE FW_POINT_CACHE_FORMAT_COUNT
#define VRM_CHOICE (GLB_CHOICE + 1)

static bool decode_range(fw_call *call, fw_animation *animation) {
    fw_context *ctx = call->ctx;
    fw_span *range = &animation->range;
    if (!fw_json_get_integer(ctx, &call->fields, "first", 0, UINT32_MAX, &range->first) ||
        !fw_json_get_integer(ctx, &call->fields, "count", 1, UINT32_MAX, &range->count))
        return false;
    size_t last = range->first + fw_max_size(range->count, 1) - 1;
    if (last >= animation->frame_count)
        return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "%s frame %zu, but there are %zu frames, numbered from 0",
                       last > range->first ? "first and count reach" : "first is", last, animation->frame_count);
    if (range->count == 0)
        range->count = animation->frame_count - range->first;
    return true;
}

static bool decode_format(fw_call *call, size_t *choice) {
    const fw_format_info *formats[] = {
        [GLB_CHOICE] = fw_format_info_of(FW_FORMAT_GLB), [VRM_CHOICE] = fw_format_info_of(FW_FORMAT_VRM)};
    for (size_t i = 0; i < FW_POINT_CACHE_FORMAT_COUNT; i++)
        formats[i] = fw_point_cache_info((fw_point_cache_format)i);
    return fw_choose_format(call, formats, FW_LENGTH(formats), choice);
}

static bool decode_timing(fw_call *call, const fw_paired_take *take, fw_animation *animation) {
    animation->frame_count = take->markers.frame_count;
    animation->fps = take->fps >= MIN_FPS && take->fps <= MAX_FPS ? take->fps : DEFAULT_FPS;
    return fw_json_get_number(call->ctx, &call->fields, "fps", MIN_FPS, MAX_FPS, &animation->fps) &&
           decode_range(call, animation);
}

/* Always from the whole take, so that a range has the same frames as the whole. */
static bool find_moves(fw_call *call, fw_paired_take *take, fw_animation *animation) {
    const fw_vec3 *landmarks = fw_list_positions(call, &animation->warp.landmarks);
    take->settings.removes_head_motion = animation->warp.align != FW_ALIGN_NONE;
    take->settings.with_scale = animation->warp.align == FW_ALIGN_SIMILARITY;
    if (!landmarks || !fw_markers_to_moves(call->ctx, &take->markers, landmarks, &take->settings))
        return false;
    animation->moves = take->markers.positions;
    fw_call_end_stage(call, "markers");
    return true;
}

static bool run(fw_call *call) {
    fw_animation animation = {0};
    fw_paired_take take;
    size_t format = FW_POINT_CACHE_PC2;
    fw_write_options glb = {.format = FW_FORMAT_GLB};
    if (!decode_format(call, &format) || !fw_decode_write_options(call, &glb) ||
        !fw_decode_warp(call, false, &animation.warp) || !fw_decode_take(call, &animation.warp.landmarks, &take) ||
        !decode_timing(call, &take, &animation) || !fw_end_decoding(call) || !find_moves(call, &take, &animation))
        return false;
    animation.rbf = fw_factorize_warp(call, &animation.warp);
    if (!animation.rbf)
        return false;
    fw_json_put_count(&call->report, "first", animation.range.first);
    fw_json_put_count(&call->report, "count", animation.range.count);
    fw_json_put_number(&call->report, "fps", animation.fps);
    glb.format = format == VRM_CHOICE ? FW_FORMAT_VRM : FW_FORMAT_GLB;
    return format >= GLB_CHOICE ? fw_reply_with_animated_mesh(call, &animation, glb)
                                : fw_stream_point_cache(call, &animation, (fw_point_cache_format)format);
}

static const fw_field FIELDS[] = {
    FW_WARP_FIELDS,
    {"frames", FW_FIELD_DATA},
    {"rest", FW_FIELD_DATA},
    {"fps", FW_FIELD_NUMBER},
    {"first", FW_FIELD_NUMBER},
    {"count", FW_FIELD_NUMBER},
    {"format", FW_FIELD_TEXT},
    {"normals", FW_FIELD_TEXT},
    {"units", FW_FIELD_TEXT},
    {0},
};

const fw_operation FW_ANIMATE = {FIELDS, run};
