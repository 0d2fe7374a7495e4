#include "numeric/cholesky.h"

#include <sys/stat.h>

#include "support.h"

void openblas_set_num_threads(int count);

enum {
    ORDER = 300 /* dense, and so of several panels */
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

/* The Laplacian of a triangulated square with some edges left out, plus `shift` times the identity. */
static fw_entry *sheet(fw_context *ctx, fw_arena *arena, uint32_t side, double shift, size_t *count) {
    fw_entry *entries = FW_NEW(ctx, arena, fw_entry, ((size_t)10 * side * side));
    *count = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        entries[(*count)++] = (fw_entry){i, i, shift};
        const uint32_t steps[] = {1, side, side + 1};
        for (size_t k = 0; k < 3; k++) {
            if (i < steps[k] || (i * 7 + k) % 11 == 0)
                continue;
            uint32_t j = i - steps[k];
            double weight = 1 + (i + j) % 5;
            entries[(*count)++] = (fw_entry){i, i, weight};
            entries[(*count)++] = (fw_entry){j, j, weight};
            entries[(*count)++] = i % 2 ? (fw_entry){i, j, -weight} : (fw_entry){j, i, -weight};
        }
    }
    return entries;
}

TEST_EACH(a_sparse_system_gives_back_what_it_was_multiplied_with, 5) {
    uint32_t side = (uint32_t[]){1, 2, 5, 30, 120}[row];
    size_t count = 0, order = (size_t)side * side;
    const fw_entry *entries = sheet(ctx, arena, side, 0.1, &count);
    fw_vec3 *expected = random_points(ctx, arena, order, 1);
    fw_vec3 *rows = FW_NEW(ctx, arena, fw_vec3, order);
    for (const fw_entry *e = entries; e < entries + count; e++) {
        rows[e->row] = fw_add(rows[e->row], fw_scale(expected[e->column], e->value));
        if (e->row != e->column)
            rows[e->column] = fw_add(rows[e->column], fw_scale(expected[e->row], e->value));
    }
    const fw_cholesky *factor = fw_cholesky_factorize(ctx, arena, entries, count, order);
    EXPECT_OK(factor);
    fw_cholesky_solve(factor, rows);
    for (size_t i = 0; i < order; i++)
        EXPECT_NEAR_VEC(rows[i], expected[i], 1e-11);
}

TEST(a_matrix_that_is_not_positive_definite_is_refused) {
    size_t count = 0;
    const fw_entry *entries = sheet(ctx, arena, 20, -0.01, &count);
    EXPECT_ERROR(fw_cholesky_factorize(ctx, arena, entries, count, 400), FW_ERROR_UNSOLVABLE, "cannot be factorized");
}

TEST(a_factorization_heeds_the_deadline_and_the_budget) {
    size_t count = 0;
    const fw_entry *entries = sheet(ctx, arena, 20, 1, &count);
    EXPECT_SURVIVES_NO_MEMORY(fw_cholesky_factorize(ctx, arena, entries, count, 400));
    ctx->deadline = fw_now() - 1;
    EXPECT_ERROR(fw_cholesky_factorize(ctx, arena, entries, count, 400), FW_ERROR_DEADLINE_EXCEEDED, "");
}
