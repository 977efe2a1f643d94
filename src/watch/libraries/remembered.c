#include "watch/libraries/remembered.h"

#include "watch/libraries/attach.h"
#include "watch/requests.h"
#include "watch/room.h"
#include "watch/unwind.h"

#include <errno.h>

static const char counter[] = "_ZN3c104cuda12device_countEv"; /* c10::cuda::device_count() */
static uint64_t (*real_counter)(void); /* its result has been of several widths */

static uint64_t count_again(void) {
    uint64_t count = real_counter();
    int saved_errno = errno;
    gwi_ref note = gwi_incidental_search();
    if (note)
        gwi_lacks_room() ? (void)GWI_WITH_ROOM(gwi_note_question, note) : gwi_note_question(note);
    errno = saved_errno;
    return count;
}

static uintptr_t replace_counter(const char *symbol, uintptr_t address) {
    (void)address;
    return strcmp(symbol, counter) == 0 ? (uintptr_t)count_again : 0;
}

static _Unwind_Reason_Code look_for_pytorch(struct _Unwind_Context *context, void *unused) {
    (void)unused;
    gwi_module module;
    if (!gwi_module_at(_Unwind_GetIP(context), &module))
        return _URC_NO_REASON;
    if (!real_counter && strcmp(basename(module.name), "libc10_cuda.so") == 0)
        real_counter = (uint64_t(*)(void))gwi_function_in(&module, counter);
    if (!real_counter || strcmp(basename(module.name), "libtorch_python.so") != 0)
        return _URC_NO_REASON;
    gwi_redirect(&module, replace_counter);
    return _URC_NORMAL_STOP;
}

void gwi_hear_later_questions(void) {
    if (gwi_incidental_search())
        gwi_walk_stack(look_for_pytorch, NULL);
}
