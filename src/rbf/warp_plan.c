#include "rbf/warp_plan.h"

#include "mesh/motion.h"

/* A position lies on the skin within this many eye spans. */
#define AUTO_MAX_SNAP 0.15
/* A skin with less of the mesh's area, and fewer triangles, is one scrap among many. */
#define AUTO_MIN_SKIN_SHARE 0.05
#define AUTO_MIN_SKIN_TRIANGLES 500

/* A lone landmark's reach, as a share of the mesh's diagonal. */
#define LONE_RADIUS 0.1
#define WORRYING_CONDITION 1e12
/* Vertices that move this many times as far as any landmark are rarely what was meant. */
#define OVERSHOOT_FACTOR 3
/* Skin does not stretch this much, so landmarks that do have a gap between them. */
#define PARTING_FACTOR 5

void fw_drop_unused_settings(fw_context *ctx, fw_rbf_settings *settings) {
    if (settings->kernel == FW_KERNEL_AUTO && settings->layers > 0)
        settings->kernel = FW_KERNEL_LAYERED;
    if (settings->c > 0 && !fw_kernel_has_width(settings->kernel)) {
        fw_warn(ctx, "unused_field", "c is not used: the %s kernel has no width", FW_KERNEL_NAMES[settings->kernel]);
        settings->c = 0;
    }
    if (settings->layers > 0 && settings->kernel != FW_KERNEL_LAYERED) {
        fw_warn(ctx, "unused_field", "layers is not used: only the layered kernel has them");
        settings->layers = 0;
    }
}

bool fw_plan_uses_surface(const fw_warp_plan *plan) {
    return plan->settings.kernel == FW_KERNEL_SURFACE ||
           (plan->settings.kernel == FW_KERNEL_AUTO && plan->mesh->face_count > 0);
}

/* Only landmarks in one place take their width from the mesh, so other sets are shared between meshes. */
static double lone_radius(const fw_warp_plan *plan) {
    const fw_location *locations = plan->landmarks.locations;
    for (size_t i = 1; i < plan->landmarks.count; i++)
        if (!fw_equal(locations[i].position, locations[0].position))
            return 0;
    return plan->settings.c > 0 ? 0 : LONE_RADIUS * fw_box_diagonal(plan->mesh->bounds);
}

fw_digest fw_plan_digest(const fw_warp_plan *plan, const fw_digest *mesh_key) {
    const fw_rbf_settings *settings = &plan->settings;
    const double numbers[] = {settings->kernel,         settings->polynomial, settings->c,
                              (double)settings->layers, settings->smoothing,  lone_radius(plan)};
    bool uses_surface = fw_plan_uses_surface(plan);
    fw_hasher hasher = fw_hasher_start(uses_surface ? "surface rbf" : "rbf");
    fw_hasher_add(&hasher, numbers, sizeof numbers);
    if (uses_surface)
        fw_hasher_add(&hasher, mesh_key, sizeof *mesh_key);
    for (size_t i = 0; i < plan->landmarks.count; i++) {
        const fw_location *location = &plan->landmarks.locations[i];
        fw_hasher_add(&hasher, &location->position, sizeof location->position);
        if (uses_surface && location->is_anchored) {
            fw_hasher_add(&hasher, location->anchor.vertices, sizeof location->anchor.vertices);
            fw_hasher_add(&hasher, location->anchor.weights, sizeof location->anchor.weights);
        }
    }
    return fw_hasher_finish(&hasher);
}

static const fw_rbf *factorize_in_space(fw_context *ctx, fw_arena *arena, const fw_warp_plan *plan) {
    FW_SCOPED_ARENA(scratch);
    size_t count = plan->landmarks.count;
    fw_vec3 *positions = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    if (!positions)
        return NULL;
    for (size_t i = 0; i < count; i++)
        positions[i] = plan->landmarks.locations[i].position;
    return fw_rbf_factorize(ctx, arena, positions, count, &plan->settings, lone_radius(plan), plan->path);
}

static bool suits_auto(const fw_snapped_landmarks *snapped) {
    const fw_pieces *pieces = snapped->anatomy->pieces;
    double area = 0;
    double skin_area = 0;
    for (size_t p = 0; p < pieces->count; p++) {
        area += pieces->areas[p];
        skin_area += pieces->kinds[p] == FW_PIECE_SKIN ? pieces->areas[p] : 0;
    }
    return snapped->longest_snap <= AUTO_MAX_SNAP * snapped->anatomy->size &&
           (skin_area > AUTO_MIN_SKIN_SHARE * area || pieces->skin->triangle_count >= AUTO_MIN_SKIN_TRIANGLES);
}

