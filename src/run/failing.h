/* The calls that a run's specs may name. */
#ifndef GWI_RUN_FAILING_H
#define GWI_RUN_FAILING_H

#include "inject/calls.h"

/* gwi_known_calls, and then the functions of the vendors' libraries. */
const gwi_known_call *gwi_calls_of_a_run(void);

#endif
