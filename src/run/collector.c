#include "run/collector.h"

#include "run/descendants.h"

#include <errno.h>
#include <stdlib.h>

enum {
    ROUND_MS = 50,
    STACK_SIZE = 1 << 20
};

int gwi_open_collector(gwi_collector *collector, gwi_findings *findings, const gwi_orders *orders) {
    gwi_memory *memory = &collector->notes.memory;
    findings->list = calloc(GWI_MOST_FINDINGS, sizeof *findings->list);
    int error = findings->list ? gwi_open_memory(memory) : ENOMEM;
    if (error)
        return error;
    memcpy(&memory->shared->orders, orders, sizeof *orders);
    gwi_spell_address(memory, findings->report ? findings->report->path : "", collector->address,
                      sizeof collector->address);
    collector->notes.findings = findings;
    collector->processes =
        (gwi_processes){.notes = &collector->notes, .pid_namespace = gwi_pid_namespace()};
    return 0;
}

void gwi_add_sampling(gwi_collector *collector, const char *program) {
    collector->samples_descendants = true;
    collector->processes.on_hooked = gwi_note_hook;
    gwi_prepare_sampling(program, collector->address);
}

static void serve(gwi_collector *collector) {
    gwi_shared *shared = gwi_shared_of(collector);
    unsigned rung = shared->rung;
    int signal = atomic_exchange(&collector->interruption, 0);
    if (signal) {
        collector->processes.interruption = signal;
        collector->processes.interrupted_at = gwi_now();
    }
    /* What one process has left comes before what the next one in a script finds. */
    gwi_check_processes(&collector->processes);
    gwi_meet_processes(&collector->processes);
    gwi_take_news(&collector->notes);
    shared->served = rung;
    gwi_wake(&shared->served);
}

void gwi_collect(gwi_collector *collector) {
    gwi_shared *shared = gwi_shared_of(collector);
    unsigned timeout =
        collector->samples_descendants ? gwi_sample_descendants(collector->program) : ROUND_MS;
    gwi_wait_while(&shared->rung, shared->served, timeout < ROUND_MS ? timeout : ROUND_MS);
    gwi_hand_out_memory(&collector->notes.memory);
    serve(collector);
}

static void *collect(void *data) {
    gwi_collector *collector = data;
    while (!collector->is_to_stop)
        gwi_collect(collector);
    return NULL;
}

int gwi_start_collecting(gwi_collector *collector) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE); /* whatever `ulimit -s` says */
    int error = pthread_create(&collector->thread, &attributes, collect, collector);
    pthread_attr_destroy(&attributes);
    return error;
}

static void ring(gwi_collector *collector) {
    gwi_shared_of(collector)->rung++;
    gwi_wake(&gwi_shared_of(collector)->rung);
}

void gwi_stop_collecting(gwi_collector *collector) {
    collector->is_to_stop = true;
    ring(collector);
    pthread_join(collector->thread, NULL);
}

void gwi_note_interruption(gwi_collector *collector, int signal) {
    collector->interruption = signal;
    ring(collector);
}

void gwi_close_collector(gwi_collector *collector, int wait_status) {
    gwi_close_memory(&collector->notes.memory);
    serve(collector);
    gwi_leave_processes(&collector->processes, collector->program, wait_status);
    gwi_count_notes(&collector->notes);
    if (collector->samples_descendants)
        gwi_finish_sampling(collector->program, wait_status);
}
