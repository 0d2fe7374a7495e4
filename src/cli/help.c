#include "cli/help.h"

#include "base/text.h"
#include "formats/json/writer.h"
#include "service/fields/gather.h"

enum {
    INDENT = 6,
    LINE_WIDTH = 110
};

static const struct {
    const char *name, *placeholder;
} KINDS[] = {
    [FW_FIELD_NUMBER] = {"number", "NUMBER"},
    [FW_FIELD_INTEGER] = {"integer", "NUMBER"},
    [FW_FIELD_FLAG] = {"boolean", ""},
    [FW_FIELD_CHOICE] = {"choice", "TEXT"},
    [FW_FIELD_TEXT] = {"string", "TEXT"},
    [FW_FIELD_FORMAT] = {"format", "TEXT"},
    [FW_FIELD_MESH] = {"mesh", "FILE"},
    [FW_FIELD_LANDMARKS] = {"landmarks", "DATA"},
    [FW_FIELD_WEIGHTS] = {"weights", "DATA"},
    [FW_FIELD_NAMES] = {"names", "NAME|DATA"},
    [FW_FIELD_PAIRS] = {"pairs", "NAME=NAME|DATA"},
    [FW_FIELD_SHAPES] = {"shapes", "FILE|DATA"},
    [FW_FIELD_DATA] = {"data", "DATA"},
    [FW_FIELD_MESH_LIST] = {"list", "FILE|DATA"},
};

/* What the help says beyond the field's own text: its choices or range, its default, and how a flag gives it. */
static void put_particulars(fw_buffer *out, const fw_field *field) {
    fw_choices choices = fw_field_choices(field);
    for (const char *const *word = choices.words; *word; word++)
        fw_buffer_printf(out, "%s%s%s", word == choices.words ? " One of " : ", ", *word, word[1] ? "" : ".");
    if ((field->kind == FW_FIELD_NUMBER || field->kind == FW_FIELD_INTEGER) && field->high < UINT32_MAX)
        fw_buffer_printf(out, " From %g to %g.", field->low, field->high);
    if (field->initial && field->kind != FW_FIELD_FLAG)
        fw_buffer_printf(out, " The default is %s.", field->initial);

    if (field->kind == FW_FIELD_FORMAT)
        fw_buffer_puts(out, " The output's extension comes before any default.");
    if (fw_field_takes_words(field))
        fw_buffer_puts(out, " The flag may be repeated.");
    if (fw_field_repeats(field))
        fw_buffer_puts(out, " The flag may be repeated, and takes a file, a folder, a pattern such as `shapes/*.obj`, "
                            "a shape's name or JSON.");
    if (strcmp(field->name, "mesh") == 0)
        fw_buffer_puts(out, " The first argument that is no flag means the same.");
}

/* Breaks the lines between words, and leaves out Markdown's marks. */
static void print_paragraph(fw_bytes text) {
    size_t column = 0;
    for (fw_bytes word; (word = fw_next_word(&text)).size > 0; column += 1 + word.size) {
        if (column == 0 || column + 1 + word.size > LINE_WIDTH) {
            printf("%s%*s", column ? "\n" : "", INDENT - 1, "");
            column = INDENT - 1;
        }
        putchar(' ');
        for (size_t i = 0; i < word.size; i++)
            if (word.data[i] != '`')
                putchar(word.data[i]);
    }
    putchar('\n');
}

static void print_flag(const fw_field *field) {
    fw_buffer text = {0};
    const char *space = field->kind == FW_FIELD_FLAG ? "" : " ";
    printf("  --%s%s%s\n", field->name, space, KINDS[field->kind].placeholder);
    fw_buffer_puts(&text, field->help);
    put_particulars(&text, field);
    print_paragraph(fw_buffer_bytes(&text));
    fw_buffer_release(&text);
    if (field->example)
        printf("%*sExample: --%s %s\n", INDENT, "", field->name, field->example);
}

