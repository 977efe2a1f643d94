/* unchanged CASE [WORD...]: correct programs, which print all that guards could change. */
#include "scene.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static const char source[] = "kernel void blend(global uint *to, global uint *from, uint salt) {\n"
                             "    size_t i = get_global_id(0), last = get_global_size(0) - 1;\n"
                             "    to[i] = from[i] * 31 + from[to == from ? i : last - i] + salt;\n"
                             "}\n"
                             "kernel void parts(global uchar4 *out, global const uint *unused) {\n"
                             "    out[get_global_id(0)].y = 7;\n"
                             "}\n"
                             "typedef uchar4 colour;\n"
                             "kernel void paint(global colour *out, global uint *hits, int hit) {\n"
                             "    out[get_global_id(0)].yz = (uchar2)(7, 8);\n"
                             "    if (hit) *hits = 1;\n"
                             "}\n"
                             "kernel void spin(global uint *out, uint rounds) {\n"
                             "    while (rounds--) *out = *out * 3 ^ rounds;\n"
                             "}\n";

enum {
    MOST = 5000,
    THREADS = 4
};

static uint32_t seed = 1;

static uint32_t next(uint32_t *state, uint32_t limit) {
    *state = *state * 1664525 + 1013904223;
    return (*state >> 8) % limit;
}

static uint64_t number(cl_mem memory, cl_mem_info query) {
    uint64_t answer[4] = {0};
    size_t size = 0;
    cl_int code = clGetMemObjectInfo(memory, query, sizeof answer, answer, &size);
    return code != CL_SUCCESS ? (uint64_t)code : query == CL_MEM_PROPERTIES ? size : answer[0];
}

static void describe(cl_mem memory, cl_mem parent, const void *host) {
    const cl_mem_info queries[] = {CL_MEM_TYPE,
                                   CL_MEM_FLAGS,
                                   CL_MEM_SIZE,
                                   CL_MEM_OFFSET,
                                   CL_MEM_MAP_COUNT,
                                   CL_MEM_PROPERTIES,
                                   CL_MEM_USES_SVM_POINTER,
                                   CL_MEM_REFERENCE_COUNT};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        printf("%jx ", (uintmax_t)number(memory, queries[i]));
    uint64_t pointer = number(memory, CL_MEM_HOST_PTR);
    printf("parent %d, host %jd\n",
           number(memory, CL_MEM_ASSOCIATED_MEMOBJECT) == (uintptr_t)parent,
           pointer && host ? (intmax_t)(pointer - (uintptr_t)host) : -(intmax_t)(pointer != 0));
}

static cl_mem part_of(cl_mem whole, cl_mem_flags flags, size_t origin, size_t size, cl_int *code) {
    return clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, size}, code);
}

static void queries(void) {
    static _Alignas(4096) char host[MOST];
    const cl_mem_flags all[] = {0,
                                CL_MEM_READ_WRITE,
                                CL_MEM_ALLOC_HOST_PTR,
                                CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY,
                                CL_MEM_COPY_HOST_PTR,
                                CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_READ_ONLY,
                                CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS,
                                CL_MEM_USE_HOST_PTR};
    for (const cl_mem_flags *it = all; it < all + sizeof all / sizeof *all; it++) {
        void *from = *it & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) ? host : NULL;
        cl_mem whole = clCreateBuffer(context, *it, MOST, from, NULL);
        describe(whole, NULL, *it & CL_MEM_USE_HOST_PTR ? host : NULL);
        cl_mem part = part_of(whole, 0, 1024, 100, NULL);
        describe(part, whole, *it & CL_MEM_USE_HOST_PTR ? host : NULL);
        describe(whole, NULL, *it & CL_MEM_USE_HOST_PTR ? host : NULL);
        check(clReleaseMemObject(whole));
        check(clReleaseMemObject(part));
    }
    describe(clCreateBufferWithProperties(context, (cl_mem_properties[]){0}, 0, 8, NULL, NULL),
             NULL, NULL);
}

