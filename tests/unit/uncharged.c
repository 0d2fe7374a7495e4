/* Libraries allocate for themselves, so an estimate is charged in their place. AddressSanitizer sees every allocation,
 * and so can tell whether the estimates hold. Other builds have no tests here. */
#ifdef __SANITIZE_ADDRESS__

#include <malloc.h>
#include <zstd.h>

#include "formats/json/reader.h"
#include "formats/zip.h"
#include "http/coding.h"
#include "requests.h"
#include "service/run.h"
#include "support.h"

/* For what does not grow with the input, such as a compressor's tables. */
#define ALLOWANCE ((long)(1536 * FW_KIB))

int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));

static struct {
    const fw_budget *budget;
    long allocated, most_uncharged;
    bool may_be_moving; /* the sanitizer's realloc holds both blocks for a moment, unlike the real one */
} heap;

static void compare_with_budget(void) {
    long uncharged = heap.allocated - (long)heap.budget->used;
    heap.most_uncharged = uncharged > heap.most_uncharged ? uncharged : heap.most_uncharged;
}

/* A block counts from the next event on, so it may be charged straight after it is allocated. */
static void note_malloc(UNUSED const volatile void *block, size_t size) {
    compare_with_budget();
    heap.allocated += (long)size;
    heap.may_be_moving = true;
}

static void note_free(const volatile void *block) {
    if (!heap.may_be_moving)
        compare_with_budget();
    heap.allocated -= (long)malloc_usable_size((void *)block);
    heap.may_be_moving = false;
}

static void watch_heap(const fw_context *ctx) {
    heap.budget = ctx->budget;
    heap.allocated = (long)ctx->budget->used;
    EXPECT(__sanitizer_install_malloc_and_free_hooks(note_malloc, note_free));
}

static void expect_all_charged(void) {
    long most = heap.most_uncharged;
    EXPECT_MSG(most <= ALLOWANCE, "%ld bytes were in use and not charged", most);
}

static void run_watched(fw_context *ctx, fw_arena *arena, const fw_operation *operation, const form parts,
                        uint32_t side) {
    fw_request request = request_of(ctx, arena, parts, side);
    fw_service *service = start_service(ctx, arena, NULL);
    fw_reply reply = {0};
    watch_heap(ctx);
    EXPECT_OK(fw_service_run(ctx, service, operation, &request, &reply));
    fw_reply_release(&reply);
    expect_all_charged();
}

/* `item` is a format that may print its number. */
static const char *repeat(fw_context *ctx, fw_arena *arena, const char *start, const char *item, size_t count,
                          const char *end) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_buffer_printf(&text, "%s", start);
    for (size_t i = 0; i < count; i++)
        fw_buffer_printf(&text, item, i);
    fw_buffer_printf(&text, "%s", end);
    return fw_buffer_keep(ctx, &text, arena);
}

#define ONE_MOVE "landmarks", "[0]", "displacements", "[[0,0,1]]"

static const char *const JSON_ITEMS[] = {"0,", "[[]],", "{\"\":\"\"},", "0.%0200zu1,"};

TEST_EACH(cjson_reading, FW_LENGTH(JSON_ITEMS)) {
    const char *text = repeat(ctx, arena, "[", JSON_ITEMS[row], 30000, "0]");
    watch_heap(ctx);
    FW_SCOPED_ARENA(tree);
    EXPECT_OK(fw_json_parse_document(ctx, &tree, fw_bytes_of(text)));
    fw_arena_release(&tree);
    expect_all_charged();
}

TEST(cjson_writing_an_animation) {
    const char *frames = repeat(ctx, arena, "[", "[[0,0,%zu]],", 20000, "[[0,0,0]]]");
    run_watched(ctx, arena, &FW_ANIMATE,
                (form){"mesh", "<rigged.glb", "landmarks", "[0]", "frames", frames, "format", "glb"}, 3);
}

