/* Making and building programs. */
#include "watch/opencl/programs.h"

#include "base/numbers.h"
#include "error/platform.h"
#include "rules/program.h"
#include "watch/opencl/added_option.h"
#include "watch/opencl/rules/programs.h"
#include "watch/peek.h"

#include <stdio.h>
#include <stdlib.h>

gwi_cl_devices gwi_cl_devices_of_program(cl_program program) {
    gwi_cl_devices devices;
    size_t size = 0;
    bool told = CL->clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices.list, devices.list,
                                     &size) == 0;
    devices.count = told ? size / sizeof(cl_device_id) : 0;
    return devices;
}

static gwi_cl_build build_of(cl_program program, cl_device_id device) {
    gwi_cl_build build = {CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
    (void)ASK(build.status, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS);
    (void)ASK(build.type, clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE);
    return build;
}

gw_status gwi_cl_check_built(const char *role, cl_program program, cl_device_id device) {
    gwi_cl_devices devices =
        device ? (gwi_cl_devices){{device}, 1} : gwi_cl_devices_of_program(program);
    gw_status status = gw_ok();
    for (size_t i = 0; i < devices.count && (i == 0 || gw_failed(status)); i++)
        status = gwi_cl_check_executable(role, build_of(program, devices.list[i]));
    /* rusticl builds an empty source, and then says that it has not. */
    gwi_cl_object found;
    char *text =
        gw_failed(status) && gwi_cl_find(program, &found) && strstr(found.maker, "WithSource")
            ? ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE)
            : NULL;
    if (text && !*text)
        gwi_cl_blame_short_source(status, text);
    free(text);
    return status;
}

static gw_status check_devices(gwi_cl_call *call, gwi_cl_devices members, const char *owner,
                               cl_uint count, const cl_device_id *list, bool required) {
    if (count > 0 || call->code != 0)
        GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_devices", count, "device_list", list,
                                  required));
    GWI_TRY(gwi_cl_need_each(call, "device_list", GWI_CL_DEVICE, count, list));
    for (cl_uint i = 0; i < count; i++)
        GWI_TRY(gwi_cl_check_member(members, "a device of device_list", list[i], owner));
    return gw_ok();
}

gw_status gwi_cl_validate_source(gwi_cl_call *call, cl_uint count, const char **strings,
                                 const size_t *lengths) {
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "count", count, "strings", strings, true));
    GWI_TRY(gwi_cl_check_address("lengths", lengths, count * sizeof lengths[0]));
    for (cl_uint i = 0; i < count; i++) {
        char role[32];
        const char *text;
        snprintf(role, sizeof role, "strings[%u]", i);
        GWI_TRY(gwi_cl_read(call, "strings", &text, strings + i, sizeof text));
        GWI_TRY(
            gwi_cl_check_given(role, text, "the source, once its file has been found and read,"));
        GWI_TRY(gwi_cl_check_host_memory(call, role, text, 1));
    }
    return gw_ok();
}

static gw_status check_binary(gwi_cl_call *call, cl_uint index, const size_t *lengths,
                              const unsigned char **binaries, bool was_refused) {
    char role[32];
    const unsigned char *binary;
    unsigned char start[4096] = {0};
    size_t length;
    GWI_TRY(gwi_cl_read(call, "lengths", &length, lengths ? lengths + index : NULL, sizeof length));
    GWI_TRY(
        gwi_cl_read(call, "binaries", &binary, binaries ? binaries + index : NULL, sizeof binary));
    snprintf(role, sizeof role, "lengths[%u]", index);
    GWI_TRY(gwi_cl_check_nonzero(role, length));
    snprintf(role, sizeof role, "binaries[%u]", index);
    GWI_TRY(gwi_cl_read(call, role, start, binary, gwi_min(length, sizeof start - 1)));
    return was_refused ? gwi_cl_bad_binary(index, length, start) : gw_ok();
}

gw_status gwi_cl_validate_binaries(gwi_cl_call *call, cl_context context, cl_uint count,
                                   const cl_device_id *devices, const size_t *lengths,
                                   const unsigned char **binaries, cl_int *statuses) {
    GWI_TRY(check_devices(call, gwi_cl_devices_of(context), "the context", count, devices, true));
    for (cl_uint i = 0; i < count; i++) {
        bool was_refused = call->code == CL_INVALID_BINARY &&
                           (count == 1 || (statuses && statuses[i] == call->code));
        GWI_TRY(check_binary(call, i, lengths, binaries, was_refused));
    }
    return gw_ok();
}

