/* Requests on whole heads allocate too often to be run again for each refusal, as in no_memory.c. So each runs once,
 * and forks at the first allocation from each place in the code. One copy is refused it, and one is cancelled there.
 * That takes minutes under a sanitizer, so only some places are tried unless ALL_PLACES is set. */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/digest.h"
#include "fixtures.h"
#include "formats/mesh_file.h"
#include "requests.h"

enum {
    PLACE_DEPTH = 7, /* of the calls that tell one place from another, the allocator's own included */
    QUICK_STEP = 8,
    MAX_PLACES = 4096
};

typedef struct scenario {
    const fw_operation *operation;
    form parts; /* "<name" stands for a fixture or a path, and "<name.glb.fbx" for that as FBX */
} scenario;

#define HEAD "<api/examples/meshes/head.obj"
#define OTHER_HEAD "<api/examples/meshes/other_head.obj"
#define JAW "<api/examples/meshes/jaw_open.obj"
#define OWN_SOURCE "source", HEAD, "shapes", "{\"name\": \"jawOpen\", \"mesh\": \"@jaw\"}", "jaw", JAW

static const scenario SCENARIOS[] = {
    {&FW_RIG, {"mesh", "<character.glb"}},
    {&FW_RIG, {"mesh", "<sealed.glb", "sets", "visemes"}},
    {&FW_RIG, {"mesh", "<sealed.glb.fbx", OWN_SOURCE}},
    {&FW_RIG, {"mesh", "<sealed.obj", OWN_SOURCE, "format", "zip"}},
    {&FW_SHAPES, {"mesh", HEAD, "add", JAW, "mirror", "other=jaw_open", "split", "other", "format", "fbx"}},
    {&FW_LANDMARKS, {"mesh", "<closed_eyes.glb", "format", "slicer"}},
    {&FW_WRAP, {"mesh", OTHER_HEAD, "reference", HEAD, "as_shape", "scan"}},
    {&FW_PREVIEW, {"mesh", "<other_character.glb", "size", "64"}},
};

static struct {
    fw_context *job;
    void *places[MAX_PLACES][PLACE_DEPTH];
    size_t place_count;
    fw_error_code fault; /* that this copy has met; FW_OK in the original */
    int pipe[2];         /* for the digests of copies that got an answer after all */
} sweep;

static bool is_new_place(void) {
    void **place = sweep.places[sweep.place_count];
    backtrace(place, PLACE_DEPTH);
    for (size_t i = 0; i < sweep.place_count; i++)
        if (memcmp(sweep.places[i], place, sizeof *sweep.places) == 0)
            return false;
    EXPECT(++sweep.place_count < MAX_PLACES);
    return true;
}

static bool fork_at_new_place(void) {
    static const fw_error_code FAULTS[] = {FW_ERROR_OUT_OF_MEMORY, FW_ERROR_CANCELLED};
    if (sweep.fault != FW_OK || !is_new_place() || (sweep.place_count % QUICK_STEP != 0 && !getenv("ALL_PLACES")))
        return false;
    for (size_t i = 0; i < FW_LENGTH(FAULTS); i++) {
        pid_t copy = fork();
        if (copy == 0) {
            sweep.fault = FAULTS[i];
            if (sweep.fault == FW_ERROR_CANCELLED)
                fw_context_stop(sweep.job, sweep.fault);
            return sweep.fault == FW_ERROR_OUT_OF_MEMORY;
        }
        int status = -1;
        if (waitpid(copy, &status, 0) != copy || status != 0) {
            backtrace_symbols_fd(sweep.places[sweep.place_count - 1], PLACE_DEPTH, STDERR_FILENO);
            ck_abort_msg("%s at the place above ended with status %#x", fw_error_name(FAULTS[i]), status);
        }
    }
    return false;
}

static fw_bytes load(fw_context *ctx, fw_arena *arena, const char *name) {
    const char *ending = strstr(name, ".glb.fbx");
    if (!ending)
        return read_fixture(ctx, arena, name);
    FW_SCOPED_BUFFER(file, ctx);
    const fw_mesh *mesh = fixture_mesh(ctx, arena, fw_arena_copy(ctx, arena, fw_bytes_between(name, ending + 4)));
    EXPECT_OK(fw_write_mesh(ctx, mesh, &(fw_write_options){.format = FW_FORMAT_FBX}, &file));
    size_t size = file.size;
    return (fw_bytes){fw_buffer_keep(ctx, &file, arena), size};
}

static fw_request request_with_files(fw_context *ctx, fw_arena *arena, const form parts) {
    fw_part *made = FW_NEW(ctx, arena, fw_part, MAX_FORM_PARTS);
    size_t count = 0;
    for (; parts[2 * count]; count++) {
        const char *content = parts[2 * count + 1];
        made[count] = content[0] == '<'
                          ? (fw_part){parts[2 * count], basename(content + 1), .content = load(ctx, arena, content + 1)}
                          : (fw_part){parts[2 * count], .content = fw_bytes_of(content)};
    }
    return (fw_request){.parts = made, .part_count = count};
}

TEST_EACH(work_on_heads_may_fail_or_be_cancelled_anywhere, FW_LENGTH(SCENARIOS)) {
    fw_request request = request_with_files(ctx, arena, SCENARIOS[row].parts);
    fw_service *service = start_service(ctx, arena, NULL);
    fw_budget share;
    fw_budget_share(&share, &service->memory);
    fw_context job;
    fw_context_init(&job);
    job.budget = &share;
    sweep.job = &job;
    EXPECT(pipe(sweep.pipe) == 0);

    fw_buffer result = {0};
    service->memory.is_refused = fork_at_new_place;
    bool ok = answer(&job, service, SCENARIOS[row].operation, &request, &result);
    service->memory.is_refused = NULL;
    fw_digest digest = fw_digest_of(fw_buffer_bytes(&result));
    fw_buffer_release(&result);

    /* The original and every copy come here. */
    while (fw_cache_shed(service->solvers) || fw_cache_shed(service->meshes)) {
    }
    bool is_sound = service->memory.used == 0 && (ok || (sweep.fault != FW_OK && job.error.code == sweep.fault));
    if (!is_sound)
        fprintf(stderr, "%zu bytes are still charged after %s: %s\n", (size_t)service->memory.used,
                fw_error_name(job.error.code), job.error.detail);
    if (sweep.fault != FW_OK)
        _exit(!is_sound || (ok && write(sweep.pipe[1], &digest, sizeof digest) < 0));
    EXPECT(is_sound && sweep.place_count > 50);

    close(sweep.pipe[1]);
    for (fw_digest other; read(sweep.pipe[0], &other, sizeof other) > 0;)
        EXPECT_MSG(fw_digest_equal(&other, &digest), "a fault that went unreported changed the answer");
    close(sweep.pipe[0]);
}
