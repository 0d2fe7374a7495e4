/* Choosing shapes by their names, or by patterns in which * stands for any text. */
#ifndef FW_OPS_SHAPE_CHOICE_H
#define FW_OPS_SHAPE_CHOICE_H

#include "ops/inputs.h"

bool fw_fits_pattern(const char *name, const char *pattern);

typedef struct fw_shape_choice {
    size_t count;
    uint32_t *indices;
} fw_shape_choice;

/* Each shape once, in the order of the items, and for one pattern in the shapes' own. An item that fits no shape is an
 * error, which `field` is named in. */
bool fw_choose_shapes(fw_context *ctx, fw_arena *arena, const char *field, const fw_names *items,
                      const fw_shape *shapes, size_t count, fw_shape_choice *choice);

#endif
