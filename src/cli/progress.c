#include "cli/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/files.h"

#define SECONDS_BEFORE_SHOWING 0.4
#define NANOSECONDS_BETWEEN_DRAWS 100000000
#define NANOSECONDS_PER_SECOND 1000000000

/* A thread of its own draws the line, since parsing and factorizing take no steps that could. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    pthread_t thread;
    atomic_bool is_running, is_shown;
    const char *label, *stage;
    double start, loop_start;
    size_t done, count; /* steps of the latest loop */
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER, .stage = "start"};

static void draw(double now) {
    static const char FULL[] = "########################";
    int width = (int)strlen(FULL);
    double in_loop = now - progress.loop_start;
    progress.is_shown = true;
    if (progress.done == 0 || progress.done >= progress.count || in_loop < SECONDS_BEFORE_SHOWING) {
        fprintf(stderr, "\r%s: %s, %.0f s\033[K", progress.label, progress.stage, now - progress.start);
        return;
    }
    double share = (double)progress.done / (double)progress.count;
    fprintf(stderr, "\r%s [%-*.*s] %3.0f%%  %s, %.0f s left\033[K", progress.label, width, (int)(share * width), FULL,
            100 * share, progress.stage, in_loop * (1 - share) / share);
}

static void *keep_drawing(void *unused) {
    pthread_mutex_lock(&progress.lock);
    while (progress.is_running) {
        double now = fw_now();
        if (now - progress.start >= SECONDS_BEFORE_SHOWING)
            draw(now);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + NANOSECONDS_BETWEEN_DRAWS) / NANOSECONDS_PER_SECOND;
        until.tv_nsec = (until.tv_nsec + NANOSECONDS_BETWEEN_DRAWS) % NANOSECONDS_PER_SECOND;
        pthread_cond_timedwait(&progress.stopped, &progress.lock, &until);
    }
    pthread_mutex_unlock(&progress.lock);
    return unused;
}

void fw_progress_start(const char *label) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    progress.label = label;
    progress.start = fw_now();
    progress.is_running = true;
    if (pthread_create(&progress.thread, NULL, keep_drawing, NULL) != 0)
        progress.is_running = false;
}

void fw_progress_begin_stage(void *unused, const char *stage) {
    (void)unused;
    pthread_mutex_lock(&progress.lock);
    progress.stage = stage;
    progress.done = 0;
    pthread_mutex_unlock(&progress.lock);
}

void fw_progress_advance(void *unused, size_t done, size_t count) {
    (void)unused;
    if (!progress.is_running)
        return;
    pthread_mutex_lock(&progress.lock);
    if (done == 0)
        progress.loop_start = fw_now();
    /* Workers may tell their steps out of order. */
    progress.done = done == 0 ? 0 : fw_max_size(progress.done, done);
    progress.count = count;
    pthread_mutex_unlock(&progress.lock);
}

void fw_progress_stop(void) {
    pthread_mutex_lock(&progress.lock);
    bool was_running = atomic_exchange(&progress.is_running, false);
    pthread_cond_signal(&progress.stopped);
    pthread_mutex_unlock(&progress.lock);
    if (was_running)
        pthread_join(progress.thread, NULL);
    fw_progress_clear();
}

void fw_progress_clear(void) {
    if (atomic_exchange(&progress.is_shown, false))
        fw_write_all(STDERR_FILENO, fw_bytes_of("\r\033[K"));
}
