/* The order of the probes. What would only wait again for a driver that hangs is left out. */
#include "doctor/gather/caches.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"

#include "doctor/judge/machine_queries.h"
#include "rules/rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SECONDS_FOR_A_GPU = 5 /* without persistence mode, each is initialised at every start */
};

typedef struct examiner {
    gwi_examination how;
    gwi_machine *machine;
} examiner;

typedef struct found_files {
    const char *root;
    gwi_icds icds;
    gwi_toolkits toolkits;
    gwi_copies copies;
} found_files;

#define PROBE(it, step, work, facts) probe(it, step, work, facts, sizeof *(facts))

static gw_status probe(const examiner *it, const char *step, gw_status (*work)(void *), void *facts,
                       size_t size) {
    if (it->how.announce)
        it->how.announce(step);
    return gwi_probe(work, facts, size, it->how.seconds);
}

static bool hung(gw_status status) {
    return gw_is(status, GW_API_GPUWHY, GW_PROBE_HUNG);
}

/* In a probe, since a folder on the user's paths may be a dead network mount. */
static gw_status find_files(void *facts) {
    found_files *found = facts;
    gwi_find_icds(found->root, &found->icds);
    gwi_find_toolkits(found->root, &found->toolkits);
    gwi_find_copies(found->root, &found->copies);
    return gw_ok();
}

static void examine_files(const examiner *it) {
    static found_files found;
    memset(&found, 0, sizeof found);
    found.root = it->how.root;
    gw_status status = PROBE(it, "libraries", find_files, &found);
    if (hung(status))
        gwi_fix(status, "mend or unmount that file system, or take the folder off the path");
    it->machine->unfinished = status;
    it->machine->icds = found.icds;
    it->machine->toolkits = found.toolkits;
    it->machine->copies = found.copies;
}

static void examine_stack(const examiner *it, const char *title, gw_status (*start)(void *),
                          gwi_stack *stack) {
    gw_status status = PROBE(it, title, start, stack);
    stack->start = status;
    if (gw_failed(status))
        stack->count = 0;
    for (gwi_tried_device *device = stack->devices; device < stack->devices + stack->count;
         device++) {
        status = PROBE(it, device->id, gwi_try_kernel, device);
        device->kernel = status;
    }
}

/* In a container and under WSL, NVML's process ids are not those of /proc. */
static void name_holders(const examiner *it) {
    gwi_management *nvml = &it->machine->nvml;
    if (*it->machine->host.container || it->machine->host.is_wsl)
        return;
    for (gwi_managed_gpu *gpu = nvml->gpus; gpu < nvml->gpus + nvml->count; gpu++) {
        for (size_t i = 0; i < gpu->holder_count && i < GWI_MOST_HOLDERS; i++) {
            gwi_holder *holder = &gpu->holders[i];
            char file[32];
            snprintf(file, sizeof file, "/proc/%u/comm", holder->pid);
            gwi_read_file(it->how.root, file, holder->name, sizeof holder->name);
            holder->name[strcspn(holder->name, "\n")] = '\0';
        }
    }
}

static void examine_opencl(const examiner *it) {
    gwi_machine *machine = it->machine;
    gw_status blocker = gw_ok();
    for (gwi_icd *icd = machine->icds.at; icd < machine->icds.at + machine->icds.count; icd++) {
        gw_status status = gw_ok();
        if (gwi_is_nvidias_icd(icd) && hung(machine->cuda.start))
            status =
                gwi_broke(GWI_RULE_PROBE_HUNG, "%s was not tried, as CUDA hangs", icd->library);
        else if (!*icd->complaint)
            status = PROBE(it, icd->library, gwi_start_icd, icd);
        icd->probe = status;
        blocker = hung(status) ? status : blocker;
    }
    if (gw_failed(blocker))
        machine->opencl.start = blocker;
    else
        examine_stack(it, "OpenCL", gwi_start_opencl, &machine->opencl);
}

static void try_own_settings(const examiner *it) {
    gwi_machine *machine = it->machine;
    char nothing = 0;
    if (gwi_variable_value("GPUWHY_DEVICE") && !gwi_gave_no_answer(machine->cuda.start) &&
        !gwi_gave_no_answer(machine->opencl.start))
        machine->settings.device = PROBE(it, "GPUWHY_DEVICE", gwi_try_device_setting, &nothing);
    if (gwi_variable_value("GPUWHY_CUPTI"))
        machine->settings.cupti = PROBE(it, "GPUWHY_CUPTI", gwi_try_cupti_setting, &nothing);
}

static const char *loaded_by_its_probe(const gwi_machine *machine, const char *name) {
    if (strcmp(name, GWI_LIBCUDA) == 0)
        return machine->cuda.library;
    if (strcmp(name, GWI_LIBNVML) == 0)
        return machine->nvml.library;
    return strcmp(name, GWI_LIBOPENCL) == 0 ? machine->opencl.library : NULL;
}

/* Each name has a process of its own, where no library has brought another along. */
static void learn_which_copies_load(const examiner *it) {
    gwi_copies *copies = &it->machine->copies;
    bool may_load = !hung(it->machine->cuda.start);
    for (gwi_copy *first = copies->at; first < copies->at + copies->count; first++) {
        if (first != gwi_find_copy(copies, first->name, GWI_FROM_SETTING, GWI_FROM_SYSTEM))
            continue;
        gwi_copy tried = {0};
        GWI_KEEP(tried.name, first->name);
        const char *file = loaded_by_its_probe(it->machine, first->name);
        if (!file && may_load)
            may_load = !hung(PROBE(it, first->name, gwi_load_copy, &tried));
        if (!strstr(tried.complaint, GWI_LIBCUDA)) /* whose lack has its own rules */
            GWI_KEEP(first->complaint, tried.complaint);
        gwi_mark_loaded_copy(copies, first->name, file ? file : tried.file);
    }
}

void gwi_examine(gwi_examination how, gwi_machine *machine) {
    examiner it = {how, machine};
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    machine->visible_devices.is_set = visible != NULL;
    GWI_KEEP(machine->visible_devices.value, visible ? visible : "");
    gwi_read_host(how.root, &machine->host);
    if (how.seconds == 0)
        it.how.seconds =
            GWI_CHILD_SECONDS +
            SECONDS_FOR_A_GPU * (unsigned)gwi_count_cards(&machine->host, GWI_PCI_NVIDIA);
    gwi_read_own_settings(&machine->settings);
    examine_files(&it);
    if (hung(machine->unfinished)) /* the loader would wait for the same folder */
        return;

    gwi_hold_interruptions();
    gwi_path caches = gwi_divert_caches();
    examine_stack(&it, "CUDA", gwi_start_cuda, &machine->cuda);
    if (!hung(machine->cuda.start)) {
        gw_status status = PROBE(&it, "NVML", gwi_ask_nvml, &machine->nvml);
        machine->nvml.start = status;
    }
    name_holders(&it);
    examine_opencl(&it);
    try_own_settings(&it);
    gwi_remove_caches(&caches);
    gwi_allow_interruptions();
    learn_which_copies_load(&it);

    /* Starting NVIDIA's driver may have loaded its modules, made its nodes, and logged a reason. */
    gwi_read_host(how.root, &machine->host);
    gwi_read_kernel_log(how.root, &machine->log);
}
