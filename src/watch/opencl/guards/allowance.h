/* Chooses the launches that get a close look, so that all looks take a small share of the time. */
#ifndef GWI_WATCH_OPENCL_ALLOWANCE_H
#define GWI_WATCH_OPENCL_ALLOWANCE_H

#include "watch/opencl/guards/launch.h"

typedef enum gwi_cl_claim {
    GWI_CL_NO_CLAIM,
    GWI_CL_REPEAT,
    GWI_CL_NOVELTY /* among the first of its site and kernel to have these sizes and values */
} gwi_cl_claim;

gwi_cl_claim gwi_cl_claim_look(const gwi_cl_launch *launch, uint64_t bytes_to_copy);

/* The time for which the look may go on stepping through reads near the edges. */
uint64_t gwi_cl_leisure_of(gwi_cl_claim claim);

/* `waiting` is the part of `spent` that went to the program's own work. */
void gwi_cl_pay_for_look(const gwi_cl_launch *launch, gwi_cl_claim claim, uint64_t spent,
                         uint64_t waiting);

#endif
