#include "watch/cuda/driver.h"

#include "watch/libraries/attach.h"

#include <stdlib.h>
#include <string.h>

static const gwi_cuda *cuda;
static char path[PATH_MAX]; /* found early, since that takes the loader's lock */

/* The table is the watcher's own, and its calls are not the program's. */
static void bypass_stubs(char *table) {
    for (char *it = table; it < table + sizeof *cuda; it += sizeof(uintptr_t)) {
        uintptr_t address;
        memcpy(&address, it, sizeof address);
        const gwi_stub *stub = gwi_stub_at(address);
        if (stub)
            memcpy(it, &stub->real, sizeof address);
    }
}

const gwi_cuda *gwi_meet_cuda_driver(void) {
    cuda = gwi_if_loaded(&gwi_cuda_library);
    if (cuda && gwi_lacking_symbol(&gwi_cuda_library, GWI_COUNT_ROWS(GWI_CUDA_FUNCTIONS)))
        cuda = NULL;
    if (!cuda)
        return NULL;
    bypass_stubs(gwi_cuda_library.table);
    gwi_library_path(&gwi_cuda_library, path);
    return cuda;
}

gwi_cuda_setup gwi_cuda_setup_here(void) {
    const char *attached = gwi_path_of_attached(GW_API_CUDA);
    return (gwi_cuda_setup){*path || !attached ? path : attached, getenv("CUDA_VISIBLE_DEVICES"),
                            gwi_has_nvidia_module()};
}

const gwi_cuda *gwi_cuda_driver(void) {
    return cuda;
}
