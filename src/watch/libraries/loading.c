#include "watch/libraries/loading.h"

void gwi_note_loaded(const struct dl_phdr_info *modules, size_t count) {
    (void)modules;
    (void)count;
}

void gwi_note_request(const char *name, int mode, const void *caller) {
    (void)name;
    (void)mode;
    (void)caller;
}

void gwi_note_refusal(const char *message, const void *caller) {
    (void)message;
    (void)caller;
}
