#include "mesh/seams.h"

#include "base/classes.h"
#include "support.h"

static uint32_t *join(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    uint32_t *triangles = fw_mesh_triangles(ctx, arena, mesh);
    return triangles ? fw_join_seams(ctx, arena, mesh, triangles) : NULL;
}

#define TRIANGLE_AND_EDGE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nv 0 0 0\nv 1 0 0\n"

/* Each vertex's set, as a digit. */
static const struct {
    const char *obj, *sets;
} CASES[] = {
    {TRIANGLE_AND_EDGE "v 0 -1 0\nf 5 4 6\n", "012015"},                                      /* a UV seam */
    {TRIANGLE_AND_EDGE "v 0 0 -1\nf 5 4 6\n", "012015"},                                      /* a hard edge */
    {TRIANGLE_AND_EDGE "v 0 -1 0\nf 4 5 6\n", "012015"},                                      /* wound the other way */
    {TRIANGLE_AND_EDGE "v 0 1 0.1\nf 5 4 6\n", "012345"},                                     /* face to face */
    {TRIANGLE_AND_EDGE "v 0 -1 0\n", "012345"},                                               /* on no face */
    {"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nv -1 0 0\nv 0 -1 0\nf 1 2 3\nf 4 5 6\n", "012345"}, /* tip to tip */
    {"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 0\nv 0 1 0\nv 0 0 0\nv 1 0 0\nv 0 0 1\n"
     "f 1 3 2\nf 5 4 6\nf 7 8 9\n",
     "012302013"}, /* a corner, split as STL splits it */
};

TEST_EACH(joins_copies_along_edges_only, FW_LENGTH(CASES)) {
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, CASES[row].obj);
    uint32_t *sets = join(ctx, arena, mesh);
    char found[16] = "";
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        found[v] = (char)('0' + fw_sets_find(sets, v));
    ck_assert_str_eq(found, CASES[row].sets);
}

enum {
    SIDE = 21,
    HALF = SIDE * SIDE,
    MOUTH_END = 6
};

/* Two sheets meet along y = 0. Up to x = MOUTH_END they fold back face to face, as lips do; the rest is a UV seam. */
static fw_mesh *lips_and_seam(fw_context *ctx, fw_arena *arena) {
    const fw_mesh *half = grid_mesh(ctx, arena, SIDE);
    size_t corners = half->corner_count;
    fw_mesh *mesh = fw_mesh_allocate(ctx, arena, 2 * HALF, 2 * half->face_count, 2 * corners);
    for (size_t v = 0; v < HALF; v++) {
        fw_vec3 p = half->positions[v];
        double angle = p.x <= MOUTH_END ? 1.5 : 0;
        mesh->positions[v] = fw_vec(p.x, p.y * cos(angle), p.y * sin(angle));
        mesh->positions[HALF + v] = fw_vec(p.x, -p.y * cos(angle), p.y * sin(angle));
    }
    for (uint32_t c = 0; c < corners; c++) {
        mesh->corners[c] = half->corners[c];
        mesh->corners[2 * corners - 1 - c] = HALF + half->corners[c];
    }
    for (uint32_t face = 0; face < mesh->face_count; face++)
        mesh->face_starts[face] = 4 * face;
    return mesh;
}

TEST(lips_stay_apart_where_a_seam_runs_into_them) {
    uint32_t *sets = join(ctx, arena, lips_and_seam(ctx, arena));
    for (uint32_t x = 0; x < SIDE; x++) {
        bool is_joined = fw_sets_find(sets, x) == fw_sets_find(sets, HALF + x);
        EXPECT_MSG(x == MOUTH_END || is_joined == (x > MOUTH_END), "at x = %u", x);
    }
}

/* Gives every corner a vertex of its own, as STL does. */
static fw_mesh *split_everywhere(fw_context *ctx, fw_arena *arena, const fw_mesh *whole, double z_scale) {
    fw_mesh *mesh = fw_mesh_allocate(ctx, arena, whole->corner_count, whole->face_count, whole->corner_count);
    memcpy(mesh->face_starts, whole->face_starts, whole->face_count * sizeof *mesh->face_starts);
    for (uint32_t c = 0; c < whole->corner_count; c++) {
        mesh->corners[c] = c;
        mesh->positions[c] = whole->positions[whole->corners[c]];
        mesh->positions[c].z *= z_scale;
    }
    return mesh;
}

/* Folded the other way, the sheets stand back to back, as at the rim of an ear. */
TEST_EACH(lips_stay_apart_and_a_rim_joins_in_a_mesh_split_everywhere, 2) {
    bool is_rim = row == 1;
    const fw_mesh *whole = lips_and_seam(ctx, arena);
    uint32_t *sets = join(ctx, arena, split_everywhere(ctx, arena, whole, is_rim ? -1 : 1));
    uint32_t set_of[2 * HALF];
    for (uint32_t c = 0; c < whole->corner_count; c++)
        set_of[whole->corners[c]] = fw_sets_find(sets, c);
    for (uint32_t c = 0; c < whole->corner_count; c++)
        EXPECT(set_of[whole->corners[c]] == fw_sets_find(sets, c));
    for (uint32_t x = 0; x < SIDE; x++)
        EXPECT_MSG(x == MOUTH_END || (set_of[x] == set_of[HALF + x]) == (is_rim || x > MOUTH_END), "at x = %u", x);
}
