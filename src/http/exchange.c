#include "http/exchange.h"

#include "http/browser.h"
#include "http/compress.h"
#include "http/request.h"
#include "http/respond.h"
#include "http/stream.h"

/* No reply can be sent in the middle of an upload. A refused one is read on for this long, then cut off. */
#define MAX_DISCARDED FW_GIB

static fw_exchange *open_exchange(fw_desk *desk, struct MHD_Connection *connection) {
    fw_exchange *self = fw_block_allocate(NULL, sizeof *self, true);
    if (!self)
        return NULL;
    self->desk = desk;
    self->connection = connection;
    fw_context_init(&self->ctx);
    self->ctx.executor = fw_pool_executor(desk->pool);
    pthread_mutex_lock(&desk->lock);
    LIST_INSERT_HEAD(&desk->open, self, link);
    pthread_mutex_unlock(&desk->lock);
    return self;
}

static bool check_accepting(fw_exchange *self) {
    pthread_mutex_lock(&self->desk->lock);
    if (self->desk->is_stopping && !self->match.route->answers_while_stopping)
        fw_context_stop(&self->ctx, FW_ERROR_SHUTTING_DOWN);
    pthread_mutex_unlock(&self->desk->lock);
    return fw_check_running(&self->ctx);
}

static enum MHD_Result begin(fw_exchange *self, const char *method, const char *path) {
    self->has_unread_body = fw_request_has_body(self);
    self->is_preflight = fw_is_preflight(self, method);
    bool has_route =
        self->is_preflight ? fw_admit_preflight(self) : fw_find_route(&self->ctx, method, path, &self->match);
    self->has_failed = !has_route || !check_accepting(self) || !fw_request_admit(self);
    /* Answering now spares the upload, but closes the connection, so a request without a body waits its turn. */
    return self->has_failed && self->has_unread_body ? fw_respond(self) : MHD_YES;
}

static enum MHD_Result receive(fw_exchange *self, fw_bytes piece) {
    self->received += piece.size;
    if (self->has_failed)
        return self->received < self->desk->service->settings.max_body + MAX_DISCARDED ? MHD_YES : MHD_NO;
    self->has_failed = !fw_request_check_size(self, self->received);
    if (!self->has_failed) {
        fw_buffer_append(&self->body, piece.data, piece.size);
        self->has_failed = !fw_buffer_check(&self->ctx, &self->body);
    }
    if (self->has_failed)
        fw_buffer_release(&self->body);
    return MHD_YES;
}

/* The worker's last touch: once the connection is resumed, the exchange may be gone. */
static void hand_back(fw_exchange *self) {
    fw_desk *desk = self->desk;
    pthread_mutex_lock(&desk->lock);
    MHD_resume_connection(self->connection);
    desk->working--;
    pthread_mutex_unlock(&desk->lock);
}

static void work(void *argument) {
    fw_exchange *self = argument;
    fw_request request;
    self->queue_seconds = fw_now() - self->queued_at;
    self->has_failed =
        !fw_request_assemble(self, &request) ||
        !fw_service_run(&self->ctx, self->desk->service, self->match.route->operation, &request, &self->reply);
    fw_buffer_release(&self->body);
    fw_arena_release(&self->arena);
    if (!self->has_failed && self->reply.stream.next)
        self->has_failed = !fw_stream_begin(self);
    else if (!self->has_failed)
        fw_compress_reply(self);
    hand_back(self);
}

/* Suspends first, or the worker could resume a connection that is not suspended yet. */
static enum MHD_Result hand_over(fw_exchange *self) {
    fw_desk *desk = self->desk;
    pthread_mutex_lock(&desk->lock);
    bool is_closed = desk->is_closed;
    desk->working += !is_closed;
    pthread_mutex_unlock(&desk->lock);
    if (is_closed) {
        self->has_failed = !fw_fail(&self->ctx, FW_ERROR_SHUTTING_DOWN, "the server is shutting down");
        return fw_respond(self);
    }
    self->state = FW_EXCHANGE_DONE;
    self->queued_at = fw_now();
    self->ctx.deadline = self->queued_at + (double)desk->service->settings.job_timeout;
    self->job = (fw_job){.run = work, .argument = self};
    MHD_suspend_connection(self->connection);
    if (!fw_pool_submit(desk->pool, &self->job)) {
        self->has_failed = !fw_fail(&self->ctx, FW_ERROR_BUSY, "the queue is full; try again, or raise --queue");
        hand_back(self);
    }
    return MHD_YES;
}

enum MHD_Result fw_exchange_advance(void *desk, struct MHD_Connection *connection, const char *path, const char *method,
                                    const char *version, const char *upload, size_t *upload_size, void **state) {
    (void)version;
    fw_exchange *self = *state;
    if (!self) {
        *state = self = open_exchange(desk, connection);
        return self ? begin(self, method, path) : MHD_NO;
    }
    if (*upload_size > 0) {
        fw_bytes piece = {upload, *upload_size};
        *upload_size = 0;
        return receive(self, piece);
    }
    pthread_mutex_lock(&self->desk->lock); /* pairs with hand_back, so the worker's writes are seen */
    self->has_unread_body = false;
    pthread_mutex_unlock(&self->desk->lock);
    if (self->state == FW_EXCHANGE_RECEIVING && !self->has_failed && self->match.route->operation)
        return hand_over(self);
    return fw_respond(self);
}

void fw_exchange_end(void *desk, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason) {
    fw_desk *shared = desk;
    fw_exchange *self = *state;
    if (!self)
        return;
    if (self->has_unread_body && reason == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        fw_linger_on(shared->linger,
                     MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    pthread_mutex_lock(&shared->lock);
    LIST_REMOVE(self, link);
    bool has_worker = self->outflow.next_state == FW_PIECE_ORDERED;
    self->outflow.is_abandoned = has_worker;
    fw_context_stop(&self->ctx, FW_ERROR_CANCELLED);
    pthread_mutex_unlock(&shared->lock);
    if (!has_worker)
        fw_exchange_release(self);
    *state = NULL;
}

void fw_exchange_release(fw_exchange *self) {
    fw_buffer_release(&self->outflow.current);
    fw_buffer_release(&self->outflow.next);
    fw_reply_release(&self->reply);
    fw_buffer_release(&self->body);
    fw_arena_release(&self->arena);
    fw_block_free(self);
}
