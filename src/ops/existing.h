/* What happens when a new shape has the name of one that the mesh has already. */
#ifndef FW_OPS_EXISTING_H
#define FW_OPS_EXISTING_H

#include "ops/edit.h"

typedef enum fw_existing {
    FW_EXISTING_BACKUP,
    FW_EXISTING_REPLACE,
    FW_EXISTING_KEEP
} fw_existing;

extern const char *const FW_EXISTING_NAMES[];

/* The same deltas under the name of a backup. */
bool fw_back_up_shape(fw_op *op, const fw_shape *shape, fw_shape *backup);

void fw_note_taken_names(fw_op *op, fw_existing existing, const char *const *names, size_t count);

/* Leaves shapes out of the edit or adds backups to it, so that each that remains may take the place of its namesake.
 * Notes the names that were taken. If the edit moves the mesh, its own shapes must be set. */
bool fw_settle_existing(fw_op *op, fw_existing existing, fw_edit *edit);

/* Makes each new shape that has a namesake the edit's own shape at that index. For a format that writes a new file,
 * which would put it at the end. */
bool fw_replace_in_place(fw_op *op, fw_edit *edit);

#endif
