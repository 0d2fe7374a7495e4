#include "registration/head.h"

#include "anatomy/analysis.h"
#include "base/tasks.h"
#include "mesh/coarse.h"
#include "numeric/matrix.h"
#include "numeric/polynomial.h"

/* A face's radius as a share of the square root of a head's area. */
#define RADIUS_PER_ROOT_AREA 0.13
/* In eye spans: eyes that the landmarks put farther from where they were found are none. */
#define EYE_TOLERANCE 0.3

typedef struct preparation {
    const fw_marked_mesh *meshes;
    size_t landmark_count;
    fw_arena **arenas;
    fw_head **heads;
    fw_anatomy *anatomies[2];
} preparation;

static bool survey(fw_context *ctx, void *argument, size_t side) {
    preparation *self = argument;
    const fw_marked_mesh *marked = &self->meshes[side];
    fw_head *head = self->heads[side];
    head->surface = fw_coarse_surface(ctx, self->arenas[side], marked->mesh, marked->landmarks, self->landmark_count);
    if (!head->surface)
        return false;
    double area = 0;
    for (size_t n = 0; n < head->surface->node_count; n++)
        area += head->surface->areas[n];
    if (area == 0)
        return fw_fail(ctx, FW_ERROR_UNSOLVABLE, "%s has no faces with any area; its surface is needed",
                       self->meshes[side].name);
    head->anatomy = self->anatomies[side] =
        fw_begin_anatomy(ctx, self->arenas[side], head->surface, marked->landmarks, self->landmark_count);
    if (head->anatomy && marked->hint)
        fw_take_hint(self->anatomies[side], marked->hint);
    head->pieces = head->anatomy ? head->anatomy->pieces : NULL;
    return head->anatomy;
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
                           "the landmarks on %s lie on one line; spread 15 or more over the face",
                           self->meshes[side].name);
    }
    double radius = fw_rms_radius(points[FW_TARGET], count);
    fw_pose pose = fw_procrustes(points[FW_SOURCE], points[FW_TARGET], NULL, count, true);
    self->heads[FW_SOURCE]->to_frame = (fw_pose){pose.rotation, pose.scale / radius, pose.from_centre, fw_vec(0, 0, 0)};
    self->heads[FW_TARGET]->to_frame = (fw_pose){fw_mat3_identity(), 1 / radius, pose.to_centre, fw_vec(0, 0, 0)};
    return check_handedness(ctx, points[FW_SOURCE], points[FW_TARGET], count);
}

static void frame_by_area(const preparation *self) {
    /* By a face if there is one. Else by the smaller, since the other may be a whole body. */
    fw_anatomy *const *both = self->anatomies;
    size_t side = both[FW_TARGET]->head_area < both[FW_SOURCE]->head_area ? FW_TARGET : FW_SOURCE;
    const fw_anatomy *own = both[fw_has_face(both[side]) || !fw_has_face(both[1 - side]) ? side : 1 - side];
    fw_pose frame = {fw_mat3_identity(), 1 / (RADIUS_PER_ROOT_AREA * sqrt(own->head_area)),
                     fw_centroid(own->surface->positions, own->surface->node_count), fw_vec(0, 0, 0)};
    if (fw_has_face(own)) {
        frame.scale = 1 / (0.65 * own->face.frame.span);
        frame.from_centre = fw_from_face(&own->face.frame, fw_vec(0, -0.4, 0));
    }
    self->heads[FW_SOURCE]->to_frame = self->heads[FW_TARGET]->to_frame = frame;
}

/* Carries a point of one head to the other, as the landmarks near it go: Shepard's interpolation. */
static fw_vec3 carry_point(const preparation *self, size_t from, fw_vec3 point) {
    const fw_pose *own = &self->heads[from]->to_frame;
    const fw_pose *other = &self->heads[1 - from]->to_frame;
    fw_vec3 place = fw_pose_point(own, point);
    fw_vec3 shift = {0};
    double total = 1;
    for (size_t i = 0; i < self->landmark_count; i++) {
        fw_vec3 here = fw_pose_point(own, self->meshes[from].landmarks[i].position);
        fw_vec3 there = fw_pose_point(other, self->meshes[1 - from].landmarks[i].position);
        double weight = pow(fw_distance2(here, place) + 0.1, -3);
        shift = fw_add_scaled(shift, fw_sub(there, here), weight);
        total += weight;
    }
    place = fw_add_scaled(place, shift, 1 / total);
    return fw_add_scaled(other->from_centre, fw_mat3_apply_transposed(&other->rotation, place), 1 / other->scale);
}

/* How far the middle of a head's face is from the middle of its landmarks. */
static double eccentricity(const preparation *self, size_t side) {
    const fw_anatomy *own = self->anatomies[side];
    if (!fw_has_face(own))
        return INFINITY;
    return fw_length(fw_pose_point(&self->heads[side]->to_frame, fw_from_face(&own->face.frame, fw_vec(0, -0.4, 0))));
}

