/* Landmarks as a table: under a header, in plain columns, or as Slicer's .fcsv. */
#include "formats/lists/landmarks.h"
#include "formats/lists/table.h"

/* Where several columns could give one thing, the earlier role counts. */
typedef enum role {
    POSITION = 0,
    TARGET = 3,
    DISPLACEMENT = 6,
    VERTEX = 9,
    INDEX,
    NAME,
    LABEL,
    OTHER_NAME,
    ID,
    ROLE_COUNT
} role;

#define POSITION_WORDS(a)                                                                                              \
    FW_WORDS(a, "p" a, "pos" a, "position" a, a "pos", a "position", a "coord", a "mm", "source" a)
#define TARGET_WORDS(a) FW_WORDS("target" a, "t" a, a "target", "to" a)
#define DISPLACEMENT_WORDS(a) FW_WORDS("d" a, "delta" a, "displacement" a, "offset" a)

static const char *const *const ROLE_WORDS[ROLE_COUNT] = {
    POSITION_WORDS("x"),         POSITION_WORDS("y"),
    POSITION_WORDS("z"),         TARGET_WORDS("x"),
    TARGET_WORDS("y"),           TARGET_WORDS("z"),
    DISPLACEMENT_WORDS("x"),     DISPLACEMENT_WORDS("y"),
    DISPLACEMENT_WORDS("z"),     [VERTEX] = FW_VERTEX_WORDS,
    [INDEX] = FW_INDEX_WORDS,    [NAME] = FW_WORDS("name", "landmarkname", "markername", "pointname"),
    [LABEL] = FW_WORDS("label"), [OTHER_NAME] = FW_WORDS("landmark", "marker", "point"),
    [ID] = FW_WORDS("id"),
};

typedef struct layout {
    uint32_t column[ROLE_COUNT];
    size_t width;
    bool is_ras;
} layout;

static size_t axes_found(const layout *self, role first) {
    const uint32_t *column = &self->column[first];
    return (size_t)(column[0] != FW_NONE) + (column[1] != FW_NONE) + (column[2] != FW_NONE);
}

static uint32_t first_found(const layout *self, role first, role last) {
    while (first < last && self->column[first] == FW_NONE)
        first++;
    return self->column[first];
}

static role role_of(fw_bytes header) {
    role found = POSITION;
    /* Slicer names its axes by the direction in which they grow. */
    int slicer_axis = fw_find_word(FW_WORDS("l", "p", "s"), header);
    if (slicer_axis >= 0)
        return (role)slicer_axis;
    while (found < ROLE_COUNT && !fw_cell_is_one_of(header, ROLE_WORDS[found]))
        found++;
    return found;
}

/* True if the row is a header. `repeated` is a column whose role an earlier one has, or FW_NONE. */
static bool match_header(const fw_table *table, layout *self, uint32_t *repeated) {
    memset(self->column, 0xff, sizeof self->column);
    self->width = table->count;
    *repeated = FW_NONE;
    size_t known = 0;
    for (uint32_t k = 0; k < table->count; k++) {
        fw_bytes cell = fw_table_cell(table, k);
        if (k == 0 && memchr(cell.data, '=', cell.size))
            fw_next_piece(&cell, '='); /* "# columns = id,x,y,z" */
        role found = role_of(fw_trim(cell));
        if (fw_cell_is_number(cell))
            return false;
        if (found == ROLE_COUNT)
            continue;
        known++;
        if (self->column[found] == FW_NONE)
            self->column[found] = k;
        else
            *repeated = k;
    }
    bool may_be_prose = table->is_comment || table->separator == FW_SEPARATOR_BLANKS;
    if (may_be_prose && known < table->count && (table->separator == FW_SEPARATOR_BLANKS || known < 3) &&
        (table->is_comment || axes_found(self, POSITION) < 2))
        return false;
    return axes_found(self, POSITION) > 1 || axes_found(self, TARGET) > 1 || axes_found(self, DISPLACEMENT) > 1 ||
           first_found(self, VERTEX, INDEX) != FW_NONE;
}

