/* Values that never change, bounded in bytes, dropping the least recently used. Safe between threads. */
#ifndef FW_RUNTIME_CACHE_H
#define FW_RUNTIME_CACHE_H

#include "base/arena.h"
#include "base/digest.h"

typedef struct fw_cache fw_cache;

fw_cache *fw_cache_create(fw_context *ctx, fw_arena *arena, size_t capacity);

/* Makes a value that lives in `home` and borrows nothing. */
typedef const void *fw_cache_builder(fw_context *ctx, fw_arena *home, const void *argument);

/* The key's value, built if it is absent; callers that miss together share one build. The value stays valid until
 * `holder` is released, even if the cache drops it. A hit repeats the build's warnings. `was_hit` may be NULL. */
const void *fw_cache_get(fw_context *ctx, fw_arena *holder, fw_cache *cache, const fw_digest *key,
                         fw_cache_builder *build, const void *argument, bool *was_hit);

void fw_cache_forget(fw_cache *cache, const fw_digest *key);

/* Drops the least recently used value that nobody holds. False if there is none. */
bool fw_cache_shed(fw_cache *cache);

typedef struct fw_cache_usage {
    size_t entries, bytes, hits, misses;
    size_t evictions; /* for lack of room */
} fw_cache_usage;

fw_cache_usage fw_cache_usage_of(fw_cache *cache);

#endif
