#include "watch/recall.h"

#include "error/platform.h"
#include "error/record.h"
#include "vendor/driver_log.h"
#include "watch/channel.h"

enum {
    REMEMBERED = 4 /* clean-up may fail too, before the first failure is printed */
};

/* The latest comes first. A failure belongs to the first of the library's tickets to ask for it. */
static GWI_THREAD_LOCAL struct remembered {
    gwi_ref note;
    uint32_t ticket;
} latest[REMEMBERED];

void gwi_remember_failure(gwi_ref note) {
    memmove(latest + 1, latest, sizeof latest - sizeof *latest);
    *latest = (struct remembered){.note = note};
}

/* The check may be of a wrapper, or read the status of a launch. One of another function of the
 * same API has a failure that the watcher did not see. */
static bool checks_another(const char *call, const char *function) {
    char prefix[16] = "";
    sscanf(function, "%15[a-z]", prefix);
    return *prefix && !strstr(call, "LastError") &&
           gwi_callee_of(call, prefix, function) == GWI_CALLS_OTHER;
}

/* Of a runtime that is linked statically, only the driver's call is seen. The two share codes. */
static bool is_same(gw_status failure, const char *call, const gwi_level *seen,
                    const char *function) {
    return seen->code == failure.code &&
           (seen->api == failure.api ? !checks_another(call, function)
                                     : seen->api == GW_API_CUDA && failure.api == GW_API_CUDART);
}

static bool was_shown(gwi_note *note, gwi_shown *shown) {
    if (!gwi_has_commands_errors())
        return false;
    if (!note->is_shown && note->tally[GWI_CHARGED] > 0)
        gwi_ring(); /* another thread or process had it first, and the command is still at it */
    if (!note->is_shown) {
        note->is_printed_by_check = true;
        return false;
    }
    shown->words = note->record;
    shown->size = note->head.size;
    shown->line = note->shown_line;
    return true;
}

bool gpuwhy_recall_1(gw_status failure, const char *call, gwi_shown *shown) {
    uint32_t ticket = (uint32_t)failure.ticket_;
    for (struct remembered *it = latest; it < latest + REMEMBERED && it->note; it++) {
        gwi_note *note = gwi_block(it->note);
        const gwi_record *record = (const void *)note->record;
        const char *function = gwi_record_field(record, 0, GW_FIELD_CALL);
        shown->call = function ? function : "";
        if ((!it->ticket || it->ticket == ticket) &&
            is_same(failure, call, record->level, shown->call)) {
            it->ticket = ticket;
            return was_shown(note, shown);
        }
    }
    return false;
}
