#include "formats/ply/syntax.h"

#include <float.h>

#include "formats/ply/ply.h"

enum {
    MAX_DECLARATIONS = 10000
};

const ply_type_info FW_PLY_TYPES[] = {
    [PLY_INT8] = {"char", "int8", 1, INT8_MIN, INT8_MAX},
    [PLY_UINT8] = {"uchar", "uint8", 1, 0, UINT8_MAX},
    [PLY_INT16] = {"short", "int16", 2, INT16_MIN, INT16_MAX},
    [PLY_UINT16] = {"ushort", "uint16", 2, 0, UINT16_MAX},
    [PLY_INT32] = {"int", "int32", 4, INT32_MIN, INT32_MAX},
    [PLY_UINT32] = {"uint", "uint32", 4, 0, UINT32_MAX},
    [PLY_FLOAT32] = {"float", "float32", 4, -FLT_MAX, FLT_MAX},
    [PLY_FLOAT64] = {"double", "float64", 8, -DBL_MAX, DBL_MAX},
};

static const char *const ENCODINGS[] = {"ascii", "binary_little_endian", "binary_big_endian", NULL};
static const char *const ELEMENT_NAMES[] = {"vertex", "face", "tristrips", NULL};
static const char *const ROLE_NAMES[PLY_OTHER][4] = {
    [PLY_X] = {"x"},
    [PLY_Y] = {"y"},
    [PLY_Z] = {"z"},
    [PLY_NX] = {"nx", "normal_x"},
    [PLY_NY] = {"ny", "normal_y"},
    [PLY_NZ] = {"nz", "normal_z"},
    [PLY_U] = {"s", "u", "texture_u"},
    [PLY_V] = {"t", "v", "texture_v"},
    [PLY_RED] = {"red", "r", "diffuse_red"},
    [PLY_GREEN] = {"green", "g", "diffuse_green"},
    [PLY_BLUE] = {"blue", "b", "diffuse_blue"},
    [PLY_ALPHA] = {"alpha", "a", "diffuse_alpha"},
    [PLY_CORNERS] = {"vertex_indices", "vertex_index"},
    [PLY_CORNER_UVS] = {"texcoord"},
};

typedef union number_bits {
    uint64_t bits;
    float narrow;
    double wide;
} number_bits;

static uint64_t in_byte_order(uint64_t bits, size_t size, ply_encoding encoding) {
    return encoding == PLY_BIG_ENDIAN ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

double fw_ply_decode(fw_bytes value, ply_type type, ply_encoding encoding) {
    number_bits number = {0};
    if (encoding == PLY_ASCII)
        return fw_parse_whole_double(value, &number.wide) ? number.wide : (double)NAN;
    const ply_type_info *info = &FW_PLY_TYPES[type];
    memcpy(&number, value.data, value.size);
    number.bits = in_byte_order(number.bits, info->size, encoding);
    if (type >= PLY_FLOAT32)
        return type == PLY_FLOAT32 ? (double)number.narrow : number.wide;
    double whole = (double)number.bits;
    return whole > info->highest ? whole + 2 * info->lowest : whole; /* two's complement */
}

void fw_ply_put_binary(fw_buffer *out, double value, ply_type type, ply_encoding encoding) {
    number_bits number = {0};
    if (type == PLY_FLOAT64)
        number.wide = value;
    else if (type == PLY_FLOAT32)
        number.narrow = (float)value;
    else
        number.bits = (uint64_t)llrint(value);
    number.bits = in_byte_order(number.bits, FW_PLY_TYPES[type].size, encoding);
    fw_buffer_append(out, &number, FW_PLY_TYPES[type].size);
}

bool fw_is_ply(fw_bytes bytes) {
    fw_bytes rest = fw_trim(fw_skip_byte_order_mark(bytes));
    rest.size = fw_min_size(rest.size, 80);
    return fw_equals_ignoring_case(fw_trim(fw_next_line(&rest)), "ply");
}

static bool read_type(fw_context *ctx, fw_bytes word, ply_type *type) {
    for (*type = PLY_INT8; *type <= PLY_FLOAT64; ++*type)
        if (fw_equals_ignoring_case(word, FW_PLY_TYPES[*type].name) ||
            fw_equals_ignoring_case(word, FW_PLY_TYPES[*type].alias))
            return true;
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "\"%.*s\" is not a PLY type", FW_EXCERPT(word));
}

static bool has_place_for(ply_element_kind kind, ply_role role) {
    if (kind == PLY_VERTICES)
        return role < PLY_CORNERS;
    if (kind == PLY_FACES)
        return role >= PLY_CORNERS || (role >= PLY_NX && role <= PLY_NZ);
    return kind == PLY_STRIPS && role == PLY_CORNERS;
}

static bool read_property(fw_context *ctx, fw_bytes words, fw_bytes line, ply_element *element) {
    ply_property *property = &element->properties[element->property_count++];
    *property = (ply_property){.line = line, .type_word = fw_next_word(&words), .role = PLY_OTHER};
    property->is_list = fw_equals_ignoring_case(property->type_word, "list");
    if (property->is_list) {
        if (!read_type(ctx, fw_next_word(&words), &property->length_type))
            return false;
        property->type_word = fw_next_word(&words);
    }
    property->name = fw_next_word(&words);
    for (ply_role role = PLY_X; role < PLY_OTHER; role++) {
        if (!element->by_role[role] && has_place_for(element->kind, role) &&
            property->is_list == (role >= PLY_CORNERS) && fw_find_word(ROLE_NAMES[role], property->name) >= 0) {
            property->role = role;
            element->by_role[role] = property;
        }
    }
    return read_type(ctx, property->type_word, &property->type);
}

