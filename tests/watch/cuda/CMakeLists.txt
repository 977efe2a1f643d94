set(core_files watch/cuda/rules/calls.c watch/cuda/rules/launch.c)
list(TRANSFORM core_files PREPEND ${PROJECT_SOURCE_DIR}/src/)
unit_test(watch.cuda.core SOURCES test_core.c ${core_files})

# The doubles and the header's rows follow CUDA 13.
if(TARGET vendor::cupti)
  file(STRINGS ${VENDOR_cupti_INCLUDE}/cupti_runtime_cbid.h CUPTI_13 REGEX __cudaLaunchKernel_v13000)
endif()

# nvcc(OUTPUT SOURCE OPTION...)
function(nvcc output source)
  add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
                     COMMAND ${NVCC} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output})
endfunction()

add_library(other_tool MODULE other_tool.c)
add_library(old_driver MODULE doubles/old_driver.c)
set(programs PROGRAMS=${CMAKE_CURRENT_BINARY_DIR})

if(TARGET vendor::cuda AND NOT GPUWHY_SANITIZE)
  cmake_path(GET VENDOR_cudart_LIBRARY PARENT_PATH runtime_dir)
  nvcc(start_plain start.cu)
  nvcc(start_static start.cu -g)
  nvcc(start_shared start.cu -g -O2 -cudart shared -Xlinker -rpath=${runtime_dir})
  add_executable(driver_api driver_api.c)
  target_link_libraries(driver_api PRIVATE vendor::cuda)
  add_custom_target(watched_by_the_driver ALL DEPENDS start_plain start_static start_shared)
endif()
command_test(watch.cuda.real_driver PLAIN NEEDS vendor::cuda CUDA_STUB
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_real_driver.py
             ENV ${programs} DRIVER=${CUDA_DRIVER} STUB=${CUDA_STUB})

