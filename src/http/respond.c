#include "http/respond.h"

#include <stdio.h>

#include "formats/json/writer.h"
#include "http/access.h"
#include "http/browser.h"
#include "http/observe.h"
#include "http/reservation.h"
#include "http/stream.h"

static unsigned status_of(fw_error_code code) {
    switch (code) {
    case FW_ERROR_INVALID_REQUEST:
    case FW_ERROR_INVALID_JSON:
    case FW_ERROR_UNKNOWN_FIELD:
    case FW_ERROR_DUPLICATE_FIELD:
    case FW_ERROR_MISSING_FIELD:
    case FW_ERROR_INVALID_FIELD:
    case FW_ERROR_INVALID_FILE:
        return 400;
    case FW_ERROR_UNAUTHORIZED:
        return 401;
    case FW_ERROR_FORBIDDEN:
    case FW_ERROR_STORE_READ_ONLY:
        return 403;
    case FW_ERROR_NOT_FOUND:
        return 404;
    case FW_ERROR_METHOD_NOT_ALLOWED:
        return 405;
    case FW_ERROR_NOT_ACCEPTABLE:
        return 406;
    case FW_ERROR_LIMIT_EXCEEDED:
        return 413;
    case FW_ERROR_UNKNOWN_FORMAT:
        return 415;
    case FW_ERROR_OUT_OF_RANGE:
    case FW_ERROR_UNKNOWN_NAME:
    case FW_ERROR_COUNT_MISMATCH:
    case FW_ERROR_CONFLICTING_LANDMARKS:
    case FW_ERROR_ILL_CONDITIONED:
    case FW_ERROR_UNSOLVABLE:
    case FW_ERROR_NO_FACE:
    case FW_ERROR_STRICT:
        return 422;
    case FW_ERROR_BUSY:
    case FW_ERROR_OUT_OF_MEMORY:
        return 429;
    case FW_ERROR_DEADLINE_EXCEEDED:
    case FW_ERROR_CANCELLED:
    case FW_ERROR_SHUTTING_DOWN:
        return 503;
    case FW_ERROR_STORE_FULL:
        return 507;
    case FW_OK:
    case FW_ERROR_IO:
        break;
    }
    return 500;
}

static void add_header(struct MHD_Response *response, const char *name, const char *value) {
    if (response && value && value[0])
        MHD_add_response_header(response, name, value);
}

/* The bytes must last until the exchange ends. */
static struct MHD_Response *borrowing_response(fw_exchange *exchange, fw_bytes body, const char *media_type) {
    exchange->observation.body_size = body.size;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_PERSISTENT);
    add_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    return response;
}

/* RFC 9457. The body takes no share of the budget, since a spent budget is one of the things that it reports. */
static struct MHD_Response *problem_response(fw_exchange *exchange, unsigned status) {
    const fw_error *error = &exchange->ctx.error;
    fw_buffer *body = &exchange->reply.body;
    fw_buffer_release(body);
    body->budget = NULL;
    fw_buffer_putc(body, '{');
    fw_json_put_string(body, "type", "about:blank");
    fw_json_put_string(body, "title", MHD_get_reason_phrase_for(status));
    fw_json_put_count(body, "status", status);
    fw_json_put_string(body, "code", fw_error_name(error->code));
    fw_json_put_string(body, "detail", error->detail);
    fw_buffer_puts(body, "}\n");
    struct MHD_Response *response = borrowing_response(exchange, fw_buffer_bytes(body), "application/problem+json");
    if (status == MHD_HTTP_UNAUTHORIZED)
        add_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, fw_challenge(exchange));
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        add_header(response, MHD_HTTP_HEADER_ALLOW, exchange->match.allowed);
    if (exchange->has_unknown_coding)
        add_header(response, MHD_HTTP_HEADER_ACCEPT_ENCODING, "zstd, gzip");
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || error->code == FW_ERROR_SHUTTING_DOWN)
        add_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    return response;
}

