/* Landmarks as a table under a header, such as Slicer's .fcsv. */
#include "formats/lists/landmark_rows.h"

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
    DEFINED,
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
    [ID] = FW_WORDS("id"),       [DEFINED] = FW_WORDS("defined"),
};

/* The other statuses in an .fcsv are undefined, being placed and skipped. */
#define SLICER_PLACED 2

typedef struct layout {
    uint32_t column[ROLE_COUNT];
    size_t width;
    fw_space space;
    uint32_t status; /* the column of an .fcsv that says whether a point is placed, or FW_NONE */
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
    while (found < ROLE_COUNT && !fw_cell_is_one_of(header, ROLE_WORDS[found]))
        found++;
    return found;
}

/* Slicer names its axes by the directions in which they grow. Beside x, y and z, such letters are colours or the like.
 */
static bool match_slicer_axes(const fw_table *table, const char *letters, fw_space space, layout *self) {
    uint32_t columns[3];
    for (size_t k = 0; k < 3; k++)
        columns[k] = fw_table_find_column(table, FW_WORDS((const char[]){letters[k], '\0'}));
    if (axes_found(self, POSITION) > 0 || columns[0] == FW_NONE || columns[1] == FW_NONE || columns[2] == FW_NONE)
        return false;
    memcpy(&self->column[POSITION], columns, sizeof columns);
    self->space = space;
    return true;
}

/* True if the row is a header. `repeated` is a column whose role an earlier one has, or FW_NONE. */
static bool match_header(const fw_table *table, layout *self, uint32_t *repeated) {
    *self = (layout){.width = table->count, .status = FW_NONE};
    memset(self->column, 0xff, sizeof self->column);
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
    if (match_slicer_axes(table, "lps", FW_SPACE_LPS, self) || match_slicer_axes(table, "ras", FW_SPACE_RAS, self))
        known += 3;
    bool may_be_prose = table->is_comment || table->separator == FW_SEPARATOR_BLANKS;
    if (may_be_prose && known < table->count && (table->separator == FW_SEPARATOR_BLANKS || known < 3) &&
        (table->is_comment || axes_found(self, POSITION) < 2))
        return false;
    return axes_found(self, POSITION) > 1 || axes_found(self, TARGET) > 1 || axes_found(self, DISPLACEMENT) > 1 ||
           first_found(self, VERTEX, INDEX) != FW_NONE;
}

/* Slicer's comments say which way the axes point; its oldest files are RAS without saying so. */
static bool read_slicer_comment(fw_table *table, fw_space *space) {
    fw_bytes value = fw_table_cell(table, 0);
    fw_bytes key = fw_trim(fw_next_piece(&value, '='));
    if (*space == FW_SPACE_UNSTATED &&
        (fw_starts_with(key, "Markups fiducial file") || fw_starts_with(key, "Fiducial List file")))
        *space = FW_SPACE_RAS;
    if (!fw_equals_ignoring_case(key, "CoordinateSystem"))
        return true;
    int system = fw_find_word(FW_WORDS("RAS", "0", "LPS", "1"), fw_trim(value));
    *space = system < 2 ? FW_SPACE_RAS : FW_SPACE_LPS;
    return system >= 0 || fw_table_fail(table, "the coordinate system is \"%.*s\", but must be LPS or RAS",
                                        FW_EXCERPT(fw_trim(value)));
}

/* Leaves the table after the header or, with a width of 0 if there is none, at its start. */
static bool find_header(fw_table *table, layout *self) {
    fw_table_place data = table->next;
    fw_space stated = FW_SPACE_UNSTATED;
    for (size_t row = 0; row < FW_MAX_HEADING_ROWS && fw_table_next_heading(table); row++) {
        layout candidate;
        uint32_t repeated = FW_NONE;
        if (table->is_comment && !read_slicer_comment(table, &stated))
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
    self->space = stated == FW_SPACE_UNSTATED ? self->space : stated;

    /* Slicer writes more cells than its header names, and the first of them is the point's status. */
    if (stated != FW_SPACE_UNSTATED && self->width > 0) {
        self->status = (uint32_t)self->width;
        self->width = FW_MAX_TABLE_COLUMNS;
    }
    return fw_table_finish(table);
}

/* Slicer writes such a point at the origin, or where it last was. */
static bool is_marked_unplaced(const fw_table *table, const layout *self) {
    fw_bytes defined = fw_table_cell(table, self->column[DEFINED]);
    double number = 0;
    if (fw_cell_number(fw_table_cell(table, self->status), &number) && number != SLICER_PLACED)
        return true;
    return fw_cell_number(defined, &number) ? number == 0 : fw_find_word(FW_WORDS("false", "no"), defined) >= 0;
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
        fw_listed_landmark landmark = {.goal_kind = !goal        ? FW_GOAL_NONE
                                                    : has_target ? FW_GOAL_TARGET
                                                                 : FW_GOAL_DISPLACEMENT};
        bool is_goal_placed = true;
        fw_table_join_name(table, first_found(self, NAME, ID), self->width);
        if (!fw_table_check_width(table, self->width) ||
            !(position ? fw_read_row_position(table, position, &landmark)
                       : fw_read_row_vertex(table, vertex, &landmark)) ||
            (goal && !fw_read_row_point(table, goal, &landmark.goal, &is_goal_placed)))
            return false;
        landmark.kind = is_goal_placed && !is_marked_unplaced(table, self) ? landmark.kind : FW_LANDMARK_UNPLACED;
        landmark.point = fw_to_mesh_space(file, self->space, landmark.point);
        landmark.goal = fw_to_mesh_space(file, self->space, landmark.goal);
        if (!fw_add_row(file, table, &landmark, fw_table_cell(table, first_found(self, NAME, ID))))
            return false;
    }
    return fw_table_finish(table);
}

bool fw_read_landmark_table(const fw_landmark_file *file, fw_bytes text) {
    FW_SCOPED_TABLE(table);
    layout header = {0};
    if (!fw_table_open(file->ctx, text, &table) || !find_header(&table, &header))
        return false;
    if (header.width == 0 && header.space != FW_SPACE_UNSTATED)
        return fw_fail(file->ctx, FW_ERROR_INVALID_FILE, "the Slicer file has no \"# columns = \" line");
    return header.width > 0 ? read_rows_under_header(file, &table, &header) : fw_read_plain_rows(file, &table);
}
