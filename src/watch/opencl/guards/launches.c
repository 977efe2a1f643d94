#include "watch/opencl/guards/launches.h"

#include "base/numbers.h"
#include "watch/opencl/guards/contents.h"
#include "watch/opencl/guards/look.h"
#include "watch/opencl/guards/quiet.h"
#include "watch/opencl/guards/records.h"
#include "watch/opencl/kernels.h"
#include "watch/peek.h"

#include <stdlib.h>

enum {
    LONGEST_DIGESTED = 64
};

static gwi_cl_argument *argument_of_this_call(cl_uint index) {
    gwi_cl_kernel *kernel = gwi_cl_current_call()->details;
    return kernel && index < kernel->signature.count ? &kernel->arguments[index] : NULL;
}

/* Where the driver does not tell the parameter's type, a value that is a buffer's handle is one. */
static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value) {
    cl_int code = DRIVER->clSetKernelArg(kernel, index, size, value);
    cl_mem memory = NULL;
    if (code != CL_SUCCESS)
        return code;
    gwi_cl_note_use_of_a_kernel();
    if (value && size == sizeof(cl_mem))
        memcpy(&memory, value, size);
    gwi_cl_argument *it = argument_of_this_call(index);
    if (!it)
        return code;
    const gwi_cl_kernel *details = gwi_cl_current_call()->details;
    gwi_kind kind = details->signature.parameters[index].kind;
    it->memory = kind == GWI_BUFFER || kind == GWI_ANY ? memory : NULL;
    it->svm = NULL;
    it->digest = value ? gwi_mix(0, value, gwi_min(size, LONGEST_DIGESTED)) : size;
    return code;
}

static cl_int CL_API_CALL set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
    cl_int code = DRIVER->clSetKernelArgSVMPointer(kernel, index, pointer);
    gwi_cl_argument *it = code == CL_SUCCESS ? argument_of_this_call(index) : NULL;
    if (it) {
        it->memory = NULL;
        it->svm = pointer;
        it->digest = 0;
    }
    return code;
}

/* A pointer does not say how much of its SVM is the kernel's, and the host may map the rest. */
static void note_state(gwi_cl_operand *it) {
    gwi_cl_view used = it->use.view;
    if (used.origin == GWI_CL_OF_SVM)
        used.size = 1;
    gwi_cl_lock_guarded();
    for (const gwi_cl_map *map = it->root->maps; map && !it->map.writes; map = map->next) {
        if (gwi_cl_views_meet(map->view, used))
            it->map = *map;
    }
    it->was_written = it->root->was_written;
    it->root->was_written = true;
    gwi_cl_unlock_guarded();
}

