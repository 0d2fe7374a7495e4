#include "formats/fbx/tree.h"

#include "base/number.h"
#include "base/text.h"

/* Records are small and many, so they are cut from blocks of this size. */
#define ROOM_SIZE (32 * FW_KIB)

/* What a string in a text file cannot hold. */
static const struct {
    char character;
    const char *spelling;
} ESCAPES[] = {{'"', "&quot;"}, {'\r', "&cr;"}, {'\n', "&lf;"}};

bool fw_fbx_equals(fw_bytes text, const char *word) {
    return text.size == strlen(word) && (text.size == 0 || memcmp(text.data, word, text.size) == 0);
}

fw_fbx_record *fw_fbx_child(const fw_fbx_record *record, const char *name) {
    FW_FBX_EACH (child, record)
        if (fw_fbx_equals(child->name, name))
            return child;
    return NULL;
}

size_t fw_fbx_size_of(char type) {
    switch (type) {
    case 'B':
    case 'C':
    case 'Z':
    case 'b':
    case 'c':
        return 1;
    case 'Y':
        return 2;
    case 'F':
    case 'I':
    case 'f':
    case 'i':
        return 4;
    case 'D':
    case 'L':
    case 'd':
    case 'l':
        return 8;
    default:
        return 0;
    }
}

int64_t fw_fbx_load_integer(const char *at, size_t size, fw_fbx_syntax syntax) {
    uint64_t bits = 0;
    memcpy(&bits, at, size);
    bits = syntax == FW_FBX_BIG_ENDIAN ? __builtin_bswap64(bits) : bits << (64 - 8 * size);
    return (int64_t)bits >> (64 - 8 * size);
}

void fw_fbx_store_integer(char *at, size_t size, fw_fbx_syntax syntax, int64_t value) {
    uint64_t bits =
        syntax == FW_FBX_BIG_ENDIAN ? __builtin_bswap64((uint64_t)value << (64 - 8 * size)) : (uint64_t)value;
    memcpy(at, &bits, size);
}

typedef union number_bits {
    int64_t integer;
    double wide;
    float narrow;
} number_bits;

double fw_fbx_load(const char *at, char type, fw_fbx_syntax syntax) {
    number_bits bits = {fw_fbx_load_integer(at, fw_fbx_size_of(type), syntax)};
    if (type == 'D' || type == 'd')
        return bits.wide;
    return type == 'F' || type == 'f' ? (double)bits.narrow : (double)bits.integer;
}

void fw_fbx_store(char *at, char type, fw_fbx_syntax syntax, double value) {
    number_bits bits = {0};
    if (type == 'D' || type == 'd')
        bits.wide = value;
    else if (type == 'F' || type == 'f')
        bits.narrow = (float)value;
    else
        bits.integer = (int64_t)value;
    fw_fbx_store_integer(at, fw_fbx_size_of(type), syntax, bits.integer);
}

static const fw_fbx_value *scalar_at(const fw_fbx_record *record, size_t index) {
    const fw_fbx_value *value = record && index < record->value_count ? &record->values[index] : NULL;
    return value && value->type < 'a' && fw_fbx_size_of(value->type) > 0 ? value : NULL;
}

double fw_fbx_number(const fw_fbx_record *record, size_t index, double absent) {
    const fw_fbx_value *value = scalar_at(record, index);
    double number = NAN;
    if (value && value->syntax != FW_FBX_TEXT)
        number = fw_fbx_load(value->bytes.data, value->type, value->syntax);
    else if (value && !fw_parse_whole_double(value->bytes, &number))
        return absent;
    return isfinite(number) ? number : absent;
}

/* Identifiers take all 64 bits, so they do not go through a double. */
int64_t fw_fbx_integer(const fw_fbx_record *record, size_t index) {
    const fw_fbx_value *value = scalar_at(record, index);
    if (!value)
        return 0;
    if (value->syntax != FW_FBX_TEXT)
        return fw_fbx_load_integer(value->bytes.data, value->bytes.size, value->syntax);

    bool is_negative = fw_starts_with(value->bytes, "-");
    uint64_t sum = 0;
    for (size_t i = is_negative; i < value->bytes.size && value->bytes.data[i] >= '0' && value->bytes.data[i] <= '9';
         i++)
        sum = 10 * sum + (uint64_t)(value->bytes.data[i] - '0');
    return (int64_t)(is_negative ? -sum : sum);
}

