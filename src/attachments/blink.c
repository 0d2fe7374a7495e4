/* The rims are moved to where they belong, and a screened Laplacian spreads that over the lids. Lengths are in eye
 * spans, and places in the face's coordinates. */
#include "attachments/blink.h"

#include <stdlib.h>

#include "anatomy/eyeballs.h"
#include "base/buffer.h"
#include "mesh/laplacian.h"

/* A slit shows and an overlap does not, so shut lids overlap: by this much, and this share of the opening. */
#define LEAST_OVERLAP 0.004
#define OVERLAP_SHARE 0.02
/* The thinnest that a lid is pressed: half a millimetre on a person. */
#define LID_THICKNESS 0.006
/* Beside the sheet's own stiffness, which is about 1. Firmer rims would pucker between their points. */
#define RIM_PULL 30
#define FIRM_PULL 1e8
#define LEAST_PULL 1e-9

/* A point of the outer lids, which must stay in front of the eyeball. */
typedef struct probe {
    fw_anchor anchor;
    double clearance;
} probe;

struct fw_blink {
    const fw_anatomy *anatomy;
    size_t side;
    fw_patch patch;
    fw_screened_laplacian laplacian;
    const probe *probes;
    size_t probe_count;
};

typedef struct rims {
    fw_vec3 upper[FW_RIM_POINTS], lower[FW_RIM_POINTS];
} rims;

static fw_vec3 moved_place(const fw_anatomy *anatomy, const fw_anchor *anchor, const fw_vec3 *motions) {
    fw_vec3 position = fw_anchor_sample(anchor, anatomy->surface->positions);
    return fw_to_face(&anatomy->face.frame, motions ? fw_add(position, fw_anchor_sample(anchor, motions)) : position);
}

/* `motions` may be NULL. */
static rims place_rims(const fw_anatomy *anatomy, size_t side, const fw_vec3 *motions) {
    rims placed;
    for (size_t i = 0; i < FW_RIM_POINTS; i++) {
        placed.upper[i] = moved_place(anatomy, &anatomy->eyes[side].upper[i], motions);
        placed.lower[i] = moved_place(anatomy, &anatomy->eyes[side].lower[i], motions);
    }
    return placed;
}

/* Lids slide sideways as they close, so a point is compared with whatever is then below it. */
static double height_at(const fw_vec3 rim[FW_RIM_POINTS], double x) {
    size_t i = 1;
    while (i + 1 < FW_RIM_POINTS && rim[i].x < x)
        i++;
    double share = rim[i].x > rim[i - 1].x ? fw_clamp((x - rim[i - 1].x) / (rim[i].x - rim[i - 1].x), 0, 1) : 0;
    return rim[i - 1].y + share * (rim[i].y - rim[i - 1].y);
}

static double gap_at(const rims *eye, size_t i) {
    return eye->upper[i].y - height_at(eye->lower, eye->upper[i].x);
}

fw_closure fw_measure_closure(const fw_anatomy *anatomy, size_t side, const fw_vec3 *motions) {
    fw_closure closure = {0};
    if (!anatomy->eyes[side].is_found)
        return closure;
    rims before = place_rims(anatomy, side, NULL);
    rims after = place_rims(anatomy, side, motions);
    double opening = 0;
    for (size_t i = 0; i < FW_RIM_POINTS; i++) {
        double gap = fw_max(gap_at(&before, i), 1e-3);
        closure.columns[i] = fw_clamp(1 - gap_at(&after, i) / gap, 0, 1);
        closure.overall += gap * closure.columns[i];
        opening += gap;
    }
    closure.overall /= opening;
    return closure;
}

typedef struct eye_filter {
    const fw_anatomy *anatomy;
    size_t side;
} eye_filter;

static bool is_of_eyeball(const void *argument, uint32_t node) {
    const eye_filter *filter = argument;
    return fw_eye_of_piece(filter->anatomy, filter->anatomy->pieces->piece_of_node[node]) == filter->side;
}

/* −INFINITY beside the eyeball. */
static double eyeball_depth(const fw_blink *self, fw_vec3 place) {
    const fw_anatomy *anatomy = self->anatomy;
    fw_front_view view = {&anatomy->face.frame, anatomy->surface->bvh, is_of_eyeball,
                          &(eye_filter){anatomy, self->side}};
    return fw_look_at(&view, place.x, place.y).z;
}

static void add_probe(const fw_blink *self, fw_anchor anchor, fw_buffer *probes) {
    fw_vec3 place = fw_place_of_anchor(self->anatomy, &anchor);
    probe made = {anchor, fw_min(LID_THICKNESS, fw_max(0, place.z - eyeball_depth(self, place)) + LID_THICKNESS / 3)};
    fw_buffer_append(probes, &made, sizeof made);
}

/* The rims, and the skin that is seen in a grid above and below them. Corners alone would let a coarse lid's flat
 * triangles cut the eyeball. */
