/* What the checks of many calls need to find out. */
#ifndef GWI_WATCH_OPENCL_FACTS_H
#define GWI_WATCH_OPENCL_FACTS_H

#include "watch/opencl/progress.h"
#include "watch/opencl/rules/buffers.h"

/* Passes only a live object of the kind, which has the context of the call's first object. `found`
 * may be NULL. */
gw_status gwi_cl_need(gwi_cl_call *call, const char *role, gwi_cl_kind kind, const void *handle,
                      gwi_cl_object *found);

/* The same for each of a list that is not NULL. */
gw_status gwi_cl_need_each(gwi_cl_call *call, const char *role, gwi_cl_kind kind, cl_uint count,
                           const void *list);

/* Copies what the program's pointer leads to. */
gw_status gwi_cl_read(gwi_cl_call *call, const char *role, void *to, const void *from, size_t size);

/* Fails for a small number in place of a pointer, which costs no look at memory. NULL passes. */
static inline gw_status gwi_cl_check_address(const char *role, const void *pointer, size_t size) {
    return pointer && (uintptr_t)pointer < 1 << 16 ? gwi_cl_unreadable(role, pointer, size)
                                                   : gw_ok();
}

/* Looks at the first and the last byte of the host's memory. */
gw_status gwi_cl_check_host_memory(gwi_cl_call *call, const char *role, const void *bytes,
                                   size_t size);

void gwi_cl_report_short_block(const gwi_cl_call *call, const char *role, const void *bytes,
                               uint64_t start, uint64_t end, bool is_written);

/* With --check-memory, reports at once if the call takes the bytes from `start` to `end` after the
 * pointer, and its heap block ends before that. The driver may die of it. */
static inline void gwi_cl_check_heap_block(const gwi_cl_call *call, const char *role,
                                           const void *bytes, uint64_t start, uint64_t end,
                                           bool is_written) {
    if (gwi_run->orders.checks_memory && call->code == 0 && bytes && start < end)
        gwi_cl_report_short_block(call, role, bytes, start, end, is_written);
}

/* Fails for a destination among the constants of the program or of one of its libraries. */
gw_status gwi_cl_check_writable(gwi_cl_call *call, const char *role, const void *bytes);

enum {
    GWI_CL_MOST_PROPERTIES = 64
};

/* Reads up to a 0 that stands at a multiple of `stride`. NULL is an empty list. */
gw_status gwi_cl_read_properties(gwi_cl_call *call, const void *from, size_t stride,
                                 uint64_t to[GWI_CL_MOST_PROPERTIES]);
uint64_t gwi_cl_property(const uint64_t *pairs, uint64_t name, uint64_t otherwise);

gw_status gwi_cl_need_memory(gwi_cl_call *call, const char *role, cl_mem memory,
                             gwi_cl_memory *found);

/* After a failure, it also checks a sub-buffer's alignment for the call's queue. */
gw_status gwi_cl_need_buffer(gwi_cl_call *call, const char *role, cl_mem buffer,
                             gwi_cl_memory *found);

gw_status gwi_cl_check_wait_list(gwi_cl_call *call, cl_uint wait_count, const cl_event *wait_list);

/* What each release, retain and query gets. `needed` is the size of the query's answer, or SIZE_MAX
 * if the driver does not give that either. */
gw_status gwi_cl_check_release(gwi_cl_call *call, const char *role, gwi_cl_kind kind,
                               const void *handle);
void gwi_cl_note_retain(const gwi_cl_call *call, gwi_cl_kind kind, const void *handle);
gw_status gwi_cl_explain_query(gwi_cl_call *call, cl_uint query, size_t size, const void *value,
                               size_t needed);

/* Passes unless one of these live events has ended badly. */
gw_status gwi_cl_check_outcomes(const char *role, cl_uint count, const cl_event *list);

/* An object in the context of the call's first, or a stranger if there was none. */
void gwi_cl_add_made(const gwi_cl_call *call, gwi_cl_kind kind, const void *handle,
                     gwi_cl_object more);

/* A later handle of this kind that is NULL or unknown is put down to the call. `made` is what it
 * returned. */
void gwi_cl_note_failed_maker(const gwi_cl_call *call, gwi_cl_kind kind, const void *made);
void gwi_cl_forget_failed_maker(gwi_cl_kind kind);

typedef struct gwi_cl_devices {
    cl_device_id list[64];
    size_t count;
} gwi_cl_devices;

/* There are none if the driver does not say. */
gwi_cl_devices gwi_cl_devices_of(cl_context context);
gw_status gwi_cl_check_member(gwi_cl_devices devices, const char *role, cl_device_id device,
                              const char *owner);

/* An answer of up to 64 bits, or 0 if there is none. */
uint64_t gwi_cl_device_number(cl_device_id device, cl_device_info query);

/* The highest among the context's devices. */
uint64_t gwi_cl_context_number(cl_context context, cl_device_info query);

/* Whether each device of the context has OpenCL 1.2. */
bool gwi_cl_has_argument_info(cl_context context);

/* Whether each device has at least that version, such as "OpenCL 2.1". */
bool gwi_cl_has_version(cl_context context, const char *least);

/* A string from malloc, or NULL. */
#define ASK_TEXT(function, ...)                                                                    \
    __extension__({                                                                                \
        size_t size_ = 0;                                                                          \
        char *text_ = CL->function(__VA_ARGS__, 0, NULL, &size_) ? NULL : calloc(size_ + 1, 1);    \
        if (text_)                                                                                 \
            CL->function(__VA_ARGS__, size_, text_, NULL);                                         \
        text_;                                                                                     \
    })

#endif
