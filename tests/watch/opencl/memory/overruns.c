/* overruns CASE [WORD...]: kernels that leave their memory, and their sound twins. */
#include "scene.h"

#include <signal.h>
#include <sys/mman.h>

static const char source[] =
    "typedef struct { float x, y, z; } point;\n"
    "kernel void store(global float *out, long shift, long stride) {\n"
    "    out[get_global_id(0) * stride + shift] = 1;\n"
    "}\n"
    "kernel void load(global const float *in, long shift, global float *sink) {\n"
    "    sink[get_global_id(0)] = in[get_global_id(0) + shift];\n"
    "}\n"
    "kernel void pick(global const float *in, long shift, global float *sink) {\n"
    "    long i = get_global_id(0);\n"
    "    sink[i] = in[i - (i == 400) * shift];\n"
    "}\n"
    "kernel void add(global float *sums) { sums[get_global_id(0)] += 1; }\n"
    "kernel void slow(global uint *out, int index) {\n"
    "    uint sum = 0;\n"
    "    for (uint i = 0; i < 200000000; i++) sum = sum * 3 ^ i;\n"
    "    out[index] = sum;\n"
    "}\n"
    "kernel void move(global point *points) { points[get_global_id(0)].z = 1; }\n"
    "kernel void chase(global ulong *table, long index) { ((global int *)table[0])[index] = 1; }\n";

enum {
    COUNT = 1000,
    BYTES = COUNT * sizeof(float)
};

static float host[4 * COUNT];

/* The words choose what holds the floats. */
static void give(cl_kernel kernel, size_t size) {
    cl_mem memory;
    if (has("svm")) {
        void *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0); /* LINE svm */
        check(clSetKernelArgSVMPointer(kernel, 0, svm));
        return;
    }
    if (has("sub")) {
        cl_mem whole = filled(sizeof host);
        cl_buffer_region part = {4096, size};
        memory = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, 0); /* LINE sub */
    } else if (has("host")) {
        memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, host + 1024, 0); /* LINE host */
    } else {
        memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, NULL); /* LINE plain */
    }
    SET(kernel, 0, memory);
}

static cl_kernel store(size_t size, cl_long shift, cl_long stride) {
    cl_kernel kernel = kernel_of(source, "store");
    give(kernel, size);
    SET(kernel, 1, shift);
    SET(kernel, 2, stride);
    return kernel;
}

static cl_kernel load(size_t size, cl_long shift) {
    cl_kernel kernel = kernel_of(source, has("sentinel") ? "pick" : "load");
    cl_mem sink = filled(sizeof host);
    give(kernel, size);
    SET(kernel, 1, shift);
    SET(kernel, 2, sink);
    return kernel;
}

static void run(cl_kernel kernel, size_t items) {
    const size_t *local = has("one_group") ? &items : NULL; /* so that no thread passes unseen */
    check(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &items, local, 0, 0, 0)); /* LINE launch */
}

static void run_on(const char *name, cl_mem memory, size_t items) {
    cl_kernel kernel = kernel_of(source, name);
    SET(kernel, 0, memory);
    run(kernel, items);
}

static cl_mem fresh(size_t size) {
    return clCreateBuffer(context, 0, size, NULL, NULL); /* LINE fresh */
}

static float *map(cl_mem memory, cl_map_flags how) {
    return clEnqueueMapBuffer(queue, memory, CL_TRUE, how, 0, BYTES, 0, 0, 0, 0); /* LINE map */
}

/* No launch gets a close look while a user event is open. */
static void held_back(void) {
    cl_event gate = clCreateUserEvent(context, NULL), ends[3];
    cl_mem memory = filled(BYTES);
    cl_kernel kernel = store(BYTES, 0, 1), add = kernel_of(source, "add");
    size_t items = COUNT, more = has("sound") ? COUNT : 1024;
    SET(kernel, 0, memory);
    SET(add, 0, memory);
    check(clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, NULL, 1, &gate, &ends[0]));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &more, 0, 1, ends, ends + 1)); /* LINE held */
    check(clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, NULL, 1, &ends[1], &ends[2]));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clWaitForEvents(1, &ends[2]));
}

/* While its launch runs, the host makes a call that only seems to wait for it. */
static void not_awaited(void) {
    cl_command_queue own = new_queue();
    cl_event gate = clCreateUserEvent(context, NULL), end;
    cl_mem memory = filled(BYTES);
    cl_kernel kernel = kernel_of(source, "slow"), add = kernel_of(source, "add");
    cl_int index = COUNT - has("sound");
    SET(kernel, 0, memory);
    SET(kernel, 1, index);
    SET(add, 0, memory);
    check(clEnqueueTask(own, kernel, 0, NULL, &end)); /* LINE slow */
    if (has("unordered"))
        check(clEnqueueReadBuffer(own, filled(4), CL_TRUE, 0, 4, host, 0, NULL, NULL));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(has("unordered") ? clFinish(own) : clReleaseCommandQueue(own));
    check(clEnqueueTask(queue, add, 1, &end, NULL));
}

