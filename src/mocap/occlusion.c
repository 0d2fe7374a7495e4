#include "mocap/occlusion.h"

#include "mocap/marker_tracking.h"

/* How near to the origin a marker must rest for its zeros to be positions, as a share of the markers' radius. A rest
 * pose that is fitted from another face is less exact than one that is given. */
#define GIVEN_NEARNESS 0.05
#define FITTED_NEARNESS 0.25

/* With too few markers for a fit, the origin must lie among them: within this many radii of their centre. */
#define AMONG_MARKERS 3.0

static bool is_zero(fw_vec3 position) {
    return fw_equal(position, fw_vec(0, 0, 0));
}

typedef struct spread {
    fw_vec3 centre;
    double radius; /* root mean square */
} spread;

static spread spread_of(const fw_vec3 *points, size_t count, bool skips_zeros) {
    fw_vec3 sum = fw_vec(0, 0, 0);
    double squares = 0;
    double seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (!fw_is_seen(points[i]) || (skips_zeros && is_zero(points[i])))
            continue;
        sum = fw_add(sum, points[i]);
        squares += fw_length2(points[i]);
        seen++;
    }
    fw_vec3 centre = fw_scale(sum, 1 / fw_max(seen, 1));
    return (spread){centre, sqrt(fw_max(squares / fw_max(seen, 1) - fw_length2(centre), 0))};
}

/* Lays the shape on the first frame, from `first` on and around, that shows enough markers away from the origin. */
static bool fit_shape(const fw_markers *markers, const fw_vec3 *shape, size_t first, double *weights, fw_pose *pose) {
    for (size_t step = 0; step < markers->frame_count; step++) {
        const fw_vec3 *frame = fw_markers_in(markers, (first + step) % markers->frame_count);
        size_t shared = 0;
        for (size_t i = 0; i < markers->count; i++) {
            weights[i] = fw_is_seen(shape[i]) && fw_is_seen(frame[i]) && !is_zero(frame[i]);
            shared += weights[i] > 0;
        }
        if (shared >= FW_MARKERS_FOR_A_POSE) {
            *pose = fw_procrustes(shape, frame, weights, markers->count, true);
            return true;
        }
    }
    return false;
}

/* The marker that rests at the origin, or FW_NONE. */
static uint32_t find_marker_at_origin(const fw_markers *markers, const fw_vec3 *shape, uint32_t rest_frame,
                                      double *weights) {
    fw_pose pose = {.rotation = fw_mat3_identity(), .scale = 1};
    uint32_t found = FW_NONE;
    if (rest_frame != FW_NONE && !fit_shape(markers, shape, rest_frame, weights, &pose)) {
        spread seen = spread_of(markers->positions, markers->frame_count * markers->count, true);
        for (uint32_t i = 0; i < markers->count; i++)
            found = is_zero(fw_markers_in(markers, rest_frame)[i]) ? i : found;
        return fw_length(seen.centre) <= AMONG_MARKERS * seen.radius ? found : FW_NONE;
    }

    double radius = pose.scale * spread_of(shape, markers->count, false).radius;
    double nearest = (rest_frame == FW_NONE ? GIVEN_NEARNESS : FITTED_NEARNESS) * radius;
    for (uint32_t i = 0; i < markers->count; i++) {
        /* A rest frame that shows the marker elsewhere settles the matter. */
        fw_vec3 at_rest = rest_frame == FW_NONE ? fw_vec(0, 0, 0) : fw_markers_in(markers, rest_frame)[i];
        double distance = fw_length(fw_pose_point(&pose, shape[i]));
        if (distance <= nearest && (is_zero(at_rest) || !fw_is_seen(at_rest))) {
            nearest = distance;
            found = i;
        }
    }
    return found;
}

/* True if the marker's motion in the two frames on either side leads to the origin, and so it does not leap there. */
static bool passes_origin(const fw_markers *markers, size_t frame, size_t marker) {
    const size_t neighbours[2][2] = {{frame - 1, frame - 2}, {frame + 1, frame + 2}};
    for (size_t side = 0; side < 2; side++) {
        if (neighbours[side][1] >= markers->frame_count)
            continue;
        fw_vec3 near = fw_markers_in(markers, neighbours[side][0])[marker];
        fw_vec3 far = fw_markers_in(markers, neighbours[side][1])[marker];
        if (fw_distance2(fw_scale(near, 2), far) < fw_length2(near) / 4)
            return true;
    }
    return false;
}

bool fw_hide_zeroed_markers(fw_context *ctx, const fw_markers *markers, const fw_vec3 *shape, uint32_t rest_frame) {
    FW_SCOPED_ARENA(scratch);
    double *weights = FW_NEW_UNSET(ctx, &scratch, double, markers->count);
    if (!weights)
        return false;
    uint32_t at_origin = find_marker_at_origin(markers, shape, rest_frame, weights);

    for (size_t f = 0; f < markers->frame_count; f++) {
        fw_vec3 *frame = fw_markers_in(markers, f);
        size_t zeros = 0;
        for (size_t i = 0; i < markers->count; i++)
            zeros += is_zero(frame[i]);

        /* A frame of nothing but zeros has lost the whole face. */
        bool is_lost = zeros == markers->count && zeros > 1;
        for (size_t i = 0; zeros > 0 && i < markers->count; i++)
            if (is_zero(frame[i]) && (is_lost || (i != at_origin && !passes_origin(markers, f, i))))
                frame[i] = fw_vec(NAN, NAN, NAN);
    }
    return true;
}
