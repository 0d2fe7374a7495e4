/* rig: give a character a whole face rig, from the built-in template or another. */
#ifndef FW_OPS_RIG_H
#define FW_OPS_RIG_H

#include "ops/transfer.h"

typedef enum fw_mouth_choice {
    FW_MOUTH_AUTO,
    FW_MOUTH_KEEP
} fw_mouth_choice;

typedef struct fw_rig_request {
    fw_transfer_request transfer; /* with no source for the built-in template */
    fw_names sets;                /* empty for all */
    fw_mouth_choice mouth;
} fw_rig_request;

extern const fw_field FW_RIG_FIELDS[];

/* The edit has the new shapes, and borrows only `mesh`. Its own mesh is another if the mouth has gained vertices. */
bool fw_op_rig(fw_op *op, const fw_rig_request *request, fw_edit *edit);

#endif
