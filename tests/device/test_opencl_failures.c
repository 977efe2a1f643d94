/* Failures that PoCL cannot be made to have. Entries of the library's table of OpenCL functions are
 * replaced, and stand in for a GPU's driver; all other calls reach PoCL. */
#include "device/fixture.h"

#include "device/history.h"
#include "device/opencl/parts.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    OUT_OF_RESOURCES = -5,
    INVALID_COMMAND_QUEUE = -36,
    INVALID_PROGRAM_EXECUTABLE = -45,
    INVALID_ARG_SIZE = -51
};

static gwi_opencl real, *table;
static int failing_waits;
static cl_int wait_code;

static cl_int failing_finish(cl_command_queue queue) {
    cl_int code = real.clFinish(queue);
    return failing_waits-- > 0 ? wait_code : code;
}

static void launch_then_fail_waits(int count, cl_int code) {
    gw_program *program = new_program("kernel void first() {}\nkernel void second() {}\n");
    assert_ok(gw_launch(kernel_of(program, "first"), gw_shape_1d(1, 1), NULL, 0));
    assert_ok(gw_launch(kernel_of(program, "second"), gw_shape_1d(1, 1), NULL, 0));
    failing_waits = count;
    wait_code = code;
    table->clFinish = failing_finish;
}

TEST(a_queue_that_is_lost_poisons_the_device) {
    launch_then_fail_waits(100, INVALID_COMMAND_QUEUE);
    gw_status fault = gw_device_sync(device);
    assert_status(fault, GW_API_OPENCL, INVALID_COMMAND_QUEUE);
    assert_fact(fault, "launches", "first, second");
    gw_buffer *buffer;
    gw_status later = gw_buffer_alloc(device, 4, &buffer);
    assert_rule(later, "poisoned-context");
    assert_fact(gw_cause(later), "launches", "first, second");
    *table = real;
}

TEST(a_failure_that_passes_names_the_launches_and_poisons_nothing) {
    launch_then_fail_waits(1, OUT_OF_RESOURCES);
    assert_fact(gw_device_sync(device), "launches", "first, second");
    assert_ok(gw_device_sync(device));
    *table = real;
}

static cl_int failing_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local,
                             cl_uint count, const cl_event *events, cl_event *event) {
    (void)queue, (void)kernel, (void)dimensions, (void)offset, (void)global, (void)local;
    (void)count, (void)events, (void)event;
    return OUT_OF_RESOURCES;
}

static gw_status launch_that_fails(int waits_that_fail) {
    gw_kernel *third = kernel_of(new_program("kernel void third() {}"), "third");
    launch_then_fail_waits(waits_that_fail, INVALID_COMMAND_QUEUE);
    table->clEnqueueNDRangeKernel = failing_launch;
    gw_status status = gw_launch(third, gw_shape_1d(1, 1), NULL, 0);
    *table = real;
    return status;
}

TEST(a_launch_that_meets_an_earlier_fault_is_not_blamed) {
    gw_status fault = launch_that_fails(100);
    assert_fact(fault, "launches", "first, second");
    assert_fact(fault, "kernel", "");
    assert_rule(gw_device_sync(device), "poisoned-context");
}

TEST(a_launch_that_fails_on_a_sound_queue_is_blamed) {
    gw_status refusal = launch_that_fails(0);
    assert_fact(refusal, "kernel", "third");
    assert_fact(refusal, "launches", "");
    assert_ok(gw_device_sync(device));
}

