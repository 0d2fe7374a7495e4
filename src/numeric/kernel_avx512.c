/* Compiled with -mavx512f, and called only where the processor has it. */
#define LANES 8
#define VECTORS_AT_ONCE 3

#include <immintrin.h>

#include "numeric/kernel_series.h"

#define vec_sqrt _mm512_sqrt_pd

/* Tang, "Table-driven implementation of the exponential function" (1989). With n in sixteenths, 2^−x is 2ⁿ 2^−t
 * for a t so small that seven Chebyshev nodes do. The table of 2^(k/16) fits in two registers. */
FW_INLINE vec vec_half_to_the(vec x) {
    const vec low = {0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
                     0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0};
    const vec high = {0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f090p+0,
                      0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0};
    vec rounded = ROUNDER / 16 - x;
    vec n = rounded - ROUNDER / 16;
    vec t = n + x;
    vec series = 0.009618129106525682 - t * (0.001333381881538924 - t * 0.0001540375624545771);
    series = 1 - t * (0.6931471805599468 - t * (0.24022650695910086 - t * (0.05550410865209357 - t * series)));
    __mmask8 is_visible = _mm512_cmp_pd_mask(x, _mm512_set1_pd(EXP_CUTOFF), _CMP_LT_OQ);
    return series * _mm512_maskz_scalef_pd(is_visible, _mm512_permutex2var_pd(low, (__m512i)rounded, high), n);
}

#include "numeric/kernel_loop.h"

void fw_kernel_loop_avx512(const fw_kernel_task *task) {
    run_task(task);
}
