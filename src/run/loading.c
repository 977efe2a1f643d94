#include "run/loading.h"

#include "base/array.h"
#include "base/wait_status.h"
#include "binary/gpu_files.h"
#include "binary/symbols.h"
#include "doctor/judge/machine_queries.h"
#include "inspect/links/judging.h"
#include "inspect/links/links.h"
#include "inspect/surroundings.h"
#include "rules/setup.h"
#include "run/descendants.h"
#include "run/exception.h"
#include "run/fresh_start.h"
#include "run/locate.h"
#include "run/misfit.h"
#include "run/runtime_call.h"
#include "run/summary.h"
#include "watch/cuda/rules/log.h"
#include "watch/frames.h"

#include <sys/wait.h>

/* Without symbols, any request of a module that has such a library may be that library's. */
static bool is_static_librarys(const char *frames) {
    static gwi_place place;
    static gwi_path known; /* the answer takes a search of the whole file */
    static bool has_one;
    for (gwi_frame it = {.next = frames}; gwi_next_frame(&it);) {
        if (it.kind == 'P' || gwi_code_of(&it) != GWI_OWN_CODE)
            continue;
        if (strcmp(known.text, it.path) != 0)
            has_one = gwi_static_library_in(it.path);
        GWI_KEEP(known.text, it.path);
        if (!has_one)
            continue;
        gwi_places_at(it.path, strtoull(it.head, NULL, 16), &place, 1);
        const gwi_gpu_library *library = gwi_gpu_library_with(place.function);
        if (strcmp(place.function, "main") == 0 || *place.file)
            return false;
        if ((library && library->chooses_kernels) || !*place.function)
            return true;
    }
    return false;
}

const gwi_wanted *gwi_read_wanted(const gwi_memory *memory, const gwi_request *request) {
    static gwi_wanted it;
    if (!request->site || !request->name)
        return NULL;
    gwi_read_site(memory, request->site, &it.site);
    gwi_read_site(memory, request->name, &it.name);
    gwi_read_site(memory, request->opened, &it.opened);
    gwi_read_site(memory, request->caller, &it.caller);
    gwi_read_site(memory, request->refusal, &it.refusal);
    gwi_read_site(memory, request->driver, &it.driver);
    it.is_the_driver = strcmp(gwi_stem_of(it.name.text).text, "libcuda") == 0;
    return !gwi_gpu_library_named(it.name.text) ||
                   (it.is_the_driver && is_static_librarys(it.site.frames))
               ? NULL
               : &it;
}

/* The first error about that library, or with NULL about any GPU library. Frees the subject. */
static gw_status judge(gwi_inspected *subject, const char *name) {
    static const gwi_platform platform = {.is_this_machine = true, .needs_driver = true};
    static gwi_verdict verdict;
    verdict = (gwi_verdict){0};
    gwi_judge_links(subject, &platform, &verdict);
    gwi_free_subject(subject);
    for (size_t i = 0; i < verdict.errors; i++) {
        char library[PATH_MAX], why[2 * PATH_MAX];
        gw_fact(verdict.problems[i], "library", library, sizeof library);
        gw_get(verdict.problems[i], GW_FIELD_WHY, why, sizeof why);
        if (name ? strstr(why, basename(name)) != NULL : gwi_gpu_library_named(library) != NULL)
            return verdict.problems[i];
    }
    return gw_ok();
}

static gw_status judge_start(const gwi_sighting *it) {
    gwi_inspected subject = {.path = it->program, .how = gwi_invocation_of(it)};
    gwi_image *image = subject.how.program ? gwi_add_image(&subject, it->program) : NULL;
    gwi_read_environment_around(it->program, &subject.environment);
    if (image)
        gwi_add_load(&subject, (gwi_root_load){image, gwi_first_loaded(image), .use = GWI_ALWAYS});
    return judge(&subject, NULL);
}

/* Repeats the call of dlopen on the loader's model, beside what the process had. */
static gw_status judge_opening(const gwi_wanted *wanted, const gwi_sighting *it) {
    gwi_inspected subject = {.path = it->program, .how = gwi_invocation_of(it)};
    gwi_frame python = {.next = wanted->site.frames};
    if (!gwi_read_environment_around(wanted->opened.text, &subject.environment) &&
        !gwi_read_environment_around(wanted->caller.text, &subject.environment) &&
        gwi_next_frame(&python) && python.kind == 'P')
        gwi_read_environment_around(python.path, &subject.environment);
    gwi_image *image = gwi_add_image(&subject, subject.how.program);
    if (!image)
        return judge(&subject, "");
    GWI_EACH_STRING(path, it->libraries) {
        gwi_open_in(image, (gwi_opening){path, .is_global = true, .is_lazy = true});
    }
    gwi_opening opening = {wanted->opened.text, .caller = gwi_first_loaded(image)};
    if (*wanted->caller.text)
        opening.caller = gwi_open_in(image, (gwi_opening){.name = wanted->caller.text});
    gwi_add_load(&subject, (gwi_root_load){image, gwi_open_in(image, opening), .use = GWI_ALWAYS});
    return judge(&subject, wanted->name.text);
}

