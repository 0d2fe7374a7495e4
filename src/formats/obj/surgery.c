/* A face may cite only what comes before it, and new vertices must come after all old ones. So any vertices, UVs and
 * normals that follow the first face to be cut are brought ahead of it, in their order, and the new ones after them. */
#include "formats/obj/surgery.h"

#include "formats/obj/syntax.h"
#include "formats/patcher.h"

typedef struct rewriter {
    const fw_mesh *mesh;
    const fw_surgery *surgery;
    fw_new_shading shading;
    fw_buffer *out;
    const char *end, *line_end;
} rewriter;

typedef struct statement {
    obj_keyword keyword;
    const char *begin, *arguments, *end;
    bool is_face; /* of three corners or more */
} statement;

static statement read_statement(const char *at, const char *end) {
    statement self = {.begin = at, .arguments = at};
    size_t words = 0;
    self.keyword = obj_read_keyword(&self.arguments, end);
    self.end = self.keyword == OBJ_FACE ? obj_count_words(self.arguments, end, &words)
                                        : obj_skip_statement(self.keyword, self.arguments, end);
    self.is_face = words >= 3;
    return self;
}

static void count_statement(const statement *line, obj_counts *counts) {
    counts->vertices += line->keyword == OBJ_VERTEX;
    counts->uvs += line->keyword == OBJ_UV;
    counts->normals += line->keyword == OBJ_NORMAL;
    counts->faces += line->is_face;
}

/* The line of a face, or the end of the file. Sets the counts before it. */
static const char *find_face(const rewriter *self, size_t face, obj_counts *counts) {
    const obj_layout *layout = self->mesh->file->layout;
    const obj_chunk *chunk = layout->chunks;
    while (chunk + 1 < layout->chunks + layout->chunk_count && chunk[1].before.faces <= face)
        chunk++;
    *counts = chunk->before;
    for (const char *at = chunk->begin; at < self->end;) {
        statement line = read_statement(at, self->end);
        if (line.is_face && counts->faces == face)
            return at;
        count_statement(&line, counts);
        at = line.end;
    }
    return self->end;
}

static void end_line(const rewriter *self) {
    if (self->out->size > 0 && !obj_is_line_end(self->out->data[self->out->size - 1]))
        fw_buffer_puts(self->out, self->line_end);
}

static void put_row(const rewriter *self, const char *keyword, const double *numbers, size_t count,
                    fw_number_style style) {
    fw_buffer_puts(self->out, keyword);
    fw_buffer_put_doubles(self->out, numbers, count, ' ', style);
}

static void put_vertices(const rewriter *self) {
    const fw_mesh *mesh = self->mesh;
    fw_number_style position_style = fw_number_style_for(fw_box_diagonal(mesh->bounds), 0);
    fw_number_style unit_style = fw_number_style_for(1, 0);
    for (size_t i = 0; i < self->surgery->vertex_count; i++, end_line(self)) {
        put_row(self, "v ", self->surgery->vertices[i].position.axis, 3, position_style);
        if (!mesh->colors)
            continue;
        fw_color color = fw_color_of_new_vertex(mesh, self->surgery, i);
        put_row(self, " ", (double[]){color.rgba[0], color.rgba[1], color.rgba[2]}, 3, unit_style);
    }
    for (size_t i = 0; i < self->shading.uv_count; i++, end_line(self))
        put_row(self, "vt ", (const double *)&self->shading.uvs[i], 2, unit_style);
    for (size_t i = 0; i < self->shading.normal_count; i++, end_line(self))
        put_row(self, "vn ", self->shading.normals[i].axis, 3, unit_style);
}

static void put_face(const rewriter *self, const fw_new_face *face) {
    fw_buffer_putc(self->out, 'f');
    for (size_t c = face->first_corner; c < face->first_corner + face->corner_count; c++) {
        uint32_t uv = self->shading.uv_indices[c], normal = self->shading.normal_indices[c];
        fw_buffer_printf(self->out, " %u%s", self->surgery->corners[c].vertex + 1,
                         uv != FW_NONE || normal != FW_NONE ? "/" : "");
        if (uv != FW_NONE)
            fw_buffer_put_unsigned(self->out, uv + 1);
        if (normal != FW_NONE)
            fw_buffer_printf(self->out, "/%u", normal + 1);
    }
    end_line(self);
}

