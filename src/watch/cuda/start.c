/* The CUDA driver loads the library that CUDA_INJECTION64_PATH names, and calls this inside the
 * process's first cuInit. */
#include "watch/cuda/caller.h"
#include "watch/cuda/calls.h"
#include "watch/cuda/cupti.h"
#include "watch/cuda/driver.h"
#include "watch/cuda/find_cupti.h"
#include "watch/cuda/inject.h"
#include "watch/cuda/log.h"
#include "watch/libraries/attach.h"
#include "watch/orders.h"
#include "watch/python/interpreter.h"
#include "watch/report.h"
#include "watch/room.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

__attribute__((visibility("default"))) int InitializeInjection(void);

/* Whether the program calls the driver through stubs, and with no runtime between. */
static bool is_called_directly(void) {
    const gwi_cuda_thread *thread = gwi_this_thread.cuda;
    return thread && gwi_is_in_drivers_stub(thread) &&
           !gwi_is_cuda_runtime((gwi_cuda_caller){(uintptr_t)thread->stub_caller, 0}, "cuInit");
}

__attribute__((noinline)) static bool watch(const gwi_cuda *cuda) {
    int version = 0;
    cuda->cuDriverGetVersion(&version);
    /* Python can import a profiler at any time, so there the log has to do where it can. */
    bool can_spare_cupti =
        gwi_the_python() && cuda->cuLogsRegisterCallback && !gwi_wants_injection();
    const gwi_cupti *cupti = gwi_find_free_cupti(version, can_spare_cupti);
    gwi_find_cuda_driver_code((uintptr_t)cuda->cuDriverGetVersion);
    gwi_cuda_calls_are_seen = cupti && gwi_follow_cupti(cupti);
    if (!gwi_cuda_calls_are_seen)
        gwi_cannot_inject_into_cuda(is_called_directly(), gwi_path_of_attached(GW_API_CUDART));
    return gwi_follow_cuda_log(cuda) || gwi_cuda_calls_are_seen;
}

/* Returns what the driver would have had from that tool. One that cannot be loaded is left out. */
static int start_next_tool(void) {
    const char *path = secure_getenv(GWI_NEXT_INJECTION_VARIABLE);
    void *library = path && *path ? dlopen(path, RTLD_NOW) : NULL;
    void *symbol = library ? dlsym(library, "InitializeInjection") : NULL;
    int (*start)(void);
    memcpy(&start, &symbol, sizeof start);
    return start ? start() : 1;
}

int InitializeInjection(void) {
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (gwi_lacks_room())
        return (int)GWI_WITH_ROOM(InitializeInjection, 0L);
    if (atomic_flag_test_and_set(&started))
        return 1;
    int saved_errno = errno;
    gwi_start_watching();
    gwi_note_watched(GW_API_CUDA);
    gwi_note_driver(GW_API_CUDA);
    gwi_cuda_thread *thread = gwi_this_cuda_thread();
    if (thread)
        thread->muted = true;
    /* First, so that its own failing calls are not taken for the program's. */
    int result = start_next_tool();
    const gwi_cuda *cuda = gwi_meet_cuda_driver();
    if ((!cuda || !watch(cuda)) && !is_called_directly() && !gwi_path_of_attached(GW_API_CUDART))
        gwi_run->blind_apis |= 1u << GW_API_CUDA;
    if (thread)
        thread->muted = false;
    dlerror(); /* a search that failed here is not the program's */
    errno = saved_errno;
    return result;
}
