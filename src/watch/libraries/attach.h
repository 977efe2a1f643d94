/* Leads the calls of a library's functions through stubs. */
#ifndef GWI_WATCH_LIBRARIES_ATTACH_H
#define GWI_WATCH_LIBRARIES_ATTACH_H

#include "watch/libraries/preload/preload.h"
#include "watch/libraries/stubs.h"
#include "watch/modules.h"

/* These two are as in gwi_loader_events. */
void gwi_attach_to(const struct dl_phdr_info *modules, size_t count);
int gwi_describe_address(const void *address, Dl_info *info, void **more, int flags,
                         gwi_describer *real);

/* Any function of the very library that is being called, past its stub, or NULL. It takes no lock.
 */
typedef void gwi_any_function(void);
gwi_any_function *gwi_function_beside(const gwi_library_call *call, const char *symbol);
gwi_any_function *gwi_function_in(const gwi_module *module, const char *symbol);

/* The path of the latest library of this API that was loaded, or NULL. */
const char *gwi_path_of_attached(gw_api api);

#endif
