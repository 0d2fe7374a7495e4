#include "service/fields/take.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/lists/clock.h"
#include "formats/lists/take.h"
#include "mocap/occlusion.h"
#include "service/fields/locations.h"
#include "service/fields/marker_names.h"
#include "service/parts.h"

/* null, or the [null, null, null] that serializers make of NaNs. */
static bool is_missing_marker(const fw_json *marker) {
    size_t nulls = 0;
    FW_JSON_EACH (coordinate, marker)
        nulls += cJSON_IsNull(coordinate.node) != 0;
    return cJSON_IsNull(marker->node) || nulls == 3;
}

static bool decode_frame(fw_context *ctx, const fw_json *frame, size_t count, fw_vec3 *positions) {
    if (!cJSON_IsArray(frame->node) && !cJSON_IsNull(frame->node))
        return fw_json_expected(ctx, frame, "a list with [x, y, z] or null for each landmark");
    if (cJSON_IsArray(frame->node) && fw_json_length(frame) != count)
        return fw_fail(ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu markers, but landmarks has %zu",
                       fw_json_path_of(frame).text, fw_json_length(frame), count);
    for (size_t i = 0; i < count; i++)
        positions[i] = fw_vec(NAN, NAN, NAN);
    FW_JSON_EACH (marker, frame)
        if (!is_missing_marker(&marker) && !fw_json_point(ctx, &marker, &positions[marker.index]))
            return false;
    return true;
}

static bool decode_json_frames(fw_call *call, const fw_json *frames, size_t landmark_count, fw_take *take) {
    fw_context *ctx = call->ctx;
    *take = (fw_take){.frame_count = fw_json_length(frames), .marker_count = landmark_count};
    if (take->frame_count == 0)
        return fw_json_expected(ctx, frames, "a list of one or more frames, or a CSV or TRC part");
    size_t total = take->frame_count * landmark_count;
    if (!fw_check_limit(ctx, total, "marker positions", FW_MAX_TAKE_POSITIONS, NULL))
        return false;
    take->positions = FW_NEW_UNSET(ctx, call->arena, fw_vec3, total);
    if (!take->positions)
        return false;
    FW_JSON_EACH (frame, frames)
        if (!decode_frame(ctx, &frame, landmark_count, take->positions + frame.index * landmark_count))
            return false;
    return true;
}

/* The frames' JSON tree is thirteen times their size, so it is freed here and not with the stream. */
static bool decode_frames(fw_call *call, size_t landmark_count, fw_take *take) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = call->ctx;
    fw_json frames = fw_json_member(&call->fields, "frames");
    if (fw_is_part_reference(&frames)) {
        const fw_part *part = fw_referenced_part(call, &frames);
        if (!part)
            return false;
        if (!fw_json_is_container(part->content))
            return fw_read_take(ctx, call->arena, part->content, take) || fw_fail_within(ctx, "part %s", part->name);
        frames.node = fw_json_parse(ctx, &scratch, part->content);
        if (!frames.node)
            return fw_fail_within(ctx, "part %s", part->name);
    }
    if (!decode_json_frames(call, &frames, landmark_count, take))
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)call->fields.node, "frames");
    return true;
}

/* A take and, for each landmark, its marker, the marker's name and where it rests. */
typedef struct casting {
    fw_take take;
    uint32_t *marker_of;
    fw_name_list names;
    fw_vec3 *rest; /* NULL without a list; x is NaN for an unplaced point */
} casting;

static bool pair_markers(fw_call *call, const fw_location_list *landmarks, casting *self) {
    const fw_take *take = &self->take;
    fw_pairing by_name;
    self->names = fw_names_of(call, landmarks);
    if (!self->names.names ||
        !fw_pair_by_name(call, landmarks, self->names, (fw_name_list){take->names, take->marker_count}, &by_name))
        return false;
    self->marker_of = fw_settle_pairing(call, landmarks, &by_name, "frames", take->marker_count);
    for (size_t i = 0; self->marker_of && take->names && i < landmarks->count; i++)
        if (!self->names.names[i] && fw_is_placed(landmarks, i))
            self->names.names[i] = take->names[self->marker_of[i]];
    return self->marker_of;
}

/* Without names to go by, a rest pose is laid out as a frame is, or else as the landmarks are. */
static bool decode_rest_points(fw_call *call, const fw_json *value, const fw_location_list *landmarks, casting *self) {
    fw_location_list points;
    if (!fw_decode_locations(call, value, &(fw_list_rules){0}, &points))
        return false;
    points = *fw_as_given(&points);
    fw_name_list offered = fw_names_of(call, &points);
    fw_pairing by_name;
    self->rest = FW_NEW(call->ctx, call->arena, fw_vec3, landmarks->count);
    if (!offered.names || !self->rest || !fw_pair_by_name(call, landmarks, self->names, offered, &by_name))
        return false;
    const uint32_t *point_of = !by_name.partners && by_name.is_in_order && points.count == self->take.marker_count
                                   ? self->marker_of
                                   : fw_settle_pairing(call, landmarks, &by_name, "rest", points.count);
    for (size_t i = 0; point_of && i < landmarks->count; i++)
        self->rest[i] = fw_is_placed(landmarks, i) && fw_is_placed(&points, point_of[i])
                            ? points.locations[point_of[i]].position
                            : fw_vec(NAN, NAN, NAN);
    return point_of;
}

