#include "formats/lists/take.h"

#include <stdlib.h>

#include "base/classes.h"
#include "formats/lists/take_layout.h"

#define MISSING fw_vec(NAN, NAN, NAN)

enum {
    ROWS_BETWEEN_CHECKS = 1024
};

static bool check_size(fw_context *ctx, size_t positions) {
    return fw_check_limit(ctx, positions, "marker positions (frames times markers)", FW_MAX_TAKE_POSITIONS, NULL);
}

static bool read_marker(fw_table *table, const fw_marker_columns *columns, fw_vec3 *position) {
    if (!fw_table_point(table, columns->axis, position))
        return false;
    *position = fw_is_in_range(*position) ? *position : MISSING;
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
    if (layout->has_header || layout->clock.frame_column == FW_NONE)
        return true;
    if (!fw_table_number(table, layout->clock.frame_column, &number))
        return false;
    if (number <= *previous)
        return fw_table_fail(table,
                             "%zu columns are not triples, and the first does not count frames; add a header "
                             "such as frame,chin_x,chin_y,chin_z or frame,name,x,y,z",
                             layout->width);
    *previous = number;
    return true;
}

/* Finds the frame of each stamp, and gives the take all frames up to the last, with every marker missing. */
static bool lay_out_frames(fw_context *ctx, fw_arena *arena, const fw_clock *clock, fw_buffer *stamps, fw_take *take) {
    fw_timing timing;
    if (!fw_buffer_check(ctx, stamps))
        return false;
    if (stamps->size == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "there is a header, but no frame below it");
    if (!fw_settle_stamps(ctx, clock, (fw_stamp *)(void *)stamps->data, stamps->size / sizeof(fw_stamp), &timing))
        return false;
    take->frame_count = timing.frame_count;
    take->fps = timing.fps;
    size_t size = take->frame_count * take->marker_count;
    if (!check_size(ctx, size) || !(take->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, size)))
        return false;
    for (size_t i = 0; i < size; i++)
        take->positions[i] = MISSING;
    return true;
}

/* Of two rows for one frame, the later counts where it has the marker. */
static void place(fw_take *take, const fw_buffer *stamps, size_t row, size_t marker, fw_vec3 position) {
    size_t frame = (size_t)((const fw_stamp *)(const void *)stamps->data)[row].frame;
    if (!isnan(position.x))
        take->positions[frame * take->marker_count + marker] = position;
}

static bool read_row_per_frame(fw_table *table, fw_arena *arena, fw_take_layout *layout, fw_take *take) {
    fw_context *ctx = table->ctx;
    FW_SCOPED_BUFFER(stamps, ctx);
    take->marker_count = layout->marker_count;
    take->names = layout->names;

    /* The clock is read first, so that positions go straight to their frames and are held only once. */
    fw_table_place start = table->next;
    double first_column = -INFINITY;
    for (size_t rows = 1; fw_table_next(table); rows++) {
        fw_stamp stamp;
        if (!check_size(ctx, rows * take->marker_count) || !check_row(table, layout) ||
            !check_first_column_rises(table, layout, &first_column) || !fw_read_stamp(table, &layout->clock, &stamp) ||
            (rows % ROWS_BETWEEN_CHECKS == 0 && !fw_check_running(ctx)))
            return false;
        fw_buffer_append(&stamps, &stamp, sizeof stamp);
    }
    if (!fw_table_finish(table) || !lay_out_frames(ctx, arena, &layout->clock, &stamps, take))
        return false;

    table->next = start;
    for (size_t row = 0; fw_table_next(table); row++) {
        for (size_t m = 0; m < take->marker_count; m++) {
            fw_vec3 position;
            if (!read_marker(table, &layout->markers[m], &position))
                return false;
            place(take, &stamps, row, m, position);
        }
        if (row % ROWS_BETWEEN_CHECKS == 0 && !fw_check_running(ctx))
            return false;
    }
    return fw_table_finish(table);
}

