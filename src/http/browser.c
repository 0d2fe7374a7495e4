#include "http/browser.h"

typedef struct header {
    const char *name, *value;
} header;

static const header FILE_HEADERS[] = {
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
                                "form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {0},
};

/* These replies can hold what a user uploaded. */
static const header API_HEADERS[] = {
    {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"},
    {"X-Content-Type-Options", "nosniff"},
    {0},
};

/* The same for every path, so that a page gets to read the 404 or 405 of a mistaken request. The wildcard is for the
 * headers that tracing libraries add; it does not cover Authorization. */
static const header PREFLIGHT_HEADERS[] = {
    {"Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE"},
    {"Access-Control-Allow-Headers",
     "Accept, Authorization, Content-Encoding, Content-Type, Facewarp-Affinity, If-None-Match, X-Request-Id, *"},
    {"Access-Control-Max-Age", "7200"},
    {0},
};

static const header CROSS_ORIGIN_HEADERS[] = {
    {"Access-Control-Expose-Headers",
     "Accept-Encoding, Allow, Content-Encoding, ETag, Facewarp-Cache, "
     "Facewarp-Report, Location, Retry-After, Server-Timing, WWW-Authenticate, X-Request-Id"},
    {0},
};

static void add_headers(struct MHD_Response *response, const header *headers) {
    for (; headers->name; headers++)
        MHD_add_response_header(response, headers->name, headers->value);
}

static const char *granted_origin(const fw_exchange *exchange) {
    return fw_origins_grant(&exchange->shared->settings.cors_origins,
                            fw_exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN));
}

bool fw_is_preflight(const fw_exchange *exchange, const char *method) {
    return strcmp(method, MHD_HTTP_METHOD_OPTIONS) == 0 && fw_exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN) &&
           fw_exchange_header(exchange, "Access-Control-Request-Method");
}

bool fw_admit_preflight(fw_exchange *exchange) {
    static const fw_route PREFLIGHT = {
        .method = MHD_HTTP_METHOD_OPTIONS, .is_public = true, .answers_while_stopping = true};
    exchange->match.route = &PREFLIGHT;
    return granted_origin(exchange) ||
           fw_refuse_page(&exchange->ctx, fw_bytes_of(fw_exchange_header(exchange, MHD_HTTP_HEADER_ORIGIN)));
}

void fw_add_browser_headers(const fw_exchange *exchange, struct MHD_Response *response) {
    add_headers(response, exchange->match.file && !exchange->has_failed ? FILE_HEADERS : API_HEADERS);
    const char *origin = granted_origin(exchange);
    if (!origin)
        return;
    MHD_add_response_header(response, MHD_HTTP_HEADER_ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    add_headers(response, exchange->is_preflight ? PREFLIGHT_HEADERS : CROSS_ORIGIN_HEADERS);
}
