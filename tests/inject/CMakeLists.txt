if(TARGET vendor::cuda_header AND TARGET vendor::nvrtc)
  set(headers CUDA_HEADER=${VENDOR_cuda_header_INCLUDE}/cuda.h
      NVRTC_HEADER=${VENDOR_nvrtc_INCLUDE}/nvrtc.h)
endif()
unit_test(inject.calls SOURCES test_calls.c ENV ${headers})
unit_test(inject.plan SOURCES test_plan.c)
unit_test(inject.memory_limit SOURCES test_memory_limit.c)
