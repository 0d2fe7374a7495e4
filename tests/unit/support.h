/* Each file here is a suite, named after the file, and its tests register themselves:
 *
 *   TEST(adds) { EXPECT(1 + 1 == 2); }
 *   TEST_EACH(parses, FW_LENGTH(CASES)) { ... CASES[row] ... }
 *
 * A test runs in a process of its own, with a fresh `ctx` and `arena`, and fails if it leaks from the budget.
 * CK_RUN_SUITE=cache runs one suite and CK_RUN_CASE=adds one test; CK_FORK=no suits a debugger. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>

#include "mesh/mesh.h"

typedef void test_body(fw_context *ctx, fw_arena *arena, int row);
void register_test(const char *file, const TTest *test, int rows);
void run_test_body(test_body *body, int row);

#define UNUSED __attribute__((unused))
#define TEST(name) TEST_EACH(name, 1)
#define TEST_EACH(name, rows)                                                                                          \
    static test_body name##_body;                                                                                      \
    START_TEST(name) {                                                                                                 \
        run_test_body(name##_body, _i);                                                                                \
    }                                                                                                                  \
    END_TEST                                                                                                           \
    __attribute__((constructor)) static void name##_register(void) {                                                   \
        register_test(__FILE__, name, (int)(rows));                                                                    \
    }                                                                                                                  \
    static void name##_body(UNUSED fw_context *ctx, UNUSED fw_arena *arena, UNUSED int row)

/* Unlike ck_assert, these make no system call when they hold, so they suit long loops. */
#define EXPECT_MSG(condition, ...)                                                                                     \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            ck_abort_msg(__VA_ARGS__);                                                                                 \
    } while (0)
#define EXPECT(condition) EXPECT_MSG(condition, "%s", #condition)
#define EXPECT_OK(call) EXPECT_MSG(call, "%s: %s", #call, ctx->error.detail)

/* The call fails with this code, and the detail has these words. */
#define EXPECT_ERROR(call, error_code, words)                                                                          \
    do {                                                                                                               \
        EXPECT_MSG(!(call), "%s succeeded", #call);                                                                    \
        EXPECT_MSG(ctx->error.code == (error_code) && strstr(ctx->error.detail, words), "%s: %s",                      \
                   fw_error_name(ctx->error.code), ctx->error.detail);                                                 \
    } while (0)

#define EXPECT_NEAR(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        double actual_ = (actual), expected_ = (expected);                                                             \
        EXPECT_MSG(fabs(actual_ - expected_) <= (tolerance), "%s is %.17g, not %.17g", #actual, actual_, expected_);   \
    } while (0)

#define EXPECT_NEAR_VEC(actual, expected, tolerance)                                                                   \
    do {                                                                                                               \
        fw_vec3 a_ = (actual), e_ = (expected);                                                                        \
        EXPECT_MSG(fw_distance(a_, e_) <= (tolerance), "%s is (%.12g %.12g %.12g), not (%.12g %.12g %.12g)", #actual,  \
                   a_.x, a_.y, a_.z, e_.x, e_.y, e_.z);                                                                \
    } while (0)

/* Refuses the call's first allocation, then its second, and so on until it needs no more. */
#define EXPECT_SURVIVES_NO_MEMORY(call)                                                                                \
    for (long nth_ = 1;; nth_++) {                                                                                     \
        ctx->error.code = FW_OK;                                                                                       \
        ctx->budget->failure_countdown = nth_;                                                                         \
        bool ok_ = (call);                                                                                             \
        if (atomic_exchange(&ctx->budget->failure_countdown, 0) > 0) {                                                 \
            EXPECT_OK(ok_ &&nth_ > 1);                                                                                 \
            break;                                                                                                     \
        }                                                                                                              \
        EXPECT_MSG(!ok_ && ctx->error.code == FW_ERROR_OUT_OF_MEMORY, "allocation %ld failed unnoticed", nth_);        \
    }

/* Every test starts from the same seed, plus its row. */
uint64_t random_bits(void);
double random_between(double low, double high);
fw_vec3 random_point(double reach); /* in the cube from -reach to reach */
fw_vec3 *random_points(fw_context *ctx, fw_arena *arena, size_t count, double reach);

/* A mesh from OBJ text, which is copied. */
const fw_mesh *mesh_from_obj(fw_context *ctx, fw_arena *arena, const char *text);

/* Unit quads in the plane z = 0, facing +z. Vertex y · side + x is at (x, y). */
fw_mesh *grid_mesh(fw_context *ctx, fw_arena *arena, uint32_t side);

/* An empty directory that is removed with the arena. */
const char *temporary_directory(fw_context *ctx, fw_arena *arena);

#endif
