/* A jaw drops many times the width of a lip, so the stretch of the lip's own triangles says nothing about its drop, and
 * folds it. Each shape takes linear maps that are fitted over the length of its own motion instead: moving least
 * squares, as in Schaefer, McPhail and Warren, "Image deformation using moving least squares" (2006), solved at the
 * corners of a grid and interpolated between them. */
#include "mesh/follow_shapes.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

#include "base/tasks.h"
#include "numeric/linear_algebra.h"
#include "numeric/matrix.h"

/* A fit reaches this many times as far as the shape's longest motion. */
#define REACH_PER_MOTION 2.5
/* How much a fit's misses hold it to a mere turn and scale, across a patch that is nearly flat. */
#define CAUTION 10

enum {
    MAX_CELLS = 5, /* along an axis */
    MAX_CORNERS = (MAX_CELLS + 1) * (MAX_CELLS + 1) * (MAX_CELLS + 1),
    LEAST_SAMPLES = 12,
    MAX_SAMPLES = 1500,
    MAX_CANDIDATES = 50000
};

typedef struct following {
    const fw_mesh *mesh;
    const fw_vec3 *moved;
    fw_shape *shapes;
    fw_vec3 **deltas; /* for each shape */
} following;

typedef struct grid {
    fw_box box;
    size_t cells[3];
    double reach;
    size_t sample_count;
    fw_vec3 from[MAX_SAMPLES], to[MAX_SAMPLES];
    fw_mat3 changes[MAX_CORNERS]; /* each map less the identity */
    bool is_fitted[MAX_CORNERS];
} grid;

static void lay_grid(const following *self, const fw_shape *shape, grid *own) {
    const fw_mesh *mesh = self->mesh;
    own->box = fw_box_empty();
    for (size_t i = 0; i < shape->count; i++) {
        fw_box_include(&own->box, mesh->positions[shape->vertices[i]]);
        own->reach = fw_max(own->reach, REACH_PER_MOTION * fw_length(shape->deltas[i]));
    }
    fw_vec3 size = fw_sub(own->box.max, own->box.min);
    own->reach = fw_max(own->reach, 2 * fw_max(size.x, fw_max(size.y, size.z)) / MAX_CELLS) + DBL_MIN;
    for (size_t k = 0; k < 3; k++)
        own->cells[k] = (size_t)fw_clamp(ceil(2 * size.axis[k] / own->reach), 1, MAX_CELLS);

    /* Evenly many of the vertices around it. A shape of few vertices still needs some to fit. */
    size_t stride = fw_divide_up(mesh->vertex_count, MAX_CANDIDATES);
    size_t near = 0;
    for (size_t round = 0; near < fw_min_size(LEAST_SAMPLES, mesh->vertex_count) && round < 30; round++) {
        own->reach *= round ? 2 : 1;
        near = 0;
        for (size_t v = 0; v < mesh->vertex_count; v += stride)
            near += fw_box_distance2(&own->box, mesh->positions[v]) < own->reach * own->reach / 4;
    }
    size_t every = fw_divide_up(fw_max_size(near, 1), MAX_SAMPLES);
    for (size_t v = 0, seen = 0; v < mesh->vertex_count && own->sample_count < MAX_SAMPLES; v += stride) {
        if (fw_box_distance2(&own->box, mesh->positions[v]) < own->reach * own->reach / 4 && seen++ % every == 0) {
            own->from[own->sample_count] = mesh->positions[v];
            own->to[own->sample_count++] = self->moved[v];
        }
    }
}

/* (Σ w to fromᵀ + caution · prior) (Σ w from fromᵀ + caution · I)⁻¹, for weights that sum to 1. */
static fw_mat3 regress(fw_mat3 mixed, fw_mat3 spread, const fw_mat3 *prior, double caution) {
    for (size_t k = 0; k < 3; k++) {
        spread.rows[k].axis[k] += caution;
        mixed.rows[k] = fw_add_scaled(mixed.rows[k], prior->rows[k], caution);
    }
    fw_mat3 inverse;
    return fw_mat3_invert(&spread, &inverse) ? fw_mat3_multiply(&mixed, &inverse) : *prior;
}

/* Wendland's weights, which end at the reach, so that a change far away is not felt at all. They sum to 1. */
static void weigh_samples(const grid *own, fw_vec3 centre, double *weights) {
    double distances[MAX_SAMPLES];
    for (size_t i = 0; i < own->sample_count; i++)
        distances[i] = weights[i] = fw_distance(own->from[i], centre);
    double enough =
        gsl_stats_select(distances, 1, own->sample_count, fw_min_size(LEAST_SAMPLES, own->sample_count) - 1);
    double reach = fw_max(own->reach, 1.5 * enough);
    double total = 0;
    for (size_t i = 0; i < own->sample_count; i++) {
        double r = fw_min(1, weights[i] / reach);
        total += weights[i] = (1 - r) * (1 - r) * (1 - r) * (1 - r) * (4 * r + 1);
    }
    for (size_t i = 0; i < own->sample_count; i++)
        weights[i] /= total;
}

