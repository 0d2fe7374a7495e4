#include "service/take_field.h"

#include <ctype.h>
#include <stdio.h>

#include "base/classes.h"
#include "base/text.h"
#include "formats/lists/take.h"
#include "service/fields.h"

static bool is_placed(const fw_location_list *list, size_t i) {
    return !list->labels[i].is_unplaced;
}

/* Pairing by order counts the unplaced points too. */
static fw_location_list as_given(const fw_location_list *list) {
    return list->given ? *list->given : *list;
}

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

/* Names to pair by; any may be NULL. */
typedef struct name_list {
    const char **names;
    size_t count;
} name_list;

static name_list names_of(fw_call *call, const fw_location_list *list) {
    name_list found = {FW_NEW(call->ctx, call->arena, const char *, list->count), list->count};
    for (size_t i = 0; found.names && i < list->count; i++)
        found.names[i] = list->labels[i].name;
    return found;
}

/* Capture software writes "Actor:Chin" for "chin". */
static const char *plain_name(fw_context *ctx, fw_arena *arena, const char *name) {
    const char *colon = strrchr(name, ':');
    char *plain = fw_arena_copy(ctx, arena, fw_trim(fw_bytes_of(colon ? colon + 1 : name)));
    for (char *c = plain; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return plain;
}

/* For each wanted name, the one offered name that equals it, or FW_NONE. A name that a list repeats matches nothing. */
static uint32_t *find_names(fw_call *call, name_list wanted, name_list offered, bool is_exact) {
    FW_SCOPED_ARENA(scratch);
    size_t total = offered.count + wanted.count;
    const char **names = FW_NEW(call->ctx, &scratch, const char *, total);
    uint32_t *uses = FW_NEW(call->ctx, &scratch, uint32_t, total);
    uint32_t *found = FW_NEW(call->ctx, call->arena, uint32_t, wanted.count);
    if (!names || !uses || !found)
        return NULL;
    for (size_t i = 0; i < total; i++) {
        const char *name = i < offered.count ? offered.names[i] : wanted.names[i - offered.count];
        names[i] = !name ? "" : is_exact ? name : plain_name(call->ctx, &scratch, name);
        if (!names[i])
            return NULL;
    }
    const uint32_t *first = fw_first_equal_names(call->ctx, &scratch, names, total);
    if (!first)
        return NULL;
    for (size_t i = 0; i < total; i++)
        uses[first[i]]++;
    for (size_t i = 0; i < wanted.count; i++) {
        uint32_t match = first[offered.count + i];
        found[i] = match < offered.count && uses[match] == 2 && names[match][0] ? match : FW_NONE;
    }
    return found;
}

typedef struct pairing {
    uint32_t *partners;  /* for each landmark; NULL unless every placed one found its name */
    const char *lacking; /* a name that was not found, if others were */
    bool is_in_order;    /* names that were found stand in the same places */
} pairing;

static bool pair_by_name(fw_call *call, const fw_location_list *landmarks, name_list wanted, name_list offered,
                         pairing *result) {
    *result = (pairing){.is_in_order = true};
    for (size_t attempt = 0; offered.names && attempt < 2 && !result->partners; attempt++) {
        uint32_t *found = find_names(call, wanted, offered, attempt == 0);
        if (!found)
            return false;
        *result = (pairing){.partners = found, .is_in_order = true};
        bool has_any = false;
        for (size_t i = 0; i < wanted.count; i++) {
            has_any |= found[i] != FW_NONE;
            result->is_in_order &= found[i] == FW_NONE || found[i] == i;
            if (found[i] == FW_NONE && is_placed(landmarks, i)) {
                result->partners = NULL;
                result->lacking = result->lacking ? result->lacking : wanted.names[i];
            }
        }
        result->lacking = has_any ? result->lacking : NULL;
    }
    return true;
}

/* Falls back on the order, where the counts allow it. */
static uint32_t *settle_pairing(fw_call *call, const fw_location_list *landmarks, const pairing *by_name,
                                const char *field, size_t count) {
    if (by_name->partners)
        return by_name->partners;
    char reason[128] = "";
    if (by_name->lacking)
        snprintf(reason, sizeof reason, " (it has no single marker named \"%.80s\")", by_name->lacking);
    if (count != landmarks->count) {
        fw_set_error(call->ctx, FW_ERROR_COUNT_MISMATCH,
                     "%s has %zu markers, but landmarks has %zu, and they cannot be paired by name%s", field, count,
                     landmarks->count, reason);
        return NULL;
    }
    if (!by_name->is_in_order)
        fw_warn(call->ctx, "paired_by_order", "%s is paired with landmarks by order%s", field, reason);
    return fw_find_partners(call, landmarks, field, NULL, count);
}

/* A take and, for each landmark, its marker, the marker's name and where it rests. */
typedef struct casting {
    fw_take take;
    uint32_t *marker_of;
    name_list names;
    fw_vec3 *rest; /* NULL without a list; x is NaN for an unplaced point */
} casting;

static bool pair_markers(fw_call *call, const fw_location_list *landmarks, casting *self) {
    const fw_take *take = &self->take;
    pairing by_name;
    self->names = names_of(call, landmarks);
    if (!self->names.names ||
        !pair_by_name(call, landmarks, self->names, (name_list){take->names, take->marker_count}, &by_name))
        return false;
    self->marker_of = settle_pairing(call, landmarks, &by_name, "frames", take->marker_count);
    for (size_t i = 0; self->marker_of && take->names && i < landmarks->count; i++)
        if (!self->names.names[i] && is_placed(landmarks, i))
            self->names.names[i] = take->names[self->marker_of[i]];
    return self->marker_of;
}

/* Without names to go by, a rest pose is laid out as a frame is, or else as the landmarks are. */
static bool decode_rest_points(fw_call *call, const fw_json *value, const fw_location_list *landmarks, casting *self) {
    fw_location_list points;
    if (!fw_decode_locations(call, value, &(fw_list_rules){0}, &points))
        return false;
    points = as_given(&points);
    name_list offered = names_of(call, &points);
    pairing by_name;
    self->rest = FW_NEW(call->ctx, call->arena, fw_vec3, landmarks->count);
    if (!offered.names || !self->rest || !pair_by_name(call, landmarks, self->names, offered, &by_name))
        return false;
    const uint32_t *point_of = !by_name.partners && by_name.is_in_order && points.count == self->take.marker_count
                                   ? self->marker_of
                                   : settle_pairing(call, landmarks, &by_name, "rest", points.count);
    for (size_t i = 0; point_of && i < landmarks->count; i++)
        self->rest[i] = is_placed(landmarks, i) && is_placed(&points, point_of[i])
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
        if (!is_placed(landmarks, i) || (self->rest && !fw_is_seen(self->rest[i])))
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
    *given = as_given(landmarks);
    *paired = (fw_paired_take){.settings.rest_frame = FW_NONE};
    if (!decode_frames(call, given->count, &self.take) ||
        !fw_check_limit(call->ctx, take->frame_count, "frames", FW_MAX_FRAMES, NULL) ||
        !pair_markers(call, given, &self) || !decode_rest(call, given, &self, &paired->settings.rest_frame))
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
