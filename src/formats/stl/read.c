#include "formats/stl/stl.h"

#include "base/text.h"
#include "formats/stl/syntax.h"

static size_t declared_facets(fw_bytes bytes) {
    uint32_t count;
    memcpy(&count, bytes.data + STL_HEADER_SIZE, sizeof count);
    return count;
}

static fw_vec3 load_vector(const char *at) {
    float narrow[3];
    memcpy(narrow, at, sizeof narrow);
    return fw_vec(narrow[0], narrow[1], narrow[2]);
}

static bool starts_with_solid(fw_bytes bytes) {
    fw_bytes text = fw_trim(fw_skip_byte_order_mark(bytes));
    return fw_equals_ignoring_case((fw_bytes){text.data, fw_min_size(text.size, strlen("solid"))}, "solid");
}

/* The header may say anything, "solid" too, but four bytes of text make a count of over 150 million. A file of the
 * wrong size, padded or cut short, is known by that and its first normal. */
static bool is_binary(fw_bytes bytes) {
    if (bytes.size < STL_FIRST_FACET)
        return false;
    size_t count = declared_facets(bytes);
    if (bytes.size == STL_FIRST_FACET + STL_FACET_SIZE * count)
        return true;
    if (count >= 0x09000000 || bytes.size < STL_FIRST_FACET + STL_VECTOR_SIZE)
        return false;
    double length = fw_length(load_vector(bytes.data + STL_FIRST_FACET));
    return starts_with_solid(bytes) || fabs(length - 1) < 0.01 || (count > 0 && length == 0);
}

bool fw_is_stl(fw_bytes bytes) {
    return is_binary(bytes) || starts_with_solid(bytes);
}

static fw_mesh *allocate_facets(fw_context *ctx, fw_arena *arena, fw_bytes bytes, size_t count, fw_mesh_file **file) {
    if (count == 0) {
        fw_set_error(ctx, FW_ERROR_INVALID_FILE, "the STL file declares no facets");
        return NULL;
    }
    fw_mesh *mesh = fw_mesh_allocate(ctx, arena, 3 * count, count, 3 * count);
    if (!mesh)
        return NULL;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        mesh->corners[corner] = corner;
    for (uint32_t face = 0; face < count; face++)
        mesh->face_starts[face] = 3 * face;
    *file = fw_attach_file(ctx, arena, mesh, FW_FORMAT_STL, bytes);
    return *file ? mesh : NULL;
}

static fw_mesh *read_binary(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    size_t count = declared_facets(bytes);
    size_t present = (bytes.size - STL_FIRST_FACET) / STL_FACET_SIZE;
    if (count > present) {
        fw_set_error(ctx, FW_ERROR_INVALID_FILE, "the binary STL file declares %zu facets but ends after %zu", count,
                     present);
        return NULL;
    }
    if (count < present)
        fw_warn(ctx, "unread_data", "the STL file has room for %zu facets but declares %zu", present, count);
    fw_mesh_file *file = NULL;
    fw_mesh *mesh = allocate_facets(ctx, arena, bytes, count, &file);
    for (size_t v = 0; mesh && v < mesh->vertex_count; v++) {
        const char *facet = bytes.data + STL_FIRST_FACET + STL_FACET_SIZE * (v / 3);
        mesh->positions[v] = load_vector(facet + STL_VECTOR_SIZE * (1 + v % 3));
        if (!fw_is_in_range(mesh->positions[v])) {
            fw_set_error(ctx, FW_ERROR_INVALID_FILE, "facet %zu: a coordinate is not a number within 1e30", v / 3);
            return NULL;
        }
        if (facet[STL_ATTRIBUTE_OFFSET] || facet[STL_ATTRIBUTE_OFFSET + 1])
            file->extras = "the facets' attribute bytes (often colours)";
    }
    return mesh;
}

typedef struct text_reader {
    fw_context *ctx;
    fw_bytes rest;
    fw_buffer *facets, *positions, *groups;
} text_reader;

static bool refuse(text_reader *self, const char *expected, fw_bytes word) {
    if (word.size == 0)
        return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "expected %s, but the file ends", expected);
    return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "expected %s, not \"%.*s\"", expected, FW_EXCERPT(word));
}