/* Slicer's comments say which way the axes point; its oldest files are RAS without saying so. */
static bool read_slicer_comment(fw_table *table, bool *is_slicer, bool *is_ras) {
    fw_bytes value = fw_table_cell(table, 0);
    fw_bytes key = fw_trim(fw_next_piece(&value, '='));
    if (fw_starts_with(key, "Markups fiducial file") || fw_starts_with(key, "Fiducial List file")) {
        *is_ras = *is_ras || !*is_slicer;
        *is_slicer = true;
    }
    if (!fw_equals_ignoring_case(key, "CoordinateSystem"))
        return true;
    int system = fw_find_word(FW_WORDS("RAS", "0", "LPS", "1"), fw_trim(value));
    *is_slicer = true;
    *is_ras = system < 2;
    return system >= 0 || fw_table_fail(table, "the coordinate system is \"%.*s\", but must be LPS or RAS",
                                        FW_EXCERPT(fw_trim(value)));
}

/* Leaves the table after the header or, with a width of 0 if there is none, at its start. */
static bool find_header(fw_table *table, layout *self) {
    fw_table_place data = table->next;
    bool is_slicer = false;
    bool is_ras = false;
    for (size_t row = 0; row < FW_MAX_HEADING_ROWS && fw_table_next_heading(table); row++) {
        layout candidate;
        uint32_t repeated = FW_NONE;
        if (table->is_comment && !read_slicer_comment(table, &is_slicer, &is_ras))
            return false;
        if (!table->is_comment && fw_table_count_values(table) > 0 && self->width > 0)
            break;
        if (!match_header(table, &candidate, &repeated))
            continue;
        if (repeated != FW_NONE)
            return fw_table_fail(table, "column %u, \"%.*s\", says the same as an earlier one", repeated + 1,
                                 FW_EXCERPT(fw_table_cell(table, repeated)));
        for (role first = POSITION; first < VERTEX; first += 3)
            if (axes_found(&candidate, first) == 2)
                return fw_table_fail(table, "the header needs a column for each of x, y and z");
        *self = candidate;
        data = table->next;
    }
    table->next = data;
    self->is_ras = is_ras;
    /* Slicer writes more cells than its header names. */
    self->width = is_slicer && self->width > 0 ? FW_MAX_TABLE_COLUMNS : self->width;
    return fw_table_finish(table);
}

/* A point with no coordinate at all is unplaced. */
static bool read_point(fw_table *table, const uint32_t columns[3], fw_vec3 *point, bool *is_placed) {
    if (!fw_table_point(table, columns, point))
        return false;
    *is_placed = fw_is_in_range(*point);
    return *is_placed || (isnan(point->x) && isnan(point->y) && isnan(point->z)) ||
           fw_table_fail(table, "the point has only some of x, y and z");
}

static bool read_position(fw_table *table, const uint32_t columns[3], fw_landmark *landmark) {
    bool is_placed = false;
    if (!read_point(table, columns, &landmark->point, &is_placed))
        return false;
    landmark->kind = is_placed ? FW_LANDMARK_POSITION : FW_LANDMARK_UNPLACED;
    return true;
}

static bool read_vertex(fw_table *table, size_t column, fw_landmark *landmark) {
    if (fw_cell_is_missing(fw_table_cell(table, column)))
        return true;
    landmark->kind = FW_LANDMARK_VERTEX;
    return fw_table_index(table, column, &landmark->index);
}

static bool add_row(const fw_landmark_file *file, const fw_table *table, fw_landmark *landmark, fw_bytes name) {
    landmark->line = table->line;
    if (name.size > 0 && !(landmark->name = fw_cell_copy_name(file->ctx, file->arena, name)))
        return false;
    return fw_add_landmark(file, landmark);
}

