/* Adding, removing, mirroring, splitting and renaming a model's shapes. */
#ifndef FACEWARP_SHAPES_H
#define FACEWARP_SHAPES_H

#include "facewarp/result.h"

FW_BEGIN_DECLARATIONS

/* The members from `add` to `rename` apply in their order. Each list of names ends with NULL, or is NULL, and may have
 * patterns with *. A list of pairs has the two names of each in turn. */
typedef struct fw_shapes_options {
    size_t size;
    const fw_model_shape *add;
    size_t add_count;
    const char *const *keep; /* the only ones to keep, in their new order */
    const char *const *drop;
    const char *const *mirror; /* pairs: the new name, and the shape that it mirrors */
    const char *const *split;  /* each becomes NAMELeft and NAMERight */
    const char *const *rename; /* pairs: the old name and the new. A last "arkit" alone asks for Apple's spelling */
    fw_model_places landmarks; /* with standard names, for a face that is not found without them */
    const char *existing;      /* for a new shape whose name is taken: "backup" (NULL), "replace" or "keep" */
} fw_shapes_options;

static inline fw_shapes_options fw_shapes_defaults(void) {
    fw_shapes_options options = {sizeof options, NULL, 0, NULL, NULL, NULL, NULL, NULL, {0, NULL, NULL, NULL}, NULL};
    return options;
}

/* The result's morph targets are all that the model has once it is written. Animations, default weights and VRM
 * expressions follow them. */
FW_API fw_result *fw_model_shapes(fw_session *session, const fw_model *model, const fw_shapes_options *options);

FW_END_DECLARATIONS

#endif
