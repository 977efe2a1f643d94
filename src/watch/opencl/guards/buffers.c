#include "watch/opencl/guards/buffers.h"

#include "watch/opencl/facts.h"
#include "watch/opencl/guards/marks.h"
#include "watch/opencl/guards/pages.h"
#include "watch/opencl/guards/used.h"
#include "watch/peek.h"

#include <stdlib.h>

enum {
    ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    HOST_ACCESS = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    LEAST_ALIGNMENT = 128, /* of long16 */
    LARGEST_STAGED = 4 << 20
};

/* These drivers are known to run kernels in this process, on the very memory that they are given.
 */
static bool runs_in_place(cl_device_id device) {
    cl_platform_id platform;
    char name[64] = "";
    cl_device_type type = gwi_cl_device_number(device, CL_DEVICE_TYPE);
    return (type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU &&
           ASK(platform, clGetDeviceInfo, device, CL_DEVICE_PLATFORM) &&
           ASK(name, clGetPlatformInfo, platform, CL_PLATFORM_NAME) &&
           (strcmp(name, "Portable Computing Language") == 0 ||
            strcmp(name, "Intel(R) OpenCL") == 0);
}

/* An FPGA's kernels may wait for each other, and its buffers have banks. Among several GPUs, to
 * read the marks would move the whole padded buffer, perhaps while another device writes to it. */
static gwi_cl_limits ask_limits(cl_context context) {
    gwi_cl_devices devices = gwi_cl_devices_of(context);
    gwi_cl_limits it = {GWI_CL_PAGES, LEAST_ALIGNMENT, UINT64_MAX, devices.list[0]};
    bool can_guard = devices.count > 0;
    if (strcmp(gwi_trimmed(getenv("GPUWHY_GUARDS")).text, "bytes") == 0)
        it.guards = GWI_CL_BYTES;
    for (cl_device_id *device = devices.list; device < devices.list + devices.count; device++) {
        size_t alignment = gwi_cl_device_number(*device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;
        uint64_t largest = gwi_cl_device_number(*device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        it.alignment = alignment > it.alignment ? alignment : it.alignment;
        it.largest = largest < it.largest ? largest : it.largest;
        bool is_in_place = runs_in_place(*device);
        it.guards = is_in_place ? it.guards : GWI_CL_BYTES;
        can_guard = can_guard && (is_in_place || devices.count == 1) &&
                    gwi_cl_device_number(*device, CL_DEVICE_TYPE) &
                        (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    }
    return can_guard && GWI_CL_PAD % it.alignment == 0 ? it : (gwi_cl_limits){0};
}

gwi_cl_limits gwi_cl_limits_of(cl_context context) {
    static GWI_THREAD_LOCAL uint64_t serial;
    static GWI_THREAD_LOCAL gwi_cl_limits latest;
    gwi_cl_object found;
    if (!gwi_cl_find(context, &found) || found.kind != GWI_CL_CONTEXT || found.references == 0)
        return (gwi_cl_limits){0};
    if (found.serial != serial)
        latest = ask_limits(context);
    serial = found.serial;
    return latest;
}

/* It was registered first, so it runs after the program's own. */
static void CL_CALLBACK on_destruction(cl_mem handle, void *data) {
    gwi_cl_guarded *it = data;
    (void)handle;
    gwi_cl_check_pages(it);
    gwi_cl_unlist_guarded(it);
    if (it->guards == GWI_CL_PAGES)
        gwi_cl_give_back_pages(it);
    gwi_cl_drop_guarded(it);
}

/* Gives `it` to the driver's object. After false, both are gone. */
static bool attach(gwi_cl_guarded *it, cl_mem handle) {
    if (!it || !(it->handle = handle) || !gwi_cl_list_guarded(it) ||
        DRIVER->clSetMemObjectDestructorCallback(handle, on_destruction, it) != CL_SUCCESS) {
        if (handle)
            DRIVER->clReleaseMemObject(handle);
        if (it)
            on_destruction(handle, it);
        return false;
    }
    return true;
}

static cl_mem make_on_pages(gwi_cl_guarded *it, const void *contents) {
    if (contents)
        memcpy(it->start, contents, it->view.size);
    return DRIVER->clCreateBuffer(it->context,
                                  (it->flags & ~(cl_mem_flags)GWI_CL_STORAGE) | CL_MEM_USE_HOST_PTR,
                                  it->view.size, it->start, NULL);
}

static bool upload(const gwi_cl_guarded *it, cl_device_id device, const void *contents) {
    cl_command_queue queue = DRIVER->clCreateCommandQueue(it->context, device, 0, NULL);
    if (!queue)
        return false;
    bool is_done = DRIVER->clEnqueueWriteBuffer(queue, it->held, CL_TRUE, GWI_CL_PAD, it->view.size,
                                                contents, 0, NULL, NULL) == CL_SUCCESS &&
                   DRIVER->clFinish(queue) == CL_SUCCESS;
    DRIVER->clReleaseCommandQueue(queue);
    return is_done;
}

/* The program gets a sub-buffer, so the driver keeps all offsets and checks all bounds itself. */
static cl_mem make_padded(gwi_cl_guarded *it, cl_device_id device, const void *contents) {
    size_t size = it->view.size, padded_size = size + (size_t)2 * GWI_CL_PAD;
    char *staged = contents && size <= LARGEST_STAGED ? malloc(padded_size) : NULL;
    if ((it->has_marks = staged != NULL)) {
        gwi_cl_mark_bytes(it, staged, GWI_CL_PAD, -GWI_CL_PAD);
        memcpy(staged + GWI_CL_PAD, contents, size);
        gwi_cl_mark_bytes(it, staged + GWI_CL_PAD + size, GWI_CL_PAD, (int64_t)size);
    }
    it->guards = GWI_CL_BYTES;
    it->held = DRIVER->clCreateBuffer(it->context,
                                      (it->flags & (ACCESS | CL_MEM_ALLOC_HOST_PTR)) |
                                          (staged ? CL_MEM_COPY_HOST_PTR : 0),
                                      padded_size, staged, NULL);
    free(staged);
    if (!it->held || (contents && !it->has_marks && !upload(it, device, contents)))
        return NULL;
    return DRIVER->clCreateSubBuffer(it->held, it->flags & (ACCESS | HOST_ACCESS),
                                     CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){GWI_CL_PAD, size}, NULL);
}

/* A CPU's buffer that gets no pages stays plain, since PoCL mishandles sub-buffers. */
gwi_cl_guarded *gwi_cl_make_guarded(cl_context context, cl_mem_flags flags, size_t size,
                                    const void *contents) {
    gwi_cl_limits limits = gwi_cl_limits_of(context);
    gwi_cl_guarded *it =
        limits.guards != GWI_CL_NO_GUARDS && size > 0 && size <= limits.largest
            ? gwi_cl_new_root(context, flags ? flags : CL_MEM_READ_WRITE, size, GWI_CL_OF_BUFFER)
            : NULL;
    if (!it)
        return NULL;
    it->was_written = contents != NULL;
    cl_mem made = NULL;
    if (limits.guards == GWI_CL_PAGES && gwi_cl_take_pages(it, limits.alignment))
        made = make_on_pages(it, contents);
    else if (limits.guards == GWI_CL_BYTES && limits.largest - size >= (size_t)2 * GWI_CL_PAD)
        made = make_padded(it, limits.device, contents);
    return attach(it, made) ? it : NULL;
}

static bool has_one_at_most(cl_mem_flags flags) {
    return (flags & (flags - 1)) == 0;
}

/* Anything else is a mistake or a vendor's extension, and goes to the driver as it is. */
static bool is_ordinary(cl_mem_flags flags, const void *host_ptr) {
    return (flags & ~(cl_mem_flags)(ACCESS | HOST_ACCESS | GWI_CL_STORAGE)) == 0 &&
           has_one_at_most(flags & ACCESS) && has_one_at_most(flags & HOST_ACCESS) &&
           !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == !host_ptr;
}

static cl_mem give(cl_mem made, bool is_known, cl_int *code) {
    if (code && !is_known && made)
        *code = CL_OUT_OF_HOST_MEMORY;
    return is_known ? made : NULL;
}

/* The program's own memory can have no guards. A close look gives the kernel a copy that has. */
static cl_mem note_unguarded(cl_mem made, cl_context context, cl_mem_flags flags, size_t size,
                             void *host_ptr, cl_int *code) {
    if (!made || !(flags & CL_MEM_USE_HOST_PTR) || !is_ordinary(flags, host_ptr) ||
        gwi_cl_limits_of(context).guards == GWI_CL_NO_GUARDS) {
        gwi_run->unguarded[GWI_UNGUARDED_BUFFER] += made != NULL;
        return made;
    }
    gwi_cl_guarded *svm = gwi_cl_find_guarded_svm(host_ptr);
    gwi_cl_guarded *it = svm ? gwi_cl_new_part(svm, (uint64_t)((char *)host_ptr - svm->start), size,
                                               GWI_CL_OF_HOST_POINTER)
                             : gwi_cl_new_root(context, flags, size, GWI_CL_OF_HOST_POINTER);
    gwi_cl_drop_guarded(svm);
    if (it) {
        it->start = host_ptr;
        it->was_written = true;
    }
    return give(made, attach(it, made), code);
}

static gwi_cl_guarded *try_guards(cl_context context, cl_mem_flags flags, size_t size,
                                  void *host_ptr, cl_int *code) {
    gwi_cl_guarded *it = is_ordinary(flags, host_ptr) && !(flags & CL_MEM_USE_HOST_PTR)
                             ? gwi_cl_make_guarded(context, flags, size, host_ptr)
                             : NULL;
    if (it && code)
        *code = CL_SUCCESS;
    return it;
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host_ptr, cl_int *code) {
    gwi_cl_guarded *it = try_guards(context, flags, size, host_ptr, code);
    return it ? it->handle
              : note_unguarded(DRIVER->clCreateBuffer(context, flags, size, host_ptr, code),
                               context, flags, size, host_ptr, code);
}

static cl_mem CL_API_CALL create_buffer_with_properties(cl_context context,
                                                        const cl_mem_properties *properties,
                                                        cl_mem_flags flags, size_t size,
                                                        void *host_ptr, cl_int *code) {
    gwi_cl_guarded *it =
        properties && *properties ? NULL : try_guards(context, flags, size, host_ptr, code);
    if (!it)
        return note_unguarded(
            DRIVER->clCreateBufferWithProperties(context, properties, flags, size, host_ptr, code),
            context, flags, size, host_ptr, code);
    it->has_property_list = properties != NULL;
    return it->handle;
}

/* A sub-buffer can have none of its own. So it is made from the padded buffer, which knows neither
 * the program's bounds nor what the host may do. */
static cl_mem make_part_of_padded(const gwi_cl_guarded *whole, cl_mem_flags flags,
                                  cl_buffer_region region, cl_int *code) {
    cl_mem_flags allowed = whole->flags & HOST_ACCESS, asked = flags & HOST_ACCESS;
    if (region.origin > whole->view.size || region.size > whole->view.size - region.origin ||
        (allowed && asked && asked != allowed && asked != CL_MEM_HOST_NO_ACCESS)) {
        if (code)
            *code = CL_INVALID_VALUE;
        return NULL;
    }
    region.origin += GWI_CL_PAD;
    return DRIVER->clCreateSubBuffer(whole->held, asked ? flags : flags | allowed,
                                     CL_BUFFER_CREATE_TYPE_REGION, &region, code);
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem buffer, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *code) {
    gwi_cl_guarded *whole = gwi_cl_find_guarded(buffer);
    const cl_buffer_region *region = type == CL_BUFFER_CREATE_TYPE_REGION ? info : NULL;
    bool is_padded = whole && whole->guards == GWI_CL_BYTES;
    cl_mem made = is_padded && region ? make_part_of_padded(whole, flags, *region, code)
                                      : DRIVER->clCreateSubBuffer(is_padded ? whole->held : buffer,
                                                                  flags, type, info, code);
    if (made && whole && region) {
        gwi_cl_guarded *it =
            gwi_cl_new_part(whole, region->origin, region->size, GWI_CL_OF_SUB_BUFFER);
        if (it && is_padded && DRIVER->clRetainMemObject(buffer) == CL_SUCCESS) {
            it->held = buffer;
            whole->holding_parts++;
        }
        made = give(made, attach(it, made), code);
    } else {
        gwi_run->unguarded[GWI_UNGUARDED_BUFFER] += made != NULL;
    }
    gwi_cl_drop_guarded(whole);
    return made;
}

static cl_mem note_image(cl_mem made, const cl_image_desc *description, cl_int *code) {
    cl_mem buffer = NULL;
    gwi_cl_guarded *whole = description && gwi_peek(&buffer, &description->buffer, sizeof(cl_mem))
                                ? gwi_cl_find_guarded(buffer)
                                : NULL;
    if (!made && whole && whole->guards == GWI_CL_BYTES && *code == CL_INVALID_MEM_OBJECT)
        gwi_cl_current_call()->guards_part =
            "it has made the buffer a sub-buffer, from which some drivers make no image";
    if (!made || !whole) {
        gwi_cl_drop_guarded(whole);
        return made;
    }
    gwi_cl_lock_guarded();
    whole->root->has_alias = whole->root->was_written = true;
    gwi_cl_unlock_guarded();
    gwi_cl_guarded *it = gwi_cl_new_part(whole, 0, whole->view.size, GWI_CL_OF_IMAGE);
    gwi_cl_drop_guarded(whole);
    return give(made, attach(it, made), code);
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format,
                                       const cl_image_desc *description, void *host_ptr,
                                       cl_int *code) {
    return note_image(DRIVER->clCreateImage(context, flags, format, description, host_ptr, code),
                      description, code);
}

static cl_mem CL_API_CALL create_image_with_properties(
    cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
    const cl_image_format *format, const cl_image_desc *description, void *host_ptr, cl_int *code) {
    return note_image(DRIVER->clCreateImageWithProperties(context, properties, flags, format,
                                                          description, host_ptr, code),
                      description, code);
}

void gwi_cl_install_buffers(cl_icd_dispatch *table) {
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with_properties;
}
