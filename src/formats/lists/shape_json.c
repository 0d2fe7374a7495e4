/* A take of shape weights as JSON. It is a list of frames, or an object that holds one, perhaps beside a rate and
 * names.
 *
 *   Audio2Face   {"exportFps": 30, "facsNames": ["jawOpen"], "weightMat": [[0.5]]}
 *   MediaPipe    [{"faceBlendshapes": [{"categories": [{"categoryName": "jawOpen", "score": 0.5}]}]}]
 *   Plain        [{"time": 0, "jawOpen": 0.5}], or by columns {"time": [0], "jawOpen": [0.5]}
 *
 * Keys are compared as a table's headers are, so Python's "face_blendshapes" is JavaScript's "faceBlendshapes". */
#include "base/classes.h"
#include "formats/lists/shape_rows.h"

#define NAMES_WORDS FW_WORDS("facsnames", "names", "shapenames", "blendshapenames", "columns")
#define FRAMES_WORDS FW_WORDS("weightmat", "frames", "results", "data")
#define WEIGHTS_WORDS FW_WORDS("faceblendshapes", "blendshapes", "categories", "weights", "shapes")
#define NAME_WORDS FW_WORDS("categoryname", "name", "label")
#define SCORE_WORDS FW_WORDS("score", "weight", "value")

#define MAX_STATED_FPS 100000

/* One weight in one frame. Frames need not have the same shapes, or have them in the same order. */
typedef struct entry {
    size_t row;
    const char *name;
    double weight;
} entry;

typedef struct reader {
    fw_context *ctx;
    fw_shape_rows *rows;
    fw_json names; /* of the numbers in a frame that is a bare list */
    fw_buffer *entries;
} reader;

static fw_json first_child(const fw_json *parent) {
    const cJSON *node = parent->node ? parent->node->child : NULL;
    return (fw_json){node, parent, node ? node->string : NULL, 0};
}

static fw_json next_child(fw_json child) {
    const cJSON *node = child.node->next;
    return (fw_json){node, child.parent, node ? node->string : NULL, child.index + 1};
}

static fw_json find_member(const fw_json *object, const char *const *words) {
    for (fw_json child = first_child(object); child.node && child.key; child = next_child(child))
        if (fw_cell_is_one_of(fw_bytes_of(child.key), words))
            return child;
    return (fw_json){.parent = object};
}

static bool read_time(reader *self, const char *key, const fw_json *value, fw_stamp *stamp) {
    fw_clock *clock = &self->rows->clock;
    if (cJSON_IsString(value->node) && fw_parse_time_of_day(fw_bytes_of(value->node->valuestring), clock, stamp))
        return true;
    clock->ticks_per_second = fw_ticks_per_second(fw_bytes_of(key));
    return fw_json_number(self->ctx, value, -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &stamp->seconds);
}

static bool is_clock(const char *key) {
    return fw_cell_is_one_of(fw_bytes_of(key), FW_TIME_WORDS) || fw_cell_is_one_of(fw_bytes_of(key), FW_FRAME_WORDS);
}

/* A frame's time, its number, or the weight of one of its shapes. null is a missing one. */
static bool read_value(reader *self, size_t row, const char *name, const fw_json *value) {
    fw_stamp *stamp = &self->rows->stamps[row];
    entry found = {row, name, 0};
    if (cJSON_IsNull(value->node))
        return true;
    if (fw_cell_is_one_of(fw_bytes_of(name), FW_TIME_WORDS))
        return read_time(self, name, value, stamp);
    bool is_frame = fw_cell_is_one_of(fw_bytes_of(name), FW_FRAME_WORDS);
    if (!fw_json_number(self->ctx, value, -FW_MAX_COORDINATE, FW_MAX_COORDINATE,
                        is_frame ? &stamp->frame : &found.weight))
        return false;
    if (!is_frame)
        fw_buffer_append(self->entries, &found, sizeof found);
    return true;
}

static bool read_bare_numbers(reader *self, size_t row, const fw_json *list) {
    if (!self->names.node)
        return fw_fail(self->ctx, FW_ERROR_INVALID_FIELD,
                       "%s has numbers without names; list the shapes in \"names\" beside \"frames\", or give "
                       "landmarks if these are markers",
                       fw_json_path_of(list).text);
    if (fw_json_length(list) != fw_json_length(&self->names))
        return fw_fail(self->ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu weights, but %s has %zu",
                       fw_json_path_of(list).text, fw_json_length(list), self->names.key, fw_json_length(&self->names));
    fw_json name = first_child(&self->names);
    FW_JSON_EACH (weight, list) {
        const char *text = NULL;
        if (!fw_json_string(self->ctx, &name, &text) || !read_value(self, row, text, &weight))
            return false;
        name = next_child(name);
    }
    return true;
}

static bool read_categories(reader *self, size_t row, const fw_json *list) {
    FW_JSON_EACH (category, list) {
        fw_json name = find_member(&category, NAME_WORDS);
        fw_json score = find_member(&category, SCORE_WORDS);
        const char *text = cJSON_GetStringValue(name.node);
        if (!text || !score.node)
            return fw_json_expected(self->ctx, &category, "an object with a categoryName and a score");
        if (!read_value(self, row, text, &score))
            return false;
    }
    return true;
}

/* Goes down to a frame's weights, noting its clock on the way. Of several faces, the first counts.
 * NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth. */
