/* catalog/functions/actions.toml has the order of each action's parameters. */
#include "watch/libraries/effects.h"

#include "base/numbers.h"
#include "catalog/codes.h"
#include "vendor/cupti.h"
#include "watch/channel.h"
#include "watch/cuda/driver.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/kernels.h"
#include "watch/modules.h"
#include "watch/peek.h"

enum {
    DEVICE_TO_HOST = 2 /* of cudaMemcpyKind and hipMemcpyKind */
};

typedef gwi_cuda_arguments effect;

#define WORD(index) gwi_word_of(call, index)
#define POINTER(index) gwi_pointer_of(call, index)
#define LOW(index) ((uint32_t)WORD(index))
#define DIM3(index)                                                                                \
    { LOW(index), (uint32_t)(WORD(index) >> 32), LOW((index) + 1) }

static uintptr_t stream_in(const gwi_library_call *call, const void *handle) {
    return gwi_cuda_stream(gwi_stub_of(call)->function->symbol, handle);
}

static effect launch(const gwi_library_call *call, void *kernel, gwi_cuda_shape shape,
                     const void *stream) {
    const gwi_function *function = gwi_stub_of(call)->function;
    gwi_ref name = gwi_name_of_kernel(kernel);
    /* The runtime's other calls take the address of a function of the host. */
    bool is_the_drivers = function->api == GW_API_CUDA || *function->symbol == '_';
    return (effect){GWI_CUDA_LAUNCH,         name ? gwi_kept_text(name) : NULL, name,
                    stream_in(call, stream), is_the_drivers ? kernel : NULL,    .shape = shape};
}

static effect launch_by_config(const gwi_library_call *call, bool is_runtimes) {
    union {
        gwi_cupti_config driver;
        gwi_cupti_runtime_config runtime;
    } it;
    if (!gwi_peek(&it, POINTER(0), is_runtimes ? sizeof it.runtime : sizeof it.driver))
        return (effect){.action = GWI_CUDA_OTHER};
    const unsigned *grid = it.driver.grid, *block = it.driver.block;
    return launch(call, POINTER(1),
                  (gwi_cuda_shape){{grid[0], grid[1], grid[2]},
                                   {block[0], block[1], block[2]},
                                   is_runtimes ? it.runtime.shared : it.driver.shared},
                  is_runtimes ? it.runtime.stream : it.driver.stream);
}

static effect work(const gwi_stub *stub) {
    gwi_ref name = gwi_name_of_kernel(stub->function);
    if (!name)
        gwi_name_kernel(stub->function, name = gwi_keep_name(stub->name.text));
    return (effect){GWI_CUDA_OPAQUE_LAUNCH, stub->name.text, name, .stream = GWI_UNKNOWN_STREAM};
}

/* A copy of no bytes waits for nothing. */
static effect copy(const gwi_library_call *call, bool waits) {
    return (effect){waits && WORD(2) > 0 ? GWI_CUDA_DOWNLOAD : GWI_CUDA_COPY,
                    .stream = stream_in(call, NULL), .to = WORD(0), .from = WORD(1),
                    .size = WORD(2)};
}

