/* A field whose value is one weight a vertex, in any of the API's forms. */
#ifndef FW_SERVICE_FIELDS_WEIGHTS_H
#define FW_SERVICE_FIELDS_WEIGHTS_H

#include "service/call.h"

/* An absent value is 1 everywhere. Groups and halves are those of `base`; strokes are sprayed on `canvas`, which has
 * as many vertices. The arena owns the values. */
bool fw_decode_weights(fw_call *call, fw_arena *arena, const fw_json *value, const fw_mesh *base,
                       const fw_input_mesh *canvas, fw_weights *weights);

#endif
