/* Guards for a device that runs on the host's memory. The data lies between stretches of pages that
 * fault, and what it leaves of its own pages is marked. */
#ifndef GWI_WATCH_OPENCL_PAGES_H
#define GWI_WATCH_OPENCL_PAGES_H

#include "watch/opencl/guards/guarded.h"

size_t gwi_cl_page_size(void);
char *gwi_cl_page_of(const char *address);

/* Gives a buffer pages of its own. False if there are none to spare. */
bool gwi_cl_take_pages(gwi_cl_guarded *it, size_t alignment);
void gwi_cl_give_back_pages(gwi_cl_guarded *it);

/* The same within the driver's `allocation`, which has gwi_cl_size_with_pages bytes. */
size_t gwi_cl_size_with_pages(size_t size);
bool gwi_cl_lay_out_svm(gwi_cl_guarded *it, size_t alignment);
void gwi_cl_lift_pages(gwi_cl_guarded *it);

/* The others need the lock. */
void gwi_cl_protect(gwi_cl_range range, int protection);

/* The page at the start (0) or the end (1) if it holds both data and marks, or else NULL. */
char *gwi_cl_edge_page(const gwi_cl_guarded *it, int side);
void gwi_cl_set_trap(gwi_cl_guarded *it, gwi_cl_trap trap);

/* Lets an overrun go on, up to this page, on marked memory. False at the end of the guard. */
bool gwi_cl_open_guard(gwi_cl_guarded *it, char *page);

/* Adds what has changed among the marks to `written`, and makes the guards as new. */
void gwi_cl_read_marks(gwi_cl_guarded *it);

#endif
