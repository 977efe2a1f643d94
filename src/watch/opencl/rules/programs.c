#include "watch/opencl/rules/programs.h"

#include "base/numbers.h"
#include "rules/build_options.h"

#include <string.h>

static const char *state_of(gwi_cl_build build) {
    if (build.status == CL_BUILD_NONE)
        return "has not been built";
    if (build.status == CL_BUILD_ERROR)
        return "failed to build";
    if (build.status == CL_BUILD_IN_PROGRESS)
        return "is still being built";
    return build.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? "is an executable"
                                                           : "has been compiled, but not linked";
}

gw_status gwi_cl_check_executable(const char *role, gwi_cl_build build) {
    bool unlinked = build.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                    build.type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
    if (build.status == CL_BUILD_SUCCESS && !unlinked)
        return gw_ok();
    return gwi_fix(
        gwi_broke(GWI_RULE_PROGRAM_NOT_BUILT, "%s %s", role, state_of(build)),
        build.status == CL_BUILD_NONE
            ? "call clBuildProgram first, for this device, also for a program from a binary"
        : build.status == CL_BUILD_ERROR
            ? "mend the failure of clBuildProgram, and test its status before going on"
        : build.status == CL_BUILD_IN_PROGRESS
            ? "wait for the callback of clBuildProgram, or pass none"
            : "use the program that clLinkProgram makes from it, or call clBuildProgram");
}

gw_status gwi_cl_check_linkable(const char *role, gwi_cl_build build) {
    if (build.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
        build.type == CL_PROGRAM_BINARY_TYPE_LIBRARY)
        return gw_ok();
    return gwi_broke(GWI_RULE_LINK_INPUT, "%s %s, and must be a compiled object or a library", role,
                     state_of(build));
}

gw_status gwi_cl_check_rebuild(gwi_cl_build build, size_t live_kernels) {
    if (build.status == CL_BUILD_IN_PROGRESS)
        return gwi_fix(gwi_broke(GWI_RULE_PROGRAM_IN_USE, "program %s", state_of(build)),
                       "wait for the callback of the earlier build");
    if (live_kernels == 0)
        return gw_ok();
    return gwi_broke(GWI_RULE_PROGRAM_IN_USE, "%zu kernel%s of this program %s not been released",
                     live_kernels, gwi_plural(live_kernels), live_kernels == 1 ? "has" : "have");
}

gw_status gwi_cl_check_has_source(const char *maker) {
    if (strstr(maker, "WithSource") || strstr(maker, "WithIL"))
        return gw_ok();
    return gwi_broke(GWI_RULE_PROGRAM_NO_SOURCE,
                     "program comes from %s, and has no source to compile", maker);
}

gw_status gwi_cl_check_last_option(const char *options) {
    gwi_option last = gwi_unfinished_option(options);
    if (!*last.text)
        return gw_ok();
    return gwi_fix(gwi_broke(GWI_RULE_BUILD_OPTION, "the options end with `%s`", last.text),
                   "put the macro or the folder after it");
}

gw_status gwi_cl_check_options(const char *options, bool linking, const char *log) {
    gwi_option unknown = gwi_unknown_option(options, linking, log);
    if (!*unknown.text)
        return gw_ok();
    return gwi_blame_option(gw_make(GW_API_OPENCL, CL_INVALID_BUILD_OPTIONS), unknown.text,
                            linking);
}

static bool is_spirv(const unsigned char start[4]) {
    return memcmp(start, "\x03\x02\x23\x07", 4) == 0 || memcmp(start, "\x07\x23\x02\x03", 4) == 0;
}

/* Being text is not enough, since NVIDIA's binaries are text too. */
static bool is_source(const char *text) {
    return strstr(text, "kernel void ") || strstr(text, "__kernel ") || strstr(text, "#include ") ||
           strstr(text, "#define ");
}

gw_status gwi_cl_bad_binary(cl_uint index, size_t length, const unsigned char *start) {
    gw_status status =
        gwi_broke(GWI_RULE_PROGRAM_BINARY,
                  "binaries[%u] is no binary that this driver takes: it has %zu "
                  "byte%s, and starts with %02x %02x %02x %02x",
                  index, length, gwi_plural(length), start[0], start[1], start[2], start[3]);
    if (is_spirv(start))
        return gwi_fix(status, "that is SPIR-V: pass it to clCreateProgramWithIL");
    if (is_source((const char *)start))
        return gwi_fix(status, "that looks like source: pass it to clCreateProgramWithSource");
    return status;
}

gw_status gwi_cl_no_room_for_binary(size_t index, const void *entry) {
    return gwi_fix(gwi_broke(GWI_RULE_POINTER_UNREADABLE,
                             "CL_PROGRAM_BINARIES takes an array of pointers, and "
                             "param_value[%zu] is %p, where no memory can be read",
                             index, entry),
                   "allocate each device's binary with its size from CL_PROGRAM_BINARY_SIZES, and "
                   "pass the array of those pointers");
}

gw_status gwi_cl_check_il(size_t length, const unsigned char start[4]) {
    if (is_spirv(start) && length % 4 == 0)
        return gw_ok();
    return gwi_broke(GWI_RULE_PROGRAM_IL,
                     "il has %zu byte%s and starts with %02x %02x %02x %02x, and SPIR-V is "
                     "32-bit words that start with 0x07230203",
                     length, gwi_plural(length), start[0], start[1], start[2], start[3]);
}

gw_status gwi_cl_check_built_in(const char *wanted, const char *known) {
    for (size_t length; *(wanted += strspn(wanted, "; ")); wanted += length) {
        length = strcspn(wanted, "; ");
        const char *at = known;
        while (*(at += strspn(at, "; ")) &&
               (strcspn(at, "; ") != length || memcmp(at, wanted, length) != 0))
            at += strcspn(at, "; ");
        if (!*at)
            return gwi_broke(GWI_RULE_BUILT_IN_KERNEL,
                             "the device has no built-in kernel `%.*s`; it has %s", (int)length,
                             wanted, *known ? known : "none");
    }
    return gw_ok();
}

gw_status gwi_cl_check_specialization(const char *maker, cl_int code, cl_uint id, size_t size) {
    if (!strstr(maker, "WithIL"))
        return gwi_fix(
            gwi_broke(GWI_RULE_SPECIALIZATION, "program comes from %s, and has no SPIR-V", maker),
            "for source, define a macro with `-D` in the build options");
    if (code != CL_INVALID_SPEC_ID && code != CL_INVALID_VALUE)
        return gw_ok();
    return gwi_fix(
        gwi_broke(GWI_RULE_SPECIALIZATION,
                  "the module has no constant of %zu byte%s with the id %u", size, gwi_plural(size),
                  id),
        "take the id and the type from the module's SpecId decorations; a boolean has 1 byte");
}

gw_status gwi_cl_no_argument_info(const char *kernel) {
    return gwi_kernel_broke(GWI_RULE_ARGUMENT_INFO, GW_API_OPENCL, kernel,
                            "the driver has kept nothing about its parameters");
}

gw_status gwi_cl_blame_short_source(gw_status failure, const char *text) {
    if (!*text)
        return gwi_fix(gwi_add_why(failure, "the program's source is empty"),
                       "see that its file was found and read before clCreateProgramWithSource");
    if (strlen(text) != sizeof text || strstr(text, ".cl"))
        return failure;
    return gwi_fix(
        gwi_add_why(failure, "the source has only %zu bytes, the size of a pointer", sizeof text),
        "give clCreateProgramWithSource the text's length, not `sizeof` its pointer; "
        "or pass NULL as lengths");
}
