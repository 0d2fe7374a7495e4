/* A new glTF: one node and one mesh, whose primitives share their vertices. Shapes are then added as to any other. */
#include "base/classes.h"
#include "formats/gltf/color.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/rewrite.h"
#include "mesh/triangulate.h"

static const char SKELETON[] = "{\"asset\":{\"version\":\"2.0\",\"generator\":\"facewarp\"},\"scene\":0,"
                               "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],\"meshes\":[{}]}";

typedef struct corner_key {
    uint32_t vertex;
    float uv[2], normal[3];
} corner_key;

/* glTF has one UV and one normal a vertex. Each vertex keeps its index, and the copies that seams need follow them. */
typedef struct split_mesh {
    size_t count;
    corner_key *vertices;
    uint32_t *corners;
} split_mesh;

static corner_key make_key(const fw_mesh_output *output, uint32_t vertex, uint32_t uv, uint32_t normal,
                           fw_vec3 otherwise) {
    corner_key key = {.vertex = vertex};
    if (uv != FW_NONE) {
        key.uv[0] = (float)output->mesh->uvs[uv].u + 0.0F;
        key.uv[1] = (float)(1 - output->mesh->uvs[uv].v);
    }
    if (!output->normals)
        return key;
    fw_vec3 direction =
        normal != FW_NONE && fw_length2(output->normals[normal]) > 0 ? output->normals[normal] : otherwise;
    direction = fw_length2(direction) > 0 ? fw_normalize(direction) : fw_vec(0, 0, 1);
    for (size_t k = 0; k < 3; k++)
        key.normal[k] = (float)direction.axis[k] + 0.0F; /* -0 must not split a vertex */
    return key;
}

static bool split_vertices(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output, split_mesh *split) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    corner_key *keys = FW_NEW_UNSET(ctx, &scratch, corner_key, mesh->corner_count);
    bool *is_placed = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    if (!keys || !is_placed)
        return false;
    for (size_t face = 0; face < mesh->face_count; face++) {
        fw_vec3 flat = output->normals ? fw_mesh_face_normal(mesh, output->positions, face) : (fw_vec3){0};
        for (size_t c = mesh->face_starts[face]; c < mesh->face_starts[face + 1]; c++)
            keys[c] =
                make_key(output, mesh->corners[c], fw_mesh_corner_uv(mesh, c), fw_mesh_corner_normal(mesh, c), flat);
    }
    uint32_t *corners = fw_first_equal_keys(ctx, arena, keys, sizeof *keys, mesh->corner_count);
    if (!corners)
        return false;
    size_t distinct = 0;
    for (size_t c = 0; c < mesh->corner_count; c++)
        distinct += corners[c] == c;
    *split =
        (split_mesh){mesh->vertex_count, FW_NEW_UNSET(ctx, arena, corner_key, mesh->vertex_count + distinct), corners};
    if (!split->vertices)
        return false;
    for (size_t c = 0; c < mesh->corner_count; c++) {
        if (corners[c] != c) {
            corners[c] = corners[corners[c]];
            continue;
        }
        corners[c] = is_placed[keys[c].vertex] ? (uint32_t)split->count++ : keys[c].vertex;
        is_placed[keys[c].vertex] = true;
        split->vertices[corners[c]] = keys[c];
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (!is_placed[v])
            split->vertices[v] = make_key(output, v, !mesh->uv_indices && v < mesh->uv_count ? v : FW_NONE,
                                          !mesh->normal_indices && v < mesh->normal_count ? v : FW_NONE, (fw_vec3){0});
    return true;
}

static bool add_attributes(fw_gltf_editor *editor, const fw_mesh_output *output, const split_mesh *split,
                           cJSON *attributes) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    double *values = FW_NEW_UNSET(editor->ctx, &scratch, double, 4 * split->count);
    if (!values)
        return false;
    static const char *const NAMES[] = {"POSITION", "NORMAL", "TEXCOORD_0", "COLOR_0"};
    const size_t widths[] = {3, output->normals ? 3 : 0, mesh->uv_count ? 2 : 0, mesh->colors ? 4 : 0};
    for (size_t a = 0; a < FW_LENGTH(NAMES); a++) {
        for (size_t v = 0; v < split->count; v++) {
            const corner_key *key = &split->vertices[v];
            for (size_t k = 0; k < widths[a]; k++) {
                double *value = &values[v * widths[a] + k];
                if (a < 3)
                    *value = a == 0 ? output->positions[key->vertex].axis[k] : a == 1 ? key->normal[k] : key->uv[k];
                else
                    *value = fw_clamp(mesh->colors[key->vertex].rgba[k], 0, 1);
                if (a == 3 && k < 3)
                    *value = fw_linear_from_srgb(*value);
            }
        }
        if (widths[a] > 0)
            fw_gltf_put_number(
                editor, attributes, NAMES[a],
                fw_gltf_add_floats(editor, values, split->count, widths[a], FW_GLTF_FOR_VERTICES, FW_NONE));
    }
    return !editor->has_failed;
}

