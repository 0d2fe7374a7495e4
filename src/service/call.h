/* One operation while it runs. */
#ifndef FW_SERVICE_CALL_H
#define FW_SERVICE_CALL_H

#include "formats/json/reader.h"
#include "service/service.h"

/* How a part or a parameter that is named like a field supplies it. */
typedef enum fw_field_kind {
    FW_FIELD_TEXT,
    FW_FIELD_NUMBER,
    FW_FIELD_MESH,     /* a file, or a stored id */
    FW_FIELD_DATA,     /* JSON, or a file */
    FW_FIELD_NAMES,    /* one name as it is typed, or JSON */
    FW_FIELD_MESH_LIST /* a JSON array, or repeated parts, which become [{"mesh": part}, ...] */
} fw_field_kind;

typedef struct fw_field {
    const char *name;
    fw_field_kind kind;
} fw_field;

typedef struct fw_call {
    fw_context *ctx;
    fw_arena *arena; /* released when the call ends, or with its reply if that is streamed */
    fw_service *service;
    const fw_operation *operation;
    const fw_request *request;
    fw_reply *reply;
    fw_json fields;
    bool *part_is_used;
    const struct fw_input_mesh **mesh_of_part;
    fw_buffer report; /* the members of the report's JSON object so far */
    double stage_start;
} fw_call;

struct fw_operation {
    const fw_field *fields; /* ends with a NULL name */
    bool (*run)(fw_call *call);
};

/* Records the time since the last stage ended. */
void fw_call_end_stage(fw_call *call, const char *name);

/* What `build` makes, from the solver cache. The reply tells whether it was there. Ends the stage. */
const void *fw_call_solver(fw_call *call, const char *stage, const fw_digest *key, fw_cache_builder *build,
                           const void *argument);

#endif
