unit_test(cuda_double.driver SOURCES test_driver.c LINK cuda_double
          ENV ${cuda_double_environment})
unit_test(cuda_double.arithmetic SOURCES test_arithmetic.c LINK cuda_double vendor::nvrtc
          ENV ${cuda_double_environment})
unit_test(cuda_double.kernels SOURCES test_kernels.c LINK cuda_double vendor::nvrtc
          ENV ${cuda_double_environment} TEST_KERNELS=${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
