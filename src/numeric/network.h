/* Inference in small convolutional networks of the MobileNet kind (Howard et al. 2017). A network is constant data, so
 * any number of threads may run it, each with a workspace of its own. */
#ifndef FW_NUMERIC_NETWORK_H
#define FW_NUMERIC_NETWORK_H

#include "base/util.h"

/* A square image in the workspace: rows of pixels, each with its channels together. */
typedef struct fw_tensor {
    size_t offset, side, channels;
} fw_tensor;

typedef enum fw_layer_kind {
    FW_LAYER_CONVOLUTION, /* weights by row, column, input channel and output channel */
    FW_LAYER_DEPTHWISE,   /* weights by row, column and channel */
    FW_LAYER_MAX_POOL     /* no weights, and no padding */
} fw_layer_kind;

/* output = activation(filter(input) + bias + residual) */
typedef struct fw_layer {
    fw_layer_kind kind;
    size_t window, stride;
    size_t padding; /* zeros above and to the left; those below and to the right follow from the sizes */
    fw_tensor input, output;
    fw_tensor residual; /* may have fewer channels than the output, or none */
    const float *weights, *biases;
    const float *slopes; /* by channel, for negative values (PReLU); NULL for no activation */
} fw_layer;

typedef struct fw_network {
    size_t layer_count;
    const fw_layer *layers;
    size_t patches;        /* where a convolution may lay out its windows */
    size_t workspace_size; /* in floats */
    size_t outputs[2];     /* where the results are afterwards */
} fw_network;

/* The picture goes to the first layer's input. */
void fw_run_network(const fw_network *network, float *workspace);

#endif
