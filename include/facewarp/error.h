/* Why a call failed, and what a call that succeeded wants its user to know. */
#ifndef FACEWARP_ERROR_H
#define FACEWARP_ERROR_H

#include "facewarp/version.h"

FW_BEGIN_DECLARATIONS

/* Values and names are stable; new ones are added at the end. */
typedef enum fw_error_code {
    FW_OK,
    FW_ERROR_INVALID_REQUEST,
    FW_ERROR_INVALID_JSON,
    FW_ERROR_UNKNOWN_FIELD,
    FW_ERROR_DUPLICATE_FIELD,
    FW_ERROR_MISSING_FIELD,
    FW_ERROR_INVALID_FIELD,
    FW_ERROR_INVALID_FILE,
    FW_ERROR_NOT_FOUND,
    FW_ERROR_METHOD_NOT_ALLOWED,
    FW_ERROR_NOT_ACCEPTABLE,
    FW_ERROR_LIMIT_EXCEEDED,
    FW_ERROR_UNKNOWN_FORMAT,
    FW_ERROR_OUT_OF_RANGE,
    FW_ERROR_UNKNOWN_NAME,
    FW_ERROR_COUNT_MISMATCH,
    FW_ERROR_CONFLICTING_LANDMARKS,
    FW_ERROR_ILL_CONDITIONED,
    FW_ERROR_UNSOLVABLE,
    FW_ERROR_BUSY,
    FW_ERROR_OUT_OF_MEMORY,
    FW_ERROR_DEADLINE_EXCEEDED,
    FW_ERROR_CANCELLED,
    FW_ERROR_SHUTTING_DOWN,
    FW_ERROR_STORE_FULL,
    FW_ERROR_IO,
    FW_ERROR_STORE_READ_ONLY,
    FW_ERROR_UNAUTHORIZED,
    FW_ERROR_FORBIDDEN
} fw_error_code;

typedef struct fw_error {
    fw_error_code code;
    char detail[512]; /* names the cause: the field, the landmark, or the line */
} fw_error;

typedef struct fw_warning {
    const char *code; /* a static string such as "flipped_triangles" */
    char detail[320];
} fw_warning;

/* The code as the HTTP API spells it, such as "ill_conditioned". */
FW_API const char *fw_error_name(fw_error_code code);

FW_END_DECLARATIONS

#endif
