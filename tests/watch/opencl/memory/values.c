/* Wrong values and short host memory, with their sound twins. Each argument names a scene, and
 * test_values.py knows the marked lines. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define ORIGIN SIZES(0, 0, 0)
#define NO_EVENTS 0, NULL, NULL
#define SET(kernel, index, type, ...)                                                              \
    clSetKernelArg(kernel, index, sizeof(type), &(type){__VA_ARGS__})
#define WRITE(from, size) clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, from, NO_EVENTS)
#define READ(to, size) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, to, NO_EVENTS)
#define MUST(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

enum {
    LARGE = 40 << 20 /* malloc always maps this much */
};

static const char *source =
    "#if WIDE\n typedef double real;\n #else\n typedef float real;\n #endif\n"
    "#if WIDE\n typedef float word;\n #else\n typedef int word;\n #endif\n"
    "typedef real factor;\n"
    "typedef short count;\n"
    "typedef struct { float3 at; float mass; } body;\n"
    "struct span { char kind; long ends[ENDS]; };\n"
    "kernel void scale(float gain, double bias, float4 tint, int n) {}\n"
    "kernel void named(factor alpha, word bits, count n) {}\n"
    "kernel void move(body one, struct span reach) {}\n"
    "#define body long\n";

typedef struct body {
    cl_float3 at;
    cl_float mass;
} body;

typedef struct span {
    cl_char kind;
    cl_long ends[2];
} span;

static char padding[1 << 17];
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static const cl_image_format rgba = {CL_RGBA, CL_UNSIGNED_INT8};
static const cl_image_desc plane = {
    .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};

