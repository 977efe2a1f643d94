/* Retaining and releasing, callbacks at an object's end, and objects that pass the checks by. */
#include "watch/opencl/facts.h"

#include "watch/opencl/events.h"
#include "watch/peek.h"

/* A command that fails while nobody waits for it would otherwise go unnoticed. */
static void note_outcome(const gwi_cl_object *event) {
    cl_int status;
    if (!ASK(status, clGetEventInfo, (cl_event)event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS))
        return;
    if (status < 0)
        gwi_cl_report_failed_command(event, "the event that is released here", status);
    else if (status == CL_COMPLETE)
        gwi_cl_note_ended(event);
}

/* Only a sub-device counts its references. */
static bool is_part(const void *device) {
    gwi_cl_object found;
    return gwi_cl_find(device, &found) && found.parent;
}

/* It is counted before the driver has it, since another thread may get the same handle at once. */
gw_status gwi_cl_check_release(gwi_cl_call *call, const char *role, gwi_cl_kind kind,
                               const void *handle) {
    gwi_cl_object found = {0};
    if (!handle)
        return gwi_cl_null_release(role, kind);
    if (kind == GWI_CL_DEVICE && !is_part(handle))
        return gwi_cl_need(call, role, kind, handle, NULL);
    if (call->code != 0 && !gw_failed(call->mistake) && gwi_cl_knows_all())
        return gw_ok();
    gw_status status = gwi_cl_need(call, role, kind, handle, &found);
    call->uncertain =
        call->uncertain && !(found.maker && found.kind == kind); /* one release too many */
    if (gw_failed(status) || call->code != 0)
        return status;
    if (kind == GWI_CL_EVENT && found.references == 1)
        note_outcome(&found);
    if (kind == GWI_CL_QUEUE && found.references == 1) /* another may get its handle */
        gwi_cl_take_launches(handle);
    gwi_cl_release(handle);
    return status;
}

/* An object that another kept alive comes back. But an extension's may have a dead one's handle. */
void gwi_cl_note_retain(const gwi_cl_call *call, gwi_cl_kind kind, const void *handle) {
    if (kind == GWI_CL_DEVICE ? is_part(handle) : call->first_role || gwi_cl_knows_all())
        gwi_cl_retain(handle);
}

gw_status gwi_cl_validate_destructor(gwi_cl_call *call) {
    return gwi_cl_check_support(call->code != CL_INVALID_OPERATION, "such callbacks",
                                "CL_DEVICE_VERSION");
}

static void *note_extension(const char *name, void *function) {
    char text[64];
    if (function && !(gwi_peek_text(text, name, sizeof text) && strstr(text, "ICDLoaderInfo")))
        gwi_cl_expect_strangers();
    return function;
}

void *gwi_cl_get_extension(const char *name) {
    return note_extension(name, CL->clGetExtensionFunctionAddress(name));
}

void *gwi_cl_get_platform_extension(cl_platform_id platform, const char *name) {
    return note_extension(name, CL->clGetExtensionFunctionAddressForPlatform(platform, name));
}
