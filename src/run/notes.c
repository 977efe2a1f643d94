#include "run/notes.h"

#include "error/format.h"
#include "error/record.h"
#include "run/demangle.h"
#include "run/leaks.h"
#include "run/locate.h"
#include "run/misfit.h"
#include "run/runtime_call.h"
#include "watch/cuda/rules/log.h"

#include <stdlib.h>

struct gwi_tally {
    const atomic_ullong *count;
    gwi_finding *finding; /* NULL if it found no room */
    gwi_severity severity;
    struct gwi_tally *next;
};

/* Returns whether there was any. */
static bool replace_site_marks(const gwi_notes *notes, const char *from, char to[GWI_MAX_TEXT]) {
    static gwi_site site;
    gwi_text text = gwi_text_in(to, GWI_MAX_TEXT);
    bool has_any = false;
    while (*from) {
        unsigned ref;
        int length = 0;
        /* NOLINTNEXTLINE(cert-err34-c): gwi_read_site takes any number */
        if (*from == ' ' && sscanf(from, GWI_SITE_MARK "%n", &ref, &length) == 1 && length > 0) {
            gwi_read_site(&notes->memory, ref, &site);
            gwi_put_place(&text, site.frames);
            from += length;
            has_any = true;
        } else {
            gwi_put_bytes(&text, from++, 1);
        }
    }
    gwi_finish(&text);
    return has_any;
}

static void locate_other_sites(const gwi_notes *notes, gw_status status) {
    char marked[GWI_MAX_TEXT], text[GWI_MAX_TEXT];
    gw_get(status, GW_FIELD_WHY, marked, sizeof marked);
    if (replace_site_marks(notes, marked, text))
        gw_set(status, GW_FIELD_WHY, "%s", text);
    gw_fact(status, "made_at", marked, sizeof marked);
    if (replace_site_marks(notes, marked, text))
        gw_set_fact(status, "made_at", strncmp(text, " at ", 4) == 0 ? text + 4 : "unknown");
}

gw_status gwi_read_note(const gwi_notes *notes, gwi_ref ref, gwi_site *site) {
    static gw_record record;
    const gwi_note *note = gwi_block_at(&notes->memory, ref, sizeof *note);
    size_t size = note ? note->head.size : 0;
    gw_status status;
    if (!note || size > sizeof record || !gwi_block_at(&notes->memory, ref, sizeof *note + size))
        return gw_ok();
    memcpy(&record, note->record, size);
    if (gw_failed(gw_restore(&record, &status)))
        return gw_ok();
    gwi_read_site(&notes->memory, note->site, site);
    gwi_locate(status, site->frames);
    locate_other_sites(notes, status);
    gwi_name_holders(&notes->memory, status);
    gwi_add_runtime_call(status, site->frames);
    gwi_blame_misfit(status, site->frames);
    gwi_demangle_kernels(status);
    return status;
}

/* Finding no GPU is a probe while the program only asks, and an error once it counts on one. The
 * runtime's later calls repeat that, and one error is enough. Returns false for no failure. */
static bool weigh_failed_start(gwi_notes *notes, const gwi_note *note, gw_status status,
                               gwi_severity *severity) {
    char call[64];
    bool is_later = status.api == GW_API_CUDART;
    if (is_later)
        gw_get(status, GW_FIELD_CALL, call, sizeof call);
    else
        gw_fact(status, "runtime_call", call, sizeof call);
    bool counts_on_it =
        is_later ? gwi_cuda_call_needs_a_gpu(call) : *call && !gwi_is_cuda_probe(call, status.code);
    if (counts_on_it && note->severity == GWI_PROBE && !note->is_library_call &&
        !(is_later && notes->has_shown_failed_start))
        *severity = GWI_ERROR;
    notes->has_shown_failed_start = notes->has_shown_failed_start || *severity == GWI_ERROR;
    return !is_later || counts_on_it;
}

/* Symbols are never needed to excuse a failure, but where there are some they tell more. */
static bool is_probe_of_runtime(gw_status status) {
    char call[64];
    return gw_fact(status, "runtime_call", call, sizeof call) > 0 &&
           gwi_is_cuda_probe(call, status.code);
}

