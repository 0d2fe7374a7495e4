/* animate: deform for many frames, on one factorization. */
#include "service/animation.h"
#include "service/fields.h"
#include "service/output.h"

#define DEFAULT_FPS 30
#define MIN_FPS 0.001
#define MAX_FPS 100000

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
    const fw_format_info *formats[FW_POINT_CACHE_FORMAT_COUNT];
    for (size_t i = 0; i < FW_POINT_CACHE_FORMAT_COUNT; i++)
        formats[i] = fw_point_cache_info((fw_point_cache_format)i);
    return fw_choose_format(call, formats, FW_LENGTH(formats), choice);
}

static bool decode_moves(fw_call *call, fw_animation *animation) {
    const fw_location_list *landmarks = &animation->warp.landmarks;
    fw_json frames = fw_json_member(&call->fields, "frames");
    if (!fw_resolve_json(call, &frames))
        return false;
    animation->frame_count = fw_json_length(&frames);
    if (animation->frame_count == 0)
        return fw_json_expected(call->ctx, &frames, "a list of frames");
    fw_vec3 *moves = FW_NEW(call->ctx, call->arena, fw_vec3, animation->frame_count * landmarks->count);
    animation->moves = moves;
    FW_JSON_EACH (frame, &frames) {
        if (!moves || !fw_json_points(call->ctx, &frame, landmarks->count, moves))
            return false;
        for (size_t i = 0; i < landmarks->count; i++, moves++)
            *moves = fw_sub(*moves, landmarks->locations[i].position);
    }
    return true;
}

static bool run(fw_call *call) {
    fw_animation animation = {.fps = DEFAULT_FPS};
    size_t format = FW_POINT_CACHE_PC2;
    if (!decode_format(call, &format) || !fw_decode_warp(call, false, &animation.warp) ||
        !decode_moves(call, &animation) || !decode_range(call, &animation) ||
        !fw_json_get_number(call->ctx, &call->fields, "fps", MIN_FPS, MAX_FPS, &animation.fps) ||
        !fw_end_decoding(call))
        return false;
    animation.rbf = fw_factorize_warp(call, &animation.warp);
    if (!animation.rbf)
        return false;
    const fw_mesh *mesh = animation.warp.input->mesh;
    animation.table = fw_rbf_table(animation.rbf, mesh->positions, mesh->vertex_count);
    return fw_stream_point_cache(call, &animation, (fw_point_cache_format)format);
}

static const fw_field FIELDS[] = {
    FW_WARP_FIELDS,
    {"frames", FW_FIELD_DATA},
    {"fps", FW_FIELD_NUMBER},
    {"first", FW_FIELD_NUMBER},
    {"count", FW_FIELD_NUMBER},
    {"format", FW_FIELD_TEXT},
    {0},
};

const fw_operation FW_ANIMATE = {FIELDS, run};
