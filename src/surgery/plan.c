#include "surgery/plan.h"

#include "surgery/pouch.h"

/* Sealed lips that are farther apart have teeth or a tongue sculpted between them. */
#define WIDEST_SEALED_GAP 0.12
/* A shape that parts the lips this far was made for a mouth that its artist has seen open. */
#define LEAST_PARTING 0.05
#define SHALLOW_CREASE 0.07
/* The skull, in eye spans from the middle of the eyes. */
#define SKULL_CENTRE fw_vec(0, 0.3, -0.8)
#define SKULL_RADIUS 1.1
#define ABOVE_TONGUE fw_vec(0, 0.05, -0.22)
/* The lips of a pouch touch about this far behind where they are seen to. */
#define POUCH_LIP_DEPTH 0.02

enum {
    ROOF_RAYS = 24
};

typedef struct planner {
    fw_context *ctx;
    fw_arena *arena, *scratch;
    const fw_mesh *mesh;
    const fw_landmarks *landmarks;
    fw_site site;
    fw_draft *draft;
    fw_mouth_plan *plan;
} planner;

static uint32_t vertex_at(const planner *self, size_t point) {
    const fw_landmark *landmark = &self->landmarks->points[point];
    fw_anchor anchor = {{0}, {landmark->barycentric[0], landmark->barycentric[1], landmark->barycentric[2]}};
    fw_mesh_triangle(self->mesh, landmark->triangle, anchor.vertices);
    return fw_heaviest_vertex(&anchor);
}

static uint32_t vertex_of_lip(const fw_site *site) {
    uint32_t node = fw_look_at_site(site, 0, site->top).anchor.vertices[0];
    const fw_lists *corners = &site->skin.corners;
    return site->mesh->corners[site->corners[corners->items[corners->starts[node]]]];
}

static bool leave_sealed(const planner *self, const char *reason) {
    *self->plan = (fw_mouth_plan){.verdict = FW_MOUTH_LEFT_SEALED, .reason = reason};
    return true;
}

static bool has_shape_that_parts_lips(const planner *self) {
    for (const fw_shape *shape = self->mesh->shapes; shape < self->mesh->shapes + self->mesh->shape_count; shape++) {
        fw_vec3 parting = fw_sub(fw_mix_deltas(shape, fw_unmixed(vertex_at(self, FW_UPPER_LIP))),
                                 fw_mix_deltas(shape, fw_unmixed(vertex_at(self, FW_LOWER_LIP))));
        if (fw_motion_in(&self->site.frame, parting).y > LEAST_PARTING)
            return true;
    }
    return false;
}

static double weight_on(const fw_mesh *mesh, uint32_t vertex, size_t joint) {
    double weight = 0;
    for (size_t i = mesh->influence_starts[vertex]; i < mesh->influence_starts[vertex + 1]; i++)
        weight += mesh->influences[i].joint == joint ? (double)mesh->influences[i].weight : 0;
    return weight;
}

/* The head's joint is the one that carries most of the skull. Of the site's vertices, this has most of that. */
static bool find_carrier(const planner *self, uint32_t *carrier) {
    const fw_mesh *mesh = self->mesh;
    const fw_site *site = &self->site;
    double *loads = FW_NEW(self->ctx, self->scratch, double, mesh->joint_count);
    if (!loads || mesh->joint_count == 0)
        return loads != NULL;

    /* Hair and eyes have many vertices and joints of their own, so a joint counts only if it reaches the site. */
    bool *is_at_site = FW_NEW(self->ctx, self->scratch, bool, mesh->joint_count);
    if (!is_at_site)
        return false;
    for (size_t c = 0; c < 3 * site->skin.triangle_count; c++) {
        uint32_t vertex = mesh->corners[site->corners[c]];
        for (size_t i = mesh->influence_starts[vertex]; i < mesh->influence_starts[vertex + 1]; i++)
            is_at_site[mesh->influences[i].joint] = true;
    }
    size_t head = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (fw_distance(fw_to_face(&self->landmarks->frame, mesh->positions[v]), SKULL_CENTRE) > SKULL_RADIUS)
            continue;
        for (size_t i = mesh->influence_starts[v]; i < mesh->influence_starts[v + 1]; i++) {
            uint32_t joint = mesh->influences[i].joint;
            loads[joint] += is_at_site[joint] ? (double)mesh->influences[i].weight : 0;
            head = loads[joint] > loads[head] ? joint : head;
        }
    }

    for (size_t c = 0; c < 3 * site->skin.triangle_count; c++) {
        uint32_t vertex = mesh->corners[site->corners[c]];
        *carrier = weight_on(mesh, vertex, head) > weight_on(mesh, *carrier, head) ? vertex : *carrier;
    }
    return true;
}

