/* Leaks, and correct programs that look like them. The argument names one. */
#include "../driver_double.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MANY = 100,
    MIB = 1 << 20
};

cl_mem keep_buffer(cl_context context, int until_unloaded);
void mark(cl_command_queue queue, cl_event *event);

static const char *wanted;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem first, kept[MANY];
static cl_event timed[MANY];

static int is(const char *name) {
    return strcmp(wanted, name) == 0;
}

static cl_mem buffer(size_t size) {
    return clCreateBuffer(context, 0, size, NULL, NULL); /* LINE helper */
}

static void launch(cl_mem memory, cl_event *event) {
    size_t one = 1;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, event); /* LINE launch */
    clFinish(queue);
}

static void set_up(void) {
    char source[MANY * 48] = "";
    for (int i = 0; i < MANY; i++)
        sprintf(strchr(source, '\0'), "kernel void k%d(global int *a) { *a = 1; }", i);
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    kernel = clCreateKernel(program, "k0", NULL);
    first = clCreateBuffer(context, 0, 4096, NULL, NULL); /* LINE first */
}

static void release_kept(void) {
    for (int i = 0; i < MANY; i++)
        clReleaseMemObject(kept[i]);
}

static void make_each_kind(void) {
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc plane = {CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    clCreateImage(context, 0, &format, &plane, NULL, NULL);
    clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    clCreateKernel(program, "k0", NULL);
    clCreateProgramWithSource(context, 1, &(const char *){"kernel void k() {}"}, NULL, NULL);
    clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    clCreateSamplerWithProperties(
        context, (cl_sampler_properties[]){CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, 0}, NULL);
    launch(first, NULL);
}

static void build_variant(int number) {
    char options[32];
    snprintf(options, sizeof options, "-DN=%d", number);
    cl_program variant = clCreateProgramWithSource(
        context, 1, &(const char *){"kernel void k(global int *a) { *a = N; }"}, NULL, NULL);
    clBuildProgram(variant, 0, NULL, options, NULL, NULL);
    clCreateKernel(variant, "k", NULL);
    launch(first, NULL);
}

static void step(int i) {
    cl_event event;
    if (is("events"))
        launch(first, &event);
    if (is("timed"))
        launch(first, &timed[i]);
    if (is("marks"))
        mark(queue, &event); /* LINE mark */
    if ((is("variants") || is("rebuilds")) && i < 70)
        build_variant(is("variants") ? i : 0);
    if (is("kinds"))
        make_each_kind();
    if (is("frames") || is("gives_up") || is("forks") || is("at_exit"))
        launch(kept[i] = buffer(1024), NULL);
    if (is("two_stacks") && i < 40) {
        launch(buffer(1024), NULL);
        launch(buffer(1024), NULL);
    }
    if (is("few") && i < 30)
        launch(buffer(1024), NULL);
    if (is("pool") || is("missed") || is("working_set") || is("uploads"))
        kept[i] = buffer(1024);
    if (is("uploads"))
        clEnqueueWriteBuffer(queue, kept[i], CL_TRUE, 0, sizeof i, &i, 0, NULL, NULL);
    if (is("working_set"))
        launch(kept[i], NULL);
    if (is("destructor") || is("cache"))
        launch(keep_buffer(context, is("destructor")), NULL);
}

/* One site makes the lasting buffers, and later a scratch buffer for each pass over them. */
static void run_model(void) {
    for (int i = 0; i < MANY + 3; i++) {
        cl_mem made = buffer(1024);
        launch(made, NULL);
        if (i < MANY) {
            kept[i] = made;
            continue;
        }
        for (int layer = 0; i < MANY + 2 && layer < MANY; layer++)
            launch(kept[layer], NULL);
        clReleaseMemObject(made);
    }
}

/* Each layer has a kernel of its own, whose argument is set once. */
static void run_bound_layers(int has_svm) {
    cl_kernel layers[MANY];
    size_t one = 1;
    for (int i = 0; i < MANY; i++) {
        layers[i] = clCreateKernel(program, "k0", NULL);
        if (has_svm)
            clSetKernelArgSVMPointer(layers[i], 0, clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
        else
            clSetKernelArg(layers[i], 0, sizeof(cl_mem), &(cl_mem){buffer(1024)});
    }
    for (int i = 0; i < MANY; i++)
        clEnqueueNDRangeKernel(queue, layers[i], 1, NULL, &one, NULL, 0, NULL, NULL);
    clFinish(queue);
}

static long peak_after(int rounds) {
    struct rusage usage;
    for (int i = 0; i < rounds; i++) {
        clReleaseMemObject(buffer(16));
        clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 0));
    }
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void fill_memory(void) {
    cl_ulong memory;
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    size_t size = is("full") ? memory / 20 : is("small") ? 1024 : 4 * MIB;
    for (int i = 0; i < (is("large") ? 0 : 10); i++) {
        buffer(size);
        buffer(size);
    }
    if (is("large"))
        buffer(80 * MIB);
    clSVMAlloc(context, CL_MEM_READ_WRITE, MIB, 0); /* LINE svm */
    clCreateBuffer(context, 0, 16, NULL, NULL);
    cl_event event;
    if (is("lazy") || is("small") || is("full") || is("fault")) {
        the_double.failing_call = "clEnqueueNDRangeKernel";
        the_double.status =
            is("full") || is("fault") ? CL_OUT_OF_RESOURCES : CL_MEM_OBJECT_ALLOCATION_FAILURE;
        launch(first, NULL);
    } else if (is("command")) {
        launch(first, &event);
        the_double.execution_status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        clReleaseEvent(event);
    } else {
        clCreateBuffer(context, 0, 30 * MIB, NULL, NULL); /* LINE last */
    }
}

int main(int count, char **words) {
    wanted = words[1];
    if (is("at_exit") || is("forks")) /* before the watcher's own, and so it runs after that */
        atexit(release_kept);
    set_up();
    if (count > 2) {
        fill_memory();
        return 0;
    }
    for (int i = 0; i < MANY; i++)
        step(i);
    for (int i = 0; is("working_set") && i < MANY; i++)
        launch(kept[i], NULL);
    if (is("timed"))
        clWaitForEvents(MANY, timed);
    if (is("model"))
        run_model();
    if (is("bound") || is("bound_svm"))
        run_bound_layers(is("bound_svm"));
    if (is("kernel_table"))
        clCreateKernelsInProgram(program, MANY, (cl_kernel[MANY]){0}, NULL);
    if (is("million")) {
        long before = peak_after(20000);
        printf("%ld\n", peak_after(500000) - before);
    }
    if (is("forks") && fork() == 0) {
        for (int i = 0; i < MANY; i++)
            kept[i] = buffer(16);
        return 0;
    }
    wait(NULL);
    if (is("missed") || is("kernel_table"))
        clReleaseContext(context);
    return is("gives_up");
}
