#include "mesh/smooth_normals.h"

#include "base/classes.h"
#include "mesh/seams.h"

/* For each corner, the first one at the same point of the surface and in the same smoothing group. */
static uint32_t *find_fans(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const uint32_t *smoothing_groups) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *triangles = fw_mesh_triangles(ctx, &scratch, mesh);
    uint32_t *points = triangles ? fw_join_seams(ctx, &scratch, mesh, triangles) : NULL;
    uint64_t *keys = points ? FW_NEW_UNSET(ctx, &scratch, uint64_t, mesh->corner_count) : NULL;
    if (!keys)
        return NULL;
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint64_t group = smoothing_groups ? smoothing_groups[face] : 1;
        for (uint32_t c = mesh->face_starts[face]; c < mesh->face_starts[face + 1]; c++)
            keys[c] = group << 32 | (group == FW_FLAT_SHADING ? c : fw_sets_find(points, mesh->corners[c]));
    }
    return fw_first_equal_keys(ctx, arena, keys, sizeof *keys, mesh->corner_count);
}

fw_vec3 *fw_smooth_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions,
                           const uint32_t *smoothing_groups) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *fans = find_fans(ctx, &scratch, mesh, smoothing_groups);
    fw_vec3 *normals = fans ? FW_NEW(ctx, arena, fw_vec3, mesh->corner_count) : NULL;
    if (!normals)
        return NULL;

    /* Sum each fan at its first corner, and hand the sum to the others. */
    for (size_t face = 0; face < mesh->face_count; face++) {
        if (!fw_check_running_at(ctx, face))
            return NULL;
        fw_vec3 normal = fw_mesh_face_normal(mesh, positions, face);
        for (size_t c = mesh->face_starts[face]; c < mesh->face_starts[face + 1]; c++)
            normals[fans[c]] = fw_add(normals[fans[c]], normal);
    }
    for (size_t c = 0; c < mesh->corner_count; c++)
        normals[c] = normals[fans[c]];
    return normals;
}
