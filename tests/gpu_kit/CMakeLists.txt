# A folder of tests that can be carried to a machine with a GPU.
if(GPUWHY_SANITIZE OR NOT GPUWHY_CUDA)
  return()
endif()

find_program(PATCHELF patchelf)
set(needs PATCHELF mistakes_on_gpu with_a_context_on_gpu)
set(kit ${PROJECT_BINARY_DIR}/gpu-kit)

find_lacking(${needs})
if(lacking)
  add_custom_target(gpu_kit VERBATIM
                    COMMAND sh -c "echo 'The kit needs patchelf, and CUDA 13 with all its libraries.' && exit 1")
else()
  nvcc(runtime programs/runtime.cu -g -O2)
  add_custom_command(OUTPUT fatbins/too_new_ptx.fatbin DEPENDS build_fatbins.sh programs/adds.cu VERBATIM
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_fatbins.sh ${NVCC}
                             ${CMAKE_CURRENT_SOURCE_DIR}/programs/adds.cu fatbins)

  set(in_bin gpuwhy_command test_device_behaviour test_device_cuda_native test_device_cuda_fault
      test_move_errors test_move_devices test_move_over_4_gib)
  set(in_lib gpuwhy_watch gpuwhy_preload gpuwhy_witness)
  set(targets ${in_bin} ${in_lib} mistakes_on_gpu mistakes_shared with_a_context_on_gpu)
  foreach(name adds_old adds_partly adds_ptx)
    list(APPEND targets ${name}_on_gpu)
    list(APPEND copy_adds COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${name}_on_gpu>
         ${kit}/programs/${name})
  endforeach()
  if(TARGET opencl_cases)
    foreach(name overruns unchanged)
      add_executable(kit_${name} ../watch/opencl/memory/${name}.c programs/chosen_device.c)
      target_link_libraries(kit_${name} PRIVATE vendor::opencl pthread)
      target_compile_options(kit_${name} PRIVATE -O0 -g)
      target_link_options(kit_${name} PRIVATE LINKER:--wrap=clGetDeviceIDs)
      list(APPEND targets kit_${name})
      list(APPEND on_opencl $<TARGET_FILE:kit_${name}>)
    endforeach()
  endif()
  list(TRANSFORM in_bin REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(TRANSFORM in_lib REPLACE ".+" "$<TARGET_FILE:\\0>")
  file(GLOB checks CONFIGURE_DEPENDS *.py)
  list(FILTER checks EXCLUDE REGEX "/test_[a-z_]*.py$")
  file(GLOB programs CONFIGURE_DEPENDS programs/*.py)
  list(APPEND programs ${CMAKE_CURRENT_BINARY_DIR}/runtime)

  # The command finds its watcher by a relative path, so the kit has the layout of an installation.
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  add_custom_command(
      OUTPUT ${kit}/run DEPENDS ${targets} ${checks} ${programs} pack.sh fatbins/too_new_ptx.fatbin
      VERBATIM
      COMMAND ${CMAKE_COMMAND} -E rm -rf ${kit}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pack.sh ${kit} . ${checks} bin ${in_bin}
              bin/${bin_to_lib}/gpuwhy ${in_lib}
              $<TARGET_FILE_DIR:gpuwhy_preload>/libgpuwhy-preload.before-libasan.so
              programs ${programs} $<TARGET_FILE:mistakes_on_gpu> $<TARGET_FILE:mistakes_shared>
              $<TARGET_FILE:with_a_context_on_gpu> ${on_opencl}
      COMMAND ${CMAKE_COMMAND} -E copy_directory fatbins ${kit}/fatbins
      ${copy_adds}
      COMMAND ${CMAKE_COMMAND} -E rename ${kit}/programs/mistakes_on_gpu ${kit}/programs/mistakes
      COMMAND ${CMAKE_COMMAND} -E rename ${kit}/run.py ${kit}/run)
  add_custom_target(gpu_kit ALL DEPENDS ${kit}/run)
endif()

function(kit_test name class)
  command_test(gpu_kit.${name} NEEDS ${needs} ${ARGN}
               COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_kit.py ${class}
               ENV KIT=${kit} PROGRAMS=${PROJECT_BINARY_DIR}/tests/watch/cuda POCL_ICD=${POCL_ICD}
                   CUDA_HOME=${CUDA_ROOT})
endfunction()
kit_test(packing Packing)
kit_test(verdicts Verdicts)
kit_test(cuda_doubles OnTheDoubles vendor::nvrtc)
kit_test(stubs ThroughStubs)
kit_test(predictions Predictions)
kit_test(pocl OnPocl GPUWHY_OPENCL POCL_ICD)
