/* A file that is edited goes through up to three steps, each of which reads what the last one wrote: its own shapes are
 * arranged, which frees their old names; the new ones are added; and those are put in their places. */
#include "formats/shape_list.h"

#include <assert.h>

typedef struct draft {
    const fw_mesh *mesh;
    fw_bytes bytes; /* the mesh's file after the last step; without data before the first */
} draft;

static bool finish_step(fw_context *ctx, fw_arena *arena, fw_buffer *written, draft *self) {
    size_t size = written->size;
    self->bytes = (fw_bytes){fw_buffer_keep(ctx, written, arena), size};
    self->mesh = self->bytes.data ? fw_read_mesh(ctx, arena, self->bytes) : NULL;
    return self->mesh != NULL;
}

/* Does nothing if the shapes are as they should be. */
static bool arrange(fw_context *ctx, fw_arena *arena, fw_format format, const fw_kept_shape *kept, size_t count,
                    draft *self) {
    FW_SCOPED_BUFFER(written, ctx);
    bool is_in_place = count == self->mesh->shape_count;
    for (size_t k = 0; is_in_place && k < count; k++)
        is_in_place = kept[k].index == k && strcmp(kept[k].name, self->mesh->shapes[k].name) == 0;
    return is_in_place || (fw_arrange_shapes(ctx, self->mesh, format, kept, count, &written) &&
                           finish_step(ctx, arena, &written, self));
}

static bool put_in_order(fw_context *ctx, fw_arena *arena, fw_format format, const fw_listed_shape *list, size_t count,
                         fw_kept_shape *kept, draft *self) {
    for (size_t k = 0; k < count; k++) {
        const fw_shape *shape = fw_mesh_find_shape(ctx, self->mesh, list[k].name);
        if (!shape || !fw_check_running(ctx))
            return false;
        kept[k] = (fw_kept_shape){(uint32_t)(shape - self->mesh->shapes), list[k].name};
    }
    return arrange(ctx, arena, format, kept, count, self);
}

/* A writer knows a backup by its deltas, and then keeps all that the file has of the original. */
static void recognise_backups(const fw_mesh *mesh, const fw_kept_shape *kept, const fw_mesh *arranged, fw_shape *added,
                              size_t count) {
    for (fw_shape *shape = added; shape < added + count; shape++) {
        for (size_t k = 0; k < arranged->shape_count; k++) {
            const fw_shape *own = &arranged->shapes[k];
            if (shape->count > 0 && shape->deltas == mesh->shapes[kept[k].index].deltas &&
                strcmp(own->name, kept[k].name) == 0)
                *shape = (fw_shape){shape->name, own->count, own->vertices, own->deltas};
        }
    }
}

static bool edit_file(fw_context *ctx, const fw_mesh *mesh, fw_write_options options, const fw_listed_shape *list,
                      size_t count, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(written, ctx);
    fw_kept_shape *kept = FW_NEW(ctx, &scratch, fw_kept_shape, count);
    fw_shape *added = FW_NEW(ctx, &scratch, fw_shape, count);
    if (!kept || !added)
        return false;
    size_t kept_count = 0;
    bool is_interleaved = false;
    for (size_t k = 0; k < count; k++) {
        is_interleaved |= list[k].own != FW_NONE && kept_count < k;
        if (list[k].own != FW_NONE)
            kept[kept_count++] = (fw_kept_shape){list[k].own, list[k].name};
        if (list[k].deltas)
            added[options.shape_count++] =
                (fw_shape){list[k].name, list[k].deltas->count, list[k].deltas->vertices, list[k].deltas->deltas};
    }
    options.shapes = added;

    draft self = {.mesh = mesh};
    if (!arrange(ctx, &scratch, options.format, kept, kept_count, &self))
        return false;
    if (self.mesh->shape_count == kept_count)
        recognise_backups(mesh, kept, self.mesh, added, options.shape_count);
    if (!is_interleaved)
        return fw_write_mesh(ctx, self.mesh, &options, out);
    if (!fw_write_mesh(ctx, self.mesh, &options, &written) || !finish_step(ctx, &scratch, &written, &self) ||
        !put_in_order(ctx, &scratch, options.format, list, count, kept, &self))
        return false;
    fw_buffer_append(out, self.bytes.data, self.bytes.size);
    return fw_buffer_check(ctx, out);
}

bool fw_write_shape_list(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *options,
                         const fw_listed_shape *list, size_t count, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    assert(!options->positions && !options->own_shapes && options->shape_count == 0 && !options->animation);
    if (fw_format_info_of(options->format)->holds_shapes && fw_keeps_its_file(mesh, options->format))
        return edit_file(ctx, mesh, *options, list, count, out);

    /* A new file simply has these shapes. */
    fw_mesh listed = *mesh;
    listed.shape_count = count;
    listed.shapes = FW_NEW(ctx, &scratch, fw_shape, count);
    for (size_t k = 0; listed.shapes && k < count; k++) {
        listed.shapes[k] = list[k].deltas ? *list[k].deltas : mesh->shapes[list[k].own];
        listed.shapes[k].name = list[k].name;
    }
    return listed.shapes && fw_write_mesh(ctx, &listed, options, out);
}
