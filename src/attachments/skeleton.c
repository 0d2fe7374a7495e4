#include "attachments/skeleton.h"

#include "anatomy/bones.h"
#include "mesh/laplacian.h"
#include "numeric/linear_algebra.h"
#include "numeric/matrix.h"

/* In widths of the mouth, from the plane between its rows: where a row's gum has begun, where the lips have ended, and
 * how far the chin and the jaw reach. */
#define GUM_HEIGHT 0.15
#define LIP_HEIGHT 0.3
#define CHIN_REACH 0.8
#define JAW_REACH 1.05
/* Where a jaw is hinged: behind the middle of the teeth, and toward the other row. */
#define HINGE_DEPTH 0.9
#define HINGE_HEIGHT 0.3
#define ROW_PULL 1e6
#define LEAST_PULL 1e-9

enum {
    MAX_CLUSTERS = 16,
    RAYS_PER_TASK = 512
};

typedef struct cluster {
    fw_box box;
    bool has_rows;
    fw_vec3 centre, axis; /* the plane between the rows */
    double width;
    fw_bone skull;
    fw_jaw rows[2]; /* either may turn out to be the one that moves */
} cluster;

struct fw_skeleton {
    const fw_surface *surface;
    size_t count;
    cluster clusters[MAX_CLUSTERS];
    fw_lists nodes; /* the carried ones of each cluster */
    double *shares; /* for each node, how much it belongs to the second row */
};

typedef struct builder {
    fw_skeleton *skeleton;
    const fw_surface *surface;
    const fw_pieces *pieces;
    uint32_t *cluster_of_piece;
    double *outer_areas; /* one a node; 0 but on skin near a mouth that is seen from outside */
    double *weights;
    bool *bends; /* one a node */
} builder;

static fw_vec3 box_centre(fw_box box) {
    return fw_scale(fw_add(box.min, box.max), 0.5);
}

static bool boxes_meet(fw_box a, fw_box b) {
    double margin = 0.2 * fw_min(fw_box_diagonal(a), fw_box_diagonal(b));
    for (size_t k = 0; k < 3; k++)
        if (a.min.axis[k] > b.max.axis[k] + margin || b.min.axis[k] > a.max.axis[k] + margin)
            return false;
    return true;
}

static void include_box(fw_box *box, fw_box other) {
    fw_box_include(box, other.min);
    fw_box_include(box, other.max);
}

static uint32_t nearest_cluster(const fw_skeleton *skeleton, fw_vec3 point) {
    uint32_t best = 0;
    for (uint32_t c = 1; c < skeleton->count; c++)
        if (fw_box_distance2(&skeleton->clusters[c].box, point) <
            fw_box_distance2(&skeleton->clusters[best].box, point))
            best = c;
    return best;
}

static void find_clusters(const builder *self, const bool *is_carried) {
    fw_skeleton *skeleton = self->skeleton;
    for (size_t p = 0; p < self->pieces->count; p++) {
        if (!is_carried[fw_piece_nodes(self->pieces, p)[0]])
            continue;
        fw_box box = self->pieces->boxes[p];
        for (size_t c = skeleton->count; c-- > 0;) {
            if (boxes_meet(box, skeleton->clusters[c].box)) {
                include_box(&box, skeleton->clusters[c].box);
                skeleton->clusters[c].box = skeleton->clusters[--skeleton->count].box;
            }
        }
        if (skeleton->count < MAX_CLUSTERS)
            skeleton->clusters[skeleton->count++].box = box;
        else
            include_box(&skeleton->clusters[nearest_cluster(skeleton, box_centre(box))].box, box);
    }
    for (size_t p = 0; p < self->pieces->count; p++)
        if (is_carried[fw_piece_nodes(self->pieces, p)[0]])
            self->cluster_of_piece[p] = nearest_cluster(skeleton, box_centre(self->pieces->boxes[p]));
}

typedef struct lookout {
    const builder *builder;
    const cluster *mouth;
} lookout;

