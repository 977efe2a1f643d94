#include "watch/opencl/guards/stand_ins.h"

#include "watch/opencl/guards/buffers.h"

#include <stdlib.h>

static bool share_bytes(const gwi_cl_guarded *one, const gwi_cl_guarded *other) {
    gwi_cl_view first = one->view, second = other->view;
    first.offset += (uintptr_t)one->root->start;
    second.offset += (uintptr_t)other->root->start;
    return (one->root == other->root || (one->root->start && other->root->start)) &&
           gwi_cl_views_meet(first, second);
}

/* The kernel must have no other way to the same bytes. */
static bool can_stand_in(const gwi_cl_launch *launch, const gwi_cl_operand *operand) {
    const gwi_cl_guarded *given = operand->given;
    if (gwi_cl_has_own_guards(operand) || !given->root->handle || given->root->has_alias ||
        given->root->maps)
        return false;
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->given != given && share_bytes(it->given, given))
            return false;
    }
    return true;
}

uint64_t gwi_cl_bytes_of_stand_ins(const gwi_cl_launch *launch) {
    uint64_t bytes = 0;
    GWI_CL_EACH_OPERAND (it, launch)
        bytes += gwi_cl_has_own_guards(it) ? 0 : it->use.view.size;
    return bytes;
}

static bool copy(cl_command_queue queue, const gwi_cl_guarded *from, const gwi_cl_guarded *to) {
    return DRIVER->clEnqueueCopyBuffer(queue, from->handle, to->handle, 0, 0, from->view.size, 0,
                                       NULL, NULL) == CL_SUCCESS &&
           DRIVER->clFinish(queue) == CL_SUCCESS;
}

/* From malloc, or NULL. */
static void *contents_of(cl_command_queue queue, const gwi_cl_guarded *it) {
    void *contents = malloc(it->view.size);
    if (contents && DRIVER->clEnqueueReadBuffer(queue, it->handle, CL_TRUE, 0, it->view.size,
                                                contents, 0, NULL, NULL) == CL_SUCCESS)
        return contents;
    free(contents);
    return NULL;
}

/* For each argument that has this memory. `root` is NULL for its own. */
static void pass(gwi_cl_launch *launch, const gwi_cl_guarded *given, gwi_cl_guarded *root) {
    GWI_CL_EACH_OPERAND (it, launch) {
        if (it->given != given)
            continue;
        DRIVER->clSetKernelArg(launch->kernel, it->use.argument, sizeof(cl_mem),
                               root ? &root->handle : &given->handle);
        it->root = root ? root : given->root;
        it->use.view.offset = root ? 0 : given->view.offset;
    }
}

/* The program's own memory may be read-only, so it is written only if the kernel has done so. */
static bool send_one(gwi_cl_launch *launch, gwi_cl_operand *it) {
    gwi_cl_guarded *stand_in =
        gwi_cl_make_guarded(it->given->context, CL_MEM_READ_WRITE, it->given->view.size, NULL);
    if (!stand_in)
        return false;
    if (!copy(launch->queue, it->given, stand_in) ||
        (it->root->view.origin == GWI_CL_OF_HOST_POINTER &&
         !(it->contents_before = contents_of(launch->queue, stand_in)))) {
        DRIVER->clReleaseMemObject(stand_in->handle);
        return false;
    }
    pass(launch, it->given, stand_in);
    return true;
}

bool gwi_cl_send_stand_ins(gwi_cl_launch *launch) {
    bool has_any = false;
    GWI_CL_EACH_OPERAND (it, launch)
        has_any = (can_stand_in(launch, it) && send_one(launch, it)) || has_any;
    return has_any;
}

static bool has_changed(cl_command_queue queue, const gwi_cl_operand *it) {
    void *now = it->contents_before ? contents_of(queue, it->root) : NULL;
    bool differs = !now || memcmp(now, it->contents_before, it->use.view.size) != 0;
    free(now);
    return differs;
}

void gwi_cl_recall_stand_ins(gwi_cl_launch *launch, bool has_run) {
    GWI_CL_EACH_OPERAND (it, launch) {
        gwi_cl_guarded *stand_in = it->root;
        if (stand_in == it->given->root)
            continue;
        if (has_run && has_changed(launch->queue, it))
            copy(launch->queue, stand_in, it->given);
        free(it->contents_before);
        it->contents_before = NULL;
        pass(launch, it->given, NULL);
        DRIVER->clReleaseMemObject(stand_in->handle);
    }
}
