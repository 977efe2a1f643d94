# The programs that bench/*.py run, with a section for each script.

# core.py. It compiles check_cost.c again with each compiler.
find_package(Threads REQUIRED)
add_executable(failure_cost failure_cost.c)
target_link_libraries(failure_cost PRIVATE gpuwhy::gpuwhy Threads::Threads)
add_executable(check_cost check_cost.c)
target_link_libraries(check_cost PRIVATE gpuwhy::gpuwhy)

# launch.py
if(TARGET vendor::opencl)
  add_executable(launch_cost launch_cost.c)
  target_link_libraries(launch_cost PRIVATE gpuwhy::gpuwhy vendor::opencl)
endif()

# libraries.py
if(TARGET vendor::curand)
  set(stand_in ${PROJECT_SOURCE_DIR}/tests/watch/libraries/harmless)
  add_library(cublas_stand_in SHARED ${stand_in}/stand_in.c)
  target_include_directories(cublas_stand_in PUBLIC ${stand_in})
  add_executable(library_cost library_cost.c)
  target_link_libraries(library_cost PRIVATE cublas_stand_in vendor::curand)
endif()

# memory.py. It also runs plain_opencl.
find_library(CLBLAST_LIBRARY clblast)
if(TARGET vendor::opencl AND CLBLAST_LIBRARY)
  add_executable(clblast_solver programs/clblast_solver.c)
  target_link_libraries(clblast_solver PRIVATE ${CLBLAST_LIBRARY} vendor::opencl)
endif()

# move_devices.py
add_subdirectory(devices)

# move.py
add_subdirectory(movement)

# run.py
if(TARGET vendor::opencl)
  add_executable(plain_opencl plain_opencl.c)
  target_link_libraries(plain_opencl PRIVATE vendor::opencl)
endif()
