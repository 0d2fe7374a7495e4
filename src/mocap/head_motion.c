/* A least-squares pose lets an opening jaw tilt the head. Here markers count inversely to how far they stray over the
 * take, after Theobald and Wuttke's maximum-likelihood superposition (2006). The jaw is rigid too and can capture such
 * a fit, so it starts from several patches of the face, and the one that holds most markers still wins. */
#include "mocap/head_motion.h"

#include <gsl/gsl_sort_double.h>

/* Straying by less than this share of the markers' radius counts as none. */
#define NEGLIGIBLE_STRAY 1e-5
/* Within a frame, only a marker that strays this many times as far as the rest loses weight. Less makes poses jitter.
 */
#define GLITCH_FACTOR 4

enum {
    MAX_SAMPLES = 48,
    PATCHES = 8,
    PATCH_ROUNDS = 6,
    FRAME_ROUNDS = 3,
    MIN_STEADY_MARKERS = 4 /* any three are nearly rigid by chance */
};

static double least_stray2(const fw_skull_markers *head) {
    double stray = NEGLIGIBLE_STRAY * fw_rms_radius(head->shape, head->count);
    return fw_max(stray * stray, 1e-200);
}

static double stray2(const fw_skull_markers *head, const fw_pose *pose, const fw_vec3 *frame, size_t i) {
    return fw_distance2(fw_pose_point(pose, frame[i]), head->shape[i]);
}

static double mean_stray2(const fw_skull_markers *head, const fw_pose *pose, const fw_vec3 *frame,
                          const double *weights) {
    double sum = 0;
    double total = 0;
    for (size_t i = 0; i < head->count; i++) {
        sum += weights[i] > 0 ? weights[i] * stray2(head, pose, frame, i) : 0;
        total += weights[i];
    }
    return total > 0 ? sum / total : 0;
}

static fw_pose fit_seen(const fw_skull_markers *head, const fw_vec3 *frame, double *weights) {
    for (size_t i = 0; i < head->count; i++)
        weights[i] = !fw_is_seen(frame[i]) ? 0 : head->steadiness ? head->steadiness[i] : 1;
    return fw_procrustes(frame, head->shape, weights, head->count, head->with_scale);
}

/* 1 for no straying, a quarter at `usual`, and falling fast enough that a large motion pulls less than a small one. */
static double trust(double squared_stray, double usual) {
    double share = usual / (usual + squared_stray);
    return share * share;
}

fw_pose fw_fit_head(const fw_skull_markers *head, const fw_vec3 *frame, double *weights) {
    double least = least_stray2(head);
    fw_pose pose = fit_seen(head, frame, weights);
    for (size_t round = 0; round < FRAME_ROUNDS; round++) {
        double usual = GLITCH_FACTOR * GLITCH_FACTOR * mean_stray2(head, &pose, frame, weights) + least;
        for (size_t i = 0; i < head->count; i++)
            if (fw_is_seen(frame[i]))
                weights[i] = head->steadiness[i] * trust(stray2(head, &pose, frame, i), usual);
        pose = fw_procrustes(frame, head->shape, weights, head->count, head->with_scale);
    }
    return pose;
}

typedef struct search {
    const fw_markers *markers;
    const fw_skull_markers *head;
    size_t sample_count;
    const fw_vec3 *samples[MAX_SAMPLES];
    double *sample_weights; /* room for each sample */
    struct attempt {
        double *steadiness, *variances, *seen_counts, *work;
        double cost;
    } attempts[PATCHES + 1];
} search;

/* The most expressive frame of each stretch of the take, so that a brief motion is not overlooked. */
static void pick_sample(void *argument, size_t sample, size_t end) {
    search *self = argument;
    size_t frame_count = self->markers->frame_count;
    double *weights = self->sample_weights + sample * self->head->count;
    double most = -1;
    for (size_t f = sample * frame_count / self->sample_count; f < end * frame_count / self->sample_count; f++) {
        const fw_vec3 *frame = fw_markers_in(self->markers, f);
        fw_pose pose = fit_seen(self->head, frame, weights);
        double strain = mean_stray2(self->head, &pose, frame, weights);
        if (strain > most || !self->samples[sample]) {
            most = strain;
            self->samples[sample] = frame;
        }
    }
}

