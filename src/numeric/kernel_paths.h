/* The same loop (kernel_loop.h), compiled once for each instruction set. */
#ifndef FW_NUMERIC_KERNEL_PATHS_H
#define FW_NUMERIC_KERNEL_PATHS_H

#include "numeric/kernel.h"

/* With weights it fills `sums`; without, `values`. */
typedef struct fw_kernel_task {
    const fw_basis *basis;
    const fw_vec3 *points;
    size_t count;
    const fw_vec3 *weights;
    fw_vec3 *sums;
    double *values;
    size_t stride;
} fw_kernel_task;

typedef void fw_kernel_loop(const fw_kernel_task *task);

fw_kernel_loop fw_kernel_loop_portable;
fw_kernel_loop fw_kernel_loop_avx2;
fw_kernel_loop fw_kernel_loop_avx512;

#endif
