#include "watch/libraries/attach.h"
#include "watch/libraries/loading.h"
#include "watch/libraries/preload/preload.h"
#include "watch/python/frames.h"
#include "watch/report.h"
#include "watch/room.h"

#include <pthread.h>

/* The loader runs on any stack, and a thread that was cancelled in it would keep its lock. */
#define SAFELY(function, ...)                                                                      \
    do {                                                                                           \
        int state;                                                                                 \
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);                                    \
        gwi_lacks_room() ? (void)GWI_WITH_ROOM(function, __VA_ARGS__) : function(__VA_ARGS__);     \
        pthread_setcancelstate(state, NULL);                                                       \
    } while (0)

static void take_modules(const struct dl_phdr_info *modules, size_t count) {
    gwi_find_python();
    gwi_attach_to(modules, count);
    gwi_note_loaded(modules, count);
}

static void were_loaded(const struct dl_phdr_info *modules, size_t count) {
    SAFELY(take_modules, modules, count);
}

static void is_asked_for(const char *name, int mode, const void *caller) {
    (void)mode;
    SAFELY(gwi_note_request, name, caller);
}

static void was_refused(const char *message, const char *opened, const void *caller) {
    SAFELY(gwi_note_refusal, message, opened, caller);
}

static void start(void *unused) {
    (void)unused;
    gwi_start_watching();
}

const gwi_loader_events *gpuwhy_watch_libraries(void) {
    static const gwi_loader_events events = {were_loaded, is_asked_for, was_refused,
                                             gwi_describe_address};
    SAFELY(start, NULL);
    return &events;
}
