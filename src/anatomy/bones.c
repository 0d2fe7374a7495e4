#include "anatomy/bones.h"

#include <stdlib.h>

/* A bone leaves its parent as the share of its skin's motion that one pose explains rises between these. */
#define LEAST_AGREEMENT 0.55
#define FULL_AGREEMENT 0.75
/* And as the share of that pose that its witnesses follow rises between these. */
#define LEAST_PROGRESS 0.35
#define FULL_PROGRESS 0.55

enum {
    REFITS = 6,
    HINGE_STRIDE = 32 /* the hinge stands in for one sample in so many */
};

typedef struct pairs {
    size_t count;
    fw_vec3 from[FW_BONE_SAMPLES], to[FW_BONE_SAMPLES];
} pairs;

fw_bone fw_bone_sample(const double *weights, size_t node_count) {
    fw_bone bone = {0};
    double total = 0;
    double passed = 0;
    for (size_t n = 0; n < node_count; n++)
        total += weights[n];
    for (uint32_t n = 0; n < node_count; n++) {
        passed += weights[n];
        while (bone.count < FW_BONE_SAMPLES && passed * FW_BONE_SAMPLES > total * ((double)bone.count + 0.5))
            bone.nodes[bone.count++] = n;
    }
    return bone;
}

static void gather(const fw_bone *bone, const fw_vec3 *positions, const fw_vec3 *motions, pairs *skin) {
    skin->count = bone->count;
    for (size_t i = 0; i < bone->count; i++) {
        skin->from[i] = positions[bone->nodes[i]];
        skin->to[i] = fw_add(skin->from[i], motions[bone->nodes[i]]);
    }
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. */
static double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    return values[count / 2];
}

/* Sets the squared distance by which the pose misses each sample, and returns the median. */
static double measure_misses(const pairs *skin, const fw_pose *pose, double *misses) {
    double sorted[FW_BONE_SAMPLES] = {0};
    for (size_t i = 0; i < skin->count; i++)
        sorted[i] = misses[i] = fw_distance2(fw_pose_point(pose, skin->from[i]), skin->to[i]);
    return median_of(sorted, skin->count);
}

/* Reweighted least squares with Geman and McClure's weights. */
static fw_pose refine(const pairs *skin, fw_pose pose) {
    double weights[FW_BONE_SAMPLES];
    for (size_t round = 0; round < REFITS; round++) {
        double median = measure_misses(skin, &pose, weights);
        if (!(median > 0))
            break;
        for (size_t i = 0; i < skin->count; i++) {
            double trust = median / (median + weights[i]);
            weights[i] = trust * trust;
        }
        pose = fw_procrustes(skin->from, skin->to, weights, skin->count, false);
    }
    return pose;
}

fw_pose fw_bone_pose(const fw_bone *bone, const fw_vec3 *positions, const fw_vec3 *motions) {
    pairs skin;
    double misses[FW_BONE_SAMPLES];
    gather(bone, positions, motions, &skin);
    fw_pose still = {.rotation = fw_mat3_identity(), .scale = 1};
    if (measure_misses(&skin, &still, misses) == 0)
        return still;
    return refine(&skin, fw_procrustes(skin.from, skin.to, NULL, skin.count, false));
}

static double total_miss(const pairs *skin, const fw_pose *pose) {
    double sum = 0;
    for (size_t i = 0; i < skin->count; i++)
        sum += fw_distance(fw_pose_point(pose, skin->from[i]), skin->to[i]);
    return sum;
}

/* The median share of the way from the parent's pose to the bone's own that the samples have gone. */
static double progress(const pairs *skin, const fw_pose *parent, const fw_pose *own) {
    double shares[FW_BONE_SAMPLES] = {0};
    for (size_t i = 0; i < skin->count; i++) {
        fw_vec3 start = fw_pose_point(parent, skin->from[i]);
        fw_vec3 way = fw_sub(fw_pose_point(own, skin->from[i]), start);
        shares[i] = fw_length2(way) > 0 ? fw_dot(fw_sub(skin->to[i], start), way) / fw_length2(way) : 0;
    }
    return median_of(shares, skin->count);
}

fw_pose fw_jaw_pose(const fw_jaw *jaw, const fw_pose *parent, const fw_vec3 *positions, const fw_vec3 *motions) {
    pairs skin;
    gather(&jaw->chin, positions, motions, &skin);
    double departure = total_miss(&skin, parent);
    if (!(departure > 0))
        return *parent;
    fw_pose own = fw_bone_pose(&jaw->chin, positions, motions);
    double agreement = 1 - total_miss(&skin, &own) / departure;
    pairs around;
    gather(&jaw->witnesses, positions, motions, &around);
    double share = fw_ramp(agreement, LEAST_AGREEMENT, FULL_AGREEMENT) *
                   fw_ramp(progress(&around, parent, &own), LEAST_PROGRESS, FULL_PROGRESS);
    if (share == 0)
        return *parent;
    for (size_t i = 0; i < skin.count; i++)
        skin.to[i] = fw_add_scaled(fw_scale(fw_pose_point(parent, skin.from[i]), 1 - share),
                                   fw_pose_point(&own, skin.from[i]), share);
    for (size_t i = 0; i < skin.count; i += HINGE_STRIDE) {
        skin.from[i] = jaw->hinge;
        skin.to[i] = fw_pose_point(parent, jaw->hinge);
    }
    return fw_procrustes(skin.from, skin.to, NULL, skin.count, false);
}
