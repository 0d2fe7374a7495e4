/* SHA-256, which names stored meshes and keys the caches. */
#ifndef FW_BASE_DIGEST_H
#define FW_BASE_DIGEST_H

#include <nettle/sha2.h>

#include "base/util.h"

#define FW_DIGEST_HEX_LENGTH ((size_t)2 * SHA256_DIGEST_SIZE)

typedef struct fw_digest {
    uint8_t bytes[SHA256_DIGEST_SIZE];
} fw_digest;

typedef struct fw_digest_text {
    char hex[FW_DIGEST_HEX_LENGTH + 1];
} fw_digest_text;

fw_digest fw_digest_of(fw_bytes bytes);
fw_digest_text fw_digest_format(const fw_digest *digest);
bool fw_digest_parse(fw_bytes hex, fw_digest *digest);

static inline bool fw_digest_equal(const fw_digest *a, const fw_digest *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

/* A digest of several arrays. `purpose` keeps different kinds of key apart, and each array's size is hashed too. */
typedef struct sha256_ctx fw_hasher;
fw_hasher fw_hasher_start(const char *purpose);
void fw_hasher_add(fw_hasher *hasher, const void *data, size_t size);
fw_digest fw_hasher_finish(fw_hasher *hasher);

#endif
