#include "service/fields/accept.h"

#include <strings.h>

#include "base/text.h"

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

bool fw_follow_accept(fw_call *call, fw_result_kind kind, fw_output_format *format) {
    const char *accept = call->request->accept;
    if (fw_json_member(&call->fields, "format").node || !accept || !accept[0] || strstr(accept, "*/*"))
        return true;

    /* The highest quality wins. Within a family such as "model/" and a star, the default does. */
    fw_format_list offered = fw_formats_for(kind);
    const fw_format_info *otherwise = format->info;
    double best = 0;
    for (fw_bytes rest = fw_bytes_of(accept); rest.size > 0;) {
        fw_bytes parameters = fw_next_piece(&rest, ',');
        fw_bytes range = fw_trim(fw_next_piece(&parameters, ';'));
        double quality = fw_quality_of(parameters);
        for (size_t i = 0; i < offered.count; i++) {
            if (is_in_range(offered.items[i].info->media_type, range) && quality > 0 &&
                (quality > best ||
                 (quality == best && offered.items[i].info == otherwise && range.data[range.size - 1] == '*'))) {
                best = quality;
                *format = offered.items[i];
            }
        }
    }
    if (best > 0)
        return true;
    char list[256] = "";
    for (size_t i = 0; i < offered.count; i++)
        fw_list_append(list, sizeof list, offered.items[i].info->media_type);
    return fw_fail(call->ctx, FW_ERROR_NOT_ACCEPTABLE, "Accept allows none of %s", list);
}
