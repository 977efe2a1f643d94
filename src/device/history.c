#include "device/history.h"

#include "base/files.h"

size_t gwi_history_slot(const gwi_history *history, const gw_kernel *kernel) {
    size_t slot = 0;
    while (slot < history->launched.count && history->kernels[slot].kernel != kernel)
        slot++;
    return slot;
}

void gwi_add_launch(gwi_history *history, const gw_kernel *kernel, size_t slot) {
    gwi_pending *entry = history->kernels + slot;
    if (slot == history->launched.count && slot < GWI_MOST_LAUNCHED) {
        entry->kernel = kernel;
        GWI_KEEP(entry->name, kernel->name);
        GWI_KEEP(entry->source, kernel->program->source.name);
    }
    gwi_count_launched(&history->launched, slot, slot < GWI_MOST_LAUNCHED ? entry->name : NULL, 1);
}

void gwi_forget_launches(gwi_history *history) {
    history->launched.count = 0;
    history->launched.total = 0;
    history->checked = false;
}

void gwi_forget_program(gwi_history *history, const gw_program *program) {
    for (gwi_pending *it = history->kernels; it < history->kernels + history->launched.count;
         it++) {
        if (it->kernel && it->kernel->program == program)
            it->kernel = NULL;
    }
}

void gwi_name_launches(const gwi_history *history, gw_status failure) {
    gwi_blame_launches(failure, &history->launched, "this gw_device", "GPUWHY_SYNC=1");
}
