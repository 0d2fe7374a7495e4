/* Allocations that are freed together. A function that builds something takes the arena that will own it, so no
 * failure path needs to undo anything. Start from {0}; one thread at a time. */
#ifndef FW_BASE_ARENA_H
#define FW_BASE_ARENA_H

#include "base/context.h"

typedef struct fw_arena {
    fw_block *newest;
    size_t size; /* bytes held */
} fw_arena;

/* Frees everything, newest first, and leaves the arena ready for use. */
void fw_arena_release(fw_arena *arena);

/* Declares an arena that is released at the end of the scope. */
#define FW_SCOPED_ARENA(name) __attribute__((cleanup(fw_arena_release))) fw_arena name = {0}

/* A count of 0 gives a valid pointer too. A large one is also refused once the call is stopped. */
void *fw_arena_allocate(fw_context *ctx, fw_arena *arena, size_t count, size_t size, bool zeroed);

#define FW_NEW(ctx, arena, type, count) ((type *)fw_arena_allocate(ctx, arena, count, sizeof(type), true))
#define FW_NEW_UNSET(ctx, arena, type, count) ((type *)fw_arena_allocate(ctx, arena, count, sizeof(type), false))

/* A copy with a NUL after it. */
char *fw_arena_copy(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

FW_PRINTF(3) char *fw_arena_printf(fw_context *ctx, fw_arena *arena, const char *format, ...);

/* `count` indices, each FW_NONE. */
uint32_t *fw_arena_unset_indices(fw_context *ctx, fw_arena *arena, size_t count);

/* Takes over an allocation from fw_block_allocate. */
void fw_arena_adopt(fw_arena *arena, void *data);

/* Has release(resource) called with the arena's release, or at once if this fails. */
bool fw_arena_defer(fw_context *ctx, fw_arena *arena, void (*release)(void *resource), void *resource);

/* Takes over all that `other` holds, as when a second thread has filled that. */
void fw_arena_merge(fw_arena *arena, fw_arena *other);

/* Counts memory that a library takes for itself against the budget, until the arena's release. */
bool fw_arena_account(fw_context *ctx, fw_arena *arena, size_t size);

#endif
