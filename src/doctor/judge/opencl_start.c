/* Why OpenCL lacks a driver or a device. Many machines have its loader only because some package
 * needs it, so the lack is no error where no driver was ever installed, or where the GPU works in
 * another way. */
#include "catalog/codes.h"
#include "doctor/judge/machine_queries.h"
#include "doctor/judge/verdict.h"
#include "rules/rule.h"

#include <string.h>

/* One folder serves 32-bit programs too. */
static bool is_broken(const gwi_icd *icd) {
    return *icd->complaint && !strstr(icd->complaint, "wrong ELF class");
}

static gw_status broken_icd(const gwi_machine *machine, const gwi_icd *icd) {
    const char *source = *icd->file ? icd->file : machine->icds.setting;
    gw_status status = gwi_broke(GWI_RULE_OPENCL_ICD_BROKEN, "%s %s", source, icd->complaint);
    gw_set_fact(status, "icd", source);
    if (!*icd->library)
        return status;
    gw_set(status, GW_FIELD_WHY, "%s names \"%s\", which cannot be used: %s", source, icd->library,
           icd->complaint);
    if (strchr(" \t\r", icd->library[strlen(icd->library) - 1]))
        return gwi_fix(status, "remove the space or carriage return after the name in %s", source);
    if (*icd->file && *machine->icds.setting)
        return gwi_fix(gwi_add_why(status, "%s points to it", machine->icds.setting),
                       "unset %s to use the system's drivers; or install the driver that has this "
                       "library, or correct %s",
                       machine->icds.setting, source);
    return gwi_fix(status, "install the driver that has this library, or correct or remove %s%s",
                   source,
                   gwi_is_nvidias_icd(icd) && *machine->host.container
                       ? "; a container gets NVIDIA's with `--gpus all`"
                       : "");
}

/* Returns whether an ICD accounts for a loader that failed. */
static bool judge_icds(const gwi_machine *machine, gwi_verdict *verdict) {
    const gwi_icds *icds = &machine->icds;
    bool loader_is_silent = gwi_gave_no_answer(machine->opencl.start), accounted = false;
    for (const gwi_icd *it = icds->at; it < icds->at + icds->count; it++) {
        bool is_nvidias = gwi_is_nvidias_icd(it), has_nvidia = gwi_has_nvidia_gpu(machine);
        if (is_nvidias && has_nvidia && gw_failed(machine->cuda.start) && verdict->errors > 0) {
            accounted = true; /* it fails as CUDA does */
        } else if (gw_failed(it->probe) && loader_is_silent) {
            gw_set_fact(it->probe, "icd", *it->file ? it->file : icds->setting);
            if (!gw_is(it->probe, GW_API_GPUWHY, GW_CANNOT_PROBE))
                gwi_fix(it->probe,
                        "the loader starts every driver, so this one stops all OpenCL programs: "
                        "reinstall it, or remove %s",
                        *it->file ? it->file : icds->setting);
            gwi_add_error(verdict, it->probe);
            accounted = true;
        } else if (is_broken(it)) {
            bool is_spare = gwi_any_gpu_works(machine) || (is_nvidias && !has_nvidia);
            bool is_error = *icds->setting || !is_spare;
            gwi_add_problem(verdict, broken_icd(machine, it), is_error);
            /* A driver for a GPU that is not here would not have served a program either. */
            accounted =
                accounted || (!loader_is_silent && (is_error || !machine->opencl.is_needed));
        }
    }
    return accounted;
}