/* The map with its action across the patch replaced: the normal stays normal, and grows as lengths in the patch do. */
static fw_mat3 keep_normal(fw_mat3 map, const fw_mat3 *spread) {
    double variances[3];
    fw_mat3 axes;
    fw_symmetric_eigen((const double *)spread, 3, variances, (double *)&axes);
    fw_mat3 cofactors = fw_mat3_cofactors(&map);
    fw_vec3 area = fw_mat3_apply(&cofactors, axes.rows[2]);
    fw_vec3 wanted = fw_scale(fw_normalize(area), sqrt(fw_length(area)));
    fw_mat3_add_outer(&map, fw_sub(wanted, fw_mat3_apply(&map, axes.rows[2])), axes.rows[2]);
    return map;
}

static fw_mat3 fit_change(const grid *own, fw_vec3 centre) {
    double weights[MAX_SAMPLES];
    weigh_samples(own, centre, weights);
    fw_pose pose = fw_procrustes(own->from, own->to, weights, own->sample_count, true);
    fw_mat3 spread = {0};
    fw_mat3 mixed = {0};
    double change2 = 0;
    for (size_t i = 0; i < own->sample_count; i++) {
        fw_vec3 from = fw_sub(own->from[i], pose.from_centre);
        fw_vec3 to = fw_sub(own->to[i], pose.to_centre);
        fw_mat3_add_outer(&spread, from, fw_scale(from, weights[i]));
        fw_mat3_add_outer(&mixed, to, fw_scale(from, weights[i]));
        change2 += weights[i] * fw_distance2(from, to);
    }
    double size2 = spread.rows[0].x + spread.rows[1].y + spread.rows[2].z;
    if (!(change2 > 1e-14 * size2))
        return (fw_mat3){0};

    /* An affine change is met exactly. Any other is trusted as far as it fits, and a bump nearby not at all. */
    fw_mat3 prior = pose.rotation;
    for (size_t k = 0; k < 3; k++)
        prior.rows[k] = fw_scale(prior.rows[k], pose.scale);
    fw_mat3 map = regress(mixed, spread, &prior, 1e-9 * size2);
    double miss2 = 0;
    for (size_t i = 0; i < own->sample_count; i++)
        miss2 += weights[i] * fw_distance2(fw_mat3_apply(&map, fw_sub(own->from[i], pose.from_centre)),
                                           fw_sub(own->to[i], pose.to_centre));
    prior = keep_normal(map, &spread);
    map = regress(mixed, spread, &prior, 1e-9 * size2 + CAUTION * miss2);
    for (size_t k = 0; k < 3; k++) {
        map.rows[k].axis[k] -= 1;
        map.rows[k] = fw_scale(map.rows[k], fw_ramp(1 - miss2 / change2, 0.25, 0.6));
    }
    return map;
}

/* Trilinear. Corners are fitted when they are first needed. */
static fw_vec3 change_of(grid *own, fw_vec3 position, fw_vec3 delta) {
    fw_vec3 size = fw_sub(own->box.max, own->box.min);
    size_t cell[3];
    double within[3];
    for (size_t k = 0; k < 3; k++) {
        double at =
            size.axis[k] > 0 ? (position.axis[k] - own->box.min.axis[k]) / size.axis[k] * (double)own->cells[k] : 0;
        cell[k] = fw_min_size((size_t)at, own->cells[k] - 1);
        within[k] = at - (double)cell[k];
    }
    fw_vec3 change = {0};
    for (size_t corner = 0; corner < 8; corner++) {
        size_t index = 0;
        double weight = 1;
        fw_vec3 centre = own->box.min;
        for (size_t k = 0; k < 3; k++) {
            size_t step = corner >> k & 1;
            index = index * (MAX_CELLS + 1) + cell[k] + step;
            weight *= step ? within[k] : 1 - within[k];
            centre.axis[k] += size.axis[k] * (double)(cell[k] + step) / (double)own->cells[k];
        }
        if (!own->is_fitted[index])
            own->changes[index] = fit_change(own, centre);
        own->is_fitted[index] = true;
        change = fw_add_scaled(change, fw_mat3_apply(&own->changes[index], delta), weight);
    }
    return change;
}

static bool follow_shape(fw_context *ctx, void *argument, size_t index) {
    FW_SCOPED_ARENA(scratch);
    const following *self = argument;
    const fw_shape *shape = &self->mesh->shapes[index];
    grid *own = FW_NEW(ctx, &scratch, grid, 1);
    if (!own || shape->count == 0)
        return own;
    lay_grid(self, shape, own);
    memcpy(self->deltas[index], shape->deltas, shape->count * sizeof *shape->deltas);
    for (size_t i = 0; own->sample_count > 0 && i < shape->count; i++)
        self->deltas[index][i] =
            fw_add(shape->deltas[i], change_of(own, self->mesh->positions[shape->vertices[i]], shape->deltas[i]));
    return true;
}

fw_shape *fw_follow_shapes(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved) {
    FW_SCOPED_ARENA(scratch);
    following self = {mesh, moved, FW_NEW(ctx, arena, fw_shape, mesh->shape_count),
                      FW_NEW(ctx, &scratch, fw_vec3 *, mesh->shape_count)};
    if (!self.shapes || !self.deltas)
        return NULL;
    for (size_t s = 0; s < mesh->shape_count; s++) {
        self.shapes[s] = mesh->shapes[s];
        self.shapes[s].deltas = self.deltas[s] = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->shapes[s].count);
        if (!self.deltas[s])
            return NULL;
    }
    return fw_run_tasks(ctx, mesh->shape_count, follow_shape, &self) ? self.shapes : NULL;
}
