#include "formats/obj/obj.h"

#include <ctype.h>

#include "formats/obj/plain_face.h"
#include "mesh/smooth_normals.h"

#define CHUNK_SIZE (64 * FW_KIB)
#define MAX_GROUP_STATEMENTS ((size_t)10000000)

/* A g, o, usemtl, s or mtllib statement. */
typedef struct naming {
    obj_keyword keyword;
    fw_bytes names;
    size_t first_face;
} naming;

/* What a chunk came across. Pointers are to the first place where it did. */
typedef struct findings {
    bool has_colors, has_lines;
    const char *error_at;
    const char *error;
    const char *missing_attribute;
    const char *short_face;
    fw_box bounds;
} findings;

typedef struct reader {
    fw_bytes text;
    obj_chunk *chunks;
    findings *findings;
    size_t chunk_count;
    obj_counts total;
    fw_mesh *mesh;
    naming *namings;
} reader;

static bool follows_backslash(const char *begin, const char *line) {
    while (line > begin && fw_is_space(line[-1]))
        line--;
    return line > begin && line[-1] == '\\';
}

static bool cut_into_chunks(fw_context *ctx, fw_arena *arena, reader *self) {
    const char *end = self->text.data + self->text.size;
    self->chunks = FW_NEW(ctx, arena, obj_chunk, self->text.size / CHUNK_SIZE + 1);
    for (const char *begin = self->text.data; self->chunks && begin < end;) {
        const char *line = begin + fw_min_size(CHUNK_SIZE, (size_t)(end - begin));
        const char *cut = obj_next_line(line, end);
        for (line = begin; cut < end && follows_backslash(line, cut); cut = obj_next_line(cut, end))
            line = cut;
        self->chunks[self->chunk_count++] = (obj_chunk){.begin = begin, .end = cut};
        begin = cut;
    }
    return self->chunks;
}

static void count_chunk(void *argument, size_t index, size_t after) {
    (void)after;
    const reader *self = argument;
    obj_chunk *chunk = &self->chunks[index];
    obj_counts counts = {0};
    findings found = {.bounds = fw_box_empty()};
    for (const char *at = chunk->begin; at < chunk->end;) {
        const char *line = at;
        obj_keyword keyword = obj_read_keyword(&at, chunk->end);
        size_t words = 0;
        at = keyword < OBJ_GROUP ? obj_count_words(at, chunk->end, &words) : obj_next_line(at, chunk->end);
        if (keyword == OBJ_VERTEX) {
            counts.vertices++;
            found.has_colors |= words >= 6;
        } else if (keyword == OBJ_FACE && words >= 3) {
            counts.faces++;
            counts.corners += words;
        } else if (keyword == OBJ_FACE) {
            found.short_face = found.short_face ? found.short_face : line;
        } else {
            counts.uvs += keyword == OBJ_UV;
            counts.normals += keyword == OBJ_NORMAL;
            counts.names += keyword >= OBJ_GROUP && keyword != OBJ_OTHER;
            found.has_lines |= keyword == OBJ_LINE_OR_POINT;
        }
    }
    chunk->inside = counts;
    self->findings[index] = found;
}

/* Reads up to `most` numbers, and stops at the first word that is not one. */
FW_INLINE size_t read_numbers(const char **cursor, const char *end, double *numbers, size_t most) {
    for (size_t count = 0; count < most; count++) {
        double value;
        *cursor = obj_skip_blanks(*cursor, end);
        const char *after = fw_parse_double(*cursor, end, &value);
        if (!after || !obj_is_word_end(after, end) || !(fabs(value) <= FW_MAX_COORDINATE))
            return count;
        numbers[count] = value;
        *cursor = after;
    }
    return most;
}

static fw_color read_color(const char **cursor, const char *end) {
    double rgba[4] = {0, 0, 0, -1};
    if (read_numbers(cursor, end, rgba, 4) < 3)
        return (fw_color){{1, 1, 1, 1}};
    double full = fw_max(rgba[0], fw_max(rgba[1], rgba[2])) > 1 ? 255 : 1;
    return (fw_color){{(float)(rgba[0] / full), (float)(rgba[1] / full), (float)(rgba[2] / full),
                       rgba[3] < 0 ? 1 : (float)(rgba[3] > 1 ? rgba[3] / 255 : rgba[3])}};
}

