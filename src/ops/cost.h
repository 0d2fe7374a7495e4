/* What an operation will take, worked out from the sizes of its inputs. tests/unit/cost.c holds the figures to what is
 * really used. Each function fails if the work could never fit in the memory; those that are asked before the work
 * also fail if it must wait its turn. */
#ifndef FW_OPS_COST_H
#define FW_OPS_COST_H

#include "ops/output.h"
#include "rbf/rbf.h"

bool fw_expect_warp(fw_context *ctx, const fw_mesh *mesh, size_t landmarks, const fw_rbf_settings *settings);

bool fw_expect_transfer(fw_context *ctx, const fw_mesh *source, const fw_mesh *mesh, size_t shapes,
                        const fw_output *output);

bool fw_expect_wrap(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *reference, const fw_output *output);

/* Without shapes, the mesh is moved. */
bool fw_expect_refit(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *before, size_t shapes,
                     const fw_output *output);

/* Asked once the result is known: how much of a character moves cannot be told before. */
bool fw_check_room_to_write(fw_context *ctx, const fw_edit *edit, const fw_output *output);

#endif
