#include "watch/opencl/guards/marks.h"

#include "base/numbers.h"

static uint32_t marks[(size_t)2 * GWI_CL_PAD / sizeof(uint32_t)];

/* A stray update must change a mark. So each is an ordinary float of about -0.001, unlike a NaN or
 * a huge one, and differs from its neighbours and from those of other buffers. */
void gwi_cl_prepare_marks(void) {
    uint32_t state = 1;
    for (size_t i = 0; i < GWI_COUNT(marks) / 2; i++) {
        state = state * 1664525 + 1013904223;
        marks[i] = marks[i + GWI_COUNT(marks) / 2] = 0xBA818181 | (state >> 8 & 0x3E3E3E);
    }
}

const char *gwi_cl_marks_at(const gwi_cl_guarded *it, int64_t offset) {
    return (const char *)marks + ((uint64_t)offset + sizeof *marks * 389 * it->salt) % GWI_CL_PAD;
}

void gwi_cl_mark_bytes(const gwi_cl_guarded *it, char *bytes, size_t length, int64_t offset) {
    for (size_t done = 0; done < length; done += GWI_CL_PAD)
        memcpy(bytes + done, gwi_cl_marks_at(it, offset), gwi_min(length - done, GWI_CL_PAD));
}

void gwi_cl_find_damage(const gwi_cl_guarded *it, const char *bytes, size_t length, int64_t offset,
                        gwi_cl_reach *reach) {
    const char *expected = gwi_cl_marks_at(it, offset);
    for (size_t done = 0; done < length; done += GWI_CL_PAD) {
        size_t first = 0, end = gwi_min(length - done, GWI_CL_PAD);
        if (memcmp(bytes + done, expected, end) == 0)
            continue;
        while (first < end - 1 && bytes[done + first] == expected[first])
            first++;
        while (end > first + 1 && bytes[done + end - 1] == expected[end - 1])
            end--;
        gwi_cl_extend_reach(it, reach, offset + (int64_t)(done + first));
        gwi_cl_extend_reach(it, reach, offset + (int64_t)(done + end - 1));
    }
}

void gwi_cl_extend_reach(const gwi_cl_guarded *it, gwi_cl_reach *reach, int64_t offset) {
    if (offset < reach->before)
        reach->before = offset;
    else if (offset >= (int64_t)it->view.size && offset >= reach->past)
        reach->past = offset + 1;
}