static const char *explain_bad_vertex(const char *at, const char *end) {
    if (obj_is_word_end(at, end))
        return "a vertex needs three coordinates";
    if (memchr(at, ',', (size_t)(obj_skip_word(at, end) - at)))
        return "coordinates need decimal points and spaces, not commas";
    return "a coordinate must be a number, no larger than 1e30";
}

/* Turns an index from 1, or a negative one that counts back, into one from 0: FW_NONE if there is no such item.
 * Returns NULL if there are no digits. */
FW_INLINE const char *read_index(const char *at, const char *end, size_t so_far, size_t total, uint32_t *index) {
    bool relative = at < end && *at == '-';
    const char *digits = at + (relative || (at < end && *at == '+'));
    uint64_t number = 0;
    at = fw_read_digits(digits, end, &number);
    uint64_t resolved = relative ? so_far - number : number - 1;
    *index = number > 0 && at - digits < 19 && resolved < total ? (uint32_t)resolved : FW_NONE;
    return at > digits ? at : NULL;
}

/* Reads the "/7" of a corner, if it is there. */
FW_INLINE const char *read_attribute(const char *at, const char *end, size_t so_far, size_t total, uint32_t *index,
                                     findings *found) {
    if (at == end || *at != '/')
        return at;
    const char *after = read_index(at + 1, end, so_far, total, index);
    if (after && *index == FW_NONE && !found->missing_attribute)
        found->missing_attribute = at;
    return after ? after : at + 1;
}

/* Returns where it stopped, which on an error is the corner at fault. */
static const char *read_face(const reader *self, const char *at, const char *end, obj_counts *next, findings *found) {
    const fw_mesh *mesh = self->mesh;
    /* A face with fewer than three corners has no place in the arrays. */
    size_t words = 3;
    if (found->short_face)
        obj_count_words(at, end, &words);
    if (words >= 3)
        mesh->face_starts[next->faces++] = (uint32_t)next->corners;
    const char *line_end = words >= 3 ? obj_read_plain_face(mesh, at, end, &next->corners) : NULL;
    if (line_end)
        return line_end;
    for (at = obj_skip_blanks(at, end); !obj_is_word_end(at, end); at = obj_skip_blanks(at, end)) {
        uint32_t vertex = FW_NONE;
        uint32_t uv = FW_NONE;
        uint32_t normal = FW_NONE;
        const char *after = read_index(at, end, next->vertices, mesh->vertex_count, &vertex);
        if (after) {
            after = read_attribute(after, end, next->uvs, mesh->uv_count, &uv, found);
            after = read_attribute(after, end, next->normals, mesh->normal_count, &normal, found);
        }
        bool is_corner = after && obj_is_word_end(after, end);
        if (!is_corner || vertex == FW_NONE) {
            found->error = is_corner ? "a face cites a vertex that does not exist (OBJ counts from 1)"
                                     : "a face's corner must look like 7, 7/3, 7/3/5 or 7//5";
            return at;
        }
        at = after;
        if (words < 3)
            continue;
        mesh->corners[next->corners] = vertex;
        if (mesh->uv_indices)
            mesh->uv_indices[next->corners] = uv;
        if (mesh->normal_indices)
            mesh->normal_indices[next->corners] = normal;
        next->corners++;
    }
    return at;
}

static const char *read_vertex(const fw_mesh *mesh, const char *at, const char *end, size_t vertex, findings *found) {
    if (read_numbers(&at, end, mesh->positions[vertex].axis, 3) < 3) {
        found->error = explain_bad_vertex(at, end);
        return at;
    }
    fw_box_include(&found->bounds, mesh->positions[vertex]);
    if (mesh->colors)
        mesh->colors[vertex] = read_color(&at, end);
    return at;
}

static naming read_naming(obj_keyword keyword, const char *at, const char *end, size_t face) {
    fw_bytes rest = fw_bytes_between(at, end);
    fw_bytes names = fw_next_line(&rest);
    const char *comment = memmem(names.data, names.size, " #", 2);
    return (naming){keyword, fw_trim(comment ? fw_bytes_between(names.data, comment) : names), face};
}

/* Unknown statements are passed over, but doing so with "v,1,2,3", or a vertex beside a no-break space, would
 * renumber the rest. */
static bool is_mistyped_statement(const char *at, const char *end) {
    while (at < end && !obj_is_line_end(*at) && (fw_is_space(*at) || !isascii(*at)))
        at++;
    const char *after = at;
    while (after < end && (isalpha((unsigned char)*after) || *after == '_'))
        after++;
    return obj_read_keyword(&at, after) <= OBJ_FACE;
}

