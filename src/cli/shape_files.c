#include "cli/shape_files.h"

#include <glob.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/inputs.h"
#include "formats/json/writer.h"
#include "formats/mesh_file.h"
#include "mesh/shape_names.h"
#include "service/operations.h"

typedef struct expansion {
    fw_context *ctx;
    fw_arena *arena;
    const fw_arguments *arguments;
    bool wants_standard_names; /* so a folder's other files, such as ICT's hundred identities, need not be read */
    const char *neutral;       /* a file that the flags give as the shapes' neutral head, or NULL */
    fw_buffer *flags;
} expansion;

typedef struct path_list {
    size_t count;
    const char **items;
} path_list;

/* FW_FORMAT_COUNT for a name that is not a mesh file's. */
static fw_format format_by_suffix(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    fw_format format = 0;
    while (format < FW_FORMAT_COUNT && !(dot && fw_format_info_of(format)->is_readable &&
                                         fw_find_word(fw_format_info_of(format)->suffixes, fw_bytes_of(dot + 1)) >= 0))
        format++;
    return format;
}

/* With numbers by their values, so that 2 comes before 10. */
static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* The mesh files that a pattern fits. Beside other meshes, JSON is landmarks and the like. */
static bool find_meshes(const expansion *self, const char *pattern, path_list *list) {
    glob_t found = {0};
    bool ok = glob(pattern, GLOB_NOSORT, NULL, &found) != GLOB_NOSPACE ||
              fw_fail(self->ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory to list %.200s", pattern);
    *list = (path_list){0, ok ? FW_NEW(self->ctx, self->arena, const char *, found.gl_pathc) : NULL};
    ok = list->items;
    for (int takes_json = 0; takes_json < 2 && list->count == 0; takes_json++) {
        for (size_t i = 0; ok && i < found.gl_pathc; i++) {
            const char *path = found.gl_pathv[i];
            fw_format format = format_by_suffix(path);
            if (format != FW_FORMAT_COUNT && (format == FW_FORMAT_JSON) == takes_json && !fw_is_folder(path))
                ok = (list->items[list->count++] = fw_arena_copy(self->ctx, self->arena, fw_bytes_of(path)));
        }
    }
    globfree(&found);
    if (ok)
        qsort((void *)list->items, list->count, sizeof *list->items, compare_paths);
    return ok;
}

static bool find_below(const expansion *self, const char *folder, const char *pattern, path_list *list) {
    FW_SCOPED_BUFFER(whole, self->ctx);
    for (const char *c = folder; *c; c++)
        fw_buffer_printf(&whole, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    fw_buffer_printf(&whole, "%s%s%c", folder[strlen(folder) - 1] == '/' ? "" : "/", pattern, '\0');
    return fw_buffer_check(self->ctx, &whole) && find_meshes(self, whole.data, list);
}

/* NULL unless just one has that word in its name. */
static const char *find_neutral(const path_list *list) {
    const char *neutral = NULL;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (strcasestr(basename(list->items[i]), "neutral")) {
            neutral = list->items[i];
            count++;
        }
    }
    return count == 1 ? neutral : NULL;
}

/* A download has its meshes a level down, in the folder that holds the neutral head. */
static bool list_folder(const expansion *self, const char *folder, path_list *list) {
    if (!find_below(self, folder, "*", list))
        return false;
    path_list deeper = {0};
    if (list->count == 0 && !find_below(self, folder, "*/*", &deeper))
        return false;
    const char *neutral = find_neutral(&deeper);
    if (neutral) {
        const char *inner = fw_arena_copy(self->ctx, self->arena, fw_bytes_between(neutral, basename(neutral)));
        return inner && find_below(self, inner, "*", list);
    }
    return list->count > 0 || fw_fail(self->ctx, FW_ERROR_IO, "the folder %.300s has no mesh files", folder);
}

static void add_flag(const expansion *self, const fw_field *field, const char *value) {
    fw_buffer_append(self->flags, &(fw_flag){field, value}, sizeof(fw_flag));
}

static const char *value_of(const fw_arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->flag_count; i++)
        if (strcmp(arguments->flags[i].field->name, name) == 0)
            return arguments->flags[i].value;
    return NULL;
}

static bool has_standard_name(const char *path) {
    char stem[FW_MAX_SHAPE_NAME + 1];
    const char *name = basename(path);
    snprintf(stem, sizeof stem, "%.*s", (int)(strrchr(name, '.') - name), name);
    return fw_standard_shape_of(stem).index != FW_NONE;
}

