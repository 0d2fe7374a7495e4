#include "numeric/cholesky.h"

#include <sys/stat.h>

#include "support.h"

void openblas_set_num_threads(int count);

enum {
    ORDER = 300 /* dense, and large enough for CHOLMOD to want threads */
};

static nlink_t links_to_threads(void) {
    struct stat folder;
    EXPECT(stat("/proc/self/task", &folder) == 0);
    return folder.st_nlink;
}

/* The matrix is I + 11ᵀ, so the right-hand side is each unknown plus their sum. */
TEST(solves_without_starting_threads) {
    fw_entry *entries = FW_NEW(ctx, arena, fw_entry, (ORDER * ORDER));
    fw_vec3 *expected = random_points(ctx, arena, ORDER, 1);
    fw_vec3 rows[ORDER], sum = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < ORDER; i++) {
        sum = fw_add(sum, expected[i]);
        for (uint32_t j = 0; j <= i; j++)
            entries[count++] = (fw_entry){i, j, 1 + (i == j)};
    }
    for (size_t i = 0; i < ORDER; i++)
        rows[i] = fw_add(expected[i], sum);
    openblas_set_num_threads(1);
    nlink_t before = links_to_threads();
    const fw_cholesky *factor = fw_cholesky_factorize(ctx, arena, entries, count, ORDER);
    EXPECT_OK(factor);
    EXPECT(links_to_threads() == before);
    fw_cholesky_solve(factor, rows);
    for (size_t i = 0; i < ORDER; i++)
        EXPECT_NEAR_VEC(rows[i], expected[i], 1e-11);
}
