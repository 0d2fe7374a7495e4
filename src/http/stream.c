#include "http/stream.h"

/* What libmicrohttpd copies and sends at once: few system calls, yet it stays in the processor's cache. */
#define BLOCK_SIZE (256 * FW_KIB)

static bool make_piece(fw_exchange *exchange) {
    fw_context *ctx = &exchange->ctx;
    const fw_stream *stream = &exchange->reply.stream;
    fw_outflow *flow = &exchange->outflow;
    /* The client's reading time must not count, so each piece has a deadline of its own. */
    ctx->deadline = fw_now() + (double)exchange->shared->service->settings.job_timeout;
    flow->next.size = 0;
    if (!fw_check_running(ctx) || !stream->next(ctx, stream->state, &flow->next) || !fw_buffer_check(ctx, &flow->next))
        return false;
    flow->made += flow->next.size;
    return (flow->next.size > 0 && flow->made <= stream->size) ||
           fw_fail(ctx, FW_ERROR_IO, "the reply does not have the %zu bytes that it announced", stream->size);
}

static void work(void *argument) {
    fw_exchange *exchange = argument;
    fw_server_state *shared = exchange->shared;
    fw_outflow *flow = &exchange->outflow;
    bool is_made = make_piece(exchange);
    pthread_mutex_lock(&shared->lock);
    flow->next_state = is_made ? FW_PIECE_READY : FW_PIECE_NONE;
    bool is_abandoned = flow->is_abandoned;
    if (flow->is_awaited)
        MHD_resume_connection(exchange->connection);
    flow->is_awaited = false;
    shared->working -= !is_abandoned;
    pthread_mutex_unlock(&shared->lock);
    if (!is_abandoned)
        return;
    fw_exchange_release(exchange);
    pthread_mutex_lock(&shared->lock);
    shared->working--;
    pthread_mutex_unlock(&shared->lock);
}

/* Swaps the piece that was sent for the one that is ready, and orders another. It needs the shared lock. */
static void take_piece(fw_exchange *exchange) {
    fw_outflow *flow = &exchange->outflow;
    fw_buffer spent = flow->current;
    flow->current = flow->next;
    flow->next = spent;
    flow->sent = 0;
    flow->next_state = FW_PIECE_NONE;
    if (flow->made == exchange->reply.stream.size || exchange->shared->is_closed)
        return;
    flow->next_state = FW_PIECE_ORDERED;
    exchange->shared->working++;
    exchange->job = (fw_job){.run = work, .argument = exchange, .rank = fw_now()};
    fw_pool_continue(exchange->shared->pool, &exchange->job);
}

/* Takes the next piece if it is ready, and suspends the connection if it is on its way. Returns which it was. */
static fw_piece_state advance(fw_exchange *exchange) {
    pthread_mutex_lock(&exchange->shared->lock);
    fw_piece_state state = exchange->outflow.next_state;
    if (state == FW_PIECE_READY) {
        take_piece(exchange);
    } else if (state == FW_PIECE_ORDERED) {
        exchange->outflow.is_awaited = true;
        MHD_suspend_connection(exchange->connection);
    }
    pthread_mutex_unlock(&exchange->shared->lock);
    return state;
}

static ssize_t read_block(void *argument, uint64_t position, char *block, size_t capacity) {
    (void)position;
    fw_exchange *exchange = argument;
    fw_outflow *flow = &exchange->outflow;
    fw_piece_state state = flow->sent < flow->current.size ? FW_PIECE_READY : advance(exchange);
    exchange->observation.has_stream_failed = state == FW_PIECE_NONE;
    if (state != FW_PIECE_READY)
        return state == FW_PIECE_ORDERED ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
    size_t size = fw_min_size(capacity, flow->current.size - flow->sent);
    memcpy(block, flow->current.data + flow->sent, size);
    flow->sent += size;
    exchange->observation.streamed += size;
    return (ssize_t)size;
}

bool fw_stream_begin(fw_exchange *exchange) {
    fw_outflow *flow = &exchange->outflow;
    flow->current.budget = flow->next.budget = exchange->ctx.budget;
    if (exchange->reply.stream.size == 0)
        return true;
    /* Once the status is sent, a lack of memory could only break the stream off. So both pieces get theirs now. */
    const fw_stream *stream = &exchange->reply.stream;
    fw_buffer_reserve(&flow->next, fw_min_size(stream->largest_piece, stream->size));
    if (!fw_buffer_check(&exchange->ctx, &flow->next) || !make_piece(exchange))
        return false;
    fw_buffer_reserve(&flow->current, fw_min_size(stream->largest_piece, stream->size - flow->made));
    flow->next_state = FW_PIECE_READY;
    return fw_buffer_check(&exchange->ctx, &flow->current);
}

struct MHD_Response *fw_stream_response(fw_exchange *exchange) {
    return MHD_create_response_from_callback(exchange->reply.stream.size, BLOCK_SIZE, read_block, exchange, NULL);
}
