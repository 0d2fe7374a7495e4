#include "library/arguments.h"

#include "base/text.h"

bool fw_argument_count(fw_context *ctx, size_t count, const char *things, size_t limit) {
    if (count == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "there are no %s", things);
    return fw_check_limit(ctx, count, things, limit, NULL);
}

bool fw_argument_number(fw_context *ctx, double value, const char *name, double low, double high) {
    return (value >= low && value <= high) ||
           fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s is %g, but must be from %g to %g", name, value, low, high);
}

bool fw_argument_points(fw_context *ctx, const double *points, size_t count, const char *name) {
    if (!fw_argument_given(ctx, points, name))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!fw_is_in_range(((const fw_vec3 *)points)[i]))
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "point %zu of %s is not finite, or is beyond 1e30", i, name);
    return true;
}

bool fw_argument_vertices(fw_context *ctx, const uint32_t *indices, size_t count, const char *name,
                          size_t vertex_count) {
    if (count > 0 && !fw_argument_given(ctx, indices, name))
        return false;
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= vertex_count)
            return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "%s[%zu] is vertex %u, but there are only %zu vertices", name, i,
                           indices[i], vertex_count);
    return true;
}

bool fw_argument_weights(fw_context *ctx, const double *weights, size_t count) {
    for (size_t v = 0; weights && v < count; v++)
        if (!(fabs(weights[v]) <= FW_MAX_COORDINATE))
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "weights[%zu] is not finite, or is beyond 1e30", v);
    return true;
}

bool fw_argument_choice(fw_context *ctx, const char *word, const char *name, const char *const *words, int *choice) {
    *choice = fw_find_word(words, fw_bytes_of(word));
    if (*choice >= 0)
        return true;
    char list[256] = "";
    for (; *words; words++)
        fw_list_append(list, sizeof list, *words);
    return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s is \"%.60s\", but must be one of %s", name, word, list);
}

bool fw_argument_options(fw_context *ctx, const void *given, void *defaults, size_t size) {
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > size || given_size % sizeof given_size != 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                       "a struct has size %zu, not %zu: it did not come from its defaults function, or the program "
                       "needs a newer library than " FW_VERSION,
                       given_size, size);
    memcpy(defaults, given, given_size);
    return true;
}
