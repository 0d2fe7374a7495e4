#include "rbf/rbf.h"

#include <stdlib.h>

#include "base/classes.h"
#include "numeric/pose.h"

enum {
    MAX_DEFAULT_LAYERS = 16,
    ROWS_PER_TASK = 16 /* as many as the processor can write side by side */
};

bool fw_kernel_has_width(fw_kernel kernel) {
    return kernel != FW_KERNEL_LINEAR && kernel != FW_KERNEL_THIN_PLATE && kernel != FW_KERNEL_CUBIC;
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

typedef struct numbered_point {
    fw_vec3 position;
    uint32_t number;
} numbered_point;

static int compare_by_x(const void *first, const void *second) {
    const numbered_point *a = first;
    const numbered_point *b = second;
    if (a->position.x != b->position.x)
        return a->position.x < b->position.x ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

/* In order of x, the search can stop where x alone is farther than the nearest so far. */
static uint32_t nearest_in_order(const numbered_point *points, size_t count, size_t index) {
    fw_vec3 own = points[index].position;
    size_t nearest = index;
    double reach = INFINITY;
    for (int step = -1; step <= 1; step += 2) {
        for (size_t i = index + (size_t)step; i < count && fabs(points[i].position.x - own.x) < reach;
             i += (size_t)step) {
            if (fw_distance2(own, points[i].position) < reach * reach) {
                reach = fw_distance(own, points[i].position);
                nearest = i;
            }
        }
    }
    return points[nearest].number;
}

static bool find_neighbours(fw_context *ctx, fw_arena *arena, fw_rbf *rbf) {
    FW_SCOPED_ARENA(scratch);
    size_t count = rbf->basis.count;
    numbered_point *points = FW_NEW_UNSET(ctx, &scratch, numbered_point, count);
    rbf->neighbours = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    if (!points || !rbf->neighbours)
        return false;
    for (uint32_t i = 0; i < count; i++)
        points[i] = (numbered_point){rbf->centres[i], i};
    qsort(points, count, sizeof *points, compare_by_x);
    for (size_t i = 0; i < count; i++)
        rbf->neighbours[points[i].number] = nearest_in_order(points, count, i);
    return true;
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

/* Many landmarks outline the face, so their spread gives the width. A few say little, and the head's size gives it. */
static double default_surface_width(const fw_rbf *rbf, double head_area) {
    double count = (double)rbf->basis.count;
    double by_landmarks = 0.35 * fw_rms_radius(rbf->centres, rbf->basis.count);
    double by_head = 0.03 * sqrt(head_area);
    double trust = by_landmarks > 0 ? (count - 1) / (count + 9) : 0;
    return fw_clamp(pow(by_landmarks, trust) * pow(by_head, 1 - trust), 1 / FW_MAX_COORDINATE, FW_MAX_COORDINATE);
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

void fw_rbf_tabulate(const fw_rbf *rbf, fw_span centres, const fw_vec3 *points, size_t count, double *values,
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
    fw_rbf_tabulate(rbf, (fw_span){begin, end - begin}, rbf->centres, count, self->matrix + begin * self->order,
                    self->order);
    for (size_t j = begin; j < end; j++) {
        self->matrix[j * self->order + j] += rbf->diagonal;
        for (size_t term = 0; term < rbf->terms.count; term++)
            self->matrix[j * self->order + count + term] = self->matrix[(count + term) * self->order + j] =
                fw_term_at(&rbf->terms, term, rbf->centres[j]);
    }
}

bool fw_refuse_as_ill_conditioned(fw_context *ctx, const fw_rbf *rbf) {
    return fw_fail(ctx, FW_ERROR_ILL_CONDITIONED,
                   "the landmarks cannot be met: the system is too ill-conditioned (condition %.2g); use %s, or some "
                   "smoothing, or remove landmarks that nearly coincide",
                   rbf->lu.condition, rbf->settings.c > 0 ? "a smaller c" : "an affine polynomial");
}

static bool factorize_system(fw_context *ctx, fw_arena *arena, fw_rbf *rbf) {
    rbf->terms = fw_terms_for(rbf->settings.polynomial, rbf->centres, rbf->basis.count);
    rbf->diagonal = normalised_smoothing(&rbf->settings, rbf->basis.unit);
    size_t order = rbf->basis.count + rbf->terms.count;
    assembly rows = {rbf, FW_NEW_UNSET(ctx, arena, double, (order * order)), order};
    if (rows.matrix)
        memset(rows.matrix + rbf->basis.count * order, 0, rbf->terms.count * order * sizeof(double));
    return rows.matrix && fw_parallel_for(ctx, rbf->basis.count, ROWS_PER_TASK, assemble_rows, &rows) &&
           fw_lu_factorize(ctx, arena, rows.matrix, order, &rbf->lu) &&
           (isfinite(rbf->lu.condition) || fw_refuse_as_ill_conditioned(ctx, rbf));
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
static const fw_anchor *merge_anchors(fw_context *ctx, fw_arena *arena, const fw_snapped_landmarks *snapped,
                                      fw_rbf *rbf) {
    FW_SCOPED_ARENA(scratch);
    size_t count = rbf->landmark_count;
    fw_vec3 *places = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    fw_anchor *anchors = FW_NEW_UNSET(ctx, arena, fw_anchor, count);
    if (!places || !anchors)
        return NULL;
    for (size_t i = 0; i < count; i++)
        places[i] = fw_anchor_sample(&snapped->anchors[i], snapped->anatomy->surface->positions);
    if (!merge_repeats(ctx, arena, places, fw_first_equal_keys(ctx, arena, snapped->anchors, sizeof(fw_anchor), count),
                       rbf))
        return NULL;
    for (size_t j = 0; j < rbf->basis.count; j++)
        anchors[j] = snapped->anchors[rbf->landmark_of_centre[j]];
    return anchors;
}

fw_rbf *fw_rbf_factorize_on_surface(fw_context *ctx, fw_arena *arena, const fw_snapped_landmarks *snapped,
                                    const fw_landmark_set *landmarks, const fw_rbf_settings *settings) {
    fw_rbf *rbf = start_rbf(ctx, arena, landmarks->count);
    const fw_anchor *anchors = rbf ? merge_anchors(ctx, arena, snapped, rbf) : NULL;
    if (!anchors)
        return NULL;
    uint32_t crowded = settings->smoothing > 0 ? FW_NONE : fw_first_crowded_anchor(anchors, rbf->basis.count);
    if (crowded != FW_NONE) {
        fw_set_error(ctx, FW_ERROR_UNSOLVABLE,
                     "landmark %u shares its triangle with too many others: the surface kernel meets three in a "
                     "triangle and two on an edge; remove some, or use smoothing, a finer mesh or the layered kernel",
                     fw_cited_number(landmarks->numbers, rbf->landmark_of_centre[crowded]));
        return NULL;
    }
    fw_rbf_settings chosen = *settings;
    chosen.kernel = FW_KERNEL_SURFACE;
    chosen.c = chosen.c > 0 ? chosen.c : default_surface_width(rbf, snapped->anatomy->head_area);
    rbf->settings = resolve_settings(chosen, rbf, 0);
    rbf->surface = fw_surface_basis_create(ctx, arena, snapped, anchors, rbf->basis.count, chosen.c);
    return rbf->surface && factorize_system(ctx, arena, rbf) ? rbf : NULL;
}
