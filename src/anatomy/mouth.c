#include "anatomy/mouth.h"

#include "anatomy/loose_pieces.h"
#include "mesh/geodesic.h"
#include "mesh/laplacian.h"

/* Along the skin from the rims: where the inside of a lip ends, and how far out the side of the lips is told. */
#define LIP_DEPTH 0.14
#define LIP_SURROUNDINGS 0.5
/* From the plane of the bite: where a jaw's gum has begun. */
#define GUM_HEIGHT 0.08
/* Teeth and a tongue that are welded to the lining are folds of it that are thinner than this. */
#define FOLD_THICKNESS 0.2
/* They have at least this area. */
#define LEAST_FOLD_AREA 0.08
#define FIRM_PULL 1e6
#define LEAST_PULL 1e-9

typedef struct builder {
    fw_anatomy *anatomy;
    const fw_surface *surface;
    fw_mouth_node *mouth;
    bool *is_inside;     /* one a node, as is the next */
    double *lip_depths;  /* along the skin from the nearer rim */
    double bite_y, tilt; /* the plane between the rows is y = bite_y + tilt · z */
    fw_vec3 arch;        /* the teeth's half width, and the z of the front ones */
} builder;

/* Places and lengths in this file are those of the face, but with a small mouth enlarged to a person's. */
static fw_vec3 to_mouth(const fw_anatomy *anatomy, fw_vec3 position) {
    fw_vec3 offset = fw_sub(fw_to_face(&anatomy->face.frame, position), anatomy->mouth_centre);
    return fw_add_scaled(anatomy->mouth_centre, offset, 1 / anatomy->mouth_scale);
}

static fw_vec3 place_in_mouth(const fw_anatomy *anatomy, size_t node) {
    return to_mouth(anatomy, anatomy->surface->positions[node]);
}

static double mouth_unit(const fw_anatomy *anatomy) {
    return anatomy->mouth_scale * anatomy->size;
}

static double height_over_bite(const builder *self, fw_vec3 place) {
    return place.y - self->bite_y - self->tilt * place.z;
}

static bool is_mouth_piece(const fw_anatomy *anatomy, size_t piece) {
    return anatomy->pieces->kinds[piece] == FW_PIECE_SOLID &&
           !fw_is_at_eyes(anatomy, fw_to_face(&anatomy->face.frame, anatomy->pieces->centres[piece]));
}

/* Near the lips, a node is on the side whose rim is nearer along the skin. */
static bool measure_from_lips(fw_context *ctx, builder *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_anatomy *anatomy = self->anatomy;
    const fw_surface *skin = anatomy->pieces->skin;
    fw_geodesic *searches[2] = {fw_geodesic_create(ctx, &scratch, skin), fw_geodesic_create(ctx, &scratch, skin)};
    for (size_t lip = 0; lip < 2; lip++) {
        if (!searches[lip])
            return false;
        fw_geodesic_search(searches[lip], lip ? anatomy->lips.lower : anatomy->lips.upper,
                           anatomy->lips.is_found ? FW_RIM_POINTS : 0, LIP_SURROUNDINGS * mouth_unit(anatomy));
        if (!fw_buffer_check(ctx, &searches[lip]->front))
            return false;
    }
    for (size_t n = 0; n < skin->node_count; n++) {
        double upper = searches[0]->distances[n] / mouth_unit(anatomy);
        double lower = searches[1]->distances[n] / mouth_unit(anatomy);
        self->lip_depths[n] = fw_min(upper, lower);
        if (isfinite(self->lip_depths[n]))
            self->mouth[n].jaw_share = (float)fw_smoothstep(0.5 + (upper - lower) / 0.2);
        else
            self->mouth[n].jaw_share = place_in_mouth(anatomy, n).y < anatomy->mouth_centre.y ? 1.0F : 0.0F;
    }
    return true;
}

