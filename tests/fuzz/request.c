/* Whole requests. An input is a line such as "POST /v1/deform?kernel=linear", and then the body: JSON, a file, or a
 * form with the boundary "b". So that inputs stay short, "@dome", "@smile" and "@other" cite ready-made meshes, and
 * /v1/meshes/dome is in the store. */
#include "base/text.h"
#include "formats/json/reader.h"
#include "fuzz.h"
#include "http/multipart.h"
#include "http/routes.h"
#include "service/run.h"

#define DEADLINE_SECONDS 10
#define MAX_STREAMED_BYTES FW_MIB

typedef struct stock_mesh {
    const char *reference;
    int side;
    double height;
} stock_mesh;

static const stock_mesh STOCK[] = {{"@dome", 5, 1}, {"@smile", 5, 1.3}, {"@other", 4, 0.9}};

/* A cap over the square from -1 to 1, whose first row of quads is the group "lips". */
static fw_bytes stock_file(fw_context *ctx, fw_arena *arena, const stock_mesh *stock) {
    FW_SCOPED_BUFFER(text, ctx);
    int side = stock->side;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            double x = 2.0 * column / (side - 1) - 1, y = 2.0 * row / (side - 1) - 1;
            fw_buffer_printf(&text, "v %g %g %g\n", x, y, stock->height * (1 - (x * x + y * y) / 4));
        }
    }
    for (int v = 1; v < side * (side - 1); v++)
        if (v % side != 0)
            fw_buffer_printf(&text, "g %s\nf %d %d %d %d\n", v < side ? "lips" : "skin", v, v + 1, v + side + 1,
                             v + side);
    return fuzz_exact_copy(ctx, arena, fw_buffer_bytes(&text));
}

static void add_part(fw_buffer *parts, fw_part part) {
    fw_buffer_append(parts, &part, sizeof part);
}

static bool gather_parts(fw_context *ctx, fw_arena *arena, const fw_route *route, fw_bytes query, fw_bytes body,
                         fw_buffer *parts) {
    if (route->body_part && fw_starts_with(body, "--b")) {
        if (!fw_split_multipart(ctx, arena, "multipart/form-data; boundary=b", body, parts))
            return false;
    } else if (route->body_part && body.size > 0) {
        add_part(parts, (fw_part){.name = route->body_part, .content = body});
    }
    while (query.size > 0) {
        fw_bytes value = fw_next_piece(&query, '&');
        const char *name = fw_arena_copy(ctx, arena, fw_next_piece(&value, '='));
        add_part(parts, (fw_part){.name = name, .content = fuzz_exact_copy(ctx, arena, value), .is_text = true});
    }
    for (const stock_mesh *stock = STOCK; stock < STOCK + FW_LENGTH(STOCK); stock++)
        if (memmem(body.data, body.size, stock->reference, strlen(stock->reference)))
            add_part(parts, (fw_part){.name = stock->reference + 1, .content = stock_file(ctx, arena, stock)});
    return true;
}

static fw_service *create_service(fw_context *ctx, fw_arena *arena, bool has_store) {
    fw_service_settings settings = {.limits = ctx->limits,
                                    .max_body = FW_MIB,
                                    .workers = 1,
                                    .memory = 32 * FW_MIB,
                                    .solver_cache = FW_MIB,
                                    .mesh_cache = FW_MIB};
    settings.store = has_store ? fuzz_temporary_directory(ctx, arena) : NULL;
    fw_service *service = fw_service_create(ctx, arena, &settings);
    REQUIRE(service);
    return service;
}

static const char *store_dome(fw_context *ctx, fw_arena *arena, fw_service *service) {
    fw_bytes file = stock_file(ctx, arena, &STOCK[0]);
    fw_digest id = fw_digest_of(file);
    bool is_new = false;
    REQUIRE(fw_store_put(ctx, service->store, &id, file, &is_new));
    return fw_arena_copy(ctx, arena, fw_bytes_of(fw_digest_format(&id).hex));
}

static void check_json(fw_context *ctx, fw_bytes text) {
    FW_SCOPED_ARENA(scratch);
    REQUIRE(fw_json_parse(ctx, &scratch, text));
}

static void check_stream(fw_context *ctx, const fw_stream *stream) {
    FW_SCOPED_BUFFER(piece, ctx);
    for (size_t sent = 0; sent < fw_min_size(stream->size, MAX_STREAMED_BYTES); sent += piece.size) {
        piece.size = 0;
        if (!fuzz_outcome(ctx, stream->next(ctx, stream->state, &piece)))
            return;
        REQUIRE(piece.size > 0 && sent + piece.size <= stream->size);
    }
}

static void check_reply(fw_context *ctx, fw_arena *arena, const fw_reply *reply) {
    fw_bytes body = fw_buffer_bytes(&reply->body);
    for (size_t i = 0; i < reply->summary.size; i++)
        REQUIRE(reply->summary.data[i] >= ' ' && reply->summary.data[i] <= '~'); /* it goes into a header */
    if (reply->summary.size > 0)
        check_json(ctx, fw_buffer_bytes(&reply->summary));
    if (reply->stream.next) {
        check_stream(ctx, &reply->stream);
        return;
    }
    REQUIRE((reply->media_type != NULL) == (body.size > 0));
    for (fw_format format = 0; reply->media_type && format < FW_FORMAT_F32; format++) {
        if (strcmp(reply->media_type, fw_format_info_of(format)->media_type) != 0)
            continue;
        if (format == FW_FORMAT_JSON && !fw_starts_with(body, "{\"vertices\":["))
            check_json(ctx, body);
        else
            fuzz_read_back(ctx, arena, body, format);
    }
}

static bool run(fw_context *outer, fw_arena *arena, fw_service *service, const fw_operation *operation,
                const fw_request *request) {
    fw_budget share;
    fw_budget_share(&share, &service->memory);
    fw_context job;
    fw_context *ctx = &job;
    fw_context_init(ctx);
    ctx->budget = &share;
    ctx->deadline = fw_now() + DEADLINE_SECONDS;
    fw_reply reply = {0};
    bool ok = fuzz_outcome(ctx, fw_service_run(ctx, service, operation, request, &reply));
    ctx->budget = outer->budget;
    if (ok)
        check_reply(ctx, arena, &reply);
    fw_reply_release(&reply);
    REQUIRE(share.used == 0);
    return ok;
}

bool fuzz_request(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    FW_SCOPED_BUFFER(parts, ctx);
    fw_bytes line = fw_next_piece(&input, '\n');
    const char *method = fw_arena_copy(ctx, arena, fw_next_piece(&line, ' '));
    const char *path = fw_arena_copy(ctx, arena, fw_next_piece(&line, '?'));
    fw_route_match match;
    if (!fuzz_outcome(ctx, fw_find_route(ctx, method, path, &match)) || !match.route->operation ||
        !fuzz_outcome(ctx, gather_parts(ctx, arena, match.route, line, input, &parts)))
        return false;
    fw_service *service = create_service(ctx, arena, fw_starts_with(fw_bytes_of(path), "/v1/meshes"));
    fw_request request = {.part_count = parts.size / sizeof(fw_part), .mesh_id = match.id};
    request.parts = fw_buffer_keep(ctx, &parts, arena);
    if (match.id && strcmp(match.id, "dome") == 0)
        request.mesh_id = store_dome(ctx, arena, service);
    return run(ctx, arena, service, match.route->operation, &request);
}
