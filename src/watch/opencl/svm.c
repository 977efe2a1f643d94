/* Shared virtual memory. */
#include "base/numbers.h"
#include "watch/opencl/facts.h"

static gw_status check_svm_support(uint64_t capabilities, cl_svm_mem_flags flags) {
    static const char query[] = "CL_DEVICE_SVM_CAPABILITIES";
    GWI_TRY(gwi_cl_check_support(capabilities != 0, "shared virtual memory", query));
    GWI_TRY(gwi_cl_check_support(!(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) ||
                                     capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
                                 "fine-grained SVM buffers", query));
    return gwi_cl_check_support(!(flags & CL_MEM_SVM_ATOMICS) ||
                                    capabilities & CL_DEVICE_SVM_ATOMICS,
                                "SVM atomics", query);
}

static gw_status check_allocation(gwi_cl_call *call, cl_context context, cl_svm_mem_flags flags,
                                  size_t size, cl_uint alignment) {
    call->size = size;
    NEED(CONTEXT, context);
    if (call->code == 0)
        return gw_ok();
    GWI_TRY(gwi_cl_check_known_flags(flags, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY |
                                                CL_MEM_WRITE_ONLY | CL_MEM_SVM_FINE_GRAIN_BUFFER |
                                                CL_MEM_SVM_ATOMICS));
    GWI_TRY(gwi_cl_check_flags(flags));
    GWI_TRY(check_svm_support(gwi_cl_context_number(context, CL_DEVICE_SVM_CAPABILITIES), flags));
    GWI_TRY(gwi_cl_check_buffer_size(size,
                                     gwi_cl_context_number(context, CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
    return gwi_cl_check_svm_alignment(alignment);
}

/* The call has no status, so the record takes the one that the rule has for other calls. */
static gw_status explain_null(gwi_cl_call *call, gw_status mistake, size_t size) {
    if (mistake.code == 0)
        mistake = gw_set_requested(gw_make(GW_API_OPENCL, CL_MEM_OBJECT_ALLOCATION_FAILURE), size);
    call->code = mistake.code;
    return gwi_add_why(mistake, "the call returned NULL, and has no status of its own");
}

static void *CL_API_CALL watched_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                            cl_uint alignment) {
    GWI_MAKE_ROOM(void *, clSVMAlloc, context, flags, size, alignment);
    void *made = NULL;
    if (gwi_cl_injects && gwi_cl_refuse_bytes("clSVMAlloc", context, size) != 0)
        return NULL;
    GWI_FRAME(clSVMAlloc,
              (early = check_allocation(call, context, flags, size, alignment),
               call->code ? explain_null(call, early, size) : early),
              call->code =
                  (made = CL->clSVMAlloc(context, flags, size, alignment)) ? 0 : CL_INVALID_CONTEXT,
              gwi_cl_add_svm(made, size));
    return made;
}

static gw_status check_start(const gwi_cl_call *call, const char *role, void *pointer) {
    gwi_cl_allocation found = {0};
    bool known = gwi_cl_find_svm(pointer, &found);
    if (!pointer || call->code != 0 || (!known && !gwi_cl_knows_all()))
        return gw_ok();
    return gwi_cl_check_svm_pointer(role, pointer, known, (uintptr_t)pointer - found.start);
}

/* It is forgotten before the driver has it, since another thread may get the address at once. */
static gw_status check_free(const gwi_cl_call *call, const char *role, void *pointer) {
    GWI_TRY(check_start(call, role, pointer));
    if (call->code == 0)
        gwi_cl_remove_svm(pointer);
    return gw_ok();
}

static void CL_API_CALL watched_clSVMFree(cl_context context, void *pointer) {
    if (gwi_lacks_room()) {
        GWI_WITH_ROOM(watched_clSVMFree, context, pointer);
        return;
    }
    GWI_FRAME(clSVMFree,
              gw_failed(early = gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL))
                  ? early
                  : check_free(call, "svm_pointer", pointer),
              CL->clSVMFree(context, pointer), NOTHING);
}

/* Any memory of the host may be shared, so only a known allocation has an end. */
static gw_status check_range(gwi_cl_call *call, const char *role, const void *pointer, size_t size,
                             bool must_be_svm) {
    gwi_cl_allocation found;
    uint64_t capabilities =
        call->code != 0 ? gwi_cl_device_number(call->first.parent, CL_DEVICE_SVM_CAPABILITIES) : 0;
    AFTER_FAILURE(check_svm_support(capabilities, 0));
    GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, role, pointer || (size == 0 && call->code == 0),
                               "a pointer from clSVMAlloc"));
    if (gwi_cl_find_svm(pointer, &found))
        return gwi_cl_check_range(role, (uintptr_t)pointer - found.start, size, found.size);
    if (must_be_svm && !(capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) && gwi_cl_knows_all())
        AFTER_FAILURE(gwi_cl_check_svm_pointer(role, pointer, false, 0));
    return gw_ok();
}

