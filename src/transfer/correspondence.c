#include "transfer/correspondence.h"

#include <gsl/gsl_statistics_double.h>

#include "base/buffer.h"
#include "numeric/matrix.h"
#include "registration/matching.h"
#include "registration/nonrigid_icp.h"

/* How far, on average, a loose piece may be from its counterpart. Teeth differ more between heads than lashes may. */
#define COVERING_REACH 0.1
#define SOLID_REACH 0.2
/* The length over which a wholly doubtful node is filled in. */
#define MENDING_LENGTH 0.15
#define RIM_LEAN (0.3 * FW_HEAD_SMOOTHING_LENGTH)
#define FACE_REACH 0.3
/* A fit that is worse than this has found no face at all. */
#define HOPELESS_FIT 0.25

enum {
    FIT_SAMPLES = 200,
    MAX_RIMS = 2500
};

typedef struct search {
    fw_correspondence *map;
    fw_head source;
    fw_pins pins;
    fw_vec3 *fitted;   /* the source's nodes */
    fw_match *matches; /* for the target's nodes */
} search;

static bool has_triangles_of(const fw_head *head, fw_piece_kind kind) {
    for (size_t p = 0; p < head->pieces->count; p++)
        if (head->pieces->kinds[p] == kind && head->pieces->areas[p] > 0)
            return true;
    return false;
}

/* A median over the face, since one head may have shoulders or the inside of a mouth that the other lacks. */
static bool measure_fit(fw_context *ctx, const search *self, const fw_described_surface *fitted,
                        const fw_described_surface *skin) {
    FW_SCOPED_ARENA(scratch);
    size_t count = FIT_SAMPLES;
    const uint32_t *nodes = fw_farthest_point_sample(ctx, &scratch, skin, fw_foci_of(&self->pins), FACE_REACH, &count);
    if (!nodes)
        return false;
    double distances2[FIT_SAMPLES];
    for (size_t i = 0; i < count; i++)
        distances2[i] = fw_bvh_closest(fitted->surface->bvh, skin->surface->positions[nodes[i]]).cost;
    self->map->fit_error = count ? sqrt(gsl_stats_median(distances2, 1, count)) : 0;
    if (self->map->fit_error < HOPELESS_FIT)
        return true;
    return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                   self->pins.count
                       ? "source cannot be fitted to mesh; check that the landmarks pair up and lie on them"
                       : "source and mesh do not overlap; pair them with source_landmarks and landmarks");
}

static fw_rim rim_at(const search *self, const fw_described_surface *fitted, uint32_t node, bool is_landmark) {
    return (fw_rim){.node = node,
                    .is_landmark = is_landmark,
                    .away = fw_normalize(fw_anchor_sample(&self->matches[node].anchor, fitted->curvatures))};
}

static bool find_rims(fw_context *ctx, fw_arena *arena, const search *self, const fw_described_surface *fitted) {
    FW_SCOPED_ARENA(scratch);
    fw_correspondence *map = self->map;
    uint32_t *nodes = FW_NEW_UNSET(ctx, &scratch, uint32_t, map->node_count);
    map->rims = FW_NEW_UNSET(ctx, arena, fw_rim, MAX_RIMS + self->pins.count);
    if (!nodes || !map->rims)
        return false;
    size_t found = 0;
    for (uint32_t n = 0; n < map->node_count; n++)
        if (fw_kind_of_node(map->target.pieces, n) == FW_PIECE_SKIN && map->doubts[n] < 0.5 &&
            fw_length(fw_anchor_sample(&self->matches[n].anchor, fitted->curvatures)) > RIM_LEAN)
            nodes[found++] = n;
    size_t count = fw_min_size(found, MAX_RIMS);
    for (size_t i = 0; i < count; i++)
        map->rims[map->rim_count++] = rim_at(self, fitted, nodes[i * found / count], false);
    for (size_t i = 0; i < self->pins.count; i++)
        map->rims[map->rim_count++] = rim_at(self, fitted, self->pins.target_nodes[i], true);
    return true;
}

static bool match_skin(fw_context *ctx, fw_arena *arena, search *self) {
    FW_SCOPED_ARENA(scratch);
    fw_correspondence *map = self->map;
    fw_described_surface skin;
    fw_described_surface fitted;
    return fw_describe_surface(ctx, &scratch, &map->target, FW_PIECE_SKIN, map->target.positions, &skin) &&
           fw_nonrigid_icp(ctx, &self->source, FW_PIECE_SKIN, &skin, &self->pins, self->fitted) &&
           fw_describe_surface(ctx, &scratch, &self->source, FW_PIECE_SKIN, self->fitted, &fitted) &&
           measure_fit(ctx, self, &fitted, &skin) && fw_match_nodes(ctx, &fitted, &skin, self->matches, map->doubts) &&
           find_rims(ctx, arena, self, &fitted) &&
           fw_measure_proportions(ctx, arena, &self->source, &fitted, &map->target, fw_foci_of(&self->pins),
                                  &map->proportions);
}

