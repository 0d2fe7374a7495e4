/* Sorting indices into classes: by equal keys, by joining pairs, and into lists. */
#ifndef FW_BASE_CLASSES_H
#define FW_BASE_CLASSES_H

#include "base/arena.h"
#include "base/vec3.h"

/* For each of `count` keys, the index of the first one with the same bytes. `key_size` is a multiple of 4. */
uint32_t *fw_first_equal_keys(fw_context *ctx, fw_arena *arena, const void *keys, size_t key_size, size_t count);

/* The same for points, where 0 equals -0. */
uint32_t *fw_first_equal_points(fw_context *ctx, fw_arena *arena, const fw_vec3 *points, size_t count);

/* The same for strings. */
uint32_t *fw_first_equal_names(fw_context *ctx, fw_arena *arena, const char *const *names, size_t count);

/* Disjoint sets, each named by its smallest member. They start as one set an index. */
uint32_t *fw_sets_create(fw_context *ctx, fw_arena *arena, size_t count);
uint32_t fw_sets_find(uint32_t *sets, uint32_t member);
void fw_sets_join(uint32_t *sets, uint32_t a, uint32_t b);

/* Lists, end to end: list k is items[starts[k]] up to items[starts[k + 1]]. */
typedef struct fw_lists {
    uint32_t *starts;
    uint32_t *items;
} fw_lists;

/* Lists each index i, in rising order, under keys[i], which is below `list_count`, or FW_NONE to leave it out. */
bool fw_lists_by_key(fw_context *ctx, fw_arena *arena, const uint32_t *keys, size_t count, size_t list_count,
                     fw_lists *lists);

#endif
