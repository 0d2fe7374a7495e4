/* Asks the local server whether it is alive, for containers that have no other HTTP client. */
#include "cli/health.h"

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <unistd.h>

#include <gnutls/gnutls.h>

#include "base/text.h"
#include "cli/options.h"

#define TIMEOUT_SECONDS 3

static const char REQUEST[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

/* One alarm bounds the lookup, the connection, the handshake and the reply. */
static void give_up(int signal_number) {
    (void)signal_number;
    static const char MESSAGE[] = "facewarp: the server did not answer within 3 seconds\n";
    (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    _exit(FW_EXIT_FAILURE);
}

/* A server on "::" takes IPv4 too, and a container may have no ::1. For NULL, getaddrinfo gives both loopbacks. */
static const char *reachable_host(const char *host) {
    return strcmp(host, "0.0.0.0") == 0 ? "127.0.0.1" : strcmp(host, "::") == 0 ? NULL : host;
}

static int connect_to(fw_context *ctx, const fw_server_settings *settings) {
    char port[16];
    snprintf(port, sizeof port, "%zu", settings->port);
    struct addrinfo *addresses = NULL;
    int failure =
        getaddrinfo(reachable_host(settings->host), port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    int peer = -1;
    int error = 0;
    for (const struct addrinfo *address = addresses; address && peer < 0; address = address->ai_next) {
        peer = socket(address->ai_family, SOCK_STREAM, 0);
        if (peer >= 0 && connect(peer, address->ai_addr, address->ai_addrlen) == 0)
            break;
        error = errno;
        if (peer >= 0)
            close(peer);
        peer = -1;
    }
    if (!failure)
        freeaddrinfo(addresses);
    if (peer < 0)
        fw_set_error(ctx, FW_ERROR_IO, "cannot connect: %s", failure ? gai_strerror(failure) : strerror(error));
    return peer;
}

/* The certificate is not verified: it names the public host, and nothing secret is sent. */
static bool shake_hands(fw_context *ctx, int peer, gnutls_certificate_credentials_t *credentials,
                        gnutls_session_t *session) {
    if (gnutls_certificate_allocate_credentials(credentials) < 0 || gnutls_init(session, GNUTLS_CLIENT) < 0 ||
        gnutls_set_default_priority(*session) < 0 ||
        gnutls_credentials_set(*session, GNUTLS_CRD_CERTIFICATE, *credentials) < 0)
        return fw_fail(ctx, FW_ERROR_IO, "GnuTLS did not start");
    gnutls_transport_set_int(*session, peer);
    int status = GNUTLS_E_AGAIN;
    while (status < 0 && !gnutls_error_is_fatal(status))
        status = gnutls_handshake(*session);
    return status >= 0 || fw_fail(ctx, FW_ERROR_IO, "the TLS handshake failed: %s", gnutls_strerror(status));
}

/* `session` is NULL for plain HTTP. */
static bool ask(fw_context *ctx, int peer, gnutls_session_t session) {
    char reply[1024];
    size_t size = 0;
    ssize_t moved =
        session ? gnutls_record_send(session, REQUEST, sizeof REQUEST - 1) : send(peer, REQUEST, sizeof REQUEST - 1, 0);
    while ((moved > 0 || (session && moved == GNUTLS_E_AGAIN)) && size < sizeof reply) {
        moved = session ? gnutls_record_recv(session, reply + size, sizeof reply - size)
                        : recv(peer, reply + size, sizeof reply - size, 0);
        size += moved > 0 ? (size_t)moved : 0;
    }
    fw_bytes line = fw_next_line(&(fw_bytes){reply, size});
    if (!fw_starts_with(line, "HTTP/1."))
        return fw_fail(ctx, FW_ERROR_IO, "no HTTP reply came%s",
                       session ? "" : "; if the server uses TLS, give the same --tls-cert");
    fw_next_word(&line);
    line = fw_trim(line);
    return fw_starts_with(line, "200") || fw_fail(ctx, FW_ERROR_IO, "/healthz answered %.*s", FW_EXCERPT(line));
}

static bool check_health(fw_context *ctx, const fw_server_settings *settings) {
    int peer = connect_to(ctx, settings);
    if (peer < 0)
        return false;
    gnutls_certificate_credentials_t credentials = NULL;
    gnutls_session_t session = NULL;
    bool is_healthy =
        (!settings->tls_certificate || shake_hands(ctx, peer, &credentials, &session)) && ask(ctx, peer, session);
    if (session)
        gnutls_deinit(session);
    if (credentials)
        gnutls_certificate_free_credentials(credentials);
    close(peer);
    return is_healthy;
}

/* Wrong usage is a failure like any other, since Docker reserves the status 2. */
fw_exit_code fw_health_command(char **arguments) {
    if (fw_asks_for_help(arguments)) {
        printf("Usage: facewarp health [options]\n\n"
               "Exits with 0 if the local server's /healthz answers within %d seconds, and else with 1.\n"
               "It takes the flags and variables of facewarp serve, and finds the server by --host, --port and\n"
               "--tls-cert. It needs no token, and does not verify the certificate.\n",
               TIMEOUT_SECONDS);
        return FW_EXIT_OK;
    }
    fw_context ctx;
    fw_options options;
    fw_context_init(&ctx);
    if (!fw_read_server_options(&ctx, arguments, &options))
        return fw_exit_with_error(&ctx, FW_EXIT_FAILURE);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, give_up);
    alarm(TIMEOUT_SECONDS);
    bool is_healthy = check_health(&ctx, &options.server);
    alarm(0);
    if (!is_healthy) {
        fw_fail_within(&ctx, "%s port %zu", options.server.host, options.server.port);
        return fw_exit_with_error(&ctx, FW_EXIT_FAILURE);
    }
    printf("%s port %zu is healthy\n", options.server.host, options.server.port);
    return FW_EXIT_OK;
}
