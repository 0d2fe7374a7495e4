/* A take of shape weights as a table, with a column for each shape. Live Link Face's CSV is one. */
#include "base/classes.h"
#include "formats/lists/shape_rows.h"

#define UNIT_WORDS FW_WORDS("", "-", "%", "s", "ms", "sec", "seconds", "unit", "units")

enum {
    ROWS_BETWEEN_CHECKS = 1024
};

/* A row above the data that could name its columns. */
typedef struct heading {
    fw_table_place place;
    size_t count;
    bool is_comment;
} heading;

static size_t count_numbers_and_times(const fw_table *table) {
    size_t count = 0;
    for (size_t k = 0; k < table->count; k++) {
        fw_bytes cell = fw_table_cell(table, k);
        count += fw_cell_is_number(cell) || fw_parse_time_of_day(cell, &FW_NO_CLOCK, &(fw_stamp){0});
    }
    return count;
}

static bool is_row_of_units(const fw_table *table) {
    for (size_t k = 0; k < table->count; k++)
        if (fw_find_word(UNIT_WORDS, fw_table_cell(table, k)) < 0)
            return false;
    return true;
}

/* The last heading that has a name for each of the current row's cells. A comment counts only if no other does. */
static const heading *find_header(const fw_table *table, const heading *headings, size_t count) {
    const heading *best = NULL;
    for (size_t i = 0; i < count; i++)
        if (headings[i].count >= table->count && (!best || best->is_comment || !headings[i].is_comment))
            best = &headings[i];
    return best;
}

/* Leaves the header as the current row, and the table before the first row of data. */
static bool read_headings(fw_table *table, fw_clock *clock) {
    heading headings[FW_MAX_HEADING_ROWS];
    size_t count = 0;
    size_t overlong_line = 0;
    for (size_t row = 0; row < FW_MAX_HEADING_ROWS; row++) {
        fw_table_place place = table->next;
        if (!fw_table_next_heading(table))
            break;
        size_t numbers = count_numbers_and_times(table);
        if (fw_cell_is_one_of(fw_table_cell(table, 0), FW_RATE_WORDS) &&
            fw_cell_number(fw_table_cell(table, 1), &clock->stated_fps))
            continue;
        if (numbers == 0 && !is_row_of_units(table))
            headings[count++] = (heading){place, table->count, table->is_comment};
        if (numbers == 0 || table->is_comment)
            continue;
        const heading *header = find_header(table, headings, count);
        if (header && overlong_line == 0) {
            table->next = header->place;
            fw_table_next_heading(table);
            table->next = place;
            return true;
        }
        if (count > 0 && overlong_line == 0 && numbers == table->count && numbers > 1)
            overlong_line = table->line;
    }
    if (!fw_table_finish(table))
        return false;
    if (overlong_line > 0)
        return fw_fail(table->ctx, FW_ERROR_INVALID_FILE, "line %zu has more cells than the header names",
                       overlong_line);
    return fw_fail(table->ctx, FW_ERROR_INVALID_FILE,
                   "a take of shape weights needs a header that names the shapes, such as time,jawOpen, and a row of "
                   "numbers below it");
}

/* A column of weights. */
typedef struct column {
    uint32_t index;
    bool is_percent, has_number;
    fw_table_place first_text; /* the row of its first cell that is no number; line 0 for none */
} column;

static bool is_shape_header(const fw_table *table, const fw_clock *clock, uint32_t k) {
    fw_bytes header = fw_table_cell(table, k);
    return header.size > 0 && k != clock->frame_column && k != clock->time_column &&
           !fw_cell_is_one_of(header, FW_WORDS("blendshapecount"));
}

