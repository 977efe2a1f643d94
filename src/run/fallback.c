#include "run/fallback.h"

#include "base/patterns.h"
#include "catalog/codes.h"
#include "error/amend.h"
#include "error/record.h"
#include "rules/rule.h"
#include "run/descendants.h"
#include "run/fresh_start.h"
#include "run/loading.h"
#include "run/locate.h"
#include "run/missing_driver.h"
#include "watch/channel.h"
#include "watch/frames.h"

/* These fail without a GPU too, and look for none. cudaDriverGetVersion counts as a search, since a
 * static runtime opens the driver only once, and its later calls are not seen. */
static const char *const bystanders[] = {"cudaRuntimeGetVersion", "hip*Version", "*GetError*",
                                         "*LastError", NULL};

/* The files of back ends, such as libonnxruntime_providers_cuda.so and libggml-hip.so. */
static const char *const providers[] = {"*cuda*",     "*gpu*",      "*rocm*", "*[-_]hip*",
                                        "*tensorrt*", "*migraphx*", NULL};

/* No hook sees the work that these drivers do on a GPU. */
static const char *const other_drivers[] = {"*/libvulkan_radeon*",
                                            "*/libvulkan_intel*",
                                            "*/libvulkan_nouveau*",
                                            "*/amdvlk*",
                                            "*/libnvidia-glvkspirv*",
                                            "*/libze_intel_gpu*",
                                            NULL};

void gwi_gather_searches(gwi_searches *all, const struct gwi_process_facts *facts, pid_t pid) {
    all->has_started_cuda |= gwi_has_api(facts->apis, GW_API_CUDA) && !facts->has_failed_start &&
                             !facts->has_inherited_driver;
    for (size_t i = 0; i < GWI_MOST_REQUESTS && all->count < GWI_MOST_SEARCHES; i++) {
        gwi_request it = facts->loading.requests[i];
        size_t at = 0;
        while (at < all->count &&
               (all->list[at].request.site != it.site || all->list[at].request.name != it.name))
            at++;
        if (at == all->count && it.site && !it.is_incidental && !it.awaits_cpu &&
            !(it.driver && gwi_has_api(facts->apis, GW_API_CUDA)))
            all->list[all->count++] = (struct gwi_search){it, pid};
    }
}

typedef struct survey {
    pid_t pid;
    const char *watcher;
    const gwi_sighting *found;
    gw_status reason;
    size_t tried;
    bool has_other_gpu;
} survey;

static void find_process(gwi_sighting *it, void *data) {
    survey *run = data;
    if (!run->found && it->program && it->has_watcher && it->process.pid == run->pid)
        run->found = it;
}

static void look_for_other_gpu(gwi_sighting *it, void *data) {
    GWI_EACH_STRING(path, it->libraries) {
        ((survey *)data)->has_other_gpu |= gwi_matches_any(path, other_drivers);
    }
}

static void look_for_no_platform(gwi_sighting *it, void *data) {
    survey *run = data;
    if (!gw_failed(run->reason) && it->ending == 0 && it->visited_icds &&
        run->tried++ < GWI_MOST_TRIED)
        run->reason = gwi_why_no_platform(it, run->watcher);
}

/* Success if it was no search for a GPU. */
static gw_status explain(const struct gwi_search *search, const gwi_notes *notes) {
    static gwi_site site;
    const gwi_wanted *wanted = gwi_read_wanted(&notes->memory, &search->request);
    gw_status status = gw_ok();
    if (search->request.note) {
        status = gwi_read_note(notes, search->request.note, &site);
        /* A library may have remembered that call's answer for a later line. */
        gwi_read_site(&notes->memory, search->request.site, &site);
        gwi_locate(gw_set_fact(status, "called_from", NULL), site.frames);
    } else if (wanted && (wanted->is_the_driver ||
                          (strcmp(wanted->opened.text, wanted->name.text) != 0 &&
                           gwi_matches_any(basename(wanted->opened.text), providers)))) {
        survey run = {.pid = search->pid};
        gwi_visit_sightings(find_process, &run);
        status = gwi_explain_wanted(wanted, run.found);
    }
    char call[64];
    if (gw_fact(status, "runtime_call", call, sizeof call) == 0)
        gw_get(status, GW_FIELD_CALL, call, sizeof call);
    return gwi_matches_any(call, bystanders) ? gw_ok() : status;
}

