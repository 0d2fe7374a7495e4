#include "numeric/gaussian_process.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>

#include "numeric/linear_algebra.h"

/* The covariance is offset + a·b − √(|a − b|² + WIDTH²): an affine map, and a drift that grows with distance. */
#define WIDTH 0.01

/* A stray is this far from where the others put it, and this many times as surprising as the median site. */
#define STRAY_DISTANCE 0.12
#define STRAY_FACTOR 5

/* Large enough to keep the covariance positive definite. */
static double covariance_offset(const fw_vec3 *sites, size_t count) {
    return 1 + 2 * fw_box_diagonal(fw_box_around(sites, count));
}

/* Fills in the lower triangle. */
static double *tabulate_covariance(fw_context *ctx, fw_arena *arena, const fw_basis *basis, const fw_vec3 *sites) {
    size_t count = basis->count;
    double offset = covariance_offset(sites, count);
    double *matrix = FW_NEW_UNSET(ctx, arena, double, count *count);
    for (size_t i = 0; matrix && i < count; i++) {
        fw_basis one = *basis;
        one.centres += i;
        one.count = 1;
        double *row = matrix + i * count;
        fw_basis_tabulate(&one, sites, i + 1, row, count);
        for (size_t j = 0; j <= i; j++)
            row[j] = offset + fw_dot(sites[i], sites[j]) + WIDTH * row[j];
    }
    return matrix;
}

static bool set_up_basis(fw_context *ctx, fw_arena *arena, const fw_vec3 *sites, size_t count, fw_basis *basis) {
    fw_vec3 *centres = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    *basis = (fw_basis){.kernel = FW_KERNEL_MULTIQUADRIC, .unit = WIDTH, .centres = centres, .count = count};
    for (size_t i = 0; centres && i < count; i++)
        centres[i] = fw_basis_normalize(basis, sites[i]);
    return centres;
}

static bool decompose(fw_context *ctx, gsl_matrix *covariance) {
    fw_prepare_gsl();
    return gsl_linalg_cholesky_decomp1(covariance) == GSL_SUCCESS ||
           fw_fail(ctx, FW_ERROR_UNSOLVABLE, "source cannot be fitted to mesh; check the landmarks and the units");
}

bool fw_gaussian_process_fit(fw_context *ctx, fw_arena *arena, const fw_constraint *constraints, size_t count,
                             fw_gaussian_process *process) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *sites = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    double *amounts = FW_NEW_UNSET(ctx, &scratch, double, count);
    *process = (fw_gaussian_process){.weights = FW_NEW_UNSET(ctx, arena, fw_vec3, count)};
    if (!sites || !amounts || !process->weights)
        return false;
    for (size_t i = 0; i < count; i++) {
        sites[i] = constraints[i].site;
        amounts[i] = constraints[i].amount;
    }
    if (!set_up_basis(ctx, arena, sites, count, &process->basis))
        return false;
    if (count == 0)
        return true;
    double *matrix = tabulate_covariance(ctx, &scratch, &process->basis, sites);
    if (!matrix)
        return false;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++)
            matrix[i * count + j] *= fw_dot(constraints[i].direction, constraints[j].direction);
        matrix[i * count + i] += constraints[i].variance;
    }
    gsl_matrix_view covariance = gsl_matrix_view_array(matrix, count, count);
    gsl_vector_view solution = gsl_vector_view_array(amounts, count);
    if (!decompose(ctx, &covariance.matrix))
        return false;
    gsl_linalg_cholesky_svx(&covariance.matrix, &solution.vector);
    double offset = covariance_offset(sites, count);
    for (size_t i = 0; i < count; i++) {
        process->weights[i] = fw_scale(constraints[i].direction, amounts[i]);
        process->shift = fw_add_scaled(process->shift, process->weights[i], offset);
        fw_mat3_add_outer(&process->stretch, process->weights[i], sites[i]);
    }
    return true;
}

void fw_gaussian_process_evaluate(const fw_gaussian_process *process, const fw_vec3 *sites, size_t count,
                                  fw_vec3 *motions) {
    fw_basis_sum(&process->basis, process->weights, sites, count, motions);
    for (size_t i = 0; i < count; i++)
        motions[i] =
            fw_add_scaled(fw_add(process->shift, fw_mat3_apply(&process->stretch, sites[i])), motions[i], WIDTH);
}

/* With the inverse covariance P, leaving site i out misses it by (P·motions)ᵢ / Pᵢᵢ, with variance 1 / Pᵢᵢ: Rasmussen
 * and Williams, "Gaussian processes for machine learning", section 5.4.2. Returns `count` if none stands out. */
static size_t worst_stray(const double *inverse, const fw_vec3 *motions, size_t count, const bool *is_stray,
                          double *surprises) {
    size_t worst = count;
    double most = 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_stray[i])
            continue;
        fw_vec3 sum = {0};
        for (size_t j = 0; j < count; j++)
            sum = fw_add_scaled(sum, motions[j], inverse[i * count + j]);
        double precision = inverse[i * count + i];
        double surprise = surprises[kept++] = fw_length(sum) / sqrt(precision);
        if (fw_length(sum) > STRAY_DISTANCE * precision && surprise > most) {
            most = surprise;
            worst = i;
        }
    }
    return most > STRAY_FACTOR * gsl_stats_median(surprises, 1, kept) ? worst : count;
}

static void leave_out(double *inverse, size_t count, size_t site, double *row) {
    memcpy(row, inverse + site * count, count * sizeof *row);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            inverse[i * count + j] -= row[i] * row[j] / row[site];
}

bool fw_gaussian_process_find_strays(fw_context *ctx, const fw_vec3 *sites, const fw_vec3 *motions, size_t count,
                                     double variance, bool *is_stray) {
    FW_SCOPED_ARENA(scratch);
    fw_basis basis;
    double *work = FW_NEW_UNSET(ctx, &scratch, double, count);
    double *matrix = work && set_up_basis(ctx, &scratch, sites, count, &basis)
                         ? tabulate_covariance(ctx, &scratch, &basis, sites)
                         : NULL;
    if (!matrix || count == 0)
        return matrix;
    for (size_t i = 0; i < count; i++) {
        matrix[i * count + i] += variance;
        is_stray[i] = false;
    }
    gsl_matrix_view covariance = gsl_matrix_view_array(matrix, count, count);
    if (!decompose(ctx, &covariance.matrix))
        return false;
    gsl_linalg_cholesky_invert(&covariance.matrix);
    for (size_t found = 0; found < count / 5; found++) {
        size_t stray = worst_stray(matrix, motions, count, is_stray, work);
        if (stray == count)
            break;
        is_stray[stray] = true;
        leave_out(matrix, count, stray, work);
    }
    return true;
}