static bool lay_probes(fw_context *ctx, fw_arena *arena, fw_blink *self, const rims *rest, double height) {
    FW_SCOPED_BUFFER(probes, ctx);
    const fw_anatomy *anatomy = self->anatomy;
    fw_front_view view = {.frame = &anatomy->face.frame, .bvh = anatomy->pieces->skin->bvh};
    for (size_t i = 0; i < FW_RIM_POINTS && anatomy->eyeballs[self->side].bone.count > 0; i++) {
        add_probe(self, anatomy->eyes[self->side].upper[i], &probes);
        add_probe(self, anatomy->eyes[self->side].lower[i], &probes);
        for (int row = -4; row <= 16; row++) {
            fw_vec3 rim = row < 0 ? rest->lower[i] : rest->upper[i];
            fw_sight sight = fw_look_at(&view, rim.x, rim.y + height * row * abs(row) / 256 + copysign(0.003, row));
            if (sight.z > rim.z - 0.05 && self->patch.place_of_node[sight.anchor.vertices[0]] != FW_NONE &&
                self->patch.place_of_node[sight.anchor.vertices[1]] != FW_NONE &&
                self->patch.place_of_node[sight.anchor.vertices[2]] != FW_NONE)
                add_probe(self, sight.anchor, &probes);
        }
    }
    self->probe_count = probes.size / sizeof(probe);
    self->probes = fw_buffer_keep(ctx, &probes, arena);
    return self->probes;
}

fw_blink *fw_rig_blink(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, size_t side) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = anatomy->pieces->skin;
    const fw_opening *eye = &anatomy->eyes[side];
    fw_blink *self = FW_NEW(ctx, arena, fw_blink, 1);
    bool *is_lid = FW_NEW(ctx, &scratch, bool, skin->node_count);
    if (!self || !is_lid)
        return NULL;
    *self = (fw_blink){.anatomy = anatomy, .side = side};

    /* The lids are the skin around the opening, the farther the taller it is. */
    rims rest = place_rims(anatomy, side, NULL);
    fw_box box = fw_box_empty();
    double height = 0;
    for (size_t i = 0; i < FW_RIM_POINTS; i++) {
        fw_box_include(&box, rest.upper[i]);
        fw_box_include(&box, rest.lower[i]);
        height = fw_max(height, gap_at(&rest, i));
    }
    box.min.z -= 0.2; /* the socket */
    double reach = 0.12 + 0.8 * height;
    for (size_t n = 0; n < skin->node_count; n++) {
        fw_vec3 place = fw_place_of_node(anatomy, n);
        is_lid[n] =
            anatomy->on_head[n] > 0 && fw_box_distance2(&box, place) < reach * reach && place.x * fw_eye_x(side) > 0;
    }
    fw_anchor anchors[2 * FW_RIM_POINTS];
    for (size_t i = 0; i < FW_LENGTH(anchors); i++) {
        anchors[i] = i < FW_RIM_POINTS ? eye->upper[i] : eye->lower[i - FW_RIM_POINTS];
        for (size_t k = 0; k < 3; k++)
            is_lid[anchors[i].vertices[k]] = true;
    }
    if (!fw_surface_cut(ctx, arena, skin, is_lid, &self->patch))
        return NULL;

    /* A correction fades over half of that reach, and is zero at the patch's edge. */
    double *pulls = FW_NEW_UNSET(ctx, arena, double, self->patch.surface.node_count);
    for (size_t i = 0; pulls && i < self->patch.surface.node_count; i++) {
        uint32_t node = self->patch.nodes[i];
        pulls[i] = is_lid[node] ? skin->areas[node] / pow(0.5 * reach * anatomy->size, 2) + LEAST_PULL : FIRM_PULL;
    }
    for (size_t i = 0; i < FW_LENGTH(anchors); i++)
        anchors[i] = fw_patch_anchor(&self->patch, anchors[i]);
    bool ok = pulls &&
              fw_laplacian_create_anchored(ctx, arena, &self->patch.surface, pulls, anchors, FW_LENGTH(anchors),
                                           RIM_PULL, &self->laplacian) &&
              lay_probes(ctx, arena, self, &rest, 0.05 + height);
    return ok ? self : NULL;
}

static void pull_rim(const fw_blink *self, const fw_anchor *anchor, double rise, fw_vec3 *forces) {
    fw_anchor own = fw_patch_anchor(&self->patch, *anchor);
    for (size_t k = 0; k < 3; k++)
        forces[own.vertices[k]].y += RIM_PULL * own.weights[k] * rise;
}

/* One step toward the wanted gaps. `changes` is one a node of the patch, in the face's coordinates. */
static void meet_gaps(const fw_blink *self, const double gaps[FW_RIM_POINTS], const fw_vec3 *motions,
                      fw_vec3 *changes) {
    const fw_opening *eye = &self->anatomy->eyes[self->side];
    rims now = place_rims(self->anatomy, self->side, motions);
    memset(changes, 0, self->patch.surface.node_count * sizeof *changes);
    for (size_t i = 0; i < FW_RIM_POINTS; i++) {
        /* It is the upper lid that closes an eye. */
        double excess = gap_at(&now, i) - gaps[i];
        pull_rim(self, &eye->upper[i], -0.85 * excess, changes);
        pull_rim(self, &eye->lower[i], 0.15 * excess, changes);
    }
    fw_cholesky_solve(self->laplacian.factor, changes);
}

