#include "transfer/search.h"

#include "base/buffer.h"
#include "base/tasks.h"
#include "numeric/matrix.h"
#include "registration/matching.h"
#include "registration/nonrigid_icp.h"
#include "transfer/features.h"
#include "transfer/overlap.h"

/* How far, on average, a loose piece may be from its counterpart. Teeth differ more between heads than lashes may. */
#define COVERING_REACH 0.1
#define SOLID_REACH 0.2
/* On a face, lashes that are not the source's very own do better to follow their lid. */
#define TWIN_REACH 0.025
#define KIN_REACH 0.05
/* Past the source's edge, its motion fades out between these distances. */
#define FADE_START 0.3
#define FADE_END 1.3
/* The length over which a wholly doubtful node is filled in. */
#define MENDING_LENGTH 0.15
#define RIM_CURVATURE (0.3 * FW_HEAD_SMOOTHING_LENGTH)
#define FACE_REACH 0.3
/* A fit that is worse than this has found no face at all. */
#define HOPELESS_FIT 0.25

enum {
    MAX_RIMS = 2500
};

typedef struct search {
    fw_correspondence *map;
    fw_pins pins;
    fw_vec3 *fitted;   /* the source's nodes */
    fw_match *matches; /* for the target's nodes */
    bool poses_features;
} search;

static bool has_triangles_of(const fw_head *head, fw_piece_kind kind) {
    for (size_t p = 0; p < head->pieces->count; p++)
        if (head->pieces->kinds[p] == kind && head->pieces->areas[p] > 0)
            return true;
    return false;
}

/* The better of both ways, since either may be a part of the other. */
static bool measure_fit(fw_context *ctx, const search *self, const fw_described_surface *fitted,
                        const fw_described_surface *skin) {
    double *error = &self->map->fit_error;
    double back = 0;
    if (!fw_measure_gap(ctx, skin, fitted, fw_foci_of(&self->pins), 0.5, error) ||
        (self->pins.count == 0 && !fw_measure_gap(ctx, fitted, skin, fw_foci_of(&self->pins), 0.5, &back)))
        return false;
    *error = self->pins.count == 0 ? fw_min(*error, back) : *error;
    if (*error < HOPELESS_FIT)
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
        if (fw_kind_of_node(map->target.pieces, n) == FW_PIECE_SKIN && map->uncertainties[n] < 0.5 &&
            fw_length(fw_anchor_sample(&self->matches[n].anchor, fitted->curvatures)) > RIM_CURVATURE)
            nodes[found++] = n;
    size_t count = fw_min_size(found, MAX_RIMS);
    for (size_t i = 0; i < count; i++)
        map->rims[map->rim_count++] = rim_at(self, fitted, nodes[i * found / count], false);
    for (size_t i = 0; i < self->pins.count; i++)
        map->rims[map->rim_count++] = rim_at(self, fitted, self->pins.target_nodes[i], true);
    return true;
}

typedef struct description {
    const search *search;
    fw_piece_kind kind;
    fw_arena *arenas[2];
    fw_described_surface surfaces[2];
} description;

static bool describe_side(fw_context *ctx, void *argument, size_t side) {
    description *self = argument;
    const fw_correspondence *map = self->search->map;
    return fw_describe_surface(ctx, self->arenas[side], side == FW_SOURCE ? &map->source : &map->target, self->kind,
                               side == FW_SOURCE ? self->search->fitted : map->target.positions, &self->surfaces[side]);
}

