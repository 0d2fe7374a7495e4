/* Carrying hair, brows, teeth or clothes from one shape of a body to another. */
#ifndef FACEWARP_REFIT_H
#define FACEWARP_REFIT_H

#include "facewarp/result.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_refit_options {
    size_t size;
    const char *const *rigid; /* groups of the model that keep their shape, ending with NULL; NULL for none */
} fw_refit_options;

static inline fw_refit_options fw_refit_defaults(void) {
    fw_refit_options options = {sizeof options, NULL};
    return options;
}

/* Moves the model as the surface of `before` moves to `after`, which has its topology and needs no faces. */
FW_API fw_result *fw_model_refit(fw_session *session, const fw_model *model, const fw_model *before,
                                 const fw_model *after, const fw_refit_options *options);

FW_END_DECLARATIONS

#endif
