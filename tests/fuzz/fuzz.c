#include "fuzz.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistr.h>

const fuzz_target FUZZ_TARGETS[] = {{"obj", fuzz_obj},     {"gltf", fuzz_gltf},       {"ply_stl", fuzz_ply_stl},
                                    {"lists", fuzz_lists}, {"number", fuzz_number},   {"options", fuzz_options},
                                    {"http", fuzz_http},   {"request", fuzz_request}, {"wire", fuzz_wire},
                                    {"fbx", fuzz_fbx}};

fuzz_body *fuzz_find_target(const char *name) {
    for (size_t i = 0; i < FUZZ_TARGET_COUNT; i++)
        if (strcmp(FUZZ_TARGETS[i].name, name) == 0)
            return FUZZ_TARGETS[i].body;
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

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_tree(void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_temporary_directory(fw_context *ctx, fw_arena *arena) {
    char *path = fw_arena_copy(ctx, arena, fw_bytes_of(P_tmpdir "/facewarp-fuzz-XXXXXX"));
    REQUIRE(path && mkdtemp(path) && fw_arena_defer(ctx, arena, remove_tree, path));
    return path;
}
