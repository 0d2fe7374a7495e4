#include "mocap/markers.h"

/* As shares of the landmarks' radius: how badly a rest pose may fit them, and how far they may all be from a take. */
#define WORRYING_MISFIT 0.4
#define WORRYING_DISTANCE 1.0

/* A take that starts this many radii from the landmarks, or this many times larger or smaller, is in a space of its
 * own. A nearer one may move the head on purpose. An inch is 2.54 cm. */
#define FOREIGN_DISTANCE 10.0
#define FOREIGN_SIZE 2.5

/* Places the markers that the shape lacks and the frame has, if enough others say how the two are posed. */
static void borrow_markers(const fw_vec3 *frame, size_t count, size_t needed, double *weights, fw_vec3 *shape) {
    size_t shared = 0;
    bool has_more = false;
    for (size_t i = 0; i < count; i++) {
        weights[i] = fw_is_seen(frame[i]) && fw_is_seen(shape[i]);
        shared += weights[i] > 0;
        has_more |= fw_is_seen(frame[i]) && !fw_is_seen(shape[i]);
    }
    if (!has_more || shared < needed)
        return;
    fw_pose pose = fw_procrustes(frame, shape, weights, count, false);
    for (size_t i = 0; i < count; i++)
        if (!fw_is_seen(shape[i]))
            shape[i] = fw_pose_point(&pose, frame[i]);
}

/* One frame, with what it lacks taken from the nearest frames that have it. */
static fw_vec3 *completed_frame(fw_context *ctx, fw_arena *arena, const fw_markers *markers, size_t frame) {
    size_t count = markers->count;
    fw_vec3 *shape = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    double *weights = FW_NEW_UNSET(ctx, arena, double, count);
    if (!shape || !weights)
        return NULL;
    memcpy(shape, fw_markers_in(markers, frame), count * sizeof *shape);
    const size_t demands[] = {FW_MARKERS_FOR_A_POSE, 0};
    for (size_t k = 0; k < FW_LENGTH(demands); k++) {
        for (size_t step = 1; step < markers->frame_count && fw_count_seen(shape, count) < count; step++) {
            if (step <= frame)
                borrow_markers(fw_markers_in(markers, frame - step), count, demands[k], weights, shape);
            if (frame + step < markers->frame_count)
                borrow_markers(fw_markers_in(markers, frame + step), count, demands[k], weights, shape);
        }
    }
    return shape;
}

/* The root mean square of the distances from the posed points to the landmarks, over the landmarks' radius. */
static double misfit_of(const fw_pose *pose, const fw_vec3 *points, const fw_vec3 *landmarks, size_t count) {
    double radius = fw_rms_radius(landmarks, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fw_distance2(fw_pose_point(pose, points[i]), landmarks[i]);
    return count >= FW_MARKERS_FOR_A_POSE && radius > 0 ? sqrt(sum / (double)count) / radius : 0;
}

/* False if a frame is too far from the landmarks, or too unlike them in size, for aligning to bring it there. */
static bool is_in_mesh_space(const fw_vec3 *frame, const fw_vec3 *landmarks, size_t count,
                             const fw_marker_settings *settings) {
    double radius = fw_rms_radius(landmarks, count);
    if (count < FW_MARKERS_FOR_A_POSE || radius == 0)
        return true;
    fw_pose pose = {.rotation = fw_mat3_identity(), .scale = 1};
    if (settings->removes_head_motion)
        pose = fw_procrustes(frame, landmarks, NULL, count, settings->with_scale);
    double size = pose.scale * fw_rms_radius(frame, count) / radius;
    return misfit_of(&pose, frame, landmarks, count) <= FOREIGN_DISTANCE && size < FOREIGN_SIZE &&
           size > 1 / FOREIGN_SIZE;
}

bool fw_markers_to_moves(fw_context *ctx, const fw_markers *markers, const fw_vec3 *landmarks,
                         const fw_marker_settings *settings) {
    FW_SCOPED_ARENA(scratch);
    size_t count = markers->count;
    const fw_vec3 *rest = settings->rest ? settings->rest : landmarks;
    size_t rest_index = settings->rest_frame == FW_NONE ? 0 : settings->rest_frame;
    fw_vec3 *rest_frame = NULL;
    if (!settings->rest && !(rest_frame = completed_frame(ctx, &scratch, markers, rest_index)))
        return false;

    /* A take in its own units or place would throw the face, so it gets its first frame as the rest pose. */
    if (rest_frame && settings->rest_frame == FW_NONE) {
        if (is_in_mesh_space(rest_frame, landmarks, count, settings))
            rest_frame = NULL;
        else
            fw_warn(
                ctx, "far_markers",
                "frame 0 is far from the landmarks, so it was taken for the neutral face; give rest to choose another");
    }
    rest = rest_frame ? rest_frame : rest;
    if (!fw_clean_markers(ctx, markers, rest, settings))
        return false;
    if (rest_frame)
        memcpy(rest_frame, fw_markers_in(markers, rest_index), count * sizeof *rest_frame);

    fw_pose to_mesh = {.rotation = fw_mat3_identity(), .scale = 1};
    if (rest != landmarks) {
        to_mesh = fw_procrustes(rest, landmarks, NULL, count, true);
        if (misfit_of(&to_mesh, rest, landmarks, count) > WORRYING_MISFIT)
            fw_warn(
                ctx, "rest_mismatch",
                "the rest pose has another shape than the landmarks; are the markers in another order, or mirrored?");
    } else if (misfit_of(&to_mesh, markers->positions, landmarks, count) > WORRYING_DISTANCE) {
        fw_warn(ctx, "far_markers",
                "frame 0 is far from the landmarks; for markers in their own units and pose, give rest");
    }
    for (size_t f = 0; f < markers->frame_count; f++) {
        fw_vec3 *frame = fw_markers_in(markers, f);
        for (size_t i = 0; i < count; i++)
            frame[i] = fw_pose_direction(&to_mesh, fw_sub(frame[i], rest[i]));
    }
    return true;
}