static void read_chunk(void *argument, size_t index, size_t after) {
    (void)after;
    const reader *self = argument;
    const fw_mesh *mesh = self->mesh;
    const char *end = self->chunks[index].end;
    obj_counts next = self->chunks[index].before;
    findings found = self->findings[index];
    for (const char *at = self->chunks[index].begin; at < end && !found.error;) {
        const char *line = at;
        obj_keyword keyword = obj_read_keyword(&at, end);
        /* A UV or normal that is not a number is common, and harmless: it reads as 0 and its text is kept. */
        fw_vec3 numbers = {0};
        if (keyword == OBJ_VERTEX) {
            at = read_vertex(mesh, at, end, next.vertices++, &found);
        } else if (keyword == OBJ_FACE) {
            at = read_face(self, at, end, &next, &found);
        } else if (keyword == OBJ_UV) {
            read_numbers(&at, end, numbers.axis, 2);
            mesh->uvs[next.uvs++] = (fw_uv){numbers.x, numbers.y};
        } else if (keyword == OBJ_NORMAL) {
            mesh->normals[next.normals++] = read_numbers(&at, end, numbers.axis, 3) == 3 ? numbers : (fw_vec3){0};
        } else if (keyword >= OBJ_GROUP && keyword != OBJ_OTHER) {
            self->namings[next.names++] = read_naming(keyword, at, end, next.faces);
        } else if (keyword == OBJ_OTHER && is_mistyped_statement(line, end)) {
            found.error = "a keyword must have plain spaces around it, and nothing else";
        }
        found.error_at = at;
        at = obj_skip_statement(keyword, at, end);
    }
    self->findings[index] = found;
}

static void add_up_chunks(reader *self) {
    obj_counts *total = &self->total;
    for (obj_chunk *chunk = self->chunks; chunk < self->chunks + self->chunk_count; chunk++) {
        chunk->before = *total;
        total->vertices += chunk->inside.vertices;
        total->uvs += chunk->inside.uvs;
        total->normals += chunk->inside.normals;
        total->faces += chunk->inside.faces;
        total->corners += chunk->inside.corners;
        total->names += chunk->inside.names;
    }
}

static findings merge_findings(const reader *self) {
    findings all = {.bounds = fw_box_empty()};
    for (size_t i = self->chunk_count; i-- > 0;) {
        const findings *found = &self->findings[i];
        all.has_colors |= found->has_colors;
        all.has_lines |= found->has_lines;
        all.missing_attribute = found->missing_attribute ? found->missing_attribute : all.missing_attribute;
        all.short_face = found->short_face ? found->short_face : all.short_face;
        if (found->error) {
            all.error = found->error;
            all.error_at = found->error_at;
        }
        if (found->bounds.min.x <= found->bounds.max.x) {
            fw_box_include(&all.bounds, found->bounds.min);
            fw_box_include(&all.bounds, found->bounds.max);
        }
    }
    return all;
}

static bool allocate_mesh(fw_context *ctx, fw_arena *arena, reader *self) {
    const obj_counts *total = &self->total;
    if (total->vertices == 0)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT,
                       "the file is in no known mesh format: read as OBJ, it has no vertices (\"v x y z\")");
    if (!fw_mesh_check_size(ctx, total->vertices, fw_max_size(total->uvs, total->normals)) ||
        !fw_check_limit(ctx, total->names, "group statements", MAX_GROUP_STATEMENTS, NULL))
        return false;
    fw_mesh *mesh = self->mesh = fw_mesh_allocate(ctx, arena, total->vertices, total->faces, total->corners);
    if (!mesh)
        return false;
    mesh->uv_count = total->uvs;
    mesh->normal_count = total->normals;
    if (total->uvs > 0) {
        mesh->uvs = FW_NEW_UNSET(ctx, arena, fw_uv, total->uvs);
        mesh->uv_indices = FW_NEW_UNSET(ctx, arena, uint32_t, total->corners);
        if (!mesh->uvs || !mesh->uv_indices)
            return false;
    }
    if (total->normals > 0) {
        mesh->normals = FW_NEW_UNSET(ctx, arena, fw_vec3, total->normals);
        mesh->normal_indices = FW_NEW_UNSET(ctx, arena, uint32_t, total->corners);
        if (!mesh->normals || !mesh->normal_indices)
            return false;
    }
    if (!merge_findings(self).has_colors)
        return true;
    mesh->colors = FW_NEW_UNSET(ctx, arena, fw_color, total->vertices);
    return mesh->colors;
}