/* For each group, the index of its material, or FW_NONE. */
static uint32_t *add_materials(fw_gltf_editor *editor, const fw_mesh *mesh) {
    const char **names = FW_NEW(editor->ctx, &editor->arena, const char *, mesh->group_count);
    for (size_t g = 0; names && g < mesh->group_count; g++)
        names[g] = mesh->groups[g].name;
    const uint32_t *first = names ? fw_first_equal_names(editor->ctx, &editor->arena, names, mesh->group_count) : NULL;
    uint32_t *of_name = first ? fw_arena_unset_indices(editor->ctx, &editor->arena, mesh->group_count) : NULL;
    uint32_t *of_group = of_name ? fw_arena_unset_indices(editor->ctx, &editor->arena, mesh->group_count) : NULL;
    uint32_t count = 0;
    for (size_t g = 0; of_group && g < mesh->group_count; g++) {
        if (mesh->groups[g].kind != FW_GROUP_MATERIAL)
            continue;
        if (of_name[first[g]] == FW_NONE) {
            of_name[first[g]] = count++;
            cJSON *material = fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "materials"), NULL);
            fw_gltf_put(editor, material, "name", cJSON_CreateString(names[g]));
            fw_gltf_put_number(editor, fw_gltf_object(editor, material, "pbrMetallicRoughness"), "metallicFactor", 0);
        }
        of_group[g] = of_name[first[g]];
    }
    return of_group;
}

/* `starts` has the primitive that starts at each face, or NULL; `next` leads from one such face to the following. */
static bool name_primitives(fw_gltf_editor *editor, const fw_mesh *mesh, cJSON *const *starts, const uint32_t *next) {
    const uint32_t *materials = add_materials(editor, mesh);
    cJSON *node = cJSON_GetArrayItem(fw_gltf_get(editor->root, "nodes"), 0);
    size_t pieces = 0;
    for (size_t g = 0; materials && g < mesh->group_count; g++) {
        const fw_group *group = &mesh->groups[g];
        if (materials[g] == FW_NONE && group->face_count == mesh->face_count && !fw_gltf_get(node, "name")) {
            fw_gltf_put(editor, node, "name", cJSON_CreateString(group->name));
            continue;
        }
        for (size_t face = group->first_face; face < group->first_face + group->face_count; face = next[face]) {
            if (!fw_check_limit(editor->ctx, ++pieces, "group names on primitives", FW_GLTF_MAX_PIECES, NULL))
                return false;
            if (materials[g] != FW_NONE)
                fw_gltf_put_number(editor, starts[face], "material", materials[g]);
            else
                fw_gltf_put(editor, fw_gltf_array(editor, fw_gltf_object(editor, starts[face], "extras"), "groups"),
                            NULL, cJSON_CreateStringReference(group->name));
        }
    }
    return materials != NULL;
}

/* A new primitive starts wherever a group starts or ends, so faces keep their order. */
static bool add_primitives(fw_gltf_editor *editor, const fw_mesh_output *output, const split_mesh *split) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    cJSON *list = fw_gltf_array(editor, cJSON_GetArrayItem(fw_gltf_get(editor->root, "meshes"), 0), "primitives");
    cJSON *primitive = fw_gltf_object(editor, list, NULL);
    cJSON *attributes = fw_gltf_object(editor, primitive, "attributes");
    if (mesh->face_count == 0)
        fw_gltf_put_number(editor, primitive, "mode", FW_GLTF_POINTS);
    uint32_t *triangles = fw_triangulate(editor->ctx, &scratch, mesh, output->positions);
    uint32_t *next = FW_NEW(editor->ctx, &scratch, uint32_t, mesh->face_count + 1);
    cJSON **starts = FW_NEW(editor->ctx, &scratch, cJSON *, mesh->face_count);
    if (!triangles || !next || !starts || !add_attributes(editor, output, split, attributes))
        return false;
    for (size_t i = 0; i < 3 * fw_mesh_triangle_count(mesh); i++)
        triangles[i] = split->corners[triangles[i]];
    for (const fw_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        next[group->first_face] = next[group->first_face + group->face_count] = FW_NONE;
    for (size_t face = 0, end = 0; face < mesh->face_count && !editor->has_failed; face = end) {
        for (end = face + 1; end < mesh->face_count && next[end] != FW_NONE;)
            end++;
        next[face] = (uint32_t)end;
        if (face > 0) {
            primitive = fw_gltf_object(editor, list, NULL);
            fw_gltf_put(editor, primitive, "attributes", fw_gltf_copy(editor, attributes));
        }
        starts[face] = primitive;
        size_t first = mesh->face_starts[face] - 2 * face, after = mesh->face_starts[end] - 2 * end;
        fw_gltf_put_number(editor, primitive, "indices",
                           fw_gltf_add_indices(editor, triangles + 3 * first, 3 * (after - first)));
    }
    return !editor->has_failed && name_primitives(editor, mesh, starts, next);
}

