/* Checks a launch against the rules, and queues it. */
#include "base/numbers.h"
#include "device/arguments.h"
#include "device/device.h"
#include "device/fault.h"
#include "device/history.h"
#include "device/index_report.h"
#include "device/shape.h"

typedef struct tally {
    size_t parameters;
    uint64_t local_bytes;
    bool checks;
} tally;

static bool takes_a_parameter(const gw_kernel *kernel, gw_arg arg) {
    return arg.kind_ != GW_ARG_LOCAL_ || kernel->signature.api == GW_API_OPENCL;
}

static tally count_up(const gw_kernel *kernel, const gw_arg *args, size_t count) {
    tally sum = {0};
    for (const gw_arg *arg = args; arg < args + count; arg++) {
        sum.parameters += arg->kind_ == GW_ARG_INDEX_CHECKS_ ? 2 : takes_a_parameter(kernel, *arg);
        sum.checks |= arg->kind_ == GW_ARG_INDEX_CHECKS_;
        if (arg->kind_ == GW_ARG_LOCAL_)
            sum.local_bytes = gwi_sum(sum.local_bytes, arg->size_);
    }
    return sum;
}

static gw_status set(gw_kernel *kernel, size_t index, gwi_kind kind, gwi_native_arg arg) {
    const gw_device *device = kernel->program->device;
    GWI_TRY(gwi_check_argument(&kernel->signature, index, kind,
                               kind == GWI_BUFFER ? device->listing.pointer_size : arg.size));
    return device->backend->set_arg(kernel, index, kind, arg);
}

static gw_status set_all(gw_kernel *kernel, const gw_arg *args, size_t count,
                         const uint32_t *number) {
    const gw_device *device = kernel->program->device;
    gwi_native_arg (*native)(const gw_buffer *) = device->backend->buffer_arg;
    size_t index = 0;
    for (const gw_arg *arg = args; arg < args + count; arg++) {
        const gw_buffer *buffer = arg->pointer_;
        if (arg->kind_ == GW_ARG_VALUE_ && arg->pointer_) {
            GWI_TRY(set(kernel, index++, GWI_VALUE, (gwi_native_arg){arg->pointer_, arg->size_}));
        } else if (arg->kind_ == GW_ARG_BUFFER_ && buffer && buffer->device == device) {
            GWI_TRY(set(kernel, index++, GWI_BUFFER, native(buffer)));
        } else if (arg->kind_ == GW_ARG_INDEX_CHECKS_) {
            GWI_TRY(gwi_check_place_of_checks(&kernel->signature, index));
            GWI_TRY(set(kernel, index++, GWI_BUFFER, native(device->index_report)));
            GWI_TRY(set(kernel, index++, GWI_VALUE, (gwi_native_arg){number, sizeof *number}));
        } else if (arg->kind_ != GW_ARG_LOCAL_) {
            return gwi_refuse_argument(kernel, index, *arg);
        } else if (takes_a_parameter(kernel, *arg)) {
            GWI_TRY(set(kernel, index++, GWI_LOCAL, (gwi_native_arg){NULL, arg->size_}));
        }
    }
    return gw_ok();
}

static gw_status queue(gw_kernel *kernel, const gw_shape *shape, const gw_arg *args, size_t count,
                       tally sum) {
    gw_device *device = kernel->program->device;
    size_t slot = gwi_history_slot(&device->history, kernel);
    /* Waiting first keeps other work's faults off this kernel, and makes room for its name. */
    if (device->sync_each_launch || (sum.checks && slot == GWI_MOST_LAUNCHED)) {
        GWI_TRY(gwi_synchronise(device, gw_ok()));
        slot = 0;
    }
    if (sum.checks)
        GWI_TRY(gwi_ready_index_report(device));
    uint32_t number = sum.checks ? gwi_launch_number(&device->history, slot) : 0;
    GWI_TRY(set_all(kernel, args, count, &number));
    gw_status status = device->backend->launch(kernel, shape, (size_t)sum.local_bytes);
    if (gw_failed(status))
        return gwi_note_failed_launch(kernel, status);
    gwi_add_launch(&device->history, kernel, slot);
    device->history.checked |= sum.checks;
    device->unfinished = true;
    return device->sync_each_launch ? gwi_synchronise(device, gw_ok()) : status;
}

gw_status gw_launch(gw_kernel *kernel, gw_shape shape, const gw_arg *args, size_t count) {
    static const gw_arg none;
    if (!kernel || (!args && count > 0))
        return gwi_null(__func__, kernel ? "args" : "kernel");
    args = args ? args : &none;
    tally sum = count_up(kernel, args, count);
    GWI_TRY(gwi_settle_shape(&kernel->limits, &shape));
    if (sum.parameters != kernel->signature.count)
        return gwi_wrong_argument_count(&kernel->signature, sum.parameters);
    GWI_TRY(gwi_check_local_memory(&kernel->limits, sum.local_bytes));
    gw_device *device = kernel->program->device;
    GWI_TRY(gwi_begin_function(__func__, device));
    return gwi_end(device, queue(kernel, &shape, args, count, sum));
}
