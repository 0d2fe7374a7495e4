/* What is behind the handles that several public functions take. */
#ifndef FW_LIBRARY_HANDLES_H
#define FW_LIBRARY_HANDLES_H

#include "facewarp/model.h"
#include "mesh/mesh.h"

struct fw_session {
    fw_arena arena;
    fw_context ctx;
};

struct fw_model {
    fw_arena arena;
    atomic_size_t owners; /* the caller and each warp */
    const fw_mesh *mesh;
};

/* Forgets the previous call's error and warnings. NULL if there is no session. */
fw_context *fw_session_begin(fw_session *session);

/* Adds an owner, who lets go with fw_model_free. */
fw_model *fw_model_retain(const fw_model *model);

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
