#include "formats/fbx/new_layers.h"

#include "base/text.h"

enum {
    MAX_WIDTH = 4
};

static const struct {
    const char *name;
    fw_fbx_domain domain;
} MAPPINGS[] = {{"ByPolygonVertex", FW_FBX_CORNERS}, {"ByVertice", FW_FBX_POINTS},   {"ByVertex", FW_FBX_POINTS},
                {"ByControlPoint", FW_FBX_POINTS},   {"ByPolygon", FW_FBX_POLYGONS}, {"ByEdge", FW_FBX_EDGES}};

typedef enum filling {
    ZERO,
    ONE,
    NORMAL,
    TANGENT,
    BINORMAL,
    MATERIAL
} filling;

/* The arrays that are known: how wide they are, and what a wholly new item has. Any other has one number, 0. */
typedef struct array_kind {
    const char *name;
    size_t width;
    filling filling;
    bool is_smooth; /* so that values between two make sense */
} array_kind;

static const array_kind KINDS[] = {
    {"Normals", 3, NORMAL, true}, {"Tangents", 3, TANGENT, true}, {"Binormals", 3, BINORMAL, true},
    {"NormalsW", 1, ONE, false},  {"TangentsW", 1, ONE, false},   {"BinormalsW", 1, ONE, false},
    {"UV", 2, ZERO, true},        {"Colors", 4, ONE, true},       {"Materials", 1, MATERIAL, false},
    {"Smoothing", 1, ONE, false}, {"Visibility", 1, ONE, false},
};

static array_kind kind_of(const char *name) {
    for (size_t i = 0; i < FW_LENGTH(KINDS); i++)
        if (strcmp(KINDS[i].name, name) == 0)
            return KINDS[i];
    return (array_kind){name, 1, ZERO, false};
}

static void fill(const array_kind *kind, const fw_fbx_heir *heir, double *row) {
    fw_vec3 tangent = fw_perpendicular_to(heir->normal);
    fw_vec3 direction = kind->filling == NORMAL    ? heir->normal
                        : kind->filling == TANGENT ? tangent
                                                   : fw_cross(heir->normal, tangent);
    for (size_t k = 0; k < kind->width; k++)
        row[k] = kind->filling == MATERIAL ? heir->material
                 : kind->filling <= ONE    ? kind->filling == ONE
                                           : direction.axis[k];
}

/* Arrays may end early. */
static void inherit(const array_kind *kind, const fw_fbx_array *old, const fw_fbx_heir *heir, double *row) {
    if (heir->like.from >= old->count || heir->like.to >= old->count)
        fill(kind, heir, row);
    else
        fw_mix_rows(old->numbers, kind->width, kind->is_smooth ? heir->like : fw_unmixed(fw_larger_part(heir->like)),
                    row);
    if (kind->filling >= NORMAL && kind->filling <= BINORMAL && heir->like.share != 0)
        *(fw_vec3 *)row = fw_normalize(*(fw_vec3 *)row);
    for (size_t k = 0; k < kind->width; k++)
        row[k] = fabs(row[k]) <= INT32_MAX ? row[k] : 0;
}

/* Gives an array these items, after its own if it `keeps` those. */
static bool rewrite_array(fw_fbx_tree *tree, fw_fbx_record *array, const fw_fbx_heirs *heirs, bool keeps) {
    FW_SCOPED_ARENA(scratch);
    const char *name = fw_arena_copy(tree->ctx, &scratch, array->name);
    array_kind kind = name ? kind_of(name) : KINDS[0];
    fw_fbx_array old;
    if (!name || !fw_fbx_read_array(tree, &scratch, array->parent, name, kind.width, &old))
        return false;
    size_t kept = keeps ? old.count : 0;
    double *numbers = FW_NEW_UNSET(tree->ctx, &scratch, double, (kept + heirs->count) * kind.width);
    if (!numbers)
        return false;
    for (uint32_t i = 0; i < kept + heirs->count; i++)
        inherit(&kind, &old, i < kept ? &(fw_fbx_heir){.like = fw_unmixed(i)} : &heirs->items[i - kept],
                numbers + i * kind.width);
    char type = array->values->type;
    if (!strchr("dfl", type))
        type = 'i';
    fw_fbx_put_array(tree, array->parent, name, type, numbers, (kept + heirs->count) * kind.width);
    return !tree->has_failed;
}

static bool is_array(const fw_fbx_record *record) {
    return record->value_count > 0 && record->values->type >= 'a';
}

static bool is_index(const fw_fbx_record *record) {
    static const size_t SIZE = sizeof "Index" - 1;
    return record->name.size > SIZE && fw_fbx_equals(fw_bytes_from(record->name, record->name.size - SIZE), "Index");
}

/* The number of values in an element that has indices. */
static size_t count_values(const fw_fbx_record *element) {
    for (size_t i = 0; i < FW_LENGTH(KINDS); i++)
        if (KINDS[i].is_smooth && fw_fbx_child(element, KINDS[i].name))
            return fw_fbx_array_size(fw_fbx_child(element, KINDS[i].name)) / KINDS[i].width;
    return 0;
}

