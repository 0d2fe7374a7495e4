#include "http/coding.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/text.h"

/* The most that one call of a library reads or writes, so that limits and deadlines are seen in time. */
#define STEP_SIZE (256 * FW_KIB)

/* Meshes pack to a third or a tenth. A body that grows more than this is measured before it is given memory. */
#define TRUSTED_RATIO 16

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* the 16 selects gzip's wrapper */
    GZIP_MEMORY_LEVEL = 8,
    MAX_ZSTD_WINDOW_LOG = 25,
    FAST_LEVEL = 1
};

static const char *const NAMES[] = {"identity", "gzip", "zstd", NULL};

const char *fw_coding_name(fw_coding coding) {
    return NAMES[coding];
}

bool fw_find_coding(fw_bytes name, fw_coding *coding) {
    int found = fw_equals_ignoring_case(name, "x-gzip") ? FW_CODING_GZIP : fw_find_word(NAMES, name);
    if (found >= 0)
        *coding = (fw_coding)found;
    return found >= 0;
}

/* One run of either library in either direction. A member is a gzip member or a zstd frame. */
typedef struct codec {
    fw_bytes input; /* what is left */
    bool is_between_members;
    z_stream gzip;
    ZSTD_DCtx *zstd_reader;
    ZSTD_CCtx *zstd_writer;
} codec;

/* Moves some input to the room, which has STEP_SIZE bytes. */
typedef bool codec_step(fw_context *ctx, codec *self, ZSTD_outBuffer *room);

static void end_unpacking(codec *self) {
    inflateEnd(&self->gzip);
    ZSTD_freeDCtx(self->zstd_reader);
}

static void end_packing(codec *self) {
    deflateEnd(&self->gzip);
    ZSTD_freeCCtx(self->zstd_writer);
}

static bool fail_for_memory(fw_context *ctx) {
    return fw_fail(ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory for compression");
}

static int run_zlib(codec *self, int (*run)(z_stream *stream, int flush), int last_flush, ZSTD_outBuffer *room) {
    z_stream *stream = &self->gzip;
    size_t offered = fw_min_size(self->input.size, STEP_SIZE);
    stream->next_in = (const Bytef *)self->input.data;
    stream->avail_in = (uInt)offered;
    stream->next_out = room->dst;
    stream->avail_out = (uInt)room->size;
    int status = run(stream, offered == self->input.size ? last_flush : Z_NO_FLUSH);
    self->input = fw_bytes_from(self->input, offered - stream->avail_in);
    self->is_between_members = status == Z_STREAM_END;
    room->pos = room->size - stream->avail_out;
    return status;
}

static bool unpack_gzip(fw_context *ctx, codec *self, ZSTD_outBuffer *room) {
    if (self->is_between_members)
        inflateReset(&self->gzip);
    int status = run_zlib(self, inflate, Z_NO_FLUSH, room);
    if (status == Z_MEM_ERROR)
        return fail_for_memory(ctx);
    return status != Z_DATA_ERROR ||
           fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the gzip body is damaged: %s", self->gzip.msg);
}

static bool unpack_zstd(fw_context *ctx, codec *self, ZSTD_outBuffer *room) {
    ZSTD_inBuffer input = {self->input.data, fw_min_size(self->input.size, STEP_SIZE), 0};
    size_t status = ZSTD_decompressStream(self->zstd_reader, room, &input);
    self->input = fw_bytes_from(self->input, input.pos);
    self->is_between_members = status == 0;
    switch (ZSTD_getErrorCode(status)) {
    case ZSTD_error_no_error:
        return true;
    case ZSTD_error_memory_allocation:
        return fail_for_memory(ctx);
    case ZSTD_error_frameParameter_windowTooLarge:
        return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED,
                       "the zstd body's window is more than the limit of %d MiB; pack it without --long or --ultra",
                       1 << (MAX_ZSTD_WINDOW_LOG - 20));
    default:
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the zstd body is damaged: %s", ZSTD_getErrorName(status));
    }
}

/* This also keeps out zstd's formats from before 1.0, whose decoders ignore the limit on the window. */
static bool starts_a_member(fw_coding coding, fw_bytes input) {
    if (coding == FW_CODING_GZIP)
        return fw_starts_with(input, "\x1f\x8b");
    bool is_skippable = (input.data[0] & 0xf0) == 0x50 && fw_starts_with(fw_bytes_from(input, 1), "\x2a\x4d\x18");
    return is_skippable || fw_starts_with(input, "\x28\xb5\x2f\xfd");
}

static bool check_member(fw_context *ctx, fw_coding coding, fw_bytes packed, fw_bytes rest) {
    if (starts_a_member(coding, rest))
        return true;
    if (rest.size == packed.size)
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the body is not %s, though Content-Encoding says so",
                       NAMES[coding]);
    return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the body has %zu stray bytes after its %s data", rest.size,
                   NAMES[coding]);
}

