/* For kernels, not for the host: one source for OpenCL C and CUDA, and an index check that does not
 * trap. gw_program_build supplies this file to a source that includes it.
 *
 *     #include <gpuwhy/kernel.h>
 *     GW_KERNEL pick(GW_GLOBAL float *out, GW_GLOBAL const float *table, gw_u32 rows,
 *                    GW_GLOBAL const int *ids, GW_INDEX_CHECKS) {
 *         size_t i = gw_global_id(0);
 *         if (GW_IN_BOUNDS(ids[i], rows))
 *             out[i] = table[ids[i]];
 *     }
 */
#ifndef GPUWHY_KERNEL_H
#define GPUWHY_KERNEL_H

/* Integers of that many bits. They are macros, since OpenCL tells the size of a parameter only by
 * its type's name. */
#define gw_u8 unsigned char
#define gw_u32 unsigned int

#if defined(__CUDACC__)

/* The same for 64 bits, signed and unsigned. */
#define gw_i64 long long
#define gw_u64 unsigned long long

/* The start of a kernel, with its `void`, and the start of a function that kernels call. */
#define GW_KERNEL extern "C" __global__ void
#define GW_FUNCTION static __device__ inline

/* Where memory lives. */
#define GW_GLOBAL            /* on a pointer to a buffer */
#define GW_LOCAL             /* on a pointer to a GW_SHARED variable */
#define GW_SHARED __shared__ /* on a variable, at the top of a kernel, that a work-group shares */

/* The place of this work-item, and the shape of the launch, in dimension `d`. */
#define GW_AXIS_(vector, d) ((size_t)((d) == 0 ? (vector).x : (d) == 1 ? (vector).y : (vector).z))
#define gw_local_id(d) GW_AXIS_(threadIdx, d)
#define gw_local_size(d) GW_AXIS_(blockDim, d)
#define gw_group_id(d) GW_AXIS_(blockIdx, d)
#define gw_group_count(d) GW_AXIS_(gridDim, d)
#define gw_global_id(d) (gw_group_id(d) * gw_local_size(d) + gw_local_id(d))
#define gw_global_size(d) (gw_group_count(d) * gw_local_size(d))

/* Waits for the whole work-group. */
#define gw_barrier() __syncthreads()

/* Atomic operations on 32-bit integers. */
#define gw_atomic_add atomicAdd
#define gw_atomic_min atomicMin
#define gw_atomic_max atomicMax
#define gw_atomic_cas atomicCAS

#elif defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#define gw_i64 long
#define gw_u64 unsigned long
#define GW_KERNEL __kernel void
#define GW_FUNCTION static inline
#define GW_GLOBAL __global
#define GW_LOCAL __local
#define GW_SHARED __local
#define gw_local_id(d) get_local_id(d)
#define gw_local_size(d) get_local_size(d)
#define gw_group_id(d) get_group_id(d)
#define gw_group_count(d) get_num_groups(d)
#define gw_global_id(d) get_global_id(d)
#define gw_global_size(d) get_global_size(d)
#define gw_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define gw_atomic_add atomic_add
#define gw_atomic_min atomic_min
#define gw_atomic_max atomic_max
#define gw_atomic_cas atomic_cmpxchg

#elif !defined(GW_REPORT_LAYOUT_ONLY_)
#error "gpuwhy/kernel.h is for OpenCL C and CUDA kernels; host code includes gpuwhy/gpuwhy.h"
#endif

/* A report is an array of 32-bit words, all ones while it is clear. Work-items cannot wait for each
 * other, so no lock can guard it. Instead it has a word for each bit of the line, the index and the
 * bound, which holds the lowest work-item that has that bit set. The lowest offender's bits are
 * those whose word equals its own number. */
#define GW_REPORT_LAUNCH_ 0
#define GW_REPORT_ITEM_ 1
#define GW_REPORT_LINE_ 2
#define GW_REPORT_INDEX_ 34
#define GW_REPORT_BOUND_ 98
#define GW_REPORT_WORDS_ 162
#define GW_REPORT_CLEAR_ 0xFFFFFFFFu

#ifdef GW_KERNEL

/* A kernel or a function that uses GW_IN_BOUNDS needs GW_INDEX_CHECKS among its parameters. For it,
 * the host passes gw_arg_index_checks(), and a calling kernel passes GW_PASS_INDEX_CHECKS. */
#define GW_INDEX_CHECKS GW_GLOBAL gw_u32 *gw_report_, gw_u32 gw_launch_
#define GW_PASS_INDEX_CHECKS gw_report_, gw_launch_

/* Whether `0 <= index < bound`. If not, the host learns of it at its next synchronisation. It gets
 * the first bad index of the lowest work-item that had one, in the first launch that had one. */
#define GW_IN_BOUNDS(index, bound)                                                                 \
    gw_in_bounds_((gw_i64)(index), (gw_i64)(bound), __LINE__, GW_PASS_INDEX_CHECKS)

GW_FUNCTION void gw_mark_bits_(GW_GLOBAL gw_u32 *words, gw_u64 bits, gw_u32 item) {
    for (; bits != 0; bits >>= 1, words++) {
        if (bits & 1)
            gw_atomic_min(words, item);
    }
}

__attribute__((unused)) GW_FUNCTION bool gw_in_bounds_(gw_i64 index, gw_i64 bound, gw_u32 line,
                                                       GW_INDEX_CHECKS) {
    if (bound > 0 && (gw_u64)index < (gw_u64)bound) /* rusticl gets the signed form wrong */
        return true;
    gw_u64 place = (gw_u64)gw_global_id(2) * gw_global_size(1) + gw_global_id(1);
    place = place * gw_global_size(0) + gw_global_id(0);
    gw_u32 item = place < GW_REPORT_CLEAR_ ? (gw_u32)place : GW_REPORT_CLEAR_ - 1;
    gw_u32 first = gw_atomic_cas(gw_report_ + GW_REPORT_LAUNCH_, GW_REPORT_CLEAR_, gw_launch_);
    if ((first == GW_REPORT_CLEAR_ || first == gw_launch_) &&
        gw_atomic_min(gw_report_ + GW_REPORT_ITEM_, item) > item) {
        gw_mark_bits_(gw_report_ + GW_REPORT_LINE_, line, item);
        gw_mark_bits_(gw_report_ + GW_REPORT_INDEX_, (gw_u64)index, item);
        gw_mark_bits_(gw_report_ + GW_REPORT_BOUND_, (gw_u64)bound, item);
    }
    return false;
}

#endif
#endif
