#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistr.h>

static const struct {
    const char *name;
    fuzz_body *body;
} TARGETS[] = {{"obj", fuzz_obj},     {"gltf", fuzz_gltf}, {"ply_stl", fuzz_ply_stl},
               {"lists", fuzz_lists}, {"http", fuzz_http}, {"request", fuzz_request}};

fuzz_body *fuzz_find_target(const char *name) {
    for (size_t i = 0; i < FW_LENGTH(TARGETS); i++)
        if (strcmp(TARGETS[i].name, name) == 0)
            return TARGETS[i].body;
    return NULL;
}

bool fuzz_run(fuzz_body *target, fw_bytes input) {
    fw_budget budget = {.limit = 64 * FW_MIB};
    fw_context context;
    fw_context *ctx = &context;
    fw_context_init(ctx);
    ctx->budget = &budget;
    ctx->limits.vertices = 2000;
    ctx->limits.landmarks = 64;
    fw_arena arena = {0};
    bool is_accepted = target(ctx, &arena, fuzz_exact_copy(ctx, &arena, input));
    fw_arena_release(&arena);
    REQUIRE(budget.used == 0);
    return is_accepted;
}

void fuzz_abort(const fw_context *ctx, const char *file, int line, const char *promise) {
    fprintf(stderr, "%s:%d: broken promise: %s\nlast error: %s: %s\n", file, line, promise,
            fw_error_name(ctx->error.code), ctx->error.detail);
    abort();
}

bool fuzz_outcome(fw_context *ctx, bool ok) {
    REQUIRE(ok || (ctx->error.code != FW_OK && ctx->error.code != FW_ERROR_IO && ctx->error.detail[0]));
    ctx->error = (fw_error){0};
    return ok;
}

fw_bytes fuzz_exact_copy(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    char *copy = FW_NEW_UNSET(ctx, arena, char, bytes.size);
    REQUIRE(copy);
    return (fw_bytes){memcpy(copy, bytes.data, bytes.size), bytes.size};
}

bool fuzz_is_utf8(const char *text) {
    return !u8_check((const uint8_t *)text, strlen(text));
}
