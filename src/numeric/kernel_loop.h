/* The loop over points and centres, in the compiler's vector types. Each lane is a point, so no sum crosses lanes.
 * The file that includes this one first defines VECTORS_AT_ONCE, vec_sqrt, and what kernel_series.h does.
 */
#ifndef FW_NUMERIC_KERNEL_LOOP_H
#define FW_NUMERIC_KERNEL_LOOP_H

#include <assert.h>

#include "numeric/kernel_paths.h"

enum {
    BATCH = LANES * VECTORS_AT_ONCE,
    /* Each squaring doubles the relative error, so every so many layers the exponential is taken afresh. */
    LAYERS_PER_EXPONENTIAL = 6
};

/* Unrolled, so that independent vectors hide each other's latency and stay in registers. */
#define EACH_VECTOR(k) _Pragma("GCC unroll 8") for (size_t k = 0; (k) < VECTORS_AT_ONCE; (k)++)

/* A Gaussian of half the width is the same one squared twice. */
FW_INLINE void layered(vec r2[VECTORS_AT_ONCE], size_t layers, vec h[VECTORS_AT_ONCE]) {
    vec gaussian[VECTORS_AT_ONCE];
    double height = 1;
    EACH_VECTOR (k)
        h[k] = (vec){0};
    for (size_t first = 0; first < layers; first += LAYERS_PER_EXPONENTIAL) {
        EACH_VECTOR (k) {
            gaussian[k] = vec_half_to_the(r2[k]);
            h[k] += height * gaussian[k];
            r2[k] *= 1 << 2 * LAYERS_PER_EXPONENTIAL;
        }
        for (size_t layer = first + 1; layer < fw_min_size(layers, first + LAYERS_PER_EXPONENTIAL); layer++) {
            height *= 0.5;
            EACH_VECTOR (k) {
                vec square = vec_above(gaussian[k], 1e-20) * gaussian[k]; /* denormals are slow */
                gaussian[k] = square * square;
                h[k] += height * gaussian[k];
            }
        }
        height *= 0.5;
    }
}

FW_INLINE vec wendland(vec r) {
    vec inside = vec_above(1 - r, 0);
    return (inside * inside) * (inside * inside) * (4 * r + 1);
}

FW_INLINE vec radial(fw_kernel kernel, const fw_basis *basis, vec r2) {
    switch (kernel) {
    case FW_KERNEL_LINEAR:
        return -vec_sqrt(r2);
    case FW_KERNEL_THIN_PLATE:
        return r2 * (0.5 * vec_log(r2 + 1e-300) + basis->log_offset);
    case FW_KERNEL_CUBIC:
        return r2 * vec_sqrt(r2);
    case FW_KERNEL_MULTIQUADRIC:
        return -vec_sqrt(1 + r2);
    case FW_KERNEL_INVERSE_MULTIQUADRIC:
        return 1 / vec_sqrt(1 + r2);
    case FW_KERNEL_WENDLAND:
        return wendland(vec_sqrt(r2));
    default:
        return vec_half_to_the(r2);
    }
}

/* A short batch repeats its last point. */
FW_INLINE void load_batch(const fw_basis *basis, const fw_vec3 *points, size_t count, vec xyz[3][VECTORS_AT_ONCE]) {
    double columns[3][BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        fw_vec3 p = fw_basis_normalize(basis, points[fw_min_size(i, count - 1)]);
        for (size_t axis = 0; axis < 3; axis++)
            columns[axis][i] = p.axis[axis];
    }
    memcpy(xyz, columns, sizeof columns);
}

FW_INLINE void measure(fw_vec3 centre, vec xyz[3][VECTORS_AT_ONCE], vec r2[VECTORS_AT_ONCE]) {
    EACH_VECTOR (k) {
        vec dx = xyz[0][k] - centre.x;
        vec dy = xyz[1][k] - centre.y;
        vec dz = xyz[2][k] - centre.z;
        r2[k] = dx * dx + dy * dy + dz * dz;
    }
}

FW_INLINE void evaluate(fw_kernel kernel, const fw_basis *basis, vec r2[VECTORS_AT_ONCE], vec h[VECTORS_AT_ONCE]) {
    if (kernel == FW_KERNEL_LAYERED) {
        layered(r2, basis->layers, h);
        return;
    }
    EACH_VECTOR (k)
        h[k] = radial(kernel, basis, r2[k]);
}

FW_INLINE void sum_batch(fw_kernel kernel, const fw_kernel_task *task, size_t first, size_t count) {
    vec xyz[3][VECTORS_AT_ONCE];
    vec sums[3][VECTORS_AT_ONCE] = {0};
    load_batch(task->basis, task->points + first, count, xyz);
    /* The distances are taken one centre ahead, which shortens the chain of steps that wait for each other. */
    vec r2[VECTORS_AT_ONCE];
    size_t centre_count = task->basis->count;
    if (centre_count > 0)
        measure(task->basis->centres[0], xyz, r2);
    for (size_t j = 0; j < centre_count; j++) {
        vec h[VECTORS_AT_ONCE];
        evaluate(kernel, task->basis, r2, h);
        measure(task->basis->centres[fw_min_size(j + 1, centre_count - 1)], xyz, r2);
        EACH_VECTOR (k) {
            sums[0][k] += h[k] * task->weights[j].x;
            sums[1][k] += h[k] * task->weights[j].y;
            sums[2][k] += h[k] * task->weights[j].z;
        }
    }
    double columns[3][BATCH];
    memcpy(columns, sums, sizeof columns);
    for (size_t i = 0; i < count; i++)
        task->sums[first + i] = fw_vec(columns[0][i], columns[1][i], columns[2][i]);
}

FW_INLINE void tabulate_batch(fw_kernel kernel, const fw_kernel_task *task, size_t first, size_t count) {
    vec xyz[3][VECTORS_AT_ONCE];
    load_batch(task->basis, task->points + first, count, xyz);
    for (size_t j = 0; j < task->basis->count; j++) {
        vec r2[VECTORS_AT_ONCE];
        vec h[VECTORS_AT_ONCE];
        measure(task->basis->centres[j], xyz, r2);
        evaluate(kernel, task->basis, r2, h);
        double *row = task->values + j * task->stride + first;
        if (count == BATCH) /* a copy of constant size is a few stores, not a call */
            memcpy(row, h, sizeof h);
        else
            memcpy(row, h, count * sizeof(double));
    }
}

FW_INLINE void run_kernel(fw_kernel kernel, const fw_kernel_task *task) {
    for (size_t first = 0; first < task->count; first += BATCH) {
        size_t count = fw_min_size(BATCH, task->count - first);
        if (task->weights)
            sum_batch(kernel, task, first, count);
        else
            tabulate_batch(kernel, task, first, count);
    }
}

/* Each case gets a copy of the loop with its kernel as a constant. */
FW_INLINE void run_task(const fw_kernel_task *task) {
#define CASE(kernel, name, help)                                                                                       \
    case kernel:                                                                                                       \
        run_kernel(kernel, task);                                                                                      \
        break;
    switch (task->basis->kernel) {
        FW_RADIAL_KERNELS(CASE)
    default:
        assert(false); /* no function of r */
    }
#undef CASE
}

#endif
