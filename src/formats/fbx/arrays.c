#include "formats/fbx/arrays.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/number.h"
#include "base/text.h"

/* One pass over a file may decode this many numbers for each vertex that the limit allows. */
#define NUMBERS_PER_VERTEX 256
/* Deflate cannot pack more bytes than this into one. */
#define MAX_DEFLATE_RATIO 1032
/* Maya leaves smaller arrays plain. */
#define SMALLEST_DEFLATED 1024
/* Bytes that are packed or unpacked between looks at the clock. */
#define STEP_SIZE (4 * FW_MIB)
/* Autodesk's reader wants lines of a few thousand characters at most. */
#define NUMBERS_PER_LINE 72

static void *allocate_for_zlib(void *argument, uInt count, uInt size) {
    fw_fbx_tree *tree = argument;
    void *block = fw_block_allocate(tree->ctx->budget, (size_t)count * size, false);
    if (!block)
        fw_set_memory_error(tree->ctx, (size_t)count * size);
    tree->has_failed |= !block;
    return block;
}

static void free_for_zlib(void *unused, void *block) {
    (void)unused;
    fw_block_free(block);
}

static z_stream stream_between(fw_fbx_tree *tree, fw_bytes in, void *out, size_t room) {
    return (z_stream){.next_in = (const Bytef *)in.data,
                      .avail_in = (uInt)in.size,
                      .next_out = out,
                      .avail_out = (uInt)room,
                      .zalloc = allocate_for_zlib,
                      .zfree = free_for_zlib,
                      .opaque = tree};
}

static bool inflate_exactly(fw_fbx_tree *tree, fw_bytes packed, void *out, size_t size) {
    z_stream stream = stream_between(tree, packed, out, size);
    if (inflateInit(&stream) != Z_OK)
        return false;
    int status = Z_OK;
    while (status == Z_OK && !fw_is_stopped(tree->ctx)) {
        stream.avail_out = (uInt)fw_min_size(size - stream.total_out, STEP_SIZE);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    tree->has_failed |= !fw_check_running(tree->ctx);
    bool is_whole = status == Z_STREAM_END && stream.total_out == size;
    inflateEnd(&stream);
    return is_whole;
}

static bool decode_binary(fw_fbx_tree *tree, const fw_fbx_value *value, double *numbers) {
    size_t size = fw_fbx_size_of(value->type);
    if (!value->is_deflated)
        memcpy(numbers, value->bytes.data, value->count * size);
    else if (!inflate_exactly(tree, value->bytes, numbers, value->count * size))
        return false;

    /* Widen in place, from the end. */
    bool is_native = value->type == 'd' && value->syntax == FW_FBX_LITTLE_ENDIAN;
    for (size_t i = is_native ? 0 : value->count; i-- > 0;)
        numbers[i] = fw_fbx_load((const char *)numbers + i * size, value->type, value->syntax);
    return true;
}

static bool is_separator(char c) {
    return c == ',' || fw_is_space(c);
}

static bool decode_text(fw_fbx_tree *tree, const fw_fbx_value *value, double *numbers) {
    const char *at = value->bytes.data, *end = at + value->bytes.size;
    for (size_t count = 0;; count++) {
        tree->has_failed |= !fw_check_running_at(tree->ctx, count);
        if (tree->has_failed)
            return false;
        while (at < end && is_separator(*at))
            at++;
        if (at == end || count == value->count)
            return at == end && count == value->count;

        /* Windows spells a NaN in several ways, such as -1.#IND. */
        const char *after = fw_parse_double(at, end, &numbers[count]);
        if (!after || (after < end && !is_separator(*after))) {
            numbers[count] = NAN;
            for (after = at; after < end && !is_separator(*after);)
                after++;
        }
        at = after;
    }
}

static const fw_fbx_value *array_of(const fw_fbx_record *record) {
    return record && record->value_count > 0 && record->values[0].type >= 'a' ? record->values : NULL;
}

/* Some exporters list the numbers of a short array as values. */
size_t fw_fbx_array_size(const fw_fbx_record *record) {
    return array_of(record) ? record->values[0].count : record ? record->value_count : 0;
}

/* So that a false count takes no memory. */
static bool can_hold_its_count(const fw_fbx_value *value) {
    size_t size = value->count * fw_fbx_size_of(value->type);
    if (value->syntax == FW_FBX_TEXT)
        return value->count <= value->bytes.size;
    return value->is_deflated ? size <= UINT32_MAX && size <= MAX_DEFLATE_RATIO * value->bytes.size
                              : size == value->bytes.size;
}

bool fw_fbx_read_array(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_record *owner, const char *name, size_t width,
                       fw_fbx_array *array) {
    fw_context *ctx = tree->ctx;
    const fw_fbx_record *record = fw_fbx_child(owner, name);
    const fw_fbx_value *value = array_of(record);
    size_t count = fw_fbx_array_size(record);
    tree->decoded += count + 1;
    if (tree->has_failed || !fw_check_running(ctx) ||
        !fw_check_limit(ctx, tree->decoded, "numbers in FBX arrays", NUMBERS_PER_VERTEX * ctx->limits.vertices,
                        "max-vertices"))
        return false;
    if (count % width != 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "%s has %zu numbers, which is no multiple of %zu", name, count,
                       width);

    if (!value || can_hold_its_count(value)) {
        *array = (fw_fbx_array){.count = count / width, .numbers = FW_NEW_UNSET(ctx, arena, double, count)};
        if (!array->numbers)
            return false;
        for (size_t i = 0; !value && i < count; i++)
            array->numbers[i] = fw_fbx_number(record, i, NAN);
        if (!value || count == 0 ||
            (value->syntax == FW_FBX_TEXT ? decode_text(tree, value, array->numbers)
                                          : decode_binary(tree, value, array->numbers)))
            return true;
    }
    return !tree->has_failed && fw_fail(ctx, FW_ERROR_INVALID_FILE,
                                        "%s is damaged: it does not hold the %zu numbers that it states", name, count);
}

bool fw_fbx_read_matrix(fw_fbx_tree *tree, const fw_fbx_record *owner, const char *name, fw_affine *matrix) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_array array;
    if (!fw_fbx_read_array(tree, &scratch, owner, name, 16, &array))
        return false;
    *matrix = array.count > 0 ? fw_affine_from_columns(array.numbers) : fw_affine_identity();
    return true;
}

