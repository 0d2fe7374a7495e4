#include "cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/progress.h"
#include "runtime/files.h"

enum {
    MAX_LINKS = 40
};

struct fw_destination {
    const char *name;
    char path[PATH_MAX]; /* after symbolic links */
    int descriptor;
    fw_draft draft;
    atomic_bool has_draft;
    fw_destination *older;
};

static const int FATAL_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static sigset_t fatal_signals;
static _Atomic(fw_destination *) newest;

/* Dying of the signal itself tells a shell to stop its script too. */
static void remove_drafts_and_die(int number) {
    for (const fw_destination *each = newest; each; each = each->older)
        if (each->has_draft)
            unlink(each->draft.path);
    fw_progress_clear();
    if (getpid() == 1) /* a container's first process cannot die of it */
        _exit(128 + number);
    signal(number, SIG_DFL);
    raise(number);
}

void fw_remove_drafts_on_signals(sigset_t *signals) {
    sigemptyset(&fatal_signals);
    for (size_t i = 0; i < FW_LENGTH(FATAL_SIGNALS); i++) {
        struct sigaction action;
        sigaddset(&fatal_signals, FATAL_SIGNALS[i]);
        if (sigaction(FATAL_SIGNALS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(FATAL_SIGNALS[i], &(struct sigaction){.sa_handler = remove_drafts_and_die}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    *signals = fatal_signals;
}

static bool fail_to_write(fw_context *ctx, const fw_destination *self) {
    return fw_fail(ctx, FW_ERROR_IO, "cannot write %s: %s", self->name, strerror(errno));
}

/* The descriptor that a path stands for, or -1. Opening it anew would lose its position, as in ">> log". */
static int descriptor_named(const char *path) {
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    if (!fw_starts_with(fw_bytes_of(path), "/dev/fd/") && !fw_starts_with(fw_bytes_of(path), "/proc/self/fd/"))
        return -1;
    char *end = NULL;
    long number = strtol(basename(path), &end, 10);
    return !*end && end != basename(path) && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static bool follow_links(fw_destination *self, const char *path) {
    char target[PATH_MAX];
    size_t kept = 0;
    for (int i = 0; i < MAX_LINKS; i++) {
        if ((size_t)snprintf(self->path + kept, sizeof self->path - kept, "%s", path) >= sizeof self->path - kept) {
            errno = ENAMETOOLONG;
            return false;
        }
        ssize_t size = descriptor_named(self->path) < 0 ? readlink(self->path, target, sizeof target - 1) : -1;
        if (size < 0)
            return true;
        target[size] = '\0';
        path = target;
        kept = target[0] == '/' ? 0 : (size_t)(basename(self->path) - self->path);
    }
    errno = ELOOP;
    return false;
}

static bool open_draft(fw_destination *self, const struct stat *replaced) {
    char prefix[PATH_MAX + 16];
    snprintf(prefix, sizeof prefix, "%.*s.facewarp-", (int)(basename(self->path) - self->path), self->path);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &fatal_signals, &before);
    self->has_draft = fw_draft_open(&self->draft, AT_FDCWD, prefix);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!self->has_draft)
        return false;
    self->descriptor = self->draft.descriptor;
    /* Some file systems have no owners or modes, and only root may give a file away. */
    if (replaced) {
        (void)!fchown(self->descriptor, replaced->st_uid, replaced->st_gid);
        fchmod(self->descriptor, replaced->st_mode & ACCESSPERMS);
    }
    return true;
}

static bool open_path(fw_destination *self) {
    int inherited = descriptor_named(self->path);
    struct stat status;
    if (inherited >= 0)
        self->descriptor = fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else if (stat(self->path, &status) != 0)
        return errno == ENOENT && self->path[0] && open_draft(self, NULL);
    else if (S_ISREG(status.st_mode))
        return access(self->path, W_OK) == 0 && open_draft(self, &status);
    else
        self->descriptor = open(self->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return self->descriptor >= 0;
}

static void discard(void *argument) {
    fw_destination *self = argument;
    if (self->has_draft)
        fw_draft_discard(&self->draft);
    else if (self->descriptor >= 0)
        close(self->descriptor);
    newest = self->older;
}

fw_destination *fw_destination_open(fw_context *ctx, fw_arena *arena, const char *path) {
    fw_destination *self = FW_NEW(ctx, arena, fw_destination, 1);
    if (!self)
        return NULL;
    self->name = strcmp(path, "-") == 0 ? "standard output" : path;
    self->descriptor = -1;
    self->older = newest;
    newest = self;
    if (!fw_arena_defer(ctx, arena, discard, self))
        return NULL;
    return (follow_links(self, path) && open_path(self)) || fail_to_write(ctx, self) ? self : NULL;
}

bool fw_destination_is_terminal(const fw_destination *destination) {
    return isatty(destination->descriptor);
}

bool fw_destination_has_draft(const fw_destination *destination) {
    return destination->has_draft;
}

bool fw_destination_replaces_file(const fw_destination *destination) {
    return destination->has_draft && access(destination->path, F_OK) == 0;
}

/* The status of the file, or of its folder if the file is yet to be made. */
static bool identify(const fw_destination *self, struct stat *status) {
    if (!self->has_draft)
        return fstat(self->descriptor, status) == 0 && S_ISREG(status->st_mode);
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(basename(self->path) - self->path), self->path);
    return stat(self->path, status) == 0 || stat(folder, status) == 0;
}

bool fw_destinations_collide(const fw_destination *a, const fw_destination *b) {
    struct stat first, second;
    return (a->has_draft || b->has_draft) && identify(a, &first) && identify(b, &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
           (S_ISREG(first.st_mode) || strcmp(basename(a->path), basename(b->path)) == 0);
}

bool fw_destination_write(fw_context *ctx, fw_destination *destination, fw_bytes bytes) {
    return fw_write_all(destination->descriptor, bytes) || fail_to_write(ctx, destination);
}

bool fw_destination_finish(fw_context *ctx, fw_destination *destination) {
    bool ok = destination->has_draft ? fw_draft_publish(&destination->draft, destination->path)
                                     : close(destination->descriptor) == 0;
    destination->has_draft = false;
    destination->descriptor = -1;
    return ok || fail_to_write(ctx, destination);
}
