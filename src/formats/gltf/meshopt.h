/* EXT_meshopt_compression, and as much of KHR_meshopt_compression as is the same: buffer views that are compressed. */
#ifndef FW_FORMATS_GLTF_MESHOPT_H
#define FW_FORMATS_GLTF_MESHOPT_H

#include "formats/gltf/document.h"

#define FW_GLTF_MESHOPT "EXT_meshopt_compression"
#define FW_GLTF_MESHOPT_KHR "KHR_meshopt_compression"

/* How new data is to be compressed. */
typedef struct fw_meshopt_coding {
    size_t element_size; /* 0 for data that stays as it is */
    bool is_indices;
    bool is_on_grid; /* the data is floats that are whole multiples of 2^exponent, each below 2^23 times it */
    int exponent;
} fw_meshopt_coding;

/* A view's or a buffer's extension under either name, or NULL. */
cJSON *fw_gltf_meshopt_of(const cJSON *owner);

/* Sets the view's bytes, whose size is known, to what `view->packed` decodes to. */
bool fw_gltf_unpack_meshopt(fw_context *ctx, fw_arena *arena, fw_gltf_document *document, const fw_json *extension,
                            fw_gltf_view *view);

/* Compresses for the mode INDICES or ATTRIBUTES, the latter with the filter EXPONENTIAL if the data is on a grid. */
bool fw_meshopt_encode(fw_context *ctx, fw_arena *arena, fw_bytes data, fw_meshopt_coding coding, fw_bytes *packed);

#endif