static void refusals(void) {
    cl_mem whole = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 2048, 0, 0);
    cl_mem open = filled(2048);
    cl_int codes[9];
    char bytes[8];
    part_of(whole, 0, 1024, 1025, &codes[0]);
    part_of(whole, CL_MEM_HOST_READ_ONLY, 0, 8, &codes[1]);
    part_of(whole, CL_MEM_WRITE_ONLY, 0, 8, &codes[2]);
    part_of(whole, 0, 4, 8, &codes[3]);
    part_of(part_of(whole, 0, 0, 8, NULL), 0, 0, 4, &codes[4]);
    codes[5] = clEnqueueReadBuffer(queue, part_of(whole, 0, 0, 8, 0), 1, 0, 8, bytes, 0, 0, 0);
    codes[6] = clEnqueueReadBuffer(queue, open, CL_TRUE, 2044, 8, bytes, 0, NULL, NULL);
    clCreateBuffer(context, 0, 0, NULL, &codes[7]);
    clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 8, NULL, &codes[8]);
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        printf("%d\n", codes[i]);
}

static void step(cl_command_queue on, cl_kernel kernel, cl_mem to, cl_mem from, size_t count,
                 cl_event *chain) {
    cl_event before = *chain;
    cl_uint salt = (cl_uint)count;
    SET(kernel, 0, to);
    SET(kernel, 1, from);
    SET(kernel, 2, salt);
    check(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &count, NULL, before != NULL,
                                 before ? &before : NULL, chain));
    check(clFlush(on));
    if (before)
        check(clReleaseEvent(before));
}

