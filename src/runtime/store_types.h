/* What the store and its parts both speak of. */
#ifndef FW_RUNTIME_STORE_TYPES_H
#define FW_RUNTIME_STORE_TYPES_H

#include "base/buffer.h"
#include "base/digest.h"

#define FW_STORE_FORMAT 1

typedef struct fw_store fw_store;

/* Each is 0 for none. */
typedef struct fw_store_limits {
    size_t quota;  /* bytes */
    size_t expiry; /* seconds since a file's last use */
} fw_store_limits;

typedef struct fw_store_usage {
    size_t meshes, bytes;
} fw_store_usage;

typedef struct fw_store_item {
    fw_digest id;
    size_t size;
} fw_store_item;

#endif
