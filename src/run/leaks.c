#include "run/leaks.h"

#include "base/numbers.h"
#include "base/patterns.h"
#include "error/record.h"
#include "rules/rule.h"
#include "run/locate.h"
#include "watch/frames.h"

#include <stdlib.h>

enum {
    /* A helper that makes a program's 30 buffers is no leak. */
    MANY_TO_LEAK = 64,
    /* A pool that is filled at the start has no rounds, and a loop over frames has one for each. */
    LEAST_ROUNDS = 4,
    MOST_HOLDERS = 3,
    /* The line of a model's 3 large arrays is listed, but the fix does not ask to release them. */
    MANY_TO_BLAME = 8,
    /* 20 tables of 1 KiB are not why a device is full. A quarter of --memory-limit is enough. */
    LEAST_BYTES_TO_BLAME = 64 << 20
};

static const struct kind {
    const char *makers[4], *noun, *releaser;
} kinds[] = {{{"clEnqueue*", "clCreate*Event*"}, "event", "clReleaseEvent"},
             {{"clCreateContext*"}, "context", "clReleaseContext"},
             {{"clCreate*Buffer*"}, "buffer", "clReleaseMemObject"},
             {{"clCreateImage*"}, "image", "clReleaseMemObject"},
             {{"clSVMAlloc"}, "SVM allocation", "clSVMFree"},
             {{"clCreateKernel*", "clCloneKernel"}, "kernel", "clReleaseKernel"},
             {{"clCreateProgram*", "clLinkProgram"}, "program", "clReleaseProgram"},
             {{"clCreateCommandQueue*"}, "queue", "clReleaseCommandQueue"},
             {{"clCreateSampler*"}, "sampler", "clReleaseSampler"},
             {{"*"}, "memory object", "clReleaseMemObject"}};
static const struct kind *const events = &kinds[0], *const contexts = &kinds[1];

/* The objects of one kind from one line, however it was reached. */
typedef struct group {
    char place[512];
    const struct kind *kind;
    gwi_stock sum; /* with the site that has the most */
    uint64_t most;
} group;

static gwi_site site;
static group *groups;
static size_t group_count;

/* They take megabytes, which the other commands must not pay for. */
static bool start_groups(void) {
    groups = groups ? groups : calloc(GWI_MOST_STOCKS, sizeof *groups);
    group_count = 0;
    return groups != NULL;
}

/* It leaves the site in `site`. */
static const struct kind *read_kind(const gwi_memory *memory, gwi_ref ref) {
    const struct kind *kind = kinds;
    gwi_read_site(memory, ref, &site);
    while (!gwi_matches_any(site.text, kind->makers))
        kind++;
    return kind;
}

static void add_to_group(const struct kind *kind, gwi_stock stock) {
    group own = {.kind = kind}, *it = groups;
    gwi_text text = gwi_text_in(own.place, sizeof own.place);
    gwi_put_place(&text, site.frames);
    if (gwi_finish(&text) == 0)
        return;
    while (it < groups + group_count && (it->kind != kind || strcmp(it->place, own.place) != 0))
        it++;
    if (it == groups + group_count)
        groups[group_count++] = own;
    if (stock.count > it->most) {
        it->most = stock.count;
        it->sum.site = stock.site;
    }
    it->sum.count += stock.count;
    it->sum.bytes += stock.bytes;
    it->sum.originals += stock.originals;
    it->sum.in_use += stock.in_use + stock.lasting;
    it->sum.rounds += stock.rounds;
}

static int largest_first(const void *left, const void *right) {
    const gwi_stock *one = &((const group *)left)->sum, *other = &((const group *)right)->sum;
    return one->bytes != other->bytes ? (one->bytes < other->bytes) - (one->bytes > other->bytes)
                                      : (one->count < other->count) - (one->count > other->count);
}

/* A library may keep a cache until the end, but its events are for its caller, as CLBlast's are.
 * Python releases whatever it can no longer reach, so what its packages leave was never lost. */
static bool is_the_programs_to_release(const struct kind *kind, const char *frames) {
    gwi_caller caller = gwi_caller_of(frames);
    if (*frames == 'P')
        return caller != GWI_A_LIBRARY && caller != GWI_A_BINDING;
    return caller != GWI_A_LIBRARY || kind == events;
}

/* A program may leave its working set, or a cache of different kernels, for exit to free. So it
 * takes more evidence than a count: the program cleaned up and missed these, or the line went on
 * making objects while its older ones lay unused. An event needs only to lie unused. */
static const char *evidence_of_leak(const group *it, bool has_cleaned_up) {
    uint64_t suspects = it->sum.count - gwi_min(it->sum.count, it->sum.originals);
    if (suspects < MANY_TO_LEAK)
        return NULL;
    if (has_cleaned_up)
        return ", although the program released its contexts";
    if (suspects - MANY_TO_LEAK < it->sum.in_use)
        return NULL;
    if (it->kind == events)
        return "";
    return it->sum.rounds >= LEAST_ROUNDS
               ? "; the line went on making new ones while older ones lay unused"
               : NULL;
}

