#include "watch/opencl/facts.h"

#include "error/platform.h"
#include "watch/heap.h"
#include "watch/modules.h"
#include "watch/opencl/events.h"
#include "watch/opencl/rules/queues.h"
#include "watch/peek.h"

#include <stdio.h>

enum {
    LONGEST_CHECKED_LIST = 1 << 16
};

static struct {
    _Atomic(const char *) call;
    _Atomic(cl_int) code;
    _Atomic(const void *) made;
} failed_makers[GWI_CL_KINDS];

static GW_COLD_ gw_status with_failed_maker(gw_status status, gwi_cl_kind kind) {
    return gwi_cl_blame_maker(status, failed_makers[kind].call, failed_makers[kind].code);
}

static bool is_suspect(const gwi_cl_call *call, gwi_cl_kind kind, bool was_released) {
    if (call->code == 0)
        return gwi_cl_knows_all();
    if (!gwi_cl_knows_all() || (was_released && (kind == GWI_CL_CONTEXT || kind == GWI_CL_PROGRAM)))
        return gwi_cl_blames_kind(call->code, kind);
    /* A driver that reads a stray buffer's memory may give any status. */
    return gwi_cl_blames_a_handle(call->code) ||
           (kind == GWI_CL_MEMORY && gwi_cl_was_refused(call));
}

/* The program may use an object after its own last release, if another object holds it; and one
 * that an extension made is not known. So only the driver's verdict makes either a mistake. */
static GW_COLD_ gw_status doubt(gwi_cl_call *call, const char *role, gwi_cl_kind kind,
                                const void *handle, const gwi_cl_object *former) {
    bool was_released = former && former->kind == kind;
    const char *maker = failed_makers[kind].call;
    if (maker && handle == failed_makers[kind].made && gwi_cl_was_refused(call))
        return gwi_cl_failed_handle(role, kind, maker, failed_makers[kind].code);
    if (!is_suspect(call, kind, was_released))
        return gwi_cl_undecided();
    call->uncertain = true;
    return was_released ? gwi_cl_released_handle(role, kind, former->maker)
                        : with_failed_maker(gwi_cl_unknown_handle(role, kind, handle), kind);
}

gw_status gwi_cl_need(gwi_cl_call *call, const char *role, gwi_cl_kind kind, const void *handle,
                      gwi_cl_object *found) {
    gwi_cl_object own;
    found = found ? found : &own;
    if (!handle)
        return with_failed_maker(gwi_cl_null_handle(role, kind), kind);
    bool known = gwi_cl_find(handle, found);
    if (!known || found->references == 0)
        return doubt(call, role, kind, handle, known ? found : NULL);
    /* Some drivers have one handle for a platform and its device. */
    if (found->kind != kind && (found->kind > GWI_CL_DEVICE || kind > GWI_CL_DEVICE ||
                                gwi_cl_blames_kind(call->code, kind)))
        return gwi_cl_wrong_handle(role, kind, found->kind);
    if (!call->first_role && kind > GWI_CL_DEVICE) {
        call->first_role = role;
        call->first = *found;
    }
    if (!call->first_role || found->context == call->first.context)
        return gw_ok();
    return gwi_cl_check_context(role, found->context, call->first_role, call->first.context);
}

gw_status gwi_cl_read(gwi_cl_call *call, const char *role, void *to, const void *from,
                      size_t size) {
    GWI_TRY(gwi_cl_check_given(role, from, "the address of its values"));
    if ((call->code == 0 ? gwi_peek_again : gwi_peek)(to, from, size))
        return gw_ok();
    call->uncertain = true;
    return gwi_cl_unreadable(role, from, size);
}

/* Memory that a driver has mapped may be usable and still not readable in this way. */
gw_status gwi_cl_check_host_memory(gwi_cl_call *call, const char *role, const void *bytes,
                                   size_t size) {
    char byte;
    if (size > 0)
        GWI_TRY(gwi_cl_check_address(role, bytes, size));
    if (size == 0 || call->code != 0 ||
        (gwi_peek_again(&byte, bytes, 1) &&
         gwi_peek_again(&byte, (const char *)bytes + (size - 1), 1)))
        return gw_ok();
    call->uncertain = true;
    return gwi_cl_unreadable(role, bytes, size);
}

/* An origin past the pointer's block may be meant to lead into another. */
void gwi_cl_report_short_block(const gwi_cl_call *call, const char *role, const void *bytes,
                               uint64_t start, uint64_t end, bool is_written) {
    size_t room;
    gwi_cl_allocation shared; /* which the host may be unable to read */
    if (gwi_cl_find_svm(bytes, &shared) || !gwi_outruns_heap_block(bytes, end, &room) ||
        room <= start)
        return;
    struct gwi_process_facts *facts = &gwi_followed_process()->facts;
    if (is_written && !facts->heap_overrun)
        facts->heap_overrun = gwi_current_site();
    gw_status status = gwi_cl_short_heap_block(role, is_written, end, room);
    gwi_report(gw_set(status, GW_FIELD_CALL, "%s", call->name), GWI_ERROR);
}

