/* Rigid ICP with point-to-plane distances (Chen and Medioni, "Object modelling by registration of multiple range
 * images", 1992), in which only the best-fitting part counts (Chetverikov and others, "The trimmed iterative closest
 * point algorithm", 2002). That part is the skull: a jaw is rigid too, but smaller. */
#include "registration/skull_alignment.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>

#include "numeric/linear_algebra.h"
#include "numeric/matrix.h"

/* An expression leaves at least this share of a face still. */
#define STILL_SHARE 0.3
/* Samples thin out beyond this many radii of the landmarks, since a neck and shoulders move on their own. */
#define HEAD_REACH 2.5
/* Beside the surface, the landmarks only keep a smooth patch from sliding. */
#define LANDMARK_WEIGHT 0.02
/* A reference that fits nearly as well where it lies is in place. */
#define IN_PLACE_FACTOR 1.3

enum {
    SAMPLES = 1200,
    MAX_ROUNDS = 40,
    UNKNOWNS = 7 /* a turn, a shift and a growth */
};

typedef struct alignment {
    const fw_surface *mesh, *reference; /* the reference has no tree if it has the mesh's own vertices */
    const fw_vec3 *landmarks, *targets;
    size_t landmark_count;
    bool with_scale;
    fw_vec3 centre;
    double radius;

    size_t count;
    fw_anchor samples[SAMPLES];
    fw_vec3 matches[SAMPLES], normals[SAMPLES]; /* on the reference */
    double gaps[SAMPLES];
    fw_pose pose; /* from the mesh to the reference */
} alignment;

static double sampling_weight(const alignment *self, const uint32_t *corners) {
    const fw_vec3 *p = self->mesh->positions;
    double remoteness = fw_distance(p[corners[0]], self->centre) / (HEAD_REACH * self->radius);
    return fw_length(fw_area_normal(p[corners[0]], p[corners[1]], p[corners[2]])) / (1 + pow(remoteness, 8));
}

/* The middles of triangles, in proportion to their area. */
static void take_samples(alignment *self) {
    const uint32_t *triangles = self->mesh->triangles;
    size_t count = self->mesh->triangle_count;
    double total = 0;
    double passed = 0;
    for (size_t t = 0; t < count; t++)
        total += sampling_weight(self, triangles + 3 * t);
    for (const uint32_t *t = triangles; t < triangles + 3 * count; t += 3)
        for (passed += sampling_weight(self, t);
             self->count < SAMPLES && passed * SAMPLES > total * ((double)self->count + 0.5);)
            self->samples[self->count++] = (fw_anchor){{t[0], t[1], t[2]}, {1.0 / 3, 1.0 / 3, 1.0 / 3}};
}

static void match_range(void *argument, size_t begin, size_t end) {
    alignment *self = argument;
    const fw_vec3 *p = self->reference->positions;
    for (size_t i = begin; i < end; i++) {
        fw_vec3 point = fw_pose_point(&self->pose, fw_anchor_sample(&self->samples[i], self->mesh->positions));
        fw_anchor match = self->reference->bvh ? fw_bvh_closest(self->reference->bvh, point).anchor : self->samples[i];
        self->matches[i] = fw_anchor_sample(&match, p);
        self->normals[i] =
            fw_normalize(fw_area_normal(p[match.vertices[0]], p[match.vertices[1]], p[match.vertices[2]]));
        self->gaps[i] = fw_distance(point, self->matches[i]);
    }
}

/* Matches the samples, and gives the distance within which the still share of them lies. */
static bool measure(fw_context *ctx, alignment *self, double *gap) {
    if (!fw_parallel_for(ctx, self->count, 128, match_range, self))
        return false;
    double gaps[SAMPLES];
    memcpy(gaps, self->gaps, sizeof gaps);
    *gap = gsl_stats_select(gaps, 1, self->count, (size_t)(STILL_SHARE * (double)self->count));
    return true;
}

