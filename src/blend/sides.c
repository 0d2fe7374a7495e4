#include "blend/sides.h"

#include "mesh/surface.h"

/* In spans, how much farther a twin may lie rather than face the other way, as the other lip does, or be on a piece of
 * another size, as an eyeball is from its lid. */
#define OPPOSITE_REACH 0.03
#define OTHER_PIECE_REACH 0.05
/* A point with this much of its weight on one corner is that corner, but for rounding and the plane's error. */
#define CORNER_WEIGHT 0.9

/* In spans, how far from the middle a half has faded out. That is short of the inner eye corners, so that a wink shuts
 * one eye alone, and wider from the nose down, where a quick fade would kink the lips. */
#define FADE_AT_EYES 0.13
#define FADE_AT_LIPS 0.25
#define BELOW_EYES (-0.25)
#define ABOVE_LIPS (-0.6)

enum {
    NODES_PER_RANGE = 1024
};

struct fw_twins {
    fw_face_frame frame;
    const fw_surface *surface;
    const double *piece_areas; /* for each node, that of its piece */
    fw_anchor *anchors;        /* one a node */
};

static double *measure_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *sets = fw_sets_create(ctx, &scratch, surface->node_count);
    double *areas = FW_NEW(ctx, arena, double, surface->node_count);
    if (!sets || !areas)
        return NULL;
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++)
        fw_sets_join(sets, surface->triangles[corner], fw_surface_next_node(surface, corner, 1));
    for (uint32_t n = 0; n < surface->node_count; n++)
        areas[fw_sets_find(sets, n)] += surface->areas[n];
    for (uint32_t n = 0; n < surface->node_count; n++)
        areas[n] = areas[fw_sets_find(sets, n)];
    return areas;
}

typedef struct seeker {
    const fw_twins *twins;
    fw_vec3 normal;
    double piece_area;
} seeker;

static double unlikeness(const void *argument, const fw_match *candidate) {
    const seeker *self = argument;
    const fw_twins *twins = self->twins;
    fw_vec3 normal = fw_normalize(fw_anchor_sample(&candidate->anchor, twins->surface->normals));
    double area = twins->piece_areas[candidate->anchor.vertices[0]];
    double turn = OPPOSITE_REACH * fw_distance2(normal, self->normal) / 4;
    double size = area > 0 ? OTHER_PIECE_REACH * fabs(area - self->piece_area) / (area + self->piece_area) : 0;
    return (turn * turn + size * size) * twins->frame.span * twins->frame.span;
}

typedef struct search {
    fw_twins *twins;
    const fw_bvh *bvh;
} search;

static void find_range(void *argument, size_t begin, size_t end) {
    const search *self = argument;
    fw_twins *twins = self->twins;
    const fw_surface *surface = twins->surface;
    for (size_t n = begin; n < end; n++) {
        seeker node = {twins, fw_mirror_direction(&twins->frame, surface->normals[n]), twins->piece_areas[n]};
        fw_query query = {fw_mirror_point(&twins->frame, surface->positions[n]), INFINITY, unlikeness, &node};
        fw_anchor anchor = fw_bvh_search(self->bvh, &query).anchor;
        bool is_corner = fw_max(fw_max(anchor.weights[0], anchor.weights[1]), anchor.weights[2]) > CORNER_WEIGHT;
        twins->anchors[n] = is_corner ? fw_vertex_anchor(fw_heaviest_vertex(&anchor)) : anchor;
    }
}

/* A cloud is searched as triangles that are points. */
static const fw_bvh *index_points(fw_context *ctx, fw_arena *arena, const fw_surface *cloud) {
    uint32_t *corners = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * cloud->node_count);
    for (size_t c = 0; corners && c < 3 * cloud->node_count; c++)
        corners[c] = (uint32_t)(c / 3);
    return corners ? fw_bvh_build(ctx, arena, cloud->positions, corners, cloud->node_count) : NULL;
}

fw_twins *fw_find_twins(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame) {
    FW_SCOPED_ARENA(scratch);
    fw_twins *twins = FW_NEW(ctx, arena, fw_twins, 1);
    const fw_surface *surface = twins ? fw_surface_build(ctx, arena, mesh) : NULL;
    if (!surface)
        return NULL;
    *twins = (fw_twins){*frame, surface, measure_pieces(ctx, arena, surface),
                        FW_NEW_UNSET(ctx, arena, fw_anchor, surface->node_count)};
    search self = {twins, surface->triangle_count > 0 ? surface->bvh : index_points(ctx, &scratch, surface)};
    bool ok = twins->piece_areas && twins->anchors && self.bvh &&
              fw_parallel_for(ctx, surface->node_count, NODES_PER_RANGE, find_range, &self);
    return ok ? twins : NULL;
}

bool fw_mirror_deltas(fw_context *ctx, const fw_twins *twins, fw_vec3 *deltas, double *asymmetry) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = twins->surface;
    const fw_vec3 *given = fw_surface_to_nodes(ctx, &scratch, surface, deltas);
    fw_vec3 *mirrored = FW_NEW_UNSET(ctx, &scratch, fw_vec3, surface->node_count);
    if (!given || !mirrored)
        return false;

    /* A twin may be missing on the side that moved, or on the side that is to move, so both count. */
    double gaps = 0;
    double total = 0;
    for (size_t n = 0; n < surface->node_count; n++) {
        const fw_anchor *twin = &twins->anchors[n];
        mirrored[n] = fw_mirror_direction(&twins->frame, fw_anchor_sample(twin, given));
        fw_vec3 image = fw_mirror_point(&twins->frame, fw_anchor_sample(twin, surface->positions));
        double weight = fw_length2(mirrored[n]) + fw_length2(given[n]);
        gaps += weight * fw_distance(image, surface->positions[n]);
        total += weight;
    }
    *asymmetry = total > 0 ? gaps / total / twins->frame.span : 0;
    return fw_surface_to_vertices(ctx, surface, mirrored, deltas);
}

fw_mesh *fw_mirror_mesh(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame) {
    fw_mesh *image = fw_mesh_allocate(ctx, arena, mesh->vertex_count, mesh->face_count, mesh->corner_count);
    if (!image)
        return NULL;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        image->positions[v] = fw_mirror_point(frame, mesh->positions[v]);
    image->bounds = fw_box_around(image->positions, image->vertex_count);

    /* Each face keeps its first corner, and so the triangles that it is cut into. */
    for (size_t f = 0; f < mesh->face_count; f++) {
        uint32_t first = image->face_starts[f] = mesh->face_starts[f];
        uint32_t count = mesh->face_starts[f + 1] - first;
        for (uint32_t k = 0; k < count; k++)
            image->corners[first + k] = mesh->corners[first + (count - k) % count];
    }
    return image;
}

static double share_on_left(fw_vec3 place) {
    double fade = FADE_AT_LIPS + (FADE_AT_EYES - FADE_AT_LIPS) * fw_ramp(place.y, ABOVE_LIPS, BELOW_EYES);
    return fw_ramp(place.x, -fade, fade);
}

bool fw_half_of_shape(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame,
                      const fw_shape *shape, size_t side, fw_shape *half) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *deltas = FW_NEW(ctx, &scratch, fw_vec3, mesh->vertex_count);
    for (size_t i = 0; deltas && i < shape->count; i++) {
        double share = share_on_left(fw_to_face(frame, mesh->positions[shape->vertices[i]]));
        deltas[shape->vertices[i]] = fw_scale(shape->deltas[i], side == FW_LEFT ? share : 1 - share);
    }
    return deltas && fw_shape_from_deltas(ctx, arena, NULL, deltas, mesh->vertex_count, half);
}
