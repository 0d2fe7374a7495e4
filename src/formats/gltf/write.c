/* A new glTF: one mesh in metres with y up, and its skeleton. Shapes are then added as to any other. */
#include "formats/gltf/color.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/job.h"
#include "formats/gltf/materials.h"
#include "formats/gltf/open.h"
#include "formats/gltf/write_skin.h"

typedef enum attribute {
    POSITION,
    NORMAL,
    TEXCOORD,
    COLOR,
    ATTRIBUTE_COUNT
} attribute;

static fw_mat3 to_gltf(const fw_mesh_output *output) {
    fw_mat3 matrix = output->to_y_up;
    for (size_t k = 0; k < 3; k++)
        matrix.rows[k] = fw_scale(matrix.rows[k], output->metres_per_unit);
    return matrix;
}

static double component_of(const fw_mesh_output *output, const fw_split_vertex *vertex, attribute kind, size_t k) {
    if (kind == POSITION)
        return output->metres_per_unit * fw_dot(output->to_y_up.rows[k], output->positions[vertex->source]);
    if (kind == NORMAL)
        return fw_dot(output->to_y_up.rows[k], fw_vec(vertex->normal[0], vertex->normal[1], vertex->normal[2]));
    if (kind == TEXCOORD)
        return vertex->uv[k];
    double level = fw_clamp(output->mesh->colors[vertex->source].rgba[k], 0, 1);
    return k < 3 ? fw_linear_from_srgb(level) : level;
}

static bool add_primitive(fw_gltf_editor *editor, const fw_mesh_output *output, const fw_split_mesh *split,
                          const fw_split_primitive *primitive, cJSON *json) {
    static const char *const NAMES[ATTRIBUTE_COUNT] = {"POSITION", "NORMAL", "TEXCOORD_0", "COLOR_0"};
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    const size_t widths[ATTRIBUTE_COUNT] = {3, split->has_normals ? 3 : 0, mesh->uv_count ? 2 : 0,
                                            mesh->colors ? 4 : 0};
    double *values = FW_NEW_UNSET(editor->ctx, &scratch, double, 4 * primitive->vertex_count);
    if (!values)
        return false;

    for (attribute kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
        size_t width = widths[kind];
        if (width == 0)
            continue;
        for (size_t v = 0; v < primitive->vertex_count; v++)
            for (size_t k = 0; k < width; k++)
                values[v * width + k] = component_of(output, &split->vertices[primitive->first_vertex + v], kind, k);
        fw_gltf_put_number(
            editor, fw_gltf_object(editor, json, "attributes"), NAMES[kind],
            fw_gltf_add_floats(editor, values, primitive->vertex_count, width, FW_GLTF_FOR_VERTICES, FW_NONE));
    }

    if (mesh->joint_count > 0 && !fw_gltf_add_influences(editor, mesh, split->vertices + primitive->first_vertex,
                                                         primitive->vertex_count, fw_gltf_get(json, "attributes")))
        return false;

    if (primitive->index_count == 0)
        fw_gltf_put_number(editor, json, "mode", FW_GLTF_POINTS);
    else
        fw_gltf_put_number(
            editor, json, "indices",
            fw_gltf_add_indices(editor, split->indices + primitive->first_index, primitive->index_count));
    return !editor->has_failed && fw_check_running(editor->ctx);
}

/* A group becomes a material, the node's name, or a name in its primitives' extras. */
static bool name_primitives(fw_gltf_editor *editor, const fw_mesh *mesh, const fw_split_mesh *split,
                            const fw_palette *palette, cJSON *const *primitives) {
    cJSON *node = cJSON_GetArrayItem(fw_gltf_get(editor->root, "nodes"), 0);
    size_t pieces = 0;
    for (size_t g = 0; g < mesh->group_count; g++) {
        const fw_group *group = &mesh->groups[g];
        uint32_t material = palette->of_group[g];
        if (material == FW_NONE && group->face_count == mesh->face_count && !fw_gltf_get(node, "name")) {
            fw_gltf_put(editor, node, "name", cJSON_CreateString(group->name));
            continue;
        }
        size_t end = split->primitives_before[group->first_face + group->face_count];
        for (size_t p = split->primitives_before[group->first_face]; p < end; p++) {
            if (!fw_check_limit(editor->ctx, ++pieces, "group names on primitives", FW_GLTF_MAX_PIECES, NULL))
                return false;
            if (material != FW_NONE)
                fw_gltf_put_number(editor, primitives[p], "material", material);
            else
                fw_gltf_put(editor, fw_gltf_array(editor, fw_gltf_object(editor, primitives[p], "extras"), "groups"),
                            NULL, cJSON_CreateStringReference(group->name));
        }
    }
    return !editor->has_failed;
}

static bool add_mesh(fw_gltf_editor *editor, const fw_mesh_output *output, const fw_split_mesh *split,
                     const fw_palette *palette) {
    cJSON *list = fw_gltf_array(editor, cJSON_GetArrayItem(fw_gltf_get(editor->root, "meshes"), 0), "primitives");
    for (size_t p = 0; p < split->primitive_count; p++)
        if (!add_primitive(editor, output, split, &split->primitives[p], fw_gltf_object(editor, list, NULL)))
            return false;
    cJSON **primitives = fw_gltf_items(editor, list, 0);
    if (!primitives || !name_primitives(editor, output->mesh, split, palette, primitives))
        return false;

    /* Without a material, a primitive would be drawn as metal. */
    bool needs_plain = false;
    for (size_t p = 0; p < split->primitive_count; p++) {
        if (fw_gltf_get(primitives[p], "material"))
            continue;
        fw_gltf_put_number(editor, primitives[p], "material", (double)palette->count);
        needs_plain = true;
    }
    fw_gltf_add_materials(editor, palette);
    if (needs_plain)
        fw_gltf_add_plain_material(editor, output->mesh);
    return !editor->has_failed;
}