static bool accept_word(text_reader *self, const char *keyword) {
    fw_bytes rest = self->rest;
    bool found = fw_equals_ignoring_case(fw_next_word(&rest), keyword);
    if (found)
        self->rest = rest;
    return found;
}

static bool expect_word(text_reader *self, const char *keyword) {
    return accept_word(self, keyword) || refuse(self, keyword, fw_next_word(&self->rest));
}

static bool read_vertex(text_reader *self) {
    fw_vec3 position;
    for (size_t k = 0; k < 3; k++) {
        fw_bytes word = fw_next_word(&self->rest);
        if (!fw_parse_whole_double(word, &position.axis[k]) || fabs(position.axis[k]) > FW_MAX_COORDINATE)
            return refuse(self, "a number within 1e30", word);
    }
    fw_buffer_append(self->positions, &position, sizeof position);
    return true;
}

static bool read_facet(text_reader *self) {
    stl_text_facet facet = {0};
    if (accept_word(self, "normal")) {
        facet.normal = self->rest.data;
        for (size_t k = 0; k < 3; k++) /* often NaN, in one spelling or another, and never needed */
            fw_next_word(&self->rest);
    }
    if (!expect_word(self, "outer") || !expect_word(self, "loop"))
        return false;
    for (size_t corner = 0; corner < 3; corner++) {
        if (!expect_word(self, "vertex"))
            return false;
        facet.vertices[corner] = self->rest.data;
        if (!read_vertex(self))
            return false;
    }
    fw_buffer_append(self->facets, &facet, sizeof facet);
    return expect_word(self, "endloop") && expect_word(self, "endfacet") &&
           fw_mesh_check_size(self->ctx, self->positions->size / sizeof(fw_vec3), 0);
}

static bool read_solid(text_reader *self, fw_arena *arena) {
    if (!expect_word(self, "solid"))
        return false;
    fw_bytes name = fw_trim(fw_next_line(&self->rest));
    fw_group group = {.kind = FW_GROUP_OBJECT, .first_face = self->facets->size / sizeof(stl_text_facet)};
    for (; accept_word(self, "facet"); group.face_count++)
        if (!read_facet(self))
            return false;
    fw_bytes word = fw_next_word(&self->rest);
    if (word.size == 0)
        fw_warn(self->ctx, "missing_endsolid", "the STL file has no endsolid, so it may have been cut short");
    else if (!fw_equals_ignoring_case(word, "endsolid") &&
             !(fw_equals_ignoring_case(word, "end") && accept_word(self, "solid")))
        return refuse(self, "facet or endsolid", word);
    fw_next_line(&self->rest);
    if (name.size == 0 || group.face_count == 0)
        return true;
    group.name = fw_copy_name(self->ctx, arena, name);
    fw_buffer_append(self->groups, &group, sizeof group);
    return group.name;
}

static fw_mesh *read_text(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    FW_SCOPED_BUFFER(facets, ctx);
    FW_SCOPED_BUFFER(positions, ctx);
    FW_SCOPED_BUFFER(groups, ctx);
    text_reader self = {ctx, fw_trim(fw_skip_byte_order_mark(bytes)), &facets, &positions, &groups};
    while (self.rest.size > 0) {
        if (!read_solid(&self, arena)) {
            fw_prefix_error(ctx, "line %zu", fw_line_number(bytes, self.rest.data));
            return NULL;
        }
    }
    if (!fw_buffer_check(ctx, &facets) || !fw_buffer_check(ctx, &positions))
        return NULL;
    fw_mesh_file *file = NULL;
    fw_mesh *mesh = allocate_facets(ctx, arena, bytes, facets.size / sizeof(stl_text_facet), &file);
    if (!mesh)
        return NULL;
    memcpy(mesh->positions, fw_buffer_bytes(&positions).data, positions.size);
    mesh->group_count = groups.size / sizeof(fw_group);
    mesh->groups = fw_buffer_keep(ctx, &groups, arena);
    file->layout = fw_buffer_keep(ctx, &facets, arena);
    return mesh->groups && file->layout ? mesh : NULL;
}

fw_mesh *fw_stl_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    fw_mesh *mesh = is_binary(bytes) ? read_binary(ctx, arena, bytes) : read_text(ctx, arena, bytes);
    if (mesh)
        mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    return mesh;
}
