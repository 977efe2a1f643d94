set(libraries cudart curand cublas cufft cusparse cusolver cudnn nccl nvrtc nvjitlink)
list(TRANSFORM libraries PREPEND vendor::)
find_lacking(${libraries})
if(NOT lacking AND NOT GPUWHY_SANITIZE)
  add_compile_options(-g -O0 -w)
  cmake_path(REPLACE_FILENAME VENDOR_cublas_LIBRARY libcublasLt.so OUTPUT_VARIABLE cublaslt)
  add_executable(on_the_host on_the_host.c)
  target_link_libraries(on_the_host PRIVATE -Wl,--as-needed ${libraries} ${cublaslt})
  add_executable(compiles compiles.c)
  target_link_libraries(compiles PRIVATE vendor::nvrtc vendor::nvjitlink)

  add_executable(with_a_context_on_gpu EXCLUDE_FROM_ALL with_a_context.c)
  target_link_libraries(with_a_context_on_gpu PRIVATE -Wl,--as-needed ${libraries} ${cublaslt})
  add_executable(with_a_context_on_doubles with_a_context.c)
  foreach(name cublas cublasLt cusolver cufft cudnn nccl)
    add_library(${name}_double SHARED library_double.c)
    set_target_properties(${name}_double PROPERTIES OUTPUT_NAME ${name} SOVERSION 0
                          LIBRARY_OUTPUT_DIRECTORY doubles)
    target_compile_definitions(${name}_double PRIVATE DOUBLE_OF_${name})
    target_include_directories(${name}_double SYSTEM PUBLIC ${VENDOR_cublas_INCLUDE}
                               ${VENDOR_nccl_INCLUDE})
    target_link_libraries(with_a_context_on_doubles PRIVATE ${name}_double)
  endforeach()
endif()

find_library(HIP_RUNTIME amdhip64 HINTS /opt/rocm/lib)
command_test(watch.libraries.mistakes PLAIN NEEDS ${libraries}
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/../test_mistakes.py
             ENV PROGRAMS=${CMAKE_CURRENT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/watch/cuda
                 DRIVER=${CUDA_DRIVER} NVRTC=${VENDOR_nvrtc_LIBRARY} HIP=${HIP_RUNTIME})