void fw_print_command_help(const fw_file_command *command) {
    const fw_operation *operation = command->operation;
    printf("Usage: facewarp %s MESH [options]\n\n%s.\n\n  facewarp %s %s\n\n", command->name, operation->summary,
           command->name, operation->example);
    puts("A FILE is a path, or - for standard input. DATA is a FILE, or JSON or a number as it stands.\n"
         "In JSON, \"@name\" is the file of that name, beside the JSON or in the working directory.\n"
         "MESH may be a folder. Then -o, --report and --preview name folders, and what is done already is skipped.\n");
    fw_field_list fields;
    fw_list_accepted_fields(operation, &fields);
    for (const fw_field *field = fields.rows; field->name; field++)
        print_flag(field);
    if (fw_makes_shapes(&fields))
        puts("  --preview FILE\n      Also draw the new shapes on a labelled sheet, as the command preview does\n"
             "      Example: --preview sheet.png");
    puts("  --request DATA\n      Any of the fields above as one JSON object, as the HTTP API takes it\n"
         "      Example: --request job.json\n"
         "  -o, --output FILE\n      Where the result goes, whole or not at all (default: standard output)\n"
         "      Example: -o out/result.json\n"
         "  --report FILE\n      Save the inputs' names, the findings or the failure, and the warnings as JSON\n      "
         "Example: --report report.json\n"
         "  --shard INDEX/COUNT\n      Take only one share of a folder, counted from 0, so that several machines can "
         "divide it\n"
         "      Example: --shard 0/8\n"
         "  -q, --quiet\n      No warnings and no progress\n\n"
         "Limits and threads, as in --max-body 2G. A flag wins over its variable.\n");
    fw_print_options(stdout, false);
    puts(
        "\nExit status: 0 done, 1 a file or memory failed, 2 wrong usage, 3 bad input, 4 unsolvable, 130 interrupted.");
}

static void put_text_if_any(fw_buffer *out, const char *key, const char *text) {
    if (text)
        fw_json_put_string(out, key, text);
}

static void put_field(fw_context *ctx, fw_buffer *out, const fw_field *field) {
    FW_SCOPED_BUFFER(particulars, ctx);
    put_particulars(&particulars, field);
    fw_buffer_putc(&particulars, '\0');

    fw_json_open(out, NULL, '{');
    fw_json_put_string(out, "name", field->name);
    fw_json_put_string(out, "kind", KINDS[field->kind].name);
    fw_json_put_raw(out, "required", fw_bytes_of(field->is_required ? "true" : "false"));
    if (field->high > 0) {
        fw_json_put_number(out, "low", field->low);
        fw_json_put_number(out, "high", field->high);
    }
    put_text_if_any(out, "default", field->initial);
    put_text_if_any(out, "schema", field->schema);
    fw_json_put_string(out, "help", field->help);
    fw_json_put_string(out, "placeholder", KINDS[field->kind].placeholder);
    fw_json_put_string(out, "particulars", particulars.refused ? "" : particulars.data);
    out->refused = fw_max_size(out->refused, particulars.refused);

    fw_choices choices = fw_field_choices(field);
    fw_json_open(out, "choices", '{');
    for (size_t i = 0; choices.words[i]; i++)
        fw_json_put_string(out, choices.words[i], field->choice_help ? field->choice_help[i] : "");
    fw_buffer_puts(out, "}}");
}

bool fw_print_fields(fw_context *ctx, const fw_file_command *commands, size_t count) {
    FW_SCOPED_BUFFER(out, ctx);
    fw_json_open(&out, NULL, '[');
    for (const fw_file_command *command = commands; command < commands + count; command++) {
        fw_json_open(&out, NULL, '{');
        fw_json_put_string(&out, "name", command->name);
        fw_json_put_string(&out, "summary", command->operation->summary);
        fw_json_put_raw(&out, "is_route", fw_bytes_of(command->is_route ? "true" : "false"));
        fw_json_open(&out, "fields", '[');
        fw_field_list fields;
        fw_list_accepted_fields(command->operation, &fields);
        for (const fw_field *field = fields.rows; field->name; field++)
            put_field(ctx, &out, field);
        fw_buffer_puts(&out, "]}");
    }
    fw_buffer_puts(&out, "]\n");
    return fw_buffer_check(ctx, &out) && ((fwrite(out.data, 1, out.size, stdout) == out.size && fflush(stdout) == 0) ||
                                          fw_fail(ctx, FW_ERROR_IO, "cannot write standard output"));
}
