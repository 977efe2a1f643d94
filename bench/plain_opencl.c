/* An OpenCL program that knows nothing of gpuwhy, for run.py and memory.py to watch. It takes its
 * orders as lines, and prints a number for each:
 *   launch, set   the nanoseconds of one launch; `set` also sets its arguments
 *   churn N       the most KiB that have been resident, once N objects have come and gone
 *   use N         the peak resident KiB, once N buffers have been made, used and released
 *   hold N SIZE   the resident bytes that each of N live buffers adds */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    LAUNCHES = 500
};

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;

static void must(cl_int code) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "an OpenCL call failed with %d\n", code);
        exit(1);
    }
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double launch(int sets_arguments) {
    size_t one = 1;
    double start = nanoseconds();
    for (int i = 0; i < LAUNCHES; i++) {
        if (sets_arguments) {
            must(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
            must(clSetKernelArg(kernel, 1, sizeof i, &i));
        }
        must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    }
    must(clFinish(queue));
    return (nanoseconds() - start) / LAUNCHES;
}

static double churn(long objects) {
    for (long made = 0; made < objects; made += 4) {
        cl_event marker, user = clCreateUserEvent(context, NULL);
        must(clSetUserEventStatus(user, CL_COMPLETE));
        must(clEnqueueMarkerWithWaitList(queue, 1, &user, &marker));
        must(clWaitForEvents(1, &marker));
        must(clReleaseEvent(marker));
        must(clReleaseEvent(user));
        must(clReleaseMemObject(clCreateBuffer(context, 0, 64, NULL, NULL)));
        must(clReleaseKernel(clCreateKernel(program, "put", NULL)));
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss;
}

static double resident_bytes(void) {
    char line[256];
    FILE *file = fopen("/proc/self/statm", "r");
    must(!file || !fgets(line, sizeof line, file));
    fclose(file);
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* Returns a buffer that the host has filled, and that a kernel is about to write. */
static cl_mem used_buffer(size_t size) {
    static char contents[1 << 16];
    size_t one = 1;
    must(size > sizeof contents);
    cl_mem made = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, contents, NULL);
    must(clSetKernelArg(kernel, 0, sizeof(cl_mem), &made));
    must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    return made;
}

/* It samples the peak, since the one that Linux keeps is the compiler's, which would hide growth.
 */
static double use(long buffers) {
    static double peak;
    for (long made = 1; made <= buffers; made++) {
        must(clReleaseMemObject(used_buffer((size_t)(1 + made % 100) * 100)));
        if (made % 50 == 0 || made == buffers) {
            double resident = resident_bytes();
            peak = resident > peak ? resident : peak;
            must(clFinish(queue));
        }
    }
    return peak / 1024;
}

static double hold(long buffers, size_t size) {
    cl_mem *held = calloc(2 * (size_t)buffers, sizeof(cl_mem));
    must(!held);
    double before = 0;
    /* The first half takes up the memory that the compiler has freed. */
    for (long made = 0; made < 2 * buffers; made++) {
        if (made == buffers)
            before = resident_bytes();
        held[made] = used_buffer(size);
        must(clFinish(queue));
    }
    double added = resident_bytes() - before;
    for (long i = 0; i < 2 * buffers; i++)
        must(clReleaseMemObject(held[i]));
    free(held);
    return added / (double)buffers;
}

static double carry_out(char *order) {
    char *rest = order + strcspn(order, " ");
    long count = strtol(rest, &rest, 10);
    switch (order[0]) {
    case 'c':
        return churn(count);
    case 'u':
        return use(count);
    case 'h':
        return hold(count, strtoul(rest, NULL, 10));
    default:
        return launch(order[0] == 's');
    }
}

int main(void) {
    const char *source = "kernel void put(global int *out, int value) { *out = value; }";
    cl_device_id devices[16];
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    must(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    queue = clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    must(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = clCreateKernel(program, "put", NULL);
    buffer = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
    launch(1);
    for (char order[64]; fgets(order, sizeof order, stdin); fflush(stdout))
        printf("%.1f\n", carry_out(order));
}
