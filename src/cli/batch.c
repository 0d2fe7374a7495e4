#include "cli/batch.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/digest.h"
#include "cli/folder_list.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "runtime/files.h"

/* What a file is taken to need, so that large scans do not all start at once. A packed mesh without textures comes
 * to about this. */
#define NEED_PER_BYTE 40

typedef enum outcome {
    NOT_RUN,
    DONE,
    SKIPPED,
    FAILED,
    OUTCOME_COUNT
} outcome;

typedef struct attempt {
    pid_t process; /* 0 unless it runs */
    double began;
    outcome result;
} attempt;

typedef struct batch {
    fw_context *ctx;
    fw_arena *arena;
    fw_arguments *arguments;
    int (*run_one)(void *self);
    void *self;
    fw_folder_list list;
    attempt *attempts;   /* one a file */
    size_t oldest, next; /* only the files between these may be running */
    size_t running, memory_taken;
    size_t ended, warned;
    bool has_system_failed;
    sigset_t signals, mask_before;
    int stop_signal;
} batch;

/* A file's shard follows from its name alone, so machines agree on it even while files are being added. */
static void keep_own_shard(fw_folder_list *list, fw_shard shard) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        fw_digest digest = fw_digest_of(fw_bytes_of(list->files[i].name));
        uint32_t number = (uint32_t)digest.bytes[0] << 16 | (uint32_t)digest.bytes[1] << 8 | digest.bytes[2];
        if (number % shard.count == shard.index)
            list->files[kept++] = list->files[i];
    }
    list->count = kept;
}

static bool make_folder(fw_context *ctx, const char *path) {
    return fw_make_directories(path, 0777) ||
           fw_fail(ctx, FW_ERROR_IO, "cannot make the folder %s: %s", path, strerror(errno));
}

/* Turns the path of a folder, if there is one, into that of the file's result in it. */
static bool place_result(batch *self, const char **path, const fw_listed_file *file, const char *ending) {
    if (!*path)
        return true;
    *path = fw_arena_printf(self->ctx, self->arena, "%s/%s%s", *path, file->result_name, ending);
    const char *folder = *path ? fw_arena_copy(self->ctx, self->arena, fw_bytes_between(*path, basename(*path))) : NULL;
    return folder && make_folder(self->ctx, folder);
}

static int work_on(batch *self, const fw_listed_file *file) {
    fw_arguments *arguments = self->arguments;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &self->mask_before, NULL);
    fw_say_all_about(file->path);

    /* The last few files share out all the processors. */
    size_t *workers = &arguments->options.service.workers;
    *workers = fw_divide_up(*workers, self->running + self->list.count - self->next);

    fw_find_flag(arguments, "mesh")->value = file->path;
    if (file->format && !fw_find_flag(arguments, "format"))
        arguments->flags[arguments->flag_count++] =
            (fw_flag){fw_find_field(arguments->fields.rows, "format"), file->format};
    if (!place_result(self, &arguments->output, file, "") || !place_result(self, &arguments->report, file, ".json") ||
        !place_result(self, &arguments->preview, file, ".png"))
        return (int)fw_exit_with_error(self->ctx, FW_EXIT_FAILURE);
    return self->run_one(self->self);
}

static void note_end(batch *self, size_t index, int code) {
    attempt *own = &self->attempts[index];
    own->result = code == FW_EXIT_OK || code == FW_EXIT_WARNED ? DONE : code == FW_EXIT_SKIPPED ? SKIPPED : FAILED;
    self->ended++;
    self->warned += code == FW_EXIT_WARNED;
    self->has_system_failed |= code == FW_EXIT_FAILURE;
    if (own->result == DONE && !self->arguments->is_quiet)
        fw_say("[%zu/%zu] %s, %.1f s", self->ended, self->list.count, self->list.files[index].path,
               fw_now() - own->began);
}

static bool has_room_for_next(const batch *self) {
    const fw_service_settings *settings = &self->arguments->options.service;
    size_t need = NEED_PER_BYTE * self->list.files[self->next].size;
    return self->running == 0 || (self->running < settings->workers && self->memory_taken + need <= settings->memory);
}

static void start_next(batch *self) {
    const fw_listed_file *file = &self->list.files[self->next];
    pid_t process = file->error ? -1 : fork();
    if (process == 0)
        _exit(work_on(self, file));
    if (process < 0) {
        fw_say("%s: %s", file->path,
               file->error == EEXIST ? "its result would have the name of another's; rename it"
                                     : strerror(file->error ? file->error : errno));
        note_end(self, self->next++, FW_EXIT_FAILURE);
        return;
    }
    self->attempts[self->next++] = (attempt){process, fw_now(), NOT_RUN};
    self->running++;
    self->memory_taken += NEED_PER_BYTE * file->size;
}