static bool add_inside(const planner *self, bool needs_organs) {
    fw_context *ctx = self->ctx;
    fw_mouth_plan *plan = self->plan;
    const fw_lip_edge *edge = &plan->edge;
    plan->frame = self->site.frame;
    plan->lip = vertex_of_lip(&self->site);
    plan->lower_lip = vertex_at(self, FW_LOWER_LIP_BORDER);
    plan->donors = (fw_donors){plan->lip, vertex_at(self, FW_NOSE_TIP - 1), vertex_at(self, FW_CHIN)};

    fw_cover cover;
    fw_room room;
    if (!find_carrier(self, &plan->donors.carrier) ||
        !fw_find_cover(ctx, self->scratch, self->mesh, &plan->frame, plan->lip, 0, 0, &cover))
        return false;
    cover.is_lined = edge->count == 0;
    fw_vec3 upper = edge->count ? fw_mix_vectors(edge->places, fw_lip_edge_at(edge, 0.25))
                                : fw_vec(0, self->site.gap / 2, -POUCH_LIP_DEPTH);
    fw_vec3 lower =
        edge->count ? fw_mix_vectors(edge->places, fw_lip_edge_at(edge, 0.75)) : fw_vec(0, -upper.y, upper.z);
    if (!fw_pose_cover(ctx, self->scratch, &cover, &plan->frame, NULL, &room) ||
        !fw_fit_organs(ctx, self->arena, upper, lower, &room, &plan->organs))
        return false;
    plan->hub = room.hub;

    return (edge->count == 0 || fw_add_lining(ctx, self->arena, &plan->frame, edge, &plan->organs, &room, &plan->donors,
                                              self->draft, &plan->lining)) &&
           (!needs_organs ||
            fw_add_organs(ctx, self->arena, &plan->frame, &plan->donors, &plan->organs, self->draft)) &&
           fw_finish_draft(ctx, self->arena, self->draft, plan->donors.carrier, &plan->surgery);
}

static bool open_mouth(const planner *self) {
    const fw_site *site = &self->site;
    if (site->gap > WIDEST_SEALED_GAP)
        return leave_sealed(self, "the lips are parted, and what lies between them is of one piece with them");
    if (site->has_backing)
        return leave_sealed(self, "a second wall lies close behind the skin");
    fw_crease crease;
    if (!fw_find_crease(self->ctx, site, &crease))
        return false;

    /* Landmarks that were given say where to cut, though nothing shows there. */
    const fw_landmark *points = self->landmarks->points;
    bool is_given = points[FW_OUTER_LIP_POINTS].doubt == 0 && points[FW_OUTER_LIP_POINTS + 6].doubt == 0;
    if (!crease.is_clear && !is_given)
        return leave_sealed(self, "no crease or painted line shows between the lips; to cut there anyway, give the "
                                  "landmarks mouth_corner_right and mouth_corner_left");

    fw_sheet sheet;
    const double *sides = fw_tell_lips_apart(self->ctx, self->scratch, site, &crease);
    if (!sides || !fw_cut_lips(self->ctx, self->scratch, site, &crease, sides, self->draft, &sheet) ||
        !fw_find_lip_edge(self->ctx, self->arena, site, &sheet, &self->plan->edge))
        return false;

    /* Lips that were only welded where they touch have their mouth behind them. */
    self->plan->verdict = FW_MOUTH_OPENED;
    if (self->draft->faces.size > 0 && !self->plan->edge.is_cut_open)
        return fw_finish_draft(self->ctx, self->arena, self->draft, FW_NONE, &self->plan->surgery);
    if (self->plan->edge.count == 0 || !self->plan->edge.is_cut_open)
        return leave_sealed(self,
                            "the skin is torn or tangled between the lips, so no one line leads from corner to corner");
    return fw_prepare_lips(self->ctx, self->arena, &sheet, &self->plan->edge, &self->plan->lips) &&
           add_inside(self, !site->has_solids);
}

