#include "cli/folder_list.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "formats/lists/landmark_write.h"
#include "service/operations.h"

/* NULL unless the name is a mesh's. JSON files are left out, since most are landmarks, requests or reports. */
static const fw_format_info *format_of(const char *name) {
    const char *dot = strrchr(name, '.');
    for (fw_format format = 0; dot && format < FW_FORMAT_COUNT; format++) {
        const fw_format_info *info = fw_format_info_of(format);
        if (info->is_readable && format != FW_FORMAT_JSON && fw_find_word(info->suffixes, fw_bytes_of(dot + 1)) >= 0)
            return info;
    }
    return NULL;
}

/* As the command would choose for one file. */
static const char *choose_format(const fw_arguments *arguments, const fw_format_info *own) {
    const fw_field *field = fw_find_field(arguments->fields.rows, "format");
    const fw_flag *given = fw_find_flag(arguments, "format");
    if (!field || given || field->initial)
        return given ? given->value : field ? field->initial : NULL;
    bool adds_shapes = field->formats == FW_RESULT_SHAPES || fw_find_flag(arguments, "as_shape");
    return adds_shapes && !own->holds_shapes ? "glb" : own->name;
}

static const char *suffix_for(const fw_file_command *command, const char *format) {
    static const char *const OF_LANDMARKS[] = {[FW_LANDMARKS_JSON] = "json",
                                               [FW_LANDMARKS_CSV] = "csv",
                                               [FW_LANDMARKS_MESHLAB] = "pp",
                                               [FW_LANDMARKS_SLICER] = "mrk.json",
                                               [FW_LANDMARKS_WRAP] = "json"};
    if (!format)
        return command->operation == &FW_PREVIEW ? "png" : "json";
    int of_landmarks = fw_find_word(FW_LANDMARK_FORMAT_NAMES, fw_bytes_of(format));
    return of_landmarks >= 0 ? OF_LANDMARKS[of_landmarks] : format;
}

static void close_walk(void *walk) {
    fts_close(walk);
}

/* What an entry means for the list: -1 if it has no place there, and else its errno. */
static int judge_entry(const FTSENT *entry) {
    switch (entry->fts_info) {
    case FTS_F:
        return format_of(entry->fts_name) ? 0 : -1;
    case FTS_SLNONE:
        return format_of(entry->fts_name) ? ENOENT : -1;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        return entry->fts_errno;
    default:
        return -1;
    }
}

static bool walk_folder(fw_context *ctx, fw_arena *arena, const char *folder, const char *output, fw_buffer *files) {
    FW_SCOPED_ARENA(scratch);
    struct stat results = {0};
    char *roots[] = {fw_arena_copy(ctx, &scratch, fw_bytes_of(folder)), NULL};
    bool has_output = stat(output, &results) == 0;
    FTS *walk = roots[0] ? fts_open(roots, FTS_LOGICAL, NULL) : NULL;
    if (!walk)
        return fw_fail(ctx, FW_ERROR_IO, "cannot read %s: %s", folder, strerror(errno));
    if (!fw_arena_defer(ctx, &scratch, close_walk, walk))
        return false;

    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        bool is_output = has_output && entry->fts_info == FTS_D && entry->fts_statp->st_dev == results.st_dev &&
                         entry->fts_statp->st_ino == results.st_ino;
        int error = judge_entry(entry);
        if (is_root && is_output)
            return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the results need a folder other than %s", folder);
        if (is_root && error > 0)
            return fw_fail(ctx, FW_ERROR_IO, "cannot read %s: %s", folder, strerror(error));
        if (is_output || (!is_root && entry->fts_name[0] == '.')) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (error >= 0) {
            const char *path = fw_arena_copy(ctx, arena, fw_bytes_of(entry->fts_path));
            if (!path)
                return false;
            const char *name = path + strlen(folder) + strspn(path + strlen(folder), "/");
            fw_listed_file file = {path, name, .size = error ? 0 : (size_t)entry->fts_statp->st_size, .error = error};
            fw_buffer_append(files, &file, sizeof file);
        }
    }
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const fw_listed_file *)a)->name, ((const fw_listed_file *)b)->name);
}

static int by_result_name(const void *a, const void *b) {
    return strcmp(((const fw_listed_file *)a)->result_name, ((const fw_listed_file *)b)->result_name);
}

/* Calls `settle` for each file whose result would have the name of another's. */
static void settle_clashes(fw_folder_list *list, void (*settle)(fw_listed_file *file)) {
    qsort(list->files, list->count, sizeof *list->files, by_result_name);
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && by_result_name(&list->files[first], &list->files[end]) == 0)
            end++;
        for (size_t i = first; end > first + 1 && i < end; i++)
            settle(&list->files[i]);
    }
}

/* Of hero.glb and hero.obj, the second gives hero.obj.glb. */
static void keep_old_suffix(fw_listed_file *file) {
    if (strcmp(file->name, file->result_name) != 0)
        file->result_name = file->long_result_name;
}

static void refuse(fw_listed_file *file) {
    file->error = file->error ? file->error : EEXIST;
}

static bool name_results(fw_context *ctx, fw_arena *arena, const fw_file_command *command,
                         const fw_arguments *arguments, fw_folder_list *list) {
    for (fw_listed_file *file = list->files; file < list->files + list->count; file++) {
        file->result_name = file->long_result_name = file->name;
        if (file->error)
            continue;
        file->format = choose_format(arguments, format_of(file->name));
        const char *suffix = suffix_for(command, file->format);
        int stem = (int)(strrchr(file->name, '.') - file->name);
        file->result_name = fw_arena_printf(ctx, arena, "%.*s.%s", stem, file->name, suffix);
        file->long_result_name = fw_arena_printf(ctx, arena, "%s.%s", file->name, suffix);
        if (!file->result_name || !file->long_result_name)
            return false;
    }
    settle_clashes(list, keep_old_suffix);
    settle_clashes(list, refuse);
    qsort(list->files, list->count, sizeof *list->files, by_name);
    return true;
}

bool fw_list_folder(fw_context *ctx, fw_arena *arena, const fw_file_command *command, const fw_arguments *arguments,
                    fw_folder_list *list) {
    FW_SCOPED_BUFFER(files, ctx);
    const char *folder = fw_find_flag(arguments, "mesh")->value;
    if (!walk_folder(ctx, arena, folder, arguments->output, &files))
        return false;
    list->count = files.size / sizeof *list->files;
    list->files = fw_buffer_keep(ctx, &files, arena);
    if (list->files && list->count == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "%s has no OBJ, PLY, STL, glTF, VRM or FBX file", folder);
    return list->files && name_results(ctx, arena, command, arguments, list);
}
