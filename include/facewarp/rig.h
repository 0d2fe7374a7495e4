/* Giving a character a whole face rig. */
#ifndef FACEWARP_RIG_H
#define FACEWARP_RIG_H

#include "facewarp/transfer.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_rig_options {
    size_t size;
    const char *const *sets;             /* "arkit" or "visemes", ending with NULL; NULL for both */
    const fw_model *source;              /* a rig to use in place of the built-in template; may be NULL */
    const fw_transfer_options *transfer; /* landmarks, the source's shapes and so on; may be NULL */
    const char *mouth;                   /* "auto" opens a sealed mouth, and "keep" adds no vertex; NULL for "auto" */
} fw_rig_options;

static inline fw_rig_options fw_rig_defaults(void) {
    fw_rig_options options = {sizeof options, NULL, NULL, NULL, NULL};
    return options;
}

/* The result has Apple's 52 ARKit shapes and 15 visemes as new morph targets. When it is written, a shape that the
 * model has already stays, unless `existing` says otherwise. A mouth that is opened gains vertices, which
 * fw_result_vertex_count includes. */
FW_API fw_result *fw_model_rig(fw_session *session, const fw_model *model, const fw_rig_options *options);

FW_END_DECLARATIONS

#endif