/* "g a b" puts faces in both groups. Exporters also write names with spaces, so the whole is a name too. */
static bool add_groups(fw_context *ctx, fw_arena *arena, const naming *statement, size_t end_face, fw_buffer *groups) {
    static const fw_group_kind KINDS[] = {
        [OBJ_GROUP] = FW_GROUP_PLAIN, [OBJ_OBJECT] = FW_GROUP_OBJECT, [OBJ_MATERIAL] = FW_GROUP_MATERIAL};
    fw_group_kind kind = KINDS[statement->keyword];
    fw_bytes rest = statement->names;
    bool has_several = kind == FW_GROUP_PLAIN && fw_next_word(&rest).size < statement->names.size;
    rest = has_several ? statement->names : (fw_bytes){"", 0};
    for (fw_bytes name = statement->names; name.size > 0; name = fw_next_word(&rest)) {
        fw_group group = {fw_copy_name(ctx, arena, name), kind, statement->first_face,
                          end_face - statement->first_face};
        if (!group.name || !fw_check_limit(ctx, groups->size / sizeof group + 1, "groups", MAX_GROUP_STATEMENTS, NULL))
            return false;
        fw_buffer_append(groups, &group, sizeof group);
    }
    return true;
}

/* A statement holds until the next one of its kind. */
static size_t end_face_of(const reader *self, const naming *statement) {
    for (const naming *next = statement + 1; next < self->namings + self->total.names; next++)
        if (next->keyword == statement->keyword)
            return next->first_face;
    return self->total.faces;
}

static bool build_groups(fw_context *ctx, fw_arena *arena, const reader *self) {
    FW_SCOPED_BUFFER(groups, ctx);
    const naming *end = self->namings + self->total.names;
    for (const naming *statement = self->namings; statement < end; statement++) {
        size_t end_face = statement->keyword <= OBJ_MATERIAL ? end_face_of(self, statement) : 0;
        if (end_face > statement->first_face && !add_groups(ctx, arena, statement, end_face, &groups))
            return false;
    }
    self->mesh->group_count = groups.size / sizeof(fw_group);
    self->mesh->groups = fw_buffer_keep(ctx, &groups, arena);
    return self->mesh->groups;
}

static uint32_t smoothing_group_of(const naming *statement) {
    double number = 0;
    if (fw_parse_whole_double(statement->names, &number))
        return (uint32_t)fw_clamp(number, 0, FW_NONE - 1);
    return fw_equals_ignoring_case(statement->names, "off") ? FW_FLAT_SHADING : 1;
}

/* Exporters write "s off" when they have nothing to say, so the groups count only in a file that turns one on. */
static bool read_smoothing(fw_context *ctx, fw_arena *arena, const reader *self, fw_mesh_file *file) {
    const naming *end = self->namings + self->total.names;
    bool is_used = false;
    for (const naming *statement = self->namings; statement < end && !is_used; statement++)
        is_used = statement->keyword == OBJ_SMOOTHING && smoothing_group_of(statement) != FW_FLAT_SHADING;
    if (!is_used)
        return true;

    /* Faces before the first statement are in a group of their own. */
    uint32_t *groups = fw_arena_unset_indices(ctx, arena, self->total.faces);
    for (const naming *statement = self->namings; groups && statement < end; statement++) {
        if (statement->keyword != OBJ_SMOOTHING)
            continue;
        uint32_t group = smoothing_group_of(statement);
        for (size_t face = statement->first_face, after = end_face_of(self, statement); face < after; face++)
            groups[face] = group;
    }
    file->smoothing_groups = groups;
    return groups;
}

/* Some exporters repeat the statement for each object. */
static void note_library(fw_bytes names, fw_buffer *libraries) {
    const fw_bytes *last = libraries->size ? (const fw_bytes *)(libraries->data + libraries->size) - 1 : NULL;
    if (names.size > 0 && !(last && last->size == names.size && memcmp(last->data, names.data, names.size) == 0))
        fw_buffer_append(libraries, &names, sizeof names);
}

static bool read_libraries(fw_context *ctx, fw_arena *arena, const reader *self, fw_mesh_file *file) {
    FW_SCOPED_BUFFER(libraries, ctx);
    for (size_t i = 0; i < self->total.names; i++)
        if (self->namings[i].keyword == OBJ_LIBRARY)
            note_library(self->namings[i].names, &libraries);
    file->library_count = libraries.size / sizeof(fw_bytes);
    file->libraries = fw_buffer_keep(ctx, &libraries, arena);
    return file->libraries;
}

