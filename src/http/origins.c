#include "http/origins.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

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

bool fw_origins_allow(const fw_origins *origins, fw_bytes origin) {
    for (size_t i = 0; i < origins->count; i++)
        if (fw_equals_ignoring_case(origin, origins->names[i]))
            return true;
    return origins->allows_any;
}

const char *fw_origins_grant(const fw_origins *origins, const char *origin) {
    if (origins->allows_any)
        return "*";
    return origin && fw_origins_allow(origins, fw_bytes_of(origin)) ? origin : NULL;
}

bool fw_origins_have_host(const fw_origins *origins, fw_bytes name) {
    for (size_t i = 0; i < origins->count; i++)
        if (fw_same_host(name, fw_host_name(fw_origin_authority(fw_bytes_of(origins->names[i])))))
            return true;
    return origins->allows_any;
}

bool fw_refuse_page(fw_context *ctx, fw_bytes origin) {
    fw_bytes source = origin.size > 0 ? origin : fw_bytes_of("other sites");
    return fw_fail(ctx, FW_ERROR_FORBIDDEN,
                   "pages from %.*s may not call this server; its --cors-origin lists those that may",
                   (int)fw_min_size(source.size, 200), source.data);
}

fw_bytes fw_origin_of_url(fw_bytes url) {
    size_t end = 0;
    for (int slashes = 0; end < url.size; end++)
        if (url.data[end] == '/' && ++slashes == 3)
            break;
    return (fw_bytes){url.data, end};
}

fw_bytes fw_origin_authority(fw_bytes origin) {
    const char *mark = memmem(origin.data, origin.size, "://", 3);
    return fw_bytes_from(origin, mark ? (size_t)(mark - origin.data) + 3 : origin.size);
}

fw_bytes fw_host_name(fw_bytes authority) {
    const char *colon = memrchr(authority.data, ':', authority.size);
    bool has_port = colon && authority.data[authority.size - 1] != ']';
    return has_port ? fw_bytes_between(authority.data, colon) : authority;
}

bool fw_same_host(fw_bytes one, fw_bytes other) {
    return one.size == other.size && strncasecmp(one.data, other.data, one.size) == 0;
}
