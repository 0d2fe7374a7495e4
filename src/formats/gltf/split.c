#include "formats/gltf/split.h"

#include "base/classes.h"
#include "mesh/smooth_normals.h"
#include "mesh/triangulate.h"

/* Faces keep their order in up to this many primitives. Past it, each group's scattered runs are gathered in one, since
 * every primitive costs a viewer a draw call and its own morph targets. */
#define MAX_RUNS 64

/* SplitMix64's finalizer. */
static uint64_t scramble(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* For each face, a number that stands for the groups that it is in: the sum of their hashes. */
static uint64_t *label_faces(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    uint64_t *labels = FW_NEW(ctx, arena, uint64_t, mesh->face_count + 1);
    const char **names = FW_NEW(ctx, &scratch, const char *, mesh->group_count);
    for (size_t g = 0; names && g < mesh->group_count; g++)
        names[g] = mesh->groups[g].name;
    const uint32_t *first = labels && names ? fw_first_equal_names(ctx, &scratch, names, mesh->group_count) : NULL;
    if (!first)
        return NULL;

    /* Note where the sum changes, and add the changes up. */
    for (size_t g = 0; g < mesh->group_count; g++) {
        const fw_group *group = &mesh->groups[g];
        uint64_t hash = scramble((uint64_t)first[g] << 32 | (group->kind + 1));
        labels[group->first_face] += hash;
        labels[group->first_face + group->face_count] -= hash;
    }
    for (size_t face = 1; face < mesh->face_count; face++)
        labels[face] += labels[face - 1];
    return labels;
}

/* Gives each face's primitive. */
static uint32_t *choose_primitives(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_split_mesh *split) {
    FW_SCOPED_ARENA(scratch);
    const uint64_t *labels = label_faces(ctx, &scratch, mesh);
    uint32_t *chosen = labels ? fw_first_equal_keys(ctx, arena, labels, sizeof *labels, mesh->face_count) : NULL;
    split->primitives_before = FW_NEW(ctx, arena, uint32_t, mesh->face_count + 1);
    if (!chosen || !split->primitives_before)
        return NULL;
    size_t runs = 1;
    for (size_t face = 1; face < mesh->face_count; face++)
        runs += labels[face] != labels[face - 1];

    /* A face joins an earlier one's primitive, or starts the next. */
    uint32_t count = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t peer = chosen[face];
        if (runs <= MAX_RUNS)
            peer = face > 0 && labels[face] == labels[face - 1] ? face - 1 : face;
        chosen[face] = peer == face ? count++ : chosen[peer];
        split->primitives_before[face + 1] = count;
    }
    split->primitive_count = fw_max_size(count, 1);
    split->primitives = FW_NEW(ctx, arena, fw_split_primitive, split->primitive_count);
    return split->primitives ? chosen : NULL;
}

static bool is_usable(const fw_mesh_output *output, uint32_t normal) {
    return output->normals && normal != FW_NONE && fw_length2(output->normals[normal]) > 0;
}

static fw_split_vertex make_vertex(const fw_mesh *mesh, uint32_t primitive, uint32_t source, uint32_t uv,
                                   fw_vec3 normal) {
    fw_split_vertex vertex = {.primitive = primitive, .source = source};
    if (uv != FW_NONE) {
        vertex.uv[0] = (float)mesh->uvs[uv].u + 0.0F;
        vertex.uv[1] = (float)(1 - mesh->uvs[uv].v);
    }
    normal = fw_length2(normal) > 0 ? fw_normalize(normal) : fw_vec(0, 0, 1);
    for (size_t k = 0; k < 3; k++)
        vertex.normal[k] = (float)normal.axis[k] + 0.0F; /* -0 must not split a vertex */
    return vertex;
}

/* The vertex that each corner wants, and then one for each of the mesh's that is on no face. */
static fw_split_vertex *list_wanted(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output,
                                    const uint32_t *primitive_of, size_t *count) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    fw_split_vertex *wanted = FW_NEW_UNSET(ctx, arena, fw_split_vertex, mesh->corner_count + mesh->vertex_count);
    bool *is_on_face = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    if (!wanted || !is_on_face)
        return NULL;

    /* Smooth normals are worked out when the first corner needs one. */
    const fw_vec3 *smooth = NULL;
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (size_t c = mesh->face_starts[face]; c < mesh->face_starts[face + 1]; c++) {
            uint32_t own = fw_mesh_corner_normal(mesh, c);
            fw_vec3 normal = {0};
            if (is_usable(output, own)) {
                normal = output->normals[own];
            } else if (output->normals_mode != FW_NORMALS_DROP) {
                if (!smooth)
                    smooth = fw_smooth_normals(ctx, &scratch, mesh, output->positions,
                                               mesh->file ? mesh->file->smoothing_groups : NULL);
                if (!smooth)
                    return NULL;
                normal = smooth[c];
            }
            wanted[c] = make_vertex(mesh, primitive_of[face], mesh->corners[c], fw_mesh_corner_uv(mesh, c), normal);
            is_on_face[mesh->corners[c]] = true;
        }
    }

    *count = mesh->corner_count;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        if (is_on_face[v])
            continue;
        bool has_normal = !mesh->normal_indices && v < mesh->normal_count && is_usable(output, v);
        wanted[(*count)++] = make_vertex(mesh, 0, v, !mesh->uv_indices && v < mesh->uv_count ? v : FW_NONE,
                                         has_normal ? output->normals[v] : (fw_vec3){0});
    }
    return wanted;
}

