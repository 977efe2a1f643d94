/* The memory that `gpuwhy run` shares with the processes that it watches.
 *
 * A process maps it once, when a hook loads. After that it needs no descriptor, and what it has
 * written outlasts its crash. Blocks are taken from the end of the header, and never move. A
 * program with a bug may write over any of this, so the command trusts no offset and no text. */
#ifndef GWI_WATCH_PROTOCOL_H
#define GWI_WATCH_PROTOCOL_H

#include <gpuwhy/record.h>

#include "base/setting.h"
#include "inject/plan.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* "NAME SECRET PID DESCRIPTOR ERRORS REPORT". The command with that PID holds the memory in that
 * descriptor. It also gives it to whoever sends SECRET to the abstract socket NAME. ERRORS is the
 * gwi_file_id of its standard error. REPORT is the path of a file, or empty. */
#define GWI_WATCH_VARIABLE "GPUWHY_WATCH"

/* CUDA_INJECTION64_PATH as it was, since the driver loads only one library. */
#define GWI_NEXT_INJECTION_VARIABLE "GPUWHY_NEXT_INJECTION"

enum {
    GWI_SHARED_SIZE = 48 << 20, /* only what is written takes memory */
    GWI_BUCKETS = 1 << 14,
    GWI_MOST_KNOWN_CALLS = 1 << 13,
    GWI_MOST_HELD = 32,
    GWI_MOST_REQUESTS = 24,
    GWI_MOST_LIBRARIES = 64,
    GWI_MOST_FLIGHTS = 128,
    GWI_MOST_BUFFERS = 8,
    GWI_MOST_USER_EVENTS = 16,
    GWI_MOST_STOCKS = 4096,
    GWI_MOST_FRAME_BYTES = 1 << 14,
    GWI_STUCK_MS = 1000,
    GWI_HOLD_MS = 10000 /* a process that goes on for so long after a failure has outlived it */
};

/* Where a block starts in the shared memory, or 0 for none. */
typedef uint32_t gwi_ref;
typedef _Atomic(gwi_ref) gwi_atomic_ref;

/* What the command asks of the hooks. Zeros ask for nothing. */
typedef struct gwi_orders {
    bool sync, checks_memory;
    bool sweeps; /* objects are counted, and every failure is charged */
    bool learns_sites;
    gwi_setting memory_limit; /* as text, since a share differs from device to device */
    gwi_plan plan;
} gwi_orders;

typedef enum gwi_severity {
    GWI_ERROR,   /* the call failed */
    GWI_WARNING, /* a mistake that the driver accepted, or died of */
    GWI_PROBE,   /* a failure that correct programs also have */
    GWI_SITE     /* no failure: a place where a sweep can make one, with the fact "call_number" */
} gwi_severity;

/* The start of a block that is kept once for the whole run, and found by its key. */
typedef struct gwi_keyed {
    uint64_t key;
    gwi_ref next;
    uint32_t size; /* of what follows the block's fixed members */
} gwi_keyed;

/* A name, or a site. A site is the name of a call, a NUL, and its frames as watch/frames.h spells
 * them. */
typedef struct gwi_shared_text {
    gwi_keyed head;
    char text[];
} gwi_shared_text;

/* How a note's reason or its fact "made_at" names a site other than its own. The command puts
 * " at FILE:LINE in FUNCTION" there. */
#define GWI_SITE_MARK " (site #%u)"

/* A note's fact, which the command puts into words: "#", the bytes in use, and then for each site
 * that holds some, its number, its objects and their bytes. */
#define GWI_HELD_BY "held_by"

typedef enum gwi_verdict_on_failure {
    GWI_CHARGED, /* it is shown with its severity */
    GWI_EXCUSED, /* it was survived, and is shown as a probe */
    GWI_VERDICTS
} gwi_verdict_on_failure;

/* A kind of failure at one site, with the record of the first. */
typedef struct gwi_note {
    gwi_keyed head;
    gwi_ref site;
    uint8_t severity;
    bool is_library_call, lacked_memory;
    bool is_routine;      /* the end of its process soon after is no evidence against it */
    bool is_failed_start; /* it is an error only within a runtime's call that needs a GPU */
    bool is_weighed;      /* the hook has seen that call, so the severity stands */
    bool is_printed;      /* by a run within this one */
    atomic_bool is_printed_by_check; /* the program's own, on the command's standard error */
    atomic_bool is_shown;            /* as an error or a warning, with this line or with 0 */
    uint32_t shown_line;
    gwi_ref next_news[GWI_VERDICTS];
    atomic_ullong tally[GWI_VERDICTS];
    char record[]; /* the bytes of a gw_record that are in use */
} gwi_note;