/* Teeth and eyeballs sit differently in each head, so they get a fit of their own. Lashes stay with the skin. */
static bool match_loose_pieces(fw_context *ctx, search *self, fw_piece_kind kind) {
    FW_SCOPED_ARENA(scratch);
    fw_correspondence *map = self->map;
    fw_described_surface loose;
    fw_described_surface fitted;
    if (!has_triangles_of(&self->source, kind) || !has_triangles_of(&map->target, kind))
        return true;
    return fw_describe_surface(ctx, &scratch, &map->target, kind, map->target.positions, &loose) &&
           (kind != FW_PIECE_SOLID || fw_nonrigid_icp(ctx, &self->source, kind, &loose, &(fw_pins){0}, self->fitted)) &&
           fw_describe_surface(ctx, &scratch, &self->source, kind, self->fitted, &fitted) &&
           fw_match_nodes(ctx, &fitted, &loose, self->matches, map->doubts);
}

static void find_orphans(search *self) {
    fw_correspondence *map = self->map;
    const fw_pieces *pieces = map->target.pieces;
    for (size_t p = 0; p < pieces->count; p++) {
        const uint32_t *nodes = fw_piece_nodes(pieces, p);
        size_t size = fw_piece_size(pieces, p);
        double mean = 0;
        for (size_t i = 0; i < size; i++)
            mean += sqrt(self->matches[nodes[i]].cost) / (double)size;
        map->is_orphan[p] = pieces->kinds[p] != FW_PIECE_SKIN &&
                            !(mean < (pieces->kinds[p] == FW_PIECE_SOLID ? SOLID_REACH : COVERING_REACH));
        for (size_t i = 0; map->is_orphan[p] && i < size; i++)
            self->matches[nodes[i]].anchor = (fw_anchor){0};
    }
}

/* Turns the matches into what a transfer reads: the source's own vertices, in the pose that the fit settled on. */
static bool keep_matches(fw_context *ctx, const search *self) {
    FW_SCOPED_ARENA(scratch);
    fw_correspondence *map = self->map;
    const fw_surface *surface = self->source.surface;
    const fw_pose *refinement = &map->proportions.pose;
    uint32_t *vertex_of_node = FW_NEW_UNSET(ctx, &scratch, uint32_t, surface->node_count);
    if (!vertex_of_node)
        return false;
    for (uint32_t v = 0; v < surface->vertex_count; v++)
        vertex_of_node[surface->node_of_vertex[v]] = v;
    for (size_t n = 0; n < map->node_count; n++) {
        fw_anchor anchor = self->matches[n].anchor;
        map->origins[n] = fw_pose_direction(refinement, fw_anchor_sample(&anchor, self->source.positions));
        for (size_t k = 0; k < 3; k++)
            anchor.vertices[k] = vertex_of_node[anchor.vertices[k]];
        map->anchors[n] = anchor;
    }
    for (fw_rim *rim = map->rims; rim < map->rims + map->rim_count; rim++)
        rim->origin = map->origins[rim->node];
    map->source_vertex_count = surface->vertex_count;
    map->source_to_frame = self->source.to_frame;
    map->source_to_frame.rotation = fw_mat3_multiply(&refinement->rotation, &self->source.to_frame.rotation);
    map->source_to_frame.scale *= refinement->scale;
    return true;
}

/* The triangles around some nodes, with no more than a membrane needs. Each shape then pays only for those. */
static bool cut_patch(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const bool *is_wanted,
                      fw_surface *patch) {
    FW_SCOPED_BUFFER(kept, ctx);
    for (size_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *nodes = surface->triangles + 3 * t;
        if (is_wanted[nodes[0]] || is_wanted[nodes[1]] || is_wanted[nodes[2]])
            fw_buffer_append(&kept, nodes, 3 * sizeof *nodes);
    }
    *patch = (fw_surface){.node_count = surface->node_count,
                          .positions = surface->positions,
                          .triangle_count = kept.size / (3 * sizeof *surface->triangles)};
    patch->triangles = fw_buffer_keep(ctx, &kept, arena);
    return patch->triangles;
}

