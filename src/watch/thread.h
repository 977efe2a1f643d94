/* This process and its threads, as the command sees them. */
#ifndef GWI_WATCH_THREAD_H
#define GWI_WATCH_THREAD_H

#include "error/platform.h"
#include "watch/site.h"

typedef struct gwi_thread {
    gwi_thread_state *state; /* NULL until it is needed, also after a fork */
    gwi_known_sites *sites;
    struct gwi_cuda_thread *cuda; /* from calloc, or NULL until it is needed */
    bool holds_failures;          /* that its next successes may settle */
} gwi_thread;

extern GWI_THREAD_LOCAL gwi_thread gwi_this_thread;

void gwi_prepare_threads(void);

/* Has what gwi_this_thread holds given back. */
void gwi_clean_up_at_thread_end(void);

/* The first call in a process, also in a forked one, tells the command of it. */
gwi_process *gwi_this_process(void);

/* The same, once the command has taken hold of it, and so will learn how it ends. */
gwi_process *gwi_followed_process(void);

/* A rank waits here until the command has seen which others are still running. So its end is known
 * to come before all that the launcher and its peers do about it. */
void gwi_announce_end(void);

/* The process has this API's hook, and a driver behind it. */
void gwi_note_driver(gw_api api);

gwi_thread_state *gwi_take_thread_state(void);

static inline gwi_thread_state *gwi_thread_state_here(void) {
    return gwi_this_thread.state ? gwi_this_thread.state : gwi_take_thread_state();
}

/* A callback may make a call within another. */
typedef struct gwi_outer_call {
    uint64_t since;
    gwi_ref site, suspicion;
} gwi_outer_call;

#define GWI_LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define GWI_STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static inline void gwi_set_call(gwi_thread_state *state, gwi_outer_call call) {
    GWI_STORE(state->site, call.site);
    GWI_STORE(state->suspicion, call.suspicion);
    GWI_STORE(state->since, call.since);
}

/* gwi_leave_call takes the result. */
static inline gwi_outer_call gwi_enter_site(gwi_ref site) {
    gwi_thread_state *state = gwi_thread_state_here();
    gwi_outer_call outer = {GWI_LOAD(state->since), GWI_LOAD(state->site),
                            GWI_LOAD(state->suspicion)};
    gwi_set_call(state, (gwi_outer_call){gwi_now(), site, 0});
    return outer;
}

/* The arguments are those of gwi_site_here. */
static inline gwi_ref gwi_site_of_call(const char *call, const void *caller) {
    return gwi_site_here(&gwi_this_thread.sites, call, caller, GWI_NICE_TO_HAVE);
}

static inline gwi_outer_call gwi_enter_call(const char *call, const void *caller) {
    return gwi_enter_site(gwi_site_of_call(call, caller));
}

static inline void gwi_leave_call(gwi_outer_call outer) {
    gwi_set_call(gwi_thread_state_here(), outer);
}

/* The site of the call that this thread is in, or 0. */
static inline gwi_ref gwi_current_site(void) {
    return GWI_LOAD(gwi_thread_state_here()->site);
}

#endif
