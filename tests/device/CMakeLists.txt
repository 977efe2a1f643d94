add_library(device_fixture STATIC fixture.c whole_job.c)
target_include_directories(device_fixture PRIVATE ..)
target_link_libraries(device_fixture PUBLIC gpuwhy_internal)

test_program(test_device_behaviour LINK device_fixture
             SOURCES behaviour/main.c behaviour/buffers.c behaviour/indices.c behaviour/launches.c
                     behaviour/programs.c behaviour/threads.c)
on_every_device(device.behaviour test_device_behaviour)

test_program(test_device_injection SOURCES test_injection.c movement_jobs.c LINK device_fixture)
on_every_device(device.injection test_device_injection)
set(sweep sweep.c movement_jobs.c)

if(GPUWHY_OPENCL)
  set(on_pocl NEEDS POCL_ICD ENV ${pocl_environment})
  unit_test(device.choice SOURCES test_choice.c NEEDS POCL_ICD
            ENV ${double_environment} ${pocl_environment})
  unit_test(device.opencl_native SOURCES test_opencl_native.c LINK device_fixture vendor::opencl
            ${on_pocl})
  unit_test(device.opencl_failures SOURCES test_opencl_failures.c LINK device_fixture ${on_pocl})
  unit_test(device.opencl_sweep SOURCES test_opencl_sweep.c ${sweep} LINK device_fixture
            ONE_THREAD ${on_pocl})
  command_test(device.opencl_sweep_as_gpu COMMAND test_device_opencl_sweep as_gpu PLAIN ${on_pocl})
  unit_test(device.oclgrind_notices SOURCES racy_kernel.c LINK device_fixture PLAIN
            NEEDS OCLGRIND_ICD ENV ${oclgrind_environment})
  if(TEST device.oclgrind_notices AND OCLGRIND_ICD)
    set_tests_properties(device.oclgrind_notices PROPERTIES
                         PASS_REGULAR_EXPRESSION ${oclgrind_complaints})
  endif()
endif()

if(GPUWHY_CUDA)
  set(on_double NEEDS cuda_double vendor::nvrtc ENV ${double_environment})
  unit_test(device.cuda_native SOURCES test_cuda_native.c LINK device_fixture ${on_double})
  unit_test(device.cuda_double SOURCES test_cuda_double.c LINK device_fixture cuda_double
            ONE_THREAD ${on_double})
  unit_test(device.cuda_sweep SOURCES test_cuda_sweep.c ${sweep} LINK device_fixture cuda_double
            ONE_THREAD ${on_double})
  unit_test(device.nvrtc_missing SOURCES test_nvrtc_missing.c)
  unit_test(device.cuda_throw SOURCES test_cuda_throw.cpp LINK cuda_double ${on_double})
  test_program(test_device_cuda_fault SOURCES test_cuda_fault.c LINK device_fixture)
  foreach(name names_the_launches names_the_one_with_sync outlasts_the_ring_of_records
          survives_a_free)
    command_test(device.cuda_fault.${name} COMMAND test_device_cuda_fault ${name} ${on_double})
  endforeach()
  test_program(test_device_architectures SOURCES test_architectures.c
               LINK device_fixture cuda_double vendor::nvrtc)
  # As with a toolkit that was unpacked, whose libraries the loader does not know.
  find_program(LD_SO ld.so)
  if(TARGET vendor::nvrtc)
    cmake_path(GET VENDOR_nvrtc_LIBRARY PARENT_PATH nvrtc_folder)
  endif()
  command_test(device.nvrtc_off_the_path PLAIN NEEDS LD_SO cuda_double vendor::nvrtc
               COMMAND ${LD_SO} --inhibit-cache $<TARGET_FILE:test_device_cuda_fault> survives_a_free
               ENV ${double_environment} CUDA_HOME=${nvrtc_folder}/..)
  foreach(name 30 75 90 newest future)
    command_test(device.architecture.${name} COMMAND test_device_architectures ${name} ${on_double})
  endforeach()
endif()

add_executable(open_device open_device.c)
target_link_libraries(open_device PRIVATE gpuwhy::gpuwhy)
command_test(device.start PLAIN NEEDS GPUWHY_OPENCL GPUWHY_CUDA
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_start.py
                     $<TARGET_FILE:open_device> stub=${CUDA_STUB} driver=${CUDA_DRIVER}
                     old_driver=$<TARGET_FILE:memory_driver_double> pocl=${POCL_ICD})