static uint32_t sum_of(cl_command_queue on, cl_mem memory, size_t count, const cl_event *after) {
    uint32_t sum = 0, *numbers = clEnqueueMapBuffer(on, memory, CL_TRUE, CL_MAP_READ, 0, 4 * count,
                                                    1, after, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        sum = sum * 33 + numbers[i];
    check(clEnqueueUnmapMemObject(on, memory, numbers, 0, NULL, NULL));
    check(clFinish(on));
    return sum;
}

/* Launches on buffers of each kind and of odd sizes, across two queues. It leaves its sum. */
static void *mixture(void *data) {
    const size_t counts[] = {1, 31, 1000, 1024, 1057};
    uint32_t *state = data, sum = 0;
    cl_command_queue queues[] = {new_queue(), new_queue()};
    cl_kernel kernel = kernel_of(source, "blend");
    for (int round = 0; round < 30; round++) {
        size_t count = counts[next(state, 5)], size = 4 * count;
        uint32_t *host = calloc(1, size);
        cl_mem whole = filled(2 * MOST + 1024);
        cl_mem all[] = {filled(size), filled(size), part_of(whole, 0, 0, size, NULL),
                        part_of(whole, 0, 5120, size, NULL),
                        clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, host, NULL)};
        cl_event gate = has("gated") && round % 2 ? clCreateUserEvent(context, NULL) : NULL;
        cl_event chain = gate;
        if (gate)
            check(clRetainEvent(gate));
        for (int i = 0; i < 12; i++) {
            cl_mem to = all[next(state, 5)], from = all[next(state, 5)];
            step(queues[next(state, 2)], kernel, to, from, count, &chain);
        }
        if (gate) {
            check(clSetUserEventStatus(gate, CL_COMPLETE));
            check(clReleaseEvent(gate));
        }
        for (int i = 0; i < 5; i++)
            sum = sum * 7 + sum_of(queues[0], all[i], count, &chain);
        cl_ulong times[2];
        cl_command_type type;
        check(clGetEventProfilingInfo(chain, CL_PROFILING_COMMAND_START, 8, &times[0], NULL));
        check(clGetEventProfilingInfo(chain, CL_PROFILING_COMMAND_END, 8, &times[1], NULL));
        check(clGetEventInfo(chain, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
        check(times[0] > times[1] || type != CL_COMMAND_NDRANGE_KERNEL);
        check(clReleaseEvent(chain));
        for (int i = 0; i < 5; i++)
            check(clReleaseMemObject(all[i]));
        check(clReleaseMemObject(whole));
        free(host);
    }
    check(clReleaseCommandQueue(queues[0]));
    check(clReleaseCommandQueue(queues[1]));
    *state = sum;
    return NULL;
}

static void threads(void) {
    pthread_t all[THREADS];
    uint32_t states[THREADS];
    kernel_of(source, "blend");
    for (uint32_t i = 0; i < THREADS; i++) {
        states[i] = i;
        pthread_create(&all[i], NULL, mixture, &states[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(all[i], NULL);
        printf("%u\n", states[i]);
    }
}

static cl_mem tables[2000];
static pthread_barrier_t together;

static void *read_tables(void *kernel) {
    cl_mem out = filled(4);
    cl_event done = NULL;
    for (size_t i = 0; i < sizeof tables / sizeof(cl_mem); i++) {
        pthread_barrier_wait(&together);
        step(queue, kernel, out, tables[i], 1, &done);
    }
    printf("%u\n", sum_of(queue, out, 1, &done));
    return NULL;
}

/* Threads share a queue, and race to be the first whose kernel reads each buffer. */
static void shared_queue(void) {
    pthread_t all[THREADS];
    for (size_t i = 0; i < sizeof tables / sizeof(cl_mem); i++) {
        tables[i] = clCreateBuffer(context, 0, 4, NULL, NULL);
        check(clEnqueueFillBuffer(queue, tables[i], "", 1, 0, 4, 0, NULL, NULL));
    }
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, read_tables, kernel_of(source, "blend"));
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
    for (size_t i = 0; i < sizeof tables / sizeof(cl_mem); i++)
        check(clReleaseMemObject(tables[i]));
}

/* Its parameter is not const, and its memory cannot be written. */
static void read_only_host_memory(void) {
    void *host = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem from = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, 4000, host, NULL);
    cl_mem to = clCreateBuffer(context, 0, 4000, NULL, NULL);
    cl_event done = NULL;
    step(queue, kernel_of(source, "blend"), to, from, 1000, &done);
    printf("%u\n", sum_of(queue, to, 1000, &done));
}

/* A vector's member, an argument that is not used, and a read that waits for a later write. */
static void not_yet_written(void) {
    cl_mem out = clCreateBuffer(context, 0, 400, NULL, NULL);
    cl_mem unused = clCreateBuffer(context, 0, 400, NULL, NULL);
    cl_kernel kernel = kernel_of(source, "parts");
    size_t count = 100;
    unsigned char bytes[400];
    SET(kernel, 0, out);
    SET(kernel, 1, unused);
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_command_queue other = new_queue();
    check(clEnqueueReadBuffer(other, unused, CL_FALSE, 0, 400, bytes, 1, &gate, NULL));
    check(clEnqueueCopyBuffer(queue, out, unused, 0, 0, 400, 0, NULL, NULL));
    check(clFinish(queue));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(other));
    printf("%d\n", bytes[397]);
}

/* A vector behind a typedef, and a list of hits that is fetched even if it has none. */
static void written_in_part(void) {
    cl_mem out = clCreateBuffer(context, 0, 400, NULL, NULL);
    cl_mem hits = clCreateBuffer(context, 0, 400, NULL, NULL);
    cl_kernel kernel = kernel_of(source, "paint");
    cl_int hit = 0;
    unsigned char bytes[400];
    SET(kernel, 0, out);
    SET(kernel, 1, hits);
    SET(kernel, 2, hit);
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){100}, NULL, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, hits, CL_TRUE, 0, 400, bytes, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 400, bytes, 0, NULL, NULL));
    printf("%d\n", bytes[397]);
}

