#include "watch/opencl/guards/queries.h"

#define ANSWER(type, answer) memcpy(value, &(type){answer}, sizeof(type))

/* Only some drivers count sub-buffers among the references. The padded buffer shows which. */
static void mend_references(const gwi_cl_guarded *it, void *value) {
    cl_uint own, of_padded = 0;
    memcpy(&own, value, sizeof own);
    DRIVER->clGetMemObjectInfo(it->held, CL_MEM_REFERENCE_COUNT, sizeof of_padded, &of_padded,
                               NULL);
    if (of_padded == 1)
        ANSWER(cl_uint, own - it->holding_parts);
}

static void mend_for_buffer(const gwi_cl_guarded *it, cl_mem_info query, void *value) {
    bool is_whole = it == it->root, is_image = it->view.origin == GWI_CL_OF_IMAGE;
    cl_mem_flags flags;
    if (query == CL_MEM_FLAGS) {
        memcpy(&flags, value, sizeof flags);
        flags = (flags & ~(cl_mem_flags)GWI_CL_STORAGE) | (it->flags & GWI_CL_STORAGE);
        ANSWER(cl_mem_flags, is_whole ? it->flags : flags);
    } else if (query == CL_MEM_HOST_PTR) {
        ANSWER(void *, NULL);
    } else if (query == CL_MEM_OFFSET && !is_image) {
        ANSWER(size_t, it->view.offset);
    } else if (query == CL_MEM_ASSOCIATED_MEMOBJECT && !is_image) {
        ANSWER(cl_mem, is_whole ? NULL : it->root->handle);
    } else if (query == CL_MEM_REFERENCE_COUNT && it->holding_parts > 0) {
        mend_references(it, value);
    }
}

/* To the driver, the buffer starts in the middle of the SVM. */
static void mend_for_svm(cl_mem_info query, void *value) {
    if (query == CL_MEM_USES_SVM_POINTER)
        ANSWER(cl_bool, CL_TRUE);
    else if (query == CL_MEM_OFFSET)
        ANSWER(size_t, 0);
}

static cl_int give_empty_list(size_t size, void *value, size_t *size_ret) {
    if (value && size < sizeof(cl_mem_properties))
        return CL_INVALID_VALUE;
    if (value)
        ANSWER(cl_mem_properties, 0);
    if (size_ret)
        *size_ret = sizeof(cl_mem_properties);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_info(cl_mem memory, cl_mem_info query, size_t size, void *value,
                                   size_t *size_ret) {
    cl_int code = DRIVER->clGetMemObjectInfo(memory, query, size, value, size_ret);
    gwi_cl_guarded *it = code == CL_SUCCESS && query != CL_MEM_SIZE && query != CL_MEM_TYPE
                             ? gwi_cl_find_guarded(memory)
                             : NULL;
    if (it && query == CL_MEM_PROPERTIES && it->has_property_list)
        code = give_empty_list(size, value, size_ret);
    else if (it && value && it->root->view.origin == GWI_CL_OF_BUFFER)
        mend_for_buffer(it, query, value);
    else if (it && value && it->start == it->root->start && it->root->view.origin == GWI_CL_OF_SVM)
        mend_for_svm(query, value);
    gwi_cl_drop_guarded(it);
    return code;
}

void gwi_cl_install_queries(cl_icd_dispatch *table) {
    table->clGetMemObjectInfo = get_info;
}
