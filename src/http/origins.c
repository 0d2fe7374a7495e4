#include "http/origins.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

#define ORIGIN_PATTERN "^([a-z][a-z0-9+.-]*)://([a-z0-9._-]+|\\[[0-9a-f:]+])(:([0-9]{1,5}))?/?$"

enum {
    SCHEME_GROUP = 1,
    HOST_GROUP = 2,
    PORT_GROUP = 4,
    GROUP_COUNT
};

static bool match_origin(const char *text, regmatch_t groups[GROUP_COUNT]) {
    regex_t pattern;
    if (regcomp(&pattern, ORIGIN_PATTERN, REG_EXTENDED | REG_ICASE) != 0)
        return false;
    bool matches = regexec(&pattern, text, GROUP_COUNT, groups, 0) == 0;
    regfree(&pattern);
    return matches;
}

/* Browsers send no slash at the end, and no port if it is the scheme's own. */
static bool normalize(char name[FW_MAX_ORIGIN_SIZE]) {
    regmatch_t groups[GROUP_COUNT];
    if (!match_origin(name, groups))
        return false;
    fw_bytes scheme = {name, (size_t)groups[SCHEME_GROUP].rm_eo};
    long usual_port = fw_equals_ignoring_case(scheme, "http") ? 80 : fw_equals_ignoring_case(scheme, "https") ? 443 : 0;
    long port = groups[PORT_GROUP].rm_so < 0 ? usual_port : strtol(name + groups[PORT_GROUP].rm_so, NULL, 10);
    size_t host_end = (size_t)groups[HOST_GROUP].rm_eo;
    name[host_end] = '\0';
    if (port != usual_port)
        snprintf(name + host_end, FW_MAX_ORIGIN_SIZE - host_end, ":%ld", port);
    return port <= UINT16_MAX;
}

static bool add_origin(fw_context *ctx, fw_origins *origins, fw_bytes word) {
    if (fw_equals_ignoring_case(word, "*")) {
        origins->allows_any = true;
        return true;
    }
    if (origins->count == FW_MAX_ORIGINS)
        return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED, "there are more than %d origins", FW_MAX_ORIGINS);
    char *name = origins->names[origins->count++];
    snprintf(name, FW_MAX_ORIGIN_SIZE, "%.*s", (int)word.size, word.data);
    return (word.size < FW_MAX_ORIGIN_SIZE && normalize(name)) ||
           fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                   "\"%.*s\" is not * or an origin, such as https://example.com or http://localhost:3000: a scheme, "
                   "an ASCII host without wildcards, perhaps a port, and no path",
                   FW_EXCERPT(word));
}

bool fw_origins_add(fw_context *ctx, fw_origins *origins, const char *list) {
    for (fw_bytes rest = fw_bytes_of(list); rest.size > 0;) {
        fw_bytes words = fw_next_piece(&rest, ',');
        for (fw_bytes word = fw_next_word(&words); word.size > 0; word = fw_next_word(&words))
            if (!add_origin(ctx, origins, word))
                return false;
    }
    return fw_origins_are_set(origins) || fw_fail(ctx, FW_ERROR_INVALID_FIELD, "it is empty");
}

const char *fw_origins_grant(const fw_origins *origins, const char *origin) {
    if (origins->allows_any)
        return "*";
    for (size_t i = 0; origin && i < origins->count; i++)
        if (fw_equals_ignoring_case(fw_bytes_of(origin), origins->names[i]))
            return origin;
    return NULL;
}