/* The host has one half of the memory while a kernel writes to the other. */
static void half_mapped(void) {
    cl_kernel kernel = kernel_of(source, "blend");
    cl_mem whole = filled(8192), to = part_of(whole, 0, 0, 4096, NULL);
    cl_mem from = part_of(whole, 0, 4096, 4096, NULL);
    cl_event done = NULL;
    void *mapped[2];
    for (int i = 0; i < 2; i++)
        mapped[i] = clEnqueueMapBuffer(queue, from, CL_TRUE, CL_MAP_READ, 0, 4096, 0, 0, 0, NULL);
    step(queue, kernel, to, from, 1024, &done);
    for (int i = 0; i < 2; i++)
        check(clEnqueueUnmapMemObject(queue, from, mapped[i], 0, NULL, NULL));
    step(queue, kernel, whole, whole, 2048, &done);
    printf("%u\n", sum_of(queue, to, 1024, &done));

    char *halves = clSVMAlloc(context, 0, 8192, 0);
    check(clEnqueueSVMMemFill(queue, halves, "", 1, 8192, 0, NULL, NULL));
    check(clSetKernelArgSVMPointer(kernel, 0, halves));
    check(clSetKernelArgSVMPointer(kernel, 1, halves));
    for (size_t i = 0; i < 2; i++) {
        check(clEnqueueSVMMap(queue, 1, i ? CL_MAP_WRITE : CL_MAP_READ, halves + 4096, 8, 0, 0, 0));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1024}, NULL, 0, NULL, NULL));
        check(clEnqueueSVMUnmap(queue, halves + 4096, 0, NULL, NULL));
    }
    check(clFinish(queue));
    clSVMFree(context, halves);
}

static pthread_mutex_t pool = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK return_to_pool(cl_mem memory, void *data) {
    (void)memory, (void)data;
    pthread_mutex_lock(&pool);
    pthread_mutex_unlock(&pool);
}

static void CL_CALLBACK return_svm_to_pool(cl_command_queue on, cl_uint count, void **pointers,
                                           void *data) {
    (void)on, (void)count;
    return_to_pool(NULL, data);
    clSVMFree(context, *pointers);
}

/* It launches while it has a lock for which a callback waits. */
static void under_a_lock(void) {
    cl_mem early = filled(4), late = filled(4);
    cl_kernel kernel = kernel_of(source, "spin");
    cl_uint rounds = 200000000; /* which outlast the host's next few calls */
    SET(kernel, 0, early);
    SET(kernel, 1, rounds);
    void *svm = has("of_svm") ? clSVMAlloc(context, 0, 4, 0) : NULL;
    cl_event gate = clCreateUserEvent(context, NULL), done = NULL;
    check(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    if (svm)
        check(clEnqueueSVMFree(queue, 1, &svm, return_svm_to_pool, NULL, 0, NULL, NULL));
    else
        check(clSetMemObjectDestructorCallback(early, return_to_pool, NULL));
    SET(kernel, 0, late);
    check(clReleaseMemObject(early));
    pthread_mutex_lock(&pool);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    step(queue, kernel_of(source, "blend"), late, late, 1, &done);
    pthread_mutex_unlock(&pool);
    printf("%u\n", sum_of(queue, late, 1, &done));
}

/* A launch is cancelled, and made again. */
static void cancelled(void) {
    cl_mem memory = clCreateBuffer(context, 0, 4000, NULL, NULL);
    cl_kernel kernel = kernel_of(source, "blend");
    cl_event gate = clCreateUserEvent(context, NULL), fill, first = NULL, second = NULL;
    check(clEnqueueFillBuffer(queue, memory, "", 1, 0, 4000, 1, &gate, &fill));
    step(queue, kernel, memory, memory, 1000, &first);
    check(clSetUserEventStatus(gate, -1));
    clFinish(queue);
    check(clEnqueueFillBuffer(queue, memory, "", 1, 0, 4000, 0, NULL, NULL));
    step(queue, kernel, memory, memory, 1000, &second);
    printf("%u\n", sum_of(queue, memory, 1000, &second));
}

static void svm(void) {
    cl_kernel kernel = kernel_of(source, "blend");
    for (cl_uint alignment = 0; alignment <= 128; alignment += 128) {
        size_t count = 333;
        uint32_t *to = clSVMAlloc(context, 0, 4 * count, alignment), zero = 0, result[333];
        uint32_t *from = clSVMAlloc(context, 0, 8 * count, alignment);
        check(clEnqueueSVMMemFill(queue, from, &zero, 4, 8 * count, 0, NULL, NULL));
        check(clSetKernelArgSVMPointer(kernel, 0, to));
        check(clSetKernelArgSVMPointer(kernel, 1, from + count));
        SET(kernel, 2, alignment);
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
        check(clEnqueueSVMMemcpy(queue, CL_TRUE, result, to, sizeof result, 0, NULL, NULL));
        cl_mem alias = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4 * count, to, NULL);
        describe(alias, NULL, to);
        check(clReleaseMemObject(alias));
        printf("%u %d\n", result[332], (int)((uintptr_t)to % 128));
        check(clEnqueueSVMFree(queue, 1, (void **)&to, NULL, NULL, 0, NULL, NULL));
        check(clFinish(queue));
        clSVMFree(context, from);
    }
}