gw_status gwi_cl_validate_il(gwi_cl_call *call, const void *il, size_t length) {
    unsigned char start[4] = {0};
    GWI_TRY(gwi_cl_read(call, "il", start, il, gwi_min(length, sizeof start)));
    GWI_TRY(gwi_cl_check_nonzero("length", length));
    AFTER_FAILURE(call, gwi_cl_check_support(call->code != CL_INVALID_OPERATION,
                                             "an intermediate language", "CL_DEVICE_IL_VERSION"));
    AFTER_FAILURE(call, gwi_cl_check_il(length, start));
    return gw_ok();
}

gw_status gwi_cl_validate_built_in_kernels(gwi_cl_call *call, cl_context context, cl_uint count,
                                           const cl_device_id *devices, const char *names) {
    char wanted[1024], known[4096];
    GWI_TRY(check_devices(call, gwi_cl_devices_of(context), "the context", count, devices, true));
    GWI_TRY(gwi_cl_check_given("kernel_names", names, "names joined by `;`"));
    if (call->code == 0 || count > 1 || !gwi_peek_text(wanted, names, sizeof wanted) ||
        !ASK(known, clGetDeviceInfo, devices[0], CL_DEVICE_BUILT_IN_KERNELS))
        return gw_ok();
    return gwi_cl_check_built_in(wanted, known);
}

/* That of the first device on which the build failed, from malloc, or NULL. */
static char *failed_log(cl_program program) {
    gwi_cl_devices devices = program ? gwi_cl_devices_of_program(program) : (gwi_cl_devices){0};
    for (size_t i = 0; i < devices.count; i++) {
        if (i + 1 == devices.count || build_of(program, devices.list[i]).status == CL_BUILD_ERROR)
            return ASK_TEXT(clGetProgramBuildInfo, program, devices.list[i], CL_PROGRAM_BUILD_LOG);
    }
    return NULL;
}

/* `log` is from malloc, and is freed. */
static gw_status explain_log(cl_int code, cl_program program, char *log, const char *given_options,
                             bool linking) {
    bool blames_options = code == CL_INVALID_BUILD_OPTIONS || code == CL_INVALID_COMPILER_OPTIONS ||
                          code == CL_INVALID_LINKER_OPTIONS;
    char *options = gwi_cl_read_options("", given_options);
    char *text =
        program && !linking ? ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE) : NULL;
    gw_status status = blames_options && options
                           ? gwi_cl_check_options(options, linking, log ? log : "")
                           : gw_ok();
    if (gw_failed(status))
        gw_set_fact(status, "options", options);
    else if (log && *log)
        status = gwi_explain_build(
            gw_make(GW_API_OPENCL, code),
            &(gwi_source){.name = "source", .text = text ? text : "", .is_watched = true},
            options ? options : "", log);
    if (text && !blames_options)
        gwi_cl_blame_short_source(status, text);
    free(options);
    free(log);
    free(text);
    return status;
}

static gw_status explain_build(cl_int code, cl_program program, const char *options, bool linking) {
    if (code == CL_INVALID_BUILD_OPTIONS || code == CL_INVALID_COMPILER_OPTIONS ||
        code == CL_INVALID_LINKER_OPTIONS || code == CL_BUILD_PROGRAM_FAILURE ||
        code == CL_COMPILE_PROGRAM_FAILURE || code == CL_LINK_PROGRAM_FAILURE)
        return explain_log(code, program, failed_log(program), options, linking);
    return gwi_cl_check_support(
        code != CL_COMPILER_NOT_AVAILABLE && code != CL_LINKER_NOT_AVAILABLE,
        linking ? "a linker" : "a compiler",
        linking ? "CL_DEVICE_LINKER_AVAILABLE" : "CL_DEVICE_COMPILER_AVAILABLE");
}

static gw_status check_build(gwi_cl_call *call, cl_program program, cl_uint count,
                             const cl_device_id *devices, const char *options,
                             gwi_cl_program_callback callback, void *data) {
    gwi_cl_devices members = gwi_cl_devices_of_program(program);
    GWI_TRY(check_devices(call, members, "the program", count, devices, false));
    AFTER_FAILURE(call, gwi_cl_check_callback(callback, data));
    uint64_t unused;
    if (call->code == CL_INVALID_OPERATION && members.count > 0)
        return gwi_cl_check_rebuild(build_of(program, members.list[0]),
                                    gwi_cl_count(GWI_CL_KERNEL, program, &unused));
    GWI_TRY(gwi_cl_check_host_memory(call, "options", options, options != NULL));
    char *text = gwi_cl_read_options("", options);
    gw_status status = text ? gwi_cl_check_last_option(text) : gw_ok();
    free(text);
    return status;
}

cl_int gwi_cl_build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, gwi_cl_program_callback callback, void *data) {
    char *all = gwi_cl_with_added_option(program, options);
    cl_int code = CL->clBuildProgram(program, count, devices, all ? all : options, callback, data);
    free(all);
    return code;
}

