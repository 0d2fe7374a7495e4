#include "formats/stl/stl.h"

#include "base/binary.h"
#include "base/text.h"
#include "formats/patcher.h"
#include "formats/stl/syntax.h"
#include "mesh/triangulate.h"

#define SMALLEST_TURN 1e-7

static fw_vec3 normal_of(const fw_vec3 *corners) {
    return fw_normalize(fw_area_normal(corners[0], corners[1], corners[2]));
}

/* False if the file's own normal stands. A facet must have one, and zero tells a reader to work it out. */
static bool new_normal(const fw_mesh_output *output, size_t facet, fw_vec3 *normal) {
    *normal = fw_vec(0, 0, 0);
    if (output->normals_mode != FW_NORMALS_UPDATE)
        return output->normals_mode == FW_NORMALS_DROP;
    *normal = normal_of(output->positions + 3 * facet);
    return fw_distance(*normal, normal_of(output->mesh->positions + 3 * facet)) > SMALLEST_TURN;
}

static void rewrite_binary(const fw_mesh_output *output, fw_bytes file, fw_buffer *out) {
    char *copy = fw_buffer_extend(out, file.size);
    if (!copy)
        return;
    memcpy(copy, file.data, file.size);
    for (size_t facet = 0; facet < output->mesh->face_count; facet++) {
        char *at = copy + STL_FIRST_FACET + STL_FACET_SIZE * facet;
        fw_vec3 normal;
        if (new_normal(output, facet, &normal))
            fw_store_vec3(at, normal);
        for (size_t corner = 0; corner < 3; corner++)
            fw_store_vec3(at + STL_VECTOR_SIZE * (1 + corner), output->positions[3 * facet + corner]);
    }
}

/* With `before`, a number keeps its text unless the new one would differ at the precision that is asked for. */
static void patch_vector(fw_patcher *patcher, const char *at, const fw_vec3 *before, fw_vec3 after,
                         fw_number_style style) {
    fw_bytes rest = fw_bytes_between(at, patcher->end);
    double tolerance = fw_number_style_tolerance(style);
    for (size_t k = 0; k < 3; k++) {
        fw_bytes word = fw_next_word(&rest);
        if (before && fabs(after.axis[k] - before->axis[k]) <= tolerance)
            continue;
        fw_patcher_cut(patcher, word.data, rest.data);
        fw_buffer_put_doubles(patcher->out, &after.axis[k], 1, ' ', style);
    }
}

static void rewrite_text(const fw_mesh_output *output, fw_bytes file, const stl_text_facet *facets, fw_buffer *out) {
    fw_patcher patcher = {out, file.data, file.data + file.size};
    for (size_t facet = 0; facet < output->mesh->face_count; facet++) {
        fw_vec3 normal;
        if (facets[facet].normal && new_normal(output, facet, &normal))
            patch_vector(&patcher, facets[facet].normal, NULL, normal, output->unit_style);
        for (size_t v = 3 * facet; v < 3 * facet + 3; v++)
            patch_vector(&patcher, facets[facet].vertices[v % 3], &output->mesh->positions[v], output->positions[v],
                         output->position_style);
    }
    fw_patcher_finish(&patcher);
}

bool fw_stl_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    const fw_mesh_file *file = output->mesh->file;
    if (file->layout)
        rewrite_text(output, file->bytes, file->layout, out);
    else
        rewrite_binary(output, file->bytes, out);
    return fw_buffer_check(ctx, out);
}

static bool warn_of_losses(fw_context *ctx, const fw_mesh_output *output) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    bool *is_used = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    if (!is_used)
        return false;
    for (size_t corner = 0; corner < mesh->corner_count; corner++)
        is_used[mesh->corners[corner]] = true;
    char lost[128] = "";
    if (mesh->uv_count > 0)
        fw_list_append(lost, sizeof lost, "UVs");
    if (output->normals)
        fw_list_append(lost, sizeof lost, "vertex normals");
    if (mesh->colors)
        fw_list_append(lost, sizeof lost, "colours");
    if (mesh->group_count > 0)
        fw_list_append(lost, sizeof lost, "groups");
    if (memchr(is_used, false, mesh->vertex_count))
        fw_list_append(lost, sizeof lost, "vertices on no face");
    if (lost[0])
        fw_warn(ctx, "dropped_data", "stl cannot hold the mesh's %s", lost);
    return true;
}

bool fw_stl_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    static const char HEADER[STL_HEADER_SIZE] = "Binary STL from facewarp";
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    if (mesh->face_count == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "format stl holds only faces, and the mesh has none; use ply");
    /* Cut at rest, so that every expression of a mesh gets the same triangles. */
    const uint32_t *triangles = fw_triangulate(ctx, &scratch, mesh, mesh->positions);
    if (!triangles || !warn_of_losses(ctx, output))
        return false;
    uint32_t count = (uint32_t)fw_mesh_triangle_count(mesh);
    fw_buffer_append(out, HEADER, sizeof HEADER);
    fw_buffer_append(out, &count, sizeof count);
    char *at = fw_buffer_extend(out, (size_t)STL_FACET_SIZE * count);
    for (size_t facet = 0; at && facet < count; facet++) {
        fw_vec3 corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = output->positions[mesh->corners[triangles[3 * facet + k]]];
        at = fw_store_vec3(at, output->normals_mode == FW_NORMALS_DROP ? fw_vec(0, 0, 0) : normal_of(corners));
        for (size_t k = 0; k < 3; k++)
            at = fw_store_vec3(at, corners[k]);
        *at++ = 0;
        *at++ = 0;
    }
    return fw_buffer_check(ctx, out);
}
