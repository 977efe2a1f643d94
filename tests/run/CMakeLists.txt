# These run programs that have no sanitizer, and so could not load a watcher that has one.
if(TARGET vendor::opencl AND NOT GPUWHY_SANITIZE)
  foreach(name subject habits dies)
    add_executable(run_${name} ${name}.c)
    target_compile_options(run_${name} PRIVATE -g -fno-optimize-sibling-calls)
    target_link_libraries(run_${name} PRIVATE vendor::opencl pthread ${CMAKE_DL_LIBS})
    string(TOUPPER ${name} variable)
    list(APPEND run_programs ${variable}=$<TARGET_FILE:run_${name}>)
  endforeach()
  add_library(counting_layer MODULE counting_layer.c)
  target_link_libraries(counting_layer PRIVATE vendor::opencl)
  list(APPEND run_programs OTHER_LAYER=$<TARGET_FILE:counting_layer>)
endif()
unit_test(run.suppress SOURCES test_suppress.c)
foreach(name blame death habits loaders output places process signals unwatched)
  command_test(run.${name} PLAIN NEEDS GPUWHY_OPENCL vendor::opencl POCL_ICD
               COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py
               ENV OCL_ICD_VENDORS=${POCL_ICD} ${run_programs})
endforeach()
