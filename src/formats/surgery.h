/* Making a surgery in a mesh's own file, so that all else in it stays. */
#ifndef FW_FORMATS_SURGERY_H
#define FW_FORMATS_SURGERY_H

#include "mesh/surgery.h"

/* The mesh as if it had been read from the changed file. It borrows from `mesh`. Sets `places`, for each old vertex and
 * then each new one, to its index there: an object's new vertices follow its old ones, ahead of the next object's.
 * It fails with FW_ERROR_UNSOLVABLE for a file that cannot take the change. */
const fw_mesh *fw_operate(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery,
                          uint32_t *places);

#endif
