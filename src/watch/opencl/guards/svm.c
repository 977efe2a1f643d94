#include "watch/opencl/guards/svm.h"

#include "watch/opencl/guards/buffers.h"
#include "watch/opencl/guards/faults.h"
#include "watch/opencl/guards/pages.h"
#include "watch/opencl/guards/quiet.h"
#include "watch/opencl/guards/used.h"

/* The driver frees it once no readback needs it. */
static void forget(gwi_cl_guarded *it) {
    gwi_cl_check_pages(it);
    gwi_cl_unlist_guarded(it);
    if (it->guards == GWI_CL_PAGES)
        gwi_cl_lift_pages(it);
    gwi_cl_count_atomic_svm(it->flags & CL_MEM_SVM_ATOMICS ? -1 : 0);
    DRIVER->clRetainContext(it->context);
    gwi_cl_drop_guarded(it);
}

static void lay_out(gwi_cl_guarded *it, gwi_cl_limits limits) {
    it->was_written = it->host_had_it = true;
    gwi_cl_count_atomic_svm(it->flags & CL_MEM_SVM_ATOMICS ? 1 : 0);
    if (limits.guards == GWI_CL_PAGES && gwi_cl_lay_out_svm(it, limits.alignment)) {
        gwi_cl_catch_faults();
        return;
    }
    it->guards = GWI_CL_BYTES;
    it->start = (char *)it->allocation + GWI_CL_PAD;
    it->all = (gwi_cl_range){it->allocation, it->start + it->view.size + GWI_CL_PAD};
}

static void *CL_API_CALL allocate(cl_context context, cl_svm_mem_flags flags, size_t size,
                                  cl_uint alignment) {
    gwi_cl_limits limits = gwi_cl_limits_of(context);
    limits.alignment = alignment > limits.alignment ? alignment : limits.alignment;
    size_t added =
        limits.guards == GWI_CL_PAGES ? gwi_cl_size_with_pages(0) : (size_t)2 * GWI_CL_PAD;
    bool fits = limits.guards != GWI_CL_NO_GUARDS && GWI_CL_PAD % limits.alignment == 0 &&
                size > 0 && size <= limits.largest && limits.largest - size >= added;
    gwi_cl_guarded *it = fits ? gwi_cl_new_root(context, flags, size, GWI_CL_OF_SVM) : NULL;
    if (it && (it->allocation = DRIVER->clSVMAlloc(context, flags, size + added, alignment))) {
        lay_out(it, limits);
        if (gwi_cl_list_guarded(it))
            return it->start;
        forget(it);
    } else {
        gwi_cl_drop_guarded(it);
    }
    void *made = DRIVER->clSVMAlloc(context, flags, size, alignment);
    gwi_run->unguarded[GWI_UNGUARDED_BUFFER] += made != NULL;
    gwi_cl_count_atomic_svm(made && flags & CL_MEM_SVM_ATOMICS ? 1 : 0);
    return made;
}

static void CL_API_CALL free_svm(cl_context context, void *pointer) {
    gwi_cl_guarded *it = gwi_cl_find_guarded_svm(pointer);
    if (it && it->start == pointer)
        forget(it);
    else
        DRIVER->clSVMFree(context, pointer);
    gwi_cl_drop_guarded(it);
}

static void CL_CALLBACK free_all(cl_command_queue queue, cl_uint count, void **pointers,
                                 void *context) {
    (void)queue;
    for (cl_uint i = 0; i < count; i++)
        free_svm(context, pointers[i]);
}

static cl_int CL_API_CALL enqueue_free(cl_command_queue queue, cl_uint count, void **pointers,
                                       gwi_cl_free_callback function, void *data,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event) {
    if (function)
        gwi_cl_note_programs_function(queue);
    else if (ASK(data, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT))
        function = free_all;
    return DRIVER->clEnqueueSVMFree(queue, count, pointers, function, data, wait_count, wait_list,
                                    event);
}

void gwi_cl_install_svm(cl_icd_dispatch *table) {
    table->clSVMAlloc = allocate;
    table->clSVMFree = free_svm;
    table->clEnqueueSVMFree = enqueue_free;
}
