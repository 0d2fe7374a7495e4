#include "http/dispatch.h"

#include "http/access.h"
#include "http/browser.h"
#include "http/clients.h"
#include "http/compress.h"
#include "http/observe.h"
#include "http/request.h"
#include "http/reservation.h"
#include "http/respond.h"
#include "http/stream.h"
#include "service/run.h"

/* No reply can be sent in the middle of an upload. A refused one is read on for this long, then cut off. */
#define MAX_DISCARDED FW_GIB

/* Work is large if it needs this much, or this part of the memory, or takes one processor this long. */
#define MAX_SMALL_NEED (256 * FW_MIB)
#define SMALL_PART 16
#define MAX_SMALL_SECONDS 3.0

/* Until its operation knows better, a request is taken to need this many times its body. */
#define NEED_PER_BODY_BYTE 4

/* In the queue, a request lets others pass for a second for each megabyte of its body, up to this long. */
#define MAX_HANDICAP_SECONDS 10.0

static fw_exchange *open_exchange(fw_server_state *shared, struct MHD_Connection *connection, const char *version) {
    fw_exchange *self = fw_block_allocate(NULL, sizeof *self, true);
    if (!self)
        return NULL;
    self->shared = shared;
    self->connection = connection;
    fw_context_init(&self->ctx);
    self->ctx.executor = fw_pool_executor(shared->pool);
    fw_budget_share(&self->budget, &shared->service->memory);
    self->ctx.budget = self->body.budget = &self->budget;
    /* They are written straight to the socket, which would break a TLS session. */
    self->takes_interim_replies = strcmp(version, MHD_HTTP_VERSION_1_1) == 0 && !shared->settings.tls_certificate;
    pthread_mutex_lock(&shared->lock);
    LIST_INSERT_HEAD(&shared->open, self, link);
    fw_client_begin(self);
    pthread_mutex_unlock(&shared->lock);
    return self;
}

static bool check_accepting(fw_exchange *self) {
    pthread_mutex_lock(&self->shared->lock);
    if ((self->shared->is_stopping && !self->match.route->answers_while_stopping) ||
        (self->shared->is_draining && self->match.route->fails_while_draining))
        fw_context_stop(&self->ctx, FW_ERROR_SHUTTING_DOWN);
    pthread_mutex_unlock(&self->shared->lock);
    return fw_check_running(&self->ctx);
}

static enum MHD_Result begin(fw_exchange *self, const char *method, const char *path) {
    fw_observe_begin(self, method, path);
    self->has_unread_body = fw_request_has_body(self);
    self->is_preflight = fw_is_preflight(self, method);
    bool has_route =
        self->is_preflight ? fw_admit_preflight(self) : fw_find_route(&self->ctx, method, path, &self->match);
    self->has_failed = !fw_check_access(self) || !has_route || !check_accepting(self) || !fw_check_room(self) ||
                       !fw_request_admit(self);
    /* Answering now spares the upload, but closes the connection, so a request without a body waits its turn. */
    return self->has_failed && self->has_unread_body ? fw_respond(self) : MHD_YES;
}

static enum MHD_Result receive(fw_exchange *self, fw_bytes piece) {
    self->received += piece.size;
    if (self->has_failed)
        return self->received < self->shared->service->settings.max_body + MAX_DISCARDED ? MHD_YES : MHD_NO;
    self->has_failed = !fw_request_check_size(self, self->received);
    if (!self->has_failed) {
        fw_buffer_append(&self->body, piece.data, piece.size);
        self->has_failed = !fw_buffer_check(&self->ctx, &self->body);
    }
    if (self->has_failed)
        fw_exchange_drop_body(self);
    return MHD_YES;
}

/* The worker's last touch: once the connection is resumed, the exchange may be gone. */
static void hand_back(fw_exchange *self) {
    fw_server_state *shared = self->shared;
    pthread_mutex_lock(&shared->lock);
    self->is_with_worker = false;
    MHD_resume_connection(self->connection);
    shared->working--;
    pthread_mutex_unlock(&shared->lock);
}

static fw_job_size size_for(const fw_exchange *self, size_t need) {
    size_t memory = self->shared->service->memory.limit;
    if (need > memory / 2)
        return FW_JOB_ALONE;
    return need > fw_min_size(memory / SMALL_PART, MAX_SMALL_NEED) ? FW_JOB_LARGE : FW_JOB_SMALL;
}

static bool admit(void *argument, size_t need, double seconds) {
    fw_exchange *self = argument;
    fw_job_size size = size_for(self, need);
    if (size == FW_JOB_SMALL && seconds > MAX_SMALL_SECONDS)
        size = FW_JOB_LARGE;
    if (size <= self->job.size)
        return true;
    self->job.size = size;
    self->awaits_place = !fw_pool_enlarge(self->shared->pool, &self->job);
    return !self->awaits_place;
}

