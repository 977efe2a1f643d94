set(rules Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_rules.py)
command_test(watch.opencl.rows PLAIN COMMAND ${rules} Rows)

if(TARGET vendor::opencl AND GPUWHY_OPENCL)
  add_library(opencl_driver_double SHARED driver_double.c)
  target_include_directories(opencl_driver_double SYSTEM PRIVATE ${OPENCL_LAYER_INCLUDE_DIR})
  target_compile_definitions(opencl_driver_double PRIVATE CL_TARGET_OPENCL_VERSION=300)
  add_executable(opencl_cases cases.c buffers.c correct.c events.c fatal.c images.c kernels.c
                 on_the_double.c programs.c setup.c)
  target_link_libraries(opencl_cases PRIVATE vendor::opencl opencl_driver_double)
  # Merged or tail calls would have another case's line.
  target_compile_options(opencl_cases PRIVATE -O0 -g)
  # LeakSanitizer guesses the size of a loaded library's thread-local data, and may crash on it.
  set(environment CASES=$<TARGET_FILE:opencl_cases> DOUBLE=$<TARGET_FILE:opencl_driver_double>
      OCL_ICD_VENDORS=${POCL_ICD} OCLGRIND_ICD=${OCLGRIND_ICD}
      ASAN_OPTIONS=intercept_tls_get_addr=0)
endif()

set(needs opencl_cases POCL_ICD)
command_test(watch.opencl.pocl COMMAND ${rules} OnPocl NEEDS ${needs} ENV ${environment})
set_tests_properties(watch.opencl.pocl PROPERTIES COST 30) # so that it does not run last, alone
command_test(watch.opencl.sources PLAIN COMMAND ${rules} OnPoclsCompiler
             NEEDS ${needs} ENV ${environment})
command_test(watch.opencl.double COMMAND ${rules} OnTheDouble NEEDS ${needs} ENV ${environment})
# Oclgrind is not clean under the sanitizers.
command_test(watch.opencl.oclgrind PLAIN COMMAND ${rules} OnOclgrind
             NEEDS ${needs} OCLGRIND_ICD ENV ${environment})

add_subdirectory(memory)
