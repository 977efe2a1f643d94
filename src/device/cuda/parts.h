/* What the files of the CUDA back end share. backend.h says what each function does. */
#ifndef GWI_CUDA_PARTS_H
#define GWI_CUDA_PARTS_H

#include "device/backend.h"
#include "vendor/cuda.h"

/* Filled once the back end has been asked for its devices. */
#define CU ((const gwi_cuda *)gwi_cuda_library.table)
#define CU_CALL(function, ...) GWI_CALL(GW_API_CUDA, CU, function, __VA_ARGS__)
#define CU_CODE(function, ...) GWI_CODE(CU, function, __VA_ARGS__)

gw_status gwi_cuda_discover(gwi_listings *found);
gw_status gwi_cuda_identify(void **context, void *stream, gwi_listing *listing);

/* A real failure means that nothing is pushed, so one that is made to fail still pops. */
static inline void gwi_cuda_pop(void) {
    CUcontext popped;
    CU->cuCtxPopCurrent(&popped);
    (void)GWI_CODE_UNLESS_INJECTED("cuCtxPopCurrent", 0);
}

/* The driver does not promise to wait before it frees what queued work still uses. */
static inline void gwi_cuda_finish(gw_device *device) {
    if (!device->unfinished)
        return;
    CUresult code = CU->cuStreamSynchronize(device->queue);
    device->unfinished = GWI_CODE_UNLESS_INJECTED("cuStreamSynchronize", code) != 0;
}

gw_status gwi_cuda_build(gw_program *program);
void gwi_cuda_unload(gw_program *program);
gw_status gwi_cuda_prepare(gw_kernel *kernel);
gw_status gwi_cuda_set_arg(gw_kernel *kernel, size_t index, gwi_kind kind, gwi_native_arg arg);
gw_status gwi_cuda_launch(gw_kernel *kernel, const gw_shape *shape, size_t local_bytes);

/* Adds each kernel to the program, with its parameters' sizes and any block size it requires. */
gw_status gwi_read_ptx(const char *ptx, gw_program *program);

/* It adds nothing unless exactly one definition in the main source agrees with the PTX. */
gw_status gwi_read_declarations(gw_kernel *kernel);

#endif
