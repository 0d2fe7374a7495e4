#include "http/reservation.h"

#define RETRY_SECONDS 5.0 /* for the client to come back */
#define UPLOAD_RATE 50e6  /* bytes a second; most clients finish a refused upload first */
#define MAX_SECONDS 30.0
#define REST_FACTOR 3.0

static void end(fw_server_state *shared, double at) {
    fw_reservation *self = &shared->reservation;
    *self = (fw_reservation){.size = self->size, .rests_until = at + REST_FACTOR * (at - self->began)};
    shared->service->memory.reserved = 0;
}

static void end_if_lapsed(fw_server_state *shared) {
    const fw_reservation *self = &shared->reservation;
    double lapse = self->began + MAX_SECONDS;
    if (!self->holder)
        lapse = fw_min(lapse, self->awaited_until);
    if (self->route && fw_now() > lapse)
        end(shared, lapse);
}

void fw_reservation_claim(fw_exchange *exchange, size_t body_size) {
    fw_reservation *self = &exchange->shared->reservation;
    end_if_lapsed(exchange->shared);
    exchange->stated_size = body_size;
    if (self->holder || self->route != exchange->match.route || self->body_size != body_size)
        return;
    self->holder = exchange;
    exchange->budget.may_use_reserved = true;
}

void fw_reservation_release(fw_exchange *exchange) {
    const fw_reservation *self = &exchange->shared->reservation;
    if (self->holder == exchange)
        end(exchange->shared, fw_min(fw_now(), self->began + MAX_SECONDS));
}

void fw_reservation_settle(fw_exchange *exchange) {
    fw_server_state *shared = exchange->shared;
    fw_reservation *self = &shared->reservation;
    fw_budget *memory = &shared->service->memory;
    bool is_refused = exchange->has_failed && exchange->ctx.error.code == FW_ERROR_OUT_OF_MEMORY;
    bool is_holder = self->holder == exchange;
    double now = fw_now();
    if (!is_refused) {
        fw_reservation_release(exchange);
        return;
    }
    size_t need = exchange->ctx.refused_need;
    bool is_free = !self->route && now >= self->rests_until;
    /* Lesser needs are met by chance soon enough, and a far greater one takes over. */
    if (!is_holder && (need <= memory->limit / 16 || (!is_free && need <= self->size)))
        return;
    if (!is_holder)
        *self = (fw_reservation){.route = exchange->match.route, .body_size = exchange->stated_size, .began = now};
    self->holder = NULL;
    double upload_seconds = exchange->has_unread_body ? (double)exchange->stated_size / UPLOAD_RATE : 0;
    self->awaited_until = now + upload_seconds + RETRY_SECONDS;
    /* Twice, since the request may have needed more yet. */
    memory->reserved = self->size = fw_max_size(self->size, fw_min_size(2 * need, memory->limit));
}
