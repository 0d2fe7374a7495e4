#include "formats/ply/ply.h"

#include "formats/patcher.h"
#include "formats/ply/syntax.h"

/* What becomes of an element's positions or of its normals. */
typedef struct change {
    const fw_vec3 *before, *after; /* one a record; NULL if they stay */
    fw_number_style style;
    double tolerance;
    bool is_dropped;
    ply_type types[3];
} change;

typedef struct element_changes {
    change of[2]; /* positions, normals */
} element_changes;

static bool holds(ply_type type, const change *self, size_t count, size_t axis) {
    for (size_t i = 0; type < PLY_FLOAT32 && self->after && i < count; i++) {
        double value = self->after[i].axis[axis];
        double whole = nearbyint(value);
        if (fabs(value - whole) > self->tolerance || whole < FW_PLY_TYPES[type].lowest ||
            whole > FW_PLY_TYPES[type].highest)
            return false;
    }
    return true;
}

/* The three widen together, as many readers expect one type for them. */
static void choose_types(change *self, const ply_element *element, ply_role first) {
    bool fits = true;
    for (size_t k = 0; k < 3; k++) {
        self->types[k] = element->by_role[first + k]->type;
        fits &= holds(self->types[k], self, element->count, k);
    }
    for (size_t k = 0; !fits && k < 3; k++)
        if (self->types[k] < PLY_FLOAT32)
            self->types[k] = self->types[k] < PLY_INT32 ? PLY_FLOAT32 : PLY_FLOAT64;
}

static fw_vec3 *face_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions) {
    fw_vec3 *normals = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->face_count);
    for (size_t face = 0; normals && face < mesh->face_count; face++)
        normals[face] = fw_normalize(fw_mesh_face_normal(mesh, positions, face));
    return normals;
}

static bool plan_changes(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output, const ply_element *element,
                         element_changes *changes) {
    const fw_mesh *mesh = output->mesh;
    change *positions = &changes->of[0];
    change *normals = &changes->of[1];
    *positions =
        (change){.style = output->position_style, .tolerance = fw_number_style_tolerance(output->position_style)};
    *normals = (change){.style = output->unit_style,
                        .tolerance = fw_number_style_tolerance(output->unit_style),
                        .is_dropped = output->normals_mode == FW_NORMALS_DROP};
    if (element->kind == PLY_VERTICES) {
        positions->before = mesh->positions;
        positions->after = output->positions;
        normals->before = mesh->normals;
        normals->after = output->normals;
        choose_types(positions, element, PLY_X);
    } else if (element->by_role[PLY_NX] && output->normals_mode == FW_NORMALS_UPDATE) {
        if (element->count != mesh->face_count) {
            fw_warn(ctx, "stale_normals", "face normals are not updated, as some faces are lines, points or strips");
        } else {
            normals->before = face_normals(ctx, arena, mesh, mesh->positions);
            normals->after = face_normals(ctx, arena, mesh, output->positions);
            if (!normals->before || !normals->after)
                return false;
        }
    }
    if (element->by_role[PLY_NX])
        choose_types(normals, element, PLY_NX);
    return true;
}

static void patch_declarations(fw_patcher *patcher, const ply_element *element, const element_changes *changes) {
    for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++) {
        if (p->role > PLY_NZ)
            continue;
        const change *its = &changes->of[p->role / 3];
        if (its->is_dropped) {
            fw_patcher_cut(patcher, p->line.data, p->line.data + p->line.size);
        } else if (its->types[p->role % 3] != p->type) {
            fw_patcher_cut(patcher, p->type_word.data, p->type_word.data + p->type_word.size);
            fw_buffer_puts(patcher->out, FW_PLY_TYPES[its->types[p->role % 3]].name);
        }
    }
}

/* A value keeps its bytes unless the new one would differ at the precision that is asked for. */
static void patch_value(fw_patcher *patcher, ply_cursor *cursor, const ply_property *property, const change *its,
                        size_t record) {
    size_t axis = property->role % 3;
    ply_type type = its->types[axis];
    fw_bytes old = ply_next_value(cursor, property->type);
    if (!its->after)
        return;
    double value = its->after[record].axis[axis];
    bool is_text = cursor->encoding == PLY_ASCII;
    if (fabs(value - its->before[record].axis[axis]) <= its->tolerance && (is_text || type == property->type))
        return;
    fw_patcher_cut(patcher, old.data, cursor->at);
    if (!is_text)
        fw_ply_put_binary(patcher->out, value, type, cursor->encoding);
    else if (type < PLY_FLOAT32)
        fw_buffer_printf(patcher->out, "%lld", llrint(value));
    else
        fw_buffer_put_doubles(patcher->out, &value, 1, ' ', its->style);
}

static void skip_property(ply_cursor *cursor, const ply_property *property) {
    size_t count = 1;
    if (property->is_list)
        count = (size_t)fw_ply_decode(ply_next_value(cursor, property->length_type), property->length_type,
                                      cursor->encoding);
    for (size_t i = 0; i < count; i++)
        ply_next_value(cursor, property->type);
}

static void patch_record(fw_patcher *patcher, ply_cursor *cursor, const ply_element *element,
                         const element_changes *changes, size_t record) {
    ply_start_record(cursor);
    for (const ply_property *p = element->properties; p < element->properties + element->property_count; p++) {
        const char *start = cursor->at; /* with the blanks before it */
        if (p->role > PLY_NZ) {
            skip_property(cursor, p);
        } else if (changes->of[p->role / 3].is_dropped) {
            skip_property(cursor, p);
            fw_patcher_cut(patcher, start, cursor->at);
        } else {
            patch_value(patcher, cursor, p, &changes->of[p->role / 3], record);
        }
    }
}

bool fw_ply_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    fw_bytes file = output->mesh->file->bytes;
    const ply_layout *layout = output->mesh->file->layout;
    element_changes *changes = FW_NEW(ctx, &scratch, element_changes, layout->element_count);
    if (!changes)
        return false;
    fw_buffer_reserve(out, file.size);
    fw_patcher patcher = {out, file.data, file.data + file.size};
    size_t changing = 0; /* the elements after these are copied whole */
    for (size_t e = 0; e < layout->element_count; e++) {
        const ply_element *element = &layout->elements[e];
        if (!plan_changes(ctx, &scratch, output, element, &changes[e]))
            return false;
        patch_declarations(&patcher, element, &changes[e]);
        if (element->by_role[PLY_X] || element->by_role[PLY_NX])
            changing = e + 1;
    }
    ply_cursor cursor = ply_start_body(layout);
    for (size_t e = 0; e < changing; e++)
        for (size_t record = 0; record < layout->elements[e].count; record++)
            patch_record(&patcher, &cursor, &layout->elements[e], &changes[e], record);
    fw_patcher_finish(&patcher);
    return true;
}