effect gwi_effect_of(const gwi_library_call *call) {
    const gwi_stub *stub = gwi_stub_of(call);
    switch (stub->function->action) {
    case GWI_DOES_LAUNCH:
        return launch(call, POINTER(0), (gwi_cuda_shape){DIM3(1), DIM3(3), WORD(6)}, POINTER(7));
    case GWI_DOES_LAUNCH_BY_NUMBERS:
        return launch(call, POINTER(0),
                      (gwi_cuda_shape){{LOW(1), LOW(2), LOW(3)}, {LOW(4), LOW(5), LOW(6)}, LOW(7)},
                      POINTER(8));
    case GWI_DOES_LAUNCH_BY_RUNTIME_CONFIG:
    case GWI_DOES_LAUNCH_BY_DRIVER_CONFIG:
        return launch_by_config(call, stub->function->api != GW_API_CUDA);
    case GWI_DOES_LAUNCH_GRAPH:
        return (effect){GWI_CUDA_OPAQUE_LAUNCH, "a graph", .stream = stream_in(call, POINTER(1))};
    case GWI_DOES_WORK:
        return work(stub);
    case GWI_DOES_FIND_KERNEL:
        return (effect){GWI_CUDA_FIND_KERNEL, .name = POINTER(2)};
    case GWI_DOES_ALLOCATE:
        return (effect){GWI_CUDA_ALLOCATE, .size = WORD(1)};
    case GWI_DOES_ALLOCATE_ON_HOST:
        return (effect){GWI_CUDA_ALLOCATE_ON_HOST, .size = WORD(1)};
    case GWI_DOES_ALLOCATE_ROWS:
        return (effect){GWI_CUDA_ALLOCATE, .size = gwi_product(WORD(2), WORD(3))};
    case GWI_DOES_RELEASE:
        return (effect){GWI_CUDA_RELEASE, .to = WORD(0)};
    case GWI_DOES_COPY:
    case GWI_DOES_DOWNLOAD:
        return copy(call, stub->function->action == GWI_DOES_DOWNLOAD);
    case GWI_DOES_COPY_BY_KIND:
        return copy(call, LOW(3) == DEVICE_TO_HOST);
    case GWI_DOES_FILL:
        return (effect){GWI_CUDA_COPY, .to = WORD(0), .size = WORD(2)};
    case GWI_DOES_GET_DEVICE:
        return (effect){GWI_CUDA_CHOOSE_DEVICE, .ordinal = (int)LOW(1)};
    case GWI_DOES_SET_DEVICE:
        return (effect){GWI_CUDA_CHOOSE_DEVICE, .ordinal = (int)LOW(0)};
    case GWI_DOES_WAIT_FOR_STREAM:
        return (effect){GWI_CUDA_WAIT_FOR_STREAM, .stream = stream_in(call, POINTER(0))};
    case GWI_DOES_WAIT_FOR_CONTEXT: /* cuCtxSynchronize_v2 may name another one */
        return (effect){.action = strstr(stub->function->symbol, "_v2") && WORD(0)
                                      ? GWI_CUDA_OTHER
                                      : GWI_CUDA_WAIT_FOR_CONTEXT};
    case GWI_DOES_END_CONTEXT:
        return (effect){.action = GWI_CUDA_END_CONTEXT};
    case GWI_DOES_READ_LAST_ERROR:
        return (effect){.action = GWI_CUDA_READ_LAST_ERROR};
    default:
        return (effect){.action = GWI_CUDA_OTHER};
    }
}

/* A question that failed would change the runtime's last error. So it is asked only after these
 * statuses, which show that the kernel is loaded, and only about a function of the host. */
void gwi_find_kernel_of(const gwi_library_call *call, gwi_cuda_call *failed) {
    gwi_cuda_arguments *it = &failed->arguments;
    if (failed->api != GW_API_CUDART || it->action != GWI_CUDA_LAUNCH || it->function ||
        !it->name ||
        (failed->code != GWI_cudaErrorInvalidValue &&
         failed->code != GWI_cudaErrorLaunchOutOfResources))
        return;
    int (*find)(void **, const void *) =
        (int (*)(void **, const void *))gwi_function_beside(call, "cudaGetFuncBySymbol");
    bool has_config = gwi_stub_of(call)->function->action == GWI_DOES_LAUNCH_BY_RUNTIME_CONFIG;
    void *kernel = POINTER(has_config);
    gwi_module module;
    if (!gwi_module_at((uintptr_t)kernel, &module)) /* a cudaKernel_t is the driver's handle */
        it->function = gwi_can_find_modules() ? kernel : NULL;
    else if (find && find(&it->function, kernel) != 0)
        it->function = NULL;
}

void gwi_learn_kernel_from(const gwi_library_call *call) {
    gwi_action action = gwi_stub_of(call)->function->action;
    void *const *result = POINTER(0);
    if (action == GWI_DOES_REGISTER_KERNEL)
        gwi_register_kernel(POINTER(1), POINTER(2));
    else if (action == GWI_DOES_FIND_KERNEL)
        gwi_name_kernel(*result, gwi_keep_name(POINTER(2)));
    else if (action == GWI_DOES_CONVERT_KERNEL)
        gwi_name_kernel(*result, gwi_name_of_kernel(POINTER(1)));
}

CUcontext gwi_context_of(const gwi_library_call *call) {
    static char all_of_hip;
    const gwi_cuda *cuda = gwi_cuda_driver();
    CUcontext context = NULL;
    if (gwi_stub_of(call)->function->api == GW_API_HIP || !cuda)
        return (CUcontext)&all_of_hip;
    cuda->cuCtxGetCurrent(&context);
    return context;
}