static void add_operand(gwi_cl_launch *launch, const gwi_cl_kernel *kernel, uint16_t index) {
    const gwi_cl_argument *argument = &kernel->arguments[index];
    gwi_cl_guarded *given = argument->memory ? gwi_cl_find_guarded(argument->memory)
                            : argument->svm  ? gwi_cl_find_guarded_svm(argument->svm)
                                             : NULL;
    uint64_t offset = given && argument->svm ? (uint64_t)(argument->svm - given->start) : 0;
    if (!given || given->view.origin == GWI_CL_OF_IMAGE || offset > given->view.size) {
        launch->may_await_host = launch->may_await_host || argument->svm;
        launch->digest = gwi_mix(launch->digest, &argument->digest, sizeof argument->digest);
        gwi_cl_drop_guarded(given);
        return;
    }
    gwi_cl_operand *it = &launch->operands[launch->count++];
    *it = (gwi_cl_operand){.given = given, .root = given->root, .use = launch->model};
    it->use.argument = index;
    it->use.declaration = argument->declaration;
    it->use.may_write =
        !argument->is_constant && !(argument->qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    it->use.view = given->view;
    it->use.view.offset += offset;
    it->use.view.size -= offset;
    note_state(it);
    bool is_polled = argument->qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE ||
                     strstr(kernel->signature.parameters[index].declaration, "atomic_");
    launch->may_await_host = launch->may_await_host || it->map.writes ||
                             gwi_cl_is_fine_grained(it->root) ||
                             (is_polled && it->root->view.origin == GWI_CL_OF_HOST_POINTER);
    uint64_t traits[] = {it->use.view.size, it->use.view.origin, it->was_written, !it->map.pointer};
    launch->digest = gwi_mix(launch->digest, traits, sizeof traits);
}

static void note_shape(gwi_cl_launch *launch) {
    size_t global[3] = {1, 1, 1}, first_item = 0;
    if (launch->global && launch->dimensions <= 3)
        gwi_peek_again(global, launch->global, launch->dimensions * sizeof(size_t));
    if (launch->offset && launch->dimensions == 1)
        gwi_peek_again(&first_item, launch->offset, sizeof first_item);
    for (size_t d = 0; d < GWI_COUNT(global); d++)
        launch->model.global[d] = global[d];
    launch->model.first_item = first_item;
    uint64_t traits[] = {launch->model.site, launch->model.kernel, global[0], global[1], global[2],
                         first_item};
    launch->digest = gwi_mix(0, traits, sizeof traits);
}

static void report_maps(const gwi_cl_launch *launch) {
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->map.writes)
            gwi_cl_report_mapped(&it->use, &it->map);
    }
}

/* A launch that the layer finds fault with, or knows nothing of, goes to the driver as it is. */
static cl_int launch_kernel(gwi_cl_launch *launch) {
    const gwi_cl_call *call = gwi_cl_current_call();
    const gwi_cl_kernel *kernel = call->flight ? call->details : NULL;
    if (!kernel ||
        !(launch->operands = calloc(kernel->signature.count + 1, sizeof(gwi_cl_operand)))) {
        cl_int code = gwi_cl_enqueue(launch);
        if (code == CL_SUCCESS)
            gwi_cl_note_unseen_launch();
        return code;
    }
    launch->model = (gwi_cl_use){.site = gwi_current_site(),
                                 .kernel = kernel->name,
                                 .argument = GWI_CL_INDIRECT,
                                 .may_write = true,
                                 .is_unordered = call->first.is_unordered,
                                 .queue = launch->queue,
                                 .handle = launch->kernel,
                                 .flight = call->flight};
    note_shape(launch);
    for (uint16_t i = 0; i < kernel->signature.count && i < GWI_CL_INDIRECT; i++)
        add_operand(launch, kernel, i);
    bool knows_order = gwi_cl_knows_order();
    cl_int code = gw_failed(call->mistake) ? gwi_cl_enqueue(launch) : gwi_cl_launch_guarded(launch);
    if (code == CL_SUCCESS && knows_order)
        report_maps(launch);
    GWI_CL_EACH_OPERAND (it, launch)
        gwi_cl_drop_guarded(it->given);
    free(launch->operands);
    return code;
}

static cl_int CL_API_CALL launch_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, cl_uint wait_count,
                                       const cl_event *wait_list, cl_event *event) {
    return launch_kernel(&(gwi_cl_launch){.queue = queue,
                                          .kernel = kernel,
                                          .dimensions = dimensions,
                                          .offset = offset,
                                          .global = global,
                                          .local = local,
                                          .wait_count = wait_count,
                                          .wait_list = wait_list,
                                          .event = event});
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                      const cl_event *wait_list, cl_event *event) {
    return launch_kernel(&(gwi_cl_launch){.queue = queue,
                                          .kernel = kernel,
                                          .wait_count = wait_count,
                                          .wait_list = wait_list,
                                          .event = event,
                                          .is_task = true});
}

void gwi_cl_install_launches(cl_icd_dispatch *table) {
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_svm_argument;
    table->clEnqueueNDRangeKernel = launch_range;
    table->clEnqueueTask = launch_task;
}
