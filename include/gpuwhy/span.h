/* A span is host memory or part of a buffer. It owns nothing, and is checked where it is used. */
#ifndef GPUWHY_SPAN_H
#define GPUWHY_SPAN_H

#include "buffer.h"

/* To take a part of any span, raise its offset and lower its size. */
typedef struct gw_span {
    void *bytes;       /* host memory, or NULL */
    gw_buffer *buffer; /* or else a buffer */
    size_t offset;     /* into either */
    size_t size;       /* in bytes */
} gw_span;

/* Host memory. `bytes` may be NULL if the size is 0. They must be writable if the span is a call's
 * `out`. */
GW_EXPORT_ gw_span gw_host(const void *bytes, size_t size);

/* A whole buffer, or a part of one. A buffer of the cpu back end counts as host memory. */
GW_EXPORT_ gw_span gw_whole(gw_buffer *buffer);
GW_EXPORT_ gw_span gw_part(gw_buffer *buffer, size_t offset, size_t size);

#endif
