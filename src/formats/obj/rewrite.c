#include "formats/obj/obj.h"

#include "formats/obj/syntax.h"
#include "formats/patcher.h"

#define GROWTH_OF_A_VERTEX 6 /* bytes, as a first guess */

/* A number keeps its text unless the new one would differ at the precision that is asked for. */
static const char *patch_numbers(fw_patcher *self, const char *at, fw_vec3 before, fw_vec3 after, fw_number_style style,
                                 double tolerance) {
    for (size_t k = 0; k < 3; k++) {
        const char *word = obj_skip_blanks(at, self->end);
        at = obj_skip_long_word(word, self->end);
        if (fabs(after.axis[k] - before.axis[k]) <= tolerance)
            continue;
        fw_patcher_cut(self, word, at);
        char *out = fw_buffer_reserve(self->out, FW_NUMBER_SIZE);
        if (out)
            fw_buffer_commit(self->out, fw_format_double(out, after.axis[k], style));
    }
    return at;
}

/* 7/3/5 becomes 7/3, and 7//5 becomes 7. */
static const char *cut_normal_indices(fw_patcher *self, const char *at) {
    for (at = obj_skip_blanks(at, self->end); !obj_is_word_end(at, self->end); at = obj_skip_blanks(at, self->end)) {
        const char *word = at;
        at = obj_skip_word(word, self->end);
        const char *first = memchr(word, '/', (size_t)(at - word));
        const char *second = first ? memchr(first + 1, '/', (size_t)(at - first - 1)) : NULL;
        if (second)
            fw_patcher_cut(self, second == first + 1 ? first : second, at);
    }
    return at;
}

static void rewrite_chunk(const void *argument, size_t index, size_t after, fw_buffer *piece) {
    (void)after;
    const fw_mesh_output *output = argument;
    const fw_mesh *mesh = output->mesh;
    const obj_chunk *chunk = &((const obj_layout *)mesh->file->layout)->chunks[index];
    fw_patcher self = {piece, chunk->begin, chunk->end};
    double position_tolerance = fw_number_style_tolerance(output->position_style);
    double normal_tolerance = fw_number_style_tolerance(output->unit_style);
    bool drops_normals = output->normals_mode == FW_NORMALS_DROP;
    bool may_change = drops_normals || chunk->inside.vertices > 0 || chunk->inside.normals > 0;
    fw_buffer_reserve(piece, (size_t)(chunk->end - chunk->begin) + GROWTH_OF_A_VERTEX * chunk->inside.vertices);
    size_t v = chunk->before.vertices;
    size_t n = chunk->before.normals;
    for (const char *at = chunk->begin; may_change && at < self.end;) {
        const char *line = at;
        obj_keyword keyword = obj_read_keyword(&at, self.end);
        if (keyword == OBJ_VERTEX) {
            at = patch_numbers(&self, at, mesh->positions[v], output->positions[v], output->position_style,
                               position_tolerance);
            v++;
        } else if (keyword == OBJ_NORMAL && !drops_normals) {
            at = patch_numbers(&self, at, mesh->normals[n], output->normals[n], output->unit_style, normal_tolerance);
            n++;
        } else if (keyword == OBJ_FACE && drops_normals) {
            at = cut_normal_indices(&self, at);
        }
        at = obj_skip_statement(keyword, at, self.end);
        if (keyword == OBJ_NORMAL && drops_normals)
            fw_patcher_cut(&self, line, at);
    }
    fw_patcher_finish(&self);
}

bool fw_obj_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    fw_bytes file = output->mesh->file->bytes;
    const obj_layout *layout = output->mesh->file->layout;
    fw_buffer_reserve(out, file.size + GROWTH_OF_A_VERTEX * output->mesh->vertex_count);
    fw_buffer_append(out, file.data, (size_t)(layout->chunks[0].begin - file.data)); /* a byte-order mark */
    return fw_buffer_append_ranges(ctx, out, layout->chunk_count, 1, rewrite_chunk, output);
}
