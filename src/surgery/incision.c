/* Marching triangles, with the contour snapped to the nodes that it passes closely, which spares slivers. */
#include "surgery/incision.h"

#include "mesh/rounding.h"

/* The contour goes through a node that it would miss by this share of an edge. On a coarse mesh, whose artist has laid
 * edges along the crease, a larger share is allowed within a small distance. */
#define SNAP_SHARE 0.1
#define COARSE_SNAP_SHARE 0.35
#define COARSE_SNAP_DISTANCE 0.008
#define COARSE_EDGE 0.04
/* A stretch of the contour that spans less of the mouth's width is a dimple's. */
#define LEAST_SPAN 0.2
/* The contour is followed this far past the corners, to find the points that are nearest to them. */
#define OVERSHOOT 0.06
/* About 0.02 mm on a person. */
#define HAIR 2e-4

enum {
    UPPER = 1,
    LOWER = 2
};

/* A corner of a piece: a node or the point where an edge is split, and the corners of the skin that it lies between. */
typedef struct point {
    uint32_t node; /* those of split edges count on from the skin's */
    fw_mix corners;
} point;

typedef struct piece {
    point points[3];
    uint32_t triangle;
    uint8_t lip;
} piece;

typedef struct cutter {
    fw_context *ctx;
    fw_arena *arena; /* for what is needed only while cutting */
    const fw_site *site;
    const fw_surface *skin;
    const double *sides;

    /* An edge is known by the first corner that it leaves. */
    const uint32_t *edge_of_corner;
    bool *is_crossed; /* by a stretch of the contour that counts */
    uint32_t *split_of_edge;
    bool *is_snapped; /* for each node of the skin */
    double ends[2];   /* the x of the cut's first and last point */

    size_t node_count;
    fw_vec3 *places;
    uint8_t *lips;     /* for each node on the cut, those of the pieces around it; else 0 */
    uint32_t *copy_of; /* for each node, the lower lip's, or FW_NONE */
    size_t piece_count;
    piece *pieces;
} cutter;

/* The corners at the ends of the edge that leaves one, from the lower node on, so that both its triangles agree. */
static fw_mix crossing_of(const cutter *self, uint32_t corner) {
    const uint32_t *nodes = self->skin->triangles;
    uint32_t next = corner - corner % 3 + (corner + 1) % 3;
    fw_mix mix = nodes[corner] < nodes[next] ? (fw_mix){corner, next, 0} : (fw_mix){next, corner, 0};
    double from = self->sides[nodes[mix.from]], to = self->sides[nodes[mix.to]];
    mix.share = (from > 0) != (to > 0) ? from / (from - to) : NAN;
    return mix;
}

static fw_vec3 place_of(const cutter *self, fw_mix corners) {
    const fw_surface *skin = self->skin;
    return fw_lerp(skin->positions[skin->triangles[corners.from]], skin->positions[skin->triangles[corners.to]],
                   corners.share);
}

static bool number_edges(cutter *self) {
    FW_SCOPED_ARENA(scratch);
    size_t count = 3 * self->skin->triangle_count;
    uint64_t *keys = FW_NEW_UNSET(self->ctx, &scratch, uint64_t, count);
    for (uint32_t c = 0; keys && c < count; c++) {
        fw_mix ends = crossing_of(self, c);
        keys[c] = (uint64_t)self->skin->triangles[ends.from] << 32 | self->skin->triangles[ends.to];
    }
    self->edge_of_corner = keys ? fw_first_equal_keys(self->ctx, self->arena, keys, sizeof *keys, count) : NULL;
    return self->edge_of_corner != NULL;
}

