#include "formats/obj/obj.h"

#include "base/classes.h"
#include "base/text.h"

enum {
    LINES_PER_TASK = 2048
};

static void write_vertices(const void *argument, size_t begin, size_t end, fw_buffer *piece) {
    const fw_mesh_output *output = argument;
    for (size_t v = begin; v < end; v++) {
        fw_buffer_puts(piece, "v ");
        fw_buffer_put_doubles(piece, output->positions[v].axis, 3, ' ', output->position_style);
        if (output->mesh->colors) {
            const float *rgba = output->mesh->colors[v].rgba;
            fw_buffer_putc(piece, ' ');
            fw_buffer_put_doubles(piece, (double[]){rgba[0], rgba[1], rgba[2]}, 3, ' ', output->unit_style);
        }
        fw_buffer_putc(piece, '\n');
    }
}

static void write_uvs(const void *argument, size_t begin, size_t end, fw_buffer *piece) {
    const fw_mesh_output *output = argument;
    for (const fw_uv *uv = output->mesh->uvs + begin; uv < output->mesh->uvs + end; uv++) {
        fw_buffer_puts(piece, "vt ");
        fw_buffer_put_doubles(piece, (double[]){uv->u, uv->v}, 2, ' ', output->unit_style);
        fw_buffer_putc(piece, '\n');
    }
}

static void write_normals(const void *argument, size_t begin, size_t end, fw_buffer *piece) {
    const fw_mesh_output *output = argument;
    for (size_t n = begin; n < end; n++) {
        fw_buffer_puts(piece, "vn ");
        fw_buffer_put_doubles(piece, output->normals[n].axis, 3, ' ', output->unit_style);
        fw_buffer_putc(piece, '\n');
    }
}

/* OBJ has no quoting, so whatever would split a name, end it or continue its line becomes an underscore. */
static void put_group(fw_buffer *out, const fw_group *group) {
    static const char *const KEYWORDS[] = {
        [FW_GROUP_PLAIN] = "g ", [FW_GROUP_OBJECT] = "o ", [FW_GROUP_MATERIAL] = "usemtl "};
    fw_buffer_puts(out, KEYWORDS[group->kind]);
    for (const char *c = group->name; *c; c++)
        fw_buffer_append(out, (fw_is_space(*c) && *c != ' ') || *c == '#' || *c == '\\' ? "_" : c, 1);
    fw_buffer_putc(out, '\n');
}

typedef struct face_writer {
    const fw_mesh_output *output;
    fw_lists groups_at_face;
} face_writer;

/* Of several groups of a kind that start together, only one can hold: the first, which for OBJ names the rest. */
static void put_groups(const face_writer *self, size_t face, fw_buffer *out) {
    const fw_lists *starting = &self->groups_at_face;
    unsigned kinds_put = 0;
    for (size_t i = starting->starts[face]; i < starting->starts[face + 1]; i++) {
        const fw_group *group = &self->output->mesh->groups[starting->items[i]];
        if (!(kinds_put >> group->kind & 1))
            put_group(out, group);
        kinds_put |= 1U << group->kind;
    }
}

static void write_faces(const void *argument, size_t begin, size_t end, fw_buffer *piece) {
    const face_writer *self = argument;
    const fw_mesh *mesh = self->output->mesh;
    for (size_t face = begin; face < end; face++) {
        put_groups(self, face, piece);
        fw_buffer_putc(piece, 'f');
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
            uint32_t uv = fw_mesh_corner_uv(mesh, corner);
            uint32_t normal = self->output->normals ? fw_mesh_corner_normal(mesh, corner) : FW_NONE;
            fw_buffer_putc(piece, ' ');
            fw_buffer_put_unsigned(piece, mesh->corners[corner] + 1);
            if (uv != FW_NONE || normal != FW_NONE)
                fw_buffer_putc(piece, '/');
            if (uv != FW_NONE)
                fw_buffer_put_unsigned(piece, uv + 1);
            if (normal != FW_NONE) {
                fw_buffer_putc(piece, '/');
                fw_buffer_put_unsigned(piece, normal + 1);
            }
        }
        fw_buffer_putc(piece, '\n');
    }
}

static bool has_alpha(const fw_mesh *mesh) {
    for (size_t v = 0; mesh->colors && v < mesh->vertex_count; v++)
        if (mesh->colors[v].rgba[3] < 1)
            return true;
    return false;
}

bool fw_obj_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    face_writer faces = {.output = output};
    uint32_t *first_faces = FW_NEW(ctx, &scratch, uint32_t, mesh->group_count);
    if (!first_faces)
        return false;
    for (size_t i = 0; i < mesh->group_count; i++)
        first_faces[i] = mesh->groups[i].face_count ? (uint32_t)mesh->groups[i].first_face : FW_NONE;
    if (has_alpha(mesh))
        fw_warn(ctx, "dropped_data", "obj cannot hold the alpha of the mesh's colours");
    size_t normal_count = output->normals ? mesh->normal_count : 0;
    return fw_lists_by_key(ctx, &scratch, first_faces, mesh->group_count, mesh->face_count, &faces.groups_at_face) &&
           fw_buffer_append_ranges(ctx, out, mesh->vertex_count, LINES_PER_TASK, write_vertices, output) &&
           fw_buffer_append_ranges(ctx, out, mesh->uv_count, LINES_PER_TASK, write_uvs, output) &&
           fw_buffer_append_ranges(ctx, out, normal_count, LINES_PER_TASK, write_normals, output) &&
           fw_buffer_append_ranges(ctx, out, mesh->face_count, LINES_PER_TASK, write_faces, &faces);
}