static struct MHD_Response *reply_response(fw_exchange *exchange) {
    fw_reply *reply = &exchange->reply;
    struct MHD_Response *response = reply->stream.next
                                        ? fw_stream_response(exchange)
                                        : borrowing_response(exchange, fw_buffer_bytes(&reply->body), NULL);
    add_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->media_type);
    char text[sizeof reply->timing + 64];
    snprintf(text, sizeof text, "queue;dur=%.3f%s%s", 1e3 * exchange->queue_seconds, reply->timing[0] ? ", " : "",
             reply->timing);
    add_header(response, "Server-Timing", text);
    if (exchange->reply_coding != FW_CODING_IDENTITY)
        add_header(response, MHD_HTTP_HEADER_CONTENT_ENCODING, fw_coding_name(exchange->reply_coding));
    add_header(response, "Facewarp-Cache", reply->cache);
    fw_buffer_putc(&reply->summary, '\0');
    add_header(response, "Facewarp-Report", reply->summary.refused ? NULL : reply->summary.data);
    if (reply->mesh_id.hex[0]) {
        snprintf(text, sizeof text, "/v1/meshes/%s", reply->mesh_id.hex);
        add_header(response, MHD_HTTP_HEADER_LOCATION, text);
    }
    return response;
}

/* A browser asks each time whether its copy still holds, so an upgrade never mixes old and new files. With a 304,
 * libmicrohttpd states the body's length and leaves the body out. */
static struct MHD_Response *file_response(fw_exchange *exchange, const fw_file *file) {
    struct MHD_Response *response = borrowing_response(exchange, file->content(), file->media_type);
    add_header(response, MHD_HTTP_HEADER_ETAG, file->etag);
    add_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    return response;
}

/* A written page takes no share of the budget, so that it can tell of a spent one. */
static struct MHD_Response *page_response(fw_exchange *exchange, const fw_page *page) {
    if (!page->write)
        return borrowing_response(exchange, page->content(), page->media_type);
    fw_buffer *body = &exchange->reply.body;
    page->write(exchange->shared, body);
    return body->refused ? NULL : borrowing_response(exchange, fw_buffer_bytes(body), page->media_type);
}

static const char *varying_headers(const fw_exchange *exchange) {
    bool is_negotiated = !exchange->has_failed && exchange->match.route->operation;
    if (fw_origins_are_set(&exchange->shared->settings.cors_origins))
        return is_negotiated ? "Accept, Accept-Encoding, Origin" : "Origin";
    return is_negotiated ? "Accept, Accept-Encoding" : NULL;
}

enum MHD_Result fw_respond(fw_exchange *exchange) {
    const fw_route *route = exchange->match.route;
    unsigned status = MHD_HTTP_OK;
    struct MHD_Response *response = NULL;
    fw_reservation_settle(exchange);
    if (exchange->has_failed) {
        status = status_of(exchange->ctx.error.code);
        response = problem_response(exchange, status);
    } else if (route->operation) {
        status = exchange->reply.is_created   ? MHD_HTTP_CREATED
                 : exchange->reply.media_type ? status
                                              : MHD_HTTP_NO_CONTENT;
        response = reply_response(exchange);
    } else if (exchange->is_preflight) {
        status = MHD_HTTP_NO_CONTENT;
        response = borrowing_response(exchange, fw_bytes_of(""), NULL);
    } else if (exchange->match.file) {
        if (fw_file_is_unchanged(exchange->match.file, fw_exchange_header(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH)))
            status = MHD_HTTP_NOT_MODIFIED;
        response = file_response(exchange, exchange->match.file);
    } else {
        response = page_response(exchange, &route->page);
    }
    if (!response)
        return MHD_NO;
    exchange->observation.status = status;
    add_header(response, FW_REQUEST_ID_HEADER, exchange->observation.id);
    add_header(response, MHD_HTTP_HEADER_VARY, varying_headers(exchange));
    if (exchange->is_past_limit || exchange->shared->is_draining)
        add_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    fw_add_browser_headers(exchange, response);
    enum MHD_Result result = MHD_queue_response(exchange->connection, status, response);
    MHD_destroy_response(response);
    return result;
}