static bool has_own_line(gw_status status) {
    char file[PATH_MAX];
    gw_get(status, GW_FIELD_FILE, file, sizeof file);
    return gw_line(status) && !gwi_is_installed_source(file);
}

/* The first with the user's line, or else the first. */
static gw_status best_of(const gwi_searches *all, const gwi_notes *notes) {
    static gw_record first;
    gw_status status = gw_ok();
    bool has_first = false;
    for (size_t i = 0; i < all->count; i++) {
        status = explain(&all->list[i], notes);
        if (has_own_line(status))
            return status;
        if (gw_failed(status) && !has_first)
            has_first = gw_save(status, &first);
    }
    return has_first && !gw_failed(gw_restore(&first, &status)) ? status : gw_ok();
}

/* Then the program did not go on, or that is not known. */
static bool is_shown_as_failure(const gwi_findings *all, gw_status search, bool shows_last_probe) {
    for (const gwi_finding *it = all->list; it < all->list + all->count; it++) {
        if (it->severity >= GWI_PROBE && !(shows_last_probe && it == all->last_probe))
            continue;
        gw_status status = gwi_status_of_finding(it);
        if (it->is_fallback || gw_is(status, (gw_api)search.api, search.code) ||
            (it->severity != GWI_WARNING && gw_class_of(status) == GW_CLASS_SETUP))
            return true;
    }
    return false;
}

/* No hook marks the start of HIP's runtime, so it has a GPU unless a call has said otherwise. */
static bool has_started_hip(const gwi_shared *shared) {
    return gwi_has_api(shared->watched_apis, GW_API_HIP) && !shared->has_failed_hip_start;
}

static gw_status as_fallback(gw_status reason) {
    char why[GWI_MAX_TEXT], fix[GWI_MAX_TEXT], rule[GWI_MAX_KEY];
    if (gw_get(reason, GW_FIELD_WHY, why, sizeof why) == 0)
        gw_get(reason, GW_FIELD_WHAT, why, sizeof why);
    gw_get(reason, GW_FIELD_FIX, fix, sizeof fix);
    gw_get(reason, GW_FIELD_RULE, rule, sizeof rule);
    gw_set_fact(reason, "search_status", gw_name(reason));
    gw_set_fact(reason, "search_rule", *rule ? rule : NULL);
    gw_status status =
        gwi_set_rule(gwi_recode(reason, GW_API_JOB, GWI_JOB_CPU_ONLY), GWI_RULE_FELL_BACK_TO_CPU);
    gw_set(status, GW_FIELD_WHAT, "the program looked for a GPU, found none, and went on without");
    gw_set(status, GW_FIELD_WHY, "%s", why);
    if (strstr(why, "_VISIBLE_DEVICES is \"\"") || strstr(why, "_VISIBLE_DEVICES is \"-1\""))
        return gwi_fix(gwi_add_why(status, "that value hides every GPU"),
                       "unset that variable; if the CPU is what you want, suppress "
                       "`rule=fell-back-to-cpu`");
    return gwi_fix(status, "%s", fix);
}

bool gwi_report_fallback(const gwi_searches *all, const gwi_notes *notes, const char *watcher,
                         bool shows_last_probe) {
    survey run = {.watcher = watcher, .reason = gw_ok()};
    gwi_visit_sightings(look_for_other_gpu, &run);
    if (run.has_other_gpu || all->has_started_cuda || notes->memory.shared->has_found_gpu ||
        has_started_hip(notes->memory.shared)) {
        gwi_run->has_found_gpu = true; /* for a run around this one */
        return false;
    }
    run.reason = best_of(all, notes);
    if (!gwi_has_api(notes->memory.shared->watched_apis, GW_API_OPENCL))
        gwi_visit_sightings(look_for_no_platform, &run);
    static gw_record kept; /* reading thousands of findings would push its details out */
    if (!gw_failed(run.reason))
        return false;
    gw_save(run.reason, &kept);
    if (!is_shown_as_failure(notes->findings, run.reason, shows_last_probe) &&
        !gw_failed(gw_restore(&kept, &run.reason)))
        gwi_add_finding(notes->findings, as_fallback(run.reason), GWI_WARNING, 1);
    return true;
}
