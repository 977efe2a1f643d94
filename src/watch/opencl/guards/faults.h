/* The handler of SIGSEGV, which notes an access to a guard page and lets the kernel go on. Any
 * other fault goes where it would have gone. */
#ifndef GWI_WATCH_OPENCL_FAULTS_H
#define GWI_WATCH_OPENCL_FAULTS_H

#include <stdbool.h>

/* Before a launch or a map. It comes late, so that the program's own handlers are below it. */
void gwi_cl_catch_faults(void);

/* Sound kernels fault during a close look, so no other handler may come first. False if that cannot
 * be had. */
bool gwi_cl_begin_trapping(void);
void gwi_cl_end_trapping(void);

#endif
