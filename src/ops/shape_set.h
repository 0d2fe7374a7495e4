/* A mesh's shapes while they are edited, each remembering which of the file's it stands for. */
#ifndef FW_OPS_SHAPE_SET_H
#define FW_OPS_SHAPE_SET_H

#include "ops/existing.h"
#include "ops/shape_choice.h"

typedef struct fw_shape_set {
    fw_op *op;
    const fw_mesh *mesh;
    fw_existing existing;

    size_t count;
    fw_shape *shapes;
    uint32_t *origins; /* the mesh's shape whose weights, animations and expressions each has, or FW_NONE */

    size_t taken_count;
    const char **taken; /* the names that `existing` has dealt with */
} fw_shape_set;

/* It starts as the mesh's own shapes, and has room for FW_MAX_SHAPES more. */
bool fw_shape_set_start(fw_op *op, const fw_mesh *mesh, fw_existing existing, fw_shape_set *set);

/* The index, or the count if there is no such shape. */
size_t fw_shape_set_find(const fw_shape_set *set, const char *name);

/* Puts a new shape at index `place`, or if its name is taken does as `existing` says. */
bool fw_shape_set_put(fw_shape_set *set, const fw_shape *shape, uint32_t origin, size_t place);

void fw_shape_set_remove(fw_shape_set *set, size_t index);

/* Leaves only these, in this order. */
bool fw_shape_set_keep(fw_shape_set *set, const fw_shape_choice *choice);

/* Fails if two shapes have one name. The edit borrows the mesh and the operation's arena. */
bool fw_shape_set_finish(const fw_shape_set *set, fw_edit *edit);

#endif
