#include "mocap/marker_tracking.h"

/* A frame holds the head firmly if it shows this share of the steadiness that the best frame shows. */
#define FIRM_SHARE 0.6

enum {
    FRAMES_PER_TASK = 256
};

typedef struct tracker {
    fw_markers markers;
    fw_skull_markers head;
    bool *is_missing; /* parallels the positions, and stays as it was when they are filled in */
    bool *has_pose;   /* for each frame: it shows enough markers */
    bool *is_firm;    /* for each frame: it shows most of the steady ones too */
    fw_vec3 *shape;   /* room for one frame */
    fw_pose *poses;   /* for each frame, into the head's frame */
    double *weights;  /* room for each task */
} tracker;

static fw_pose inverse_of(const fw_pose *pose) {
    fw_pose inverse = {.scale = 1 / pose->scale, .from_centre = pose->to_centre, .to_centre = pose->from_centre};
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            inverse.rotation.rows[i].axis[j] = pose->rotation.rows[j].axis[i];
    return inverse;
}

static fw_pose pose_between(const fw_pose *a, const fw_pose *b, double t) {
    fw_pose back_a = inverse_of(a);
    fw_pose back_b = inverse_of(b);
    fw_mat3 covariance;
    for (size_t i = 0; i < 3; i++)
        covariance.rows[i] = fw_add_scaled(fw_scale(back_a.rotation.rows[i], 1 - t), back_b.rotation.rows[i], t);
    return (fw_pose){fw_best_rotation(&covariance), (1 - t) * a->scale + t * b->scale,
                     fw_add_scaled(fw_scale(a->from_centre, 1 - t), fw_pose_point(&back_b, a->to_centre), t),
                     a->to_centre};
}

/* The next run of set flags at or after *begin, among every `stride`th of them. */
static bool next_run(const bool *flags, bool wanted, size_t stride, size_t count, size_t *begin, size_t *end) {
    while (*begin < count && flags[*begin * stride] != wanted)
        ++*begin;
    for (*end = *begin; *end < count && flags[*end * stride] == wanted;)
        ++*end;
    return *begin < count;
}

static void fit_poses(void *argument, size_t begin, size_t end) {
    const tracker *self = argument;
    double *weights = self->weights + begin / FRAMES_PER_TASK * self->head.count;
    for (size_t f = begin; f < end; f++)
        if (self->is_firm[f])
            self->poses[f] = fw_fit_head(&self->head, fw_markers_in(&self->markers, f), weights);
}

static fw_vec3 in_head(const tracker *self, size_t frame, size_t marker) {
    return fw_pose_point(&self->poses[frame], fw_markers_in(&self->markers, frame)[marker]);
}

/* With the steady markers hidden, the head must be told from the others. They are held to the expression on either
 * side of the stretch, since holding them to the rest pose would jerk the head. */
static void fit_loose_poses(const tracker *self, size_t begin, size_t end) {
    size_t before = begin > 0 ? begin - 1 : end;
    size_t after = end < self->markers.frame_count ? end : before;
    fw_skull_markers head = self->head;
    head.shape = self->shape;
    for (size_t f = begin; f < end; f++) {
        double t = (double)(f - begin + 1) / (double)(end - begin + 1);
        for (size_t i = 0; i < head.count; i++) {
            fw_vec3 blend = fw_add_scaled(fw_scale(in_head(self, before, i), 1 - t), in_head(self, after, i), t);
            self->shape[i] = fw_is_seen(blend) ? blend : self->head.shape[i];
        }
        if (self->has_pose[f])
            self->poses[f] = fw_fit_head(&head, fw_markers_in(&self->markers, f), self->weights);
    }
}

static bool track_head(fw_context *ctx, tracker *self) {
    size_t count = self->markers.frame_count;
    if (!fw_parallel_for(ctx, count, FRAMES_PER_TASK, fit_poses, self))
        return false;
    for (size_t begin = 0, end = 0; next_run(self->is_firm, false, 1, count, &begin, &end); begin = end)
        fit_loose_poses(self, begin, end);
    for (size_t begin = 0, end = 0; next_run(self->has_pose, false, 1, count, &begin, &end); begin = end) {
        const fw_pose *before = &self->poses[begin > 0 ? begin - 1 : end];
        const fw_pose *after = end < count ? &self->poses[end] : before;
        for (size_t f = begin; f < end; f++)
            self->poses[f] = pose_between(before, after, (double)(f - begin + 1) / (double)(end - begin + 1));
    }
    return true;
}

/* How a marker would cross a gap of `steps` at its speed from `frame` to the next. That is bounded by the way that it
 * really has to go, so that noise cannot swing it wide. */
static fw_vec3 tangent_at(const tracker *self, size_t frame, size_t marker, double steps, fw_vec3 chord) {
    const bool *is_missing = self->is_missing + marker;
    size_t count = self->markers.count;
    if (frame >= self->markers.frame_count - 1 || is_missing[frame * count] || is_missing[(frame + 1) * count])
        return chord;
    fw_vec3 tangent = fw_scale(fw_sub(in_head(self, frame + 1, marker), in_head(self, frame, marker)), steps);
    double limit = 2 * fw_length(chord);
    return fw_length(tangent) > limit ? fw_scale(fw_normalize(tangent), limit) : tangent;
}

