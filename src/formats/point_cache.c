#include "formats/point_cache.h"

#include "base/binary.h"

typedef struct pc2_header {
    char signature[12];
    uint32_t version, point_count;
    float start_frame, frames_per_sample;
    uint32_t sample_count;
} pc2_header;

const fw_format_info *fw_point_cache_info(fw_point_cache_format format) {
    static const fw_format_info PC2 = {.name = "pc2", .media_type = "application/x-pc2"};
    static const fw_format_info MDD = {.name = "mdd", .media_type = "application/x-mdd"};
    if (format == FW_POINT_CACHE_F32)
        return fw_format_info_of(FW_FORMAT_F32);
    return format == FW_POINT_CACHE_PC2 ? &PC2 : &MDD;
}

static size_t header_size(const fw_point_cache *cache) {
    if (cache->format == FW_POINT_CACHE_MDD)
        return (2 + cache->frame_count) * sizeof(uint32_t);
    return cache->format == FW_POINT_CACHE_PC2 ? sizeof(pc2_header) : 0;
}

size_t fw_point_cache_size(const fw_point_cache *cache) {
    return header_size(cache) + cache->frame_count * cache->point_count * FW_CACHED_POINT_SIZE;
}

static void swap_words(char *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, words + i * sizeof word, sizeof word);
        word = __builtin_bswap32(word);
        memcpy(words + i * sizeof word, &word, sizeof word);
    }
}

static void put_mdd_header(const fw_point_cache *cache, fw_buffer *out) {
    char *header = fw_buffer_extend(out, header_size(cache));
    if (!header)
        return;
    const uint32_t counts[] = {(uint32_t)cache->frame_count, (uint32_t)cache->point_count};
    memcpy(header, counts, sizeof counts);
    for (size_t f = 0; f < cache->frame_count; f++) {
        float seconds = (float)((double)(cache->first_frame + f) / cache->fps);
        memcpy(header + sizeof counts + f * sizeof seconds, &seconds, sizeof seconds);
    }
    swap_words(header, 2 + cache->frame_count);
}

void fw_point_cache_put_header(const fw_point_cache *cache, fw_buffer *out) {
    if (cache->format == FW_POINT_CACHE_MDD) {
        put_mdd_header(cache, out);
    } else if (cache->format == FW_POINT_CACHE_PC2) {
        pc2_header header = {
            "POINTCACHE2", 1, (uint32_t)cache->point_count, (float)cache->first_frame, 1, (uint32_t)cache->frame_count};
        fw_buffer_append(out, &header, sizeof header);
    }
}

void fw_point_cache_order_bytes(const fw_point_cache *cache, char *points, size_t count) {
    if (cache->format == FW_POINT_CACHE_MDD)
        swap_words(points, 3 * count);
}
