/* NVIDIA does not promise that a callback may call the driver, which may hold a lock. So another
 * thread asks, and the callback waits for it only for a while. That also keeps a question that
 * fails out of the caller's lines in the log, and away from its graph capture. */
#include "watch/cuda/questions.h"

#include "watch/cuda/driver.h"
#include "watch/cuda/rules/log.h"
#include "watch/cuda/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum {
    PATIENCE_SECONDS = 1
};

typedef struct errand {
    CUcontext context;
    bool is_misfit;
    gwi_cuda_arguments arguments; /* its name is not to be followed */
    gwi_cuda_answers answers;
} errand;

static _Atomic(errand *) abandoned; /* once the driver has not answered, it is asked no more */

static bool ask_kernel(const gwi_cuda *cuda, CUfunction function, CUfunction_attribute attribute,
                       uint64_t *answer) {
    int value = 0;
    bool answered = cuda->cuFuncGetAttribute(&value, attribute, function) == 0;
    *answer = (uint64_t)value;
    return answered;
}

/* The runtime launches a CUkernel in the place of a CUfunction. A CUkernel's own attributes would
 * leave out what cuFuncSetAttribute has set. */
static CUfunction function_of(const gwi_cuda *cuda, void *handle) {
    CUfunction function = handle;
    uint64_t unused;
    if (!handle || ask_kernel(cuda, function, GWI_CU_FUNC_ATTRIBUTE_NUM_REGS, &unused))
        return function;
    return cuda->cuKernelGetFunction && cuda->cuKernelGetFunction(&function, handle) == 0 ? function
                                                                                          : NULL;
}

static bool ask_device(const gwi_cuda *cuda, CUdevice device, CUdevice_attribute attribute,
                       uint64_t *answer) {
    int value = 0;
    bool answered = cuda->cuDeviceGetAttribute(&value, attribute, device) == 0;
    *answer = (uint64_t)value;
    return answered && value > 0;
}

static bool ask_limits(const gwi_cuda *cuda, void *handle, gwi_cuda_limits *limits) {
    CUdevice device;
    if (cuda->cuCtxGetDevice(&device) != 0)
        return false;
    for (int d = 0; d < 3; d++) {
        if (!ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + d,
                        &limits->device.max_groups[d]) ||
            !ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + d,
                        &limits->device.max_local[d]))
            return false;
    }
    CUfunction function = function_of(cuda, handle);
    limits->knows_kernel =
        function &&
        ask_kernel(cuda, function, GWI_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                   &limits->kernel_threads) &&
        ask_kernel(cuda, function, GWI_CU_FUNC_ATTRIBUTE_NUM_REGS, &limits->registers) &&
        ask_kernel(cuda, function, GWI_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                   &limits->static_shared) &&
        ask_kernel(cuda, function, GWI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   &limits->dynamic_shared);
    return ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                      &limits->device.max_group_size) &&
           (ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                       &limits->device.local_memory) ||
            ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
                       &limits->device.local_memory));
}

/* Unlike cuPointerGetAttribute, this succeeds for a pointer that the driver does not know. */
static bool ask_extent(const gwi_cuda *cuda, uint64_t address, gwi_cuda_extent *found) {
    CUpointer_attribute wanted[] = {GWI_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                    GWI_CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *values[] = {&found->start, &found->size};
    bool answered = address == 0 || (cuda->cuPointerGetAttributes &&
                                     cuda->cuPointerGetAttributes(2, wanted, values, address) == 0);
    if (address - found->start >= found->size)
        *found = (gwi_cuda_extent){0};
    return answered;
}

static void ask_capability(const gwi_cuda *cuda, CUdevice device, unsigned *kinds) {
    uint64_t major, minor;
    if (!ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major))
        return;
    ask_device(cuda, device, GWI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor);
    unsigned capability = (unsigned)(10 * major + minor), *it = kinds;
    while (it < kinds + GWI_MOST_CAPABILITIES - 1 && *it && *it != capability)
        it++;
    *it = capability;
}

