/* The state of devices whose driver started: their kernels, memory and events. */
#include "base/numbers.h"
#include "catalog/codes.h"
#include "doctor/judge/machine_queries.h"
#include "doctor/judge/verdict.h"
#include "rules/rule.h"

#include <string.h>

enum {
    DOCKERS_SHM = 64 << 20,
    LOW_SHARE = 10 /* a GPU is nearly full with less than one part in this many free */
};

static bool is_lost(const gwi_managed_gpu *gpu) {
    return gpu->code == GWI_NVML_ERROR_GPU_IS_LOST || gpu->code == GWI_NVML_ERROR_RESET_REQUIRED ||
           gpu->code == GWI_NVML_ERROR_UNKNOWN;
}

static bool is_busy(gw_status kernel) {
    return gw_is_out_of_memory(kernel) ||
           gw_is(kernel, GW_API_CUDA, GWI_CUDA_ERROR_DEVICE_UNAVAILABLE);
}

static bool nvidia_gpu_fails(const gwi_machine *machine) {
    const gwi_stack *cuda = &machine->cuda;
    bool fails =
        (cuda->start.api == GW_API_CUDA && gw_failed(cuda->start) && machine->nvml.count == 0) ||
        gwi_gave_no_answer(cuda->start);
    for (size_t i = 0; i < cuda->count; i++)
        fails = fails || (gw_failed(cuda->devices[i].kernel) && !is_busy(cuda->devices[i].kernel));
    for (size_t i = 0; i < machine->nvml.count; i++)
        fails = fails || is_lost(&machine->nvml.gpus[i]);
    return fails;
}

/* The log does not tell of a reset, so an event is an error only while a GPU fails. */
void gwi_judge_xids(const gwi_machine *machine, gwi_verdict *verdict) {
    for (const gwi_xid *it = machine->log.xids; it < machine->log.xids + machine->log.xid_count;
         it++) {
        uint64_t minutes = it->seconds_ago / 60;
        gw_status event = gwi_add_why(
            gwi_set_rule(gw_make(GW_API_XID, it->number), GWI_RULE_RECENT_XID),
            "the kernel's log has it %" PRIu64 " time%s for the GPU at %s, "
            "last %" PRIu64 " minute%s ago",
            it->count, gwi_plural(it->count), it->address, minutes, gwi_plural(minutes));
        gw_set_fact(event, "kernel_log", it->line);
        gwi_add_problem(verdict, event,
                        gw_recovery_of(event) == GW_RECOVERY_RESET_GPU &&
                            nvidia_gpu_fails(machine));
    }
}

void gwi_judge_management(const gwi_machine *machine, gwi_verdict *verdict) {
    const gwi_management *nvml = &machine->nvml;
    const gwi_host *host = &machine->host;
    for (size_t i = 0; i < nvml->count; i++) {
        if (is_lost(&nvml->gpus[i]))
            gwi_add_error(verdict,
                          gwi_add_why(gwi_set_rule(gw_make(GW_API_NVML, nvml->gpus[i].code),
                                                   GWI_RULE_GPU_LOST),
                                      "the driver lists GPU %zu, but cannot reach it", i));
    }
    /* CUDA needs no NVML, and where CUDA failed, NVML only says the same again. */
    if (!gw_failed(nvml->start) || machine->cuda.count == 0 || strstr(nvml->library, "/stubs/"))
        return;
    if (gwi_gave_no_answer(nvml->start)) {
        gwi_add_error(verdict, nvml->start);
    } else if (nvml->start.api == GW_API_NVML && !host->is_wsl && !host->is_jetson) {
        bool mismatch = nvml->start.code == GWI_NVML_ERROR_LIB_RM_VERSION_MISMATCH;
        gwi_set_rule(nvml->start, GWI_RULE_NVML_START);
        gwi_add_why(nvml->start, "CUDA starts, but %s, which nvidia-smi and NCCL use, does not",
                    nvml->library);
        if (mismatch && *host->module_release)
            gwi_add_why(nvml->start, "the kernel module is release %s", host->module_release);
        gwi_add_problem(verdict, nvml->start, mismatch);
    }
}

/* Without a holder, little free memory is only the page cache of a GPU that shares the host's. */
static bool is_nearly_full(const gwi_managed_gpu *gpu) {
    return gpu->holder_count > 0 && gpu->free < gpu->total / LOW_SHARE;
}

static gw_status add_memory_use(gw_status status, const gwi_management *nvml, size_t index) {
    char use[512];
    gwi_text text = gwi_text_in(use, sizeof use);
    gwi_put_memory_use(&text, &nvml->gpus[index]);
    gwi_finish(&text);
    return gwi_add_why(status, "nvidia-smi's GPU %zu has %s", index, use);
}