static gw_status explain_old_driver(const gwi_wanted *wanted, const gwi_sighting *it) {
    char *file = *wanted->caller.text ? (char *)wanted->caller.text : it->program;
    int version = gwi_cuda_version_like(it, wanted->driver.text);
    return version > 0 ? gwi_check_runtimes((gwi_strings){file, strlen(file) + 1},
                                            wanted->driver.text, version)
                       : gw_ok();
}

/* The doctor knows more of a driver than the loader does. */
static gw_status explain_driver(const gwi_wanted *wanted, const gwi_sighting *it) {
    const char *name = strchr(wanted->name.text, '/') ? wanted->name.text : GWI_LIBCUDA;
    gwi_fresh_start fresh = it ? gwi_start_cuda_like(it, name, 0) : (gwi_fresh_start){0};
    if (fresh.has_answered && gw_failed(fresh.status))
        return fresh.status;
    if (fresh.has_answered && strcmp(name, wanted->name.text) != 0)
        return gwi_fix(gwi_broke(GWI_RULE_DRIVER_LIBRARY_MISSING,
                                 "%s could not be loaded, but the driver loads as " GWI_LIBCUDA,
                                 wanted->name.text),
                       "ask for " GWI_LIBCUDA ", which is the only name that every driver has");
    return gwi_no_cuda_driver(*wanted->refusal.text ? wanted->refusal.text
                                                    : "dlopen gave no " GWI_LIBCUDA);
}

gw_status gwi_explain_wanted(const gwi_wanted *wanted, const gwi_sighting *it) {
    gw_status status = *wanted->driver.text    ? (it ? explain_old_driver(wanted, it) : gw_ok())
                       : wanted->is_the_driver ? explain_driver(wanted, it)
                       : it                    ? judge_opening(wanted, it)
                                               : gw_ok();
    if (!gw_failed(status) && !wanted->is_the_driver &&
        strstr(wanted->refusal.text, "No such file"))
        status =
            gwi_broke(gwi_is_drivers_library(wanted->name.text) ? GWI_RULE_DRIVER_LIBRARY_MISSING
                                                                : GWI_RULE_GPU_LIBRARY_MISSING,
                      "the loader says: %s", wanted->refusal.text);
    if (!gw_failed(status))
        return status;
    char file[PATH_MAX];
    if (gw_get(status, GW_FIELD_FILE, file, sizeof file) > 0) /* that is for the user's line */
        gw_set(gw_set_fact(status, "binary", file), GW_FIELD_FILE, "%s", "");
    if (wanted->is_the_driver)
        gwi_add_runtime_call(status, wanted->site.frames);
    else
        gw_set_fact(status, "library", basename(wanted->name.text));
    if (gw_get(status, GW_FIELD_CALL, NULL, 0) == 0)
        gw_set(status, GW_FIELD_CALL, "dlopen");
    gwi_locate(status, wanted->site.frames);
    return status;
}

typedef enum evidence {
    NONE,
    PROBING, /* the process failed soon after one that may have been optional */
    TIMING,
    EXCEPTION
} evidence;

/* A library that cannot go on without one aborts. Python may have caught any exception. */
static evidence weigh(const gwi_request *request, const gwi_wanted *wanted, const gwi_sighting *it,
                      const char *words) {
    const char *frames = wanted->site.frames;
    if (strstr(words, gwi_stem_of(wanted->name.text).text) && !wanted->is_the_driver)
        return EXCEPTION;
    if (wanted->is_the_driver &&
        (strstr(words, "libcuda.so") || strstr(words, "InsufficientDriver")))
        return EXCEPTION;
    if (request->is_incidental || it->left_at > request->at + GWI_HOLD_MS)
        return NONE;
    if (*words)
        return wanted->is_the_driver && gwi_mentions_a_gpu(words) ? PROBING : NONE;
    gwi_caller caller = gwi_caller_of(frames);
    if (caller == GWI_THE_PROGRAM && *frames != 'P')
        return TIMING;
    return WIFSIGNALED(it->ending) && WTERMSIG(it->ending) == SIGABRT && !wanted->is_the_driver
               ? TIMING
               : PROBING;
}

typedef struct inquiry {
    const gwi_notes *notes;
    size_t tried;
    bool has_cause, has_found;
    gwi_strings reported; /* libraries */
} inquiry;

