#include "landmarks/own_rig.h"

#include <fnmatch.h>

#include "numeric/linear_algebra.h"

/* Each eye's vertices lie within this share of the distance between the eyes, as a root mean square. */
#define MOST_SPREAD 0.4

/* As ARKit, VRM, VRoid, VRChat and MikuMikuDance spell them. */
static const char *const BLINKS[] = {"*blink*", "*eye*close*", "まばたき", NULL};
static const char *const EYE_JOINTS[] = {"*eye*", "左目", "右目", NULL};
static const char *const NO_EYE_JOINTS[] = {"*brow*", "*glass*", "*wear*", NULL};
static const char *const VOWELS[] = {"a", "a[ah]", "*[._]a", "*[._]a[ah]", "あ", "*mouth*open*", NULL};

static bool matches(const char *const *patterns, const char *name) {
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

/* False if there is no blink. `down` is the way that the lids close, or zero if they meet halfway. */
static bool weigh_blinks(const fw_mesh *mesh, double *weights, fw_vec3 *down) {
    fw_vec3 sum = {0};
    double total = 0;
    for (const fw_shape *shape = mesh->shapes; shape && shape < mesh->shapes + mesh->shape_count; shape++) {
        for (size_t i = 0, count = matches(BLINKS, shape->name) ? shape->count : 0; i < count; i++) {
            weights[shape->vertices[i]] += fw_length(shape->deltas[i]);
            total += fw_length(shape->deltas[i]);
            sum = fw_add(sum, shape->deltas[i]);
        }
    }
    *down = fw_length(sum) > total / 2 ? sum : fw_vec(0, 0, 0);
    return total > 0;
}

static bool weigh_eye_joints(fw_context *ctx, const fw_mesh *mesh, double *weights) {
    FW_SCOPED_ARENA(scratch);
    bool *is_eye = FW_NEW(ctx, &scratch, bool, mesh->joint_count);
    for (size_t j = 0; is_eye && j < mesh->joint_count; j++)
        is_eye[j] = matches(EYE_JOINTS, mesh->joints[j].name) && !matches(NO_EYE_JOINTS, mesh->joints[j].name);
    for (size_t v = 0; is_eye && mesh->joint_count > 0 && v < mesh->vertex_count; v++)
        for (size_t i = mesh->influence_starts[v]; i < mesh->influence_starts[v + 1]; i++)
            weights[v] += is_eye[mesh->influences[i].joint] ? mesh->influences[i].weight : 0;
    return is_eye != NULL;
}

/* Cuts the weighted vertices in two across their longest axis. False unless that leaves two compact clusters. */
static bool split_in_two(const fw_mesh *mesh, const double *weights, fw_vec3 centres[2]) {
    fw_vec3 mean = {0};
    double total = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mean = fw_add_scaled(mean, mesh->positions[v], weights[v]);
        total += weights[v];
    }
    if (!isnormal(total))
        return false;
    mean = fw_scale(mean, 1 / total);

    fw_mat3 covariance = {0};
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fw_vec3 offset = fw_sub(mesh->positions[v], mean);
        fw_mat3_add_outer(&covariance, fw_scale(offset, weights[v] / total), offset);
    }
    double variances[3];
    double axes[9];
    fw_symmetric_eigen((const double *)&covariance, 3, variances, axes);

    double shares[2] = {0, 0};
    centres[0] = centres[1] = fw_vec(0, 0, 0);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        size_t side = fw_dot(fw_sub(mesh->positions[v], mean), fw_vec(axes[0], axes[1], axes[2])) > 0;
        centres[side] = fw_add_scaled(centres[side], mesh->positions[v], weights[v] / total);
        shares[side] += weights[v] / total;
    }
    if (fw_min(shares[0], shares[1]) < 0.3)
        return false;
    for (size_t side = 0; side < 2; side++)
        centres[side] = fw_scale(centres[side], 1 / shares[side]);
    double apart2 = fw_distance2(centres[0], centres[1]);
    double within2 = variances[0] + variances[1] + variances[2] - shares[0] * shares[1] * apart2;
    return within2 < MOST_SPREAD * MOST_SPREAD * apart2;
}

/* The way from the rest of the head to the eyes. Triangles count by their area, since a face has the most vertices. */
static fw_vec3 outward_at(const fw_mesh *mesh, fw_vec3 middle, double reach) {
    fw_vec3 sum = {0};
    for (size_t f = 0; f < mesh->face_count; f++) {
        fw_vec3 offset = fw_sub(middle, mesh->positions[mesh->corners[mesh->face_starts[f]]]);
        if (fw_length(offset) < reach)
            sum = fw_add_scaled(sum, offset, fw_length(fw_mesh_face_normal(mesh, mesh->positions, f)));
    }
    return sum;
}

bool fw_lead_from_rig(fw_context *ctx, const fw_mesh *mesh, fw_lead *lead) {
    FW_SCOPED_ARENA(scratch);
    *lead = (fw_lead){0};
    if (mesh->shape_count == 0 && mesh->joint_count == 0)
        return true;
    double *weights = FW_NEW(ctx, &scratch, double, mesh->vertex_count);
    if (!weights)
        return false;
    fw_vec3 down;
    fw_vec3 eyes[2];
    if (!weigh_blinks(mesh, weights, &down) && !weigh_eye_joints(ctx, mesh, weights))
        return false;
    if (!split_in_two(mesh, weights, eyes))
        return true;

    /* Unless a blink says otherwise, up is away from the body. Which eye is the left one follows from which way is out.
     */
    fw_vec3 middle = fw_centroid(eyes, 2);
    fw_vec3 up = fw_is_zero(down) ? outward_at(mesh, middle, INFINITY) : fw_scale(down, -1);
    fw_vec3 forward = fw_normalize(fw_cross(fw_sub(eyes[1], eyes[0]), up));
    bool is_swapped = fw_dot(forward, outward_at(mesh, middle, 3 * fw_distance(eyes[0], eyes[1]))) < 0;
    *lead = (fw_lead){{eyes[is_swapped], eyes[!is_swapped]}, fw_scale(forward, is_swapped ? -1 : 1)};
    return true;
}

double fw_mouth_height_from_rig(const fw_mesh *mesh, const fw_face_frame *frame) {
    for (size_t s = 0; s < mesh->shape_count; s++) {
        const fw_shape *shape = &mesh->shapes[s];
        double sum = 0;
        double total = 0;

        /* The lower lip moves most. */
        for (size_t i = 0, count = matches(VOWELS, shape->name) ? shape->count : 0; i < count; i++) {
            fw_vec3 place = fw_to_face(frame, mesh->positions[shape->vertices[i]]);
            double weight = fabs(place.x) < 0.3 && place.z > -0.3 ? fw_length2(shape->deltas[i]) : 0;
            sum += weight * place.y;
            total += weight;
        }
        if (total > 0)
            return sum / total;
    }
    return NAN;
}
