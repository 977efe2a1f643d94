# The mistakes in the libraries' calls.
add_subdirectory(mistakes)

# Libraries that are missing or loaded twice, and the fallback to the CPU.

# What must pass through the hook unchanged.

# Failing calls on purpose.
if(TARGET vendor::nvrtc AND TARGET vendor::curand AND NOT GPUWHY_SANITIZE)
  add_executable(library_sweep_subject sweep_subject.c)
  target_compile_options(library_sweep_subject PRIVATE -g -O0)
  target_link_libraries(library_sweep_subject PRIVATE vendor::nvrtc vendor::curand)
  set(sweep_subject SUBJECT=$<TARGET_FILE:library_sweep_subject>)
endif()
command_test(watch.libraries.failing PLAIN NEEDS vendor::nvrtc vendor::curand
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_failing.py
             ENV PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/run ${sweep_subject})
