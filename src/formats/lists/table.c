/* Splitting text into rows and cells. */
#include "formats/lists/table.h"

#include <ctype.h>

enum {
    SAMPLE_ROWS = 2 * FW_MAX_HEADING_ROWS,
    SAMPLE_BYTES = 100000,
    ROWS_BETWEEN_CHECKS = 65536
};

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool is_separator(char c, char separator) {
    return c == separator || (separator == FW_SEPARATOR_BLANKS && c == '\t');
}

static const char *skip_padding(const char *at, const char *end, char separator) {
    while (at < end && (*at == ' ' || (*at == '\t' && separator != '\t')))
        at++;
    return at;
}

/* The closing quote, or NULL if the cell is not quoted as a whole, which makes its quotes ordinary text. */
static const char *find_closing_quote(const char *open, const char *end, char separator) {
    const char *at = open + 1;
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    if (!at)
        return NULL;
    const char *after = separator == FW_SEPARATOR_BLANKS ? at + 1 : skip_padding(at + 1, end, separator);
    return after == end || is_line_end(*after) || is_separator(*after, separator) ? at : NULL;
}

/* "3 # chin" ends in a remark; "Frame #" and "point 2 #4" do not. */
static bool starts_remark(const char *row, const char *at, const char *end) {
    if (*at != '#' || at == row || !fw_is_space(at[-1]) || (at + 1 < end && isalnum((unsigned char)at[1])))
        return false;
    fw_bytes before = fw_trim_end(fw_bytes_between(row, at));
    return (before.size > 0 && isdigit((unsigned char)before.data[before.size - 1])) ||
           (before.size >= 3 && fw_equals_ignoring_case(fw_bytes_from(before, before.size - 3), "nan"));
}

/* Takes the cell at `at`, and returns its end. */
static const char *take_cell(fw_table *table, const char *at, const char *end, fw_bytes *cell) {
    const char *close = at < end && *at == '"' ? find_closing_quote(at, end, table->separator) : NULL;
    const char *stop = close ? close + 1 : at;
    while (stop < end && !is_line_end(*stop) && !is_separator(*stop, table->separator) &&
           !starts_remark(table->next.rest.data, stop, end))
        stop++;
    *cell = close ? fw_bytes_between(at + 1, close) : fw_bytes_between(at, stop);
    if (close)
        table->next.line += fw_line_number(*cell, close) - 1;
    *cell = fw_trim(*cell);
    return stop;
}

/* Such a row is data, and skipping it as a comment would shift the rows after it. */
static bool starts_with_spreadsheet_error(fw_bytes row) {
    static const char *const ERRORS[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
                                         "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!"};
    for (size_t i = 0; fw_starts_with(row, "#") && i < FW_LENGTH(ERRORS); i++)
        if (fw_equals_ignoring_case((fw_bytes){row.data, fw_min_size(row.size, strlen(ERRORS[i]))}, ERRORS[i]))
            return true;
    return false;
}

static size_t comment_mark_size(fw_bytes row) {
    static const char *const MARKS[] = {"#", "%", "//", "```"};
    if (starts_with_spreadsheet_error(row))
        return 0;
    for (size_t i = 0; i < FW_LENGTH(MARKS); i++)
        if (fw_starts_with(row, MARKS[i]))
            return strlen(MARKS[i]);
    return 0;
}

static void split_row(fw_table *table) {
    fw_bytes rest = table->next.rest;
    const char *end = rest.data + rest.size;
    const char *at = skip_padding(rest.data, end, table->separator);
    size_t mark = comment_mark_size(fw_bytes_between(at, end));
    table->is_comment = mark > 0;
    table->line = table->next.line++;
    table->count = table->width = table->cells.size = 0;
    const char *row_end = table->is_comment ? rest.data + fw_next_line(&(fw_bytes){rest.data, rest.size}).size : end;
    for (at += mark; table->width <= FW_MAX_TABLE_COLUMNS; at++) {
        fw_bytes cell;
        at = take_cell(table, skip_padding(at, row_end, table->separator), row_end, &cell);
        fw_buffer_append(&table->cells, &cell, sizeof cell);
        table->width++;
        table->count = cell.size > 0 ? table->width : table->count;
        if (at == row_end || is_line_end(*at) || *at == '#')
            break;
    }
    table->next.rest = fw_bytes_between(at, end);
    fw_next_line(&table->next.rest);
}

static bool has_failed(const fw_table *table) {
    return table->is_stopped || table->cells.refused || table->width > FW_MAX_TABLE_COLUMNS;
}

bool fw_table_next_heading(fw_table *table) {
    while (table->next.rest.size > 0 && !has_failed(table)) {
        split_row(table);
        table->is_stopped = ++table->rows_split % ROWS_BETWEEN_CHECKS == 0 && !fw_check_running(table->ctx);
        if (table->count > 0)
            return !has_failed(table);
    }
    return false;
}

