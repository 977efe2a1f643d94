#include "doctor/judge/visible_devices.h"

#include "base/ascii.h"
#include "catalog/codes.h"
#include "doctor/judge/machine_queries.h"
#include "rules/rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct reading {
    size_t valid;    /* entries before `bad` */
    const char *bad; /* the first that surely names no GPU, or NULL */
    int bad_length;
    bool repeats;
} reading;

/* At least as many as CUDA could list, or 0 if that is not known. */
static size_t count_gpus(const gwi_machine *machine) {
    return machine->nvml.count > 0 ? machine->nvml.count
                                   : gwi_count_cards(&machine->host, GWI_PCI_NVIDIA);
}

static bool uses_mig(const gwi_management *nvml) {
    for (size_t i = 0; i < nvml->count; i++) {
        if (nvml->gpus[i].has_mig)
            return true;
    }
    return false;
}

static bool may_be_a_uuid(const gwi_management *nvml, const char *entry, size_t length) {
    for (const gwi_managed_gpu *it = nvml->gpus; it < nvml->gpus + nvml->count; it++) {
        if (!*it->uuid || strncasecmp(it->uuid, entry, length) == 0)
            return true;
    }
    return nvml->count == 0;
}

static reading read_entries(const gwi_machine *machine) {
    reading found = {0};
    uint64_t seen = 0;
    size_t gpus = uses_mig(&machine->nvml) ? 0 : count_gpus(machine);
    for (const char *at = machine->visible_devices.value;; found.valid++) {
        at += strspn(at, " +");
        size_t length = strcspn(at, ",");
        bool fits = strncmp(at, "MIG-", 4) == 0;
        if (gwi_is_digit(*at)) {
            unsigned long index = strtoul(at, NULL, 10);
            uint64_t bit = index < 64 ? UINT64_C(1) << index : 0;
            fits = gpus == 0 || index < gpus;
            found.repeats = found.repeats || (seen & bit);
            seen |= bit;
        } else if (strncmp(at, "GPU-", 4) == 0) {
            fits = may_be_a_uuid(&machine->nvml, at, strcspn(at, ", "));
        }
        if (!fits) {
            found.bad = at;
            found.bad_length = (int)length;
        }
        if (!fits || !at[length])
            return found;
        at += length + 1;
    }
}

static gw_status say_what_to_set(gw_status status, const gwi_machine *machine) {
    size_t gpus = machine->nvml.count;
    char range[64] = "numbers";
    if (gpus > 0)
        snprintf(range, sizeof range, gpus == 1 ? "0" : "numbers from 0 to %zu", gpus - 1);
    return gwi_fix(status,
                   "unset CUDA_VISIBLE_DEVICES, or set it to %s or to UUIDs from `nvidia-smi -L`, "
                   "each once and with commas between; if a scheduler set it, ask that for a GPU",
                   range);
}

bool gwi_blame_visible_devices(gw_status failure, const gwi_machine *machine) {
    if (!machine->visible_devices.is_set)
        return false;
    reading found = read_entries(machine);
    const char *value = machine->visible_devices.value;
    bool none = gw_is(failure, GW_API_CUDA, GWI_CUDA_ERROR_NO_DEVICE);
    if (found.repeats && (none || gw_is(failure, GW_API_CUDA, GWI_CUDA_ERROR_INVALID_DEVICE)))
        gwi_add_why(failure, "CUDA_VISIBLE_DEVICES is \"%s\", which names a GPU twice", value);
    else if (none && !*value)
        gwi_add_why(failure, "CUDA_VISIBLE_DEVICES is set and empty, which hides every GPU");
    else if (none && found.bad && found.valid == 0)
        gwi_add_why(failure,
                    "CUDA_VISIBLE_DEVICES is \"%s\", and its first entry names no GPU, which "
                    "hides them all",
                    value);
    else
        return false;
    say_what_to_set(gwi_set_rule(failure, GWI_RULE_CUDA_VISIBLE_DEVICES), machine);
    return true;
}

gw_status gwi_check_visible_devices(const gwi_machine *machine) {
    if (!machine->visible_devices.is_set || machine->cuda.count == 0)
        return gw_ok();
    reading found = read_entries(machine);
    /* A closing comma loses nothing, and -1 is the documented way to end the list. */
    if (!found.bad || !*found.bad || *found.bad == '-' || machine->cuda.count > found.valid)
        return gw_ok();
    return say_what_to_set(
        gwi_broke(GWI_RULE_CUDA_VISIBLE_DEVICES,
                  "CUDA_VISIBLE_DEVICES is \"%s\"; \"%.*s\" names no GPU, so CUDA stops there and "
                  "has %zu",
                  machine->visible_devices.value, found.bad_length, found.bad, machine->cuda.count),
        machine);
}
