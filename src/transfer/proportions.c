/* Moving least squares, as in Schaefer, McPhail and Warren, "Image deformation using moving least squares" (2006). */
#include "transfer/proportions.h"

#include "numeric/kernel.h"
#include "numeric/matrix.h"

#define NEAR_RADIUS 0.3
#define WIDE_RADIUS 1.1
#define OVERALL_RADIUS 1.5
#define SAMPLE_RADIUS 0.4
#define LONG_MOTION 0.3
/* A patch of skin says little about the direction across it. There the wider map counts, as if this were its spread. */
#define PRIOR_VARIANCE 0.003
/* In the source's face coordinates. */
#define NOSE_WING fw_vec(0.12, -0.42, 0.18)
#define TRAGUS fw_vec(0.85, -0.05, -0.75)
#define SPOT_RADIUS 0.25
/* In radians. */
#define MOST_NOD 0.12
/* Noses sit higher or lower too, so the ears have only most of the say. */
#define EAR_SHARE 0.75

enum {
    SAMPLE_COUNT = 400,
    BATCH = 480
};

typedef struct pairs {
    size_t count;
    fw_vec3 from[SAMPLE_COUNT], to[SAMPLE_COUNT];
} pairs;

static fw_mat3 fit_map(const pairs *samples, fw_vec3 centre, double radius, const fw_mat3 *prior) {
    double total = 0;
    fw_vec3 from_sum = {0};
    fw_vec3 to_sum = {0};
    fw_mat3 spread = {0};
    fw_mat3 mixed = {0};
    for (size_t i = 0; i < samples->count; i++) {
        fw_vec3 from = fw_sub(samples->from[i], centre);
        double weight = exp(-fw_min(fw_length2(from) / (radius * radius), 50));
        total += weight;
        from_sum = fw_add_scaled(from_sum, from, weight);
        to_sum = fw_add_scaled(to_sum, samples->to[i], weight);
        fw_mat3_add_outer(&spread, fw_scale(from, weight), from);
        fw_mat3_add_outer(&mixed, fw_scale(samples->to[i], weight), from);
    }
    fw_mat3_add_outer(&spread, fw_scale(from_sum, -1 / total), from_sum);
    fw_mat3_add_outer(&mixed, fw_scale(to_sum, -1 / total), from_sum);
    for (size_t k = 0; k < 3; k++) {
        spread.rows[k].axis[k] += PRIOR_VARIANCE * total;
        mixed.rows[k] = fw_add_scaled(mixed.rows[k], prior->rows[k], PRIOR_VARIANCE * total);
    }
    fw_mat3 inverse;
    return fw_mat3_invert(&spread, &inverse) ? fw_mat3_multiply(&mixed, &inverse) : *prior;
}

/* The turn is that of the best linear map, since the best rigid fit takes a longer face for a nod. */
static fw_pose fit_pose(const pairs *samples) {
    fw_mat3 identity = fw_mat3_identity();
    double from_radius = fw_rms_radius(samples->from, samples->count);
    double to_radius = fw_rms_radius(samples->to, samples->count);
    if (from_radius == 0 || to_radius == 0)
        return (fw_pose){.rotation = identity, .scale = 1};
    fw_mat3 map = fit_map(samples, fw_vec(0, 0, 0), OVERALL_RADIUS, &identity);
    fw_mat3 covariance = {0};
    for (size_t k = 0; k < 3; k++)
        fw_mat3_add_outer(&covariance, identity.rows[k], fw_mat3_apply(&map, identity.rows[k]));
    return (fw_pose){.rotation = fw_best_rotation(&covariance), .scale = to_radius / from_radius};
}

/* The middle of the skin around a place and its mirror image, before and after the fit. False if there is none. */
static bool find_spot(const fw_head *source, const fw_described_surface *fitted, const fw_head *target, fw_vec3 place,
                      fw_vec3 spots[2]) {
    const fw_anatomy *anatomy = source->anatomy;
    spots[0] = spots[1] = fw_vec(0, 0, 0);
    for (size_t side = 0; side < 2; side++) {
        place.x = -place.x;
        double area = 0;
        fw_vec3 sums[2] = {0};
        for (size_t n = 0; n < source->surface->node_count; n++) {
            double weight = anatomy->pieces->skin->areas[n] *
                            fw_ramp(fw_distance(fw_place_of_node(anatomy, n), place), SPOT_RADIUS, 0);
            area += weight;
            sums[0] = fw_add_scaled(sums[0], source->positions[n], weight);
            sums[1] = fw_add_scaled(sums[1], fitted->surface->positions[n], weight);
        }
        if (area == 0)
            return false;
        fw_pose to_file = fw_pose_inverse(&target->to_frame);
        fw_vec3 spot = fw_pose_point(&to_file, fw_scale(sums[1], 1 / area));
        if (sqrt(fw_bvh_closest(target->pieces->skin->bvh, spot).cost) > SPOT_RADIUS / 2 * target->anatomy->size)
            return false;
        for (size_t k = 0; k < 2; k++)
            spots[k] = fw_add_scaled(spots[k], sums[k], 0.5 / area);
    }
    return true;
}

/* A receding chin or forehead looks like a nod to any fit of the whole face. Anatomists level a head by Camper's plane
 * instead, which runs from the wings of the nose to the ears. */
