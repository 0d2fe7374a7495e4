#include "formats/zip.h"

#include <zip.h>

#include "support.h"

static const char *const NAMES[][2] = {
    {"smile", "smile.obj"}, {"SMILE", "SMILE_2.obj"}, {"smile_2", "smile_2_3.obj"}, {"../x", "_.._x.obj"},
    {"", "_.obj"},          {"Com1", "_Com1.obj"},    {"comb", "comb.obj"},         {"-o", "_-o.obj"},
    {"é", "é.obj"},         {"É", "É_4.obj"},         {"a\tb?", "a_b_.obj"},
};

TEST(entries_come_back_under_safe_names) {
    fw_zip_entry entries[FW_LENGTH(NAMES)];
    for (size_t i = 0; i < FW_LENGTH(NAMES); i++)
        entries[i] = (fw_zip_entry){NAMES[i][0], fw_bytes_of(NAMES[i][0])};
    FW_SCOPED_BUFFER(file, ctx);
    EXPECT_OK(fw_write_zip(ctx, entries, FW_LENGTH(NAMES), "obj", &file));
    zip_t *archive = zip_open_from_source(zip_source_buffer_create(file.data, file.size, 0, NULL), ZIP_RDONLY, NULL);
    EXPECT(archive && zip_get_num_entries(archive, 0) == FW_LENGTH(NAMES));
    for (size_t i = 0; i < FW_LENGTH(NAMES); i++) {
        char content[16] = "";
        zip_file_t *entry = zip_fopen_index(archive, i, 0);
        EXPECT(zip_fread(entry, content, sizeof content - 1) >= 0 && zip_fclose(entry) == 0);
        ck_assert_str_eq(content, NAMES[i][0]);
        ck_assert_str_eq(zip_get_name(archive, i, 0), NAMES[i][1]);
    }
    zip_discard(archive);
}

static bool write_twins(fw_context *ctx) {
    FW_SCOPED_BUFFER(file, ctx);
    return fw_write_zip(ctx, (fw_zip_entry[]){{"a", fw_bytes_of("one")}, {"a", fw_bytes_of("two")}}, 2, "obj", &file);
}

TEST(survives_no_memory) {
    EXPECT_SURVIVES_NO_MEMORY(write_twins(ctx));
}
