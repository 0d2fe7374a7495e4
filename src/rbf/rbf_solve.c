/* What follows a factorization: the weights for some displacements, and the sum at the vertices. */
#include "rbf/rbf.h"

#include "mesh/motion.h"

/* A solution that misses a landmark by more than this share of the largest displacement is refused. */
#define RESIDUAL_TOLERANCE 1e-5

enum {
    BLOCKS_AT_ONCE = 16,
    PAIRS_PER_TASK = 50000, /* a few hundredths of a millisecond */
    POINT_ALIGNMENT = 48    /* a multiple of every path's batch */
};

static size_t points_per_task(size_t centre_count) {
    return (PAIRS_PER_TASK / (centre_count + 16) / POINT_ALIGNMENT + 1) * POINT_ALIGNMENT;
}

/* Gives each centre its landmarks' displacement. */
static bool gather(fw_context *ctx, const fw_rbf *rbf, const fw_vec3 *displacements, double tolerance, fw_vec3 *right) {
    for (size_t i = 0; i < rbf->landmark_count; i++) {
        uint32_t centre = rbf->centre_of_landmark[i];
        uint32_t first = rbf->landmark_of_centre[centre];
        if (fw_distance(displacements[i], displacements[first]) > tolerance)
            return fw_fail(ctx, FW_ERROR_CONFLICTING_LANDMARKS,
                           "landmarks %u and %zu are in the same place but have different targets", first, i);
        right[centre] = displacements[first];
    }
    return true;
}

static bool evaluate_at_centres(fw_context *ctx, const fw_rbf *rbf, const fw_vec3 *weights, fw_vec3 *values) {
    size_t count = rbf->basis.count;
    if (!rbf->surface)
        return fw_rbf_evaluate(ctx, rbf, weights, rbf->centres, count, values);
    for (size_t i = 0; i < count; i++) {
        values[i] = fw_vec(0, 0, 0);
        for (size_t j = 0; j < count; j++)
            values[i] = fw_add_scaled(values[i], weights[j], rbf->surface->at_anchors[i * count + j]);
    }
    fw_terms_add(&rbf->terms, weights + count, rbf->centres, count, values);
    return true;
}

bool fw_rbf_solve(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_vec3 *displacements,
                  fw_rbf_solution *solution) {
    FW_SCOPED_ARENA(scratch);
    size_t count = rbf->basis.count;
    *solution = (fw_rbf_solution){.weights = FW_NEW_UNSET(ctx, arena, fw_vec3, rbf->lu.order)};
    fw_vec3 *right = FW_NEW(ctx, &scratch, fw_vec3, rbf->lu.order);
    fw_vec3 *reached = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    double tolerance = RESIDUAL_TOLERANCE * fw_longest_motion(displacements, NULL, rbf->landmark_count);
    if (!solution->weights || !right || !reached || !gather(ctx, rbf, displacements, tolerance, right))
        return false;
    fw_lu_solve(&rbf->lu, (const double *)right, 3, (double *)solution->weights);
    if (!evaluate_at_centres(ctx, rbf, solution->weights, reached))
        return false;
    for (size_t j = 0; j < count; j++) {
        double miss = fw_distance(fw_add_scaled(reached[j], solution->weights[j], rbf->diagonal), right[j]);
        if (!(miss <= tolerance))
            return fw_refuse_as_ill_conditioned(ctx, rbf);
        solution->residual = fw_max(solution->residual, miss);
    }
    return true;
}

typedef struct evaluation {
    const fw_rbf *rbf;
    const fw_vec3 *weights;
    const fw_vec3 *points;
    fw_vec3 *values;
} evaluation;

static void evaluate_range(void *argument, size_t begin, size_t end) {
    const evaluation *self = argument;
    const fw_rbf *rbf = self->rbf;
    if (!rbf->surface)
        fw_basis_sum(&rbf->basis, self->weights, self->points + begin, end - begin, self->values + begin);
    fw_terms_add(&rbf->terms, self->weights + rbf->basis.count, self->points + begin, end - begin,
                 self->values + begin);
}

bool fw_rbf_evaluate(fw_context *ctx, const fw_rbf *rbf, const fw_vec3 *weights, const fw_vec3 *points, size_t count,
                     fw_vec3 *values) {
    if (rbf->surface && !fw_surface_basis_sum(ctx, rbf->surface, weights, values))
        return false;
    return fw_parallel_for(ctx, count, points_per_task(rbf->surface ? 0 : rbf->basis.count), evaluate_range,
                           &(evaluation){rbf, weights, points, values});
}

