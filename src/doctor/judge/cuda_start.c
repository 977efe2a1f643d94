/* Why CUDA does not start. Each `blame` function explains the failure, or returns false. */
#include "base/ascii.h"
#include "base/numbers.h"
#include "catalog/codes.h"
#include "doctor/judge/machine_queries.h"
#include "doctor/judge/verdict.h"
#include "doctor/judge/visible_devices.h"
#include "rules/rule.h"
#include "rules/setup.h"

#include <string.h>

#define CONTAINER_FIX                                                                              \
    "start the container with the GPU: `docker run --gpus all`, `podman run --device "             \
    "nvidia.com/gpu=all`, `apptainer run --nv`, or a limit of `nvidia.com/gpu` in Kubernetes"

static bool is_driver(const gwi_copy *copy) {
    return strcmp(copy->name, GWI_LIBCUDA) == 0 && !strstr(copy->file, "/stubs/");
}

/* Tells how to stop the library that loaded from loading. */
static void say_how_to_drop(gw_status failure, const gwi_machine *machine, const char *then) {
    const gwi_copies *copies = &machine->copies;
    const gwi_copy *it = copies->at, *end = it + copies->count;
    while (it < end && !(it->loads && strcmp(it->name, GWI_LIBCUDA) == 0))
        it++;
    if (copies->preloads_driver)
        gwi_fix(failure, "take libcuda out of LD_PRELOAD%s", then);
    else if (it == end) /* the loader's own search would not have found it */
        gwi_fix(failure, "link the program without the folder of this libcuda.so.1 in its rpath%s",
                then);
    else if (it->origin == GWI_FROM_SETTING)
        gwi_fix(failure, "take %s out of LD_LIBRARY_PATH%s", it->folder, then);
    else
        gwi_fix(failure,
                "remove %s, or take its folder out of /etc/ld.so.conf.d, and run `sudo ldconfig`%s",
                machine->cuda.library, then);
}

static bool blame_stub(gw_status failure, const gwi_machine *machine) {
    if (failure.code != GWI_CUDA_ERROR_STUB_LIBRARY)
        return false;
    gwi_explain_cuda_start(failure, &(gwi_cuda_setup){.driver_path = machine->cuda.library});
    const gwi_copy *real = machine->copies.at, *end = real + machine->copies.count;
    while (real < end && (real->loads || !is_driver(real) || real->origin > GWI_FROM_SYSTEM))
        real++;
    if (real < end)
        gwi_add_why(failure, "it shadows the driver %s", real->file);
    say_how_to_drop(failure, machine,
                    real < end ? "; the stub is only for linking"
                               : "; the stub is only for linking. There is no other libcuda.so.1, "
                                 "so running CUDA also needs NVIDIA's driver, or `--gpus all` for "
                                 "a container");
    return true;
}

static bool blame_linux_driver_in_wsl(gw_status failure, const gwi_machine *machine) {
    if (!machine->host.is_wsl || !*gwi_driver_release_of(machine->cuda.library))
        return false;
    gwi_add_why(gwi_set_rule(failure, GWI_RULE_WSL_LINUX_DRIVER),
                "%s is NVIDIA's driver for Linux, and under WSL only the one that Windows puts "
                "into /usr/lib/wsl/lib reaches the GPU",
                machine->cuda.library);
    say_how_to_drop(failure, machine,
                    "; install the driver in Windows alone, and in WSL only the package "
                    "`cuda-toolkit`, not `cuda` or `cuda-drivers`");
    return true;
}

