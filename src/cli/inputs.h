/* Turns flags' values into a request's parts. Only the command line opens paths. */
#ifndef FW_CLI_INPUTS_H
#define FW_CLI_INPUTS_H

#include <unistd.h>

#include "service/call.h"

#define FW_MAX_INPUTS ((size_t)4000)

typedef struct fw_inputs {
    fw_context *ctx;
    fw_arena *arena;
    const fw_field *fields;
    size_t max_file_size;
    fw_part *parts;
    const char **paths; /* for each part; NULL unless it was read from a path */
    size_t count;
    size_t flag_count; /* the first parts, which flags gave */
    bool has_read_standard_input;
} fw_inputs;

/* Call once the first four members are set. */
bool fw_inputs_start(fw_inputs *inputs);

/* True if the value is a path or "-", and not the thing itself. */
bool fw_flag_names_file(const fw_field *field, const char *value);

/* A value is taken as it stands, or as a path or "-", by the field's kind. */
bool fw_inputs_add_flag(fw_inputs *inputs, const fw_field *field, const char *value);

/* `path` may be NULL. */
bool fw_inputs_add_part(fw_inputs *inputs, fw_part part, const char *path);

/* The index of the first part with this name, or the count of parts. */
size_t fw_inputs_find(const fw_inputs *inputs, const char *name);

/* True if both lead to one regular file. `other` may be "-", for standard input. */
bool fw_is_same_file(const char *path, const char *other);

/* True if that file has been read as an input, by whatever path. */
bool fw_inputs_have_file(const fw_inputs *inputs, const char *path);

/* Without a path, reads standard input. */
bool fw_inputs_read(fw_inputs *inputs, const char *path, fw_bytes *content);

/* For searching a file that may be UTF-16. What cannot be decoded stays as it is, for the service to refuse. */
fw_bytes fw_inputs_as_utf8(fw_arena *arena, fw_bytes text);

/* NULL for what is not JSON: it is for the service to say whether that is wrong. */
const cJSON *fw_inputs_peek_at_json(const fw_inputs *inputs, fw_arena *arena, fw_bytes text);

static inline bool fw_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool fw_is_folder(const char *path);

/* True if a flag or the request's object gives the field. */
bool fw_inputs_give_field(fw_inputs *inputs, const char *name);

/* The service speaks of "part mesh", and a person knows it as head.obj. */
typedef struct fw_message {
    char text[1024];
} fw_message;
fw_message fw_inputs_name_files(const fw_inputs *inputs, const char *detail);

#endif
