#include "cli/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "runtime/files.h"

bool fw_inputs_start(fw_inputs *inputs) {
    inputs->parts = FW_NEW(inputs->ctx, inputs->arena, fw_part, FW_MAX_INPUTS);
    inputs->paths = FW_NEW(inputs->ctx, inputs->arena, const char *, FW_MAX_INPUTS);
    return inputs->parts && inputs->paths;
}

bool fw_inputs_add_part(fw_inputs *inputs, fw_part part, const char *path) {
    if (!fw_check_limit(inputs->ctx, inputs->count + 1, "files and flags", FW_MAX_INPUTS, NULL))
        return false;
    inputs->parts[inputs->count] = part;
    inputs->paths[inputs->count++] = path;
    return true;
}

size_t fw_inputs_find(const fw_inputs *inputs, const char *name) {
    size_t index = 0;
    while (index < inputs->count && strcmp(inputs->parts[index].name, name) != 0)
        index++;
    return index;
}

bool fw_is_same_file(const char *path, const char *other) {
    struct stat own, others;
    return stat(path, &own) == 0 && S_ISREG(own.st_mode) &&
           (strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &others) : stat(other, &others)) == 0 &&
           own.st_dev == others.st_dev && own.st_ino == others.st_ino;
}

bool fw_inputs_have_file(const fw_inputs *inputs, const char *path) {
    bool is_input = inputs->has_read_standard_input && fw_is_same_file(path, "-");
    for (size_t i = 0; i < inputs->count; i++)
        is_input = is_input || (inputs->paths[i] && fw_is_same_file(path, inputs->paths[i]));
    return is_input;
}

bool fw_inputs_read(fw_inputs *inputs, const char *path, fw_bytes *content) {
    FW_SCOPED_BUFFER(file, inputs->ctx);
    const char *name = path ? path : "standard input";
    size_t limit = inputs->max_file_size;
    if (!(path ? fw_read_file(AT_FDCWD, path, limit, &file) : fw_read_all(STDIN_FILENO, limit, &file)))
        return errno == EFBIG
                   ? fw_fail(inputs->ctx, FW_ERROR_LIMIT_EXCEEDED,
                             "%s is larger than the limit of %zu bytes, which is set by --max-body", name, limit)
                   : fw_fail(inputs->ctx, FW_ERROR_IO, "cannot read %s: %s", name, strerror(errno));
    content->size = file.size;
    content->data = fw_buffer_keep(inputs->ctx, &file, inputs->arena);
    return content->data;
}

bool fw_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_typed(const fw_field *field, const char *value) {
    double number = 0;
    if (fw_field_takes_words(field))
        return !fw_json_is_container(fw_bytes_of(value)) && (!fw_path_exists(value) || fw_is_folder(value)) &&
               strcmp(value, "-") != 0 && value[0] != '@';
    return fw_field_is_typed(field) ||
           (fw_field_takes_number(field) && fw_parse_whole_double(fw_bytes_of(value), &number));
}

bool fw_flag_names_file(const fw_field *field, const char *value) {
    return !is_typed(field, value) && (!fw_json_is_container(fw_bytes_of(value)) || fw_path_exists(value));
}

bool fw_inputs_add_flag(fw_inputs *inputs, const fw_field *field, const char *value) {
    fw_part part = {.name = field->name, .content = fw_bytes_of(value), .is_text = is_typed(field, value)};
    if (!fw_flag_names_file(field, value))
        return fw_inputs_add_part(inputs, part, NULL);
    if (strcmp(value, "-") == 0) {
        if (inputs->has_read_standard_input)
            return fw_fail(inputs->ctx, FW_ERROR_INVALID_REQUEST, "only one input can be \"-\", the standard input");
        inputs->has_read_standard_input = true;
        part.filename = "stdin";
        return fw_inputs_read(inputs, NULL, &part.content) && fw_inputs_add_part(inputs, part, NULL);
    }
    const char *path = value[0] == '@' && !fw_path_exists(value) ? value + 1 : value; /* as for curl */
    part.filename = basename(path);
    return fw_inputs_read(inputs, path, &part.content) && fw_inputs_add_part(inputs, part, path);
}

fw_bytes fw_inputs_as_utf8(fw_arena *arena, fw_bytes text) {
    fw_context quiet;
    fw_context_init(&quiet);
    fw_bytes decoded = text;
    return fw_decode_text(&quiet, arena, &decoded) ? decoded : text;
}

const cJSON *fw_inputs_peek_at_json(const fw_inputs *inputs, fw_arena *arena, fw_bytes text) {
    fw_context quiet;
    fw_context_init(&quiet);
    quiet.limits = inputs->ctx->limits;
    quiet.limits.json_bytes = inputs->max_file_size;
    return fw_json_parse(&quiet, arena, text);
}

bool fw_inputs_give_field(fw_inputs *inputs, const char *name) {
    FW_SCOPED_ARENA(scratch);
    size_t request = fw_inputs_find(inputs, FW_REQUEST_PART);
    fw_json object = {0};
    fw_bytes text =
        request < inputs->count ? fw_inputs_as_utf8(&scratch, inputs->parts[request].content) : fw_bytes_of("");
    if (fw_contains(text, name))
        object.node = fw_inputs_peek_at_json(inputs, &scratch, text);
    return fw_inputs_find(inputs, name) < inputs->count || fw_json_member(&object, name).node;
}

fw_message fw_inputs_name_files(const fw_inputs *inputs, const char *detail) {
    fw_message message;
    snprintf(message.text, sizeof message.text, "%s", detail);
    for (size_t i = 0; i < inputs->count; i++) {
        const fw_part *part = &inputs->parts[i];
        size_t position = 0;
        for (size_t j = 0; j < i && j < inputs->flag_count; j++)
            position += strcmp(inputs->parts[j].name, part->name) == 0;
        char labels[2][256];
        snprintf(labels[0], sizeof labels[0], "part %s:", part->name);
        snprintf(labels[1], sizeof labels[1], "part %s[%zu]:", part->name, position);
        for (size_t k = 0; k < FW_LENGTH(labels); k++) {
            const char *found = strstr(detail, labels[k]);
            const char *file = inputs->paths[i] ? inputs->paths[i] : part->filename;
            if (found)
                snprintf(message.text, sizeof message.text, "%.*s%s%s:%s", (int)(found - detail), detail,
                         file ? "" : "--", file ? file : part->name, found + strlen(labels[k]));
        }
    }
    return message;
}
