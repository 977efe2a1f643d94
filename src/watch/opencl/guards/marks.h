/* What guard bytes hold. An `offset` is counted from the start of the buffer. */
#ifndef GWI_WATCH_OPENCL_MARKS_H
#define GWI_WATCH_OPENCL_MARKS_H

#include "watch/opencl/guards/guarded.h"

/* Comes before the others. */
void gwi_cl_prepare_marks(void);

/* The GWI_CL_PAD bytes that belong there. They last for ever. */
const char *gwi_cl_marks_at(const gwi_cl_guarded *it, int64_t offset);

void gwi_cl_mark_bytes(const gwi_cl_guarded *it, char *bytes, size_t length, int64_t offset);
void gwi_cl_find_damage(const gwi_cl_guarded *it, const char *bytes, size_t length, int64_t offset,
                        gwi_cl_reach *reach);

/* Takes in the byte at this offset, if that is outside. */
void gwi_cl_extend_reach(const gwi_cl_guarded *it, gwi_cl_reach *reach, int64_t offset);

static inline bool gwi_cl_has_reach(gwi_cl_reach reach) {
    return reach.before || reach.past;
}

#endif
