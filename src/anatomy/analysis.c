#include "anatomy/analysis.h"

#include <gsl/gsl_statistics_double.h>

#include "anatomy/eyeballs.h"
#include "anatomy/loose_pieces.h"
#include "anatomy/mouth.h"
#include "anatomy/openings.h"
#include "mesh/geodesic.h"

/* The eye span of a head, as a share of the square root of its area. */
#define SPAN_PER_ROOT_AREA 0.2
/* The head is the skin within these distances of its centre, wholly and at all. */
#define HEAD_CENTRE fw_vec(0, -0.3, -0.9)
#define HEAD_RADIUS 1.9
#define BUST_RADIUS 2.4
/* Along the skin, no part of a face is this much farther from the nose than through the air, nor this far at all. */
#define MOST_DETOUR 0.7
#define LONGEST_WAY 2.5

enum {
    GIRTH_RAYS = 32,
    GIRTH_LANDMARKS = 8
};

/* How far across the skin is at the landmarks, by rays through it. INFINITY if it is an open sheet. */
static double measure_girth(const fw_anatomy *self, const fw_location *landmarks, size_t count) {
    const fw_surface *skin = self->pieces->skin;
    double chords[GIRTH_LANDMARKS * GIRTH_RAYS];
    size_t chord_count = 0;
    for (size_t i = 0; i < count; i += fw_divide_up(count, GIRTH_LANDMARKS)) {
        fw_anchor anchor = fw_bvh_closest(skin->bvh, landmarks[i].position).anchor;
        uint32_t node = fw_heaviest_vertex(&anchor);
        fw_vec3 inward = fw_scale(fw_outward_normal(self->pieces, node), -1);
        fw_vec3 start = fw_add_scaled(skin->positions[node], inward, 0.1 * sqrt(skin->areas[node]));
        for (size_t ray = 0; ray < GIRTH_RAYS; ray++) {
            fw_vec3 direction = fw_normalize(fw_add_scaled(inward, fw_spiral_direction(ray, GIRTH_RAYS), 0.7));
            chords[chord_count++] = fw_bvh_cast(skin->bvh, start, direction).distance;
        }
    }
    /* Rays from a lip or the nose soon meet the mouth or a nostril, so the longer ones count. */
    return chord_count ? gsl_stats_select(chords, 1, chord_count, chord_count * 4 / 5) : INFINITY;
}

/* With no face to go by, the head is the skin within a few girths of the landmarks, so a body does not count. */
static void estimate_size(fw_anatomy *self, const fw_location *landmarks, size_t count) {
    const fw_surface *skin = self->pieces->skin;
    fw_box around = fw_box_empty();
    for (size_t i = 0; i < count; i++)
        fw_box_include(&around, landmarks[i].position);
    double reach = 2 * measure_girth(self, landmarks, count);
    double whole = 0;
    for (size_t n = 0; n < skin->node_count; n++) {
        whole += skin->areas[n];
        if (isinf(reach) || fw_box_distance2(&around, skin->positions[n]) <= reach * reach)
            self->head_area += skin->areas[n];
    }
    /* A head is about a tenth of a body. */
    self->head_area = fw_max(self->head_area, 0.05 * whole);
    self->size = SPAN_PER_ROOT_AREA * sqrt(self->head_area);
}

fw_anatomy *fw_begin_anatomy(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                             size_t landmark_count) {
    fw_anatomy *self = FW_NEW(ctx, arena, fw_anatomy, 1);
    if (!self)
        return NULL;
    self->surface = surface;
    self->pieces = fw_split_into_pieces(ctx, arena, surface);
    if (!self->pieces || !fw_find_eyes(ctx, surface, self->pieces, &self->face) ||
        !fw_choose_skin(ctx, arena, surface, landmarks, landmark_count, self->face.piece, self->pieces))
        return NULL;
    if (fw_has_face(self) && self->pieces->kinds[self->face.piece] != FW_PIECE_SKIN)
        self->face.piece = FW_NONE;
    estimate_size(self, landmarks, landmark_count);
    return self;
}

