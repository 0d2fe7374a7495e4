#include "formats/lists/take_layout.h"

#include <ctype.h>

#include "base/classes.h"
#include "formats/json/reader.h"

#define NAME_WORDS FW_WORDS("name", "label", "marker", "markername", "markerid", "landmark", "point", "id")

/* The rows above the data, to be read again. */
typedef struct heading {
    fw_table_place rows[FW_MAX_HEADING_ROWS];
    size_t count;
} heading;

static void revisit(fw_table *table, fw_table_place place) {
    table->next = place;
    fw_table_next_heading(table);
}

typedef struct axis_label {
    int axis;        /* -1 for another kind of column */
    fw_bytes marker; /* empty for "X" and "X1" */
    bool is_certain; /* "chin_x" is, but "chinx" may be a word like "vertex" */
} axis_label;

static int axis_of(char letter) {
    int axis = tolower((unsigned char)letter) - 'x';
    return axis >= 0 && axis < 3 ? axis : -1;
}

static bool is_joint(char c) {
    return strchr("_.:- /", c) != NULL;
}

static axis_label parse_axis_label(fw_bytes cell) {
    fw_bytes text = fw_cell_without_unit(cell);
    if (text.size == 0 || fw_cell_is_one_of(cell, FW_FRAME_WORDS))
        return (axis_label){.axis = -1};
    if (text.size + 3 <= cell.size && strchr("([", cell.data[cell.size - 3]) && axis_of(cell.data[cell.size - 2]) >= 0)
        return (axis_label){axis_of(cell.data[cell.size - 2]), text, true};
    int first = axis_of(text.data[0]);
    int last = axis_of(text.data[text.size - 1]);
    if (last >= 0 && text.size > 2 && is_joint(text.data[text.size - 2]))
        return (axis_label){last, fw_trim((fw_bytes){text.data, text.size - 2}), true};
    bool has_joint = text.size > 2 && is_joint(text.data[1]);
    fw_bytes tail = fw_bytes_from(text, has_joint ? 2 : 1);
    if (first >= 0 && (tail.size == 0 || fw_cell_is_number(tail)))
        return (axis_label){first, fw_bytes_of(""), true};
    if (first >= 0 && has_joint)
        return (axis_label){first, tail, true};
    return (axis_label){last, {text.data, text.size - 1}, false};
}

/* A header with only two of the axes counts, so that it is refused and not passed over as a title. */
static bool is_axis_row(const fw_table *table) {
    unsigned seen = 0;
    unsigned certain = 0;
    for (size_t k = 0; k < table->count; k++) {
        axis_label label = parse_axis_label(fw_table_cell(table, k));
        unsigned bit = label.axis >= 0 ? 1U << label.axis : 0;
        seen |= bit;
        certain |= label.is_certain ? bit : 0;
    }
    return (seen == 7 || __builtin_popcount(certain) == 2) && fw_table_count_values(table) == 0;
}

/* Columns with one marker's name belong together, and so do the nth bare X, Y and Z. */
static bool group_columns(fw_table *table, fw_arena *arena, const bool *is_skipped, fw_take_layout *layout) {
    fw_context *ctx = table->ctx;
    FW_SCOPED_ARENA(scratch);
    size_t count = table->count;
    axis_label *labels = FW_NEW(ctx, &scratch, axis_label, count);
    const char **names = FW_NEW(ctx, &scratch, const char *, count);
    uint32_t *bare_owners = FW_NEW(ctx, &scratch, uint32_t, count);
    layout->markers = (fw_marker_columns *)(void *)fw_arena_unset_indices(ctx, arena, 3 * count);
    layout->names = FW_NEW(ctx, arena, const char *, count);
    if (!labels || !names || !bare_owners || !layout->markers || !layout->names)
        return false;
    for (size_t k = 0; k < count; k++) {
        labels[k] = is_skipped[k] ? (axis_label){.axis = -1} : parse_axis_label(fw_table_cell(table, k));
        names[k] = labels[k].axis >= 0 && labels[k].marker.size ? fw_cell_copy_name(ctx, arena, labels[k].marker) : "";
        if (!names[k])
            return false;
    }
    const uint32_t *first = fw_first_equal_names(ctx, &scratch, names, count);
    if (!first)
        return false;
    size_t bare_seen[3] = {0};
    size_t bare_count = 0;
    for (uint32_t k = 0; k < count; k++) {
        int axis = labels[k].axis;
        if (axis < 0)
            continue;
        if (!names[k][0] && bare_seen[axis] == bare_count)
            bare_owners[bare_count++] = k;
        uint32_t *column = &layout->markers[names[k][0] ? first[k] : bare_owners[bare_seen[axis]++]].axis[axis];
        if (*column != FW_NONE && labels[k].is_certain)
            return fw_table_fail(table, "there are two columns \"%.*s\"", FW_EXCERPT(fw_table_cell(table, k)));
        *column = k;
    }
    for (size_t k = 0; k < count; k++) {
        const uint32_t *axis = layout->markers[k].axis;
        int found = (axis[0] != FW_NONE) + (axis[1] != FW_NONE) + (axis[2] != FW_NONE);
        if (found == 3) {
            layout->names[layout->marker_count] = names[k];
            layout->markers[layout->marker_count++] = layout->markers[k];
        } else if (found == 2 || (found == 1 && labels[k].is_certain)) {
            return fw_table_fail(table, "the marker of column %zu, \"%.*s\", needs a column for each of x, y and z",
                                 k + 1, FW_EXCERPT(fw_table_cell(table, k)));
        }
    }
    if (bare_count > 0)
        layout->names = NULL;
    return layout->marker_count > 0 || fw_table_fail(table, "no marker has a column for each of x, y and z");
}

