/* Wrap saves points as [[triangle, u, v], …], which is also how a list of positions looks. Only the mesh can tell. */
#ifndef FW_FORMATS_LISTS_WRAP_TRIPLES_H
#define FW_FORMATS_LISTS_WRAP_TRIPLES_H

#include "formats/json/reader.h"
#include "mesh/mesh.h"

typedef struct fw_triples_use {
    bool is_file;        /* else the list was written for this API, so positions get the benefit of the doubt */
    bool may_leave_mesh; /* as targets do */
} fw_triples_use;

/* Sets *is_wrap if only Wrap's reading fits the mesh. Fails, naming both, if the list looks like Wrap's and both
 * readings fit, or neither does. `list` may be any JSON. */
bool fw_tell_wrap_triples(fw_context *ctx, const fw_json *list, const fw_mesh *mesh, fw_triples_use use, bool *is_wrap);

#endif
