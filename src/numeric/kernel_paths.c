/* Picks the copy of the loop that this processor can run. */
#include "numeric/kernel_paths.h"

const char *const FW_VECTOR_PATH_NAMES[] = {"auto", "portable", "avx2", "avx512", NULL};

/* NULL if this processor lacks the path. */
static fw_kernel_loop *loop_for(fw_vector_path path) {
#ifdef __x86_64__
    if (path == FW_VECTOR_AVX512 && __builtin_cpu_supports("avx512f"))
        return fw_kernel_loop_avx512;
    if (path == FW_VECTOR_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return fw_kernel_loop_avx2;
#endif
    return path == FW_VECTOR_PORTABLE ? fw_kernel_loop_portable : NULL;
}

bool fw_vector_path_is_supported(fw_vector_path path) {
    return path == FW_VECTOR_AUTO || loop_for(path);
}

fw_vector_path fw_vector_path_resolve(fw_vector_path path) {
    if (loop_for(path))
        return path;
    if (loop_for(FW_VECTOR_AVX512))
        return FW_VECTOR_AVX512;
    return loop_for(FW_VECTOR_AVX2) ? FW_VECTOR_AVX2 : FW_VECTOR_PORTABLE;
}

void fw_basis_sum(const fw_basis *basis, const fw_vec3 *weights, const fw_vec3 *points, size_t count, fw_vec3 *sums) {
    loop_for(fw_vector_path_resolve(basis->path))(&(fw_kernel_task){basis, points, count, weights, sums, NULL, 0});
}

void fw_basis_tabulate(const fw_basis *basis, const fw_vec3 *points, size_t count, double *values, size_t stride) {
    loop_for(fw_vector_path_resolve(basis->path))(&(fw_kernel_task){basis, points, count, NULL, NULL, values, stride});
}
