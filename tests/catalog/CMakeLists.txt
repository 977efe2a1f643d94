set(tools ${PROJECT_SOURCE_DIR}/tools)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

unit_test(catalog.lookups SOURCES test_lookups.c)

command_test(catalog.tables_are_current PLAIN
             COMMAND Python3::Interpreter ${tools}/generate_tables.py --check)
command_test(catalog.data PLAIN COMMAND Python3::Interpreter ${here}/test_data.py)
command_test(catalog.calls PLAIN COMMAND Python3::Interpreter ${here}/test_calls.py)
command_test(catalog.rules PLAIN COMMAND Python3::Interpreter ${here}/test_rules.py)
command_test(catalog.extending PLAIN NEEDS vendor::opencl POCL_ICD GPUWHY_OPENCL
             COMMAND Python3::Interpreter ${here}/test_extending.py
             ENV CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER} OCL_ICD_VENDORS=${POCL_ICD})
command_test(catalog.new_codes PLAIN COMMAND Python3::Interpreter ${here}/test_new_codes.py)
find_program(CLANG clang)
command_test(catalog.functions_are_current PLAIN NEEDS CLANG
             COMMAND Python3::Interpreter ${tools}/new_functions.py --check)

# holds_installed(API VENDOR [FLAG...]): the API's headers and libraries have no code that the
# catalogue lacks.
function(holds_installed api vendor)
  command_test(catalog.holds_installed.${api} PLAIN NEEDS vendor::${vendor}
               COMMAND Python3::Interpreter ${tools}/new_codes.py ${api}
                       --include ${VENDOR_${vendor}_INCLUDE} ${ARGN})
endfunction()

foreach(api cudart nvrtc nvjitlink curand cublas cufft cusparse cusolver cudnn nccl cupti nvml
            opencl hip vulkan levelzero)
  holds_installed(${api} ${api})
endforeach()
if(CUDA_DRIVER_DIR)
  set(driver_library --lib ${CUDA_DRIVER_DIR})
endif()
holds_installed(cuda cuda_header ${driver_library})

# snippets(KIND NEED...): the guides' fragments give the statuses that they claim.
function(snippets kind)
  set(folders "")
  if(CUDA_ROOT)
    list(APPEND folders --cuda-root ${CUDA_ROOT})
  endif()
  if(CUDA_DRIVER_DIR)
    list(APPEND folders --driver-dir ${CUDA_DRIVER_DIR})
  endif()
  command_test(catalog.snippets.${kind} PLAIN NEEDS vendor::${kind} ${ARGN}
               COMMAND Python3::Interpreter ${here}/snippets/run_snippets.py ${kind} ${folders}
               ENV CC=${CMAKE_C_COMPILER} OCL_ICD_VENDORS=${POCL_ICD})
endfunction()

foreach(kind cuda cudart curand nvrtc vulkan)
  snippets(${kind})
endforeach()
snippets(opencl POCL_ICD)

# The names in all advice, against the headers and libraries that were found.
get_directory_property(variables CACHE_VARIABLES)
set(vendor_folders ${CUDA_DRIVER_DIR})
foreach(variable IN LISTS variables)
  if(variable MATCHES "^VENDOR_.*_INCLUDE$" AND ${variable})
    list(APPEND vendor_folders ${${variable}})
  elseif(variable MATCHES "^VENDOR_.*_LIBRARY$" AND ${variable})
    cmake_path(GET ${variable} PARENT_PATH folder)
    list(APPEND vendor_folders ${folder})
  endif()
endforeach()
command_test(catalog.names PLAIN
             COMMAND Python3::Interpreter ${here}/names/test_names.py ${vendor_folders})

# flags(TOOL NEED PATH): the program or header at PATH lists each flag that the advice gives TOOL.
function(flags tool need path)
  command_test(catalog.flags.${tool} PLAIN NEEDS ${need}
               COMMAND Python3::Interpreter ${here}/names/test_flags.py ${tool} ${path})
endfunction()

foreach(tool nvcc ptxas cuobjdump compute-sanitizer nvidia-smi oclgrind)
  find_program(PROGRAM_${tool} ${tool} HINTS ${CUDA_ROOT}/bin)
  flags(${tool} PROGRAM_${tool} ${PROGRAM_${tool}})
endforeach()
flags(nvrtc vendor::nvrtc ${VENDOR_nvrtc_INCLUDE}/nvrtc.h)
flags(nvjitlink vendor::nvjitlink ${VENDOR_nvjitlink_INCLUDE}/nvJitLink.h)
