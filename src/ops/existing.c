#include "ops/existing.h"

#include "base/classes.h"

const char *const FW_EXISTING_NAMES[] = {"backup", "replace", "keep", NULL};

/* For each of some shapes, the first with its name in a list of the mesh's own and then these. */
static const uint32_t *look_up(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_shape *shapes,
                               size_t count) {
    size_t total = mesh->shape_count + count;
    const char **names = FW_NEW_UNSET(ctx, arena, const char *, total);
    if (!names)
        return NULL;
    for (size_t i = 0; i < total; i++)
        names[i] = i < mesh->shape_count ? mesh->shapes[i].name : shapes[i - mesh->shape_count].name;
    const uint32_t *first = fw_first_equal_names(ctx, arena, names, total);
    return first ? first + mesh->shape_count : NULL;
}

bool fw_back_up_shape(fw_op *op, const fw_shape *shape, fw_shape *backup) {
    FW_SCOPED_BUFFER(name, op->ctx);
    fw_buffer_printf(&name, "%s" FW_BACKUP_SUFFIX, shape->name);
    *backup = *shape;
    backup->name = fw_buffer_keep(op->ctx, &name, op->arena);
    return backup->name;
}

/* The backups are the last of the shapes. One whose name the mesh has already is dropped, since the earlier backup is
 * the artist's shape. One whose name a new shape has, as when the source has backups too, takes that shape's place. */
static bool place_backups(fw_context *ctx, const fw_mesh *mesh, fw_shape *shapes, size_t first_backup, size_t *count) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *first = look_up(ctx, &scratch, mesh, shapes, *count);
    if (!first)
        return false;
    size_t kept = first_backup;
    for (size_t i = first_backup; i < *count; i++) {
        if (first[i] < mesh->shape_count)
            continue;
        size_t namesake = first[i] - mesh->shape_count;
        shapes[namesake < first_backup ? namesake : kept++] = shapes[i];
    }
    *count = kept;
    return true;
}

void fw_note_taken_names(fw_op *op, fw_existing existing, const char *const *names, size_t count) {
    if (count == 0)
        return;
    fw_as_setting(fw_note_text(&op->findings, "existing", FW_EXISTING_NAMES[existing]));
    fw_note_names(&op->findings, "existing_shapes", names, count);
}

bool fw_settle_existing(fw_op *op, fw_existing existing, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    const fw_mesh *mesh = edit->mesh;
    if (mesh->shape_count == 0 || edit->shape_count == 0)
        return true;
    const fw_shape *own = edit->own_shapes ? edit->own_shapes : mesh->shapes;
    const uint32_t *namesakes = look_up(ctx, &scratch, mesh, edit->shapes, edit->shape_count);
    const char **taken = FW_NEW(ctx, op->arena, const char *, edit->shape_count);
    fw_shape *shapes = FW_NEW(ctx, op->arena, fw_shape, 2 * edit->shape_count);
    if (!namesakes || !taken || !shapes)
        return false;

    /* The new shapes that go in. */
    size_t count = 0;
    size_t taken_count = 0;
    for (size_t i = 0; i < edit->shape_count; i++) {
        bool is_taken = namesakes[i] < mesh->shape_count;
        if (is_taken)
            taken[taken_count++] = edit->shapes[i].name;
        if (!is_taken || existing != FW_EXISTING_KEEP)
            shapes[count++] = edit->shapes[i];
    }
    if (taken_count == 0)
        return true;
    fw_note_taken_names(op, existing, taken, taken_count);

    /* After them, the ones that they displace. */
    size_t first_backup = count;
    for (size_t i = 0; existing == FW_EXISTING_BACKUP && i < edit->shape_count; i++)
        if (namesakes[i] < mesh->shape_count && !fw_back_up_shape(op, &own[namesakes[i]], &shapes[count++]))
            return false;
    if (!place_backups(ctx, mesh, shapes, first_backup, &count))
        return false;
    edit->shapes = shapes;
    edit->shape_count = count;
    return true;
}

bool fw_replace_in_place(fw_op *op, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = edit->mesh;
    if (mesh->shape_count == 0 || edit->shape_count == 0)
        return true;
    const uint32_t *namesakes = look_up(op->ctx, &scratch, mesh, edit->shapes, edit->shape_count);
    fw_shape *own = FW_NEW_UNSET(op->ctx, op->arena, fw_shape, mesh->shape_count);
    fw_shape *added = FW_NEW_UNSET(op->ctx, op->arena, fw_shape, edit->shape_count);
    if (!namesakes || !own || !added)
        return false;

    memcpy(own, edit->own_shapes ? edit->own_shapes : mesh->shapes, mesh->shape_count * sizeof *own);
    size_t count = 0;
    for (size_t i = 0; i < edit->shape_count; i++)
        *(namesakes[i] < mesh->shape_count ? &own[namesakes[i]] : &added[count++]) = edit->shapes[i];
    edit->own_shapes = own;
    edit->shapes = added;
    edit->shape_count = count;
    return true;
}