TEST_EACH(cjson_writing_groups_and_shapes, 2) {
    const char *groups = repeat(ctx, arena, "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "o %1$zu\nusemtl %1$zu\nf 1 2 3\n", 900, "");
    const char *shapes =
        repeat(ctx, arena, "{\"vertices\": [[0,0,0], [1,0,0], [0,1,0]], \"faces\": [[0,1,2]], \"shapes\": [",
               "{\"name\": \"%zu\", \"deltas\": [[0,0,1], [0,0,0], [0,0,0]]},", 900,
               "{\"name\": \"last\", \"deltas\": [[0,0,1], [0,0,0], [0,0,0]]}]}");
    run_watched(ctx, arena, &FW_DEFORM, (form){"mesh", row ? shapes : groups, ONE_MOVE, "format", "gltf"}, 0);
}

/* Each face becomes a primitive that lists every one of the wide groups. */
TEST(cjson_writing_overlapping_groups) {
    const char *start = repeat(ctx, arena, "v 0 0 0\nv 1 0 0\nv 0 1 0\ng", " wide%zu", 200, "\n");
    const char *mesh = repeat(ctx, arena, start, "usemtl %zu\nf 1 2 3\n", 900, "");
    run_watched(ctx, arena, &FW_DEFORM, (form){"mesh", mesh, ONE_MOVE, "format", "glb"}, 0);
}

TEST(cholmod) {
    run_watched(ctx, arena, &FW_DEFORM, (form){"mesh", "<dome.ply", ONE_MOVE, "kernel", "surface"}, 150);
}

TEST(gsl_and_openblas) {
    const char *marks = repeat(ctx, arena, "[", "%zu,", 800, "899]");
    run_watched(ctx, arena, &FW_DEFORM,
                (form){"mesh", "<dome.ply", "landmarks", marks, "reference", "<smile.ply", "kernel", "linear"}, 30);
}

static const char *const XML_ITEMS[][3] = {{"", "<a%zx/>", ""}, {"<a", " a%zx=''", "/>"}};

TEST_EACH(expat, FW_LENGTH(XML_ITEMS)) {
    const char *items = repeat(ctx, arena, XML_ITEMS[row][0], XML_ITEMS[row][1], 70000, XML_ITEMS[row][2]);
    const char *start = repeat(ctx, arena, "<PickedPoints><point x='0' y='0' z='0'/>", "", 0, items);
    const char *points = repeat(ctx, arena, start, "", 0, "</PickedPoints>");
    run_watched(ctx, arena, &FW_DEFORM, (form){"mesh", "v 0 0 0", "landmarks", points, "displacements", "[[0,0,1]]"},
                0);
}

/* Digits, which pack no better than the numbers of a mesh. */
static fw_bytes random_digits(fw_context *ctx, fw_arena *arena, size_t size) {
    char *text = FW_NEW(ctx, arena, char, size);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)('0' + random_between(0, 10));
    return (fw_bytes){text, size};
}

TEST(libzip) {
    fw_zip_entry entries[200];
    fw_bytes content = random_digits(ctx, arena, 20 * FW_KIB);
    for (size_t i = 0; i < FW_LENGTH(entries); i++)
        entries[i] = (fw_zip_entry){.name = "smile", .content = content};
    FW_SCOPED_BUFFER(file, ctx);
    watch_heap(ctx);
    EXPECT_OK(fw_write_zip(ctx, entries, FW_LENGTH(entries), "obj", &file));
    expect_all_charged();
}

TEST_EACH(packing_and_unpacking, 2) {
    fw_coding coding = row ? FW_CODING_ZSTD : FW_CODING_GZIP;
    fw_bytes content = random_digits(ctx, arena, 3 * FW_MIB);
    FW_SCOPED_BUFFER(body, ctx);
    fw_buffer_append(&body, content.data, content.size);
    watch_heap(ctx);
    EXPECT(fw_try_pack(ctx, coding, SIZE_MAX, &body));
    EXPECT_OK(fw_unpack(ctx, coding, content.size, "max-body", &body));
    expect_all_charged();
}

TEST(a_wide_zstd_window) {
    const size_t size = 16 * FW_MIB;
    FW_SCOPED_BUFFER(body, ctx);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, 24);
    body.size = ZSTD_compress2(packer, fw_buffer_reserve(&body, FW_MIB), FW_MIB, FW_NEW(ctx, arena, char, size), size);
    ZSTD_freeCCtx(packer);
    EXPECT(!ZSTD_isError(body.size));
    watch_heap(ctx);
    EXPECT_OK(fw_unpack(ctx, FW_CODING_ZSTD, size, "max-body", &body));
    expect_all_charged();
}

#endif
