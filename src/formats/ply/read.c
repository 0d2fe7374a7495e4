#include "formats/ply/ply.h"

#include "formats/ply/syntax.h"

enum {
    EXTRAS_SIZE = 200
};

typedef struct reader {
    fw_context *ctx;
    const ply_layout *layout;
    ply_cursor cursor;
    fw_mesh *mesh;
    fw_buffer face_starts, corners, corner_uvs, uv_indices;
    bool has_corner_uvs, has_short_faces;
    /* The record at hand. */
    double scalars[PLY_CORNERS];
    fw_buffer indices, texcoords; /* doubles */
} reader;

static void release_reader(reader *self) {
    fw_buffer *buffers[] = {&self->face_starts, &self->corners, &self->corner_uvs,
                            &self->uv_indices,  &self->indices, &self->texcoords};
    for (size_t i = 0; i < FW_LENGTH(buffers); i++)
        fw_buffer_release(buffers[i]);
}

static void put_index(fw_buffer *out, size_t index) {
    fw_buffer_append(out, &(uint32_t){(uint32_t)index}, sizeof(uint32_t));
}

/* With no `number` the value is only passed over. */
static bool read_value(reader *self, const ply_property *property, ply_type type, double *number) {
    fw_bytes value = ply_next_value(&self->cursor, type);
    if (value.size == 0)
        return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "a value for %.*s is missing", FW_EXCERPT(property->name));
    if (!number)
        return true;
    *number = fw_ply_decode(value, type, self->cursor.encoding);
    if (fabs(*number) <= FW_MAX_COORDINATE)
        return true;
    *number = 0;
    /* Scanners write NaN for a normal that they could not estimate. */
    if (property->role >= PLY_NX && property->role <= PLY_NZ)
        return true;
    if (self->cursor.encoding == PLY_ASCII)
        return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "%.*s is \"%.*s\", not a number within 1e30",
                       FW_EXCERPT(property->name), FW_EXCERPT(value));
    return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "%.*s is not a number within 1e30", FW_EXCERPT(property->name));
}

static bool read_list(reader *self, const ply_property *property) {
    double length = 0;
    if (!read_value(self, property, property->length_type, &length))
        return false;
    if (length < 0 || length != floor(length) || length > (double)(self->cursor.end - self->cursor.at))
        return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "the file cannot hold a list %.*s of %g values",
                       FW_EXCERPT(property->name), length);
    size_t count = (size_t)length;
    double *values = NULL;
    if (property->role != PLY_OTHER && count > 0) {
        fw_buffer *list = property->role == PLY_CORNERS ? &self->indices : &self->texcoords;
        if (!fw_mesh_check_size(self->ctx, 0, property->role == PLY_CORNERS ? count : count / 2))
            return false;
        values = fw_buffer_extend(list, count * sizeof *values);
        if (!values)
            return fw_buffer_check(self->ctx, list);
    }
    for (size_t i = 0; i < count; i++)
        if (!read_value(self, property, property->type, values ? &values[i] : NULL))
            return false;
    return true;
}

static bool read_record(reader *self, const ply_element *element) {
    self->indices.size = self->texcoords.size = 0;
    for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++)
        if (!(p->is_list ? read_list(self, p)
                         : read_value(self, p, p->type, p->role < PLY_CORNERS ? &self->scalars[p->role] : NULL)))
            return false;
    if (self->cursor.encoding == PLY_ASCII && ply_next_value(&self->cursor, PLY_UINT8).size > 0)
        return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "there are more values than the header declares");
    return true;
}

static float color_channel(const ply_property *property, double value) {
    if (!property)
        return 1;
    double full = property->type >= PLY_FLOAT32 ? 1 : property->type == PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
    return (float)(value / full);
}

/* Some files have floats from 0 to 255. */
static void normalize_colors(fw_mesh *mesh) {
    float brightest[2] = {0}; /* of the colours, and of alpha */
    for (size_t v = 0; v < mesh->vertex_count; v++)
        for (size_t k = 0; k < 4; k++)
            brightest[k / 3] = fmaxf(brightest[k / 3], mesh->colors[v].rgba[k]);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        for (size_t k = 0; k < 4; k++)
            mesh->colors[v].rgba[k] =
                (float)fw_clamp(mesh->colors[v].rgba[k] / (brightest[k / 3] > 2 ? 255.0F : 1), 0, 1);
}