if(CUPTI_13 AND TARGET cuda_double)
  test_program(test_watch_cupti_header SOURCES test_cupti_header.c)
  target_include_directories(test_watch_cupti_header SYSTEM PRIVATE
                             ${VENDOR_cupti_INCLUDE} ${VENDOR_cuda_header_INCLUDE})

  set(wrapped cuInit cuCtxGetDevice cuDeviceGet cuMemAlloc_v2 cuMemFree_v2 cuStreamSynchronize
      cuModuleGetFunction cuPointerGetAttribute cuCtxSynchronize cuMemcpyDtoH_v2 cuLaunchKernel
      cuMemGetInfo_v2 cuDeviceTotalMem_v2 cuModuleLoadData)
  list(TRANSFORM wrapped PREPEND LINKER:--wrap=)

  # double(TARGET FILE SOURCE...)
  function(double target file)
    add_library(${target} SHARED ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} SUFFIX ""
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/doubles)
    target_include_directories(${target} SYSTEM PRIVATE ${VENDOR_cupti_INCLUDE})
    target_link_libraries(${target} PUBLIC vendor::cuda_header)
    target_compile_options(${target} PRIVATE -O1 -g0 -fno-sanitize=vptr
                           $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  endfunction()
  double(watched_driver cuda.so.1 doubles/driver.cpp
         "$<FILTER:$<TARGET_OBJECTS:cuda_double>,EXCLUDE,driver/log>")
  target_include_directories(watched_driver PRIVATE ../../cuda_double)
  target_link_options(watched_driver PRIVATE LINKER:-Bsymbolic) # as the real one is
  double(cupti_double cupti.so.13 doubles/cupti.cpp)
  double(runtime_double cudart.so.13 doubles/runtime.cpp)
  target_link_libraries(cupti_double PRIVATE watched_driver)
  target_link_libraries(runtime_double PUBLIC watched_driver)
  target_link_options(runtime_double PUBLIC ${wrapped} PRIVATE LINKER:-Bsymbolic)

  foreach(program allocates cleans_up)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE runtime_double)
  endforeach()

  add_executable(launches_by_driver launches_by_driver.cpp)
  target_link_libraries(launches_by_driver PRIVATE watched_driver ${CMAKE_DL_LIBS})

  # The folder's name makes it an installed library.
  add_library(framework SHARED framework.cpp)
  set_target_properties(framework PROPERTIES LIBRARY_OUTPUT_DIRECTORY site-packages)
  target_link_libraries(framework PUBLIC runtime_double)
  double(cublas_on_driver cublas.so.13 doubles/cublas.cpp)
  target_link_libraries(cublas_on_driver PRIVATE watched_driver)
  foreach(folder site-packages plug-ins)
    add_library(falls_back_in_${folder} MODULE falls_back.cpp)
    set_target_properties(falls_back_in_${folder} PROPERTIES OUTPUT_NAME falls_back
                          LIBRARY_OUTPUT_DIRECTORY ${folder})
    target_link_libraries(falls_back_in_${folder} PRIVATE cublas_on_driver)
  endforeach()
  add_executable(survives survives.cpp)
  target_link_libraries(survives PRIVATE framework ${CMAKE_DL_LIBS})
  add_executable(survives_stripped survives.cpp framework.cpp doubles/runtime.cpp)
  target_include_directories(survives_stripped SYSTEM PRIVATE ${VENDOR_cupti_INCLUDE})
  target_compile_options(survives_stripped PRIVATE -fno-sanitize=vptr
                         $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  target_link_libraries(survives_stripped PRIVATE watched_driver ${CMAKE_DL_LIBS})
  target_link_options(survives_stripped PRIVATE -s ${wrapped})

  nvcc(mistakes.o mistakes.cu -c -g -Xcompiler -fPIC)
  nvcc(mistakes.ptx mistakes.cu -ptx)
  add_custom_target(compiled_mistakes DEPENDS mistakes.o mistakes.ptx)
  foreach(program mistakes_on_doubles mistakes_with_cupti mistakes_on_gpu mistakes_shared)
    add_executable(${program} mistakes.o)
    set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
    add_dependencies(${program} compiled_mistakes cupti_double)
  endforeach()
  target_link_libraries(mistakes_shared PRIVATE vendor::cudart ${CUDA_STUB})
  set_target_properties(mistakes_shared PROPERTIES SKIP_BUILD_RPATH ON EXCLUDE_FROM_ALL ON)
  target_link_libraries(mistakes_on_doubles PRIVATE runtime_double)
  target_link_libraries(mistakes_with_cupti PRIVATE -Wl,--no-as-needed runtime_double cupti_double)
  cmake_path(REPLACE_FILENAME VENDOR_cudart_LIBRARY libcudart_static.a OUTPUT_VARIABLE runtime)
  target_link_libraries(mistakes_on_gpu PRIVATE ${runtime} ${CUDA_STUB} ${CMAKE_DL_LIBS} rt)
  set_target_properties(mistakes_on_gpu PROPERTIES SKIP_BUILD_RPATH ON EXCLUDE_FROM_ALL ON)

  # adds(NAME FIRST SECOND): a program with the static runtime, whose two files have these targets.
  function(adds name first second)
    foreach(program ${name}_on_doubles ${name}_on_gpu)
      add_executable(${program} first_${first}.o second_${second}.o)
      set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
      add_dependencies(${program} compiled_adds cupti_double)
    endforeach()
    target_link_libraries(${name}_on_doubles PRIVATE static_runtime_double)
    target_link_libraries(${name}_on_gpu PRIVATE ${runtime} ${CMAKE_DL_LIBS} rt)
    set_target_properties(${name}_on_gpu PROPERTIES EXCLUDE_FROM_ALL ON)
  endfunction()
  add_library(static_runtime_double STATIC doubles/runtime.cpp)
  target_include_directories(static_runtime_double SYSTEM PRIVATE ${VENDOR_cupti_INCLUDE})
  target_compile_options(static_runtime_double PRIVATE -g0 -fno-sanitize=vptr
                         $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  target_link_libraries(static_runtime_double PUBLIC watched_driver)
  target_link_options(static_runtime_double PUBLIC ${wrapped})
  foreach(code sm_75 compute_75)
    set(options -c -g -lineinfo --no-compress -Xcompiler -fPIC -gencode arch=compute_75,code=${code})
    nvcc(first_${code}.o ../../gpu_kit/programs/adds.cu ${options})
    nvcc(second_${code}.o ../../gpu_kit/programs/adds.cu ${options} -DIS_SECOND)
    add_library(adds_${code} MODULE first_${code}.o second_${code}.o)
    set_target_properties(adds_${code} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(adds_${code} PRIVATE runtime_double)
    add_dependencies(adds_${code} compiled_adds)
  endforeach()
  add_custom_target(compiled_adds DEPENDS first_sm_75.o second_sm_75.o first_compute_75.o
                    second_compute_75.o)
  adds(adds_old sm_75 sm_75)
  adds(adds_ptx compute_75 compute_75)
  adds(adds_partly compute_75 sm_75)
endif()

set(shared_doubles LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/doubles
    DOUBLE_PTX=${CMAKE_CURRENT_BINARY_DIR}/mistakes.ptx)
command_test(watch.cuda.shared_runtime NEEDS CUPTI_13 cuda_double
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_shared_runtime.py
             ENV ${programs} ${shared_doubles} ASAN_OPTIONS=intercept_tls_get_addr=0)

# Without the stubs, the double of the runtime stands for one that is linked statically.
set(doubles ${shared_doubles} GPUWHY_LIBRARIES=0)
command_test(watch.cuda.cupti_header COMMAND test_watch_cupti_header NEEDS CUPTI_13 cuda_double
             ENV TEST_LIBRARY=${VENDOR_cupti_LIBRARY})
# LeakSanitizer guesses the size of a library's thread-local data, and crashes on the doubles'.
command_test(watch.cuda.doubles NEEDS CUPTI_13 cuda_double
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_doubles.py
             ENV ${programs} ${doubles} ASAN_OPTIONS=intercept_tls_get_addr=0)
command_test(watch.cuda.survival NEEDS CUPTI_13 cuda_double
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_survival.py
             ENV ${programs} ${doubles} ASAN_OPTIONS=intercept_tls_get_addr=0)
command_test(watch.cuda.injection NEEDS CUPTI_13 cuda_double
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_injection.py
             ENV ${programs} ${doubles} ASAN_OPTIONS=intercept_tls_get_addr=0)
command_test(watch.cuda.misfit PLAIN NEEDS CUPTI_13 cuda_double
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_misfit.py
             ENV ${programs} LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/doubles)
foreach(name finding_cupti python)
  command_test(watch.cuda.${name} PLAIN NEEDS CUPTI_13 cuda_double ENV ${programs}
               COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
