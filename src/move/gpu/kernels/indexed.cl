/* Gather and scatter. */
FUNCTION gw_u32 index_at(GW_GLOBAL const gw_u8 *indices, gw_u64 position) {
    GW_GLOBAL const gw_u8 *at = indices + position * 4;
#ifdef UNALIGNED_INDICES
    return at[0] | at[1] << 8 | at[2] << 16 | (gw_u32)at[3] << 24;
#else
    return *(GW_GLOBAL const gw_u32 *)at;
#endif
}

FUNCTION bool checked(gw_u32 index, gw_u64 position, gw_u64 room,
                      GW_GLOBAL gwi_job_result *outcome) {
    if (index >= room)
        gw_atomic_min(&outcome->bad, (gw_u32)position);
    return index < room;
}

#if GROUP == 1

/* A block's highest index is found with vectors, which leaves the copying free of branches. */
FUNCTION void gather(gw_u64 words, GW_GLOBAL word *out, GW_GLOBAL const word *data,
                     GW_GLOBAL const gw_u8 *indices, GW_GLOBAL gwi_job_result *outcome,
                     gwi_job job) {
    const gw_u64 block = 1024, end = share(job.count, 1, 1);
    for (gw_u64 first = share(job.count, 1, 0); first < end; first += block) {
        gw_u64 stop = least(first + block, end);
        gw_u32 highest = 0;
        for (gw_u64 position = first; position < stop; position++)
            highest = max(highest, index_at(indices, position));
        if (highest >= job.room) {
            while (checked(index_at(indices, first), first, job.room, outcome))
                first++;
            return;
        }
#pragma unroll 8
        for (gw_u64 position = first; position < stop; position++)
            copy_words(out + position * words, data + index_at(indices, position) * words, words);
    }
}

/* Duplicates keep their order because the host then launches one work-item. */
FUNCTION void scatter(gw_u64 words, GW_GLOBAL word *out, GW_GLOBAL const word *data,
                      GW_GLOBAL const gw_u8 *indices, GW_GLOBAL const gw_u32 *table, gwi_job job) {
    FOR_EACH(position, job.count)
    copy_words(out + index_at(indices, position) * words, data + position * words, words);
}

#else

/* Neighbouring work-items take neighbouring words, also within an element. */
FUNCTION void gather(gw_u64 words, GW_GLOBAL word *out, GW_GLOBAL const word *data,
                     GW_GLOBAL const gw_u8 *indices, GW_GLOBAL gwi_job_result *outcome,
                     gwi_job job) {
    gw_u64 total = job.count * words;
    for (gw_u64 first = gw_group_id(0) * GROUP * GWI_DEPTH + gw_local_id(0); first < total;
         first += gw_global_size(0) * GWI_DEPTH) {
        gw_u32 index[GWI_DEPTH];
        word value[GWI_DEPTH];
#pragma unroll
        for (int d = 0; d < GWI_DEPTH; d++)
            index[d] = index_at(indices, least(first + d * GROUP, total - 1) / words);
#pragma unroll
        for (int d = 0; d < GWI_DEPTH; d++) {
            if (index[d] < job.room)
                value[d] = data[index[d] * words + (first + d * GROUP) % words];
        }
#pragma unroll
        for (int d = 0; d < GWI_DEPTH; d++) {
            gw_u64 at = first + d * GROUP;
            if (at < total && checked(index[d], at / words, job.room, outcome))
                out[at] = value[d];
        }
    }
}

/* The table finds the last position that has an index. A slot holds that position plus 1, or 0. If
 * there is a slot for each element, the index names it. Otherwise this is a hash table that is at
 * most half full, whose keys are the indices at the positions that it holds. */
FUNCTION gw_u32 first_slot(gw_u32 index, gwi_job job) {
    gw_u32 mixed = index * 0x9E3779B1u;
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA77u;
    return job.slots >= job.room ? index : (gw_u32)((gw_u64)mixed * job.slots >> 32);
}

FUNCTION gw_u32 next_slot(gw_u32 slot, gwi_job job) {
    return slot + 1 == job.slots ? 0 : slot + 1;
}

KERNEL gw_scatter_claim(PARAMETERS) {
    FOR_EACH(position, job.count) {
        gw_u32 index = index_at(CONTROL, position), mark = (gw_u32)position + 1;
        if (!checked(index, position, job.room, outcome))
            continue;
        gw_u32 slot = first_slot(index, job), holder = mark;
        while (job.slots < job.room && (holder = gw_atomic_cas(TABLE(gw_u32) + slot, 0u, mark)) &&
               index_at(CONTROL, holder - 1) != index)
            slot = next_slot(slot, job);
        if (holder != 0)
            gw_atomic_max(TABLE(gw_u32) + slot, mark);
    }
}

FUNCTION bool is_last(gw_u64 position, gw_u32 index, GW_GLOBAL const gw_u8 *indices,
                      GW_GLOBAL const gw_u32 *table, gwi_job job) {
    for (gw_u32 slot = first_slot(index, job);; slot = next_slot(slot, job)) {
        gw_u32 holder = table[slot] - 1;
        if (holder == position || job.slots >= job.room || index_at(indices, holder) == index)
            return holder == position;
    }
}

/* Without slots, the indices are unique. */
FUNCTION void scatter(gw_u64 words, GW_GLOBAL word *out, GW_GLOBAL const word *data,
                      GW_GLOBAL const gw_u8 *indices, GW_GLOBAL const gw_u32 *table, gwi_job job) {
    FOR_EACH(at, job.count * words) {
        gw_u32 index = index_at(indices, at / words);
        word value = data[at];
        if (job.slots == 0 || is_last(at / words, index, indices, table, job))
            out[index * words + at % words] = value;
    }
}

#endif

KERNEL gw_gather(PARAMETERS) {
    WITH_WORDS(job.words, gather(WORDS, OUT, DATA, CONTROL, outcome, job));
}

KERNEL gw_scatter_check(PARAMETERS) {
    FOR_EACH(position, job.count) {
        if (!checked(index_at(CONTROL, position), position, job.room, outcome))
            return;
    }
}

KERNEL gw_scatter(PARAMETERS) {
    if (outcome->bad == GWI_NONE_BAD)
        WITH_WORDS(job.words, scatter(WORDS, OUT, DATA, CONTROL, TABLE(gw_u32), job));
}
