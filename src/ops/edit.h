/* The result of most operations: a mesh, and what is to change when it is written. */
#ifndef FW_OPS_EDIT_H
#define FW_OPS_EDIT_H

#include "formats/mesh_file.h"
#include "ops/op.h"

typedef struct fw_edit {
    const fw_mesh *mesh;
    const fw_vec3 *positions;   /* the vertices' new places; NULL if they stay */
    const fw_shape *own_shapes; /* the mesh's shapes after the edit, in their order; NULL has them follow `positions` */
    const fw_shape *shapes;     /* to add */
    size_t shape_count;
    /* If not NULL, `shapes` take the place of all the mesh's own. For each, this has the one whose weights, animations
     * and expressions it gets, or FW_NONE. */
    const uint32_t *origins;
    bool fills_expressions;              /* as in fw_write_options */
    const fw_shape_animation *animation; /* of the added shapes; may be NULL */
    const fw_vec3 *pose;                 /* places to look for flipped triangles in, on writing; may be NULL */
} fw_edit;

/* The edit that moves each vertex by its motion, or with a name adds that as a shape. Takes over `motions`. */
bool fw_edit_from_motions(fw_op *op, const fw_mesh *mesh, fw_vec3 *motions, const char *as_shape, fw_edit *edit);

#endif
