/* The web origins whose pages may call the API. */
#ifndef FW_HTTP_ORIGINS_H
#define FW_HTTP_ORIGINS_H

#include "base/context.h"

enum {
    FW_MAX_ORIGINS = 100,
    FW_MAX_ORIGIN_SIZE = 300
};

/* {0} allows none. */
typedef struct fw_origins {
    bool allows_any;
    size_t count;
    char names[FW_MAX_ORIGINS][FW_MAX_ORIGIN_SIZE]; /* as browsers send them, but for letter case */
} fw_origins;

/* Adds a list of origins or "*", separated by commas or spaces. */
bool fw_origins_add(fw_context *ctx, fw_origins *origins, const char *list);

static inline bool fw_origins_are_set(const fw_origins *origins) {
    return origins->allows_any || origins->count > 0;
}

/* The value of Access-Control-Allow-Origin for a request's Origin, which may be NULL. NULL if it is not allowed. */
const char *fw_origins_grant(const fw_origins *origins, const char *origin);

bool fw_origins_allow(const fw_origins *origins, fw_bytes origin);

/* Whether an allowed origin has this host name, with any scheme and port. */
bool fw_origins_have_host(const fw_origins *origins, fw_bytes name);

/* Fails with the refusal for a page whose origin is not allowed. `origin` is empty if it is not known. */
bool fw_refuse_page(fw_context *ctx, fw_bytes origin);

/* From "https://a.example:8443/page", these give in turn "https://a.example:8443", "a.example:8443" and "a.example". */
fw_bytes fw_origin_of_url(fw_bytes url);
fw_bytes fw_origin_authority(fw_bytes origin); /* empty for "null" */
fw_bytes fw_host_name(fw_bytes authority);

bool fw_same_host(fw_bytes one, fw_bytes other);

#endif
