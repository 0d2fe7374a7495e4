/* What the columns of a take's table mean. */
#ifndef FW_FORMATS_LISTS_TAKE_LAYOUT_H
#define FW_FORMATS_LISTS_TAKE_LAYOUT_H

#include "formats/lists/clock.h"

typedef struct fw_marker_columns {
    uint32_t axis[3];
} fw_marker_columns;

typedef struct fw_take_layout {
    fw_clock clock;
    uint32_t name; /* a column, or FW_NONE; only a table with a row for each marker in each frame has it */
    size_t width;
    bool has_header;
    size_t marker_count;
    fw_marker_columns *markers;
    const char **names; /* may be NULL */
} fw_take_layout;

/* Leaves the table before its first row of data. */
bool fw_read_take_layout(fw_table *table, fw_arena *arena, fw_take_layout *layout);

#endif
