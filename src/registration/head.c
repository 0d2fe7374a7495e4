#include "registration/head.h"

#include "base/tasks.h"
#include "numeric/polynomial.h"

/* A face's radius as a share of the square root of a head's area. */
#define RADIUS_PER_ROOT_AREA 0.13

static const char *const NAMES[] = {"source", "mesh"};

typedef struct preparation {
    const fw_marked_mesh *meshes;
    size_t landmark_count;
    fw_arena **arenas;
    fw_head **heads;
} preparation;

static bool survey(fw_context *ctx, void *argument, size_t side) {
    const preparation *self = argument;
    fw_head *head = self->heads[side];
    head->surface = fw_surface_build(ctx, self->arenas[side], self->meshes[side].mesh);
    if (!head->surface)
        return false;
    double area = 0;
    for (size_t n = 0; n < head->surface->node_count; n++)
        area += head->surface->areas[n];
    if (area == 0)
        return fw_fail(ctx, FW_ERROR_UNSOLVABLE, "%s has no faces with any area; a transfer needs its surface",
                       NAMES[side]);
    head->pieces =
        fw_find_pieces(ctx, self->arenas[side], head->surface, self->meshes[side].landmarks, self->landmark_count);
    return head->pieces;
}

static double misfit(const fw_vec3 *from, const fw_vec3 *to, size_t count) {
    fw_pose pose = fw_procrustes(from, to, NULL, count, true);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fw_distance2(fw_pose_point(&pose, from[i]), to[i]);
    return sum / (double)count;
}

/* Mirrors the source's points, and leaves them so. */
static bool check_handedness(fw_context *ctx, fw_vec3 *from, const fw_vec3 *to, size_t count) {
    double direct = misfit(from, to, count);
    for (size_t i = 0; i < count; i++)
        from[i].x = -from[i].x;
    if (sqrt(direct) < 0.1 * fw_rms_radius(to, count) || direct < 4 * misfit(from, to, count))
        return true;
    return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                   "landmarks is a mirror image of source_landmarks; are left and right swapped in one of them?");
}

static bool frame_by_landmarks(fw_context *ctx, const preparation *self) {
    FW_SCOPED_ARENA(scratch);
    size_t count = self->landmark_count;
    fw_vec3 *points[2];
    for (size_t side = 0; side < 2; side++) {
        points[side] = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
        if (!points[side])
            return false;
        for (size_t i = 0; i < count; i++)
            points[side][i] = self->meshes[side].landmarks[i].position;
        if (fw_terms_for(FW_POLYNOMIAL_AFFINE, points[side], count).count < 3)
            return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                           "the landmarks on %s lie on one line; spread 15 or more over the face", NAMES[side]);
    }
    double radius = fw_rms_radius(points[FW_TARGET], count);
    fw_pose pose = fw_procrustes(points[FW_SOURCE], points[FW_TARGET], NULL, count, true);
    self->heads[FW_SOURCE]->to_frame = (fw_pose){pose.rotation, pose.scale / radius, pose.from_centre, fw_vec(0, 0, 0)};
    self->heads[FW_TARGET]->to_frame = (fw_pose){fw_mat3_identity(), 1 / radius, pose.to_centre, fw_vec(0, 0, 0)};
    return check_handedness(ctx, points[FW_SOURCE], points[FW_TARGET], count);
}

static void frame_by_area(const preparation *self) {
    double areas[2] = {0};
    for (size_t side = 0; side < 2; side++)
        for (size_t n = 0; n < self->heads[side]->surface->node_count; n++)
            areas[side] += self->heads[side]->pieces->skin->areas[n];
    /* The smaller, since the other may be a whole body. */
    size_t side = areas[FW_TARGET] < areas[FW_SOURCE] ? FW_TARGET : FW_SOURCE;
    const fw_surface *surface = self->heads[side]->surface;
    self->heads[FW_SOURCE]->to_frame = self->heads[FW_TARGET]->to_frame =
        (fw_pose){fw_mat3_identity(), 1 / (RADIUS_PER_ROOT_AREA * sqrt(areas[side])),
                  fw_centroid(surface->positions, surface->node_count), fw_vec(0, 0, 0)};
}

static bool enter_frame(fw_context *ctx, void *argument, size_t side) {
    const preparation *self = argument;
    fw_head *head = self->heads[side];
    head->positions = FW_NEW_UNSET(ctx, self->arenas[side], fw_vec3, head->surface->node_count);
    for (size_t n = 0; head->positions && n < head->surface->node_count; n++)
        head->positions[n] = fw_pose_point(&head->to_frame, head->surface->positions[n]);
    return head->positions &&
           fw_laplacian_create_even(ctx, self->arenas[side], head->surface,
                                    FW_HEAD_SMOOTHING_LENGTH / head->to_frame.scale, &head->laplacian);
}

bool fw_prepare_heads(fw_context *ctx, const fw_marked_mesh meshes[2], size_t landmark_count, fw_arena *arenas[2],
                      fw_head *heads[2]) {
    preparation self = {meshes, landmark_count, arenas, heads};
    if (!fw_run_tasks(ctx, 2, survey, &self))
        return false;
    if (landmark_count == 0)
        frame_by_area(&self);
    return (landmark_count == 0 || frame_by_landmarks(ctx, &self)) && fw_run_tasks(ctx, 2, enter_frame, &self);
}
