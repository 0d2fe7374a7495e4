#include "facewarp/error.h"

#include "base/util.h"

static const char *const NAMES[] = {
    [FW_OK] = "ok",
    [FW_ERROR_INVALID_REQUEST] = "invalid_request",
    [FW_ERROR_INVALID_JSON] = "invalid_json",
    [FW_ERROR_UNKNOWN_FIELD] = "unknown_field",
    [FW_ERROR_DUPLICATE_FIELD] = "duplicate_field",
    [FW_ERROR_MISSING_FIELD] = "missing_field",
    [FW_ERROR_INVALID_FIELD] = "invalid_field",
    [FW_ERROR_INVALID_FILE] = "invalid_file",
    [FW_ERROR_NOT_FOUND] = "not_found",
    [FW_ERROR_METHOD_NOT_ALLOWED] = "method_not_allowed",
    [FW_ERROR_NOT_ACCEPTABLE] = "not_acceptable",
    [FW_ERROR_LIMIT_EXCEEDED] = "limit_exceeded",
    [FW_ERROR_UNKNOWN_FORMAT] = "unknown_format",
    [FW_ERROR_OUT_OF_RANGE] = "out_of_range",
    [FW_ERROR_UNKNOWN_NAME] = "unknown_name",
    [FW_ERROR_COUNT_MISMATCH] = "count_mismatch",
    [FW_ERROR_CONFLICTING_LANDMARKS] = "conflicting_landmarks",
    [FW_ERROR_ILL_CONDITIONED] = "ill_conditioned",
    [FW_ERROR_UNSOLVABLE] = "unsolvable",
    [FW_ERROR_BUSY] = "busy",
    [FW_ERROR_OUT_OF_MEMORY] = "out_of_memory",
    [FW_ERROR_DEADLINE_EXCEEDED] = "deadline_exceeded",
    [FW_ERROR_CANCELLED] = "cancelled",
    [FW_ERROR_SHUTTING_DOWN] = "shutting_down",
    [FW_ERROR_STORE_FULL] = "store_full",
    [FW_ERROR_STORE_READ_ONLY] = "store_read_only",
    [FW_ERROR_IO] = "io_error",
    [FW_ERROR_UNAUTHORIZED] = "unauthorized",
    [FW_ERROR_FORBIDDEN] = "forbidden",
    [FW_ERROR_NO_FACE] = "no_face",
    [FW_ERROR_STRICT] = "strict",
};

const char *fw_error_name(fw_error_code code) {
    return (size_t)code < FW_LENGTH(NAMES) ? NAMES[code] : "unknown";
}
