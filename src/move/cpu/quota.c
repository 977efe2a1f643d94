#include "move/cpu/quota.h"

#include "base/files.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_PATH = 1024
};

/* Version 2 has "150000 100000" or "max 100000" in one file. Version 1 has a file for each number,
 * and -1 for no quota. */
static size_t quota_of_group(const char *folder, bool version_2) {
    char text[64], *rest;
    gwi_read_file(folder, version_2 ? "/cpu.max" : "/cpu.cfs_quota_us", text, sizeof text);
    long quota = strtol(text, &rest, 10);
    if (quota <= 0)
        return SIZE_MAX;
    if (!version_2)
        gwi_read_file(folder, "/cpu.cfs_period_us", text, sizeof text);
    long period = strtol(version_2 ? rest : text, NULL, 10);
    return period > 0 ? gwi_divide_up((size_t)quota, (size_t)period) : SIZE_MAX;
}

/* Each group above limits it too. A container may see only its own group, as the topmost. */
static size_t quota_along(const char *root, const char *group, bool version_2) {
    char folder[LONGEST_PATH];
    const char *mount = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    if (snprintf(folder, sizeof folder, "%s%s%s/", root, mount, group) >= LONGEST_PATH)
        return SIZE_MAX;
    size_t least = SIZE_MAX;
    for (char *below = folder + strlen(root) + strlen(mount), *end; (end = strrchr(below, '/'));) {
        *end = '\0';
        least = gwi_min(least, quota_of_group(folder, version_2));
    }
    return least;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

size_t gwi_read_cpu_quota(const char *root) {
    char text[4096], *lines = text;
    gwi_read_file(root, "/proc/self/cgroup", text, sizeof text);
    size_t least = SIZE_MAX;
    /* A line is "4:cpu,cpuacct:/group" in version 1, and "0::/group" in version 2. */
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        bool version_2 = !*controllers;
        if (version_2 || lists_cpu(controllers))
            least = gwi_min(least, quota_along(root, line, version_2));
    }
    return least;
}

size_t gwi_cpu_quota(void) {
    static atomic_size_t quota;
    if (quota == 0) {
        int cancel_state; /* open and read are cancellation points, which a movement is not */
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        quota = gwi_read_cpu_quota("");
        pthread_setcancelstate(cancel_state, &cancel_state);
    }
    return quota;
}
