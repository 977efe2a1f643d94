/* One list of the devices of all back ends. */
#include "device/list.h"

#include "base/numbers.h"
#include "error/platform.h"
#include "error/status.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct source {
    gw_backend id;
    const char *name;
    const gwi_backend *backend;
} source;

typedef struct search {
    pthread_mutex_t lock;
    bool done;
    gwi_listings found;
    gw_record failure;
} search;

static const source sources[] = {
#ifdef GPUWHY_CUDA
    {GW_BACKEND_CUDA, "cuda", &gwi_cuda_backend},
#else
    {GW_BACKEND_CUDA, "cuda", NULL},
#endif
#ifdef GPUWHY_OPENCL
    {GW_BACKEND_OPENCL, "opencl", &gwi_opencl_backend},
#else
    {GW_BACKEND_OPENCL, "opencl", NULL},
#endif
    {GW_BACKEND_CPU, "cpu", &gwi_cpu_backend},
};

enum {
    SOURCES = GWI_COUNT(sources)
};

static search searches[SOURCES] = {{.lock = PTHREAD_MUTEX_INITIALIZER},
                                   {.lock = PTHREAD_MUTEX_INITIALIZER},
                                   {.lock = PTHREAD_MUTEX_INITIALIZER}};

static const source *source_of(gw_backend id) {
    for (const source *it = sources; it < sources + SOURCES; it++) {
        if (it->id == id)
            return it;
    }
    return NULL;
}

const char *gw_backend_name(gw_backend backend) {
    return source_of(backend) ? source_of(backend)->name : NULL;
}

const char *gw_device_type_name(gw_device_type type) {
    if (type == GW_DEVICE_GPU || type == GW_DEVICE_CPU)
        return type == GW_DEVICE_GPU ? "gpu" : "cpu";
    return type == GW_DEVICE_ACCELERATOR ? "accelerator" : NULL;
}

const gwi_backend *gwi_backend_of(gw_backend backend) {
    return source_of(backend)->backend;
}

static void discover(const source *from, search *result) {
    gw_status last = gw_last();
    gwi_watch_for_unloading();
    gwi_read_failure_settings(); /* a bad value is reported when a device is opened */
    gw_status status =
        from->backend
            ? from->backend->discover(&result->found)
            : gwi_fail(GW_NO_BACKEND, "this build of gpuwhy has no %s back end", from->name);
    gw_save(status, &result->failure);
    gw_set_last(last);
    for (size_t i = 0; i < result->found.count; i++) {
        gwi_listing *listing = &result->found.devices[i];
        snprintf(listing->id, sizeof listing->id, "%s:%zu", from->name, i);
        gwi_name_device(listing);
    }
}

GWI_LAST_DESTRUCTOR static void free_listings(void) {
    for (search *it = searches; gwi_unloading() && it < searches + SOURCES; it++) {
        free(it->found.devices);
        it->found = (gwi_listings){0};
    }
}

static const search *search_of(const source *from) {
    search *result = &searches[from - sources];
    pthread_mutex_lock(&result->lock);
    if (!result->done)
        discover(from, result);
    result->done = true;
    pthread_mutex_unlock(&result->lock);
    return result;
}

const gwi_listings *gwi_listings_of(gw_backend backend) {
    return &search_of(source_of(backend))->found;
}

gw_status gw_backend_status(gw_backend backend) {
    if (!source_of(backend))
        return gwi_fail(GW_INVALID_ARGUMENT, "%s was given %d, which is no single gw_backend",
                        __func__, (int)backend);
    const search *result = search_of(source_of(backend));
    gw_status status = gw_ok();
    if (result->found.count == 0) {
        gw_restore(&result->failure, &status);
        gw_set_last(status);
    }
    return status;
}

gw_status gwi_say_what_is_missing(gw_status failure) {
    for (size_t i = 0; i < SOURCES; i++) {
        pthread_mutex_lock(&searches[i].lock);
        bool missing = searches[i].done && searches[i].found.count == 0;
        pthread_mutex_unlock(&searches[i].lock);
        if (!missing)
            continue;
        char reason[1024];
        gw_status status = gw_backend_status(sources[i].id);
        if (gw_get(status, GW_FIELD_WHY, reason, sizeof reason) == 0)
            gw_get(status, GW_FIELD_WHAT, reason, sizeof reason);
        gwi_add_why(failure, "%s has no device (%s)", sources[i].name, reason);
    }
    gw_set_last(failure);
    return failure;
}

const gw_device_info *gw_device_at(size_t index, unsigned backends, unsigned types) {
    for (const source *from = sources; from < sources + SOURCES; from++) {
        if (backends != 0 && !(backends & from->id))
            continue;
        const gwi_listings *found = &search_of(from)->found;
        for (size_t i = 0; i < found->count; i++) {
            const gw_device_info *info = &found->devices[i].info;
            if ((types == 0 || (types & info->type)) && index-- == 0)
                return info;
        }
    }
    return NULL;
}
