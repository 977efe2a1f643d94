target_sources(gpuwhy_watch_objects PRIVATE
    arguments.c attach.c call.c diagnose.c effects.c functions.c inject.c kernels.c loading.c memory_limit.c
    remembered.c start.c stubs.c)
target_sources(gpuwhy_internal PRIVATE functions.c)

# Every process of a run gets this one, so it needs no sanitizer's runtime. Its dlopen must end in a
# jump, which takes optimisation. A child may have an older glibc, or musl, and could not start if
# this asked for a version of a symbol. So it is linked without the C library.
add_library(gpuwhy_preload MODULE preload/exec.c preload/preload.c ../modules.c)
set_target_properties(gpuwhy_preload PROPERTIES OUTPUT_NAME gpuwhy-preload)
target_include_directories(gpuwhy_preload PRIVATE ../.. ${PROJECT_SOURCE_DIR}/include)
target_compile_options(gpuwhy_preload PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all
                       -ffunction-sections -U_FORTIFY_SOURCE)
target_link_options(gpuwhy_preload PRIVATE -fno-sanitize=all LINKER:-z,now LINKER:-Bsymbolic-functions
                    LINKER:--gc-sections LINKER:--no-as-needed LINKER:-z,undefs -nodefaultlibs)
target_link_libraries(gpuwhy_preload PRIVATE -l:libdl.so.2 gcc)

add_subdirectory(rules)
