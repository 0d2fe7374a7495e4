#include "http/token.h"

#include <errno.h>
#include <fcntl.h>

#include <nettle/memops.h>

#include "base/text.h"
#include "runtime/files.h"

enum {
    MAX_TOKEN_SIZE = 4096
};

static void digest_of(fw_bytes text, uint8_t digest[SHA256_DIGEST_SIZE]) {
    struct sha256_ctx state;
    sha256_init(&state);
    sha256_update(&state, text.size, (const uint8_t *)text.data);
    sha256_digest(&state, SHA256_DIGEST_SIZE, digest);
}

/* Clients disagree on how other characters go into a header, so a token that had them would lock some out. */
static bool set_token(fw_context *ctx, fw_bytes text, fw_token *token) {
    FW_SCOPED_ARENA(scratch);
    if (!fw_decode_text(ctx, &scratch, &text))
        return false;
    text = fw_trim(fw_skip_byte_order_mark(text));
    if (text.size == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "it is empty");
    for (size_t i = 0; i < text.size; i++)
        if (fw_is_space(text.data[i]) || (unsigned char)text.data[i] > '~')
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "a token is one line of ASCII without spaces");
    digest_of(text, token->digest);
    token->is_set = true;
    return fw_check_limit(ctx, text.size, "characters", MAX_TOKEN_SIZE, NULL);
}

bool fw_token_load(fw_context *ctx, const char *text, const char *path, fw_token *token) {
    *token = (fw_token){0};
    if (text && path)
        return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD,
                       "--token (FACEWARP_TOKEN) and --token-file (FACEWARP_TOKEN_FILE) are both given; keep one");
    if (!path)
        return !text || set_token(ctx, fw_bytes_of(text), token) || fw_fail_within(ctx, "--token (FACEWARP_TOKEN)");
    FW_SCOPED_BUFFER(file, ctx);
    if (!fw_read_file(AT_FDCWD, path, (size_t)2 * MAX_TOKEN_SIZE, &file))
        return fw_fail(ctx, FW_ERROR_IO, "--token-file: cannot read %s: %s", path,
                       errno == EFBIG ? "it is too large to be a token" : strerror(errno));
    return set_token(ctx, fw_buffer_bytes(&file), token) || fw_fail_within(ctx, "--token-file %s", path);
}

bool fw_token_matches(const fw_token *token, fw_bytes offered) {
    uint8_t digest[SHA256_DIGEST_SIZE];
    digest_of(offered, digest);
    return memeql_sec(digest, token->digest, sizeof digest);
}
