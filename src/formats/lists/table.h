/* Rows of cells, as spreadsheets, scripts and people write them. A table borrows its text and holds one row. */
#ifndef FW_FORMATS_LISTS_TABLE_H
#define FW_FORMATS_LISTS_TABLE_H

#include "base/text.h"
#include "base/vec3.h"

#define FW_MAX_TABLE_COLUMNS ((size_t)1000000)

/* How many rows may stand above the data: titles, comments and headers. */
#define FW_MAX_HEADING_ROWS 100

#define FW_SEPARATOR_BLANKS ' '
#define FW_SEPARATOR_NONE '\n'

/* Headers of a column of vertex indices. An "index" counts only where there is no "vertex". */
#define FW_VERTEX_WORDS FW_WORDS("vertex", "vertices", "vertexindex", "vertexid", "vert", "vtx", "vid")
#define FW_INDEX_WORDS FW_WORDS("index", "indices", "idx")

/* Where the next row starts. Assign an earlier one to a table's `next` to read from there again. */
typedef struct fw_table_place {
    fw_bytes rest;
    size_t line;
} fw_table_place;

typedef struct fw_table {
    fw_context *ctx;
    fw_arena decoded; /* owns the text, if that came as UTF-16 */
    char separator;
    fw_table_place next;
    char decimal_mark; /* 0 until a number has shown it */
    size_t decimal_mark_line;
    size_t rows_split;
    bool is_stopped; /* by the deadline or a cancellation */
    /* The current row. */
    size_t line;
    bool is_comment;
    size_t count; /* cells, up to the last that is not empty */
    size_t width; /* all cells */
    fw_buffer cells;
} fw_table;

void fw_table_release(fw_table *table);
#define FW_SCOPED_TABLE(name) __attribute__((cleanup(fw_table_release))) fw_table name = {0}

/* Finds the separator. */
bool fw_table_open(fw_context *ctx, fw_bytes text, fw_table *table);

/* Moves to the next row that is neither empty nor a comment. False at the end or on failure: fw_table_finish tells. */
bool fw_table_next(fw_table *table);
/* The same, but a comment counts as a row, without its mark, because scripts put headers there. */
bool fw_table_next_heading(fw_table *table);
bool fw_table_finish(const fw_table *table);
/* Passes a row of units under the header, such as ",-,mm,mm". A row with a name in `name_column` is data. */
void fw_table_skip_units(fw_table *table, size_t name_column);

/* Trimmed and without its quotes. Empty past the row's end, and so for FW_NONE. */
fw_bytes fw_table_cell(const fw_table *table, size_t column);

/* Where blanks separate cells, a name may be several. Joins them at `column`, so that the row has `width` cells. */
void fw_table_join_name(fw_table *table, size_t column, size_t width);

/* From the row's first cell to its last, for a message. */
fw_bytes fw_table_row_text(const fw_table *table);

/* How many of the row's cells are numbers, or words for a missing one. */
size_t fw_table_count_values(const fw_table *table);

bool fw_cell_is_number(fw_bytes cell);
/* With either decimal mark, and no regard to the rest of a table. */
bool fw_cell_number(fw_bytes cell, double *number);
/* Empty, NaN, N/A and the like. */
bool fw_cell_is_missing(fw_bytes cell);
/* A header without a unit in brackets after it. */
fw_bytes fw_cell_without_unit(fw_bytes cell);
/* Compares a header's letters and digits with lower-case words, so "Target X (mm)" is "targetx". */
bool fw_cell_is_one_of(fw_bytes cell, const char *const *words);
/* The first cell of the row that is, or FW_NONE. */
uint32_t fw_table_find_column(const fw_table *table, const char *const *words);
char *fw_cell_copy_name(fw_context *ctx, fw_arena *arena, fw_bytes cell);

/* These read cells of the current row. Their errors name the line. */
bool fw_table_number(fw_table *table, size_t column, double *number);
bool fw_table_number_or_percentage(fw_table *table, size_t column, double *number);
bool fw_table_index(fw_table *table, size_t column, uint32_t *index);
/* A missing coordinate is NaN. */
bool fw_table_point(fw_table *table, const uint32_t columns[3], fw_vec3 *point);
/* Fails if the row goes on past the header's columns. */
bool fw_table_check_width(const fw_table *table, size_t width);

#define fw_table_fail(table, ...)                                                                                      \
    (fw_set_error((table)->ctx, FW_ERROR_INVALID_FILE, __VA_ARGS__),                                                   \
     fw_fail_within((table)->ctx, "line %zu", (table)->line))

#endif
