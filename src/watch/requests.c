#include "watch/requests.h"

#include "base/patterns.h"
#include "rules/rule.h"
#include "watch/frames.h"
#include "watch/python/frames.h"

/* Code that looks for GPUs whether or not the program wants one. */
static const char *const onlookers[] = {
    /* a library's constructor, or its import */
    "*/ld-linux*", "<frozen importlib.*",
    /* launchers, and what takes stock of a machine for them or for MPI */
    "*/mpirun*", "*/mpiexec*", "*/orterun", "*/orted", "*/prterun", "*/prte", "*/prted",
    "*/hydra_*", "*/srun", "*/slurmstepd", "*/clinfo", "*/libhwloc*", "*/libmpi.*", "*/libmpich*",
    "*/libopen-*", "*/libpmix*", "*/libuc[mpst][._]*", "*/libfabric*", "*/accelerate/commands/*",
    "*/deepspeed/launcher/*", "*/horovod/runner/*", "*/ray/_private/accelerators/*",
    /* XGBoost saves the current device in each call, and Lightning's banner lists all kinds */
    "*/libxgboost*", "*lightning*/trainer/setup.py", NULL};

/* PyTorch counts the GPUs in backward(), in a DataLoader, in an optimizer and in torchrun. So a
 * search is its caller's only if it was entered through one of these. */
static const char *const torchs_questions[] = {"*/torch/cuda/*", "*/torch/accelerator/*", NULL};

/* Only the frames within the user's innermost one matter. A site has too few of Python's. */
static bool is_incidental(gwi_ref site) {
    for (gwi_frame it = {.next = gwi_frames_of_site(site)}; gwi_next_frame(&it);) {
        if (it.kind != 'P' && gwi_matches_any(it.path, onlookers))
            return true;
    }
    char frames[GWI_MOST_FRAME_BYTES];
    frames[gwi_python_frames(frames, sizeof frames - 1)] = '\0';
    const char *entrance = NULL;
    for (gwi_frame it = {.next = frames};
         gwi_next_frame(&it) && gwi_code_of(&it) != GWI_OWN_CODE;) {
        if (gwi_matches_any(it.path, onlookers))
            return true;
        entrance = strstr(it.path, "-packages/torch/") ? it.path : entrance;
    }
    return entrance && !gwi_matches_any(entrance, torchs_questions);
}

/* The vacant give way first, then the incidental, and of each the oldest. */
static uint64_t worth_of(const gwi_request *it) {
    return it->site ? it->at | (uint64_t)!it->is_incidental << 63 : 0;
}

void gwi_add_request(gwi_request request) {
    gwi_request *place = gwi_followed_process()->facts.loading.requests;
    request.at = gwi_now();
    GWI_EACH_REQUEST(it) {
        if (it->site == request.site && it->note == request.note && it->name == request.name) {
            it->at = request.at;
            return;
        }
        place = worth_of(it) < worth_of(place) ? it : place;
    }
    request.is_incidental = is_incidental(request.site);
    *place = request;
}

void gwi_note_if_search(gw_status failure, const gwi_attempt *attempt, gwi_ref site, gwi_ref note) {
    char type[128];
    gw_fact(failure, "device_type", type, sizeof type);
    bool lacks_type = strstr(type, "GPU");
    if (*attempt->call && note &&
        (attempt->is_failed_start || lacks_type || gwi_has_rule(failure, GWI_RULE_CUDA_NO_DRIVER) ||
         gwi_has_rule(failure, GWI_RULE_CUDA_NO_DEVICE) ||
         gwi_has_rule(failure, GWI_RULE_OPENCL_NO_PLATFORM)))
        gwi_add_request((gwi_request){.site = site, .note = note, .awaits_cpu = lacks_type});
}

gwi_ref gwi_incidental_search(void) {
    gwi_ref note = 0;
    GWI_EACH_REQUEST(it) {
        if (it->note && !it->is_incidental)
            return 0;
        note = note ? note : it->note;
    }
    return note;
}

/* Libraries ask at every turn, so here the user must have called PyTorch directly. */
void gwi_note_question(gwi_ref note) {
    char frames[GWI_MOST_FRAME_BYTES];
    frames[gwi_python_frames(frames, sizeof frames - 1)] = '\0';
    gwi_frame it = {.next = frames};
    do {
        if (!gwi_next_frame(&it))
            return;
    } while (gwi_matches_any(it.path, torchs_questions));
    if (gwi_code_of(&it) == GWI_OWN_CODE)
        gwi_add_request((gwi_request){
            .site = gwi_site_here(&gwi_this_thread.sites, "", NULL, GWI_WANTED), .note = note});
}

/* The process has done without what it lacked until now, such as another vendor's runtime. */
void gwi_note_gpu_use(void) {
    static atomic_bool has_used_one;
    if (GWI_LOAD(has_used_one))
        return;
    has_used_one = true;
    gwi_run->has_found_gpu = true;
    GWI_EACH_REQUEST(it) {
        it->is_incidental = true;
    }
}

void gwi_note_cpu_use(void) {
    GWI_EACH_REQUEST(it) {
        it->awaits_cpu = false;
    }
}
