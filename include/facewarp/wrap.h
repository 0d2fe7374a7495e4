/* Laying one mesh onto the surface of another. */
#ifndef FACEWARP_WRAP_H
#define FACEWARP_WRAP_H

#include "facewarp/result.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_wrap_options {
    size_t size;
    fw_model_places landmarks; /* on the model; an empty list is found */
    fw_model_places targets;   /* the same places on the reference */
    const char *align;         /* "rigid" or "similarity" keep the result where the model is; NULL for the default */
    double stiffness;          /* 0.1 to 100 */
    const double *weights;     /* for each vertex of the model, how far it is drawn; NULL for 1 */
    const char *as_shape;      /* adds the motion as a morph target of this name; may be NULL */
} fw_wrap_options;

static inline fw_wrap_options fw_wrap_defaults(void) {
    fw_wrap_options options = {sizeof options, {0, NULL, NULL, NULL}, {0, NULL, NULL, NULL}, NULL, 1, NULL, NULL};
    return options;
}

FW_API fw_result *fw_model_wrap(fw_session *session, const fw_model *model, const fw_model *reference,
                                const fw_wrap_options *options);

FW_END_DECLARATIONS

#endif
