/* A process's place in a job of mpirun, srun or torchrun. */
#ifndef GWI_WATCH_RANK_H
#define GWI_WATCH_RANK_H

#include <gpuwhy/status.h>

typedef struct gwi_rank {
    bool known;
    uint64_t number;
    char host[256];
} gwi_rank;

/* From the launcher's environment variables. */
gwi_rank gwi_own_rank(void);

/* Under a launcher, adds the facts "rank", "host" and "time_us", unless it has a rank. */
gw_status gwi_add_rank(gw_status status);
gw_status gwi_add_given_rank(gw_status status, gwi_rank rank);

#endif
