target_sources(gpuwhy_watch_objects PRIVATE
    arguments.c attach.c call.c diagnose.c effects.c functions.c inject.c kernels.c loading.c memory_limit.c start.c
    stubs.c)
target_sources(gpuwhy_internal PRIVATE functions.c)

# Every process of a run gets this one, so it needs no sanitizer's runtime. Its dlopen must end in a
# jump, which takes optimisation.
add_library(gpuwhy_preload MODULE preload/exec.c preload/preload.c)
set_target_properties(gpuwhy_preload PROPERTIES OUTPUT_NAME gpuwhy-preload)
target_include_directories(gpuwhy_preload PRIVATE ../.. ${PROJECT_SOURCE_DIR}/include)
target_compile_options(gpuwhy_preload PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_link_options(gpuwhy_preload PRIVATE -fno-sanitize=all LINKER:-z,now LINKER:-Bsymbolic)
target_link_libraries(gpuwhy_preload PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(rules)
