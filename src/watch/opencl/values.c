#include "watch/opencl/values.h"

#include "watch/opencl/kernels.h"
#include "watch/peek.h"

enum {
    /* A guard against dividing by zero, such as 1e-40f, has larger bits. */
    LARGEST_SMALL_INTEGER = 65536,
    LARGEST_VALUE = 4096,
    SHORT_SOURCE = 8192 /* each of CLBlast's is longer */
};

typedef struct type_name {
    char text[sizeof((gwi_parameter *)0)->declaration];
} type_name;

/* Empty if the declaration may have been cut. */
static type_name type_of(const gwi_parameter *parameter) {
    type_name type = {""};
    const char *text = parameter->declaration, *end = strrchr(text, ' ');
    if (end && strlen(text) < sizeof type.text - 1)
        memcpy(type.text, text, (size_t)(end - text));
    return type;
}

static bool refuses(cl_kernel spare, cl_uint index, size_t size) {
    static char zeros[LARGEST_VALUE];
    return size <= sizeof zeros &&
           CL->clSetKernelArg(spare, index, size, zeros) == CL_INVALID_ARG_SIZE;
}

/* A build takes tens of milliseconds. So a driver that checks sizes is left to do that, and if it
 * has refused one, a spare kernel shows which it takes. The result is 0 if it is not known. */
static size_t wanted_size(const gwi_cl_call *call, const gwi_cl_object *kernel, cl_uint index,
                          size_t size, const char *type) {
    cl_kernel spare = CL->clCreateKernel(kernel->parent, kernel->kernel, NULL);
    /* Intel's driver refuses a program's handle once that is released. */
    if (!spare && call->code != 0 && gwi_cl_has_version(kernel->context, "OpenCL 2.1"))
        spare = CL->clCloneKernel((cl_kernel)kernel->handle, NULL);
    if (!spare)
        return 0;
    size_t wanted = call->code == 0 ? 0 : LARGEST_VALUE;
    while (wanted > 0 && refuses(spare, index, wanted))
        wanted--;
    bool driver_checks =
        call->code == 0 ? refuses(spare, index, size / 2) && refuses(spare, index, 2 * size + 1)
                        : wanted > 0 && wanted < LARGEST_VALUE;
    CL->clReleaseKernel(spare);
    return driver_checks ? wanted : gwi_cl_size_of_type(kernel->parent, type);
}

/* A `real` is often a float or a double, depending on an #if. Libraries pass one to most kernels,
 * so in a long source it is not worth a build if either fits. */
static bool is_in_doubt(const gwi_cl_object *kernel, const gwi_cl_value *known, size_t size) {
    size_t sizes = known->type.size, length = 0;
    if (known->is_found || !gwi_has_several_bits(sizes))
        return size != sizes;
    CL->clGetProgramInfo(kernel->parent, CL_PROGRAM_SOURCE, 0, NULL, &length);
    return gwi_has_several_bits(size) || !(size & sizes) || length < SHORT_SOURCE;
}

/* The first part of a vector, or the scalar, that is not 0; if all are small integers. Else -1. */
static int first_integer(const char *bytes, size_t size, size_t float_size, int64_t *integer) {
    size_t count = size / float_size;
    int first = -1;
    bool is_mask = true; /* a NaN with all bits set is also what memset makes */
    /* The fourth part is a float3's padding, and programs often pack an index into it. */
    for (size_t i = count == 4 ? 3 : count; i-- > 0;) {
        union {
            int32_t narrow;
            int64_t wide;
        } bits;
        memcpy(&bits, bytes + i * float_size, float_size);
        int64_t number = float_size == sizeof bits.wide ? bits.wide : bits.narrow;
        if (number < -LARGEST_SMALL_INTEGER || number > LARGEST_SMALL_INTEGER)
            return -1;
        is_mask = is_mask && (number == 0 || number == -1);
        if (number != 0) {
            first = (int)i;
            *integer = number;
        }
    }
    return is_mask ? -1 : first;
}

static void check_floats(const gwi_cl_call *call, const gwi_cl_object *kernel, cl_uint index,
                         size_t size, const void *value) {
    gwi_cl_kernel *details = kernel->details;
    gwi_cl_value *known = &details->arguments[index].value;
    char bytes[sizeof(cl_double16)];
    if (size > sizeof bytes || !gwi_peek_again(bytes, value, size))
        return;
    for (size_t float_size = sizeof(cl_float); float_size <= sizeof(cl_double); float_size *= 2) {
        int64_t integer = 0;
        int part = known->type.float_size & float_size
                       ? first_integer(bytes, size, float_size, &integer)
                       : -1;
        if (part < 0)
            continue;
        if (!known->is_found)
            known->type = gwi_cl_find_type(kernel->parent,
                                           type_of(&details->signature.parameters[index]).text);
        known->is_found = true;
        if (known->type.float_size != float_size || known->type.size != size)
            continue;
        gw_status status = gwi_cl_integer_for_float(&details->signature, index, float_size,
                                                    size > float_size ? part : -1, integer);
        gwi_report(gw_set(status, GW_FIELD_CALL, "%s", call->name), GWI_WARNING);
    }
}

gw_status gwi_cl_check_value(const gwi_cl_call *call, const gwi_cl_object *kernel, cl_uint index,
                             size_t size, const void *value) {
    gwi_cl_kernel *details = kernel->details;
    const gwi_parameter *parameter = &details->signature.parameters[index];
    gwi_cl_value *known = &details->arguments[index].value;
    bool was_refused = call->code == CL_INVALID_ARG_SIZE;
    if (parameter->kind != GWI_VALUE || !kernel->parent || (call->code != 0 && !was_refused))
        return gw_ok();
    if (!known->is_guessed)
        known->type = gwi_cl_guess_type(kernel->parent, type_of(parameter).text);
    known->is_guessed = true;
    if (was_refused || (size != known->passed_size && is_in_doubt(kernel, known, size))) {
        size_t wanted = wanted_size(call, kernel, index, size, type_of(parameter).text);
        if (wanted != 0 && wanted != size)
            return gwi_cl_wrong_size_of_type(&details->signature, index, size, wanted,
                                             known->type.size == 0);
    }
    known->passed_size = was_refused ? 0 : size;
    if (!was_refused && known->type.float_size != 0)
        check_floats(call, kernel, index, size, value);
    return gw_ok();
}
