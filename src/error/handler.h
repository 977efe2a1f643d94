#ifndef GWI_HANDLER_H
#define GWI_HANDLER_H

#include <gpuwhy/status.h>

/* Calls the handler of this thread, or else of the process. */
void gwi_run_handler(gw_status failure);

#endif
