/* Landmarks from a table's rows, and tables that have no header to say what their columns are. */
#ifndef FW_FORMATS_LISTS_LANDMARK_ROWS_H
#define FW_FORMATS_LISTS_LANDMARK_ROWS_H

#include "formats/lists/landmarks.h"
#include "formats/lists/table.h"

/* These read the current row. A point with no coordinate at all is unplaced, and so is a missing vertex. */
bool fw_read_row_point(fw_table *table, const uint32_t columns[3], fw_vec3 *point, bool *is_placed);
bool fw_read_row_position(fw_table *table, const uint32_t columns[3], fw_listed_landmark *landmark);
bool fw_read_row_vertex(fw_table *table, size_t column, fw_listed_landmark *landmark);
bool fw_add_row(const fw_landmark_file *file, const fw_table *table, fw_listed_landmark *landmark, fw_bytes name);

/* Reads all rows: x y z or a vertex index, with or without a name or a running number. */
bool fw_read_plain_rows(const fw_landmark_file *file, fw_table *table);

#endif
