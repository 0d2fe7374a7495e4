#include "formats/fbx/layers.h"

const fw_fbx_layer_kind FW_FBX_NORMALS = {"LayerElementNormal", "Normals", "NormalsIndex", "NormalsW", 3};
const fw_fbx_layer_kind FW_FBX_TANGENTS = {"LayerElementTangent", "Tangents", "TangentsIndex", "TangentsW", 3};
const fw_fbx_layer_kind FW_FBX_BINORMALS = {"LayerElementBinormal", "Binormals", "BinormalsIndex", "BinormalsW", 3};
const fw_fbx_layer_kind FW_FBX_UVS = {"LayerElementUV", "UV", "UVIndex", NULL, 2};
const fw_fbx_layer_kind FW_FBX_COLORS = {"LayerElementColor", "Colors", "ColorIndex", NULL, 4};
const fw_fbx_layer_kind FW_FBX_MATERIALS = {"LayerElementMaterial", "Materials", NULL, NULL, 1};

typedef enum mapping {
    BY_CORNER,
    BY_VERTEX,
    BY_POLYGON,
    ALL_SAME,
    UNMAPPED
} mapping;

static const struct {
    const char *name;
    mapping mapping;
} MAPPINGS[] = {{"ByPolygonVertex", BY_CORNER}, {"ByVertice", BY_VERTEX},  {"ByVertex", BY_VERTEX},
                {"ByControlPoint", BY_VERTEX},  {"ByPolygon", BY_POLYGON}, {"AllSame", ALL_SAME}};

static void end_polygon(fw_fbx_polygons *polygons, size_t end, bool is_mirrored) {
    size_t start = polygons->starts[polygons->count], size = end - start;
    polygons->starts[++polygons->count] = (uint32_t)end;
    if (size < 3)
        return;
    for (size_t k = 0; k < size; k++)
        polygons->places[start + k] = (uint32_t)(polygons->face_corner_count + (is_mirrored && k > 0 ? size - k : k));
    polygons->face_count++;
    polygons->face_corner_count += size;
}

bool fw_fbx_read_polygons(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_instance *instance,
                          fw_fbx_polygons *polygons) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_array indices;
    if (!fw_fbx_read_array(tree, &scratch, instance->geometry->record, "PolygonVertexIndex", 1, &indices))
        return false;
    *polygons = (fw_fbx_polygons){
        .corner_count = indices.count,
        .starts = FW_NEW(tree->ctx, arena, uint32_t, indices.count + 1),
        .vertices = FW_NEW_UNSET(tree->ctx, arena, uint32_t, indices.count),
        .places = fw_arena_unset_indices(tree->ctx, arena, indices.count),
    };
    if (!polygons->starts || !polygons->vertices || !polygons->places)
        return false;

    /* A polygon's last index has its bits flipped. */
    bool is_mirrored = fw_mat3_determinant(&instance->to_world->linear) < 0;
    for (size_t c = 0; c < indices.count; c++) {
        double index = indices.numbers[c], vertex = index < 0 ? -1 - index : index;
        polygons->vertices[c] = fw_fbx_index(vertex, instance->vertex_count);
        if (polygons->vertices[c] == FW_NONE)
            return fw_fail(tree->ctx, FW_ERROR_INVALID_FILE, "polygon %zu cites control point %g, but there are %zu",
                           polygons->count, vertex, instance->vertex_count);
        if (index < 0 || c + 1 == indices.count)
            end_polygon(polygons, c + 1, is_mirrored);
    }
    return true;
}

static mapping mapping_of(const fw_fbx_record *element) {
    fw_bytes name = fw_fbx_string(fw_fbx_child(element, "MappingInformationType"), 0);
    for (size_t i = 0; i < FW_LENGTH(MAPPINGS); i++)
        if (fw_fbx_equals(name, MAPPINGS[i].name))
            return MAPPINGS[i].mapping;
    return UNMAPPED;
}

bool fw_fbx_read_layer(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_polygons *polygons,
                       const fw_fbx_record *element, const fw_fbx_layer_kind *kind, fw_fbx_layer *layer) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_array indices = {0};
    bool is_direct =
        !kind->indices || fw_fbx_equals(fw_fbx_string(fw_fbx_child(element, "ReferenceInformationType"), 0), "Direct");
    layer->slots = fw_arena_unset_indices(tree->ctx, arena, polygons->corner_count);
    if (!layer->slots || !fw_fbx_read_array(tree, arena, element, kind->values, kind->width, &layer->values) ||
        (!is_direct && !fw_fbx_read_array(tree, &scratch, element, kind->indices, 1, &indices)))
        return false;
    for (size_t i = 0; i < layer->values.count * kind->width; i++)
        if (!(fabs(layer->values.numbers[i]) <= FW_MAX_COORDINATE))
            layer->values.numbers[i] = 0;

    /* Exporters mark a corner without a value by -1, or let the arrays end early. */
    mapping by = mapping_of(element);
    for (size_t p = 0; by != UNMAPPED && p < polygons->count; p++) {
        if (!fw_check_running_at(tree->ctx, p))
            return false;
        for (size_t c = polygons->starts[p]; c < polygons->starts[p + 1]; c++) {
            size_t key = by == BY_CORNER ? c : by == BY_VERTEX ? polygons->vertices[c] : by == BY_POLYGON ? p : 0;
            double slot = indices.count == 0 ? (double)key : key < indices.count ? indices.numbers[key] : -1;
            layer->slots[c] = fw_fbx_index(slot, layer->values.count);
        }
    }
    return true;
}