/* The driver's log does not tell the context. */
static void ask_platform(const gwi_cuda *cuda, bool has_context, gwi_cuda_answers *answers) {
    CUdevice device;
    int count = 0;
    cuda->cuDriverGetVersion(&answers->driver_version);
    if (has_context && cuda->cuCtxGetDevice(&device) == 0)
        ask_capability(cuda, device, answers->capabilities);
    else
        cuda->cuDeviceGetCount(&count);
    for (int i = 0; i < count && cuda->cuDeviceGet(&device, i) == 0; i++)
        ask_capability(cuda, device, answers->capabilities);
}

static void ask(errand *it) {
    const gwi_cuda *cuda = gwi_cuda_driver();
    gwi_cuda_answers *answers = &it->answers;
    gwi_cuda_action action = it->arguments.action;
    CUcontext popped;
    if (cuda->cuThreadExchangeStreamCaptureMode)
        cuda->cuThreadExchangeStreamCaptureMode(
            &(CUstreamCaptureMode){GWI_CU_STREAM_CAPTURE_MODE_RELAXED});
    bool has_context = it->context && cuda->cuCtxPushCurrent(it->context) == 0;
    if (it->is_misfit)
        ask_platform(cuda, has_context, answers);
    else if (action == GWI_CUDA_LAUNCH)
        answers->has_limits =
            has_context && ask_limits(cuda, it->arguments.function, &answers->limits);
    else if (action == GWI_CUDA_ALLOCATE)
        answers->has_memory =
            has_context && cuda->cuMemGetInfo(&answers->free_bytes, &answers->total) == 0;
    else if (action == GWI_CUDA_CHOOSE_DEVICE)
        cuda->cuDeviceGetCount(&answers->devices);
    else
        answers->has_extents = ask_extent(cuda, it->arguments.to, &answers->to) &&
                               ask_extent(cuda, it->arguments.from, &answers->from);
    if (has_context)
        cuda->cuCtxPopCurrent(&popped);
}

static void *run_errand(void *data) {
    errand *it = data;
    gwi_cuda_thread *thread = gwi_this_cuda_thread();
    if (thread) {
        thread->muted = true;
        ask(it);
    }
    return NULL;
}

static bool start(pthread_t *thread, errand *it) {
    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    bool started = pthread_create(thread, NULL, run_errand, it) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    return started;
}

/* HIP is asked nothing. These limits of a block hold for all of AMD's GPUs. */
static gwi_cuda_answers assume_for_hip(gwi_cuda_action action) {
    gwi_cuda_answers answers = {.has_limits = action == GWI_CUDA_LAUNCH};
    gw_device_info *device = &answers.limits.device;
    device->max_group_size = 1024;
    device->local_memory = UINT64_MAX;
    for (int d = 0; d < 3; d++) {
        device->max_local[d] = device->max_group_size;
        device->max_groups[d] = UINT32_MAX;
    }
    return answers;
}

gwi_cuda_answers gwi_ask_about(const gwi_cuda_call *call) {
    if (call->api == GW_API_HIP)
        return assume_for_hip(call->arguments.action);
    gwi_cuda_action action = call->arguments.action;
    bool is_misfit = gwi_is_cuda_misfit(call->api, call->code);
    bool has_questions = is_misfit || action == GWI_CUDA_LAUNCH || action == GWI_CUDA_ALLOCATE ||
                         action == GWI_CUDA_CHOOSE_DEVICE || action == GWI_CUDA_RELEASE ||
                         action == GWI_CUDA_COPY || action == GWI_CUDA_DOWNLOAD;
    gwi_cuda_answers answers = {0};
    errand *it = has_questions && !abandoned && gwi_cuda_driver() ? malloc(sizeof *it) : NULL;
    if (!it)
        return answers;
    *it = (errand){call->context, is_misfit, call->arguments, answers};
    pthread_t thread;
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += PATIENCE_SECONDS;
    if (start(&thread, it) && pthread_timedjoin_np(thread, NULL, &end) != 0) {
        pthread_detach(thread);
        abandoned = it;
        return answers;
    }
    answers = it->answers;
    free(it);
    return answers;
}
