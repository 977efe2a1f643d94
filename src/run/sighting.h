/* What was seen from outside of one program in one process. */
#ifndef GWI_RUN_SIGHTING_H
#define GWI_RUN_SIGHTING_H

#include <gpuwhy/status.h>

#include "base/child.h"
#include "base/proc.h"
#include "watch/protocol.h"

#include <sys/stat.h>

typedef struct gwi_sighting {
    gwi_proc process;
    char *program; /* NULL if it could not be looked at, and then so are the next three */
    char *folder;
    gwi_strings environment, libraries;
    struct stat file; /* of the program */
    bool has_watcher;
    bool has_watcher_in_sandbox; /* without `has_watcher`, that could not reach this run */
    bool has_hook;               /* OpenCL's loader or CUDA's driver has started the watcher */
    unsigned apis;               /* as in gwi_process_facts */
    bool visited_icds;           /* someone did, while it ran */
    bool is_the_program;
    int ending; /* a wait status, or GWI_UNKNOWN_ENDING */

    /* What its watcher has left. */
    gwi_loading loading;
    gwi_ref uncaught;
    uint64_t left_at;
} gwi_sighting;

/* Reads what it has mapped, and the first time the rest. A process unloads libraries as it ends, so
 * a shorter list is taken only with `replaces`. */
void gwi_look_at(gwi_sighting *it, bool replaces);

/* For a program that ended before the first look: what is known from having started it. */
void gwi_assume_started(gwi_sighting *it, const char *name);

void gwi_free_sighting(gwi_sighting *it);

/* The variable as the process was started with it, or an empty text. */
const char *gwi_variable_of(const gwi_sighting *it, const char *name);

/* The program's file, or NULL if that has since been removed or built anew. */
const char *gwi_file_of(const gwi_sighting *it);

/* False also if it is not known how it ended. */
bool gwi_exited_with_failure(const gwi_sighting *it);

/* Whether it ended as the loader ends a program that lacks a library. */
bool gwi_may_not_have_started(const gwi_sighting *it);

static inline bool gwi_was_cut_off(const gwi_sighting *it) {
    return it->has_watcher_in_sandbox && !it->has_watcher;
}

static inline bool gwi_has_api(unsigned apis, gw_api api) {
    return apis >> api & 1;
}

/* As in "process 4711 (/usr/bin/python3)". The text lasts until the next call. */
const char *gwi_title_of(const gwi_sighting *it);

static inline gwi_invocation gwi_invocation_of(const gwi_sighting *it) {
    return (gwi_invocation){gwi_file_of(it), it->folder, it->environment};
}

#endif