/* Skin is inside the mouth if it cannot see out to the front or the sides. One view is allowed, between open lips. */
static void find_hidden_skin(void *argument, size_t begin, size_t end) {
    static const fw_vec3 VIEWS[] = {{{1, 0, 0.3}}, {{-1, 0, 0.3}}, {{0, 0.7, 0.7}}, {{0, -0.7, 0.7}}, {{0, -1, 0.2}}};
    const builder *self = argument;
    const fw_anatomy *anatomy = self->anatomy;
    const fw_surface *skin = anatomy->pieces->skin;
    for (size_t n = begin; n < end; n++) {
        fw_vec3 offset = fw_sub(place_in_mouth(anatomy, n), anatomy->mouth_centre);
        if (!(anatomy->on_head[n] > 0) || fabs(offset.x) > 0.65 || offset.y > 0.6 || offset.y < -1.2 || offset.z < -1.5)
            continue;
        fw_vec3 start =
            fw_add_scaled(skin->positions[n], fw_outward_normal(anatomy->pieces, n), 0.002 * mouth_unit(anatomy));
        size_t clear = 0;
        for (size_t i = 0; i < FW_LENGTH(VIEWS) && clear < 2; i++) {
            fw_ray_hit hit = fw_bvh_cast(skin->bvh, start, fw_face_direction(&anatomy->face.frame, VIEWS[i]));
            clear += hit.distance > 2 * mouth_unit(anatomy) ? 1U + (i < 2) : 0U;
        }
        self->is_inside[n] = clear < 2;
    }
}

/* The tip of a tooth may be seen between the lips, but has only hidden skin around it. */
static bool hide_islands(fw_context *ctx, const builder *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = self->anatomy->pieces->skin;
    uint32_t *sets = fw_sets_create(ctx, &scratch, skin->node_count);
    bool *leaves_mouth = FW_NEW(ctx, &scratch, bool, skin->node_count);
    if (!sets || !leaves_mouth)
        return false;
    for (size_t corner = 0; corner < 3 * skin->triangle_count; corner++)
        if (!self->is_inside[skin->triangles[corner]] && !self->is_inside[fw_surface_next_node(skin, corner, 1)])
            fw_sets_join(sets, skin->triangles[corner], fw_surface_next_node(skin, corner, 1));
    for (uint32_t n = 0; n < skin->node_count; n++)
        leaves_mouth[fw_sets_find(sets, n)] |=
            fw_distance(place_in_mouth(self->anatomy, n), self->anatomy->mouth_centre) > 1;
    for (uint32_t n = 0; n < skin->node_count; n++)
        self->is_inside[n] |= fw_surface_has_node(skin, n) && !leaves_mouth[fw_sets_find(sets, n)];
    return true;
}

/* Nostrils are hidden too, but do not begin at the lips. */
static bool find_lining(fw_context *ctx, builder *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = self->anatomy->pieces->skin;
    uint32_t *sets = fw_sets_create(ctx, &scratch, skin->node_count);
    bool *is_at_lips = FW_NEW(ctx, &scratch, bool, skin->node_count);
    if (!sets || !is_at_lips || !fw_parallel_for(ctx, skin->node_count, 512, find_hidden_skin, self) ||
        !hide_islands(ctx, self))
        return false;
    for (size_t corner = 0; corner < 3 * skin->triangle_count; corner++)
        if (self->is_inside[skin->triangles[corner]] && self->is_inside[fw_surface_next_node(skin, corner, 1)])
            fw_sets_join(sets, skin->triangles[corner], fw_surface_next_node(skin, corner, 1));
    for (uint32_t n = 0; n < skin->node_count; n++)
        is_at_lips[fw_sets_find(sets, n)] |= self->is_inside[n] && self->lip_depths[n] < LIP_DEPTH;
    for (uint32_t n = 0; n < skin->node_count; n++) {
        self->is_inside[n] = self->is_inside[n] && is_at_lips[fw_sets_find(sets, n)];
        if (self->is_inside[n])
            self->mouth[n].role = self->lip_depths[n] < LIP_DEPTH ? FW_MOUTH_LIP : FW_MOUTH_LINING;
    }
    return true;
}

