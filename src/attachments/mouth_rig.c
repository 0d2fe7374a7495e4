/* Linear blend skinning on two bones, plus a screened harmonic correction that meets the lips. */
#include "attachments/mouth_rig.h"

#include <gsl/gsl_linalg.h>

#include "mesh/laplacian.h"
#include "numeric/linear_algebra.h"

/* How far into the mouth the lips draw the lining along, in eye spans. */
#define LINING_REACH 0.12
#define FIRM_PULL 1e8
#define TRUSTED_PULL 1e4
#define LEAST_PULL 1e-9
/* Teeth that go less than this share of the way with the chin were left out of their artist's shape. */
#define LEAST_FOLLOWING 0.3

struct fw_mouth_rig {
    const fw_anatomy *anatomy;
    fw_patch patch;
    bool *is_moved; /* these two have one entry a node of the patch */
    double *kept;   /* the share of a node's pull that is toward its own motion */
    fw_screened_laplacian laplacian;
    fw_box tongue_box;
};

/* A tongue bends along its length, so that alone has a square. It is too thin for its height to say anything. */
static void tongue_terms(const fw_anatomy *anatomy, fw_box box, uint32_t node, double terms[FW_TONGUE_TERMS]) {
    fw_vec3 offset = fw_sub(fw_scale(fw_place_of_node(anatomy, node), 2), fw_add(box.min, box.max));
    terms[0] = 1;
    terms[1] = fw_clamp(offset.x / fw_max(box.max.x - box.min.x, 0.1), -1.2, 1.2);
    terms[2] = fw_clamp(offset.z / fw_max(box.max.z - box.min.z, 0.1), -1.2, 1.2);
    terms[3] = terms[2] * terms[2];
}

fw_mouth_rig *fw_rig_mouth(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, const bool *is_moved,
                           const double *trusts) {
    fw_mouth_rig *self = FW_NEW(ctx, arena, fw_mouth_rig, 1);
    if (!self || !fw_surface_cut(ctx, arena, anatomy->surface, is_moved, &self->patch))
        return NULL;
    size_t count = self->patch.surface.node_count;
    double *pulls = FW_NEW_UNSET(ctx, arena, double, count);
    self->anatomy = anatomy;
    self->tongue_box = fw_box_of_tongue(anatomy);
    self->is_moved = FW_NEW_UNSET(ctx, arena, bool, count);
    self->kept = FW_NEW_UNSET(ctx, arena, double, count);
    if (!pulls || !self->is_moved || !self->kept)
        return NULL;

    /* The lips hold the correction at what they lack, teeth hold it at zero, and the lining lets it fade. */
    double reach = LINING_REACH * anatomy->mouth_scale * anatomy->size;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = self->patch.nodes[i];
        bool is_tooth = anatomy->mouth[node].role == FW_MOUTH_TEETH;
        double softness = anatomy->surface->areas[node] / (reach * reach) + LEAST_PULL;
        double trust = trusts && !is_tooth ? trusts[node] : 0;
        double to_rig = is_tooth ? FIRM_PULL : softness * (1 + 30 * (double)anatomy->mouth[node].tongue_share);
        double to_own = is_moved[node] ? TRUSTED_PULL * to_rig * pow(trust, 4) : FIRM_PULL * to_rig;
        self->is_moved[i] = is_moved[node];
        pulls[i] = fw_min(to_rig + to_own, FIRM_PULL);
        self->kept[i] = to_own / (to_rig + to_own);
    }
    return count == 0 || fw_laplacian_create(ctx, arena, &self->patch.surface, pulls, &self->laplacian) ? self : NULL;
}

fw_mouth_pose fw_mouth_pose_of_skin(const fw_anatomy *anatomy, const fw_vec3 *motions) {
    const fw_vec3 *positions = anatomy->surface->positions;
    fw_pose skull = fw_bone_pose(&anatomy->skull, positions, motions);
    return (fw_mouth_pose){.jaws = {skull, fw_jaw_pose(&anatomy->jaw, &skull, positions, motions)}};
}

static fw_vec3 motion_with_jaws(const fw_anatomy *anatomy, const fw_mouth_pose *pose, uint32_t node) {
    fw_vec3 position = anatomy->surface->positions[node];
    double share = anatomy->mouth[node].jaw_share;
    return fw_add_scaled(fw_scale(fw_pose_motion(&pose->jaws[0], position), 1 - share),
                         fw_pose_motion(&pose->jaws[1], position), share);
}

