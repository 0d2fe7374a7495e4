#include "formats/lists/weight_table.h"

#include "formats/json/reader.h"
#include "formats/lists/table.h"

#define WEIGHT_WORDS FW_WORDS("weight", "weights", "w", "value", "values", "mask", "influence")

typedef struct layout {
    uint32_t index, weight; /* columns; there may be no index */
    size_t width;
    bool has_header;
} layout;

/* Leaves the table before its first row of data: the first after any header that starts with a number. */
static bool find_layout(fw_table *table, layout *self) {
    *self = (layout){FW_NONE, FW_NONE, 0, false};
    for (fw_table_place place = table->next; fw_table_next_heading(table); place = table->next) {
        size_t values = fw_table_count_values(table);
        if (!table->is_comment && values > 0 && (self->has_header || values == table->count)) {
            table->next = place;
            break;
        }
        uint32_t weight = fw_table_find_column(table, WEIGHT_WORDS);
        uint32_t index = fw_table_find_column(table, FW_VERTEX_WORDS);
        index = index != FW_NONE ? index : fw_table_find_column(table, FW_INDEX_WORDS);
        index = index != FW_NONE ? index : fw_table_find_column(table, FW_WORDS("id"));
        if (weight == FW_NONE && index != FW_NONE && table->count == 2)
            weight = 1 - index;
        bool may_be_prose = table->is_comment || table->separator == FW_SEPARATOR_BLANKS;
        if (weight != FW_NONE && values == 0 && (!may_be_prose || table->count == 1 + (size_t)(index != FW_NONE)))
            *self = (layout){index, weight, table->count, true};
    }
    fw_bytes rest = table->next.rest;
    /* A lone "Weights" above two columns is a title. */
    if (self->has_header && self->width == 1 && (table->separator != ',' || memchr(rest.data, '.', rest.size)))
        self->has_header = false;
    if (!self->has_header) {
        bool has_index = table->count == 2;
        *self = (layout){has_index ? 0 : FW_NONE, has_index, table->count, false};
    }
    return fw_table_finish(table);
}

/* "0,5" is a half, or weight 5 for vertex 0. It is a half in a column with a number for each vertex, unless the parts
 * before the commas differ as indices do. */
static bool is_column_with_decimal_commas(fw_table *table, size_t vertex_count) {
    fw_table_place start = table->next;
    size_t rows = 0;
    bool has_repeat = false;
    fw_bytes previous = {"", 0};
    table->separator = FW_SEPARATOR_NONE;
    while (fw_table_next(table) && fw_cell_is_number(fw_table_cell(table, 0))) {
        fw_bytes cell = fw_table_cell(table, 0);
        if (memchr(cell.data, '.', cell.size))
            break;
        fw_bytes whole = fw_next_piece(&cell, ',');
        has_repeat |=
            cell.size == 0 || (whole.size == previous.size && memcmp(whole.data, previous.data, whole.size) == 0);
        previous = whole;
        rows++;
    }
    bool is_whole_table = table->next.rest.size == 0;
    table->next = start;
    table->separator = ',';
    return has_repeat && (is_whole_table || rows == vertex_count);
}

static bool read_indexed(fw_table *table, const layout *self, size_t vertex_count, double *weights) {
    size_t rows = 0;
    for (size_t v = 0; v < vertex_count; v++)
        weights[v] = NAN;
    for (; fw_table_next(table); rows++) {
        uint32_t vertex = 0;
        double weight = 0;
        if (!fw_table_check_width(table, self->width) || !fw_table_index(table, self->index, &vertex) ||
            !fw_table_number_or_percentage(table, self->weight, &weight))
            return false;
        if (vertex >= vertex_count)
            return fw_fail(table->ctx, FW_ERROR_OUT_OF_RANGE,
                           "line %zu: the vertex is %u, but there are %zu vertices, numbered from 0", table->line,
                           vertex, vertex_count);
        if (!isnan(weights[vertex]) && weights[vertex] != weight)
            return fw_table_fail(table, "vertex %u has a second, different weight%s", vertex,
                                 table->separator == ',' ? "; if the commas are decimal, put \"weight\" above them"
                                                         : "");
        weights[vertex] = weight;
    }
    for (size_t v = 0; v < vertex_count; v++)
        weights[v] = isnan(weights[v]) ? 0 : weights[v];
    return fw_table_finish(table) &&
           (rows > 0 || fw_fail(table->ctx, FW_ERROR_INVALID_FILE, "there is a header, but no weight below it"));
}

static bool read_in_order(fw_table *table, const layout *self, size_t vertex_count, double *weights) {
    size_t count = 0;
    for (size_t row = 0; fw_table_next(table); row++) {
        /* The numbers may also stand side by side, in a single row. */
        size_t run = self->has_header ? 1 : table->count;
        if (row > 0 && !self->has_header && self->width > 1)
            return fw_table_fail(table, "there are %zu columns; name the one to use in a header: vertex, weight",
                                 self->width);
        if (!fw_table_check_width(table, self->width))
            return false;
        for (size_t k = 0; k < run; k++, count++) {
            double weight = 0;
            if (!fw_table_number_or_percentage(table, self->weight + k, &weight))
                return false;
            if (count < vertex_count)
                weights[count] = weight;
        }
    }
    return fw_table_finish(table) &&
           (count == vertex_count ||
            fw_fail(table->ctx, FW_ERROR_COUNT_MISMATCH, "there are %zu numbers, but the mesh has %zu vertices", count,
                    vertex_count));
}

bool fw_read_weight_table(fw_context *ctx, fw_bytes text, size_t vertex_count, double *weights) {
    FW_SCOPED_TABLE(table);
    layout columns;
    if (!fw_table_open(ctx, text, &table) || !find_layout(&table, &columns))
        return false;
    if (columns.has_header)
        fw_table_skip_units(&table, FW_NONE);
    if (table.separator == ',' &&
        (columns.has_header ? columns.width == 1 : is_column_with_decimal_commas(&table, vertex_count))) {
        table.separator = FW_SEPARATOR_NONE;
        columns = (layout){FW_NONE, 0, 1, true};
    }
    return (columns.index != FW_NONE ? read_indexed : read_in_order)(&table, &columns, vertex_count, weights);
}
