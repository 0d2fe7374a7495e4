#include "service/fields/landmarks.h"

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
