#include "formats/image.h"

#include <limits.h>

#include "base/text.h"

/* stb has no argument for its allocator, so the call in progress on each thread is kept here. */
static _Thread_local struct {
    fw_budget *budget;
    size_t largest; /* a larger block is no honest need, but a PNG that inflates to more than its pixels */
    size_t refused; /* by the budget */
} heap;

static void *resize_block(void *block, size_t size) {
    if (size > heap.largest)
        return NULL;
    void *resized = block ? fw_block_resize(block, size) : fw_block_allocate(heap.budget, size, true);
    heap.refused = resized ? heap.refused : size;
    return resized;
}

#define STBI_MALLOC(size) resize_block(NULL, size)
#define STBI_REALLOC resize_block
#define STBI_FREE fw_block_free
#define STBI_ASSERT(condition) ((void)0)
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#define STBI_MAX_DIMENSIONS FW_MAX_IMAGE_SIDE
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>
#include <zlib.h>

/* Four channels of 16 bits, in a buffer that has doubled. */
#define MOST_BYTES_PER_PIXEL 20

/* A TGA's longest run. Its reader makes up the pixels that a short file lacks. */
#define MOST_TGA_PIXELS_PER_BYTE 64

bool fw_is_png_or_jpeg(fw_bytes bytes) {
    return fw_starts_with(bytes, "\x89PNG") || fw_starts_with(bytes, "\xff\xd8\xff");
}

size_t fw_count_image_pixels(fw_bytes bytes) {
    int width;
    int height;
    heap.budget = NULL;
    heap.largest = FW_MIB;
    if (bytes.size == 0 || bytes.size > INT_MAX ||
        !stbi_info_from_memory((const stbi_uc *)bytes.data, (int)bytes.size, &width, &height, NULL) ||
        width > FW_MAX_IMAGE_SIDE || height > FW_MAX_IMAGE_SIDE)
        return 0;
    size_t count = (size_t)width * (size_t)height;
    return fw_is_png_or_jpeg(bytes) || count <= MOST_TGA_PIXELS_PER_BYTE * bytes.size ? count : 0;
}

/* Each new pixel is the mean of a square of old ones. */
static void shrink(const fw_image *whole, size_t factor, const fw_image *small) {
    uint8_t *out = small->pixels;
    for (size_t top = 0; top < whole->height; top += factor) {
        for (size_t left = 0; left < whole->width; left += factor, out += 4) {
            size_t rows = fw_min_size(factor, whole->height - top);
            size_t columns = fw_min_size(factor, whole->width - left);
            float sums[4] = {0};
            for (size_t y = top; y < top + rows; y++)
                for (size_t x = left; x < left + columns; x++)
                    for (size_t c = 0; c < 4; c++)
                        sums[c] += (float)whole->pixels[4 * (y * whole->width + x) + c];
            for (size_t c = 0; c < 4; c++)
                out[c] = (uint8_t)(sums[c] / (float)(rows * columns));
        }
    }
}

bool fw_read_image(fw_context *ctx, fw_arena *arena, fw_bytes bytes, size_t side, fw_image *image) {
    FW_SCOPED_ARENA(scratch);
    *image = (fw_image){0};
    size_t count = fw_count_image_pixels(bytes);
    if (count == 0)
        return true;

    int width;
    int height;
    heap.budget = ctx->budget;
    heap.largest = FW_MIB + 2 * bytes.size + MOST_BYTES_PER_PIXEL * count;
    heap.refused = 0;
    uint8_t *pixels = stbi_load_from_memory((const stbi_uc *)bytes.data, (int)bytes.size, &width, &height, NULL, 4);
    if (!pixels && heap.refused)
        fw_set_memory_error(ctx, heap.refused);
    if (!pixels)
        return !heap.refused;

    fw_image whole = {(size_t)width, (size_t)height, pixels};
    size_t factor = fw_divide_up(fw_max_size(whole.width, whole.height), side);
    fw_arena_adopt(factor == 1 ? arena : &scratch, pixels);
    *image = (fw_image){fw_divide_up(whole.width, factor), fw_divide_up(whole.height, factor), pixels};
    if (factor == 1)
        return true;
    image->pixels = FW_NEW_UNSET(ctx, arena, uint8_t, 4 * image->width * image->height);
    if (image->pixels)
        shrink(&whole, factor, image);
    return image->pixels != NULL;
}

static void put_big_endian(uint8_t *out, size_t value) {
    for (size_t i = 0; i < 4; i++)
        out[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void put_chunk(fw_buffer *out, const char *type, const uint8_t *data, size_t size) {
    uint8_t number[4];
    put_big_endian(number, size);
    fw_buffer_append(out, number, 4);
    fw_buffer_append(out, type, 4);
    fw_buffer_append(out, data, size);
    put_big_endian(number, crc32_z(crc32_z(0, (const Bytef *)type, 4), data, size));
    fw_buffer_append(out, number, 4);
}

/* stb's own writer is not used, since it asserts that no allocation fails. */
bool fw_write_png(fw_context *ctx, const uint8_t *pixels, size_t width, size_t height, bool has_alpha, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    size_t stride = (has_alpha ? 4 : 3) * width;
    uLongf packed_size = compressBound(height * (stride + 1));
    uint8_t *filtered = FW_NEW_UNSET(ctx, &scratch, uint8_t, height * (stride + 1));
    uint8_t *packed = FW_NEW_UNSET(ctx, &scratch, uint8_t, packed_size);
    if (!filtered || !packed)
        return false;

    /* Filter 2 takes the row above from each row. */
    uint8_t *next = filtered;
    for (size_t y = 0; y < height; y++) {
        *next++ = 2;
        for (size_t i = y * stride; i < (y + 1) * stride; i++)
            *next++ = (uint8_t)(pixels[i] - (y > 0 ? pixels[i - stride] : 0));
    }
    if (compress2(packed, &packed_size, filtered, height * (stride + 1), Z_BEST_SPEED) != Z_OK)
        return fw_fail(ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory to compress the picture");

    uint8_t header[13] = {[8] = 8, [9] = has_alpha ? 6 : 2}; /* eight bits, RGBA or RGB */
    put_big_endian(header, width);
    put_big_endian(header + 4, height);
    fw_buffer_puts(out, "\x89PNG\r\n\x1a\n");
    put_chunk(out, "IHDR", header, sizeof header);
    put_chunk(out, "IDAT", packed, packed_size);
    put_chunk(out, "IEND", header, 0);
    return fw_buffer_check(ctx, out);
}

bool fw_convert_to_png(fw_context *ctx, fw_arena *arena, fw_bytes *bytes) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(png, ctx);
    fw_image image;
    if (!fw_read_image(ctx, &scratch, *bytes, FW_MAX_IMAGE_SIDE, &image))
        return false;
    if (!image.pixels)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "a TGA texture is damaged; save it again, or leave it out");
    if (!fw_write_png(ctx, image.pixels, image.width, image.height, true, &png))
        return false;
    bytes->size = png.size;
    bytes->data = fw_buffer_keep(ctx, &png, arena);
    return bytes->data;
}
