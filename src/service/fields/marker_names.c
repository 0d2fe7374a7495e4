#include "service/fields/marker_names.h"

#include <ctype.h>
#include <stdio.h>

#include "base/classes.h"
#include "base/text.h"

fw_name_list fw_names_of(fw_call *call, const fw_location_list *list) {
    fw_name_list found = {FW_NEW(call->ctx, call->arena, const char *, list->count), list->count};
    for (size_t i = 0; found.names && i < list->count; i++)
        found.names[i] = list->labels[i].name;
    return found;
}

/* Capture software writes "Actor:Chin" for "chin". */
static const char *plain_name(fw_context *ctx, fw_arena *arena, const char *name) {
    const char *colon = strrchr(name, ':');
    FW_SCOPED_BUFFER(composed, ctx);
    fw_put_composed_name(&composed, fw_trim(fw_bytes_of(colon ? colon + 1 : name)));
    char *plain = fw_buffer_keep(ctx, &composed, arena);
    for (char *c = plain; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return plain;
}

/* For each wanted name, the one offered name that equals it, or FW_NONE. A name that a list repeats matches nothing. */
static uint32_t *find_names(fw_call *call, fw_name_list wanted, fw_name_list offered, bool is_exact) {
    FW_SCOPED_ARENA(scratch);
    size_t total = offered.count + wanted.count;
    const char **names = FW_NEW(call->ctx, &scratch, const char *, total);
    uint32_t *uses = FW_NEW(call->ctx, &scratch, uint32_t, total);
    uint32_t *found = FW_NEW(call->ctx, call->arena, uint32_t, wanted.count);
    if (!names || !uses || !found)
        return NULL;
    for (size_t i = 0; i < total; i++) {
        const char *name = i < offered.count ? offered.names[i] : wanted.names[i - offered.count];
        names[i] = !name ? "" : is_exact ? name : plain_name(call->ctx, &scratch, name);
        if (!names[i])
            return NULL;
    }
    const uint32_t *first = fw_first_equal_names(call->ctx, &scratch, names, total);
    if (!first)
        return NULL;
    for (size_t i = 0; i < total; i++)
        uses[first[i]]++;
    for (size_t i = 0; i < wanted.count; i++) {
        uint32_t match = first[offered.count + i];
        found[i] = match < offered.count && uses[match] == 2 && names[match][0] ? match : FW_NONE;
    }
    return found;
}

bool fw_pair_by_name(fw_call *call, const fw_location_list *landmarks, fw_name_list wanted, fw_name_list offered,
                     fw_pairing *result) {
    *result = (fw_pairing){.is_in_order = true};
    for (size_t attempt = 0; offered.names && attempt < 2 && !result->partners; attempt++) {
        uint32_t *found = find_names(call, wanted, offered, attempt == 0);
        if (!found)
            return false;
        *result = (fw_pairing){.partners = found, .is_in_order = true};
        bool has_any = false;
        for (size_t i = 0; i < wanted.count; i++) {
            has_any |= found[i] != FW_NONE;
            result->is_in_order &= found[i] == FW_NONE || found[i] == i;
            if (found[i] == FW_NONE && fw_is_placed(landmarks, i)) {
                result->partners = NULL;
                result->lacking = result->lacking ? result->lacking : wanted.names[i];
            }
        }
        result->lacking = has_any ? result->lacking : NULL;
    }
    return true;
}

uint32_t *fw_settle_pairing(fw_call *call, const fw_location_list *landmarks, const fw_pairing *by_name,
                            const char *field, size_t count) {
    if (by_name->partners)
        return by_name->partners;
    char reason[128] = "";
    if (by_name->lacking)
        snprintf(reason, sizeof reason, " (it has no single marker named \"%.80s\")", by_name->lacking);
    if (count != landmarks->count) {
        fw_set_error(call->ctx, FW_ERROR_COUNT_MISMATCH,
                     "%s has %zu markers, but landmarks has %zu, and they cannot be paired by name%s", field, count,
                     landmarks->count, reason);
        return NULL;
    }
    if (!by_name->is_in_order) {
        fw_set_error(call->ctx, FW_ERROR_UNKNOWN_NAME,
                     "%s cannot be paired with landmarks by name%s, and the names that they share contradict their "
                     "order; mend the name, or leave the landmarks' names out",
                     field, reason);
        return NULL;
    }
    return fw_find_partners(call, landmarks, field, NULL, count);
}
