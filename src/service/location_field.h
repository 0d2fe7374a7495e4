/* Fields whose values are locations, or lists of them. */
#ifndef FW_SERVICE_LOCATION_FIELD_H
#define FW_SERVICE_LOCATION_FIELD_H

#include "mesh/location.h"
#include "service/call.h"

typedef enum fw_goal_kind {
    FW_GOAL_NONE,
    FW_GOAL_TARGET,
    FW_GOAL_DISPLACEMENT
} fw_goal_kind;

/* What a list says about a location besides where it is. */
typedef struct fw_label {
    const char *name; /* may be NULL */
    fw_goal_kind goal_kind;
    fw_vec3 goal;
} fw_label;

typedef struct fw_location_list {
    fw_json_path path;
    size_t count;
    fw_location *locations;
    fw_label *labels;
} fw_location_list;

typedef struct fw_list_rules {
    const fw_mesh *mesh; /* what indices refer to; NULL allows only [x, y, z] and positions */
    bool allows_goals;
    size_t limit; /* 0 for the limit on landmarks */
} fw_list_rules;

bool fw_decode_locations(fw_call *call, const fw_json *value, const fw_list_rules *rules, fw_location_list *list);

/* Puts `partners` in the order of `list`: by name when both carry the same names, else as they stand. */
bool fw_pair_locations(fw_call *call, const fw_location_list *list, fw_location_list *partners);

/* A new array of the list's positions. */
fw_vec3 *fw_list_positions(fw_call *call, const fw_location_list *list);

/* Warns if a location lies far from the mesh, which usually means other units or another pose. */
void fw_warn_of_far_locations(fw_call *call, const fw_location_list *list, const fw_mesh *mesh);

#endif