typedef enum gwi_hold {
    GWI_UNLESS_REDONE, /* charged, unless the call is made again and succeeds */
    GWI_MAYBE_REDONE,  /* excused, unless an error, a crash or its exception follows */
    GWI_UNLESS_FATAL,  /* excused, and charged after all if the process dies of it */
    GWI_OUTLIVED       /* the same, where its thread has since got work done */
} gwi_hold;

/* A failure whose verdict depends on what follows. Whoever exchanges `note` for 0 settles it. */
typedef struct gwi_held {
    gwi_atomic_ref note;
    atomic_uint hold;
    atomic_ullong times, at, order;
} gwi_held;

typedef struct gwi_buffer_argument {
    gwi_ref name;
    uint32_t index;
    uint64_t size;
} gwi_buffer_argument;

/* Commands of one site, stream and kernel that are not known to have ended. */
typedef struct gwi_flight {
    uint64_t owner, stream;
    uint64_t first, last, times; /* the first two count all commands of the process */
    uint64_t heir, heir_after;   /* another owner, which waits for it from that number on */
    gwi_ref site, kernel;        /* only a launch has a kernel */
    uint8_t api, dimensions, buffer_count;
    bool runs_on_host;
    uint64_t global[3]; /* this and the buffers are those of the last */
    gwi_buffer_argument buffers[GWI_MOST_BUFFERS];
} gwi_flight;

typedef struct gwi_flights {
    uint32_t count;
    gwi_flight list[GWI_MOST_FLIGHTS];
    struct {
        uint64_t handle, awaited_at; /* 0 until something waits for it */
        gwi_ref site;
    } unset_events[GWI_MOST_USER_EVENTS];
    struct {
        uint64_t first, last; /* times, which are 0 again once any work is queued or has ended */
        gwi_ref site;
    } polling; /* the program has asked, and was told that work had not ended */
} gwi_flights;

/* The objects that one site has made, and that the process has not released. */
typedef struct gwi_stock {
    gwi_ref site; /* 0 if this one is vacant */
    uint64_t count, bytes;
    uint64_t originals; /* programs and kernels that no other live one could replace */
    uint64_t lasting;   /* others that a call has named long after they were made */
    uint64_t in_use;    /* yet others that a call has named since the site made its latest */
    uint64_t made;      /* ever */
    uint64_t work;      /* the process's uses of kernels when the site made its latest */
    uint64_t rounds;    /* how often a kernel was used between one object and the next */
} gwi_stock;

/* The call that a thread is in. */
typedef struct gwi_thread_state {
    gwi_ref next;
    atomic_bool taken;
    atomic_ullong since;      /* 0 outside a call */
    gwi_atomic_ref site;      /* 0 if there was no room for it */
    gwi_atomic_ref suspicion; /* a note, which counts if the process dies in this call */
} gwi_thread_state;

/* What a process has looked for, and has not got: a library, or a GPU. */
typedef struct gwi_request {
    gwi_ref site;    /* 0 if this one is vacant */
    gwi_ref note;    /* of the call that found no GPU. If it is 0, the others are set */
    gwi_ref name;    /* of the library, perhaps with a folder */
    gwi_ref opened;  /* what dlopen was given: the same, or a file that needs it */
    gwi_ref caller;  /* the module that called dlopen; empty for the program */
    gwi_ref refusal; /* the loader's message, or 0 if nobody asked for it */
    gwi_ref driver;  /* the libcuda that it got, which a static runtime may refuse without a word */
    bool is_incidental; /* it is a library's or a launcher's own, or a GPU was used after it */
    bool awaits_cpu;    /* it counts once OpenCL has made a context on a CPU */
    uint64_t at;
} gwi_request;

typedef struct gwi_loading {
    gwi_request requests[GWI_MOST_REQUESTS];
    struct gwi_loaded_library {
        gwi_ref path; /* 0 if this one is vacant */
        uint64_t address;
    } libraries[GWI_MOST_LIBRARIES]; /* for GPUs */
} gwi_loading;

typedef enum gwi_process_stage {
    GWI_VACANT,
    GWI_ARRIVING,
    GWI_ARRIVED,
    GWI_FOLLOWED
} gwi_process_stage;

