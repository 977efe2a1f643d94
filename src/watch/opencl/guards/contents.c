#include "watch/opencl/guards/contents.h"

#include "watch/opencl/events.h"
#include "watch/opencl/guards/faults.h"
#include "watch/opencl/guards/quiet.h"
#include "watch/opencl/guards/records.h"
#include "watch/opencl/guards/used.h"

#include <stdlib.h>

#define WAITING cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define WAITS wait_count, wait_list, event

static atomic_bool uses_kernels;

void gwi_cl_note_use_of_a_kernel(void) {
    GWI_STORE(uses_kernels, true);
}

/* Through a user event, a command can wait for one that is queued later. */
bool gwi_cl_knows_order(void) {
    return !gwi_cl_has_open_user_event() && !gwi_cl_has_unseen_commands();
}

/* Gives whether it was written before. */
static bool exchange_written(cl_mem memory, bool is_written, gwi_cl_view *view) {
    gwi_cl_guarded *it = gwi_cl_find_guarded(memory);
    if (!it)
        return true;
    gwi_cl_lock_guarded();
    bool was_written = it->root->was_written;
    it->root->was_written = was_written || is_written;
    gwi_cl_unlock_guarded();
    if (view)
        *view = it->view;
    gwi_cl_drop_guarded(it);
    return was_written;
}

static void note_written(cl_mem memory) {
    exchange_written(memory, true, NULL);
}

static void note_copy(cl_mem from, cl_mem to) {
    if (!gwi_cl_knows_order() || exchange_written(from, false, NULL))
        note_written(to);
}

/* `knew_order` is from before the call, during which another thread may set the user event. */
static cl_int note_read(cl_mem buffer, bool knew_order, cl_int code) {
    gwi_cl_view view;
    if (code == CL_SUCCESS && knew_order && uses_kernels && !exchange_written(buffer, false, &view))
        gwi_cl_report_unwritten(NULL, view);
    return code;
}

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                      size_t offset, size_t size, void *to, WAITING) {
    bool knows_order = gwi_cl_knows_order();
    return note_read(buffer, knows_order,
                     DRIVER->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, WAITS));
}

static cl_int CL_API_CALL read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                         const size_t *origin, const size_t *host_origin,
                                         const size_t *region, size_t row, size_t slice,
                                         size_t host_row, size_t host_slice, void *to, WAITING) {
    bool knows_order = gwi_cl_knows_order();
    return note_read(buffer, knows_order,
                     DRIVER->clEnqueueReadBufferRect(queue, buffer, blocking, origin, host_origin,
                                                     region, row, slice, host_row, host_slice, to,
                                                     WAITS));
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                       size_t offset, size_t size, const void *from, WAITING) {
    note_written(buffer);
    return DRIVER->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, WAITS);
}

static cl_int CL_API_CALL write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                          const size_t *origin, const size_t *host_origin,
                                          const size_t *region, size_t row, size_t slice,
                                          size_t host_row, size_t host_slice, const void *from,
                                          WAITING) {
    note_written(buffer);
    return DRIVER->clEnqueueWriteBufferRect(queue, buffer, blocking, origin, host_origin, region,
                                            row, slice, host_row, host_slice, from, WAITS);
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                      size_t pattern_size, size_t offset, size_t size, WAITING) {
    note_written(buffer);
    return DRIVER->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, WAITS);
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                      size_t from_offset, size_t to_offset, size_t size, WAITING) {
    note_copy(from, to);
    return DRIVER->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, WAITS);
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                                         const size_t *from_origin, const size_t *to_origin,
                                         const size_t *region, size_t from_row, size_t from_slice,
                                         size_t to_row, size_t to_slice, WAITING) {
    note_copy(from, to);
    return DRIVER->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region,
                                           from_row, from_slice, to_row, to_slice, WAITS);
}

static cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem image, cl_mem to,
                                     const size_t *origin, const size_t *region, size_t offset,
                                     WAITING) {
    note_written(to);
    return DRIVER->clEnqueueCopyImageToBuffer(queue, image, to, origin, region, offset, WAITS);
}

