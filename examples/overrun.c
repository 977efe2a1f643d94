/* Brightens 1,000 pixels with 1,024 work-items. Every call succeeds, and the result looks right.
 * Try: gpuwhy run --check-memory -- overrun */
#include <CL/cl.h>
#include <stdio.h>

static const char *source = "kernel void brighten(global float *pixels) {\n"
                            "    pixels[get_global_id(0)] += 0.5f;\n"
                            "}\n";

int main(void) {
    static float pixels[1000];
    size_t global = 1024, local = 64;
    cl_device_id devices[16] = {0};
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    if (!context)
        return 1;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "brighten", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL);
    printf("the last pixel is %g\n", (double)pixels[999]);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
