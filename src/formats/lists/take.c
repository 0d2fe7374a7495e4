#include "formats/lists/take.h"

#include <stdlib.h>

#include "base/classes.h"
#include "formats/lists/take_layout.h"

#define MISSING fw_vec(NAN, NAN, NAN)

/* Times are often written to the millisecond. */
#define TIME_ROUNDING 0.00101

static bool check_size(fw_context *ctx, size_t positions) {
    return fw_check_limit(ctx, positions, "marker positions (frames times markers)", FW_MAX_TAKE_POSITIONS, NULL);
}

/* A whole rate is preferred where rounding of the times explains the difference. */
static double rate_from_times(size_t frame_count, double seconds) {
    if (frame_count < 2 || !(seconds > 1e-9))
        return 0;
    double steps = (double)(frame_count - 1);
    double whole = round(steps / seconds);
    return whole > 0 && fabs(steps / whole - seconds) <= TIME_ROUNDING ? whole : steps / seconds;
}

static bool read_marker(fw_table *table, const fw_marker_columns *columns, fw_vec3 *position) {
    if (!fw_table_point(table, columns->axis, position))
        return false;
    *position = fw_is_in_range(*position) ? *position : MISSING;
    return true;
}

/* NaN where there is no time, or it is a time code. */
static bool read_seconds(fw_table *table, const fw_take_layout *layout, double *seconds) {
    fw_bytes cell = fw_table_cell(table, layout->time);
    *seconds = NAN;
    if (!fw_cell_is_missing(cell) && !memchr(cell.data, ':', cell.size) &&
        !fw_table_number(table, layout->time, seconds))
        return false;
    *seconds /= layout->ticks_per_second;
    return true;
}

static bool check_row(const fw_table *table, const fw_take_layout *layout) {
    const uint32_t *last = layout->markers[layout->marker_count - 1].axis;
    size_t cells = table->separator == FW_SEPARATOR_BLANKS ? table->count : table->width;
    /* Writers of TRC leave out the tabs of the last markers when these are missing. */
    if (cells <= last[2] && table->separator != '\t')
        return fw_table_fail(table,
                             "there are %zu cells, but the table has %zu columns; a missing marker is NaN or "
                             "three empty cells",
                             cells, layout->width);
    return fw_table_check_width(table, layout->width);
}

/* Without a header, only a rising first column shows that it is not a coordinate. */
static bool check_first_column_rises(fw_table *table, const fw_take_layout *layout, double *previous) {
    double number = 0;
    if (layout->has_header || layout->frame == FW_NONE)
        return true;
    if (!fw_table_number(table, layout->frame, &number))
        return false;
    if (number <= *previous)
        return fw_table_fail(table,
                             "%zu columns are not triples, and the first does not count frames; add a header "
                             "such as frame,chin_x,chin_y,chin_z or frame,name,x,y,z",
                             layout->width);
    *previous = number;
    return true;
}

static bool read_row_per_frame(fw_table *table, fw_arena *arena, const fw_take_layout *layout, fw_take *take) {
    fw_context *ctx = table->ctx;
    FW_SCOPED_BUFFER(positions, ctx);
    double start = NAN;
    size_t timed_frames = 0; /* from the first that has a time */
    double frame = -INFINITY;
    take->marker_count = layout->marker_count;
    take->names = layout->names;
    while (fw_table_next(table)) {
        double now = NAN;
        if (!check_size(ctx, ++take->frame_count * take->marker_count) || !check_row(table, layout) ||
            !check_first_column_rises(table, layout, &frame) || !read_seconds(table, layout, &now))
            return false;
        start = isnan(start) ? now : start;
        timed_frames += isnan(start) ? 0 : 1;
        take->fps = isnan(now) ? take->fps : rate_from_times(timed_frames, now - start);
        fw_vec3 *row = fw_buffer_extend(&positions, take->marker_count * sizeof *row);
        if (!row)
            return fw_buffer_check(ctx, &positions);
        for (size_t m = 0; m < take->marker_count; m++)
            if (!read_marker(table, &layout->markers[m], &row[m]))
                return false;
        if (take->frame_count % 1024 == 0 && !fw_check_running(ctx))
            return false;
    }
    return fw_table_finish(table) && (take->positions = fw_buffer_keep(ctx, &positions, arena));
}

/* One marker in one frame. */
typedef struct sighting {
    double frame, seconds;
    fw_vec3 position;
    size_t line;
    uint32_t marker;
} sighting;

