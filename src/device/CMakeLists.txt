embed(kernel_h ${PROJECT_SOURCE_DIR}/include/gpuwhy/kernel.h)
target_sources(gpuwhy_objects PRIVATE
    arguments.c backend.c buffer.c choose.c cpu.c device.c fault.c history.c index_report.c inject.c launch.c
    list.c native.c program.c settings.c shape.c source.c)

if(GPUWHY_OPENCL)
  target_compile_definitions(gpuwhy_objects PRIVATE GPUWHY_OPENCL)
  target_sources(gpuwhy_objects PRIVATE
      opencl/discover.c opencl/kernels.c opencl/opencl.c opencl/sizes.c)
endif()
if(GPUWHY_CUDA)
  target_compile_definitions(gpuwhy_objects PRIVATE GPUWHY_CUDA)
  target_sources(gpuwhy_objects PRIVATE
      cuda/cuda.c cuda/declarations.c cuda/discover.c cuda/kernels.c cuda/nvrtc.c cuda/ptx.c)
endif()
