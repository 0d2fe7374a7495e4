/* One request while it is served. */
#ifndef FW_SERVICE_CALL_H
#define FW_SERVICE_CALL_H

#include "formats/json/reader.h"
#include "ops/field.h"
#include "service/service.h"

typedef struct fw_call {
    fw_context *ctx;
    fw_arena *arena; /* released when the call ends, or with its reply if that is streamed */
    fw_service *service;
    const fw_request *request;
    fw_reply *reply;
    fw_op op;

    const fw_field *table; /* the operation's own */
    fw_field_list accepted;
    fw_json fields;
    bool *part_is_used;
    const fw_input_mesh **mesh_of_part;
    const fw_input_mesh *yardsticks[2]; /* `mesh` and `source` as stated, whose units the others are brought to */

    const char *stage;
    double stage_start;
} fw_call;

struct fw_operation {
    const fw_field *fields;
    bool (*run)(fw_call *call);

    /* For one that is a command. */
    const char *summary;
    const char *example; /* the arguments after its name */

    bool never_warns; /* so it has no use for the common fields */
};

#endif
