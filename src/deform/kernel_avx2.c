/* Compiled with -mavx2 -mfma, and called only where the processor has both. */
#define LANES 4
#define VECTORS_AT_ONCE 2

#include <immintrin.h>

#include "deform/kernel_series.h"

#define vec_negative_exp series_negative_exp
#define vec_sqrt _mm256_sqrt_pd

#include "deform/kernel_loop.h"

void fw_kernel_loop_avx2(const fw_kernel_task *task) {
    run_task(task);
}