static void fill_table(const fw_basis_matrix *table, fw_span points, fw_span weights, fw_tile_row *rows) {
    const fw_rbf *rbf = table->source;
    const fw_vec3 *at = table->points + points.first;
    fw_span part = {weights.first, 0};
    if (weights.first < rbf->basis.count) {
        part.count = fw_min_size(weights.count, rbf->basis.count - weights.first);
        fw_rbf_tabulate(rbf, part, at, points.count, (double *)rows, FW_TILE_POINTS);
    }
    for (size_t j = part.count; j < weights.count; j++)
        for (size_t i = 0; i < points.count; i++)
            rows[j][i] = fw_term_at(&rbf->terms, weights.first + j - rbf->basis.count, at[i]);
}

fw_basis_matrix fw_rbf_basis_matrix(const fw_rbf *rbf, const fw_vec3 *points, size_t count) {
    return (fw_basis_matrix){count, rbf->lu.order, points, fill_table, rbf, NULL};
}

/* Blocks that are solved side by side. */
typedef struct batch {
    const fw_rbf *rbf;
    fw_weight_row *right, *weights;
    double misses[BLOCKS_AT_ONCE][FW_BLOCK_FRAMES];
} batch;

static void solve_block(void *argument, size_t block, size_t end) {
    (void)end;
    batch *self = argument;
    const fw_rbf *rbf = self->rbf;
    const fw_weight_row *right = self->right + block * rbf->lu.order;
    fw_weight_row *weights = self->weights + block * rbf->lu.order;
    fw_lu_solve(&rbf->lu, (const double *)right, FW_BLOCK_WIDTH, (double *)weights);
    fw_basis_matrix table = fw_rbf_basis_matrix(rbf, rbf->centres, rbf->basis.count);
    fw_tile_row reached[FW_BLOCK_WIDTH];
    for (size_t tile = 0; tile < fw_basis_matrix_tile_count(&table); tile++) {
        fw_span centres = fw_basis_matrix_tile(&table, tile);
        fw_basis_matrix_multiply(&table, tile, weights, (fw_span){0, FW_BLOCK_FRAMES}, reached);
        for (size_t f = 0; f < FW_BLOCK_FRAMES; f++) {
            for (size_t i = 0, j = centres.first; i < centres.count; i++, j++) {
                fw_vec3 value = fw_vec(reached[3 * f][i], reached[3 * f + 1][i], reached[3 * f + 2][i]);
                double miss =
                    fw_distance(fw_add_scaled(value, weights[j].frames[f], rbf->diagonal), right[j].frames[f]);
                self->misses[block][f] = isnan(miss) ? INFINITY : fw_max(self->misses[block][f], miss);
            }
        }
    }
}

bool fw_rbf_solve_frames(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_vec3 *displacements,
                         size_t frame_count, fw_span range, fw_rbf_frames *solution) {
    FW_SCOPED_ARENA(scratch);
    size_t order = rbf->lu.order;
    size_t skipped = range.first % FW_BLOCK_FRAMES;
    size_t block_count = fw_divide_up(skipped + range.count, FW_BLOCK_FRAMES);
    size_t batch_rows = fw_min_size(block_count, BLOCKS_AT_ONCE) * order;
    *solution = (fw_rbf_frames){.blocks = FW_NEW_UNSET(ctx, arena, fw_weight_row, block_count * order)};
    fw_weight_row *right = FW_NEW_UNSET(ctx, &scratch, fw_weight_row, batch_rows);
    fw_vec3 *frame = FW_NEW_UNSET(ctx, &scratch, fw_vec3, rbf->basis.count);
    if (!solution->blocks || !right || !frame)
        return false;
    double tolerance = RESIDUAL_TOLERANCE * fw_longest_motion(displacements, NULL, frame_count * rbf->landmark_count);
    for (size_t block = 0; block < block_count; block += BLOCKS_AT_ONCE) {
        batch self = {.rbf = rbf, .right = right, .weights = solution->blocks + block * order};
        size_t blocks = fw_min_size(BLOCKS_AT_ONCE, block_count - block);
        size_t start = range.first - skipped + block * FW_BLOCK_FRAMES;
        size_t begin = block == 0 ? skipped : 0;
        size_t end = fw_min_size(blocks * FW_BLOCK_FRAMES, range.first + range.count - start);
        memset(right, 0, batch_rows * sizeof *right);
        for (size_t f = begin; f < end; f++) {
            if (!gather(ctx, rbf, displacements + (start + f) * rbf->landmark_count, tolerance, frame)) {
                solution->conflict_frame = start + f;
                return false;
            }
            for (size_t j = 0; j < rbf->basis.count; j++)
                right[f / FW_BLOCK_FRAMES * order + j].frames[f % FW_BLOCK_FRAMES] = frame[j];
        }
        if (!fw_parallel_for(ctx, blocks, 1, solve_block, &self))
            return false;
        for (size_t f = begin; f < end; f++)
            solution->residual = fw_max(solution->residual, self.misses[f / FW_BLOCK_FRAMES][f % FW_BLOCK_FRAMES]);
        if (solution->residual > tolerance)
            return fw_refuse_as_ill_conditioned(ctx, rbf);
    }
    return true;
}
