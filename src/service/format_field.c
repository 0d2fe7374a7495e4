#include "service/format_field.h"

#include <strings.h>

#include "base/text.h"

enum {
    MAX_FORMAT_CHOICES = 16
};

double fw_quality_of(fw_bytes parameters) {
    double quality = 1;
    while (parameters.size > 0) {
        fw_bytes value = fw_next_piece(&parameters, ';');
        if (fw_equals_ignoring_case(fw_trim(fw_next_piece(&value, '=')), "q") &&
            !fw_parse_whole_double(fw_trim(value), &quality))
            return 0;
    }
    return quality;
}

/* `range` is a media type, or has a star for its second half. */
static bool is_in_range(const char *media_type, fw_bytes range) {
    bool is_family = range.size > 2 && range.data[range.size - 1] == '*';
    return is_family ? strncasecmp(media_type, range.data, range.size - 1) == 0
                     : fw_equals_ignoring_case(range, media_type);
}

static bool choose_by_accept(fw_call *call, const fw_format_info *const *formats, size_t count, size_t *choice) {
    size_t otherwise = *choice;
    double best = 0;
    for (fw_bytes rest = fw_bytes_of(call->request->accept); rest.size > 0;) {
        fw_bytes parameters = fw_next_piece(&rest, ',');
        fw_bytes range = fw_trim(fw_next_piece(&parameters, ';'));
        double quality = fw_quality_of(parameters);
        for (size_t i = 0; i < count; i++) {
            if (is_in_range(formats[i]->media_type, range) && quality > 0 &&
                (quality > best || (quality == best && i == otherwise && range.data[range.size - 1] == '*'))) {
                best = quality;
                *choice = i;
            }
        }
    }
    if (best > 0)
        return true;
    char list[256] = "";
    for (size_t i = 0; i < count; i++)
        fw_list_append(list, sizeof list, formats[i]->media_type);
    return fw_fail(call->ctx, FW_ERROR_NOT_ACCEPTABLE, "Accept allows none of %s", list);
}

bool fw_choose_format(fw_call *call, const fw_format_info *const *formats, size_t count, size_t *choice) {
    const char *names[MAX_FORMAT_CHOICES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        names[i] = formats[i]->name;
    int named = -1;
    if (!fw_json_get_choice(call->ctx, &call->fields, "format", names, &named))
        return fw_fail(call->ctx, FW_ERROR_UNKNOWN_FORMAT, "%s", call->ctx->error.detail);
    if (named >= 0) {
        *choice = (size_t)named;
        return true;
    }
    const char *accept = call->request->accept;
    return !accept || !accept[0] || strstr(accept, "*/*") || choose_by_accept(call, formats, count, choice);
}
