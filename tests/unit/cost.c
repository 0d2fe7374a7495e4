/* The estimates of ops/cost.c against what requests really take. */
#include "fixtures.h"
#include "formats/mesh_file.h"
#include "requests.h"

#define HEAD "api/examples/meshes/other_head.obj"

static const struct {
    const char *field, *value;
    fw_format given_as;
} CASES[] = {
    {"format", "glb", FW_FORMAT_OBJ}, {"format", "glb", FW_FORMAT_GLB},  {"normals", "drop", FW_FORMAT_PLY},
    {"format", "fbx", FW_FORMAT_OBJ}, {"format", "json", FW_FORMAT_OBJ},
};

typedef struct outcome {
    size_t peak, foreseen;
    fw_error error;
    const char *last_stage;
} outcome;

static bool note_estimate(void *self, size_t bytes, UNUSED double seconds) {
    ((outcome *)self)->foreseen = bytes;
    return true;
}

static void note_stage(void *self, const char *stage) {
    ((outcome *)self)->last_stage = stage;
}

static outcome rig_within(fw_context *ctx, fw_request request, size_t memory) {
    FW_SCOPED_ARENA(own);
    fw_service *service = start_service(ctx, &own, NULL);
    service->memory.limit = memory;
    fw_budget share;
    fw_budget_share(&share, &service->memory);
    outcome result = {0};
    fw_context job;
    fw_context_init(&job);
    job.budget = &share;
    job.admission = (fw_admission){note_estimate, &result};
    request.progress = (fw_progress){note_stage, &result};
    fw_buffer reply = {0};
    answer(&job, service, &FW_RIG, &request, &reply);
    fw_buffer_release(&reply);
    result.peak = service->memory.peak;
    result.error = job.error;
    return result;
}

static fw_request fine_head(fw_context *ctx, fw_arena *arena, int row) {
    FW_SCOPED_BUFFER(file, ctx);
    const fw_mesh *mesh = subdivide(ctx, arena, fixture_mesh(ctx, arena, HEAD));
    EXPECT_OK(fw_write_mesh(ctx, mesh, &(fw_write_options){.format = CASES[row].given_as}, &file));
    fw_request request = request_of(ctx, arena, (form){"mesh", "", CASES[row].field, CASES[row].value}, 0);
    size_t size = file.size;
    ((fw_part *)request.parts)->content = (fw_bytes){fw_buffer_keep(ctx, &file, arena), size};
    return request;
}

TEST_EACH(the_estimate_is_near_and_refuses_nothing_that_fits, FW_LENGTH(CASES)) {
    fw_request request = fine_head(ctx, arena, row);
    outcome ample = rig_within(ctx, request, 4 * FW_GIB);
    EXPECT_MSG(ample.error.code == FW_OK && ample.foreseen > ample.peak / 2 && ample.foreseen < 2 * ample.peak,
               "%zu bytes were foreseen and %zu used. %s", ample.foreseen, ample.peak, ample.error.detail);
    outcome tight = rig_within(ctx, request, fw_budget_limit_for(ample.peak));
    EXPECT_MSG(tight.error.code == FW_OK, "%s", tight.error.detail);
}

TEST(what_cannot_fit_is_refused_before_the_work_and_told_its_need) {
    outcome refused = rig_within(ctx, fine_head(ctx, arena, 0), 8 * FW_MIB);
    EXPECT_MSG(refused.error.code == FW_ERROR_LIMIT_EXCEEDED && strstr(refused.error.detail, "probably about") &&
                   strcmp(refused.last_stage, "decode") == 0,
               "in %s: %s", refused.last_stage, refused.error.detail);
}

TEST(a_need_that_could_never_fit_is_no_reason_to_retry_though_memory_was_freed_since) {
    fw_budget whole = {.limit = 16 * FW_MIB}, share;
    fw_budget_share(&share, &whole);
    EXPECT(fw_budget_charge(&share, 10 * FW_MIB) && !fw_budget_charge(&share, 10 * FW_MIB));
    fw_budget_refund(&share, 10 * FW_MIB);
    fw_context job = {.budget = &share};
    fw_set_memory_error(&job, 10 * FW_MIB);
    EXPECT(job.error.code == FW_ERROR_LIMIT_EXCEEDED && strstr(job.error.detail, "at least 20 MiB"));
}

TEST(a_buffer_may_grow_to_all_that_a_job_can_have) {
    fw_budget whole = {.limit = 16 * FW_MIB}, share;
    fw_budget_share(&share, &whole);
    fw_buffer buffer = {.budget = &share};
    while (fw_buffer_extend(&buffer, 100 * FW_KIB)) {
    }
    EXPECT(buffer.size == 153 * (100 * FW_KIB)); /* of 15 MiB */
    fw_buffer_release(&buffer);
}