/* The nodes through which AMD's and Intel's GPUs compute. Returns whether they are to blame. */
static bool judge_nodes(const gwi_machine *machine, gwi_verdict *verdict) {
    const gwi_host *host = &machine->host;
    if (gwi_any_gpu_works(machine) ||
        gwi_count_cards(host, GWI_PCI_AMD) + gwi_count_cards(host, GWI_PCI_INTEL) == 0)
        return false;
    const gwi_node *node = gwi_find_node(host, "/dev/kfd"), *render = NULL;
    for (const gwi_node *it = host->nodes; it < host->nodes + host->node_count; it++) {
        if (strstr(it->path, "/renderD") && (!render || !it->refusal))
            render = it;
    }
    if (!node || !node->refusal)
        node = render;
    /* Without its node, one driver lists no device, and another no platform. */
    gw_status start = machine->opencl.start;
    bool lacks_device =
        gw_is(start, GW_API_OPENCL, GWI_CL_DEVICE_NOT_FOUND) ||
        (gw_is(start, GW_API_OPENCL, GWI_CL_PLATFORM_NOT_FOUND_KHR) && machine->icds.count > 0);
    if (node && node->refusal) {
        gw_status status = gw_make(GW_API_GPUWHY, GW_NO_DEVICE_ACCESS);
        gwi_add_problem(verdict, gwi_explain_refusal(status, host, node), lacks_device);
        return lacks_device;
    }
    if (node || !lacks_device || !*host->container)
        return false;
    gw_status status = gwi_broke(GWI_RULE_CONTAINER_WITHOUT_GPU,
                                 "the host has an AMD or Intel GPU, but this container has no "
                                 "/dev/dri/renderD*, and OpenCL lists no device");
    gwi_add_error(verdict,
                  gwi_fix(status, "start the container with `--device /dev/dri`%s",
                          gwi_count_cards(host, GWI_PCI_AMD) ? " and `--device /dev/kfd`" : ""));
    return true;
}

static const char *driver_to_install(const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    if (gwi_has_nvidia_gpu(machine) && !host->is_wsl && !host->is_jetson)
        return *host->container
                   ? "write `libnvidia-opencl.so.1` into /etc/OpenCL/vendors/nvidia.icd"
                   : "install the OpenCL part of NVIDIA's driver (nvidia-opencl-icd)";
    if (gwi_count_cards(host, GWI_PCI_AMD) > 0)
        return "install ROCm's OpenCL runtime, or Mesa's (mesa-opencl-icd)";
    if (gwi_count_cards(host, GWI_PCI_INTEL) > 0)
        return "install Intel's compute runtime (intel-opencl-icd)";
    return "install PoCL (pocl-opencl-icd), which runs kernels on the CPU";
}

static void explain_no_platform(gw_status failure, const gwi_machine *machine) {
    const gwi_icds *icds = &machine->icds;
    for (const gwi_icd *it = icds->at; it < icds->at + icds->count; it++) {
        if (it->devices == 0)
            continue;
        gwi_apply_rule(failure, GWI_RULE_OPENCL_LOADER_MISSES_ICD);
        gwi_add_why(failure, "%s works by itself, so the loader %s does not read %s", it->library,
                    machine->opencl.library, icds->place);
        return;
    }
    if (icds->count == 0) {
        gwi_set_rule(failure, GWI_RULE_OPENCL_NO_ICD);
        gwi_add_why(failure, "%s %s", icds->place,
                    icds->place_exists ? "has no `.icd` file" : "does not exist");
    } else {
        gwi_add_why(failure, "no driver in %s found hardware of its own", icds->place);
    }
    if (*icds->setting)
        gwi_fix(failure, "unset %s, or point it to a folder with a driver's `.icd` file",
                icds->setting);
    else
        gwi_fix(failure, "to run OpenCL programs, %s", driver_to_install(machine));
}

void gwi_judge_opencl_start(const gwi_machine *machine, gwi_verdict *verdict) {
    gw_status failure = machine->opencl.start;
    bool cuda_is_ill = verdict->errors > 0 && gwi_has_nvidia_gpu(machine);
    bool accounted = judge_icds(machine, verdict);
    accounted = judge_nodes(machine, verdict) || accounted;
    if (!gw_failed(failure) || gw_is(failure, GW_API_GPUWHY, GW_NO_BACKEND))
        return;
    if (gwi_is_absent(failure, GWI_LIBOPENCL)) {
        if (machine->icds.count > 0)
            gwi_add_warning(verdict, gwi_add_why(failure, "%s has a driver", machine->icds.place));
        return;
    }
    bool no_platform = gw_is(failure, GW_API_OPENCL, GWI_CL_PLATFORM_NOT_FOUND_KHR);
    bool is_empty = no_platform || gw_is(failure, GW_API_OPENCL, GWI_CL_DEVICE_NOT_FOUND);
    if (accounted && (is_empty || gwi_gave_no_answer(failure)))
        return;
    if (no_platform)
        explain_no_platform(failure, machine);
    const gwi_node *hip = gwi_find_node(&machine->host, "/dev/kfd");
    bool has_other_way = machine->cuda.count > 0 || cuda_is_ill || (hip && !hip->refusal);
    bool is_wanted = machine->opencl.is_needed || (machine->icds.place_exists && !has_other_way);
    gwi_add_problem(verdict, failure, !is_empty || *machine->icds.setting || is_wanted);
}