static bool is_a_constant(uintptr_t address) {
    gwi_module module;
    const ElfW(Phdr) *segment =
        gwi_module_at(address, &module) ? gwi_segment_at(&module, address) : NULL;
    return segment && !(segment->p_flags & PF_W);
}

/* Trying a write would race with earlier commands. A program may also unprotect its constants. */
gw_status gwi_cl_check_writable(gwi_cl_call *call, const char *role, const void *bytes) {
    static GWI_THREAD_LOCAL const void *passed;
    if (call->code != 0 || bytes == passed)
        return gw_ok();
    if (!is_a_constant((uintptr_t)bytes)) {
        passed = bytes;
        return gw_ok();
    }
    call->uncertain = true;
    return gwi_cl_read_only(role, bytes);
}

static GW_COLD_ gw_status blame_entry(gwi_cl_call *call, const char *role, cl_uint index,
                                      gwi_cl_kind kind, const void *handle) {
    char entry[64];
    snprintf(entry, sizeof entry, "%s[%u]", role, index);
    return gwi_cl_need(call, entry, kind, handle, NULL);
}

gw_status gwi_cl_need_each(gwi_cl_call *call, const char *role, gwi_cl_kind kind, cl_uint count,
                           const void *list) {
    for (cl_uint i = 0; list && i < count && i < LONGEST_CHECKED_LIST; i++) {
        const void *handle;
        GWI_TRY(gwi_cl_read(call, role, &handle, (const void *const *)list + i, sizeof handle));
        gw_status status = gwi_cl_need(call, role, kind, handle, NULL);
        if (gw_failed(status))
            return status.code == 0 ? status : blame_entry(call, role, i, kind, handle);
    }
    return gw_ok();
}

gw_status gwi_cl_read_properties(gwi_cl_call *call, const void *from, size_t stride,
                                 uint64_t to[GWI_CL_MOST_PROPERTIES]) {
    memset(to, 0, GWI_CL_MOST_PROPERTIES * sizeof to[0]);
    for (size_t i = 0; from && i < GWI_CL_MOST_PROPERTIES - 2; i++) {
        GWI_TRY(gwi_cl_read(call, "properties", &to[i], (const uint64_t *)from + i, sizeof to[i]));
        if (to[i] == 0 && i % stride == 0)
            break;
    }
    return gw_ok();
}

uint64_t gwi_cl_property(const uint64_t *pairs, uint64_t name, uint64_t otherwise) {
    while (*pairs != 0 && *pairs != name)
        pairs += 2;
    return *pairs != 0 ? pairs[1] : otherwise;
}

gw_status gwi_cl_need_memory(gwi_cl_call *call, const char *role, cl_mem memory,
                             gwi_cl_memory *found) {
    GWI_TRY(gwi_cl_need(call, role, GWI_CL_MEMORY, memory, NULL));
    cl_mem parent = NULL;
    size_t size, offset = 0;
    if (!ASK(found->type, clGetMemObjectInfo, memory, CL_MEM_TYPE) ||
        !ASK(found->flags, clGetMemObjectInfo, memory, CL_MEM_FLAGS) ||
        !ASK(size, clGetMemObjectInfo, memory, CL_MEM_SIZE))
        return gwi_cl_undecided();
    found->is_part = found->type == CL_MEM_OBJECT_BUFFER &&
                     ASK(parent, clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT) &&
                     parent && ASK(offset, clGetMemObjectInfo, memory, CL_MEM_OFFSET);
    found->role = role;
    found->extent = (gwi_extent){found->is_part ? parent : memory, offset, size};
    return gw_ok();
}

gw_status gwi_cl_need_buffer(gwi_cl_call *call, const char *role, cl_mem buffer,
                             gwi_cl_memory *found) {
    GWI_TRY(gwi_cl_need_memory(call, role, buffer, found));
    GWI_TRY(gwi_cl_check_memory_type(found, CL_MEM_OBJECT_BUFFER));
    if (call->code != CL_MISALIGNED_SUB_BUFFER_OFFSET || call->first.kind != GWI_CL_QUEUE)
        return gw_ok();
    return gwi_cl_check_origin(
        role, found->extent.start,
        (cl_uint)gwi_cl_device_number(call->first.parent, CL_DEVICE_MEM_BASE_ADDR_ALIGN));
}