static bool match_skin(fw_context *ctx, fw_arena *arena, search *self) {
    FW_SCOPED_ARENA(of_source);
    FW_SCOPED_ARENA(of_target);
    fw_correspondence *map = self->map;
    description both = {.search = self, .kind = FW_PIECE_SKIN, .arenas = {&of_source, &of_target}};
    const fw_described_surface *fitted = &both.surfaces[FW_SOURCE];
    const fw_described_surface *skin = &both.surfaces[FW_TARGET];
    if (!fw_run_tasks(ctx, 2, describe_side, &both) ||
        !fw_check_coincidence(ctx, fitted, skin, fw_foci_of(&self->pins), &map->is_coincident) ||
        (!map->is_coincident && !fw_nonrigid_icp(ctx, fitted, skin, &self->pins)))
        return false;
    return measure_fit(ctx, self, fitted, skin) &&
           fw_match_nodes(ctx, fitted, skin, self->matches, map->uncertainties) &&
           find_rims(ctx, arena, self, fitted) &&
           fw_measure_proportions(ctx, arena, &map->source, fitted, &map->target, fw_foci_of(&self->pins),
                                  &map->proportions);
}

static bool knows_features(const fw_correspondence *map) {
    return fw_has_face(map->source.anatomy) && fw_has_face(map->target.anatomy);
}

/* Teeth and eyeballs sit differently in each head, so unless the anatomy tells them, they get a fit of their own. */
static bool match_pieces(fw_context *ctx, search *self, fw_piece_kind kind) {
    FW_SCOPED_ARENA(of_source);
    FW_SCOPED_ARENA(of_target);
    fw_correspondence *map = self->map;
    if (!has_triangles_of(&map->source, kind) || !has_triangles_of(&map->target, kind))
        return true;
    description both = {.search = self, .kind = kind, .arenas = {&of_source, &of_target}};
    const fw_described_surface *fitted = &both.surfaces[FW_SOURCE];
    const fw_described_surface *loose = &both.surfaces[FW_TARGET];
    bool needs_fit = kind == FW_PIECE_SOLID && !map->is_coincident && !knows_features(map);
    return fw_run_tasks(ctx, 2, describe_side, &both) &&
           (!needs_fit || fw_nonrigid_icp(ctx, fitted, loose, &(fw_pins){0})) &&
           fw_match_nodes(ctx, fitted, loose, self->matches, map->uncertainties);
}

/* What is worn has a counterpart only on the same character. */
static bool match_loose_pieces(fw_context *ctx, search *self) {
    return match_pieces(ctx, self, FW_PIECE_COVERING) && match_pieces(ctx, self, FW_PIECE_SOLID) &&
           (!self->map->is_coincident ||
            (match_pieces(ctx, self, FW_PIECE_HEADWEAR) && match_pieces(ctx, self, FW_PIECE_APART)));
}

/* One skin may come with another set of teeth. */
static bool has_same_solids(const search *self) {
    const fw_correspondence *map = self->map;
    for (size_t n = 0; map->is_coincident && n < map->node_count; n++)
        if (fw_kind_of_node(map->target.pieces, n) == FW_PIECE_SOLID && self->matches[n].cost > TWIN_REACH * TWIN_REACH)
            return false;
    return map->is_coincident;
}

static bool is_orphan(const search *self, size_t piece, bool needs_twin) {
    const fw_correspondence *map = self->map;
    const fw_pieces *pieces = map->target.pieces;
    fw_piece_kind kind = pieces->kinds[piece];
    if (kind == FW_PIECE_SKIN || (kind == FW_PIECE_SOLID && self->poses_features))
        return false;
    double mean = 0;
    for (size_t i = 0; i < fw_piece_size(pieces, piece); i++)
        mean += sqrt(self->matches[fw_piece_nodes(pieces, piece)[i]].cost) / (double)fw_piece_size(pieces, piece);
    return !(mean < (kind == FW_PIECE_SOLID ? SOLID_REACH : needs_twin ? TWIN_REACH : COVERING_REACH));
}

/* Heads that were made from one base mesh have the same teeth, and then the same lashes too. */
static bool are_kin(const search *self) {
    const fw_correspondence *map = self->map;
    double sum = 0;
    double count = 0;
    for (size_t n = 0; n < map->node_count; n++) {
        if (map->target.anatomy->mouth[n].role == FW_MOUTH_TEETH &&
            fw_kind_of_node(map->target.pieces, n) == FW_PIECE_SOLID) {
            sum += sqrt(self->matches[n].cost);
            count++;
        }
    }
    return sum < KIN_REACH * count;
}

