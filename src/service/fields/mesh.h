/* A field whose value is a mesh: a stored id, a part, a JSON mesh or {"obj": text}. */
#ifndef FW_SERVICE_FIELDS_MESH_H
#define FW_SERVICE_FIELDS_MESH_H

#include "service/call.h"

/* The result lasts as long as the call. Where the units are known, it is in that of the request's `mesh`. */
const fw_input_mesh *fw_decode_mesh(fw_call *call, const fw_json *value);

/* Parses through the cache. With `upload` the bytes are those; without, they come from the store. */
const fw_input_mesh *fw_load_mesh(fw_call *call, const fw_digest *id, const fw_bytes *upload);

#endif
