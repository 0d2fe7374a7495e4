#include "deform/bones.h"

#include <stdlib.h>

/* A bone leaves its parent as the share of its skin's motion that one pose explains rises between these. */
#define LEAST_AGREEMENT 0.45
#define FULL_AGREEMENT 0.65

enum {
    REFITS = 6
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

static int compare_misses(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sets the squared distance by which the pose misses each sample, and returns the median. */
static double measure_misses(const pairs *skin, const fw_pose *pose, double *misses) {
    double sorted[FW_BONE_SAMPLES] = {0};
    for (size_t i = 0; i < skin->count; i++)
        sorted[i] = misses[i] = fw_distance2(fw_pose_point(pose, skin->from[i]), skin->to[i]);
    qsort(sorted, skin->count, sizeof *sorted, compare_misses);
    return sorted[skin->count / 2];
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
        pose = fw_pose_fit(skin->from, skin->to, weights, skin->count, false);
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
    return refine(&skin, fw_pose_fit(skin.from, skin.to, NULL, skin.count, false));
}

static double total_miss(const pairs *skin, const fw_pose *pose) {
    double sum = 0;
    for (size_t i = 0; i < skin->count; i++)
        sum += fw_distance(fw_pose_point(pose, skin->from[i]), skin->to[i]);
    return sum;
}

fw_pose fw_bone_pose_under(const fw_bone *bone, const fw_pose *parent, const fw_vec3 *positions,
                           const fw_vec3 *motions) {
    pairs skin;
    gather(bone, positions, motions, &skin);
    double departure = total_miss(&skin, parent);
    if (!(departure > 0))
        return *parent;
    fw_pose own = fw_bone_pose(bone, positions, motions);
    double agreement = 1 - total_miss(&skin, &own) / departure;
    double share = fw_smoothstep((agreement - LEAST_AGREEMENT) / (FULL_AGREEMENT - LEAST_AGREEMENT));
    if (share == 0)
        return *parent;
    for (size_t i = 0; i < skin.count; i++)
        skin.to[i] = fw_add_scaled(fw_scale(fw_pose_point(parent, skin.from[i]), 1 - share),
                                   fw_pose_point(&own, skin.from[i]), share);
    return fw_pose_fit(skin.from, skin.to, NULL, skin.count, false);
}
