/* A take of shape weights, as face trackers and lip-sync tools save it: how much of each named shape there is, when. */
#ifndef FW_FORMATS_LISTS_SHAPE_TAKE_H
#define FW_FORMATS_LISTS_SHAPE_TAKE_H

#include "formats/json/reader.h"

/* It has at least one row and one column. */
typedef struct fw_shape_take {
    size_t row_count, column_count;
    const char **names;
    double *times;   /* for each row, in seconds: from 0, strictly rising, and uneven where frames were dropped */
    double *weights; /* row by row, as written. A missing one has been filled in from the rows around it */
    size_t filled_count;
    double fps; /* a rate that plays the take without loss */
} fw_shape_take;

/* Reads Live Link Face's CSV, any table with a column for each shape, or JSON. `unstated_fps` is the rate of a file
 * that has neither times nor a rate. Errors name the line or the field; the caller adds the part. */
bool fw_read_shape_take(fw_context *ctx, fw_arena *arena, fw_bytes text, double unstated_fps, fw_shape_take *take);

/* The same for JSON that is parsed already. The take borrows nothing from it. */
bool fw_decode_shape_take(fw_context *ctx, fw_arena *arena, const fw_json *value, double unstated_fps,
                          fw_shape_take *take);

#endif