/* The program's check has printed the failure while it was held, and had no rule for it. */
static gwi_finding *add_to_programs_record(gwi_findings *all, gw_status status,
                                           gwi_severity severity) {
    static char text[2 * sizeof(gw_record)];
    char call[128];
    gw_get(status, GW_FIELD_CALL, call, sizeof call);
    size_t known = all->count;
    gwi_finding *finding = gwi_add_printed_finding(all, status, severity);
    if (all->count > known && finding->shown &&
        gwi_format_additions(status, &(gwi_shown){.call = call, .line = gw_line(status)},
                             "gpuwhy: the run adds", (gwi_style){0}, text, sizeof text) > 0)
        fprintf(stderr, "%s\n\n", text);
    return finding;
}

static void take(gwi_notes *notes, gwi_ref ref, gwi_verdict_on_failure verdict) {
    static gwi_site site;
    gwi_note *note = gwi_block_at(&notes->memory, ref, sizeof *note);
    if (!note || note->severity > GWI_SITE)
        return;
    gwi_findings *all = notes->findings;
    gwi_severity severity = verdict == GWI_EXCUSED ? GWI_PROBE : note->severity;
    /* Finding a place takes time, and the process is waiting. */
    if (severity == GWI_PROBE && note->is_library_call && !all->show_probes)
        return;
    gw_status status = gwi_read_note(notes, ref, &site);
    if (severity == GWI_ERROR && is_probe_of_runtime(status))
        severity = GWI_PROBE;
    if (!gw_failed(status) || (note->is_failed_start && !note->is_weighed &&
                               !weigh_failed_start(notes, note, status, &severity)))
        return;
    struct gwi_tally *tally = malloc(sizeof *tally);
    gwi_finding *finding = note->is_printed ? gwi_add_printed_finding(all, status, severity)
                           : note->is_printed_by_check && severity == GWI_ERROR
                               ? add_to_programs_record(all, status, severity)
                               : gwi_add_finding(all, status, severity, 0);
    if (gw_fact(status, "injected", NULL, 0) > 0) /* the user is to see that it was tried */
        gwi_show_finding(all, finding);
    if (finding && finding->shown && severity < GWI_PROBE) {
        note->shown_line = gw_line(status);
        note->is_shown = true;
    }
    if (!tally)
        return;
    *tally = (struct gwi_tally){&note->tally[verdict], finding, severity, notes->tallies};
    notes->tallies = tally;
}

static gwi_ref *link_of(const gwi_memory *memory, gwi_ref news) {
    gwi_note *note = gwi_block_at(memory, news - news % GWI_VERDICTS, sizeof *note);
    return note ? &note->next_news[news % GWI_VERDICTS] : NULL;
}

void gwi_take_news(gwi_notes *notes) {
    const gwi_memory *memory = &notes->memory;
    gwi_ref latest = atomic_exchange(&memory->shared->news, 0), earliest = 0, *link;
    size_t count = 0;
    for (; count < gwi_most_blocks(memory) && (link = link_of(memory, latest)); count++) {
        gwi_ref before = *link;
        *link = earliest;
        earliest = latest;
        latest = before;
    }
    for (; count > 0 && (link = link_of(memory, earliest)); count--, earliest = *link)
        take(notes, earliest - earliest % GWI_VERDICTS, earliest % GWI_VERDICTS);
}

void gwi_tally_note(gwi_notes *notes, gwi_ref ref, gwi_verdict_on_failure verdict, uint64_t times) {
    gwi_note *note = gwi_block_at(&notes->memory, ref, sizeof *note);
    if (note && atomic_fetch_add(&note->tally[verdict], times) == 0)
        take(notes, ref, verdict);
}

void gwi_count_notes(gwi_notes *notes) {
    notes->findings->unkept += notes->memory.shared->unkept;
    for (struct gwi_tally *it; (it = notes->tallies); free(it)) {
        if (it->finding)
            it->finding->count += *it->count;
        else if (it->severity < GWI_PROBE)
            notes->findings->unkept += *it->count;
        notes->tallies = it->next;
    }
}
