/* The fields by which a caller overrules how groups move. */
#ifndef FW_OPS_PARTS_H
#define FW_OPS_PARTS_H

#include "attachments/parts.h"
#include "ops/op.h"

typedef struct fw_part_names {
    fw_names rigid, still, upper_jaw, lower_jaw, follow;
} fw_part_names;

extern const fw_field FW_PART_FIELDS[];

/* Sets *parts to NULL if no group is named. */
bool fw_rule_parts(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_part_names *names,
                   const fw_ruled_parts **parts);

#endif
