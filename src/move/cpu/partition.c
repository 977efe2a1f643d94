#include "base/numbers.h"
#include "move/cpu.h"

#include "move/cpu/keep.h"
#include "move/cpu/threads.h"

typedef struct partitioning {
    uint8_t *out;
    const uint8_t *data;
    const gwi_byte_set *passing;
    size_t count, parts;
    size_t *passed; /* in each part, and then in all before it, with the sum of all at the end */
} partitioning;

static size_t count_by_strips(const partitioning *job, gwi_share share) {
    gwi_strip strip;
    strip.kernels = gwi_best_kernels();
    size_t passed = 0;
    for (size_t at = share.first, end = at + share.count; at < end; at += strip.count) {
        gwi_strip_from_passing(&strip, job->data, job->passing, at, end - at);
        passed += strip.marks;
    }
    return passed;
}

static void count_part(void *context, size_t part) {
    partitioning *job = context;
    const gwi_kernels *kernels = gwi_best_kernels();
    gwi_share share = gwi_share_of(job->count, job->parts, part);
    job->passed[part] = kernels->count_passing ? kernels->count_passing(job->data + share.first,
                                                                        share.count, job->passing)
                                               : count_by_strips(job, share);
}

static void split_by_strips(const partitioning *job, gwi_share share, gwi_output *passed,
                            gwi_output *failed) {
    gwi_strip strip;
    strip.kernels = passed->kernels;
    for (size_t at = share.first, end = at + share.count; at < end; at += strip.count) {
        gwi_strip_from_passing(&strip, job->data, job->passing, at, end - at);
        gwi_keep_marked(passed, &strip, job->data + at, 1, false);
        gwi_strip_invert(&strip, &strip);
        gwi_keep_marked(failed, &strip, job->data + at, 1, false);
    }
}

static gwi_room room_of(gwi_output *output, const uint8_t *end) {
    return (gwi_room){gwi_output_place(output),
                      output->streams ? output->buffer + sizeof output->buffer : end};
}

static void split_part(void *context, size_t part) {
    partitioning *job = context;
    gwi_share share = gwi_share_of(job->count, job->parts, part);
    size_t end = share.first + share.count;
    size_t before = job->passed[part], after = job->passed[part + 1];
    uint8_t *failures = job->out + job->passed[job->parts];
    gwi_output passed, failed;
    gwi_open_output(&passed, job->out + before, job->count);
    gwi_open_output(&failed, failures + (share.first - before), job->count);
    if (!passed.kernels->split)
        split_by_strips(job, share, &passed, &failed);
    else
        for (size_t at = share.first, count; at < end; at += count) {
            count = gwi_min(end - at, passed.streams ? GWI_PIECE : SIZE_MAX);
            size_t passes = passed.kernels->split(room_of(&passed, job->out + after),
                                                  room_of(&failed, failures + (end - after)),
                                                  job->data + at, count, job->passing);
            gwi_advance_output(&passed, passes);
            gwi_advance_output(&failed, count - passes);
        }
    gwi_close_output(&passed);
    gwi_close_output(&failed);
}

size_t gwi_cpu_partition(void *out, const void *data, size_t count, const gwi_byte_set *passing) {
    size_t passed[GWI_MAX_THREADS + 1];
    partitioning job = {out, data, passing, count, gwi_parts_for(count, 3), passed};
    gwi_run_parts(job.parts, count_part, &job);
    passed[job.parts] = gwi_sum_before(passed, job.parts);
    gwi_run_parts(job.parts, split_part, &job);
    return passed[job.parts];
}
