#include "mesh/mesh.h"

#include "base/classes.h"
#include "base/text.h"

void fw_mesh_triangle(const fw_mesh *mesh, size_t triangle, uint32_t vertices[3]) {
    /* Face f's first triangle is number face_starts[f] - 2f. */
    size_t face = 0;
    for (size_t after = mesh->face_count; after - face > 1;) {
        size_t middle = (face + after) / 2;
        if (mesh->face_starts[middle] - 2 * middle <= triangle)
            face = middle;
        else
            after = middle;
    }
    vertices[0] = mesh->corners[mesh->face_starts[face]];
    vertices[1] = mesh->corners[triangle + 2 * face + 1];
    vertices[2] = mesh->corners[triangle + 2 * face + 2];
}

uint32_t *fw_mesh_triangles(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    uint32_t *triangles = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * fw_mesh_triangle_count(mesh));
    uint32_t *out = triangles;
    for (size_t face = 0; triangles && face < mesh->face_count; face++) {
        size_t first = mesh->face_starts[face];
        for (size_t corner = first + 2; corner < mesh->face_starts[face + 1]; corner++) {
            *out++ = mesh->corners[first];
            *out++ = mesh->corners[corner - 1];
            *out++ = mesh->corners[corner];
        }
    }
    return triangles;
}

fw_vec3 fw_mesh_face_normal(const fw_mesh *mesh, const fw_vec3 *positions, size_t face) {
    const uint32_t *corners = mesh->corners;
    size_t first = mesh->face_starts[face];
    fw_vec3 sum = {0};
    for (size_t c = first + 2; c < mesh->face_starts[face + 1]; c++)
        sum = fw_add(sum, fw_area_normal(positions[corners[first]], positions[corners[c - 1]], positions[corners[c]]));
    return sum;
}

bool fw_mesh_check_size(fw_context *ctx, size_t vertices, size_t corners) {
    return fw_check_limit(ctx, vertices, "vertices", ctx->limits.vertices, "max-vertices") &&
           fw_check_limit(ctx, corners, "face corners, UVs or normals", FW_CORNERS_PER_VERTEX * ctx->limits.vertices,
                          "max-vertices");
}

fw_mesh *fw_mesh_allocate(fw_context *ctx, fw_arena *arena, size_t vertices, size_t faces, size_t corners) {
    fw_mesh *mesh = fw_mesh_check_size(ctx, vertices, corners) ? FW_NEW(ctx, arena, fw_mesh, 1) : NULL;
    if (!mesh)
        return NULL;
    *mesh = (fw_mesh){
        .vertex_count = vertices,
        .face_count = faces,
        .corner_count = corners,
        .positions = FW_NEW_UNSET(ctx, arena, fw_vec3, vertices),
        .face_starts = FW_NEW_UNSET(ctx, arena, uint32_t, faces + 1),
        .corners = FW_NEW_UNSET(ctx, arena, uint32_t, corners),
        .groups = FW_NEW(ctx, arena, fw_group, 0), /* loops find their end by adding the count, which NULL forbids */
    };
    if (!mesh->positions || !mesh->face_starts || !mesh->corners || !mesh->groups)
        return NULL;
    mesh->face_starts[0] = 0;
    mesh->face_starts[faces] = (uint32_t)corners;
    return mesh;
}

static bool has_same_faces(const fw_mesh *a, const fw_mesh *b) {
    return a->face_count == b->face_count && a->corner_count == b->corner_count &&
           memcmp(a->face_starts, b->face_starts, a->face_count * sizeof *a->face_starts) == 0 &&
           memcmp(a->corners, b->corners, a->corner_count * sizeof *a->corners) == 0;
}

static uint64_t *put_edges(const fw_mesh *mesh, uint64_t *out) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint64_t from = mesh->corners[mesh->face_starts[face + 1] - 1];
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
            uint64_t to = mesh->corners[corner];
            *out++ = from < to ? from << 32 | to : to << 32 | from;
            from = to;
        }
    }
    return out;
}

bool fw_mesh_same_connectivity(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, bool *same) {
    *same = has_same_faces(a, b);
    if (*same || fw_mesh_triangle_count(a) != fw_mesh_triangle_count(b))
        return true;
    /* Cutting polygons only adds edges, so the mesh with more faces must have every edge of the other. */
    const fw_mesh *fine = a->face_count > b->face_count ? a : b;
    const fw_mesh *coarse = fine == a ? b : a;
    FW_SCOPED_ARENA(scratch);
    size_t count = fine->corner_count + coarse->corner_count;
    uint64_t *edges = FW_NEW_UNSET(ctx, &scratch, uint64_t, count);
    if (!edges)
        return false;
    put_edges(coarse, put_edges(fine, edges));
    const uint32_t *first = fw_first_equal_keys(ctx, &scratch, edges, sizeof *edges, count);
    if (!first)
        return false;
    *same = true;
    for (size_t i = fine->corner_count; i < count; i++)
        *same = *same && first[i] < fine->corner_count;
    return true;
}

