unit_test(watch.flights SOURCES test_flights.c LINK gpuwhy_watch_objects)

add_subdirectory(cuda)
add_subdirectory(libraries)
add_subdirectory(opencl)
add_subdirectory(python)