gw_status gwi_cl_validate_build(gwi_cl_call *call, cl_program program, cl_uint count,
                                const cl_device_id *devices, const char *options,
                                gwi_cl_program_callback callback, void *data) {
    GWI_TRY(check_build(call, program, count, devices, options, callback, data));
    if (call->code == CL_INVALID_OPERATION &&
        strcmp(call->first.maker, "clCreateProgramWithBinary") != 0)
        return gwi_cl_check_has_source(call->first.maker);
    AFTER_FAILURE(call, explain_build(call->code, program, options, false));
    return gw_ok();
}

cl_int gwi_cl_compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, gwi_cl_program_callback callback, void *data) {
    char *all = gwi_cl_with_added_option(program, options);
    cl_int code = CL->clCompileProgram(program, count, devices, all ? all : options, header_count,
                                       headers, names, callback, data);
    free(all);
    return code;
}

gw_status gwi_cl_validate_compilation(gwi_cl_call *call, cl_program program, cl_uint count,
                                      const cl_device_id *devices, const char *options,
                                      cl_uint header_count, const cl_program *headers,
                                      const char **names, gwi_cl_program_callback callback,
                                      void *data) {
    GWI_TRY(check_build(call, program, count, devices, options, callback, data));
    AFTER_FAILURE(call, gwi_cl_check_list(CL_INVALID_VALUE, "num_input_headers", header_count,
                                          "input_headers", headers, false));
    AFTER_FAILURE(call, gwi_cl_check_list(CL_INVALID_VALUE, "num_input_headers", header_count,
                                          "header_include_names", names, false));
    GWI_TRY(gwi_cl_need_each(call, "input_headers", GWI_CL_PROGRAM, header_count, headers));
    AFTER_FAILURE(call, gwi_cl_check_has_source(call->first.maker));
    AFTER_FAILURE(call, explain_build(call->code, program, options, false));
    return gw_ok();
}

/* Where the log goes, while this thread is in log_of_link. */
static GWI_THREAD_LOCAL char **wanted_log;

static void CL_CALLBACK take_log(cl_program program, void *data) {
    (void)data;
    if (wanted_log && !*wanted_log)
        *wanted_log = failed_log(program);
}

/* When a link fails, PoCL shows the program and its log only to a callback. So it links again. */
static char *log_of_link(cl_context context, cl_uint count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs) {
    char *log = NULL;
    wanted_log = &log;
    cl_program again = CL->clLinkProgram(context, count, devices, options, input_count, inputs,
                                         take_log, NULL, NULL);
    wanted_log = NULL;
    if (again)
        CL->clReleaseProgram(again);
    return log;
}

gw_status gwi_cl_validate_link(gwi_cl_call *call, cl_program made, cl_context context,
                               cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs,
                               gwi_cl_program_callback callback, void *data) {
    if (callback) /* which may get the program before the layer does */
        gwi_cl_expect_strangers();
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
    gwi_cl_devices members = gwi_cl_devices_of(context);
    GWI_TRY(check_devices(call, members, "the context", count, devices, false));
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_input_programs", input_count, "input_programs",
                              inputs, true));
    GWI_TRY(gwi_cl_need_each(call, "input_programs", GWI_CL_PROGRAM, input_count, inputs));
    AFTER_FAILURE(call, gwi_cl_check_callback(callback, data));
    for (cl_uint i = 0; gwi_cl_was_refused(call) && members.count > 0 && i < input_count; i++) {
        char role[32];
        snprintf(role, sizeof role, "input_programs[%u]", i);
        GWI_TRY(gwi_cl_check_linkable(
            role, build_of(inputs[i], count > 0 ? devices[0] : members.list[0])));
    }
    if (call->code == CL_LINK_PROGRAM_FAILURE && !made)
        return explain_log(call->code, NULL,
                           log_of_link(context, count, devices, options, input_count, inputs),
                           options, true);
    AFTER_FAILURE(call, explain_build(call->code, made, options, true));
    return gw_ok();
}

/* A link that fails may still give a program, which holds the log. */
void gwi_cl_note_failed_link(gwi_cl_call *call, cl_program made) {
    if (made)
        gwi_cl_add_made(call, GWI_CL_PROGRAM, made, (gwi_cl_object){0});
    else
        gwi_cl_note_failed_maker(call, GWI_CL_PROGRAM, NULL);
}

gw_status gwi_cl_validate_specialization(gwi_cl_call *call, cl_uint id, size_t size) {
    AFTER_FAILURE(call, gwi_cl_check_specialization(call->first.maker, call->code, id, size));
    return gw_ok();
}