/* Marks the edges that the long stretches of the contour cross. */
static bool follow_contour(const cutter *self, const fw_crease *crease) {
    FW_SCOPED_ARENA(scratch);
    size_t count = 3 * self->skin->triangle_count;
    uint32_t *stretches = fw_sets_create(self->ctx, &scratch, count);
    float(*spans)[2] = fw_arena_allocate(self->ctx, &scratch, count, sizeof *spans, false);
    if (!stretches || !spans)
        return false;
    for (uint32_t c = 0; c < count; c++) {
        double x = place_of(self, crossing_of(self, c)).x;
        self->is_crossed[c] = x > crease->right - OVERSHOOT && x < crease->left + OVERSHOOT;
        spans[c][0] = spans[c][1] = (float)x;
    }
    for (uint32_t c = 0; c < count; c++)
        if (self->is_crossed[c] && self->is_crossed[c - c % 3 + (c + 1) % 3])
            fw_sets_join(stretches, self->edge_of_corner[c], self->edge_of_corner[c - c % 3 + (c + 1) % 3]);

    for (uint32_t c = 0; c < count; c++) {
        float *span = spans[fw_sets_find(stretches, c)];
        span[0] = fminf(span[0], spans[c][0]);
        span[1] = fmaxf(span[1], spans[c][1]);
    }
    for (uint32_t c = 0; c < count; c++) {
        const float *span = spans[fw_sets_find(stretches, c)];
        self->is_crossed[c] &= (double)(span[1] - span[0]) > LEAST_SPAN * (crease->left - crease->right);
    }
    return true;
}

static void snap_to_nodes(const cutter *self) {
    const fw_surface *skin = self->skin;
    for (uint32_t edge = 0; edge < 3 * skin->triangle_count; edge++) {
        if (!self->is_crossed[edge])
            continue;
        fw_mix crossing = crossing_of(self, edge);
        double length = fw_distance(place_of(self, fw_unmixed(crossing.from)), place_of(self, fw_unmixed(crossing.to)));
        double miss = fw_min(crossing.share, 1 - crossing.share);
        double rise = fabs(self->sides[skin->triangles[crossing.from]] - self->sides[skin->triangles[crossing.to]]);
        bool is_coarse = length > COARSE_EDGE && miss * rise < COARSE_SNAP_DISTANCE;
        self->is_snapped[skin->triangles[fw_larger_part(crossing)]] |=
            miss < (is_coarse ? COARSE_SNAP_SHARE : SNAP_SHARE);
    }
}

static bool needs_split(const cutter *self, uint32_t edge) {
    return self->is_crossed[edge] && !self->is_snapped[self->skin->triangles[edge]] &&
           !self->is_snapped[fw_surface_next_node(self->skin, edge, 1)];
}

static void find_ends(cutter *self, const fw_crease *crease) {
    const double wanted[2] = {crease->right, crease->left};
    self->ends[0] = -INFINITY;
    self->ends[1] = INFINITY;
    for (uint32_t c = 0; c < 3 * self->skin->triangle_count; c++) {
        bool is_split = needs_split(self, c);
        if (!is_split && !self->is_snapped[self->skin->triangles[c]])
            continue;
        double x = place_of(self, is_split ? crossing_of(self, c) : fw_unmixed(c)).x;
        for (size_t end = 0; end < 2; end++)
            self->ends[end] = fabs(x - wanted[end]) < fabs(self->ends[end] - wanted[end]) ? x : self->ends[end];
    }
}

static bool split_edges(cutter *self, fw_arena *arena) {
    const fw_surface *skin = self->skin;
    size_t count = skin->node_count, on_cut = 0;
    for (uint32_t edge = 0; edge < 3 * skin->triangle_count; edge++) {
        double x = needs_split(self, edge) ? place_of(self, crossing_of(self, edge)).x : NAN;
        if (x >= self->ends[0] && x <= self->ends[1])
            self->split_of_edge[edge] = (uint32_t)count++;
        on_cut += 2 * (size_t)self->is_crossed[edge];
    }
    self->node_count = count;
    self->places = FW_NEW_UNSET(self->ctx, arena, fw_vec3, count + on_cut);
    self->lips = FW_NEW(self->ctx, self->arena, uint8_t, count);
    self->copy_of = fw_arena_unset_indices(self->ctx, self->arena, count);
    self->pieces = FW_NEW_UNSET(self->ctx, self->arena, piece, 3 * skin->triangle_count);
    if (!self->places || !self->lips || !self->copy_of || !self->pieces)
        return false;
    memcpy(self->places, skin->positions, skin->node_count * sizeof *self->places);
    for (uint32_t edge = 0; edge < 3 * skin->triangle_count; edge++)
        if (self->split_of_edge[edge] != FW_NONE)
            self->places[self->split_of_edge[edge]] = place_of(self, crossing_of(self, edge));
    return true;
}

static bool is_on_contour(const cutter *self, uint32_t node) {
    return node >= self->skin->node_count || self->is_snapped[node];
}