typedef struct normal_equations {
    double matrix[UNKNOWNS][UNKNOWNS], right[UNKNOWNS];
    fw_vec3 centre;
    double radius;
} normal_equations;

/* Asks that a point reach its goal along a direction, for a small change of the pose. */
static void add_equation(normal_equations *system, fw_vec3 point, fw_vec3 goal, fw_vec3 direction, double weight) {
    fw_vec3 arm = fw_scale(fw_sub(point, system->centre), 1 / system->radius);
    fw_vec3 turn = fw_cross(arm, direction);
    const double row[UNKNOWNS] = {
        turn.x, turn.y, turn.z, direction.x, direction.y, direction.z, fw_dot(arm, direction)};
    for (size_t j = 0; j < UNKNOWNS; j++) {
        system->right[j] += weight * row[j] * fw_dot(fw_sub(goal, point), direction) / system->radius;
        for (size_t k = 0; k < UNKNOWNS; k++)
            system->matrix[j][k] += weight * row[j] * row[k];
    }
}

/* Geman and McClure's. */
static double robust_weight(double gap, double scale) {
    double share = 1 / (1 + gap * gap / (scale * scale));
    return share * share;
}

static void add_pair(normal_equations *system, fw_vec3 point, fw_vec3 goal, double weight) {
    for (size_t k = 0; k < 3; k++)
        add_equation(system, point, goal, fw_mat3_identity().rows[k], weight);
}

/* One step of Gauss and Newton's method. Returns its size. */
static double improve(alignment *self, double scale) {
    normal_equations system = {.centre = fw_pose_point(&self->pose, self->centre),
                               .radius = self->pose.scale * self->radius};
    for (size_t i = 0; i < self->count; i++) {
        fw_vec3 point = fw_pose_point(&self->pose, fw_anchor_sample(&self->samples[i], self->mesh->positions));
        if (self->reference->bvh)
            add_equation(&system, point, self->matches[i], self->normals[i], robust_weight(self->gaps[i], scale));
        else
            add_pair(&system, point, self->matches[i], robust_weight(self->gaps[i], scale));
    }
    for (size_t i = 0; i < self->landmark_count; i++) {
        fw_vec3 point = fw_pose_point(&self->pose, self->landmarks[i]);
        add_pair(&system, point, self->targets[i],
                 LANDMARK_WEIGHT * SAMPLES / (double)self->landmark_count *
                     robust_weight(fw_distance(point, self->targets[i]), scale));
    }

    size_t order = self->with_scale ? UNKNOWNS : UNKNOWNS - 1;
    for (size_t j = 0; j < UNKNOWNS; j++)
        system.matrix[j][j] += 1e-3;
    gsl_matrix_view matrix = gsl_matrix_view_array_with_tda((double *)system.matrix, order, order, UNKNOWNS);
    gsl_vector_view step = gsl_vector_view_array(system.right, order);
    fw_prepare_gsl();
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS)
        return 0;
    gsl_linalg_cholesky_svx(&matrix.matrix, &step.vector);

    /* The rotation nearest to the small turn. */
    const double *x = system.right;
    fw_mat3 covariance = {{fw_vec(1, x[2], -x[1]), fw_vec(-x[2], 1, x[0]), fw_vec(x[1], -x[0], 1)}};
    fw_mat3 turn = fw_best_rotation(&covariance);
    fw_vec3 shift = fw_vec(x[3], x[4], x[5]);
    self->pose = (fw_pose){fw_mat3_multiply(&turn, &self->pose.rotation),
                           self->pose.scale * (self->with_scale ? exp(fw_clamp(x[6], -0.1, 0.1)) : 1), self->centre,
                           fw_add_scaled(system.centre, shift, system.radius)};
    return fw_length(fw_vec(x[0], x[1], x[2])) + fw_length(shift);
}

