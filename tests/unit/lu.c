#include "numeric/lu.h"

#include <dlfcn.h>

#include "support.h"

TEST(gsl_is_bound_to_openblas) {
    Dl_info library;
    EXPECT(dladdr(dlsym(RTLD_DEFAULT, "cblas_dgemm"), &library));
    EXPECT_MSG(strstr(library.dli_fname, "openblas"), "GSL calls %s", library.dli_fname);
}

static const struct {
    double matrix[9], condition;
} CONDITIONS[] = {
    {{2, 0, 0, 0, 0, 1e-3, 0, 5, 0}, 5000},
    {{1, 1 / 2., 1 / 3., 1 / 2., 1 / 3., 1 / 4., 1 / 3., 1 / 4., 1 / 5.}, 748}, /* Hilbert's */
    {{1, 10, 0, 0, 1, 10, 0, 0, 1}, 11 * 111},
    {{1, 2, 3, 2, 4, 6, 1, 0, 1}, INFINITY},
    {{0}, INFINITY},
    {{1, 0, NAN, 0, 1, 0, 0, 0, 1}, INFINITY},
    {{1, 0, 0, 0, INFINITY, 0, 0, 0, 1}, INFINITY},
};

TEST_EACH(condition_is_estimated_and_infinite_for_singular_or_nan, FW_LENGTH(CONDITIONS)) {
    double matrix[9], expected = CONDITIONS[row].condition;
    memcpy(matrix, CONDITIONS[row].matrix, sizeof matrix);
    fw_lu lu;
    EXPECT_OK(fw_lu_factorize(ctx, arena, matrix, 3, &lu));
    EXPECT_NEAR(1 / lu.condition, 1 / expected, 1e-9 / expected);
}

static const size_t ORDERS[] = {1, 2, 7, 130, 257, 1301};

TEST_EACH(recovers_a_known_solution, FW_LENGTH(ORDERS)) {
    size_t order = ORDERS[row];
    double *matrix = FW_NEW(ctx, arena, double, order *order);
    fw_vec3 *known = random_points(ctx, arena, order, 1);
    fw_vec3 right[1301] = {0}, found[1301];
    for (size_t i = 0; i < order * order; i++) {
        matrix[i] = random_between(-1, 1);
        right[i / order] = fw_add_scaled(right[i / order], known[i % order], matrix[i]);
    }
    fw_lu lu;
    EXPECT_OK(fw_lu_factorize(ctx, arena, matrix, order, &lu));
    fw_lu_solve(&lu, (double *)right, 3, (double *)found);
    for (size_t i = 0; i < order; i++)
        EXPECT_NEAR_VEC(found[i], known[i], 1e-8);
}

TEST(a_factorization_can_be_stopped) {
    size_t order = 300;
    double *matrix = FW_NEW(ctx, arena, double, order *order);
    for (size_t i = 0; i < order * order; i++)
        matrix[i] = random_between(-1, 1);
    double last = matrix[order * order - 1];
    fw_lu lu;
    fw_context_stop(ctx, FW_ERROR_CANCELLED);
    EXPECT(!fw_lu_factorize(ctx, arena, matrix, order, &lu) && ctx->error.code == FW_ERROR_CANCELLED);
    bool is_untouched = false;
    for (size_t row = 0; row < order; row++)
        is_untouched |= matrix[row * order + order - 1] == last;
    EXPECT(is_untouched);
}