/* The lining of the mouth and of the eye sockets says little about the bones, and landmarks seldom move it. */
static void find_outer_skin(void *argument, size_t begin, size_t end) {
    const builder *self = ((const lookout *)argument)->builder;
    const cluster *mouth = ((const lookout *)argument)->mouth;
    const fw_surface *skin = self->pieces->skin;
    for (size_t n = begin; n < end; n++) {
        if (!(skin->areas[n] > 0) || fw_distance(skin->positions[n], mouth->centre) > 1.5 * mouth->width)
            continue;
        fw_vec3 out = fw_scale(skin->normals[n], self->pieces->is_inverted ? -1 : 1);
        fw_vec3 start = fw_add_scaled(skin->positions[n], out, 0.05 * sqrt(skin->areas[n]));
        self->outer_areas[n] = fw_bvh_cast(skin->bvh, start, out).side == FW_HIT_NOTHING ? skin->areas[n] : 0;
    }
}

static double height_over(const cluster *mouth, fw_vec3 point) {
    return fw_dot(fw_sub(point, mouth->centre), mouth->axis) / mouth->width;
}

/* Gums or a tongue: a piece that outweighs the teeth, and would tilt their plane. FW_NONE if there is none. */
static size_t find_bulk(const builder *self, size_t index) {
    size_t largest = FW_NONE;
    size_t count = 0;
    double areas[2] = {0};
    for (size_t p = 0; p < self->pieces->count; p++) {
        if (self->cluster_of_piece[p] != index)
            continue;
        count++;
        largest = self->pieces->areas[p] > areas[0] ? p : largest;
        areas[1] = fw_max(areas[1], fw_min(areas[0], self->pieces->areas[p]));
        areas[0] = fw_max(areas[0], self->pieces->areas[p]);
    }
    return count > 2 && areas[0] > 1.5 * areas[1] ? largest : FW_NONE;
}

/* Two arches, one on the other, spread least along the axis that joins them. */
static void find_plane(const builder *self, size_t index, cluster *mouth) {
    const fw_surface *surface = self->surface;
    double total = 0;
    size_t bulk = find_bulk(self, index);
    fw_mat3 spread = {0};
    for (size_t n = 0; n < surface->node_count; n++) {
        uint32_t piece = self->pieces->piece_of_node[n];
        if (self->cluster_of_piece[piece] != index || piece == bulk || !(surface->areas[n] > 0))
            continue;
        fw_vec3 offset = fw_sub(surface->positions[n], mouth->centre);
        double share = surface->areas[n] / (total += surface->areas[n]);
        mouth->centre = fw_add_scaled(mouth->centre, offset, share);
        fw_mat3_add_outer(&spread, fw_scale(offset, surface->areas[n] * (1 - share)), offset);
    }
    double variances[3];
    fw_mat3 axes;
    fw_symmetric_eigen((const double *)&spread, 3, variances, (double *)&axes);
    mouth->axis = axes.rows[2];
    mouth->width = sqrt(12 * variances[0] / total);
    /* Where each arch is one piece, Fisher's discriminant parts them, however shallow they are. */
    fw_vec3 arch = {0};
    size_t arches = 0;
    for (size_t p = 0; p < self->pieces->count; p++) {
        if (self->cluster_of_piece[p] != index || p == bulk || arches++ > 0)
            continue;
        const uint32_t *nodes = fw_piece_nodes(self->pieces, p);
        for (size_t i = 0; i < fw_piece_size(self->pieces, p); i++)
            arch = fw_add_scaled(arch, fw_sub(surface->positions[nodes[i]], mouth->centre), surface->areas[nodes[i]]);
    }
    fw_mat3 inverse;
    if (arches == 2 && fw_mat3_invert(&spread, &inverse))
        mouth->axis = fw_normalize(fw_mat3_apply(&inverse, arch));
}

/* Gives each piece to a row, or marks it as bending. There are rows if each has a piece that is clearly its own,
 * and this is no eye. */
