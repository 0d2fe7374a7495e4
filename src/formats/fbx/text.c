/* A record is `Name: value, value {` with its children up to `}`. An array is `*count { a: 1,2,3 }`, and a comment runs
 * from a semicolon to the end of its line. */
#include "formats/fbx/text.h"

#include "base/number.h"
#include "base/text.h"

/* A file is known by this many bytes at its start. */
#define HEADER_REACH 4096

static const char *skip_blanks(const char *at, const char *end) {
    for (bool is_comment = false; at < end; at++) {
        is_comment = *at == ';' || (is_comment && *at != '\n' && *at != '\r');
        if (!is_comment && !fw_is_space(*at))
            break;
    }
    return at;
}

static fw_bytes header_of(fw_bytes bytes) {
    bytes.size = fw_min_size(bytes.size, HEADER_REACH);
    return fw_trim_start(fw_skip_byte_order_mark(bytes));
}

bool fw_fbx_is_text(fw_bytes bytes) {
    fw_bytes header = header_of(bytes);
    const char *end = header.data + header.size;
    return fw_starts_with(header, "; FBX") ||
           fw_starts_with(fw_bytes_between(skip_blanks(header.data, end), end), "FBXHeaderExtension:");
}

static uint32_t as_version(double number) {
    return number > 0 && number < UINT32_MAX ? (uint32_t)number : 0;
}

uint32_t fw_fbx_text_version(fw_bytes bytes) {
    static const char START[] = "; FBX ";
    fw_bytes header = header_of(bytes);
    double version = 0;
    if (fw_starts_with(header, START))
        fw_parse_double(header.data + strlen(START), header.data + header.size, &version);
    return as_version(round(1000 * version));
}

typedef struct parser {
    fw_fbx_tree *tree;
    fw_bytes file;
    const char *at, *end; /* `at` is the end of the last token that was taken */
    fw_buffer *values;    /* of the record at hand */
} parser;

static bool expected(const parser *self, const char *at, const char *what) {
    if (at == self->end)
        return fw_fail(self->tree->ctx, FW_ERROR_INVALID_FILE, "the FBX is cut off: it ends where it needs %s", what);
    return fw_fail(self->tree->ctx, FW_ERROR_INVALID_FILE, "line %zu of the FBX needs %s",
                   fw_line_number(self->file, at), what);
}

static bool is_at(const parser *self, const char *at, char character) {
    return at < self->end && *at == character;
}

/* A name, a number, or a flag such as T. It is empty at any other token. */
static fw_bytes word_at(const parser *self, const char *start) {
    const char *at = start;
    while (at < self->end && !fw_is_space(*at) && !strchr(",:;{}\"", *at))
        at++;
    return fw_bytes_between(start, at);
}

static bool parse_array(parser *self, fw_bytes word, fw_fbx_value *value) {
    double count = 0;
    if (!fw_parse_whole_double(fw_bytes_from(word, 1), &count) || count < 0 || count > UINT32_MAX)
        return expected(self, word.data, "a count after *");
    const char *at = skip_blanks(word.data + word.size, self->end);
    if (!is_at(self, at, '{'))
        return expected(self, at, "{ after an array's count");
    at = skip_blanks(at + 1, self->end);
    if (fw_starts_with(fw_bytes_between(at, self->end), "a:"))
        at += 2;
    const char *close = memchr(at, '}', (size_t)(self->end - at));
    if (!close)
        return expected(self, self->end, "} after an array");
    *value = (fw_fbx_value){
        .type = 'd', .syntax = FW_FBX_TEXT, .count = (uint32_t)count, .bytes = fw_bytes_between(at, close)};
    self->at = close + 1;
    return true;
}

/* Values run over lines, up to a brace or the next record's name. */
static bool parse_values(parser *self) {
    for (self->values->size = 0;;) {
        const char *at = skip_blanks(self->at, self->end);
        fw_bytes word = word_at(self, at);
        fw_fbx_value value = {.type = 'D', .syntax = FW_FBX_TEXT, .bytes = word};
        if (is_at(self, at, ',')) {
            self->at = at + 1;
            continue;
        }

        if (is_at(self, at, '"')) {
            const char *close = memchr(at + 1, '"', (size_t)(self->end - at - 1));
            if (!close)
                return expected(self, self->end, "a closing quote");
            value.type = 'S';
            value.bytes = fw_bytes_between(at + 1, close);
            self->at = close + 1;
        } else if (word.size == 0 || is_at(self, at + word.size, ':')) {
            return fw_buffer_check(self->tree->ctx, self->values);
        } else if (*at != '*') {
            self->at = at + word.size;
        } else if (!parse_array(self, word, &value)) {
            return false;
        }
        fw_buffer_append(self->values, &value, sizeof value);
        if (!fw_check_limit(self->tree->ctx, self->values->size / sizeof value, "FBX values", FW_FBX_MAX_VALUES, NULL))
            return false;
    }
}

