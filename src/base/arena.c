#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

/* A pass over so large an array takes a while, so asking for one is a good time to stop. */
#define CHECKED_SIZE FW_MIB

void fw_arena_release(fw_arena *arena) {
    for (fw_block *block = arena->newest, *next; block; block = next) {
        next = block->next;
        fw_block_free(block + 1);
    }
    *arena = (fw_arena){0};
}

void fw_arena_adopt(fw_arena *arena, void *data) {
    fw_block *block = fw_block_of(data);
    block->next = arena->newest;
    arena->newest = block;
    arena->size += block->size;
}

void fw_arena_merge(fw_arena *arena, fw_arena *other) {
    fw_block **end = &other->newest;
    while (*end)
        end = &(*end)->next;
    *end = arena->newest;
    *arena = (fw_arena){other->newest, arena->size + other->size};
    *other = (fw_arena){0};
}

void *fw_arena_allocate(fw_context *ctx, fw_arena *arena, size_t count, size_t size, bool zeroed) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        total = SIZE_MAX;
    if (total >= CHECKED_SIZE && !fw_check_running(ctx))
        return NULL;
    void *data = fw_block_allocate(ctx->budget, total, zeroed);
    if (!data) {
        fw_set_memory_error(ctx, total);
        return NULL;
    }
    fw_arena_adopt(arena, data);
    return data;
}

char *fw_arena_copy(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    char *copy = FW_NEW_UNSET(ctx, arena, char, bytes.size + 1);
    if (!copy)
        return NULL;
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return copy;
}

char *fw_arena_printf(fw_context *ctx, fw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = FW_NEW(ctx, arena, char, fw_max_size(size, 1));
    va_start(arguments, format);
    if (text)
        vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

uint32_t *fw_arena_unset_indices(fw_context *ctx, fw_arena *arena, size_t count) {
    uint32_t *indices = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    return indices ? memset(indices, 0xff, count * sizeof *indices) : NULL;
}

typedef struct deferred {
    void (*release)(void *resource);
    void *resource;
} deferred;

static void run_deferred(void *data) {
    const deferred *action = data;
    action->release(action->resource);
}

bool fw_arena_defer(fw_context *ctx, fw_arena *arena, void (*release)(void *resource), void *resource) {
    deferred *action = FW_NEW(ctx, arena, deferred, 1);
    if (!action) {
        release(resource);
        return false;
    }
    *action = (deferred){release, resource};
    fw_block_of(action)->finalize = run_deferred;
    return true;
}

bool fw_arena_account(fw_context *ctx, fw_arena *arena, size_t size) {
    if (!fw_budget_charge(ctx->budget, size)) {
        fw_set_memory_error(ctx, size);
        return false;
    }
    char *token = FW_NEW(ctx, arena, char, 0);
    if (!token) {
        fw_budget_refund(ctx->budget, size);
        return false;
    }
    fw_block_of(token)->size += size;
    arena->size += size;
    return true;
}