/* A fold has more of the lining close behind it. The tip of a tooth finds that only with a slanting ray. */
static void find_folds(void *argument, size_t begin, size_t end) {
    const builder *self = argument;
    const fw_anatomy *anatomy = self->anatomy;
    const fw_surface *skin = anatomy->pieces->skin;
    for (size_t n = begin; n < end; n++) {
        if (self->mouth[n].role != FW_MOUTH_LINING)
            continue;
        fw_vec3 inward = fw_scale(fw_outward_normal(anatomy->pieces, n), -1);
        fw_vec3 start = fw_add_scaled(skin->positions[n], inward, 0.004 * mouth_unit(anatomy));
        size_t hits = 0;
        for (size_t i = 0; i < 12; i++) {
            fw_vec3 direction = fw_normalize(fw_add_scaled(inward, fw_spiral_direction(i, 12), 0.9));
            fw_ray_hit hit = fw_bvh_cast(skin->bvh, start, direction);
            uint32_t other = fw_heaviest_vertex(&hit.anchor);
            hits += hit.distance < FOLD_THICKNESS * mouth_unit(anatomy) && self->is_inside[other] &&
                    self->lip_depths[other] > LIP_DEPTH &&
                    fw_dot(fw_outward_normal(anatomy->pieces, other), direction) > 0;
        }
        self->mouth[n].role = hits >= 3 ? FW_MOUTH_TEETH : FW_MOUTH_LINING;
    }
}

/* The rays miss some corners of a tooth, but most of their neighbours are known. */
static bool close_gaps_in_teeth(fw_context *ctx, const builder *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = self->surface;
    int *votes = FW_NEW(ctx, &scratch, int, surface->node_count);
    for (size_t corner = 0; votes && corner < 3 * surface->triangle_count; corner++)
        for (size_t step = 1; step < 3; step++)
            votes[surface->triangles[corner]] +=
                self->mouth[fw_surface_next_node(surface, corner, step)].role == FW_MOUTH_TEETH ? 1 : -1;
    for (size_t n = 0; votes && n < surface->node_count; n++)
        if (self->mouth[n].role == FW_MOUTH_LINING && votes[n] >= 0)
            self->mouth[n].role = FW_MOUTH_TEETH;
    return votes;
}

static bool find_welded_teeth(fw_context *ctx, builder *self) {
    size_t count = self->surface->node_count;
    if (!fw_parallel_for(ctx, count, 512, find_folds, self) || !close_gaps_in_teeth(ctx, self))
        return false;
    double area = 0;
    for (size_t n = 0; n < count; n++)
        area += self->mouth[n].role == FW_MOUTH_TEETH ? self->surface->areas[n] : 0;
    self->anatomy->has_welded_teeth = area > LEAST_FOLD_AREA * mouth_unit(self->anatomy) * mouth_unit(self->anatomy);
    for (size_t n = 0; n < count && !self->anatomy->has_welded_teeth; n++)
        if (self->mouth[n].role == FW_MOUTH_TEETH)
            self->mouth[n].role = FW_MOUTH_LINING;
    return true;
}

/* Seen from above, a tongue or a palate fills the middle of the mouth, and an arch of teeth leaves it empty. */
static bool fills_mouth(const fw_anatomy *anatomy, size_t piece) {
    const fw_face_frame *frame = &anatomy->face.frame;
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < fw_piece_size(anatomy->pieces, piece); i++)
        fw_box_include(&box, place_in_mouth(anatomy, fw_piece_nodes(anatomy->pieces, piece)[i]));
    fw_vec3 above = fw_vec(0.01, box.max.y + 0.1, 0.6 * box.min.z + 0.4 * box.max.z);
    fw_ray ray = {fw_from_face(frame, fw_add_scaled(anatomy->mouth_centre, fw_sub(above, anatomy->mouth_centre),
                                                    anatomy->mouth_scale)),
                  fw_scale(frame->up, -1), fw_is_of_piece, &(fw_piece_filter){anatomy->pieces, piece}};
    return box.max.z - box.min.z > 0.15 && fw_bvh_trace(anatomy->surface->bvh, &ray).side != FW_HIT_NOTHING;
}

