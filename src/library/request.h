/* From a host program's arguments to an operation's request. What these make lasts for the call. */
#ifndef FW_LIBRARY_REQUEST_H
#define FW_LIBRARY_REQUEST_H

#include "library/handles.h"

/* A member of a public struct of options that stands for the field of its name. Its type goes by the field's kind:
 *
 *   number: double      choice, format, text: const char *     weights: const double *
 *   integer: size_t     landmarks: fw_model_places             names: const char *const *, ending with NULL
 *   pairs: as names, two for each
 *
 * NULL, an empty list, and 0 where the field's range lacks it, all mean that the field is not given. */
typedef struct fw_member {
    const char *name;
    size_t offset;
} fw_member;

#define FW_MEMBER(type, name)                                                                                          \
    { #name, offsetof(type, name) }

/* Sets the table's defaults, and then these members, checking each as the table says. The list ends with {0}. The
 * request's meshes must be set already. */
bool fw_take_options(fw_library_call *call, const fw_field *table, void *request, const void *options,
                     const fw_member *members);

/* `name` is the argument's. */
bool fw_take_model(fw_library_call *call, const fw_model *model, const char *name, const fw_input_mesh **member);

/* There must be one or more. */
bool fw_take_places(fw_library_call *call, const fw_model_places *places, const char *name, const fw_mesh *mesh,
                    fw_landmark_list *list);

/* A shape with NULL deltas is the mesh's own of that name. The names differ. */
const fw_shape *fw_take_shapes(fw_library_call *call, const fw_model_shape *shapes, size_t count, const fw_mesh *mesh);

/* The same, as expressions of that mesh. */
bool fw_take_expressions(fw_library_call *call, const fw_model_shape *shapes, size_t count, const fw_input_mesh *input,
                         fw_expression_list *list);

#endif
