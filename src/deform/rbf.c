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

/* Takes over `centre_of`, which names for each landmark the first one in its place. */
static bool merge_repeats(fw_context *ctx, fw_arena *arena, const fw_vec3 *landmarks, uint32_t *centre_of,
                          fw_rbf *rbf) {
    size_t count = rbf->landmark_count;
    rbf->centre_of_landmark = centre_of;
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

static bool find_neighbours(fw_context *ctx, fw_arena *arena, fw_rbf *rbf) {
    rbf->neighbours = FW_NEW(ctx, arena, uint32_t, rbf->basis.count);
    for (size_t i = 0; rbf->neighbours && i < rbf->basis.count; i++) {
        double nearest = INFINITY;
        for (uint32_t j = 0; j < rbf->basis.count; j++) {
            double distance2 = fw_distance2(rbf->centres[i], rbf->centres[j]);
            if (distance2 < nearest && i != j) {
                nearest = distance2;
                rbf->neighbours[i] = j;
            }
        }
    }
    return rbf->neighbours;
}

typedef struct spacing {
    double closest, mean; /* of the distances from each centre to its nearest neighbour */
} spacing;

static spacing measure_spacing(const fw_rbf *rbf, double radius) {
    size_t count = rbf->basis.count;
    spacing found = {count > 1 ? INFINITY : radius, count > 1 ? 0 : radius};
    for (size_t i = 0; count > 1 && i < count; i++) {
        double nearest = fw_distance(rbf->centres[i], rbf->centres[rbf->neighbours[i]]);
        found.closest = fw_min(found.closest, nearest);
        found.mean += nearest / (double)count;
    }
    return found;
}

static double default_width(fw_kernel kernel, const fw_rbf *rbf, double radius) {
    if (kernel == FW_KERNEL_LAYERED)
        return 0.7 * radius;
    return (kernel == FW_KERNEL_WENDLAND ? 3 : 1) * measure_spacing(rbf, radius).mean;
}

/* Many landmarks outline the face, so their spread gives the width. A few say little, and the skin's size gives it. */
static double default_surface_width(const fw_rbf *rbf, double skin_area) {
    double count = (double)rbf->basis.count;
    double by_landmarks = 0.35 * fw_rms_radius(rbf->centres, rbf->basis.count);
    double by_skin = 0.03 * sqrt(skin_area);
    double trust = by_landmarks > 0 ? (count - 1) / (count + 9) : 0;
    return fw_clamp(pow(by_landmarks, trust) * pow(by_skin, 1 - trust), 1 / FW_MAX_COORDINATE, FW_MAX_COORDINATE);
}

static fw_polynomial default_polynomial(fw_kernel kernel) {
    if (!fw_kernel_has_width(kernel))
        return FW_POLYNOMIAL_AFFINE;
    return kernel == FW_KERNEL_MULTIQUADRIC ? FW_POLYNOMIAL_CONSTANT : FW_POLYNOMIAL_NONE;
}

static fw_rbf_settings resolve_settings(fw_rbf_settings settings, const fw_rbf *rbf, double radius) {
    if (settings.kernel == FW_KERNEL_AUTO)
        settings.kernel = FW_KERNEL_LAYERED;
    if (settings.polynomial == FW_POLYNOMIAL_DEFAULT)
        settings.polynomial = default_polynomial(settings.kernel);
    if (!fw_kernel_has_width(settings.kernel))
        settings.c = 0;
    else if (settings.c == 0)
        settings.c = default_width(settings.kernel, rbf, radius);
    if (settings.kernel != FW_KERNEL_LAYERED) {
        settings.layers = 0;
    } else if (settings.layers == 0) {
        double halvings = ceil(log2(settings.c / measure_spacing(rbf, radius).closest));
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
    return true;
}

/* values[j · stride + i] = h(points[i], centre j) for some of the centres. With the surface kernel, the points must be
 * among the centres. */
static void tabulate(const fw_rbf *rbf, fw_span centres, const fw_vec3 *points, size_t count, double *values,
                     size_t stride) {
    if (rbf->surface) {
        for (size_t j = 0; j < centres.count; j++)
            memcpy(values + j * stride,
                   rbf->surface->at_anchors + (centres.first + j) * rbf->basis.count + (points - rbf->centres),
                   count * sizeof *values);
        return;
    }
    fw_basis part = rbf->basis;
    part.centres += centres.first;
    part.count = centres.count;
    fw_basis_tabulate(&part, points, count, values, stride);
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
    tabulate(rbf, (fw_span){begin, end - begin}, rbf->centres, count, self->matrix + begin * self->order, self->order);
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

static bool factorize_system(fw_context *ctx, fw_arena *arena, fw_rbf *rbf) {
    rbf->terms = fw_terms_for(rbf->settings.polynomial, rbf->centres, rbf->basis.count);
    rbf->diagonal = normalised_smoothing(&rbf->settings, rbf->basis.unit);
    size_t order = rbf->basis.count + rbf->terms.count;
    assembly rows = {rbf, FW_NEW(ctx, arena, double, order *order), order};
    return rows.matrix && fw_parallel_for(ctx, rbf->basis.count, 64, assemble_rows, &rows) &&
           fw_lu_factorize(ctx, arena, rows.matrix, order, &rbf->lu) &&
           (isfinite(rbf->lu.condition) || refuse_as_ill_conditioned(ctx, rbf));
}

static fw_rbf *start_rbf(fw_context *ctx, fw_arena *arena, size_t count) {
    fw_rbf *rbf = FW_NEW(ctx, arena, fw_rbf, 1);
    if (!rbf || !fw_check_limit(ctx, count, "landmarks", ctx->limits.landmarks, "max-landmarks"))
        return NULL;
    rbf->landmark_count = count;
    return rbf;
}

fw_rbf *fw_rbf_factorize(fw_context *ctx, fw_arena *arena, const fw_vec3 *landmarks, size_t count,
                         const fw_rbf_settings *settings, double lone_radius, fw_vector_path path) {
    fw_rbf *rbf = start_rbf(ctx, arena, count);
    if (!rbf || !merge_repeats(ctx, arena, landmarks, fw_first_equal_points(ctx, arena, landmarks, count), rbf) ||
        !find_neighbours(ctx, arena, rbf))
        return NULL;
    double radius = fw_rms_radius(rbf->centres, rbf->basis.count);
    radius = radius > 0 ? radius : lone_radius > 0 ? lone_radius : 1;
    rbf->settings = resolve_settings(*settings, rbf, radius);
    return set_up_basis(ctx, arena, rbf, radius, path) && factorize_system(ctx, arena, rbf) ? rbf : NULL;
}

/* Sets the centres and returns their anchors. Landmarks that touch from different lips stay apart. */
static const fw_anchor *merge_anchors(fw_context *ctx, fw_arena *arena, const fw_footing *footing, fw_rbf *rbf) {
    FW_SCOPED_ARENA(scratch);
    size_t count = rbf->landmark_count;
    fw_vec3 *places = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    fw_anchor *anchors = FW_NEW_UNSET(ctx, arena, fw_anchor, count);
    if (!places || !anchors)
        return NULL;
    for (size_t i = 0; i < count; i++)
        places[i] = fw_anchor_sample(&footing->anchors[i], footing->surface->positions);
    if (!merge_repeats(ctx, arena, places, fw_first_equal_keys(ctx, arena, footing->anchors, sizeof(fw_anchor), count),
                       rbf))
        return NULL;
    for (size_t j = 0; j < rbf->basis.count; j++)
        anchors[j] = footing->anchors[rbf->landmark_of_centre[j]];
    return anchors;
}

fw_rbf *fw_rbf_factorize_on_surface(fw_context *ctx, fw_arena *arena, const fw_footing *footing,
                                    const fw_landmark_set *landmarks, const fw_rbf_settings *settings) {
    fw_rbf *rbf = start_rbf(ctx, arena, landmarks->count);
    const fw_anchor *anchors = rbf ? merge_anchors(ctx, arena, footing, rbf) : NULL;
    if (!anchors)
        return NULL;
    uint32_t crowded = settings->smoothing > 0 ? FW_NONE : fw_first_crowded_anchor(anchors, rbf->basis.count);
    if (crowded != FW_NONE) {
        fw_set_error(ctx, FW_ERROR_UNSOLVABLE,
                     "landmark %u shares its triangle with too many others: the surface kernel meets three in a "
                     "triangle and two on an edge; remove some, or use smoothing, a finer mesh or the layered kernel",
                     fw_landmark_number(landmarks->numbers, rbf->landmark_of_centre[crowded]));
        return NULL;
    }
    fw_rbf_settings chosen = *settings;
    chosen.kernel = FW_KERNEL_SURFACE;
    chosen.c = chosen.c > 0 ? chosen.c : default_surface_width(rbf, footing->skin_area);
    rbf->settings = resolve_settings(chosen, rbf, 0);
    rbf->surface = fw_surface_basis_create(ctx, arena, footing, anchors, rbf->basis.count, chosen.c);
    return rbf->surface && factorize_system(ctx, arena, rbf) ? rbf : NULL;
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
    double tolerance = RESIDUAL_TOLERANCE * longest(displacements, rbf->landmark_count);
    if (!solution->weights || !right || !reached || !gather(ctx, rbf, displacements, tolerance, right))
        return false;
    fw_lu_solve(&rbf->lu, (const double *)right, 3, (double *)solution->weights);
    if (!evaluate_at_centres(ctx, rbf, solution->weights, reached))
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

static void fill_table(const fw_table *table, fw_span points, fw_span weights, fw_tile_row *rows) {
    const fw_rbf *rbf = table->source;
    const fw_vec3 *at = table->points + points.first;
    fw_span part = {weights.first, 0};
    if (weights.first < rbf->basis.count) {
        part.count = fw_min_size(weights.count, rbf->basis.count - weights.first);
        tabulate(rbf, part, at, points.count, (double *)rows, FW_TILE_POINTS);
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