static void split_into_rows(const builder *self, size_t index, cluster *mouth) {
    const fw_surface *surface = self->surface;
    double owned[2] = {0};
    double round = 0;
    double total = 0;
    for (size_t p = 0; p < self->pieces->count; p++) {
        if (self->cluster_of_piece[p] != index)
            continue;
        const uint32_t *nodes = fw_piece_nodes(self->pieces, p);
        double area = self->pieces->areas[p];
        double sides[2] = {0};
        double gums[2] = {0};
        for (size_t i = 0; i < fw_piece_size(self->pieces, p); i++) {
            double height = height_over(mouth, surface->positions[nodes[i]]);
            sides[height > 0] += surface->areas[nodes[i]];
            gums[height > 0] += fabs(height) > GUM_HEIGHT ? surface->areas[nodes[i]] : 0;
        }
        bool row = sides[1] > sides[0];
        owned[row] += sides[row] > 0.6 * area ? area : 0;
        round += self->pieces->is_ball[p] ? area : 0;
        total += area;
        for (size_t i = 0; i < fw_piece_size(self->pieces, p); i++) {
            self->skeleton->shares[nodes[i]] = row;
            self->bends[nodes[i]] = fw_min(gums[0], gums[1]) > 0.1 * area;
        }
    }
    mouth->has_rows = fw_min(owned[0], owned[1]) > 0.1 * total && round < 0.4 * total;
}

static fw_bone sample_skull(const builder *self, const cluster *solids) {
    const fw_surface *skin = self->pieces->skin;
    double reach = (solids->has_rows ? 1.5 : 3) * fw_box_diagonal(solids->box);
    for (size_t n = 0; n < skin->node_count; n++) {
        double remoteness = 1 + fw_distance2(skin->positions[n], solids->centre) / (reach * reach);
        self->weights[n] = skin->areas[n] / (remoteness * remoteness * remoteness);
    }
    return fw_bone_sample(self->weights, skin->node_count);
}

/* The outer skin around a mouth faces forward and to both sides. */
static fw_vec3 forward_of(const builder *self, const cluster *mouth) {
    const fw_surface *skin = self->pieces->skin;
    fw_vec3 sum = {0};
    for (size_t n = 0; n < skin->node_count; n++) {
        fw_vec3 offset = fw_sub(skin->positions[n], mouth->centre);
        sum =
            fw_add_scaled(sum, fw_scale(skin->normals[n], self->pieces->is_inverted ? -1 : 1),
                          fabs(height_over(mouth, skin->positions[n])) < LIP_HEIGHT && fw_length(offset) < mouth->width
                              ? self->outer_areas[n]
                              : 0);
    }
    return fw_normalize(fw_add_scaled(sum, mouth->axis, -fw_dot(sum, mouth->axis)));
}

/* The outer skin on one side of the lips and near a place. */
static fw_bone sample_row(const builder *self, const cluster *mouth, double side, fw_vec3 place, double reach) {
    const fw_surface *skin = self->pieces->skin;
    double nearest = INFINITY;
    for (size_t n = 0; n < skin->node_count; n++) {
        bool counts = self->outer_areas[n] > 0 && side * height_over(mouth, skin->positions[n]) > LIP_HEIGHT;
        self->weights[n] = counts ? fw_distance(skin->positions[n], place) / mouth->width : INFINITY;
        nearest = fw_min(nearest, self->weights[n]);
    }
    for (size_t n = 0; n < skin->node_count; n++)
        self->weights[n] = self->weights[n] < fw_max(reach, 1.5 * nearest) ? self->outer_areas[n] : 0;
    return fw_bone_sample(self->weights, skin->node_count);
}

static fw_jaw find_jaw(const builder *self, const cluster *mouth, double side) {
    fw_vec3 forward = fw_scale(forward_of(self, mouth), mouth->width);
    fw_vec3 behind = fw_add_scaled(mouth->centre, forward, -HINGE_DEPTH);
    fw_jaw jaw = {.hinge = fw_add_scaled(behind, mouth->axis, -side * HINGE_HEIGHT * mouth->width)};
    jaw.chin = sample_row(self, mouth, side, fw_add_scaled(mouth->centre, forward, 0.5), CHIN_REACH);
    jaw.witnesses = sample_row(self, mouth, side, mouth->centre, JAW_REACH);
    return jaw;
}