static void explain_busy(gw_status failure, const gwi_management *nvml) {
    bool full = gw_is_out_of_memory(failure);
    gwi_set_rule(failure, GWI_RULE_DEVICE_BUSY);
    for (size_t i = 0; i < nvml->count; i++) {
        const gwi_managed_gpu *gpu = &nvml->gpus[i];
        if (full ? is_nearly_full(gpu) : gpu->is_exclusive && gpu->holder_count > 0)
            add_memory_use(failure, nvml, i);
        if (!full && (gpu->is_prohibited || (gpu->is_exclusive && gpu->holder_count > 0)))
            gwi_add_why(failure, "GPU %zu is in the compute mode %s", i,
                        gpu->is_prohibited ? "PROHIBITED" : "EXCLUSIVE_PROCESS");
    }
    if (full)
        gwi_fix(failure, "end or wait for the processes that hold its memory, or use another GPU; "
                         "if none does, raise `ulimit -v`");
}

/* NVIDIA's GPU has the same name in OpenCL, where it fails again with a vaguer status. */
static bool fails_in_cuda_too(const gwi_stack *cuda, const gwi_tried_device *device) {
    for (size_t i = 0; i < cuda->count && device->capability == 0; i++) {
        if (gw_failed(cuda->devices[i].kernel) && strcmp(cuda->devices[i].name, device->name) == 0)
            return true;
    }
    return false;
}

static void judge_kernels(const gwi_machine *machine, const gwi_stack *stack,
                          gwi_verdict *verdict) {
    for (const gwi_tried_device *it = stack->devices; it < stack->devices + stack->count; it++) {
        gw_status failure = it->kernel;
        /* An FPGA takes only binaries. */
        if (!gw_failed(failure) || gw_is(failure, GW_API_OPENCL, GWI_CL_COMPILER_NOT_AVAILABLE) ||
            fails_in_cuda_too(&machine->cuda, it))
            continue;
        gw_set_fact(failure, "device", it->id);
        gwi_add_why(failure, "%s (%s) could not run a small test kernel", it->id, it->name);
        if (is_busy(failure)) {
            explain_busy(failure, &machine->nvml);
            gwi_add_problem(verdict, failure, !gwi_any_gpu_works(machine));
            continue;
        }
        if (!gwi_gave_no_answer(failure))
            gwi_set_rule(failure, GWI_RULE_TEST_KERNEL);
        /* The catalogue's fix would send the user to a kernel that is not theirs. */
        if (gw_recovery_of(failure) == GW_RECOVERY_FIX_CALL ||
            gw_class_of(failure) == GW_CLASS_DEVICE_FAULT)
            gwi_fix(failure,
                    "the kernel is correct, so reinstall or update this device's driver "
                    "(%s); if that does not help, undo any overclocking and test the card",
                    it->driver);
        gwi_add_problem(verdict, failure, !it->is_accelerator);
    }
}

static gw_status check_shm(const gwi_host *host) {
    if (host->has_shm && (host->shm_free > DOCKERS_SHM || host->shm_total == 0))
        return gw_ok(); /* a total of 0 is no limit */
    gw_status status = gwi_broke(GWI_RULE_SHM_SMALL,
                                 "/dev/shm, which NCCL and PyTorch's data loaders use, is missing");
    if (host->has_shm) {
        gw_set(status, GW_FIELD_WHY,
               "/dev/shm, which NCCL and PyTorch's data loaders use, has %s of %s free",
               gwi_size(host->shm_free).text, gwi_size(host->shm_total).text);
    }
    if (host->shm_total > 2 * (uint64_t)DOCKERS_SHM)
        return gwi_fix(status, "remove what ended jobs have left in /dev/shm");
    return gwi_fix(status, "%s",
                   *host->container ? "start the container with `--shm-size=1g` or more; in "
                                      "Kubernetes mount an emptyDir with `medium: Memory` there"
                                    : "mount a tmpfs of 1 GiB or more there");
}

void gwi_judge_devices(const gwi_machine *machine, gwi_verdict *verdict) {
    const gwi_management *nvml = &machine->nvml;
    judge_kernels(machine, &machine->cuda, verdict);
    judge_kernels(machine, &machine->opencl, verdict);
    bool holders_are_told = false;
    for (size_t i = 0; i < machine->cuda.count; i++)
        holders_are_told = holders_are_told || gw_is_out_of_memory(machine->cuda.devices[i].kernel);
    for (size_t i = 0; i < nvml->count && !holders_are_told; i++) {
        if (is_nearly_full(&nvml->gpus[i]))
            gwi_add_warning(verdict,
                            add_memory_use(gwi_apply_rule(gw_make(GW_API_GPUWHY, GW_LITTLE_MEMORY),
                                                          GWI_RULE_GPU_MEMORY_LOW),
                                           nvml, i));
    }
    if (gwi_any_gpu_works(machine))
        gwi_add_warning(verdict, check_shm(&machine->host));
}