static void sort_copy(const double *values, size_t count, double *sorted) {
    memcpy(sorted, values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
}

static size_t steady_share(size_t count, size_t divisor) {
    return fw_min_size(count, fw_max_size(MIN_STEADY_MARKERS, count / divisor));
}

/* The first attempts start from the third of the markers around one of them, and the last from all. */
static void start_from_patch(const fw_skull_markers *head, size_t patch, struct attempt *attempt) {
    fw_vec3 centre = head->shape[patch % PATCHES * head->count / PATCHES];
    double *distances = attempt->variances;
    for (size_t i = 0; i < head->count; i++)
        distances[i] = fw_distance2(head->shape[i], centre);
    sort_copy(distances, head->count, attempt->work);
    double reach = patch == PATCHES ? INFINITY : attempt->work[steady_share(head->count, 3) - 1];
    for (size_t i = 0; i < head->count; i++)
        attempt->steadiness[i] = distances[i] <= reach ? 1 : 1e-6;
}

static void measure_variances(const search *self, const fw_skull_markers *head, struct attempt *attempt) {
    memset(attempt->variances, 0, head->count * sizeof(double));
    memset(attempt->seen_counts, 0, head->count * sizeof(double));
    for (size_t s = 0; s < self->sample_count; s++) {
        fw_pose pose = fit_seen(head, self->samples[s], attempt->work);
        for (size_t i = 0; i < head->count; i++) {
            if (fw_is_seen(self->samples[s][i])) {
                attempt->variances[i] += stray2(head, &pose, self->samples[s], i);
                attempt->seen_counts[i]++;
            }
        }
    }
    /* A marker that was rarely seen has not shown that it is steady. The markers' mean makes up half of the samples. */
    double mean = 0;
    for (size_t i = 0; i < head->count; i++)
        mean += attempt->variances[i] / fw_max(attempt->seen_counts[i], 1) / (double)head->count;
    for (size_t i = 0; i < head->count; i++) {
        double lacking = fw_max(0, (double)self->sample_count / 2 - attempt->seen_counts[i]);
        attempt->variances[i] = (attempt->variances[i] + lacking * mean) / (attempt->seen_counts[i] + lacking);
    }
}

static void make_attempt(void *argument, size_t patch, size_t end) {
    (void)end;
    search *self = argument;
    struct attempt *attempt = &self->attempts[patch];
    fw_skull_markers head = *self->head;
    head.steadiness = attempt->steadiness;
    start_from_patch(&head, patch, attempt);
    for (size_t round = 0; round < PATCH_ROUNDS; round++) {
        measure_variances(self, &head, attempt);
        sort_copy(attempt->variances, head.count, attempt->work);
        double usual = attempt->work[steady_share(head.count, 4) - 1] + least_stray2(&head);
        for (size_t i = 0; i < head.count; i++)
            head.steadiness[i] = trust(attempt->variances[i], usual);
    }
    for (size_t i = 0; i < steady_share(head.count, 2); i++)
        attempt->cost += sqrt(attempt->work[i]);
}

double *fw_find_steadiness(fw_context *ctx, fw_arena *arena, const fw_markers *markers, const fw_skull_markers *head) {
    FW_SCOPED_ARENA(scratch);
    size_t count = head->count;
    search self = {.markers = markers, .head = head, .sample_count = fw_min_size(markers->frame_count, MAX_SAMPLES)};
    self.sample_weights = FW_NEW_UNSET(ctx, &scratch, double, count *self.sample_count);
    double *room = FW_NEW_UNSET(ctx, &scratch, double, 4 * FW_LENGTH(self.attempts) * count);
    double *steadiness = FW_NEW_UNSET(ctx, arena, double, count);
    if (!self.sample_weights || !room || !steadiness)
        return NULL;
    for (size_t k = 0; k < FW_LENGTH(self.attempts); k++, room += 4 * count)
        self.attempts[k] = (struct attempt){room, room + count, room + 2 * count, room + 3 * count, 0};
    if (!fw_parallel_for(ctx, self.sample_count, 1, pick_sample, &self) ||
        !fw_parallel_for(ctx, FW_LENGTH(self.attempts), 1, make_attempt, &self))
        return NULL;
    size_t best = 0;
    for (size_t k = 1; k < FW_LENGTH(self.attempts); k++)
        best = self.attempts[k].cost < self.attempts[best].cost ? k : best;
    return memcpy(steadiness, self.attempts[best].steadiness, count * sizeof *steadiness);
}
