#include "http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

/* Many clients read no reply until they have sent all, so this must outlast a stall and a large body on a slow link. */
#define QUIET_SECONDS 15.0
#define MAX_SECONDS 300.0

enum {
    MAX_SOCKETS = 256
};

struct fw_linger {
    int inbox[2]; /* a pipe of descriptors; closing it ends the thread */
    pthread_t thread;
    size_t count;
    struct pollfd polled[1 + MAX_SOCKETS]; /* the inbox, then the sockets */
    struct {
        double began, last_heard;
    } times[1 + MAX_SOCKETS];
};

static bool is_still_sending(fw_linger *self, size_t i, double now) {
    if (self->polled[i].revents) {
        static char discarded[FW_MIB]; /* never written: MSG_TRUNC drops the bytes */
        ssize_t size = recv(self->polled[i].fd, discarded, sizeof discarded, MSG_DONTWAIT | MSG_TRUNC);
        if (size == 0 || (size < 0 && errno != EAGAIN))
            return false;
        self->times[i].last_heard = now;
    }
    return now < self->times[i].last_heard + QUIET_SECONDS && now < self->times[i].began + MAX_SECONDS;
}

static void drop(fw_linger *self, size_t i) {
    close(self->polled[i].fd);
    self->polled[i] = self->polled[--self->count];
    self->times[i] = self->times[self->count];
}

static size_t oldest(const fw_linger *self) {
    size_t found = 1;
    for (size_t i = 2; i < self->count; i++)
        found = self->times[i].began < self->times[found].began ? i : found;
    return found;
}

/* False once the inbox is closed. */
static bool take_in(fw_linger *self, double now) {
    int socket = -1;
    if (read(self->inbox[0], &socket, sizeof socket) != sizeof socket)
        return false;
    if (self->count > MAX_SOCKETS)
        drop(self, oldest(self));
    self->polled[self->count] = (struct pollfd){.fd = socket, .events = POLLIN};
    self->times[self->count].began = self->times[self->count].last_heard = now;
    self->count++;
    return true;
}

static void *drain(void *argument) {
    fw_linger *self = argument;
    for (bool is_open = true; is_open;) {
        if (poll(self->polled, self->count, self->count > 1 ? 250 : -1) < 0)
            continue;
        double now = fw_now();
        is_open = !self->polled[0].revents || take_in(self, now);
        for (size_t i = self->count - 1; i > 0; i--)
            if (!is_open || !is_still_sending(self, i, now))
                drop(self, i);
    }
    return NULL;
}

static void stop(void *argument) {
    fw_linger *self = argument;
    close(self->inbox[1]);
    pthread_join(self->thread, NULL);
    close(self->inbox[0]);
}

fw_linger *fw_linger_create(fw_context *ctx, fw_arena *arena) {
    fw_linger *self = FW_NEW(ctx, arena, fw_linger, 1);
    if (!self)
        return NULL;
    int error = pipe2(self->inbox, O_CLOEXEC | O_NONBLOCK) == 0 ? 0 : errno;
    self->polled[self->count++] = (struct pollfd){.fd = self->inbox[0], .events = POLLIN};
    error = error ? error : pthread_create(&self->thread, NULL, drain, self);
    if (error) {
        fw_set_error(ctx, FW_ERROR_IO, "cannot start a thread: %s", strerror(error));
        return NULL;
    }
    return fw_arena_defer(ctx, arena, stop, self) ? self : NULL;
}

void fw_linger_on(fw_linger *linger, int socket) {
    int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0 && write(linger->inbox[1], &copy, sizeof copy) != sizeof copy)
        close(copy);
}
