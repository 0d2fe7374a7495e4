/* Writing a mesh with just the shapes of a list: its own, in any order and under any names, and new ones. */
#ifndef FW_FORMATS_SHAPE_LIST_H
#define FW_FORMATS_SHAPE_LIST_H

#include "formats/mesh_file.h"

typedef struct fw_listed_shape {
    const char *name; /* no two have the same */
    /* The mesh's shape whose default weight, animations and VRM expressions this one has, or FW_NONE for a new one. */
    uint32_t own;
    const fw_shape *deltas; /* whose name is not used; NULL keeps those of `own`, and its in-betweens */
} fw_listed_shape;

/* As fw_write_mesh. The options must neither move vertices nor have shapes or an animation. */
bool fw_write_shape_list(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *options,
                         const fw_listed_shape *list, size_t count, fw_buffer *out);

#endif
