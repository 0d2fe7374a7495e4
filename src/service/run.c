#include "service/run.h"

#include <stdio.h>

#include "service/fields/gather.h"
#include "service/fields/request.h"
#include "service/parts.h"
#include "service/replies/report.h"

/* Adds the stage that is running to the reply's timing. */
static void end_stage(fw_call *call) {
    double now = fw_now();
    size_t microseconds = (size_t)(1e6 * (now - call->stage_start));
    char *timing = call->reply->timing;
    size_t used = strlen(timing);
    if (call->stage)
        snprintf(timing + used, sizeof call->reply->timing - used, "%s%s;dur=%zu.%03zu", used ? ", " : "", call->stage,
                 microseconds / 1000, microseconds % 1000);
    call->stage_start = now;
}

static void begin_stage(void *self, const char *stage) {
    fw_call *call = self;
    end_stage(call);
    call->stage = stage;
    const fw_progress *progress = &call->request->progress;
    if (progress->begin_stage)
        progress->begin_stage(progress->self, stage);
}

static bool run(fw_call *call, const fw_operation *operation) {
    fw_op_stage(&call->op, "decode");
    fw_list_accepted_fields(operation, &call->accepted);
    if (!fw_check_running(call->ctx) || !fw_gather_fields(call) || !fw_decode_table(call, FW_COMMON_FIELDS, &call->op))
        return false;
    if (!operation->run(call)) {
        fw_explain_missing_field(call);
        return false;
    }
    end_stage(call);

    fw_reply *reply = call->reply;
    if (call->request->wants_findings)
        fw_put_findings(&call->op.findings, &reply->findings);
    return fw_op_passes(&call->op) && fw_buffer_check(call->ctx, &reply->body) &&
           fw_buffer_check(call->ctx, &reply->summary) && fw_buffer_check(call->ctx, &reply->findings);
}

bool fw_service_run(fw_context *ctx, fw_service *service, const fw_operation *operation, const fw_request *request,
                    fw_reply *reply) {
    FW_SCOPED_ARENA(arena);
    ctx->limits = service->settings.limits;
    reply->body.budget = reply->summary.budget = reply->findings.budget = ctx->budget;
    fw_call call = {.ctx = ctx,
                    .arena = &arena,
                    .service = service,
                    .request = request,
                    .reply = reply,
                    .op = {.ctx = ctx,
                           .arena = &arena,
                           .held = &arena,
                           .solvers = service->solvers,
                           .meshes = service->meshes,
                           .vector_path = service->settings.vector_path,
                           .progress = {begin_stage, &call}},
                    .table = operation->fields,
                    .stage_start = fw_now()};
    bool ok = run(&call, operation);
    reply->cache = call.op.cache_outcome;
    if (!ok)
        reply->stream = (fw_stream){0};
    if (reply->stream.next) {
        reply->arena = arena;
        arena = (fw_arena){0};
    }
    return ok;
}