/* Takes the current row as names if it has one for each marker: over the marker's columns, or else in a run. */
static bool take_names(fw_table *table, fw_arena *arena, fw_take_layout *layout) {
    size_t lead = 0;
    while (fw_cell_is_one_of(fw_table_cell(table, lead), FW_FRAME_WORDS) ||
           fw_cell_is_one_of(fw_table_cell(table, lead), FW_TIME_WORDS))
        lead++;
    size_t filled = 0;
    size_t aligned = 0;
    for (size_t k = lead; k < table->count; k++)
        filled += fw_table_cell(table, k).size > 0;
    for (size_t m = 0; m < layout->marker_count; m++)
        aligned += fw_table_cell(table, layout->markers[m].axis[0]).size > 0;
    bool may_be_title = filled == 1 || (table->separator == FW_SEPARATOR_BLANKS && !layout->has_header);
    bool is_run = filled == layout->marker_count && (lead > 0 || !may_be_title);
    if (!is_run && (!layout->has_header || aligned < layout->marker_count))
        return true;
    layout->names = FW_NEW(table->ctx, arena, const char *, layout->marker_count);
    if (!layout->names)
        return false;
    /* Where blanks separate cells, the X Y Z row cannot show that it starts after the frame and the time. */
    uint32_t shift = layout->has_header && layout->markers[0].axis[0] == 0 ? (uint32_t)lead : 0;
    layout->width += shift;
    for (size_t m = 0, next = lead; m < layout->marker_count; m++, next++) {
        while (is_run && fw_table_cell(table, next).size == 0)
            next++;
        fw_bytes name = fw_table_cell(table, is_run ? next : layout->markers[m].axis[0]);
        if (!(layout->names[m] = fw_cell_copy_name(table->ctx, arena, name)))
            return false;
        for (size_t k = 0; k < 3; k++)
            layout->markers[m].axis[k] += shift;
    }
    if (lead > 0)
        fw_find_clock_columns(table, &layout->clock);
    return true;
}

/* The names are in the row that is labelled so, or else in the last one. */
static bool find_names(fw_table *table, fw_arena *arena, const heading *above, fw_take_layout *layout) {
    for (size_t row = 0; row < above->count; row++) {
        revisit(table, above->rows[row]);
        if (fw_table_find_column(table, FW_WORDS("name")) < layout->markers[0].axis[0] || row + 1 == above->count)
            return table->is_comment || take_names(table, arena, layout);
    }
    return true;
}

/* A rate stands beside its label or, in TRC, below it. */
static bool find_rate(fw_table *table, const heading *above, double *fps) {
    for (size_t row = 0; row < above->count && *fps == 0; row++) {
        revisit(table, above->rows[row]);
        size_t column = fw_table_find_column(table, FW_RATE_WORDS);
        if (column == FW_NONE && fw_cell_is_one_of(fw_table_cell(table, 0), FW_WORDS("trajectories")))
            column = 0;
        if (column == FW_NONE)
            continue;
        if (fw_cell_is_number(fw_table_cell(table, column + 1)))
            column++;
        else if (row + 1 < above->count)
            revisit(table, above->rows[row + 1]);
        if (fw_cell_is_number(fw_table_cell(table, column)) && !fw_table_number(table, column, fps))
            return false;
    }
    *fps = fw_max(*fps, 0);
    table->decimal_mark = 0;
    return true;
}

