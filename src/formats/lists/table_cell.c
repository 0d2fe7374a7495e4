/* What a table's cells mean: numbers, gaps, headers and names. */
#include <ctype.h>

#include "base/number.h"
#include "formats/json/reader.h"
#include "formats/lists/table.h"

#define MINUS_SIGN "\xe2\x88\x92"

enum {
    MAX_NUMBER_LENGTH = 80,
    MAX_HEADER_LENGTH = 31
};

static bool has_three_digits(fw_bytes text) {
    size_t digits = 0;
    while (digits < text.size && isdigit((unsigned char)text.data[digits]))
        digits++;
    return digits == 3;
}

/* The last point or comma is the decimal mark, and the other kind may group thousands before it. */
static bool parse_number(fw_bytes cell, double *number, char *decimal_mark) {
    *decimal_mark = 0;
    for (size_t i = cell.size; i-- > 0 && !*decimal_mark;)
        if (cell.data[i] == '.' || cell.data[i] == ',')
            *decimal_mark = cell.data[i];
    if (fw_parse_whole_double(cell, number))
        return true;
    if (cell.size == 0 || cell.size > MAX_NUMBER_LENGTH || cell.data[cell.size - 1] == ',' || cell.data[0] == ',')
        return false;
    char plain[MAX_NUMBER_LENGTH];
    size_t size = 0;
    if (fw_starts_with(cell, MINUS_SIGN)) {
        plain[size++] = '-';
        cell = fw_bytes_from(cell, strlen(MINUS_SIGN));
    }
    for (size_t i = 0; i < cell.size; i++) {
        char c = cell.data[i];
        if (c == *decimal_mark)
            plain[size++] = '.';
        else if (c != '.' && c != ',')
            plain[size++] = c;
        else if (!has_three_digits(fw_bytes_from(cell, i + 1)))
            return false;
    }
    return fw_parse_whole_double((fw_bytes){plain, size}, number);
}

static fw_bytes without_percent_sign(fw_bytes cell) {
    return cell.size > 0 && cell.data[cell.size - 1] == '%' ? fw_trim((fw_bytes){cell.data, cell.size - 1}) : cell;
}

bool fw_cell_number(fw_bytes cell, double *number) {
    char mark = 0;
    return parse_number(cell, number, &mark);
}

bool fw_cell_is_number(fw_bytes cell) {
    double number = 0;
    return fw_cell_number(without_percent_sign(cell), &number);
}

bool fw_cell_is_missing(fw_bytes cell) {
    return cell.size == 0 || fw_find_word(FW_WORDS("nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-"), cell) >= 0;
}

size_t fw_table_count_values(const fw_table *table) {
    size_t values = 0;
    for (size_t k = 0; k < table->count; k++) {
        fw_bytes cell = fw_table_cell(table, k);
        values += cell.size > 0 && (fw_cell_is_number(cell) || fw_cell_is_missing(cell));
    }
    return values;
}

void fw_table_skip_units(fw_table *table, size_t name_column) {
    fw_table_place start = table->next;
    bool is_units = fw_table_next(table) && table->count > 1;
    for (size_t k = 0; is_units && k < table->count; k++) {
        fw_bytes cell = fw_table_cell(table, k);
        if (cell.size > 0 && !fw_equals_ignoring_case(cell, "-"))
            is_units = k == name_column ? fw_cell_is_one_of(cell, FW_WORDS("unit", "units"))
                                        : !fw_cell_is_number(cell) && !fw_cell_is_missing(cell);
    }
    if (!is_units)
        table->next = start;
}

fw_bytes fw_cell_without_unit(fw_bytes cell) {
    if (cell.size == 0 || (cell.data[cell.size - 1] != ')' && cell.data[cell.size - 1] != ']'))
        return cell;
    size_t open = cell.size - 1;
    while (open > 0 && cell.data[open] != '(' && cell.data[open] != '[')
        open--;
    return open > 0 ? fw_trim((fw_bytes){cell.data, open}) : cell;
}