/* An index that counts back from its line would now reach other things. */
static void count_forward(fw_patcher *patcher, const statement *line, const obj_counts *before) {
    const size_t counts[] = {before->vertices, before->uvs, before->normals};
    size_t slot = 0;
    for (const char *at = line->arguments; at < line->end && *at != '#'; at++) {
        slot = *at == '/' ? slot + 1 : fw_is_space(*at) ? 0 : slot;
        double back = 0;
        const char *after = *at == '-' && slot < FW_LENGTH(counts) ? fw_parse_double(at + 1, line->end, &back) : NULL;
        if (!after || !(back >= 1 && back <= (double)counts[slot]))
            continue;
        fw_patcher_cut(patcher, at, after);
        fw_buffer_put_unsigned(patcher->out, counts[slot] + 1 - (size_t)back);
    }
}

static void put_rest(const rewriter *self, const char *at, obj_counts counts) {
    const fw_new_face *next = self->surgery->faces;
    fw_patcher patcher = {self->out, at, self->end};
    while (at < self->end) {
        statement line = read_statement(at, self->end);
        bool is_cut = line.is_face && next->old == counts.faces;
        if (is_cut || line.keyword < OBJ_FACE)
            fw_patcher_cut(&patcher, line.begin, line.end);
        else if (line.keyword < OBJ_GROUP && memchr(at, '-', (size_t)(line.end - at)))
            count_forward(&patcher, &line, &counts);
        while (is_cut && next->old == counts.faces)
            put_face(self, next++);
        count_statement(&line, &counts);
        at = line.end;
    }
    fw_patcher_finish(&patcher);
    end_line(self);
}

static bool has_plain_groups(const fw_mesh *mesh) {
    for (size_t g = 0; g < mesh->group_count; g++)
        if (mesh->groups[g].kind == FW_GROUP_PLAIN)
            return true;
    return false;
}

/* They must not join the last object or group, which may be anything. */
static void put_parts(const rewriter *self) {
    const fw_surgery *surgery = self->surgery;
    const fw_mesh *mesh = self->mesh;
    if (surgery->part_count == 0)
        return;
    for (size_t g = 0; g < mesh->group_count; g++) {
        if (mesh->groups[g].kind == FW_GROUP_OBJECT && mesh->groups[g].face_count < mesh->face_count) {
            fw_buffer_printf(self->out, "o mouth%s", self->line_end);
            break;
        }
    }
    if (mesh->file->smoothing_groups)
        fw_buffer_printf(self->out, "s 1%s", self->line_end);
    for (const fw_new_part *part = surgery->parts; part < surgery->parts + surgery->part_count; part++) {
        if (has_plain_groups(mesh))
            fw_buffer_printf(self->out, "g %s%s", part->name, self->line_end);
        fw_buffer_printf(self->out, "usemtl %s%s", part->name, self->line_end);
        for (size_t f = part->first_face; f < part->first_face + part->face_count; f++)
            put_face(self, &surgery->faces[f]);
    }
}

bool fw_obj_operate(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    fw_bytes file = mesh->file->bytes;
    rewriter self = {.mesh = mesh, .surgery = surgery, .out = out, .end = file.data + file.size};
    const char *second_line = obj_next_line(file.data, self.end);
    self.line_end = second_line - file.data >= 2 && second_line[-2] == '\r' ? "\r\n" : "\n";
    if (!fw_shade_new_corners(ctx, &scratch, mesh, surgery, &self.shading))
        return false;

    obj_counts counts;
    const char *first_cut = find_face(&self, surgery->faces->old, &counts);
    fw_buffer_append(out, file.data, (size_t)(first_cut - file.data));
    for (const char *at = first_cut; at < self.end;) {
        statement line = read_statement(at, self.end);
        if (line.keyword < OBJ_FACE)
            fw_buffer_append(out, at, (size_t)(line.end - at));
        at = line.end;
    }
    end_line(&self);
    put_vertices(&self);
    put_rest(&self, first_cut, counts);
    put_parts(&self);
    return fw_buffer_check(ctx, out);
}
