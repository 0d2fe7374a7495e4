/* The bearer token that the operator sets. Only its digest is kept. */
#ifndef FW_HTTP_TOKEN_H
#define FW_HTTP_TOKEN_H

#include <nettle/sha2.h>

#include "base/context.h"

/* {0} is no token. */
typedef struct fw_token {
    bool is_set;
    uint8_t digest[SHA256_DIGEST_SIZE];
} fw_token;

/* From a text or a file; both may be NULL. No error quotes the token. */
bool fw_token_load(fw_context *ctx, const char *text, const char *path, fw_token *token);

/* The time it takes tells nothing about the token, not even its length. */
bool fw_token_matches(const fw_token *token, fw_bytes offered);

#endif