static void level_by_ears(const fw_head *source, const fw_described_surface *fitted, const fw_head *target,
                          fw_pose *pose) {
    fw_vec3 nose[2];
    fw_vec3 ears[2];
    if (!fw_has_face(source->anatomy) || !find_spot(source, fitted, target, NOSE_WING, nose) ||
        !find_spot(source, fitted, target, TRAGUS, ears))
        return;
    fw_vec3 left = fw_mat3_apply(&source->to_frame.rotation, source->anatomy->face.frame.left);
    fw_vec3 turned_left = fw_mat3_apply(&pose->rotation, left);
    fw_vec3 lines[2] = {fw_normalize(fw_sub(nose[0], ears[0])), fw_normalize(fw_sub(nose[1], ears[1]))};

    /* A larger difference is the character's design. */
    fw_vec3 turned = fw_mat3_apply(&pose->rotation, lines[0]);
    double share = EAR_SHARE * fw_ramp(fw_distance(turned, lines[1]), 2 * MOST_NOD, MOST_NOD);
    fw_mat3 covariance = {0};
    fw_mat3_add_outer(&covariance, left, fw_scale(turned_left, 100));
    fw_mat3_add_outer(&covariance, lines[0], fw_add_scaled(turned, fw_sub(lines[1], turned), share));
    pose->rotation = fw_best_rotation(&covariance);
}

/* A Gaussian-weighted mean of the samples' maps, which fades to the identity far from them all. */
typedef struct spreading {
    fw_basis basis;
    fw_vec3 centres[SAMPLE_COUNT];
    fw_vec3 rows[4][SAMPLE_COUNT]; /* each map less the identity, then ones */
    const fw_vec3 *points;
    fw_mat3 *maps;
} spreading;

static void spread_maps(void *argument, size_t begin, size_t end) {
    const spreading *self = argument;
    fw_vec3 sums[4][BATCH];
    for (size_t k = 0; k < 4; k++)
        fw_basis_sum(&self->basis, self->rows[k], self->points + begin, end - begin, sums[k]);
    for (size_t i = 0; i < end - begin; i++) {
        fw_mat3 *map = &self->maps[begin + i];
        *map = fw_mat3_identity();
        for (size_t k = 0; k < 3; k++)
            map->rows[k] = fw_add_scaled(map->rows[k], sums[k][i], 1 / (sums[3][i].x + 1e-3));
    }
}

static fw_mat3 *interpolate(fw_context *ctx, fw_arena *arena, const pairs *samples, const fw_mat3 *maps, double radius,
                            const fw_head *target) {
    size_t count = target->surface->node_count;
    spreading self = {.points = target->positions, .maps = FW_NEW_UNSET(ctx, arena, fw_mat3, count)};
    self.basis = (fw_basis){
        .kernel = FW_KERNEL_GAUSSIAN, .unit = 0.6 * radius, .centres = self.centres, .count = samples->count};
    fw_mat3 identity = fw_mat3_identity();
    for (size_t i = 0; i < samples->count; i++) {
        self.centres[i] = fw_basis_normalize(&self.basis, samples->to[i]);
        for (size_t k = 0; k < 3; k++)
            self.rows[k][i] = fw_sub(maps[i].rows[k], identity.rows[k]);
        self.rows[3][i].x = 1;
    }
    return self.maps && fw_parallel_for(ctx, count, BATCH, spread_maps, &self) ? self.maps : NULL;
}

bool fw_measure_proportions(fw_context *ctx, fw_arena *arena, const fw_head *source, const fw_described_surface *fitted,
                            const fw_head *target, fw_foci foci, fw_proportions *proportions) {
    FW_SCOPED_ARENA(scratch);
    pairs samples = {.count = SAMPLE_COUNT};
    const uint32_t *nodes = fw_farthest_point_sample(ctx, &scratch, fitted, foci, SAMPLE_RADIUS, &samples.count);
    if (!nodes)
        return false;
    for (size_t i = 0; i < samples.count; i++) {
        samples.from[i] = source->positions[nodes[i]];
        samples.to[i] = fitted->surface->positions[nodes[i]];
    }
    proportions->pose = fit_pose(&samples);
    level_by_ears(source, fitted, target, &proportions->pose);
    for (size_t i = 0; i < samples.count; i++)
        samples.from[i] = fw_pose_direction(&proportions->pose, samples.from[i]);
    fw_mat3 identity = fw_mat3_identity();
    fw_mat3 wide[SAMPLE_COUNT];
    fw_mat3 near[SAMPLE_COUNT];
    for (size_t i = 0; i < samples.count; i++) {
        wide[i] = fit_map(&samples, samples.from[i], WIDE_RADIUS, &identity);
        near[i] = fit_map(&samples, samples.from[i], NEAR_RADIUS, &wide[i]);
    }
    proportions->wide = interpolate(ctx, arena, &samples, wide, WIDE_RADIUS, target);
    proportions->near = interpolate(ctx, arena, &samples, near, NEAR_RADIUS, target);
    return proportions->wide && proportions->near;
}

fw_vec3 fw_in_proportion(const fw_proportions *proportions, size_t node, fw_vec3 motion) {
    fw_vec3 wide = fw_mat3_apply(&proportions->wide[node], motion);
    fw_vec3 near = fw_mat3_apply(&proportions->near[node], motion);
    return fw_add_scaled(wide, fw_sub(near, wide), 1 / (1 + fw_length2(motion) / (LONG_MOTION * LONG_MOTION)));
}
