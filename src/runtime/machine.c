#include "runtime/machine.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"

enum {
    BRIEF_NANOSECONDS = 50000000
};

/* The nth word of a small file as a number; 0 if it is none, as cgroups write "max" or -1. */
static double number_in_file(const char *path, int position) {
    char text[64];
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    fw_bytes rest = {text, fread(text, 1, sizeof text, file)};
    fclose(file);
    for (; position > 0; position--)
        fw_next_word(&rest);
    double number = 0;
    return fw_parse_whole_double(fw_next_word(&rest), &number) && number > 0 ? number : 0;
}

size_t fw_usable_cpus(void) {
    cpu_set_t allowed;
    double count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    double quota = number_in_file("/sys/fs/cgroup/cpu.max", 0);
    double period = number_in_file("/sys/fs/cgroup/cpu.max", 1);
    if (period == 0) { /* cgroups version 1 */
        quota = number_in_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", 0);
        period = number_in_file("/sys/fs/cgroup/cpu/cpu.cfs_period_us", 0);
    }
    return (size_t)(quota > 0 && period > 0 ? fw_min(count, ceil(quota / period)) : count);
}

/* The least limit in a cgroup and those above it. A container sees its own as the root; a systemd unit does not. */
static double least_memory_limit(const char *mount, fw_bytes group, const char *file, double least) {
    for (size_t length = 0; length <= group.size; length++) {
        if (length < group.size && group.data[length] != '/')
            continue;
        char path[1024];
        snprintf(path, sizeof path, "%s%.*s/%s", mount, (int)length, group.data, file);
        double limit = number_in_file(path, 0);
        least = limit > 0 ? fw_min(least, limit) : least;
    }
    return least;
}

size_t fw_usable_memory(void) {
    double least = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[512]; groups && fgets(line, sizeof line, groups);) {
        fw_bytes group = fw_trim(fw_bytes_of(line)); /* number:controllers:path */
        fw_next_piece(&group, ':');
        fw_bytes controllers = fw_next_piece(&group, ':');
        if (controllers.size == 0)
            least = least_memory_limit("/sys/fs/cgroup", group, "memory.max", least);
        else if (fw_equals_ignoring_case(controllers, "memory"))
            least = least_memory_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes", least);
    }
    if (groups)
        fclose(groups);
    return (size_t)least;
}

size_t fw_resident_memory(void) {
    return (size_t)number_in_file("/proc/self/statm", 1) * (size_t)sysconf(_SC_PAGESIZE);
}

void fw_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *lock) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + BRIEF_NANOSECONDS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + BRIEF_NANOSECONDS) % 1000000000;
    pthread_cond_timedwait(condition, lock, &until);
}

bool fw_tie_to_processor(size_t index, size_t count, cpu_set_t *before) {
    if (sched_getaffinity(0, sizeof *before, before) != 0 || (size_t)CPU_COUNT(before) != count)
        return false;
    cpu_set_t one;
    CPU_ZERO(&one);
    for (size_t cpu = 0, passed = 0; passed <= index; cpu++)
        if (CPU_ISSET(cpu, before) && passed++ == index)
            CPU_SET(cpu, &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}
