/* What lasts between requests, and a request and its reply apart from how they travel. */
#ifndef FW_SERVICE_SERVICE_H
#define FW_SERVICE_SERVICE_H

#include "ops/op.h"
#include "ops/stream.h"
#include "runtime/store.h"

/* A limit that the service's caller enforces, and the service only reports. */
typedef struct fw_named_limit {
    const char *name;
    size_t value;
} fw_named_limit;

typedef struct fw_service_settings {
    fw_limits limits;
    size_t max_body;
    size_t workers, queue;
    size_t job_timeout; /* seconds */
    size_t memory;
    size_t solver_cache, mesh_cache;
    fw_vector_path vector_path;
    const char *store;               /* NULL for none */
    size_t store_quota;              /* bytes; 0 for none */
    size_t store_expiry;             /* seconds; 0 for none */
    fw_named_limit caller_limits[8]; /* up to the first without a name */
} fw_service_settings;

typedef struct fw_service {
    fw_service_settings settings;
    fw_budget memory; /* for a caller to give its jobs shares of; the caches yield to them */
    fw_store *store;
    fw_cache *meshes;  /* parsed files of the store, and surfaces */
    fw_cache *solvers; /* factorizations */
} fw_service;

fw_service *fw_service_create(fw_context *ctx, fw_arena *arena, const fw_service_settings *settings);

/* A named piece of a request: a multipart part, a query parameter or a command's flag. */
typedef struct fw_part {
    const char *name;
    const char *filename;      /* may be NULL */
    const char *sent_filename; /* before any decoding, in case the file is really called that; may be NULL */
    fw_bytes content;
    bool is_text; /* typed, not uploaded: it can only be a field's value */
} fw_part;

/* The part that holds the request's JSON object. */
#define FW_REQUEST_PART "request"

typedef struct fw_request {
    const fw_part *parts;
    size_t part_count;
    const char *accept;   /* media types as in HTTP's Accept; may be NULL */
    const char *mesh_id;  /* the stored mesh that is addressed, if any */
    fw_progress progress; /* may be zero */
    bool wants_findings;
    fw_buffer *preview; /* gets a PNG of the shapes that are made; may be NULL */
} fw_request;

typedef struct fw_reply {
    const char *media_type; /* NULL if there is no body */
    fw_buffer body;
    fw_stream stream; /* in place of the body; it borrows nothing from the request */
    fw_arena arena;   /* what the stream needs */
    bool is_created;
    fw_digest_text mesh_id; /* of the mesh that was stored, or empty */
    const char *cache;      /* "hit", "miss" or NULL */
    fw_buffer summary;      /* the report as short ASCII JSON */
    fw_buffer findings;     /* if they were wanted: in full, as members of a JSON object */
    char timing[256];       /* as in Server-Timing */
} fw_reply;

typedef struct fw_operation fw_operation;

void fw_reply_release(fw_reply *reply);

#endif
