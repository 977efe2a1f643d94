#include "run/fresh_start.h"

#include "catalog/codes.h"
#include "device/backend.h"
#include "doctor/gather/gather.h"
#include "doctor/gather/probe.h"
#include "error/status.h"
#include "rules/setup.h"
#include "run/icd_visits.h"
#include "run/memory.h"
#include "vendor/cuda.h"
#include "vendor/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef struct listing {
    size_t size;
    char text[1 << 16];
} listing;

/* It is in a file that the new process has as its input. */
typedef struct errand {
    enum {
        START_CUDA,
        START_OPENCL,
        START_EACH_ICD
    } kind;
    char library[PATH_MAX];
    int cuda_major;

    bool has_answered, has_layer;
    gw_record result;
    listing libraries;
} errand;

static void add_own_libraries(listing *all) {
    gwi_strings own = {0};
    gwi_read_libraries(getpid(), "", NULL, &own);
    if (own.text && own.size <= sizeof all->text - all->size) {
        memcpy(all->text + all->size, own.text, own.size);
        all->size += own.size;
    }
    free(own.text);
}

/* The runtime compares the versions before it starts the driver. */
static gw_status start_cuda(const errand *it) {
    const gwi_cuda *cuda = gwi_load(&gwi_cuda_library, it->library);
    int version = 0;
    if (!cuda)
        return gwi_no_cuda_driver(dlerror());
    if (it->cuda_major && cuda->cuDriverGetVersion && cuda->cuDriverGetVersion(&version) == 0)
        GWI_TRY(gwi_check_runtime(it->cuda_major, version));
    if (!cuda->cuInit || cuda->cuInit(0) != GWI_CUDA_ERROR_STUB_LIBRARY)
        return gw_ok();
    char path[PATH_MAX];
    gwi_library_path(&gwi_cuda_library, path);
    return gwi_explain_cuda_start(gwi_called(GW_API_CUDA, GWI_CUDA_ERROR_STUB_LIBRARY, "cuInit"),
                                  &(gwi_cuda_setup){.driver_path = path});
}

/* The layer gets a run of its own, which nobody serves, to show that it was started. */
static gw_status start_opencl(errand *it) {
    gwi_memory memory = {0};
    char address[256];
    const gwi_opencl *cl = gwi_load(&gwi_opencl_library, it->library);
    if (!cl || !cl->clGetPlatformIDs || gwi_open_memory(&memory) != 0)
        _exit(1);
    memory.shared->closed = true;
    gwi_spell_address(&memory, "", address, sizeof address);
    setenv(GWI_WATCH_VARIABLE, address, 1);
    cl_uint count = 0;
    cl_int code = cl->clGetPlatformIDs(0, NULL, &count);
    it->has_layer = memory.shared->watched_apis >> GW_API_OPENCL & 1;
    add_own_libraries(&it->libraries);
    if (code == GWI_CL_PLATFORM_NOT_FOUND_KHR || (code == 0 && count == 0))
        return gwi_no_opencl_platform(getenv("OCL_ICD_VENDORS"));
    return code == 0 ? gw_ok() : gw_make(GW_API_OPENCL, code);
}

typedef struct lone_start {
    gwi_icd icd;
    listing libraries;
} lone_start;

static gw_status start_alone(void *facts) {
    lone_start *it = facts;
    gw_status status = gwi_start_icd(&it->icd);
    if (it->icd.platforms > 0)
        add_own_libraries(&it->libraries);
    return status;
}

static gw_status start_each_icd(errand *it) {
    static gwi_icds icds;
    static lone_start one;
    gw_status failure = gw_ok();
    gwi_find_icds("", &icds);
    for (size_t i = 0; i < icds.count; i++) {
        one.icd = icds.at[i];
        if (!*one.icd.complaint)
            (void)gwi_probe(start_alone, &one, sizeof one, GWI_CHILD_SECONDS);
        if (*one.icd.complaint)
            failure = gwi_add_why(
                gw_failed(failure) ? failure : gw_make(GW_API_GPUWHY, GW_NO_DRIVER), "%s: %s",
                *one.icd.file ? one.icd.file : one.icd.library, one.icd.complaint);
    }
    it->libraries = one.libraries;
    return failure;
}

void gwi_be_the_fresh_start(void) {
    static errand it;
    if (lseek(STDIN_FILENO, 0, SEEK_END) != sizeof it ||
        pread(STDIN_FILENO, &it, sizeof it, 0) != sizeof it)
        return;
    gw_save(it.kind == START_CUDA     ? start_cuda(&it)
            : it.kind == START_OPENCL ? start_opencl(&it)
                                      : start_each_icd(&it),
            &it.result);
    it.has_answered = true;
    _exit(pwrite(STDIN_FILENO, &it, sizeof it, 0) != sizeof it);
}

static gwi_fresh_start send_on(errand *it, const gwi_sighting *process, const char *layers) {
    gwi_fresh_start start = {0};
    int file = memfd_create("errand", MFD_CLOEXEC);
    if (file < 0)
        return start;
    unsigned icd_visits = gwi_count_icd_visits();
    if (write(file, it, sizeof *it) == sizeof *it)
        gwi_run_command(
            (gwi_command){(const char *[]){"/proc/self/exe", "run", GWI_FRESH_START_FLAG, NULL},
                          gwi_invocation_of(process),
                          (const char *[]){"CUDA_INJECTION64_PATH", layers, NULL}, file, true});
    start.has_answered = pread(file, it, sizeof *it, 0) == sizeof *it && it->has_answered &&
                         !gw_failed(gw_restore(&it->result, &start.status));
    close(file);
    start.has_layer = it->has_layer;
    start.visited_icds = gwi_count_icd_visits() != icd_visits;
    start.libraries = (gwi_strings){it->libraries.text, it->libraries.size};
    return start;
}

gwi_fresh_start gwi_start_opencl_like(const gwi_sighting *process, const char *loader,
                                      const char *watcher) {
    static errand it;
    char layers[PATH_MAX + 16];
    snprintf(layers, sizeof layers, "OPENCL_LAYERS=%s", watcher);
    it = (errand){.kind = START_OPENCL};
    GWI_KEEP(it.library, loader);
    return send_on(&it, process, layers);
}

gwi_fresh_start gwi_start_each_icd_like(const gwi_sighting *process) {
    static errand it;
    it = (errand){.kind = START_EACH_ICD};
    return send_on(&it, process, "OPENCL_LAYERS");
}

gwi_fresh_start gwi_start_cuda_like(const gwi_sighting *process, const char *driver, int major) {
    static errand it;
    it = (errand){.kind = START_CUDA, .cuda_major = major};
    GWI_KEEP(it.library, driver);
    return send_on(&it, process, "OPENCL_LAYERS");
}
