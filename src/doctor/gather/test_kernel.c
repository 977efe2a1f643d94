/* Runs a kernel on one device, and checks every word of its result. */
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"

#include <gpuwhy/gpuwhy.h>

#include "device/cuda/parts.h"
#include "rules/rule.h"

#include <stdlib.h>

enum {
    WORDS = 1024,
    BLOCK = 64
};

static const char opencl_source[] = "__kernel void mix_in(__global uint *words) {\n"
                                    "    uint i = get_global_id(0);\n"
                                    "    words[i] = words[i] * 3 + i;\n"
                                    "}\n";

/* The same as PTX, which the driver compiles itself: most machines have no NVRTC. */
#define PTX_FOR(target)                                                                            \
    ".version 6.0\n"                                                                               \
    ".target " target "\n"                                                                         \
    ".address_size 64\n"                                                                           \
    ".visible .entry mix_in(.param .u64 words)\n"                                                  \
    "{\n"                                                                                          \
    "    .reg .b32 %r<7>;\n"                                                                       \
    "    .reg .b64 %rd<5>;\n"                                                                      \
    "    ld.param.u64 %rd1, [words];\n"                                                            \
    "    cvta.to.global.u64 %rd2, %rd1;\n"                                                         \
    "    mov.u32 %r1, %ctaid.x;\n"                                                                 \
    "    mov.u32 %r2, %ntid.x;\n"                                                                  \
    "    mov.u32 %r3, %tid.x;\n"                                                                   \
    "    mad.lo.s32 %r4, %r1, %r2, %r3;\n"                                                         \
    "    mul.wide.u32 %rd3, %r4, 4;\n"                                                             \
    "    add.s64 %rd4, %rd2, %rd3;\n"                                                              \
    "    ld.global.u32 %r5, [%rd4];\n"                                                             \
    "    mad.lo.s32 %r6, %r5, 3, %r4;\n"                                                           \
    "    st.global.u32 [%rd4], %r6;\n"                                                             \
    "    ret;\n"                                                                                   \
    "}\n"

static gw_status launch_on_opencl(gw_device *device, gw_buffer *buffer) {
    gw_program *program;
    gw_kernel *kernel;
    GWI_TRY(gw_program_build(device, "doctor.cl", opencl_source, NULL, &program));
    GWI_TRY(gw_program_kernel(program, "mix_in", &kernel));
    gw_arg words = gw_arg_buffer(buffer);
    return gw_launch(kernel, gw_shape_1d(WORDS, 0), &words, 1);
}

static gw_status launch_on_cuda(gw_device *device, gw_buffer *buffer, gwi_tried_device *tried) {
    CUmodule module;
    CUfunction function;
    CUdeviceptr words = gw_cuda_pointer(buffer);
    size_t free = 0, total = 0;
    GWI_TRY(CU_CALL(cuCtxPushCurrent, gw_cuda_context(device)));
    if (CU->cuMemGetInfo(&free, &total) == 0)
        tried->free = free;
    GWI_TRY(CU_CALL(cuModuleLoadData, &module,
                    tried->capability < 50 ? PTX_FOR("sm_30") : PTX_FOR("sm_50")));
    GWI_TRY(CU_CALL(cuModuleGetFunction, &function, module, "mix_in"));
    GWI_TRY(CU_CALL(cuLaunchKernel, function, WORDS / BLOCK, 1, 1, BLOCK, 1, 1, 0,
                    gw_cuda_stream(device), (void *[]){&words}, NULL));
    return CU_CALL(cuStreamSynchronize, gw_cuda_stream(device));
}

static uint32_t input_at(uint32_t i) {
    return (i + 1) * 2654435761u;
}

/* The process ends with the probe, which frees everything. */
gw_status gwi_try_kernel(void *facts) {
    gwi_tried_device *tried = facts;
    gwi_drop_own_settings();
    unsetenv("CUDA_DISABLE_PTX_JIT");
    unsetenv("CUDA_DISABLE_JIT");
    uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = input_at(i);

    gw_device *device;
    gw_buffer *buffer;
    gwi_probe_step("opening %s", tried->id);
    GWI_TRY(gw_device_open(tried->id, &device));
    GWI_TRY(gw_buffer_alloc(device, sizeof words, &buffer));
    GWI_TRY(gw_buffer_write(buffer, 0, words, sizeof words));
    gwi_probe_step("building and running a kernel on %s", tried->id);
    GWI_TRY(tried->capability ? launch_on_cuda(device, buffer, tried)
                              : launch_on_opencl(device, buffer));
    GWI_TRY(gw_buffer_read(buffer, 0, words, sizeof words));
    for (uint32_t i = 0; i < WORDS; i++) {
        if (words[i] != input_at(i) * 3 + i)
            return gwi_fail(GW_WRONG_RESULT, "word %u of %d is 0x%08x, and should be 0x%08x", i,
                            WORDS, words[i], input_at(i) * 3 + i);
    }
    return gw_ok();
}
