/* Compiled with -mavx512f, and called only where the processor has it. */
#define LANES 8
#define VECTORS_AT_ONCE 3

#include <immintrin.h>

#include "deform/kernel_series.h"

#define vec_sqrt _mm512_sqrt_pd

/* Tang, "Table-driven implementation of the exponential function" (1989). With n in sixteenths, exp(−x) is 2ⁿ exp(t)
 * for a t so small that a short series does. The table of 2^(k/16) fits in two registers. */
FW_INLINE vec vec_negative_exp(vec x) {
    const vec low = {0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
                     0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0};
    const vec high = {0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f090p+0,
                      0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0};
    vec rounded = ROUNDER / 16 - x * M_LOG2E;
    vec n = rounded - ROUNDER / 16;
    vec t = -n * M_LN2 - x;
    vec series = 1 / 24.0 + t * (1 / 120.0 + t * (1 / 720.0));
    series = 1 + t * (1 + t * (1 / 2.0 + t * (1 / 6.0 + t * series)));
    vec power = _mm512_permutex2var_pd(low, (__m512i)rounded, high);
    __mmask8 is_visible = _mm512_cmp_pd_mask(x, _mm512_set1_pd(EXP_CUTOFF), _CMP_LT_OQ);
    return _mm512_maskz_scalef_pd(is_visible, power * series, n);
}

#include "deform/kernel_loop.h"

void fw_kernel_loop_avx512(const fw_kernel_task *task) {
    run_task(task);
}
