/* Making kernels, and setting their arguments. */
#include "watch/opencl/kernels.h"

#include "base/numbers.h"
#include "rules/program.h"
#include "watch/opencl/programs.h"
#include "watch/opencl/rules/programs.h"
#include "watch/peek.h"

#include <stdlib.h>

static cl_mem_object_type memory_type(const char *type, cl_bitfield qualifiers) {
    static const struct {
        const char *start;
        cl_mem_object_type type;
    } images[] = {{"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                  {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER},
                  {"image1d", CL_MEM_OBJECT_IMAGE1D},
                  {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                  {"image2d", CL_MEM_OBJECT_IMAGE2D},
                  {"image3d", CL_MEM_OBJECT_IMAGE3D}};
    if (qualifiers & CL_KERNEL_ARG_TYPE_PIPE)
        return CL_MEM_OBJECT_PIPE;
    if (strchr(type, '*'))
        return CL_MEM_OBJECT_BUFFER;
    for (size_t i = 0; i < GWI_COUNT(images); i++) {
        if (gwi_is_opencl_image(type) &&
            strncmp(type, images[i].start, strlen(images[i].start)) == 0)
            return images[i].type;
    }
    return 0;
}

/* A driver need not tell. Then the parameter takes anything. */
static void describe(cl_kernel kernel, cl_uint index, gwi_parameter *parameter,
                     gwi_cl_argument *argument) {
    char type[256] = "", name[256] = "";
    cl_uint space;
    cl_bitfield qualifiers = 0;
    if (!ASK(space, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ||
        !ASK(type, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME))
        return;
    (void)ASK(name, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
    (void)ASK(qualifiers, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    (void)ASK(argument->access, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    bool is_pipe = qualifiers & CL_KERNEL_ARG_TYPE_PIPE;
    *parameter = gwi_opencl_parameter(space == CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_pipe,
                                      space == CL_KERNEL_ARG_ADDRESS_LOCAL, type, name);
    argument->type = memory_type(type, qualifiers);
    argument->name = argument->type && *name ? gwi_keep_name(name) : 0;
    if (argument->type && gwi_run->orders.checks_memory)
        argument->declaration = gwi_keep_name(parameter->declaration);
    argument->qualifiers = qualifiers;
    argument->is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    /* A typedef may hide which handle it is, or that a pointer is one. */
    argument->handle_kind = strcmp(type, "sampler_t") == 0 ? GWI_CL_SAMPLER
                            : strcmp(type, "queue_t") == 0 ? GWI_CL_QUEUE
                                                           : GWI_CL_MEMORY;
    if (parameter->kind == GWI_VALUE && parameter->is_handle && !argument->type &&
        argument->handle_kind == GWI_CL_MEMORY)
        parameter->kind = GWI_ANY;
}

static size_t size_for(size_t count) {
    return sizeof(gwi_cl_kernel) + count * (sizeof(gwi_cl_argument) + sizeof(gwi_parameter));
}

static gwi_cl_kernel *details_of(cl_kernel kernel, cl_context context, const char *name) {
    cl_uint count;
    gwi_cl_kernel *made =
        ASK(count, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) ? calloc(1, size_for(count)) : NULL;
    if (!made)
        return NULL;
    made->signature =
        (gwi_signature){GW_API_OPENCL, name, (gwi_parameter *)(made->arguments + count), count};
    made->name = gwi_keep_name(name);
    bool tells = gwi_cl_has_argument_info(context);
    for (cl_uint i = 0; tells && i < count; i++)
        describe(kernel, i, &made->signature.parameters[i], &made->arguments[i]);
    /* While no argument is set, this is what the kernel's own variables take. */
    gwi_cl_devices devices = gwi_cl_devices_of(context);
    if (devices.count > 0 && ASK(made->own_local_memory, clGetKernelWorkGroupInfo, kernel,
                                 devices.list[0], CL_KERNEL_LOCAL_MEM_SIZE))
        made->measured_on = devices.list[0];
    return made;
}

void gwi_cl_add_kernel(gwi_cl_call *call, cl_program program, cl_kernel kernel) {
    char *name = ASK_TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    const char *kept = gwi_cl_keep_name(name ? name : "?");
    free(name);
    gwi_cl_add_made(
        call, GWI_CL_KERNEL, kernel,
        (gwi_cl_object){
            .parent = program,
            .mark = call->first_role ? call->first.mark : 0,
            .kernel = kept,
            .details = details_of(kernel, call->first_role ? call->first.context : NULL, kept)});
}

static gw_status explain_name(const gwi_cl_call *call, cl_program program, const char *wanted) {
    size_t kernels = 1; /* Intel's driver gives no list of none */
    (void)ASK(kernels, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
    char *all = kernels ? ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES) : strdup(""),
         *rest;
    const char **names = all ? calloc(strlen(all) / 2 + 1, sizeof *names) : NULL;
    size_t count = 0;
    bool is_there = !names;
    for (char *name = names ? strtok_r(all, ";", &rest) : NULL; name;
         name = strtok_r(NULL, ";", &rest)) {
        names[count++] = name;
        is_there = is_there || strcmp(name, wanted) == 0;
    }
    gw_status status =
        is_there ? gw_ok() : gwi_no_such_kernel(GW_API_OPENCL, "the program", wanted, names, count);
    bool has_source = strcmp(call->first.maker, "clCreateProgramWithSource") == 0;
    char *text =
        count == 0 && has_source ? ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE) : NULL;
    if (text)
        gwi_cl_blame_short_source(status, text);
    free(text);
    free(names);
    free(all);
    return status;
}

gw_status gwi_cl_validate_kernel(gwi_cl_call *call, cl_program program, const char *kernel_name) {
    char wanted[512];

    GWI_TRY(gwi_cl_check_host_memory(call, "kernel_name", kernel_name, 1));
    AFTER_FAILURE(call, gwi_cl_check_built("program", program, NULL));
    return call->code != 0 && gwi_peek_text(wanted, kernel_name, sizeof wanted)
               ? explain_name(call, program, wanted)
               : gw_ok();
}

void gwi_cl_add_kernels(gwi_cl_call *call, cl_program program, cl_uint entries,
                        cl_kernel *kernels) {
    cl_uint count = 0;
    if (kernels)
        CL->clCreateKernelsInProgram(program, 0, NULL, &count);
    for (cl_uint i = 0; i < count && i < entries; i++)
        gwi_cl_add_kernel(call, program, kernels[i]);
}

gw_status gwi_cl_validate_kernels(gwi_cl_call *call, cl_program program, cl_uint entries,
                                  cl_kernel *kernels) {
    cl_uint needed = 0;
    AFTER_FAILURE(call, gwi_cl_check_built("program", program, NULL));
    AFTER_FAILURE(call, gwi_cl_check_given("kernels", kernels || entries == 0,
                                           "an array of num_kernels entries"));
    if (call->code != 0 && kernels)
        CL->clCreateKernelsInProgram(program, 0, NULL, &needed);
    return gwi_cl_check_entries("num_kernels", entries, needed, "kernels in the program");
}

void gwi_cl_add_clone(gwi_cl_call *call, cl_kernel source, cl_kernel clone) {
    gwi_cl_object found = {.kernel = "?"};
    gwi_cl_find(source, &found);
    const gwi_cl_kernel *original = found.details;
    size_t count = original ? original->signature.count : 0;
    gwi_cl_kernel *copy = original ? malloc(size_for(count)) : NULL;
    if (copy) {
        memcpy(copy, original, size_for(count));
        copy->signature.parameters = (gwi_parameter *)(copy->arguments + count);
    }
    gwi_cl_add_made(
        call, GWI_CL_KERNEL, clone,
        (gwi_cl_object){
            .parent = found.parent, .mark = found.mark, .kernel = found.kernel, .details = copy});
}

gw_status gwi_cl_need_kernel(gwi_cl_call *call, cl_kernel kernel, gwi_cl_object *found) {
    found->kind = GWI_CL_KINDS;
    gw_status status = gwi_cl_need(call, "kernel", GWI_CL_KERNEL, kernel, found);
    if (gw_failed(status))
        return found->kind == GWI_CL_KERNEL ? gwi_cl_in_kernel(status, found->kernel) : status;
    call->kernel = found->kernel;
    call->details = found->details;
    return found->details ? gw_ok() : gwi_cl_undecided();
}

static gw_status check_handle(gwi_cl_call *call, const gwi_cl_kernel *kernel, cl_uint index,
                              const void *arg_value) {
    const gwi_cl_argument *argument = &kernel->arguments[index];
    const void *handle;
    gwi_cl_object found;
    gw_status status = gwi_cl_read(call, "arg_value", &handle, arg_value, sizeof handle);
    if (gw_failed(status))
        return gwi_cl_in_argument(status, &kernel->signature, index);
    if (!handle && (argument->type == CL_MEM_OBJECT_BUFFER ||
                    kernel->signature.parameters[index].kind == GWI_ANY))
        return gw_ok();
    /* The usual case: it has been checked, and nothing has been released since. */
    if (handle && handle == argument->object.handle && call->code == 0 &&
        kernel->checked_at == gwi_cl_release_count()) {
        call->argument = argument->object;
        return gw_ok();
    }
    status = gwi_cl_need(call, "*arg_value", argument->handle_kind, handle, &found);
    if (gw_failed(status)) {
        call->uncertain = call->uncertain && !gwi_cl_knows_all();
        gwi_cl_allocation shared;
        if (status.code != 0 && gwi_cl_find_svm(handle, &shared))
            return gwi_cl_svm_for_a_handle(&kernel->signature, index);
        return gwi_cl_find(arg_value, &found)
                   ? gwi_cl_handle_for_its_address(&kernel->signature, index)
                   : gwi_cl_in_argument(status, &kernel->signature, index);
    }
    gwi_cl_memory memory;
    if (argument->type) {
        GWI_TRY(gwi_cl_need_memory(call, "*arg_value", (cl_mem)handle, &memory));
        GWI_TRY(gwi_cl_check_memory_argument(&kernel->signature, index, argument->type,
                                             argument->access, memory.type, memory.flags));
    }
    call->argument = found;
    return gw_ok();
}

void gwi_cl_note_argument(gwi_cl_call *call, cl_uint index, size_t size, const void *value) {
    gwi_cl_kernel *kernel = call->details;
    if (!kernel || index >= kernel->signature.count)
        return;
    gwi_cl_argument *argument = &kernel->arguments[index];
    gwi_kind kind = kernel->signature.parameters[index].kind;
    bool is_local = kind == GWI_LOCAL || (kind == GWI_ANY && !value && size != sizeof(cl_mem));
    uint64_t local_size =
        is_local ? gwi_min(size, UINT64_MAX / 1024) : 0; /* so that no sum overflows */
    kernel->given_local_memory += local_size - argument->local_size;
    argument->local_size = local_size;
    argument->is_set = true;
    argument->svm_size = call->size;
    argument->object.handle = call->argument.handle;
    if (call->argument.handle)
        argument->object = call->argument;
}

gw_status gwi_cl_validate_argument(gwi_cl_call *call, cl_kernel kernel, cl_uint index, size_t size,
                                   const void *value) {
    gwi_cl_object found;
    call->argument.handle = NULL;
    GWI_TRY(gwi_cl_need_kernel(call, kernel, &found));
    const gwi_cl_kernel *details = found.details;
    const gwi_signature *signature = &details->signature;
    GWI_TRY(gwi_cl_check_argument(signature, index, size, value));
    if (value && signature->parameters[index].is_handle)
        return check_handle(call, details, index, value);
    if (value && (uintptr_t)value < 1 << 16)
        return gwi_cl_in_argument(gwi_cl_unreadable("arg_value", value, size), signature, index);
    if (gwi_run->orders.checks_memory && value)
        GWI_TRY(gwi_cl_check_value(call, &found, index, size, value));
    return call->code == CL_INVALID_ARG_SIZE ? gwi_cl_refused_size(signature, index, size)
                                             : gw_ok();
}

gw_status gwi_cl_validate_svm_argument(gwi_cl_call *call, cl_kernel kernel, cl_uint index,
                                       const void *pointer) {
    gwi_cl_object found;
    gwi_cl_allocation allocation;
    call->argument.handle = NULL;
    GWI_TRY(gwi_cl_need_kernel(call, kernel, &found));
    const gwi_signature *signature = &((const gwi_cl_kernel *)found.details)->signature;
    GWI_TRY(gwi_cl_check_svm_argument(signature, index));
    if (pointer && gwi_cl_find_svm(pointer, &allocation))
        call->size = allocation.start + allocation.size - (uintptr_t)pointer;
    if (call->code == 0 || !pointer || call->size > 0)
        return gw_ok();
    GWI_TRY(
        gwi_cl_check_support(gwi_cl_context_number(found.context, CL_DEVICE_SVM_CAPABILITIES) != 0,
                             "shared virtual memory", "CL_DEVICE_SVM_CAPABILITIES"));
    return gwi_cl_in_argument(gwi_cl_check_svm_pointer("arg_value", pointer, false, 0), signature,
                              index);
}

gw_status gwi_cl_validate_exec_info(gwi_cl_call *call, cl_kernel_exec_info name, size_t size,
                                    const void *value) {
    if (call->code == 0)
        return gw_ok();
    bool lists = name == CL_KERNEL_EXEC_INFO_SVM_PTRS;
    GWI_TRY(gwi_cl_check_choice(
        "param_name", name, lists || name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
        "CL_KERNEL_EXEC_INFO_SVM_PTRS or CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM"));
    GWI_TRY(gwi_cl_check_given("param_value", value, "the address of the setting"));
    GWI_TRY(gwi_cl_check_choice("param_value_size", size,
                                lists ? size > 0 && size % sizeof(void *) == 0
                                      : size == sizeof(cl_bool),
                                lists ? "the bytes of the array of pointers" : "sizeof(cl_bool)"));
    uint64_t capabilities = gwi_cl_context_number(call->first.context, CL_DEVICE_SVM_CAPABILITIES);
    return gwi_cl_check_support(
        lists ? capabilities != 0 : capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
        lists ? "shared virtual memory" : "fine-grained system SVM", "CL_DEVICE_SVM_CAPABILITIES");
}