/* Starts each loose piece as teeth or as a tongue, and returns the area of the teeth. */
static double mark_loose_pieces(const builder *self) {
    const fw_pieces *pieces = self->anatomy->pieces;
    double teeth_area = 0;
    for (size_t p = 0; p < pieces->count; p++) {
        if (!is_mouth_piece(self->anatomy, p))
            continue;
        fw_mouth_role role = fills_mouth(self->anatomy, p) ? FW_MOUTH_TONGUE : FW_MOUTH_TEETH;
        teeth_area += role == FW_MOUTH_TEETH ? pieces->areas[p] : 0;
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++) {
            self->is_inside[fw_piece_nodes(pieces, p)[i]] = true;
            self->mouth[fw_piece_nodes(pieces, p)[i]].role = role;
        }
    }
    return teeth_area;
}

/* Two rows of loose teeth give the plane between them by regression. Else it lies level, just below the lips. */
static void find_bite(builder *self, bool has_loose_teeth) {
    const fw_anatomy *anatomy = self->anatomy;
    self->bite_y = anatomy->mouth_centre.y - 0.015;
    self->arch = fw_vec(0, 0, -INFINITY);
    double area = 0;
    fw_vec3 mean = {0};
    fw_mat3 spread = {0};
    for (size_t n = 0; n < self->surface->node_count; n++) {
        fw_mouth_role role = self->mouth[n].role;
        if (role < FW_MOUTH_TEETH || (role == FW_MOUTH_TONGUE && has_loose_teeth) || !(self->surface->areas[n] > 0))
            continue;
        fw_vec3 place = place_in_mouth(anatomy, n);
        fw_vec3 offset = fw_sub(place, mean);
        double share = self->surface->areas[n] / (area += self->surface->areas[n]);
        mean = fw_add_scaled(mean, offset, share);
        fw_mat3_add_outer(&spread, fw_scale(offset, self->surface->areas[n] * (1 - share)), offset);
        self->arch = fw_vec(fw_max(self->arch.x, fabs(place.x)), 0, fw_max(self->arch.z, place.z));
    }
    if (!has_loose_teeth || !(spread.rows[2].z > 0))
        return;
    builder fitted = *self;
    fitted.tilt = fw_clamp(spread.rows[1].z / spread.rows[2].z, -0.35, 0.35);
    fitted.bite_y = mean.y - fitted.tilt * mean.z;

    /* With one row only, the plane runs through it, and no piece is clearly on either side. */
    double sides[2] = {0};
    for (size_t p = 0; p < anatomy->pieces->count; p++) {
        double height = height_over_bite(&fitted, to_mouth(anatomy, anatomy->pieces->centres[p]));
        if (self->mouth[fw_piece_nodes(anatomy->pieces, p)[0]].role == FW_MOUTH_TEETH && fabs(height) > 0.02)
            sides[height > 0] += anatomy->pieces->areas[p];
    }
    if (fw_min(sides[0], sides[1]) > 0.15 * area)
        *self = fitted;
}

/* From 1 well within the arch of the teeth and below the palate, to 0 at the teeth. */
static double within_arch(const builder *self, fw_vec3 place) {
    double depth = 0.3;
    double radius = hypot(place.x / self->arch.x, fw_max(0, place.z - self->arch.z + depth) / depth);
    return fw_smoothstep((0.86 - radius) / 0.16) * fw_smoothstep((0.12 - height_over_bite(self, place)) / 0.04);
}