static cl_int with_a_low_limit(cl_kernel kernel, cl_device_id id, cl_uint name, size_t size,
                               void *value, size_t *needed) {
    cl_int code = real.clGetKernelWorkGroupInfo(kernel, id, name, size, value, needed);
    if (name == GWI_CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = 4;
    return code;
}

TEST(a_required_size_outranks_a_cautious_limit) {
    gw_program *program =
        new_program("__attribute__((reqd_work_group_size(8, 1, 1))) kernel void fixed() {}\n"
                    "kernel void loose() {}\n");
    table->clGetKernelWorkGroupInfo = with_a_low_limit;
    gw_kernel *fixed = kernel_of(program, "fixed"), *loose = kernel_of(program, "loose");
    *table = real;
    assert_ok(gw_launch(fixed, gw_shape_1d(8, 8), NULL, 0));
    assert_rule(gw_launch(loose, gw_shape_1d(8, 8), NULL, 0), "launch-group-limit");
}

static cl_int refuse_names(cl_program program, cl_uint name, size_t size, void *value,
                           size_t *needed) {
    return name == GWI_CL_PROGRAM_KERNEL_NAMES
               ? INVALID_PROGRAM_EXECUTABLE
               : real.clGetProgramInfo(program, name, size, value, needed);
}

TEST(a_program_without_kernels_is_not_asked_for_their_names) {
    gw_kernel *kernel;
    table->clGetProgramInfo = refuse_names;
    gw_program *program = new_program("int helper(void) { return 1; }");
    *table = real;
    assert_why(gw_program_kernel(program, "helper", &kernel), "none at all");
}

static const char with_a_struct[] = "typedef struct { int words[75]; } wide;\n"
                                    "kernel void take(wide all) {}\n";
static int refusals, builds;

static cl_int take_only_300(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    refusals += size != 300;
    return size == 300 ? real.clSetKernelArg(kernel, index, size, value) : INVALID_ARG_SIZE;
}

static cl_int counted_build(cl_program program, cl_uint count, const cl_device_id *ids,
                            const char *options, void (*notify)(cl_program, void *), void *user) {
    builds++;
    return real.clBuildProgram(program, count, ids, options, notify, user);
}

static gw_kernel *launch_on_a_strict_driver(const char *driver) {
    int words[75] = {0};
    snprintf(device->listing.driver, sizeof device->listing.driver, "%s", driver);
    refusals = builds = 0;
    table->clSetKernelArg = take_only_300;
    table->clBuildProgram = counted_build;
    gw_kernel *kernel = kernel_of(new_program(with_a_struct), "take");
    assert_ok(LAUNCH(kernel, gw_shape_1d(1, 1), GW_ARG_VALUE(words)));
    return kernel;
}

TEST(a_correct_launch_with_a_struct_makes_no_call_that_fails) {
    launch_on_a_strict_driver("a driver that gpuwhy does not know");
    *table = real;
    assert_int_equal(refusals, 0);
}

TEST(a_strict_driver_costs_a_second_build_only_after_it_refuses_a_size) {
    gw_kernel *kernel = launch_on_a_strict_driver("rusticl");
    assert_int_equal(builds, 1);
    gw_status status = LAUNCH(kernel, gw_shape_1d(1, 1), U32(0));
    *table = real;
    assert_why(status, "(`wide all`) takes 300 bytes, and was given 4");
    assert_int_equal(refusals, 1);
}

TEST(very_many_kernels_are_counted_when_they_cannot_be_named) {
    char source[2048] = "", name[16];
    for (int i = 0; i < GWI_MOST_LAUNCHED + 3; i++)
        sprintf(strchr(source, 0), "kernel void k%d() {}\n", i);
    gw_program *program = new_program(source);
    gwi_history history = {0};
    for (int i = 0; i < GWI_MOST_LAUNCHED + 3; i++) {
        sprintf(name, "k%d", i);
        gw_kernel *kernel = kernel_of(program, name);
        gwi_add_launch(&history, kernel, gwi_history_slot(&history, kernel));
    }
    gw_status fault = gw_make(GW_API_OPENCL, OUT_OF_RESOURCES);
    gwi_name_launches(&history, fault);
    assert_why(fault, "k30, k31 and 3 more");
}

static gw_device *late_device;
static gw_buffer *late_buffer;

static cl_int crash(cl_command_queue queue) {
    (void)queue;
    abort();
}

/* It was added before the driver started, so it runs after the driver's own exit handlers. */
static void close_late(void) {
    table->clFinish = table->clReleaseCommandQueue = crash;
    gw_buffer_free(late_buffer);
    if (gw_failed(gw_device_close(late_device)))
        _exit(1);
}

int main(void) {
    atexit(close_late);
    GW_MUST(gw_device_open(NULL, &late_device));
    GW_MUST(gw_buffer_alloc(late_device, 4, &late_buffer));
    table = gwi_opencl_library.table;
    real = *table;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_queue_that_is_lost_poisons_the_device),
        DEVICE_TEST(a_failure_that_passes_names_the_launches_and_poisons_nothing),
        DEVICE_TEST(a_launch_that_meets_an_earlier_fault_is_not_blamed),
        DEVICE_TEST(a_launch_that_fails_on_a_sound_queue_is_blamed),
        DEVICE_TEST(a_required_size_outranks_a_cautious_limit),
        DEVICE_TEST(a_program_without_kernels_is_not_asked_for_their_names),
        DEVICE_TEST(a_correct_launch_with_a_struct_makes_no_call_that_fails),
        DEVICE_TEST(a_strict_driver_costs_a_second_build_only_after_it_refuses_a_size),
        DEVICE_TEST(very_many_kernels_are_counted_when_they_cannot_be_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
