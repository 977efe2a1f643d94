#include "watch/opencl/type_sizes.h"

#include "base/ascii.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "rules/arguments.h"
#include "watch/opencl/programs.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_TYPES = 32,
    LONGEST_NAME = 128,
    MOST_SEARCHES = 32, /* of the source, for the typedefs of one name each */
    FLOAT_BITS = 4,
    ANSWER_BITS = 24
};

/* Each has the top of its key above its answer, so that it needs no lock. */
static atomic_uint_fast64_t answers[4096];

static void remember(uint64_t key, gwi_cl_type type) {
    uint64_t answer = type.size << FLOAT_BITS | type.float_size;
    answers[key % GWI_COUNT(answers)] =
        key >> ANSWER_BITS << ANSWER_BITS | (answer >> ANSWER_BITS ? 0 : answer);
}

static bool recall(uint64_t key, gwi_cl_type *type) {
    uint64_t rest = answers[key % GWI_COUNT(answers)] ^ key >> ANSWER_BITS << ANSWER_BITS;
    *type = (gwi_cl_type){rest >> FLOAT_BITS, rest % (1 << FLOAT_BITS)};
    return rest >> ANSWER_BITS == 0;
}

/* Kernels may outlive the layer's memory of their program. */
static uint64_t key_of(cl_program program) {
    gwi_cl_object found;
    if (gwi_cl_find(program, &found) && found.kind == GWI_CL_PROGRAM)
        return gwi_hash(GWI_HASH_START, &found.serial, sizeof found.serial);
    char *source = ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    uint64_t key = gwi_hash_text(gwi_hash(GWI_HASH_START, &program, sizeof(cl_program)), source);
    free(source);
    return key;
}

static gwi_cl_type built_in(const char *type) {
    size_t size = gwi_opencl_type_size(type);
    size_t float_size = *type == 'f' ? sizeof(cl_float) : *type == 'd' ? sizeof(cl_double) : 0;
    return (gwi_cl_type){size, size ? float_size : 0};
}

