#include "ops/edit.h"

#include "mesh/motion.h"

bool fw_edit_from_motions(fw_op *op, const fw_mesh *mesh, fw_vec3 *motions, const char *as_shape, fw_edit *edit) {
    *edit = (fw_edit){.mesh = mesh, .positions = as_shape ? NULL : motions, .pose = motions};
    if (as_shape) {
        fw_shape *shape = FW_NEW(op->ctx, op->arena, fw_shape, 1);
        if (!shape || !fw_shape_from_deltas(op->ctx, op->arena, as_shape, motions, mesh->vertex_count, shape))
            return false;
        edit->shapes = shape;
        edit->shape_count = 1;
    }
    return fw_apply_motions(op->ctx, mesh->positions, mesh->vertex_count, motions);
}
