#include "http/tls.h"

#include <errno.h>
#include <fcntl.h>

#include <gnutls/gnutls.h>
#include <gnutls/x509.h>

#include "base/buffer.h"
#include "runtime/files.h"

#define MAX_PEM_SIZE FW_MIB

static char *read_pem(fw_context *ctx, fw_arena *arena, const char *flag, const char *path) {
    FW_SCOPED_BUFFER(file, ctx);
    if (fw_read_file(AT_FDCWD, path, MAX_PEM_SIZE, &file))
        return fw_buffer_keep(ctx, &file, arena);
    fw_set_error(ctx, FW_ERROR_IO, "%s: cannot read %s: %s", flag, path,
                 errno == EFBIG ? "it is larger than 1 MiB" : strerror(errno));
    return NULL;
}

static gnutls_datum_t datum_of(char *text) {
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static bool check_certificate(fw_context *ctx, const char *path, gnutls_datum_t text) {
    gnutls_x509_crt_t certificate = NULL;
    int status = gnutls_x509_crt_init(&certificate);
    if (status >= 0)
        status = gnutls_x509_crt_import(certificate, &text, GNUTLS_X509_FMT_PEM);
    gnutls_x509_crt_deinit(certificate);
    return status >= 0 || fw_fail(ctx, FW_ERROR_INVALID_FILE, "--tls-cert: %s holds no certificate in PEM form: %s",
                                  path, gnutls_strerror(status));
}

static int try_pair(gnutls_datum_t certificate, gnutls_datum_t key) {
    gnutls_certificate_credentials_t credentials = NULL;
    int status = gnutls_certificate_allocate_credentials(&credentials);
    if (status < 0)
        return status;
    status = gnutls_certificate_set_x509_key_mem(credentials, &certificate, &key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(credentials);
    return status;
}

bool fw_tls_load(fw_context *ctx, fw_arena *arena, const char *certificate_path, const char *key_path,
                 fw_tls_identity *identity) {
    *identity = (fw_tls_identity){0};
    if (!certificate_path && !key_path)
        return true;
    if (!certificate_path || !key_path)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s too",
                       key_path ? "--tls-key needs --tls-cert" : "--tls-cert needs --tls-key");
    identity->certificate = read_pem(ctx, arena, "--tls-cert", certificate_path);
    identity->key = identity->certificate ? read_pem(ctx, arena, "--tls-key", key_path) : NULL;
    if (!identity->key || !check_certificate(ctx, certificate_path, datum_of(identity->certificate)))
        return false;
    int status = try_pair(datum_of(identity->certificate), datum_of(identity->key));
    if (status >= 0)
        return true;
    if (status == GNUTLS_E_CERTIFICATE_KEY_MISMATCH)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "--tls-key: %s does not match the first certificate in %s", key_path,
                       certificate_path);
    if (!strstr(identity->key, "PRIVATE KEY-----"))
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "--tls-key: %s holds no private key in PEM form", key_path);
    if (strstr(identity->key, "ENCRYPTED"))
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "--tls-key: %s has a passphrase; \"openssl pkey\" removes it",
                       key_path);
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "--tls-cert %s and --tls-key %s cannot be used: %s", certificate_path,
                   key_path, gnutls_strerror(status));
}