static bool blame_releases(gw_status failure, const gwi_machine *machine) {
    const char *file = machine->cuda.library, *module = machine->host.module_release;
    const char *release = gwi_driver_release_of(file);
    bool unsupported = failure.code == GWI_CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE;
    if (!unsupported && failure.code != GWI_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
        return false;
    gwi_add_why(gwi_set_rule(failure, GWI_RULE_CUDA_DRIVER_MISMATCH), "the library is %s", file);
    if (*module)
        gwi_add_why(failure, "the kernel module is release %s", module);

    const gwi_copy *fitting = machine->copies.at, *end = fitting + machine->copies.count;
    while (fitting < end && !(*module && is_driver(fitting) && !fitting->loads &&
                              strcmp(gwi_driver_release_of(fitting->file), module) == 0))
        fitting++;
    if (fitting < end)
        gwi_add_why(failure, "%s fits the module, but does not load first", fitting->file);

    if (strstr(file, "compat/")) {
        gwi_set_rule(failure, GWI_RULE_CUDA_FORWARD_COMPATIBILITY);
        if (*release && *module && strverscmp(release, module) < 0) {
            gwi_add_why(failure, "forward-compatibility libraries serve only an older module");
            say_how_to_drop(failure, machine, "; the host's own driver is newer");
        } else {
            gwi_add_why(failure, "%s",
                        unsupported ? "forward compatibility is only for data-centre GPUs, Jetson "
                                      "and some RTX cards for servers"
                                    : "these forward-compatibility libraries do not support that "
                                      "branch of the driver");
            say_how_to_drop(failure, machine,
                            "; if the program needs a newer CUDA than the host's driver has, "
                            "upgrade that driver");
        }
    } else if (fitting < end) {
        say_how_to_drop(gwi_set_rule(failure, GWI_RULE_CUDA_DRIVER_SHADOWED), machine, "");
    } else if (*release && *module && strcmp(release, module) != 0) {
        gwi_fix(failure,
                "%s. If the module is still %s then, reinstall driver %s and rebuild the initramfs",
                *machine->host.container
                    ? "remove the driver's packages from the image, since the host supplies the "
                      "library; if it has none, reboot the host"
                    : "reboot, since the driver was likely changed while its old module ran",
                module, release);
    }
    return true;
}

static bool blame_nouveau(gw_status failure, const gwi_machine *machine) {
    const gwi_card *card = gwi_nvidia_card_held_by(&machine->host, "nouveau");
    if (!card || gwi_nvidia_card_held_by(&machine->host, "nvidia"))
        return false;
    gwi_add_why(gwi_apply_rule(failure, GWI_RULE_NOUVEAU),
                "the GPU at %s is held by nouveau, which has no CUDA", card->address);
    return true;
}

static bool blame_module(gw_status failure, const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    if (host->is_wsl || host->is_jetson || machine->nvml.count > 0)
        return false;
    if (host->has_module) {
        if (host->module_is_open || !strstr(machine->log.driver_lines, "open kernel modules"))
            return false;
        gwi_add_why(gwi_apply_rule(failure, GWI_RULE_NVIDIA_MODULE_KIND),
                    "the proprietary kernel module is loaded, and its log asks for the open one");
        return true;
    }
    if (gwi_nvidia_card_held_by(host, "nvidia")) /* a sandbox hides /proc/driver */
        return false;
    gwi_add_why(gwi_set_rule(failure, GWI_RULE_NVIDIA_MODULE_NOT_LOADED),
                "the machine has an NVIDIA GPU, but NVIDIA's kernel module is not loaded%s",
                host->has_secure_boot ? "; Secure Boot is on" : "");
    gwi_fix(failure,
            "%srun `sudo modprobe nvidia`. If it is not found, install the running kernel's "
            "headers and run `sudo dkms autoinstall`%s",
            *host->container ? "on the host, " : "",
            host->has_secure_boot
                ? ". If its key is rejected, enrol the key with `mokutil --import` and reboot"
                : "; otherwise `sudo dmesg` has the reason");
    return true;
}

static bool blame_missing_node(gw_status failure, const gwi_host *host, const char *path) {
    gwi_add_why(gwi_apply_rule(failure, GWI_RULE_DEVICE_NODE_MISSING),
                "the kernel module is loaded, but %s does not exist%s", path,
                *host->container ? " in this container" : "");
    if (*host->container)
        gwi_fix(gwi_set_rule(failure, GWI_RULE_CONTAINER_WITHOUT_GPU), CONTAINER_FIX
                "; if it has that, first run `sudo nvidia-modprobe -u -c 0` on the host");
    return true;
}

/* A scheduler blocks the GPUs of other jobs, so one open node is enough. */
static bool blame_nodes(gw_status failure, const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    const gwi_node *gpu = NULL;
    for (const gwi_node *it = host->nodes; it < host->nodes + host->node_count; it++) {
        size_t stem = strlen("/dev/nvidia");
        if (strncmp(it->path, "/dev/nvidia", stem) == 0 && gwi_is_digit(it->path[stem]) &&
            (!gpu || !it->refusal))
            gpu = it;
    }
    const gwi_node *control = gwi_find_node(host, "/dev/nvidiactl");
    const gwi_node *uvm = gwi_find_node(host, "/dev/nvidia-uvm");
    const gwi_node *needed[] = {gwi_find_node(host, host->is_wsl ? "/dev/dxg" : "/dev/nvmap"),
                                control, gpu, uvm};
    for (size_t i = 0; i < (host->has_module ? GWI_COUNT(needed) : 1); i++) {
        if (needed[i] && needed[i]->refusal)
            return gw_failed(gwi_explain_refusal(failure, host, needed[i]));
    }
    if (!host->has_module || host->is_wsl || host->is_jetson)
        return false;
    if (!control)
        return blame_missing_node(failure, host, "/dev/nvidiactl");
    if (!gpu && gwi_nvidia_card_held_by(host, "nvidia"))
        return blame_missing_node(failure, host, "/dev/nvidia0");
    if (!uvm && failure.code == GWI_CUDA_ERROR_UNKNOWN)
        return blame_missing_node(failure, host, "/dev/nvidia-uvm");
    return false;
}

static bool blame_mig(gw_status failure, const gwi_machine *machine) {
    const gwi_management *nvml = &machine->nvml;
    for (size_t i = 0; i < nvml->count; i++) {
        if (!nvml->gpus[i].has_mig || nvml->gpus[i].mig_instances > 0)
            return false;
    }
    if (nvml->count == 0)
        return false;
    gwi_add_why(gwi_apply_rule(failure, GWI_RULE_MIG_NO_INSTANCE),
                "every GPU is in MIG mode, and none has an instance that this process may use");
    return true;
}

static void explain_without_culprit(gw_status failure, const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    bool has_gpu = gwi_has_nvidia_gpu(machine);
    const gwi_variable *visible = &machine->visible_devices;
    gwi_cuda_setup setup = {machine->cuda.library, visible->is_set ? visible->value : NULL,
                            has_gpu};
    gwi_explain_cuda_start(gwi_set_rule(failure, GWI_RULE_CUDA_START), &setup);
    if (has_gpu || failure.code != GWI_CUDA_ERROR_NO_DEVICE)
        return;
    if (host->is_wsl) {
        gwi_fix(failure, "install NVIDIA's driver in Windows, then run `wsl --update` and "
                         "`wsl --shutdown`");
    } else if (gwi_nvidia_card_held_by(host, "vfio-pci")) {
        gwi_add_why(failure, "the NVIDIA GPU is set aside for a virtual machine by vfio-pci");
        gwi_fix(failure, "run CUDA in that virtual machine, or give the GPU back to the host");
    } else {
        gwi_add_why(failure, "no NVIDIA GPU is on the PCI bus");
        gwi_fix(failure, "run on a machine with an NVIDIA GPU, or attach one to this virtual "
                         "machine or container. If there is a card, check its seat, its power and "
                         "the firmware's settings; if none is wanted, remove this driver");
    }
}

static void explain_failed_start(gw_status failure, const gwi_machine *machine) {
    gw_set_fact(failure, "driver", machine->cuda.library);
    if (blame_stub(failure, machine) || blame_linux_driver_in_wsl(failure, machine) ||
        blame_releases(failure, machine))
        return;
    if (*machine->log.driver_lines)
        gw_set_fact(failure, "kernel_log", machine->log.driver_lines);
    /* These are what a driver says when it cannot reach a GPU. Other statuses name their cause. */
    bool unreached = failure.code == GWI_CUDA_ERROR_NO_DEVICE ||
                     failure.code == GWI_CUDA_ERROR_NOT_INITIALIZED ||
                     failure.code == GWI_CUDA_ERROR_INVALID_DEVICE ||
                     failure.code == GWI_CUDA_ERROR_OPERATING_SYSTEM ||
                     failure.code == GWI_CUDA_ERROR_NOT_SUPPORTED ||
                     failure.code == GWI_CUDA_ERROR_UNKNOWN;
    if (!unreached || !gwi_has_nvidia_gpu(machine) ||
        !(blame_nouveau(failure, machine) || blame_module(failure, machine) ||
          blame_nodes(failure, machine) || gwi_blame_visible_devices(failure, machine) ||
          blame_mig(failure, machine)))
        explain_without_culprit(failure, machine);
}

static gw_status explain_absence(gw_status failure, const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    const gwi_copy *aside =
        gwi_find_copy(&machine->copies, GWI_LIBCUDA, GWI_OFF_PATH, GWI_OFF_PATH);
    if (aside) {
        gwi_add_why(gwi_set_rule(failure, GWI_RULE_CUDA_DRIVER_OFF_PATH),
                    "the driver is in %s, where the loader does not look", aside->folder);
        return gwi_fix(failure, "add %s to LD_LIBRARY_PATH", aside->folder);
    }
    if (blame_nouveau(failure, machine))
        return failure;
    if (*host->container && host->has_module) {
        gwi_add_why(gwi_set_rule(failure, GWI_RULE_CONTAINER_WITHOUT_GPU),
                    "the host has NVIDIA's kernel module, but this container was not given the "
                    "driver's libraries");
        return gwi_fix(failure, CONTAINER_FIX "; NVIDIA_DRIVER_CAPABILITIES, if it is set, must "
                                              "include `compute`");
    }
    if (*host->module_release) {
        gwi_add_why(failure, "the kernel module %s is loaded", host->module_release);
        return gwi_fix(failure,
                       "install the libraries of driver %s (Debian: libcuda1, Ubuntu: "
                       "libnvidia-compute), and run `sudo ldconfig`",
                       host->module_release);
    }
    gwi_add_why(failure, "the machine has an NVIDIA GPU");
    if (host->is_jetson)
        return gwi_fix(failure, "install the package nvidia-l4t-cuda, or start the container with "
                                "`--runtime nvidia`");
    return gwi_fix(failure, "install NVIDIA's driver, which the CUDA toolkit does not include%s",
                   *host->container ? ", on the host, and start the container with `--gpus all`"
                                    : ", from your distribution's packages, and reboot");
}

/* A driver that is left over on a machine whose GPU is another vendor's, or a guest's. */
static bool is_unwanted(const gwi_machine *machine) {
    const gwi_host *host = &machine->host;
    return !machine->cuda.is_needed && !gwi_has_nvidia_gpu(machine) &&
           !gwi_find_copy(&machine->copies, GWI_LIBCUDA, GWI_FROM_SETTING, GWI_FROM_SETTING) &&
           (gwi_any_gpu_works(machine) || gwi_nvidia_card_held_by(host, "vfio-pci") ||
            gwi_count_cards(host, GWI_PCI_AMD) + gwi_count_cards(host, GWI_PCI_INTEL) > 0);
}

void gwi_judge_cuda_start(const gwi_machine *machine, gwi_verdict *verdict) {
    const gwi_stack *cuda = &machine->cuda;
    gw_status failure = cuda->start;
    if (!gw_failed(failure) || gw_is(failure, GW_API_GPUWHY, GW_NO_BACKEND))
        return;
    if (failure.api == GW_API_CUDA) {
        explain_failed_start(failure, machine);
        gwi_add_problem(verdict, failure,
                        failure.code != GWI_CUDA_ERROR_NO_DEVICE || !is_unwanted(machine));
    } else if (gwi_is_absent(failure, GWI_LIBCUDA)) {
        if (gwi_has_nvidia_gpu(machine))
            gwi_add_error(verdict, explain_absence(failure, machine));
        else if (cuda->is_needed)
            gwi_add_error(verdict, failure);
    } else if (!gw_is(failure, GW_API_GPUWHY, GW_NO_DRIVER)) {
        gw_set_fact(failure, "driver", *cuda->library ? cuda->library : GWI_LIBCUDA);
        gwi_add_error(verdict, failure);
    } else if (*cuda->library) {
        /* A driver that started is too old only for gpuwhy's kernel. */
        gwi_add_problem(verdict, failure, cuda->version == 0);
    } else {
        gwi_add_problem(verdict, gwi_apply_rule(failure, GWI_RULE_CUDA_DRIVER_BROKEN),
                        !is_unwanted(machine));
    }
}
