#include "base/classes.h"

#include "base/digest.h"

static uint64_t hash_key(const char *key, size_t size) {
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i += 4) {
        uint32_t word;
        memcpy(&word, key + i, 4);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

uint32_t *fw_first_equal_keys(fw_context *ctx, fw_arena *arena, const void *keys, size_t key_size, size_t count) {
    FW_SCOPED_ARENA(scratch);
    size_t slot_count = 16;
    while (slot_count < 2 * count)
        slot_count *= 2;
    uint32_t *first = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    uint32_t *slots = fw_arena_unset_indices(ctx, &scratch, slot_count);
    if (!first || !slots)
        return NULL;
    const char *bytes = keys;
    for (size_t i = 0; i < count; i++) {
        if (!fw_check_running_at(ctx, i))
            return NULL;
        const char *key = bytes + i * key_size;
        size_t slot = hash_key(key, key_size) & (slot_count - 1);
        while (slots[slot] != FW_NONE && memcmp(bytes + slots[slot] * key_size, key, key_size) != 0)
            slot = (slot + 1) & (slot_count - 1);
        if (slots[slot] == FW_NONE)
            slots[slot] = (uint32_t)i;
        first[i] = slots[slot];
    }
    return first;
}

uint32_t *fw_first_equal_points(fw_context *ctx, fw_arena *arena, const fw_vec3 *points, size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *keys = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    if (!keys)
        return NULL;
    for (size_t i = 0; i < count; i++)
        keys[i] = fw_add(points[i], fw_vec(0, 0, 0)); /* -0 + 0 is 0 */
    return fw_first_equal_keys(ctx, arena, keys, sizeof *keys, count);
}

uint32_t *fw_first_equal_names(fw_context *ctx, fw_arena *arena, const char *const *names, size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_digest *keys = FW_NEW_UNSET(ctx, &scratch, fw_digest, count);
    if (!keys)
        return NULL;
    for (size_t i = 0; i < count; i++)
        keys[i] = fw_digest_of(fw_bytes_of(names[i]));
    return fw_first_equal_keys(ctx, arena, keys, sizeof *keys, count);
}

uint32_t *fw_sets_create(fw_context *ctx, fw_arena *arena, size_t count) {
    uint32_t *sets = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    for (size_t i = 0; sets && i < count; i++)
        sets[i] = (uint32_t)i;
    return sets;
}

uint32_t fw_sets_find(uint32_t *sets, uint32_t member) {
    while (sets[member] != member) {
        sets[member] = sets[sets[member]];
        member = sets[member];
    }
    return member;
}

void fw_sets_join(uint32_t *sets, uint32_t a, uint32_t b) {
    a = fw_sets_find(sets, a);
    b = fw_sets_find(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

bool fw_lists_by_key(fw_context *ctx, fw_arena *arena, const uint32_t *keys, size_t count, size_t list_count,
                     fw_lists *lists) {
    uint32_t *starts = FW_NEW(ctx, arena, uint32_t, list_count + 2);
    uint32_t *items = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    if (!starts || !items)
        return false;
    for (size_t i = 0; i < count; i++)
        if (keys[i] != FW_NONE)
            starts[keys[i] + 2]++;
    for (size_t k = 2; k < list_count + 2; k++)
        starts[k] += starts[k - 1];
    for (size_t i = 0; i < count; i++)
        if (keys[i] != FW_NONE)
            items[starts[keys[i] + 1]++] = (uint32_t)i;
    *lists = (fw_lists){starts, items};
    return true;
}
