/* What is behind the handles that several public functions take. */
#ifndef FW_LIBRARY_HANDLES_H
#define FW_LIBRARY_HANDLES_H

#include "facewarp/result.h"
#include "facewarp/warp.h"
#include "ops/existing.h"
#include "ops/warp.h"

struct fw_session {
    fw_arena arena;
    fw_context ctx;
    fw_cache *cache; /* may be NULL */
    fw_progress progress;
    bool is_strict;
};

struct fw_model {
    fw_arena arena;
    atomic_size_t owners; /* the caller, and each warp and result */
    const fw_mesh *mesh;
};

struct fw_warp {
    fw_arena arena;
    fw_model *model;
    fw_warp_request request; /* with its factorization */
};

struct fw_result {
    fw_arena arena;
    fw_model *model;
    fw_edit edit;
    fw_findings findings;
    fw_existing existing; /* the operation's default */
};

/* Forgets the previous call's error and warnings. NULL if there is no session. */
fw_context *fw_session_begin(fw_session *session);

/* A public function that runs an operation. Its arenas go at the end of the scope, unless a handle takes one. */
typedef struct fw_library_call {
    fw_op op;
    fw_arena arena, held;
} fw_library_call;

void fw_library_call_release(fw_library_call *call);
#define FW_SCOPED_CALL(name) __attribute__((cleanup(fw_library_call_release))) fw_library_call name = {0}

/* As fw_session_begin, and sets up the operation. */
fw_context *fw_session_begin_call(fw_session *session, fw_library_call *call);

/* Adds an owner, who lets go with fw_model_free. */
fw_model *fw_model_retain(const fw_model *model);

/* Ends a call whose edit borrows only from the call's arena and the model. */
fw_result *fw_keep_result(fw_library_call *call, const fw_model *model, const fw_edit *edit);

/* Ends a call that has written a file: takes the buffer's bytes, for fw_file_free. */
void *fw_hand_out_file(fw_library_call *call, fw_buffer *file, size_t *size);

/* A handle lives in its own arena, so moving the arena in and out needs a copy. */
static inline fw_arena fw_take_arena(fw_arena *arena) {
    fw_arena taken = *arena;
    *arena = (fw_arena){0};
    return taken;
}

static inline void fw_release_own_arena(fw_arena *arena) {
    fw_arena taken = fw_take_arena(arena);
    fw_arena_release(&taken);
}

#endif
