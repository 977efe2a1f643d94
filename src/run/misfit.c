#include "run/misfit.h"

#include "base/array.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/patterns.h"
#include "catalog/codes.h"
#include "doctor/judge/machine_queries.h"
#include "error/status.h"
#include "inspect/fit/fit.h"
#include "inspect/surroundings.h"
#include "run/descendants.h"
#include "watch/cuda/rules/log.h"
#include "watch/frames.h"

enum {
    LONGEST_TEXT = 4096
};

typedef struct judgement {
    gw_status problem; /* the first that has the status, or success */
    bool has_rival;    /* another file has such a problem too */
    bool has_code;
} judgement;

static bool blame_one_file(gw_status problem, gw_status other) {
    char file[PATH_MAX], others[PATH_MAX];
    gw_get(problem, GW_FIELD_FILE, file, sizeof file);
    gw_get(other, GW_FIELD_FILE, others, sizeof others);
    return strcmp(file, others) == 0;
}

/* The runtime has the driver's numbers for these statuses. */
static judgement judge_as_is(gwi_inspected *subject, gwi_strings files,
                             const gwi_platform *platform, int32_t code) {
    static gwi_verdict verdict;
    judgement found = {gw_ok(), false, false};
    GWI_EACH_STRING(file, files) {
        const gwi_part *part = gwi_add_part(subject, file, GWI_ALWAYS);
        found.has_code = found.has_code || (part && part->code.targets.count > 0);
    }
    verdict = (gwi_verdict){0};
    gwi_judge_fit(subject, platform, &verdict);
    for (size_t i = 0; i < verdict.count; i++) {
        if (verdict.problems[i].code != code)
            continue;
        if (!gw_failed(found.problem))
            found.problem = verdict.problems[i];
        found.has_rival = found.has_rival || !blame_one_file(found.problem, verdict.problems[i]);
    }
    gwi_free_subject(subject);
    return found;
}

/* An environment is read only once a file in it is known to be at fault. */
static judgement judge(gwi_strings files, const gwi_platform *platform, int32_t code) {
    char file[PATH_MAX];
    gwi_inspected subject = {.path = files.text ? files.text : "", .format = "library"};
    judgement found = judge_as_is(&subject, files, platform, code);
    subject = (gwi_inspected){.path = file};
    if (gw_failed(found.problem) && gw_get(found.problem, GW_FIELD_FILE, file, sizeof file) > 0 &&
        gwi_read_environment_around(file, &subject.environment))
        subject.kind = GWI_ENVIRONMENT;
    if (subject.kind != GWI_ENVIRONMENT) {
        gwi_free_subject(&subject);
        return found;
    }
    judgement with_packages = judge_as_is(&subject, files, platform, code);
    return gw_failed(with_packages.problem) ? with_packages : found;
}

/* A program may be named "a" or "mod". */
static const char *word_in(const char *text, const char *word) {
    for (const char *at = text; *word && (at = strstr(at, word)); at++) {
        if ((at == text || at[-1] == ' ') && at[strlen(word)] == ' ')
            return at;
    }
    return NULL;
}

/* The record's own place stays the user's line, so the file goes into the reason and a fact. */
static gw_status take_over(gw_status failure, gw_status problem, bool is_sure) {
    static const char *const facts[] = {"architecture", "package", "source"};
    static char file[PATH_MAX], text[LONGEST_TEXT];
    gw_get(problem, GW_FIELD_FILE, file, sizeof file);
    gw_get(problem, GW_FIELD_WHY, text, sizeof text);
    const char *start = is_sure ? "" : "the likely cause: ", *name = word_in(text, basename(file));
    if (name && !strstr(text, file))
        gw_set(failure, GW_FIELD_WHY, "%s%.*s%s%s", start, (int)(name - text), text, file,
               name + strlen(basename(file)));
    else
        gw_set(failure, GW_FIELD_WHY, "%s%s", start, text);
    gw_get(problem, GW_FIELD_FIX, text, sizeof text);
    gw_set(failure, GW_FIELD_FIX, "%s", text);
    gw_get(problem, GW_FIELD_RULE, text, sizeof text);
    gw_set(failure, GW_FIELD_RULE, "%s", text);
    for (size_t i = 0; i < GWI_COUNT(facts); i++) {
        if (gw_fact(problem, facts[i], text, sizeof text) > 0)
            gw_set_fact(failure, facts[i], text);
    }
    return gw_set_fact(failure, "binary", file);
}

static void set_driver(gwi_platform *platform, const char *file, int version) {
    char real[PATH_MAX];
    platform->is_this_machine = true;
    platform->driver = version;
    if (realpath(file, real))
        GWI_KEEP(platform->driver_release, gwi_driver_release_of(real));
}

/* The watcher has asked the driver. It names several GPUs if it could not tell which was used. */
static bool read_platform(gw_status failure, const char *frames, gwi_platform *platform) {
    char architectures[256];
    int64_t version = 0;
    *platform = (gwi_platform){0};
    gwi_frame driver = {.next = frames, .path = ""};
    while (!strstr(driver.path, "/libcuda.so") && gwi_next_frame(&driver))
        continue;
    gw_fact_int(failure, "driver_version", &version);
    if (gw_fact(failure, "architecture", architectures, sizeof architectures) > 0 &&
        gw_failed(gwi_add_gpus(platform, architectures)))
        return false;
    set_driver(platform, driver.path, (int)version);
    return version > 0;
}

