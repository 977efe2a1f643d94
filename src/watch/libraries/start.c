#include "watch/libraries/attach.h"
#include "watch/libraries/loading.h"
#include "watch/libraries/preload/preload.h"
#include "watch/python/frames.h"
#include "watch/report.h"

static void take_modules(const struct dl_phdr_info *modules, size_t count) {
    gwi_find_python();
    gwi_attach_to(modules, count);
    gwi_note_loaded(modules, count);
}

const gwi_loader_events *gpuwhy_watch_libraries(void) {
    static const gwi_loader_events events = {take_modules, gwi_note_request, gwi_note_refusal,
                                             gwi_describe_address};
    gwi_start_watching();
    return &events;
}
