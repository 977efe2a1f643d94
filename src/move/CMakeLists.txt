target_sources(gpuwhy_objects PRIVATE
    move.c predicates.c rules.c span.c cpu/avx2.c cpu/avx512.c cpu/broadcast.c
    cpu/buckets.c cpu/compact.c cpu/gather.c cpu/gather_buckets.c cpu/indexed.c cpu/keep.c
    cpu/kernels.c cpu/openmp.c cpu/output.c cpu/partition.c cpu/portable.c cpu/quota.c cpu/scatter.c
    cpu/scatter_buckets.c cpu/strip.c cpu/threads.c cpu/tuning.c cpu/workers.c gpu/broadcast.c
    gpu/indexed.c gpu/run.c gpu/select.c)

# The portable loops rely on being vectorised, which GCC's -O2 mostly declines to do.
set_property(SOURCE cpu/portable.c cpu/scatter.c cpu/strip.c TARGET_DIRECTORY gpuwhy_objects
             APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:RelWithDebInfo>:-O3>)

# The source of each GPU program is its files in this order.
set(kernels gpu/kernels)
set(preamble gpu/job.h ${kernels}/common.cl)
embed(move_indexed ${preamble} ${kernels}/indexed.cl)
embed(move_select ${preamble} ${kernels}/choose.cl ${kernels}/select_serial.cl ${kernels}/tile.cl
      ${kernels}/select_parallel.cl ${kernels}/single_pass.cl)
