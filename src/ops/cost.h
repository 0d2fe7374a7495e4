/* What an operation will take, worked out from the sizes of its inputs before it begins. Each of these fails if the
 * work could never fit in the memory, or must wait its turn: see fw_expect. */
#ifndef FW_OPS_COST_H
#define FW_OPS_COST_H

#include "rbf/rbf.h"

bool fw_expect_warp(fw_context *ctx, const fw_mesh *mesh, size_t landmarks, const fw_rbf_settings *settings);

bool fw_expect_transfer(fw_context *ctx, const fw_mesh *source, const fw_mesh *mesh, size_t shapes);

bool fw_expect_wrap(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *reference);

#endif
