/* Whole requests to the service, on meshes that are made on the spot. */
#ifndef TESTS_REQUESTS_H
#define TESTS_REQUESTS_H

#include "service/operations.h"

enum {
    MAX_FORM_PARTS = 8
};

/* The names and contents of parts, in turn. A content such as "<smile.ply" stands for a sample mesh: `dome`, its
 * expression `smile`, `rigged` with that as a morph target, or `other` with a topology of its own. */
typedef const char *form[2 * MAX_FORM_PARTS + 1];

/* The dome has side × side vertices, numbered as in grid_mesh, over the square from 0 to 4. */
fw_request request_of(fw_context *ctx, fw_arena *arena, const form parts, uint32_t side);

/* `store` may be NULL. */
fw_service *start_service(fw_context *ctx, fw_arena *arena, const char *store);

/* Runs the request and appends all that a client would get: the report, and the body or the whole stream. */
bool answer(fw_context *job, fw_service *service, const fw_operation *operation, const fw_request *request,
            fw_buffer *out);

#endif
