#include "watch/opencl/events.h"

#include "watch/opencl/facts.h"
#include "watch/opencl/holders.h"
#include "watch/opencl/rules/queues.h"

#include <stdlib.h>

static atomic_long open_user_events;

bool gwi_cl_has_open_user_event(void) {
    return open_user_events > 0;
}

void gwi_cl_report_failed_command(const gwi_cl_object *event, const char *role, cl_int status) {
    if (!event->parent || gwi_cl_mark(event->handle, true))
        return;
    gw_status failure = gwi_cl_failed_event(role, event->maker, event->kernel, status);
    if (gwi_cl_lacked_memory(failure))
        gwi_cl_add_holders(failure, event->context);
    gwi_report(gw_set(failure, GW_FIELD_CALL, "%s", event->maker), GWI_ERROR);
}

void gwi_cl_note_awaited(cl_uint count, const cl_event *list) {
    for (cl_uint i = 0; list && i < count && gwi_cl_has_open_user_event(); i++)
        gwi_note_awaited_event(list[i]);
}

void gwi_cl_note_all_ended(cl_uint count, const cl_event *list) {
    gwi_cl_object event;
    for (cl_uint i = 0; list && i < count; i++) {
        if (gwi_cl_find(list[i], &event))
            gwi_cl_note_ended(&event);
    }
}

gw_status gwi_cl_validate_wait(gwi_cl_call *call, cl_uint count, const cl_event *list) {
    AFTER_FAILURE(
        call, gwi_cl_check_list(CL_INVALID_VALUE, "num_events", count, "event_list", list, true));
    GWI_TRY(gwi_cl_need_each(call, "event_list", GWI_CL_EVENT, count, list));
    gwi_cl_note_awaited(count, list);
    if (call->code == 0)
        return gw_ok();
    GWI_TRY(gwi_cl_check_outcomes("event_list", count, list));
    /* The launches to blame are those of the event's queue. */
    if (call->first_role && gwi_cl_may_be_a_fault(call->code))
        gwi_cl_find(call->first.parent, &call->first);
    return gw_ok();
}

void gwi_cl_add_user_event(gwi_cl_call *call, cl_event made) {
    open_user_events++;
    gwi_cl_add_made(call, GWI_CL_EVENT, made, (gwi_cl_object){0});
    gwi_note_unset_event(made, gwi_current_site());
}

void gwi_cl_note_user_status(void) {
    open_user_events--;
}

gw_status gwi_cl_validate_user_status(gwi_cl_call *call, cl_event event, cl_int status) {
    gwi_cl_object found;
    cl_int now;
    if (call->code == 0 && status <= CL_COMPLETE) /* the driver may start what waits at once */
        gwi_note_set_event(event);
    GWI_TRY(gwi_cl_need(call, "event", GWI_CL_EVENT, event, &found));
    if (!ASK(now, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS))
        return gw_ok();
    return gwi_cl_check_user_status(found.maker, now, status);
}

typedef struct ending {
    gwi_cl_event_callback callback;
    void *data;
    gwi_cl_object event;
} ending;

static void CL_CALLBACK on_ending(cl_event event, cl_int status, void *data) {
    ending own = *(ending *)data;
    free(data);
    if (status == CL_COMPLETE)
        gwi_cl_note_ended(&own.event);
    own.callback(event, status, own.data);
}

/* A program may learn only from its callback that work has ended. */
cl_int gwi_cl_set_event_callback(cl_event event, cl_int type, gwi_cl_event_callback pfn_notify,
                                 void *data) {
    ending own = {.callback = pfn_notify, .data = data};
    ending *kept = type == CL_COMPLETE && pfn_notify && gwi_cl_find(event, &own.event)
                       ? malloc(sizeof own)
                       : NULL;
    if (!kept)
        return CL->clSetEventCallback(event, type, pfn_notify, data);
    *kept = own;
    cl_int code = CL->clSetEventCallback(event, type, on_ending, kept);
    if (code != CL_SUCCESS)
        free(kept);
    return code;
}

gw_status gwi_cl_validate_event_callback(gwi_cl_call *call, cl_int type) {
    AFTER_FAILURE(call, gwi_cl_check_choice("command_exec_callback_type", (cl_uint)type,
                                            type >= CL_COMPLETE && type <= CL_SUBMITTED,
                                            "CL_COMPLETE, CL_RUNNING or CL_SUBMITTED"));
    return gw_ok();
}
