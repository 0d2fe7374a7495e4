/* What the store holds, kept in its file `usage` so that no upload has to count: for each shard, its meshes and their
 * bytes, as two little-endian 64-bit numbers. The file's flock is also the lock under which every replica adds and
 * removes meshes. A mesh is entered before it appears and struck out after it has gone, so a process that is killed
 * in between leaves the ledger too high, never too low, until the next sweep. */
#ifndef FW_RUNTIME_STORE_LEDGER_H
#define FW_RUNTIME_STORE_LEDGER_H

#include "runtime/store_layout.h"

typedef struct fw_ledger {
    fw_store *store;
    int descriptor; /* -1 unless locked */
    fw_store_usage shards[FW_SHARD_COUNT];
} fw_ledger;

/* Unlocked at the end of its scope. */
#define FW_SCOPED_LEDGER(name, of_store)                                                                               \
    __attribute__((cleanup(fw_ledger_unlock))) fw_ledger name = {.store = (of_store), .descriptor = -1}

/* Locks and reads. Fails with FW_ERROR_BUSY if the lock stays taken for seconds, as by a replica that is frozen. */
bool fw_ledger_lock(fw_context *ctx, fw_ledger *ledger);
void fw_ledger_unlock(fw_ledger *ledger);

fw_store_usage fw_ledger_total(const fw_ledger *ledger);

/* These two set errno and no other error. */
bool fw_ledger_set(fw_ledger *ledger, unsigned shard, fw_store_usage usage);
bool fw_ledger_remove_mesh(fw_ledger *ledger, const fw_digest *id, const struct stat *mesh);

#endif
