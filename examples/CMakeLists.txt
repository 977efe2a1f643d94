# Records then say examples/failures.c, wherever the checkout is.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

add_executable(every_device every_device.c)
target_link_libraries(every_device PRIVATE gpuwhy::gpuwhy)

if(TARGET vendor::opencl)
  # Programs to watch, for which gpuwhy needs lines.
  set(watched blur careless careful overrun)
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    list(APPEND watched ranks)
  endif()
  foreach(name IN LISTS watched)
    add_executable(${name} ${name}.c)
    target_compile_options(${name} PRIVATE -g)
    target_link_libraries(${name} PRIVATE vendor::opencl)
  endforeach()
  target_link_libraries(careful PRIVATE gpuwhy::gpuwhy)
  if(MPI_C_FOUND)
    target_link_libraries(ranks PRIVATE gpuwhy::gpuwhy MPI::MPI_C)
  endif()

  add_executable(failures failures.c)
  target_link_libraries(failures PRIVATE gpuwhy::gpuwhy vendor::opencl)
  foreach(library nvrtc curand cudart)
    if(TARGET vendor::${library})
      string(TOUPPER HAVE_${library} have_library)
      target_compile_definitions(failures PRIVATE ${have_library})
      target_link_libraries(failures PRIVATE vendor::${library})
    endif()
  endforeach()
endif()

add_executable(for_old_gpus_stand_in for_old_gpus_stand_in.c)
if(GPUWHY_USE_TOOLKIT AND NVCC)
  set(program ${PROJECT_BINARY_DIR}/bin/for_old_gpus)
  add_custom_command(OUTPUT ${program} DEPENDS for_old_gpus.cu VERBATIM
                     COMMAND ${NVCC} -gencode arch=compute_75,code=sm_75
                             ${CMAKE_CURRENT_SOURCE_DIR}/for_old_gpus.cu -o ${program})
  add_custom_target(nvccs_example ALL DEPENDS ${program})
endif()
