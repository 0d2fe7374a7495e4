/* The step of a rig that opens a sealed mouth, between pairing the heads and cloning the shapes. */
#ifndef FW_OPS_RIG_MOUTH_H
#define FW_OPS_RIG_MOUTH_H

#include "ops/transfer.h"
#include "surgery/inside.h"

/* If the mouth lacks anything, this gives the job the changed mesh, with its weights and landmarks, and sets *inside,
 * which is NULL unless parts were added. `found` are the landmarks of the job's mesh, or NULL if it has no face. All
 * that it makes is the operation's. */
bool fw_op_open_mouth(fw_op *op, const fw_landmarks *found, fw_transfer_job *job, const fw_inside **inside);

#endif