gw_status gwi_cl_check_outcomes(const char *role, cl_uint count, const cl_event *list) {
    for (cl_uint i = 0; i < count && i < LONGEST_CHECKED_LIST; i++) {
        gwi_cl_object event;
        cl_int status;
        if (!gwi_cl_find(list[i], &event) ||
            !ASK(status, clGetEventInfo, list[i], CL_EVENT_COMMAND_EXECUTION_STATUS) || status >= 0)
            continue;
        char entry[64];
        snprintf(entry, sizeof entry, "%s[%u]", role, i);
        gwi_cl_mark(list[i], true);
        return gwi_cl_failed_event(entry, event.maker, event.kernel, status);
    }
    return gw_ok();
}

gw_status gwi_cl_check_wait_list(gwi_cl_call *call, cl_uint wait_count, const cl_event *wait_list) {
    /* Some drivers let a list be empty. */
    if (wait_count == 0 && (!wait_list || call->code != CL_INVALID_EVENT_WAIT_LIST))
        return gw_ok();
    GWI_TRY(gwi_cl_check_list(CL_INVALID_EVENT_WAIT_LIST, "num_events_in_wait_list", wait_count,
                              "event_wait_list", wait_list, false));
    gw_status status =
        gwi_cl_need_each(call, "event_wait_list", GWI_CL_EVENT, wait_count, wait_list);
    if (gw_failed(status)) /* a strange event does not hinder the other checks */
        return status.code == 0 ? gw_ok() : status;
    call->wait_count = wait_count;
    call->wait_list = wait_list;
    gwi_cl_note_awaited(wait_count, wait_list);
    if (call->code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return gwi_cl_check_outcomes("event_wait_list", wait_count, wait_list);
    return gw_ok();
}

void gwi_cl_add_made(const gwi_cl_call *call, gwi_cl_kind kind, const void *handle,
                     gwi_cl_object more) {
    more.handle = handle;
    more.kind = (uint8_t)kind;
    more.maker = call->name;
    more.context = kind == GWI_CL_CONTEXT ? (cl_context)handle
                   : call->first_role     ? call->first.context
                                          : NULL;
    gwi_cl_add(more);
}

void gwi_cl_note_failed_maker(const gwi_cl_call *call, gwi_cl_kind kind, const void *made) {
    failed_makers[kind].made = made;
    failed_makers[kind].code = call->code;
    failed_makers[kind].call = call->name;
    if (made) /* as PoCL's context for a type that it lacks */
        gwi_cl_expect_strangers();
}

void gwi_cl_forget_failed_maker(gwi_cl_kind kind) {
    failed_makers[kind].call = NULL;
}

gwi_cl_devices gwi_cl_devices_of(cl_context context) {
    gwi_cl_devices devices;
    size_t size = 0;
    bool told = context && CL->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices.list,
                                                devices.list, &size) == CL_SUCCESS;
    devices.count = told ? size / sizeof(cl_device_id) : 0;
    return devices;
}

gw_status gwi_cl_check_member(gwi_cl_devices devices, const char *role, cl_device_id device,
                              const char *owner) {
    bool among = devices.count == 0;
    for (size_t i = 0; i < devices.count; i++)
        among = among || devices.list[i] == device;
    char name[256] = "";
    if (among || gwi_cl_device_number(device, CL_DEVICE_PARENT_DEVICE) != 0)
        return gw_ok();
    (void)ASK(name, clGetDeviceInfo, device, CL_DEVICE_NAME);
    return gwi_cl_foreign_device(role, name, owner);
}

uint64_t gwi_cl_device_number(cl_device_id device, cl_device_info query) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer;
    size_t size;
    if (!device || CL->clGetDeviceInfo(device, query, sizeof answer, &answer, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof answer.wide ? answer.wide : answer.narrow;
}

uint64_t gwi_cl_context_number(cl_context context, cl_device_info query) {
    gwi_cl_devices devices = gwi_cl_devices_of(context);
    uint64_t highest = devices.count > 0 ? 0 : UINT64_MAX;
    for (size_t i = 0; i < devices.count; i++) {
        uint64_t own = gwi_cl_device_number(devices.list[i], query);
        highest = own > highest ? own : highest;
    }
    return highest;
}

bool gwi_cl_has_version(cl_context context, const char *least) {
    gwi_cl_devices devices = gwi_cl_devices_of(context);
    for (size_t i = 0; i < devices.count; i++) {
        char version[512] = "";
        if (!ASK(version, clGetDeviceInfo, devices.list[i], CL_DEVICE_VERSION) ||
            strcmp(version, least) < 0)
            return false;
    }
    return devices.count > 0;
}

bool gwi_cl_has_argument_info(cl_context context) {
    return gwi_cl_has_version(context, "OpenCL 1.2");
}