static void add_piece(cutter *self, uint32_t triangle, point a, point b, point c) {
    piece *made = &self->pieces[self->piece_count++];
    *made = (piece){{a, b, c}, triangle, 0};

    /* Nodes off the contour say which lip it is. If there are none, the others lean one way. */
    double side = 0;
    for (const point *at = made->points; at < made->points + 3; at++)
        if (at->node < self->skin->node_count)
            side += self->sides[at->node] * (self->is_snapped[at->node] ? 1e-6 : 1);
    made->lip = side > 0 ? UPPER : LOWER;
    for (const point *at = made->points; at < made->points + 3; at++)
        if (is_on_contour(self, at->node) && self->places[at->node].x > self->ends[0] &&
            self->places[at->node].x < self->ends[1])
            self->lips[at->node] |= made->lip;
}

/* The contour splits at most two of its edges. */
static void divide_triangle(cutter *self, uint32_t triangle) {
    point own[3], splits[3];
    size_t count = 0, first = 0;
    for (uint32_t k = 0, corner = 3 * triangle; k < 3; k++, corner++) {
        own[k] = (point){self->skin->triangles[corner], fw_unmixed(corner)};
        splits[k] = (point){self->split_of_edge[self->edge_of_corner[corner]], crossing_of(self, corner)};
        count += splits[k].node != FW_NONE;
    }
    while (count > 0 && !(splits[first].node != FW_NONE && splits[(first + 2) % 3].node == FW_NONE))
        first++;
    point a = own[first], b = own[(first + 1) % 3], c = own[(first + 2) % 3];
    point ab = splits[first], bc = splits[(first + 1) % 3];

    if (count == 0) {
        add_piece(self, triangle, a, b, c);
    } else if (count == 1) {
        add_piece(self, triangle, a, ab, c);
        add_piece(self, triangle, ab, b, c);
    } else {
        /* What remains is a quad, which is cut along its shorter diagonal. */
        bool is_from_a = fw_distance2(self->places[a.node], self->places[bc.node]) <
                         fw_distance2(self->places[c.node], self->places[ab.node]);
        add_piece(self, triangle, ab, b, bc);
        add_piece(self, triangle, a, ab, is_from_a ? bc : c);
        add_piece(self, triangle, is_from_a ? a : ab, bc, c);
    }
}

static void copy_nodes(cutter *self, size_t *count) {
    *count = self->node_count;
    for (size_t n = 0; n < self->node_count; n++) {
        if (self->lips[n] != (UPPER | LOWER))
            continue;
        self->copy_of[n] = (uint32_t)*count;
        self->places[(*count)++] = self->places[n];
    }
}

static bool is_copied(const cutter *self, const piece *own, size_t k) {
    return own->lip == LOWER && self->copy_of[own->points[k].node] != FW_NONE;
}

static fw_mix corners_of(const cutter *self, const point *at) {
    return (fw_mix){self->site->corners[at->corners.from], self->site->corners[at->corners.to], at->corners.share};
}

/* A node on a seam has several vertices, and each gets a copy of its own. */
static bool make_vertices(const cutter *self, fw_draft *draft, uint32_t *nodes, uint32_t *vertices) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = self->site->mesh;
    const fw_face_frame *frame = &self->site->frame;
    size_t count = 3 * self->piece_count;
    uint32_t(*keys)[3] = fw_arena_allocate(self->ctx, &scratch, count, sizeof *keys, false);
    for (size_t i = 0; keys && i < count; i++) {
        const point *at = &self->pieces[i / 3].points[i % 3];
        fw_mix corners = corners_of(self, at);
        nodes[i] = is_copied(self, &self->pieces[i / 3], i % 3) ? self->copy_of[at->node] : at->node;
        memcpy(keys[i], (uint32_t[]){mesh->corners[corners.from], mesh->corners[corners.to], nodes[i]}, sizeof *keys);
    }
    const uint32_t *first = keys ? fw_first_equal_keys(self->ctx, &scratch, keys, sizeof *keys, count) : NULL;

    double hair = fw_max(HAIR * frame->span, 4 * fw_float_rounding(frame->origin));
    for (size_t i = 0; first && i < count; i++) {
        if (nodes[i] < self->skin->node_count || first[i] != i) {
            vertices[i] = first[i] == i ? keys[i][0] : vertices[first[i]];
            continue;
        }
        fw_mix like = {keys[i][0], keys[i][1], self->pieces[i / 3].points[i % 3].corners.share};
        fw_vec3 position = fw_add_scaled(fw_mix_vectors(mesh->positions, like), frame->forward,
                                         nodes[i] < self->node_count ? 0 : -hair);
        vertices[i] = fw_draft_vertex(draft, (fw_new_vertex){.position = position, .like = like, .bound = like});
    }
    return first != NULL;
}

