#include "http/observe.h"

#include <sys/random.h>

#include "runtime/log.h"

/* As nginx and others record a request whose client left before there was a reply. It is never sent. */
#define STATUS_CLIENT_LEFT 499

static void copy_cut(char *to, size_t size, const char *text) {
    static const char MORE[] = "…";
    if (!memccpy(to, text, '\0', size))
        memcpy(to + size - sizeof MORE, MORE, sizeof MORE);
}

static bool is_safe_id(const char *id, size_t max_length) {
    size_t length = strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.:/+=@");
    return length > 0 && length <= max_length && !id[length];
}

static void make_id(char *id) {
    unsigned char bytes[16];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return;
    for (size_t i = 0; i < 2 * sizeof bytes; i++)
        id[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 * 4) & 15];
}

void fw_observe_begin(fw_exchange *exchange, const char *method, const char *path) {
    fw_observation *seen = &exchange->observation;
    seen->started_at = fw_now();
    copy_cut(seen->method, sizeof seen->method, method);
    copy_cut(seen->path, sizeof seen->path, path);
    const char *id = fw_exchange_header(exchange, FW_REQUEST_ID_HEADER);
    if (id && is_safe_id(id, sizeof seen->id - 1))
        copy_cut(seen->id, sizeof seen->id, id);
    else
        make_id(seen->id);
}

static size_t to_microseconds(double seconds) {
    return (size_t)(1e6 * seconds + 0.5);
}

static unsigned final_status(const fw_exchange *exchange) {
    if (exchange->observation.status)
        return exchange->is_client_gone && exchange->has_failed ? STATUS_CLIENT_LEFT : exchange->observation.status;
    /* libmicrohttpd answers a malformed chunk by itself. */
    const union MHD_ConnectionInfo *own =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_HTTP_STATUS);
    return own ? own->http_status : STATUS_CLIENT_LEFT;
}

static fw_outcome outcome_of(const fw_exchange *exchange, bool is_complete) {
    const fw_observation *seen = &exchange->observation;
    unsigned status = final_status(exchange);
    bool has_body = is_complete && status != STATUS_CLIENT_LEFT && status != MHD_HTTP_NOT_MODIFIED &&
                    strcmp(seen->method, MHD_HTTP_METHOD_HEAD) != 0;
    return (fw_outcome){.route = exchange->match.route,
                        .status = status,
                        .is_abandoned = status == STATUS_CLIENT_LEFT || (!is_complete && !seen->has_stream_failed),
                        .had_worker = exchange->queue_seconds > 0,
                        .bytes_in = exchange->received,
                        .bytes_out = seen->streamed + (has_body ? seen->body_size : 0),
                        .microseconds = to_microseconds(fw_now() - seen->started_at),
                        .queue_microseconds = to_microseconds(exchange->queue_seconds),
                        .timing = exchange->reply.timing};
}

/* NULL if all went well. */
static const fw_error *error_of(fw_exchange *exchange, const fw_outcome *outcome) {
    static const fw_error ABANDONED = {FW_ERROR_CANCELLED, "the connection closed before the end of the reply"};
    if (exchange->observation.has_stream_failed && exchange->ctx.stop_cause != FW_OK)
        fw_check_running(&exchange->ctx); /* a stream that is stopped between pieces has no error yet */
    if (exchange->observation.has_stream_failed || (exchange->has_failed && !exchange->is_client_gone))
        return &exchange->ctx.error;
    return outcome->is_abandoned ? &ABANDONED : NULL;
}

static fw_log_level level_of(const fw_outcome *outcome, const fw_error *error) {
    if (error && error->code == FW_ERROR_IO)
        return FW_LOG_ERROR;
    bool is_expected = !error || error->code == FW_ERROR_SHUTTING_DOWN || error->code == FW_ERROR_CANCELLED;
    return outcome->route && outcome->route->is_polled && is_expected ? FW_LOG_DEBUG : FW_LOG_INFO;
}

void fw_observe_end(fw_exchange *exchange, bool is_complete) {
    const fw_observation *seen = &exchange->observation;
    fw_outcome outcome = outcome_of(exchange, is_complete);
    fw_traffic_add(&exchange->shared->traffic, &outcome);
    const fw_error *error = error_of(exchange, &outcome);
    fw_log_level level = level_of(&outcome, error);
    if (!fw_log_wants(level))
        return;
    const fw_log_field fields[] = {
        {"id", .text = seen->id},
        {"method", .text = seen->method},
        {"path", .text = seen->path},
        {"status", .is_number = true, .number = outcome.status},
        {"duration_ms", .is_number = true, .number = outcome.microseconds, .decimals = 3},
        {"queue_ms", .is_number = outcome.had_worker, .number = outcome.queue_microseconds, .decimals = 3},
        {"bytes_in", .is_number = true, .number = outcome.bytes_in},
        {"bytes_out", .is_number = true, .number = outcome.bytes_out},
        {"cache", .text = exchange->reply.cache},
        {"code", .text = error ? fw_error_name(error->code) : NULL},
        {"detail", .text = error ? error->detail : NULL},
    };
    fw_log_fields(level, "request", fields, FW_LENGTH(fields));
}
