#include "service/fields/location_list.h"

#include "base/classes.h"
#include "base/text.h"

bool fw_allocate_locations(fw_call *call, size_t count, fw_location_list *list) {
    list->count = count;
    list->locations = FW_NEW(call->ctx, call->arena, fw_location, count);
    list->labels = FW_NEW(call->ctx, call->arena, fw_label, count);
    return list->locations && list->labels;
}

fw_citation fw_cite_location(const fw_location_list *list, size_t item) {
    return fw_cite_item(list->path.text, fw_given_index(list, item), list->labels[item].name);
}

bool fw_as_landmarks(fw_call *call, const fw_location_list *list, fw_landmark_list *landmarks) {
    const char *field = fw_arena_copy(call->ctx, call->arena, fw_bytes_of(list->path.text));
    const char **names = FW_NEW_UNSET(call->ctx, call->arena, const char *, list->count);
    if (!field || !names)
        return false;
    for (size_t i = 0; i < list->count; i++)
        names[i] = list->labels[i].name;
    *landmarks = (fw_landmark_list){field, list->count, list->locations, names, list->given_index};
    return true;
}

/* Makes the list these items of the list as given. */
static bool select_items(fw_call *call, fw_location_list *list, const uint32_t *given_index, size_t count) {
    fw_location_list *given = FW_NEW(call->ctx, call->arena, fw_location_list, 1);
    fw_location *locations = FW_NEW_UNSET(call->ctx, call->arena, fw_location, count);
    fw_label *labels = FW_NEW_UNSET(call->ctx, call->arena, fw_label, count);
    if (!given || !locations || !labels)
        return false;
    *given = *fw_as_given(list);
    for (size_t i = 0; i < count; i++) {
        locations[i] = given->locations[given_index[i]];
        labels[i] = given->labels[given_index[i]];
    }
    *list = (fw_location_list){given->path, count, locations, labels, given, given_index};
    return true;
}

bool fw_drop_unplaced(fw_call *call, fw_location_list *list) {
    uint32_t *kept = FW_NEW_UNSET(call->ctx, call->arena, uint32_t, list->count);
    char dropped[200] = "";
    size_t count = 0;
    if (!kept)
        return false;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->labels[i].is_unplaced)
            fw_list_append(dropped, sizeof dropped, fw_cite_location(list, i).text);
        else
            kept[count++] = i;
    }
    if (count == list->count)
        return true;
    if (count == 0)
        return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "%s has no point that is placed", list->path.text);
    fw_warn(call->ctx, "unplaced_landmark", "not placed, and left out with any partner: %s", dropped);
    return select_items(call, list, kept, count);
}

/* Rewrites `partner_of` if the names match one to one. Fails if only some do, and in other places. */
static bool match_names(fw_call *call, const fw_location_list *list, const char *field,
                        const char *const *partner_names, uint32_t *partner_of) {
    FW_SCOPED_ARENA(scratch);
    size_t count = list->count;
    const char **names = FW_NEW(call->ctx, &scratch, const char *, 2 * count);
    bool *is_taken = FW_NEW(call->ctx, &scratch, bool, count);
    if (!names || !is_taken)
        return false;
    for (size_t i = 0; i < 2 * count; i++) {
        names[i] = i < count ? partner_names[i] : list->labels[i - count].name;
        if (!names[i])
            return true;
    }
    const uint32_t *first = fw_first_equal_names(call->ctx, &scratch, names, 2 * count);
    if (!first)
        return false;
    const char *lacking = NULL;
    bool is_in_order = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t match = first[count + i];
        if (match >= count || is_taken[match]) {
            lacking = lacking ? lacking : names[count + i];
            continue;
        }
        is_taken[match] = true;
        is_in_order = is_in_order && match == i;
    }
    if (!lacking)
        memcpy(partner_of, first + count, count * sizeof *partner_of);
    return !lacking || is_in_order ||
           fw_fail(call->ctx, FW_ERROR_UNKNOWN_NAME,
                   "%s has no single point named \"%.60s\" as %s has, and the names that they share contradict their "
                   "order; mend the name, or leave one list's names out",
                   field, lacking, list->path.text);
}

uint32_t *fw_find_partners(fw_call *call, const fw_location_list *list, const char *field, const char *const *names,
                           size_t count) {
    const fw_location_list *given = fw_as_given(list);
    if (count != given->count) {
        fw_set_error(call->ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu items, but %s has %zu", field, count,
                     list->path.text, given->count);
        return NULL;
    }
    uint32_t *of_given = FW_NEW_UNSET(call->ctx, call->arena, uint32_t, count);
    uint32_t *of_item = FW_NEW_UNSET(call->ctx, call->arena, uint32_t, list->count);
    if (!of_given || !of_item)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        of_given[i] = i;
    if (names && !match_names(call, given, field, names, of_given))
        return NULL;
    for (size_t i = 0; i < list->count; i++)
        of_item[i] = of_given[fw_given_index(list, i)];
    return of_item;
}

bool fw_pair_locations(fw_call *call, fw_location_list *list, fw_location_list *partners) {
    const fw_location_list *given = fw_as_given(partners);
    const char **names = FW_NEW_UNSET(call->ctx, call->arena, const char *, given->count);
    uint32_t *kept = FW_NEW_UNSET(call->ctx, call->arena, uint32_t, list->count);
    if (!names || !kept)
        return false;
    for (size_t i = 0; i < given->count; i++)
        names[i] = given->labels[i].name;
    uint32_t *partner_of = fw_find_partners(call, list, partners->path.text, names, given->count);
    if (!partner_of)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (given->labels[partner_of[i]].is_unplaced)
            continue;
        kept[count] = (uint32_t)fw_given_index(list, i);
        partner_of[count++] = partner_of[i];
    }
    if (count == 0)
        return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "no point is placed in both %s and %s", list->path.text,
                       partners->path.text);
    return (count == list->count || select_items(call, list, kept, count)) &&
           select_items(call, partners, partner_of, count);
}
