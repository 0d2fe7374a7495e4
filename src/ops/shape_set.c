#include "ops/shape_set.h"

#include "base/classes.h"

bool fw_shape_set_start(fw_op *op, const fw_mesh *mesh, fw_existing existing, fw_shape_set *set) {
    size_t room = mesh->shape_count + FW_MAX_SHAPES;
    *set = (fw_shape_set){op,
                          mesh,
                          existing,
                          mesh->shape_count,
                          FW_NEW(op->ctx, op->arena, fw_shape, room),
                          FW_NEW(op->ctx, op->arena, uint32_t, room),
                          0,
                          FW_NEW(op->ctx, op->arena, const char *, FW_MAX_SHAPES)};
    if (!set->shapes || !set->origins || !set->taken)
        return false;
    for (uint32_t s = 0; s < mesh->shape_count; s++) {
        set->shapes[s] = mesh->shapes[s];
        set->origins[s] = s;
    }
    return true;
}

size_t fw_shape_set_find(const fw_shape_set *set, const char *name) {
    size_t index = 0;
    while (index < set->count && strcmp(set->shapes[index].name, name) != 0)
        index++;
    return index;
}

static bool insert(fw_shape_set *set, const fw_shape *shape, uint32_t origin, size_t place) {
    size_t own_count = set->mesh->shape_count;
    if (set->count >= own_count &&
        !fw_check_limit(set->op->ctx, set->count + 1 - own_count, "new shapes", FW_MAX_SHAPES, NULL))
        return false;
    size_t after = set->count++ - place;
    memmove(set->shapes + place + 1, set->shapes + place, after * sizeof *set->shapes);
    memmove(set->origins + place + 1, set->origins + place, after * sizeof *set->origins);
    set->shapes[place] = *shape;
    set->origins[place] = origin;
    return true;
}

bool fw_shape_set_put(fw_shape_set *set, const fw_shape *shape, uint32_t origin, size_t place) {
    fw_context *ctx = set->op->ctx;
    size_t index = fw_shape_set_find(set, shape->name);
    if (index == set->count)
        return insert(set, shape, origin, place) && fw_check_running(ctx);
    if (!fw_check_limit(ctx, set->taken_count + 1, "new shapes", FW_MAX_SHAPES, NULL))
        return false;
    set->taken[set->taken_count++] = shape->name;
    if (set->existing == FW_EXISTING_KEEP)
        return true;

    /* An earlier backup is the artist's shape, so it stays. */
    fw_shape backup;
    if (set->existing == FW_EXISTING_BACKUP &&
        (!fw_back_up_shape(set->op, &set->shapes[index], &backup) ||
         (fw_shape_set_find(set, backup.name) == set->count && !insert(set, &backup, FW_NONE, set->count))))
        return false;
    set->shapes[index] = *shape;
    set->origins[index] = set->origins[index] == FW_NONE ? origin : set->origins[index];
    return true;
}

void fw_shape_set_remove(fw_shape_set *set, size_t index) {
    size_t after = --set->count - index;
    memmove(set->shapes + index, set->shapes + index + 1, after * sizeof *set->shapes);
    memmove(set->origins + index, set->origins + index + 1, after * sizeof *set->origins);
}

bool fw_shape_set_keep(fw_shape_set *set, const fw_shape_choice *choice) {
    FW_SCOPED_ARENA(scratch);
    fw_shape *shapes = FW_NEW_UNSET(set->op->ctx, &scratch, fw_shape, choice->count);
    uint32_t *origins = FW_NEW_UNSET(set->op->ctx, &scratch, uint32_t, choice->count);
    if (!shapes || !origins)
        return false;
    for (size_t i = 0; i < choice->count; i++) {
        shapes[i] = set->shapes[choice->indices[i]];
        origins[i] = set->origins[choice->indices[i]];
    }
    set->count = choice->count;
    memcpy(set->shapes, shapes, set->count * sizeof *shapes);
    memcpy(set->origins, origins, set->count * sizeof *origins);
    return true;
}

bool fw_shape_set_finish(const fw_shape_set *set, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    fw_op *op = set->op;
    const char **names = FW_NEW(op->ctx, &scratch, const char *, set->count);
    for (size_t s = 0; names && s < set->count; s++)
        names[s] = set->shapes[s].name;
    const uint32_t *first = names ? fw_first_equal_names(op->ctx, &scratch, names, set->count) : NULL;
    if (!first)
        return false;
    for (size_t s = 0; s < set->count; s++)
        if (first[s] != s)
            return fw_fail(op->ctx, FW_ERROR_DUPLICATE_FIELD,
                           "two shapes would be named \"%.80s\"; drop one of them, or rename it too", names[s]);

    fw_note_count(&op->findings, "shape_count", set->count);
    fw_note_taken_names(op, set->existing, set->taken, set->taken_count);
    *edit = (fw_edit){.mesh = set->mesh, .shapes = set->shapes, .shape_count = set->count, .origins = set->origins};
    return true;
}