static void images(void) {
    cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_mem buffer = clCreateBuffer(context, 0, 4096, NULL, NULL);
    cl_image_desc line = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1024};
    cl_image_desc plane = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    uint32_t pixels[1024] = {[1023] = 5}, back[1024];
    line.buffer = buffer;
    cl_mem alias = clCreateImage(context, 0, &format, &line, NULL, NULL);
    check(clEnqueueWriteImage(queue, alias, CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){1024, 1, 1}, 0,
                              0, pixels, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof back, back, 0, NULL, NULL));
    printf("%u %jx %d\n", back[1023], (uintmax_t)number(alias, CL_MEM_FLAGS),
           number(alias, CL_MEM_ASSOCIATED_MEMOBJECT) == (uintptr_t)buffer);
    describe(clCreateImage(context, 0, &format, &plane, NULL, NULL), NULL, NULL);
}

static void CL_CALLBACK count_end(cl_mem memory, void *ended) {
    (void)memory;
    ++*(atomic_int *)ended;
}

/* More than can have pages at once, and one that is too large to be staged. */
static void many(void) {
    static cl_mem all[9000];
    static atomic_int ended;
    cl_kernel kernel = kernel_of(source, "blend");
    cl_event done = NULL;
    cl_mem large = filled(5 << 20);
    for (size_t i = 0; i < 9000; i++)
        check(clSetMemObjectDestructorCallback(all[i] = filled(4), count_end, &ended));
    step(queue, kernel, all[8999], all[0], 1, &done);
    step(queue, kernel, large, all[8999], 1, &done);
    printf("%u\n", sum_of(queue, large, 5 << 18, &done));
    check(clReleaseEvent(done));
    check(clReleaseKernel(kernel));
    for (size_t i = 0; i < 9000; i++)
        check(clReleaseMemObject(all[i]));
    while (ended < 9000)
        usleep(1000);
}

int main(int count, char **words) {
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"written_in_part", written_in_part},
                 {"half_mapped", half_mapped},
                 {"under_a_lock", under_a_lock},
                 {"cancelled", cancelled},
                 {"shared_queue", shared_queue},
                 {"queries", queries},
                 {"refusals", refusals},
                 {"threads", threads},
                 {"read_only", read_only_host_memory},
                 {"svm", svm},
                 {"not_yet_written", not_yet_written},
                 {"images", images},
                 {"many", many}};
    (void)count;
    set_up(words);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (has(cases[i].name))
            cases[i].run();
    }
    if (has("mixture")) {
        mixture(&seed);
        printf("%u\n", seed);
    }
    return 0;
}