/* The command makes it vacant when the process has ended. It keeps its threads and flights. */
typedef struct gwi_process {
    gwi_ref next;
    gwi_atomic_ref threads, flights;
    gwi_ref stocks; /* GWI_MOST_STOCKS of them, which are an earlier process's until `has_stocks` */
    atomic_uint stage;
    struct gwi_process_facts {
        int32_t pid;
        uint64_t pid_namespace;
        uint64_t rank;    /* plus 1, or 0 if it has none */
        atomic_uint apis; /* a bit for each gw_api whose hook it has, and that has a driver */
        atomic_bool has_exited;
        atomic_bool is_ending;     /* a rank has begun to exit, perhaps with a failure */
        bool has_inherited_driver; /* through a fork */
        bool has_layer;            /* of OpenCL, also without a driver */
        bool has_failed_start;     /* of CUDA */
        bool has_stocks;
        bool has_explained_crash;
        int32_t exit_status;
        gwi_ref exiting_thread;
        gwi_ref heap_overrun; /* the site of the first transfer that wrote past a heap block */
        gwi_ref uncaught;     /* a Python exception: its words, a NUL and its frames */
        gwi_held held[GWI_MOST_HELD];
        gwi_loading loading;
    } facts;
} gwi_process;

/* What --check-memory could not guard. */
typedef enum gwi_unguarded {
    GWI_UNGUARDED_IMAGE,
    GWI_UNGUARDED_PIPE,
    GWI_UNGUARDED_GL_OBJECT,
    GWI_UNGUARDED_BUFFER,
    GWI_UNCHECKED_LAUNCH,
    GWI_UNGUARDED_KINDS
} gwi_unguarded;

typedef struct gwi_shared {
    uint32_t size;
    atomic_uint used;
    uint64_t pid_namespace;   /* the command's */
    atomic_bool closed;       /* the command has gone, so processes print for themselves */
    atomic_uint rung, served; /* futexes: the command has seen all that came before `served` */
    gwi_atomic_ref news;      /* the latest note with a first tally, plus its verdict */
    gwi_atomic_ref processes;
    gwi_orders orders;
    atomic_llong live_objects;
    atomic_ullong calls[GWI_MOST_KNOWN_CALLS]; /* while it learns, by a number of each call */
    atomic_uint watched_apis;                  /* a bit for each gw_api whose hook has loaded */
    atomic_uint blind_apis;                    /* of those, where it cannot see failures */
    atomic_uint blind_libraries; /* a bit for each gw_api with a library that could get no stubs */
    atomic_ullong unkept;        /* failures that found no room */
    atomic_bool has_found_gpu, has_failed_hip_start; /* in any process */
    atomic_ullong unguarded[GWI_UNGUARDED_KINDS];
    gwi_atomic_ref buckets[GWI_BUCKETS];
} gwi_shared;

enum {
    GWI_BLOCK_ALIGNMENT = 64,
    GWI_LEAST_SHARED_SIZE = 1 << 18
};

static inline void gwi_start_shared(gwi_shared *shared, uint32_t size) {
    shared->size = size;
    shared->used = (sizeof *shared / GWI_BLOCK_ALIGNMENT + 1) * GWI_BLOCK_ALIGNMENT;
}

/* Failures of one place are alike if only their values differ. But one line may build many
 * programs, and each has an error of its own. */
static inline void gwi_what_tells_apart(gw_status status, char *text, size_t capacity) {
    *text = '\0';
    if (gw_class_of(status) == GW_CLASS_BUILD)
        gw_get(status, GW_FIELD_WHY, text, capacity);
}

/* Milliseconds, to within a few. It is never 0. */
static inline uint64_t gwi_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000 + 1;
}

static inline void gwi_wait_while(atomic_uint *word, unsigned value, unsigned milliseconds) {
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &time, NULL, 0);
}

static inline void gwi_wake(atomic_uint *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* A pid means the same to two processes if this does. */
static inline uint64_t gwi_pid_namespace(void) {
    struct stat file;
    return stat("/proc/self/ns/pid", &file) == 0 ? file.st_ino : 0;
}

typedef struct gwi_file_id {
    char text[40];
} gwi_file_id;

static inline gwi_file_id gwi_id_of_file(int descriptor) {
    struct stat file = {0};
    gwi_file_id id;
    fstat(descriptor, &file);
    snprintf(id.text, sizeof id.text, "%jx:%jx", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return id;
}

static inline socklen_t gwi_watch_address(const char *name, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

#endif
