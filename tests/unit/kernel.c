#include "numeric/kernel.h"

#include <stdio.h>

#include "support.h"

static const struct {
    fw_kernel kernel;
    size_t layers;
} KERNELS[] = {{FW_KERNEL_GAUSSIAN, 0}, {FW_KERNEL_LAYERED, 1},      {FW_KERNEL_LAYERED, 6},
               {FW_KERNEL_LAYERED, 7},  {FW_KERNEL_LAYERED, 24},     {FW_KERNEL_LINEAR, 0},
               {FW_KERNEL_CUBIC, 0},    {FW_KERNEL_MULTIQUADRIC, 0}, {FW_KERNEL_INVERSE_MULTIQUADRIC, 0},
               {FW_KERNEL_WENDLAND, 0}, {FW_KERNEL_THIN_PLATE, 0}};

enum {
    CENTRES = 13,
    POINTS = 211
};

static double plain_kernel(const fw_basis *basis, double r) {
    double sum = 0;
    switch (basis->kernel) {
    case FW_KERNEL_LAYERED:
        for (int k = 0; k < (int)basis->layers; k++)
            sum += ldexp(exp(-pow(ldexp(r, k), 2)), -k);
        return sum;
    case FW_KERNEL_LINEAR:
        return -r;
    case FW_KERNEL_THIN_PLATE:
        return r > 0 ? r * r * (log(r) + basis->log_offset) : 0;
    case FW_KERNEL_CUBIC:
        return pow(r, 3);
    case FW_KERNEL_MULTIQUADRIC:
        return -hypot(1, r);
    case FW_KERNEL_INVERSE_MULTIQUADRIC:
        return 1 / hypot(1, r);
    case FW_KERNEL_WENDLAND:
        return r < 1 ? pow(1 - r, 4) * (4 * r + 1) : 0;
    default:
        return exp(-r * r);
    }
}

static void check_against_libm(const fw_basis *basis, const fw_vec3 *centres, const fw_vec3 *weights,
                               const fw_vec3 *points, size_t count) {
    fw_vec3 sums[POINTS + 1] = {0};
    double values[CENTRES][POINTS + 1] = {0};
    fw_basis_sum(basis, weights, points, count, sums);
    fw_basis_tabulate(basis, points, count, (double *)values, POINTS + 1);
    EXPECT(fw_is_zero(sums[count]) && values[0][count] == 0);
    for (size_t i = 0; i < count; i++) {
        fw_vec3 sum = {0}, alone;
        double size = 0;
        for (size_t j = 0; j < CENTRES; j++) {
            double r = fw_distance(points[i], centres[j]) / basis->unit;
            double h = plain_kernel(basis, r);
            EXPECT_MSG(fabs(values[j][i] - h) <= 1e-12 * (1 + fabs(h)), "%s: h(%g) is %.17g, not %.17g",
                       FW_VECTOR_PATH_NAMES[basis->path], r, values[j][i], h);
            sum = fw_add_scaled(sum, weights[j], h);
            size += fabs(h);
        }
        EXPECT_NEAR_VEC(sums[i], sum, 1e-12 * (1 + size));
        fw_basis_sum(basis, weights, &points[i], 1, &alone);
        EXPECT(fw_equal(alone, sums[i]));
    }
}

TEST_EACH(every_path_matches_libm, FW_LENGTH(KERNELS)) {
    fw_vec3 *centres = random_points(ctx, arena, CENTRES, 2);
    fw_vec3 normalised[CENTRES];
    fw_vec3 *weights = random_points(ctx, arena, CENTRES, 1);
    centres[0] = fw_vec(0, 0, 0);
    fw_basis basis = {.kernel = KERNELS[row].kernel,
                      .layers = KERNELS[row].layers,
                      .log_offset = 0.25,
                      .origin = fw_vec(1, -2, 3),
                      .unit = 2,
                      .centres = normalised,
                      .count = CENTRES};
    for (size_t j = 0; j < CENTRES; j++) {
        centres[j] = fw_add(centres[j], basis.origin);
        normalised[j] = fw_basis_normalize(&basis, centres[j]);
    }
    /* One on a centre, then ever farther from it: through every layer, past the cutoff, to the largest coordinate. */
    fw_vec3 points[POINTS] = {basis.origin};
    for (int i = 1; i < POINTS; i++)
        points[i] = fw_add(basis.origin, random_point(pow(10, i < 180 ? i / 16.0 - 9 : i - 180)));
    for (basis.path = FW_VECTOR_PORTABLE; basis.path <= FW_VECTOR_AVX512; basis.path++) {
        if (!fw_vector_path_is_supported(basis.path)) {
            if (row == 0)
                fprintf(stderr, "skipped: this processor has no %s\n", FW_VECTOR_PATH_NAMES[basis.path]);
            continue;
        }
        for (size_t count = 0; count < 50; count++)
            check_against_libm(&basis, centres, weights, points + 130, count);
        check_against_libm(&basis, centres, weights, points, POINTS);
    }
}

TEST(auto_is_the_widest_supported_path) {
    fw_vector_path chosen = fw_vector_path_resolve(FW_VECTOR_AUTO);
    EXPECT(chosen != FW_VECTOR_AUTO && fw_vector_path_is_supported(chosen));
    for (fw_vector_path wider = chosen + 1; wider <= FW_VECTOR_AVX512; wider++)
        EXPECT(!fw_vector_path_is_supported(wider));
    EXPECT(fw_vector_path_resolve(FW_VECTOR_PORTABLE) == FW_VECTOR_PORTABLE);
}
