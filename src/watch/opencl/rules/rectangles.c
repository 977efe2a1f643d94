#include "watch/opencl/rules/rectangles.h"

#include "base/numbers.h"

gw_status gwi_cl_check_region(const size_t region[3]) {
    if (region[0] != 0 && region[1] != 0 && region[2] != 0)
        return gw_ok();
    return gwi_broke(GWI_RULE_REGION_EMPTY, "region is %s, and region[%d] is 0",
                     gwi_cl_triple(region).text,
                     region[0] == 0   ? 0
                     : region[1] == 0 ? 1
                                      : 2);
}

gw_status gwi_cl_check_pitches(gwi_cl_rectangle *it, const size_t region[3], bool strict) {
    it->row_pitch = it->row_pitch ? it->row_pitch : region[0];
    uint64_t slice = gwi_product(region[1], it->row_pitch);
    it->slice_pitch = it->slice_pitch ? it->slice_pitch : slice;
    if (it->row_pitch < region[0])
        return gwi_fix(gwi_broke(GWI_RULE_ROW_PITCH,
                                 "%s_row_pitch = %zu is less than region[0] = %zu", it->side,
                                 it->row_pitch, region[0]),
                       "give the pitch in bytes, as region[0] is: at least %zu, or 0 for rows "
                       "without gaps",
                       region[0]);
    if (strict ? it->slice_pitch >= slice && it->slice_pitch % it->row_pitch == 0
               : it->slice_pitch >= slice || region[2] == 1)
        return gw_ok();
    gw_status status =
        it->slice_pitch < slice
            ? gwi_broke(
                  GWI_RULE_SLICE_PITCH,
                  "%s_slice_pitch = %zu is less than %zu row%s of %zu byte%s, which is %" PRIu64,
                  it->side, it->slice_pitch, region[1], gwi_plural(region[1]), it->row_pitch,
                  gwi_plural(it->row_pitch), slice)
            : gwi_broke(GWI_RULE_SLICE_PITCH,
                        "%s_slice_pitch = %zu is not a multiple of the row pitch of %zu", it->side,
                        it->slice_pitch, it->row_pitch);
    return gwi_fix(
        status, "pass a multiple of %zu that is at least %" PRIu64 ", or 0 for slices without gaps",
        it->row_pitch, slice);
}

static uint64_t offset_of(const gwi_cl_rectangle *it, uint64_t x, uint64_t y, uint64_t z) {
    return gwi_sum(gwi_sum(gwi_product(z, it->slice_pitch), gwi_product(y, it->row_pitch)), x);
}

uint64_t gwi_cl_rectangle_start(const gwi_cl_rectangle *it) {
    return offset_of(it, it->origin[0], it->origin[1], it->origin[2]);
}

uint64_t gwi_cl_rectangle_end(const gwi_cl_rectangle *it, const size_t region[3]) {
    return gwi_sum(gwi_cl_rectangle_start(it),
                   offset_of(it, region[0], region[1] - 1, region[2] - 1));
}

gw_status gwi_cl_check_rectangle_range(const gwi_cl_rectangle *it, const size_t region[3],
                                       const gwi_cl_memory *buffer) {
    uint64_t end = gwi_cl_rectangle_end(it, region);
    if (end <= buffer->extent.size)
        return gw_ok();
    gw_status status = gwi_broke(
        GWI_RULE_RECTANGLE_RANGE,
        "region %s at %s_origin %s, with a row pitch of %zu and a slice pitch of %zu, ends at byte "
        "%" PRIu64 ", but %s has %" PRIu64 " byte%s",
        gwi_cl_triple(region).text, it->side, gwi_cl_triple(it->origin).text, it->row_pitch,
        it->slice_pitch, end, buffer->role, buffer->extent.size, gwi_plural(buffer->extent.size));
    return gwi_fix(gwi_over_limit(status, end, buffer->extent.size),
                   "give dimension 0 in bytes, 1 in rows and 2 in slices; shrink the region, or "
                   "allocate %" PRIu64 " bytes",
                   end);
}

/* Whether a run of `size` at one place fits the gap after the same at the other, in each period. */
static bool interleave(uint64_t first, uint64_t second, uint64_t size, uint64_t period) {
    uint64_t distance = (second % period + period - first % period) % period;
    return distance >= size && period - distance >= size;
}

gw_status gwi_cl_check_rectangle_overlap(const gwi_cl_rectangle sides[2],
                                         const gwi_cl_memory buffers[2], const size_t region[3]) {
    if (buffers[0].extent.allocation != buffers[1].extent.allocation)
        return gw_ok();
    bool same_rows = sides[0].row_pitch == sides[1].row_pitch;
    bool same_slices = sides[0].slice_pitch == sides[1].slice_pitch;
    if (!same_rows && !same_slices && !buffers[0].is_part && !buffers[1].is_part)
        return gwi_broke(GWI_RULE_RECTANGLE_PITCHES,
                         "src_buffer and dst_buffer are the same, but their row pitches "
                         "are %zu and %zu, and their slice pitches %zu and %zu",
                         sides[0].row_pitch, sides[1].row_pitch, sides[0].slice_pitch,
                         sides[1].slice_pitch);
    uint64_t from = buffers[0].extent.start + gwi_cl_rectangle_start(&sides[0]);
    uint64_t to = buffers[1].extent.start + gwi_cl_rectangle_start(&sides[1]);
    uint64_t slice = offset_of(sides, region[0], region[1] - 1, 0);
    uint64_t block = offset_of(sides, slice, 0, region[2] - 1);
    if (!same_rows || !same_slices || to >= from + block || from >= to + block ||
        interleave(from, to, region[0], sides->row_pitch) ||
        interleave(from, to, slice, sides->slice_pitch))
        return gw_ok();
    return gwi_broke(GWI_RULE_OVERLAP,
                     "region %s at src_origin %s overlaps the same at dst_origin %s, in "
                     "the same buffer",
                     gwi_cl_triple(region).text, gwi_cl_triple(sides[0].origin).text,
                     gwi_cl_triple(sides[1].origin).text);
}