/* For a face that stays one polygon, of which these are all the triangles. */
static void put_polygon(const cutter *self, size_t first, size_t end, const uint32_t *vertices, fw_draft *draft) {
    const fw_mesh *mesh = self->site->mesh;
    uint32_t face = self->site->faces[self->pieces[first].triangle];
    fw_draft_face(draft, face);
    for (uint32_t c = mesh->face_starts[face]; c < mesh->face_starts[face + 1]; c++) {
        fw_new_corner corner = {mesh->corners[c], fw_unmixed(c)};
        for (size_t i = 3 * first; i < 3 * end; i++)
            if (corners_of(self, &self->pieces[i / 3].points[i % 3]).from == c)
                corner.vertex = vertices[i];
        fw_draft_corner(draft, corner);
    }
}

static void put_triangle(const cutter *self, size_t index, const uint32_t *vertices, fw_draft *draft) {
    const piece *own = &self->pieces[index];
    fw_draft_face(draft, self->site->faces[own->triangle]);
    for (size_t i = 0; i < 3; i++) {
        size_t k = self->site->is_turned[own->triangle] ? 2 - i : i;
        fw_draft_corner(draft, (fw_new_corner){vertices[3 * index + k], corners_of(self, &own->points[k])});
    }
}

static void replace_faces(const cutter *self, const uint32_t *vertices, fw_draft *draft) {
    const uint32_t *faces = self->site->faces;
    for (size_t first = 0, end = 0; first < self->piece_count; first = end) {
        bool changes = false, is_divided = false;
        for (; end < self->piece_count && faces[self->pieces[end].triangle] == faces[self->pieces[first].triangle];
             end++) {
            is_divided |= self->pieces[end].lip != self->pieces[first].lip;
            for (size_t k = 0; k < 3; k++) {
                changes |= vertices[3 * end + k] >= self->site->mesh->vertex_count;
                is_divided |= self->pieces[end].points[k].node >= self->skin->node_count;
            }
        }
        if (changes && !is_divided)
            put_polygon(self, first, end, vertices, draft);
        for (size_t i = first; changes && is_divided && i < end; i++)
            put_triangle(self, i, vertices, draft);
    }
}

bool fw_cut_lips(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_crease *crease, const double *sides,
                 fw_draft *draft, fw_sheet *sheet) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = &site->skin;
    cutter self = {.ctx = ctx,
                   .arena = &scratch,
                   .site = site,
                   .skin = skin,
                   .sides = sides,
                   .is_crossed = FW_NEW(ctx, &scratch, bool, 3 * skin->triangle_count),
                   .split_of_edge = fw_arena_unset_indices(ctx, &scratch, 3 * skin->triangle_count),
                   .is_snapped = FW_NEW(ctx, &scratch, bool, skin->node_count)};
    if (!self.is_crossed || !self.split_of_edge || !self.is_snapped || !number_edges(&self) ||
        !follow_contour(&self, crease))
        return false;
    snap_to_nodes(&self);
    find_ends(&self, crease);
    if (!split_edges(&self, arena))
        return false;
    for (uint32_t t = 0; t < skin->triangle_count; t++)
        divide_triangle(&self, t);

    uint32_t *nodes = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * self.piece_count);
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * self.piece_count);
    *sheet = (fw_sheet){0, self.piece_count, self.places, nodes, vertices};
    copy_nodes(&self, &sheet->node_count);
    if (!nodes || !vertices || !make_vertices(&self, draft, nodes, vertices))
        return false;
    replace_faces(&self, vertices, draft);
    return fw_buffer_check(ctx, &draft->vertices);
}

bool fw_sheet_of_site(fw_context *ctx, fw_arena *arena, const fw_site *site, fw_sheet *sheet) {
    const fw_surface *skin = &site->skin;
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * skin->triangle_count);
    for (size_t c = 0; vertices && c < 3 * skin->triangle_count; c++)
        vertices[c] = site->mesh->corners[site->corners[c]];
    *sheet = (fw_sheet){skin->node_count, skin->triangle_count, skin->positions, skin->triangles, vertices};
    return vertices != NULL;
}