/* Copies the word that ends before `end`, and gives its start. */
static const char *word_before(const char *start, const char *end, char word[LONGEST_NAME]) {
    while (end > start && !gwi_is_identifier(end[-1]))
        end--;
    const char *first = end;
    while (first > start && gwi_is_identifier(first[-1]))
        first--;
    snprintf(word, LONGEST_NAME, "%.*s", (int)(end - first), first);
    return first;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_SEARCHES
static gwi_cl_type follow_typedefs(const char *source, const char *type, int *searches) {
    gwi_cl_type all = built_in(type);
    if (all.size > 0 || ++*searches > MOST_SEARCHES)
        return all;
    for (const char *at = source; (at = strstr(at, "typedef")); at++) {
        char name[LONGEST_NAME], base[LONGEST_NAME];
        const char *end = at + strcspn(at, ";{[(*");
        word_before(at, word_before(at, end, name), base);
        if (*end != ';' || strcmp(name, type) != 0 || strcmp(base, type) == 0)
            continue;
        gwi_cl_type one = follow_typedefs(source, base, searches);
        all = (gwi_cl_type){all.size | one.size, all.float_size | one.float_size};
    }
    return all;
}

gwi_cl_type gwi_cl_guess_type(cl_program program, const char *type) {
    gwi_cl_type guess = built_in(type);
    if (guess.size > 0)
        return guess;
    uint64_t key = gwi_hash_text(~key_of(program), type);
    if (recall(key, &guess))
        return guess;
    char *source = ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    guess = follow_typedefs(source ? source : "", type, &(int){0});
    free(source);
    remember(key, guess);
    return guess;
}

typedef struct type_list {
    char names[MOST_TYPES][LONGEST_NAME];
    size_t count;
} type_list;

/* A build that fails makes PoCL print, so a name such as "struct (unnamed at ...)" is left out. */
static void add_type(type_list *types, const char *type) {
    bool is_wanted = *type && types->count < MOST_TYPES && strlen(type) < LONGEST_NAME &&
                     strcmp(type, "void") != 0 && strcmp(type, "sampler_t") != 0 &&
                     strcmp(type, "queue_t") != 0 && !gwi_is_opencl_image(type) &&
                     built_in(type).size == 0;
    for (const char *at = type; *at; at++)
        is_wanted = is_wanted && (gwi_is_identifier(*at) || *at == ' ');
    for (size_t i = 0; i < types->count; i++)
        is_wanted = is_wanted && strcmp(types->names[i], type) != 0;
    if (is_wanted)
        snprintf(types->names[types->count++], LONGEST_NAME, "%s", type);
}

static void add_types_of_values(type_list *types, cl_program program) {
    cl_uint count = 0, space;
    CL->clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = count ? calloc(count, sizeof(cl_kernel)) : NULL;
    if (!kernels || CL->clCreateKernelsInProgram(program, count, kernels, NULL) != CL_SUCCESS)
        count = 0;
    for (cl_uint k = 0; k < count; k++) {
        char type[LONGEST_NAME];
        cl_uint parameters = 0;
        (void)ASK(parameters, clGetKernelInfo, kernels[k], CL_KERNEL_NUM_ARGS);
        for (cl_uint i = 0; i < parameters; i++) {
            if (ASK(space, clGetKernelArgInfo, kernels[k], i, CL_KERNEL_ARG_ADDRESS_QUALIFIER) &&
                space == CL_KERNEL_ARG_ADDRESS_PRIVATE &&
                ASK(type, clGetKernelArgInfo, kernels[k], i, CL_KERNEL_ARG_TYPE_NAME))
                add_type(types, type);
        }
        CL->clReleaseKernel(kernels[k]);
    }
    free(kernels);
}

/* The required size of a work-group is the one constant of the source that a query gives back. */
static const char probe_macros[] =
    "\n\n#if defined __clang__ && !defined __cplusplus\n"
    "#define GPUWHY_IS(T, U) __builtin_types_compatible_p(T, U)\n"
    "#else\n#define GPUWHY_IS(T, U) 0\n#endif\n"
    "#define GPUWHY_OF(T, U) (GPUWHY_IS(T, U) + GPUWHY_IS(T, U##2) + GPUWHY_IS(T, U##3) + "
    "GPUWHY_IS(T, U##4) + GPUWHY_IS(T, U##8) + GPUWHY_IS(T, U##16))\n"
    "#if defined cl_khr_fp64 && !defined double\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#define GPUWHY_FLOAT(T) 4 * GPUWHY_OF(T, float) + 8 * GPUWHY_OF(T, double)\n"
    "#else\n#define GPUWHY_FLOAT(T) 4 * GPUWHY_OF(T, float)\n#endif\n"
    "#define GPUWHY_PROBE(N, T) __kernel __attribute__((reqd_work_group_size(sizeof(T) + 1, "
    "GPUWHY_FLOAT(T) + 1, 1))) void gpuwhy_probe_##N(void) {}\n";

static cl_program build_probe(cl_program program, cl_device_id device, const char *options,
                              const type_list *types) {
    char lines[MOST_TYPES][2 * LONGEST_NAME + 48], *quiet;
    char *source = ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    const char *parts[MOST_TYPES + 2] = {source, probe_macros};
    for (size_t i = 0; i < types->count; i++) {
        /* A name is no macro where the kernel has it, but may be one at the source's end. */
        const char *name = types->names[i], *tag = strrchr(name, ' ');
        snprintf(lines[i], sizeof lines[i], "#undef %s\nGPUWHY_PROBE(%zu, %s)\n", tag ? tag : name,
                 i, name);
        parts[i + 2] = lines[i];
    }
    cl_context context;
    cl_program probe = NULL;
    if (source && *source && ASK(context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT) &&
        asprintf(&quiet, "-w %s", options) >= 0) {
        /* PoCL gives -cl-denorms-are-zero back as an option that it does not take. */
        for (char *own; (own = strstr(quiet, " -fdenormal-fp-math="));)
            memset(own + 1, ' ', strcspn(own + 1, " "));
        probe =
            CL->clCreateProgramWithSource(context, (cl_uint)types->count + 2, parts, NULL, NULL);
        if (probe)
            CL->clBuildProgram(probe, 1, &device, quiet, NULL, NULL);
        free(quiet);
    }
    free(source);
    return probe;
}

static gwi_cl_type read_probe(cl_program probe, cl_device_id device, size_t index) {
    char name[48];
    size_t shape[3];
    snprintf(name, sizeof name, "gpuwhy_probe_%zu", index);
    cl_kernel kernel = probe ? CL->clCreateKernel(probe, name, NULL) : NULL;
    bool told =
        kernel &&
        ASK(shape, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE) &&
        shape[0] > 0 && shape[1] > 0;
    if (kernel)
        CL->clReleaseKernel(kernel);
    return told ? (gwi_cl_type){shape[0] - 1, shape[1] - 1} : (gwi_cl_type){0};
}

static gwi_cl_type probe_type(cl_program program, cl_device_id device, const char *options,
                              const char *type) {
    gwi_cl_type found;
    uint64_t key = gwi_hash(key_of(program), options, strlen(options) + 1);
    if (recall(gwi_hash_text(key, type), &found))
        return found;
    type_list types = {.count = 0};
    add_type(&types, type);
    if (types.count == 0)
        return (gwi_cl_type){0};
    add_types_of_values(&types, program);
    cl_program probe = build_probe(program, device, options, &types);
    for (size_t i = types.count; i-- > 0;) { /* the wanted one comes last */
        found = read_probe(probe, device, i);
        remember(gwi_hash_text(key, types.names[i]), found);
    }
    if (probe)
        CL->clReleaseProgram(probe);
    return found;
}

gwi_cl_type gwi_cl_find_type(cl_program program, const char *type) {
    gwi_cl_type found = built_in(type);
    if (found.size > 0)
        return found;
    gwi_cl_devices devices = gwi_cl_devices_of_program(program);
    for (size_t i = 0; i < devices.count; i++) {
        if (gw_failed(gwi_cl_check_built("program", program, devices.list[i])))
            continue;
        char *options =
            ASK_TEXT(clGetProgramBuildInfo, program, devices.list[i], CL_PROGRAM_BUILD_OPTIONS);
        found = probe_type(program, devices.list[i], options ? options : "", type);
        free(options);
        break;
    }
    return found;
}
