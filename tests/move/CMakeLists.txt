# Seeded cases and guarded memory, for the tests of every back end.
add_library(move_cases STATIC cases.c guarded.c reference.c)
target_include_directories(move_cases PUBLIC ..)
target_link_libraries(move_cases PUBLIC gpuwhy_internal)

unit_test(move.reference SOURCES cpu_reference.c LINK move_cases)
test_program(test_move_cpu SOURCES cpu_properties.c LINK move_cases)
if(GPUWHY_SANITIZE)
  target_compile_definitions(test_move_cpu PRIVATE EFFORT=1)
endif()
foreach(kernels avx512 avx2 portable)
  command_test(move.cpu_${kernels} COMMAND test_move_cpu ${kernels})
endforeach()

unit_test(move.cpu_threads SOURCES cpu_threads.c LINK move_cases)
unit_test(move.cpu_quota SOURCES cpu_quota.c ONE_THREAD)
unit_test(move.cpu_workers SOURCES cpu_workers.c LINK move_cases)
target_link_options(test_move_cpu_workers PRIVATE LINKER:--wrap=pthread_create)

# The sanitizers report races and leaks inside the OpenMP runtimes.
find_package(OpenMP QUIET COMPONENTS C)
test_program(test_move_cpu_openmp SOURCES cpu_openmp.c LINK move_cases OpenMP::OpenMP_C PLAIN)
foreach(bind false true)
  command_test(move.cpu_openmp.bind_${bind} COMMAND test_move_cpu_openmp PLAIN
               NEEDS OpenMP::OpenMP_C ENV OMP_PROC_BIND=${bind})
endforeach()

unit_test(move.cpu_memory SOURCES cpu_memory.c LINK move_cases PLAIN)
if(TARGET test_move_cpu_memory)
  target_link_options(test_move_cpu_memory PRIVATE LINKER:--wrap=malloc)
endif()
unit_test(move.cpu_over_4_gib SOURCES cpu_huge.c PLAIN)

# The public calls, on every device.
test_program(test_move_errors SOURCES test_errors.c LINK device_fixture)
test_program(test_move_devices SOURCES test_device_properties.c LINK device_fixture move_cases)

# A sanitizer sees no kernel, and the host's part is the same for every driver.
if(GPUWHY_SANITIZE)
  command_test(move.errors.cpu COMMAND test_move_errors ENV GPUWHY_DEVICE=cpu)
  if(GPUWHY_SANITIZE MATCHES thread)
    set(only "*threads*")
  endif()
  command_test(move.errors.cuda_double COMMAND test_move_errors ${only}
               NEEDS GPUWHY_CUDA cuda_double vendor::nvrtc ENV ${double_environment})
  command_test(move.properties.cpu COMMAND test_move_devices 1 ENV GPUWHY_DEVICE=cpu)
  return()
endif()

on_every_device(move.errors test_move_errors)

# Oclgrind stands for a GPU with small work-groups, whose tiles it checks sooner.
on_every_device(move.properties test_move_devices QUICK 1 THOROUGH 12)
set_property(TEST move.properties.oclgrind APPEND PROPERTY ENVIRONMENT OCLGRIND_MAX_WGSIZE=64)
# Without its optimiser, PoCL builds these kernels in half the time.
command_test(move.properties.pocl_as_gpu COMMAND test_move_devices 12 256
             NEEDS GPUWHY_OPENCL POCL_ICD
             ENV ${pocl_environment} POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
command_test(move.properties.oclgrind_as_cpu COMMAND test_move_devices 1 1
             NEEDS GPUWHY_OPENCL OCLGRIND_ICD ENV ${oclgrind_environment})
set_tests_properties(move.properties.oclgrind_as_cpu PROPERTIES
                     FAIL_REGULAR_EXPRESSION ${oclgrind_complaints})

unit_test(move.opencl_wrapped SOURCES test_opencl_wrapped.c LINK device_fixture vendor::opencl
          NEEDS GPUWHY_OPENCL POCL_ICD ENV ${pocl_environment})

find_program(CLANG clang)
command_test(move.strict_opencl NEEDS CLANG
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_strict_opencl.py ${CLANG}
                     ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/src/move)

test_program(test_move_architectures SOURCES test_architectures.c
             LINK device_fixture cuda_double vendor::nvrtc)
foreach(name 75 newest) # the other tests on the double build for 90
  command_test(move.architecture.${name} COMMAND test_move_architectures ${name}
               NEEDS GPUWHY_CUDA cuda_double vendor::nvrtc ENV ${double_environment})
endforeach()

test_program(test_move_over_4_gib SOURCES test_device_huge.c LINK device_fixture)
command_test(move.pocl_over_4_gib COMMAND test_move_over_4_gib
             NEEDS GPUWHY_OPENCL POCL_ICD ENV ${pocl_environment})
set_tests_properties(move.cpu_over_4_gib move.pocl_over_4_gib PROPERTIES RESOURCE_LOCK memory)
