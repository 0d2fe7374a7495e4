/* A result is a model with what an operation changed in it: new places for its vertices, new morph targets, or an
 * animation. It keeps the model alive and never changes, so threads may share it. */
#ifndef FACEWARP_RESULT_H
#define FACEWARP_RESULT_H

#include "facewarp/model.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_result fw_result;

/* As fw_model_write, with the result's changes. The options' `shapes` must be NULL. */
FW_API void *fw_result_write(fw_session *session, const fw_result *result, const fw_model_write_options *options,
                             size_t *size);

FW_API void fw_result_free(fw_result *result);

/* One point a vertex. Like all that a result gives, they last as long as it does. A NULL result gives 0 or NULL. */
FW_API size_t fw_result_vertex_count(const fw_result *result);
FW_API const double *fw_result_positions(const fw_result *result);

/* The morph targets that it adds, as the functions of a model's own give them. */
FW_API size_t fw_result_shape_count(const fw_result *result);
FW_API const char *fw_result_shape_name(const fw_result *result, size_t shape);
FW_API bool fw_result_shape_deltas(fw_session *session, const fw_result *result, size_t shape, double *deltas);

/* Sets *value to a number of the HTTP API's report, such as "fit_error" with index 0, or to an item of a list of
 * numbers, such as "doubtful_shapes". False if there is no such number. */
FW_API bool fw_result_finding(const fw_result *result, const char *name, size_t index, double *value);

FW_END_DECLARATIONS

#endif
