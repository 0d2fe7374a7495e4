#include "ops/op.h"

#include "base/text.h"

const fw_field FW_COMMON_FIELDS[] = {
    {FW_FIELD(fw_op, strict, FLAG), .initial = "false", .schema = "Strict",
     .help = "Makes any warning an error, so that nothing doubtful is written."},
    {0},
};

bool fw_op_passes(const fw_op *op) {
    const fw_context *ctx = op->ctx;
    if (!op->strict || ctx->warning_count == 0)
        return true;
    char codes[120] = "";
    for (size_t i = 0; i < ctx->warning_count; i++)
        fw_list_append(codes, sizeof codes, ctx->warnings[i].code);
    return fw_fail(op->ctx, FW_ERROR_STRICT, "strict allows no warning, but got %s: %s", codes,
                   ctx->warnings[0].detail);
}

void fw_op_stage(fw_op *op, const char *stage) {
    if (op->progress.begin_stage)
        op->progress.begin_stage(op->progress.self, stage);
}

typedef struct arena_set {
    size_t count;
    fw_arena *arenas;
} arena_set;

static void release_arenas(void *argument) {
    arena_set *set = argument;
    for (size_t i = 0; i < set->count; i++)
        fw_arena_release(&set->arenas[i]);
}

fw_arena *fw_op_new_arenas(fw_context *ctx, fw_arena *parent, size_t count) {
    arena_set *set = FW_NEW(ctx, parent, arena_set, 1);
    fw_arena *arenas = FW_NEW(ctx, parent, fw_arena, count);
    if (!set || !arenas)
        return NULL;
    *set = (arena_set){count, arenas};
    return fw_arena_defer(ctx, parent, release_arenas, set) ? arenas : NULL;
}

static const void *get_or_build(fw_op *op, fw_cache *cache, const fw_digest *key, fw_cache_builder *build,
                                const void *argument, bool *was_hit) {
    if (cache)
        return fw_cache_get(op->ctx, op->held, cache, key, build, argument, was_hit);

    /* A builder may release its arena to start again, so it gets one to itself. */
    fw_arena *home = fw_op_new_arenas(op->ctx, op->held, 1);
    return home ? build(op->ctx, home, argument) : NULL;
}

const void *fw_op_solver(fw_op *op, const char *stage, const fw_digest *key, fw_cache_builder *build,
                         const void *argument) {
    fw_op_stage(op, stage);
    bool was_hit = false;
    const void *solver = get_or_build(op, op->solvers, key, build, argument, &was_hit);
    if (solver)
        op->cache_outcome = was_hit ? "hit" : "miss";
    return solver;
}

const void *fw_op_derive(fw_op *op, const char *kind, const fw_digest *mesh_key, fw_cache_builder *build,
                         const void *argument) {
    fw_hasher hasher = fw_hasher_start(kind);
    fw_hasher_add(&hasher, mesh_key, sizeof *mesh_key);
    fw_digest key = fw_hasher_finish(&hasher);
    return get_or_build(op, op->meshes, &key, build, argument, NULL);
}
