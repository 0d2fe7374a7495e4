#include "runtime/store.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/store_ledger.h"
#include "runtime/store_sweeper.h"
#include "support.h"

#define ABC_PATH "meshes/ba/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" /* FIPS 180-2 */

static const fw_store_limits NO_LIMITS;

/* Leaves the test in the store's directory. */
static fw_store *open_store(fw_context *ctx, fw_arena *arena, fw_store_limits limits) {
    EXPECT(chdir(temporary_directory(ctx, arena)) == 0);
    fw_store *store = fw_store_open(ctx, arena, "new/store", limits);
    EXPECT_OK(store && chdir("new/store") == 0);
    return store;
}

static void overwrite(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static size_t count_drafts(void) {
    glob_t found = {0};
    size_t count = glob("drafts/*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static bool is_new;

static bool put(fw_context *ctx, fw_store *store, const char *text) {
    fw_digest id = fw_digest_of(fw_bytes_of(text));
    return fw_store_put(ctx, store, &id, fw_bytes_of(text), &is_new);
}

static bool holds(fw_context *ctx, fw_store *store, const char *text) {
    FW_SCOPED_BUFFER(out, ctx);
    fw_digest id = fw_digest_of(fw_bytes_of(text));
    return fw_store_get(ctx, store, &id, &out) && out.size == strlen(text) && memcmp(out.data, text, out.size) == 0;
}

TEST(a_file_is_named_by_its_hash_and_lasts_until_removed) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    fw_digest id = fw_digest_of(fw_bytes_of("abc"));
    EXPECT_OK(put(ctx, store, "abc") && is_new && put(ctx, store, "abc") && !is_new);
    EXPECT(access(ABC_PATH, R_OK) == 0 && count_drafts() == 0);
    EXPECT_OK(holds(ctx, fw_store_open(ctx, arena, ".", NO_LIMITS), "abc") && fw_store_use(ctx, store, &id));
    EXPECT_OK(fw_store_remove(ctx, store, &id));
    EXPECT_ERROR(fw_store_use(ctx, store, &id), FW_ERROR_NOT_FOUND, "ba7816bf");
    EXPECT_ERROR(fw_store_remove(ctx, store, &id), FW_ERROR_NOT_FOUND, "ba7816bf");
}

TEST(a_damaged_file_is_refused_and_an_upload_mends_it) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    EXPECT_OK(put(ctx, store, "abc"));
    for (const char *const *damaged = (const char *const[]){"", "ab", "abd", "abcd", NULL}; *damaged; damaged++) {
        overwrite(ABC_PATH, *damaged);
        EXPECT_ERROR(holds(ctx, store, "abc"), FW_ERROR_NOT_FOUND, "damaged");
        EXPECT_OK(put(ctx, store, "abc") && is_new && holds(ctx, store, "abc"));
    }
}

TEST(a_newer_format_is_refused_and_left_alone) {
    open_store(ctx, arena, NO_LIMITS);
    overwrite("format", "facewarp store 12\n");
    for (int i = 0; i < 2; i++)
        EXPECT_ERROR(fw_store_open(ctx, arena, ".", NO_LIMITS), FW_ERROR_IO, "facewarp store 12");
}

/* A limit on file size stands for the full disk. The writer gets an error, or in the second row dies mid-write. */
TEST_EACH(a_write_that_is_cut_short_leaves_no_mesh_and_loses_none, 2) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    EXPECT_OK(put(ctx, store, "older"));
    pid_t writer = fork();
    if (writer == 0) {
        signal(SIGXFSZ, row ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, 2});
        _exit(put(ctx, store, "abc") ? FW_OK : (int)ctx->error.code + 100);
    }
    int status;
    EXPECT(waitpid(writer, &status, 0) == writer);
    ck_assert_int_eq(row ? WTERMSIG(status) : WEXITSTATUS(status), row ? SIGXFSZ : FW_ERROR_STORE_FULL + 100);
    EXPECT(access(ABC_PATH, F_OK) != 0 && count_drafts() == (size_t)row);
    EXPECT_OK(holds(ctx, store, "older") && put(ctx, store, "abc") && holds(ctx, store, "abc"));
}

TEST(only_old_drafts_with_no_writer_are_cleared_away) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    fw_draft slow;
    EXPECT(fw_store_write_draft(store, fw_bytes_of("x"), &slow));
    const char *const paths[] = {"drafts/0123456789abcdef", "drafts/notes", slow.path, "drafts/fedcba9876543210"};
    for (size_t i = 0; i < 4; i++) {
        overwrite(paths[i], "x");
        EXPECT(utimensat(AT_FDCWD, paths[i], i < 3 ? (struct timespec[2]){0} : NULL, 0) == 0);
    }
    EXPECT_OK(fw_store_sweep(ctx, store));
    EXPECT(access(paths[0], F_OK) != 0 && count_drafts() == 3 && fw_draft_rename(&slow, "finished"));
}

static bool has_usage(fw_store *store, size_t meshes, size_t bytes) {
    fw_store_usage usage = fw_store_usage_of(store);
    return usage.meshes == meshes && usage.bytes == bytes;
}

