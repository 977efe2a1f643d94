# The test double of libcuda.so.1. A test chooses it by linking cuda_double, or by having
# ${cuda_double_environment} in its ENV. Without the toolkit there is no such target.
set(cuda_double_environment LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/lib)
set(cuda_double_environment ${cuda_double_environment} PARENT_SCOPE)

if(TARGET vendor::cuda_header)
  set(interpreter
      ptx/access.cpp ptx/comparison.cpp ptx/control.cpp ptx/conversion.cpp ptx/grid.cpp
      ptx/integer.cpp ptx/meeting.cpp ptx/opcode.cpp ptx/parse.cpp ptx/tokens.cpp)
  add_library(cuda_double SHARED ${interpreter}
              driver/capture.cpp driver/context.cpp driver/device.cpp driver/driver.cpp
              driver/image.cpp driver/launch.cpp driver/log.cpp driver/memory.cpp
              driver/module.cpp driver/stream.cpp)
  set_target_properties(cuda_double PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib
                        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_include_directories(cuda_double PUBLIC .)
  target_link_libraries(cuda_double PUBLIC vendor::cuda_header)
  # Programs in C load it, and their sanitizers' run times cannot follow C++'s types or exceptions.
  # So it carries a private C++ library.
  target_compile_options(cuda_double PRIVATE -O2 -g1 -Wconversion -fno-sanitize=vptr
                         -fno-semantic-interposition
                         $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  target_link_options(cuda_double PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

add_subdirectory(tests)
