/* Makes a program that asks for OpenCL's first device get the one in GPUWHY_DEVICE. The library
 * counts devices in the same order, and is too large for the kit to have more copies of it. */
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST = 64
};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(clGetDeviceIDs) __real_clGetDeviceIDs, __wrap_clGetDeviceIDs;

cl_int __wrap_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint entries,
                             cl_device_id *chosen, cl_uint *count_ret) {
    const char *id = getenv("GPUWHY_DEVICE"), *colon = id ? strchr(id, ':') : NULL;
    if (!colon || !chosen)
        return __real_clGetDeviceIDs(platform, type, entries, chosen, count_ret);
    size_t index = strtoul(colon + 1, NULL, 10);
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST; i++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        if (__real_clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST, devices, &count) != 0)
            continue;
        if (index < count && index < MOST) {
            *chosen = devices[index];
            return CL_SUCCESS;
        }
        index -= count;
    }
    return CL_DEVICE_NOT_FOUND;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
