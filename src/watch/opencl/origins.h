/* For --check-memory, keeps count of what each site has made and not released. The command reads
 * the counts once the process has ended, and so after every destructor. Call these with the lock of
 * objects.c. */
#ifndef GWI_WATCH_OPENCL_ORIGINS_H
#define GWI_WATCH_OPENCL_ORIGINS_H

#include "watch/opencl/rules/general.h"
#include "watch/protocol.h"

typedef struct gwi_cl_origin {
    gwi_ref site;
    uint32_t generation;       /* of forks */
    gwi_stock *stock;          /* NULL if the object is not counted */
    uint64_t made_at, used_at; /* the stock's `made` at the object's start and latest use */
    uint64_t identity; /* the same for two programs or kernels if one could replace the other */
    bool is_original, is_lasting;
} gwi_cl_origin;

void gwi_cl_add_to_stock(gwi_cl_origin *origin, uint64_t size);
void gwi_cl_take_from_stock(gwi_cl_origin *origin, uint64_t size);
void gwi_cl_note_use(gwi_cl_origin *origin, bool is_kernel);

/* A cache holds one program or kernel of each identity, and a leak holds many. A program gets its
 * own with its first kernel, when its options are known. */
void gwi_cl_identify(gwi_cl_origin *origin, uint64_t identity);

/* Of its source, options and device, or else of `serial`. It asks the driver, so hold no lock. */
uint64_t gwi_cl_identity_of(cl_program program, uint64_t serial);

/* In a forked child, which need not release what it has inherited. */
void gwi_cl_forget_stocks(void);

#endif