void fw_obj_list_libraries(fw_bytes bytes, fw_buffer *libraries) {
    const char *end = bytes.data + bytes.size;
    for (const char *at = fw_skip_byte_order_mark(bytes).data; at < end;) {
        obj_keyword keyword = obj_read_keyword(&at, end);
        if (keyword == OBJ_LIBRARY)
            note_library(read_naming(keyword, at, end, 0).names, libraries);
        at = obj_skip_statement(keyword, at, end);
    }
}

static bool report_findings(fw_context *ctx, fw_bytes text, const findings *found) {
    if (found->error) {
        const char *begin = found->error_at;
        while (begin > text.data && !obj_is_line_end(begin[-1]))
            begin--;
        fw_bytes rest = fw_bytes_between(begin, text.data + text.size);
        fw_bytes line = fw_next_line(&rest);
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "line %zu: %s: \"%.*s\"", fw_line_number(text, begin), found->error,
                       FW_EXCERPT(line));
    }
    if (found->missing_attribute)
        fw_warn(ctx, "missing_attribute", "line %zu: a face cites a UV or normal that does not exist; the face is kept",
                fw_line_number(text, found->missing_attribute));
    if (found->short_face)
        fw_warn(ctx, "short_face", "line %zu: a face has fewer than three corners and is not counted as one",
                fw_line_number(text, found->short_face));
    return true;
}

static bool has_lost_line_ends(fw_bytes text) {
    const char *end = text.data + text.size;
    if (text.size == 0 || obj_next_line(text.data, end) < end)
        return false;
    for (const char *at = text.data + 1; (at = memmem(at, (size_t)(end - at), "v ", 2)); at++) {
        double coordinate;
        if (fw_parse_double(obj_skip_blanks(at + 2, end), end, &coordinate))
            return true;
    }
    return false;
}

static bool check_is_text(fw_context *ctx, fw_bytes bytes) {
    if (memchr(bytes.data, '\0', fw_min_size(fw_trim(bytes).size, 256)))
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "the file is binary, and in no known mesh format");
    if (has_lost_line_ends(fw_trim(fw_skip_byte_order_mark(bytes))))
        return fw_fail(ctx, FW_ERROR_INVALID_FILE,
                       "the OBJ is all on one line; curl's -d removes line ends, so use --data-binary");
    return true;
}

fw_mesh *fw_obj_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    FW_SCOPED_ARENA(scratch);
    if (!fw_decode_text(ctx, arena, &bytes))
        return NULL;
    reader self = {.text = fw_skip_byte_order_mark(bytes)};
    if (!check_is_text(ctx, bytes) || !cut_into_chunks(ctx, arena, &self))
        return NULL;
    self.findings = FW_NEW(ctx, &scratch, findings, self.chunk_count);
    if (!self.findings || !fw_parallel_for(ctx, self.chunk_count, 1, count_chunk, &self))
        return NULL;
    add_up_chunks(&self);
    if (!allocate_mesh(ctx, arena, &self))
        return NULL;
    self.namings = FW_NEW(ctx, &scratch, naming, self.total.names);
    if (!self.namings || !fw_parallel_for(ctx, self.chunk_count, 1, read_chunk, &self))
        return NULL;
    findings found = merge_findings(&self);
    if (!report_findings(ctx, self.text, &found) || !build_groups(ctx, arena, &self))
        return NULL;

    fw_mesh *mesh = self.mesh;
    mesh->bounds = found.bounds;
    /* A scanner's point cloud has no faces to cite its normals, and lists one a vertex. */
    if (mesh->face_count == 0 && mesh->normal_count == mesh->vertex_count)
        mesh->normal_indices = NULL;
    obj_layout *layout = FW_NEW(ctx, arena, obj_layout, 1);
    fw_mesh_file *file = fw_attach_file(ctx, arena, mesh, FW_FORMAT_OBJ, bytes);
    if (!layout || !file || !read_smoothing(ctx, arena, &self, file) || !read_libraries(ctx, arena, &self, file))
        return NULL;
    *layout = (obj_layout){self.chunks, self.chunk_count};
    file->layout = layout;
    file->extras = found.has_lines ? "lines and points" : NULL;
    return mesh;
}
