/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/binary.h"
#include "base/text.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static fuzz_body *target;

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *name = getenv("FUZZ_TARGET");
    target = name ? fuzz_find_target(name) : NULL;
    if (!target) {
        fputs("Set FUZZ_TARGET to the name of a folder in tests/fuzz/corpus.\n", stderr);
        exit(EXIT_FAILURE);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run(target, (fw_bytes){(const char *)data, size});
    return 0;
}

static const char *const ODD_VALUES[] = {"0",      "1",     "2",    "3",     "4",          "7",     "-1",
                                         "0.5",    "255",   "1999", "65536", "4294967295", "1e-30", "1e-160",
                                         "1e-320", "1e-9",  "1e9",  "1e18",  "9e29",       "-9e29", "1e30",
                                         "1e39",   "1e308", "null", "[]",    "{}",         "\"\"",  "true"};

/* A JSON value that starts after a mark or a blank, from a random place on. Any format's numbers are such values. */
static fw_bytes pick_value(fw_bytes text, unsigned *seed) {
    for (size_t at = 1 + (size_t)rand_r(seed) % text.size; at < text.size; at++) {
        if (!strchr(":,[=/; \t\n", text.data[at - 1]) || !strchr("-0123456789\"[{", text.data[at]))
            continue;
        const char *end = NULL;
        cJSON *value = cJSON_ParseWithLengthOpts(text.data + at, text.size - at, &end, false);
        bool is_value = value && (end == text.data + text.size || *end != ':');
        cJSON_Delete(value);
        if (is_value)
            return fw_bytes_between(text.data + at, end);
    }
    return (fw_bytes){0};
}

/* Changing bytes at random nearly always breaks the syntax, so half of the mutations replace one whole value. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    char *text = (char *)data;
    fw_bytes input = {text, size};
    fw_bytes old = size > 0 && rand_r(&seed) % 2 ? pick_value(input, &seed) : (fw_bytes){0};
    if (!old.data)
        return LLVMFuzzerMutate(data, size, room);
    fw_bytes new = rand_r(&seed) % 3 ? fw_bytes_of(ODD_VALUES[(size_t)rand_r(&seed) % FW_LENGTH(ODD_VALUES)])
                                     : pick_value(input, &seed);
    char copy[512];
    if (!new.data || new.size > sizeof copy || size - old.size + new.size > room)
        return LLVMFuzzerMutate(data, size, room);
    size_t start = (size_t)(old.data - text);
    memcpy(copy, new.data, new.size);
    memmove(text + start + new.size, old.data + old.size, size - start - old.size);
    memcpy(text + start, copy, new.size);
    if (start >= 20 && fw_starts_with(input, "glTF")) /* the lengths of the file and of its JSON chunk */
        for (char *length = text + 8; length <= text + 12; length += 4)
            memcpy(length, &(uint32_t){(uint32_t)(fw_load_u32(length) + new.size - old.size)}, sizeof(uint32_t));
    return size - old.size + new.size;
}