TEST(the_quota_is_exact_and_shared) {
    fw_store_limits limits = {.quota = 5};
    fw_store *one = open_store(ctx, arena, limits);
    fw_store *other = fw_store_open(ctx, arena, ".", limits);
    fw_digest id = fw_digest_of(fw_bytes_of("abc"));
    EXPECT_OK(other && put(ctx, one, "abc") && has_usage(one, 1, 3));
    EXPECT_ERROR(put(ctx, other, "def"), FW_ERROR_STORE_FULL, "--store-quota");
    EXPECT_OK(put(ctx, other, "de") && has_usage(other, 2, 5) && put(ctx, one, "abc") && !is_new);
    EXPECT_ERROR(put(ctx, one, "f"), FW_ERROR_STORE_FULL, "holds 5 bytes, and 1 more would pass its quota of 5");
    EXPECT_OK(fw_store_remove(ctx, other, &id) && put(ctx, one, "def") && has_usage(one, 2, 5));
    EXPECT(count_drafts() == 0);
}

TEST(a_repair_needs_no_room_and_is_counted_once) {
    fw_store *store = open_store(ctx, arena, (fw_store_limits){.quota = 3});
    EXPECT_OK(put(ctx, store, "abc"));
    overwrite(ABC_PATH, "a");
    EXPECT_OK(put(ctx, store, "abc") && holds(ctx, store, "abc") && has_usage(store, 1, 3));
}

TEST_EACH(a_wrong_ledger_is_put_right_before_the_first_upload, 3) {
    EXPECT_OK(put(ctx, open_store(ctx, arena, (fw_store_limits){.quota = 3}), "abc"));
    overwrite("usage", row == 1 ? "more than sixteen bytes of nonsense" : "");
    EXPECT(row < 2 || unlink("usage") == 0);
    fw_store *store = fw_store_open(ctx, arena, ".", (fw_store_limits){.quota = 4});
    EXPECT_OK(store && has_usage(store, 1, 3) && put(ctx, store, "d"));
    EXPECT_ERROR(put(ctx, store, "e"), FW_ERROR_STORE_FULL, "--store-quota");
}

static void *sweep_shard_of_abc(void *store) {
    fw_context ctx;
    fw_context_init(&ctx);
    fw_store_sweep_shard(&ctx, store, 0xba);
    return NULL;
}

/* The sweep finds the mesh expired, and by the time it has the lock another replica has recorded a use. */
TEST(a_sweep_spares_a_mesh_that_is_used_under_its_eyes) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    EXPECT_OK(put(ctx, store, "abc"));
    fw_store sweeping = {.directory = store->directory, .limits.expiry = 2};
    struct stat mesh;
    while (stat(ABC_PATH, &mesh) == 0 && time(NULL) - mesh.st_ctime <= 2)
        usleep(10000);
    FW_SCOPED_LEDGER(ledger, store);
    pthread_t thread;
    EXPECT_OK(fw_ledger_lock(ctx, &ledger) && pthread_create(&thread, NULL, sweep_shard_of_abc, &sweeping) == 0);
    usleep(100000);
    EXPECT(utimensat(AT_FDCWD, ABC_PATH, NULL, 0) == 0 && stat(ABC_PATH, &mesh) == 0);
    fw_ledger_unlock(&ledger);
    pthread_join(thread, NULL);
    EXPECT(access(ABC_PATH, F_OK) == 0 || time(NULL) - mesh.st_ctime > 2);
}

TEST(a_lock_that_is_never_freed_holds_no_upload_past_its_deadline) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    EXPECT_OK(put(ctx, store, "abc"));
    FW_SCOPED_LEDGER(ledger, store);
    EXPECT_OK(fw_ledger_lock(ctx, &ledger) && holds(ctx, store, "abc"));
    ctx->deadline = fw_now() + 0.01;
    EXPECT_ERROR(put(ctx, store, "def"), FW_ERROR_DEADLINE_EXCEEDED, "deadline");
    EXPECT(count_drafts() == 0);
}

TEST(pages_list_each_file_once_in_order) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    const char *text = "0123456789";
    for (size_t i = 0; i < 10; i++)
        EXPECT_OK(put(ctx, store, text + i));
    fw_store_item items[13];
    size_t total = 0;
    for (size_t count = 3; count == 3 && total <= 10; total += count)
        EXPECT_OK(fw_store_list(ctx, store, total ? &items[total - 1].id : NULL, items + total, &count));
    EXPECT(total == 10);
    for (size_t i = 0; i < total; i++) {
        fw_digest id = fw_digest_of(fw_bytes_of(text + 10 - items[i].size));
        EXPECT(fw_digest_equal(&id, &items[i].id) && (i == 0 || memcmp(&items[i - 1].id, &id, sizeof id) < 0));
    }
}

/* The bytes cannot be read, so a store that tried to write them would fail in another way, and fill nothing. */
TEST(refuses_an_upload_that_would_just_fit_the_disk) {
    fw_store *store = open_store(ctx, arena, NO_LIMITS);
    void *unreadable = mmap(NULL, FW_KIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct statvfs disk;
    EXPECT(unreadable != MAP_FAILED && statvfs(".", &disk) == 0);
    fw_bytes upload = {unreadable, disk.f_bavail * disk.f_frsize - FW_MIB};
    EXPECT_ERROR(fw_store_put(ctx, store, &(fw_digest){0}, upload, &is_new), FW_ERROR_STORE_FULL, "kept free");
    munmap(unreadable, FW_KIB);
}
