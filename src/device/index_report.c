#include "device/index_report.h"

#include "base/numbers.h"
#include "device/buffer.h"
#include "device/device.h"
#include "device/history.h"
#include "rules/rule.h"

#include <string.h>

enum {
    SLOT_BITS = 6, /* one more than a slot needs, so that no number looks clear */
    LAST_COUNTED_LAUNCH = (1 << (32 - SLOT_BITS)) - 1
};
_Static_assert(GWI_MOST_LAUNCHED <= 1 << (SLOT_BITS - 1), "a slot must fit");

typedef uint32_t report[GW_REPORT_WORDS_];

gw_status gwi_ready_index_report(gw_device *device) {
    if (!device->index_report)
        GWI_TRY(gwi_allocate_uncounted(device, sizeof(report), &device->index_report));
    if (device->index_report_clear)
        return gw_ok();
    memset(device->report_words, 0xFF, sizeof(report));
    GWI_TRY(device->backend->write(device->index_report, 0, device->report_words, sizeof(report)));
    device->index_report_clear = true;
    return gw_ok();
}

/* The count is in the high bits, so that the lowest number is the earliest launch. */
uint32_t gwi_launch_number(const gwi_history *history, size_t slot) {
    return (uint32_t)(gwi_min(history->launched.total, LAST_COUNTED_LAUNCH) << SLOT_BITS | slot);
}

/* The report has a word for each bit of a field, and a bit is set if its word names the work-item
 * that is reported. kernel.h says why. */
static uint64_t field(const report words, size_t first, unsigned bits) {
    uint64_t value = 0;
    for (unsigned bit = 0; bit < bits; bit++)
        value |= (uint64_t)(words[first + bit] == words[GW_REPORT_ITEM_]) << bit;
    return value;
}

static void say_where(gw_status status, const gwi_history *history, const gwi_pending *launch,
                      uint64_t ordinal, uint64_t number) {
    char why[512];
    if (history->launched.total > 1 && ordinal < LAST_COUNTED_LAUNCH)
        gwi_add_why(status,
                    "it was launch %" PRIu64 " of %" PRIu64 " since the last synchronisation",
                    ordinal + 1, history->launched.total);
    size_t length;
    const char *line = launch->kernel
                           ? gwi_source_line(launch->kernel->program->source.text, number, &length)
                           : NULL;
    /* The check may stand in a file that the source includes. */
    if (!line || !memmem(line, length, "GW_IN_BOUNDS", strlen("GW_IN_BOUNDS")))
        return;
    gw_get(status, GW_FIELD_WHY, why, sizeof why);
    gw_set(status, GW_FIELD_WHY, "%s\n%" PRIu64 " | %.*s", why, number, (int)gwi_min(length, 400),
           line);
}

static gw_status bad_index(const gwi_history *history, const report words) {
    const gwi_pending *launch = &history->kernels[words[GW_REPORT_LAUNCH_] % GWI_MOST_LAUNCHED];
    uint32_t item = words[GW_REPORT_ITEM_];
    uint64_t line = field(words, GW_REPORT_LINE_, 32);
    int64_t index = (int64_t)field(words, GW_REPORT_INDEX_, 64);
    int64_t bound = (int64_t)field(words, GW_REPORT_BOUND_, 64);
    bool exact = item < GW_REPORT_CLEAR_ - 1;
    gw_status status = gwi_broke(GWI_RULE_KERNEL_INDEX,
                                 "kernel \"%s\" (%s), line %" PRIu64 ": work-item %" PRIu32
                                 "%s had index %" PRId64 ", and the bound is %" PRId64,
                                 launch->name, launch->source, line, item,
                                 exact ? "" : " or a later one", index, bound);
    say_where(status, history, launch, words[GW_REPORT_LAUNCH_] >> SLOT_BITS, line);
    gw_set_fact(status, "kernel", launch->name);
    gw_set_fact(status, "source", launch->source);
    gw_set_fact_uint(status, "source_line", line);
    if (exact)
        gw_set_fact_uint(status, "position", item);
    gw_set_fact_int(status, "index", index);
    gw_set_fact_int(status, "element_count", bound);
    if (bound <= 0)
        return gwi_fix(status, "pass a bound above 0: no index is below %" PRId64, bound);
    return gwi_fix(status,
                   "keep this index from 0 to %" PRId64 ", by mending the code or the data that "
                   "made %" PRId64 "; the device still works",
                   bound - 1, index);
}

static GW_COLD_ gw_status overwritten(const gwi_history *history) {
    gw_status status =
        gwi_fail(GW_INDEX_OUT_OF_BOUNDS,
                 "a kernel overwrote the memory that holds the report of bad indices");
    gwi_name_launches(history, status);
    return gwi_apply_rule(status, GWI_RULE_INDEX_REPORT_OVERWRITTEN);
}

gw_status gwi_take_index_report(gw_device *device) {
    uint32_t *words = device->report_words;
    GWI_TRY(device->backend->read(device->index_report, 0, words, sizeof(report)));
    GWI_TRY(gwi_wait(device));
    if (words[GW_REPORT_LAUNCH_] == GW_REPORT_CLEAR_)
        return gw_ok();
    device->index_report_clear = false;
    if (words[GW_REPORT_LAUNCH_] % (1 << SLOT_BITS) >= device->history.launched.count)
        return overwritten(&device->history);
    return bad_index(&device->history, words);
}