void fw_take_hint(fw_anatomy *self, const fw_face_hint *hint) {
    fw_vec3 across = fw_sub(hint->eyes[FW_LEFT], hint->eyes[FW_RIGHT]);
    fw_vec3 up = fw_normalize(fw_cross(hint->forward, across));
    fw_face_frame frame = {fw_centroid(hint->eyes, 2), fw_normalize(across), up, fw_cross(fw_normalize(across), up),
                           fw_length(across) / FW_EYE_DISTANCE};
    if (!isnormal(frame.span) || fw_is_zero(up))
        return;
    self->hint = hint;
    const fw_face_frame *own = &self->face.frame;
    if (fw_has_face(self) && fw_length(fw_to_face(&frame, own->origin)) < 0.2 && fw_dot(own->up, up) > 0.97 &&
        fabs(log(own->span / frame.span)) < 0.2)
        return;

    fw_anchor nose = fw_bvh_closest(self->pieces->skin->bvh, fw_from_face(&frame, fw_vec(0, -0.25, 0.1))).anchor;
    uint32_t piece = self->pieces->piece_of_node[nose.vertices[0]];
    self->face = fw_frame_face(self->surface, self->pieces, piece, hint->eyes, frame.forward);
    if (!fw_has_face(self) || fw_dot(own->up, up) < 0.97)
        self->face = (fw_face_guess){piece, frame, fw_has_face(self) ? self->face.nose : 0};
}

bool fw_shave(fw_context *ctx, fw_anatomy *anatomy) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = anatomy->pieces->skin;
    fw_geodesic *search = fw_geodesic_create(ctx, &scratch, skin);
    if (!search)
        return false;

    /* From the nose and both cheeks, which hair seldom covers. */
    const fw_vec3 places[] = {fw_vec(0, -0.3, 0.2), fw_vec(0.32, -0.38, 0), fw_vec(-0.32, -0.38, 0),
                              fw_vec(0, -0.12, 0.1), fw_vec(0, -0.55, 0.15)};
    fw_anchor sources[FW_LENGTH(places)];
    for (size_t i = 0; i < FW_LENGTH(places); i++)
        sources[i] = fw_bvh_closest(skin->bvh, fw_from_face(&anatomy->face.frame, places[i])).anchor;
    fw_geodesic_search(search, sources, FW_LENGTH(sources), LONGEST_WAY * anatomy->size);

    for (size_t n = 0; n < skin->node_count; n++) {
        double way = fw_distance(fw_place_of_node(anatomy, n), places[0]) + MOST_DETOUR;
        if (way < LONGEST_WAY && search->distances[n] > way * anatomy->size &&
            anatomy->mouth[n].role == FW_MOUTH_OUTSIDE)
            anatomy->on_head[n] = 0;
    }
    return fw_buffer_check(ctx, &search->front);
}

/* Only skin that hangs together with the face counts, so a hand that is raised to it does not. */
static bool mark_head(fw_context *ctx, fw_arena *arena, fw_anatomy *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = self->pieces->skin;
    self->on_head = FW_NEW(ctx, arena, float, skin->node_count);
    uint32_t *sets = fw_sets_create(ctx, &scratch, skin->node_count);
    bool *is_at_face = FW_NEW(ctx, &scratch, bool, skin->node_count);
    if (!self->on_head || !sets || !is_at_face)
        return false;
    for (size_t n = 0; n < skin->node_count; n++) {
        double distance = fw_distance(fw_place_of_node(self, n), HEAD_CENTRE);
        if (fw_surface_has_node(skin, n))
            self->on_head[n] = (float)fw_smoothstep((BUST_RADIUS - distance) / (BUST_RADIUS - HEAD_RADIUS));
    }
    for (size_t corner = 0; corner < 3 * skin->triangle_count; corner++)
        if (self->on_head[skin->triangles[corner]] > 0 && self->on_head[fw_surface_next_node(skin, corner, 1)] > 0)
            fw_sets_join(sets, skin->triangles[corner], fw_surface_next_node(skin, corner, 1));

    /* A skin may come in halves, so the brow and the cheek of each side are asked. */
    for (size_t i = 0; i < 4; i++) {
        fw_vec3 point = fw_from_face(&self->face.frame, fw_vec(i % 2 ? 0.3 : -0.3, i / 2 ? 0.35 : -0.45, 0));
        fw_anchor anchor = fw_bvh_closest(skin->bvh, point).anchor;
        is_at_face[fw_sets_find(sets, fw_heaviest_vertex(&anchor))] = true;
    }
    self->head_area = 0;
    for (uint32_t n = 0; n < skin->node_count; n++) {
        self->on_head[n] = is_at_face[fw_sets_find(sets, n)] ? self->on_head[n] : 0;
        self->head_area += self->on_head[n] * skin->areas[n];
    }
    return true;
}

