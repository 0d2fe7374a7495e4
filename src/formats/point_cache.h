/* Point caches: a header, then float32 x y z for each vertex, frame after frame. */
#ifndef FW_FORMATS_POINT_CACHE_H
#define FW_FORMATS_POINT_CACHE_H

#include "formats/mesh_file.h"

typedef enum fw_point_cache_format {
    FW_POINT_CACHE_PC2,
    FW_POINT_CACHE_MDD,
    FW_POINT_CACHE_F32,
    FW_POINT_CACHE_FORMAT_COUNT
} fw_point_cache_format;

#define FW_CACHED_POINT_SIZE (3 * sizeof(float))

typedef struct fw_point_cache {
    fw_point_cache_format format;
    size_t point_count;
    size_t first_frame, frame_count;
    double fps;
} fw_point_cache;

const fw_format_info *fw_point_cache_info(fw_point_cache_format format);

/* Of the whole file. */
size_t fw_point_cache_size(const fw_point_cache *cache);

void fw_point_cache_put_header(const fw_point_cache *cache, fw_buffer *out);

/* Puts little-endian points into the format's byte order, in place. */
void fw_point_cache_order_bytes(const fw_point_cache *cache, char *points, size_t count);

#endif