/* A scan has no eyeballs to find its face by, so it borrows the other head's through the landmarks. */
static void share_face(const preparation *self) {
    size_t sure = eccentricity(self, FW_SOURCE) <= eccentricity(self, FW_TARGET) ? FW_SOURCE : FW_TARGET;
    const fw_face_frame *frame = &self->anatomies[sure]->face.frame;
    fw_anatomy *other = self->anatomies[1 - sure];
    if (!fw_has_face(self->anatomies[sure]) || other->hint)
        return;
    fw_vec3 eyes[2];
    double miss = fw_has_face(other) ? 0 : INFINITY;
    for (size_t side = 0; side < 2; side++) {
        eyes[side] = carry_point(self, sure, fw_from_face(frame, fw_vec(fw_eye_x(side), 0, 0)));
        if (fw_has_face(other))
            miss = fw_max(miss, fw_distance(fw_to_face(&other->face.frame, eyes[side]), fw_vec(fw_eye_x(side), 0, 0)));
    }
    if (miss < EYE_TOLERANCE || (self->landmark_count == 0 && fw_has_face(other)))
        return;
    fw_vec3 forward = fw_mat3_apply_transposed(&self->heads[1 - sure]->to_frame.rotation,
                                               fw_mat3_apply(&self->heads[sure]->to_frame.rotation, frame->forward));
    fw_anchor bridge = fw_bvh_closest(other->pieces->skin->bvh, fw_scale(fw_add(eyes[0], eyes[1]), 0.5)).anchor;
    fw_face_guess guess =
        fw_frame_face(other->surface, other->pieces, other->pieces->piece_of_node[bridge.vertices[0]], eyes, forward);
    if (guess.piece != FW_NONE || !fw_has_face(other))
        other->face = guess;
}

/* Landmarks all over a body ask for a fit of all of it. */
static bool are_landmarks_on_head(const preparation *self, size_t side) {
    for (size_t i = 0; i < self->landmark_count; i++)
        if (fw_length(fw_to_face(&self->anatomies[side]->face.frame, self->meshes[side].landmarks[i].position)) > 3)
            return false;
    return true;
}

static bool enter_frame(fw_context *ctx, void *argument, size_t side) {
    const preparation *self = argument;
    fw_head *head = self->heads[side];
    head->positions = FW_NEW_UNSET(ctx, self->arenas[side], fw_vec3, head->surface->node_count);
    head->lip_sides = FW_NEW(ctx, self->arenas[side], float, head->surface->node_count);
    head->is_left_out = FW_NEW(ctx, self->arenas[side], bool, head->surface->node_count);
    if (!head->positions || !head->lip_sides || !head->is_left_out ||
        !fw_complete_anatomy(ctx, self->arenas[side], self->anatomies[side]))
        return false;
    if (fw_has_face(head->anatomy) && head->anatomy->mouth_scale < 1 && !fw_shave(ctx, self->anatomies[side]))
        return false;
    const double *weights = self->meshes[side].weights;
    for (size_t n = 0; n < head->surface->node_count; n++) {
        head->positions[n] = fw_pose_point(&head->to_frame, head->surface->positions[n]);
        head->is_left_out[n] = weights && weights[head->surface->vertex_of_node[n]] <= 0;
    }
    head->focus = fw_has_face(head->anatomy) && are_landmarks_on_head(self, side) ? head->anatomy->on_head : NULL;
    return fw_laplacian_create_even(ctx, self->arenas[side], head->surface,
                                    FW_HEAD_SMOOTHING_LENGTH / head->to_frame.scale, &head->laplacian);
}

/* The corners of the mouth belong to both lips, so the sides fade toward them. */
static void mark_lips(const fw_head *head) {
    const fw_anatomy *anatomy = head->anatomy;
    double right = fw_place_of_anchor(anatomy, &anatomy->lips.upper[0]).x;
    double left = fw_place_of_anchor(anatomy, &anatomy->lips.upper[FW_RIM_POINTS - 1]).x;
    for (size_t n = 0; n < head->surface->node_count; n++) {
        fw_vec3 place = fw_place_of_node(anatomy, n);
        double across = fabs(2 * place.x - left - right) / (left - right);
        double weight = fw_ramp(across, 1, 0.7) * fw_ramp(fabs(place.y - anatomy->mouth_centre.y), 0.3, 0.15) *
                        fw_ramp(place.z - anatomy->mouth_centre.z, -0.6, -0.3);
        head->lip_sides[n] = (float)weight * (2 * anatomy->mouth[n].jaw_share - 1);
    }
}

static bool prepare(fw_context *ctx, preparation *self) {
    if (!fw_run_tasks(ctx, 2, survey, self))
        return false;
    if (self->landmark_count == 0)
        frame_by_area(self);
    else if (!frame_by_landmarks(ctx, self))
        return false;
    share_face(self);
    if (!fw_run_tasks(ctx, 2, enter_frame, self))
        return false;
    for (size_t side = 0; side < 2 && self->anatomies[0]->lips.is_found && self->anatomies[1]->lips.is_found; side++)
        mark_lips(self->heads[side]);
    return true;
}

bool fw_prepare_heads(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2], size_t landmark_count,
                      fw_head *heads[2]) {
    /* The heads are prepared side by side, and an arena serves one thread. */
    FW_SCOPED_ARENA(other);
    preparation self = {meshes, landmark_count, (fw_arena *[]){&other, arena}, heads, {NULL, NULL}};
    bool ok = prepare(ctx, &self);
    fw_arena_merge(arena, &other);
    return ok;
}
