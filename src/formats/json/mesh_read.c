#include "formats/json/mesh.h"

const char *const FW_GROUP_KIND_NAMES[] = {
    [FW_GROUP_PLAIN] = "group", [FW_GROUP_OBJECT] = "object", [FW_GROUP_MATERIAL] = "material", NULL};

/* An absent member is an empty array. */
static bool check_array(fw_context *ctx, const fw_json *value) {
    return !value->node || cJSON_IsArray(value->node) || fw_json_expected(ctx, value, "an array");
}

static bool count_corners(fw_context *ctx, const fw_json *faces, size_t *count) {
    FW_JSON_EACH (face, faces) {
        size_t corners = fw_json_length(&face);
        if (corners < 3)
            return fw_json_expected(ctx, &face, "an array of three or more vertex indices");
        *count += corners;
    }
    return check_array(ctx, faces);
}

static bool decode_faces(fw_context *ctx, const fw_json *faces, fw_mesh *mesh) {
    uint32_t next = 0;
    FW_JSON_EACH (face, faces) {
        mesh->face_starts[face.index] = next;
        FW_JSON_EACH (corner, &face)
            if (!fw_json_index(ctx, &corner, mesh->vertex_count, "vertices", &mesh->corners[next++]))
                return false;
    }
    return true;
}

/* Reads uv_indices or normal_indices, which may be left out when there is one item a vertex. */
static bool decode_indices(fw_context *ctx, fw_arena *arena, const fw_json *rows, const fw_mesh *mesh, size_t count,
                           const char *things, uint32_t **indices) {
    if (!rows->node && (count == 0 || count == mesh->vertex_count))
        return true;
    if (!rows->node || !cJSON_IsArray(rows->node) || fw_json_length(rows) != mesh->face_count)
        return fw_json_expected(ctx, rows, "an array with one item a face");
    *indices = fw_arena_unset_indices(ctx, arena, mesh->corner_count);
    if (!*indices)
        return false;
    FW_JSON_EACH (row, rows) {
        size_t first = mesh->face_starts[row.index];
        if (fw_json_length(&row) != mesh->face_starts[row.index + 1] - first)
            return fw_json_expected(ctx, &row, "an array as long as its face");
        FW_JSON_EACH (item, &row)
            if (!cJSON_IsNull(item.node) && !fw_json_index(ctx, &item, count, things, *indices + first + item.index))
                return false;
    }
    return true;
}

static bool decode_uvs(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_mesh *mesh) {
    fw_json uvs = fw_json_member(value, "uvs");
    fw_json indices = fw_json_member(value, "uv_indices");
    mesh->uv_count = fw_json_length(&uvs);
    mesh->uvs = FW_NEW_UNSET(ctx, arena, fw_uv, mesh->uv_count);
    if (!mesh->uvs || !check_array(ctx, &uvs))
        return false;
    FW_JSON_EACH (item, &uvs) {
        double uv[2] = {0};
        if (!fw_json_numbers(ctx, &item, 2, uv))
            return false;
        mesh->uvs[item.index] = (fw_uv){uv[0], uv[1]};
    }
    return decode_indices(ctx, arena, &indices, mesh, mesh->uv_count, "UVs", &mesh->uv_indices);
}

static bool decode_normals(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_mesh *mesh) {
    fw_json normals = fw_json_member(value, "normals");
    fw_json indices = fw_json_member(value, "normal_indices");
    mesh->normal_count = fw_json_length(&normals);
    mesh->normals = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->normal_count);
    return mesh->normals && (!normals.node || fw_json_points(ctx, &normals, mesh->normal_count, mesh->normals)) &&
           decode_indices(ctx, arena, &indices, mesh, mesh->normal_count, "normals", &mesh->normal_indices);
}

static bool decode_colors(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_mesh *mesh) {
    fw_json colors = fw_json_member(value, "colors");
    if (!colors.node)
        return true;
    if (fw_json_length(&colors) != mesh->vertex_count)
        return fw_json_expected(ctx, &colors, "an array with one [r, g, b] or [r, g, b, a] a vertex");
    mesh->colors = FW_NEW_UNSET(ctx, arena, fw_color, mesh->vertex_count);
    if (!mesh->colors)
        return false;
    FW_JSON_EACH (item, &colors) {
        double rgba[4] = {1, 1, 1, 1};
        if (!fw_json_numbers(ctx, &item, fw_json_length(&item) == 4 ? 4 : 3, rgba))
            return false;
        mesh->colors[item.index] = (fw_color){{(float)rgba[0], (float)rgba[1], (float)rgba[2], (float)rgba[3]}};
    }
    return true;
}

static const char *decode_name(fw_context *ctx, fw_arena *arena, const fw_json *object) {
    fw_json member = fw_json_member(object, "name");
    const char *name = NULL;
    return fw_json_string(ctx, &member, &name) ? fw_arena_copy(ctx, arena, fw_bytes_of(name)) : NULL;
}

