if(NOT GPUWHY_OPENCL)
  return()
elseif(NOT OPENCL_LAYER_INCLUDE_DIR)
  message(FATAL_ERROR "Watching OpenCL needs CL/cl_layer.h. Install opencl-c-headers (Debian, "
                      "Ubuntu) or opencl-headers (Fedora), or pass -DGPUWHY_OPENCL=OFF.")
endif()

target_sources(gpuwhy_watch_objects PRIVATE
    added_option.c buffers.c call.c contexts.c events.c facts.c images.c inject.c kernels.c
    launches.c layer.c lifetimes.c objects.c programs.c progress.c queries.c queues.c svm.c
    transfers.c type_sizes.c values.c
    rules/buffers.c rules/formats.c rules/general.c rules/images.c rules/kernels.c
    rules/names.c rules/programs.c rules/queues.c rules/rectangles.c)
target_sources(gpuwhy_watch_objects PRIVATE holders.c origins.c)
target_include_directories(gpuwhy_watch_objects SYSTEM PUBLIC ${OPENCL_LAYER_INCLUDE_DIR})
target_compile_definitions(gpuwhy_watch_objects PUBLIC CL_TARGET_OPENCL_VERSION=300)
add_subdirectory(guards)
