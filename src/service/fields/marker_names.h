/* Pairs landmarks with a take's markers, which may be more, and may differ in letter case or by a prefix. */
#ifndef FW_SERVICE_FIELDS_MARKER_NAMES_H
#define FW_SERVICE_FIELDS_MARKER_NAMES_H

#include "service/fields/location_list.h"

/* Names to pair by; any may be NULL. */
typedef struct fw_name_list {
    const char **names;
    size_t count;
} fw_name_list;

typedef struct fw_pairing {
    uint32_t *partners;  /* for each landmark; NULL unless every placed one found its name */
    const char *lacking; /* a name that was not found, if others were */
    bool is_in_order;    /* names that were found stand in the same places */
} fw_pairing;

fw_name_list fw_names_of(fw_call *call, const fw_location_list *list);

/* `wanted` has a name for each of the landmarks. */
bool fw_pair_by_name(fw_call *call, const fw_location_list *landmarks, fw_name_list wanted, fw_name_list offered,
                     fw_pairing *result);

/* Each landmark's partner among the `count` markers of a field. Falls back on the order, where the counts allow it. */
uint32_t *fw_settle_pairing(fw_call *call, const fw_location_list *landmarks, const fw_pairing *by_name,
                            const char *field, size_t count);

#endif
