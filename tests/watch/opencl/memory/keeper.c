/* A library with a cache of buffers, which its destructor may release, and a call with an event. */
#include <CL/cl.h>

static cl_mem cache[200];
static size_t count;
static int releases;

__attribute__((visibility("default"))) cl_mem keep_buffer(cl_context context, int until_unloaded);
__attribute__((visibility("default"))) void mark(cl_command_queue queue, cl_event *event);

void mark(cl_command_queue queue, cl_event *event) {
    clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
    clFinish(queue);
}

cl_mem keep_buffer(cl_context context, int until_unloaded) {
    releases = until_unloaded;
    return cache[count++] = clCreateBuffer(context, 0, 64, NULL, NULL);
}

__attribute__((destructor)) static void release_cache(void) {
    while (releases && count > 0)
        clReleaseMemObject(cache[--count]);
}
