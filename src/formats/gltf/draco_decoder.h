/* Draco's decoder, whose own interface is C++. Nothing here throws. */
#ifndef FW_FORMATS_GLTF_DRACO_DECODER_H
#define FW_FORMATS_GLTF_DRACO_DECODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
/* The largest allocation that draco_heap.cc grants to this thread. */
extern thread_local size_t fw_draco_largest_allocation;

extern "C" {
#endif

typedef struct fw_draco_mesh fw_draco_mesh;

typedef enum fw_draco_status {
    FW_DRACO_OK,
    FW_DRACO_DAMAGED,
    FW_DRACO_UNSUPPORTED, /* not triangles, or not bitstream 2.2 or older */
    FW_DRACO_REFUSED,     /* by the gate */
    FW_DRACO_NO_MEMORY
} fw_draco_status;

/* Asked before each stage of decoding, with the points and triangles that it adds and the memory that it takes. */
typedef bool fw_draco_gate(void *self, size_t points, size_t triangles, size_t memory);

fw_draco_status fw_draco_decode(const char *data, size_t size, fw_draco_gate *gate, void *self, fw_draco_mesh **mesh);
void fw_draco_release(void *mesh);

size_t fw_draco_point_count(const fw_draco_mesh *mesh);
size_t fw_draco_triangle_count(const fw_draco_mesh *mesh);

/* Stores each corner in `size` bytes. False if one is not a point. */
bool fw_draco_read_corners(const fw_draco_mesh *mesh, size_t size, char *out);

/* Stores each point's `width` numbers as a component type of glTF. False unless the attribute has such numbers. */
bool fw_draco_read_attribute(const fw_draco_mesh *mesh, uint32_t id, size_t component, size_t width, size_t stride,
                             char *out);

#ifdef __cplusplus
}
#endif

#endif