/* True if anything lies up and back from the middle of the mouth. Teeth and a tongue alone leave that way open. */
static bool has_roof(const fw_site *site) {
    size_t closed = 0;
    for (size_t i = 0; i < ROOF_RAYS; i++) {
        fw_vec3 way = fw_add_scaled(fw_vec(0, 0.5, -0.85), fw_spiral_direction(i, ROOF_RAYS), 0.3);
        closed += fw_bvh_cast(site->solids, ABOVE_TONGUE, way).side != FW_HIT_NOTHING ||
                  fw_bvh_cast(site->skin.bvh, ABOVE_TONGUE, way).side != FW_HIT_NOTHING;
    }
    return closed > ROOF_RAYS / 4;
}

/* Lips that end at an open edge need a lining, unless one goes on from there. A pouch that has teeth or shapes of its
 * own is as its artist meant it. */
static bool fill_mouth(const planner *self, bool is_meant) {
    const fw_site *site = &self->site;
    fw_lip_edge *edge = &self->plan->edge;
    fw_sheet sheet;
    if (!fw_sheet_of_site(self->ctx, self->scratch, site, &sheet) ||
        !fw_find_lip_edge(self->ctx, self->arena, site, &sheet, edge))
        return false;
    bool lacks_any = edge->count > 0 && !has_roof(site);
    edge->count = lacks_any ? edge->count : 0;
    if (edge->count == 0 && !is_meant && !fw_line_empty_pouch(self->ctx, self->landmarks, self->draft, &lacks_any))
        return false;
    self->plan->verdict = lacks_any ? FW_MOUTH_FILLED : FW_MOUTH_PRESENT;
    return !lacks_any || add_inside(self, !site->has_solids);
}

bool fw_plan_mouth(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_landmarks *landmarks,
                   fw_mouth_plan *plan) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_DRAFT(draft, ctx, mesh);
    planner self = {ctx, arena, &scratch, mesh, landmarks, .draft = &draft, .plan = plan};
    *plan = (fw_mouth_plan){.verdict = FW_MOUTH_PRESENT};
    if (!fw_open_site(ctx, &scratch, mesh, landmarks, &self.site))
        return false;
    const fw_site *site = &self.site;
    if (site->skin.triangle_count == 0 || !(site->line[FW_LIP_LINE_POINTS - 1].x - site->line[0].x > 0.1) ||
        fw_look_at_site(site, 0, site->top).side == FW_HIT_NOTHING)
        return leave_sealed(&self, "the landmarks of the lips do not lie around a mouth on one piece of skin");

    /* Where teeth or shapes show that the lips are meant to part, even a shallow pouch is a mouth. */
    bool is_meant = site->has_solids || has_shape_that_parts_lips(&self), is_sealed = false;
    if (!fw_check_seal(ctx, site, is_meant ? SHALLOW_CREASE : FW_DEEPEST_CREASE, &is_sealed))
        return false;
    return is_sealed ? open_mouth(&self) : site->has_backing || fill_mouth(&self, is_meant);
}
