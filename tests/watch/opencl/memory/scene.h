/* What the programs that try the guards share. */
#ifndef SCENE_H
#define SCENE_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char **scene_words;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void check_line(cl_int code, int line) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "line %d: status %d\n", line, code);
        exit(3);
    }
}

#define check(code) check_line(code, __LINE__)
#define SET(kernel, index, value)                                                                  \
    check(clSetKernelArg(kernel, index, sizeof(__typeof__(value)), &(value)))

/* Whether the command line has this word. */
static inline int has(const char *word) {
    char **it = scene_words + 1;
    while (*it && strcmp(*it, word) != 0)
        it++;
    return *it != NULL;
}

static inline cl_command_queue new_queue(void) {
    cl_command_queue_properties order =
        has("unordered") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    return clCreateCommandQueue(context, device, order | CL_QUEUE_PROFILING_ENABLE, NULL);
}

static inline void set_up(char **words) {
    cl_platform_id platform;
    scene_words = words;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = new_queue();
}

/* A program has one source. */
static inline cl_kernel kernel_of(const char *source, const char *name) {
    static cl_program program;
    if (!program) {
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    }
    return clCreateKernel(program, name, NULL);
}

/* With zeros. */
static inline cl_mem filled(size_t size) {
    void *zeros = calloc(1, size);
    cl_mem made = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, 0); /* LINE filled */
    free(zeros);
    return made;
}

#endif