static void find_orphans(const search *self) {
    const fw_pieces *pieces = self->map->target.pieces;
    bool needs_twin = fw_has_face(self->map->target.anatomy) && !are_kin(self);
    for (size_t p = 0; p < pieces->count; p++) {
        bool has_no_match = is_orphan(self, p, needs_twin);
        for (size_t i = 0; has_no_match && i < fw_piece_size(pieces, p); i++) {
            self->map->is_orphan[fw_piece_nodes(pieces, p)[i]] = true;
            self->matches[fw_piece_nodes(pieces, p)[i]].anchor = (fw_anchor){0};
        }
    }
}

/* A body takes nothing from the edge of a source that is only a head. */
static double share_within_reach(const search *self, size_t node) {
    const fw_head *target = &self->map->target;
    if (fw_kind_of_node(target->pieces, node) != FW_PIECE_SKIN)
        return 1;
    double distance = fw_distance(target->positions[node], fw_anchor_sample(&self->matches[node].anchor, self->fitted));
    double share = fw_ramp(distance, FADE_END, FADE_START);
    return target->focus ? share * fw_max(target->focus[node], fw_ramp(distance, 0.1, 0.03)) : share;
}

/* Turns the matches into what a transfer reads, in the pose that the fit settled on. */
static void keep_matches(const search *self) {
    fw_correspondence *map = self->map;
    const fw_pose *refinement = &map->proportions.pose;
    for (size_t n = 0; n < map->node_count; n++) {
        map->anchors[n] = self->matches[n].anchor;
        map->origins[n] = fw_pose_direction(refinement, fw_anchor_sample(&map->anchors[n], map->source.positions));
        double share = share_within_reach(self, n);
        for (size_t k = 0; k < 3; k++)
            map->anchors[n].weights[k] *= share;
    }
    for (fw_rim *rim = map->rims; rim < map->rims + map->rim_count; rim++)
        rim->origin = map->origins[rim->node];
    map->source_to_frame = map->source.to_frame;
    map->source_to_frame.rotation = fw_mat3_multiply(&refinement->rotation, &map->source.to_frame.rotation);
    map->source_to_frame.scale *= refinement->scale;
}

/* The triangles around some nodes, with no more than a Laplacian needs. Each shape then pays only for those. */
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

static bool build_laplacians(fw_context *ctx, fw_arena *arena, fw_correspondence *map, bool smooths_solids) {
    FW_SCOPED_ARENA(scratch);
    const fw_head *target = &map->target;
    double *pulls = FW_NEW_UNSET(ctx, arena, double, map->node_count);
    bool *is_doubtful = FW_NEW_UNSET(ctx, &scratch, bool, map->node_count);
    const bool *is_solid = fw_nodes_of_kind(ctx, &scratch, target->pieces, FW_PIECE_SOLID);
    if (!pulls || !is_doubtful || !is_solid)
        return false;
    for (size_t n = 0; n < map->node_count; n++) {
        double ratio = FW_HEAD_SMOOTHING_LENGTH / (MENDING_LENGTH * map->uncertainties[n] + 1e-4);
        pulls[n] = target->laplacian.pulls[n] * ratio * ratio;
        is_doubtful[n] = map->uncertainties[n] > 0;
    }
    fw_surface solids;
    return cut_patch(ctx, arena, target->surface, is_doubtful, &map->doubtful) &&
           fw_laplacian_create(ctx, arena, &map->doubtful, pulls, &map->inpainting) &&
           (!smooths_solids ||
            (cut_patch(ctx, &scratch, target->surface, is_solid, &solids) &&
             fw_laplacian_create(ctx, arena, &solids, target->laplacian.pulls, &map->solid_smoother)));
}

