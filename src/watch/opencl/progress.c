#include "watch/opencl/progress.h"

#include "watch/opencl/facts.h"
#include "watch/opencl/guards/guards.h"

static void land(const void *queue, uint64_t first, uint64_t last) {
    gwi_land_flights((uintptr_t)queue, 0, first, last);
    if (gwi_cl_has_guards)
        gwi_cl_check_guards();
}

static bool has_queue(const gwi_cl_call *call) {
    return call->first_role && call->first.kind == GWI_CL_QUEUE;
}

void gwi_cl_start_flight(const gwi_cl_call *call, gwi_flight *flight) {
    memset(flight, 0, offsetof(gwi_flight, buffers));
    flight->owner = (uintptr_t)call->first.handle;
    flight->site = gwi_current_site();
    flight->api = GW_API_OPENCL;
    flight->runs_on_host = call->first.runs_on_host;
}

/* A wait for this queue now also shows that what the command waits for has ended. */
static void pass_on_wait_list(const gwi_cl_call *call) {
    for (cl_uint i = 0; call->wait_list && i < call->wait_count; i++) {
        gwi_cl_object event;
        if (gwi_cl_find(call->wait_list[i], &event) && event.parent &&
            (event.parent != call->first.handle || event.is_unordered))
            gwi_bequeath_flights((uintptr_t)event.parent, event.is_unordered ? event.extent : 0,
                                 event.extent, (uintptr_t)call->first.handle);
    }
}

void gwi_cl_note_command(const gwi_cl_call *call, const cl_event *event) {
    bool known = has_queue(call);
    if (known)
        pass_on_wait_list(call);
    if (event)
        gwi_cl_add_made(
            call, GWI_CL_EVENT, *event,
            (gwi_cl_object){.parent = known ? (void *)call->first.handle : NULL,
                            .kernel = call->kernel,
                            .extent = call->flight ? call->flight : gwi_count_flights(),
                            .is_unordered = known && call->first.is_unordered && call->flight,
                            .profiles = !known || call->first.profiles});
}

/* After a command that waited for the queue, if it did. */
void gwi_cl_note_wait(gwi_cl_call *call, cl_bool blocking) {
    if (blocking && has_queue(call))
        land(call->first.handle, 0, call->flights_before);
}

void gwi_cl_note_mapped(gwi_cl_call *call, cl_mem memory, void *made, cl_bool blocking) {
    gwi_cl_note_map(memory, made);
    gwi_cl_note_wait(call, blocking);
}

/* A read into the host's memory that blocks is also a wait. */
void gwi_cl_note_read(gwi_cl_call *call, cl_bool blocking) {
    gwi_cl_note_write(call, blocking);
    gwi_cl_note_wait(call, blocking);
}

void gwi_cl_note_write(gwi_cl_call *call, cl_bool blocking) {
    gwi_flight flight;
    if (blocking || !has_queue(call))
        return;
    gwi_cl_start_flight(call, &flight);
    call->flight = gwi_note_flight(&flight);
}

void gwi_cl_note_ended(const gwi_cl_object *event) {
    if (event->kind == GWI_CL_EVENT && event->parent)
        land(event->parent, event->is_unordered ? event->extent : 0, event->extent);
}

gwi_launched gwi_cl_take_launches(const void *queue) {
    gwi_launched launched = gwi_launched_by((uintptr_t)queue, false);
    land(queue, 0, UINT64_MAX);
    return launched;
}
