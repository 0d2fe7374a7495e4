/* A screened Poisson equation, as in Yu et al., "Mesh editing with Poisson-based gradient field manipulation" (2004).
 */
#include "attachments/binding.h"

#include "mesh/geodesic.h"
#include "numeric/cholesky.h"
#include "numeric/pose.h"

/* Bounds that keep the matrix well conditioned, whatever the triangles are like. */
#define LEAST_PULL 1e-5
#define FIRM_PULL 1e13
#define STIFFNESS_RANGE 1e3

enum {
    PATCH_SAMPLES = 20,
    PATCH_LEVELS = 10 /* each twice as wide as the one before, up to half of the skin */
};

/* Some skin whose turn is measured. Far nodes get wide patches, lest a wrinkle swing them about. */
typedef struct patch {
    uint32_t count;
    uint32_t nodes[PATCH_SAMPLES];
} patch;

struct fw_binding {
    const fw_surface *loose, *skin;
    bool scales;
    size_t count;
    uint32_t *nodes; /* the bound ones; `roots` and `pulls` parallel them */
    fw_root *roots;
    double *pulls;
    double *stiffness; /* for each corner, of the edge to the next */
    size_t patch_count;
    patch *patches;
    fw_lists followers; /* for each patch, places in `nodes` */
    const fw_cholesky *factor, *held_factor;
};

static void sample_patch(const fw_geodesic *search, uint32_t centre, patch *out) {
    const fw_surface *skin = search->surface;
    const uint32_t *fan = skin->corners.starts + centre;
    out->nodes[out->count++] = centre;
    if (search->reached_count >= PATCH_SAMPLES) {
        for (; out->count < PATCH_SAMPLES; out->count++)
            out->nodes[out->count] = search->reached[out->count * search->reached_count / PATCH_SAMPLES];
        return;
    }
    for (size_t i = fan[0]; i < fan[1] && out->count + 2 <= PATCH_SAMPLES; i++)
        for (size_t step = 1; step < 3; step++)
            out->nodes[out->count++] = fw_surface_next_node(skin, skin->corners.items[i], step);
}

/* Roots that are close, for the width of their patches, share one. That keeps the work linear. */
static bool lay_patches(fw_context *ctx, fw_arena *arena, fw_binding *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = self->skin;
    fw_geodesic *search = fw_geodesic_create(ctx, &scratch, skin);
    uint32_t *patch_of_place = fw_arena_unset_indices(ctx, &scratch, self->count);
    uint32_t *patch_of_skin = fw_arena_unset_indices(ctx, &scratch, skin->node_count);
    self->patches = FW_NEW(ctx, arena, patch, fw_min_size(self->count, PATCH_LEVELS * skin->node_count));
    if (!search || !patch_of_place || !patch_of_skin || !self->patches)
        return false;
    double size = fw_box_diagonal(fw_box_around(skin->positions, skin->node_count));
    for (int level = 0; level < PATCH_LEVELS; level++) {
        double radius = ldexp(size, level - PATCH_LEVELS);
        size_t first = self->patch_count;
        for (size_t i = 0; i < self->count; i++) {
            if (patch_of_place[i] != FW_NONE || (self->roots[i].distance > radius && level + 1 < PATCH_LEVELS))
                continue;
            uint32_t centre = fw_heaviest_vertex(&self->roots[i].anchor);
            if (patch_of_skin[centre] == FW_NONE || patch_of_skin[centre] < first) {
                fw_anchor source = fw_vertex_anchor(centre);
                fw_geodesic_search(search, &source, 1, radius);
                if (!fw_buffer_check(ctx, &search->front) || !fw_check_running(ctx))
                    return false;
                for (size_t r = 0; r < search->reached_count; r++)
                    if (search->distances[search->reached[r]] < radius / 3)
                        patch_of_skin[search->reached[r]] = (uint32_t)self->patch_count;
                patch_of_skin[centre] = (uint32_t)self->patch_count;
                sample_patch(search, centre, &self->patches[self->patch_count++]);
            }
            patch_of_place[i] = patch_of_skin[centre];
        }
    }
    return fw_lists_by_key(ctx, arena, patch_of_place, self->count, self->patch_count, &self->followers);
}