/* The tolerance shrinks no faster than the pose can follow, or the first part to touch would hold it. */
static bool iterate(fw_context *ctx, alignment *self, double *gap) {
    double scale = 0.05 * self->radius * self->pose.scale;
    for (size_t round = 0; round < MAX_ROUNDS; round++) {
        if (!measure(ctx, self, gap))
            return false;
        double least = 3 * *gap + 1e-12 * self->radius * self->pose.scale;
        scale = fw_max(scale / 2, least);
        if (improve(self, scale) < 1e-10 + 0.01 * *gap / (self->radius * self->pose.scale) && scale == least)
            break;
    }
    return measure(ctx, self, gap);
}

bool fw_align_surfaces(fw_context *ctx, const fw_surface *mesh, const fw_surface *reference, const fw_vec3 *landmarks,
                       const fw_vec3 *targets, size_t count, bool with_scale, fw_pose *pose, double *gap) {
    FW_SCOPED_ARENA(scratch);
    const fw_pose identity = {.rotation = fw_mat3_identity(), .scale = 1};
    alignment *self = FW_NEW(ctx, &scratch, alignment, 1);
    if (!self)
        return false;
    double diagonal = fw_box_diagonal(fw_box_around(mesh->positions, mesh->node_count));
    *self = (alignment){.mesh = mesh,
                        .reference = reference,
                        .landmarks = landmarks,
                        .targets = targets,
                        .landmark_count = count,
                        .with_scale = with_scale,
                        .centre = fw_centroid(landmarks, count),
                        .pose = identity,
                        .radius = fw_max(fw_rms_radius(landmarks, count), 0.03 * diagonal)};
    take_samples(self);
    *gap = INFINITY;
    *pose = fw_procrustes(targets, landmarks, NULL, count, with_scale);
    if (self->count == 0 || !(pose->scale > 0))
        return true;

    double in_place = 0;
    double fitted = 0;
    if (!measure(ctx, self, &in_place))
        return false;
    self->pose = fw_procrustes(landmarks, targets, NULL, count, with_scale);
    if (in_place > 0 && !iterate(ctx, self, &fitted))
        return false;

    /* A ball or a plane fits in many poses, and then the landmarks know better. */
    double misses[2] = {0};
    for (size_t i = 0; i < count; i++) {
        misses[0] += fw_distance(landmarks[i], targets[i]);
        misses[1] += fw_distance(fw_pose_point(&self->pose, landmarks[i]), targets[i]);
    }
    bool is_in_place = in_place <= IN_PLACE_FACTOR * fitted &&
                       (!reference->bvh || misses[0] <= 10 * misses[1] + 0.3 * self->radius * (double)count);
    *pose = is_in_place ? identity : fw_pose_inverse(&self->pose);
    *gap = is_in_place ? in_place : fitted;
    return true;
}

/* With no more than an alignment needs. */
static fw_surface bare_surface(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    return (fw_surface){.node_count = mesh->vertex_count,
                        .positions = mesh->positions,
                        .triangle_count = fw_mesh_triangle_count(mesh),
                        .triangles = fw_mesh_triangles(ctx, arena, mesh)};
}

bool fw_align_skulls(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *reference, const fw_vec3 *landmarks,
                     const fw_vec3 *targets, size_t count, bool with_scale, fw_pose *pose) {
    FW_SCOPED_ARENA(scratch);
    fw_surface own = bare_surface(ctx, &scratch, mesh);
    fw_surface other = bare_surface(ctx, &scratch, reference);
    bool is_same = false;
    if (!own.triangles || !other.triangles ||
        (mesh->vertex_count == reference->vertex_count && !fw_mesh_same_connectivity(ctx, mesh, reference, &is_same)))
        return false;
    if (!is_same && !(other.bvh = fw_bvh_build(ctx, &scratch, other.positions, other.triangles, other.triangle_count)))
        return false;
    double gap = 0;
    return fw_align_surfaces(ctx, &own, &other, landmarks, targets, count, with_scale, pose, &gap);
}
