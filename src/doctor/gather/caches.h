/* Keeps the drivers' kernel caches out of the user's home, through this process's environment. */
#ifndef GWI_DOCTOR_GATHER_CACHES_H
#define GWI_DOCTOR_GATHER_CACHES_H

#include "base/files.h"

/* Returns the temporary folder that takes their place, or an empty path. */
gwi_path gwi_divert_caches(void);
void gwi_remove_caches(const gwi_path *folder);

#endif
