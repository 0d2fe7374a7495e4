/* An FBX file's syntax: a tree of records, each with a name and some values. Values stay as the file spells them, so
 * what is not edited is written back unchanged. NULL stands for a record that is absent, and every function takes it.
 * An edit that fails sets the error and marks the tree, and later ones are harmless, so a writer checks at its end. */
#ifndef FW_FORMATS_FBX_TREE_H
#define FW_FORMATS_FBX_TREE_H

#include "base/buffer.h"
#include "base/vec3.h"

#define FW_FBX_MAX_RECORDS 4000000
#define FW_FBX_MAX_VALUES 32000000 /* an array counts as one */
#define FW_FBX_MAX_DEPTH 32

typedef enum fw_fbx_syntax {
    FW_FBX_LITTLE_ENDIAN,
    FW_FBX_BIG_ENDIAN,
    FW_FBX_TEXT
} fw_fbx_syntax;

typedef struct fw_fbx_value {
    /* A binary file's letter: upper case for one number, S for a string, R for raw bytes, lower case for an array.
     * Text tells only D, S and d apart. */
    char type;
    bool is_deflated;
    uint8_t syntax;
    uint32_t count; /* of an array's numbers */
    fw_bytes bytes;
} fw_fbx_value;

typedef struct fw_fbx_record {
    fw_bytes name;
    fw_fbx_value *values;
    uint32_t value_count;
    bool has_block; /* for children, though it may be empty */
    struct fw_fbx_record *parent, *first, *last, *previous, *next;
    /* The text before its children and after them, with the comments that come first. An edit clears the head. */
    fw_bytes head, tail;
} fw_fbx_record;

typedef struct fw_fbx_tree {
    fw_context *ctx;
    fw_arena *arena;
    fw_fbx_syntax syntax;
    uint32_t version;
    fw_fbx_record root;
    fw_bytes footer_code; /* of a binary file; may be empty */
    const char *line_end; /* of a text file */
    size_t record_count, value_count;
    size_t decoded; /* numbers, since any number of places may share an array */
    char *room;
    size_t room_size;
    bool has_failed;
} fw_fbx_tree;

#define FW_FBX_EACH(child, record)                                                                                     \
    for (fw_fbx_record * (child) = (record) ? (record)->first : NULL; child; (child) = (child)->next)

bool fw_fbx_equals(fw_bytes text, const char *word);

/* The first child with this name. */
fw_fbx_record *fw_fbx_child(const fw_fbx_record *record, const char *name);

/* A record's values by position. One that is absent or of another kind gives `absent`, 0 or no bytes. */
double fw_fbx_number(const fw_fbx_record *record, size_t index, double absent);
int64_t fw_fbx_integer(const fw_fbx_record *record, size_t index);
fw_bytes fw_fbx_string(const fw_fbx_record *record, size_t index);

/* The bytes that a number of a binary type takes, alone or in an array; 0 for any other type. */
size_t fw_fbx_size_of(char type);

/* One number of a binary type. An integer is stored as whatever of it fits. */
int64_t fw_fbx_load_integer(const char *at, size_t size, fw_fbx_syntax syntax);
double fw_fbx_load(const char *at, char type, fw_fbx_syntax syntax);
void fw_fbx_store_integer(char *at, size_t size, fw_fbx_syntax syntax, int64_t value);
void fw_fbx_store(char *at, char type, fw_fbx_syntax syntax, double value);

/* Zeroed memory that lasts as long as the tree, or NULL. */
void *fw_fbx_allocate(fw_fbx_tree *tree, size_t size);

/* Appends a record with room for its values, within the limits. It borrows the name. */
fw_fbx_record *fw_fbx_append(fw_fbx_tree *tree, fw_fbx_record *parent, fw_bytes name, size_t value_count);

/* Appends a record with a value for each letter of `types`: C and I take an int, L an int64_t, D a double, S a string,
 * N an object's name and then its class, and R a fw_bytes, which is borrowed and needs a binary file. */
fw_fbx_record *fw_fbx_add(fw_fbx_tree *tree, fw_fbx_record *parent, const char *name, const char *types, ...);

/* Sets as many values as `types` has letters, from position `first` on. */
void fw_fbx_set(fw_fbx_tree *tree, fw_fbx_record *record, size_t first, const char *types, ...);

/* The first child with this name, which is added without values if there is none. */
fw_fbx_record *fw_fbx_ensure(fw_fbx_tree *tree, fw_fbx_record *parent, const char *name);

void fw_fbx_remove(fw_fbx_record *record);
void fw_fbx_move_to_end(fw_fbx_record *record);

/* Appends a deep copy. */
fw_fbx_record *fw_fbx_copy(fw_fbx_tree *tree, fw_fbx_record *parent, const fw_fbx_record *record);

/* A string of the file as a valid name, without the escapes that text has. */
char *fw_fbx_copy_name(const fw_fbx_tree *tree, fw_arena *arena, fw_bytes string);

#endif