/* A bending piece belongs to each row where it is well within it, and is stretched evenly between. */
static bool share_bending_pieces(fw_context *ctx, const builder *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = self->surface;
    fw_vec3 *shares = FW_NEW(ctx, &scratch, fw_vec3, surface->node_count);
    const fw_surface *bending = fw_surface_select(ctx, &scratch, surface, self->bends, surface->positions);
    if (!shares || !bending)
        return false;
    for (size_t n = 0; n < surface->node_count; n++) {
        self->weights[n] = LEAST_PULL;
        if (!self->bends[n])
            continue;
        const cluster *mouth = &self->skeleton->clusters[self->cluster_of_piece[self->pieces->piece_of_node[n]]];
        double height = height_over(mouth, surface->positions[n]);
        shares[n].x = height > 0;
        self->weights[n] = fabs(height) > GUM_HEIGHT ? ROW_PULL : LEAST_PULL;
    }
    fw_screened_laplacian laplacian;
    if (!fw_laplacian_create(ctx, &scratch, bending, self->weights, &laplacian))
        return false;
    fw_laplacian_smooth(&laplacian, shares);
    for (size_t n = 0; n < surface->node_count; n++)
        if (self->bends[n])
            self->skeleton->shares[n] = fw_smoothstep(2 * shares[n].x - 0.5);
    return true;
}

static bool find_bones(fw_context *ctx, const builder *self) {
    bool has_mouth = false;
    for (size_t c = 0; c < self->skeleton->count; c++) {
        cluster *solids = &self->skeleton->clusters[c];
        find_plane(self, c, solids);
        if (solids->width > 0)
            split_into_rows(self, c, solids);
        solids->skull = sample_skull(self, solids);
        if (solids->has_rows &&
            !fw_parallel_for(ctx, self->surface->node_count, RAYS_PER_TASK, find_outer_skin, &(lookout){self, solids}))
            return false;
        has_mouth = has_mouth || solids->has_rows;
        for (size_t row = 0; solids->has_rows && row < 2; row++)
            solids->rows[row] = find_jaw(self, solids, row ? 1 : -1);
    }
    return !has_mouth || share_bending_pieces(ctx, self);
}

fw_skeleton *fw_skeleton_build(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_pieces *pieces,
                               const bool *is_carried) {
    FW_SCOPED_ARENA(scratch);
    size_t count = surface->node_count;
    builder self = {.skeleton = FW_NEW(ctx, arena, fw_skeleton, 1),
                    .surface = surface,
                    .pieces = pieces,
                    .cluster_of_piece = fw_arena_unset_indices(ctx, &scratch, pieces->count),
                    .outer_areas = FW_NEW(ctx, &scratch, double, count),
                    .weights = FW_NEW(ctx, &scratch, double, count),
                    .bends = FW_NEW(ctx, &scratch, bool, count)};
    double *shares = FW_NEW(ctx, arena, double, count);
    uint32_t *keys = FW_NEW(ctx, &scratch, uint32_t, count);
    if (!self.skeleton || !self.cluster_of_piece || !self.outer_areas || !self.weights || !self.bends || !shares ||
        !keys)
        return NULL;
    self.skeleton->surface = surface;
    self.skeleton->shares = shares;
    if (!memchr(is_carried, true, count))
        return self.skeleton;
    find_clusters(&self, is_carried);
    for (size_t n = 0; n < count; n++)
        keys[n] = is_carried[n] ? self.cluster_of_piece[pieces->piece_of_node[n]] : FW_NONE;
    bool ok =
        find_bones(ctx, &self) && fw_lists_by_key(ctx, arena, keys, count, self.skeleton->count, &self.skeleton->nodes);
    return ok ? self.skeleton : NULL;
}

void fw_skeleton_move(const fw_skeleton *skeleton, fw_vec3 *motions) {
    const fw_vec3 *positions = skeleton->surface->positions;
    for (size_t c = 0; c < skeleton->count; c++) {
        const cluster *solids = &skeleton->clusters[c];
        fw_pose skull = fw_bone_pose(&solids->skull, positions, motions);
        fw_pose rows[2];
        for (size_t row = 0; row < 2; row++)
            rows[row] = fw_jaw_pose(&solids->rows[row], &skull, positions, motions);
        for (size_t i = skeleton->nodes.starts[c]; i < skeleton->nodes.starts[c + 1]; i++) {
            uint32_t node = skeleton->nodes.items[i];
            double share = skeleton->shares[node];
            motions[node] = fw_add_scaled(fw_scale(fw_pose_motion(&rows[0], positions[node]), 1 - share),
                                          fw_pose_motion(&rows[1], positions[node]), share);
        }
    }
}
