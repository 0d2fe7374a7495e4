/* Decoding accessors: packed or interleaved, dense or sparse, floats or quantized. */
#ifndef FW_FORMATS_GLTF_ACCESSOR_H
#define FW_FORMATS_GLTF_ACCESSOR_H

#include "formats/gltf/document.h"

enum {
    FW_GLTF_BYTE = 5120,
    FW_GLTF_UNSIGNED_BYTE = 5121,
    FW_GLTF_SHORT = 5122,
    FW_GLTF_UNSIGNED_SHORT = 5123,
    FW_GLTF_UNSIGNED_INT = 5125,
    FW_GLTF_FLOAT = 5126
};

typedef enum fw_gltf_use {
    FW_GLTF_FOR_OTHER = 0,
    FW_GLTF_FOR_VERTICES = 34962,
    FW_GLTF_FOR_INDICES = 34963
} fw_gltf_use;

/* One pass over a document. It counts what it decodes, since any number of places may share an accessor. */
typedef struct fw_gltf_decoder {
    fw_context *ctx;
    const fw_gltf_document *document;
    size_t decoded;
} fw_gltf_decoder;

/* The accessor's "type" for this many numbers an element, such as "VEC3". */
const char *fw_gltf_type_name(size_t width);

/* Reads the owner's componentType, which may be at most `last`. */
bool fw_gltf_component(fw_context *ctx, const fw_json *owner, size_t last, size_t *component);
size_t fw_gltf_component_size(size_t component);

/* An element's kth number, not normalized. */
double fw_gltf_stored_number(const char *element, size_t component, size_t k);

/* The number of elements, once they are known to lie in the file. */
bool fw_gltf_count(fw_gltf_decoder *decoder, uint32_t accessor, size_t *count);

/* The numbers in an element; 0 for a type that is not read. */
size_t fw_gltf_width(const fw_gltf_document *document, uint32_t accessor);

/* Fails unless the accessor has `count` elements of `width` finite numbers. */
double *fw_gltf_decode(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor, size_t count, size_t width);

static inline fw_vec3 *fw_gltf_decode_vectors(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor,
                                              size_t count) {
    return (fw_vec3 *)fw_gltf_decode(decoder, arena, accessor, count, 3);
}

/* A morph target's vectors, without a name. A sparse accessor is never spread out. */
bool fw_gltf_decode_deltas(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor, size_t count,
                           fw_shape *deltas);

#endif