static bool read_frame(reader *self, size_t row, const fw_json *frame) {
    fw_json first = first_child(frame);
    if (cJSON_IsArray(frame->node) && first.node) {
        if (find_member(&first, SCORE_WORDS).node)
            return read_categories(self, row, frame);
        bool lists_faces = cJSON_IsArray(first.node) || cJSON_IsObject(first.node);
        return lists_faces ? read_frame(self, row, &first) : read_bare_numbers(self, row, frame);
    }
    if (!cJSON_IsObject(frame->node) && !cJSON_IsArray(frame->node) && !cJSON_IsNull(frame->node))
        return fw_json_expected(self->ctx, frame, "a frame: an object of weights by name, a list of them, or null");

    /* Where the weights have a member of their own, other numbers beside it are not weights. */
    fw_json inner = find_member(frame, WEIGHTS_WORDS);
    for (fw_json member = first; member.node; member = next_child(member)) {
        bool is_read = is_clock(member.key) || (!inner.node && cJSON_IsNumber(member.node));
        if (is_read && !read_value(self, row, member.key, &member))
            return false;
    }
    return !inner.node || read_frame(self, row, &inner);
}

static bool start_rows(reader *self, fw_arena *arena, size_t count) {
    fw_shape_rows *rows = self->rows;
    rows->row_count = count;
    if (!fw_check_shape_rows(self->ctx, count, 1) || !(rows->stamps = FW_NEW_UNSET(self->ctx, arena, fw_stamp, count)))
        return false;
    for (size_t row = 0; row < count; row++)
        rows->stamps[row] = (fw_stamp){.frame = NAN, .seconds = NAN};
    return true;
}

/* Reads the members that are lists of numbers, and of them only the clock if the frames are elsewhere. */
static bool read_columns(reader *self, fw_arena *arena, const fw_json *object, bool has_frames) {
    for (fw_json column = first_child(object); column.node && column.key; column = next_child(column)) {
        const cJSON *first = fw_json_first_item(&column);
        bool is_plain = first && !cJSON_IsArray(first) && !cJSON_IsObject(first);
        if (!is_plain || (!is_clock(column.key) && (has_frames || cJSON_IsString(first))))
            continue;
        if (!self->rows->stamps && !start_rows(self, arena, fw_json_length(&column)))
            return false;
        if (fw_json_length(&column) != self->rows->row_count)
            return fw_fail(self->ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu items, but there are %zu frames",
                           fw_json_path_of(&column).text, fw_json_length(&column), self->rows->row_count);
        FW_JSON_EACH (value, &column)
            if (!read_value(self, value.index, column.key, &value))
                return false;
    }
    return true;
}

static bool read_frames(reader *self, fw_arena *arena, const fw_json *root) {
    fw_json frames = cJSON_IsArray(root->node) ? *root : find_member(root, FRAMES_WORDS);
    if (!frames.node && self->names.node)
        frames = find_member(root, WEIGHTS_WORDS);
    const cJSON *first = fw_json_first_item(&frames);
    bool has_frames = first && !cJSON_IsNumber(first);
    if (has_frames && !start_rows(self, arena, fw_json_length(&frames)))
        return false;
    FW_JSON_EACH (frame, &frames)
        if (has_frames && (!read_frame(self, frame.index, &frame) || !fw_check_running(self->ctx)))
            return false;
    if (!read_columns(self, arena, root, has_frames))
        return false;

    /* What remains is a single frame, such as MediaPipe's result for a photograph. */
    return self->rows->stamps || (start_rows(self, arena, 1) && read_frame(self, 0, root));
}

/* Shapes get their columns as they first appear. */
static bool tabulate(fw_context *ctx, fw_arena *arena, const entry *entries, size_t count, fw_shape_rows *rows) {
    FW_SCOPED_ARENA(scratch);
    const char **names = FW_NEW_UNSET(ctx, &scratch, const char *, count);
    uint32_t *column_of = FW_NEW_UNSET(ctx, &scratch, uint32_t, count);
    for (size_t i = 0; names && i < count; i++)
        names[i] = entries[i].name;
    const uint32_t *first = names && column_of ? fw_first_equal_names(ctx, &scratch, names, count) : NULL;
    if (!first)
        return false;
    for (size_t i = 0; i < count; i++)
        column_of[i] = first[i] == i ? (uint32_t)rows->column_count++ : column_of[first[i]];

    size_t size = rows->row_count * rows->column_count;
    if (!fw_check_shape_rows(ctx, rows->row_count, rows->column_count) ||
        !(rows->names = FW_NEW(ctx, arena, const char *, rows->column_count)) ||
        !(rows->weights = FW_NEW_UNSET(ctx, arena, double, size)))
        return false;
    for (size_t i = 0; i < size; i++)
        rows->weights[i] = NAN;
    for (size_t i = 0; i < count; i++) {
        rows->weights[entries[i].row * rows->column_count + column_of[i]] = entries[i].weight;
        if (first[i] == i && !(rows->names[column_of[i]] = fw_copy_name(ctx, arena, fw_bytes_of(names[i]))))
            return false;
    }
    return true;
}

bool fw_read_shape_json(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_shape_rows *rows) {
    FW_SCOPED_BUFFER(entries, ctx);
    reader self = {ctx, rows, find_member(value, NAMES_WORDS), &entries};
    fw_json metadata = find_member(value, FW_WORDS("metadata", "meta", "info"));
    fw_json rate = find_member(value, FW_RATE_WORDS);
    rate = rate.node ? rate : find_member(&metadata, FW_RATE_WORDS);
    if (rate.node && !cJSON_IsNull(rate.node) &&
        !fw_json_number(ctx, &rate, 0, MAX_STATED_FPS, &rows->clock.stated_fps))
        return false;
    return read_frames(&self, arena, value) && fw_buffer_check(ctx, &entries) &&
           tabulate(ctx, arena, (const entry *)(const void *)entries.data, entries.size / sizeof(entry), rows);
}
