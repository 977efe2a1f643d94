#include "move/cpu/threads.h"

#include "base/numbers.h"
#include "device/settings.h"
#include "move/cpu/openmp.h"
#include "move/cpu/quota.h"
#include "move/cpu/tuning.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A malformed GPUWHY_THREADS counts as unset, and `gpuwhy doctor` names it. An error would fail
 * only the calls that are large enough to ask, and no result depends on it. */
static size_t asked_threads(void) {
    size_t threads;
    if (gwi_parse_threads(getenv("GPUWHY_THREADS"), &threads) && threads > 0)
        return threads;
    threads = gwi_openmp_threads();
    return gwi_min(threads ? threads : SIZE_MAX, gwi_cpu_quota());
}

/* Finds the caller's cores, and returns how many. The set is empty on a machine too large for it.
 */
static size_t find_cores(cpu_set_t *cores) {
    /* OpenMP binds the main thread to one place, which says nothing of what the process may use. */
    const cpu_set_t *places = gwi_openmp_places();
    if (places) {
        *cores = *places;
    } else if (sched_getaffinity(0, sizeof *cores, cores) != 0) {
        CPU_ZERO(cores);
        long online = sysconf(_SC_NPROCESSORS_ONLN);
        return online > 0 ? (size_t)online : 1;
    }
    return (size_t)CPU_COUNT(cores);
}

/* Sets `cores` if the answer is more than 1. */
static size_t wanted_threads(cpu_set_t *cores) {
    size_t asked = gwi_min(asked_threads(), GWI_MAX_THREADS);
    if (asked == 1 || gwi_in_openmp_region())
        return 1;
    size_t all = find_cores(cores), busy = gwi_busy_workers(cores);
    return gwi_tuning.always_thread ? asked : gwi_min(asked, all > busy ? all - busy : 1);
}

size_t gwi_parts_for(size_t count, size_t item_bytes) {
    size_t bytes = gwi_product(count, item_bytes);
    if (bytes < 2 * gwi_tuning.thread_bytes)
        return 1;
    cpu_set_t cores;
    return gwi_min(bytes / gwi_tuning.thread_bytes, wanted_threads(&cores));
}

typedef struct shared_job {
    size_t parts;
    void (*work)(void *job, size_t part);
    void *job;
    atomic_size_t next_part;
} shared_job;

/* Parts are taken as threads arrive, so one that wakes late does not hold up the rest. */
static void take_parts(void *context) {
    shared_job *shared = context;
    for (size_t part; (part = shared->next_part++) < shared->parts;)
        shared->work(shared->job, part);
}

void gwi_run_parts(size_t parts, void (*work)(void *job, size_t part), void *job) {
    cpu_set_t cores;
    size_t threads = parts > 1 ? gwi_min(parts, wanted_threads(&cores)) : 1;
    if (threads > 1) {
        shared_job shared = {.parts = parts, .work = work, .job = job};
        gwi_run_with_workers(threads - 1, &cores, take_parts, &shared);
    } else {
        for (size_t part = 0; part < parts; part++)
            work(job, part);
    }
}
