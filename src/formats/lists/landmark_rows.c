#include "formats/lists/landmark_rows.h"

bool fw_read_row_point(fw_table *table, const uint32_t columns[3], fw_vec3 *point, bool *is_placed) {
    if (!fw_table_point(table, columns, point))
        return false;
    *is_placed = fw_is_in_range(*point);
    return *is_placed || (isnan(point->x) && isnan(point->y) && isnan(point->z)) ||
           fw_table_fail(table, "the point has only some of x, y and z");
}

bool fw_read_row_position(fw_table *table, const uint32_t columns[3], fw_listed_landmark *landmark) {
    bool is_placed = false;
    if (!fw_read_row_point(table, columns, &landmark->point, &is_placed))
        return false;
    landmark->kind = is_placed ? FW_LANDMARK_POSITION : FW_LANDMARK_UNPLACED;
    return true;
}

bool fw_read_row_vertex(fw_table *table, size_t column, fw_listed_landmark *landmark) {
    if (fw_cell_is_missing(fw_table_cell(table, column)))
        return true;
    landmark->kind = FW_LANDMARK_VERTEX;
    return fw_table_index(table, column, &landmark->index);
}

bool fw_add_row(const fw_landmark_file *file, const fw_table *table, fw_listed_landmark *landmark, fw_bytes name) {
    /* A spreadsheet's sums are no point. */
    if (fw_cell_is_one_of(name, FW_WORDS("total", "totals", "grandtotal", "sum")))
        return true;
    landmark->line = table->line;
    if (name.size > 1 && name.data[0] == '\'' && fw_looks_like_formula(name.data[1]))
        name = fw_bytes_from(name, 1);
    if (name.size > 0 && !(landmark->name = fw_cell_copy_name(file->ctx, file->arena, name)))
        return false;
    return fw_add_landmark(file, landmark);
}

/* A row without a header: a run of values, with words before or after it. */
typedef struct plain_row {
    size_t value_count;
    uint32_t values[4]; /* the columns of the last ones */
    fw_bytes name;
    bool starts_with_word;
} plain_row;

/* `wanted` is how many values a row has, so that "point 2" can be a name where blanks separate cells; 0 if unknown. */
static plain_row split_plain_row(const fw_table *table, size_t wanted) {
    plain_row row = {.name = fw_bytes_of("")};
    fw_bytes first = fw_table_cell(table, 0);
    row.starts_with_word = !fw_cell_is_number(first) && !fw_cell_is_missing(first);
    size_t name_cell = SIZE_MAX;
    for (size_t step = 0; step < table->count; step++) {
        size_t k = row.starts_with_word ? table->count - 1 - step : step;
        fw_bytes cell = fw_table_cell(table, k);
        bool is_full =
            wanted > 0 && row.value_count == wanted && row.starts_with_word && table->separator == FW_SEPARATOR_BLANKS;
        if (cell.size == 0)
            continue;
        if (is_full || (!fw_cell_is_number(cell) && !fw_cell_is_missing(cell))) {
            name_cell = k;
            break;
        }
        if (row.starts_with_word)
            memmove(row.values + 1, row.values, 3 * sizeof *row.values);
        row.values[row.starts_with_word ? 0 : fw_min_size(row.value_count, 3)] = (uint32_t)k;
        row.value_count++;
    }
    if (name_cell == SIZE_MAX)
        return row;
    fw_bytes last = fw_table_cell(table, row.starts_with_word ? name_cell : table->count - 1);
    row.name = fw_table_cell(table, row.starts_with_word ? 0 : name_cell);
    if (table->separator == FW_SEPARATOR_BLANKS)
        row.name = fw_bytes_between(row.name.data, last.data + last.size);
    return row;
}

typedef struct plain_shape {
    size_t value_count; /* 1 for a vertex, 3 for a position, 4 for a number and a position */
    bool has_names;
} plain_shape;

/* The commonest shape among the first rows, so that titles and mistakes do not decide. */
static plain_shape find_plain_shape(fw_table *table) {
    fw_table_place start = table->next;
    size_t votes[5][2] = {{0}};
    plain_shape best = {3, false};
    for (size_t count = 0; count < FW_MAX_HEADING_ROWS && fw_table_next(table); count++) {
        plain_row row = split_plain_row(table, 3);
        if (row.value_count == 2 && !row.starts_with_word && fw_equals_ignoring_case(fw_table_cell(table, 1), "-"))
            row.value_count = 1;
        if (row.value_count != 1 && row.value_count != 3 && row.value_count != 4)
            continue;
        if (++votes[row.value_count][row.starts_with_word] >= votes[best.value_count][best.has_names])
            best = (plain_shape){row.value_count, row.starts_with_word};
    }
    table->next = start;
    return best;
}

