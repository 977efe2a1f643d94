/* gpuwhy's own functions that can meet a driver. GW_OUT_OF_MEMORY stands for any driver's lack of
 * memory, and those that use the queue can also meet a fault. It follows cuda_calls.inc. */
#define NO_MEMORY                                                                                  \
    "GW_OUT_OF_MEMORY CUDA_ERROR_OUT_OF_MEMORY CL_MEM_OBJECT_ALLOCATION_FAILURE "                  \
    "CL_OUT_OF_HOST_MEMORY"
#define ON_THE_QUEUE NO_MEMORY " CL_OUT_OF_RESOURCES" EARLIER_WORK
CALL(GW_API_GPUWHY, gw_broadcast, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_buffer_alloc, NO_MEMORY " GW_OUTPUT_TOO_LARGE")
CALL(GW_API_GPUWHY, gw_buffer_copy, ON_THE_QUEUE)
CALL(GW_API_GPUWHY, gw_buffer_read, ON_THE_QUEUE " GW_INDEX_OUT_OF_BOUNDS")
CALL(GW_API_GPUWHY, gw_buffer_write, ON_THE_QUEUE " GW_INDEX_OUT_OF_BOUNDS")
CALL(GW_API_GPUWHY, gw_compact, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_compact_bits, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_device_close, ON_THE_QUEUE " GW_INDEX_OUT_OF_BOUNDS")
CALL(GW_API_GPUWHY, gw_device_open, NO_MEMORY " GW_NO_DRIVER GW_NO_SUCH_DEVICE")
CALL(GW_API_GPUWHY, gw_device_sync, ON_THE_QUEUE " GW_INDEX_OUT_OF_BOUNDS")
CALL(GW_API_GPUWHY, gw_gather, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_launch, ON_THE_QUEUE " CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES")
CALL(GW_API_GPUWHY, gw_partition, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_program_build,
     NO_MEMORY " GW_NO_COMPILER CL_BUILD_PROGRAM_FAILURE NVRTC_ERROR_COMPILATION")
CALL(GW_API_GPUWHY, gw_program_kernel, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_scatter, NO_MEMORY)
CALL(GW_API_GPUWHY, gw_scatter_unique, NO_MEMORY)