static void add_vertex(reader *self, size_t v) {
    fw_mesh *mesh = self->mesh;
    const double *values = self->scalars;
    mesh->positions[v] = fw_vec(values[PLY_X], values[PLY_Y], values[PLY_Z]);
    if (mesh->normals)
        mesh->normals[v] = fw_vec(values[PLY_NX], values[PLY_NY], values[PLY_NZ]);
    if (mesh->uvs)
        mesh->uvs[v] = (fw_uv){values[PLY_U], values[PLY_V]};
    for (size_t k = 0; mesh->colors && k < 4; k++)
        mesh->colors[v].rgba[k] = color_channel(self->layout->vertices->by_role[PLY_RED + k], values[PLY_RED + k]);
}

static bool add_face(reader *self, const double *indices, size_t count) {
    fw_mesh *mesh = self->mesh;
    if (count < 3) {
        self->has_short_faces = true;
        return true;
    }
    bool has_uvs = self->texcoords.size > 0;
    if (has_uvs && self->texcoords.size != count * sizeof(fw_uv))
        return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "texcoord needs two numbers for each of %zu corners", count);
    if (!fw_mesh_check_size(self->ctx, 0, mesh->corner_count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= (double)mesh->vertex_count || indices[i] != floor(indices[i]))
            return fw_fail(self->ctx, FW_ERROR_INVALID_FILE, "there is no vertex %.15g: the file has %zu, from 0",
                           indices[i], mesh->vertex_count);
        put_index(&self->corners, (size_t)indices[i]);
        if (self->has_corner_uvs)
            put_index(&self->uv_indices, has_uvs ? self->corner_uvs.size / sizeof(fw_uv) + i : FW_NONE);
    }
    fw_buffer_append(&self->corner_uvs, self->texcoords.data, self->texcoords.size);
    mesh->face_count++;
    mesh->corner_count += count;
    put_index(&self->face_starts, mesh->corner_count);
    return true;
}

/* -1 starts a new strip, and a repeated vertex only turns one round. */
static bool add_strips(reader *self, const double *indices, size_t count) {
    for (size_t i = 0, run = 0; i < count; i++) {
        run = indices[i] == -1 ? 0 : run + 1;
        if (run < 3)
            continue;
        double t[3] = {indices[i - 1 - run % 2], indices[i - 2 + run % 2], indices[i]};
        if (t[0] != t[1] && t[1] != t[2] && t[0] != t[2] && !add_face(self, t, 3))
            return false;
    }
    return true;
}

static bool add_record(reader *self, const ply_element *element, size_t index) {
    const double *indices = (const double *)self->indices.data;
    size_t count = self->indices.size / sizeof *indices;
    if (element->kind == PLY_VERTICES)
        add_vertex(self, index);
    else if (element->kind == PLY_FACES)
        return add_face(self, indices, count);
    return element->kind != PLY_STRIPS || add_strips(self, indices, count);
}

static bool read_body(reader *self, fw_bytes file) {
    const ply_layout *layout = self->layout;
    put_index(&self->face_starts, 0);
    for (const ply_element *element = layout->elements; element < layout->elements + layout->element_count; element++) {
        for (size_t i = 0; i < element->count; i++) {
            if (i % 65536 == 0 && !fw_check_running(self->ctx))
                return false;
            ply_start_record(&self->cursor);
            if (read_record(self, element) && add_record(self, element, i))
                continue;
            fw_prefix_error(self->ctx, "%.*s %zu", FW_EXCERPT(element->name), i);
            if (layout->encoding == PLY_ASCII)
                fw_prefix_error(self->ctx, "line %zu", fw_line_number(file, self->cursor.at));
            return false;
        }
    }
    size_t unread = fw_trim(fw_bytes_between(self->cursor.at, self->cursor.end)).size;
    if (unread > 0)
        fw_warn(self->ctx, "unread_data", "%zu bytes follow the elements that the PLY header declares", unread);
    return true;
}

