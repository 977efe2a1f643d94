#include "move/cpu/openmp.h"

#include "base/setting.h"

#include <pthread.h>
#include <stdlib.h>

/* Each is NULL unless the program links a runtime that has it. */
__attribute__((weak)) int omp_get_level(void);
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) int omp_get_proc_bind(void);
__attribute__((weak)) int omp_get_num_places(void);
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *ids);

bool gwi_in_openmp_region(void) {
    return omp_get_level && omp_get_level() > 0;
}

size_t gwi_openmp_threads(void) {
    if (omp_get_max_threads)
        return (size_t)omp_get_max_threads();
    /* Launchers such as torchrun set it to share a machine among ranks. It may be a list, such as
     * "4,2", whose later numbers are for nested regions. */
    gwi_setting setting = gwi_trimmed(getenv("OMP_NUM_THREADS"));
    char *end;
    long first = strtol(setting.text, &end, 10);
    return first > 0 && (!*end || *end == ',') ? (size_t)first : 0;
}

static cpu_set_t places;

static void read_places(void) {
    int ids[CPU_SETSIZE];
    for (int place = 0; place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)ids[i], &places);
    }
}

const cpu_set_t *gwi_openmp_places(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!omp_get_proc_bind || !omp_get_num_places || !omp_get_place_num_procs ||
        !omp_get_place_proc_ids || !omp_get_proc_bind())
        return NULL;
    pthread_once(&once, read_places);
    return CPU_COUNT(&places) > 0 ? &places : NULL;
}
