/* The memory with guard pages that launches have had since its guards were last looked at. */
#ifndef GWI_WATCH_OPENCL_USED_H
#define GWI_WATCH_OPENCL_USED_H

#include "watch/opencl/guards/guarded.h"

/* Before the driver has the launch. */
void gwi_cl_note_used(gwi_cl_guarded *root, const gwi_cl_use *use);

/* Reports the overruns of launches that are known to have ended, or of all. */
void gwi_cl_check_used(bool have_all_ended);

/* The same for one root, which then counts as unused. */
void gwi_cl_check_pages(gwi_cl_guarded *root);

/* Reports what the host has done to it, unless a launch may have it too. */
void gwi_cl_check_hosts_use(gwi_cl_guarded *root);

/* Needs the lock. */
gwi_cl_guarded *gwi_cl_first_used(void);

#endif
