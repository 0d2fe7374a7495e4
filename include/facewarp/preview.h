/* A labelled contact sheet of a model's shapes. */
#ifndef FACEWARP_PREVIEW_H
#define FACEWARP_PREVIEW_H

#include "facewarp/result.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_sheet_options {
    size_t size;
    const char *const *shapes; /* names or patterns with *, ending with NULL; NULL for all */
    size_t picture_size;       /* the side of each picture, from 64 to 1024 pixels; 0 for 256 */
    fw_model_places landmarks; /* with standard names, for a face that is not found without them */
} fw_sheet_options;

static inline fw_sheet_options fw_sheet_defaults(void) {
    fw_sheet_options options = {sizeof options, NULL, 0, {0, NULL, NULL, NULL}};
    return options;
}

/* Gives the bytes of a PNG, for fw_file_free, and sets *size. It shows the neutral and then each shape, framed on the
 * face if there is one. */
FW_API void *fw_model_preview(fw_session *session, const fw_model *model, const fw_sheet_options *options,
                              size_t *size);

/* The same for the new shapes of a result, or for its new positions if it has no shapes. */
FW_API void *fw_result_preview(fw_session *session, const fw_result *result, size_t *size);

FW_END_DECLARATIONS

#endif
