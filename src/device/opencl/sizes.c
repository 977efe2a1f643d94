/* Finds the sizes of parameters whose types are structs or typedefs, by asking the compiler. Trying
 * sizes on clSetKernelArg would make calls that fail, and PoCL 7 takes 3 bytes for a float. */
#include "base/numbers.h"
#include "device/opencl/parts.h"

#include "error/text.h"

#include <stdio.h>
#include <string.h>

/* A kernel's required work-group is a number that a build tells without a launch. Each of several
 * kernels tells one digit of the size, so that no work-group is too large for the device. */
enum {
    DIGIT_BITS = 4,
    DIGIT_COUNT = 4
};

static bool has_unknown_size(const gwi_parameter *parameter) {
    return parameter->kind == GWI_VALUE && parameter->size == 0 && !parameter->is_handle;
}

/* All of a declaration but its last word. */
static int type_length(const gwi_parameter *parameter) {
    const char *space = strrchr(parameter->declaration, ' ');
    return space ? (int)(space - parameter->declaration) : 0;
}

static size_t known_size(const gw_program *program, const gwi_parameter *wanted) {
    int length = type_length(wanted);
    for (const gw_kernel *it = program->kernels; it < program->kernels + program->kernel_count;
         it++) {
        for (size_t i = 0; it->handle && i < it->signature.count; i++) {
            const gwi_parameter *other = &it->signature.parameters[i];
            if (other->size != 0 && type_length(other) == length &&
                memcmp(other->declaration, wanted->declaration, (size_t)length) == 0)
                return other->size;
        }
    }
    return 0;
}

static void put_digit_kernels(gwi_text *text, const gwi_parameter *parameter) {
    for (int digit = 0; digit < DIGIT_COUNT; digit++)
        gwi_putf(text,
                 "\n__attribute__((reqd_work_group_size((sizeof(%.*s) >> %d) %% %d + 1, 1, 1)))"
                 " __kernel void gw_size_digit_%d_(void) {}\n",
                 type_length(parameter), parameter->declaration, digit * DIGIT_BITS,
                 1 << DIGIT_BITS, digit);
}

static size_t read_digits(cl_program program, cl_device_id device) {
    size_t size = 0;
    for (int digit = 0; digit < DIGIT_COUNT; digit++) {
        char name[32];
        size_t required[3] = {0};
        cl_kernel kernel = NULL;
        snprintf(name, sizeof name, "gw_size_digit_%d_", digit);
        if (gw_failed(CL_MAKE(kernel, clCreateKernel, program, name)))
            return 0;
        CL_CODE(clGetKernelWorkGroupInfo, kernel, device, GWI_CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                sizeof required, required, NULL);
        CL_CODE(clReleaseKernel, kernel);
        if (required[0] == 0)
            return 0;
        size |= (required[0] - 1) << digit * DIGIT_BITS;
    }
    return size;
}

/* It gives 0 if anything fails, and the parameter then goes unchecked. */
static size_t compiled_size(const gw_program *program, const gwi_parameter *parameter) {
    cl_device_id device = program->device->listing.opencl_device;
    char kernels[DIGIT_COUNT * (sizeof parameter->declaration + 128)];
    gwi_text text = gwi_text_in(kernels, sizeof kernels);
    put_digit_kernels(&text, parameter);
    gwi_finish(&text);
    const char *texts[] = {program->whole_text, kernels};
    cl_program built = NULL;
    if (gw_failed(
            CL_MAKE(built, clCreateProgramWithSource, program->device->context, 2, texts, NULL)))
        return 0;
    cl_int code = CL_CODE(clBuildProgram, built, 1, &device, program->options, NULL, NULL);
    size_t size = code == 0 ? read_digits(built, device) : 0;
    CL_CODE(clReleaseProgram, built);
    return size;
}

void gwi_opencl_find_size(gw_kernel *kernel, size_t index) {
    gwi_parameter *parameter = &kernel->signature.parameters[index];
    if (has_unknown_size(parameter))
        parameter->size = known_size(kernel->program, parameter);
    if (has_unknown_size(parameter))
        parameter->size = compiled_size(kernel->program, parameter);
}

/* These need no build until they refuse a size. PoCL and Intel's driver for GPUs take wrong ones.
 */
static bool refuses_wrong_sizes(const char *driver) {
    static const char *const strict[] = {"AMD Accelerated Parallel Processing", "Intel(R) OpenCL",
                                         "rusticl"};
    for (size_t i = 0; i < GWI_COUNT(strict); i++) {
        if (strcmp(driver, strict[i]) == 0)
            return true;
    }
    return false;
}

void gwi_opencl_find_unchecked_sizes(gw_kernel *kernel) {
    const gw_program *program = kernel->program;
    /* The library's own kernels share the header of their struct with the host. */
    if (program->internal || refuses_wrong_sizes(program->device->listing.driver))
        return;
    for (size_t i = 0; i < kernel->signature.count; i++)
        gwi_opencl_find_size(kernel, i);
}
