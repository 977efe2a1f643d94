/* CLBlast: makes a matrix with large products, and solves systems with it by conjugate gradients,
 * which takes many short calls. It prints the solutions. */
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 1024,
    SYSTEMS = 12,
    STEPS = 50
};

static cl_context context;
static cl_command_queue queue;
static cl_mem scalar;
static float values[N * N];

static void must(int code) {
    if (code != 0) {
        fprintf(stderr, "a call failed with %d\n", code);
        exit(1);
    }
}

static cl_mem buffer_of(size_t count) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), values, NULL);
}

static float dot(cl_mem x, cl_mem y) {
    float result;
    must(CLBlastSdot(N, scalar, 0, x, 0, 1, y, 0, 1, &queue, NULL));
    must(clEnqueueReadBuffer(queue, scalar, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    return result;
}

static void add(float factor, cl_mem x, cl_mem to) {
    must(CLBlastSaxpy(N, factor, x, 0, 1, to, 0, 1, &queue, NULL));
}

static void solve(void) {
    for (size_t i = 0; i < N * N; i++)
        values[i] = (float)(rand() % 201 - 100) / 100;
    cl_mem root = buffer_of(N * N), matrix = buffer_of(N * N);
    cl_mem x = buffer_of(N), rest = buffer_of(N), way = buffer_of(N), product = buffer_of(N);
    must(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeYes, CLBlastTransposeNo, N, N, N, 1,
                      root, 0, N, root, 0, N, 0, matrix, 0, N, &queue, NULL));
    must(CLBlastSscal(N, 0, x, 0, 1, &queue, NULL));
    float error = dot(rest, rest);
    for (int step = 0; step < STEPS; step++) {
        must(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, N, N, 1, matrix, 0, N, way, 0,
                          1, 0, product, 0, 1, &queue, NULL));
        float before = error, length = error / dot(way, product);
        add(length, way, x);
        add(-length, product, rest);
        error = dot(rest, rest);
        must(CLBlastSscal(N, error / before, way, 0, 1, &queue, NULL));
        add(1, rest, way);
    }
    printf("%a %a\n", dot(x, x), error);
    cl_mem all[] = {root, matrix, x, rest, way, product};
    for (size_t i = 0; i < sizeof all / sizeof(cl_mem); i++)
        must(clReleaseMemObject(all[i]));
}

int main(void) {
    cl_device_id devices[16];
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    must(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    queue = clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL);
    scalar = buffer_of(1);
    for (int i = 0; i < SYSTEMS; i++)
        solve();
}
