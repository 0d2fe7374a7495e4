#include "http/clients.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include "runtime/allocator.h"

#define TICK_MICROSECONDS 50000
/* A younger connection may be about to speak, and a shorter job is not worth cancelling. */
#define GRACE_SECONDS 0.25

struct fw_client {
    LIST_ENTRY(fw_client) link;
    int socket;
    fw_exchange *exchange; /* NULL between requests */
    double since;          /* when the stretch began in which it must keep up the rate */
    size_t bytes_before;
    bool is_cut, was_probed;
};

static size_t bytes_moved(const fw_client *client) {
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    getsockopt(client->socket, IPPROTO_TCP, TCP_INFO, &info, &size);
    return info.tcpi_bytes_received + info.tcpi_bytes_acked;
}

/* All that follows needs the shared lock, but for the functions that take it. */
static void start_stretch(fw_client *client) {
    client->since = fw_now();
    client->bytes_before = bytes_moved(client);
}

static bool is_slow(const fw_server_state *shared, const fw_client *client, double now) {
    return (double)(bytes_moved(client) - client->bytes_before) <
           (double)shared->settings.min_rate * (now - client->since);
}

static bool waits_for_worker(const fw_client *client) {
    return client->exchange && (client->exchange->is_with_worker || client->exchange->outflow.is_awaited);
}

/* libmicrohttpd then finds the socket dead, and closes it. */
static void cut(fw_server_state *shared, fw_client *client) {
    shutdown(client->socket, SHUT_RDWR);
    client->is_cut = true;
    shared->client_count--;
}

/* A client that has left and one that has only finished sending look alike. Only the first answers an interim reply
 * with a reset. Where none can be sent, both count as gone. */
static bool has_left(fw_client *client) {
    static const char INTERIM[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct pollfd state = {.fd = client->socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) <= 0)
        return false;
    if (state.revents & (POLLERR | POLLHUP) || !client->exchange->takes_interim_replies)
        return true;
    if (!client->was_probed)
        send(client->socket, INTERIM, sizeof INTERIM - 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    client->was_probed = true;
    return false;
}

static void inspect(fw_server_state *shared, fw_client *client, double now) {
    fw_exchange *exchange = client->exchange;
    if (waits_for_worker(client)) {
        start_stretch(client);
        if (exchange->is_with_worker && now > exchange->queued_at + GRACE_SECONDS && has_left(client)) {
            exchange->is_client_gone = true;
            fw_context_stop(&exchange->ctx, FW_ERROR_CANCELLED);
        }
    } else if (now > client->since + (double)shared->settings.idle_timeout) {
        if (is_slow(shared, client, now))
            cut(shared, client);
        else
            start_stretch(client);
    }
}

/* Cuts the connections that have been idle or slow for longest, until the rest are within the limit. */
static void make_room(fw_server_state *shared, const fw_client *newcomer, double now) {
    while (shared->client_count > shared->settings.max_connections) {
        fw_client *oldest = NULL;
        for (fw_client *client = LIST_FIRST(&shared->clients); client; client = LIST_NEXT(client, link))
            if (client != newcomer && !client->is_cut && !waits_for_worker(client) &&
                client->since < (oldest ? oldest->since : now - GRACE_SECONDS) && is_slow(shared, client, now))
                oldest = client;
        if (!oldest)
            return;
        cut(shared, oldest);
    }
}

typedef struct watch {
    fw_server_state *shared;
    pthread_t thread;
    atomic_bool is_ending;
} watch;

static void *keep_watch(void *argument) {
    watch *self = argument;
    fw_server_state *shared = self->shared;
    size_t heap_floor = 0;
    while (!atomic_load(&self->is_ending)) {
        pthread_mutex_lock(&shared->lock);
        double now = fw_now();
        for (fw_client *client = LIST_FIRST(&shared->clients); client; client = LIST_NEXT(client, link))
            if (!client->is_cut)
                inspect(shared, client, now);
        make_room(shared, NULL, now);
        pthread_mutex_unlock(&shared->lock);
        fw_allocator_trim(shared->service->settings.memory, &heap_floor);
        usleep(TICK_MICROSECONDS);
    }
    return NULL;
}

static void end_watch(void *argument) {
    watch *self = argument;
    atomic_store(&self->is_ending, true);
    pthread_join(self->thread, NULL);
}

bool fw_watch_clients(fw_context *ctx, fw_arena *arena, fw_server_state *shared) {
    watch *self = FW_NEW(ctx, arena, watch, 1);
    if (!self)
        return false;
    self->shared = shared;
    int error = pthread_create(&self->thread, NULL, keep_watch, self);
    return error ? fw_fail(ctx, FW_ERROR_IO, "cannot start a thread: %s", strerror(error))
                 : fw_arena_defer(ctx, arena, end_watch, self);
}

void fw_note_connection(void *argument, struct MHD_Connection *connection, void **state,
                        enum MHD_ConnectionNotificationCode event) {
    fw_server_state *shared = argument;
    bool has_started = event == MHD_CONNECTION_NOTIFY_STARTED;
    fw_client *client = has_started ? fw_block_allocate(NULL, sizeof *client, true) : *state;
    *state = has_started ? client : NULL;
    if (!client)
        return;
    pthread_mutex_lock(&shared->lock);
    if (has_started) {
        client->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        client->since = fw_now();
        LIST_INSERT_HEAD(&shared->clients, client, link);
        shared->client_count++;
    } else {
        LIST_REMOVE(client, link);
        shared->client_count -= !client->is_cut;
        fw_block_free(client);
    }
    pthread_mutex_unlock(&shared->lock);
}

void fw_client_begin(fw_exchange *exchange) {
    fw_client *client = exchange->client =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!client)
        return;
    client->exchange = exchange;
    client->was_probed = false;
    client->since = fw_now();
}

void fw_client_end(fw_exchange *exchange) {
    if (!exchange->client)
        return;
    exchange->client->exchange = NULL;
    start_stretch(exchange->client);
}

bool fw_check_room(fw_exchange *exchange) {
    fw_server_state *shared = exchange->shared;
    pthread_mutex_lock(&shared->lock);
    make_room(shared, exchange->client, fw_now());
    exchange->is_past_limit = shared->client_count > shared->settings.max_connections;
    pthread_mutex_unlock(&shared->lock);
    return !exchange->is_past_limit || !exchange->match.route->operation ||
           fw_fail(&exchange->ctx, FW_ERROR_BUSY,
                   "too many connections are open; try again, or raise --max-connections");
}
