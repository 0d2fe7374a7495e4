#include "formats/zip.h"

#include <stdio.h>
#include <stdlib.h>
#include <unicase.h>
#include <zip.h>

#include "base/text.h"

#define FASTEST_LEVEL 1
#define FIRST_DOS_DATE 0x21 /* 1 January 1980 */

enum {
    MAX_STEM = 200,
    MAX_NAME = MAX_STEM + 48
};

typedef struct namer {
    fw_arena *arena;
    const char *extension;
    const char **taken; /* folded */
    size_t count;
    size_t clashes; /* one count for all names, so that no number is tried twice */
} namer;

static bool is_windows_device(fw_bytes name) {
    fw_bytes stem = fw_next_piece(&name, '.');
    if (stem.size == 4 && stem.data[3] >= '0' && stem.data[3] <= '9')
        return fw_find_word((const char *const[]){"com", "lpt", NULL}, (fw_bytes){stem.data, 3}) >= 0;
    return fw_find_word((const char *const[]){"con", "prn", "aux", "nul", NULL}, stem) >= 0;
}

/* A name that stays in the folder where it is unpacked, and is neither hidden nor an option, on any system. */
static void make_stem(const char *name, char stem[MAX_STEM + 2]) {
    size_t size = fw_min_size(strlen(name), MAX_STEM);
    while (size > 0 && (name[size] & 0xC0) == 0x80) /* within a UTF-8 sequence */
        size--;
    if (size == 0 || name[0] == '.' || name[0] == '-' || is_windows_device(fw_bytes_of(name)))
        *stem++ = '_';
    for (size_t i = 0; i < size; i++)
        *stem++ = (char)((unsigned char)name[i] < ' ' || strchr("/\\:*?\"<>|\x7f", name[i]) ? '_' : name[i]);
    *stem = '\0';
}

/* macOS and Windows take names that differ only in case, or in how an accent is spelt, for one file. */
static const char *fold_name(fw_context *ctx, fw_arena *arena, const char *name) {
    size_t size = 0;
    uint8_t *folded = u8_casefold((const uint8_t *)name, strlen(name), NULL, UNINORM_NFD, NULL, &size);
    const char *copy = folded ? fw_copy_name(ctx, arena, (fw_bytes){(const char *)folded, size}) : NULL;
    free(folded);
    return copy;
}

static bool choose_name(fw_context *ctx, namer *self, const char *wish, char name[MAX_NAME]) {
    char stem[MAX_STEM + 2];
    make_stem(wish, stem);
    snprintf(name, MAX_NAME, "%s.%s", stem, self->extension);
    for (const char *folded; (folded = fold_name(ctx, self->arena, name));) {
        size_t i = 0;
        while (i < self->count && strcmp(self->taken[i], folded) != 0)
            i++;
        if (i == self->count) {
            self->taken[self->count++] = folded;
            return true;
        }
        snprintf(name, MAX_NAME, "%s_%zu.%s", stem, 2 + self->clashes++, self->extension);
    }
    return false;
}

static bool add_entry(zip_t *archive, const fw_zip_entry *entry, const char *name) {
    zip_source_t *content = zip_source_buffer(archive, entry->content.data, entry->content.size, false);
    zip_int64_t index = content ? zip_file_add(archive, name, content, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        zip_source_free(content);
        return false;
    }
    return zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_DEFLATE, FASTEST_LEVEL) == 0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

static int is_stopped(zip_t *archive, void *ctx) {
    (void)archive;
    return !fw_check_running(ctx);
}

static bool fill_archive(fw_context *ctx, zip_source_t *file, const fw_zip_entry *entries, size_t count,
                         const char *extension) {
    FW_SCOPED_ARENA(scratch);
    namer names = {.arena = &scratch, .extension = extension, .taken = FW_NEW(ctx, &scratch, const char *, count)};
    zip_t *archive = names.taken ? zip_open_from_source(file, ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        return false;
    zip_source_keep(file);
    bool ok = zip_register_cancel_callback_with_state(archive, is_stopped, NULL, ctx) == 0;
    for (size_t i = 0; ok && i < count; i++) {
        char name[MAX_NAME];
        ok = choose_name(ctx, &names, entries[i].name, name) && add_entry(archive, &entries[i], name);
    }
    if (ok && zip_close(archive) == 0)
        return true;
    zip_discard(archive);
    return false;
}

static bool copy_out(zip_source_t *file, fw_buffer *out) {
    zip_stat_t about;
    if (zip_source_stat(file, &about) != 0 || zip_source_open(file) != 0)
        return false;
    void *room = fw_buffer_extend(out, about.size);
    bool ok = room && zip_source_read(file, room, about.size) == (zip_int64_t)about.size;
    zip_source_close(file);
    return ok;
}

bool fw_write_zip(fw_context *ctx, const fw_zip_entry *entries, size_t count, const char *extension, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += entries[i].content.size;
    if (!fw_arena_account(ctx, &scratch, total / 2))
        return false;
    zip_source_t *file = zip_source_buffer_create(NULL, 0, false, NULL);
    bool ok = file && fill_archive(ctx, file, entries, count, extension) && copy_out(file, out);
    zip_source_free(file);
    return ok || (fw_check_running(ctx) && fw_fail(ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory for the zip"));
}
