#include "cli/serve.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "cli/options.h"
#include "formats/json/reader.h"
#include "runtime/allocator.h"

static const char *default_store(fw_context *ctx, fw_arena *arena) {
    FW_SCOPED_BUFFER(path, ctx);
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (data && data[0] == '/') {
        fw_buffer_printf(&path, "%s/facewarp", data);
    } else if (home && home[0]) {
        fw_buffer_printf(&path, "%s/.local/share/facewarp", home);
    } else {
        fw_set_error(ctx, FW_ERROR_IO, "HOME is not set, so name a folder with --store");
        return NULL;
    }
    return fw_buffer_keep(ctx, &path, arena);
}

static void prepare_process(sigset_t *stop_signals) {
    /* Blocked before any thread starts, so that only sigwait sees them. */
    sigemptyset(stop_signals);
    sigaddset(stop_signals, SIGINT);
    sigaddset(stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* The store chooses who may read its files, and a stricter mask would lock out replicas that share it. */
    umask(S_IRWXO);

    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static void name_server_limits(fw_options *options) {
    const fw_server_settings *server = &options->server;
    const fw_named_limit limits[FW_LENGTH(options->service.caller_limits)] = {
        {"max_connections", server->max_connections},
        {"idle_timeout", server->idle_timeout},
        {"min_rate", server->min_rate},
        {"shutdown_delay", server->shutdown_delay},
        {"shutdown_grace", server->shutdown_grace},
    };
    memcpy(options->service.caller_limits, limits, sizeof limits);
}

static fw_server *start(fw_context *ctx, fw_arena *arena, fw_options *options) {
    name_server_limits(options);
    if (!options->service.store)
        options->service.store = default_store(ctx, arena);
    fw_service *service = options->service.store ? fw_service_create(ctx, arena, &options->service) : NULL;
    fw_pool *pool = service ? fw_pool_create(ctx, arena, options->service.workers, options->service.queue) : NULL;
    return pool ? fw_server_start(ctx, arena, &options->server, service, pool) : NULL;
}

/* At every log level, since with --port 0 nothing else tells the address. */
static void announce(const fw_server *server, const fw_service_settings *settings) {
    char message[1024];
    snprintf(message, sizeof message, "facewarp " FW_VERSION " is listening on %s (%zu workers, %s, store %s)",
             fw_server_url(server), settings->workers,
             FW_VECTOR_PATH_NAMES[fw_vector_path_resolve(settings->vector_path)], settings->store);
    fw_log_fields(FW_LOG_INFO, message, &(fw_log_field){"url", .text = fw_server_url(server)}, 1);
}

fw_exit_code fw_serve_command(char **arguments) {
    if (fw_asks_for_help(arguments)) {
        puts("Usage: facewarp serve [options]\n\nServes the HTTP API. A flag wins over its variable.\n"
             "A SIZE is in bytes, or ends in K, M or G (powers of 1024).\n");
        fw_print_options(stdout, true);
        return FW_EXIT_OK;
    }
    fw_context ctx;
    fw_options options;
    fw_context_init(&ctx);
    if (!fw_read_server_options(&ctx, arguments, &options))
        return fw_exit_with_error(&ctx, FW_EXIT_USAGE);

    FW_SCOPED_ARENA(log_arena);
    FW_SCOPED_ARENA(arena);
    sigset_t stop_signals;
    prepare_process(&stop_signals);
    fw_json_allow_stopping();
    fw_allocator_tune(options.service.memory, options.service.workers);
    if (!fw_log_start(&ctx, &log_arena, &options.log))
        return fw_exit_with_error(&ctx, FW_EXIT_FAILURE);
    fw_server *server = start(&ctx, &arena, &options);
    if (!server) {
        fw_log(FW_LOG_ERROR, "%s", ctx.error.detail);
        return FW_EXIT_FAILURE;
    }
    if (fw_server_is_exposed(server))
        fw_log(FW_LOG_WARNING, "there is no token, so whoever reaches this port can use the server and delete stored "
                               "meshes; set FACEWARP_TOKEN or --token-file");
    announce(server, &options.service);
    int received = 0;
    sigwait(&stop_signals, &received);
    fw_log(FW_LOG_INFO, "stopping on %s", received == SIGINT ? "SIGINT" : "SIGTERM");
    fw_server_drain(server, &stop_signals);
    fw_arena_release(&arena);
    fw_log(FW_LOG_INFO, "stopped");
    return FW_EXIT_OK;
}
