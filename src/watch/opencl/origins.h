/* For --check-memory, keeps count of what each site has made and not released. The command reads
 * the counts once the process has ended, and so after every destructor. Call these with the lock of
 * objects.c. */
#ifndef GWI_WATCH_OPENCL_ORIGINS_H
#define GWI_WATCH_OPENCL_ORIGINS_H

#include "watch/protocol.h"

typedef struct gwi_cl_origin {
    gwi_ref site;
    uint32_t generation;       /* of forks */
    gwi_stock *stock;          /* NULL if the object is not counted */
    uint64_t made_at, used_at; /* the stock's `made` at the object's start and latest use */
    bool is_original, is_lasting;
} gwi_cl_origin;

/* Only a kernel has a name, which is from gwi_cl_keep_name. */
void gwi_cl_add_to_stock(gwi_cl_origin *origin, uint64_t size, const char *name);
void gwi_cl_take_from_stock(gwi_cl_origin *origin, uint64_t size);
void gwi_cl_note_use(gwi_cl_origin *origin, bool is_kernel);

/* In a forked child, which need not release what it has inherited. */
void gwi_cl_forget_stocks(void);

#endif
