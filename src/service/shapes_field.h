/* The expressions of a source head: meshes of its topology, or morph targets. */
#ifndef FW_SERVICE_SHAPES_FIELD_H
#define FW_SERVICE_SHAPES_FIELD_H

#include "service/mesh_field.h"

typedef struct fw_expression {
    const char *name;
    const fw_mesh *mesh;
    const fw_shape *shape; /* of that mesh; may be NULL */
} fw_expression;

/* An absent value stands for all of the source's morph targets. There is at least one, and the names differ. */
const fw_expression *fw_decode_expressions(fw_call *call, const fw_json *value, const fw_mesh *source, size_t *count);

/* How far the expression moves each vertex of the source. */
void fw_expression_deltas(const fw_expression *expression, const fw_mesh *source, fw_vec3 *deltas);

#endif