static void blame(inquiry *run, const gwi_wanted *wanted, const gwi_sighting *it, evidence found) {
    gwi_findings *findings = run->notes->findings;
    gwi_stem stem = gwi_stem_of(wanted->name.text);
    if (gwi_has_string(run->reported, stem.text) || run->tried++ >= GWI_MOST_TRIED ||
        (run->has_cause && (found < EXCEPTION || wanted->is_the_driver)))
        return;
    gw_status status = gwi_explain_wanted(wanted, it);
    if (!gw_failed(status))
        return;
    char call[64];
    gw_get(status, GW_FIELD_CALL, call, sizeof call);
    run->has_found = true;
    if (found == PROBING || (found == TIMING && gwi_is_cuda_lookup(call))) {
        if (!findings->last_probe)
            findings->last_probe = gwi_add_finding(findings, status, GWI_PROBE, 1);
        return;
    }
    if (found == TIMING)
        gwi_add_why(status, "%s failed soon after it asked for it, so this is the likely cause",
                    gwi_title_of(it));
    gwi_add_finding(findings, status, GWI_ERROR, 1);
    gwi_add_string(&run->reported, stem.text);
}

static bool has_failed(const gwi_sighting *it) {
    return it->program && it->ending > 0 && (WIFEXITED(it->ending) || gwi_is_crash(it->ending));
}

/* In the order of loading. A sample may have come too early for them. Free it. */
static gwi_strings gpu_libraries_of(const gwi_sighting *it, const gwi_memory *memory) {
    static gwi_site name;
    gwi_strings paths = {0};
    for (size_t i = 0; i < GWI_MOST_LIBRARIES; i++) {
        gwi_read_site(memory, it->loading.libraries[i].path, &name);
        gwi_path folder = *name.text == '/' ? (gwi_path){""} : gwi_join(it->folder, "/");
        if (*name.text)
            gwi_add_string(&paths, gwi_join(folder.text, name.text).text);
    }
    return paths;
}

/* A process has one cause: the request with the best evidence, and of those the last. */
static void look_at_requests(gwi_sighting *it, void *data) {
    static gwi_site exception;
    inquiry *run = data;
    const gwi_memory *memory = &run->notes->memory;
    if (!has_failed(it))
        return;
    gwi_strings loaded = gpu_libraries_of(it, memory);
    gwi_add_strings(&it->libraries, loaded);
    free(loaded.text);
    const gwi_request *all = it->loading.requests, *best = NULL;
    evidence strongest = NONE;
    gwi_read_site(memory, it->uncaught, &exception);
    for (const gwi_request *each = all; each < all + GWI_MOST_REQUESTS; each++) {
        const gwi_wanted *wanted = each->driver ? NULL : gwi_read_wanted(memory, each);
        evidence found = wanted ? weigh(each, wanted, it, exception.text) : NONE;
        if (found > strongest || (best && found == strongest && each->at >= best->at))
            best = each, strongest = found;
    }
    const gwi_wanted *wanted = best ? gwi_read_wanted(memory, best) : NULL;
    if (wanted) {
        blame(run, wanted, it, strongest);
    } else if (gwi_may_not_have_started(it) && run->tried++ < GWI_MOST_TRIED) {
        gw_status status = judge_start(it);
        if (gw_failed(status))
            gwi_add_finding(run->notes->findings, status, GWI_ERROR, 1);
    }
}

bool gwi_report_missing_libraries(const gwi_notes *notes) {
    inquiry run = {notes, .has_cause = gwi_count_problems(notes->findings) > 0};
    gwi_visit_sightings(look_at_requests, &run);
    free(run.reported.text);
    return run.has_found;
}

static bool are_two_copies(const char *one, const char *other) {
    struct stat first, second;
    return strcmp(gwi_stem_of(one).text, gwi_stem_of(other).text) == 0 && stat(one, &first) == 0 &&
           stat(other, &second) == 0 &&
           (first.st_ino != second.st_ino || first.st_dev != second.st_dev);
}

/* Findings that differ only in their values are one, so all pairs share a record. */
static void look_for_copies(gwi_sighting *it, void *data) {
    inquiry *run = data;
    if (run->has_found || !has_failed(it))
        return;
    gwi_strings paths = gpu_libraries_of(it, &run->notes->memory);
    gw_status status = gw_ok();
    GWI_EACH_STRING(path, paths) {
        const char *earlier = paths.text;
        while (earlier < path && !are_two_copies(earlier, path))
            earlier += strlen(earlier) + 1;
        if (earlier == path)
            continue;
        if (!gw_failed(status))
            status = gw_set_fact(gwi_broke(GWI_RULE_GPU_LIBRARY_TWICE, "%s", ""), "library",
                                 basename(earlier));
        gwi_add_why(status, "%s and %s were both loaded", gwi_with_release(earlier).text,
                    gwi_with_release(path).text);
    }
    free(paths.text);
    if (!gw_failed(status))
        return;
    gwi_add_why(status, "this is a warning, since nothing shows that %s failed for it",
                gwi_title_of(it));
    run->has_found = gwi_add_finding(run->notes->findings, status, GWI_WARNING, 1);
}

void gwi_report_second_copies(const gwi_notes *notes) {
    gwi_visit_sightings(look_for_copies, &(inquiry){.notes = notes});
}
