target_sources(gpuwhy_internal PRIVATE
    collector.c death.c demangle.c descendants.c descriptors.c driver_conflict.c exception.c failing.c
    fallback.c findings.c fresh_start.c held.c icd_visits.c leaks.c line_file.c loading.c locate.c memory.c
    misfit.c missing_driver.c notes.c outliving.c processes.c program.c ranks.c report_file.c runtime_call.c
    sighting.c signals.c summary.c suppress.c unwatched.c)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE program.c TARGET_DIRECTORY gpuwhy_internal APPEND PROPERTY COMPILE_DEFINITIONS
             GPUWHY_BIN_TO_LIB="${bin_to_lib}")
add_executable(gpuwhy_witness witness.c ../base/files.c ../base/proc.c)
target_include_directories(gpuwhy_witness PRIVATE ..)
# So they lie at the same place beside the command as they will when all are installed.
set(beside_command ${PROJECT_BINARY_DIR}/bin/${bin_to_lib}/gpuwhy)
set_target_properties(gpuwhy_watch gpuwhy_preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${beside_command})
# src/watch/libraries/preload/preload.h says why it has this second name.
file(MAKE_DIRECTORY ${beside_command})
file(CREATE_LINK libgpuwhy-preload.so ${beside_command}/libgpuwhy-preload.before-libasan.so SYMBOLIC)
set_target_properties(gpuwhy_witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${beside_command}
                      OUTPUT_NAME signal-witness)