bool fw_table_next(fw_table *table) {
    while (fw_table_next_heading(table))
        if (!table->is_comment)
            return true;
    return false;
}

bool fw_table_finish(const fw_table *table) {
    if (table->width > FW_MAX_TABLE_COLUMNS)
        return fw_fail(table->ctx, FW_ERROR_LIMIT_EXCEEDED, "line %zu has more than the limit of %zu columns",
                       table->line, FW_MAX_TABLE_COLUMNS);
    return !table->is_stopped && fw_buffer_check(table->ctx, &table->cells);
}

fw_bytes fw_table_cell(const fw_table *table, size_t column) {
    return column < table->count ? ((const fw_bytes *)(const void *)table->cells.data)[column] : fw_bytes_of("");
}

void fw_table_join_name(fw_table *table, size_t column, size_t width) {
    if (table->separator != FW_SEPARATOR_BLANKS || column >= width || table->count <= width)
        return;
    fw_bytes *cells = (fw_bytes *)(void *)table->cells.data;
    size_t last = column + table->count - width;
    cells[column] = fw_bytes_between(cells[column].data, cells[last].data + cells[last].size);
    memmove(cells + column + 1, cells + last + 1, (width - column - 1) * sizeof *cells);
    table->count = table->width = width;
}

fw_bytes fw_table_row_text(const fw_table *table) {
    fw_bytes last = fw_table_cell(table, table->count - 1);
    return fw_bytes_between(fw_table_cell(table, 0).data, last.data + last.size);
}

/* What a separator makes of the first rows. */
typedef struct trial {
    char separator;
    size_t numbers, cells;
    bool leaves_numbers_joined;
} trial;

static trial try_separator(fw_table *table, char separator) {
    fw_table_place start = table->next;
    trial result = {.separator = separator};
    table->separator = separator;
    size_t sample_end = start.rest.size - fw_min_size(start.rest.size, SAMPLE_BYTES);
    for (size_t row = 0; row < SAMPLE_ROWS && table->next.rest.size > sample_end && fw_table_next(table); row++) {
        result.cells += table->width;
        for (size_t k = 0; k < table->count; k++) {
            fw_bytes cell = fw_table_cell(table, k);
            result.numbers += (table->width > 1 || separator == FW_SEPARATOR_NONE) && fw_cell_is_number(cell);
            fw_bytes first_word = fw_next_word(&cell);
            result.leaves_numbers_joined |= fw_cell_is_number(first_word) && fw_cell_is_number(fw_next_word(&cell));
        }
    }
    table->next = start;
    return result;
}

/* The separator that uncovers the most numbers. Names such as "point 2" hold blanks, so blanks come last. */
static char find_separator(fw_table *table) {
    trial best = try_separator(table, FW_SEPARATOR_NONE);
    for (const char *separator = "\t;,"; *separator; separator++) {
        trial other = try_separator(table, *separator);
        if (other.numbers > best.numbers || (best.numbers == 0 && other.cells > best.cells))
            best = other;
    }
    trial blanks = try_separator(table, FW_SEPARATOR_BLANKS);
    bool is_doubtful = best.separator == FW_SEPARATOR_NONE || best.leaves_numbers_joined;
    if (blanks.numbers > (is_doubtful ? 1 : 2) * best.numbers)
        best = blanks;
    return best.separator;
}

/* Excel's first line, "sep=;". */
static bool take_stated_separator(fw_table *table) {
    fw_bytes rest = table->next.rest;
    fw_bytes line = fw_next_line(&rest);
    line = fw_bytes_from(line, fw_starts_with(line, "\""));
    if (line.size < 5 || !fw_equals_ignoring_case((fw_bytes){line.data, 4}, "sep="))
        return false;
    table->separator = line.data[4];
    table->next = (fw_table_place){rest, 2};
    return true;
}

bool fw_table_open(fw_context *ctx, fw_bytes text, fw_table *table) {
    *table = (fw_table){.ctx = ctx, .cells.budget = ctx->budget};
    if (!fw_decode_text(ctx, &table->decoded, &text))
        return false;
    table->next = (fw_table_place){fw_skip_byte_order_mark(text), 1};
    if (text.size > 0 && memchr(text.data, '\0', text.size))
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "the file is binary; save it as CSV text in UTF-8");
    if (!take_stated_separator(table))
        table->separator = find_separator(table);
    return fw_table_finish(table);
}

void fw_table_release(fw_table *table) {
    fw_buffer_release(&table->cells);
    fw_arena_release(&table->decoded);
}

bool fw_table_check_width(const fw_table *table, size_t width) {
    return table->count <= width ||
           fw_table_fail(table, "there are %zu cells, but the table has %zu columns%s", table->count, width,
                         table->separator == ',' ? "; decimal commas need quotes, or semicolons between cells" : "");
}