fw_bytes fw_fbx_string(const fw_fbx_record *record, size_t index) {
    const fw_fbx_value *value = record && index < record->value_count ? &record->values[index] : NULL;
    return value && (value->type == 'S' || value->type == 'R') ? value->bytes : fw_bytes_of("");
}

char *fw_fbx_copy_name(const fw_fbx_tree *tree, fw_arena *arena, fw_bytes string) {
    char *name = fw_copy_name(tree->ctx, arena, string), *to = name;
    if (!name || tree->syntax != FW_FBX_TEXT)
        return name;
    for (const char *from = name; *from; to++) {
        size_t k = 0;
        while (k < FW_LENGTH(ESCAPES) && strncmp(from, ESCAPES[k].spelling, strlen(ESCAPES[k].spelling)) != 0)
            k++;
        if (k == FW_LENGTH(ESCAPES)) {
            *to = *from++;
        } else {
            *to = fw_is_space(ESCAPES[k].character) ? ' ' : '"';
            from += strlen(ESCAPES[k].spelling);
        }
    }
    *to = '\0';
    return name;
}

void *fw_fbx_allocate(fw_fbx_tree *tree, size_t size) {
    size = sizeof(double) * (size / sizeof(double) + 1);
    if (!tree->has_failed && size > tree->room_size) {
        tree->room_size = fw_max_size(size, ROOM_SIZE);
        tree->room = FW_NEW(tree->ctx, tree->arena, char, tree->room_size);
        tree->has_failed = !tree->room;
    }
    if (tree->has_failed)
        return NULL;
    tree->room_size -= size;
    tree->room += size;
    return tree->room - size;
}

static void attach(fw_fbx_record *parent, fw_fbx_record *record) {
    record->parent = parent;
    record->previous = parent->last;
    record->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = record;
    parent->last = record;
    if (!parent->has_block)
        parent->head = (fw_bytes){0};
    parent->has_block = true;
}

void fw_fbx_remove(fw_fbx_record *record) {
    if (!record || !record->parent)
        return;
    /* It keeps its `next`, so a loop over its siblings can go on. */
    *(record->previous ? &record->previous->next : &record->parent->first) = record->next;
    *(record->next ? &record->next->previous : &record->parent->last) = record->previous;
    record->parent = NULL;
}

void fw_fbx_move_to_end(fw_fbx_record *record) {
    fw_fbx_record *parent = record ? record->parent : NULL;
    fw_fbx_remove(record);
    if (parent)
        attach(parent, record);
}

fw_fbx_record *fw_fbx_append(fw_fbx_tree *tree, fw_fbx_record *parent, fw_bytes name, size_t value_count) {
    if (!parent || tree->has_failed)
        return NULL;
    tree->value_count += value_count;
    tree->has_failed = !fw_check_limit(tree->ctx, ++tree->record_count, "FBX records", FW_FBX_MAX_RECORDS, NULL) ||
                       !fw_check_limit(tree->ctx, tree->value_count, "FBX values", FW_FBX_MAX_VALUES, NULL) ||
                       (tree->record_count % 4096 == 0 && !fw_check_running(tree->ctx));
    fw_fbx_record *record = fw_fbx_allocate(tree, sizeof *record + value_count * sizeof(fw_fbx_value));
    if (!record)
        return NULL;
    *record =
        (fw_fbx_record){.name = name, .values = (fw_fbx_value *)(record + 1), .value_count = (uint32_t)value_count};
    attach(parent, record);
    return record;
}

static char *put_escaped(char *out, const char *text, bool escapes) {
    for (; *text; text++) {
        size_t k = escapes ? 0 : FW_LENGTH(ESCAPES);
        while (k < FW_LENGTH(ESCAPES) && ESCAPES[k].character != *text)
            k++;
        if (k < FW_LENGTH(ESCAPES))
            out = stpcpy(out, ESCAPES[k].spelling);
        else
            *out++ = *text;
    }
    return out;
}

