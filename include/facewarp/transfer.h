/* Cloning a head's expressions onto a head of another topology. */
#ifndef FACEWARP_TRANSFER_H
#define FACEWARP_TRANSFER_H

#include "facewarp/result.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_transfer_options {
    size_t size;
    fw_model_places landmarks;        /* on the model; an empty list is found, unless the heads overlap */
    fw_model_places source_landmarks; /* the same places on the source, in the same order */
    const fw_model_shape *shapes;     /* of the source, where NULL deltas stand for its morph target of that name */
    size_t shape_count;               /* up to 1000; 0 for all of the source's morph targets */
    double adapt;                     /* 0 to 1: how far motions follow the model's proportions */
    const double *weights;            /* one number for each vertex of the model; NULL for 1 */
    /* Groups of the model that move so, whatever their geometry suggests. Each list ends with NULL, or is NULL. */
    const char *const *rigid, *const *still, *const *upper_jaw, *const *lower_jaw, *const *follow;
} fw_transfer_options;

static inline fw_transfer_options fw_transfer_defaults(void) {
    fw_transfer_options options = {
        sizeof options, {0, NULL, NULL, NULL}, {0, NULL, NULL, NULL}, NULL, 0, 1, NULL, NULL, NULL, NULL, NULL, NULL};
    return options;
}

/* The result has a new morph target for each shape. */
FW_API fw_result *fw_model_transfer(fw_session *session, const fw_model *model, const fw_model *source,
                                    const fw_transfer_options *options);

FW_END_DECLARATIONS

#endif
