/* The machine for which a subject is judged. What is not known of it is not judged. */
#ifndef GWI_INSPECT_PLATFORM_H
#define GWI_INSPECT_PLATFORM_H

#include <gpuwhy/status.h>

enum {
    GWI_MOST_KINDS_OF_GPU = 32
};

typedef struct gwi_gpu {
    unsigned capability;   /* 120 for sm_120; 0 for AMD's */
    char architecture[48]; /* "sm_120", "gfx90a" or "gfx90a:xnack-" */
    char name[128];        /* the product, or empty */
} gwi_gpu;

typedef struct gwi_platform {
    gwi_gpu gpus[GWI_MOST_KINDS_OF_GPU]; /* one of each architecture */
    size_t gpu_count;
    int driver;              /* the newest CUDA that NVIDIA's driver has, as 12040, or 0 */
    int driver_at_most;      /* above `driver` for a branch that is not in the table; may be 0 */
    char driver_release[32]; /* "550.54.14" or "550", or empty */
    bool is_this_machine;    /* and not one that flags describe */
    bool needs_driver;       /* its libraries count as missing even without a GPU */
} gwi_platform;

/* Each takes what a user typed after --gpu or --driver. */
gw_status gwi_add_gpus(gwi_platform *platform, const char *typed);
gw_status gwi_set_driver(gwi_platform *platform, const char *typed);

/* Whether it has GPUs, and none is NVIDIA's. */
bool gwi_has_only_amd(const gwi_platform *platform);

#endif
