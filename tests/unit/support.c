#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/mesh_file.h"

static unsigned short seed[3];

void run_test_body(test_body *body, int row) {
    fw_budget budget = {.limit = 4 * FW_GIB};
    fw_arena arena = {0};
    fw_context ctx;
    fw_context_init(&ctx);
    ctx.budget = &budget;
    memcpy(seed, (unsigned short[]){0x330e, (unsigned short)row, 0x1234}, sizeof seed);
    body(&ctx, &arena, row);
    fw_arena_release(&arena);
    EXPECT_MSG(budget.used == 0, "%zu bytes were not freed", (size_t)budget.used);
}

uint64_t random_bits(void) {
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

double random_between(double low, double high) {
    return low + (high - low) * erand48(seed);
}

fw_vec3 random_point(double reach) {
    fw_vec3 point;
    for (size_t k = 0; k < 3; k++)
        point.axis[k] = random_between(-reach, reach);
    return point;
}

fw_vec3 *random_points(fw_context *ctx, fw_arena *arena, size_t count, double reach) {
    fw_vec3 *points = FW_NEW(ctx, arena, fw_vec3, count);
    for (size_t i = 0; i < count; i++)
        points[i] = random_point(reach);
    return points;
}

const fw_mesh *mesh_from_obj(fw_context *ctx, fw_arena *arena, const char *text) {
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, fw_bytes_of(fw_arena_copy(ctx, arena, fw_bytes_of(text))));
    EXPECT_OK(mesh);
    return mesh;
}

fw_mesh *grid_mesh(fw_context *ctx, fw_arena *arena, uint32_t side) {
    size_t faces = (size_t)(side - 1) * (side - 1);
    fw_mesh *mesh = fw_mesh_allocate(ctx, arena, (size_t)side * side, faces, 4 * faces);
    EXPECT_OK(mesh);
    for (uint32_t v = 0, face = 0; v < side * side; v++) {
        uint32_t x = v % side, y = v / side;
        mesh->positions[v] = fw_vec(x, y, 0);
        if (x + 1 == side || y + 1 == side)
            continue;
        mesh->face_starts[face] = 4 * face;
        memcpy(mesh->corners + 4 * face++, (uint32_t[]){v, v + 1, v + side + 1, v + side}, 4 * sizeof v);
    }
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    return mesh;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind, UNUSED struct FTW *walk) {
    return remove(path);
}

static void remove_tree(void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *temporary_directory(fw_context *ctx, fw_arena *arena) {
    char *path = fw_arena_copy(ctx, arena, fw_bytes_of(P_tmpdir "/facewarp-test-XXXXXX"));
    EXPECT(mkdtemp(path));
    EXPECT_OK(fw_arena_defer(ctx, arena, remove_tree, path));
    return path;
}