static bool start_unpacking(codec *self, fw_coding coding) {
    if (coding == FW_CODING_GZIP)
        return inflateInit2(&self->gzip, GZIP_WINDOW_BITS) == Z_OK;
    self->zstd_reader = ZSTD_createDCtx();
    return self->zstd_reader &&
           !ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd_reader, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG));
}

/* Finds the unpacked size, or stops once that is past the limit. Only about `kept` bytes reach the output. */
static bool unpack(fw_context *ctx, fw_coding coding, fw_bytes packed, size_t limit, size_t kept, fw_buffer *output,
                   size_t *size) {
    FW_SCOPED_ARENA(charges);
    __attribute__((cleanup(end_unpacking))) codec self = {.input = packed, .is_between_members = true};
    if (!start_unpacking(&self, coding))
        return fail_for_memory(ctx);
    codec_step *step = coding == FW_CODING_GZIP ? unpack_gzip : unpack_zstd;
    for (*size = 0; *size <= limit && (self.input.size > 0 || !self.is_between_members);) {
        bool is_drained = self.input.size == 0;
        ZSTD_outBuffer room = {fw_buffer_reserve(output, STEP_SIZE), STEP_SIZE, 0};
        if (!fw_buffer_check(ctx, output) || !fw_check_running(ctx) ||
            (self.is_between_members && !check_member(ctx, coding, packed, self.input)) || !step(ctx, &self, &room))
            return false;
        /* zstd allocates the window that a frame asks for, but one step fills little of it. */
        size_t held = ZSTD_sizeof_DCtx(self.zstd_reader);
        if (held > charges.size && !fw_arena_account(ctx, &charges, held - charges.size))
            return false;
        if (is_drained && room.pos == 0 && !self.is_between_members)
            return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the %s body is cut off", NAMES[coding]);
        output->size += *size <= kept ? room.pos : 0;
        *size += room.pos;
    }
    return true;
}

static void swap(fw_buffer *a, fw_buffer *b) {
    fw_buffer held = *a;
    *a = *b;
    *b = held;
}

bool fw_unpack(fw_context *ctx, fw_coding coding, size_t limit, const char *option, fw_buffer *body) {
    FW_SCOPED_BUFFER(output, ctx);
    fw_bytes packed = fw_buffer_bytes(body);
    size_t size = 0;
    if (!unpack(ctx, coding, packed, limit, TRUSTED_RATIO * packed.size, &output, &size))
        return false;
    if (size > limit)
        return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED,
                       "the %s body unpacks to more than the limit of %zu bytes, which is set by --%s", NAMES[coding],
                       limit, option);
    if (output.size < size) {
        fw_buffer_release(&output);
        fw_buffer_reserve(&output, size + STEP_SIZE);
        if (!unpack(ctx, coding, packed, limit, limit, &output, &size))
            return false;
    }
    swap(body, &output);
    return true;
}

static bool pack_gzip(fw_context *ctx, codec *self, ZSTD_outBuffer *room) {
    return run_zlib(self, deflate, Z_FINISH, room) >= Z_OK || fail_for_memory(ctx);
}

static bool pack_zstd(fw_context *ctx, codec *self, ZSTD_outBuffer *room) {
    ZSTD_inBuffer input = {self->input.data, fw_min_size(self->input.size, STEP_SIZE), 0};
    bool is_last = input.size == self->input.size;
    size_t status = ZSTD_compressStream2(self->zstd_writer, room, &input, is_last ? ZSTD_e_end : ZSTD_e_continue);
    self->input = fw_bytes_from(self->input, input.pos);
    self->is_between_members = is_last && status == 0;
    return !ZSTD_isError(status) || fail_for_memory(ctx);
}

static bool start_packing(codec *self, fw_coding coding) {
    if (coding == FW_CODING_GZIP)
        return deflateInit2(&self->gzip, FAST_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                            Z_DEFAULT_STRATEGY) == Z_OK;
    /* Some clients' one-shot decoders need the size in the frame. */
    self->zstd_writer = ZSTD_createCCtx();
    return self->zstd_writer &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd_writer, ZSTD_c_compressionLevel, FAST_LEVEL)) &&
           !ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(self->zstd_writer, self->input.size));
}

bool fw_try_pack(fw_context *ctx, fw_coding coding, size_t room, fw_buffer *body) {
    FW_SCOPED_BUFFER(output, ctx);
    __attribute__((cleanup(end_packing))) codec self = {.input = fw_buffer_bytes(body)};
    if (!start_packing(&self, coding))
        return false;
    codec_step *step = coding == FW_CODING_GZIP ? pack_gzip : pack_zstd;
    while (!self.is_between_members) {
        ZSTD_outBuffer end = {fw_buffer_reserve(&output, STEP_SIZE), STEP_SIZE, 0};
        if (!end.dst || !fw_check_running(ctx) || !step(ctx, &self, &end) || output.size + end.pos > room)
            return false;
        output.size += end.pos;
    }
    swap(body, &output);
    return true;
}
