/* Loads and launches CUDA kernels. */
#include "device/cuda/parts.h"

#include "catalog/codes.h"
#include "device/cuda/nvrtc.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

static GW_COLD_ gw_status explain_load(gw_status failure, const gwi_listing *gpu,
                                       const gwi_cuda_code *code, const char *options) {
    const char *target = strstr(code->ptx, "\n.target ");
    target = target ? target + strlen("\n.target ") : "";
    gwi_add_why(failure, "NVRTC %d.%d made %s for %.*s; the GPU is sm_%u, with a driver for %s",
                code->nvrtc_major, code->nvrtc_minor, code->cubin ? "a cubin" : "PTX",
                (int)strcspn(target, ",\n"), target, gpu->info.compute_capability, gpu->driver);
    if (strstr(options, "-arch"))
        gwi_fix(failure, "take the architecture out of the options: gpuwhy passes the GPU's own");
    return failure;
}

static gw_status load(gw_program *program, const gwi_cuda_code *code) {
    CUmodule module;
    GWI_TRY(gwi_read_ptx(code->ptx, program));
    gw_status status = CU_CALL(cuModuleLoadData, &module, code->cubin ? code->cubin : code->ptx);
    if (!gw_failed(status))
        program->handle = module;
    else if (!gwi_poisons(status) && !gw_is_out_of_memory(status) && !gwi_was_injected(status))
        explain_load(status, &program->device->listing, code, program->options);
    return status;
}

gw_status gwi_cuda_build(gw_program *program) {
    gwi_cuda_target target = {program->device->listing.info.compute_capability, 0};
    GWI_TRY(CU_CALL(cuDriverGetVersion, &target.driver_version));
    gwi_cuda_code code = {0};
    gw_status status =
        gwi_nvrtc_compile(target, &program->source, program->whole_text, program->options, &code);
    if (!gw_failed(status))
        status = load(program, &code);
    free(code.ptx);
    free(code.cubin);
    return status;
}

void gwi_cuda_unload(gw_program *program) {
    gwi_cuda_finish(program->device);
    CU_CODE(cuModuleUnload, program->handle);
}

static gw_status ask(CUfunction function, CUfunction_attribute attribute, uint64_t *answer) {
    int value = 0;
    GWI_TRY(CU_CALL(cuFuncGetAttribute, &value, attribute, function));
    *answer = (uint64_t)value;
    return gw_ok();
}

gw_status gwi_cuda_prepare(gw_kernel *kernel) {
    CUfunction function;
    gwi_kernel_limits *limits = &kernel->limits;
    GWI_TRY(CU_CALL(cuModuleGetFunction, &function, kernel->program->handle, kernel->symbol));
    GWI_TRY(ask(function, GWI_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &limits->max_group_size));
    GWI_TRY(ask(function, GWI_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &limits->local_memory));
    GWI_TRY(ask(function, GWI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                &kernel->dynamic_shared_max));
    GWI_TRY(gwi_read_declarations(kernel));
    kernel->handle = function;
    return gw_ok();
}

static bool is_unknown(CUdeviceptr address) {
    int ordinal;
    return CU->cuPointerGetAttribute(&ordinal, GWI_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) ==
           GWI_CUDA_ERROR_INVALID_VALUE;
}

static GW_COLD_ gw_status not_an_address(const gwi_signature *signature, size_t index,
                                         uint64_t value) {
    gw_status status = gwi_kernel_broke(GWI_RULE_ARGUMENT_KIND, signature->api, signature->kernel,
                                        "%s takes a pointer, and was given the value 0x%" PRIx64
                                        ", where the driver knows no memory",
                                        gwi_name_argument(signature, index).text, value);
    return gwi_fix(gw_set_fact_uint(status, "argument", index),
                   "pass a buffer there with gw_arg_buffer, and compare the order with the "
                   "kernel's parameters");
}

/* A pointer may come as a value: null, in an allocation, or just past the end of one. */
gw_status gwi_cuda_set_arg(gw_kernel *kernel, size_t index, gwi_kind kind, gwi_native_arg arg) {
    CUdeviceptr address = 0;
    if (kind == GWI_VALUE && kernel->signature.parameters[index].kind == GWI_ADDRESS)
        memcpy(&address, arg.bytes, sizeof address);
    if (address != 0)
        GWI_TRY(gwi_injected("cuPointerGetAttribute"));
    if (address != 0 && is_unknown(address) && is_unknown(address - 1))
        return not_an_address(&kernel->signature, index, address);
    kernel->values[index] = (void *)arg.bytes;
    return gw_ok();
}

gw_status gwi_cuda_launch(gw_kernel *kernel, const gw_shape *shape, size_t local_bytes) {
    /* A kernel gets more than 48 KiB only by asking. */
    if (local_bytes > kernel->dynamic_shared_max) {
        GWI_TRY(CU_CALL(cuFuncSetAttribute, kernel->handle,
                        GWI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)local_bytes));
        kernel->dynamic_shared_max = local_bytes;
    }
    unsigned grid[3] = {1, 1, 1}, block[3] = {1, 1, 1};
    for (unsigned d = 0; d < shape->dimensions; d++) {
        grid[d] = (unsigned)(shape->global[d] / shape->local[d]);
        block[d] = (unsigned)shape->local[d];
    }
    return CU_CALL(cuLaunchKernel, kernel->handle, grid[0], grid[1], grid[2], block[0], block[1],
                   block[2], (unsigned)local_bytes, kernel->program->device->queue, kernel->values,
                   NULL);
}