static bool read_element(fw_context *ctx, fw_bytes words, ply_layout *layout) {
    ply_element *element = &layout->elements[layout->element_count++];
    if (layout->element_count > 1)
        element->properties = element[-1].properties + element[-1].property_count;
    element->name = fw_next_word(&words);
    int kind = fw_find_word(ELEMENT_NAMES, element->name);
    element->kind = kind < 0 ? PLY_OTHER_ELEMENT : (ply_element_kind)kind;
    double count;
    if (!fw_parse_whole_double(fw_next_word(&words), &count) || count < 0 || count > 1e15 || count != floor(count))
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "an element needs a name and a count");
    element->count = (size_t)count;
    if (element->kind != PLY_VERTICES)
        return true;
    if (layout->vertices)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "there is a second vertex element");
    layout->vertices = element;
    return true;
}

/* Lines of other kinds are comments: some exporters leave the keyword out. */
static bool read_declaration(fw_context *ctx, fw_bytes line, ply_layout *layout, int *encoding) {
    fw_bytes words = line;
    fw_bytes keyword = fw_next_word(&words);
    if (fw_equals_ignoring_case(keyword, "element"))
        return read_element(ctx, words, layout);
    if (fw_equals_ignoring_case(keyword, "property"))
        return layout->element_count > 0 ? read_property(ctx, words, line, &layout->elements[layout->element_count - 1])
                                         : fw_fail(ctx, FW_ERROR_INVALID_FILE, "a property comes before any element");
    if (fw_equals_ignoring_case(keyword, "format"))
        *encoding = fw_find_word(ENCODINGS, fw_next_word(&words));
    else
        layout->names_texture |= fw_equals_ignoring_case(fw_next_word(&words), "TextureFile");
    return true;
}

/* Half a normal or a lone "v" is just another property. */
static void require_together(ply_element *element, ply_role first, ply_role last_needed, ply_role last) {
    bool is_whole = true;
    for (ply_role role = first; role <= last_needed; role++)
        is_whole &= element->by_role[role] != NULL;
    for (size_t i = 0; !is_whole && i < element->property_count; i++) {
        ply_property *property = &element->properties[i];
        if (property->role >= first && property->role <= last) {
            element->by_role[property->role] = NULL;
            property->role = PLY_OTHER;
        }
    }
}

static bool check_elements(fw_context *ctx, ply_layout *layout) {
    const ply_element *vertices = layout->vertices;
    if (!vertices || !vertices->count || !vertices->by_role[PLY_X] || !vertices->by_role[PLY_Y] ||
        !vertices->by_role[PLY_Z])
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the PLY header declares no vertices with x, y and z");
    bool is_text = layout->encoding == PLY_ASCII;
    size_t room = layout->body.size + is_text; /* the last line needs no end */
    for (ply_element *element = layout->elements; element < layout->elements + layout->element_count; element++) {
        require_together(element, PLY_NX, PLY_NZ, PLY_NZ);
        require_together(element, PLY_U, PLY_V, PLY_V);
        require_together(element, PLY_RED, PLY_BLUE, PLY_ALPHA);
        if (element->count && (element->kind == PLY_FACES || element->kind == PLY_STRIPS) &&
            !element->by_role[PLY_CORNERS])
            return fw_fail(ctx, FW_ERROR_INVALID_FILE, "element %.*s has no list named vertex_indices",
                           FW_EXCERPT(element->name));
        size_t least = 0;
        for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++)
            least += is_text ? 2 : FW_PLY_TYPES[p->is_list ? p->length_type : p->type].size;
        if (least == 0)
            element->count = 0;
        else if (element->count > room / least)
            return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the file is too short for \"element %.*s %zu\"",
                           FW_EXCERPT(element->name), element->count);
        room -= element->count * least;
    }
    return true;
}

static bool find_body(fw_context *ctx, fw_bytes rest, fw_bytes *body, size_t *declarations) {
    while (rest.size > 0) {
        fw_bytes line = fw_next_line(&rest);
        fw_bytes keyword = fw_next_word(&line);
        *declarations += fw_equals_ignoring_case(keyword, "element") || fw_equals_ignoring_case(keyword, "property");
        if (fw_equals_ignoring_case(keyword, "end_header")) {
            *body = rest;
            return fw_check_limit(ctx, *declarations, "PLY elements and properties", MAX_DECLARATIONS, NULL);
        }
    }
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the PLY header has no end_header line");
}

static bool read_header(fw_context *ctx, fw_arena *arena, fw_bytes bytes, ply_layout *layout) {
    size_t declarations = 0;
    if (!find_body(ctx, bytes, &layout->body, &declarations))
        return false;
    layout->elements = FW_NEW(ctx, arena, ply_element, declarations + 1);
    if (!layout->elements)
        return false;
    layout->elements[0].properties = FW_NEW(ctx, arena, ply_property, declarations);
    if (!layout->elements[0].properties)
        return false;
    int encoding = -1;
    for (fw_bytes rest = fw_bytes_between(bytes.data, layout->body.data); rest.size > 0;) {
        const char *line = fw_next_line(&rest).data;
        if (!read_declaration(ctx, fw_bytes_between(line, rest.data), layout, &encoding))
            return fw_fail_within(ctx, "line %zu", fw_line_number(bytes, line));
    }
    if (encoding < 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE,
                       "the PLY header needs a format line with ascii, binary_little_endian or binary_big_endian");
    layout->encoding = (ply_encoding)encoding;
    return check_elements(ctx, layout);
}

ply_layout *fw_ply_read_header(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    ply_layout *layout = FW_NEW(ctx, arena, ply_layout, 1);
    return layout && read_header(ctx, arena, bytes, layout) ? layout : NULL;
}
