#include "formats/gltf/meshopt.h"

#include <meshoptimizer.h>
#include <pthread.h>

#include "base/binary.h"

enum {
    /* The codecs reach 64 to 1. Only views that share their compressed bytes can unpack to more. */
    MAX_RATIO = 100,
    MAX_STRIDE = 256,
    ATTRIBUTES_VERSION_1 = 0xa1
};

enum {
    ATTRIBUTES,
    TRIANGLES,
    INDICES
};
static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};

enum {
    NO_FILTER,
    OCTAHEDRAL,
    QUATERNION,
    EXPONENTIAL,
    COLOR
};
static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", NULL};

typedef struct stream {
    size_t count, stride;
    int mode, filter;
} stream;

cJSON *fw_gltf_meshopt_of(const cJSON *owner) {
    const cJSON *extensions = fw_gltf_get(owner, "extensions");
    cJSON *extension = fw_gltf_get(extensions, FW_GLTF_MESHOPT);
    return extension ? extension : fw_gltf_get(extensions, FW_GLTF_MESHOPT_KHR);
}

/* The library asserts these. */
static bool is_decodable(stream layout) {
    if (layout.mode != ATTRIBUTES)
        return (layout.stride == 2 || layout.stride == 4) && layout.filter == NO_FILTER &&
               (layout.mode == INDICES || layout.count % 3 == 0);
    return layout.stride % 4 == 0 && (layout.filter != OCTAHEDRAL || layout.stride <= 8) &&
           (layout.filter != QUATERNION || layout.stride == 8);
}

static bool describe(fw_context *ctx, const fw_json *extension, const fw_gltf_view *view, stream *layout) {
    fw_json count = fw_json_member(extension, "count"), stride = fw_json_member(extension, "byteStride");
    *layout = (stream){.mode = -1};
    if (!fw_json_integer(ctx, &count, 1, UINT32_MAX, &layout->count) ||
        !fw_json_integer(ctx, &stride, 2, MAX_STRIDE, &layout->stride) ||
        !fw_json_get_choice(ctx, extension, "mode", MODES, &layout->mode) ||
        !fw_json_get_choice(ctx, extension, "filter", FILTERS, &layout->filter))
        return false;
    if (layout->mode < 0 || !is_decodable(*layout))
        return fw_json_expected(ctx, extension, "an object with a mode that suits its filter, count and byteStride");
    if (layout->count * layout->stride < view->bytes.size)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "%s unpacks to %zu bytes, but its view has %zu",
                       fw_json_path_of(extension).text, layout->count * layout->stride, view->bytes.size);

    fw_bytes packed = view->packed->bytes;
    bool is_newer = layout->mode == ATTRIBUTES && packed.size > 0 && (uint8_t)packed.data[0] == ATTRIBUTES_VERSION_1;
    if (is_newer || layout->filter == COLOR)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT,
                       "%s uses %s, which cannot be decoded; export the file with " FW_GLTF_MESHOPT " instead",
                       fw_json_path_of(extension).text, is_newer ? "version 1 of the codec" : "the filter COLOR");
    return true;
}

bool fw_gltf_unpack_meshopt(fw_context *ctx, fw_arena *arena, fw_gltf_document *document, const fw_json *extension,
                            fw_gltf_view *view) {
    stream layout;
    if (!describe(ctx, extension, view, &layout))
        return false;
    size_t size = layout.count * layout.stride;
    if (!fw_check_limit(ctx, document->unpacked_size + size, "bytes of unpacked meshopt data",
                        MAX_RATIO * document->data_size, NULL))
        return false;
    char *data = fw_gltf_allocate_unpacked(ctx, arena, document, size);
    if (!data)
        return false;

    static int (*const DECODERS[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const UNFILTERS[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                                meshopt_decodeFilterExp};
    fw_bytes packed = view->packed->bytes;
    if (DECODERS[layout.mode](data, layout.count, layout.stride, (const unsigned char *)packed.data, packed.size) != 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the data of %s is damaged", fw_json_path_of(extension).text);
    if (layout.filter != NO_FILTER)
        UNFILTERS[layout.filter](data, layout.count, layout.stride);
    view->bytes.data = data;
    return true;
}

/* The library's default is older than what glTF allows. */
static void choose_index_version(void) {
    meshopt_encodeIndexVersion(1);
}

/* An index, or a float as the filter EXPONENTIAL stores it. The library's own filter gives each vector an exponent of
 * its own, and one for all packs far better. */
static uint32_t word_at(const char *data, size_t index, fw_meshopt_coding coding) {
    if (coding.is_indices && coding.element_size == 2)
        return fw_load_u16(data + 2 * index);
    if (!coding.is_on_grid)
        return fw_load_u32(data + 4 * index);
    int32_t mantissa = (int32_t)ldexpf(fw_load_float(data + 4 * index), -coding.exponent);
    return (uint32_t)coding.exponent << 24 | ((uint32_t)mantissa & 0xffffff);
}

bool fw_meshopt_encode(fw_context *ctx, fw_arena *arena, fw_bytes data, fw_meshopt_coding coding, fw_bytes *packed) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_index_version);
    size_t count = data.size / coding.element_size, word_count = coding.is_indices ? count : data.size / 4;
    size_t room = coding.is_indices ? meshopt_encodeIndexSequenceBound(count, UINT32_MAX)
                                    : meshopt_encodeVertexBufferBound(count, coding.element_size);
    uint32_t *words = FW_NEW_UNSET(ctx, arena, uint32_t, word_count);
    unsigned char *out = words ? FW_NEW_UNSET(ctx, arena, unsigned char, room) : NULL;
    if (!out)
        return false;
    for (size_t i = 0; i < word_count; i++)
        words[i] = word_at(data.data, i, coding);
    packed->data = (const char *)out;
    packed->size = coding.is_indices ? meshopt_encodeIndexSequence(out, room, words, count)
                                     : meshopt_encodeVertexBuffer(out, room, words, count, coding.element_size);
    return fw_check_running(ctx);
}
