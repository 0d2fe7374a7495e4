/* The registration that a transfer uses brings the features together, the skin is then drawn onto the surface, and the
 * loose pieces are put back in. */
#include "wrap/wrap.h"

#include <gsl/gsl_statistics_double.h>

#include "registration/nonrigid_icp.h"
#include "registration/skull_alignment.h"
#include "wrap/seating.h"
#include "wrap/stillness.h"
#include "wrap/surface_fit.h"

/* In the unit of a fit: how far a vertex of a large mesh may go to meet the reference's own detail. */
#define DETAIL_REACH 0.012
/* A fit that leaves half of the face farther off has found no face at all. */
#define HOPELESS_GAP 0.25
/* Two scans of one person have skulls that fit within a third of a millimetre, and no two people do. */
#define SAME_SKULL 0.005

enum {
    GAP_SAMPLES = 2000,
    ALIGNMENT_POINTS = 200
};

typedef struct wrapper {
    const fw_marked_mesh *meshes;
    fw_head heads[2];
    fw_pins pins;
    fw_vec3 *fitted; /* one a node of the mesh, in the frame of the fit, as is the next */
    double *holds;
    const fw_bvh *reference; /* all of its triangles, in its own frame */
    fw_vec3 *positions;
    bool is_same_person;
} wrapper;

/* Finds the reference's pose. If both are one person, the fit starts from that, since the landmarks would take an open
 * jaw for a longer head. */
static bool align_skulls(fw_context *ctx, wrapper *self, size_t landmark_count, bool with_scale, fw_pose *pose) {
    fw_head *own = &self->heads[FW_SOURCE];
    const fw_head *other = &self->heads[FW_TARGET];
    fw_vec3 points[2][ALIGNMENT_POINTS];
    size_t total = landmark_count ? landmark_count : own->surface->node_count;
    size_t count = 0;
    for (size_t i = 0; i < total; i += fw_divide_up(total, ALIGNMENT_POINTS), count++)
        for (size_t side = 0; side < 2; side++)
            points[side][count] =
                landmark_count ? self->meshes[side].landmarks[i].position : own->surface->positions[i];
    double gap = 0;
    if (!fw_align_surfaces(ctx, own->pieces->skin, other->pieces->skin, points[0], points[1], count, with_scale, pose,
                           &gap))
        return false;

    self->is_same_person = gap * other->to_frame.scale < SAME_SKULL && fw_has_face(own->anatomy);
    if (!self->is_same_person)
        return true;
    fw_pose there = fw_pose_inverse(pose);
    own->to_frame = (fw_pose){there.rotation, there.scale * other->to_frame.scale, there.from_centre,
                              fw_pose_point(&other->to_frame, there.to_centre)};
    for (size_t n = 0; n < own->surface->node_count; n++)
        own->positions[n] = fw_pose_point(&own->to_frame, own->surface->positions[n]);
    return true;
}

static bool fit_skin(fw_context *ctx, wrapper *self, double stiffness) {
    FW_SCOPED_ARENA(scratch);
    const fw_head *own = &self->heads[FW_SOURCE];
    fw_head *other = &self->heads[FW_TARGET];
    size_t count = own->surface->node_count;
    const double *given = self->meshes[FW_SOURCE].weights;
    double *weights = given ? FW_NEW_UNSET(ctx, &scratch, double, count) : NULL;
    fw_described_surface reference;
    if ((given && !weights) || !fw_describe_surface(ctx, &scratch, other, FW_PIECE_SKIN, other->positions, &reference))
        return false;
    for (size_t n = 0; given && n < count; n++)
        weights[n] = given[own->surface->vertex_of_node[n]];
    memcpy(self->fitted, own->positions, count * sizeof *self->fitted);
    fw_described_surface skin;
    if (!fw_describe_surface(ctx, &scratch, own, FW_PIECE_SKIN, self->fitted, &skin) ||
        (self->is_same_person && !fw_pin_still_skin(ctx, &skin, &reference, &self->pins)) ||
        !fw_nonrigid_icp(ctx, &skin, &reference, &self->pins))
        return false;

    /* The warp means nothing far from the head that it was fitted to, so a body keeps its shape. */
    for (size_t n = 0; own->focus && n < count; n++)
        if (fw_kind_of_node(own->pieces, n) == FW_PIECE_SKIN)
            self->fitted[n] =
                fw_add_scaled(own->positions[n], fw_sub(self->fitted[n], own->positions[n]), own->focus[n]);
    return fw_fit_surface(ctx, &skin, &reference, weights, stiffness, self->holds);
}