/* `start` is where the text that belongs to the first child begins. */
static bool parse_children(parser *self, fw_fbx_record *parent, const char *start, size_t depth) {
    if (!fw_check_limit(self->tree->ctx, depth, "levels of FBX records", FW_FBX_MAX_DEPTH, NULL))
        return false;
    for (parent->has_block = true;; start = self->at) {
        const char *at = skip_blanks(self->at, self->end);
        if (depth == 0 ? at == self->end : is_at(self, at, '}')) {
            self->at = at + (depth > 0);
            parent->tail = fw_bytes_between(start, self->at);
            return true;
        }

        fw_bytes name = word_at(self, at);
        if (name.size == 0 || !is_at(self, at + name.size, ':'))
            return expected(self, at + name.size, depth > 0 ? "a name with a colon, or }" : "a name with a colon");
        self->at = at + name.size + 1;
        fw_fbx_record *record = parse_values(self)
                                    ? fw_fbx_append(self->tree, parent, name, self->values->size / sizeof(fw_fbx_value))
                                    : NULL;
        if (!record)
            return false;
        memcpy(record->values, fw_buffer_bytes(self->values).data, self->values->size);

        at = skip_blanks(self->at, self->end);
        bool has_block = is_at(self, at, '{');
        if (has_block)
            self->at = at + 1;
        record->head = fw_bytes_between(start, self->at);
        if (has_block && !parse_children(self, record, self->at, depth + 1))
            return false;
    }
}

bool fw_fbx_parse_text(fw_fbx_tree *tree, fw_bytes bytes) {
    FW_SCOPED_BUFFER(values, tree->ctx);
    tree->syntax = FW_FBX_TEXT;
    tree->line_end = fw_contains(header_of(bytes), "\r\n") ? "\r\n" : "\n";
    parser self = {tree, bytes, fw_skip_byte_order_mark(bytes).data, bytes.data + bytes.size, &values};
    if (!parse_children(&self, &tree->root, bytes.data, 0))
        return false;
    const fw_fbx_record *stated = fw_fbx_child(fw_fbx_child(&tree->root, "FBXHeaderExtension"), "FBXVersion");
    tree->version = as_version(fw_fbx_number(stated, 0, fw_fbx_text_version(bytes)));
    return true;
}

static void start_line(const fw_fbx_tree *tree, size_t depth, fw_buffer *out) {
    fw_buffer_puts(out, tree->line_end);
    for (size_t i = 0; i < depth; i++)
        fw_buffer_putc(out, '\t');
}

static void put_value(const fw_fbx_tree *tree, const fw_fbx_value *value, size_t depth, fw_buffer *out) {
    bool is_array = value->type >= 'a';
    if (is_array) {
        fw_buffer_printf(out, "*%u {", value->count);
        start_line(tree, depth + 1, out);
    }
    fw_buffer_puts(out, is_array ? "a: " : value->type == 'S' ? "\"" : "");
    fw_buffer_append(out, value->bytes.data, value->bytes.size);
    if (is_array)
        start_line(tree, depth, out);
    fw_buffer_puts(out, is_array ? "}" : value->type == 'S' ? "\"" : "");
}

static void put_head(const fw_fbx_tree *tree, const fw_fbx_record *record, size_t depth, fw_buffer *out) {
    start_line(tree, depth, out);
    fw_buffer_append(out, record->name.data, record->name.size);
    fw_buffer_puts(out, ": ");

    /* As in Maya's files, only a string has a space before it. */
    for (size_t i = 0; i < record->value_count; i++) {
        fw_buffer_puts(out, i == 0 ? "" : record->values[i].type == 'S' ? ", " : ",");
        put_value(tree, &record->values[i], depth, out);
    }
    if (record->has_block)
        fw_buffer_puts(out, " {");
}

static void put_children(const fw_fbx_tree *tree, const fw_fbx_record *parent, size_t depth, fw_buffer *out) {
    FW_FBX_EACH (record, parent) {
        if (record->head.data)
            fw_buffer_append(out, record->head.data, record->head.size);
        else
            put_head(tree, record, depth, out);
        if (!record->has_block)
            continue;
        put_children(tree, record, depth + 1, out);
        if (!record->tail.data) {
            start_line(tree, depth, out);
            fw_buffer_putc(out, '}');
        }
    }
    fw_buffer_append(out, parent->tail.data, parent->tail.size);
}

void fw_fbx_save_text(const fw_fbx_tree *tree, fw_buffer *out) {
    put_children(tree, &tree->root, 0, out);
}