/* A cubic Hermite curve in the head's frame. At either end of the take, the marker holds still on the head. */
static void bridge_gap(const tracker *self, size_t marker, size_t begin, size_t end) {
    fw_vec3 start = in_head(self, begin > 0 ? begin - 1 : end, marker);
    fw_vec3 chord = end < self->markers.frame_count ? fw_sub(in_head(self, end, marker), start) : fw_vec(0, 0, 0);
    double steps = (double)(end - begin + 1);
    fw_vec3 leaving = begin >= 2 ? tangent_at(self, begin - 2, marker, steps, chord) : chord;
    fw_vec3 arriving = tangent_at(self, end, marker, steps, chord);
    for (size_t f = begin; f < end; f++) {
        double t = (double)(f - begin + 1) / steps;
        fw_vec3 bend = fw_add_scaled(fw_scale(leaving, t * (1 - t) * (1 - t)), arriving, -t * t * (1 - t));
        fw_pose back = inverse_of(&self->poses[f]);
        fw_markers_in(&self->markers, f)[marker] =
            fw_pose_point(&back, fw_add(fw_add_scaled(start, chord, fw_smoothstep(t)), bend));
    }
}

static void bridge_gaps(void *argument, size_t first_marker, size_t end_marker) {
    const tracker *self = argument;
    const fw_markers *markers = &self->markers;
    for (size_t i = first_marker; i < end_marker; i++)
        for (size_t begin = 0, end = 0;
             next_run(self->is_missing + i, true, markers->count, markers->frame_count, &begin, &end); begin = end)
            bridge_gap(self, i, begin, end);
}

static double steadiness_seen(const tracker *self, size_t frame) {
    double sum = 0;
    for (size_t i = 0; self->has_pose[frame] && i < self->head.count; i++)
        sum += self->is_missing[frame * self->head.count + i] ? 0 : self->head.steadiness[i];
    return sum;
}

static void find_firm_frames(const tracker *self) {
    double most = 0;
    for (size_t f = 0; f < self->markers.frame_count; f++)
        most = fw_max(most, steadiness_seen(self, f));
    for (size_t f = 0; f < self->markers.frame_count; f++)
        self->is_firm[f] = self->has_pose[f] && steadiness_seen(self, f) >= FIRM_SHARE * most;
}

static bool start_tracker(fw_context *ctx, fw_arena *arena, tracker *self) {
    size_t count = self->markers.count;
    size_t frame_count = self->markers.frame_count;
    self->is_missing = FW_NEW_UNSET(ctx, arena, bool, (frame_count * count));
    self->has_pose = FW_NEW_UNSET(ctx, arena, bool, frame_count);
    self->is_firm = FW_NEW_UNSET(ctx, arena, bool, frame_count);
    self->shape = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    self->poses = FW_NEW(ctx, arena, fw_pose, frame_count);
    self->weights = FW_NEW_UNSET(ctx, arena, double, fw_divide_up(frame_count, FRAMES_PER_TASK) * count);
    if (!self->is_missing || !self->has_pose || !self->is_firm || !self->shape || !self->poses || !self->weights)
        return false;
    for (size_t i = 0; i < frame_count * count; i++)
        self->is_missing[i] = !fw_is_seen(self->markers.positions[i]);
    size_t most_seen = 0;
    for (size_t f = 0; f < frame_count && most_seen < FW_MARKERS_FOR_A_POSE; f++)
        most_seen = fw_max_size(most_seen, fw_count_seen(fw_markers_in(&self->markers, f), count));
    for (size_t f = 0; f < frame_count; f++)
        self->has_pose[f] =
            fw_count_seen(fw_markers_in(&self->markers, f), count) >= fw_min_size(most_seen, FW_MARKERS_FOR_A_POSE);
    self->head.steadiness = fw_find_steadiness(ctx, arena, &self->markers, &self->head);
    if (!self->head.steadiness)
        return false;
    find_firm_frames(self);
    return true;
}

bool fw_clean_markers(fw_context *ctx, const fw_markers *markers, const fw_vec3 *shape,
                      const fw_marker_settings *settings) {
    FW_SCOPED_ARENA(scratch);
    size_t total = markers->frame_count * markers->count;
    bool has_gaps = fw_count_seen(markers->positions, total) < total;
    if (!has_gaps && !settings->removes_head_motion)
        return true;
    tracker self = {.markers = *markers, .head = {shape, markers->count, settings->with_scale, NULL}};
    if (!start_tracker(ctx, &scratch, &self))
        return false;
    /* A pose jumps when a marker stops pulling at it. In the second round the bridged marker pulls in its place. */
    for (size_t round = 0; round < (has_gaps ? 2 : 1); round++)
        if (!track_head(ctx, &self) || !fw_parallel_for(ctx, markers->count, 64, bridge_gaps, &self))
            return false;
    for (size_t f = 0; settings->removes_head_motion && f < markers->frame_count; f++)
        for (size_t i = 0; i < markers->count; i++)
            fw_markers_in(markers, f)[i] = in_head(&self, f, i);
    return true;
}