static bool decode_rest(fw_call *call, const fw_location_list *landmarks, casting *self, uint32_t *rest_frame) {
    fw_json rest = fw_json_member(&call->fields, "rest");
    if (cJSON_IsNumber(rest.node))
        return fw_json_index(call->ctx, &rest, self->take.frame_count, "frames", rest_frame);
    return !rest.node || decode_rest_points(call, &rest, landmarks, self);
}

static bool hide_occluded(fw_context *ctx, const fw_location_list *landmarks, const casting *self,
                          uint32_t rest_frame) {
    FW_SCOPED_ARENA(scratch);
    fw_markers markers = {self->take.frame_count, self->take.marker_count, self->take.positions};
    fw_vec3 *shape = FW_NEW_UNSET(ctx, &scratch, fw_vec3, markers.count);
    if (!shape)
        return false;
    for (size_t m = 0; m < markers.count; m++)
        shape[m] = fw_vec(NAN, NAN, NAN);
    for (size_t i = 0; i < landmarks->count; i++)
        if (fw_is_placed(landmarks, i))
            shape[self->marker_of[i]] = self->rest ? self->rest[i] : landmarks->locations[i].position;
    return fw_hide_zeroed_markers(ctx, &markers, shape, rest_frame);
}

static void list_landmark(char *list, size_t size, const casting *self, size_t i) {
    char item[64];
    if (self->names.names[i])
        snprintf(item, sizeof item, "\"%.40s\"", self->names.names[i]);
    else
        snprintf(item, sizeof item, "%zu", i);
    fw_list_append(list, size, item);
}

/* Lists the landmarks that can take part, and says what is missing. */
static size_t find_usable(fw_context *ctx, const casting *self, const fw_location_list *landmarks, uint32_t *kept) {
    const fw_take *take = &self->take;
    char dropped[200] = "";
    char bridged[200] = "";
    size_t gap_total = 0;
    size_t count = 0;
    for (uint32_t i = 0; i < landmarks->count; i++) {
        if (!fw_is_placed(landmarks, i) || (self->rest && !fw_is_seen(self->rest[i])))
            continue; /* decoding the list has warned of these */
        size_t gaps = 0;
        for (size_t f = 0; f < take->frame_count; f++)
            gaps += !fw_is_seen(take->positions[f * take->marker_count + self->marker_of[i]]);
        if (gaps == take->frame_count) {
            list_landmark(dropped, sizeof dropped, self, i);
            continue;
        }
        if (gaps > 0)
            list_landmark(bridged, sizeof bridged, self, i);
        gap_total += gaps;
        kept[count++] = i;
    }
    if (dropped[0])
        fw_warn(ctx, "dropped_markers", "landmarks whose markers are never seen drop out: %s", dropped);
    if (bridged[0])
        fw_warn(ctx, "missing_markers", "%zu missing positions were filled in from the frames around them, for: %s",
                gap_total, bridged);
    return count;
}

bool fw_decode_take(fw_call *call, fw_location_list *landmarks, fw_paired_take *paired) {
    casting self = {0};
    const fw_take *take = &self.take;
    fw_location_list *given = FW_NEW(call->ctx, call->arena, fw_location_list, 1);
    if (!given)
        return false;
    *given = *fw_as_given(landmarks);
    *paired = (fw_paired_take){.settings.rest_frame = FW_NONE};
    if (!decode_frames(call, given->count, &self.take) ||
        !fw_check_limit(call->ctx, take->frame_count, "frames", FW_MAX_TAKE_FRAMES, NULL) ||
        !pair_markers(call, given, &self) || !decode_rest(call, given, &self, &paired->settings.rest_frame) ||
        !hide_occluded(call->ctx, given, &self, paired->settings.rest_frame))
        return false;
    uint32_t *kept = FW_NEW_UNSET(call->ctx, call->arena, uint32_t, given->count);
    if (!kept)
        return false;
    size_t count = find_usable(call->ctx, &self, given, kept);
    if (count == 0)
        return fw_fail(call->ctx, FW_ERROR_UNSOLVABLE, "no landmark has a marker that is seen in any frame");
    fw_vec3 *frame = FW_NEW_UNSET(call->ctx, call->arena, fw_vec3, count);
    if (!frame || !fw_allocate_locations(call, count, landmarks))
        return false;
    landmarks->given = given;
    landmarks->given_index = kept;
    for (size_t i = 0; i < count; i++) {
        landmarks->locations[i] = given->locations[kept[i]];
        landmarks->labels[i] = given->labels[kept[i]];
        if (self.rest)
            self.rest[i] = self.rest[kept[i]];
    }
    /* In place: a paired frame is never longer than the take's own. */
    for (size_t f = 0; f < take->frame_count; f++) {
        for (size_t i = 0; i < count; i++)
            frame[i] = take->positions[f * take->marker_count + self.marker_of[kept[i]]];
        memcpy(take->positions + f * count, frame, count * sizeof *frame);
    }
    paired->markers = (fw_markers){take->frame_count, count, take->positions};
    paired->settings.rest = self.rest;
    paired->fps = take->fps;
    return true;
}
