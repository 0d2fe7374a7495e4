#include "fixtures.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "formats/mesh_file.h"
#include "runtime/files.h"

fw_bytes read_fixture(fw_context *ctx, fw_arena *arena, const char *name) {
    char path[1000];
    int folder = (int)(program_invocation_short_name - program_invocation_name);
    snprintf(path, sizeof path, "%.*sfixtures/%s", folder, program_invocation_name, name);
    FW_SCOPED_BUFFER(content, ctx);
    EXPECT_MSG(fw_read_file(AT_FDCWD, strchr(name, '/') ? name : path, SIZE_MAX / 2, &content), "cannot read %s", name);
    size_t size = content.size;
    return (fw_bytes){fw_buffer_keep(ctx, &content, arena), size};
}

fw_mesh *fixture_mesh(fw_context *ctx, fw_arena *arena, const char *name) {
    fw_mesh *mesh = fw_read_mesh(ctx, arena, read_fixture(ctx, arena, name));
    EXPECT_OK(mesh);
    return mesh;
}

void pose_at_random(fw_mesh *mesh) {
    fw_vec3 x = fw_normalize(random_point(1));
    fw_vec3 y = fw_normalize(fw_cross(x, random_point(1)));
    double scale = pow(10, random_between(-3, 3));
    fw_pose pose = {{{x, y, fw_cross(x, y)}}, scale, random_point(5), fw_vec(0, 0, 0)};
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->positions[v] = fw_pose_point(&pose, mesh->positions[v]);
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    mesh->joint_count = mesh->shape_count = 0;
}

fw_mesh *subdivide(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    size_t count = fw_mesh_triangle_count(mesh);
    const uint32_t *old = fw_mesh_triangles(ctx, arena, mesh);
    fw_mesh *fine = fw_mesh_allocate(ctx, arena, mesh->vertex_count + 3 * count, 4 * count, 12 * count);
    EXPECT_OK(old && fine);
    memcpy(fine->positions, mesh->positions, mesh->vertex_count * sizeof(fw_vec3));
    for (size_t t = 0; t < count; t++, old += 3) {
        uint32_t m = (uint32_t)(mesh->vertex_count + 3 * t);
        for (size_t k = 0; k < 3; k++)
            fine->positions[m + k] = fw_scale(fw_add(mesh->positions[old[k]], mesh->positions[old[(k + 1) % 3]]), 0.5);
        uint32_t corners[] = {old[0], m, m + 2, old[1], m + 1, m, old[2], m + 2, m + 1, m, m + 1, m + 2};
        memcpy(fine->corners + 12 * t, corners, sizeof corners);
    }
    for (uint32_t f = 0; f < fine->face_count; f++)
        fine->face_starts[f] = 3 * f;
    fine->bounds = mesh->bounds;
    return fine;
}
