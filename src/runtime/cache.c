#include "runtime/cache.h"

#include <pthread.h>
#include <sys/queue.h>

#include "runtime/machine.h"

enum {
    BUCKET_COUNT = 16384
};

typedef struct entry {
    fw_digest key;
    fw_cache *cache;
    fw_budget budget; /* its own share, since it outlives the job that builds it */
    fw_arena home;
    const void *value; /* NULL while it is being built */
    const fw_warning *warnings;
    size_t warning_count;
    size_t holders; /* the cache is one while the entry is listed */
    LIST_ENTRY(entry) in_bucket;
    TAILQ_ENTRY(entry) by_use;
} entry;

struct fw_cache {
    pthread_mutex_t lock;
    pthread_cond_t build_ended;
    size_t capacity;
    fw_cache_usage usage;
    TAILQ_HEAD(, entry) by_use; /* the built entries, least recently used first */
    LIST_HEAD(bucket, entry) buckets[BUCKET_COUNT];
};

static struct bucket *bucket_of(fw_cache *cache, const fw_digest *key) {
    return &cache->buckets[(key->bytes[0] << 8 | key->bytes[1]) % BUCKET_COUNT];
}

static size_t size_of(const entry *item) {
    return sizeof *item + item->home.size;
}

/* The functions from here to `let_go` need the lock. */
static entry *find(fw_cache *cache, const fw_digest *key) {
    entry *item = LIST_FIRST(bucket_of(cache, key));
    while (item && !fw_digest_equal(&item->key, key))
        item = LIST_NEXT(item, in_bucket);
    return item;
}

static void drop_holder(entry *item) {
    if (--item->holders > 0)
        return;
    fw_arena_release(&item->home);
    fw_block_free(item);
}

static void evict(fw_cache *cache, entry *item) {
    LIST_REMOVE(item, in_bucket);
    TAILQ_REMOVE(&cache->by_use, item, by_use);
    cache->usage.entries--;
    cache->usage.bytes -= size_of(item);
    drop_holder(item);
}

static void evict_down_to(fw_cache *cache, size_t bytes) {
    for (; cache->usage.bytes > bytes; cache->usage.evictions++)
        evict(cache, TAILQ_FIRST(&cache->by_use));
}

/* A value that is too large to keep still serves those who waited for it, and evicts nothing. */
static void publish(fw_cache *cache, entry *item, const void *value) {
    item->value = value;
    if (value && size_of(item) <= cache->capacity) {
        evict_down_to(cache, cache->capacity - size_of(item));
        TAILQ_INSERT_TAIL(&cache->by_use, item, by_use);
        cache->usage.entries++;
        cache->usage.bytes += size_of(item);
        item->holders++;
    } else {
        LIST_REMOVE(item, in_bucket);
    }
    pthread_cond_broadcast(&cache->build_ended);
}

/* Holds and returns the key's entry once it is built. NULL if there is none, or if the call was stopped. */
static entry *await(fw_context *ctx, fw_cache *cache, const fw_digest *key) {
    for (entry *item; (item = find(cache, key)) && fw_check_running(ctx);) {
        item->holders++;
        if (item->value) {
            TAILQ_REMOVE(&cache->by_use, item, by_use);
            TAILQ_INSERT_TAIL(&cache->by_use, item, by_use);
            return item;
        }
        fw_wait_briefly(&cache->build_ended, &cache->lock);
        if (item->value)
            return item;
        drop_holder(item);
    }
    return NULL;
}

static void let_go(void *argument) {
    entry *item = argument;
    fw_cache *cache = item->cache;
    pthread_mutex_lock(&cache->lock);
    drop_holder(item);
    pthread_mutex_unlock(&cache->lock);
}

static entry *start_entry(fw_context *ctx, fw_cache *cache, const fw_digest *key) {
    if (!fw_check_running(ctx))
        return NULL;
    entry *item = fw_block_allocate(NULL, sizeof *item, true); /* a charge could reclaim, under the lock */
    if (!item) {
        fw_set_memory_error(ctx, sizeof *item);
        return NULL;
    }
    *item = (entry){.key = *key, .cache = cache, .holders = 1};
    LIST_INSERT_HEAD(bucket_of(cache, key), item, in_bucket);
    return item;
}

