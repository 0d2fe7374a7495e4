/* A session does the work of calls, and keeps the error and the warnings of the latest one.
 * One thread at a time may use it. Models, warps and results belong to no session. */
#ifndef FACEWARP_SESSION_H
#define FACEWARP_SESSION_H

#include <stdbool.h>
#include <stddef.h>

#include "facewarp/error.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_session fw_session;

typedef struct fw_session_options {
    size_t size;
    size_t workers;    /* threads that share a call, the caller's included: up to 1024, or 0 for one a processor */
    size_t cache_size; /* bytes for what transfer and refit work out before they move anything; 0 keeps nothing */
} fw_session_options;

static inline fw_session_options fw_session_defaults(void) {
    fw_session_options options = {sizeof options, 1, 0};
    return options;
}

/* On failure this returns NULL and fills in `error`, which may be NULL. */
FW_API fw_session *fw_session_create(const fw_session_options *options, fw_error *error);
FW_API void fw_session_free(fw_session *session);

/* Told on the calling thread as each stage of a call begins, such as "correspond". It must not use the session. */
typedef void fw_stage_listener(void *user, const char *stage);

/* NULL turns it off. */
FW_API void fw_session_set_progress(fw_session *session, fw_stage_listener *listener, void *user);

/* In a strict session, a call that has a warning fails with FW_ERROR_STRICT. */
FW_API void fw_session_set_strict(fw_session *session, bool is_strict);

/* Never NULL; the code is FW_OK after a call that succeeded. It lasts until the session's next call. */
FW_API const fw_error *fw_session_error(const fw_session *session);

/* The latest call's warnings, from index 0 until NULL. They last as the error does. */
FW_API const fw_warning *fw_session_warning(const fw_session *session, size_t index);

FW_END_DECLARATIONS

#endif
