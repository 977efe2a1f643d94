/* An OpenCL program that checks its calls with gpuwhy. Each argument names a thing to do, in turn.
 */
#include <CL/cl.h>
#include <gpuwhy/gpuwhy.h>

#include "error/failing_malloc.h"

#include <stdio.h>
#include <string.h>

static cl_context context;

static gw_status make_buffer(size_t size) {
    cl_int error;
    GW_TRY_CL_RET(error, clCreateBuffer(context, 0, size, NULL, &error)); /* LINE buffer */
    return gw_ok();
}

static gw_status fail_in_clean_up_too(void) {
    gw_status status = gw_ok();
    GW_GOTO(status, done, make_buffer(0));
done:
    GW_GOTO_CL(status, end, clFlush(NULL));
end:
    return status;
}

static void print_with_a_mark(gw_status status, void *unused) {
    fputs("mine\n", stderr);
    gw_handler_print(status, unused);
}

/* The loader has no part in this failure. */
static cl_int clOfOurOwn(void) {
    return CL_INVALID_COMMAND_QUEUE;
}

static void act(const char *action) {
    if (strcmp(action, "check") == 0) {
        GW_CHECK_CL(clFinish(NULL)); /* LINE check */
    } else if (strcmp(action, "must") == 0) {
        GW_MUST_CL(clFinish(NULL));
    } else if (strcmp(action, "twice") == 0) {
        GW_CHECK(GW_CHECK(make_buffer(0)));
    } else if (strcmp(action, "clean-up") == 0) {
        GW_CHECK(fail_in_clean_up_too());
    } else if (strcmp(action, "context") == 0) {
        gw_status status = gw_set(make_buffer(0), GW_FIELD_WHY, "the mesh has no faces");
        GW_CHECK(gw_set_fact(status, "mesh", "teapot"));
    } else if (strcmp(action, "starved") == 0) {
        gw_status status = gw_set_fact(make_buffer(0), "mesh", "teapot");
        allow_allocations(0);
        GW_CHECK(status);
        long refused = stop_refusing();
        printf("%ld refused\n", refused);
    } else if (strcmp(action, "huge") == 0) {
        GW_CHECK(make_buffer((size_t)1 << 50));
    } else if (strcmp(action, "build") == 0) {
        const char *source = "kernel void k() { missing = 1; }";
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        GW_CHECK(GW_BUILD_CL(program, clBuildProgram(program, 0, NULL, "", NULL, NULL)));
    } else if (strcmp(action, "probe") == 0) {
        cl_platform_id platform;
        cl_uint count;
        clGetPlatformIDs(1, &platform, NULL);
        GW_CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count));
    } else if (strcmp(action, "unseen") == 0) {
        clFinish(NULL);
        GW_CHECK_CL(clOfOurOwn());
    } else if (strcmp(action, "json") == 0) {
        gw_set_handler(gw_handler_json, NULL);
    } else if (strcmp(action, "stdout") == 0) {
        gw_set_handler(gw_handler_print, stdout);
    } else if (strcmp(action, "custom") == 0) {
        gw_set_handler(print_with_a_mark, NULL);
    } else if (strcmp(action, "abort") == 0) {
        gw_set_handler(gw_handler_abort, stderr);
    }
}

int main(int argc, char **argv) {
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    for (int i = 1; i < argc; i++)
        act(argv[i]);
    return 0;
}