static void weigh(const fw_binding *self) {
    const fw_surface *loose = self->loose;
    for (size_t i = 0; i < self->count; i++) {
        uint32_t node = self->nodes[i];
        double distance2 = self->roots[i].distance * self->roots[i].distance;
        self->pulls[i] = distance2 > 0 ? fw_clamp(loose->areas[node] / distance2, LEAST_PULL, FIRM_PULL) : FIRM_PULL;
        for (size_t c = loose->corners.starts[node]; c < loose->corners.starts[node + 1]; c++) {
            uint32_t corner = loose->corners.items[c];
            fw_vec3 here = loose->positions[node];
            fw_vec3 next = loose->positions[fw_surface_next_node(loose, corner, 1)];
            fw_vec3 last = loose->positions[fw_surface_next_node(loose, corner, 2)];
            double length2 = fw_distance2(here, next);
            double slenderness = length2 > 0 ? fw_length(fw_area_normal(here, next, last)) / (3 * length2) : INFINITY;
            self->stiffness[corner] = fw_clamp(slenderness, 1 / STIFFNESS_RANGE, STIFFNESS_RANGE);
        }
    }
}

/* A node that is not bound gets a row of the identity, so that a solve leaves it as it is. */
static const fw_cholesky *factorize(fw_context *ctx, fw_arena *arena, const fw_binding *self, const bool *is_held) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *loose = self->loose;
    fw_entry *entries = FW_NEW_UNSET(ctx, &scratch, fw_entry, loose->node_count + 3 * loose->triangle_count);
    if (!entries)
        return NULL;
    size_t count = loose->node_count;
    for (uint32_t n = 0; n < count; n++)
        entries[n] = (fw_entry){n, n, 1};
    for (size_t i = 0; i < self->count; i++)
        entries[self->nodes[i]].value = is_held && is_held[self->nodes[i]] ? FIRM_PULL : self->pulls[i];
    for (size_t corner = 0; corner < 3 * loose->triangle_count; corner++) {
        fw_entry edge = {loose->triangles[corner], fw_surface_next_node(loose, corner, 1), -self->stiffness[corner]};
        if (edge.value == 0)
            continue;
        entries[count++] = edge;
        entries[edge.row].value -= edge.value;
        entries[edge.column].value -= edge.value;
    }
    return fw_cholesky_factorize(ctx, arena, entries, count, loose->node_count);
}

fw_binding *fw_bind(fw_context *ctx, fw_arena *arena, const fw_surface *loose, const fw_surface *skin,
                    const fw_binding_options *options) {
    fw_binding *self = FW_NEW(ctx, arena, fw_binding, 1);
    uint32_t *nodes = FW_NEW(ctx, arena, uint32_t, loose->node_count);
    if (!self || !nodes)
        return NULL;
    *self = (fw_binding){.loose = loose, .skin = skin, .scales = options->scales, .nodes = nodes};
    for (uint32_t n = 0; n < loose->node_count; n++)
        if (!options->is_bound || options->is_bound[n])
            nodes[self->count++] = n;
    if (self->count == 0)
        return self;
    self->pulls = FW_NEW(ctx, arena, double, self->count);
    self->stiffness = FW_NEW(ctx, arena, double, 3 * loose->triangle_count);
    self->roots = fw_find_roots(ctx, arena, loose, nodes, self->count, skin, options->growth_size);
    if (!self->pulls || !self->stiffness || !self->roots || !lay_patches(ctx, arena, self))
        return NULL;
    weigh(self);
    self->factor = factorize(ctx, arena, self, NULL);
    self->held_factor = self->factor && options->is_held ? factorize(ctx, arena, self, options->is_held) : self->factor;
    return self->held_factor ? self : NULL;
}