/* Gives a loose piece to its jaw, unless it has much on both: then it is gums, and bends. */
static void place_loose_piece(const builder *self, size_t piece, bool has_loose_teeth) {
    const fw_anatomy *anatomy = self->anatomy;
    const fw_pieces *pieces = anatomy->pieces;
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    double gums[2] = {0};
    for (size_t i = 0; i < fw_piece_size(pieces, piece); i++) {
        double height = height_over_bite(self, place_in_mouth(anatomy, nodes[i]));
        gums[height > 0] += fabs(height) > GUM_HEIGHT ? self->surface->areas[nodes[i]] : 0;
    }
    bool is_filled = self->mouth[nodes[0]].role == FW_MOUTH_TONGUE;
    bool bends = fw_min(gums[0], gums[1]) > 0.12 * pieces->areas[piece];
    /* A tongue may lie level with the upper teeth, and only a palate lies well above them. */
    double height = height_over_bite(self, to_mouth(anatomy, pieces->centres[piece]));
    bool is_lower = height < (is_filled && has_loose_teeth ? 1.3 * GUM_HEIGHT : 0);
    bool is_tongue = is_filled && is_lower && !bends && (has_loose_teeth || anatomy->has_welded_teeth);
    for (size_t i = 0; i < fw_piece_size(pieces, piece); i++) {
        double share = is_filled && (is_lower || bends) ? within_arch(self, place_in_mouth(anatomy, nodes[i])) : 0;
        fw_mouth_role role = bends ? FW_MOUTH_GUMS : is_tongue || share > 0 ? FW_MOUTH_TONGUE : FW_MOUTH_TEETH;
        self->mouth[nodes[i]] = (fw_mouth_node){role, is_lower, is_tongue ? 1 : (float)share};
    }
}

/* How firmly a node knows its jaw, and which it is. */
static double pull_to_jaw(const builder *self, uint32_t node, double *share) {
    fw_mouth_node *own = &self->mouth[node];
    fw_vec3 place = place_in_mouth(self->anatomy, node);
    double height = height_over_bite(self, place);
    bool is_skin = fw_kind_of_node(self->anatomy->pieces, node) == FW_PIECE_SKIN;
    *share = own->jaw_share;
    switch (own->role) {
    case FW_MOUTH_LINING:
        *share = fw_smoothstep(0.5 - height / (2.5 * GUM_HEIGHT));
        if (self->anatomy->has_welded_teeth && fabs(height) < GUM_HEIGHT)
            return LEAST_PULL;
        return self->surface->areas[node] / pow(0.05 * mouth_unit(self->anatomy), 2) + LEAST_PULL;
    case FW_MOUTH_GUMS:
        *share = height < 0 || own->tongue_share > 0.5;
        return fabs(height) > GUM_HEIGHT || own->tongue_share > 0.5 ? FIRM_PULL : LEAST_PULL;
    case FW_MOUTH_TEETH:
        /* Upper teeth may reach below the bite, so welded ones go by where they grow from. */
        return is_skin ? LEAST_PULL : FIRM_PULL;
    default:
        return FIRM_PULL;
    }
}

static bool share_between_jaws(fw_context *ctx, const builder *self) {
    FW_SCOPED_ARENA(scratch);
    fw_patch patch;
    if (!fw_surface_cut(ctx, &scratch, self->surface, self->is_inside, &patch))
        return false;
    size_t count = patch.surface.node_count;
    double *pulls = FW_NEW_UNSET(ctx, &scratch, double, count);
    fw_vec3 *shares = FW_NEW(ctx, &scratch, fw_vec3, count);
    if (!pulls || !shares)
        return false;
    for (size_t i = 0; i < count; i++)
        pulls[i] = pull_to_jaw(self, patch.nodes[i], &shares[i].x);
    fw_screened_laplacian laplacian;
    if (count == 0 || !fw_laplacian_create(ctx, &scratch, &patch.surface, pulls, &laplacian))
        return count == 0;
    fw_laplacian_smooth(&laplacian, shares);

    for (size_t i = 0; i < count; i++) {
        fw_mouth_node *own = &self->mouth[patch.nodes[i]];
        if (own->role == FW_MOUTH_TEETH)
            own->jaw_share = shares[i].x > 0.5 ? 1.0F : 0.0F;
        else if (own->role == FW_MOUTH_LINING || own->role == FW_MOUTH_GUMS)
            own->jaw_share = (float)fw_smoothstep(1.5 * shares[i].x - 0.25);
    }
    return true;
}

