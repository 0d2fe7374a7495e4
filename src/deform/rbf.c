#include "deform/rbf.h"

#include "base/classes.h"
#include "mesh/pose.h"

/* A solution that misses a landmark by more than this share of the largest displacement is refused. */
#define RESIDUAL_TOLERANCE 1e-5

enum {
    MAX_DEFAULT_LAYERS = 16,
    BLOCKS_AT_ONCE = 16,
    PAIRS_PER_TASK = 200000, /* about a tenth of a millisecond */
    POINT_ALIGNMENT = 48     /* a multiple of every path's batch */
};

bool fw_kernel_has_width(fw_kernel kernel) {
    return kernel != FW_KERNEL_LINEAR && kernel != FW_KERNEL_THIN_PLATE && kernel != FW_KERNEL_CUBIC;
}

static size_t points_per_task(size_t centre_count) {
    return (PAIRS_PER_TASK / (centre_count + 16) / POINT_ALIGNMENT + 1) * POINT_ALIGNMENT;
}

static bool merge_repeats(fw_context *ctx, fw_arena *arena, const fw_vec3 *landmarks, fw_rbf *rbf) {
    size_t count = rbf->landmark_count;
    uint32_t *centre_of = rbf->centre_of_landmark = fw_first_equal_points(ctx, arena, landmarks, count);
    rbf->landmark_of_centre = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    rbf->centres = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!centre_of || !rbf->landmark_of_centre || !rbf->centres)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (centre_of[i] != i) {
            centre_of[i] = centre_of[centre_of[i]];
            continue;
        }
        centre_of[i] = (uint32_t)rbf->basis.count++;
        rbf->landmark_of_centre[centre_of[i]] = i;
        rbf->centres[centre_of[i]] = landmarks[i];
    }
    return true;
}

typedef struct spacing {
    double closest, mean; /* of the distances from each centre to its nearest neighbour */
} spacing;

static spacing measure_spacing(const fw_vec3 *centres, size_t count, double radius) {
    spacing found = {count > 1 ? INFINITY : radius, count > 1 ? 0 : radius};
    for (size_t i = 0; count > 1 && i < count; i++) {
        double nearest = INFINITY;
        for (size_t j = 0; j < count; j++)
            nearest = fw_min(nearest, i == j ? INFINITY : fw_distance2(centres[i], centres[j]));
        found.closest = fw_min(found.closest, sqrt(nearest));
        found.mean += sqrt(nearest) / (double)count;
    }
    return found;
}

static double default_width(fw_kernel kernel, const fw_vec3 *centres, size_t count, double radius) {
    if (kernel == FW_KERNEL_LAYERED)
        return 0.7 * radius;
    return (kernel == FW_KERNEL_WENDLAND ? 3 : 1) * measure_spacing(centres, count, radius).mean;
}

static fw_polynomial default_polynomial(fw_kernel kernel) {
    if (!fw_kernel_has_width(kernel))
        return FW_POLYNOMIAL_AFFINE;
    return kernel == FW_KERNEL_MULTIQUADRIC ? FW_POLYNOMIAL_CONSTANT : FW_POLYNOMIAL_NONE;
}

static fw_rbf_settings resolve_settings(fw_rbf_settings settings, const fw_vec3 *centres, size_t count, double radius) {
    if (settings.kernel == FW_KERNEL_AUTO)
        settings.kernel = FW_KERNEL_LAYERED;
    if (settings.polynomial == FW_POLYNOMIAL_DEFAULT)
        settings.polynomial = default_polynomial(settings.kernel);
    if (!fw_kernel_has_width(settings.kernel))
        settings.c = 0;
    else if (settings.c == 0)
        settings.c = default_width(settings.kernel, centres, count, radius);
    if (settings.kernel != FW_KERNEL_LAYERED) {
        settings.layers = 0;
    } else if (settings.layers == 0) {
        double halvings = ceil(log2(settings.c / measure_spacing(centres, count, radius).closest));
        settings.layers = (size_t)fw_clamp(1 + halvings, 1, MAX_DEFAULT_LAYERS);
    }
    return settings;
}

