#include "inspect/links/links.h"

#include "inspect/links/copies.h"
#include "rules/shell.h"

#include <search.h>
#include <stdio.h>

static void judge_refused(gwi_link_judge *judge, const gwi_loaded *it) {
    if (!gwi_is_new_cause(judge, "refused ", it->path))
        return;
    bool is_for_gpus = gwi_gpu_library_named(it->name) || gwi_is_torch_library(it->name) ||
                       gwi_owner_of(&judge->subject->environment, it->path);
    gw_status problem =
        gwi_broke(is_for_gpus ? GWI_RULE_GPU_LIBRARY_UNLOADABLE : GWI_RULE_LIBRARY_UNLOADABLE,
                  "%s %s", it->path, it->refusal);
    gw_set_fact(problem, "library", basename(it->name));
    if (it->needed_by)
        gwi_add_why(problem, "%s needs it, and finds it %s", basename(it->needed_by->path),
                    gwi_way_to(it));
    gwi_other_copy copy = gwi_better_copy(judge, gwi_user_of(it), it, (gwi_lacks){0});
    if (strstr(it->refusal, "executable stack")) {
        gwi_fix(problem,
                "install a newer release of it; or `patchelf --clear-execstack %s`; or `export "
                "GLIBC_TUNABLES=glibc.rtld.execstack=2`",
                gwi_shell_word(it->path).text);
    } else if (!gwi_mend_owner(judge, problem, it->path, GWI_REINSTALL) && *copy.path.text) {
        gwi_add_why(problem, "%s would load", gwi_with_release(copy.path.text).text);
        gwi_fix_with_copy(judge, problem, it, &copy);
    }
    gwi_report_link(judge, problem, it->path, true);
}

/* A search path in a file goes with it to any machine, and the driver's stub on it fails there. */
static void judge_stub(gwi_link_judge *judge, const gwi_loaded *it) {
    bool is_built_in = it->found_by == GWI_BY_RPATH || it->found_by == GWI_BY_RUNPATH;
    bool is_certain = is_built_in || judge->judges_driver || !gwi_is_drivers_library(it->name);
    if ((!is_certain && it->found_by == GWI_BY_SYSTEM) ||
        !gwi_is_new_cause(judge, "stub ", gwi_folder_of(it->path).text))
        return;
    bool is_libcuda = strcmp(gwi_stem_of(it->name).text, "libcuda") == 0;
    gw_status problem = gwi_broke(is_libcuda ? GWI_RULE_CUDA_STUB_LIBRARY : GWI_RULE_STUB_LIBRARY,
                                  "%s loads %s, and is a stub that serves only for linking",
                                  it->path, gwi_way_to(it));
    gw_set_fact(problem, "library", basename(it->name));
    const gwi_loaded *user = gwi_user_of(it);
    if (is_built_in && user) {
        gwi_fix(problem, "link %s again, with %s after `-L` only, and not in its rpath", user->path,
                gwi_folder_of(it->path).text);
    } else if (gwi_is_from_variable(it)) {
        gwi_fix_with_copy(judge, problem, it, &(gwi_other_copy){0});
    }
    gwi_report_link(judge, problem, it->path, is_certain);
}

static bool keep_first_library(gwi_candidate it, void *data) {
    gwi_loaded *first = data;
    gwi_linked_file *file = gwi_read_linked_file(it.path);
    bool is_passed_over = !file || file->is_foreign;
    gwi_free_linked_file(file);
    if (!is_passed_over)
        first->path = strdup(it.path), first->found_by = it.found_by;
    return is_passed_over;
}

/* CUDA's runtime opens the driver itself, so no file says that it needs it. */
static void judge_opened_driver(gwi_link_judge *judge) {
    const gwi_loaded *root = judge->load->root;
    bool uses_runtime = false;
    GWI_EACH(it, judge->subject->parts) {
        uses_runtime |=
            it->code.uses_cuda_runtime && root->path && strcmp(it->path, root->path) == 0;
    }
    if (!uses_runtime)
        return;
    const gwi_loaded *runtime = gwi_find_loaded(judge, "libcudart*");
    gwi_loaded driver = {.name = (char[]){"libcuda.so.1"}, .opened_by = runtime ? runtime : root};
    gwi_each_candidate(judge->load->image, driver.opened_by, driver.name, keep_first_library,
                       &driver);
    if (driver.path && gwi_is_stub_library(driver.path))
        judge_stub(judge, &driver);
    free(driver.path);
}

typedef struct intended {
    const gwi_loaded *loaded;
    gwi_path path;
} intended;

/* What the file would get but for the variable or the file that brought the loaded copy. */
static bool keep_intended(gwi_candidate it, void *data) {
    intended *copy = data;
    gwi_linked_file *file = gwi_read_linked_file(it.path);
    bool is_loaded = gwi_is_same_linked_file(file, copy->loaded->file);
    bool goes_on = !file || file->flaw || (is_loaded && it.found_by == GWI_BY_LIBRARY_PATH);
    gwi_free_linked_file(file);
    if (!goes_on && !is_loaded && (gwi_is_from_variable(copy->loaded) || it.owner))
        copy->path = gwi_tidy_path(it.path);
    return goes_on;
}

