/* Whether the CUDA toolkit fits the driver and the GPUs. The numbers are from NVIDIA's "CUDA
 * Compatibility" and its "CUDA Toolkit, Driver, and Architecture Matrix". */
#include "base/numbers.h"
#include "doctor/judge/machine_queries.h"
#include "doctor/judge/verdict.h"
#include "rules/rule.h"

#include <stdio.h>

static const struct { int major, branch; } oldest_drivers[] = {{11, 450}, {12, 525}, {13, 580}};

/* Each row holds up to the next one's capability. Ada has none, as it runs Ampere's code. */
static const struct architecture {
    unsigned capability;
    int first_toolkit, last_major; /* 0 while it is supported */
} architectures[] = {
    {30, 6000, 10}, {35, 6000, 11}, {50, 6050, 12}, {60, 8000, 12},  {70, 9000, 12},
    {75, 10000, 0}, {80, 11000, 0}, {90, 11080, 0}, {100, 12080, 0},
};

static const struct architecture *architecture_of(unsigned capability) {
    size_t i = GWI_COUNT(architectures) - 1;
    while (i > 0 && architectures[i].capability > capability)
        i--;
    return &architectures[i];
}

static bool has_dropped(const gwi_toolkit *toolkit, const gwi_tried_device *gpu) {
    int last = architecture_of(gpu->capability)->last_major;
    return last != 0 && toolkit->version / 1000 > last;
}

static bool runs_on(int version, int driver) {
    int major = version / 1000;
    return version <= driver ||
           (major >= GWI_FIRST_WITH_MINOR_COMPATIBILITY && major == driver / 1000);
}

static gw_status with_driver_fix(gw_status status, int version, int driver) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a driver for CUDA %d.%d", GWI_CUDA_VERSION(version));
    for (size_t i = 0; i < GWI_COUNT(oldest_drivers); i++) {
        if (oldest_drivers[i].major == version / 1000)
            snprintf(wanted, sizeof wanted, "driver %d or newer", oldest_drivers[i].branch);
    }
    return gwi_fix(status,
                   "install %s, or build with CUDA %d.%d; on a data-centre GPU the package "
                   "cuda-compat-%d-%d may serve too",
                   wanted, GWI_CUDA_VERSION(driver), GWI_CUDA_VERSION(version));
}

gw_status gwi_check_runtime(int major, int driver) {
    if (runs_on(major * 1000, driver))
        return gw_ok();
    gw_status status =
        gwi_broke(GWI_RULE_RUNTIME_NEWER_THAN_DRIVER,
                  "the program was built with CUDA %d, and the driver is for CUDA %d.%d", major,
                  GWI_CUDA_VERSION(driver));
    return with_driver_fix(status, major * 1000, driver);
}

static gw_status check_driver(const gwi_toolkit *toolkit, int driver) {
    if (runs_on(toolkit->version, driver))
        return gw_ok();
    gw_status status = gwi_broke(
        GWI_RULE_TOOLKIT_NEWER_THAN_DRIVER,
        "the toolkit in %s is CUDA %d.%d, and the driver is for CUDA %d.%d, so programs that it "
        "builds will not start",
        toolkit->folder, GWI_CUDA_VERSION(toolkit->version), GWI_CUDA_VERSION(driver));
    return with_driver_fix(status, toolkit->version, driver);
}

static gw_status check_gpu(const gwi_toolkit *toolkit, const gwi_tried_device *gpu) {
    const struct architecture *its = architecture_of(gpu->capability);
    bool dropped = has_dropped(toolkit, gpu);
    if (!dropped && toolkit->version >= its->first_toolkit)
        return gw_ok();
    gw_status status =
        gwi_broke(dropped ? GWI_RULE_TOOLKIT_DROPPED_GPU : GWI_RULE_TOOLKIT_OLDER_THAN_GPU,
                  "%s (%s) is sm_%u, and the toolkit in %s is CUDA %d.%d, which %s", gpu->id,
                  gpu->name, gpu->capability, toolkit->folder, GWI_CUDA_VERSION(toolkit->version),
                  dropped ? "no longer builds for it" : "is older than it");
    if (dropped)
        return gwi_fix(status, "build with CUDA %d, the last that has sm_%u", its->last_major,
                       gpu->capability);
    return gwi_fix(status,
                   "build with CUDA %d.%d or newer, or include PTX with `-gencode "
                   "arch=compute_XY,code=compute_XY`",
                   GWI_CUDA_VERSION(its->first_toolkit));
}

void gwi_judge_toolkit(const gwi_machine *machine, gwi_verdict *verdict) {
    const gwi_stack *cuda = &machine->cuda;
    const gwi_toolkit *toolkit = machine->toolkits.at;
    /* A driver may start, and be too old for gpuwhy to list its GPUs. */
    bool is_unlisted = gw_is(cuda->start, GW_API_GPUWHY, GW_NO_DRIVER) && cuda->version > 0;
    if (machine->toolkits.count == 0 || (cuda->count == 0 && !is_unlisted))
        return;
    size_t dropped = 0;
    for (size_t i = 0; i < cuda->count; i++)
        dropped += has_dropped(toolkit, &cuda->devices[i]);
    /* A newer driver is no cure for a toolkit that has dropped every GPU. */
    if (is_unlisted || dropped < cuda->count)
        gwi_add_problem(verdict, check_driver(toolkit, cuda->version), toolkit->is_chosen);
    for (size_t i = 0; i < cuda->count; i++) {
        size_t first = 0;
        while (cuda->devices[first].capability != cuda->devices[i].capability)
            first++;
        if (first == i)
            gwi_add_problem(verdict, check_gpu(toolkit, &cuda->devices[i]),
                            toolkit->is_chosen && dropped == cuda->count);
    }
}
