/* Tells the command which GPU libraries the process asked for, and which it got. */
#ifndef GWI_WATCH_LIBRARIES_LOADING_H
#define GWI_WATCH_LIBRARIES_LOADING_H

#include <link.h>
#include <stddef.h>

/* These are as in gwi_loader_events. */
void gwi_note_loaded(const struct dl_phdr_info *modules, size_t count);
void gwi_note_request(const char *name, const void *caller);
void gwi_note_refusal(const char *message, const char *opened, const void *caller);

#endif
