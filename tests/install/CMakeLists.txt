find_program(PKG_CONFIG pkg-config)

# install_test(NAME SCRIPT [CLASS] [NEEDS...] [ENV...]): installs this build tree, and uses it.
function(install_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NEEDS;ENV")
  command_test(install.${name} PLAIN NEEDS ${arg_NEEDS}
               COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script}
                       ${arg_UNPARSED_ARGUMENTS}
               ENV BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER}
                   CXX=${CMAKE_CXX_COMPILER} ${arg_ENV})
endfunction()

install_test(consumers test_installed.py Consumers NEEDS PKG_CONFIG)
# Nothing is installed from a build with a sanitizer, so there the plug-in is built in place.
if(GPUWHY_SANITIZE)
  add_executable(plugin_host consumer/host.c)
  target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
  target_compile_definitions(plugin_host PRIVATE SANITIZED)
  add_library(static_plugin MODULE consumer/plugin.c)
  target_link_libraries(static_plugin PRIVATE gpuwhy::static)
  command_test(install.unloading COMMAND plugin_host $<TARGET_FILE:static_plugin>)
endif()
install_test(tree test_installed.py Tree NEEDS PKG_CONFIG)
install_test(without_toolkit test_without_toolkit.py)

install_test(docs test_docs.py Plain NEEDS PKG_CONFIG)
install_test(docs_opencl test_docs.py OpenCL NEEDS PKG_CONFIG vendor::opencl POCL_ICD
             ENV OCL_ICD_VENDORS=${POCL_ICD})
install_test(docs_cuda test_docs.py Cuda NEEDS PKG_CONFIG vendor::cudart
             ENV CUDART_INCLUDE=${VENDOR_cudart_INCLUDE} CUDART_LIBRARY=${VENDOR_cudart_LIBRARY})
install_test(docs_watched test_docs.py Watched
             NEEDS PKG_CONFIG vendor::opencl POCL_ICD GPUWHY_OPENCL
             ENV OCL_ICD_VENDORS=${POCL_ICD})
install_test(docs_driver test_docs.py Driver NEEDS vendor::cuda CUDA_STUB POCL_ICD
             ENV STUB=${CUDA_STUB} DRIVER=${CUDA_DRIVER} CUDA_INCLUDE=${VENDOR_cuda_header_INCLUDE})
install_test(pages test_pages.py)
