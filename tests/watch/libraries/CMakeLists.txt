# The mistakes in the libraries' calls.
add_subdirectory(mistakes)

# Libraries that are missing or loaded twice, and the fallback to the CPU.
command_test(watch.libraries.loading PLAIN
             NEEDS vendor::cuda vendor::cudart vendor::curand vendor::nvrtc CUDA_STUB GPUWHY_OPENCL POCL_ICD
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_loading.py
             ENV DRIVER=${CUDA_DRIVER} RUNTIME=${VENDOR_cudart_LIBRARY} OCL_ICD_VENDORS=${POCL_ICD}
                 STUB=${CUDA_STUB} OCLGRIND_ICD=${OCLGRIND_ICD} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run)

# What must pass through the hook unchanged.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(hook ${PROJECT_SOURCE_DIR}/src/watch/libraries)
  # It is written now, since the linter needs it too.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS signatures.py ${hook}/parameters.inc)
  execute_process(COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/signatures.py
                  OUTPUT_VARIABLE signatures COMMAND_ERROR_IS_FATAL ANY)
  file(CONFIGURE OUTPUT signatures.inc CONTENT "${signatures}")
  unit_test(watch.libraries.arguments ONE_THREAD
            SOURCES test_arguments.c ${hook}/arguments.c ${hook}/stubs.c)
  set_source_files_properties(test_arguments.c PROPERTIES COMPILE_OPTIONS "-O0;-g0;-fno-sanitize=all"
                              INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  if(TARGET vendor::curand)
    set(curand CURAND=${VENDOR_curand_LIBRARY} CURAND_INCLUDE=${VENDOR_curand_INCLUDE})
  endif()
  # CMake would start the target Python3::Interpreter under the emulator too.
  command_test(watch.libraries.harmless PLAIN
               COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_harmless.py
               ENV CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} EMULATOR=${emulator} ${curand}
                   PRELOAD=$<TARGET_FILE_DIR:gpuwhy_preload>/libgpuwhy-preload.before-libasan.so)
endif()

# Failing calls on purpose.
if(TARGET vendor::nvrtc AND TARGET vendor::curand AND NOT GPUWHY_SANITIZE)
  add_executable(library_sweep_subject sweep_subject.c)
  target_compile_options(library_sweep_subject PRIVATE -g -O0)
  target_link_libraries(library_sweep_subject PRIVATE vendor::nvrtc vendor::curand)
  set(sweep_subject SUBJECT=$<TARGET_FILE:library_sweep_subject>)
endif()
command_test(watch.libraries.failing PLAIN NEEDS vendor::nvrtc vendor::curand
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_failing.py
             ENV PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run ${sweep_subject})
