#include "http/server.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "http/clients.h"
#include "http/dispatch.h"
#include "http/tls.h"

/* Bounds a request's headers. Less slows uploads; more slows small requests, since libmicrohttpd clears it for each. */
#define CONNECTION_MEMORY (64 * FW_KIB)

/* For the refusals of cancelled work to reach their clients. */
#define FAREWELL_SECONDS 1.0

struct fw_server {
    fw_server_state shared;
    struct MHD_Daemon *daemon;
    char url[NI_MAXHOST + 32];
    bool is_exposed;
};

static int listen_at(const struct addrinfo *address) {
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    int error = errno;
    close(listener);
    errno = error;
    return -1;
}

static bool is_loopback(const struct addrinfo *address) {
    char host[NI_MAXHOST] = "";
    getnameinfo(address->ai_addr, address->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    return strcmp(host, "::1") == 0 || fw_starts_with(fw_bytes_of(host), "127.") ||
           fw_starts_with(fw_bytes_of(host), "::ffff:127.");
}

static int open_listener(fw_context *ctx, const fw_server_settings *settings, bool has_token, bool *is_exposed) {
    char port[16];
    snprintf(port, sizeof port, "%zu", settings->port);
    struct addrinfo *addresses = NULL;
    int failure = getaddrinfo(settings->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    int listener = -1;
    *is_exposed = !failure && !has_token && !is_loopback(addresses);
    if (*is_exposed && !settings->is_open)
        fw_set_error(ctx, FW_ERROR_MISSING_FIELD,
                     "other machines can reach %s, so the server needs a token: set FACEWARP_TOKEN or --token-file. To "
                     "let in anyone who reaches the port, set FACEWARP_OPEN=1 or --open",
                     settings->host);
    else if (failure || (listener = listen_at(addresses)) < 0)
        fw_set_error(ctx, FW_ERROR_IO, "cannot listen on %s port %s: %s", settings->host, port,
                     failure ? gai_strerror(failure) : strerror(errno));
    if (!failure)
        freeaddrinfo(addresses);
    return listener;
}

static void describe_listener(fw_server *server, int listener) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[8] = "";
    if (getsockname(listener, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(server->url, sizeof server->url, address.ss_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s",
             server->shared.settings.tls_certificate ? "https" : "http", host, port);
}

/* False if one of the signals came. */
static bool nap(const sigset_t *signals) {
    return sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = 5000000}) < 0;
}

static bool has_open_exchanges(fw_server_state *shared) {
    pthread_mutex_lock(&shared->lock);
    bool has_any = !LIST_EMPTY(&shared->open);
    pthread_mutex_unlock(&shared->lock);
    return has_any;
}

void fw_server_drain(fw_server *server, const sigset_t *signals) {
    fw_server_state *shared = &server->shared;
    shared->is_draining = true;
    double until = fw_now() + (double)shared->settings.shutdown_delay;
    while (fw_now() < until)
        if (!nap(signals))
            return;
    shared->is_stopping = true;
    until = fw_now() + (double)shared->settings.shutdown_grace;
    while (has_open_exchanges(shared) && fw_now() < until)
        if (!nap(signals))
            return;
}

/* Waits until no worker has an exchange, and either none is open or the time is up. */
static void wait_for_exchanges(fw_server_state *shared, double seconds) {
    double until = fw_now() + seconds;
    for (bool is_waiting = true; is_waiting;) {
        pthread_mutex_lock(&shared->lock);
        is_waiting = (!LIST_EMPTY(&shared->open) && fw_now() < until) || shared->working > 0;
        pthread_mutex_unlock(&shared->lock);
        if (is_waiting)
            usleep(5000);
    }
}

/* libmicrohttpd aborts if it is stopped with a connection suspended, so every worker must have handed back first. */
static void stop(void *argument) {
    fw_server *server = argument;
    fw_server_state *shared = &server->shared;
    pthread_mutex_lock(&shared->lock);
    shared->is_draining = true;
    shared->is_stopping = true;
    shared->is_closed = true;
    for (fw_exchange *exchange = LIST_FIRST(&shared->open); exchange; exchange = LIST_NEXT(exchange, link))
        fw_context_stop(&exchange->ctx, FW_ERROR_SHUTTING_DOWN);
    pthread_mutex_unlock(&shared->lock);
    wait_for_exchanges(shared, 0);
    wait_for_exchanges(shared, FAREWELL_SECONDS);
    MHD_stop_daemon(server->daemon);
}

fw_server *fw_server_start(fw_context *ctx, fw_arena *arena, const fw_server_settings *settings, fw_service *service,
                           fw_pool *pool) {
    fw_token token;
    fw_tls_identity tls;
    if (!fw_token_load(ctx, settings->token, settings->token_file, &token) ||
        !fw_tls_load(ctx, arena, settings->tls_certificate, settings->tls_key, &tls))
        return NULL;
    fw_server *server = FW_NEW(ctx, arena, fw_server, 1);
    fw_linger *linger = server ? fw_linger_create(ctx, arena) : NULL;
    int listener = linger ? open_listener(ctx, settings, token.is_set, &server->is_exposed) : -1;
    if (listener < 0)
        return NULL;
    server->shared =
        (fw_server_state){.service = service, .pool = pool, .linger = linger, .lock = PTHREAD_MUTEX_INITIALIZER};
    server->shared.settings = *settings;
    server->shared.token = token;
    describe_listener(server, listener);
    if (!fw_watch_clients(ctx, arena, &server->shared)) {
        close(listener);
        return NULL;
    }
    struct MHD_OptionItem tls_options[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, tls.certificate},
                                           {MHD_OPTION_HTTPS_MEM_KEY, 0, tls.key},
                                           {MHD_OPTION_HTTPS_PRIORITIES, 0, FW_TLS_PRIORITIES},
                                           {MHD_OPTION_END, 0, NULL}};
    if (!tls.key)
        tls_options[0].option = MHD_OPTION_END;
    /* With epoll, closed uploads linger and quiescing can abort. */
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (tls.key ? MHD_USE_TLS : 0), 0, NULL, NULL,
        fw_exchange_advance, &server->shared, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED,
        fw_exchange_end, &server->shared, MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)settings->max_connections + FW_SPARE_CONNECTIONS,
        MHD_OPTION_NOTIFY_CONNECTION, fw_note_connection, &server->shared, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)settings->idle_timeout, MHD_OPTION_ARRAY, tls_options, MHD_OPTION_END);
    if (!server->daemon) {
        fw_set_error(ctx, FW_ERROR_IO, "libmicrohttpd did not start");
        return NULL;
    }
    return fw_arena_defer(ctx, arena, stop, server) ? server : NULL;
}

const char *fw_server_url(const fw_server *server) {
    return server->url;
}

bool fw_server_is_exposed(const fw_server *server) {
    return server->is_exposed;
}
