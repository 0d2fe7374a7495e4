/* The fuzz targets on the files in tests/fuzz/corpus/TARGET. A file named bad_* must be refused, and any other
 * accepted. */
#include <glob.h>
#include <stdio.h>

#include "../fuzz/fuzz.h"
#include "support.h"

static void for_each_file(const char *target, void (*check)(fuzz_body *body, const char *path, fw_bytes content)) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "tests/fuzz/corpus/%s/*", target);
    glob_t found;
    EXPECT_MSG(glob(pattern, 0, NULL, &found) == 0, "there is no %s; run the tests from the top folder", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        static char content[16 * FW_KIB];
        FILE *file = fopen(found.gl_pathv[i], "rb");
        EXPECT(file);
        size_t size = fread(content, 1, sizeof content, file);
        EXPECT(feof(file) && fclose(file) == 0);
        check(fuzz_find_target(target), found.gl_pathv[i], (fw_bytes){content, size});
    }
    globfree(&found);
}

static void check_verdict(fuzz_body *body, const char *path, fw_bytes content) {
    bool is_bad = strstr(path, "/bad_") != NULL;
    EXPECT_MSG(fuzz_run(body, content) != is_bad, "%s was %s", path, is_bad ? "accepted" : "refused");
}

TEST_EACH(replays, FUZZ_TARGET_COUNT) {
    for_each_file(FUZZ_TARGETS[row].name, check_verdict);
}

/* The targets abort unless each cut gives a valid result, or an error with a detail. A cut can make a mesh look like
 * another format, so meshes go to the reader of them all. */
static void check_cuts(fuzz_body *body, const char *path, fw_bytes content) {
    bool is_mesh = body == fuzz_obj || body == fuzz_gltf || body == fuzz_fbx || body == fuzz_ply_stl;
    bool states_its_size = is_mesh && fw_detect_format(content) == FW_FORMAT_GLB;
    for (size_t size = 0; size < content.size; size++) {
        bool is_accepted = fuzz_run(is_mesh ? fuzz_mesh : body, (fw_bytes){content.data, size});
        EXPECT_MSG(!is_accepted || !states_its_size, "%s was accepted with only %zu bytes", path, size);
    }
}

TEST_EACH(survives_a_cut_at_every_byte, FUZZ_TARGET_COUNT) {
    for_each_file(FUZZ_TARGETS[row].name, check_cuts);
}