/* The heads and the last run's result may lie among the shapes. */
static bool add_files(const expansion *self, const fw_flag *flag, const path_list *list) {
    const char *others[] = {self->neutral, value_of(self->arguments, "mesh"), self->arguments->output};
    size_t before = self->flags->size;
    for (size_t i = 0; i < list->count; i++) {
        bool is_shape = !self->wants_standard_names || has_standard_name(list->items[i]);
        for (size_t k = 0; k < FW_LENGTH(others); k++)
            is_shape = is_shape && !(others[k] && fw_is_same_file(list->items[i], others[k]));
        if (is_shape)
            add_flag(self, flag->field, list->items[i]);
    }
    return fw_buffer_check(self->ctx, self->flags) &&
           (self->flags->size > before ||
            fw_fail(self->ctx, FW_ERROR_IO, "%.300s has no file of a shape%s", flag->value,
                    self->wants_standard_names ? " with one of Apple's names, such as jawOpen.obj" : ""));
}

static bool add_name(const expansion *self, const fw_flag *flag) {
    FW_SCOPED_BUFFER(object, self->ctx);
    fw_buffer_putc(&object, '{');
    fw_json_put_string(&object, "shape", flag->value);
    fw_buffer_putc(&object, '}');
    const char *text = fw_buffer_keep(self->ctx, &object, self->arena);
    add_flag(self, flag->field, text);
    return text;
}

static bool expand(const expansion *self, const fw_flag *flag) {
    const char *value = flag->value;
    path_list list;
    if (fw_is_folder(value))
        return list_folder(self, value, &list) && add_files(self, flag, &list);
    bool is_given =
        !fw_flag_names_file(flag->field, value) || fw_path_exists(value) || strcmp(value, "-") == 0 || value[0] == '@';

    /* What looks like a path is one, so that a misspelt file is reported as a file. */
    if (!is_given && !strchr(value, '/') && format_by_suffix(value) == FW_FORMAT_COUNT)
        return add_name(self, flag);
    if (!is_given && strpbrk(value, "*?["))
        return find_meshes(self, value, &list) && add_files(self, flag, &list);
    add_flag(self, flag->field, value);
    return true;
}

/* Sets the neutral head, which a folder gives if `source` is that folder or is not given. */
static bool choose_neutral(expansion *self, const fw_field *shapes) {
    const char *on = shapes->on ? shapes->on : "mesh";
    const char *given = self->neutral = value_of(self->arguments, on);
    const char *folder = given ? given : value_of(self->arguments, shapes->name);
    if (!folder || !fw_is_folder(folder) || strcmp(on, "mesh") == 0 ||
        (!given && value_of(self->arguments, FW_REQUEST_PART)))
        return true;
    path_list list;
    if (!list_folder(self, folder, &list))
        return false;
    self->neutral = find_neutral(&list);
    if (!self->neutral)
        return fw_fail(self->ctx, FW_ERROR_MISSING_FIELD,
                       "%s must be a file, since %.300s does not have just one with \"neutral\" in its name", on,
                       folder);
    add_flag(self, fw_find_field(self->arguments->fields.rows, on), self->neutral);
    return value_of(self->arguments, shapes->name) || add_files(self, &(fw_flag){shapes, folder}, &list);
}

bool fw_expand_shape_flags(fw_context *ctx, fw_arena *arena, const fw_file_command *command, fw_arguments *arguments) {
    const fw_field *shapes = arguments->fields.rows;
    while (shapes->name && !fw_field_repeats(shapes))
        shapes++;
    if (!shapes->name)
        return true;
    FW_SCOPED_BUFFER(flags, ctx);
    expansion self = {ctx, arena, arguments, command->operation == &FW_RIG, NULL, &flags};
    if (!choose_neutral(&self, shapes))
        return false;

    for (const fw_flag *flag = arguments->flags; flag < arguments->flags + arguments->flag_count; flag++) {
        bool gave_neutral = shapes->on && strcmp(flag->field->name, shapes->on) == 0 && flag->value != self.neutral;
        if (flag->field == shapes && !expand(&self, flag))
            return false;
        if (flag->field != shapes && !gave_neutral)
            add_flag(&self, flag->field, flag->value);
    }
    size_t count = flags.size / sizeof(fw_flag);
    fw_flag *expanded = fw_buffer_keep(ctx, &flags, arena);
    if (!expanded)
        return false;
    arguments->flags = expanded;
    arguments->flag_count = count;
    return true;
}