static gw_status leak_of(const gwi_memory *memory, const group *it, const char *evidence) {
    const gwi_stock *sum = &it->sum;
    char size[48] = "";
    if (sum->bytes)
        snprintf(size, sizeof size, ", of %s in all,", gwi_size(sum->bytes).text);
    gw_status status = gwi_broke(GWI_RULE_OBJECT_LEAK,
                                 "%" PRIu64 " %ss that were made here%s were still alive at exit%s",
                                 sum->count, it->kind->noun, size, evidence);
    gw_set_fact_uint(gw_set_fact_uint(status, "objects", sum->count), "bytes", sum->bytes);
    gwi_read_site(memory, sum->site, &site);
    gwi_locate(gw_set(status, GW_FIELD_CALL, "%s", site.text), site.frames);
    return gwi_fix(status, "call %s on each %s when it is no longer needed, or %s",
                   it->kind->releaser, it->kind->noun,
                   strncmp(site.text, "clEnqueue", 9) == 0 ? "pass NULL for the event"
                                                           : "make it once and use it again");
}

void gwi_explain_leaks(gwi_notes *notes, const gwi_process *process) {
    const gwi_memory *memory = &notes->memory;
    const gwi_stock *stocks =
        gwi_block_at(memory, process->stocks, GWI_MOST_STOCKS * sizeof *stocks);
    if (!stocks || !process->facts.has_stocks || !start_groups())
        return;
    uint64_t alive = 0, contexts_made = 0, contexts_alive = 0;
    for (size_t i = 0; i < GWI_MOST_STOCKS; i++)
        alive += stocks[i].count;
    for (size_t i = 0; alive >= MANY_TO_LEAK && i < GWI_MOST_STOCKS; i++) {
        const struct kind *kind = stocks[i].site ? read_kind(memory, stocks[i].site) : NULL;
        contexts_made += kind == contexts;
        contexts_alive += kind == contexts ? stocks[i].count : 0;
        if (kind && stocks[i].count > 0 && is_the_programs_to_release(kind, site.frames))
            add_to_group(kind, stocks[i]);
    }
    qsort(groups, group_count, sizeof *groups, largest_first);
    for (const group *it = groups; it < groups + group_count; it++) {
        const char *evidence = evidence_of_leak(it, contexts_made && !contexts_alive);
        if (evidence)
            gwi_add_finding(notes->findings, leak_of(memory, it, evidence), GWI_WARNING, 1);
    }
}

static uint64_t number_in(gw_status status, const char *fact, uint64_t otherwise) {
    char text[32];
    return gw_fact(status, fact, text, sizeof text) > 0 ? strtoull(text, NULL, 10) : otherwise;
}

static bool is_to_blame(const group *it, uint64_t total, gw_status status) {
    uint64_t least = gwi_min(number_in(status, "limit", UINT64_MAX) / 4, LEAST_BYTES_TO_BLAME);
    return it->sum.count >= MANY_TO_BLAME && it->sum.bytes > total / 2 && it->sum.bytes >= least &&
           it->sum.bytes >= number_in(status, "requested", 0);
}

void gwi_name_holders(const gwi_memory *memory, gw_status status) {
    char spelled[GWI_MAX_TEXT], fix[GWI_MAX_TEXT], *at;
    if (gw_fact(status, GWI_HELD_BY, spelled, sizeof spelled) == 0 || *spelled != '#' ||
        !start_groups())
        return;
    uint64_t total = strtoull(spelled + 1, &at, 10);
    for (gwi_stock stock = {0}; (stock.site = (gwi_ref)strtoul(at, &at, 10));) {
        stock.count = strtoull(at, &at, 10);
        stock.bytes = strtoull(at, &at, 10);
        add_to_group(read_kind(memory, stock.site), stock);
    }
    if (group_count == 0) {
        gw_set_fact(status, GWI_HELD_BY, "unknown");
        return;
    }
    qsort(groups, group_count, sizeof *groups, largest_first);
    gwi_text text = gwi_text_in(spelled, sizeof spelled);
    for (const group *it = groups; it < groups + gwi_min(group_count, MOST_HOLDERS); it++)
        gwi_putf(&text, "%s%s in %" PRIu64 " %s%s made%s", it > groups ? ", " : "",
                 gwi_size(it->sum.bytes).text, it->sum.count, it->kind->noun,
                 gwi_plural(it->sum.count), it->place);
    gwi_finish(&text);
    gwi_add_why(gw_set_fact(status, GWI_HELD_BY, spelled), "the memory is held by %s", spelled);
    if (!is_to_blame(groups, total, status))
        return;
    gw_get(status, GW_FIELD_FIX, fix, sizeof fix);
    char how[48] = "";
    gwi_read_site(memory, groups->sum.site, &site);
    if (is_the_programs_to_release(groups->kind, site.frames))
        snprintf(how, sizeof how, " (%s)", groups->kind->releaser);
    gwi_fix(status,
            "release the %ss made%s once they are no longer needed%s, since %" PRIu64
            " of them hold %s of the %s in use; otherwise %s",
            groups->kind->noun, groups->place, how, groups->sum.count,
            gwi_size(groups->sum.bytes).text, gwi_size(total).text, fix);
}