/* A tongue lies within the arch and overhangs the floor of the mouth. Teeth have only flesh below them. */
static bool is_welded_tongue(const builder *self, uint32_t node) {
    const fw_anatomy *anatomy = self->anatomy;
    const fw_surface *skin = anatomy->pieces->skin;
    fw_vec3 place = place_in_mouth(anatomy, node);
    if (!self->is_inside[node] || !fw_surface_has_node(skin, node) || within_arch(self, place) < 0.5 ||
        height_over_bite(self, place) >
            (fw_dot(fw_outward_normal(anatomy->pieces, node), anatomy->face.frame.up) > 0 ? GUM_HEIGHT : -0.03))
        return false;
    fw_vec3 down = fw_scale(anatomy->face.frame.up, -mouth_unit(anatomy));
    fw_vec3 point = fw_add_scaled(skin->positions[node], anatomy->face.frame.left, 1e-5 * mouth_unit(anatomy));
    for (size_t layer = 0; layer < 3; layer++) {
        point = fw_add_scaled(point, down, 0.003);
        fw_ray_hit hit = fw_bvh_cast(skin->bvh, point, down);
        if (hit.distance > 0.3 || !self->is_inside[fw_heaviest_vertex(&hit.anchor)])
            return false;
        if (hit.side == (anatomy->pieces->is_inverted ? FW_HIT_BACK : FW_HIT_FRONT))
            return true;
        point = fw_add_scaled(point, down, hit.distance);
    }
    return false;
}

bool fw_find_mouth(fw_context *ctx, fw_arena *arena, fw_anatomy *anatomy) {
    FW_SCOPED_ARENA(scratch);
    size_t count = anatomy->surface->node_count;
    builder self = {.anatomy = anatomy,
                    .surface = anatomy->surface,
                    .mouth = anatomy->mouth = FW_NEW(ctx, arena, fw_mouth_node, count),
                    .is_inside = FW_NEW(ctx, &scratch, bool, count),
                    .lip_depths = FW_NEW_UNSET(ctx, &scratch, double, count)};
    if (!self.mouth || !self.is_inside || !self.lip_depths || !measure_from_lips(ctx, &self) ||
        (anatomy->lips.is_found && !find_lining(ctx, &self)))
        return false;

    /* The teeth, loose or else welded, and the plane between their rows. */
    bool has_loose_teeth = mark_loose_pieces(&self) > 0;
    if (!has_loose_teeth && !find_welded_teeth(ctx, &self))
        return false;
    find_bite(&self, has_loose_teeth);

    for (size_t p = 0; p < anatomy->pieces->count; p++)
        if (is_mouth_piece(anatomy, p))
            place_loose_piece(&self, p, has_loose_teeth);
    bool has_loose_tongue = false;
    for (size_t n = 0; n < count; n++)
        has_loose_tongue |= self.mouth[n].role == FW_MOUTH_TONGUE;
    for (uint32_t n = 0; anatomy->has_welded_teeth && !has_loose_tongue && n < count; n++)
        if (is_welded_tongue(&self, n))
            self.mouth[n] = (fw_mouth_node){FW_MOUTH_TONGUE, 1, 1};
    return share_between_jaws(ctx, &self);
}
