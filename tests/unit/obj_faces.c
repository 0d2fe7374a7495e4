#include "formats/obj/obj.h"

#include "base/buffer.h"
#include "support.h"

enum {
    ITEMS = 1200,
    FACES = 3000,
    MAX_CORNERS = 20
};

static void start_file(fw_buffer *text) {
    for (int i = 0; i < ITEMS; i++)
        fw_buffer_printf(text, "v %d 0 0\nvt 0 0\nvn 0 0 1\n", i);
}

/* Mostly as exporters write an index, but also counted back, or padded past what the quick way takes. */
static uint32_t put_index(fw_buffer *text) {
    uint32_t index = (uint32_t)(random_bits() % (random_bits() % 2 ? ITEMS : 12));
    uint64_t style = random_bits() % 60;
    if (style == 0)
        fw_buffer_printf(text, "%d", (int)index - ITEMS);
    else
        fw_buffer_printf(text, "%0*u", style < 11 ? (int)style : 1, index + 1);
    return index;
}

TEST(every_spelling_of_a_face_gives_its_indices) {
    static const char *const ENDS[] = {"\n", "\n", "\r\n", " \n", "\r", " # 7\n", "\t\n"};
    static uint32_t expected[FACES * MAX_CORNERS][3], starts[FACES + 1];
    FW_SCOPED_BUFFER(text, ctx);
    start_file(&text);
    for (size_t face = 0; face < FACES; face++) {
        starts[face + 1] = starts[face] + 3 + (uint32_t)(random_bits() % (face % 9 ? 2 : MAX_CORNERS - 2));
        fw_buffer_putc(&text, 'f');
        for (uint32_t i = starts[face]; i < starts[face + 1]; i++) {
            uint64_t slashes = random_bits() % 3;
            fw_buffer_puts(&text, random_bits() % 50 ? " " : random_bits() % 2 ? "  " : " \\\n");
            expected[i][0] = put_index(&text);
            for (uint64_t k = 1; k < 3; k++) {
                fw_buffer_puts(&text, k <= slashes ? "/" : "");
                expected[i][k] = k <= slashes && random_bits() % 4 ? put_index(&text) : FW_NONE;
            }
        }
        fw_buffer_puts(&text, ENDS[random_bits() % FW_LENGTH(ENDS)]);
    }
    const fw_mesh *mesh = fw_obj_read(ctx, arena, fw_buffer_bytes(&text));
    EXPECT_OK(mesh);
    EXPECT(ctx->warning_count == 0 && mesh->face_count == FACES && !memcmp(mesh->face_starts, starts, sizeof starts));
    for (size_t i = 0; i < starts[FACES]; i++)
        EXPECT_MSG(mesh->corners[i] == expected[i][0] && mesh->uv_indices[i] == expected[i][1] &&
                       mesh->normal_indices[i] == expected[i][2],
                   "corner %zu", i);
}

static const struct {
    const char *face, *error; /* no error means a warning */
} FAULTS[] = {{"f 1 2 0", "does not exist"},
              {"f 1 2 1201", "does not exist"},
              {"f 1 2 4294967299", "does not exist"},
              {"f 1 2 3/1/1/1", "must look like"},
              {"f 1 2 /3", "must look like"},
              {"f 1 2 3x", "must look like"},
              {"f 1 2 3/0", NULL},
              {"f 1 2 3/1201", NULL},
              {"f 1 2 3//1201", NULL}};

TEST_EACH(a_fault_is_found_far_from_the_end_of_the_file, FW_LENGTH(FAULTS)) {
    FW_SCOPED_BUFFER(text, ctx);
    start_file(&text);
    fw_buffer_printf(&text, "%s\n#%200s\n", FAULTS[row].face, "");
    if (FAULTS[row].error) {
        EXPECT_ERROR(fw_obj_read(ctx, arena, fw_buffer_bytes(&text)), FW_ERROR_INVALID_FILE, FAULTS[row].error);
        return;
    }
    EXPECT_OK(fw_obj_read(ctx, arena, fw_buffer_bytes(&text)));
    EXPECT(ctx->warning_count == 1 && strcmp(ctx->warnings[0].code, "missing_attribute") == 0);
}
