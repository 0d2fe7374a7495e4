/* One operation while it runs: where it keeps things, whom it tells of its progress, and what it has found.
 *
 * Each operation is one file in this folder, with a request struct, a table that describes that struct's fields, and a
 * function from the request to a result. None knows of JSON, HTTP or files on disk. */
#ifndef FW_OPS_OP_H
#define FW_OPS_OP_H

#include "numeric/kernel.h"
#include "ops/field.h"
#include "ops/findings.h"
#include "runtime/cache.h"

/* Told on the calling thread that a stage such as "solve" begins. Stage names are static strings. Steps within a stage
 * go to the context's observer. */
typedef struct fw_progress {
    void (*begin_stage)(void *self, const char *stage);
    void *self;
} fw_progress;

typedef struct fw_op {
    fw_context *ctx;
    fw_arena *arena; /* owns the result and the findings */
    fw_arena *held;  /* keeps what came from the caches; only a point cache needs it once the operation has returned */

    /* All of these may be zero. */
    fw_cache *solvers; /* factorizations, correspondences and bindings */
    fw_cache *meshes;  /* what depends on one mesh alone */
    fw_vector_path vector_path;
    fw_progress progress;
    bool strict;

    const char *cache_outcome; /* "hit" or "miss" for the last solver, or NULL */
    fw_findings findings;
} fw_op;

/* The fields that every operation has. They are members of the fw_op. */
extern const fw_field FW_COMMON_FIELDS[];

/* Under `strict`, fails if there has been a warning. Each way in asks this before a result leaves it. */
bool fw_op_passes(const fw_op *op);

void fw_op_stage(fw_op *op, const char *stage);

/* What `build` makes, from the solver cache, as a stage of its own. */
const void *fw_op_solver(fw_op *op, const char *stage, const fw_digest *key, fw_cache_builder *build,
                         const void *argument);

/* What `build` makes of one mesh, from the mesh cache. `kind` tells it from other things that are made of that mesh. */
const void *fw_op_derive(fw_op *op, const char *kind, const fw_digest *mesh_key, fw_cache_builder *build,
                         const void *argument);

/* Empty arenas that are released with `parent`, such as one for each parallel task. */
fw_arena *fw_op_new_arenas(fw_context *ctx, fw_arena *parent, size_t count);

#endif