/* How far the eyeball has moved as a whole, in the face's coordinates. */
static fw_vec3 shift_of_eyeball(const fw_blink *self, const fw_vec3 *motions) {
    const fw_anatomy *anatomy = self->anatomy;
    const fw_eyeball *ball = &anatomy->eyeballs[self->side];
    if (ball->bone.count == 0)
        return fw_vec(0, 0, 0);
    fw_pose pose = fw_bone_pose(&ball->bone, anatomy->surface->positions, motions);
    return fw_to_face(&anatomy->face.frame, fw_add(anatomy->face.frame.origin, fw_pose_motion(&pose, ball->pivot)));
}

/* How far a probe must come forward to clear the eyeball. That is never more than it has moved. */
static double measure_lack(const fw_blink *self, const probe *each, const fw_vec3 *motions, fw_vec3 shift) {
    fw_vec3 place = fw_sub(moved_place(self->anatomy, &each->anchor, motions), shift);
    double slide = fw_distance(place, fw_place_of_anchor(self->anatomy, &each->anchor));
    return slide > LID_THICKNESS ? fw_min(eyeball_depth(self, place) + each->clearance - place.z, slide - LID_THICKNESS)
                                 : 0;
}

uint32_t fw_find_pierced_lid(const fw_blink *blink, const fw_vec3 *motions) {
    fw_vec3 shift = shift_of_eyeball(blink, motions);
    for (const probe *each = blink->probes; each < blink->probes + blink->probe_count; each++)
        if (measure_lack(blink, each, motions, shift) > 3 * LID_THICKNESS)
            return fw_heaviest_vertex(&each->anchor);
    return FW_NONE;
}

static void clear_eyeball(const fw_blink *self, const fw_vec3 *motions, fw_vec3 *changes) {
    const fw_surface *lids = &self->patch.surface;
    fw_vec3 shift = shift_of_eyeball(self, motions);

    /* A probe that has sunk lifts its whole triangle. */
    memset(changes, 0, lids->node_count * sizeof *changes);
    for (const probe *each = self->probes; each < self->probes + self->probe_count; each++) {
        double lift = measure_lack(self, each, motions, shift);
        fw_anchor own = fw_patch_anchor(&self->patch, each->anchor);
        for (size_t k = 0; k < 3; k++)
            changes[own.vertices[k]].z = fw_max(changes[own.vertices[k]].z, lift);
    }

    /* Its neighbours rise halfway, lest the lid be bumpy. */
    for (size_t corner = 0; corner < 3 * lids->triangle_count; corner++)
        for (size_t step = 1; step < 3; step++)
            changes[lids->triangles[corner]].x =
                fw_max(changes[lids->triangles[corner]].x, changes[fw_surface_next_node(lids, corner, step)].z / 2);
    for (size_t i = 0; i < lids->node_count; i++)
        changes[i] = fw_vec(0, 0, fw_max(changes[i].x, changes[i].z));
}

static void add_changes(const fw_blink *self, const fw_vec3 *changes, double share, fw_vec3 *motions) {
    const fw_face_frame *frame = &self->anatomy->face.frame;
    for (size_t i = 0; i < self->patch.surface.node_count; i++)
        if (self->laplacian.pulls[i] < FIRM_PULL)
            motions[self->patch.nodes[i]] =
                fw_add_scaled(motions[self->patch.nodes[i]], fw_face_direction(frame, changes[i]), share * frame->span);
}

bool fw_close_eye(fw_context *ctx, const fw_blink *blink, const fw_closure *wanted, double share, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    if (share == 0)
        return true;
    double closing = share * fw_ramp(wanted->overall, 0.5, FW_BLINK_CLOSURE);
    fw_vec3 *changes = FW_NEW_UNSET(ctx, &scratch, fw_vec3, blink->patch.surface.node_count);
    if (!changes)
        return false;

    /* A blink that nearly closes its own eye is meant to close this one. */
    rims rest = place_rims(blink->anatomy, blink->side, NULL);
    rims now = place_rims(blink->anatomy, blink->side, motions);
    double shutting = fw_ramp(wanted->overall, FW_BLINK_CLOSURE, 0.85);
    double gaps[FW_RIM_POINTS];
    for (size_t i = 0; i < FW_RIM_POINTS; i++) {
        double open = gap_at(&rest, i);
        double gap =
            (1 - shutting) * (1 - wanted->columns[i]) * open - shutting * (LEAST_OVERLAP + OVERLAP_SHARE * open);
        gaps[i] = gap_at(&now, i) + closing * (gap - gap_at(&now, i));
    }

    /* The rims are springs, so one step falls a little short. */
    for (size_t step = 0; closing > 0 && step < 3; step++) {
        meet_gaps(blink, gaps, motions, changes);
        add_changes(blink, changes, 1, motions);
    }
    clear_eyeball(blink, motions, changes);
    add_changes(blink, changes, share, motions);
    return true;
}