static void late(void) {
    cl_kernel kernel = store(BYTES, 0, 1);
    for (cl_long round = 0; round < 5000; round++) {
        cl_long shift = round == 4321 && !has("sound");
        SET(kernel, 1, shift);
        run(kernel, COUNT);
    }
}

static void through_a_stored_pointer(void) {
    cl_kernel kernel = kernel_of(source, "chase");
    void *table = clSVMAlloc(context, 0, sizeof table, 0);
    void *numbers = clSVMAlloc(context, 0, 40, 0); /* LINE numbers */
    cl_long index = has("sound") ? 9 : 10;
    check(clEnqueueSVMMemcpy(queue, CL_TRUE, table, &numbers, sizeof numbers, 0, NULL, NULL));
    check(clSetKernelArgSVMPointer(kernel, 0, table));
    check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof numbers, &numbers));
    SET(kernel, 1, index);
    run(kernel, 1);
}

static void by_the_host(void) {
    cl_mem memory = fresh(BYTES);
    float *mapped = map(memory, CL_MAP_WRITE);
    memset(mapped, 0, has("sound") ? BYTES : BYTES + 8);
    check(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL)); /* LINE unmap */
    run_on("add", memory, COUNT);
}

static void mapped(cl_map_flags how) {
    cl_mem memory = filled(BYTES);
    float *floats = map(memory, how);
    if (has("sound"))
        check(clEnqueueUnmapMemObject(queue, memory, floats, 0, NULL, NULL));
    run_on("add", memory, COUNT);
}

static void read_fresh(void) {
    cl_mem from = has("sound") ? filled(BYTES) : fresh(BYTES), to = fresh(BYTES);
    if (!has("only_transfers"))
        store(BYTES, 0, 1); /* which it forgets to launch */
    check(clEnqueueCopyBuffer(queue, from, to, 0, 0, BYTES, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, BYTES, host, 0, NULL, NULL)); /* LINE read */
}

static void CL_CALLBACK ignore(cl_mem memory, void *data) {
    (void)memory, (void)data;
}

static void release_with_destructors(void) {
    cl_mem memory = fresh(4);
    for (int i = 0; i < 2; i++)
        check(clSetMemObjectDestructorCallback(memory, ignore, NULL));
    check(clRetainMemObject(memory));
    for (int i = 0; i < 2; i++)
        check(clReleaseMemObject(memory));
}

static char *own_page;

static void open_own_page(int number) {
    (void)number;
    mprotect(own_page, 1, PROT_READ | PROT_WRITE); /* NOLINT(*signal-handler,cert-sig30-c) */
}

/* As a garbage collector does, with a handler from before the first launch or from after it. */
static void with_own_handler(void) {
    cl_kernel kernel = store(BYTES, 0, 1);
    if (has("later"))
        run(kernel, 1);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = open_own_page}, NULL);
    own_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    run(kernel, COUNT);
    *(volatile char *)own_page = 1;
}

static void with_signals_blocked(void) {
    cl_kernel kernel = kernel_of(source, "add");
    give(kernel, BYTES);
    run(kernel, COUNT);
}

int main(int count, char **words) {
    sigset_t all;
    sigfillset(&all);
    if (count > 1 && strcmp(words[1], "blocked") == 0)
        sigprocmask(SIG_BLOCK, &all, NULL);
    set_up(words);
    int bad = !has("sound");
    if (has("after_destructors"))
        release_with_destructors();
    if (has("rounded"))
        run(store(BYTES, 0, 1), bad ? 1024 : COUNT);
    if (has("one_past"))
        run(store(BYTES, bad, 1), COUNT);
    if (has("before"))
        run(store(BYTES, bad ? -3 : 0, 1), COUNT);
    if (has("in_elements"))
        run(store(bad ? COUNT : BYTES, 0, 1), COUNT);
    if (has("wild"))
        run(store(BYTES, 0, bad ? 1 << 26 : 1), COUNT);
    if (has("read_one_past"))
        run(load(BYTES, bad), COUNT);
    if (has("read_before"))
        run(load(BYTES, -bad), COUNT);
    if (has("sentinel"))
        run(load(BYTES, 400 + bad), 401);
    if (has("as_halves"))
        run(store(bad ? BYTES / 2 : BYTES, 0, 1), COUNT);
    if (has("twice_too_many"))
        run(store(BYTES, 0, 1), bad ? 1900 : COUNT);
    if (has("read_a_row_past"))
        run(load(4096, bad ? 64 : 0), 1024);
    if (has("points"))
        run_on("move", filled(1200), bad ? 102 : 100);
    if (has("unwritten"))
        run_on("add", bad ? fresh(BYTES) : filled(BYTES), COUNT);
    if (has("read_fresh"))
        read_fresh();
    if (has("write_mapped") || has("read_mapped"))
        mapped(has("read_mapped") ? CL_MAP_READ : CL_MAP_WRITE);
    if (has("held_back"))
        held_back();
    if (has("not_awaited"))
        not_awaited();
    if (has("late"))
        late();
    if (has("stored_pointer"))
        through_a_stored_pointer();
    if (has("by_the_host"))
        by_the_host();
    if (has("own_handler"))
        with_own_handler();
    if (has("blocked"))
        with_signals_blocked();
    check(clFinish(queue));
    return 0;
}
