#include "watch/rank.h"

#include <gpuwhy/record.h>

#include "base/ascii.h"
#include "base/clock.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <unistd.h>

/* The innermost launcher first: torchrun may be started by mpirun, and either by srun. */
static const struct {
    const char *rank, *companion;
} launchers[] = {{"RANK", "WORLD_SIZE"},
                 {"OMPI_COMM_WORLD_RANK", NULL},
                 {"PMI_RANK", NULL},
                 {"PMIX_RANK", NULL},
                 {"SLURM_PROCID", NULL}};

gwi_rank gwi_own_rank(void) {
    gwi_rank rank = {0};
    for (size_t i = 0; !rank.known && i < GWI_COUNT(launchers); i++) {
        const char *value = getenv(launchers[i].rank), *companion = launchers[i].companion;
        rank.known = value && gwi_is_digit(*value) && (!companion || getenv(companion));
        rank.number = rank.known ? strtoull(value, NULL, 10) : 0;
    }
    gethostname(rank.host, sizeof rank.host - 1);
    return rank;
}

gw_status gwi_add_rank(gw_status status) {
    return gwi_add_given_rank(status, gwi_own_rank());
}

gw_status gwi_add_given_rank(gw_status status, gwi_rank rank) {
    if (!rank.known || gw_fact(status, "rank", NULL, 0) > 0)
        return status;
    gw_set_fact(gw_set_fact_uint(status, "rank", rank.number), "host", rank.host);
    return gw_set_fact_uint(status, "time_us", (uint64_t)gwi_nanoseconds_on(CLOCK_REALTIME) / 1000);
}