/* Ridge regression of what the jaw leaves unexplained. */
static void fit_tongue(const fw_anatomy *anatomy, const fw_vec3 *motions, fw_mouth_pose *pose) {
    double normal[FW_TONGUE_TERMS][FW_TONGUE_TERMS] = {{0}};
    fw_box box = fw_box_of_tongue(anatomy);
    for (size_t i = 0; i < anatomy->tongue.count; i++) {
        uint32_t node = anatomy->tongue.nodes[i];
        fw_vec3 own = fw_sub(motions[node], motion_with_jaws(anatomy, pose, node));
        double terms[FW_TONGUE_TERMS];
        tongue_terms(anatomy, box, node, terms);
        for (size_t j = 0; j < FW_TONGUE_TERMS; j++) {
            pose->tongue[j] = fw_add_scaled(pose->tongue[j], own, terms[j]);
            for (size_t k = 0; k < FW_TONGUE_TERMS; k++)
                normal[j][k] += terms[j] * terms[k];
        }
    }
    for (size_t j = 0; j < FW_TONGUE_TERMS; j++)
        normal[j][j] += 0.01;
    gsl_matrix_view matrix = gsl_matrix_view_array((double *)normal, FW_TONGUE_TERMS, FW_TONGUE_TERMS);
    fw_prepare_gsl();
    gsl_linalg_cholesky_decomp1(&matrix.matrix);
    for (size_t k = 0; k < 3; k++) {
        gsl_vector_view column = gsl_vector_view_array_with_stride((double *)pose->tongue + k, 3, FW_TONGUE_TERMS);
        gsl_linalg_cholesky_svx(&matrix.matrix, &column.vector);
    }

    /* A tongue that merely lags behind its jaw does nothing of its own. */
    fw_vec3 lips = fw_from_face(&anatomy->face.frame, anatomy->mouth_centre);
    double of_tip = fw_length(fw_motion_of_tongue_tip(pose));
    double of_jaw = fw_length(fw_pose_motion(&pose->jaws[1], lips));
    for (size_t j = 0; j < FW_TONGUE_TERMS && of_jaw > 0; j++)
        pose->tongue[j] = fw_scale(pose->tongue[j], fw_ramp(of_tip / of_jaw, 0.6, 0.9));
}

fw_mouth_pose fw_mouth_pose_of_all(const fw_anatomy *anatomy, const fw_vec3 *motions) {
    const fw_vec3 *positions = anatomy->surface->positions;
    fw_mouth_pose pose = fw_mouth_pose_of_skin(anatomy, motions);

    /* Welded upper teeth are told from the lining too roughly to speak for the skull. */
    if (anatomy->teeth[0].count > 0 && !anatomy->has_welded_teeth)
        pose.jaws[0] = fw_bone_pose(&anatomy->teeth[0], positions, motions);
    if (anatomy->teeth[1].count > 0) {
        fw_vec3 lips = fw_from_face(&anatomy->face.frame, anatomy->mouth_centre);
        fw_pose teeth = fw_bone_pose(&anatomy->teeth[1], positions, motions);
        fw_vec3 of_chin = fw_pose_motion(&pose.jaws[1], lips);
        double by_chin = fw_length(of_chin);

        /* A jaw that is shut cannot rise, so a chin that does is only pushed up by its muscle. */
        if (by_chin < 0.1 * anatomy->size || fw_dot(of_chin, anatomy->face.frame.up) > 0.5 * by_chin ||
            fw_length(fw_pose_motion(&teeth, lips)) > LEAST_FOLLOWING * by_chin)
            pose.jaws[1] = teeth;
    }
    fit_tongue(anatomy, motions, &pose);
    return pose;
}

static fw_vec3 rigged_motion(const fw_mouth_rig *self, const fw_mouth_pose *pose, uint32_t node) {
    fw_vec3 motion = motion_with_jaws(self->anatomy, pose, node);
    double share = self->anatomy->mouth[node].tongue_share;
    if (share == 0 || self->anatomy->tongue.count == 0)
        return motion;
    double terms[FW_TONGUE_TERMS];
    tongue_terms(self->anatomy, self->tongue_box, node, terms);
    for (size_t j = 0; j < FW_TONGUE_TERMS; j++)
        motion = fw_add_scaled(motion, pose->tongue[j], share * terms[j]);
    return motion;
}

bool fw_move_mouth(fw_context *ctx, const fw_mouth_rig *rig, const fw_mouth_pose *pose, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    size_t count = rig->patch.surface.node_count;
    fw_vec3 *corrections = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    if (!corrections || count == 0)
        return corrections;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = rig->patch.nodes[i];
        fw_vec3 rigged = rigged_motion(rig, pose, node);
        corrections[i] = fw_scale(fw_sub(motions[node], rigged), rig->kept[i]);
        if (rig->is_moved[i])
            motions[node] = rigged;
    }
    fw_laplacian_smooth(&rig->laplacian, corrections);
    for (size_t i = 0; i < count; i++) {
        uint32_t node = rig->patch.nodes[i];
        if (rig->is_moved[i] && rig->anatomy->mouth[node].role != FW_MOUTH_TEETH)
            motions[node] = fw_add(motions[node], corrections[i]);
    }
    return true;
}
