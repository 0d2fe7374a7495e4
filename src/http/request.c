#include "http/request.h"

#include <stdlib.h>

#include "base/text.h"
#include "http/multipart.h"
#include "http/reservation.h"

static size_t declared_size(const fw_exchange *exchange) {
    const char *length = fw_exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? strtoull(length, NULL, 10) : 0;
}

bool fw_request_has_body(const fw_exchange *exchange) {
    return declared_size(exchange) > 0 || fw_exchange_header(exchange, MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

static enum MHD_Result count_framing_header(void *count, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    (void)value;
    *(int *)count += fw_equals_ignoring_case(fw_trim(fw_bytes_of(name)), MHD_HTTP_HEADER_CONTENT_LENGTH) ||
                     fw_equals_ignoring_case(fw_trim(fw_bytes_of(name)), MHD_HTTP_HEADER_TRANSFER_ENCODING);
    return MHD_YES;
}

/* libmicrohttpd accepts these, and a proxy in front might see the body end elsewhere. */
static bool check_framing(fw_exchange *exchange) {
    int count = 0;
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, count_framing_header, &count);
    const char *coding = fw_exchange_header(exchange, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    bool is_framed = coding || fw_exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (count == is_framed && (!coding || fw_equals_ignoring_case(fw_bytes_of(coding), "chunked")))
        return true;
    exchange->has_unread_body = true;
    return fw_fail(&exchange->ctx, FW_ERROR_INVALID_REQUEST,
                   "a request has either one Content-Length or \"Transfer-Encoding: chunked\"");
}

typedef struct body_limit {
    size_t size;
    const char *things, *option;
} body_limit;

/* The tightest limit that applies. */
static body_limit limit_of(const fw_exchange *exchange) {
    const fw_service_settings *settings = &exchange->shared->service->settings;
    const char *part = exchange->match.route->body_part;
    bool is_json = part && strcmp(part, FW_REQUEST_PART) == 0 &&
                   !fw_is_multipart(fw_exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE));
    if (is_json && settings->limits.json_bytes < settings->max_body)
        return (body_limit){settings->limits.json_bytes, "bytes of JSON", "max-json"};
    return (body_limit){settings->max_body, "bytes of body", "max-body"};
}

bool fw_request_check_size(fw_exchange *exchange, size_t size) {
    if (!exchange->match.route->body_part && size > 0)
        return fw_fail(&exchange->ctx, FW_ERROR_INVALID_REQUEST, "this route takes no body");
    body_limit limit = limit_of(exchange);
    return fw_check_limit(&exchange->ctx, size, limit.things, limit.size, limit.option);
}

static bool add_coding(fw_exchange *exchange, fw_bytes name) {
    fw_coding coding = FW_CODING_IDENTITY;
    if (name.size > 0 && !fw_find_coding(name, &coding))
        return fw_fail(&exchange->ctx, FW_ERROR_UNKNOWN_FORMAT,
                       "Content-Encoding \"%.*s\" is not supported; use gzip or zstd", FW_EXCERPT(name));
    if (coding == FW_CODING_IDENTITY)
        return true;
    if (exchange->body_coding != FW_CODING_IDENTITY)
        return fw_fail(&exchange->ctx, FW_ERROR_UNKNOWN_FORMAT,
                       "Content-Encoding names more than one coding; pack the body once, with gzip or zstd");
    exchange->body_coding = coding;
    return true;
}

static enum MHD_Result read_codings(void *argument, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    fw_exchange *exchange = argument;
    if (fw_equals_ignoring_case(fw_bytes_of(name), MHD_HTTP_HEADER_CONTENT_ENCODING))
        for (fw_bytes rest = fw_bytes_of(value); rest.size > 0 && !exchange->has_unknown_coding;)
            exchange->has_unknown_coding = !add_coding(exchange, fw_trim(fw_next_piece(&rest, ',')));
    return MHD_YES;
}

/* Bodies that filled the memory would leave none for the work that frees it. */
static bool claim_upload_room(fw_exchange *exchange, size_t size) {
    size_t memory = exchange->shared->service->settings.memory;
    size_t others = atomic_fetch_add(&exchange->shared->declared_bytes, size);
    exchange->declared = size;
    if (size <= memory / 1024 || others <= memory / 64 || others + size <= memory / 3 ||
        exchange->budget.may_use_reserved || fw_budget_never_fits(exchange->ctx.budget, size))
        return true;
    fw_exchange_drop_body(exchange);
    exchange->ctx.refused_need = size;
    return fw_fail(&exchange->ctx, FW_ERROR_OUT_OF_MEMORY,
                   "other uploads fill the memory; try again, or raise --memory");
}

bool fw_request_admit(fw_exchange *exchange) {
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, read_codings, exchange);
    size_t size = declared_size(exchange);
    if (exchange->has_unknown_coding || !check_framing(exchange) || !fw_request_check_size(exchange, size))
        return false;
    fw_reservation_claim(exchange, size);
    if (!claim_upload_room(exchange, size))
        return false;
    if (size > 0)
        fw_buffer_reserve(&exchange->body, size);
    return fw_buffer_check(&exchange->ctx, &exchange->body);
}

static enum MHD_Result add_parameter(void *parts, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                     const char *value, size_t value_size) {
    (void)kind;
    fw_part part = {.name = name, .content = {value ? value : "", value_size}, .is_text = true};
    if (name_size > 0)
        fw_buffer_append(parts, &part, sizeof part);
    return MHD_YES;
}

bool fw_request_assemble(fw_exchange *exchange, fw_request *request) {
    fw_context *ctx = &exchange->ctx;
    body_limit limit = limit_of(exchange);
    if (exchange->body_coding != FW_CODING_IDENTITY && exchange->body.size > 0 &&
        !fw_unpack(ctx, exchange->body_coding, limit.size, limit.option, &exchange->body))
        return false;
    exchange->body_coding = FW_CODING_IDENTITY;
    FW_SCOPED_BUFFER(parts, ctx);
    const char *content_type = fw_exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE);
    fw_part whole = {.name = exchange->match.route->body_part, .content = fw_buffer_bytes(&exchange->body)};
    if (whole.name && fw_is_multipart(content_type)) {
        if (!fw_split_multipart(ctx, &exchange->arena, content_type, whole.content, &parts))
            return false;
    } else if (whole.content.size > 0) {
        fw_buffer_append(&parts, &whole, sizeof whole);
    }
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, add_parameter, &parts);
    *request = (fw_request){.part_count = parts.size / sizeof(fw_part),
                            .accept = fw_exchange_header(exchange, MHD_HTTP_HEADER_ACCEPT),
                            .mesh_id = exchange->match.id};
    request->parts = fw_buffer_keep(ctx, &parts, &exchange->arena);
    return request->parts && fw_check_limit(ctx, request->part_count, "parts and parameters", FW_MAX_PARTS, NULL);
}