/* Turns the fit into motions in the mesh's own frame, seats the pieces, and gives each vertex its place. */
static bool place_vertices(fw_context *ctx, const wrapper *self, bool is_expression) {
    FW_SCOPED_ARENA(scratch);
    const fw_head *own = &self->heads[FW_SOURCE];
    const fw_mesh *mesh = self->meshes[FW_SOURCE].mesh;
    fw_vec3 *motions = FW_NEW_UNSET(ctx, &scratch, fw_vec3, own->surface->node_count);
    if (!motions)
        return false;
    fw_pose to_reference = fw_pose_inverse(&self->heads[FW_TARGET].to_frame);
    fw_pose back = fw_pose_inverse(&own->to_frame);
    for (size_t n = 0; n < own->surface->node_count; n++)
        motions[n] = fw_sub(fw_pose_point(&back, self->fitted[n]), own->surface->positions[n]);
    if (!fw_seat_pieces(ctx, own->anatomy, is_expression, motions) ||
        !fw_surface_to_vertices(ctx, own->surface, motions, self->positions))
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        self->positions[v] =
            fw_pose_point(&to_reference, fw_pose_point(&own->to_frame, fw_add(mesh->positions[v], self->positions[v])));
    return true;
}

typedef struct detailing {
    const wrapper *wrapper;
    const fw_vec3 *holds; /* one a vertex, in x */
    double reach, share;
} detailing;

static void add_detail_range(void *argument, size_t begin, size_t end) {
    const detailing *self = argument;
    const wrapper *job = self->wrapper;
    const double *weights = job->meshes[FW_SOURCE].weights;
    for (size_t v = begin; v < end; v++) {
        double hold = fw_ramp(self->holds[v].x, 0.3, 0.8) * self->share * (weights && weights[v] < 1 ? 0 : 1);
        if (hold == 0)
            continue;
        fw_match match = fw_bvh_search(job->reference,
                                       &(fw_query){.point = job->positions[v], .max_cost = self->reach * self->reach});
        if (match.triangle == FW_NONE)
            continue;
        fw_vec3 gap =
            fw_sub(fw_anchor_sample(&match.anchor, job->meshes[FW_TARGET].mesh->positions), job->positions[v]);
        job->positions[v] = fw_add_scaled(job->positions[v], gap, hold * fw_ramp(fw_length(gap) / self->reach, 1, 0.5));
    }
}

/* Large meshes were fitted as coarse copies, which lack their finest folds. */
static bool add_detail(fw_context *ctx, const wrapper *self, double stiffness) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = self->heads[FW_SOURCE].surface;
    fw_vec3 *of_nodes = FW_NEW(ctx, &scratch, fw_vec3, surface->node_count);
    fw_vec3 *holds = FW_NEW_UNSET(ctx, &scratch, fw_vec3, surface->vertex_count);
    if (!of_nodes || !holds)
        return false;
    for (size_t n = 0; n < surface->node_count; n++)
        of_nodes[n].x = self->holds[n];
    detailing job = {self, holds, DETAIL_REACH / self->heads[FW_TARGET].to_frame.scale, fw_ramp(stiffness, 3, 1)};
    return fw_surface_to_vertices(ctx, surface, of_nodes, holds) &&
           fw_parallel_for(ctx, surface->vertex_count, 2048, add_detail_range, &job);
}

