#include "cli/arguments.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "service/fields/gather.h"

#define MAX_SHARDS 100000

static const fw_field REQUEST_FIELD = {FW_REQUEST_PART, .kind = FW_FIELD_DATA};

static bool add_flag(fw_context *ctx, fw_arguments *arguments, const fw_field *field, const char *value) {
    for (size_t i = 0; i < arguments->flag_count && !fw_field_repeats(field) && !fw_field_takes_words(field); i++)
        if (arguments->flags[i].field == field)
            return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "%s is given twice: %.100s and %.100s", field->name,
                           arguments->flags[i].value, value);
    arguments->flags[arguments->flag_count++] = (fw_flag){field, value};
    return value[0] || fw_fail(ctx, FW_ERROR_MISSING_FIELD, "--%s is empty", field->name);
}

static bool set_path(fw_context *ctx, const char *flag, const char **path, const char *value) {
    if (*path)
        return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "--%s is given twice", flag);
    *path = value && value[0] ? value : NULL;
    return *path || fw_fail(ctx, FW_ERROR_MISSING_FIELD, "--%s needs a file's name", flag);
}

static const fw_field *find_field(const fw_arguments *arguments, fw_bytes flag) {
    for (const fw_field *field = arguments->fields.rows; field->name; field++)
        if (fw_is_flag(flag, field->name))
            return field;
    return fw_is_flag(flag, REQUEST_FIELD.name) ? &REQUEST_FIELD : NULL;
}

/* The flags that name a file to write. */
static const char **find_path(fw_arguments *arguments, fw_bytes flag, const char **name) {
    static const char *const NAMES[] = {"output", "report", "preview"};
    const char **paths[] = {&arguments->output, &arguments->report,
                            fw_makes_shapes(&arguments->fields) ? &arguments->preview : NULL};
    for (size_t i = 0; i < FW_LENGTH(NAMES); i++)
        if (fw_is_flag(flag, *name = NAMES[i]))
            return paths[i];
    return NULL;
}

static bool set_shard(fw_context *ctx, fw_shard *shard, const char *value) {
    fw_bytes rest = fw_bytes_of(value);
    double index = 0;
    double count = 0;
    if (!fw_parse_whole_double(fw_next_piece(&rest, '/'), &index) || !fw_parse_whole_double(rest, &count) ||
        !(index >= 0 && index < count && count <= MAX_SHARDS) || index != floor(index) || count != floor(count))
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                       "--shard needs an index from 0 and a count up to %d, as in 0/8 to 7/8, not %.60s", MAX_SHARDS,
                       value);
    *shard = (fw_shard){(size_t)index, (size_t)count};
    return true;
}

/* A switch needs no value, but may have "true" or "false" after it. */
static bool read_switch(fw_context *ctx, const fw_field *field, char ***words, fw_arguments *arguments) {
    const char *next = *++*words;
    bool has_value = next && fw_find_word(FW_WORDS("true", "false"), fw_bytes_of(next)) >= 0;
    *words += has_value;
    return add_flag(ctx, arguments, field, has_value ? next : "true");
}

static bool read_flag(fw_context *ctx, const fw_file_command *command, char ***words, fw_arguments *arguments) {
    const char *word = **words;
    const fw_field *bare =
        fw_starts_with(fw_bytes_of(word), "--") ? find_field(arguments, fw_bytes_of(word + 2)) : NULL;
    if (bare && bare->kind == FW_FIELD_FLAG)
        return read_switch(ctx, bare, words, arguments);

    fw_bytes given = {"", 0};
    const char *value = NULL;
    bool has_value = fw_next_flag(ctx, words, &given, &value);
    const fw_option *option = fw_find_option(given, false);
    const fw_field *field = find_field(arguments, given);
    const char *path_flag = NULL;
    const char **path = find_path(arguments, given, &path_flag);
    bool is_shard = fw_is_flag(given, "shard");
    if (!option && !field && !path && !is_shard)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FIELD, "there is no flag %.60s; see facewarp %s --help", word,
                       command->name);
    if (!has_value)
        return false;
    if (!strchr(word, '=') && (fw_starts_with(fw_bytes_of(value), "--") || strcmp(value, "-o") == 0))
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s needs a value", word);
    if (is_shard)
        return set_shard(ctx, &arguments->shard, value);
    if (field)
        return add_flag(ctx, arguments, field, value);
    return option ? fw_set_option(ctx, &arguments->options, option, value) : set_path(ctx, path_flag, path, value);
}

static bool read_mesh(fw_context *ctx, const char *word, fw_arguments *arguments) {
    if (add_flag(ctx, arguments, find_field(arguments, fw_bytes_of("mesh")), word))
        return true;
    return fw_fail(ctx, ctx->error.code, "%s; any other file needs its flag, and the output needs -o",
                   ctx->error.detail);
}

/* In the words after one that is wrong, so that the failure can be written there. */
static const char *find_report(char **words) {
    static const char JOINED[] = "--report=";
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (strcmp(*words, "--report") == 0 && words[1] && !fw_starts_with(fw_bytes_of(words[1]), "--"))
            return words[1];
        if (fw_starts_with(fw_bytes_of(*words), JOINED))
            return *words + strlen(JOINED);
    }
    return NULL;
}

fw_flag *fw_find_flag(const fw_arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->flag_count; i++)
        if (strcmp(arguments->flags[i].field->name, name) == 0)
            return &arguments->flags[i];
    return NULL;
}

bool fw_names_png(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && fw_equals_ignoring_case(fw_bytes_of(dot), ".png");
}

bool fw_read_arguments(fw_context *ctx, fw_arena *arena, const fw_file_command *command, char **words,
                       fw_arguments *arguments) {
    size_t count = 0;
    while (words[count])
        count++;
    *arguments = (fw_arguments){.flags = FW_NEW(ctx, arena, fw_flag, count + 1)}; /* a batch adds the format */
    fw_list_accepted_fields(command->operation, &arguments->fields);
    bool ok = arguments->flags && fw_options_load(ctx, &arguments->options, false);
    for (bool takes_flags = true; ok && *words;) {
        const char *word = *words;
        if (!takes_flags || word[0] != '-' || !word[1]) {
            ok = read_mesh(ctx, *words++, arguments);
        } else if (strcmp(word, "--") == 0) {
            takes_flags = false;
            words++;
        } else if (strcmp(word, "-q") == 0 || strcmp(word, "--quiet") == 0) {
            arguments->is_quiet = true;
            words++;
        } else if (strcmp(word, "-o") == 0) {
            ok = set_path(ctx, "output", &arguments->output, words[1]);
            words += ok ? 2 : 0;
        } else {
            ok = read_flag(ctx, command, &words, arguments);
        }
    }
    if (!ok) {
        arguments->report = arguments->report ? arguments->report : find_report(words);
        return false;
    }
    if (!arguments->output)
        arguments->output = "-";
    if (arguments->flag_count == 0)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "no mesh is given; try facewarp %s %s", command->name,
                       command->operation->example);

    const fw_flag *mesh = fw_find_flag(arguments, "mesh");
    arguments->is_batch = mesh && fw_is_folder(mesh->value);
    if (arguments->is_batch)
        return true;
    if (arguments->shard.count > 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "--shard divides a folder, and the mesh is not one");
    if (arguments->preview && !fw_names_png(arguments->preview))
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                       "--preview needs the name of a PNG to write, such as sheet.png, not %.200s", arguments->preview);
    return !arguments->report || strcmp(arguments->report, arguments->output) != 0 ||
           fw_fail(ctx, FW_ERROR_INVALID_FIELD, "the report and the output cannot go to the same place");
}
