#ifndef GWI_RUN_INJECTABLE_H
#define GWI_RUN_INJECTABLE_H

#include "inject/plan.h"

/* Whether the hooks can make this call of an unmodified program fail. */
gw_status gwi_check_watchable(const gwi_injection *injection);

#endif