/* Gives each wanted vertex its index in its primitive, the same for equal ones, and counts the primitives' vertices. */
static uint32_t *number_vertices(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_split_vertex *wanted,
                                 size_t count, fw_split_mesh *split) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *first = fw_first_equal_keys(ctx, &scratch, wanted, sizeof *wanted, count);
    uint32_t *sources = FW_NEW_UNSET(ctx, &scratch, uint32_t, count);
    uint32_t *last_source = fw_arena_unset_indices(ctx, &scratch, split->primitive_count);
    uint32_t *numbers = fw_arena_unset_indices(ctx, arena, count);
    if (!first || !sources || !last_source || !numbers)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sources[i] = first[i] == i ? wanted[i].source : FW_NONE;
    fw_lists by_source;
    if (!fw_lists_by_key(ctx, &scratch, sources, count, mesh->vertex_count, &by_source))
        return NULL;

    /* The first use of each of the mesh's vertices in each primitive, in the mesh's order. */
    for (size_t k = 0; k < by_source.starts[mesh->vertex_count]; k++) {
        const fw_split_vertex *vertex = &wanted[by_source.items[k]];
        if (last_source[vertex->primitive] != vertex->source)
            numbers[by_source.items[k]] = (uint32_t)split->primitives[vertex->primitive].vertex_count++;
        last_source[vertex->primitive] = vertex->source;
    }

    /* The copies for seams follow. */
    for (size_t i = 0; i < count; i++)
        if (numbers[i] == FW_NONE)
            numbers[i] =
                first[i] == i ? (uint32_t)split->primitives[wanted[i].primitive].vertex_count++ : numbers[first[i]];
    return numbers;
}

static size_t first_index_of(const fw_mesh *mesh, size_t face) {
    return 3 * (mesh->face_starts[face] - 2 * face);
}

static bool gather_triangles(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output,
                             const uint32_t *primitive_of, const uint32_t *numbers, fw_split_mesh *split) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    const uint32_t *corners = fw_triangulate(ctx, &scratch, mesh, output->positions);
    split->indices = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * fw_mesh_triangle_count(mesh));
    fw_lists faces;
    if (!corners || !split->indices ||
        !fw_lists_by_key(ctx, &scratch, primitive_of, mesh->face_count, split->primitive_count, &faces))
        return false;

    /* Left-handed axes are mirrored, which turns faces over. */
    bool is_mirrored = fw_mat3_determinant(&output->to_y_up) < 0;
    size_t count = 0;
    for (size_t p = 0; p < split->primitive_count; p++) {
        split->primitives[p].first_index = count;
        for (size_t k = faces.starts[p]; k < faces.starts[p + 1]; k++)
            for (size_t i = first_index_of(mesh, faces.items[k]); i < first_index_of(mesh, faces.items[k] + 1); i++)
                split->indices[count++] = numbers[corners[is_mirrored ? i - i % 3 + (3 - i % 3) % 3 : i]];
        split->primitives[p].index_count = count - split->primitives[p].first_index;
    }
    return true;
}

bool fw_gltf_split(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output, fw_split_mesh *split) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    *split = (fw_split_mesh){.has_normals =
                                 output->normals || (mesh->face_count > 0 && output->normals_mode != FW_NORMALS_DROP)};
    size_t count = 0;
    const uint32_t *primitive_of = choose_primitives(ctx, arena, mesh, split);
    const fw_split_vertex *wanted = primitive_of ? list_wanted(ctx, &scratch, output, primitive_of, &count) : NULL;
    const uint32_t *numbers = wanted ? number_vertices(ctx, &scratch, mesh, wanted, count, split) : NULL;
    if (!numbers)
        return false;

    /* Lay the primitives' vertices end to end. */
    for (size_t p = 0; p < split->primitive_count; p++) {
        split->primitives[p].first_vertex = split->vertex_count;
        split->vertex_count += split->primitives[p].vertex_count;
    }
    split->vertices = FW_NEW_UNSET(ctx, arena, fw_split_vertex, split->vertex_count);
    if (!split->vertices)
        return false;
    for (size_t i = 0; i < count; i++)
        split->vertices[split->primitives[wanted[i].primitive].first_vertex + numbers[i]] = wanted[i];
    return gather_triangles(ctx, arena, output, primitive_of, numbers, split);
}