static bool build_membranes(fw_context *ctx, fw_arena *arena, fw_correspondence *map) {
    FW_SCOPED_ARENA(scratch);
    const fw_head *target = &map->target;
    double *pulls = FW_NEW_UNSET(ctx, arena, double, map->node_count);
    bool *is_doubtful = FW_NEW_UNSET(ctx, &scratch, bool, map->node_count);
    const bool *is_solid = fw_nodes_of_kind(ctx, &scratch, target->pieces, FW_PIECE_SOLID);
    if (!pulls || !is_doubtful || !is_solid)
        return false;
    for (size_t n = 0; n < map->node_count; n++) {
        double ratio = FW_HEAD_SMOOTHING_LENGTH / (MENDING_LENGTH * map->doubts[n] + 1e-4);
        pulls[n] = target->laplacian.pulls[n] * ratio * ratio;
        is_doubtful[n] = map->doubts[n] > 0;
    }
    fw_surface solids;
    return cut_patch(ctx, arena, target->surface, is_doubtful, &map->doubtful) &&
           fw_laplacian_create(ctx, arena, &map->doubtful, pulls, &map->inpainting) &&
           cut_patch(ctx, &scratch, target->surface, is_solid, &solids) &&
           fw_laplacian_create(ctx, arena, &solids, target->laplacian.pulls, &map->solid_smoother);
}

static void measure_landmarks(const search *self, const fw_marked_mesh meshes[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fw_location *from = &meshes[FW_SOURCE].landmarks[i];
        fw_anchor anchor = fw_anchor_on_skin(&self->source, from);
        fw_vec3 motion =
            fw_sub(fw_anchor_sample(&anchor, self->fitted), fw_anchor_sample(&anchor, self->source.positions));
        self->map->landmark_errors[i] =
            fw_distance(fw_add(fw_pose_point(&self->source.to_frame, from->position), motion),
                        fw_pose_point(&self->map->target.to_frame, meshes[FW_TARGET].landmarks[i].position));
    }
}

static bool allocate(fw_context *ctx, fw_arena *arena, fw_arena *scratch, search *self, size_t landmark_count) {
    fw_correspondence *map = self->map;
    size_t count = map->node_count = map->target.surface->node_count;
    self->fitted = FW_NEW_UNSET(ctx, scratch, fw_vec3, self->source.surface->node_count);
    self->matches = FW_NEW_UNSET(ctx, scratch, fw_match, count);
    map->anchors = FW_NEW_UNSET(ctx, arena, fw_anchor, count);
    map->origins = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    map->doubts = FW_NEW(ctx, arena, double, count);
    map->is_orphan = FW_NEW(ctx, arena, bool, map->target.pieces->count);
    map->landmark_errors = FW_NEW(ctx, arena, double, landmark_count);
    if (!self->fitted || !self->matches || !map->anchors || !map->origins || !map->doubts || !map->is_orphan ||
        !map->landmark_errors)
        return false;
    memcpy(self->fitted, self->source.positions, self->source.surface->node_count * sizeof *self->fitted);
    for (size_t n = 0; n < count; n++)
        self->matches[n] = (fw_match){.triangle = FW_NONE, .cost = INFINITY};
    return true;
}

fw_correspondence *fw_find_correspondence(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2],
                                          size_t landmark_count) {
    FW_SCOPED_ARENA(scratch);
    fw_correspondence *map = FW_NEW(ctx, arena, fw_correspondence, 1);
    search self = {.map = map};
    if (!map ||
        !fw_prepare_heads(ctx, meshes, landmark_count, (fw_arena *[]){&scratch, arena},
                          (fw_head *[]){&self.source, &map->target}) ||
        !allocate(ctx, arena, &scratch, &self, landmark_count) ||
        !fw_choose_pins(ctx, &self.source, &map->target, meshes, landmark_count, &self.pins) ||
        !match_skin(ctx, arena, &self) || !match_loose_pieces(ctx, &self, FW_PIECE_COVERING) ||
        !match_loose_pieces(ctx, &self, FW_PIECE_SOLID))
        return NULL;
    find_orphans(&self);
    measure_landmarks(&self, meshes, landmark_count);
    map->orphans = fw_attach_pieces(ctx, arena, map->target.surface, map->target.pieces, map->is_orphan);
    map->lids = map->orphans ? fw_find_lids(ctx, arena, map->target.surface, map->target.pieces, NULL) : NULL;
    return map->lids && keep_matches(ctx, &self) && build_membranes(ctx, arena, map) ? map : NULL;
}
