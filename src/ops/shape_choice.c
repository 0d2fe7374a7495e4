#include "ops/shape_choice.h"

#include "base/text.h"

bool fw_fits_pattern(const char *name, const char *pattern) {
    size_t size = strcspn(pattern, "*");
    if (!pattern[size] || strncmp(name, pattern, size) != 0)
        return strcmp(name, pattern) == 0;

    /* The text between two stars is taken where it first comes, and the text after the last at the end. */
    for (;;) {
        name += size;
        pattern += size + 1;
        size = strcspn(pattern, "*");
        size_t left = strlen(name);
        if (!pattern[size])
            return left >= size && strcmp(name + left - size, pattern) == 0;
        if (!(name = memmem(name, left, pattern, size)))
            return false;
    }
}

typedef struct chooser {
    const fw_shape *shapes;
    size_t count;
    bool *is_chosen;
    fw_shape_choice *choice;
} chooser;

/* False if the item fits no shape. */
static bool take(const chooser *self, const char *item, bool is_pattern) {
    bool is_found = false;
    for (uint32_t s = 0; s < self->count; s++) {
        if (is_pattern ? !fw_fits_pattern(self->shapes[s].name, item) : strcmp(self->shapes[s].name, item) != 0)
            continue;
        if (!self->is_chosen[s])
            self->choice->indices[self->choice->count++] = s;
        is_found = self->is_chosen[s] = true;
    }
    return is_found;
}

static bool fail_to_find(fw_context *ctx, const chooser *self, const char *field, const char *item) {
    /* The slip is often in the letter case, so such a name comes first. */
    char names[280] = "";
    for (int is_near = 1; is_near >= 0; is_near--)
        for (size_t s = 0; s < self->count; s++)
            if ((strcasestr(self->shapes[s].name, item) != NULL) == is_near)
                fw_list_append(names, sizeof names, self->shapes[s].name);
    return fw_fail(ctx, FW_ERROR_UNKNOWN_NAME, "%s: no shape %s \"%.80s\"; %s%s", field,
                   strchr(item, '*') ? "fits" : "is named", item, self->count ? "the shapes are " : "the mesh has none",
                   names);
}

/* A shape's own name may have a star or a comma, so those count only if there is no such shape. */
static bool take_item(fw_context *ctx, const chooser *self, const char *field, const char *item) {
    FW_SCOPED_ARENA(scratch);
    if (take(self, item, false))
        return fw_check_running(ctx);
    fw_bytes rest = fw_bytes_of(item);
    do {
        const char *pattern = fw_arena_copy(ctx, &scratch, fw_trim(fw_next_piece(&rest, ',')));
        if (!pattern || !fw_check_running(ctx))
            return false;
        if (!take(self, pattern, true))
            return fail_to_find(ctx, self, field, pattern);
    } while (rest.size > 0);
    return true;
}

bool fw_choose_shapes(fw_context *ctx, fw_arena *arena, const char *field, const fw_names *items,
                      const fw_shape *shapes, size_t count, fw_shape_choice *choice) {
    FW_SCOPED_ARENA(scratch);
    *choice = (fw_shape_choice){0, FW_NEW(ctx, arena, uint32_t, count)};
    chooser self = {shapes, count, FW_NEW(ctx, &scratch, bool, count), choice};
    bool ok = choice->indices && self.is_chosen;
    for (size_t i = 0; ok && i < items->count; i++)
        ok = take_item(ctx, &self, field, items->items[i]);
    return ok;
}