static bool find_image(void *palette, fw_bytes number, fw_bytes *content) {
    double index = 0;
    fw_parse_whole_double(number, &index);
    *content = ((const fw_palette *)palette)->images[(size_t)index];
    return true;
}

/* An empty scene that links to the palette's images by number, so that saving embeds them as it does any others. */
static const fw_gltf_document *start_document(fw_context *ctx, fw_arena *arena, fw_palette *palette) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_buffer_puts(&text, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"facewarp\"},\"scene\":0,"
                          "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],\"meshes\":[{}]");
    for (size_t i = 0; i < palette->image_count; i++)
        fw_buffer_printf(&text, "%s{\"uri\":\"%zu\"}", i == 0 ? ",\"images\":[" : ",", i);
    fw_buffer_puts(&text, palette->image_count > 0 ? "]}" : "}");
    const char *kept = fw_buffer_keep(ctx, &text, arena);
    return kept ? fw_gltf_open(ctx, arena, fw_bytes_of(kept), &(fw_companions){find_image, palette}) : NULL;
}

static bool write_geometry(fw_context *ctx, const fw_mesh_output *output, const fw_split_mesh *split, fw_format format,
                           fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_GLTF_EDITOR(editor);
    fw_palette palette;
    if (!fw_gltf_choose_materials(ctx, &scratch, output->mesh, &palette))
        return false;
    const fw_gltf_document *start = start_document(ctx, &scratch, &palette);
    fw_mat3 matrix = to_gltf(output);
    return start && fw_gltf_edit(ctx, start, &editor) && add_mesh(&editor, output, split, &palette) &&
           (output->mesh->joint_count == 0 || fw_gltf_add_skeleton(&editor, output, &matrix)) &&
           fw_gltf_save(&editor, format, out);
}

/* Has a shape move the split vertices, in glTF's space. `slot_of` is all FW_NONE, before and after. */
static bool split_shape(fw_context *ctx, fw_arena *arena, const fw_split_mesh *split, const fw_mat3 *matrix,
                        uint32_t *slot_of, fw_shape *shape) {
    for (uint32_t i = 0; i < shape->count; i++)
        slot_of[shape->vertices[i]] = i;
    size_t count = 0;
    for (size_t v = 0; v < split->vertex_count; v++)
        count += slot_of[split->vertices[v].source] != FW_NONE;
    uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    if (!vertices || !deltas)
        return false;

    for (size_t v = 0, i = 0; v < split->vertex_count; v++) {
        uint32_t slot = slot_of[split->vertices[v].source];
        if (slot != FW_NONE) {
            vertices[i] = (uint32_t)v;
            deltas[i++] = fw_mat3_apply(matrix, shape->deltas[slot]);
        }
    }
    for (size_t i = 0; i < shape->count; i++)
        slot_of[shape->vertices[i]] = FW_NONE;
    *shape = (fw_shape){shape->name, count, vertices, deltas};
    return true;
}

/* True if the split mesh has the same vertices in the same order. */
static bool keeps_vertices(const fw_split_mesh *split, const fw_mesh *mesh) {
    return split->primitive_count == 1 && split->vertex_count == mesh->vertex_count;
}

bool fw_gltf_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(plain, ctx);
    const fw_mesh *mesh = output->mesh;
    fw_split_mesh split;
    if (!fw_gltf_split(ctx, &scratch, output, &split))
        return false;
    if (mesh->shape_count + output->added_shape_count == 0)
        return write_geometry(ctx, output, &split, output->format, out);

    /* Write the mesh without shapes, and read it back. */
    fw_shape *shapes = FW_NEW(ctx, &scratch, fw_shape, mesh->shape_count + output->added_shape_count);
    uint32_t *slot_of = fw_arena_unset_indices(ctx, &scratch, mesh->vertex_count);
    if (!shapes || !slot_of || !write_geometry(ctx, output, &split, FW_FORMAT_GLB, &plain))
        return false;
    fw_mesh_output shaped = *output;
    shaped.mesh = fw_gltf_read(ctx, &scratch, fw_buffer_bytes(&plain), NULL);
    if (!shaped.mesh)
        return false;

    /* Add the mesh's own shapes and the new ones to that. */
    size_t count = 0;
    for (size_t s = 0; s < mesh->shape_count; s++)
        if (!fw_output_replaces_shape(output, mesh->shapes[s].name))
            shapes[count++] = mesh->shapes[s];
    for (size_t s = 0; s < output->added_shape_count; s++)
        shapes[count++] = output->added_shapes[s];
    fw_mat3 matrix = to_gltf(output);
    bool fit_as_they_are = keeps_vertices(&split, mesh) && fw_mat3_distance_from_identity(&matrix) == 0;
    for (size_t s = 0; !fit_as_they_are && s < count; s++)
        if (!fw_check_running(ctx) || !split_shape(ctx, &scratch, &split, &matrix, slot_of, &shapes[s]))
            return false;
    shaped.positions = shaped.mesh->positions;
    shaped.normals = shaped.mesh->normals;
    shaped.added_shapes = shapes;
    shaped.added_shape_count = count;
    return fw_gltf_rewrite(ctx, &shaped, out);
}
