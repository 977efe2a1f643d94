/* Turns CUPTI's callbacks into the calls of calls.h. */
#include "watch/cuda/cupti.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "watch/cuda/calls.h"
#include "watch/cuda/inject.h"
#include "watch/peek.h"
#include "watch/report.h"
#include "watch/room.h"

#include <errno.h>
#include <string.h>

typedef gwi_cuda_arguments arguments;

/* CUPTI may leave the name unset when it does not know the kernel. */
static const char *kernel_of(const gwi_cupti_call *call) {
    char first;
    return call->kernel && gwi_peek_again(&first, call->kernel, 1) && gwi_is_identifier(first)
               ? call->kernel
               : NULL;
}

static arguments launch_of(const gwi_cupti_call *call, void *function, const unsigned grid[3],
                           const unsigned block[3], uint64_t shared, const void *stream) {
    return (arguments){
        GWI_CUDA_LAUNCH,
        kernel_of(call),
        0,
        gwi_cuda_stream(call->name, stream),
        function,
        .shape = {{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shared}};
}

/* CUPTI does not publish the arguments of the call that nvcc 13 makes for <<< >>>. */
static arguments read_opaque_launch(const gwi_cupti_call *call) {
    return (arguments){GWI_CUDA_OPAQUE_LAUNCH, .name = kernel_of(call)};
}

static arguments read_launch(const gwi_cupti_call *call) {
    const gwi_cupti_launch *it = call->arguments;
    return launch_of(call, it->function, it->grid, it->block, it->shared, it->stream);
}

static arguments read_launch_ex(const gwi_cupti_call *call) {
    const gwi_cupti_launch_ex *launch = call->arguments;
    gwi_cupti_config it;
    return gwi_peek(&it, launch->config, sizeof it)
               ? launch_of(call, launch->function, it.grid, it.block, it.shared, it.stream)
               : read_opaque_launch(call);
}

static arguments read_runtime_launch(const gwi_cupti_call *call) {
    const gwi_cupti_runtime_launch *it = call->arguments;
    return launch_of(call, NULL, it->grid, it->block, it->shared, it->stream);
}

static arguments read_runtime_launch_ex(const gwi_cupti_call *call) {
    const gwi_cupti_launch_ex *launch = call->arguments;
    gwi_cupti_runtime_config it;
    return gwi_peek(&it, launch->config, sizeof it)
               ? launch_of(call, NULL, it.grid, it.block, it.shared, it.stream)
               : read_opaque_launch(call);
}

static arguments read_graph_launch(const gwi_cupti_call *call) {
    const gwi_cupti_graph_launch *it = call->arguments;
    return (arguments){GWI_CUDA_OPAQUE_LAUNCH, "a graph",
                       .stream = gwi_cuda_stream(call->name, it->stream)};
}

static arguments read_allocation(const gwi_cupti_call *call) {
    const gwi_cupti_allocation *it = call->arguments;
    return (arguments){GWI_CUDA_ALLOCATE, .size = it->size};
}

#define read_physical_allocation read_allocation

static arguments read_host_allocation(const gwi_cupti_call *call) {
    return (arguments){GWI_CUDA_ALLOCATE_ON_HOST, .size = read_allocation(call).size};
}

static arguments read_pitched_allocation(const gwi_cupti_call *call) {
    const gwi_cupti_pitched_allocation *it = call->arguments;
    return (arguments){GWI_CUDA_ALLOCATE, .size = gwi_product(it->width, it->height)};
}

static arguments read_release(const gwi_cupti_call *call) {
    return (arguments){GWI_CUDA_RELEASE, .to = *(const uint64_t *)call->arguments};
}

static arguments read_copy(const gwi_cupti_call *call) {
    const gwi_cupti_copy *it = call->arguments;
    return (arguments){GWI_CUDA_COPY, .to = it->to, .from = it->from, .size = it->size};
}

/* A copy of no bytes waits for nothing. */
static arguments read_download(const gwi_cupti_call *call) {
    arguments copy = read_copy(call);
    copy.action = copy.size > 0 ? GWI_CUDA_DOWNLOAD : GWI_CUDA_COPY;
    copy.stream = gwi_cuda_stream(call->name, NULL);
    return copy;
}

static arguments read_fill(const gwi_cupti_call *call) {
    const gwi_cupti_fill *it = call->arguments;
    return (arguments){GWI_CUDA_COPY, .to = it->to, .size = it->size};
}

static arguments read_device_get(const gwi_cupti_call *call) {
    const gwi_cupti_device_get *it = call->arguments;
    return (arguments){GWI_CUDA_CHOOSE_DEVICE, .ordinal = it->ordinal};
}

static arguments read_device_set(const gwi_cupti_call *call) {
    return (arguments){GWI_CUDA_CHOOSE_DEVICE, .ordinal = *(const int *)call->arguments};
}

static arguments read_function_get(const gwi_cupti_call *call) {
    const gwi_cupti_function_get *it = call->arguments;
    return (arguments){GWI_CUDA_FIND_KERNEL, .name = it->name};
}

static arguments read_stream_wait(const gwi_cupti_call *call) {
    return (arguments){GWI_CUDA_WAIT_FOR_STREAM,
                       .stream = gwi_cuda_stream(call->name, *(void *const *)call->arguments)};
}

/* Launches are known by the current context alone. */
static arguments read_named_context_wait(const gwi_cupti_call *call) {
    CUcontext context = *(const CUcontext *)call->arguments;
    return (arguments){.action = !context || context == call->context ? GWI_CUDA_WAIT_FOR_CONTEXT
                                                                      : GWI_CUDA_OTHER};
}

/* These read no arguments, and CUPTI may give none. */
#define read_context_wait(call) ((arguments){.action = GWI_CUDA_WAIT_FOR_CONTEXT})
#define read_context_end(call) ((arguments){.action = GWI_CUDA_END_CONTEXT})
#define read_last_error(call) ((arguments){.action = GWI_CUDA_READ_LAST_ERROR})

/* The row's name is sure to have the suffix of a call with a stream for each thread. */
#define READ(row, id, shape)                                                                       \
    case id:                                                                                       \
        call.name = #row;                                                                          \
        return read_##shape(&call);

/* NOLINTBEGIN(bugprone-branch-clone): calls share their shapes */
static arguments arguments_of(gw_api api, uint32_t id, gwi_cupti_call call) {
    if (api == GW_API_CUDA)
        switch (id) { GWI_CUPTI_DRIVER_CALLS(READ) }
    else
        switch (id) { GWI_CUPTI_RUNTIME_CALLS(READ) }
    return (arguments){.action = GWI_CUDA_OTHER};
}
/* NOLINTEND(bugprone-branch-clone) */

/* These return a text or a structure in the place of a status. */
static bool returns_a_status(gw_api api, uint32_t id) {
    return api == GW_API_CUDA ||
           (id != GWI_cudaGetErrorString_v3020 && id != GWI_cudaGetErrorName_v6050 &&
            id != GWI_cudaCreateChannelDesc_v3020);
}

static void inject(gwi_cuda_thread *thread, uint32_t id, const gwi_cupti_call *call) {
    thread->muted = true;
    if (gwi_inject_into_cuda(id, call, arguments_of(GW_API_CUDA, id, *call).size,
                             !thread->stub_limits)) {
        thread->is_reported = true;
        gwi_cuda_failure_is_dealt_with(thread, *call->result);
    }
    thread->muted = false;
}

__attribute__((noinline)) static void take_call(CUpti_CallbackDomain domain, uint32_t id,
                                                const void *data) {
    if (domain != GWI_CUPTI_CB_DOMAIN_DRIVER_API && domain != GWI_CUPTI_CB_DOMAIN_RUNTIME_API)
        return;
    int saved_errno = errno;
    const gwi_cupti_call *call = data;
    gw_api api = domain == GWI_CUPTI_CB_DOMAIN_DRIVER_API ? GW_API_CUDA : GW_API_CUDART;
    gwi_cuda_thread *thread = gwi_this_cuda_thread();
    if (thread && !thread->muted && call->site == GWI_CUPTI_API_ENTER) {
        gwi_ref site = thread->depth ? 0 : gwi_site_of_call(call->name ? call->name : "", NULL);
        gwi_cuda_call_begins(thread, site, call->context);
    } else if (thread && !thread->muted) {
        if (api == GW_API_CUDA && gwi_wants_injection() && !gwi_is_in_drivers_stub(thread))
            inject(thread, id, call);
        int32_t code = call->result && returns_a_status(api, id) ? *call->result : 0;
        gwi_cuda_call_ends(thread,
                           &(gwi_cuda_call){api, call->name ? call->name : "", code, call->context,
                                            NULL, arguments_of(api, id, *call), false});
    }
    errno = saved_errno;
}

static void on_call(void *unused, CUpti_CallbackDomain domain, uint32_t id, const void *data) {
    (void)unused;
    if (gwi_lacks_room())
        GWI_WITH_ROOM(take_call, domain, id, data);
    else
        take_call(domain, id, data);
}

bool gwi_follow_cupti(const gwi_cupti *cupti) {
    CUpti_SubscriberHandle subscriber;
    if (cupti->cuptiSubscribe(&subscriber, on_call, NULL) != 0)
        return false;
    if (cupti->cuptiEnableDomain(1, subscriber, GWI_CUPTI_CB_DOMAIN_DRIVER_API) == 0 &&
        cupti->cuptiEnableDomain(1, subscriber, GWI_CUPTI_CB_DOMAIN_RUNTIME_API) == 0)
        return true;
    cupti->cuptiUnsubscribe(subscriber);
    return false;
}