/* The kernel outlives the program's handle. */
static cl_kernel kernel_of(const char *name, const char *options) {
    const char *parts[] = {source, padding};
    cl_program program = clCreateProgramWithSource(context, 2, parts, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clReleaseProgram(program);
    return kernel;
}

static void integers(void) {
    cl_kernel scale = kernel_of("scale", "-DENDS=2"), named = kernel_of("named", "-DENDS=2");
    SET(scale, 0, cl_int, 2);            /* LINE float */
    SET(scale, 0, cl_int, -3);           /* LINE negative */
    SET(scale, 1, cl_long, 1000);        /* LINE double */
    SET(scale, 2, cl_int4, {0, 255, 9}); /* LINE vector */
    SET(named, 0, cl_int, 1);            /* LINE typedef */
    cl_kernel wide = kernel_of("named", "-DENDS=2 -DWIDE -cl-denorms-are-zero");
    SET(wide, 1, cl_int, 5); /* LINE option */
}

static void sound_floats(void) {
    const float floats[] = {0, -0.0f, 2, FLT_MIN, FLT_MIN / 2, 1e-40f, -FLT_TRUE_MIN, NAN, -NAN};
    const double doubles[] = {0, 2, DBL_MIN, 1e-310, INFINITY, NAN};
    cl_kernel scale = kernel_of("scale", "-DENDS=2");
    for (size_t i = 0; i < sizeof floats / sizeof *floats; i++)
        MUST(SET(scale, 0, cl_float, floats[i]) == CL_SUCCESS);
    for (size_t i = 0; i < sizeof doubles / sizeof *doubles; i++)
        MUST(SET(scale, 1, cl_double, doubles[i]) == CL_SUCCESS);
    MUST(SET(scale, 0, cl_uint, 0xffffffff) == CL_SUCCESS);
    MUST(SET(scale, 1, cl_long, -1) == CL_SUCCESS);
    MUST(SET(scale, 2, cl_int4, {0, -1, -1, 0}) == CL_SUCCESS); /* a mask */
    MUST(SET(scale, 2, cl_int4, {0, 0, 0, 7}) == CL_SUCCESS);   /* an index after a position */
    MUST(SET(scale, 2, cl_float4, {1, FLT_TRUE_MIN}) == CL_SUCCESS);
    MUST(SET(scale, 3, cl_int, 2) == CL_SUCCESS);
}

static void sound_library(void) {
    memset(padding, '\n', sizeof padding - 1);
    cl_kernel named = kernel_of("named", "-DENDS=2");
    MUST(SET(named, 0, cl_float, 2) == CL_SUCCESS);
    MUST(SET(named, 1, cl_int, 0) == CL_SUCCESS);
    MUST(SET(named, 2, cl_short, 2) == CL_SUCCESS);
    padding[0] = '\0';
}

static void sound_structs(void) {
    cl_kernel move = kernel_of("move", "-DENDS=2");
    MUST(SET(move, 0, body, .mass = 1) == CL_SUCCESS);
    MUST(SET(move, 1, span, .kind = 1) == CL_SUCCESS);
}

static void sound_typedefs(void) {
    MUST(SET(kernel_of("named", "-DENDS=2"), 1, cl_int, 5) == CL_SUCCESS);
    MUST(SET(kernel_of("named", "-DENDS=2 -DWIDE"), 0, cl_double, 5) == CL_SUCCESS);
}

/* As generated code has them, once for each function. */
static void sound_repeats(void) {
    static const char again[] = "typedef short narrow; typedef narrow few; typedef few count;\n";
    for (size_t at = 0; at + sizeof again < sizeof padding; at += sizeof again - 1)
        memcpy(padding + at, again, sizeof again);
    MUST(SET(kernel_of("named", "-DENDS=2 -w"), 2, cl_short, 2) == CL_SUCCESS);
    padding[0] = '\0';
}

static void sizes(void) {
    static const char zeros[64];
    cl_kernel move = kernel_of("move", "-DENDS=2"), longer = kernel_of("move", "-DENDS=3");
    clSetKernelArg(move, 0, 16, zeros);                   /* LINE smaller */
    clSetKernelArg(move, 1, 40, zeros);                   /* LINE larger */
    SET(longer, 1, span, .kind = 1);                      /* LINE other_build */
    SET(kernel_of("named", "-DENDS=2"), 2, cl_int, 1);    /* LINE short */
    SET(kernel_of("named", "-DENDS=2"), 0, cl_double, 1); /* LINE real */
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): each bug keeps an address of its own */

/* Reading past it does no harm, since a block follows. */
static char *block_of(size_t size) {
    char *block = calloc(1, size + 8192);
    MUST(block && (block = realloc(block, size)));
    return block;
}

static void *write_in_a_thread(void *unused) {
    WRITE(block_of(1000), 4000); /* LINE thread */
    return unused;
}

static void in_a_thread(void *(*function)(void *)) {
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void short_blocks(void) {
    char *rows = block_of(1000), *mapped = malloc(LARGE), *target = malloc(4000);
    cl_mem image = clCreateImage(context, 0, &rgba, &plane, NULL, NULL);
    const size_t *area = SIZES(100, 10, 1), *all = SIZES(16, 16, 1);
    const cl_mem_flags copy = CL_MEM_COPY_HOST_PTR, use = CL_MEM_USE_HOST_PTR;
    cl_command_queue q = queue;
    cl_mem b = buffer;
    WRITE(block_of(1000), 4000);                                           /* LINE write */
    WRITE(block_of(1000) + 600, 500);                                      /* LINE middle */
    clCreateBuffer(context, copy, 4000, block_of(1000), NULL);             /* LINE copy */
    clCreateBuffer(context, use, LARGE + 8192, mapped, NULL);              /* LINE use */
    clCreateImage(context, copy, &rgba, &plane, block_of(264), NULL);      /* LINE new_image */
    clEnqueueWriteImage(q, image, 1, ORIGIN, all, 80, 0, rows, NO_EVENTS); /* LINE image */
    clEnqueueSVMMemcpy(q, 1, target, block_of(1000), 4000, NO_EVENTS);     /* LINE svm */
    // clang-format off
    clEnqueueWriteBufferRect(q, b, 1, ORIGIN, ORIGIN, area, 0, 0, 128, 0, rows, NO_EVENTS); /* LINE rect */
    // clang-format on
    in_a_thread(write_in_a_thread);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void fatal_read(void) {
    char *result = block_of(1000);
    READ(result, 4000); /* LINE fatal */
    free(result);
    abort();
}

static void abort_after_a_long_write(void) {
    WRITE(block_of(1000), 4000); /* NOLINT(clang-analyzer-unix.Malloc) */
    abort();
}

/* Its words look like the sizes of small blocks, in a chain from its start to its end. */
static void write_from_a_decoy(size_t *words, size_t size) {
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = i % 2 ? 0x21 : 0;
    MUST(WRITE(words + 2, size - 16) == CL_SUCCESS && READ(words + 4, size - 32) == CL_SUCCESS);
    words[512] = 0; /* and like a mapped block */
    words[513] = 0x2002;
    MUST(WRITE(words + 514, size - 514 * sizeof *words) == CL_SUCCESS);
}

static void *write_from_sound_memory(void *unused) {
    static _Alignas(4096) size_t in_data[4096];
    _Alignas(4096) size_t on_stack[4096];
    write_from_a_decoy(in_data, sizeof in_data);
    write_from_a_decoy(on_stack, sizeof on_stack);
    size_t *mapped = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(mapped != MAP_FAILED && mprotect(mapped, 4096, PROT_NONE) == 0);
    write_from_a_decoy(mapped + 512, 65536 - 4096);
    for (size_t size = 20480; size <= LARGE; size *= 2048) {
        size_t *plain = malloc(size), *aligned = aligned_alloc(4096, size);
        write_from_a_decoy(plain, size);
        write_from_a_decoy(aligned, size);
        free(plain);
        free(aligned);
    }
    for (size_t size = 1; size < 5000; size += 37) {
        char *block = calloc(1, size);
        MUST(READ(block, size) == CL_SUCCESS && WRITE(block + size / 2, (size + 1) / 2) == 0);
        free(block);
    }
    return unused;
}

static void *churn(void *is_done) {
    void *blocks[64] = {0};
    for (size_t i = 0; !*(atomic_bool *)is_done; i++) {
        free(blocks[i * 7 % 64]);
        blocks[i * 7 % 64] = malloc(1 + i * 7919 % 200000);
    }
    for (size_t i = 0; i < 64; i++)
        free(blocks[i]);
    return NULL;
}

/* The last row of a rectangle needs no padding. */
static void sound_blocks(void) {
    atomic_bool is_done = false;
    pthread_t other;
    MUST(pthread_create(&other, NULL, churn, &is_done) == 0);
    write_from_sound_memory(NULL);
    in_a_thread(write_from_sound_memory);
    is_done = true;
    pthread_join(other, NULL);

    char *rows = calloc(1, 15 * 256 + 64), *shared = clSVMAlloc(context, 0, 4096, 0);
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &rgba, &plane, rows, NULL);
    MUST(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, ORIGIN, ORIGIN, SIZES(64, 16, 1), 0, 0,
                                 256, 0, rows, NO_EVENTS) == CL_SUCCESS);
    MUST(clEnqueueReadImage(queue, image, CL_TRUE, ORIGIN, SIZES(16, 16, 1), 256, 0, rows,
                            NO_EVENTS) == CL_SUCCESS);
    MUST(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, rows, 3904, NO_EVENTS) == CL_SUCCESS);
    clSVMFree(context, shared);
    clReleaseMemObject(image);
    free(rows);
}

int main(int count, char **words) {
#define SCENE(name)                                                                                \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {SCENE(integers),
                  SCENE(sound_floats),
                  SCENE(sound_library),
                  SCENE(sound_typedefs),
                  SCENE(sound_structs),
                  SCENE(sizes),
                  SCENE(short_blocks),
                  SCENE(fatal_read),
                  SCENE(sound_blocks),
                  SCENE(sound_repeats),
                  SCENE(abort_after_a_long_write)};
    cl_device_id device;
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    MUST(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL) == 0);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, 0, LARGE, NULL, NULL);
    MUST(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, LARGE, NO_EVENTS) == 0 && !clFinish(queue));
    for (int i = 1; i < count; i++) {
        for (size_t s = 0; s < sizeof scenes / sizeof *scenes; s++) {
            if (strcmp(words[i], scenes[s].name) == 0) {
                scenes[s].run();
                puts(words[i]);
            }
        }
    }
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
