#include "watch/thread.h"

#include "watch/rank.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

GWI_THREAD_LOCAL gwi_thread gwi_this_thread;

/* These stand in where the shared memory is full. */
static gwi_process unseen_process;
static gwi_thread_state unseen_thread;

static _Atomic(gwi_process *) process;
static atomic_uint apis;
static pthread_key_t key;
static bool has_key, has_inherited_driver;

static gwi_process *take_process(void) {
    gwi_process *it;
    for (gwi_ref ref = gwi_run->processes; ref; ref = it->next) {
        it = gwi_block(ref);
        if (atomic_compare_exchange_strong(&it->stage, &(unsigned){GWI_VACANT}, GWI_ARRIVING))
            return it;
    }
    gwi_ref made = gwi_new_block(sizeof *it, GWI_NEEDED);
    if (!made)
        return &unseen_process;
    it = gwi_block(made);
    it->stage = GWI_ARRIVING;
    gwi_push(&gwi_run->processes, made, &it->next);
    return it;
}

gwi_process *gwi_this_process(void) {
    gwi_process *known = process;
    if (known)
        return known;
    int saved_errno = errno;
    gwi_process *taken = take_process();
    taken->facts.pid = getpid();
    taken->facts.pid_namespace = gwi_pid_namespace();
    taken->facts.apis = apis;
    taken->facts.has_inherited_driver = has_inherited_driver;
    gwi_rank rank = gwi_own_rank();
    taken->facts.rank = rank.known + rank.number;
    bool is_first = atomic_compare_exchange_strong(&process, &known, taken);
    taken->stage = is_first ? GWI_ARRIVED : GWI_VACANT;
    gwi_run->rung++;
    gwi_wake(&gwi_run->rung);
    errno = saved_errno;
    return process;
}

gwi_process *gwi_followed_process(void) {
    gwi_process *own = gwi_this_process();
    if (own->stage == GWI_ARRIVED && own != &unseen_process) {
        int saved_errno = errno;
        gwi_ring();
        errno = saved_errno;
    }
    return own;
}

void gwi_note_driver(gw_api api) {
    apis |= 1u << api;
    gwi_this_process()->facts.apis |= 1u << api;
}

static gwi_thread_state *take_state(gwi_process *own) {
    gwi_thread_state *it;
    for (gwi_ref ref = own->threads; ref; ref = it->next) {
        it = gwi_block(ref);
        if (!atomic_exchange(&it->taken, true))
            return it;
    }
    gwi_ref made = gwi_new_block(sizeof *it, GWI_NEEDED);
    if (!made)
        return &unseen_thread;
    it = gwi_block(made);
    it->taken = true;
    gwi_push(&own->threads, made, &it->next);
    return it;
}

void gwi_clean_up_at_thread_end(void) {
    if (has_key)
        pthread_setspecific(key, &gwi_this_thread);
}

gwi_thread_state *gwi_take_thread_state(void) {
    gwi_clean_up_at_thread_end();
    return gwi_this_thread.state = take_state(gwi_this_process());
}

static void end_thread(void *unused) {
    (void)unused;
    if (gwi_this_thread.state) {
        gwi_leave_call((gwi_outer_call){0});
        gwi_this_thread.state->taken = false;
    }
    gwi_forget_sites(gwi_this_thread.sites);
    void *cuda = gwi_this_thread.cuda;
    gwi_this_thread = (gwi_thread){0};
    free(cuda);
}

static void become_another_process(void) {
    process = NULL;
    has_inherited_driver = apis != 0;
    gwi_this_thread.state = NULL;
}

void gwi_announce_end(void) {
    gwi_process *own = gwi_this_process();
    int saved_errno = errno;
    if (own->facts.rank && !atomic_exchange(&own->facts.is_ending, true))
        gwi_ring();
    errno = saved_errno;
}

/* Only a parent is sure to learn how a process has ended. */
static void note_exit(int status, void *unused) {
    (void)unused;
    gwi_process *own = process;
    const gwi_thread_state *state = gwi_this_thread.state;
    if (!own || own->facts.pid != getpid())
        return;
    own->facts.exit_status = status;
    if (state && state != &unseen_thread)
        own->facts.exiting_thread = (gwi_ref)((const char *)state - (const char *)gwi_run);
    own->facts.has_exited = true;
    if (status != 0)
        gwi_announce_end();
}

void gwi_prepare_threads(void) {
    has_key = pthread_key_create(&key, end_thread) == 0;
    pthread_atfork(NULL, NULL, become_another_process);
    on_exit(note_exit, NULL);
}