/* True if snapping has brought landmarks from different places into one. */
static bool merges_landmarks(const fw_rbf *rbf, const fw_location *locations) {
    for (size_t i = 0; i < rbf->landmark_count; i++)
        if (!fw_equal(locations[i].position, locations[rbf->landmark_of_centre[rbf->centre_of_landmark[i]]].position))
            return true;
    return false;
}

static const fw_rbf *factorize_on_surface(fw_context *ctx, fw_arena *arena, const fw_warp_plan *plan) {
    const fw_landmark_set *landmarks = &plan->landmarks;
    bool is_auto = plan->settings.kernel == FW_KERNEL_AUTO;
    fw_snapped_landmarks snapped;
    const fw_rbf *rbf = NULL;
    if (fw_snap_landmarks(ctx, arena, plan->mesh, landmarks->locations, landmarks->count, &snapped) &&
        (!is_auto || suits_auto(&snapped)))
        rbf = fw_rbf_factorize_on_surface(ctx, arena, &snapped, landmarks, &plan->settings);
    if (!is_auto || (rbf && rbf->lu.condition <= WORRYING_CONDITION && !merges_landmarks(rbf, landmarks->locations)))
        return rbf;
    fw_error_code code = ctx->error.code;
    if (code != FW_OK && code != FW_ERROR_UNSOLVABLE && code != FW_ERROR_ILL_CONDITIONED)
        return NULL;
    ctx->error = (fw_error){0};
    fw_arena_release(arena);
    return factorize_in_space(ctx, arena, plan);
}

const fw_rbf *fw_factorize_plan(fw_context *ctx, fw_arena *arena, const fw_warp_plan *plan) {
    const fw_rbf *rbf =
        fw_plan_uses_surface(plan) ? factorize_on_surface(ctx, arena, plan) : factorize_in_space(ctx, arena, plan);
    if (rbf && rbf->lu.condition > WORRYING_CONDITION)
        fw_warn(ctx, "ill_conditioned",
                "the landmark system is nearly singular (condition %.2g); a smaller c or some smoothing is safer",
                rbf->lu.condition);
    return rbf;
}

static void warn_of_overshoot(fw_context *ctx, const fw_warp_outcome *outcome) {
    double asked = fw_longest_motion(outcome->moves, NULL, outcome->rbf->landmark_count);
    double found = fw_longest_motion(outcome->field, outcome->weights, outcome->mesh->vertex_count);
    if (found > OVERSHOOT_FACTOR * asked)
        fw_warn(ctx, "overshoot",
                "some vertices move %.1f times as far as any landmark; try another kernel, a smaller c or smoothing",
                found / asked);
}

static void warn_of_parting(fw_context *ctx, const fw_warp_outcome *outcome) {
    const fw_rbf *rbf = outcome->rbf;
    double widest = PARTING_FACTOR;
    uint32_t pair[2] = {FW_NONE, FW_NONE};
    for (size_t j = 0; j < rbf->basis.count; j++) {
        uint32_t own = rbf->landmark_of_centre[j];
        uint32_t other = rbf->landmark_of_centre[rbf->neighbours[j]];
        fw_vec3 gap = fw_sub(rbf->centres[j], rbf->centres[rbf->neighbours[j]]);
        double after = fw_length(fw_add(gap, fw_sub(outcome->moves[own], outcome->moves[other])));
        if (after > widest * fw_length(gap)) {
            widest = after / fw_length(gap);
            pair[own > other] = own;
            pair[own < other] = other;
        }
    }
    if (pair[0] != FW_NONE)
        fw_warn(ctx, "landmarks_pulled_apart",
                "landmarks %u and %u end up %.0f times as far apart, and the %s kernel drags along what lies near "
                "them; the surface kernel lets lips and eyelids part",
                fw_cited_number(outcome->numbers, pair[0]), fw_cited_number(outcome->numbers, pair[1]), widest,
                FW_KERNEL_NAMES[rbf->settings.kernel]);
}

void fw_review_warp(fw_context *ctx, const fw_warp_outcome *outcome) {
    warn_of_overshoot(ctx, outcome);
    if (!outcome->rbf->surface && outcome->mesh->face_count > 0)
        warn_of_parting(ctx, outcome);
}
