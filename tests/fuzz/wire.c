/* Bytes on a connection, for what only a live server reads: framing, the query, and the headers that grant access.
 * An input is all that a client sends. The servers run in this process, on a free port of the loopback address. */
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "fuzz.h"
#include "http/server.h"

#define TOKEN "sesame"
#define MAX_REPLY FW_MIB
#define PATIENCE_SECONDS 60

typedef struct live_server {
    fw_service *service;
    uint16_t port;
} live_server;

/* Stopping a server takes far longer than a request, so they last as long as the process. */
static fw_arena lasting;

static void stop_servers(void) {
    fw_arena_release(&lasting);
}

static live_server start_server(const fw_limits *limits, const char *token) {
    fw_context context;
    fw_context *ctx = &context;
    fw_context_init(ctx);
    fw_service_settings service_settings = {.limits = *limits,
                                            .max_body = 64 * FW_KIB,
                                            .workers = 1,
                                            .queue = 4,
                                            .job_timeout = 10,
                                            .memory = 32 * FW_MIB,
                                            .store = fuzz_temporary_directory(ctx, &lasting),
                                            .store_quota = 4 * FW_KIB};
    fw_server_settings settings = {
        .host = "127.0.0.1", .max_connections = 16, .idle_timeout = PATIENCE_SECONDS * 2, .token = token};
    REQUIRE(fw_origins_add(ctx, &settings.cors_origins, "https://friend.example"));
    fw_service *service = fw_service_create(ctx, &lasting, &service_settings);
    fw_pool *pool = service ? fw_pool_create(ctx, &lasting, 1, service_settings.queue) : NULL;
    fw_server *server = pool ? fw_server_start(ctx, &lasting, &settings, service, pool) : NULL;
    REQUIRE(server && atexit(stop_servers) == 0);
    return (live_server){service, (uint16_t)strtoul(strrchr(fw_server_url(server), ':') + 1, NULL, 10)};
}

/* Sends everything, and reads until the server hangs up, which it must. */
static void converse(fw_context *ctx, uint16_t port, fw_bytes input, fw_buffer *reply) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS}, sizeof(struct timeval));
    REQUIRE(TEMP_FAILURE_RETRY(connect(client, (struct sockaddr *)&address, sizeof address)) == 0);
    send(client, input.data, input.size, MSG_NOSIGNAL);
    shutdown(client, SHUT_WR);
    char piece[4096];
    ssize_t size = 0;
    while (reply->size < MAX_REPLY && (size = TEMP_FAILURE_RETRY(recv(client, piece, sizeof piece, 0))) > 0)
        fw_buffer_append(reply, piece, (size_t)size);
    REQUIRE(size >= 0 || errno == ECONNRESET);
    close(client);
}

static bool contains(fw_bytes text, const char *words) {
    return memmem(text.data, text.size, words, strlen(words));
}

/* The status of the first reply that is not an interim one, or 0. Nothing of the request may break its headers. */
static long check_head(fw_context *ctx, fw_bytes reply, bool may_work) {
    long status = 0;
    while (status < 200 && contains(reply, "\r\n\r\n")) {
        REQUIRE(fw_starts_with(reply, "HTTP/1."));
        status = strtol(fw_next_line(&reply).data + strlen("HTTP/1.1"), NULL, 10);
        for (fw_bytes line; (line = fw_next_line(&reply)).size > 0;) {
            REQUIRE(contains(line, ": ") && (may_work || !fw_starts_with(line, "Server-Timing:")));
            for (size_t i = 0; i < line.size; i++)
                REQUIRE(line.data[i] >= ' ' && line.data[i] <= '~');
        }
    }
    REQUIRE(status != 500);
    return status < 200 ? 0 : status;
}

bool fuzz_wire(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    (void)arena;
    static live_server servers[2];
    bool is_locked = contains(input, "Authorization");
    live_server *server = &servers[is_locked];
    if (!server->service)
        *server = start_server(&ctx->limits, is_locked ? TOKEN : NULL);
    FW_SCOPED_BUFFER(reply, ctx);
    converse(ctx, server->port, input, &reply);
    long status = check_head(ctx, fw_buffer_bytes(&reply), !is_locked || contains(input, TOKEN));
    /* The server may hang up just before it frees the request. */
    for (double until = fw_now() + PATIENCE_SECONDS; server->service->memory.used > 0; usleep(100))
        REQUIRE(fw_now() < until);
    return status >= 200 && status < 400;
}
