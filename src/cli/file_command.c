#include "cli/file_command.h"

#include <pthread.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/batch.h"
#include "cli/help.h"
#include "cli/linked_files.h"
#include "cli/material_files.h"
#include "cli/progress.h"
#include "cli/report_file.h"
#include "cli/shape_files.h"
#include "cli/stamp.h"
#include "cli/terminal.h"
#include "formats/lists/landmark_write.h"
#include "service/operations.h"
#include "service/run.h"

typedef struct job {
    fw_context *ctx;
    fw_arena *arena;
    const fw_file_command *command;
    fw_arguments arguments;
    fw_inputs inputs;
    bool format_is_from_extension;
    fw_report_file report;
    fw_reply reply;
} job;

/* The name of the format whose files have this suffix, or else the suffix. */
static const char *format_for_suffix(const fw_field *field, const char *suffix) {
    fw_format_list formats = field->kind == FW_FIELD_FORMAT ? fw_formats_for(field->formats) : (fw_format_list){0};
    for (size_t i = 0; i < formats.count; i++) {
        const fw_format_info *info = formats.items[i].info;
        if (info->suffixes && fw_find_word(info->suffixes, fw_bytes_of(suffix)) >= 0)
            return info->name;
    }
    return suffix;
}

/* An extension that is no format is refused like any other: out.usd must not hold an OBJ. */
static bool take_format_from_extension(job *self) {
    const fw_field *format = fw_find_field(self->arguments.fields.rows, "format");
    const char *name = basename(self->arguments.output);
    const char *dot = strrchr(name, '.');
    if (self->command->operation == &FW_PREVIEW && dot && dot > name && !fw_names_png(name))
        return fw_fail(self->ctx, FW_ERROR_INVALID_REQUEST, "a preview is a PNG, so it is not written to %.200s", name);
    if (!format || !dot || dot == name || !dot[1] || fw_inputs_give_field(&self->inputs, format->name))
        return true;
    self->format_is_from_extension = true;
    const char *of_landmarks = format->choices == FW_LANDMARK_FORMAT_NAMES ? fw_landmark_format_by_name(name) : NULL;
    return fw_inputs_add_flag(&self->inputs, format, of_landmarks ? of_landmarks : format_for_suffix(format, dot + 1));
}

static bool read_inputs(job *self) {
    const fw_arguments *arguments = &self->arguments;
    self->ctx->limits = arguments->options.service.limits;
    self->inputs = (fw_inputs){.ctx = self->ctx,
                               .arena = self->arena,
                               .fields = self->arguments.fields.rows,
                               .max_file_size = arguments->options.service.max_body};
    if (!fw_expand_shape_flags(self->ctx, self->arena, self->command, &self->arguments) ||
        !fw_inputs_start(&self->inputs))
        return false;
    for (size_t i = 0; i < arguments->flag_count; i++)
        if (!fw_inputs_add_flag(&self->inputs, arguments->flags[i].field, arguments->flags[i].value))
            return false;
    return fw_inputs_add_linked_files(&self->inputs) && take_format_from_extension(self) &&
           fw_inputs_add_material_files(&self->inputs);
}

