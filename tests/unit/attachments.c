#include "attachments/attachments.h"

#include <stdio.h>

#include "anatomy/analysis.h"
#include "refit/refit.h"
#include "support.h"

typedef struct head {
    const fw_mesh *mesh;
    const fw_surface *surface;
    const fw_anatomy *anatomy;
    const fw_pieces *pieces;
    const fw_attachments *attachments;
} head;

static const fw_mesh *sample_mesh(fw_context *ctx, fw_arena *arena, const char *path) {
    char *text = FW_NEW(ctx, arena, char, 2 * FW_MIB);
    FILE *file = fopen(path, "rb");
    EXPECT_MSG(text && file && fread(text, 1, 2 * FW_MIB - 1, file) > 0 && fclose(file) == 0, "cannot read %s", path);
    return mesh_from_obj(ctx, arena, text);
}

static head attach(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    head self = {.mesh = mesh};
    EXPECT_OK(self.surface = fw_surface_build(ctx, arena, mesh));
    EXPECT_OK((self.anatomy = fw_find_anatomy(ctx, arena, self.surface, NULL, 0)));
    self.pieces = self.anatomy->pieces;
    EXPECT_OK(self.attachments = fw_attach_pieces(ctx, arena, self.anatomy, NULL));
    return self;
}

static head sample_head(fw_context *ctx, fw_arena *arena) {
    return attach(ctx, arena, sample_mesh(ctx, arena, "api/examples/meshes/head.obj"));
}

/* Moves only the skin to the given places, and returns the greatest distance of another vertex from its own. */
static double worst_miss(fw_context *ctx, fw_arena *arena, const head *self, const fw_vec3 *places) {
    const uint32_t *nodes = self->surface->node_of_vertex;
    fw_vec3 *motions = FW_NEW(ctx, arena, fw_vec3, self->surface->node_count);
    for (size_t v = 0; v < self->mesh->vertex_count; v++)
        if (fw_kind_of_node(self->pieces, nodes[v]) == FW_PIECE_SKIN)
            motions[nodes[v]] = fw_sub(places[v], self->mesh->positions[v]);
    EXPECT_OK(fw_move_attachments(ctx, self->attachments, motions));
    double worst = 0;
    for (size_t v = 0; v < self->mesh->vertex_count; v++)
        worst = fw_max(worst, fw_distance(motions[nodes[v]], fw_sub(places[v], self->mesh->positions[v])));
    return worst;
}

/* Two lids with a gap between them, and a lash that grows from the upper and hangs close over the lower. */
static const char LIDS[] = "v 0 1 0\nv 4 1 0\nv 4 5 0\nv 0 5 0\nv 0 -1 0\nv 4 -1 0\nv 4 -5 0\nv 0 -5 0\n"
                           "v 9 5 0\nv 9 -5 0\nv 9 0 0\nv 1 1 0\nv 2 1 0\nv 2 -2 0.2\nv 1 -2 0.2\n"
                           "f 1 2 3 4\nf 5 8 7 6\nf 2 11 9 3\nf 6 7 10 11\nf 12 15 14 13\n";

TEST(eyes_and_teeth_are_solids) {
    head self = sample_head(ctx, arena);
    size_t counts[FW_PIECE_APART + 1] = {0};
    size_t balls = 0;
    for (size_t p = 0; p < self.pieces->count; p++) {
        counts[self.pieces->kinds[p]]++;
        balls += self.pieces->is_ball[p];
    }
    EXPECT(counts[FW_PIECE_SKIN] == 1 && counts[FW_PIECE_SOLID] == 4 && counts[FW_PIECE_COVERING] == 0 && balls == 2);
}

static const struct {
    const char *path;
    double tolerance; /* centimetres */
} EXPRESSIONS[] = {{"api/examples/meshes/head.obj", 0},
                   {"api/examples/meshes/blink.obj", 0},
                   {"api/examples/meshes/smile.obj", 0.05},
                   {"api/examples/meshes/jaw_open.obj", 0.15}};

TEST_EACH(solids_go_where_the_expression_has_them, FW_LENGTH(EXPRESSIONS)) {
    head self = sample_head(ctx, arena);
    const fw_mesh *expression = sample_mesh(ctx, arena, EXPRESSIONS[row].path);
    EXPECT_NEAR(worst_miss(ctx, arena, &self, expression->positions), 0, EXPRESSIONS[row].tolerance);
}

TEST_EACH(pieces_go_along_with_a_pose, 2) {
    head self = row ? sample_head(ctx, arena) : attach(ctx, arena, mesh_from_obj(ctx, arena, LIDS));
    fw_vec3 *places = FW_NEW(ctx, arena, fw_vec3, self.mesh->vertex_count);
    for (size_t v = 0; v < self.mesh->vertex_count; v++) {
        fw_vec3 p = self.mesh->positions[v];
        places[v] = fw_vec(p.y + 1, p.z - 2, p.x + 3);
    }
    EXPECT_NEAR(worst_miss(ctx, arena, &self, places), 0, 1e-8);
}

TEST(a_lash_goes_with_the_lid_that_it_grows_from) {
    head self = attach(ctx, arena, mesh_from_obj(ctx, arena, LIDS));
    EXPECT(fw_kind_of_node(self.pieces, self.surface->node_of_vertex[11]) == FW_PIECE_COVERING);
    fw_vec3 places[15];
    for (size_t v = 0; v < FW_LENGTH(places); v++)
        places[v] = fw_add(self.mesh->positions[v], fw_vec(0, v >= 4 && v < 8 ? -1 : 0, 0));
    EXPECT_NEAR(worst_miss(ctx, arena, &self, places), 0, 1e-12);
}

TEST(attaching_survives_no_memory) {
    head self = sample_head(ctx, arena);
    EXPECT_SURVIVES_NO_MEMORY(fw_attach_pieces(ctx, arena, self.anatomy, NULL));
}

TEST(refitting_survives_no_memory) {
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, LIDS);
    const uint32_t parts[15] = {0};
    EXPECT_SURVIVES_NO_MEMORY(fw_refit_bind(ctx, arena, mesh, mesh, parts, 1));
}