static void collect(batch *self, size_t index, int status) {
    const fw_listed_file *file = &self->list.files[index];
    self->attempts[index].process = 0;
    self->running--;
    self->memory_taken -= NEED_PER_BYTE * file->size;
    if (WIFEXITED(status)) {
        note_end(self, index, WEXITSTATUS(status));
    } else if (!self->stop_signal) {
        fw_say("%s: %s%s", file->path, strsignal(WTERMSIG(status)),
               WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory; try fewer --workers" : "");
        note_end(self, index, FW_EXIT_FAILURE);
    }
}

/* Waits for a process to end, or for a signal, which is passed on to all. */
static void attend(batch *self) {
    int received = sigwaitinfo(&self->signals, NULL);
    if (received > 0 && received != SIGCHLD)
        self->stop_signal = received;
    while (self->oldest < self->next && !self->attempts[self->oldest].process)
        self->oldest++;
    for (size_t i = self->oldest; i < self->next; i++) {
        pid_t process = self->attempts[i].process;
        int status = 0;
        if (process && waitpid(process, &status, WNOHANG) == process)
            collect(self, i, status);
        else if (process && received == self->stop_signal)
            kill(process, received);
    }
}

static void take_signals(batch *self) {
    static const int STOPPING[] = {SIGINT, SIGTERM, SIGHUP};
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&self->signals);
    sigaddset(&self->signals, SIGCHLD);
    for (size_t i = 0; i < FW_LENGTH(STOPPING); i++) {
        struct sigaction action;
        if (sigaction(STOPPING[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&self->signals, STOPPING[i]);
    }
    sigprocmask(SIG_BLOCK, &self->signals, &self->mask_before);
}

static fw_exit_code summarize(const batch *self, double seconds) {
    size_t counts[OUTCOME_COUNT] = {0};
    for (size_t i = 0; i < self->list.count; i++) {
        counts[self->attempts[i].result]++;
        if (self->attempts[i].result == FAILED)
            fw_say("failed: %s", self->list.files[i].path);
    }
    if (self->stop_signal)
        fw_say("interrupted with %zu left; the same command goes on from here", counts[NOT_RUN]);
    if (!self->arguments->is_quiet || counts[FAILED] > 0)
        fw_say("%zu done (%zu with warnings), %zu skipped, %zu failed, in %.1f s", counts[DONE], self->warned,
               counts[SKIPPED], counts[FAILED], seconds);
    return self->has_system_failed ? FW_EXIT_FAILURE : counts[FAILED] > 0 ? FW_EXIT_BAD_INPUT : FW_EXIT_OK;
}

static bool check_arguments(fw_context *ctx, const fw_arguments *arguments) {
    if (strcmp(arguments->output, "-") == 0 || (arguments->report && strcmp(arguments->report, "-") == 0))
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "%s is a folder, so the results need one too, as in -o rigged",
                       fw_find_flag(arguments, "mesh")->value);
    for (const fw_flag *flag = arguments->flags; flag < arguments->flags + arguments->flag_count; flag++)
        if (strcmp(flag->value, "-") == 0 && fw_flag_names_file(flag->field, flag->value))
            return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "--%s is read for each file of a folder, so it cannot be -",
                           flag->field->name);
    return true;
}

fw_exit_code fw_run_batch(fw_context *ctx, fw_arena *arena, const fw_file_command *command, fw_arguments *arguments,
                          int (*run_one)(void *self), void *self) {
    double began = fw_now();
    batch run = {.ctx = ctx, .arena = arena, .arguments = arguments, .run_one = run_one, .self = self};
    if (!check_arguments(ctx, arguments) || !fw_list_folder(ctx, arena, command, arguments, &run.list) ||
        !make_folder(ctx, arguments->output) || !(run.attempts = FW_NEW(ctx, arena, attempt, run.list.count)))
        return fw_exit_with_error(ctx, ctx->error.code == FW_ERROR_INVALID_REQUEST ? FW_EXIT_USAGE : FW_EXIT_FAILURE);
    if (arguments->shard.count > 0)
        keep_own_shard(&run.list, arguments->shard);

    take_signals(&run);
    while (run.running > 0 || (run.next < run.list.count && !run.stop_signal)) {
        if (run.next < run.list.count && !run.stop_signal && has_room_for_next(&run))
            start_next(&run);
        else
            attend(&run);
    }
    fw_exit_code code = summarize(&run, fw_now() - began);

    /* Dying of the signal itself tells a shell to stop its script too. A container's first process cannot. */
    sigprocmask(SIG_SETMASK, &run.mask_before, NULL);
    if (run.stop_signal)
        raise(run.stop_signal);
    return run.stop_signal ? (fw_exit_code)(128 + run.stop_signal) : code;
}