/* Code that the program hands to the driver may be from any file, or from a compiler. */
static bool loads_an_image(gw_status failure, const char *frames) {
    static const char *const loaders[] = {"cuModuleLoad*", "cuLink*", "cuLibraryLoad*", NULL};
    char call[64], runtimes[64];
    gw_get(failure, GW_FIELD_CALL, call, sizeof call);
    bool is_runtimes = gw_fact(failure, "runtime_call", runtimes, sizeof runtimes) > 0;
    for (gwi_frame it = {.next = frames}; gwi_next_frame(&it);)
        is_runtimes = is_runtimes || strstr(it.path, "/libcudart");
    return strstr(call, "cudaLibraryLoad") || strstr(runtimes, "cudaLibraryLoad") ||
           (!is_runtimes && gwi_matches_any(call, loaders));
}

static bool is_launch(gw_status failure) {
    char call[64], runtimes[64];
    gw_get(failure, GW_FIELD_CALL, call, sizeof call);
    gw_fact(failure, "runtime_call", runtimes, sizeof runtimes);
    return strstr(call, "Launch") || strstr(runtimes, "Launch");
}

/* The files that made the call, the innermost first. */
static gwi_strings callers_in(const char *frames) {
    gwi_strings files = {0};
    char real[PATH_MAX];
    for (gwi_frame it = {.next = frames}; gwi_next_frame(&it);) {
        if (it.kind != 'P' && gwi_code_of(&it) != GWI_PLUMBING && realpath(it.path, real))
            gwi_add_string(&files, real);
    }
    return files;
}

typedef struct process_search {
    gwi_strings callers, files;
} process_search;

/* A note does not say which process wrote it. Any that has all its callers will do. */
static void take_files(gwi_sighting *it, void *data) {
    process_search *search = data;
    if (search->files.text || !it->has_watcher || !it->program)
        return;
    gwi_look_at(it, false);
    GWI_EACH_STRING(file, search->callers) {
        if (strcmp(file, it->program) != 0 && !gwi_has_string(it->libraries, file))
            return;
    }
    gwi_add_string(&search->files, it->program);
    gwi_add_strings(&search->files, it->libraries);
}

/* nvcc puts a kernel's launch into the file that has its code, so the innermost caller with any
 * code is at fault if it lacks some. Any other call may fail for any file that the process has. */
static gw_status find_problem(gw_status failure, const char *frames, bool *is_sure) {
    static gwi_platform platform;
    if (!read_platform(failure, frames, &platform))
        return gw_ok();
    bool has_own_image = loads_an_image(failure, frames);
    process_search search = {callers_in(frames), {0}};
    judgement found = {gw_ok(), false, false};
    GWI_EACH_STRING(file, search.callers) {
        found = judge((gwi_strings){(char *)file, strlen(file) + 1}, &platform, failure.code);
        if (gw_failed(found.problem) || found.has_code || has_own_image)
            break;
    }
    *is_sure = gw_failed(found.problem) && !has_own_image && platform.gpu_count <= 1;
    if (!gw_failed(found.problem) && !has_own_image && !(found.has_code && is_launch(failure)) &&
        search.callers.text) {
        gwi_visit_sightings(take_files, &search);
        found = judge(search.files, &platform, failure.code);
        found.problem = found.has_rival ? gw_ok() : found.problem;
    }
    free(search.callers.text);
    free(search.files.text);
    return found.problem;
}

/* Each rank, and each kernel of a file, has a note of its own. */
static uint64_t key_of(gw_status failure, const char *frames) {
    char text[256];
    uint64_t key = (uint64_t)failure.code << 2 | (uint64_t)loads_an_image(failure, frames) << 1 |
                   is_launch(failure);
    gw_fact(failure, "architecture", text, sizeof text);
    key = gwi_hash(key, text, strlen(text));
    for (gwi_frame it = {.next = frames}; gwi_next_frame(&it);) {
        struct stat file = {0};
        if (it.kind != 'P' && stat(it.path, &file) == 0)
            key = gwi_hash(key + file.st_ino, &file.st_ctim, sizeof file.st_ctim);
    }
    return key;
}

void gwi_blame_misfit(gw_status failure, const char *frames) {
    static struct {
        uint64_t key;
        bool is_sure;
        gw_record problem;
    } last;
    if (!gwi_is_cuda_misfit((gw_api)failure.api, failure.code))
        return;
    uint64_t key = key_of(failure, frames);
    if (key != last.key)
        gw_save(find_problem(failure, frames, &last.is_sure), &last.problem);
    last.key = key;
    gw_status problem;
    if (!gw_failed(gw_restore(&last.problem, &problem)) && gw_failed(problem))
        take_over(failure, problem, last.is_sure);
}

bool gwi_any_uses_cuda_runtime(gwi_strings files) {
    gwi_inspected subject = {0};
    bool uses = false;
    GWI_EACH_STRING(file, files) {
        const gwi_part *part = uses ? NULL : gwi_add_part(&subject, file, GWI_ALWAYS);
        uses = uses || (part && part->code.uses_cuda_runtime);
    }
    gwi_free_subject(&subject);
    return uses;
}

gw_status gwi_check_runtimes(gwi_strings files, const char *driver_file, int driver) {
    static gwi_platform platform;
    platform = (gwi_platform){0};
    set_driver(&platform, driver_file, driver);
    gw_status problem = judge(files, &platform, GWI_cudaErrorInsufficientDriver).problem;
    return gw_failed(problem) ? take_over(gw_make((gw_api)problem.api, problem.code), problem, true)
                              : problem;
}
