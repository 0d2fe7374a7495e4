/* Expressions of a neutral head: meshes of its topology, or morph targets. */
#ifndef FW_SERVICE_FIELDS_SHAPES_H
#define FW_SERVICE_FIELDS_SHAPES_H

#include "service/call.h"

/* Reads an object's `mesh` and `shape`, of which it needs one, and leaves the name unset. */
bool fw_decode_expression(fw_call *call, const fw_json *object, const fw_input_mesh *neutral,
                          fw_expression *expression);

/* A list of one or more, each with a name. */
bool fw_decode_expressions(fw_call *call, const fw_json *value, const fw_input_mesh *neutral, fw_expression_list *list);

#endif
