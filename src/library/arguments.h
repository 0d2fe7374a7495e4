/* Checking what a host program passes in. Each `name` is the argument's, for the error. */
#ifndef FW_LIBRARY_ARGUMENTS_H
#define FW_LIBRARY_ARGUMENTS_H

#include "base/context.h"
#include "base/vec3.h"

static inline bool fw_argument_given(fw_context *ctx, const void *pointer, const char *name) {
    return pointer || fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s is NULL", name);
}

/* From 1 to `limit`. */
bool fw_argument_count(fw_context *ctx, size_t count, const char *things, size_t limit);

bool fw_argument_number(fw_context *ctx, double value, const char *name, double low, double high);
bool fw_argument_points(fw_context *ctx, const double *points, size_t count, const char *name);
bool fw_argument_vertices(fw_context *ctx, const uint32_t *indices, size_t count, const char *name,
                          size_t vertex_count);

/* They may be NULL. */
bool fw_argument_weights(fw_context *ctx, const double *weights, size_t count);

/* Finds `word` in a NULL-terminated list. */
bool fw_argument_choice(fw_context *ctx, const char *word, const char *name, const char *const *words, int *choice);

/* Copies a struct that begins with its size over `defaults`, so that fields newer than the host program keep theirs.
 * `given` may be NULL. A struct must end without padding, or a new field could hide in an older program's. */
bool fw_argument_options(fw_context *ctx, const void *given, void *defaults, size_t size);

#endif