static void encode_text(fw_fbx_tree *tree, char type, const double *numbers, size_t count, fw_buffer *out) {
    fw_number_style style = {.significant = type == 'f' ? 9 : 15};
    for (size_t i = 0; i < count && !tree->has_failed; i++) {
        tree->has_failed = !fw_check_running_at(tree->ctx, i);
        if (i > 0)
            fw_buffer_putc(out, ',');
        if (i > 0 && i % NUMBERS_PER_LINE == 0)
            fw_buffer_puts(out, tree->line_end);
        if (type == 'd' || type == 'f') {
            fw_buffer_put_doubles(out, &numbers[i], 1, ',', style);
            continue;
        }
        if (numbers[i] < 0)
            fw_buffer_putc(out, '-');
        fw_buffer_put_unsigned(out, (uint64_t)fabs(numbers[i]));
    }
}

/* Looking only for runs is several times faster than a search, which finds little else among coordinates. */
static void deflate_runs(fw_fbx_tree *tree, fw_bytes plain, fw_buffer *out) {
    size_t room = deflateBound(NULL, plain.size);
    char *start = fw_buffer_reserve(out, room);
    z_stream stream = stream_between(tree, plain, start, room);
    if (!start || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK)
        return;
    for (size_t left = plain.size; left > 0 && !fw_is_stopped(tree->ctx);) {
        stream.avail_in = (uInt)fw_min_size(left, STEP_SIZE);
        left -= stream.avail_in;
        deflate(&stream, left > 0 ? Z_NO_FLUSH : Z_FINISH);
    }
    tree->has_failed |= !fw_check_running(tree->ctx);
    fw_buffer_commit(out, start + stream.total_out);
    deflateEnd(&stream);
}

static void encode_binary(fw_fbx_tree *tree, fw_fbx_value *value, const double *numbers, fw_buffer *out) {
    FW_SCOPED_BUFFER(plain, tree->ctx);
    size_t size = fw_fbx_size_of(value->type);
    value->is_deflated = value->count * size >= SMALLEST_DEFLATED;
    char *stored = fw_buffer_extend(value->is_deflated ? &plain : out, value->count * size);
    for (size_t i = 0; stored && i < value->count; i++)
        fw_fbx_store(stored + i * size, value->type, tree->syntax, numbers[i]);
    tree->has_failed |= !fw_buffer_check(tree->ctx, &plain);
    if (value->is_deflated && !tree->has_failed)
        deflate_runs(tree, fw_buffer_bytes(&plain), out);
}

static bool check_numbers(fw_context *ctx, const char *name, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(numbers[i]) <= FW_MAX_COORDINATE))
            return fw_fail(ctx, FW_ERROR_UNSOLVABLE, "the result has a number beyond 1e30 in the FBX's %s", name);
    return fw_check_limit(ctx, count, "numbers in one FBX array", INT32_MAX / sizeof(double), NULL) &&
           fw_check_running(ctx);
}

void fw_fbx_put_array(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, char type, const double *numbers,
                      size_t count) {
    FW_SCOPED_BUFFER(encoded, tree->ctx);
    tree->has_failed = tree->has_failed || !check_numbers(tree->ctx, name, numbers, count);
    fw_fbx_record *record = fw_fbx_ensure(tree, owner, name);
    fw_fbx_value *value = fw_fbx_allocate(tree, sizeof *value);
    if (!record || !value)
        return;

    *value = (fw_fbx_value){.type = type, .syntax = (uint8_t)tree->syntax, .count = (uint32_t)count};
    if (tree->syntax == FW_FBX_TEXT)
        encode_text(tree, type, numbers, count, &encoded);
    else
        encode_binary(tree, value, numbers, &encoded);
    tree->has_failed = tree->has_failed || !fw_buffer_check(tree->ctx, &encoded);
    char *kept = fw_fbx_allocate(tree, encoded.size);
    if (!kept)
        return;

    value->bytes = (fw_bytes){memcpy(kept, fw_buffer_bytes(&encoded).data, encoded.size), encoded.size};
    record->values = value;
    record->value_count = 1;
    record->head = (fw_bytes){0};
}

void fw_fbx_put_matrix(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const fw_affine *matrix) {
    double columns[16];
    fw_affine_to_columns(matrix, columns);
    fw_fbx_put_array(tree, owner, name, 'd', columns, 16);
}