/* Large jobs that fit one at a time would otherwise refuse each other again at each retry. */
static bool might_fit_alone(const fw_exchange *self) {
    return self->has_failed && self->ctx.error.code == FW_ERROR_OUT_OF_MEMORY && self->job.size != FW_JOB_ALONE &&
           size_for(self, self->ctx.refused_need) != FW_JOB_SMALL;
}

/* Operations have no effect until they succeed, so one can let go of all but its body while it waits. */
static void queue_again(fw_exchange *self, fw_job_size size) {
    fw_reply_release(&self->reply);
    fw_arena_release(&self->arena);
    self->reply = (fw_reply){0};
    self->ctx.error = (fw_error){0};
    self->ctx.warning_count = 0;
    self->budget.borrowed = 0;
    self->awaits_place = false;
    self->job.size = size;
    fw_pool_continue(self->shared->pool, &self->job);
}

static void work(void *argument) {
    fw_exchange *self = argument;
    fw_request request;
    self->queue_seconds = fw_now() - self->queued_at;
    self->has_failed =
        !fw_check_running(&self->ctx) || !fw_request_assemble(self, &request) ||
        !fw_service_run(&self->ctx, self->shared->service, self->match.route->operation, &request, &self->reply);
    if (self->awaits_place || might_fit_alone(self)) {
        queue_again(self, self->awaits_place ? self->job.size : FW_JOB_ALONE);
        return;
    }

    fw_exchange_drop_body(self);
    fw_arena_release(&self->arena);
    if (!self->has_failed && self->reply.stream.next)
        self->has_failed = !fw_stream_begin(self);
    else if (!self->has_failed)
        fw_compress_reply(self);
    hand_back(self);
}

/* Suspends first, or the worker could resume a connection that is not suspended yet. */
static enum MHD_Result hand_over(fw_exchange *self) {
    fw_server_state *shared = self->shared;
    pthread_mutex_lock(&shared->lock);
    bool is_closed = shared->is_closed;
    shared->working += !is_closed;
    self->is_with_worker = !is_closed;
    self->queued_at = fw_now();
    pthread_mutex_unlock(&shared->lock);
    if (is_closed) {
        self->has_failed = !fw_fail(&self->ctx, FW_ERROR_SHUTTING_DOWN, "the server is shutting down");
        return fw_respond(self);
    }
    self->state = FW_EXCHANGE_DONE;
    self->ctx.deadline = self->queued_at + (double)shared->service->settings.job_timeout;
    self->ctx.admission = (fw_admission){admit, self};
    self->job = (fw_job){.run = work,
                         .argument = self,
                         .size = size_for(self, NEED_PER_BODY_BYTE * self->body.size),
                         .rank = self->queued_at + fw_min((double)self->body.size / 1e6, MAX_HANDICAP_SECONDS),
                         .ctx = &self->ctx};
    MHD_suspend_connection(self->connection);
    if (!fw_pool_submit(shared->pool, &self->job)) {
        self->has_failed = !fw_fail(&self->ctx, FW_ERROR_BUSY, "the queue is full; try again, or raise --queue");
        hand_back(self);
    }
    return MHD_YES;
}

enum MHD_Result fw_exchange_advance(void *shared, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *upload, size_t *upload_size,
                                    void **state) {
    fw_exchange *self = *state;
    if (!self) {
        *state = self = open_exchange(shared, connection, version);
        return self ? begin(self, method, path) : MHD_NO;
    }
    if (*upload_size > 0) {
        fw_bytes piece = {upload, *upload_size};
        *upload_size = 0;
        return receive(self, piece);
    }
    pthread_mutex_lock(&self->shared->lock); /* pairs with hand_back, so the worker's writes are seen */
    self->has_unread_body = false;
    pthread_mutex_unlock(&self->shared->lock);
    if (self->state == FW_EXCHANGE_DONE || self->has_failed || !self->match.route->operation)
        return fw_respond(self);
    if (self->state == FW_EXCHANGE_RECEIVED)
        return hand_over(self);
    /* Passing once makes libmicrohttpd stop reading. Else it would read on resuming, and drop a client that has closed
     * its sending half and waits for the reply. */
    self->state = FW_EXCHANGE_RECEIVED;
    return MHD_YES;
}

void fw_exchange_end(void *argument, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason) {
    fw_server_state *shared = argument;
    fw_exchange *self = *state;
    if (!self)
        return;
    fw_reservation_release(self);
    if (self->has_unread_body && reason == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        fw_linger_on(shared->linger,
                     MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    fw_observe_end(self, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    pthread_mutex_lock(&shared->lock);
    LIST_REMOVE(self, link);
    fw_client_end(self);
    bool has_worker = self->outflow.next_state == FW_PIECE_ORDERED;
    self->outflow.is_abandoned = has_worker;
    fw_context_stop(&self->ctx, FW_ERROR_CANCELLED);
    pthread_mutex_unlock(&shared->lock);
    if (!has_worker)
        fw_exchange_release(self);
    *state = NULL;
}
