/* What devices, buffers, programs and kernels hold. */
#ifndef GWI_DEVICE_OBJECTS_H
#define GWI_DEVICE_OBJECTS_H

#include <gpuwhy/launch.h>
#include <gpuwhy/record.h>

#define GW_REPORT_LAYOUT_ONLY_
#include <gpuwhy/kernel.h>

#include "rules/arguments.h"
#include "rules/launch.h"
#include "rules/launched.h"
#include "rules/program.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct gwi_backend gwi_backend;

/* A device that a back end has found. `info` points into it, so it is copied by gwi_name_device. */
typedef struct gwi_listing {
    gw_device_info info;
    void *opencl_device;
    int cuda_device;
    size_t pointer_size; /* in its kernels */
    char id[32], name[256], driver[128];
} gwi_listing;

/* A kernel that has been launched since the last good synchronisation. */
typedef struct gwi_pending {
    const gw_kernel *kernel; /* NULL once its program is freed */
    char name[128], source[128];
} gwi_pending;

typedef struct gwi_history {
    gwi_launched launched;
    gwi_pending kernels[GWI_MOST_LAUNCHED]; /* in the slots that they have in `launched` */
    bool checked;                           /* some launch has index checks */
} gwi_history;

/* What a higher part keeps with a device, and frees before the device goes. */
typedef struct gwi_attachment {
    pthread_mutex_t lock; /* the part's own; taken before the device's */
    void *state;
    void (*release)(void *state);
} gwi_attachment;

struct gw_device {
    const gwi_backend *backend;
    gwi_listing listing;
    void *context, *queue;
    bool adopted;
    bool sync_each_launch;
    atomic_size_t holders; /* the handle, and the user's buffers and programs */
    gwi_attachment attachment;

    pthread_mutex_t lock; /* guards what follows, the queue, and the kernels' arguments */
    uint64_t memory_limit, memory_used;
    gwi_history history;
    bool unfinished; /* work has been queued since the last wait */
    gw_buffer *index_report;
    bool index_report_clear;
    uint32_t report_words[GW_REPORT_WORDS_]; /* a failed wait may leave a copy of it queued */
    gw_status fault;                         /* the failure that poisoned the context */
    gw_record fault_record;
};

struct gw_buffer {
    gw_device *device;
    size_t size;
    void *memory;           /* a cl_mem, or the host's bytes */
    const void *allocation; /* the cl_mem that holds it, which sub-buffers share */
    uint64_t start;         /* its offset in that, or else its address */
    bool wrapped;
};

struct gw_kernel {
    gw_program *program;
    const char *name;
    const char *symbol; /* what the driver calls it, which may be mangled */
    void *handle;       /* NULL until it is first asked for */
    gwi_kernel_limits limits;
    gwi_signature signature;
    void **values;               /* room for a pointer to each argument */
    uint64_t dynamic_shared_max; /* that CUDA has been told to allow */
};

struct gw_program {
    gw_device *device;
    gwi_source source;
    char *whole_text, *options; /* as the compiler was given them */
    void *handle;
    gw_kernel *kernels;
    size_t kernel_count;
    bool internal; /* the library's own, which does not keep the device alive */
};

#endif