/* With a class, text has "Class::name", and a binary file "name\0\1Class". */
static fw_bytes spell_string(fw_fbx_tree *tree, const char *text, const char *class_name) {
    bool is_text = tree->syntax == FW_FBX_TEXT;
    size_t size = strlen(text) * (is_text ? strlen("&quot;") : 1) + (class_name ? strlen(class_name) + 2 : 0);
    char *start = fw_fbx_allocate(tree, size + 1), *out = start;
    if (!start)
        return fw_bytes_of("");
    if (class_name && is_text)
        out = stpcpy(stpcpy(out, class_name), "::");
    out = put_escaped(out, text, is_text);
    if (class_name && !is_text)
        out = stpcpy(mempcpy(out, "\0\1", 2), class_name);
    return fw_bytes_between(start, out);
}

static fw_bytes spell_number(fw_fbx_tree *tree, char type, int64_t integer, double real) {
    char *out = fw_fbx_allocate(tree, FW_NUMBER_SIZE + 1);
    if (!out)
        return fw_bytes_of("");
    if (tree->syntax != FW_FBX_TEXT) {
        fw_fbx_store_integer(out, fw_fbx_size_of(type), tree->syntax,
                             type == 'D' ? (number_bits){.wide = real}.integer : integer);
        return (fw_bytes){out, fw_fbx_size_of(type)};
    }
    if (type == 'D')
        return fw_bytes_between(out, fw_format_double(out, real, FW_EXACT_STYLE));
    *out = '-';
    return fw_bytes_between(
        out, fw_format_unsigned(out + (integer < 0), integer < 0 ? -(uint64_t)integer : (uint64_t)integer));
}

static void set_values(fw_fbx_tree *tree, fw_fbx_value *value, const char *types, va_list *arguments) {
    for (; *types; types++, value++) {
        *value = (fw_fbx_value){.type = *types, .syntax = (uint8_t)tree->syntax};
        if (*types == 'S' || *types == 'N') {
            const char *text = va_arg(*arguments, const char *);
            value->bytes = spell_string(tree, text, *types == 'N' ? va_arg(*arguments, const char *) : NULL);
            value->type = 'S';
        } else if (*types == 'R') {
            value->bytes = va_arg(*arguments, fw_bytes);
        } else if (*types == 'D') {
            value->bytes = spell_number(tree, 'D', 0, va_arg(*arguments, double));
        } else if (*types == 'L') {
            value->bytes = spell_number(tree, 'L', va_arg(*arguments, int64_t), 0);
        } else {
            value->bytes = spell_number(tree, *types, va_arg(*arguments, int), 0);
        }
    }
}

fw_fbx_record *fw_fbx_add(fw_fbx_tree *tree, fw_fbx_record *parent, const char *name, const char *types, ...) {
    fw_fbx_record *record = fw_fbx_append(tree, parent, fw_bytes_of(name), strlen(types));
    if (!record)
        return NULL;
    va_list arguments;
    va_start(arguments, types);
    set_values(tree, record->values, types, &arguments);
    va_end(arguments);
    return record;
}

void fw_fbx_set(fw_fbx_tree *tree, fw_fbx_record *record, size_t first, const char *types, ...) {
    size_t count = record ? fw_max_size(record->value_count, first + strlen(types)) : 0;
    fw_fbx_value *values = record ? fw_fbx_allocate(tree, count * sizeof *values) : NULL;
    if (!values)
        return;

    /* Copies of the record share its old values. */
    for (size_t i = 0; i < count; i++)
        values[i] = i < record->value_count ? record->values[i] : (fw_fbx_value){.type = 'S', .bytes = fw_bytes_of("")};
    va_list arguments;
    va_start(arguments, types);
    set_values(tree, values + first, types, &arguments);
    va_end(arguments);
    record->values = values;
    record->value_count = (uint32_t)count;
    record->head = (fw_bytes){0};
}

fw_fbx_record *fw_fbx_ensure(fw_fbx_tree *tree, fw_fbx_record *parent, const char *name) {
    fw_fbx_record *record = fw_fbx_child(parent, name);
    return record ? record : fw_fbx_add(tree, parent, name, "");
}

fw_fbx_record *fw_fbx_copy(fw_fbx_tree *tree, fw_fbx_record *parent, const fw_fbx_record *record) {
    fw_fbx_record *copy = record ? fw_fbx_append(tree, parent, record->name, 0) : NULL;
    if (!copy)
        return NULL;
    copy->values = record->values;
    copy->value_count = record->value_count;
    copy->has_block = record->has_block;
    copy->head = record->head;
    copy->tail = record->tail;
    FW_FBX_EACH (child, record)
        fw_fbx_copy(tree, copy, child);
    return copy;
}
