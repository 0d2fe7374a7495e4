/* A decoded list of locations: dropping its unplaced points, and pairing it with another. */
#ifndef FW_SERVICE_FIELDS_LOCATION_LIST_H
#define FW_SERVICE_FIELDS_LOCATION_LIST_H

#include "formats/lists/landmarks.h"
#include "service/call.h"

/* What a list says about a location besides where it is. */
typedef struct fw_label {
    const char *name; /* may be NULL */
    fw_goal_kind goal_kind;
    fw_vec3 goal;
    bool is_unplaced; /* only in a list as given */
} fw_label;

/* A decoded list holds only placed points, and at least one. Item i is the user's item fw_given_index(list, i), of
 * fw_as_given(list); the indices that do not occur were dropped. Messages cite an item with fw_cite_location. */
typedef struct fw_location_list {
    fw_json_path path;
    size_t count;
    fw_location *locations;
    fw_label *labels;
    const struct fw_location_list *given; /* with the dropped items, in the user's order; NULL if that is this list */
    const uint32_t *given_index;          /* NULL along with `given` */
} fw_location_list;

static inline const fw_location_list *fw_as_given(const fw_location_list *list) {
    return list->given ? list->given : list;
}

static inline bool fw_is_placed(const fw_location_list *list, size_t item) {
    return !list->labels[item].is_unplaced;
}

static inline size_t fw_given_index(const fw_location_list *list, size_t item) {
    return list->given ? list->given_index[item] : item;
}

/* Such as "landmarks[7] (chin)". */
fw_citation fw_cite_location(const fw_location_list *list, size_t item);

typedef struct fw_list_rules {
    const fw_mesh *mesh; /* what indices refer to; NULL allows only [x, y, z] and positions */
    bool allows_goals;
    size_t limit; /* 0 for the limit on landmarks */
} fw_list_rules;

/* Gives a list `count` zeroed items. */
bool fw_allocate_locations(fw_call *call, size_t count, fw_location_list *list);

/* Takes the unplaced items out of a list as given, with a warning. */
bool fw_drop_unplaced(fw_call *call, fw_location_list *list);

/* For each item of `list`, the index of its partner among the `count` things of another field, such as a take's
 * markers: by name when both carry the same names, else by order. `count` must be that of the list as given; `names`
 * may be NULL. */
uint32_t *fw_find_partners(fw_call *call, const fw_location_list *list, const char *field, const char *const *names,
                           size_t count);

/* Makes two lists parallel by that rule. An item whose partner is unplaced drops out, so either list may shrink. */
bool fw_pair_locations(fw_call *call, fw_location_list *list, fw_location_list *partners);

/* The list as the operations take it. */
bool fw_as_landmarks(fw_call *call, const fw_location_list *list, fw_landmark_list *landmarks);

#endif