static bool write_geometry(fw_context *ctx, const fw_mesh_output *output, const split_mesh *split, fw_format format,
                           fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_GLTF_EDITOR(editor);
    const fw_gltf_document *skeleton = fw_gltf_open(ctx, &scratch, fw_bytes_of(SKELETON), NULL);
    return skeleton && fw_gltf_edit(ctx, skeleton, &editor) && add_primitives(&editor, output, split) &&
           fw_gltf_save(&editor, format, out);
}

/* Has a shape move the copies of its vertices too. `slot_of` is all FW_NONE, before and after. */
static bool split_shape(fw_context *ctx, fw_arena *arena, const split_mesh *split, size_t first_copy, uint32_t *slot_of,
                        fw_shape *shape) {
    if (split->count == first_copy || shape->count == 0)
        return true;
    size_t count = shape->count;
    for (uint32_t i = 0; i < shape->count; i++)
        slot_of[shape->vertices[i]] = i;
    for (size_t v = first_copy; v < split->count; v++)
        count += slot_of[split->vertices[v].vertex] != FW_NONE;
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!vertices || !deltas)
        return false;
    memcpy(vertices, shape->vertices, shape->count * sizeof *vertices);
    memcpy(deltas, shape->deltas, shape->count * sizeof *deltas);
    for (size_t v = first_copy, i = shape->count; v < split->count; v++) {
        uint32_t slot = slot_of[split->vertices[v].vertex];
        if (slot != FW_NONE) {
            vertices[i] = (uint32_t)v;
            deltas[i++] = shape->deltas[slot];
        }
    }
    for (size_t i = 0; i < shape->count; i++)
        slot_of[shape->vertices[i]] = FW_NONE;
    *shape = (fw_shape){shape->name, count, vertices, deltas};
    return true;
}

bool fw_gltf_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(plain, ctx);
    const fw_mesh *mesh = output->mesh;
    split_mesh split;
    if (!split_vertices(ctx, &scratch, output, &split))
        return false;
    if (mesh->shape_count + output->added_shape_count == 0)
        return write_geometry(ctx, output, &split, output->format, out);
    fw_shape *shapes = FW_NEW(ctx, &scratch, fw_shape, mesh->shape_count + output->added_shape_count);
    uint32_t *slot_of = fw_arena_unset_indices(ctx, &scratch, mesh->vertex_count);
    if (!shapes || !slot_of || !write_geometry(ctx, output, &split, FW_FORMAT_GLB, &plain))
        return false;
    fw_mesh_output shaped = *output;
    shaped.mesh = fw_gltf_read(ctx, &scratch, fw_buffer_bytes(&plain), NULL);
    if (!shaped.mesh)
        return false;
    size_t count = 0;
    for (size_t s = 0; s < mesh->shape_count; s++)
        if (!fw_output_replaces_shape(output, mesh->shapes[s].name))
            shapes[count++] = mesh->shapes[s];
    shaped.still_shape_count = count;
    for (size_t s = 0; s < output->added_shape_count; s++)
        shapes[count++] = output->added_shapes[s];
    for (size_t s = 0; s < count; s++)
        if (!fw_check_running(ctx) || !split_shape(ctx, &scratch, &split, mesh->vertex_count, slot_of, &shapes[s]))
            return false;
    shaped.positions = shaped.mesh->positions;
    shaped.normals = shaped.mesh->normals;
    shaped.added_shapes = shapes;
    shaped.added_shape_count = count;
    return fw_gltf_rewrite(ctx, &shaped, out);
}
