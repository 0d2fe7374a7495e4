#include "runtime/cache.h"

#include <pthread.h>
#include <sched.h>

#include "support.h"

enum {
    UNIT = 100000,
    CAPACITY = 3 * UNIT + UNIT / 2,
    CALLERS = 6
};

static atomic_int builds, callers_to_come;

/* A key's name says what to build: "big" is too large to keep, "bad" fails, "odd" warns and "cut" is cancelled. */
static const void *build(fw_context *ctx, fw_arena *home, const void *name) {
    builds++;
    while (callers_to_come > 0)
        sched_yield();
    char *value = FW_NEW(ctx, home, char, strcmp(name, "big") ? UNIT : 4 * UNIT);
    if (strcmp(name, "odd") == 0)
        fw_warn(ctx, "odd", "100%% odd");
    if (strcmp(name, "cut") == 0)
        fw_context_stop(ctx, FW_ERROR_CANCELLED);
    if (strcmp(name, "bad") == 0 && !fw_fail(ctx, FW_ERROR_UNSOLVABLE, "it is bad"))
        return NULL;
    return value ? strcpy(value, name) : NULL;
}

static const char *get(fw_context *ctx, fw_arena *holder, fw_cache *cache, const char *name, bool *was_hit) {
    fw_digest key = fw_digest_of(fw_bytes_of(name));
    return fw_cache_get(ctx, holder, cache, &key, build, name, was_hit);
}

static bool hits(fw_context *ctx, fw_cache *cache, const char *name) {
    FW_SCOPED_ARENA(holder);
    bool was_hit;
    const char *value = get(ctx, &holder, cache, name, &was_hit);
    EXPECT_OK(value && strcmp(value, name) == 0);
    return was_hit;
}

TEST(keeps_the_three_most_recently_used_within_its_bytes) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    char recent[4] = "";
    for (int i = 0; i < 300; i++) {
        char name[2] = {(char)('a' + random_bits() % 6)};
        const char *place = strchr(recent, name[0]);
        EXPECT(hits(ctx, cache, name) == (place != NULL));
        memmove(recent + 1, recent, place ? (size_t)(place - recent) : 2);
        recent[0] = name[0];
        fw_cache_usage usage = fw_cache_usage_of(cache);
        EXPECT(usage.entries == strlen(recent) && usage.bytes >= usage.entries * UNIT && usage.bytes <= CAPACITY);
    }
}

TEST(a_value_too_large_to_keep_is_served_and_evicts_nothing) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    EXPECT(!hits(ctx, cache, "a") && !hits(ctx, cache, "big") && !hits(ctx, cache, "big") && hits(ctx, cache, "a"));
}

TEST(a_held_value_outlives_its_entry) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    const char *held = get(ctx, arena, cache, "a", NULL);
    size_t used = ctx->budget->used;
    fw_digest key = fw_digest_of(fw_bytes_of("a"));
    fw_cache_forget(cache, &key);
    EXPECT(ctx->budget->used == used && !hits(ctx, cache, "a"));
    ck_assert_str_eq(held, "a");
}

TEST(a_failed_build_is_not_kept) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    builds = 0;
    for (int i = 0; i < 2; i++)
        EXPECT_ERROR(get(ctx, arena, cache, "bad", NULL), FW_ERROR_UNSOLVABLE, "it is bad");
    EXPECT(builds == 2 && fw_cache_usage_of(cache).bytes == 0);
}

/* In the second row the call that builds has the same warning already. */
TEST_EACH(a_hit_repeats_the_builds_warnings, 2) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    fw_warn(ctx, "earlier", "not the build's");
    if (row)
        fw_warn(ctx, "odd", "100%% odd");
    EXPECT(!hits(ctx, cache, "odd") && ctx->warning_count == 2);
    ctx->warning_count = 0;
    EXPECT(hits(ctx, cache, "odd") && ctx->warning_count == 1);
    ck_assert_str_eq(ctx->warnings[0].detail, "100% odd");
}

TEST(what_a_cancelled_call_built_is_not_kept) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    EXPECT_ERROR(get(ctx, arena, cache, "cut", NULL), FW_ERROR_CANCELLED, "");
    EXPECT(fw_cache_usage_of(cache).entries == 0);
}

static void *call(void *cache) {
    FW_SCOPED_ARENA(holder);
    fw_context ctx;
    fw_context_init(&ctx);
    callers_to_come--;
    return (void *)get(&ctx, &holder, cache, "a", NULL);
}

TEST(concurrent_misses_share_one_build) {
    fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
    pthread_t threads[CALLERS];
    void *values[CALLERS];
    builds = 0;
    callers_to_come = CALLERS + 1;
    for (int i = 0; i < CALLERS; i++)
        EXPECT(pthread_create(&threads[i], NULL, call, cache) == 0);
    while (builds == 0)
        sched_yield();
    ctx->deadline = fw_now() + 0.02; /* a waiter leaves at its own deadline, and the build goes on */
    EXPECT_ERROR(get(ctx, arena, cache, "a", NULL), FW_ERROR_DEADLINE_EXCEEDED, "deadline");
    callers_to_come--;
    for (int i = 0; i < CALLERS; i++)
        EXPECT(pthread_join(threads[i], &values[i]) == 0 && values[i] && values[i] == values[0]);
    EXPECT(builds == 1);
}

TEST(each_allocation_may_fail) {
    EXPECT_SURVIVES_NO_MEMORY(({
        fw_cache *cache = fw_cache_create(ctx, arena, CAPACITY);
        ctx->warning_count = 0;
        cache &&get(ctx, arena, cache, "odd", NULL);
    }));
}