/* Normalising divides a kernel without a width by a power of the unit, so the smoothing is divided likewise. */
static double normalised_smoothing(const fw_rbf_settings *settings, double unit) {
    switch (settings->kernel) {
    case FW_KERNEL_LINEAR:
        return settings->smoothing / unit;
    case FW_KERNEL_THIN_PLATE:
        return settings->smoothing / unit / unit;
    case FW_KERNEL_CUBIC:
        return settings->smoothing / unit / unit / unit;
    default:
        return settings->smoothing;
    }
}

static bool set_up_basis(fw_context *ctx, fw_arena *arena, fw_rbf *rbf, double radius, fw_vector_path path) {
    fw_basis *basis = &rbf->basis;
    fw_vec3 *normalised = FW_NEW_UNSET(ctx, arena, fw_vec3, basis->count);
    if (!normalised)
        return false;
    basis->kernel = rbf->settings.kernel;
    basis->layers = rbf->settings.layers;
    basis->origin = fw_centroid(rbf->centres, basis->count);
    basis->unit = rbf->settings.c > 0 ? rbf->settings.c : radius;
    /* Scaling adds a multiple of r² to the thin plate. An affine polynomial absorbs it; any other must see it. */
    basis->log_offset = rbf->settings.polynomial == FW_POLYNOMIAL_AFFINE ? 0 : log(basis->unit);
    basis->centres = normalised;
    basis->path = fw_vector_path_resolve(path);
    for (size_t j = 0; j < basis->count; j++)
        normalised[j] = fw_basis_normalize(basis, rbf->centres[j]);
    rbf->terms = fw_terms_for(rbf->settings.polynomial, rbf->centres, basis->count);
    rbf->diagonal = normalised_smoothing(&rbf->settings, basis->unit);
    return true;
}

typedef struct assembly {
    const fw_rbf *rbf;
    double *matrix;
    size_t order;
} assembly;

static void assemble_rows(void *argument, size_t begin, size_t end) {
    const assembly *self = argument;
    const fw_rbf *rbf = self->rbf;
    size_t count = rbf->basis.count;
    fw_basis rows = rbf->basis;
    rows.centres += begin;
    rows.count = end - begin;
    fw_basis_tabulate(&rows, rbf->centres, count, self->matrix + begin * self->order, self->order);
    for (size_t j = begin; j < end; j++) {
        self->matrix[j * self->order + j] += rbf->diagonal;
        for (size_t term = 0; term < rbf->terms.count; term++)
            self->matrix[j * self->order + count + term] = self->matrix[(count + term) * self->order + j] =
                fw_term_at(&rbf->terms, term, rbf->centres[j]);
    }
}

static bool refuse_as_ill_conditioned(fw_context *ctx, const fw_rbf *rbf) {
    return fw_fail(ctx, FW_ERROR_ILL_CONDITIONED,
                   "the landmarks cannot be met: the system is too ill-conditioned (condition %.2g); use %s, or some "
                   "smoothing, or remove landmarks that nearly coincide",
                   rbf->lu.condition, rbf->settings.c > 0 ? "a smaller c" : "an affine polynomial");
}

fw_rbf *fw_rbf_factorize(fw_context *ctx, fw_arena *arena, const fw_vec3 *landmarks, size_t count,
                         const fw_rbf_settings *settings, double lone_radius, fw_vector_path path) {
    fw_rbf *rbf = FW_NEW(ctx, arena, fw_rbf, 1);
    if (!rbf || !fw_check_limit(ctx, count, "landmarks", ctx->limits.landmarks, "max-landmarks"))
        return NULL;
    rbf->landmark_count = count;
    if (!merge_repeats(ctx, arena, landmarks, rbf))
        return NULL;
    double radius = fw_rms_radius(rbf->centres, rbf->basis.count);
    radius = radius > 0 ? radius : lone_radius > 0 ? lone_radius : 1;
    rbf->settings = resolve_settings(*settings, rbf->centres, rbf->basis.count, radius);
    if (!set_up_basis(ctx, arena, rbf, radius, path))
        return NULL;
    size_t order = rbf->basis.count + rbf->terms.count;
    assembly rows = {rbf, FW_NEW(ctx, arena, double, order *order), order};
    if (!rows.matrix || !fw_parallel_for(ctx, rbf->basis.count, 64, assemble_rows, &rows) ||
        !fw_lu_factorize(ctx, arena, rows.matrix, order, &rbf->lu))
        return NULL;
    return isfinite(rbf->lu.condition) || refuse_as_ill_conditioned(ctx, rbf) ? rbf : NULL;
}