/* One marker in one frame. */
typedef struct sighting {
    fw_stamp stamp;
    fw_vec3 position;
    uint32_t marker;
} sighting;

static int compare_sightings(const void *left, const void *right) {
    const sighting *a = left;
    const sighting *b = right;
    int order = fw_compare_stamps(&a->stamp, &b->stamp);
    return order != 0 ? order : (a->stamp.line > b->stamp.line) - (a->stamp.line < b->stamp.line);
}

/* `names` receives each sighting's name, with a NUL after it. */
static bool read_sightings(fw_table *table, fw_take_layout *layout, fw_buffer *sightings, fw_buffer *names) {
    fw_context *ctx = table->ctx;
    for (size_t count = 1; fw_table_next(table); count++) {
        sighting seen = {0};
        fw_bytes name = fw_table_cell(table, layout->name);
        if (!check_size(ctx, count) || !fw_table_check_width(table, layout->width) ||
            !fw_read_stamp(table, &layout->clock, &seen.stamp) ||
            !read_marker(table, layout->markers, &seen.position) ||
            (count % ROWS_BETWEEN_CHECKS == 0 && !fw_check_running(ctx)))
            return false;
        if (isnan(layout->clock.frame_column != FW_NONE ? seen.stamp.frame : seen.stamp.seconds))
            return fw_table_fail(table, "the row does not say which frame it belongs to");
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

static bool starts_frame(const sighting *sightings, size_t i) {
    return i == 0 || fw_compare_stamps(&sightings[i].stamp, &sightings[i - 1].stamp) != 0;
}

static bool read_row_per_marker(fw_table *table, fw_arena *arena, fw_take_layout *layout, fw_take *take) {
    fw_context *ctx = table->ctx;
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(rows, ctx);
    FW_SCOPED_BUFFER(names, ctx);
    FW_SCOPED_BUFFER(stamps, ctx);
    if (!read_sightings(table, layout, &rows, &names))
        return false;
    sighting *sightings = (sighting *)(void *)rows.data;
    size_t count = rows.size / sizeof *sightings;
    if (!number_markers(ctx, arena, names.data, sightings, count, take))
        return false;

    /* Rows may come in any order. Once sorted, each run with one stamp is a frame. */
    if (count > 0)
        qsort(sightings, count, sizeof *sightings, compare_sightings);
    for (size_t i = 0; i < count; i++)
        if (starts_frame(sightings, i))
            fw_buffer_append(&stamps, &sightings[i].stamp, sizeof(fw_stamp));
    const sighting **latest = FW_NEW(ctx, &scratch, const sighting *, take->marker_count);
    if (!latest || !lay_out_frames(ctx, arena, &layout->clock, &stamps, take))
        return false;

    for (size_t i = 0, run = 0; i < count; i++) {
        const sighting *seen = &sightings[i];
        const sighting *before = latest[seen->marker];
        run += i > 0 && starts_frame(sightings, i);
        if (before && fw_compare_stamps(&before->stamp, &seen->stamp) == 0 && !isnan(before->position.x) &&
            !fw_equal(before->position, seen->position))
            return fw_fail(ctx, FW_ERROR_INVALID_FILE,
                           "line %zu: \"%.60s\" has a second position in the frame of line %zu", seen->stamp.line,
                           take->names[seen->marker], before->stamp.line);
        latest[seen->marker] = seen;
        place(take, &stamps, run, seen->marker, seen->position);
    }
    return true;
}

bool fw_read_take(fw_context *ctx, fw_arena *arena, fw_bytes text, fw_take *take) {
    FW_SCOPED_TABLE(table);
    fw_take_layout layout;
    *take = (fw_take){0};
    return fw_table_open(ctx, text, &table) && fw_read_take_layout(&table, arena, &layout) &&
           (layout.name == FW_NONE ? read_row_per_frame : read_row_per_marker)(&table, arena, &layout, take);
}
