#include "blend/growths.h"

#include "anatomy/analysis.h"
#include "anatomy/anatomy.h"
#include "attachments/roots.h"
#include "base/buffer.h"

/* A piece grows from the skin if it comes this near, in eye spans, and has at most this share of its area. Otherwise it
 * is a surface in its own right. */
#define GROWTH_GAP 0.1
#define GROWTH_AREA 0.5

typedef struct finder {
    const fw_anatomy *anatomy; /* at rest */
    const fw_surface *painted;
    fw_growths *growths;
    fw_buffer *found;
} finder;

static uint32_t painted_node(const finder *self, uint32_t node) {
    return self->painted->node_of_vertex[self->anatomy->surface->vertex_of_node[node]];
}

static void add_growth(const finder *self, uint32_t node, fw_anchor root) {
    for (size_t k = 0; k < 3; k++)
        root.vertices[k] = painted_node(self, root.vertices[k]);
    fw_growth growth = {painted_node(self, node), root, fw_kind_of_node(self->anatomy->pieces, node) == FW_PIECE_SKIN};
    fw_buffer_append(self->found, &growth, sizeof growth);
}

static bool root_coverings(fw_context *ctx, const finder *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = self->anatomy->surface;
    const fw_pieces *pieces = self->anatomy->pieces;
    bool *touches = FW_NEW(ctx, &scratch, bool, pieces->count);
    uint32_t *nodes = FW_NEW(ctx, &scratch, uint32_t, surface->node_count);
    if (!touches || !nodes)
        return false;
    double skin_area = pieces->areas[pieces->piece_of_node[pieces->skin->triangles[0]]];
    size_t count = 0;
    for (uint32_t n = 0; n < surface->node_count; n++)
        if ((fw_kind_of_node(pieces, n) == FW_PIECE_COVERING || fw_kind_of_node(pieces, n) == FW_PIECE_HEADWEAR) &&
            pieces->areas[pieces->piece_of_node[n]] <= GROWTH_AREA * skin_area)
            nodes[count++] = n;
    const fw_root *roots = fw_find_roots(ctx, &scratch, surface, nodes, count, pieces->skin, INFINITY);
    if (!roots)
        return false;

    for (size_t i = 0; i < count; i++)
        touches[pieces->piece_of_node[nodes[i]]] |= roots[i].distance <= GROWTH_GAP * self->anatomy->size;
    for (size_t i = 0; i < count; i++) {
        if (touches[pieces->piece_of_node[nodes[i]]]) {
            self->growths->is_growth[painted_node(self, nodes[i])] = true;
            add_growth(self, nodes[i], roots[i].anchor);
        }
    }
    return true;
}

/* The skin in the middle of the face, at a multiple of the way from the eyes to the lips. */
static uint32_t node_on_midline(const fw_anatomy *anatomy, double way) {
    fw_vec3 place = fw_vec(0, way * anatomy->mouth_centre.y, anatomy->mouth_centre.z + 0.1);
    fw_anchor anchor = fw_bvh_closest(anatomy->pieces->skin->bvh, fw_from_face(&anatomy->face.frame, place)).anchor;
    return fw_heaviest_vertex(&anchor);
}

/* Each jaw takes the paint of the skin in front of it. The cheeks' lining does not, or half a smile would move both. */
static void root_mouth(const finder *self) {
    const fw_anatomy *anatomy = self->anatomy;
    uint32_t upper = node_on_midline(anatomy, 0.8);
    uint32_t chin = node_on_midline(anatomy, 1.4);
    for (uint32_t n = 0; n < anatomy->surface->node_count; n++) {
        const fw_mouth_node *own = &anatomy->mouth[n];
        double share = own->role == FW_MOUTH_LINING ? fw_ramp(fabs(fw_place_of_node(anatomy, n).x), 0.4, 0.25) : 1;
        if (own->role >= FW_MOUTH_LINING)
            add_growth(self, n,
                       (fw_anchor){{upper, chin, chin}, {share * (1 - own->jaw_share), share * own->jaw_share, 0}});
    }
}

fw_growths *fw_find_growths(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_mesh *rest) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(found, ctx);
    fw_growths *growths = FW_NEW(ctx, arena, fw_growths, 1);
    const fw_surface *at_rest = growths ? fw_surface_build(ctx, &scratch, rest) : NULL;
    if (!at_rest || !(growths->is_growth = FW_NEW(ctx, arena, bool, surface->node_count)))
        return NULL;
    if (at_rest->triangle_count == 0)
        return growths;

    finder self = {fw_find_anatomy(ctx, &scratch, at_rest, NULL, 0), surface, growths, &found};
    if (!self.anatomy || !root_coverings(ctx, &self))
        return NULL;
    if (fw_has_face(self.anatomy))
        root_mouth(&self);
    growths->count = found.size / sizeof(fw_growth);
    growths->items = fw_buffer_keep(ctx, &found, arena);
    return growths->items ? growths : NULL;
}