/* Draws a bone's samples from the outer skin in a box. */
static fw_bone sample_bone(const fw_anatomy *self, fw_box box, double *weights) {
    const fw_surface *skin = self->pieces->skin;
    for (size_t n = 0; n < skin->node_count; n++) {
        bool counts = self->on_head[n] > 0 && self->mouth[n].role == FW_MOUTH_OUTSIDE &&
                      fw_box_distance2(&box, fw_place_of_node(self, n)) == 0;
        weights[n] = counts ? skin->areas[n] : 0;
    }
    return fw_bone_sample(weights, skin->node_count);
}

static void sample_mouth(fw_anatomy *self, double *weights) {
    fw_bone *bones[] = {&self->teeth[0], &self->teeth[1], &self->tongue};
    for (size_t b = 0; b < FW_LENGTH(bones); b++) {
        for (size_t n = 0; n < self->surface->node_count; n++) {
            const fw_mouth_node *own = &self->mouth[n];
            bool counts = bones[b] == &self->tongue ? own->tongue_share > 0.5F
                                                    : own->role == FW_MOUTH_TEETH && own->jaw_share == (float)b;
            weights[n] = counts ? self->surface->areas[n] : 0;
        }
        *bones[b] = fw_bone_sample(weights, self->surface->node_count);
    }
}

static bool find_bones(fw_context *ctx, fw_anatomy *self) {
    FW_SCOPED_ARENA(scratch);
    double *weights = FW_NEW_UNSET(ctx, &scratch, double, self->surface->node_count);
    if (!weights)
        return false;
    self->skull = sample_bone(self, (fw_box){fw_vec(-1.5, -0.45, -1.6), fw_vec(1.5, 1.2, 1)}, weights);
    self->upper_face = sample_bone(self, (fw_box){fw_vec(-1, -0.45, -0.7), fw_vec(1, 0.6, 1)}, weights);
    for (size_t side = 0; side < 2; side++)
        self->eyeballs[side] = fw_find_eyeball(self, side, weights);
    sample_mouth(self, weights);

    /* The jaw's size goes by the distance from the eyes to the lips, which is short on a cartoon. */
    fw_vec3 lips = self->mouth_centre;
    double drop = -lips.y;
    fw_box chin = {fw_vec(-0.25, lips.y - 0.85 * drop, 0), fw_vec(0.25, lips.y - 0.25 * drop, 1)};
    fw_box jaw = {fw_vec(-0.6, chin.min.y, 0), fw_vec(0.6, chin.max.y, 1)};

    /* A chin may recede, so depths count from its own front. */
    double front = -INFINITY;
    for (size_t n = 0; n < self->surface->node_count; n++) {
        fw_vec3 place = fw_place_of_node(self, n);
        if (self->on_head[n] > 0 && fabs(place.x) < chin.max.x && place.y < lips.y - 0.4 * drop && place.y > chin.min.y)
            front = fw_max(front, place.z);
    }
    chin.min.z = front - 0.15;
    jaw.min.z = front - 0.4;
    self->jaw = (fw_jaw){sample_bone(self, chin, weights), sample_bone(self, jaw, weights),
                         fw_from_face(&self->face.frame, fw_vec(0, 0.7 * lips.y, lips.z - 0.9))};
    return true;
}

bool fw_complete_anatomy(fw_context *ctx, fw_arena *arena, fw_anatomy *self) {
    if (!fw_has_face(self))
        return fw_sort_loose_pieces(ctx, self);
    self->size = self->face.frame.span;
    if (!mark_head(ctx, arena, self) || !fw_find_lips(ctx, self) || !fw_sort_loose_pieces(ctx, self))
        return false;
    self->hint = NULL;
    fw_find_lid_rims(self);
    return fw_find_mouth(ctx, arena, self) && find_bones(ctx, self);
}

fw_anatomy *fw_find_anatomy(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                            size_t landmark_count) {
    fw_anatomy *self = fw_begin_anatomy(ctx, arena, surface, landmarks, landmark_count);
    return self && fw_complete_anatomy(ctx, arena, self) ? self : NULL;
}
