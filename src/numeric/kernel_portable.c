/* Two doubles at a time, which every 64-bit processor has: SSE2 on x86 and NEON on Arm. */
#define LANES 2
#define VECTORS_AT_ONCE 2

#include "numeric/kernel_series.h"

#define vec_half_to_the series_half_to_the

FW_INLINE vec vec_sqrt(vec x) {
    return (vec){sqrt(x[0]), sqrt(x[1])};
}

#include "numeric/kernel_loop.h"

void fw_kernel_loop_portable(const fw_kernel_task *task) {
    run_task(task);
}