static cl_int CL_API_CALL native_kernel(cl_command_queue queue, gwi_cl_native_kernel function,
                                        void *args, size_t size, cl_uint count, const cl_mem *list,
                                        const void **places, WAITING) {
    for (cl_uint i = 0; list && i < count; i++)
        note_written(list[i]);
    return DRIVER->clEnqueueNativeKernel(queue, function, args, size, count, list, places, WAITS);
}

/* Takes the reference. */
static void note_map(gwi_cl_guarded *it, const void *pointer, uint64_t offset, size_t size,
                     cl_map_flags flags) {
    gwi_cl_map *map = it ? malloc(sizeof *map) : NULL;
    if (map) {
        gwi_cl_guarded *root = it->root;
        if (root->guards == GWI_CL_PAGES)
            gwi_cl_catch_faults();
        gwi_cl_lock_guarded();
        *map = (gwi_cl_map){pointer,
                            {it->view.offset + offset, size, gwi_current_site(), it->view.origin},
                            flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION),
                            0,
                            root->maps};
        if (map->next && map->next->pointer == pointer && map->next->view.size == size &&
            map->next->writes == map->writes) {
            map->next->repeats++;
            free(map);
        } else {
            root->maps = map;
        }
        root->was_written = root->host_had_it = true;
        gwi_cl_distrust_marks(root);
        gwi_cl_unlock_guarded();
    }
    gwi_cl_drop_guarded(it);
}

static void note_unmap(gwi_cl_guarded *it, const void *pointer) {
    if (!it)
        return;
    gwi_cl_lock_guarded();
    gwi_cl_map **link = &it->root->maps;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    gwi_cl_map *map = *link;
    if (map && map->repeats > 0) {
        map->repeats--;
    } else if (map) {
        *link = map->next;
        free(map);
    }
    gwi_cl_distrust_marks(it->root);
    gwi_cl_unlock_guarded();
    gwi_cl_check_hosts_use(it->root);
    gwi_cl_drop_guarded(it);
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                    cl_map_flags flags, size_t offset, size_t size, WAITING,
                                    cl_int *code) {
    void *made =
        DRIVER->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, WAITS, code);
    gwi_cl_guarded *it = made ? gwi_cl_find_guarded(buffer) : NULL;
    if (it && blocking && flags != CL_MAP_READ && size == it->root->view.size)
        gwi_cl_check_pages(it->root); /* no launch has it now, in any queue */
    note_map(it, made, offset, size, flags);
    return made;
}

static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void *pointer, WAITING) {
    note_unmap(gwi_cl_find_guarded(memory), pointer);
    return DRIVER->clEnqueueUnmapMemObject(queue, memory, pointer, WAITS);
}

static cl_int CL_API_CALL map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                                  void *pointer, size_t size, WAITING) {
    cl_int code = DRIVER->clEnqueueSVMMap(queue, blocking, flags, pointer, size, WAITS);
    gwi_cl_guarded *it = code == CL_SUCCESS ? gwi_cl_find_guarded_svm(pointer) : NULL;
    if (it && !gwi_cl_is_fine_grained(it)) /* which needs no unmap */
        note_map(it, pointer, (uint64_t)((char *)pointer - it->start), size, flags);
    else
        gwi_cl_drop_guarded(it);
    return code;
}

static cl_int CL_API_CALL unmap_svm(cl_command_queue queue, void *pointer, WAITING) {
    note_unmap(gwi_cl_find_guarded_svm(pointer), pointer);
    return DRIVER->clEnqueueSVMUnmap(queue, pointer, WAITS);
}

void gwi_cl_install_contents(cl_icd_dispatch *table) {
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueCopyImageToBuffer = copy_image;
    table->clEnqueueNativeKernel = native_kernel;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueSVMMap = map_svm;
    table->clEnqueueSVMUnmap = unmap_svm;
}