static bool read_header(fw_table *table, fw_arena *arena, const heading *above, fw_table_place header,
                        fw_take_layout *layout) {
    revisit(table, header);
    layout->width = table->count;
    layout->has_header = true;
    bool *is_rotation = FW_NEW(table->ctx, arena, bool, layout->width);
    if (!is_rotation)
        return false;
    /* Motive labels the rotations of rigid bodies X Y Z too. */
    if (above->count > 0) {
        revisit(table, above->rows[above->count - 1]);
        for (size_t k = 0; k < layout->width; k++)
            is_rotation[k] = fw_equals_ignoring_case(fw_table_cell(table, k), "rotation");
        revisit(table, header);
    }
    if (!group_columns(table, arena, is_rotation, layout))
        return false;
    fw_find_clock_columns(table, &layout->clock);
    layout->name = layout->marker_count == 1 ? fw_table_find_column(table, NAME_WORDS) : FW_NONE;
    if (layout->name != FW_NONE && layout->clock.frame_column == FW_NONE && layout->clock.time_column == FW_NONE)
        return fw_table_fail(table, "a table with a row for each marker needs a frame or a time column");
    return true;
}

/* Without a header, the one or two columns that are left over from triples are the frame and the time. */
static bool infer_columns(fw_table *table, fw_arena *arena, fw_take_layout *layout) {
    fw_bytes second = fw_table_cell(table, 1);
    bool has_spare_separator = table->separator == FW_SEPARATOR_BLANKS || table->width == table->count + 1;
    layout->width = has_spare_separator ? table->count : table->width;
    layout->marker_count = layout->width / 3;
    uint32_t lead = (uint32_t)(layout->width % 3);
    layout->clock.frame_column = lead > 0 ? 0 : FW_NONE;
    layout->clock.may_be_time = true;
    if (layout->width == 5 && !fw_cell_is_number(second) && !fw_cell_is_missing(second))
        layout->name = 1;
    else if (lead == 2)
        layout->clock.time_column = 1;
    layout->markers = FW_NEW(table->ctx, arena, fw_marker_columns, layout->marker_count);
    for (uint32_t m = 0; layout->markers && m < layout->marker_count; m++)
        layout->markers[m] = (fw_marker_columns){{lead + 3 * m, lead + 3 * m + 1, lead + 3 * m + 2}};
    return layout->markers != NULL;
}

bool fw_read_take_layout(fw_table *table, fw_arena *arena, fw_take_layout *layout) {
    *layout = (fw_take_layout){.clock = FW_NO_CLOCK, .name = FW_NONE};
    heading above = {0};
    size_t header = SIZE_MAX;
    size_t first_data = SIZE_MAX;
    for (; above.count < FW_MAX_HEADING_ROWS; above.count++) {
        above.rows[above.count] = table->next;
        if (!fw_table_next_heading(table))
            break;
        if (is_axis_row(table)) {
            header = above.count;
            if (!table->is_comment)
                break;
        } else if (first_data == SIZE_MAX && !table->is_comment && fw_table_count_values(table) >= 3) {
            first_data = above.count;
        }
    }
    if (!fw_table_finish(table))
        return false;
    if (header == SIZE_MAX && first_data == SIZE_MAX)
        return fw_fail(table->ctx, FW_ERROR_INVALID_FILE, "no row has the x, y and z of a marker");
    above.count = header != SIZE_MAX ? header : first_data;
    fw_table_place data = above.rows[above.count];
    revisit(table, data);
    if (header == SIZE_MAX ? !infer_columns(table, arena, layout) : !read_header(table, arena, &above, data, layout))
        return false;
    if (layout->has_header) {
        fw_table_skip_units(table, layout->name);
        data = table->next;
    }
    bool lacks_names = !layout->names && layout->name == FW_NONE;
    if ((lacks_names && !find_names(table, arena, &above, layout)) ||
        !find_rate(table, &above, &layout->clock.stated_fps))
        return false;
    table->next = data;
    return true;
}