static void build_entry(fw_context *ctx, entry *item, fw_cache_builder *build, const void *argument) {
    /* The caller's warnings are set aside, or the build's would be dropped as repeats and lost to later hits. */
    fw_warning earlier[FW_MAX_WARNINGS];
    size_t earlier_count = ctx->warning_count;
    memcpy(earlier, ctx->warnings, earlier_count * sizeof *earlier);
    ctx->warning_count = 0;
    fw_budget *own_budget = ctx->budget;
    if (own_budget) {
        fw_budget_share(&item->budget, own_budget);
        ctx->budget = &item->budget;
    }
    const void *value = build(ctx, &item->home, argument);
    /* Other calls will get this value, so it must not be one that a step, cut short, has left incomplete. */
    if (value && !fw_check_running(ctx))
        value = NULL;
    item->warning_count = ctx->warning_count;
    if (value && item->warning_count > 0) {
        fw_warning *copies = FW_NEW_UNSET(ctx, &item->home, fw_warning, item->warning_count);
        item->warnings = copies ? memcpy(copies, ctx->warnings, item->warning_count * sizeof *copies) : NULL;
        value = copies ? value : NULL;
    }
    ctx->budget = own_budget;
    memcpy(ctx->warnings, earlier, earlier_count * sizeof *earlier);
    ctx->warning_count = earlier_count;
    pthread_mutex_lock(&item->cache->lock);
    publish(item->cache, item, value);
    pthread_mutex_unlock(&item->cache->lock);
}

const void *fw_cache_get(fw_context *ctx, fw_arena *holder, fw_cache *cache, const fw_digest *key,
                         fw_cache_builder *build, const void *argument, bool *was_hit) {
    pthread_mutex_lock(&cache->lock);
    entry *item = await(ctx, cache, key);
    bool is_hit = item != NULL;
    cache->usage.hits += is_hit;
    cache->usage.misses += !is_hit;
    if (!is_hit)
        item = start_entry(ctx, cache, key);
    pthread_mutex_unlock(&cache->lock);
    if (!item)
        return NULL;
    if (!is_hit)
        build_entry(ctx, item, build, argument);
    for (size_t i = 0; item->warnings && i < item->warning_count; i++)
        fw_warn(ctx, item->warnings[i].code, "%s", item->warnings[i].detail);
    if (ctx->budget && item->value)
        ctx->budget->borrowed += item->home.size;
    if (was_hit)
        *was_hit = is_hit;
    return fw_arena_defer(ctx, holder, let_go, item) ? item->value : NULL;
}

void fw_cache_forget(fw_cache *cache, const fw_digest *key) {
    pthread_mutex_lock(&cache->lock);
    entry *item = find(cache, key);
    if (item && item->value)
        evict(cache, item);
    pthread_mutex_unlock(&cache->lock);
}

bool fw_cache_shed(fw_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    entry *item = TAILQ_FIRST(&cache->by_use);
    while (item && item->holders > 1)
        item = TAILQ_NEXT(item, by_use);
    bool is_found = item != NULL;
    cache->usage.evictions += is_found;
    if (is_found)
        evict(cache, item);
    pthread_mutex_unlock(&cache->lock);
    return is_found;
}

fw_cache_usage fw_cache_usage_of(fw_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    fw_cache_usage usage = cache->usage;
    pthread_mutex_unlock(&cache->lock);
    return usage;
}

static void empty(void *cache) {
    evict_down_to(cache, 0);
}

fw_cache *fw_cache_create(fw_context *ctx, fw_arena *arena, size_t capacity) {
    fw_cache *cache = FW_NEW(ctx, arena, fw_cache, 1);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->build_ended, NULL);
    cache->capacity = capacity;
    TAILQ_INIT(&cache->by_use);
    return fw_arena_defer(ctx, arena, empty, cache) ? cache : NULL;
}
