/* A field whose value is one weight a vertex, in any of the API's forms. */
#ifndef FW_SERVICE_WEIGHTS_FIELD_H
#define FW_SERVICE_WEIGHTS_FIELD_H

#include "service/mesh_field.h"

typedef struct fw_weights {
    double uniform;
    const double *values; /* if not NULL, these count instead */
} fw_weights;

static inline double fw_weight_at(const fw_weights *weights, size_t vertex) {
    return weights->values ? weights->values[vertex] : weights->uniform;
}

/* An absent value is 1 everywhere. Groups and halves are those of `base`; strokes are sprayed on `canvas`, which has
 * as many vertices. The arena owns the values. */
bool fw_decode_weights(fw_call *call, fw_arena *arena, const fw_json *value, const fw_mesh *base,
                       const fw_input_mesh *canvas, fw_weights *weights);

#endif