/* A column of lone indices needs no separator, so one that labels only some of them may have been given none. The first
 * row does not count, since it may be a title such as "68 points". */
static void split_at_labels(fw_table *table) {
    fw_table_place start = table->next;
    for (size_t count = 0; table->separator == FW_SEPARATOR_NONE && count < FW_MAX_HEADING_ROWS && fw_table_next(table);
         count++) {
        fw_bytes rest = fw_table_cell(table, 0);
        if (count > 0 && fw_cell_is_number(fw_next_word(&rest)) && rest.size > 0)
            table->separator = FW_SEPARATOR_BLANKS;
    }
    table->next = start;
}

/* In rows of two numbers, a column that counts the rows from 0 or 1 labels them, and the other has the vertices. Gives
 * that other column, or FW_NONE. */
static uint32_t find_vertices_beside_count(fw_table *table) {
    fw_table_place start = table->next;
    bool counts[2] = {true, true};
    double first[2] = {0};
    size_t rows = 0;
    while ((counts[0] || counts[1]) && fw_table_next(table)) {
        if (rows == 0 && !fw_cell_is_number(fw_table_cell(table, 0)))
            continue;
        for (size_t k = 0; k < 2; k++) {
            double number = NAN;
            counts[k] &= table->count == 2 && fw_cell_number(fw_table_cell(table, k), &number);
            first[k] = rows == 0 ? number : first[k];
            counts[k] &= (first[k] == 0 || first[k] == 1) && number == first[k] + (double)rows;
        }
        rows++;
    }
    table->next = start;
    return rows < 2 || counts[0] == counts[1] ? FW_NONE : counts[0];
}

/* Among rows of `vertex label`, a label may begin with what looks like a value: "40 2", "40 NA" or "40 - chin". */
static void take_second_value_as_label(const fw_table *table, plain_row *row) {
    fw_bytes label = fw_table_cell(table, row->values[1]);
    if (row->name.size == 0)
        row->name = label;
    else if (table->separator == FW_SEPARATOR_BLANKS && !fw_equals_ignoring_case(label, "-"))
        row->name = fw_bytes_between(label.data, row->name.data + row->name.size);
    row->value_count = 1;
}

bool fw_read_plain_rows(const fw_landmark_file *file, fw_table *table) {
    split_at_labels(table);
    uint32_t counted = find_vertices_beside_count(table);
    plain_shape shape = counted != FW_NONE ? (plain_shape){1, false} : find_plain_shape(table);
    uint32_t previous = FW_NONE;
    while (fw_table_next(table)) {
        plain_row row = split_plain_row(table, shape.value_count);
        if (counted != FW_NONE && !row.starts_with_word)
            row = (plain_row){.value_count = 1, .values = {counted}};
        else if (shape.value_count == 1 && !shape.has_names && row.value_count == 2 && !row.starts_with_word)
            take_second_value_as_label(table, &row);
        fw_listed_landmark landmark = {0};
        bool is_unplaced = shape.has_names && row.value_count == 0 && table->count == 1 && table->width > 1;
        bool may_be_title =
            row.starts_with_word && (!shape.has_names || row.value_count < fw_min_size(shape.value_count, 2));
        if (may_be_title && file->landmarks->size == 0)
            continue;
        if (row.value_count != shape.value_count && !is_unplaced)
            return fw_table_fail(
                table,
                "\"%.*s\" has %zu numbers in a run where %zu are expected; without a header, each "
                "row is x y z or a vertex index, with or without a name; else add one, such as vertex,label",
                FW_EXCERPT(fw_table_row_text(table)), row.value_count, shape.value_count);
        if (row.value_count == 4) {
            uint32_t number = 0;
            if (!fw_table_index(table, row.values[0], &number) || (previous != FW_NONE && number <= previous))
                return fw_table_fail(table, "there are 4 numbers, and the first does not count the rows; add a header "
                                            "such as x,y,z,radius");
            previous = number;
        }
        if ((row.value_count == 1 && !fw_read_row_vertex(table, row.values[0], &landmark)) ||
            (row.value_count >= 3 && !fw_read_row_position(table, row.values + (row.value_count - 3), &landmark)) ||
            !fw_add_row(file, table, &landmark, row.name))
            return false;
    }
    return fw_table_finish(table);
}