static bool read_rows_under_header(const fw_landmark_file *file, fw_table *table, const layout *self) {
    bool has_target = axes_found(self, TARGET) == 3;
    bool has_goal = has_target || axes_found(self, DISPLACEMENT) == 3;
    const uint32_t *goal = has_goal ? &self->column[has_target ? TARGET : DISPLACEMENT] : NULL;
    const uint32_t *position = axes_found(self, POSITION) == 3 ? &self->column[POSITION] : NULL;
    uint32_t vertex = first_found(self, VERTEX, INDEX);
    if (has_target && axes_found(self, DISPLACEMENT) == 3)
        return fw_fail(file->ctx, FW_ERROR_INVALID_FILE, "the header has both target and displacement columns");
    if (!position && goal && file->is_goals_only) {
        position = goal;
        goal = NULL;
    }
    if (!position && vertex == FW_NONE)
        return fw_fail(file->ctx, FW_ERROR_INVALID_FILE, "the header has neither x, y and z nor a vertex column");
    fw_table_skip_units(table, first_found(self, NAME, ID));
    while (fw_table_next(table)) {
        fw_landmark landmark = {.goal_kind = !goal ? FW_GOAL_NONE : has_target ? FW_GOAL_TARGET : FW_GOAL_DISPLACEMENT};
        bool is_goal_placed = true;
        if (!fw_table_check_width(table, self->width) ||
            !(position ? read_position(table, position, &landmark) : read_vertex(table, vertex, &landmark)) ||
            (goal && !read_point(table, goal, &landmark.goal, &is_goal_placed)))
            return false;
        landmark.kind = is_goal_placed ? landmark.kind : FW_LANDMARK_UNPLACED;
        landmark.point = self->is_ras ? fw_ras_to_lps(landmark.point) : landmark.point;
        if (!add_row(file, table, &landmark, fw_table_cell(table, first_found(self, NAME, ID))))
            return false;
    }
    return fw_table_finish(table);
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
        if (row.value_count != 1 && row.value_count != 3 && row.value_count != 4)
            continue;
        if (++votes[row.value_count][row.starts_with_word] >= votes[best.value_count][best.has_names])
            best = (plain_shape){row.value_count, row.starts_with_word};
    }
    table->next = start;
    return best;
}

static bool read_plain_rows(const fw_landmark_file *file, fw_table *table) {
    plain_shape shape = find_plain_shape(table);
    uint32_t previous = FW_NONE;
    while (fw_table_next(table)) {
        plain_row row = split_plain_row(table, shape.value_count);
        fw_landmark landmark = {0};
        bool is_unplaced = shape.has_names && row.value_count == 0 && table->count == 1 && table->width > 1;
        bool may_be_title =
            row.starts_with_word && (!shape.has_names || row.value_count < fw_min_size(shape.value_count, 2));
        if (may_be_title && file->landmarks->size == 0)
            continue;
        if (row.value_count != shape.value_count && !is_unplaced)
            return fw_table_fail(table,
                                 "\"%.*s\" has %zu numbers in a run where %zu are expected; without a header, each "
                                 "row is x y z or a vertex index, with or without a name",
                                 FW_EXCERPT(fw_table_row_text(table)), row.value_count, shape.value_count);
        if (row.value_count == 4) {
            uint32_t number = 0;
            if (!fw_table_index(table, row.values[0], &number) || (previous != FW_NONE && number <= previous))
                return fw_table_fail(table, "there are 4 numbers, and the first does not count the rows; add a header "
                                            "such as x,y,z,radius");
            previous = number;
        }
        if ((row.value_count == 1 && !read_vertex(table, row.values[0], &landmark)) ||
            (row.value_count >= 3 && !read_position(table, row.values + (row.value_count - 3), &landmark)) ||
            !add_row(file, table, &landmark, row.name))
            return false;
    }
    return fw_table_finish(table);
}

bool fw_read_landmark_table(const fw_landmark_file *file, fw_bytes text) {
    FW_SCOPED_TABLE(table);
    layout header = {0};
    if (!fw_table_open(file->ctx, text, &table) || !find_header(&table, &header))
        return false;
    if (header.width == 0 && header.is_ras)
        return fw_fail(file->ctx, FW_ERROR_INVALID_FILE, "the Slicer file has no \"# columns = \" line");
    return header.width > 0 ? read_rows_under_header(file, &table, &header) : read_plain_rows(file, &table);
}
