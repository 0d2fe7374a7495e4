/* After the header come records: the offset of the end, the count and size of the values, the name, the values, and any
 * children, which a record of zeros ends. The layout of the footer is that of Maya's files. */
#include "formats/fbx/binary.h"

#include "base/text.h"

#define SIGNATURE "Kaydara FBX Binary  \0\x1a"

enum {
    BYTE_ORDER_AT = sizeof SIGNATURE - 1,
    HEADER_SIZE = BYTE_ORDER_AT + 5,
    FIRST_WIDE_VERSION = 7500, /* with offsets of 64 bits */
    CODE_SIZE = 16,
    FOOTER_ALIGNMENT = 16,
    FOOTER_ZEROS = 120
};

/* How the two codes follow from the time is not published. These three belong together, and Blender writes them too. */
#define CREATION_TIME "1970-01-01 10:00:00:000"
#define FILE_ID "\x28\xb3\x2a\xeb\xb6\x24\xcc\xc2\xbf\xc8\xb0\x2a\xa9\x2b\xfc\xf1"
#define FOOTER_CODE "\xfa\xbc\xab\x09\xd0\xc8\xd4\x66\xb1\x76\xfb\x83\x1c\xf7\x26\x7e"
#define END_MARK "\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b"

bool fw_fbx_is_binary(fw_bytes bytes) {
    return fw_starts_with(bytes, "Kaydara FBX Binary");
}

static fw_fbx_syntax byte_order_of(fw_bytes bytes) {
    return bytes.data[BYTE_ORDER_AT] ? FW_FBX_BIG_ENDIAN : FW_FBX_LITTLE_ENDIAN;
}

uint32_t fw_fbx_binary_version(fw_bytes bytes) {
    return bytes.size < HEADER_SIZE
               ? 0
               : (uint32_t)fw_fbx_load_integer(bytes.data + BYTE_ORDER_AT + 1, 4, byte_order_of(bytes));
}

static size_t offset_size(const fw_fbx_tree *tree) {
    return tree->version >= FIRST_WIDE_VERSION ? 8 : 4;
}

static size_t record_header_size(const fw_fbx_tree *tree) {
    return 3 * offset_size(tree) + 1;
}

typedef struct parser {
    fw_fbx_tree *tree;
    fw_bytes file;
    size_t at;
} parser;

static size_t take_size(parser *self, size_t size) {
    uint64_t value = (uint64_t)fw_fbx_load_integer(self->file.data + self->at, size, self->tree->syntax);
    self->at += size;
    return size == 8 ? value : value & ((UINT64_C(1) << 8 * size) - 1);
}

static bool parse_value(parser *self, size_t end, fw_fbx_value *value) {
    if (self->at == end)
        return false;
    *value = (fw_fbx_value){.type = self->file.data[self->at++], .syntax = (uint8_t)self->tree->syntax};
    size_t size = fw_fbx_size_of(value->type);
    if (value->type == 'S' || value->type == 'R') {
        if (end - self->at < 4)
            return false;
        size = take_size(self, 4);
    } else if (size == 0) {
        return false;
    } else if (value->type >= 'a') {
        if (end - self->at < 12)
            return false;
        value->count = (uint32_t)take_size(self, 4);
        value->is_deflated = take_size(self, 4) != 0;
        size = take_size(self, 4);
    }
    if (size > end - self->at)
        return false;
    value->bytes = (fw_bytes){self->file.data + self->at, size};
    self->at += size;
    return true;
}

static bool fail_at(const parser *self, size_t start, size_t needed) {
    if (needed > self->file.size)
        return fw_fail(self->tree->ctx, FW_ERROR_INVALID_FILE,
                       "the FBX is cut off: its record at byte %zu runs past its end", start);
    return fw_fail(self->tree->ctx, FW_ERROR_INVALID_FILE, "the FBX's record at byte %zu is damaged", start);
}

/* Reads records up to one of zeros. Below the top level, `limit` ends them too. */
static bool parse_children(parser *self, fw_fbx_record *parent, size_t limit, size_t depth) {
    fw_fbx_tree *tree = self->tree;
    if (!fw_check_limit(tree->ctx, depth, "levels of FBX records", FW_FBX_MAX_DEPTH, NULL))
        return false;
    while (depth == 0 || self->at < limit) {
        size_t start = self->at;
        parent->has_block = true;
        if (limit - start < record_header_size(tree))
            return fail_at(self, start, start + record_header_size(tree));
        size_t end = take_size(self, offset_size(tree));
        size_t count = take_size(self, offset_size(tree));
        size_t size = take_size(self, offset_size(tree));
        size_t name_size = take_size(self, 1);
        if (end == 0 && name_size == 0)
            return true;

        /* Autodesk's SDK sometimes leaves the end of a record without children unstated. */
        end = end != 0 ? end : self->at + name_size + size;
        if (end > limit || end < self->at + name_size || size > end - self->at - name_size || count > size)
            return fail_at(self, start, end);

        fw_fbx_record *record = fw_fbx_append(tree, parent, (fw_bytes){self->file.data + self->at, name_size}, count);
        if (!record)
            return false;
        self->at += name_size;
        size_t values_end = self->at + size;
        for (size_t i = 0; i < count; i++)
            if (!parse_value(self, values_end, &record->values[i]))
                return fail_at(self, start, 0);
        self->at = values_end;
        if (self->at < end && !parse_children(self, record, end, depth + 1))
            return false;
        self->at = end;
    }
    return true;
}

