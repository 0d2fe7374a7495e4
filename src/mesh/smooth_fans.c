#include "mesh/smooth_fans.h"

#include "mesh/rounding.h"

/* Normals that agree to about this are the same to an exporter that rounds. */
#define NORMAL_RESOLUTION 1e-3
/* A corner is compared with this many of its place's fans at most, the latest, which bounds the work. */
#define MAX_CANDIDATES 64

static bool are_shaded_alike(const fw_mesh *mesh, size_t corner, size_t other) {
    uint32_t a = fw_mesh_corner_normal(mesh, corner), b = fw_mesh_corner_normal(mesh, other);
    return a == b || (a != FW_NONE && b != FW_NONE &&
                      fw_distance2(mesh->normals[a], mesh->normals[b]) <= 3 * NORMAL_RESOLUTION * NORMAL_RESOLUTION);
}

uint32_t *fw_find_smooth_fans(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *place = fw_first_coincident_vertices(ctx, &scratch, mesh);
    uint32_t *latest = fw_arena_unset_indices(ctx, &scratch, mesh->vertex_count);
    uint32_t *earlier = FW_NEW_UNSET(ctx, &scratch, uint32_t, mesh->corner_count);
    uint32_t *fans = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->corner_count);
    if (!place || !latest || !earlier || !fans)
        return NULL;

    /* Each place keeps a list of its fans. A corner joins one of them, or starts another. */
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        uint32_t *head = &latest[place[mesh->corners[corner]]], fan = *head;
        for (size_t tried = 1; fan != FW_NONE && !are_shaded_alike(mesh, corner, fan); tried++)
            fan = tried < MAX_CANDIDATES ? earlier[fan] : FW_NONE;
        if (fan == FW_NONE) {
            earlier[corner] = *head;
            fan = *head = corner;
        }
        fans[corner] = fan;
    }
    return fans;
}

size_t fw_number_fans(uint32_t *fans, size_t corner_count) {
    uint32_t count = 0;
    for (size_t corner = 0; corner < corner_count; corner++)
        fans[corner] = fans[corner] == corner ? count++ : fans[fans[corner]];
    return count;
}
