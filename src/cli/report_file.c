#include "cli/report_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "formats/json/writer.h"
#include "runtime/files.h"
#include "service/replies/report.h"

/* Far more than the names of a thousand shapes and four thousand files take. */
#define MAX_REPORT_SIZE (64 * FW_MIB)

static void put_input(fw_buffer *out, const char *name, const char *path) {
    fw_json_open(out, NULL, '{');
    fw_json_put_string(out, "name", name);
    fw_json_put_string(out, "file", path);
    fw_buffer_putc(out, '}');
}

/* The files that flags name, whether or not they could be read, and then those that they led to. */
static void put_inputs(fw_buffer *out, const fw_report_file *file) {
    const fw_arguments *arguments = file->arguments;
    const fw_inputs *inputs = file->inputs;
    fw_json_open(out, "inputs", '[');
    for (size_t i = 0; i < arguments->flag_count; i++)
        if (fw_flag_names_file(arguments->flags[i].field, arguments->flags[i].value))
            put_input(out, arguments->flags[i].field->name, arguments->flags[i].value);
    for (size_t i = arguments->flag_count; i < inputs->count; i++)
        if (inputs->paths[i])
            put_input(out, inputs->parts[i].name, inputs->paths[i]);
    fw_buffer_putc(out, ']');
}

/* `run` has the warnings. */
static bool write_report(fw_context *ctx, const fw_report_file *file, const fw_context *run, fw_bytes members) {
    FW_SCOPED_BUFFER(report, ctx);
    fw_buffer_putc(&report, '{');
    put_inputs(&report, file);
    fw_json_put_raw(&report, NULL, members);
    fw_put_warnings(run, &report);
    fw_buffer_puts(&report, "}\n");
    return fw_buffer_check(ctx, &report) && fw_destination_write(ctx, file->destination, fw_buffer_bytes(&report));
}

static bool write_failure(fw_context *ctx, fw_report_file *file, const fw_context *run, fw_error_code code,
                          const char *detail) {
    FW_SCOPED_BUFFER(error, ctx);
    fw_json_open(&error, "error", '{');
    fw_json_put_string(&error, "code", fw_error_name(code));
    fw_json_put_string(&error, "detail", detail);
    fw_buffer_putc(&error, '}');
    return fw_buffer_check(ctx, &error) && write_report(ctx, file, run, fw_buffer_bytes(&error)) &&
           fw_report_file_finish(ctx, file);
}

static bool check_is_no_input(fw_context *ctx, const fw_report_file *file) {
    const char *report = file->arguments->report;
    return !fw_inputs_have_file(file->inputs, report) ||
           fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "--report %s would overwrite an input; name another file", report);
}

/* A run may fail before its inputs are known, or because its mesh was taken for the report, as in "info --report
 * head.obj". So a failure replaces only a report. */
static bool may_take_failure(const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    fw_buffer text = {0};
    bool is_report = fw_read_file(AT_FDCWD, path, MAX_REPORT_SIZE, &text) &&
                     fw_starts_with(fw_buffer_bytes(&text), "{") &&
                     fw_json_first_key_among(fw_buffer_bytes(&text), FW_WORDS("warnings", "vertices", "weights")) == 0;
    fw_buffer_release(&text);
    return is_report;
}

bool fw_report_file_open(fw_context *ctx, fw_arena *arena, fw_report_file *file, const fw_destination *output) {
    const char *path = file->arguments->report;
    file->is_refused = true;
    file->destination = check_is_no_input(ctx, file) ? fw_destination_open(ctx, arena, path) : NULL;
    if (!file->destination)
        return false;
    if (fw_destinations_collide(file->destination, output))
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the report and the output cannot go to the same place");

    if (fw_destination_replaces_file(file->destination) && may_take_failure(path)) {
        if (!write_failure(ctx, file, ctx, FW_ERROR_CANCELLED, "the command has not finished"))
            return false;
        file->destination = fw_destination_open(ctx, arena, path);
    }
    file->is_refused = !file->destination;
    return file->destination;
}

bool fw_report_file_write(fw_context *ctx, fw_report_file *file, fw_bytes findings) {
    bool ok = write_report(ctx, file, ctx, findings);

    /* A draft can be begun again if the output then fails, but a pipe cannot. */
    file->is_refused = !ok || !fw_destination_has_draft(file->destination);
    return ok;
}

bool fw_report_file_finish(fw_context *ctx, fw_report_file *file) {
    fw_destination *destination = file->destination;
    file->destination = NULL;
    return fw_destination_finish(ctx, destination);
}

void fw_report_file_fail(const fw_context *ctx, fw_arena *arena, fw_report_file *file, const char *detail) {
    const char *path = file->arguments->report;
    const char *output = file->arguments->output;
    if (!path || file->is_refused || (output && strcmp(path, output) == 0) || !may_take_failure(path))
        return;
    fw_context own;
    fw_context_init(&own);
    if (!file->destination || fw_destination_has_draft(file->destination))
        file->destination = fw_destination_open(&own, arena, path);
    if (!file->destination || !write_failure(&own, file, ctx, ctx->error.code, detail))
        fw_say("%s", own.error.detail);
}
