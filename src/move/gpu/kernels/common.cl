/* The host defines GROUP, the size of a work-group, and WORD_SIZE, the bytes that move at once.
 * With a GROUP of 1 the device is a CPU, where a work-item does best with one long run. */
#if defined(__CUDACC__)
#define KERNEL GW_KERNEL __launch_bounds__(GROUP)
#define FUNCTION static __device__ __forceinline__
#define count_ones __popc
#define lowest_one(bits) (__ffs(bits) - 1)
#elif defined(__ENDIAN_LITTLE__)
#define KERNEL __attribute__((reqd_work_group_size(GROUP, 1, 1))) GW_KERNEL
#define FUNCTION GW_FUNCTION __attribute__((always_inline))
#define count_ones popcount
#define lowest_one(bits) popcount(((bits) & -(bits)) - 1)
#else
#error "gpuwhy moves data only on little-endian devices"
#endif

#if WORD_SIZE == 16
typedef uint4 word;
#elif WORD_SIZE == 8
typedef gw_u64 word;
#elif WORD_SIZE == 4
typedef gw_u32 word;
#elif WORD_SIZE == 2
typedef unsigned short word;
#else
typedef gw_u8 word;
#endif

/* Every kernel has these. */
#define PARAMETERS                                                                                 \
    GW_GLOBAL gw_u8 *out_bytes, GW_GLOBAL const gw_u8 *data_bytes,                                 \
        GW_GLOBAL const gw_u8 *control_bytes, GW_GLOBAL gw_u8 *table_bytes,                        \
        GW_GLOBAL gwi_job_result *outcome, gwi_job job
#define OUT ((GW_GLOBAL word *)(out_bytes + job.out_at))
#define DATA ((GW_GLOBAL const word *)(data_bytes + job.data_at))
#define CONTROL (control_bytes + job.control_at)
#define TABLE(type) ((GW_GLOBAL type *)(table_bytes + job.table_at))

FUNCTION gw_u64 least(gw_u64 left, gw_u64 right) {
    return left < right ? left : right;
}

/* Where a work-group's share of the work starts, or with `next` ends, at a multiple of `unit`. */
FUNCTION gw_u64 share(gw_u64 count, gw_u64 unit, gw_u32 next) {
    gw_u64 units = (count + unit - 1) / unit, groups = gw_group_count(0);
    return least(count, (units + groups - 1) / groups * unit * (gw_group_id(0) + next));
}

#if GROUP == 1
#define FOR_EACH(i, count)                                                                         \
    for (gw_u64 i = share(count, 1, 0), end = share(count, 1, 1); i < end; i++)
#else
#define FOR_EACH(i, count) for (gw_u64 i = gw_global_id(0); i < (count); i += gw_global_size(0))
#endif

FUNCTION void copy_words(GW_GLOBAL word *to, GW_GLOBAL const word *from, gw_u64 words) {
    for (gw_u64 i = 0; i < words; i++)
        to[i] = from[i];
}

/* Makes the call with WORDS for `words`. That is a constant for the usual element of one word,
 * which saves a division. OpenCL 1.2 has no variadic macros. */
#define WITH_WORDS(words, call)                                                                    \
    do {                                                                                           \
        if ((words) == 1) {                                                                        \
            const gw_u64 WORDS = 1;                                                                \
            call;                                                                                  \
        } else {                                                                                   \
            const gw_u64 WORDS = (words);                                                          \
            call;                                                                                  \
        }                                                                                          \
    } while (0)

KERNEL gw_clear_table(PARAMETERS) {
    FOR_EACH(slot, job.slots)
    TABLE(gw_u32)[slot] = 0;
}
