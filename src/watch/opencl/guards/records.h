/* Puts what the guards have found into words. Call these without the lock. */
#ifndef GWI_WATCH_OPENCL_RECORDS_H
#define GWI_WATCH_OPENCL_RECORDS_H

#include "watch/opencl/guards/guarded.h"

typedef struct gwi_cl_overrun {
    gwi_cl_view whole;
    gwi_cl_reach reach; /* from the start of the whole */
    bool writes;
    bool may_go_further;
    bool is_fatal;    /* so far off that the buffer is only a guess, and the process dies of it */
    gwi_cl_uses uses; /* with none, it was the host */
} gwi_cl_overrun;

void gwi_cl_report_overrun(const gwi_cl_overrun *overrun);

/* `use` is NULL for the transfer that this thread is in. */
void gwi_cl_report_unwritten(const gwi_cl_use *use, gwi_cl_view view);

void gwi_cl_report_mapped(const gwi_cl_use *use, const gwi_cl_map *map);

#endif
