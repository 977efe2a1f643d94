# These run programs that have no sanitizer, and so could not load a watcher that has one.
if(TARGET vendor::opencl AND NOT GPUWHY_SANITIZE)
  add_executable(sweep_subject subject.c)
  target_compile_options(sweep_subject PRIVATE -g)
  target_link_libraries(sweep_subject PRIVATE vendor::opencl)
  set(subject SUBJECT=$<TARGET_FILE:sweep_subject>)
endif()

function(sweep_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" NEEDS)
  command_test(sweep.${name} PLAIN NEEDS GPUWHY_OPENCL vendor::opencl POCL_ICD ${arg_NEEDS}
               COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${arg_UNPARSED_ARGUMENTS}
               ENV OCL_ICD_VENDORS=${POCL_ICD} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run ${subject}
                   EXAMPLES=${PROJECT_BINARY_DIR}/bin MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()
sweep_test(fail test_fail.py)
sweep_test(outcomes test_sweep.py)
sweep_test(launchers test_ranks.py Launchers)
sweep_test(mpi test_ranks.py Mpi NEEDS ranks MPIEXEC_EXECUTABLE)
