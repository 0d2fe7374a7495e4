#include "base/digest.h"

#include <nettle/base16.h>

fw_digest fw_digest_of(fw_bytes bytes) {
    fw_hasher hasher;
    sha256_init(&hasher);
    sha256_update(&hasher, bytes.size, (const uint8_t *)bytes.data);
    return fw_hasher_finish(&hasher);
}

fw_digest_text fw_digest_format(const fw_digest *digest) {
    fw_digest_text text = {{0}};
    base16_encode_update(text.hex, sizeof digest->bytes, digest->bytes);
    return text;
}

bool fw_digest_parse(fw_bytes hex, fw_digest *digest) {
    struct base16_decode_ctx decoder;
    size_t size = 0;
    base16_decode_init(&decoder);
    return hex.size == FW_DIGEST_HEX_LENGTH &&
           base16_decode_update(&decoder, &size, digest->bytes, hex.size, hex.data) && size == sizeof digest->bytes;
}

fw_hasher fw_hasher_start(const char *purpose) {
    fw_hasher hasher;
    sha256_init(&hasher);
    fw_hasher_add(&hasher, purpose, strlen(purpose));
    return hasher;
}

void fw_hasher_add(fw_hasher *hasher, const void *data, size_t size) {
    sha256_update(hasher, sizeof size, (const uint8_t *)&size);
    if (size > 0)
        sha256_update(hasher, size, data);
}

fw_digest fw_hasher_finish(fw_hasher *hasher) {
    fw_digest digest;
    sha256_digest(hasher, sizeof digest.bytes, digest.bytes);
    return digest;
}
