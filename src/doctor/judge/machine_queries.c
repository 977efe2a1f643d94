#include "doctor/judge/machine_queries.h"

#include "rules/rule.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOWEST_DRIVER_BRANCH = 100 /* as the 550 of 550.54.15 */
};

size_t gwi_count_cards(const gwi_host *host, unsigned vendor) {
    size_t count = 0;
    for (const gwi_card *it = host->cards; it < host->cards + host->card_count; it++)
        count += it->vendor == vendor && !strstr(it->driver, "vfio") &&
                 strcmp(it->driver, "pci-stub") != 0;
    return count;
}

const gwi_card *gwi_nvidia_card_held_by(const gwi_host *host, const char *driver) {
    for (const gwi_card *it = host->cards; it < host->cards + host->card_count; it++) {
        if (it->vendor == GWI_PCI_NVIDIA && strcmp(it->driver, driver) == 0)
            return it;
    }
    return NULL;
}

bool gwi_has_nvidia_gpu(const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    /* WSL hides the card. Windows puts the library there if it has NVIDIA's driver. */
    for (size_t i = 0; host->is_wsl && i < machine->copies.count; i++) {
        const gwi_copy *copy = &machine->copies.at[i];
        if (strcmp(copy->name, GWI_LIBCUDA) == 0 && strstr(copy->file, "/usr/lib/wsl/"))
            return true;
    }
    return gwi_count_cards(host, GWI_PCI_NVIDIA) > 0 || host->has_module || host->is_jetson ||
           machine->cuda.count > 0 || machine->nvml.count > 0;
}

static bool has_working_gpu(const gwi_stack *stack) {
    for (const gwi_tried_device *it = stack->devices; it < stack->devices + stack->count; it++) {
        if (it->is_gpu && !gw_failed(it->kernel))
            return true;
    }
    return false;
}

bool gwi_any_gpu_works(const gwi_machine *machine) {
    return has_working_gpu(&machine->cuda) || has_working_gpu(&machine->opencl);
}

bool gwi_gave_no_answer(gw_status status) {
    return gw_is(status, GW_API_GPUWHY, GW_PROBE_HUNG) ||
           gw_is(status, GW_API_GPUWHY, GW_PROBE_CRASHED) ||
           gw_is(status, GW_API_GPUWHY, GW_CANNOT_PROBE);
}

/* The command never sets a locale, so the loader speaks English. */
bool gwi_is_absent(gw_status start, const char *name) {
    char why[1024], absent[128];
    gw_get(start, GW_FIELD_WHY, why, sizeof why);
    snprintf(absent, sizeof absent, " %s: cannot open shared object file: No such file", name);
    return gw_is(start, GW_API_GPUWHY, GW_NO_DRIVER) &&
           (strstr(why, absent) || strstr(why, "wrong ELF class"));
}

bool gwi_is_nvidias_icd(const gwi_icd *icd) {
    return strstr(icd->library, "libnvidia-opencl") != NULL;
}

const gwi_node *gwi_find_node(const gwi_host *host, const char *path) {
    for (const gwi_node *it = host->nodes; it < host->nodes + host->node_count; it++) {
        if (strcmp(it->path, path) == 0)
            return it;
    }
    return NULL;
}

const gwi_copy *gwi_find_copy(const gwi_copies *copies, const char *name, gwi_search_step first,
                              gwi_search_step last) {
    for (const gwi_copy *it = copies->at; it < copies->at + copies->count; it++) {
        if (strcmp(it->name, name) == 0 && it->origin >= first && it->origin <= last)
            return it;
    }
    return NULL;
}

const char *gwi_release_of(const char *file) {
    const char *slash = strrchr(file, '/');
    const char *release = strstr(slash ? slash : file, ".so.");
    release = release ? release + strlen(".so.") : "";
    return strchr(release, '.') && !release[strspn(release, "0123456789.")] ? release : "";
}

const char *gwi_driver_release_of(const char *file) {
    const char *release = gwi_release_of(file);
    return strtol(release, NULL, 10) >= LOWEST_DRIVER_BRANCH ? release : "";
}

gw_status gwi_explain_refusal(gw_status failure, const gwi_host *host, const gwi_node *node) {
    gw_set_fact(failure, "node", node->path);
    if (node->refusal == EPERM) {
        gwi_set_rule(failure, GWI_RULE_DEVICE_NODE_BLOCKED);
        gwi_add_why(failure, "%s exists, but this process's control group may not use it",
                    node->path);
        return *host->container
                   ? gwi_fix(failure,
                             "start the container with the GPU (`--gpus all`, or `--device %s`). "
                             "If it had the GPU and lost it, restart it, and pass each node with "
                             "`--device` so that a reload of systemd does not take it away",
                             node->path)
                   : gwi_fix(failure, "ask the scheduler for a GPU (Slurm: `--gres=gpu:1`), or "
                                      "add the node to the service's `DeviceAllow`");
    }
    gwi_set_rule(failure, GWI_RULE_DEVICE_NODE_PERMISSION);
    gwi_add_why(failure, "this user may not read and write %s, which has mode %04o and group %s",
                node->path, node->mode, node->group);
    if ((node->mode & 06) == 06)
        return gwi_fix(failure, "the mode allows it, so look for a denial by SELinux or AppArmor "
                                "with `sudo ausearch -m avc` or `sudo dmesg`");
    if ((node->mode & 060) != 060 || strcmp(node->group, "root") == 0)
        return gwi_fix(failure,
                       "run `sudo chmod a+rw %s`, and mend the udev rule or the module's option "
                       "that set this mode",
                       node->path);
    if (*host->container)
        return gwi_fix(failure, "start the container with `--group-add %s`", node->group);
    return gwi_fix(failure, "run `sudo usermod -aG %s $USER`, and log in again", node->group);
}

void gwi_put_memory_use(gwi_text *text, const gwi_managed_gpu *gpu) {
    if (gpu->total == 0)
        gwi_put(text, "free memory not told");
    else
        gwi_putf(text, "%s of %s free", gwi_size(gpu->free).text, gwi_size(gpu->total).text);
    for (size_t i = 0; i < gpu->holder_count && i < GWI_MOST_HOLDERS; i++) {
        const gwi_holder *it = &gpu->holders[i];
        gwi_putf(text, "%s%s (pid %u%s%s)", i ? ", " : "; held by ",
                 *it->name ? it->name : "a process", it->pid, it->bytes ? ", " : "",
                 it->bytes ? gwi_size(it->bytes).text : "");
    }
    if (gpu->holder_count > GWI_MOST_HOLDERS)
        gwi_putf(text, " and %zu more", gpu->holder_count - GWI_MOST_HOLDERS);
}