/* What the patch's turn adds to an offset. False, and zero, if it only shifts. */
static bool measure_turn(const fw_binding *self, const patch *piece, const fw_vec3 *skin_motions, fw_mat3 *change) {
    fw_vec3 from[PATCH_SAMPLES];
    fw_vec3 to[PATCH_SAMPLES];
    bool turns = false;
    *change = (fw_mat3){0};
    for (size_t i = 0; i < piece->count; i++) {
        from[i] = self->skin->positions[piece->nodes[i]];
        to[i] = fw_add(from[i], skin_motions[piece->nodes[i]]);
        turns = turns || !fw_equal(skin_motions[piece->nodes[i]], skin_motions[piece->nodes[0]]);
    }
    if (!turns)
        return false;
    fw_pose pose = fw_procrustes(from, to, NULL, piece->count, self->scales);
    for (size_t k = 0; k < 3; k++) {
        change->rows[k] = fw_scale(pose.rotation.rows[k], pose.scale);
        change->rows[k].axis[k] -= 1;
    }
    return true;
}

/* Each end of an edge asks for half of its change. */
static void turn_edges(const fw_binding *self, uint32_t node, const fw_mat3 *change, fw_vec3 *forces) {
    const fw_surface *loose = self->loose;
    for (size_t c = loose->corners.starts[node]; c < loose->corners.starts[node + 1]; c++) {
        uint32_t corner = loose->corners.items[c];
        uint32_t last = corner - corner % 3 + (corner + 2) % 3;
        const uint32_t others[2] = {fw_surface_next_node(loose, corner, 1), loose->triangles[last]};
        for (size_t k = 0; k < 2; k++) {
            fw_vec3 edge = fw_sub(loose->positions[node], loose->positions[others[k]]);
            fw_vec3 force = fw_scale(fw_mat3_apply(change, edge), self->stiffness[k ? last : corner] / 2);
            forces[node] = fw_add(forces[node], force);
            forces[others[k]] = fw_sub(forces[others[k]], force);
        }
    }
}

void fw_binding_follow(const fw_binding *binding, const fw_vec3 *skin_motions, fw_vec3 *motions) {
    for (size_t i = 0; i < binding->count; i++)
        motions[binding->nodes[i]] =
            fw_scale(fw_anchor_sample(&binding->roots[i].anchor, skin_motions), binding->pulls[i]);
    for (size_t p = 0; p < binding->patch_count; p++) {
        fw_mat3 change;
        if (!measure_turn(binding, &binding->patches[p], skin_motions, &change))
            continue;
        for (size_t f = binding->followers.starts[p]; f < binding->followers.starts[p + 1]; f++) {
            uint32_t i = binding->followers.items[f];
            uint32_t node = binding->nodes[i];
            fw_vec3 offset = fw_sub(binding->loose->positions[node],
                                    fw_anchor_sample(&binding->roots[i].anchor, binding->skin->positions));
            motions[node] = fw_add_scaled(motions[node], fw_mat3_apply(&change, offset), binding->pulls[i]);
            turn_edges(binding, node, &change, motions);
        }
    }
    if (binding->factor)
        fw_cholesky_solve(binding->factor, motions);
}

void fw_binding_spread(const fw_binding *binding, fw_vec3 *corrections) {
    for (size_t i = 0; i < binding->count; i++)
        corrections[binding->nodes[i]] = fw_scale(corrections[binding->nodes[i]], FIRM_PULL);
    if (binding->held_factor)
        fw_cholesky_solve(binding->held_factor, corrections);
}

fw_bound_nodes fw_binding_nodes(const fw_binding *binding) {
    return (fw_bound_nodes){binding->count, binding->nodes, binding->roots};
}

double fw_binding_gap(const fw_binding *binding) {
    double gap = INFINITY;
    for (size_t i = 0; i < binding->count; i++)
        gap = fw_min(gap, binding->roots[i].distance);
    return gap;
}