static double longest(const fw_vec3 *vectors, size_t count) {
    double length2 = 0;
    for (size_t i = 0; i < count; i++)
        length2 = fw_max(length2, fw_length2(vectors[i]));
    return sqrt(length2);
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

bool fw_rbf_solve(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_vec3 *displacements,
                  fw_rbf_solution *solution) {
    FW_SCOPED_ARENA(scratch);
    size_t count = rbf->basis.count;
    *solution = (fw_rbf_solution){.weights = FW_NEW_UNSET(ctx, arena, fw_vec3, rbf->lu.order)};
    fw_vec3 *right = FW_NEW(ctx, &scratch, fw_vec3, rbf->lu.order);
    fw_vec3 *reached = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    double tolerance = RESIDUAL_TOLERANCE * longest(displacements, rbf->landmark_count);
    if (!solution->weights || !right || !reached || !gather(ctx, rbf, displacements, tolerance, right))
        return false;
    fw_lu_solve(&rbf->lu, (const double *)right, 3, (double *)solution->weights);
    if (!fw_rbf_evaluate(ctx, rbf, solution->weights, rbf->centres, count, reached))
        return false;
    for (size_t j = 0; j < count; j++) {
        double miss = fw_distance(fw_add_scaled(reached[j], solution->weights[j], rbf->diagonal), right[j]);
        if (!(miss <= tolerance))
            return refuse_as_ill_conditioned(ctx, rbf);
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
    fw_basis_sum(&rbf->basis, self->weights, self->points + begin, end - begin, self->values + begin);
    fw_terms_add(&rbf->terms, self->weights + rbf->basis.count, self->points + begin, end - begin,
                 self->values + begin);
}

bool fw_rbf_evaluate(fw_context *ctx, const fw_rbf *rbf, const fw_vec3 *weights, const fw_vec3 *points, size_t count,
                     fw_vec3 *values) {
    return fw_parallel_for(ctx, count, points_per_task(rbf->basis.count), evaluate_range,
                           &(evaluation){rbf, weights, points, values});
}

static void fill_table(const fw_table *table, fw_span points, fw_span weights, fw_tile_row *rows) {
    const fw_rbf *rbf = table->source;
    const fw_vec3 *at = table->points + points.first;
    fw_basis part = rbf->basis;
    part.count = 0;
    if (weights.first < rbf->basis.count) {
        part.centres += weights.first;
        part.count = fw_min_size(weights.count, rbf->basis.count - weights.first);
        fw_basis_tabulate(&part, at, points.count, (double *)rows, FW_TILE_POINTS);
    }
    for (size_t j = part.count; j < weights.count; j++)
        for (size_t i = 0; i < points.count; i++)
            rows[j][i] = fw_term_at(&rbf->terms, weights.first + j - rbf->basis.count, at[i]);
}

fw_table fw_rbf_table(const fw_rbf *rbf, const fw_vec3 *points, size_t count) {
    return (fw_table){count, rbf->lu.order, points, fill_table, rbf, NULL};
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
    fw_table table = fw_rbf_table(rbf, rbf->centres, rbf->basis.count);
    fw_tile_row reached[FW_BLOCK_WIDTH];
    for (size_t tile = 0; tile < fw_table_tile_count(&table); tile++) {
        fw_span centres = fw_table_tile(&table, tile);
        fw_table_multiply(&table, tile, weights, (fw_span){0, FW_BLOCK_FRAMES}, reached);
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
    double tolerance = RESIDUAL_TOLERANCE * longest(displacements, frame_count * rbf->landmark_count);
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
            return refuse_as_ill_conditioned(ctx, rbf);
    }
    return true;
}
