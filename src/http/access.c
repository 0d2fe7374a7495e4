#include "http/access.h"

#include "base/text.h"

/* Empty if the request has no such header. */
static fw_bytes header_text(const fw_exchange *exchange, const char *name) {
    const char *value = fw_exchange_header(exchange, name);
    return fw_trim(fw_bytes_of(value ? value : ""));
}

static fw_bytes offered_token(const fw_exchange *exchange) {
    fw_bytes rest = header_text(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    return fw_equals_ignoring_case(fw_next_word(&rest), "Bearer") ? fw_trim(rest) : fw_bytes_of("");
}

static bool check_token(fw_exchange *exchange) {
    const fw_token *token = &exchange->shared->token;
    fw_bytes offered = offered_token(exchange);
    return !token->is_set || fw_token_matches(token, offered) ||
           fw_fail(&exchange->ctx, FW_ERROR_UNAUTHORIZED, "%s",
                   offered.size > 0 ? "the token is not this server's"
                                    : "this server needs a token; send \"Authorization: Bearer TOKEN\"");
}

const char *fw_challenge(const fw_exchange *exchange) {
    return offered_token(exchange).size > 0 ? "Bearer realm=\"facewarp\", error=\"invalid_token\""
                                            : "Bearer realm=\"facewarp\"";
}

/* Nobody else's DNS decides where these lead. */
static bool is_local_name_or_address(fw_bytes name) {
    static const char SUFFIX[] = ".localhost";
    name.size -= name.size > 0 && name.data[name.size - 1] == '.';
    size_t numeric = 0;
    while (numeric < name.size && strchr("0123456789.", name.data[numeric]))
        numeric++;
    return numeric == name.size || name.data[0] == '[' || fw_equals_ignoring_case(name, "localhost") ||
           (name.size > strlen(SUFFIX) &&
            fw_equals_ignoring_case(fw_bytes_from(name, name.size - strlen(SUFFIX)), SUFFIX));
}

/* A site can point its own name at any address (DNS rebinding), and the browser then takes this server for part of that
 * site. Only Host gives it away. Such a page would not have the token. */
static bool check_host(fw_exchange *exchange) {
    const fw_server_state *shared = exchange->shared;
    fw_bytes name = fw_host_name(header_text(exchange, MHD_HTTP_HEADER_HOST));
    return shared->token.is_set || is_local_name_or_address(name) ||
           fw_equals_ignoring_case(name, shared->settings.host) ||
           fw_origins_have_host(&shared->settings.cors_origins, name) ||
           fw_fail(&exchange->ctx, FW_ERROR_FORBIDDEN,
                   "this server answers to localhost and IP addresses, not to \"%.*s\"; list that name's "
                   "origin in --cors-origin, or set a token with --token-file",
                   FW_EXCERPT(name));
}

/* A proxy may pass the host on without its port. */
static bool is_origin_at(fw_bytes origin, fw_bytes host) {
    fw_bytes authority = fw_origin_authority(origin);
    return host.size > 0 && (fw_same_host(authority, host) || fw_same_host(fw_host_name(authority), host));
}

/* `origin` is empty if the request does not name its page. */
static bool is_from_another_site(const fw_exchange *exchange, fw_bytes origin) {
    fw_bytes site = header_text(exchange, "Sec-Fetch-Site");
    if (site.size > 0)
        return !fw_equals_ignoring_case(site, "same-origin") && !fw_equals_ignoring_case(site, "none");
    /* Browsers leave that header out on plain HTTP beyond localhost. There the studio sends this one, which another
     * site's page could add only after a preflight, and which no proxy rewrites. */
    if (fw_equals_ignoring_case(header_text(exchange, "X-Requested-With"), "XMLHttpRequest"))
        return false;
    if (origin.size == 0) {
        /* An <img> can withhold its page, but not that it wants an image. */
        return fw_starts_with(header_text(exchange, MHD_HTTP_HEADER_ACCEPT), "image/") &&
               fw_starts_with(header_text(exchange, MHD_HTTP_HEADER_USER_AGENT), "Mozilla/");
    }
    fw_bytes forwarded = header_text(exchange, "X-Forwarded-Host");
    return !is_origin_at(origin, header_text(exchange, MHD_HTTP_HEADER_HOST)) &&
           !is_origin_at(origin, fw_trim(fw_next_piece(&forwarded, ',')));
}

/* CORS only keeps a page from reading the reply. A form, an <img> or a text/plain post would still be carried out. */
static bool check_site(fw_exchange *exchange) {
    fw_bytes origin = header_text(exchange, MHD_HTTP_HEADER_ORIGIN);
    if (origin.size == 0)
        origin = fw_origin_of_url(header_text(exchange, MHD_HTTP_HEADER_REFERER));
    return !is_from_another_site(exchange, origin) ||
           fw_origins_allow(&exchange->shared->settings.cors_origins, origin) || fw_refuse_page(&exchange->ctx, origin);
}

bool fw_check_access(fw_exchange *exchange) {
    const fw_route *route = exchange->match.route;
    return (route && route->is_public) || (check_host(exchange) && check_site(exchange) && check_token(exchange));
}