static int compare_sightings(const void *left, const void *right) {
    const sighting *a = left;
    const sighting *b = right;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

/* `names` receives each sighting's name, with a NUL after it. */
static bool read_sightings(fw_table *table, const fw_take_layout *layout, fw_buffer *sightings, fw_buffer *names) {
    fw_context *ctx = table->ctx;
    for (size_t count = 1; fw_table_next(table); count++) {
        sighting seen = {.line = table->line};
        fw_bytes name = fw_table_cell(table, layout->name);
        if (!check_size(ctx, count) || !fw_table_check_width(table, layout->width) ||
            !fw_table_number(table, layout->frame != FW_NONE ? layout->frame : layout->time, &seen.frame) ||
            !read_seconds(table, layout, &seen.seconds) || !read_marker(table, layout->markers, &seen.position) ||
            (count % 65536 == 0 && !fw_check_running(ctx)))
            return false;
        if (name.size == 0)
            return fw_table_fail(table, "the marker has no name");
        fw_buffer_append(sightings, &seen, sizeof seen);
        fw_put_composed_name(names, name);
        fw_buffer_putc(names, '\0');
    }
    return fw_table_finish(table) && fw_buffer_check(ctx, sightings) && fw_buffer_check(ctx, names);
}

/* Markers are numbered as they first appear. */
static bool number_markers(fw_context *ctx, fw_arena *arena, const char *packed_names, sighting *sightings,
                           size_t count, fw_take *take) {
    FW_SCOPED_ARENA(scratch);
    const char **names = FW_NEW_UNSET(ctx, &scratch, const char *, count);
    for (size_t i = 0; names && i < count; i++, packed_names += strlen(packed_names) + 1)
        names[i] = packed_names;
    const uint32_t *first = names ? fw_first_equal_names(ctx, &scratch, names, count) : NULL;
    if (!first)
        return false;
    for (size_t i = 0; i < count; i++)
        sightings[i].marker = first[i] == i ? (uint32_t)take->marker_count++ : sightings[first[i]].marker;
    take->names = FW_NEW(ctx, arena, const char *, take->marker_count);
    for (size_t i = 0; take->names && i < count; i++)
        if (first[i] == i && !(take->names[sightings[i].marker] = fw_cell_copy_name(ctx, arena, fw_bytes_of(names[i]))))
            return false;
    return take->names != NULL;
}

static bool read_row_per_marker(fw_table *table, fw_arena *arena, const fw_take_layout *layout, fw_take *take) {
    fw_context *ctx = table->ctx;
    FW_SCOPED_BUFFER(rows, ctx);
    FW_SCOPED_BUFFER(names, ctx);
    if (!read_sightings(table, layout, &rows, &names))
        return false;
    sighting *sightings = (sighting *)(void *)rows.data;
    size_t count = rows.size / sizeof *sightings;
    if (count == 0)
        return true;
    if (!number_markers(ctx, arena, names.data, sightings, count, take))
        return false;
    qsort(sightings, count, sizeof *sightings, compare_sightings);
    for (size_t i = 0; i < count; i++)
        take->frame_count += i == 0 || sightings[i].frame != sightings[i - 1].frame;
    size_t size = take->frame_count * take->marker_count;
    if (!check_size(ctx, size) || !(take->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, size)))
        return false;
    for (size_t i = 0; i < size; i++)
        take->positions[i] = MISSING;
    fw_vec3 *row = take->positions;
    for (size_t i = 0; i < count; i++) {
        const sighting *seen = &sightings[i];
        row += i > 0 && seen->frame != seen[-1].frame ? take->marker_count : 0;
        if (!isnan(row[seen->marker].x) && !fw_equal(row[seen->marker], seen->position))
            return fw_fail(ctx, FW_ERROR_INVALID_FILE, "line %zu: \"%.60s\" has a second position in frame %g",
                           seen->line, take->names[seen->marker], seen->frame);
        row[seen->marker] = seen->position;
    }
    take->fps = rate_from_times(take->frame_count, sightings[count - 1].seconds - sightings[0].seconds);
    return true;
}

bool fw_read_take(fw_context *ctx, fw_arena *arena, fw_bytes text, fw_take *take) {
    FW_SCOPED_TABLE(table);
    fw_take_layout layout;
    *take = (fw_take){0};
    if (!fw_table_open(ctx, text, &table) || !fw_read_take_layout(&table, arena, &layout) ||
        !(layout.name == FW_NONE ? read_row_per_frame : read_row_per_marker)(&table, arena, &layout, take))
        return false;
    take->fps = layout.fps > 0 ? layout.fps : take->fps;
    return take->frame_count > 0 || fw_fail(ctx, FW_ERROR_INVALID_FILE, "there is a header, but no frame below it");
}