/* From the mesh's face, wherever the reference has a surface under it. */
static bool measure_gaps(fw_context *ctx, const wrapper *self, fw_wrapping *wrapping) {
    const fw_head *own = &self->heads[FW_SOURCE];
    const fw_head *other = &self->heads[FW_TARGET];
    const fw_anatomy *anatomy = own->anatomy;
    double gaps[GAP_SAMPLES];
    size_t count = 0;
    for (size_t n = 0; n < own->surface->node_count && count < GAP_SAMPLES;
         n += fw_divide_up(own->surface->node_count, 2 * GAP_SAMPLES)) {
        if (!fw_surface_has_node(own->pieces->skin, n) || own->is_left_out[n] ||
            (fw_has_face(anatomy) &&
             (anatomy->mouth[n].role != FW_MOUTH_OUTSIDE || fw_expressiveness(fw_place_of_node(anatomy, n)) < 1 ||
              !fw_faces_outward(anatomy, n))))
            continue;
        fw_vec3 point = self->positions[own->surface->vertex_of_node[n]];
        fw_match match = fw_bvh_closest(other->pieces->skin->bvh, point);
        if (match.cost == 0 || !fw_anchor_is_on_border(other->pieces->skin, &match.anchor))
            gaps[count++] = sqrt(self->reference ? fw_bvh_closest(self->reference, point).cost : match.cost);
    }
    if (count == 0 || (wrapping->median_gap = gsl_stats_median(gaps, 1, count)) * other->to_frame.scale > HOPELESS_GAP)
        return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                       self->pins.count
                           ? "mesh cannot be fitted to reference; check that the landmarks pair up and lie on them"
                           : "mesh and reference do not overlap; pair them with landmarks and targets");
    wrapping->gap_95 = gsl_stats_select(gaps, 1, count, count * 95 / 100);
    wrapping->eye_span = fw_has_face(other->anatomy) ? other->anatomy->size : 0;
    return true;
}

bool fw_wrap(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2], size_t landmark_count,
             const fw_wrap_settings *settings, fw_wrapping *wrapping) {
    FW_SCOPED_ARENA(scratch);
    wrapper *self = FW_NEW(ctx, &scratch, wrapper, 1);
    if (!self ||
        !fw_prepare_heads(ctx, &scratch, meshes, landmark_count, (fw_head *[]){&self->heads[0], &self->heads[1]}))
        return false;
    const fw_head *own = &self->heads[FW_SOURCE];
    const fw_head *other = &self->heads[FW_TARGET];
    self->meshes = meshes;
    self->fitted = FW_NEW_UNSET(ctx, &scratch, fw_vec3, own->surface->node_count);
    self->holds = FW_NEW(ctx, &scratch, double, own->surface->node_count);
    self->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, own->surface->vertex_count);
    *wrapping = (fw_wrapping){.positions = self->positions};
    if (!self->fitted || !self->holds || !self->positions ||
        !align_skulls(ctx, self, landmark_count, !settings->keeps_scale, &wrapping->to_mesh) ||
        !fw_choose_pins(ctx, own, other, meshes, landmark_count, &self->pins) ||
        !fit_skin(ctx, self, settings->stiffness) || !place_vertices(ctx, self, settings->is_expression))
        return false;

    if (own->surface->point_of_vertex || other->surface->point_of_vertex) {
        const fw_mesh *reference = meshes[FW_TARGET].mesh;
        const uint32_t *triangles = fw_mesh_triangles(ctx, &scratch, reference);
        self->reference =
            triangles ? fw_bvh_build(ctx, &scratch, reference->positions, triangles, fw_mesh_triangle_count(reference))
                      : NULL;
        if (!self->reference || !add_detail(ctx, self, settings->stiffness))
            return false;
    }
    return measure_gaps(ctx, self, wrapping);
}