static bool decode_groups(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_mesh *mesh) {
    fw_json groups = fw_json_member(value, "groups");
    mesh->group_count = fw_json_length(&groups);
    mesh->groups = FW_NEW(ctx, arena, fw_group, mesh->group_count);
    if (!mesh->groups)
        return false;
    FW_JSON_EACH (item, &groups) {
        fw_group *group = &mesh->groups[item.index];
        fw_json first = fw_json_member(&item, "first_face");
        fw_json count = fw_json_member(&item, "face_count");
        int kind = FW_GROUP_PLAIN;
        if (!fw_json_check_object(ctx, &item, FW_WORDS("name", "kind", "first_face", "face_count")) ||
            !fw_json_get_choice(ctx, &item, "kind", FW_GROUP_KIND_NAMES, &kind) ||
            !fw_json_integer(ctx, &first, 0, mesh->face_count, &group->first_face) ||
            !fw_json_integer(ctx, &count, 0, mesh->face_count - group->first_face, &group->face_count))
            return false;
        group->kind = (fw_group_kind)kind;
        group->name = decode_name(ctx, arena, &item);
        if (!group->name)
            return false;
    }
    return check_array(ctx, &groups);
}

static bool decode_sparse_shape(fw_context *ctx, fw_arena *arena, const fw_json *value, const fw_mesh *mesh,
                                fw_shape *shape) {
    fw_json indices = fw_json_member(value, "indices");
    fw_json deltas = fw_json_member(value, "deltas");
    size_t count = fw_json_length(&indices);
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    fw_vec3 *points = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!vertices || !points || !check_array(ctx, &indices))
        return false;
    FW_JSON_EACH (item, &indices) {
        if (!fw_json_index(ctx, &item, mesh->vertex_count, "vertices", &vertices[item.index]))
            return false;
        if (item.index > 0 && vertices[item.index] <= vertices[item.index - 1])
            return fw_json_expected(ctx, &item, "greater than the index before it");
    }
    *shape = (fw_shape){shape->name, count, vertices, points};
    return fw_json_points(ctx, &deltas, count, points);
}

static bool decode_shapes(fw_context *ctx, fw_arena *arena, const fw_json *value, fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    fw_json shapes = fw_json_member(value, "shapes");
    mesh->shape_count = fw_json_length(&shapes);
    mesh->shapes = FW_NEW(ctx, arena, fw_shape, mesh->shape_count);
    fw_vec3 *dense = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->shape_count ? mesh->vertex_count : 0);
    if (!mesh->shapes || !dense)
        return false;
    FW_JSON_EACH (item, &shapes) {
        fw_json deltas = fw_json_member(&item, "deltas");
        fw_shape *shape = &mesh->shapes[item.index];
        bool is_object = fw_json_check_object(ctx, &item, FW_WORDS("name", "indices", "deltas"));
        shape->name = is_object ? decode_name(ctx, arena, &item) : NULL;
        if (!shape->name)
            return false;
        bool ok = fw_json_member(&item, "indices").node
                      ? decode_sparse_shape(ctx, arena, &item, mesh, shape)
                      : fw_json_points(ctx, &deltas, mesh->vertex_count, dense) &&
                            fw_shape_from_deltas(ctx, arena, shape->name, dense, mesh->vertex_count, shape);
        if (!ok)
            return false;
    }
    return check_array(ctx, &shapes);
}

fw_mesh *fw_json_mesh_decode(fw_context *ctx, fw_arena *arena, const fw_json *value) {
    fw_json vertices = fw_json_member(value, "vertices");
    fw_json faces = fw_json_member(value, "faces");
    size_t vertex_count = fw_json_length(&vertices);
    size_t corner_count = 0;
    if (!fw_json_check_object(ctx, value,
                              FW_WORDS("vertices", "faces", "uvs", "uv_indices", "normals", "normal_indices", "colors",
                                       "groups", "shapes", "report")) ||
        !(vertex_count > 0 || fw_json_expected(ctx, &vertices, "an array of one or more [x, y, z]")) ||
        !count_corners(ctx, &faces, &corner_count))
        return NULL;
    fw_mesh *mesh = fw_mesh_allocate(ctx, arena, vertex_count, fw_json_length(&faces), corner_count);
    if (!mesh || !fw_json_points(ctx, &vertices, vertex_count, mesh->positions) || !decode_faces(ctx, &faces, mesh) ||
        !decode_uvs(ctx, arena, value, mesh) || !decode_normals(ctx, arena, value, mesh) ||
        !decode_colors(ctx, arena, value, mesh) || !decode_groups(ctx, arena, value, mesh) ||
        !decode_shapes(ctx, arena, value, mesh))
        return NULL;
    mesh->bounds = fw_box_around(mesh->positions, vertex_count);
    return fw_attach_file(ctx, arena, mesh, FW_FORMAT_JSON, (fw_bytes){0}) ? mesh : NULL;
}

fw_mesh *fw_json_mesh_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    FW_SCOPED_ARENA(scratch);
    fw_json root = {.node = fw_json_parse(ctx, &scratch, bytes)};
    return root.node ? fw_json_mesh_decode(ctx, arena, &root) : NULL;
}