static bool allocate_vertices(reader *self, fw_arena *arena) {
    const ply_element *vertices = self->layout->vertices;
    fw_mesh *mesh = self->mesh = fw_mesh_allocate(self->ctx, arena, vertices->count, 0, 0);
    if (!mesh)
        return false;
    if (vertices->by_role[PLY_NX]) {
        mesh->normal_count = vertices->count;
        mesh->normals = FW_NEW_UNSET(self->ctx, arena, fw_vec3, vertices->count);
    }
    if (vertices->by_role[PLY_U]) {
        mesh->uv_count = vertices->count;
        mesh->uvs = FW_NEW_UNSET(self->ctx, arena, fw_uv, vertices->count);
    }
    if (vertices->by_role[PLY_RED])
        mesh->colors = FW_NEW_UNSET(self->ctx, arena, fw_color, vertices->count);
    return (mesh->normals || !mesh->normal_count) && (mesh->uvs || !mesh->uv_count) &&
           (mesh->colors || !vertices->by_role[PLY_RED]);
}

static bool keep_faces(reader *self, fw_arena *arena) {
    fw_mesh *mesh = self->mesh;
    mesh->face_starts = fw_buffer_keep(self->ctx, &self->face_starts, arena);
    mesh->corners = fw_buffer_keep(self->ctx, &self->corners, arena);
    if (!mesh->face_starts || !mesh->corners || !fw_buffer_check(self->ctx, &self->corner_uvs))
        return false;
    if (self->corner_uvs.size == 0)
        return true;
    mesh->uv_count = self->corner_uvs.size / sizeof(fw_uv);
    mesh->uvs = fw_buffer_keep(self->ctx, &self->corner_uvs, arena);
    mesh->uv_indices = fw_buffer_keep(self->ctx, &self->uv_indices, arena);
    return mesh->uvs && mesh->uv_indices;
}

static bool list_extra(fw_context *ctx, char *list, fw_bytes name) {
    FW_SCOPED_ARENA(scratch);
    const char *text = fw_copy_name(ctx, &scratch, name);
    if (text)
        fw_list_append(list, EXTRAS_SIZE, text);
    return text;
}

static bool describe_extras(const reader *self, fw_arena *arena, fw_mesh_file *file) {
    const ply_layout *layout = self->layout;
    char list[EXTRAS_SIZE] = "";
    for (const ply_element *element = layout->elements; element < layout->elements + layout->element_count; element++) {
        bool is_known = element->kind != PLY_OTHER_ELEMENT;
        if (!is_known && element->count > 0 && !list_extra(self->ctx, list, element->name))
            return false;
        for (size_t i = 0; is_known && element->count > 0 && i < element->property_count; i++)
            if (element->properties[i].role == PLY_OTHER && !list_extra(self->ctx, list, element->properties[i].name))
                return false;
    }
    if (self->has_short_faces)
        fw_list_append(list, sizeof list, "faces of under three corners");
    if (layout->names_texture)
        fw_list_append(list, sizeof list, "TextureFile");
    if (!list[0])
        return true;
    FW_SCOPED_BUFFER(text, self->ctx);
    fw_buffer_printf(&text, "other PLY data (%s)", list);
    file->extras = fw_buffer_keep(self->ctx, &text, arena);
    return file->extras;
}

fw_mesh *fw_ply_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    const ply_layout *layout = fw_ply_read_header(ctx, arena, bytes);
    if (!layout)
        return NULL;
    fw_buffer empty = {.budget = ctx->budget};
    __attribute__((cleanup(release_reader)))
    reader self = {.ctx = ctx, .layout = layout, .cursor = ply_start_body(layout)};
    self.face_starts = self.corners = self.corner_uvs = self.uv_indices = self.indices = self.texcoords = empty;
    for (size_t i = 0; i < layout->element_count; i++)
        self.has_corner_uvs |= layout->elements[i].by_role[PLY_CORNER_UVS] != NULL;
    if (!allocate_vertices(&self, arena) || !read_body(&self, bytes) || !keep_faces(&self, arena))
        return NULL;
    fw_mesh *mesh = self.mesh;
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    if (mesh->colors)
        normalize_colors(mesh);
    fw_mesh_file *file = fw_attach_file(ctx, arena, mesh, FW_FORMAT_PLY, bytes);
    if (!file || !describe_extras(&self, arena, file))
        return NULL;
    file->layout = layout;
    return mesh;
}
