/* Compiled with -mavx2 -mfma, and called only where the processor has both. */
#define LANES 4
#define VECTORS_AT_ONCE 3

#include <immintrin.h>

#include "numeric/kernel_series.h"

#define vec_half_to_the series_half_to_the
#define vec_sqrt _mm256_sqrt_pd

#include "numeric/kernel_loop.h"

void fw_kernel_loop_avx2(const fw_kernel_task *task) {
    run_task(task);
}