static void measure_landmarks(const search *self, const fw_marked_mesh meshes[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fw_location *from = &meshes[FW_SOURCE].landmarks[i];
        fw_anchor anchor = fw_anchor_on_skin(&self->map->source, from);
        fw_vec3 motion =
            fw_sub(fw_anchor_sample(&anchor, self->fitted), fw_anchor_sample(&anchor, self->map->source.positions));
        self->map->landmark_errors[i] =
            fw_distance(fw_add(fw_pose_point(&self->map->source.to_frame, from->position), motion),
                        fw_pose_point(&self->map->target.to_frame, meshes[FW_TARGET].landmarks[i].position));
    }
}

static bool allocate(fw_context *ctx, fw_arena *arena, fw_arena *scratch, search *self, size_t landmark_count) {
    fw_correspondence *map = self->map;
    size_t count = map->node_count = map->target.surface->node_count;
    self->fitted = FW_NEW_UNSET(ctx, scratch, fw_vec3, self->map->source.surface->node_count);
    self->matches = FW_NEW_UNSET(ctx, scratch, fw_match, count);
    map->anchors = FW_NEW_UNSET(ctx, arena, fw_anchor, count);
    map->origins = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    map->uncertainties = FW_NEW(ctx, arena, double, count);
    map->is_orphan = FW_NEW(ctx, arena, bool, count);
    map->landmark_errors = FW_NEW(ctx, arena, double, landmark_count);
    if (!self->fitted || !self->matches || !map->anchors || !map->origins || !map->uncertainties || !map->is_orphan ||
        !map->landmark_errors)
        return false;
    memcpy(self->fitted, self->map->source.positions, self->map->source.surface->node_count * sizeof *self->fitted);
    for (size_t n = 0; n < count; n++)
        self->matches[n] = (fw_match){.triangle = FW_NONE, .cost = INFINITY};
    return true;
}

typedef struct finishing {
    const search *search;
    fw_arena *arenas[2];
} finishing;

/* What each shape will need, in two halves that take about as long. */
static bool finish_half(fw_context *ctx, void *argument, size_t half) {
    const finishing *job = argument;
    fw_correspondence *map = job->search->map;
    fw_arena *arena = job->arenas[half];
    if (half == 0)
        return build_laplacians(ctx, arena, map, !job->search->poses_features);
    map->orphans = fw_attach_pieces(ctx, arena, map->target.anatomy, map->is_orphan);
    map->lids = map->orphans ? fw_find_lids(ctx, arena, map->target.surface, map->target.pieces, NULL) : NULL;
    if (map->lids && job->search->poses_features)
        map->features = fw_rig_features(ctx, arena, map, job->search->matches);
    return map->lids && (map->features || !job->search->poses_features);
}

fw_correspondence *fw_find_correspondence(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2],
                                          size_t landmark_count) {
    FW_SCOPED_ARENA(scratch);
    fw_correspondence *map = FW_NEW(ctx, arena, fw_correspondence, 1);
    search self = {.map = map};
    if (!map || !fw_prepare_heads(ctx, arena, meshes, landmark_count, (fw_head *[]){&map->source, &map->target}))
        return NULL;
    map->source_vertex_count = meshes[FW_SOURCE].mesh->vertex_count;
    if (landmark_count == 0 && fw_is_worn_on(&map->target, &map->source)) {
        map->worn_on = fw_refit_bind(ctx, arena, meshes[FW_TARGET].mesh, meshes[FW_SOURCE].mesh, NULL, 0);
        return map->worn_on ? map : NULL;
    }

    if (!allocate(ctx, arena, &scratch, &self, landmark_count) ||
        !fw_choose_pins(ctx, &map->source, &map->target, meshes, landmark_count, &self.pins) ||
        !match_skin(ctx, arena, &self) || !match_loose_pieces(ctx, &self))
        return NULL;
    self.poses_features = knows_features(map) && !has_same_solids(&self);
    find_orphans(&self);
    measure_landmarks(&self, meshes, landmark_count);
    keep_matches(&self);

    FW_SCOPED_ARENA(other);
    bool ok = fw_run_tasks(ctx, 2, finish_half, &(finishing){&self, {&other, arena}});
    fw_arena_merge(arena, &other);
    return ok ? map : NULL;
}
