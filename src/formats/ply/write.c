#include "formats/ply/ply.h"

#include "formats/ply/syntax.h"

/* Normals of one vertex that are closer than this make no visible edge. */
#define SMOOTH_COSINE 0.9999

typedef struct plan {
    const fw_mesh_output *output;
    ply_type position_type, length_type;
    const fw_vec3 *normals; /* one a vertex, or NULL */
    const fw_uv *uvs;       /* one a vertex; NULL if there are none or the faces carry them */
    bool has_corner_uvs;
} plan;

/* Floats, unless they would blur a mesh that lies far from the origin or lose digits that were asked for. */
static ply_type choose_position_type(const fw_mesh_output *output) {
    fw_box box = fw_box_around(output->positions, output->mesh->vertex_count);
    bool is_far = fw_length(box.min) > 8 * fw_box_diagonal(box);
    return is_far || output->position_style.significant > 7 ? PLY_FLOAT64 : PLY_FLOAT32;
}

static const fw_vec3 *vertex_normals(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output) {
    const fw_mesh *mesh = output->mesh;
    if (!mesh->normal_indices)
        return output->normals;
    fw_vec3 *sums = FW_NEW(ctx, arena, fw_vec3, mesh->vertex_count);
    if (!sums)
        return NULL;
    bool has_hard_edges = false;
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        if (mesh->normal_indices[corner] == FW_NONE)
            continue;
        fw_vec3 normal = fw_normalize(output->normals[mesh->normal_indices[corner]]);
        fw_vec3 *sum = &sums[mesh->corners[corner]];
        has_hard_edges |= fw_dot(*sum, normal) < SMOOTH_COSINE * fw_length(*sum);
        *sum = fw_add(*sum, normal);
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        sums[v] = fw_normalize(sums[v]);
    if (has_hard_edges)
        fw_warn(ctx, "dropped_data", "ply holds one normal a vertex, so hard edges are smoothed");
    return sums;
}

/* More programs read UVs on vertices, so only a mesh with seams has them on its faces. */
static bool place_uvs(fw_context *ctx, fw_arena *arena, plan *self) {
    const fw_mesh *mesh = self->output->mesh;
    if (!mesh->uv_indices) {
        self->uvs = mesh->uvs;
        return true;
    }
    fw_uv *uvs = FW_NEW(ctx, arena, fw_uv, mesh->vertex_count);
    bool *is_set = FW_NEW(ctx, arena, bool, mesh->vertex_count);
    if (!uvs || !is_set)
        return false;
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        uint32_t v = mesh->corners[corner];
        if (mesh->uv_indices[corner] == FW_NONE)
            continue;
        fw_uv uv = mesh->uvs[mesh->uv_indices[corner]];
        self->has_corner_uvs |= is_set[v] && (uvs[v].u != uv.u || uvs[v].v != uv.v);
        uvs[v] = uv;
        is_set[v] = true;
    }
    self->uvs = self->has_corner_uvs ? NULL : uvs;
    return true;
}

static void put_header(const plan *self, fw_buffer *out) {
    const fw_mesh *mesh = self->output->mesh;
    fw_buffer_printf(out, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n", mesh->vertex_count);
    for (const char *axis = "xyz"; *axis; axis++)
        fw_buffer_printf(out, "property %s %c\n", FW_PLY_TYPES[self->position_type].name, *axis);
    if (self->normals)
        fw_buffer_puts(out, "property float nx\nproperty float ny\nproperty float nz\n");
    if (self->uvs)
        fw_buffer_puts(out, "property float s\nproperty float t\n");
    if (mesh->colors)
        fw_buffer_puts(out, "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n");
    const char *length = FW_PLY_TYPES[self->length_type].name;
    if (mesh->face_count > 0)
        fw_buffer_printf(out, "element face %zu\nproperty list %s int vertex_indices\n", mesh->face_count, length);
    if (self->has_corner_uvs)
        fw_buffer_printf(out, "property list %s float texcoord\n", length);
    fw_buffer_puts(out, "end_header\n");
}

static void put(fw_buffer *out, double value, ply_type type) {
    fw_ply_put_binary(out, value, type, PLY_LITTLE_ENDIAN);
}

static void put_uv(fw_buffer *out, fw_uv uv) {
    put(out, uv.u, PLY_FLOAT32);
    put(out, uv.v, PLY_FLOAT32);
}

static void put_vertex(const plan *self, size_t v, fw_buffer *out) {
    const fw_color *colors = self->output->mesh->colors;
    for (size_t k = 0; k < 3; k++)
        put(out, self->output->positions[v].axis[k], self->position_type);
    for (size_t k = 0; self->normals && k < 3; k++)
        put(out, self->normals[v].axis[k], PLY_FLOAT32);
    if (self->uvs)
        put_uv(out, self->uvs[v]);
    for (size_t k = 0; colors && k < 4; k++)
        put(out, UINT8_MAX * fw_clamp(colors[v].rgba[k], 0, 1), PLY_UINT8);
}

static void put_face(const plan *self, size_t face, fw_buffer *out) {
    const fw_mesh *mesh = self->output->mesh;
    size_t first = mesh->face_starts[face];
    size_t count = mesh->face_starts[face + 1] - first;
    put(out, (double)count, self->length_type);
    fw_buffer_append(out, mesh->corners + first, count * sizeof *mesh->corners);
    if (!self->has_corner_uvs)
        return;
    put(out, 2 * (double)count, self->length_type);
    for (const uint32_t *uv = mesh->uv_indices + first; uv < mesh->uv_indices + first + count; uv++)
        put_uv(out, *uv == FW_NONE ? (fw_uv){0, 0} : mesh->uvs[*uv]);
}

bool fw_ply_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    plan self = {.output = output, .position_type = choose_position_type(output), .length_type = PLY_UINT8};
    if (output->normals) {
        self.normals = vertex_normals(ctx, &scratch, output);
        if (!self.normals)
            return false;
    }
    if (mesh->uv_count > 0 && !place_uvs(ctx, &scratch, &self))
        return false;
    for (size_t face = 0; face < mesh->face_count; face++)
        if (mesh->face_starts[face + 1] - mesh->face_starts[face] > (self.has_corner_uvs ? INT8_MAX : UINT8_MAX))
            self.length_type = PLY_INT32;
    if (mesh->group_count > 0)
        fw_warn(ctx, "dropped_data", "ply cannot hold the mesh's groups and materials");
    put_header(&self, out);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        put_vertex(&self, v, out);
    for (size_t face = 0; face < mesh->face_count; face++)
        put_face(&self, face, out);
    return true;
}
