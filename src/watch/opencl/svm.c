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
    GWI_TRY(gwi_cl_need(call, "context", GWI_CL_CONTEXT, context, NULL));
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
gw_status gwi_cl_validate_svm_allocation(gwi_cl_call *call, cl_context context,
                                         cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    gw_status mistake = check_allocation(call, context, flags, size, alignment);
    if (call->code == 0)
        return mistake;
    if (mistake.code == 0)
        mistake = gw_set_requested(gw_make(GW_API_OPENCL, CL_MEM_OBJECT_ALLOCATION_FAILURE), size);
    call->code = mistake.code;
    return gwi_add_why(mistake, "the call returned NULL, and has no status of its own");
}

static gw_status check_start(const gwi_cl_call *call, const char *role, void *pointer) {
    gwi_cl_allocation found = {0};
    bool known = gwi_cl_find_svm(pointer, &found);
    if (!pointer || call->code != 0 || (!known && !gwi_cl_knows_all()))
        return gw_ok();
    return gwi_cl_check_svm_pointer(role, pointer, known, (uintptr_t)pointer - found.start);
}

/* It is forgotten before the driver has it, since another thread may get the address at once. */
gw_status gwi_cl_validate_svm_free(gwi_cl_call *call, void *pointer) {
    GWI_TRY(check_start(call, "svm_pointer", pointer));
    if (call->code == 0)
        gwi_cl_remove_svm(pointer);
    return gw_ok();
}

/* Any memory of the host may be shared, so only a known allocation has an end. */
static gw_status check_range(gwi_cl_call *call, const char *role, const void *pointer, size_t size,
                             bool must_be_svm) {
    gwi_cl_allocation found;
    uint64_t capabilities =
        call->code != 0 ? gwi_cl_device_number(call->first.parent, CL_DEVICE_SVM_CAPABILITIES) : 0;
    AFTER_FAILURE(call, check_svm_support(capabilities, 0));
    GWI_TRY(gwi_cl_check_given(role, pointer || (size == 0 && call->code == 0),
                               "a pointer from clSVMAlloc"));
    if (gwi_cl_find_svm(pointer, &found))
        return gwi_cl_check_range(role, (uintptr_t)pointer - found.start, size, found.size);
    if (must_be_svm && !(capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) && gwi_cl_knows_all())
        AFTER_FAILURE(call, gwi_cl_check_svm_pointer(role, pointer, false, 0));
    return gw_ok();
}

/* With a function of its own, the program frees them itself. */
void gwi_cl_note_queued_svm_free(cl_uint count, void **pointers, gwi_cl_free_callback function) {
    for (cl_uint i = 0; !function && pointers && i < count; i++)
        gwi_cl_remove_svm(pointers[i]);
}

gw_status gwi_cl_validate_queued_svm_free(gwi_cl_call *call, cl_uint count, void **pointers,
                                          gwi_cl_free_callback function) {
    AFTER_FAILURE(
        call,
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

gw_status gwi_cl_validate_svm_copy(gwi_cl_call *call, void *to, const void *from, size_t size) {
    gwi_cl_memory host = {0};
    GWI_TRY(check_range(call, "dst_ptr", to, size, false));
    GWI_TRY(check_range(call, "src_ptr", from, size, false));
    uintptr_t lower = gwi_min((uintptr_t)to, (uintptr_t)from);
    GWI_TRY(gwi_cl_check_copy_overlap(&host, (uintptr_t)from - lower, &host, (uintptr_t)to - lower,
                                      size));
    gwi_cl_check_heap_block(call, "dst_ptr", to, 0, size, true);
    gwi_cl_check_heap_block(call, "src_ptr", from, 0, size, false);
    AFTER_FAILURE(call, gwi_cl_check_nonzero("size", size));
    return gw_ok();
}

gw_status gwi_cl_validate_svm_fill(gwi_cl_call *call, void *pointer, const void *pattern,
                                   size_t pattern_size, size_t size) {
    GWI_TRY(gwi_cl_check_pattern(pattern_size, "svm_ptr", (uintptr_t)pointer, size));
    GWI_TRY(gwi_cl_check_host_memory(call, "pattern", pattern, pattern_size));
    AFTER_FAILURE(call, gwi_cl_check_nonzero("size", size));
    return check_range(call, "svm_ptr", pointer, size, true);
}

gw_status gwi_cl_validate_svm_map(gwi_cl_call *call, cl_map_flags flags, void *pointer,
                                  size_t size) {
    AFTER_FAILURE(call, gwi_cl_check_nonzero("size", size));
    AFTER_FAILURE(call, gwi_cl_check_map_flags(flags));
    return check_range(call, "svm_ptr", pointer, size, true);
}

gw_status gwi_cl_validate_svm_unmap(gwi_cl_call *call, void *pointer) {
    return check_range(call, "svm_ptr", pointer, 0, true);
}

gw_status gwi_cl_validate_svm_migration(gwi_cl_call *call, cl_uint count, const void **svm_pointers,
                                        const size_t *sizes, cl_mem_migration_flags flags) {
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