bool fw_fbx_parse_binary(fw_fbx_tree *tree, fw_bytes bytes) {
    if (bytes.size < HEADER_SIZE)
        return fw_fail(tree->ctx, FW_ERROR_INVALID_FILE, "the FBX is cut off within its header");
    tree->syntax = byte_order_of(bytes);
    tree->version = fw_fbx_binary_version(bytes);
    parser self = {tree, bytes, HEADER_SIZE};
    if (!parse_children(&self, &tree->root, bytes.size, 0))
        return false;
    if (bytes.size - self.at >= CODE_SIZE)
        tree->footer_code = (fw_bytes){bytes.data + self.at, CODE_SIZE};
    return true;
}

static void put_zeros(fw_buffer *out, size_t count) {
    void *room = fw_buffer_extend(out, count);
    if (room)
        memset(room, 0, count);
}

static void put_u32(const fw_fbx_tree *tree, fw_buffer *out, size_t value) {
    char bytes[4];
    fw_fbx_store_integer(bytes, sizeof bytes, tree->syntax, (int64_t)value);
    fw_buffer_append(out, bytes, sizeof bytes);
}

static void put_value(const fw_fbx_tree *tree, const fw_fbx_value *value, fw_buffer *out) {
    fw_buffer_putc(out, value->type);
    if (value->type >= 'a') {
        put_u32(tree, out, value->count);
        put_u32(tree, out, value->is_deflated);
    }
    if (value->type >= 'a' || value->type == 'S' || value->type == 'R')
        put_u32(tree, out, value->bytes.size);
    fw_buffer_append(out, value->bytes.data, value->bytes.size);
}

/* `origin` is where the file starts in the buffer. */
static void put_children(const fw_fbx_tree *tree, const fw_fbx_record *parent, size_t origin, fw_buffer *out) {
    size_t width = offset_size(tree);
    FW_FBX_EACH (record, parent) {
        size_t start = out->size;
        put_zeros(out, 3 * width);
        fw_buffer_putc(out, (char)record->name.size);
        fw_buffer_append(out, record->name.data, record->name.size);
        size_t values_start = out->size;
        for (size_t i = 0; i < record->value_count; i++)
            put_value(tree, &record->values[i], out);
        size_t values_size = out->size - values_start;
        if (record->has_block)
            put_children(tree, record, origin, out);

        const size_t header[] = {out->size - origin, record->value_count, values_size};
        for (size_t k = 0; !out->refused && k < FW_LENGTH(header); k++)
            fw_fbx_store_integer(out->data + start + k * width, width, tree->syntax, (int64_t)header[k]);
    }
    put_zeros(out, record_header_size(tree));
}

bool fw_fbx_save_binary(const fw_fbx_tree *tree, fw_buffer *out) {
    size_t origin = out->size;
    fw_buffer_append(out, SIGNATURE, BYTE_ORDER_AT);
    fw_buffer_putc(out, (char)(tree->syntax == FW_FBX_BIG_ENDIAN));
    put_u32(tree, out, tree->version);
    put_children(tree, &tree->root, origin, out);

    fw_buffer_append(out, tree->footer_code.size ? tree->footer_code.data : FOOTER_CODE, CODE_SIZE);
    put_zeros(out, FOOTER_ALIGNMENT - (out->size - origin) % FOOTER_ALIGNMENT);
    put_u32(tree, out, 0);
    put_u32(tree, out, tree->version);
    put_zeros(out, FOOTER_ZEROS);
    fw_buffer_append(out, END_MARK, CODE_SIZE);
    return tree->version >= FIRST_WIDE_VERSION ||
           fw_check_limit(tree->ctx, out->size - origin, "bytes of an FBX before version 7.5", UINT32_MAX, NULL);
}

void fw_fbx_add_file_id(fw_fbx_tree *tree) {
    fw_fbx_add(tree, &tree->root, "FileId", "R", (fw_bytes){FILE_ID, CODE_SIZE});
    fw_fbx_add(tree, &tree->root, "CreationTime", "S", CREATION_TIME);
}
