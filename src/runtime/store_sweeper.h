/* The store's housekeeping, which every replica does for itself. */
#ifndef FW_RUNTIME_STORE_SWEEPER_H
#define FW_RUNTIME_STORE_SWEEPER_H

#include "runtime/store_types.h"

/* Removes abandoned drafts and expired meshes, and corrects the ledger. A store that takes no writes is only counted.
 */
bool fw_store_sweep(fw_context *ctx, fw_store *store);

/* The same for the meshes of one shard. */
bool fw_store_sweep_shard(fw_context *ctx, fw_store *store, unsigned shard);

/* Sweeps now and then, on a thread that lasts until the arena is released. */
bool fw_store_start_sweeper(fw_context *ctx, fw_arena *arena, fw_store *store);

#endif
