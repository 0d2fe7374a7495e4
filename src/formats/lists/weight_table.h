/* Weights as a table: one number a vertex, or a vertex index and a weight in each row. */
#ifndef FW_FORMATS_LISTS_WEIGHT_TABLE_H
#define FW_FORMATS_LISTS_WEIGHT_TABLE_H

#include "base/context.h"

/* Fills `weights`. Vertices that a table with indices leaves out get 0. */
bool fw_read_weight_table(fw_context *ctx, fw_bytes text, size_t vertex_count, double *weights);

#endif
