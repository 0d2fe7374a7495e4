#include "runtime/store_ledger.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 5,
    RETRY_NANOSECONDS = 200000
};

typedef struct record {
    uint64_t meshes, bytes;
} record;

fw_store_usage fw_ledger_total(const fw_ledger *ledger) {
    fw_store_usage total = {0};
    for (size_t i = 0; i < FW_SHARD_COUNT; i++) {
        total.meshes += ledger->shards[i].meshes;
        total.bytes += ledger->shards[i].bytes;
    }
    return total;
}

static void remember_total(const fw_ledger *ledger) {
    fw_store_usage total = fw_ledger_total(ledger);
    ledger->store->meshes = total.meshes;
    ledger->store->bytes = total.bytes;
}

/* Polls, since a blocking flock could not be given up. */
static bool await_lock(fw_context *ctx, int descriptor) {
    double deadline = fw_now() + PATIENCE_SECONDS;
    while (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fw_store_fail(ctx, FW_STORE_WRITING);
        if (fw_now() > deadline)
            return fw_fail(ctx, FW_ERROR_BUSY, "the store's lock has been taken for %d seconds", PATIENCE_SECONDS);
        if (!fw_check_running(ctx))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NANOSECONDS}, NULL);
    }
    return true;
}

bool fw_ledger_lock(fw_context *ctx, fw_ledger *ledger) {
    /* A flock belongs to one opening of a file, so opening it each time keeps threads apart too. */
    ledger->descriptor = openat(ledger->store->directory, "usage", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                                ledger->store->mode & DEFFILEMODE);
    if (ledger->descriptor < 0)
        return fw_store_fail(ctx, FW_STORE_WRITING);
    record records[FW_SHARD_COUNT] = {0};
    if (!await_lock(ctx, ledger->descriptor))
        return false;
    if (pread(ledger->descriptor, records, sizeof records, 0) < 0)
        return fw_store_fail(ctx, FW_STORE_READING);
    for (size_t i = 0; i < FW_SHARD_COUNT; i++)
        ledger->shards[i] = (fw_store_usage){le64toh(records[i].meshes), le64toh(records[i].bytes)};
    remember_total(ledger);
    return true;
}

void fw_ledger_unlock(fw_ledger *ledger) {
    if (ledger->descriptor >= 0) {
        flock(ledger->descriptor, LOCK_UN);
        close(ledger->descriptor);
    }
    ledger->descriptor = -1;
}

bool fw_ledger_set(fw_ledger *ledger, unsigned shard, fw_store_usage usage) {
    record entry = {htole64(usage.meshes), htole64(usage.bytes)};
    if (lseek(ledger->descriptor, (off_t)(shard * sizeof entry), SEEK_SET) < 0 ||
        !fw_write_all(ledger->descriptor, (fw_bytes){(const char *)&entry, sizeof entry}))
        return false;
    ledger->shards[shard] = usage;
    remember_total(ledger);
    return true;
}

bool fw_ledger_remove_mesh(fw_ledger *ledger, const fw_digest *id, const struct stat *mesh) {
    if (unlinkat(ledger->store->directory, fw_stored_mesh_path(id).text, 0) != 0)
        return false;
    fw_store_usage usage = ledger->shards[id->bytes[0]];
    usage.meshes -= fw_min_size(usage.meshes, 1);
    usage.bytes -= fw_min_size(usage.bytes, (size_t)mesh->st_size);
    /* The mesh has gone even if this fails, and the next sweep counts again. */
    fw_ledger_set(ledger, id->bytes[0], usage);
    return true;
}