/* A package's own copy is the one that it pins, whatever newer ones the machine has. */
static void judge_shadow(gwi_link_judge *judge, const gwi_loaded *user, const gwi_loaded *it) {
    const gwi_environment *environment = &judge->subject->environment;
    if (!it->file->soname || gwi_owner_of(environment, it->path))
        return;
    intended found = {.loaded = it};
    gwi_each_candidate(judge->load->image, user, it->file->soname, keep_intended, &found);
    gwi_other_copy copy = {found.path, true};
    GWI_EACH(claim, environment->claims) {
        if (!*copy.path.text && claim->inode && it->found_by != GWI_BY_RPATH &&
            strcmp(basename(claim->path), it->file->soname) == 0)
            copy = (gwi_other_copy){gwi_join(claim->path, ""), false};
    }
    if (!*copy.path.text ||
        !gwi_is_older_release(gwi_release_in(it->path), gwi_release_in(copy.path.text)) ||
        !gwi_is_new_cause(judge, "old ", gwi_folder_of(it->path).text))
        return;
    gw_status problem = gwi_broke(GWI_RULE_GPU_LIBRARY_SHADOWED, "%s loads %s, in place of %s",
                                  gwi_with_release(it->path).text, gwi_way_to(it),
                                  gwi_with_release(copy.path.text).text);
    gw_set_fact(problem, "library", it->file->soname);
    gwi_fix_with_copy(judge, problem, it, &copy);
    gwi_report_link(judge, problem, it->path, false);
}

/* Each file of an image is judged once in each pass, with the first load that has it. */
static bool is_unjudged(gwi_link_judge *judge, const char *pass, const gwi_loaded *it) {
    char address[32];
    snprintf(address, sizeof address, "%p", (const void *)it);
    return it->path && gwi_is_new_cause(judge, pass, address);
}

static void judge_failures(gwi_link_judge *judge) {
    const char *why = gwi_why_alien(judge->load->image);
    const char *path = judge->load->root->path;
    if (why && path && gwi_is_new_cause(judge, "alien", "")) {
        const gwi_loaded *first = gwi_first_loaded(judge->load->image);
        path = first && first->path && judge->subject->kind == GWI_ENVIRONMENT ? first->path : path;
        gw_status doubt = gwi_broke(GWI_RULE_LIBRARIES_NOT_JUDGED,
                                    "%s %s, so its libraries were not looked for", path, why);
        gw_set(doubt, GW_FIELD_FILE, "%s", path);
        if (judge->platform->is_this_machine)
            gwi_add_doubt(judge->verdict, doubt);
        else /* a build for another machine is judged by its code, as a wheel is */
            gwi_add_warning(judge->verdict, doubt);
    }
    if (why)
        return;
    gwi_judge_missing(judge);
    GWI_EACH(each, judge->closure) {
        const gwi_loaded *it = *each;
        if (!is_unjudged(judge, "failures ", it))
            continue;
        bool is_judged = judge->judges_driver || !gwi_is_drivers_library(it->name);
        if (it->refusal && is_judged)
            judge_refused(judge, it);
        else if (it->found_by != GWI_BY_PATH && gwi_is_stub_library(it->path))
            judge_stub(judge, it);
        else if (is_judged)
            gwi_judge_symbols(judge, it);
    }
    judge_opened_driver(judge);
    gwi_rest_image(judge->load->image);
}

static void judge_shadows(gwi_link_judge *judge) {
    GWI_EACH(user, judge->closure) {
        if (!is_unjudged(judge, "shadows ", *user))
            continue;
        GWI_EACH(it, (*user)->needs) {
            if ((*it)->file && gwi_gpu_library_named((*it)->name) &&
                !gwi_is_drivers_library((*it)->name))
                judge_shadow(judge, *user, *it);
        }
    }
    const gwi_loaded *root = judge->load->root;
    if (root->file && !strchr(root->name, '/') && gwi_gpu_library_named(root->name) &&
        !gwi_is_drivers_library(root->name))
        judge_shadow(judge, root->opened_by, root);
}

static void judge_loads(gwi_link_judge *judge, gwi_use use, void (*pass)(gwi_link_judge *)) {
    GWI_EACH(load, judge->subject->loads) {
        if (load->use != use)
            continue;
        judge->load = load;
        judge->closure = gwi_closure_of(load->root);
        pass(judge);
        free(judge->closure.at);
    }
}

void gwi_judge_links(const gwi_inspected *subject, const gwi_platform *platform,
                     gwi_verdict *verdict) {
    gwi_link_judge judge = {.subject = subject,
                            .platform = platform,
                            .verdict = verdict,
                            .judges_driver = platform->needs_driver,
                            .earlier_errors = verdict->errors,
                            .earlier_warnings = verdict->count - verdict->errors};
    for (size_t i = 0; i < platform->gpu_count; i++)
        judge.judges_driver |= platform->is_this_machine && platform->gpus[i].capability;
    judge_loads(&judge, GWI_ALWAYS, judge_failures);
    judge_loads(&judge, GWI_SOMETIMES, judge_failures);
    judge_loads(&judge, GWI_ALWAYS, judge_shadows);
    judge_loads(&judge, GWI_SOMETIMES, judge_shadows);
    tdestroy(judge.causes, free);
}