static column *read_header(fw_table *table, fw_arena *arena, fw_arena *scratch, fw_shape_rows *rows) {
    fw_context *ctx = table->ctx;
    if (!fw_check_shape_rows(ctx, 1, table->count))
        return NULL;
    column *columns = FW_NEW(ctx, scratch, column, table->count);
    rows->names = FW_NEW(ctx, arena, const char *, table->count);
    if (!columns || !rows->names)
        return NULL;
    fw_find_clock_columns(table, &rows->clock);
    for (uint32_t k = 0; k < table->count; k++) {
        if (!is_shape_header(table, &rows->clock, k))
            continue;
        fw_bytes header = fw_table_cell(table, k);
        fw_bytes name = fw_cell_without_unit(header);
        bool is_percent = fw_contains(fw_bytes_from(header, name.size), "%");
        columns[rows->column_count] = (column){.index = k, .is_percent = is_percent};
        if (!(rows->names[rows->column_count++] = fw_cell_copy_name(ctx, arena, is_percent ? name : header)))
            return NULL;
    }

    const uint32_t *first = fw_first_equal_names(ctx, scratch, rows->names, rows->column_count);
    for (size_t k = 0; first && k < rows->column_count; k++) {
        if (first[k] != k) {
            fw_table_fail(table, "there are two columns \"%.60s\"", rows->names[k]);
            return NULL;
        }
    }
    return first ? columns : NULL;
}

/* Text is put off, since a column that has nothing else holds labels and not mistakes. */
static bool read_weight(fw_table *table, fw_table_place row, column *self, double *weight) {
    fw_bytes cell = fw_table_cell(table, self->index);
    *weight = NAN;
    if (!fw_cell_is_number(cell)) {
        if (self->first_text.line == 0 && !fw_cell_is_missing(cell))
            self->first_text = row;
        return true;
    }
    self->has_number = true;
    if (!fw_table_number_or_percentage(table, self->index, weight))
        return false;
    *weight /= self->is_percent && cell.data[cell.size - 1] != '%' ? 100 : 1;
    return true;
}

static bool check_no_text_among_numbers(fw_table *table, const column *columns, size_t count) {
    for (size_t k = 0; k < count; k++) {
        if (columns[k].has_number && columns[k].first_text.line > 0) {
            table->next = columns[k].first_text;
            fw_table_next(table);
            return fw_table_fail(table, "column %u holds \"%.*s\", which is not a number", columns[k].index + 1,
                                 FW_EXCERPT(fw_table_cell(table, columns[k].index)));
        }
    }
    return true;
}

/* A row may end early, as when a tracker has lost the face. But where blanks separate cells, it could lack any. */
static bool check_row(const fw_table *table, size_t width) {
    if (table->separator == FW_SEPARATOR_BLANKS && table->count < width)
        return fw_table_fail(table, "there are %zu cells, but the table has %zu columns; a missing weight is NaN",
                             table->count, width);
    return fw_table_check_width(table, width);
}

bool fw_read_shape_table(fw_context *ctx, fw_arena *arena, fw_bytes text, fw_shape_rows *rows) {
    FW_SCOPED_TABLE(table);
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(stamps, ctx);
    FW_SCOPED_BUFFER(weights, ctx);
    if (!fw_table_open(ctx, text, &table) || !read_headings(&table, &rows->clock))
        return false;
    size_t width = table.count;
    column *columns = read_header(&table, arena, &scratch, rows);
    if (!columns)
        return false;

    for (fw_table_place place = table.next; fw_table_next(&table); place = table.next) {
        fw_stamp stamp;
        if (!fw_check_shape_rows(ctx, ++rows->row_count, rows->column_count) || !check_row(&table, width) ||
            !fw_read_stamp(&table, &rows->clock, &stamp) ||
            (rows->row_count % ROWS_BETWEEN_CHECKS == 0 && !fw_check_running(ctx)))
            return false;
        fw_buffer_append(&stamps, &stamp, sizeof stamp);
        for (size_t k = 0; k < rows->column_count; k++) {
            double weight = 0;
            if (!read_weight(&table, place, &columns[k], &weight))
                return false;
            fw_buffer_append(&weights, &weight, sizeof weight);
        }
    }
    return fw_table_finish(&table) && check_no_text_among_numbers(&table, columns, rows->column_count) &&
           (rows->stamps = fw_buffer_keep(ctx, &stamps, arena)) &&
           (rows->weights = fw_buffer_keep(ctx, &weights, arena));
}
