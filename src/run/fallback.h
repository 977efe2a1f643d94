/* The one warning of a run that looked for a GPU, got none, and went on. */
#ifndef GWI_RUN_FALLBACK_H
#define GWI_RUN_FALLBACK_H

#include "run/notes.h"

enum {
    GWI_MOST_SEARCHES = 64
};

/* The requests that the program made for its own sake, one of each place. */
typedef struct gwi_searches {
    struct gwi_search {
        gwi_request request;
        pid_t pid;
    } list[GWI_MOST_SEARCHES];
    size_t count;
    bool has_started_cuda;
} gwi_searches;

/* For each process, when it is left. */
void gwi_gather_searches(gwi_searches *all, const struct gwi_process_facts *facts, pid_t pid);

/* After every other finding. `shows_last_probe` is whether that will be shown. Returns whether
 * there was such a search. */
bool gwi_report_fallback(const gwi_searches *all, const gwi_notes *notes, const char *watcher,
                         bool shows_last_probe);

#endif