bool fw_cell_is_one_of(fw_bytes cell, const char *const *words) {
    char word[MAX_HEADER_LENGTH];
    size_t size = 0;
    cell = fw_cell_without_unit(cell);
    for (size_t i = 0; i < cell.size && size < sizeof word; i++)
        if (isalnum((unsigned char)cell.data[i]) || (unsigned char)cell.data[i] >= 0x80)
            word[size++] = cell.data[i];
    return size > 0 && fw_find_word(words, (fw_bytes){word, size}) >= 0;
}

uint32_t fw_table_find_column(const fw_table *table, const char *const *words) {
    for (uint32_t k = 0; k < table->count; k++)
        if (fw_cell_is_one_of(fw_table_cell(table, k), words))
            return k;
    return FW_NONE;
}

char *fw_cell_copy_name(fw_context *ctx, fw_arena *arena, fw_bytes cell) {
    char *name = fw_copy_name(ctx, arena, cell);
    if (!name)
        return NULL;
    char *out = name;
    for (const char *in = name; *in; in += in[0] == '"' && in[1] == '"' ? 2 : 1)
        *out++ = *in;
    *out = '\0';
    return name;
}

static bool read_number(fw_table *table, size_t column, fw_bytes cell, double *number) {
    char mark = 0;
    if (cell.size == 0)
        return fw_table_fail(table, "column %zu is empty, but must hold a number", column + 1);
    if (!parse_number(cell, number, &mark) || fabs(*number) > FW_MAX_COORDINATE)
        return fw_table_fail(table, "column %zu holds \"%.*s\", which is not a number from %g to %g", column + 1,
                             FW_EXCERPT(cell), -FW_MAX_COORDINATE, FW_MAX_COORDINATE);
    if (mark && !table->decimal_mark) {
        table->decimal_mark = mark;
        table->decimal_mark_line = table->line;
    }
    if (mark && mark != table->decimal_mark)
        return fw_table_fail(table,
                             "\"%.*s\" has '%c' where line %zu has '%c', so either may separate thousands; use one "
                             "decimal mark and no thousands separator",
                             FW_EXCERPT(cell), mark, table->decimal_mark_line, table->decimal_mark);
    return true;
}

bool fw_table_number(fw_table *table, size_t column, double *number) {
    return read_number(table, column, fw_table_cell(table, column), number);
}

bool fw_table_number_or_percentage(fw_table *table, size_t column, double *number) {
    fw_bytes cell = fw_table_cell(table, column);
    fw_bytes digits = without_percent_sign(cell);
    if (!read_number(table, column, digits, number))
        return false;
    *number /= digits.size < cell.size ? 100 : 1;
    return true;
}

bool fw_table_index(fw_table *table, size_t column, uint32_t *index) {
    fw_bytes cell = fw_table_cell(table, column);
    double number = 0;
    char mark = 0;
    bool is_number = parse_number(cell, &number, &mark);
    if (is_number && cell.size > 4 && cell.data[cell.size - 4] == mark && cell.data[0] != '0')
        return fw_table_fail(table, "the index \"%.*s\" may have a thousands separator; write it in digits alone",
                             FW_EXCERPT(cell));
    if (!is_number || number < 0 || number >= FW_NONE || number != floor(number))
        return fw_table_fail(table, "column %zu holds \"%.*s\", which is not an index: a whole number from 0",
                             column + 1, FW_EXCERPT(cell));
    *index = (uint32_t)number;
    return true;
}

bool fw_table_point(fw_table *table, const uint32_t columns[3], fw_vec3 *point) {
    for (size_t k = 0; k < 3; k++) {
        fw_bytes cell = fw_table_cell(table, columns[k]);
        bool ends_in_digit = cell.size > 0 && isdigit((unsigned char)cell.data[cell.size - 1]);
        if (!ends_in_digit && fw_cell_is_missing(cell))
            point->axis[k] = NAN;
        else if (!read_number(table, columns[k], cell, &point->axis[k]))
            return false;
    }
    return true;
}
