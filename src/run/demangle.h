/* C++ names as the source has them. The watcher leaves this to the command, since it would have to
 * load libstdc++ into the program. */
#ifndef GWI_RUN_DEMANGLE_H
#define GWI_RUN_DEMANGLE_H

#include <gpuwhy/status.h>

/* Gives each kernel that the record names its plain name, without the parameters. */
void gwi_demangle_kernels(gw_status status);

#endif
