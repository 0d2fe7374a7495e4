/* A take of shape weights as its file has it, between the readers and fw_shape_take. */
#ifndef FW_FORMATS_LISTS_SHAPE_ROWS_H
#define FW_FORMATS_LISTS_SHAPE_ROWS_H

#include "formats/json/reader.h"
#include "formats/lists/clock.h"

#define FW_MAX_SHAPE_TAKE_COLUMNS ((size_t)10000)

/* Rows times columns: an hour and a half of Live Link Face at 60 frames a second. */
#define FW_MAX_SHAPE_TAKE_WEIGHTS ((size_t)20000000)

/* All of it belongs to the arena that the reader was given. */
typedef struct fw_shape_rows {
    size_t row_count, column_count;
    const char **names;
    fw_clock clock;
    fw_stamp *stamps;
    double *weights; /* row by row; NaN where one is missing */
} fw_shape_rows;

static inline bool fw_check_shape_rows(fw_context *ctx, size_t rows, size_t columns) {
    return fw_check_limit(ctx, rows, "frames", FW_MAX_TAKE_FRAMES, NULL) &&
           fw_check_limit(ctx, columns, "shapes in a take", FW_MAX_SHAPE_TAKE_COLUMNS, NULL) &&
           fw_check_limit(ctx, rows * columns, "weights (frames times shapes)", FW_MAX_SHAPE_TAKE_WEIGHTS, NULL);
}

bool fw_read_shape_table(fw_context *ctx, fw_arena *arena, fw_bytes text, fw_shape_rows *rows);
bool fw_read_shape_json(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_shape_rows *rows);

#endif
