/* Broadcast on a device. Copies that double what is there need no kernel to be built. */
#include "base/numbers.h"
#include "device/backend.h"
#include "move/gpu.h"

gw_status gwi_gpu_broadcast(const gwi_operands *call, size_t count) {
    gw_span out = call->out.span, element = call->data.span;
    GWI_TRY(element.buffer ? gw_buffer_copy(out.buffer, out.offset, element.buffer, element.offset,
                                            element.size)
                           : gw_buffer_write(out.buffer, out.offset, element.bytes, element.size));
    size_t size = count * element.size;
    for (size_t done = element.size; done < size; done *= 2)
        GWI_TRY(gw_buffer_copy(out.buffer, out.offset + done, out.buffer, out.offset,
                               gwi_min(done, size - done)));
    return gw_device_sync(call->device);
}
