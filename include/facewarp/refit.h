/* Carrying hair, brows, teeth or clothes from one shape of a body to another. */
#ifndef FACEWARP_REFIT_H
#define FACEWARP_REFIT_H

#include "facewarp/result.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_refit_options {
    size_t size;
    const char *const *rigid;     /* groups of the model that keep their shape, ending with NULL; NULL for none */
    const fw_model_shape *shapes; /* of `before`, where NULL deltas stand for its morph target of that name */
    size_t shape_count;           /* up to 1000; 0 for all of its morph targets */
} fw_refit_options;

static inline fw_refit_options fw_refit_defaults(void) {
    fw_refit_options options = {sizeof options, NULL, NULL, 0};
    return options;
}

/* Moves the model as the surface of `before` moves to `after`, which has its topology and needs no faces. With NULL
 * for `after`, the result has a new morph target for each shape instead. What lay outside the body stays outside. */
FW_API fw_result *fw_model_refit(fw_session *session, const fw_model *model, const fw_model *before,
                                 const fw_model *after, const fw_refit_options *options);

FW_END_DECLARATIONS

#endif