static void forget_all(cl_uint count, void **pointers) {
    for (cl_uint i = 0; pointers && i < count; i++)
        gwi_cl_remove_svm(pointers[i]);
}

typedef void(CL_CALLBACK *free_function)(cl_command_queue, cl_uint, void **, void *);

/* With a function of its own, the program frees them itself. */
WATCH_COMMAND(clEnqueueSVMFree,
              (cl_uint count, void **pointers, free_function function, void *data),
              (count, pointers, function, data), function ? NOTHING : forget_all(count, pointers)) {
    AFTER_FAILURE(
        check_svm_support(gwi_cl_device_number(call->first.parent, CL_DEVICE_SVM_CAPABILITIES), 0));
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_svm_pointers", count, "svm_pointers",
                              count || call->code ? pointers : NULL, false));
    for (cl_uint i = 0; !function && i < count; i++) {
        void *pointer;
        GWI_TRY(gwi_cl_read(call, "svm_pointers", &pointer, pointers + i, sizeof pointer));
        GWI_TRY(check_start(call, "an entry of svm_pointers", pointer));
    }
    return gw_ok();
}

WATCH_COMMAND(clEnqueueSVMMemcpy, (cl_bool blocking, void *to, const void *from, size_t size),
              (blocking, to, from, size), gwi_cl_note_read(call, blocking)) {
    gwi_cl_memory host = {0};
    GWI_TRY(check_range(call, "dst_ptr", to, size, false));
    GWI_TRY(check_range(call, "src_ptr", from, size, false));
    uintptr_t lower = gwi_min((uintptr_t)to, (uintptr_t)from);
    GWI_TRY(gwi_cl_check_copy_overlap(&host, (uintptr_t)from - lower, &host, (uintptr_t)to - lower,
                                      size));
    AFTER_FAILURE(gwi_cl_check_nonzero(CL_INVALID_VALUE, "size", size));
    return gw_ok();
}

WATCH_COMMAND(clEnqueueSVMMemFill,
              (void *pointer, const void *pattern, size_t pattern_size, size_t size),
              (pointer, pattern, pattern_size, size), NOTHING) {
    GWI_TRY(gwi_cl_check_given(CL_INVALID_VALUE, "pattern", pattern,
                               "the address of the value, also if that is 0,"));
    GWI_TRY(gwi_cl_check_pattern(pattern_size, "svm_ptr", (uintptr_t)pointer, size));
    GWI_TRY(gwi_cl_check_host_memory(call, "pattern", pattern, pattern_size));
    AFTER_FAILURE(gwi_cl_check_nonzero(CL_INVALID_VALUE, "size", size));
    return check_range(call, "svm_ptr", pointer, size, true);
}

WATCH_COMMAND(clEnqueueSVMMap, (cl_bool blocking, cl_map_flags flags, void *pointer, size_t size),
              (blocking, flags, pointer, size), gwi_cl_note_wait(call, blocking)) {
    AFTER_FAILURE(gwi_cl_check_nonzero(CL_INVALID_VALUE, "size", size));
    AFTER_FAILURE(gwi_cl_check_map_flags(flags));
    return check_range(call, "svm_ptr", pointer, size, true);
}

WATCH_COMMAND(clEnqueueSVMUnmap, (void *pointer), (pointer), NOTHING) {
    return check_range(call, "svm_ptr", pointer, 0, true);
}

WATCH_COMMAND(clEnqueueSVMMigrateMem,
              (cl_uint count, const void **svm_pointers, const size_t *sizes,
               cl_mem_migration_flags flags),
              (count, svm_pointers, sizes, flags), NOTHING) {
    if (call->code == 0)
        return gw_ok();
    GWI_TRY(gwi_cl_check_list(CL_INVALID_VALUE, "num_svm_pointers", count, "svm_pointers",
                              svm_pointers, true));
    GWI_TRY(gwi_cl_check_migration_flags(flags));
    for (cl_uint i = 0; i < count; i++) {
        const void *pointer;
        size_t size = 0;
        GWI_TRY(gwi_cl_read(call, "svm_pointers", &pointer, svm_pointers + i, sizeof pointer));
        if (sizes)
            GWI_TRY(gwi_cl_read(call, "sizes", &size, sizes + i, sizeof size));
        GWI_TRY(check_range(call, "an entry of svm_pointers", pointer, size, true));
    }
    return gw_ok();
}

void gwi_cl_watch_svm(cl_icd_dispatch *table) {
    INSTALL(clSVMAlloc);
    INSTALL(clSVMFree);
    INSTALL(clEnqueueSVMFree);
    INSTALL(clEnqueueSVMMemcpy);
    INSTALL(clEnqueueSVMMemFill);
    INSTALL(clEnqueueSVMMap);
    INSTALL(clEnqueueSVMUnmap);
    INSTALL(clEnqueueSVMMigrateMem);
}
