/* Builds and launches OpenCL kernels. */
#include "base/numbers.h"
#include "device/opencl/parts.h"

#include "catalog/codes.h"
#include "rules/rule.h"
#include "vendor/build_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gw_status list_kernels(gw_program *program) {
    size_t count = 0, size = 0;
    GWI_TRY(CL_ASK(count, clGetProgramInfo, program->handle, GWI_CL_PROGRAM_NUM_KERNELS));
    if (count == 0) /* Intel's driver then refuses to give their names */
        return gw_ok();
    GWI_TRY(
        CL_CALL(clGetProgramInfo, program->handle, GWI_CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
    char *names = calloc(size + 1, 1);
    if (!names)
        return gwi_no_host_memory("the kernels' names", size + 1);
    gw_status status = CL_CALL(clGetProgramInfo, program->handle, GWI_CL_PROGRAM_KERNEL_NAMES,
                               size + 1, names, NULL);
    for (const char *name = names; *name && !gw_failed(status); name += strspn(name, ";")) {
        size_t length = strcspn(name, ";");
        /* PoCL renames a kernel that is called like a built-in function, such as `step`. */
        size_t added = strncmp(name, "_cl_", strlen("_cl_")) == 0 ? strlen("_cl_") : 0;
        status = gwi_add_kernel(program, name + added, length - added, name, length);
        name += length;
    }
    free(names);
    return status;
}

gw_status gwi_opencl_build(gw_program *program) {
    cl_device_id device = program->device->listing.opencl_device;
    const char *text = program->whole_text, *options = program->options;
    GWI_TRY(CL_MAKE(program->handle, clCreateProgramWithSource, program->device->context, 1, &text,
                    NULL));

    char *all_options;
    if (asprintf(&all_options, "-cl-kernel-arg-info %s", options) < 0)
        return gwi_no_host_memory("the build options", strlen(options));
    gw_status status =
        CL_CALL(clBuildProgram, program->handle, 1, &device, all_options, NULL, NULL);
    free(all_options);
    if (!gw_failed(status))
        return list_kernels(program);
    char *log = gwi_was_injected(status) ? NULL : gwi_opencl_log(CL, program->handle, device);
    gwi_explain_build(status, &program->source, options, log);
    free(log);
    return status;
}

void gwi_opencl_unload(gw_program *program) {
    for (size_t i = 0; i < program->kernel_count; i++) {
        if (program->kernels[i].handle)
            CL_CODE(clReleaseKernel, program->kernels[i].handle);
    }
    CL_CODE(clReleaseProgram, program->handle);
}

/* A driver need not tell. Then the parameter takes anything, and the driver has the last word. */
static void describe_parameter(cl_kernel kernel, cl_uint index, gwi_parameter *parameter) {
    char type[1024] = "", name[1024] = "";
    cl_uint space;
    if (CL_CODE(clGetKernelArgInfo, kernel, index, GWI_CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                sizeof space, &space, NULL) != 0 ||
        CL_CODE(clGetKernelArgInfo, kernel, index, GWI_CL_KERNEL_ARG_TYPE_NAME, sizeof type, type,
                NULL) != 0)
        return;
    CL_CODE(clGetKernelArgInfo, kernel, index, GWI_CL_KERNEL_ARG_NAME, sizeof name, name, NULL);
    *parameter = gwi_opencl_parameter(space == GWI_CL_KERNEL_ARG_ADDRESS_PRIVATE,
                                      space == GWI_CL_KERNEL_ARG_ADDRESS_LOCAL, type, name);
}

static gw_status describe(gw_kernel *kernel, cl_kernel handle) {
    cl_device_id device = kernel->program->device->listing.opencl_device;
    gwi_kernel_limits *limits = &kernel->limits;
    size_t group_size, required[3];
    cl_uint count;
    GWI_TRY(CL_ASK(count, clGetKernelInfo, handle, GWI_CL_KERNEL_NUM_ARGS));
    GWI_TRY(CL_ASK(group_size, clGetKernelWorkGroupInfo, handle, device,
                   GWI_CL_KERNEL_WORK_GROUP_SIZE));
    GWI_TRY(CL_ASK(required, clGetKernelWorkGroupInfo, handle, device,
                   GWI_CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
    /* While no argument is set, this is what the kernel's own variables take. */
    GWI_TRY(CL_ASK(limits->local_memory, clGetKernelWorkGroupInfo, handle, device,
                   GWI_CL_KERNEL_LOCAL_MEM_SIZE));
    uint64_t volume = 1;
    for (int d = 0; d < 3; d++) {
        limits->required[d] = required[d];
        volume = gwi_product(volume, required[d]);
    }
    /* A kernel is compiled for the size that it requires, so there the driver has the last word. */
    bool trusted = volume > group_size && volume <= limits->device->max_group_size;
    limits->max_group_size = trusted ? volume : group_size;
    GWI_TRY(gwi_set_parameter_count(kernel, count));
    for (cl_uint i = 0; i < count; i++)
        describe_parameter(handle, i, &kernel->signature.parameters[i]);
    return gw_ok();
}

gw_status gwi_opencl_prepare(gw_kernel *kernel) {
    cl_kernel handle = NULL;
    GWI_TRY(CL_MAKE(handle, clCreateKernel, kernel->program->handle, kernel->symbol));
    gw_status status = describe(kernel, handle);
    if (gw_failed(status)) {
        CL_CODE(clReleaseKernel, handle);
        return status;
    }
    kernel->handle = handle;
    gw_status last = gw_last();
    gwi_opencl_find_unchecked_sizes(kernel);
    gw_set_last(last);
    return status;
}

static GW_COLD_ gw_status explain_refusal(gw_kernel *kernel, size_t index, gwi_native_arg arg,
                                          cl_int code) {
    if (code == GWI_CL_INVALID_ARG_SIZE && kernel->signature.parameters[index].kind == GWI_VALUE) {
        gwi_opencl_find_size(kernel, index);
        GWI_TRY(gwi_check_argument(&kernel->signature, index, GWI_VALUE, arg.size));
    }
    gw_status status = gwi_vendor_failed(GW_API_OPENCL, code, "clSetKernelArg");
    gw_set_fact_uint(gw_set_fact(status, "kernel", kernel->name), "argument", index);
    return gwi_add_why(status, "kernel \"%s\": the driver refused %zu bytes for %s", kernel->name,
                       arg.size, gwi_name_argument(&kernel->signature, index).text);
}

gw_status gwi_opencl_set_arg(gw_kernel *kernel, size_t index, gwi_kind kind, gwi_native_arg arg) {
    (void)kind;
    GWI_TRY(gwi_injected("clSetKernelArg"));
    cl_int code = CL->clSetKernelArg(kernel->handle, (cl_uint)index, arg.size, arg.bytes);
    return code == 0 ? gw_ok() : explain_refusal(kernel, index, arg, code);
}

gw_status gwi_opencl_launch(gw_kernel *kernel, const gw_shape *shape, size_t local_bytes) {
    (void)local_bytes;
    return CL_CALL(clEnqueueNDRangeKernel, kernel->program->device->queue, kernel->handle,
                   shape->dimensions, NULL, shape->global, shape->local[0] ? shape->local : NULL, 0,
                   NULL, NULL);
}
