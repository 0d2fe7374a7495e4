#include "runtime/pool.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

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