fw_digest fw_mesh_digest(const fw_mesh *mesh) {
    fw_hasher hasher = fw_hasher_start("mesh");
    fw_hasher_add(&hasher, mesh->positions, mesh->vertex_count * sizeof *mesh->positions);
    fw_hasher_add(&hasher, mesh->face_starts, mesh->face_count * sizeof *mesh->face_starts);
    fw_hasher_add(&hasher, mesh->corners, mesh->corner_count * sizeof *mesh->corners);
    return fw_hasher_finish(&hasher);
}

const char **fw_mesh_group_names(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, size_t *count) {
    FW_SCOPED_ARENA(scratch);
    const char **names = FW_NEW(ctx, arena, const char *, mesh->group_count);
    if (!names)
        return NULL;
    for (size_t i = 0; i < mesh->group_count; i++)
        names[i] = mesh->groups[i].name;
    const uint32_t *first = fw_first_equal_names(ctx, &scratch, names, mesh->group_count);
    if (!first)
        return NULL;
    *count = 0;
    for (size_t i = 0; i < mesh->group_count; i++)
        if (first[i] == i)
            names[(*count)++] = names[i];
    return names;
}

bool fw_mesh_mark_group(fw_context *ctx, const fw_mesh *mesh, const char *name, bool *is_member) {
    FW_SCOPED_ARENA(scratch);
    /* Where the longest run from each face ends, so that runs that overlap cost no more than one. */
    uint32_t *ends = FW_NEW(ctx, &scratch, uint32_t, mesh->face_count + 1);
    if (!ends)
        return false;
    bool found = false;
    for (size_t i = 0; i < mesh->group_count; i++) {
        const fw_group *group = &mesh->groups[i];
        if (strcmp(group->name, name) != 0)
            continue;
        found = true;
        ends[group->first_face] = (uint32_t)fw_max_size(ends[group->first_face], group->first_face + group->face_count);
    }
    for (size_t face = 0, end = 0; face < mesh->face_count; face++) {
        end = fw_max_size(end, ends[face]);
        for (size_t corner = mesh->face_starts[face]; face < end && corner < mesh->face_starts[face + 1]; corner++)
            is_member[mesh->corners[corner]] = true;
    }
    if (found)
        return true;
    size_t count = 0;
    const char **names = fw_mesh_group_names(ctx, &scratch, mesh, &count);
    char list[256] = "";
    for (size_t i = 0; i < count; i++)
        fw_list_append(list, sizeof list, names[i]);
    return names && fw_fail(ctx, FW_ERROR_UNKNOWN_NAME, "the mesh has no group \"%.80s\"; it has %s", name,
                            count ? list : "none");
}

const fw_shape *fw_mesh_find_shape(fw_context *ctx, const fw_mesh *mesh, const char *name) {
    char list[256] = "";
    for (size_t i = 0; i < mesh->shape_count; i++) {
        if (strcmp(mesh->shapes[i].name, name) == 0)
            return &mesh->shapes[i];
        fw_list_append(list, sizeof list, mesh->shapes[i].name);
    }
    fw_set_error(ctx, FW_ERROR_UNKNOWN_NAME, "the mesh has no shape \"%.80s\"; it has %s", name,
                 mesh->shape_count ? list : "none");
    return NULL;
}

bool fw_shape_from_deltas(fw_context *ctx, fw_arena *arena, const char *name, const fw_vec3 *deltas, size_t count,
                          fw_shape *shape) {
    size_t moved = 0;
    for (size_t i = 0; i < count; i++)
        moved += !fw_is_zero(deltas[i]);
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, moved);
    fw_vec3 *kept = FW_NEW_UNSET(ctx, arena, fw_vec3, moved);
    if (!vertices || !kept)
        return false;
    *shape = (fw_shape){name, moved, vertices, kept};
    for (size_t i = 0; i < count; i++) {
        if (!fw_is_zero(deltas[i])) {
            *vertices++ = (uint32_t)i;
            *kept++ = deltas[i];
        }
    }
    return true;
}

void fw_shape_add_to(const fw_shape *shape, fw_vec3 *points) {
    for (size_t i = 0; i < shape->count; i++)
        points[shape->vertices[i]] = fw_add(points[shape->vertices[i]], shape->deltas[i]);
}
