#include "numeric/network.h"

#include <assert.h>

#include <gsl/gsl_cblas.h>

/* The column or row of the input under one tap of a window. In the padding it wraps around to beyond the side. */
static size_t tap_place(const fw_layer *layer, size_t output_place, size_t tap) {
    return output_place * layer->stride + tap - layer->padding;
}

static const float *pixel_at(const fw_tensor *tensor, const float *workspace, size_t x, size_t y) {
    if (x >= tensor->side || y >= tensor->side)
        return NULL;
    return workspace + tensor->offset + (y * tensor->side + x) * tensor->channels;
}

/* Lays the windows of one row of the output side by side, which makes their convolution a product of matrices
 * (Chellapilla, Puri and Simard 2006). */
static void gather_windows(const fw_layer *layer, const float *workspace, size_t y, float *patches) {
    size_t channels = layer->input.channels;
    for (size_t x = 0; x < layer->output.side; x++) {
        for (size_t row = 0; row < layer->window; row++) {
            size_t input_y = tap_place(layer, y, row);
            const float *first = pixel_at(&layer->input, workspace, tap_place(layer, x, 0), input_y);
            if (first && tap_place(layer, x, layer->window - 1) < layer->input.side) {
                patches = mempcpy(patches, first, layer->window * channels * sizeof *patches);
                continue;
            }
            for (size_t column = 0; column < layer->window; column++, patches += channels) {
                const float *pixel = pixel_at(&layer->input, workspace, tap_place(layer, x, column), input_y);
                for (size_t c = 0; c < channels; c++)
                    patches[c] = pixel ? pixel[c] : 0;
            }
        }
    }
}

static void multiply(const fw_layer *layer, const float *windows, size_t count, float *output) {
    int depth = (int)(layer->window * layer->window * layer->input.channels);
    int channels = (int)layer->output.channels;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, channels, depth, 1, windows, depth,
                layer->weights, channels, 0, output, channels);
}

static void convolve(const fw_layer *layer, float *workspace, float *patches) {
    const fw_tensor *output = &layer->output;
    if (layer->window == 1 && layer->stride == 1) {
        multiply(layer, workspace + layer->input.offset, output->side * output->side, workspace + output->offset);
        return;
    }
    for (size_t y = 0; y < output->side; y++) {
        gather_windows(layer, workspace, y, patches);
        multiply(layer, patches, output->side, workspace + output->offset + y * output->side * output->channels);
    }
}

/* A depthwise layer is always 3 × 3. With its taps in one expression, the sum stays in a register. */
static void filter_pixel(const float *const taps[9], const float *restrict weights, size_t n, float *restrict output) {
    for (size_t c = 0; c < n; c++) {
        float sum = 0;
        for (size_t tap = 0; tap < 9; tap++)
            sum += taps[tap][c] * weights[tap * n + c];
        output[c] = sum;
    }
}

static void filter_depthwise(const fw_layer *layer, float *workspace, float *zeros) {
    assert(layer->window == 3);
    size_t channels = layer->output.channels;
    float *output = workspace + layer->output.offset;
    memset(zeros, 0, channels * sizeof *zeros);
    for (size_t y = 0; y < layer->output.side; y++) {
        for (size_t x = 0; x < layer->output.side; x++, output += channels) {
            const float *taps[9];
            for (size_t tap = 0; tap < 9; tap++) {
                const float *pixel =
                    pixel_at(&layer->input, workspace, tap_place(layer, x, tap % 3), tap_place(layer, y, tap / 3));
                taps[tap] = pixel ? pixel : zeros;
            }
            filter_pixel(taps, layer->weights, channels, output);
        }
    }
}

static void pool(const fw_layer *layer, float *workspace) {
    assert(layer->window == 2 && layer->input.side == 2 * layer->output.side);
    size_t channels = layer->output.channels;
    float *restrict output = workspace + layer->output.offset;
    for (size_t y = 0; y < layer->output.side; y++) {
        for (size_t x = 0; x < layer->output.side; x++, output += channels) {
            const float *above = workspace + layer->input.offset + 2 * (y * layer->input.side + x) * channels;
            const float *below = above + layer->input.side * channels;
            for (size_t c = 0; c < channels; c++) {
                float upper = above[c] > above[c + channels] ? above[c] : above[c + channels];
                float lower = below[c] > below[c + channels] ? below[c] : below[c + channels];
                output[c] = upper > lower ? upper : lower;
            }
        }
    }
}

static void add(float *restrict sums, const float *restrict terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

static void rectify(float *restrict values, const float *restrict slopes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float positive = values[i] > 0 ? values[i] : 0;
        values[i] = positive + slopes[i] * (values[i] - positive);
    }
}

static void finish(const fw_layer *layer, float *workspace) {
    size_t channels = layer->output.channels;
    for (size_t pixel = 0; pixel < layer->output.side * layer->output.side; pixel++) {
        float *values = workspace + layer->output.offset + pixel * channels;
        add(values, layer->biases, channels);
        add(values, workspace + layer->residual.offset + pixel * layer->residual.channels, layer->residual.channels);
        if (layer->slopes)
            rectify(values, layer->slopes, channels);
    }
}

void fw_run_network(const fw_network *network, float *workspace) {
    assert(workspace);
    for (const fw_layer *layer = network->layers; layer < network->layers + network->layer_count; layer++) {
        if (layer->kind == FW_LAYER_MAX_POOL) {
            pool(layer, workspace);
            continue;
        }
        (layer->kind == FW_LAYER_DEPTHWISE ? filter_depthwise : convolve)(layer, workspace,
                                                                          workspace + network->patches);
        finish(layer, workspace);
    }
}
