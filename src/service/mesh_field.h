/* A field whose value is a mesh: a stored id, a part, a JSON mesh or {"obj": text}. */
#ifndef FW_SERVICE_MESH_FIELD_H
#define FW_SERVICE_MESH_FIELD_H

#include "formats/mesh_file.h"
#include "service/call.h"

typedef struct fw_input_mesh {
    const fw_mesh *mesh;
    const fw_digest *id; /* NULL unless it is stored */
} fw_input_mesh;

/* Leaves *unit as it is if the request has no `units`. */
bool fw_decode_unit(fw_call *call, fw_unit *unit);

/* The results of these last as long as the call. With `units`, they are in the unit of the request's `mesh`. */
const fw_input_mesh *fw_decode_mesh(fw_call *call, const fw_json *value);
const fw_input_mesh *fw_decode_mesh_member(fw_call *call, const fw_json *object, const char *key);

/* For a mesh that was decoded, such as "shapes[31].mesh (blink)", since nobody counts the files that they send. */
fw_json_path fw_cite_mesh(fw_call *call, const fw_json *value);

/* Parses through the cache. With `upload` the bytes are those; without, they come from the store. */
const fw_input_mesh *fw_load_mesh(fw_call *call, const fw_digest *id, const fw_bytes *upload);

/* A cache key for the mesh's geometry. */
fw_digest fw_input_mesh_key(const fw_input_mesh *input);

#endif
