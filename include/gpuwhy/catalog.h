/* What is known about each status of each API. All entries and texts here are static. */
#ifndef GPUWHY_CATALOG_H
#define GPUWHY_CATALOG_H

#include "codes.h"

/* What kind of failure it is, across all APIs. Later releases add to the end of each enum. */
typedef enum gw_class {
    GW_CLASS_OK,               /* no failure: success, work still running, or a warning */
    GW_CLASS_UNKNOWN,          /* the catalogue does not hold the number */
    GW_CLASS_INVALID_ARGUMENT, /* a value or a handle that the call does not accept */
    GW_CLASS_INVALID_STATE,    /* a call at the wrong time, such as before initialisation */
    GW_CLASS_OUT_OF_MEMORY,    /* a failed allocation, on the device or the host */
    GW_CLASS_OUT_OF_RESOURCES, /* a limit other than memory: registers, handles, slots */
    GW_CLASS_UNSUPPORTED,      /* something that this device, driver or build cannot do */
    GW_CLASS_BUILD,            /* code that could not be compiled, linked or loaded */
    GW_CLASS_DEVICE_FAULT,     /* work on the device crashed, hung or lost the device */
    GW_CLASS_HARDWARE,         /* the card, its memory or its links */
    GW_CLASS_SETUP,            /* drivers, versions, permissions or missing devices */
    GW_CLASS_UNAVAILABLE,      /* something is busy, timed out or out of reach for now */
    GW_CLASS_INTERNAL          /* inside the vendor's software, with no cause given */
} gw_class;

/* What makes the work succeed. */
typedef enum gw_recovery {
    GW_RECOVERY_NONE,        /* it is not a failure */
    GW_RECOVERY_UNKNOWN,     /* the catalogue does not hold the number */
    GW_RECOVERY_FIX_CALL,    /* a change to the program or its input */
    GW_RECOVERY_RETRY,       /* the same call, later */
    GW_RECOVERY_RECLAIM,     /* the same call, after memory has been freed */
    GW_RECOVERY_NEW_CONTEXT, /* a new context, device or communicator */
    GW_RECOVERY_NEW_PROCESS, /* a new process */
    GW_RECOVERY_FIX_SETUP,   /* a change to the machine or the installation */
    GW_RECOVERY_RESET_GPU    /* a reset of the GPU, or a reboot */
} gw_recovery;

/* One status. Use it through the library's pointers: later releases add to its end. */
typedef struct gw_entry {
    gw_api api;
    int32_t code;
    const char *name;
    const char *what;
    const char *fix;             /* empty if there is nothing to do */
    const char *const *aliases;  /* its other names, ended by NULL */
    const char *const *messages; /* what libraries and tools print for it, ended by NULL */
    gw_class error_class;
    gw_recovery recovery;
    int32_t old_code; /* its number before the vendor renumbered, or 0 */
    bool failure;
    bool poisons;      /* the context cannot be used afterwards */
    bool asynchronous; /* it comes from work that was queued earlier */
    bool common;       /* people often meet it, and `gpuwhy explain` has a guide to it */
} gw_entry;

/* Each looks a status up, and returns NULL if there is no such entry. */
GW_EXPORT_ const gw_entry *gw_entry_by_code(gw_api api, int32_t code);
GW_EXPORT_ const gw_entry *gw_entry_by_name(const char *name); /* or alias, in any case */
GW_EXPORT_ const gw_entry *gw_entry_at(size_t index);          /* by API, then by code */

/* The names that JSON uses, such as "cudart", or NULL for a value that has none. */
GW_EXPORT_ const char *gw_api_name(gw_api api);
GW_EXPORT_ const char *gw_class_name(gw_class error_class);
GW_EXPORT_ const char *gw_recovery_name(gw_recovery recovery);

/* Finds an API by its name, in any case. Returns false and leaves *api alone if there is none. */
GW_EXPORT_ bool gw_api_by_name(const char *name, gw_api *api);

#endif