/* Rewrites the indices, and lists the values that must be added for them. */
static bool reindex(fw_fbx_tree *tree, fw_arena *arena, fw_fbx_record *array, const fw_fbx_heirs *heirs,
                    fw_fbx_heirs *added) {
    fw_context *ctx = tree->ctx;
    size_t known = count_values(array->parent);
    const char *name = fw_arena_copy(ctx, arena, array->name);
    fw_mix *mixes = FW_NEW_UNSET(ctx, arena, fw_mix, heirs->count);
    double *numbers = FW_NEW_UNSET(ctx, arena, double, heirs->count);
    fw_fbx_array old;
    if (!name || !mixes || !numbers || !fw_fbx_read_array(tree, arena, array->parent, name, 1, &old))
        return false;
    size_t novel = 0;
    for (size_t i = 0; i < heirs->count; i++) {
        fw_mix like = heirs->items[i].like;
        novel += like.from == FW_NONE;
        mixes[i] = like.from >= old.count || like.to >= old.count
                       ? fw_unmixed(FW_NONE)
                       : (fw_mix){fw_fbx_index(old.numbers[like.from], known),
                                  fw_fbx_index(old.numbers[like.to], known), like.share};
    }
    const uint32_t *indices = fw_number_mixes(ctx, arena, mixes, heirs->count, known, &added->count);
    added->items = indices ? FW_NEW(ctx, arena, fw_fbx_heir, added->count + novel) : NULL;
    if (!added->items)
        return false;

    for (size_t i = 0; i < added->count; i++)
        added->items[i].like = mixes[i];
    for (size_t i = 0; i < heirs->count; i++) {
        numbers[i] = indices[i] == FW_NONE ? -1.0 : indices[i];
        if (heirs->items[i].like.from == FW_NONE) {
            numbers[i] = (double)(known + added->count);
            added->items[added->count++] = heirs->items[i];
        }
    }
    fw_fbx_put_array(tree, array->parent, name, 'i', numbers, heirs->count);
    return !tree->has_failed;
}

static bool inherit_element(fw_fbx_tree *tree, fw_fbx_record *element, const fw_fbx_heirs *heirs) {
    FW_SCOPED_ARENA(scratch);
    bool is_direct = fw_fbx_equals(fw_fbx_string(fw_fbx_child(element, "ReferenceInformationType"), 0), "Direct");
    fw_fbx_heirs added = {0};
    FW_FBX_EACH (array, element)
        if (!is_direct && !added.items && is_array(array) && is_index(array) && fw_fbx_array_size(array) > 0 &&
            !reindex(tree, &scratch, array, heirs, &added))
            return false;
    FW_FBX_EACH (array, element)
        if (is_array(array) && !is_index(array) && fw_fbx_array_size(array) > 0 &&
            !rewrite_array(tree, array, added.items ? &added : heirs, added.items))
            return false;
    return true;
}

bool fw_fbx_inherit_layers(fw_fbx_tree *tree, fw_fbx_record *geometry, const fw_fbx_heirs heirs[FW_FBX_DOMAIN_COUNT]) {
    FW_FBX_EACH (element, geometry) {
        fw_bytes mapping = fw_fbx_string(fw_fbx_child(element, "MappingInformationType"), 0);
        for (size_t i = 0; i < FW_LENGTH(MAPPINGS); i++)
            if (fw_fbx_equals(mapping, MAPPINGS[i].name) && heirs[MAPPINGS[i].domain].count > 0 &&
                !inherit_element(tree, element, &heirs[MAPPINGS[i].domain]))
                return false;
    }
    return true;
}

static fw_fbx_record *add_material_element(fw_fbx_tree *tree, fw_fbx_record *geometry) {
    fw_fbx_record *element = fw_fbx_add(tree, geometry, FW_FBX_MATERIALS.element, "I", 0);
    fw_fbx_add(tree, element, "Version", "I", 101);
    fw_fbx_add(tree, element, "Name", "S", "");
    fw_fbx_add(tree, element, "MappingInformationType", "S", "AllSame");
    fw_fbx_add(tree, element, "ReferenceInformationType", "S", "IndexToDirect");

    fw_fbx_record *layer = fw_fbx_child(geometry, "Layer");
    if (!layer) {
        layer = fw_fbx_add(tree, geometry, "Layer", "I", 0);
        fw_fbx_add(tree, layer, "Version", "I", 100);
    }
    fw_fbx_record *entry = fw_fbx_add(tree, layer, "LayerElement", "");
    fw_fbx_add(tree, entry, "Type", "S", FW_FBX_MATERIALS.element);
    fw_fbx_add(tree, entry, "TypedIndex", "I", 0);
    fw_fbx_move_to_end(layer);
    return element;
}

bool fw_fbx_spell_out_materials(fw_fbx_tree *tree, fw_fbx_record *geometry, const fw_fbx_polygons *polygons) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_record *element = fw_fbx_child(geometry, FW_FBX_MATERIALS.element);
    double *numbers = FW_NEW(tree->ctx, &scratch, double, polygons->count);
    fw_fbx_layer layer;
    if (!numbers || !fw_fbx_read_layer(tree, &scratch, polygons, element, &FW_FBX_MATERIALS, &layer))
        return false;
    for (size_t p = 0; p < polygons->count; p++) {
        uint32_t slot = layer.slots[polygons->starts[p]];
        numbers[p] = slot == FW_NONE ? 0 : fw_clamp(layer.values.numbers[slot], 0, INT32_MAX);
    }
    element = element ? element : add_material_element(tree, geometry);
    fw_fbx_set(tree, fw_fbx_ensure(tree, element, "MappingInformationType"), 0, "S", "ByPolygon");
    fw_fbx_put_array(tree, element, FW_FBX_MATERIALS.values, 'i', numbers, polygons->count);
    return !tree->has_failed;
}
