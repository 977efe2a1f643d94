#include "watch/cuda/driver.h"

#include <stdlib.h>

static const gwi_cuda *cuda;
static char path[PATH_MAX]; /* found early, since that takes the loader's lock */

const gwi_cuda *gwi_meet_cuda_driver(void) {
    cuda = gwi_if_loaded(&gwi_cuda_library);
    if (cuda && gwi_lacking_symbol(&gwi_cuda_library, GWI_COUNT_ROWS(GWI_CUDA_FUNCTIONS)))
        cuda = NULL;
    if (cuda)
        gwi_library_path(&gwi_cuda_library, path);
    return cuda;
}

gwi_cuda_setup gwi_cuda_setup_here(void) {
    return (gwi_cuda_setup){path, getenv("CUDA_VISIBLE_DEVICES"), gwi_has_nvidia_module()};
}

const gwi_cuda *gwi_cuda_driver(void) {
    return cuda;
}
