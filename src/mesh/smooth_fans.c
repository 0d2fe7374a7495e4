#include "mesh/smooth_fans.h"

#include "base/classes.h"

/* Normals that agree to about this are the same to an exporter that rounds. */
#define NORMAL_RESOLUTION 1e-3

uint32_t *fw_find_smooth_fans(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *rounded = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->normal_count);
    uint64_t *keys = FW_NEW_UNSET(ctx, &scratch, uint64_t, mesh->corner_count);
    if (!rounded || !keys)
        return NULL;
    for (size_t n = 0; n < mesh->normal_count; n++)
        for (size_t k = 0; k < 3; k++)
            rounded[n].axis[k] = nearbyint(mesh->normals[n].axis[k] / NORMAL_RESOLUTION);
    const uint32_t *direction = fw_first_equal_points(ctx, &scratch, rounded, mesh->normal_count);
    const uint32_t *place = fw_first_equal_points(ctx, &scratch, mesh->positions, mesh->vertex_count);
    if (!direction || !place)
        return NULL;
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        uint32_t normal = fw_mesh_corner_normal(mesh, corner);
        keys[corner] = (uint64_t)place[mesh->corners[corner]] << 32 | (normal == FW_NONE ? normal : direction[normal]);
    }
    return fw_first_equal_keys(ctx, arena, keys, sizeof *keys, mesh->corner_count);
}

size_t fw_number_fans(uint32_t *fans, size_t corner_count) {
    uint32_t count = 0;
    for (size_t corner = 0; corner < corner_count; corner++)
        fans[corner] = fans[corner] == corner ? count++ : fans[fans[corner]];
    return count;
}
