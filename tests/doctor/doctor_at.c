/* `gpuwhy doctor` on a machine whose /proc, /sys and /dev are laid out in the folder argv[1].
 * DOUBLE_FAILS=FUNCTION and DOUBLE_STATUS=N plan a failure in the test double of libcuda. */
#include "cli/cli.h"
#include "cuda_double/cuda_double.h"

#include <gpuwhy/gpuwhy.h>

#include <dlfcn.h>
#include <stdlib.h>

/* The real loader cannot be sent to the laid-out /etc, so without the variable there is no OpenCL.
 */
gw_status start_opencl(void *stack) __asm__("__wrap_gwi_start_opencl");
gw_status really_start_opencl(void *stack) __asm__("__real_gwi_start_opencl");

gw_status start_opencl(void *stack) {
    return getenv("OCL_ICD_VENDORS") ? really_start_opencl(stack)
                                     : gw_make(GW_API_GPUWHY, GW_NO_BACKEND);
}

int main(int argc, char **argv) {
    const char *function = getenv("DOUBLE_FAILS"), *status = getenv("DOUBLE_STATUS");
    if (function && status) {
        __typeof__(cuda_double_fail) *fail =
            dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuda_double_fail");
        fail(function, 1, (int)strtol(status, NULL, 10));
    }
    return cli_doctor_at(argv[1], argc - 1, argv + 1);
}
