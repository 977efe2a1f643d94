#include "base/numbers.h"
#include "move/cpu.h"

#include "move/cpu/element.h"
#include "move/cpu/threads.h"

enum {
    PATTERN_BYTES = 8192 /* doubling stops here, so that what is copied stays in the cache */
};

typedef struct broadcasting {
    uint8_t *out;
    const uint8_t *element;
    size_t size, count, parts;
} broadcasting;

static void fill_part(void *context, size_t part) {
    const broadcasting *job = context;
    gwi_share share = gwi_share_of(job->count, job->parts, part);
    uint8_t *out = job->out + share.first * job->size;
    size_t bytes = share.count * job->size, pattern = job->size;
    if (bytes == 0)
        return;
    if (memcmp(job->element, job->element + 1, job->size - 1) == 0) {
        memset(out, job->element[0], bytes);
        return;
    }
    memcpy(out, job->element, job->size);
    for (size_t done = pattern; done < bytes;) {
        if (pattern < PATTERN_BYTES)
            pattern = done;
        size_t step = gwi_min(pattern, bytes - done);
        memcpy(out + done, out, step);
        done += step;
    }
}

void gwi_cpu_broadcast(void *out, const void *element, size_t element_size, size_t count) {
    broadcasting job = {out, element, element_size, count, gwi_parts_for(count, element_size)};
    gwi_run_parts(job.parts, fill_part, &job);
}