/* This thread is one of the workers, and the only one that takes the signals. */
static bool start_workers(job *self) {
    sigset_t signals;
    sigset_t before;
    fw_remove_drafts_on_signals(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    fw_pool *pool = fw_pool_create(self->ctx, self->arena, self->arguments.options.service.workers - 1, 0);
    if (!self->arguments.is_quiet && !self->arguments.is_batch)
        fw_progress_start(self->command->name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (pool)
        self->ctx->executor = fw_pool_executor(pool);
    return pool;
}

static bool write_stream(fw_context *ctx, const fw_stream *stream, fw_destination *output) {
    FW_SCOPED_BUFFER(piece, ctx);
    ctx->observer = (fw_observer){0}; /* the bar follows the whole stream, not each piece's loops */
    fw_progress_begin_stage(NULL, "write");
    for (size_t written = 0; written < stream->size; written += piece.size) {
        fw_progress_advance(NULL, written, stream->size);
        piece.size = 0;
        if (!stream->next(ctx, stream->state, &piece) || !fw_buffer_check(ctx, &piece) ||
            !fw_destination_write(ctx, output, fw_buffer_bytes(&piece)))
            return false;
    }
    return true;
}

static bool write_reply(fw_context *ctx, const fw_reply *reply, fw_destination *output) {
    fw_bytes body = fw_buffer_bytes(&reply->body);
    if (!reply->stream.next)
        fw_progress_stop();
    if (fw_destination_is_terminal(output) && (reply->stream.next || !fw_is_safe_for_terminal(body)))
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST,
                       "the result is not plain text, so it is not written to a terminal; name a file with -o");
    return reply->stream.next ? write_stream(ctx, &reply->stream, output) : fw_destination_write(ctx, output, body);
}

/* A texture beside the mesh is a PNG too. */
static fw_destination *open_preview(job *self, const fw_destination *output) {
    const char *path = self->arguments.preview;
    fw_destination *sheet = fw_destination_open(self->ctx, self->arena, path);
    const fw_destination *report = self->report.destination;
    if (sheet && (fw_destinations_collide(sheet, output) || (report && fw_destinations_collide(sheet, report)) ||
                  fw_inputs_have_file(&self->inputs, path))) {
        fw_set_error(self->ctx, FW_ERROR_INVALID_REQUEST,
                     "--preview %s would overwrite an input, the output or the report; name another file", path);
        return NULL;
    }
    return sheet;
}

static bool run(job *self) {
    fw_context *ctx = self->ctx;
    const fw_arguments *arguments = &self->arguments;
    if (!start_workers(self))
        return false;

    /* Opened before the work, so that a misspelt folder does not waste it. */
    fw_report_file *report = arguments->report ? &self->report : NULL;
    fw_destination *output = fw_destination_open(ctx, self->arena, arguments->output);
    if (!output || (report && !fw_report_file_open(ctx, self->arena, report, output)))
        return false;

    fw_destination *sheet = arguments->preview ? open_preview(self, output) : NULL;
    if (arguments->preview && !sheet)
        return false;

    FW_SCOPED_BUFFER(preview, ctx);
    fw_service *service = fw_service_create(ctx, self->arena, &arguments->options.service);
    fw_request request = {.parts = self->inputs.parts,
                          .part_count = self->inputs.count,
                          .progress = {.begin_stage = fw_progress_begin_stage},
                          .wants_findings = report,
                          .preview = sheet ? &preview : NULL};
    ctx->observer.advance = fw_progress_advance;
    if (!service || !fw_service_run(ctx, service, self->command->operation, &request, &self->reply))
        return false;

    /* All are written before any takes its place. */
    return write_reply(ctx, &self->reply, output) &&
           (!report || fw_report_file_write(ctx, report, fw_buffer_bytes(&self->reply.findings))) &&
           (!sheet || fw_destination_write(ctx, sheet, fw_buffer_bytes(&preview))) &&
           fw_destination_finish(ctx, output) && (!sheet || fw_destination_finish(ctx, sheet)) &&
           (!report || fw_report_file_finish(ctx, report));
}

/* The field that the error is about as a whole, if any: such a message starts with its name. */
static const fw_field *blamed_field(const job *self) {
    fw_bytes detail = fw_bytes_of(self->ctx->error.detail);
    fw_bytes word = fw_next_word(&detail);
    for (const fw_field *field = self->arguments.fields.rows; field->name; field++)
        if (fw_equals_ignoring_case(word, field->name))
            return field;
    return NULL;
}

static fw_exit_code exit_code_of(fw_error_code code, const fw_field *blamed) {
    switch (code) {
    case FW_ERROR_INVALID_REQUEST:
        return FW_EXIT_USAGE;
    case FW_ERROR_MISSING_FIELD:
    case FW_ERROR_DUPLICATE_FIELD:
        return blamed ? FW_EXIT_USAGE : FW_EXIT_BAD_INPUT;
    case FW_ERROR_INVALID_FIELD:
    case FW_ERROR_UNKNOWN_FORMAT:
        return blamed && fw_field_is_typed(blamed) ? FW_EXIT_USAGE : FW_EXIT_BAD_INPUT;
    case FW_ERROR_CONFLICTING_LANDMARKS:
    case FW_ERROR_ILL_CONDITIONED:
    case FW_ERROR_UNSOLVABLE:
    case FW_ERROR_NO_FACE:
        return FW_EXIT_UNSOLVABLE;
    case FW_ERROR_IO:
    case FW_ERROR_OUT_OF_MEMORY:
        return FW_EXIT_FAILURE;
    default:
        return FW_EXIT_BAD_INPUT;
    }
}

static fw_exit_code explain_failure(job *self) {
    const fw_error *error = &self->ctx->error;
    const fw_field *blamed = blamed_field(self);
    fw_message message = fw_inputs_name_files(&self->inputs, error->detail);
    if (self->format_is_from_extension && blamed && strcmp(blamed->name, "format") == 0)
        snprintf(message.text, sizeof message.text,
                 "%s; it is taken from the extension of %.400s unless --format is given", error->detail,
                 self->arguments.output);
    fw_say("%s", message.text);
    fw_report_file_fail(self->ctx, self->arena, &self->report, message.text);
    return exit_code_of(error->code, blamed);
}

static fw_exit_code conclude(job *self, bool ok) {
    fw_progress_stop();
    fw_reply_release(&self->reply);
    for (size_t i = 0; i < self->ctx->warning_count && !self->arguments.is_quiet; i++)
        fw_say("warning: %s", fw_inputs_name_files(&self->inputs, self->ctx->warnings[i].detail).text);
    return ok ? FW_EXIT_OK : explain_failure(self);
}

static int run_unless_done(void *argument) {
    job *self = argument;
    fw_context *ctx = self->ctx;
    const fw_arguments *arguments = &self->arguments;
    FW_SCOPED_ARENA(own); /* the process ends when this returns, and drafts must be discarded before */
    self->arena = &own;
    fw_stamp stamp = {0};
    bool ok = read_inputs(self) && fw_stamp_for(&self->inputs, self->command->name, arguments->output, &stamp);
    fw_result_state state = ok ? fw_stamp_compare(&stamp, arguments) : FW_RESULT_DUE;
    if (state == FW_RESULT_FOREIGN)
        fw_say("%s is there already and has no stamp, so it is kept; remove it to have it made", arguments->output);
    if (state != FW_RESULT_DUE)
        return FW_EXIT_SKIPPED;

    ok = ok && fw_stamp_begin(ctx, &stamp) && run(self) && fw_stamp_finish(ctx, &stamp);
    if (!ok)
        fw_stamp_abandon(&stamp, arguments->output);
    fw_exit_code code = conclude(self, ok);
    return ok && ctx->warning_count > 0 ? FW_EXIT_WARNED : (int)code;
}

fw_exit_code fw_run_file_command(const fw_file_command *command, char **arguments) {
    if (fw_asks_for_help(arguments)) {
        fw_print_command_help(command);
        return FW_EXIT_OK;
    }
    FW_SCOPED_ARENA(arena);
    fw_context ctx;
    fw_context_init(&ctx);
    job self = {.ctx = &ctx, .arena = &arena, .command = command};
    self.report = (fw_report_file){.arguments = &self.arguments, .inputs = &self.inputs};
    if (!fw_read_arguments(&ctx, &arena, command, arguments, &self.arguments)) {
        explain_failure(&self);
        return FW_EXIT_USAGE;
    }
    return self.arguments.is_batch ? fw_run_batch(&ctx, &arena, command, &self.arguments, run_unless_done, &self)
                                   : conclude(&self, read_inputs(&self) && run(&self));
}
