#include "transfer/overlap.h"

#include <gsl/gsl_statistics_double.h>

/* Samples are densest within this of a landmark. */
#define FACE_REACH 0.3
/* Skins are one if this share of either lies within a third of a millimetre of the other. */
#define COINCIDENT_SHARE 0.8
#define COINCIDENT_GAP 0.005
/* Meshes overlap if this share of either lies within this share of the smaller's size of the other. Two people in one
 * place come nowhere near that. */
#define OVERLAP_SHARE 0.25
#define OVERLAP_GAP 1e-4

enum {
    GAP_SAMPLES = 200
};

static bool check_lying_on(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *other, double gap, bool *lies_on) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 points[GAP_SAMPLES];
    size_t count = 0;
    size_t sampled = 0;
    for (size_t v = 0; v < mesh->vertex_count; v += fw_divide_up(mesh->vertex_count, GAP_SAMPLES), sampled++)
        if (fw_box_distance2(&other->bounds, mesh->positions[v]) <= gap * gap)
            points[count++] = mesh->positions[v];
    if ((double)count < OVERLAP_SHARE * (double)sampled || other->face_count == 0)
        return true;

    const uint32_t *triangles = fw_mesh_triangles(ctx, &scratch, other);
    const fw_bvh *bvh =
        triangles ? fw_bvh_build(ctx, &scratch, other->positions, triangles, fw_mesh_triangle_count(other)) : NULL;
    size_t near = 0;
    for (size_t i = 0; bvh && i < count; i++)
        near += fw_bvh_search(bvh, &(fw_query){.point = points[i], .max_cost = gap * gap}).triangle != FW_NONE;
    *lies_on = (double)near >= OVERLAP_SHARE * (double)sampled;
    return bvh;
}

bool fw_check_overlap(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, bool *overlap) {
    double gap = OVERLAP_GAP * fw_min(fw_box_diagonal(a->bounds), fw_box_diagonal(b->bounds));
    *overlap = false;
    return check_lying_on(ctx, b, a, gap, overlap) && (*overlap || check_lying_on(ctx, a, b, gap, overlap));
}

bool fw_measure_gap(fw_context *ctx, const fw_described_surface *from, const fw_described_surface *to, fw_foci foci,
                    double quantile, double *gap) {
    FW_SCOPED_ARENA(scratch);
    size_t count = GAP_SAMPLES;
    const uint32_t *nodes = fw_farthest_point_sample(ctx, &scratch, from, foci, FACE_REACH, &count);
    if (!nodes)
        return false;
    double distances2[GAP_SAMPLES];
    for (size_t i = 0; i < count; i++)
        distances2[i] = fw_bvh_closest(to->surface->bvh, from->surface->positions[nodes[i]]).cost;
    *gap = count ? sqrt(gsl_stats_select(distances2, 1, count, (size_t)(quantile * (double)count))) : 0;
    return true;
}

bool fw_check_coincidence(fw_context *ctx, const fw_described_surface *source, const fw_described_surface *target,
                          fw_foci foci, bool *is_coincident) {
    /* With landmarks, a likeness is not enough: two faces of one family may differ only around the eyes. */
    double limit = foci.count ? COINCIDENT_GAP / 100 : COINCIDENT_GAP;
    double gap = 0;
    if (!fw_measure_gap(ctx, target, source, foci, foci.count ? 0.98 : COINCIDENT_SHARE, &gap) ||
        (gap > limit && foci.count == 0 && !fw_measure_gap(ctx, source, target, foci, COINCIDENT_SHARE, &gap)))
        return false;
    *is_coincident = gap <= limit;
    return true;
}

bool fw_is_worn_on(const fw_head *mesh, const fw_head *head) {
    const fw_anatomy *anatomy = head->anatomy;
    if (!fw_has_face(anatomy))
        return false;

    /* A face has skin on its nose and both cheeks. */
    fw_front_view view = {.frame = &anatomy->face.frame, .bvh = mesh->pieces->skin->bvh};
    size_t covered = 0;
    for (int column = -1; column <= 1; column++)
        covered += fabs(fw_look_at(&view, 0.35 * column, 0.4 * anatomy->mouth_centre.y).z) < 0.5;
    if (covered >= 2)
        return false;

    /* What is nowhere near the head is in another place or unit, and needs landmarks. */
    for (size_t n = 0; n < mesh->surface->node_count; n += fw_divide_up(mesh->surface->node_count, GAP_SAMPLES))
        if (fw_bvh_closest(head->surface->bvh, mesh->surface->positions[n]).cost < pow(0.2 * anatomy->size, 2))
            return true;
    return false;
}
