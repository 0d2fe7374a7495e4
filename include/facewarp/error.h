/* Why a call failed, and what a call that succeeded wants its user to know. */
#ifndef FACEWARP_ERROR_H
#define FACEWARP_ERROR_H

#include "facewarp/version.h"

FW_BEGIN_DECLARATIONS

/* Values and names are stable. A later release may add more, so take any but FW_OK for a failure. */
typedef enum fw_error_code {
    FW_OK = 0,
    FW_ERROR_INVALID_REQUEST = 1,
    FW_ERROR_INVALID_JSON = 2,
    FW_ERROR_UNKNOWN_FIELD = 3,
    FW_ERROR_DUPLICATE_FIELD = 4,
    FW_ERROR_MISSING_FIELD = 5,
    FW_ERROR_INVALID_FIELD = 6,
    FW_ERROR_INVALID_FILE = 7,
    FW_ERROR_UNAUTHORIZED = 8,
    FW_ERROR_FORBIDDEN = 9,
    FW_ERROR_STORE_READ_ONLY = 10,
    FW_ERROR_NOT_FOUND = 11,
    FW_ERROR_METHOD_NOT_ALLOWED = 12,
    FW_ERROR_NOT_ACCEPTABLE = 13,
    FW_ERROR_LIMIT_EXCEEDED = 14,
    FW_ERROR_UNKNOWN_FORMAT = 15,
    FW_ERROR_OUT_OF_RANGE = 16,
    FW_ERROR_UNKNOWN_NAME = 17,
    FW_ERROR_COUNT_MISMATCH = 18,
    FW_ERROR_CONFLICTING_LANDMARKS = 19,
    FW_ERROR_ILL_CONDITIONED = 20,
    FW_ERROR_UNSOLVABLE = 21,
    FW_ERROR_BUSY = 22,
    FW_ERROR_OUT_OF_MEMORY = 23,
    FW_ERROR_IO = 24,
    FW_ERROR_DEADLINE_EXCEEDED = 25,
    FW_ERROR_CANCELLED = 26,
    FW_ERROR_SHUTTING_DOWN = 27,
    FW_ERROR_STORE_FULL = 28,
    FW_ERROR_NO_FACE = 29,
    FW_ERROR_STRICT = 30
} fw_error_code;

/* Programs allocate this, so it never grows. */
typedef struct fw_error {
    fw_error_code code;
    char detail[512]; /* names the cause: the field, the landmark, or the line */
} fw_error;

/* Only the library allocates this, and a later release may add fields at the end. */
typedef struct fw_warning {
    const char *code; /* a static string such as "flipped_triangles" */
    char detail[320];
} fw_warning;

/* The code as the HTTP API spells it, such as "ill_conditioned". */
FW_API const char *fw_error_name(fw_error_code code);

FW_END_DECLARATIONS

#endif
